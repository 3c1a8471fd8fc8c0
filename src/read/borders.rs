//! Indices that leave their usual course at the border of an array, where they are mirrored or wrap round.
//!
//! Each is its usual polynomial plus multiples of [`Symbols::edge`], which are zero in the interior.

use super::formula::Formula;
use super::reader::Reader;
use super::sym::Sym;
use crate::llvm::{Opcode::*, Value};
use crate::model::{Poly, Symbols, Var, extend_unique};
use crate::solver::domain::slope;
use itertools::Itertools;

/// How many operations may lie between an index and its address.
const MOST_LINKS: usize = 8;
/// An equality with a constant up to this marks the start of a row, and one with anything else its end.
const NEAR_START: i128 = 4;
/// A constant period below this is that of a pattern.
const LEAST_PERIOD: i128 = 64;

/// Whether a value leads to an address.
pub fn is_index(value: Value) -> bool {
    let passes_on = |user: &Value| {
        let is_arithmetic = matches!(user.opcode(), Some(Add | Sub | Mul | Shl | Or | Xor | SRem | URem));
        is_arithmetic || matches!(user.opcode(), Some(SExt | ZExt | Trunc | Select | Phi))
    };
    let users = |values: &Vec<Value>| values.iter().flat_map(|it| it.users()).filter(passes_on).unique().collect_vec();
    let reached = std::iter::successors(Some(vec![value]), |values| Some(users(values)));
    reached.take(MOST_LINKS).flatten().any(|it| it.users().any(Value::is_gep))
}

/// The part of a form that moves with the counters in the interior.
fn course(symbols: &Symbols, form: &Poly) -> Poly {
    let free = |var: Var| {
        let sides = symbols.clamp(var)?.0.map(|side| course(symbols, &side));
        sides.into_iter().max_by_key(|side| (!side.is_zero(), rises(symbols, side)))
    };
    symbols.split_varying(&symbols.interior(form).replace(free)).0
}

/// Whether a course rises with its outermost counter, as that of a filter does with the position of its result.
fn rises(symbols: &Symbols, course: &Poly) -> bool {
    let counter = symbols.loops(course).iter().next().map(|id| symbols.counter(id));
    counter.and_then(|counter| course.linear_in(counter)).is_some_and(|(slope, _)| slope.leading().1 > 0)
}

/// One where a formula holds, and else zero. `usual` has the formulas that hold in the interior.
fn indicator(symbols: &Symbols, formula: &Formula, usual: &[Formula]) -> Option<Poly> {
    let product = |parts: &[Formula], negated: bool| {
        let mut each = parts.iter().map(|part| indicator(symbols, &part.clone().holds_if(!negated), usual));
        each.fold_options(Poly::from(1), |all, one| all * &one)
    };
    let is_usual = |formula: &Formula| usual.iter().any(|it| it.is_same_test(formula));
    match formula {
        Formula::All(parts) => product(parts, false),
        Formula::Any(parts) => Some(-product(parts, true)? + 1),
        _ if !formula.is_about_counters(symbols) || formula.is_invariant(symbols) => None,
        Formula::NotNegative(test) if is_usual(formula) => Some(-symbols.edge(&test.poly) + 1),
        Formula::NotZero(test) if is_usual(formula) => {
            let rising = if rises(symbols, &course(symbols, &test.poly)) { test.poly.clone() } else { -&test.poly };
            let is_start = symbols.split_varying(&rising).1.as_constant().is_some_and(|it| it.abs() <= NEAR_START);
            let inwards = if is_start { rising } else { -rising };
            Some(symbols.edge(&inwards) - symbols.edge(&(inwards - 1)) + 1)
        }
        _ => Some(formula.clone().negated()).filter(is_usual).and_then(|it| Some(-indicator(symbols, &it, usual)? + 1)),
    }
}

/// Drops the products of two edges at opposite ends of a row, assuming that they do not meet.
fn with_ends_apart(symbols: &Symbols, mut index: Sym) -> Sym {
    let edges = index.poly.vars().unique().filter_map(|var| Some((var, symbols.edge_test(var)?))).collect_vec();
    for [(a, first), (b, second)] in edges.iter().array_combinations() {
        let has_both = |vars: &[Var]| vars.contains(a) && vars.contains(b);
        let ((both, rest), room) = (index.poly.partition(|it, _| has_both(it.vars())), first + second + 1);
        if !both.is_zero() && symbols.loops(&room).is_empty() {
            index = Sym { poly: rest, ..index }.assuming(room);
        }
    }
    index
}

