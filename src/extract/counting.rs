//! Values that move by a constant in each iteration, and how many iterations a loop has left.

use super::forecast::Forecast;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Relation, Type, Value};
use itertools::Itertools;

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

    /// Whether it is only a constant away from its phi.
    pub fn is_plain(self) -> bool {
        self.base.is_none()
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

/// A step that is only known at run time: `factor` times an invariant.
#[derive(Clone, Copy)]
pub struct Stride {
    invariant: Value,
    factor: i64,
    /// Whether the exit tests the counter after its step.
    is_taken: bool,
}

impl Stride {
    /// That of a phi of the header, or of its next value, with the phi as a counter that moves by one in `direction`.
    fn of(value: Value, direction: i64, natural: Loop, host: &Host) -> Option<(Counter, Self)> {
        let latch = natural.latch()?;
        let phi = natural.header().phis().find(|&phi| phi == value || phi.incoming_from(latch) == value)?;
        let next = Some(phi.incoming_from(latch)).filter(|&next| natural.defines(next))?;
        let (invariant, factor) = match next.opcode()? {
            Opcode::Add => (next.operand(1 - next.operands().position(|it| it == phi)?), 1),
            Opcode::Sub if next.operand(0) == phi => (next.operand(1), -1),
            Opcode::GetElementPtr if next.operand(0) == phi => {
                host.gep_offset(next).filter(|it| it.0 == 0)?.1.into_iter().exactly_one().ok()?
            }
            _ => return None,
        };
        let bits = if phi.ty().is_pointer() { host.function.pointer_bits() } else { phi.ty().int_bits()? };
        let counter = Counter { phi, base: None, offset: 0, step: direction, bits };
        (bits <= 64 && !natural.defines(invariant))
            .then_some((counter, Self { invariant, factor, is_taken: value != phi }))
    }
}

/// An exit that each iteration comes by, and that compares a counter with a bound.
#[derive(Clone)]
pub struct Countdown {
    pub exiting: Block,
    pub counter: Counter,
    /// With one, the counter's own step only gives the direction in which the loop must move to get anywhere.
    pub stride: Option<Stride>,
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
            let stays = test.relation()?.swapped_if(swapped).negated_if(!natural.contains(exiting.successors()[0]));
            let (counter, stride) = match Counter::of(moving, natural, host) {
                Some(counter) => (Some(counter).filter(|counter| counter.step != 0)?, None),
                None => {
                    Stride::of(moving, if stays.less { 1 } else { -1 }, natural, host).map(|it| (it.0, Some(it.1)))?
                }
            };
            let approaches = if counter.step > 0 { stays.less } else { stays.greater };
            let reload = if natural.defines(bound) { Some(reload(bound).filter(|_| exiting == latch)?) } else { None };
            let is_plain = exiting.terminator().opcode() == Some(Opcode::Br);
            (approaches && is_plain && host.dominates(exiting, latch) && host.loop_of(exiting) == Some(natural))
                .then_some(Self { exiting, counter, stride, bound, reload, stays })
        };
        // A bounds check may look the same, but what it leads to never returns.
        let exits = natural.exits().into_iter().filter(|&(_, to)| !crate::read::is_dead_end(to, natural));
        exits
            .filter_map(|(from, _)| at(from))
            .min_by_key(|it| (it.stride.is_some(), it.reload.is_some(), it.exiting != latch))
    }

    /// Whether [`Self::passes`] needs only the phi and the bound, and is all there are if the loop ever ends.
    pub fn is_exact(&self) -> bool {
        let size = self.counter.step.unsigned_abs();
        let never_overshoots = size == 1 || self.stays.less && self.stays.greater && size.is_power_of_two();
        self.stride.is_none() && self.reload.is_none() && self.counter.is_plain() && never_overshoots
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
        let bound =
            Forecast::of(self.bound, outer, host).filter(|_| self.counter.is_plain() && self.stride.is_none())?;
        let tests_last = own.latch() == Some(self.exiting);
        Some(move |builder: &Builder, now: &dyn Fn(Value) -> Value| {
            let passes = self.passes(first.build(builder, now), number(bound.build(builder, now), builder), builder);
            builder.binary(Opcode::Add, passes, passes.ty().int(tests_last.into()))
        })
    }

    /// For at least how many iterations in a row, from the one with this phi on, the exit is not taken at that bound.
    pub fn passes(&self, phi: Value, bound: Value, builder: &Builder) -> Value {
        let (now, word) = (self.counter.now(phi, builder), builder.function.int_type(64));
        let Some(Stride { invariant, factor, is_taken }) = self.stride else {
            return self.passes_by(now, bound, word.int(self.counter.step.abs()), builder);
        };
        let ty = now.ty();
        let step = builder.binary(Opcode::Mul, builder.resize(number(invariant, builder), ty), ty.int(factor));
        let now = if is_taken { builder.binary(Opcode::Add, now, step) } else { now };
        let size = builder.binary(Opcode::Mul, step, ty.int(self.counter.step));
        let divisor = widened(builder.intrinsic("smax", &[ty], &[size, ty.int(1)]), builder);
        let approaches = builder.compare(IntPredicate::SGT, size, ty.zero());
        builder.select(approaches, self.passes_by(now, bound, divisor, builder), word.zero())
    }

    /// The same from the value that is tested first, for steps of a size that is given in 64 bits.
    fn passes_by(&self, now: Value, bound: Value, size: Value, builder: &Builder) -> Value {
        let direction = self.counter.step.signum();
        let steps_to = |end| builder.binary(Opcode::UDiv, steps_between(now, end, direction, builder), size);
        if self.stays.less && self.stays.greater {
            return steps_to(bound);
        }
        let last = builder.binary(Opcode::Sub, bound, bound.ty().int(if self.stays.equal { 0 } else { direction }));
        let count = builder.binary(Opcode::Add, steps_to(last), size.ty().int(1));
        builder.select(builder.compare(self.stays.predicate(), now, bound), count, count.ty().zero())
    }
}

/// Builds, ahead of a loop, the iterations that it starts. Fails if they cannot be counted there.
pub fn trips(natural: Loop, host: &Host, builder: &Builder) -> Option<Value> {
    let countdown = Countdown::of(natural, host).filter(|countdown| countdown.reload.is_none())?;
    let first = countdown.counter.phi.incoming_from(natural.preheader()?);
    let passes = countdown.passes(first, number(countdown.bound, builder), builder);
    Some(builder.binary(Opcode::Add, passes, passes.ty().int(1)))
}
