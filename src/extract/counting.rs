//! Values that move by a constant in each iteration, and how many iterations a loop has left.

use super::forecast::Forecast;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Relation, Type, Value};

/// How many operations may lie between a value and its phi.
const MOST_LINKS: usize = 4;

/// The value `phi + base + offset`, cut to the width of its type. In each iteration it moves by `step`, modulo that width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Counter {
    pub phi: Value,
    /// An invariant.
    base: Option<Value>,
    offset: i64,
    pub step: i64,
    pub bits: u32,
}

impl Counter {
    pub fn of(value: Value, natural: Loop, host: &Host) -> Option<Self> {
        Self::past(value, natural, host, &|_| false)
    }

    /// What the value would be if the `cold` blocks never ran.
    pub fn past(value: Value, natural: Loop, host: &Host, cold: &dyn Fn(Block) -> bool) -> Option<Self> {
        let bits = if value.ty().is_pointer() { host.function.pointer_bits() } else { value.ty().int_bits()? };
        let (phi, base, offset) = phi_and_offset(value, natural, host, cold).filter(|_| bits <= 64)?;
        let (same, added, step) = phi_and_offset(phi.incoming_from(natural.latch()?), natural, host, cold)?;
        (same == phi && added.is_none() && step.unsigned_abs() >> (bits - 1) == 0).then_some(Self {
            phi,
            base,
            offset,
            step,
            bits,
        })
    }

    /// Its value at the top of an iteration, given the phi's, as an integer that is not poison.
    pub fn now(self, phi: Value, builder: &Builder) -> Value {
        let ty = builder.function.int_type(self.bits);
        let parts = std::iter::once(phi).chain(self.base).map(|part| builder.resize(number(part, builder), ty));
        parts.fold(ty.int(self.offset), |sum, part| builder.binary(Opcode::Add, part, sum))
    }

    /// Its value so many iterations after one with this phi, in its own type. Those are counted in 64 bits.
    pub fn after(self, phi: Value, iterations: Value, ty: Type, builder: &Builder) -> Value {
        let moved = builder.binary(Opcode::Mul, iterations, iterations.ty().int(self.step));
        if !ty.is_pointer() {
            return builder.binary(Opcode::Add, self.now(phi, builder), builder.resize(moved, ty));
        }
        builder.element(
            builder.function.int_type(8),
            phi,
            builder.binary(Opcode::Add, moved, moved.ty().int(self.offset)),
        )
    }
}

fn phi_and_offset(
    mut value: Value,
    natural: Loop,
    host: &Host,
    cold: &dyn Fn(Block) -> bool,
) -> Option<(Value, Option<Value>, i64)> {
    let (mut base, mut offset) = (None, 0i64);
    for _ in 0..=MOST_LINKS {
        let (from, added) = match value.opcode().filter(|_| natural.defines(value))? {
            Opcode::Phi if value.block() == Some(natural.header()) => return Some((value, base, offset)),
            Opcode::Phi => {
                match value.incoming().into_iter().filter(|&(_, from)| !cold(from)).collect::<Vec<_>>()[..] {
                    [(only, _)] if host.loop_of(value.block()?) == Some(natural) => (only, 0),
                    _ => return None,
                }
            }
            Opcode::Add if value.operand(1).as_int().is_some() => (value.operand(0), value.operand(1).as_int()?),
            Opcode::Add if base.is_none() => {
                let moving = usize::from(natural.defines(value.operand(1)));
                base = Some(Some(value.operand(1 - moving)).filter(|&other| !natural.defines(other))?);
                (value.operand(moving), 0)
            }
            Opcode::Trunc => (value.operand(0), 0),
            Opcode::GetElementPtr if value.ty().is_pointer() => {
                (value.operand(0), host.gep_offset(value).filter(|(_, indices)| indices.is_empty())?.0)
            }
            _ => return None,
        };
        (value, offset) = (from, offset.wrapping_add(added));
    }
    None
}

/// An integer or a pointer as an integer that is not poison.
pub fn number(value: Value, builder: &Builder) -> Value {
    let size = builder.function.int_type(builder.function.pointer_bits());
    let integer = if value.ty().is_pointer() { builder.cast(Opcode::PtrToInt, value, size) } else { value };
    if integer.may_be_poison() { builder.freeze(integer) } else { integer }
}

/// An unsigned integer in 64 bits.
pub fn widened(value: Value, builder: &Builder) -> Value {
    builder.cast(Opcode::ZExt, value, builder.function.int_type(64))
}

