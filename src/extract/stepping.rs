//! What the values of a loop are, in terms of its phis, given the outcome of one comparison.

use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use itertools::Itertools;

/// How many operations may lie between a value and its phi.
const MOST_LINKS: usize = 6;

/// A sum of invariants times constants, modulo the width of its type.
#[derive(Clone, Default, PartialEq)]
pub struct Offset {
    pub terms: Vec<(Value, i64)>,
    pub constant: i64,
}

impl Offset {
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        for &(value, scale) in &other.terms {
            let scale = scale.wrapping_mul(factor);
            match self.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 = term.1.wrapping_add(scale),
                None => self.terms.push((value, scale)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Self { constant: self.constant.wrapping_add(other.constant.wrapping_mul(factor)), ..self }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }
}

/// An offset from a phi of the header, from an invariant pointer, or from zero.
#[derive(Clone, Default, PartialEq)]
pub struct Form {
    pub anchor: Option<Value>,
    pub offset: Offset,
}

/// One outcome of a comparison that is made once in an iteration.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub natural: Loop,
    pub host: &'a Host,
    pub test: Value,
    pub holds: bool,
    /// A remainder that the test compares with zero, and whose dividend never passes the divisor.
    pub remainder: Option<Value>,
}

impl Case<'_> {
    pub fn form(self, value: Value) -> Option<Form> {
        self.form_within(value, MOST_LINKS)
    }

    fn form_within(self, value: Value, links: usize) -> Option<Form> {
        let constant = |constant| Form { anchor: None, offset: Offset { terms: Vec::new(), constant } };
        let is_pointer = value.ty().is_pointer();
        (is_pointer || value.ty().int_bits().is_some_and(|bits| (8..=64).contains(&bits))).then_some(())?;
        if let Some(known) = value.as_int() {
            return Some(constant(known));
        } else if !self.natural.defines(value) && !is_pointer {
            return Some(Form { anchor: None, offset: Offset { terms: vec![(value, 1)], constant: 0 } });
        } else if !self.natural.defines(value) || self.is_phi(value) {
            return Some(Form { anchor: Some(value), offset: Offset::default() });
        }
        let block = value.block().filter(|&block| links > 0 && self.host.loop_of(block) == Some(self.natural))?;
        let part = |part: Value| self.form_within(part, links - 1);
        let sum = |a: Form, b: Form, factor: i64| {
            b.anchor.is_none().then(|| Form { anchor: a.anchor, offset: a.offset.plus(&b.offset, factor) })
        };
        match value.opcode()? {
            _ if self.remainder == Some(value) => match self.test.relation()?.equal == self.holds {
                true => Some(constant(0)),
                false => part(value.operand(0)),
            },
            Opcode::Add => {
                let (a, b) = (part(value.operand(0))?, part(value.operand(1))?);
                if b.anchor.is_none() { sum(a, b, 1) } else { sum(b, a, 1) }
            }
            Opcode::Sub => sum(part(value.operand(0))?, part(value.operand(1))?, -1),
            Opcode::Select => part(value.operand(if self.outcome(value.operand(0))? { 1 } else { 2 })),
            Opcode::ZExt => Some(constant(self.outcome(value.operand(0))?.into())),
            Opcode::SExt => Some(constant(-i64::from(self.outcome(value.operand(0))?))),
            Opcode::Phi => {
                let ways = value.incoming().into_iter().filter(|&(_, from)| !self.rules_out(from, block));
                ways.map(|(incoming, _)| part(incoming)).all_equal_value().ok()?
            }
            Opcode::GetElementPtr if is_pointer => {
                let (bytes, indices) = self.host.gep_offset(value)?;
                let start = sum(part(value.operand(0))?, constant(bytes), 1)?;
                indices.into_iter().try_fold(start, |so_far, (index, scale)| {
                    (index.ty().int_bits() == Some(self.host.function.pointer_bits())).then_some(())?;
                    sum(so_far, part(index)?, scale)
                })
            }
            _ => None,
        }
    }

    pub fn is_phi(self, value: Value) -> bool {
        value.opcode() == Some(Opcode::Phi) && value.block() == Some(self.natural.header())
    }

    /// The value of the test, of a second one like it, or of its negation.
    fn outcome(self, condition: Value) -> Option<bool> {
        (condition.opcode() == Some(Opcode::ICmp) && condition.operands().eq(self.test.operands())).then_some(())?;
        let (own, other) = (self.test.relation()?, condition.relation()?);
        [false, true]
            .into_iter()
            .find(|&negate| own.negated_if(negate).predicate() == other.predicate())
            .map(|negate| self.holds != negate)
    }

    /// Whether an edge lies behind a branch that goes the other way.
    fn rules_out(self, from: Block, to: Block) -> bool {
        let is_closed = |from: Block, to: Block| {
            let outcome = from.condition().and_then(|condition| self.outcome(condition));
            outcome.is_some_and(|outcome| from.successors()[usize::from(!outcome)] != to)
        };
        let passed = std::iter::once(from).chain(self.host.dominators(from));
        let mut passed = passed.take_while(|&block| block != self.natural.header());
        is_closed(from, to)
            || passed.any(|block| block.predecessors().exactly_one().is_ok_and(|above| is_closed(above, block)))
    }
}

