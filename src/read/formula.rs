//! Branch conditions as formulas over polynomials. A formula is exact wherever the needs of its parts hold.

use super::Reader;
use super::symbolic::{Sym, arithmetic, checked_operation};
use crate::llvm::{Block, IntPredicate, Opcode, Value};
use crate::model::{Interval, Poly, Symbols};

/// How deep "and" and "or" are followed. A formula is a tree, so a circuit with shared parts would explode.
const MOST_NESTING: usize = 5;

#[derive(Clone, Debug)]
pub enum Formula {
    NotNegative(Sym),
    Zero(Sym),
    NotZero(Sym),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    fn constant(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) if parts.is_empty() => Some(true),
            Self::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    /// All of the parts if `all`, else any.
    fn join(parts: impl IntoIterator<Item = Self>, all: bool) -> Self {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| part.as_constant() != Some(all)).collect();
        if parts.iter().any(|part| part.as_constant().is_some()) {
            Self::constant(!all)
        } else if parts.len() == 1 {
            parts.remove(0)
        } else if all {
            Self::All(parts)
        } else {
            Self::Any(parts)
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::NotNegative(sym) => Self::NotNegative(Sym { poly: -&sym.poly - 1, ..sym }),
            Self::Zero(sym) => Self::NotZero(sym),
            Self::NotZero(sym) => Self::Zero(sym),
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::negated).collect()),
        }
    }

    fn holds_if(self, wanted: bool) -> Self {
        if wanted { self } else { self.negated() }
    }

    /// The formulas that must all hold.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts.into_iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// A number that is not negative exactly where the formula holds.
    pub fn as_sym(&self, symbols: &Symbols) -> Sym {
        match self {
            Self::NotNegative(sym) => sym.clone(),
            Self::Zero(sym) => Sym { poly: symbols.min(sym.poly.clone(), -&sym.poly), ..sym.clone() },
            Self::NotZero(sym) => Sym { poly: symbols.max(sym.poly.clone(), -&sym.poly) - 1, ..sym.clone() },
            Self::All(parts) | Self::Any(parts) => {
                let any = matches!(self, Self::Any(_));
                let both =
                    |a: Sym, b: Sym| Sym::from_parts(symbols.pick(a.poly.clone(), b.poly.clone(), any), &[&a, &b]);
                parts.iter().map(|part| part.as_sym(symbols)).reduce(both).unwrap_or(Sym::of(-i128::from(any)))
            }
        }
    }

    pub fn is_invariant(&self, symbols: &Symbols) -> bool {
        let sym = self.as_sym(symbols);
        !sym.poly.is_lost() && symbols.loops(&sym.poly).is_empty()
    }

    /// Whether knowing this settles the other, which must then be exact wherever this is.
    fn is_same_test(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::NotNegative(a), Self::NotNegative(b))
            | (Self::Zero(a), Self::Zero(b))
            | (Self::NotZero(a), Self::NotZero(b)) => {
                a.poly == b.poly && !a.poly.is_lost() && b.needs.iter().all(|need| a.needs.contains(need))
            }
            _ => false,
        }
    }
}

