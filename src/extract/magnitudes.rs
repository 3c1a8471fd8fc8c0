//! How far from zero the integers of a nest can get, in terms of its sizes and of the types of its operands.
//!
//! A result that wraps is nearer to zero than it would have been, so each bound holds whether or not anything overflows.

use super::counting::{number, widened};
use super::proof::{Premises, Proof, Tests};
use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Value};
use crate::model::{Poly, reached};
use crate::read::{Reading, checked_operation};

/// The values that one bound may be made from. It also ends the search round a cycle.
const MOST_STEPS: usize = 300;
/// The types must be narrow enough for loops of this length.
const LONG_LOOP: u64 = 1 << 13;

/// A number that is not negative.
#[derive(Clone, PartialEq)]
pub enum Bound {
    Constant(u64),
    /// The iterations of a loop.
    Trips(Poly),
    /// Of a value from ahead of the nest, read as signed or not.
    Invariant(Value, bool),
    Sum(Box<[Bound; 2]>),
    Product(Box<[Bound; 2]>),
    Max(Box<[Bound; 2]>),
}

impl Bound {
    pub fn plus(self, other: Self) -> Self {
        Self::Sum(Box::new([self, other]))
    }

    pub fn times(self, other: Self) -> Self {
        Self::Product(Box::new([self, other]))
    }

    fn or(self, other: Self) -> Self {
        Self::Max(Box::new([self, other]))
    }

    /// Whether a test of it is likely to pass.
    pub fn is_usually_within(&self, most: u64) -> bool {
        self.estimate(LONG_LOOP) <= most
    }

    /// Its value for small data, and loops of some length.
    fn estimate(&self, trips: u64) -> u64 {
        match self {
            Self::Constant(constant) => *constant,
            Self::Trips(count) => count.as_constant().map_or(trips, |count| count.max(0) as u64),
            Self::Invariant(..) => 1,
            Self::Sum(parts) => parts[0].estimate(trips).saturating_add(parts[1].estimate(trips)),
            Self::Product(parts) => parts[0].estimate(trips).saturating_mul(parts[1].estimate(trips)),
            Self::Max(parts) => parts[0].estimate(trips).max(parts[1].estimate(trips)),
        }
    }
}

/// The operation behind a value that may have been checked for overflow, and what has its operands.
fn operation(value: Value) -> Option<(Opcode, Value)> {
    match value.opcode()? {
        Opcode::ExtractValue if value.field() == 0 => Some((checked_operation(value.operand(0))?.0, value.operand(0))),
        Opcode::Or if value.is_disjoint_or() => Some((Opcode::Add, value)),
        opcode => Some((opcode, value)),
    }
}

/// The values of a loop that one is computed from, itself included. Neither addresses nor choices count.
fn sources(value: Value, natural: Loop) -> Vec<Value> {
    let operands = |value: Value| {
        let skipped = matches!(value.opcode(), Some(Opcode::Load | Opcode::Select));
        value.operands().skip(skipped.into()).filter(|&it| natural.defines(it))
    };
    reached(natural.defines(value).then_some(value), operands).collect()
}

/// Whether a value is computed from elements that a loop loads or tests, and not from its counters alone.
pub fn comes_from_data(value: Value, natural: Loop) -> bool {
    sources(value, natural).into_iter().any(|source| match source.opcode() {
        Some(Opcode::Load) => natural.defines(source.operand(0)),
        // A count of the elements that pass a test.
        Some(Opcode::ZExt) => source.operand(0).ty().int_bits() == Some(1),
        Some(Opcode::Phi) => {
            natural.tree().iter().all(|inner| Some(inner.header()) != source.block()) && source.operand_count() > 1
        }
        _ => false,
    })
}

pub struct Magnitudes<'a, 'p> {
    pub reading: &'a Reading,
    pub host: &'a Host,
    pub proof: &'a mut Proof<'p>,
    pub steps: usize,
}

impl Magnitudes<'_, '_> {
    /// Of an integer of up to 64 bits.
    pub fn of(&mut self, value: Value, signed: bool) -> Bound {
        let bits = value.ty().int_bits().unwrap_or(64).min(64);
        let most = if signed { 1 << (bits - 1) } else { u64::MAX >> (64 - bits) };
        self.steps += 1;
        match value.as_int() {
            Some(constant) => Bound::Constant(if signed { constant.unsigned_abs() } else { constant as u64 & most }),
            None if !self.reading.origin.loops[0].defines(value) => Bound::Invariant(value, signed),
            None => {
                let bound = (self.steps < MOST_STEPS).then(|| self.computed(value, signed)).flatten();
                bound.filter(|bound| bound.estimate(1) < most).unwrap_or(Bound::Constant(most))
            }
        }
    }

    fn computed(&mut self, value: Value, signed: bool) -> Option<Bound> {
        let (opcode, holder) = operation(value)?;
        let is_word = |at| holder.operand(at).ty().int_bits().is_some_and(|bits| bits <= 64);
        let mut of = |at, signed| is_word(at).then(|| self.of(holder.operand(at), signed));
        match opcode {
            Opcode::Add => Some(of(0, signed)?.plus(of(1, signed)?)),
            Opcode::Sub if signed => Some(of(0, signed)?.plus(of(1, signed)?)),
            Opcode::Mul => Some(of(0, signed)?.times(of(1, signed)?)),
            Opcode::Shl => {
                let shift = holder.operand(1).as_int().filter(|shift| (0..63).contains(shift))?;
                Some(of(0, signed)?.times(Bound::Constant(1 << shift)))
            }
            Opcode::ZExt | Opcode::LShr | Opcode::UDiv | Opcode::URem => of(0, false),
            Opcode::And => of(usize::from(holder.operand(1).is_constant()), false),
            Opcode::SExt | Opcode::AShr | Opcode::SDiv | Opcode::SRem if signed => of(0, true),
            Opcode::Trunc => of(0, signed),
            Opcode::Call if value.intrinsic() == Some("abs") => of(0, true),
            _ => match self.loop_of_phi(value) {
                Some((start, natural)) => Some(self.of(start, signed).plus(self.growth_in(value, natural, signed)?)),
                None => choices(value)?.into_iter().map(|choice| self.of(choice, signed)).reduce(Bound::or),
            },
        }
    }

