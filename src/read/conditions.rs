//! Reads branch conditions as formulas.

use super::formula::Formula;
use super::idioms::{arithmetic, checked_operation, logical_operation};
use super::reader::{Reader, Spot};
use super::sym::Sym;
use crate::llvm::{Block, IntPredicate, Opcode, Value};
use crate::model::{Interval, LoopSet, Poly};
use crate::solver::Prover;
use crate::solver::domain::Budget;
use itertools::Itertools;

/// How deep "and" and "or" are followed. A formula is a tree, so a circuit with shared parts would explode.
const MOST_NESTING: usize = 5;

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

    /// LLVM turns `0 <= x && x < n` into one comparison without signs. Where `x` is likely to be negative at times, as at
    /// the edge of a padded image, this reads it as the two again.
    pub(super) fn range_test(&mut self, from: Block, to: Block, spot: &Spot) -> Option<Formula> {
        let condition = from.condition().filter(|_| from.terminator().opcode() == Some(Opcode::Br))?;
        Some(self.with_ranges(condition, spot, MOST_NESTING)?.holds_if(to == from.successors()[0]))
    }

    /// When a bit is set, if it is such a comparison or is made of some.
    fn with_ranges(&mut self, bit: Value, spot: &Spot, nesting: usize) -> Option<Formula> {
        let Some((a, b, all)) = logical_operation(bit).filter(|_| nesting > 0 && self.root.defines(bit)) else {
            return self.range(bit, spot);
        };
        let parts = [a, b].map(|part| (part, self.with_ranges(part, spot, nesting - 1)));
        parts.iter().any(|(_, range)| range.is_some()).then_some(())?;
        Some(Formula::join(parts.map(|(part, range)| range.unwrap_or_else(|| self.formula(part))), all))
    }

    fn range(&mut self, test: Value, spot: &Spot) -> Option<Formula> {
        (test.opcode() == Some(Opcode::ICmp) && self.root.defines(test)).then_some(())?;
        let (relation, bits) = (test.relation()?, self.bits(test.operand(0))?);
        let is_plain = test.operand(0).ty().int_bits().is_some();
        (is_plain && !relation.signed && relation.less != relation.greater).then_some(())?;
        let is_limit = |side: Value| !self.root.defines(side) && side.as_int().is_none_or(|constant| constant >= 0);
        let at = (0..2).find(|&at| is_limit(test.operand(1 - at)))?;
        let relation = relation.swapped_if(at == 1);
        let (index, limit) = (self.exact(test.operand(at), true), self.exact(test.operand(1 - at), false));
        let (symbols, budget) = (&self.nest.symbols, Budget::default());
        let mut prover = Prover::new(symbols, &budget, &[]);
        let lowest = match symbols.has_entries(&index.poly) {
            true => Poly::from(-1),
            false => prover.lowest(&index.poly, &spot.predicate.tests, LoopSet::NONE)?,
        };
        // A narrow number is seldom an index without a sign, and a wide one seldom has a negative offset.
        let may_be_negative = !prover.holds(&lowest) && (bits < 64 || lowest.leading().1 < 0);
        (may_be_negative && self.may_be_test(&index.poly) && !symbols.loops(&index.poly).is_empty()).then_some(())?;
        let limit = self.within(limit, Interval::signed(bits));
        let is_inside = relation.negated_if(relation.greater);
        let room = &limit.poly - &index.poly - i128::from(!is_inside.equal);
        let inside = [index.poly.clone(), room].map(|it| Formula::NotNegative(Sym::from_parts(it, &[&index, &limit])));
        Some(Formula::All(inside.into()).holds_if(relation.less))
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
            Formula::NotNegative(fact) if fact.assumed.is_empty() => Some(fact.poly),
            _ => None,
        }
    }

    /// Runs `work` as if the formula held. What it works out meanwhile is not kept.
    pub(super) fn given<T>(&mut self, formula: Formula, work: impl FnOnce(&mut Self) -> T) -> T {
        let (count, inside) = (self.memory.known.len(), std::mem::take(&mut self.memory.inside));
        self.memory.known.extend(formula.conjuncts());
        let result = work(self);
        self.memory.known.truncate(count);
        self.memory.inside = inside;
        result
    }

    /// A comparison of a float that all iterations load from one place, such as a pivot. The guard can make it too.
    fn invariant_test(&mut self, test: Value) -> Option<Formula> {
        let side = test.operands().filter(|&side| self.root.defines(side)).exactly_one().ok()?;
        let bits = side.ty().float_bits().filter(|&bits| bits <= 64)?;
        // LLVM may load it ahead of the nest, and again after each store that may change it.
        let web = self.sources_of(side, self.root)?;
        let is_current = |load: &Value| {
            let is_earlier = || self.earlier_loads.iter().any(|earlier| earlier.load == *load && earlier.is_current);
            load.opcode() == Some(Opcode::Load)
                && !load.is_atomic_or_volatile()
                && (self.root.defines(*load) || is_earlier())
        };
        let load = web.iter().copied().find(|&it| self.root.defines(it)).filter(|_| web.iter().all(is_current))?;
        let pointer = self.sym(web.iter().map(|load| load.operand(0)).all_equal_value().ok()?);
        let address = pointer.address().filter(|it| self.nest.symbols.loops(&it.sum()).is_empty())?;
        let (test, load) = (self.id(test), self.id(load));
        let outcome = self.nest.symbols.tested(address, bits, test, load);
        Some(Formula::NotNegative(Sym::from_parts(Poly::from(outcome) - 1, &[&pointer])))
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
                let second = self.given(first.clone().holds_if(all), |reader| reader.formula(b));
                self.memory.open_operations -= 1;
                // A constant has no assumptions, so it cannot stand for something that rests on those of the first operand.
                let decided = first.as_constant().is_some();
                Some(Formula::join([first, second], all)).filter(|both| decided || both.as_constant().is_none())
            }
            (Some(Opcode::FCmp), _) => self.invariant_test(value),
            (Some(Opcode::Xor), _) if value.operand(1).as_int() == Some(-1) => {
                Some(self.formula(value.operand(0)).negated())
            }
            (Some(Opcode::Freeze), _) => Some(self.formula(value.operand(0)))
                .filter(|formula| !self.nest.symbols.has_data(&formula.as_sym(&self.nest.symbols).poly)),
            (Some(Opcode::ICmp), _) => Some(self.comparison(value.predicate(), value.operand(0), value.operand(1))),
            (Some(Opcode::Trunc), _) => self.flag_bit(value.operand(0)),
            (Some(Opcode::ExtractValue), _) => checked_operation(value.operand(0))
                .and_then(|(opcode, signed)| self.overflow(value.operand(0), opcode, signed)),
            (Some(Opcode::Call), _) if value.intrinsic() == Some("expect") => Some(self.formula(value.operand(0))),
            _ => None,
        };
        self.memory.leave();
        let symbols = &self.nest.symbols;
        formula.filter(|formula| {
            let sym = formula.as_sym(symbols);
            !sym.poly.is_lost() && sym.assumed.iter().all(|assumption| assumption.is_checkable(symbols))
        })
    }

    pub(super) fn comparison(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Formula {
        use IntPredicate::{EQ, NE, SGE, SGT, SLE, SLT, UGE, ULE, ULT};
        let Some(bits) = self.bits(a) else { return Formula::NotNegative(Sym::of(Poly::LOST)) };
        if matches!(predicate, EQ | NE) && b.as_int() == Some(0) && a.intrinsic() == Some("umin") {
            // As an inequality, it comes apart into one for each side.
            return self.comparison(ULE, a, b).holds_if(predicate == EQ);
        } else if matches!(predicate, EQ | NE) {
            let (a, b) = (self.sym(a), self.sym(b));
            let gap = Sym::from_parts((a.number() - b.number()).wrapped(bits), &[&a, &b]);
            let gap = self.within(gap, Interval::new(1 - (1 << bits), (1 << bits) - 1));
            return Formula::zero(gap, &self.nest.symbols).holds_if(predicate == EQ);
        }
        // LLVM tests the signs of two numbers at once.
        let sign =
            [(SGT, -1), (SLT, 0)].into_iter().position(|(known, zero)| known == predicate && b.as_int() == Some(zero));
        if let Some(sign) = sign.filter(|_| a.opcode() == Some(Opcode::Or) && self.root.defines(a) && bits > 1) {
            let sides = [0, 1].map(|at| self.exact(a.operand(at), true));
            if sides.iter().all(|side| !self.nest.symbols.has_data(&side.poly)) {
                return Formula::All(sides.map(Formula::NotNegative).into()).holds_if(sign == 0);
            }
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
            if upper { sym.clone().assuming(-sym.poly - 1) } else { sym }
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