impl Reader<'_> {
    /// When a block's terminator goes to `to`.
    pub(super) fn edge(&mut self, from: Block, to: Block) -> Formula {
        let (targets, Some(condition)) = (from.successors(), from.condition()) else { return Formula::constant(true) };
        if from.terminator().opcode() == Some(Opcode::Br) {
            return if targets[0] == targets[1] {
                Formula::constant(true)
            } else {
                self.formula(condition).holds_if(to == targets[0])
            };
        }
        let by_default = to == targets[0];
        let cases = from.cases().into_iter().zip(&targets[1..]).filter(|(_, target)| (**target == to) != by_default);
        Formula::join(cases.map(|(case, _)| self.comparison(IntPredicate::EQ, condition, case)), false)
            .holds_if(!by_default)
    }

    /// When a one-bit value is set.
    pub(super) fn formula(&mut self, value: Value) -> Formula {
        if let Some(constant) = value.as_int() {
            return Formula::constant(constant != 0);
        }
        let taken_apart = if self.root.defines(value) { self.take_apart(value) } else { None };
        let formula = taken_apart.unwrap_or_else(|| {
            // As a signed number, a set bit is -1.
            let bit = self.opaque(value);
            Formula::NotNegative(Sym::of(-bit.poly - 1))
        });
        let known =
            |wanted: bool| self.memory.known.iter().any(|known| known.is_same_test(&formula.clone().holds_if(wanted)));
        [true, false].into_iter().find(|&wanted| known(wanted)).map_or(formula.clone(), Formula::constant)
    }

    /// What a comparison in front of the nest has established about invariants.
    pub(super) fn established(&mut self, bit: Value, set: bool) -> Option<Poly> {
        let comparison = (bit.opcode() == Some(Opcode::ICmp))
            .then(|| self.comparison(bit.predicate(), bit.operand(0), bit.operand(1)))?;
        match comparison.holds_if(set) {
            Formula::NotNegative(fact) if fact.needs.is_empty() => Some(fact.poly),
            _ => None,
        }
    }

    /// Runs `work` as if the formula held. What it works out meanwhile is not kept.
    pub(super) fn assuming<T>(&mut self, formula: Formula, work: impl FnOnce(&mut Self) -> T) -> T {
        let (count, inside) = (self.memory.known.len(), std::mem::take(&mut self.memory.inside));
        self.memory.known.extend(formula.conjuncts());
        let result = work(self);
        self.memory.known.truncate(count);
        self.memory.inside = inside;
        result
    }

    fn take_apart(&mut self, value: Value) -> Option<Formula> {
        if !self.memory.enter() {
            return None;
        }
        let formula = match (value.opcode(), logical_operation(value)) {
            (_, Some(_)) if self.memory.open_operations >= MOST_NESTING => None,
            (_, Some((a, b, all))) => {
                self.memory.open_operations += 1;
                // The second operand matters only where the first does not decide.
                let first = self.formula(a);
                let second = self.assuming(first.clone().holds_if(all), |reader| reader.formula(b));
                self.memory.open_operations -= 1;
                // A constant has no needs, so it cannot stand for something that rests on those of the first operand.
                let decided = first.as_constant().is_some();
                Some(Formula::join([first, second], all)).filter(|both| decided || both.as_constant().is_none())
            }
            (Some(Opcode::Xor), _) if value.operand(1).as_int() == Some(-1) => {
                Some(self.formula(value.operand(0)).negated())
            }
            (Some(Opcode::Freeze), _) => Some(self.formula(value.operand(0)))
                .filter(|formula| !self.nest.symbols.has_data(&formula.as_sym(&self.nest.symbols).poly)),
            (Some(Opcode::ICmp), _) => Some(self.comparison(value.predicate(), value.operand(0), value.operand(1))),
            (Some(Opcode::ExtractValue), _) => checked_operation(value.operand(0))
                .and_then(|(opcode, signed)| self.overflow(value.operand(0), opcode, signed)),
            (Some(Opcode::Call), _) if value.intrinsic() == Some("expect") => Some(self.formula(value.operand(0))),
            _ => None,
        };
        self.memory.leave();
        let symbols = &self.nest.symbols;
        formula.filter(|formula| {
            let sym = formula.as_sym(symbols);
            !sym.poly.is_lost() && sym.needs.iter().all(|need| need.is_checkable(symbols))
        })
    }

    fn comparison(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Formula {
        use IntPredicate::{EQ, NE, SGE, SGT, SLE, SLT, UGE, ULE, ULT};
        let Some(bits) = self.bits(a) else { return Formula::NotNegative(Sym::of(Poly::LOST)) };
        if matches!(predicate, EQ | NE) {
            let (a, b) = (self.sym(a), self.sym(b));
            let gap = Sym::from_parts((a.number() - b.number()).wrapped(bits), &[&a, &b]);
            return Formula::Zero(self.within(gap, Interval::new(1 - (1 << bits), (1 << bits) - 1)))
                .holds_if(predicate == EQ);
        }
        let signed = matches!(predicate, SLT | SLE | SGT | SGE);
        let (low, high) = if matches!(predicate, SLT | SLE | ULT | ULE) { (a, b) } else { (b, a) };
        // An unsigned constant in the upper half is negative as a signed one, and above all that are not.
        // So is the complement by which LLVM tests a sum for overflow.
        let is_complement = |side: Value| side.opcode() == Some(Opcode::Xor) && side.operand(1).as_int() == Some(-1);
        let upper = [low, high]
            .map(|side| !signed && (is_complement(side) || side.as_int().is_some_and(|constant| constant < 0)));
        let signed = signed || upper.contains(&true);
        let [low, high] = [(low, upper[0]), (high, upper[1])].map(|(side, upper)| {
            let sym = self.exact(side, signed);
            if upper { sym.clone().needing(-sym.poly - 1) } else { sym }
        });
        let test = |poly: Poly| Formula::NotNegative(Sym::from_parts(poly, &[&low, &high]));
        let ordered = test(&high.poly - &low.poly - i128::from(!matches!(predicate, SLE | SGE | ULE | UGE)));
        match upper {
            [false, true] => Formula::Any(vec![test(low.poly.clone()), ordered]),
            [true, false] => Formula::All(vec![test(-&high.poly - 1), ordered]),
            _ => ordered,
        }
    }

    fn overflow(&mut self, call: Value, opcode: Opcode, signed: bool) -> Option<Formula> {
        let bits = self.bits(call.operand(0))?;
        let (a, b) = (self.exact(call.operand(0), signed), self.exact(call.operand(1), signed));
        let result = arithmetic(opcode, &a.poly, &b.poly);
        let range = if signed { Interval::signed(bits) } else { Interval::new(0, (1 << bits) - 1) };
        let outside = [-&result + (range.low - 1), result - (range.high + 1)];
        Some(Formula::Any(outside.map(|test| Formula::NotNegative(Sym::from_parts(test, &[&a, &b]))).into()))
    }
}

/// A bit with its value, and the bits of which that tells the value too.
pub fn implied_bits(bit: Value, set: bool, depth: usize) -> Vec<(Value, bool)> {
    let parts =
        logical_operation(bit).filter(|&(.., all)| all == set && depth > 0).into_iter().flat_map(|(a, b, _)| [a, b]);
    parts.flat_map(|part| implied_bits(part, set, depth - 1)).chain([(bit, set)]).collect()
}

/// The operands of an "and" (true) or an "or" (false) of two bits.
fn logical_operation(value: Value) -> Option<(Value, Value, bool)> {
    match value.opcode()? {
        Opcode::And => Some((value.operand(0), value.operand(1), true)),
        Opcode::Or => Some((value.operand(0), value.operand(1), false)),
        Opcode::Select if value.operand(2).as_int() == Some(0) => Some((value.operand(0), value.operand(1), true)),
        Opcode::Select if value.operand(1).as_int() == Some(-1) => Some((value.operand(0), value.operand(2), false)),
        _ => None,
    }
}