    /// Of a phi in the header of a loop: its first value, and that loop.
    fn loop_of_phi(&self, value: Value) -> Option<(Value, Loop)> {
        let block = value.block().filter(|_| value.opcode() == Some(Opcode::Phi))?;
        let natural = self.host.loop_of(block).filter(|natural| natural.header() == block)?;
        Some((value.incoming_from(natural.preheader()?), natural))
    }

    /// What a whole run of its loop adds to the magnitude of a phi.
    fn growth_in(&mut self, phi: Value, natural: Loop, signed: bool) -> Option<Bound> {
        let trips = self.proof.extent(self.reading.origin.id_of(natural)?)?;
        Some(Bound::Trips(trips).times(self.growth(phi.incoming_from(natural.latch()?), phi, natural, signed)?))
    }

    /// By how much the magnitude of a value can exceed that of another, within one iteration of a loop.
    fn growth(&mut self, value: Value, from: Value, within: Loop, signed: bool) -> Option<Bound> {
        let depends = |value: Value| sources(value, within).contains(&from);
        self.steps += 1;
        if value == from {
            return Some(Bound::Constant(0));
        } else if !depends(value) {
            return Some(self.of(value, signed));
        }
        let (opcode, holder) = operation(value).filter(|_| self.steps < MOST_STEPS)?;
        if opcode == Opcode::Add || opcode == Opcode::Sub && signed {
            let [total, term] = if depends(holder.operand(0)) { [0, 1] } else { [1, 0] }.map(|at| holder.operand(at));
            (!depends(term)).then_some(())?;
            return Some(self.growth(total, from, within, signed)?.plus(self.of(term, signed)));
        }
        if let Some((start, inner)) = self.loop_of_phi(value) {
            (inner != within).then_some(())?;
            return Some(self.growth(start, from, within, signed)?.plus(self.growth_in(value, inner, signed)?));
        }
        let each = choices(value)?.into_iter().map(|choice| self.growth(choice, from, within, signed));
        each.collect::<Option<Vec<_>>>()?.into_iter().reduce(Bound::or)
    }
}

/// The values of which this is one.
fn choices(value: Value) -> Option<Vec<Value>> {
    match value.opcode()? {
        Opcode::Phi => Some(value.operands().collect()),
        Opcode::Select => Some(value.operands().skip(1).collect()),
        _ => {
            matches!(value.intrinsic()?, "smin" | "smax" | "umin" | "umax").then(|| value.operands().take(2).collect())
        }
    }
}

/// What a test ahead of a nest is to show.
pub struct Limits {
    pub reading: Reading,
    pub premises: Premises,
    /// What must not exceed which number.
    pub bounds: Vec<(Bound, u64)>,
}

impl Limits {
    /// The tests go to `failure` unless all bounds hold.
    pub fn test(&self, root: Loop, builder: &Builder, failure: Block) -> Option<()> {
        let (preheader, word) = (root.preheader()?, builder.function.int_type(64));
        builder.set_location(Location::of(preheader.terminator()));
        preheader.terminator().erase();
        builder.move_to(preheader);
        let tests = Tests { reading: &self.reading, builder, failure };
        tests.require_all(&self.premises);
        for (bound, most) in &self.bounds {
            tests.require(IntPredicate::ULE, compute(bound, &tests), word.int(*most as i64));
        }
        root.header().rename_predecessor(preheader, builder.block());
        builder.jump(root.header());
        Some(())
    }
}

/// The bits of a number, or of its complement if it is negative.
fn unsigned(value: Value, signed: bool, builder: &Builder) -> Value {
    let last = value.ty().int(value.ty().int_bits().map_or(0, |bits| i64::from(bits) - 1));
    if signed { builder.binary(Opcode::Xor, value, builder.binary(Opcode::AShr, value, last)) } else { value }
}

/// In 64 bits that saturate.
fn compute(bound: &Bound, tests: &Tests) -> Value {
    let (builder, word) = (tests.builder, tests.builder.function.int_type(64));
    let both = |name: &str, parts: &[Bound; 2]| {
        builder.intrinsic(name, &[word], &parts.each_ref().map(|part| compute(part, tests)))
    };
    match bound {
        Bound::Constant(constant) => word.int(*constant as i64),
        Bound::Trips(count) => builder.intrinsic("smax", &[word], &[tests.number(count), word.zero()]),
        Bound::Invariant(value, signed) => {
            let bits = widened(unsigned(number(*value, builder), *signed, builder), builder);
            builder.binary(Opcode::Add, bits, word.int((*signed).into()))
        }
        Bound::Sum(parts) => both("uadd.sat", parts),
        Bound::Max(parts) => both("umax", parts),
        Bound::Product(parts) => {
            let product = both("umul.with.overflow", parts);
            builder.select(builder.field(product, 1), word.int(-1), builder.field(product, 0))
        }
    }
}