/// Builds forms, with each integer frozen once.
pub struct Arithmetic<'a> {
    pub builder: &'a Builder,
    pub frozen: Vec<(Value, Value)>,
}

impl Arithmetic<'_> {
    /// A value that is not poison. A pointer stays as it is, since alias analysis does not see through a `freeze`.
    pub fn settled(&mut self, value: Value) -> Value {
        self.settled_within(value, MOST_LINKS / 2)
    }

    /// Sums and products are made anew without flags, so that the reader still sees how sizes and steps relate.
    fn settled_within(&mut self, value: Value, links: usize) -> Value {
        if value.ty().is_pointer() || !value.may_be_poison() {
            return value;
        } else if let Some(&(_, frozen)) = self.frozen.iter().find(|pair| pair.0 == value) {
            return frozen;
        }
        let (builder, bits) = (self.builder, value.ty().int_bits().map_or(0, i64::from));
        let mut part = |at: usize| self.settled_within(value.operand(at), links - 1);
        let frozen = match value.opcode().filter(|_| links > 0) {
            Some(opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul)) => builder.binary(opcode, part(0), part(1)),
            Some(opcode @ (Opcode::ZExt | Opcode::SExt)) => builder.cast(opcode, part(0), value.ty()),
            Some(Opcode::Shl) if value.operand(1).as_int().is_some_and(|shift| (0..bits).contains(&shift)) => {
                builder.binary(Opcode::Shl, part(0), value.operand(1))
            }
            _ => builder.freeze(value),
        };
        self.frozen.push((value, frozen));
        frozen
    }

    /// An offset as an integer that can be added to `like`.
    pub fn offset(&mut self, offset: &Offset, like: Value) -> Value {
        let (builder, ty) = (self.builder, like.ty());
        let ty = if ty.is_pointer() { builder.function.int_type(builder.function.pointer_bits()) } else { ty };
        offset.terms.iter().fold(ty.int(offset.constant), |sum, &(value, scale)| {
            let term = self.times(ty.int(scale), value);
            self.moved(term, sum)
        })
    }

    fn times(&mut self, scale: Value, value: Value) -> Value {
        let value = self.settled(value);
        if scale.as_int() == Some(1) { value } else { self.builder.binary(Opcode::Mul, value, scale) }
    }

    pub fn moved(&self, start: Value, offset: Value) -> Value {
        match offset.as_int() {
            Some(0) => start,
            _ if start.ty().is_pointer() => self.builder.element(self.builder.function.int_type(8), start, offset),
            _ => self.builder.binary(Opcode::Add, start, offset),
        }
    }

    /// `start + count * step`.
    pub fn stepped(&self, start: Value, count: Value, step: Value) -> Value {
        if step.as_int() == Some(0) {
            return start;
        }
        self.moved(start, self.builder.binary(Opcode::Mul, self.builder.resize(count, step.ty()), step))
    }

    /// A form of the type of `like`, with `at` for the value of its anchor.
    pub fn value(&mut self, form: &Form, like: Value, at: impl Fn(Value) -> Value) -> Value {
        let offset = self.offset(&form.offset, like);
        let anchor = form.anchor.map(|anchor| self.settled(at(anchor)));
        anchor.map_or(offset, |anchor| self.moved(anchor, offset))
    }
}