impl Reader<'_> {
    /// A choice between sides, of whose formulas exactly one holds.
    pub(super) fn at_border(&self, choice: Value, sides: &[(Formula, Sym)]) -> Option<Sym> {
        let symbols = &self.nest.symbols;
        let is_plain = |(_, side): &(Formula, Sym)| Formula::NotNegative(side.clone()).is_about_counters(symbols);
        (choice.ty().int_bits()? > 1 && sides.iter().all(is_plain) && is_index(choice)).then_some(())?;
        let (inside, usual) = sides.iter().max_by_key(|(formula, side)| {
            let (course, terms) = (course(symbols, &side.poly), symbols.interior(&side.poly).terms().len());
            let is_point = formula.clone().conjuncts().iter().any(|it| matches!(it, Formula::Zero(_)));
            (!is_point, !course.is_zero(), rises(symbols, &course), std::cmp::Reverse(terms))
        })?;
        let (inside, along) = (inside.clone().conjuncts(), course(symbols, &usual.poly));
        let mut index = usual.clone();
        for (formula, side) in sides.iter().filter(|(_, side)| side.poly != usual.poly) {
            // Any other course has no edge, but a half of its own, like that of a symmetric matrix.
            [&along, &-&along, &Poly::ZERO].contains(&&course(symbols, &side.poly)).then_some(())?;
            index.poly = index.poly + (&side.poly - &usual.poly) * &indicator(symbols, formula, &inside)?;
        }
        for (formula, side) in sides {
            extend_unique(&mut index.assumed, [formula.as_sym(symbols).assumed, side.assumed.clone()].concat());
        }
        Some(with_ends_apart(symbols, index))
    }

    /// The same for a phi. `ways` has what must hold on each way into it.
    pub(super) fn merged_at_border(&self, phi: Value, incoming: &[Sym], ways: &[Formula]) -> Option<Sym> {
        let bits = phi.ty().int_bits()?;
        let ways = ways.iter().map(|way| way.clone().conjuncts()).collect_vec();
        let denies = |way: &[Formula], test: &Formula| way.iter().any(|it| it.is_same_test(&test.clone().negated()));
        let is_parting = |test: &&Formula| ways.iter().any(|way| denies(way, test));
        let ways = ways.iter().map(|way| way.iter().filter(is_parting).cloned().collect_vec()).collect_vec();
        ways.iter().array_combinations().all(|[a, b]| a.iter().any(|test| denies(b, test))).then_some(())?;
        let side = |(way, side): (_, &Sym)| (Formula::All(way), self.exact_in(side.clone(), bits, true));
        self.at_border(phi, &ways.into_iter().zip(incoming).map(side).collect_vec())
    }

    /// A remainder that brings a neighbour's index back into its row, assuming that it is less than a row away.
    pub(super) fn wrapped_round(&mut self, remainder: Value, period: &Sym, signed: bool) -> Option<Sym> {
        let dividend = self.exact(remainder.operand(0), signed);
        let (symbols, length) = (&self.nest.symbols, &period.poly);
        is_index(remainder).then_some(())?;
        // LLVM leaves such a one in the loop if it might trap.
        if symbols.loops(&dividend.poly).is_empty() {
            let rest = &dividend.poly - symbols.div(&dividend.poly, length) * length;
            return Some(Sym::from_parts(rest, &[&dividend, period]).assuming(dividend.poly));
        }
        let usual = symbols.interior(&dividend.poly);
        // A bare counter is likely to go round many times.
        let is_near = symbols.is_affine(&usual) && usual.terms().len() > 1;
        (is_near && length.as_constant().is_none_or(|period| self.spans_one(&usual, period))).then_some(())?;
        // A period that is added keeps the dividend from being negative.
        let is_shifted = match length.as_constant() {
            Some(period) => 2 * usual.constant_term() > period,
            None => (&usual - length).terms().iter().all(|term| term.0 != length.leading().0),
        };
        let index = if is_shifted { &dividend.poly - length } else { dividend.poly.clone() };
        let before = if is_shifted { symbols.edge(&index) } else { Poly::ZERO };
        let inside = &index + (before - symbols.edge(&(length - &index - 1))) * length;
        let least = if is_shifted { dividend.poly.clone() } else { &index + length - 1 };
        Some(Sym::from_parts(inside, &[&dividend, period]).assuming(least).assuming(length * 2 - index - 1))
    }

    /// The same for a mask that only drops high bits.
    pub(super) fn masked_round(&self, masked: Value, operand: &Sym, period: i128) -> Option<Sym> {
        let (symbols, (course, start)) = (&self.nest.symbols, self.nest.symbols.split_varying(&operand.poly));
        let start = start.as_constant().filter(|_| self.spans_one(&course, period) && is_index(masked))?;
        let index = course + ((start + period / 2).rem_euclid(period) - period / 2);
        let inside = &index + (symbols.edge(&index) - symbols.edge(&(-&index + (period - 1)))) * period;
        Some(Sym::from_parts(inside, &[operand]).assuming(&index + period).assuming(-index + (2 * period - 1)))
    }

    /// Whether loops of constant lengths move an index by about one period.
    fn spans_one(&self, index: &Poly, period: i128) -> bool {
        let symbols = &self.nest.symbols;
        let reach = |id| {
            let trips = self.memory.trips.get(&id)?.as_ref()?;
            Some((&trips.last - &trips.first).as_constant()? * slope(index, symbols.counter(id)).abs())
        };
        let reach = || symbols.loops(index).iter().map(reach).sum::<Option<i128>>();
        period >= LEAST_PERIOD
            && symbols.is_affine(index)
            && reach().is_some_and(|it| (period / 4..period * 3 / 2).contains(&it))
    }
}