/// How many whole steps lie between two integers, going round the end of their type if need be.
pub fn steps_between(from: Value, to: Value, step: i64, builder: &Builder) -> Value {
    let (low, high) = if step > 0 { (from, to) } else { (to, from) };
    let distance = widened(builder.binary(Opcode::Sub, high, low), builder);
    builder.binary(Opcode::UDiv, distance, distance.ty().int(step.abs()))
}

/// An exit that each iteration comes by, and that compares a counter with a bound.
#[derive(Clone)]
pub struct Countdown {
    pub exiting: Block,
    pub counter: Counter,
    pub bound: Value,
    /// What the bound is made from, unless it is invariant.
    pub reload: Option<Forecast>,
    /// How the counter compares with the bound while the loop goes on.
    stays: Relation,
}

impl Countdown {
    pub fn of(natural: Loop, host: &Host) -> Option<Self> {
        let latch = natural.latch()?;
        let at = |exiting: Block| {
            let test = exiting.condition().filter(|test| test.opcode() == Some(Opcode::ICmp))?;
            let reload = |bound| Forecast::of(bound, natural, host).filter(Forecast::is_steady);
            let swapped = natural.defines(test.operand(1)) && reload(test.operand(1)).is_none();
            let (moving, bound) = (test.operand(swapped.into()), test.operand((!swapped).into()));
            let counter = Counter::of(moving, natural, host).filter(|counter| counter.step != 0)?;
            let stays = test.relation()?.swapped_if(swapped).negated_if(!natural.contains(exiting.successors()[0]));
            let approaches = if counter.step > 0 { stays.less } else { stays.greater };
            let reload = if natural.defines(bound) { Some(reload(bound).filter(|_| exiting == latch)?) } else { None };
            let is_plain = exiting.terminator().opcode() == Some(Opcode::Br);
            (approaches && is_plain && host.dominates(exiting, latch) && host.loop_of(exiting) == Some(natural))
                .then_some(Self { exiting, counter, bound, reload, stays })
        };
        // A bounds check may look the same, but what it leads to never returns.
        let exits = natural.exits().into_iter().filter(|&(_, to)| !crate::read::is_dead_end(to, natural));
        exits.filter_map(|(from, _)| at(from)).min_by_key(|it| (it.reload.is_some(), it.exiting != latch))
    }

    /// What the bound is at the top of an iteration, as an integer that is not poison. `now` gives the phis there.
    pub fn bound_now(&self, builder: &Builder, now: &dyn Fn(Value) -> Value) -> Value {
        number(self.reload.as_ref().map_or(self.bound, |it| it.build(builder, now)), builder)
    }

    /// For a loop inside `outer`: how to tell its iterations at the top of one of those.
    pub fn forecast(
        self,
        own: Loop,
        outer: Loop,
        host: &Host,
    ) -> Option<impl Fn(&Builder, &dyn Fn(Value) -> Value) -> Value + use<>> {
        let first = Forecast::of(self.counter.phi.incoming_from(own.preheader()?), outer, host)?;
        let bound = Forecast::of(self.bound, outer, host).filter(|_| self.counter.base.is_none())?;
        let tests_last = own.latch() == Some(self.exiting);
        Some(move |builder: &Builder, now: &dyn Fn(Value) -> Value| {
            let passes = self.passes(first.build(builder, now), number(bound.build(builder, now), builder), builder);
            builder.binary(Opcode::Add, passes, passes.ty().int(tests_last.into()))
        })
    }

    /// For at least how many iterations in a row, from the one with this phi on, the exit is not taken at that bound.
    pub fn passes(&self, phi: Value, bound: Value, builder: &Builder) -> Value {
        let (now, step) = (self.counter.now(phi, builder), self.counter.step);
        if self.stays.less && self.stays.greater {
            return steps_between(now, bound, step, builder);
        }
        let last = builder.binary(Opcode::Sub, bound, bound.ty().int(if self.stays.equal { 0 } else { step.signum() }));
        let further = steps_between(now, last, step, builder);
        let count = builder.binary(Opcode::Add, further, further.ty().int(1));
        builder.select(builder.compare(self.stays.predicate(), now, bound), count, count.ty().zero())
    }
}

/// Builds, ahead of a loop, the test that it has at least so many iterations. Fails if they cannot be counted there.
pub fn has_trips(natural: Loop, host: &Host, least: i64, builder: &Builder) -> Option<Value> {
    let countdown = Countdown::of(natural, host).filter(|countdown| countdown.reload.is_none())?;
    let first = countdown.counter.phi.incoming_from(natural.preheader()?);
    let passes = countdown.passes(first, number(countdown.bound, builder), builder);
    Some(builder.compare(IntPredicate::UGE, passes, passes.ty().int(least - 1)))
}
