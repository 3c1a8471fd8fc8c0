//! Sets of iterations, given as affine forms that are not negative.

use super::omega::{Answer, Row, System};
use crate::model::{FAR, Limit, LoopId, LoopSet, Monomial, Poly, Symbol, Symbols, Var, extend_unique, unique};
use std::cell::Cell;

/// The work that one nest may still cost.
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(Limit::Work.most()))
    }
}

impl Budget {
    pub fn spend(&self, work: usize) -> Option<()> {
        self.0.set(self.0.get().saturating_sub(work));
        (!self.is_spent()).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

/// Which of two iterations a form speaks of. Invariants are the same in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

/// Linear constraints on two iterations. A product of variables is one free unknown, which only adds solutions.
#[derive(Clone)]
pub struct Constraints<'a> {
    symbols: &'a Symbols,
    columns: Vec<(Monomial, Side)>,
    system: System,
}

impl<'a> Constraints<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, columns: Vec::new(), system: System::default() }
    }

    pub fn of(symbols: &'a Symbols, tests: &[Poly]) -> Self {
        let mut constraints = Self::new(symbols);
        tests.iter().for_each(|test| constraints.require(test, Side::First));
        constraints
    }

    pub fn require(&mut self, test: &Poly, side: Side) {
        let row = self.row(&[(test, side)]);
        self.system.inequalities.extend(row);
    }

    /// Requires that `first` in the first iteration and `second` in the second add up to at least zero, or to zero.
    pub fn relate(&mut self, first: &Poly, second: &Poly, equal: bool) {
        let row = self.row(&[(first, Side::First), (second, Side::Second)]);
        if equal { &mut self.system.equations } else { &mut self.system.inequalities }.extend(row);
    }

    fn row(&mut self, parts: &[(&Poly, Side)]) -> Option<Row> {
        let mut row = Row::with_capacity(self.columns.len() + 8);
        row.push(0);
        for &(poly, side) in parts {
            if poly.is_lost() {
                return None;
            }
            for &(monomial, factor) in poly.terms() {
                let column = self.column(monomial, side);
                row.resize(row.len().max(column + 1), 0);
                row[column] += factor;
            }
        }
        Some(row)
    }

    fn column(&mut self, monomial: Monomial, side: Side) -> usize {
        if monomial.vars().is_empty() {
            return 0;
        }
        let side = if monomial.vars().iter().any(|&var| self.symbols.varies(var)) { side } else { Side::First };
        if let Some(at) = self.columns.iter().position(|&column| column == (monomial, side)) {
            return at + 1;
        }
        self.columns.push((monomial, side));
        let column = self.columns.len();
        if let &[var] = monomial.vars() {
            self.define(var, side);
        }
        column
    }

    /// Adds what the meaning of a variable says about it.
    fn define(&mut self, var: Var, side: Side) {
        let own = Poly::from(var);
        let facts = match &*self.symbols.get(var) {
            Symbol::Min(a, b) => vec![a - &own, b - &own],
            Symbol::Max(a, b) => vec![&own - a, &own - b],
            Symbol::Div(a, b) if b.as_constant().is_some() => vec![a - &own * b, (&own + 1) * b - 1 - a],
            Symbol::Data { low, high, .. } => vec![&own - low, high - &own],
            Symbol::Parameter { range, .. } => vec![&own - range.low],
            _ => Vec::new(),
        };
        for fact in facts.iter().filter(|fact| fact.constant_term().abs() < FAR) {
            self.require(fact, side);
        }
    }

    /// Whether it is proved that there is no solution.
    pub fn prove_empty(self, budget: &Budget) -> bool {
        let granted = budget.0.get().min(20_000);
        let mut left = granted;
        let answer = self.system.solve(&mut left);
        budget.spend(granted - left);
        answer == Answer::Empty
    }
}

/// Whether `test >= 0` is proved in every iteration of the domain.
pub fn implies(symbols: &Symbols, domain: &[Poly], test: &Poly, budget: &Budget) -> bool {
    if domain.iter().any(|known| known.is_at_most(test)) || symbols.range(test).low >= 0 {
        return true;
    }
    let mut constraints = Constraints::of(symbols, domain);
    constraints.require(&(-test - 1), Side::First);
    constraints.prove_empty(budget)
}

/// Drops the tests that `known` and the remaining ones imply.
pub fn essential(symbols: &Symbols, mut tests: Vec<Poly>, known: &[Poly], budget: &Budget) -> Vec<Poly> {
    for at in (0..tests.len()).rev() {
        let test = tests.remove(at);
        if !implies(symbols, &[known, &tests].concat(), &test, budget) {
            tests.insert(at, test);
        }
    }
    tests
}

/// The factor of a counter in an affine form.
pub fn slope(test: &Poly, counter: Var) -> i128 {
    test.terms().iter().find(|term| term.0.vars() == [counter]).map_or(0, |term| term.1)
}

/// The counters that the tests mention.
pub fn counters(symbols: &Symbols, tests: &[Poly]) -> LoopSet {
    tests.iter().fold(LoopSet::NONE, |set, test| set | symbols.loops(test))
}

/// Tests without the given counters that hold wherever the given tests do. Dropping one is safe, so growth is capped.
pub fn project(symbols: &Symbols, tests: &[Poly], away: LoopSet) -> Vec<Poly> {
    eliminate(symbols, tests, away).0
}

/// Like [`project`], if each solution of the result is also the image of a solution.
pub fn project_exactly(symbols: &Symbols, tests: &[Poly], away: LoopSet) -> Option<Vec<Poly>> {
    let (tests, exact) = eliminate(symbols, tests, away);
    exact.then_some(tests)
}

fn eliminate(symbols: &Symbols, tests: &[Poly], away: LoopSet) -> (Vec<Poly>, bool) {
    let entries = entries_of(symbols, tests, away);
    let counters = away.iter().rev().map(|id| symbols.counter(id));
    let (tests, exact) = eliminate_vars(symbols, tests, entries.iter().copied().chain(counters));
    (tests, exact && entries.is_empty())
}

/// The entries of tables in some tests that change with the given loops.
pub fn entries_of(symbols: &Symbols, tests: &[Poly], loops: LoopSet) -> Vec<Var> {
    let entries = tests.iter().flat_map(|test| symbols.entries(test));
    unique(entries.filter(|&var| symbols.var_loops(var).without(loops) != symbols.var_loops(var)))
}

/// Like [`project`], for entries of tables.
pub fn without_entries(symbols: &Symbols, tests: &[Poly], entries: Vec<Var>) -> Vec<Poly> {
    eliminate_vars(symbols, tests, entries.into_iter()).0
}

fn eliminate_vars(symbols: &Symbols, tests: &[Poly], vars: impl Iterator<Item = Var>) -> (Vec<Poly>, bool) {
    const MOST: usize = 48;
    let (mut tests, mut exact) = (tests.to_vec(), true);
    for counter in vars {
        let side = |sign: i128| tests.iter().filter(move |test| slope(test, counter).signum() == sign);
        let pairs = side(1).flat_map(|lower| side(-1).map(move |upper| (lower, upper)));
        let joined = pairs.map(|(lower, upper)| join(lower, upper, counter));
        let joined: Vec<_> = joined.filter(|test| test.as_constant().is_none_or(|constant| constant < 0)).collect();
        let mut rest: Vec<_> = side(0).cloned().collect();
        exact &= joined.len() <= MOST
            && joined.iter().all(|test| symbols.is_linear(test))
            && [1, -1].into_iter().any(|sign| side(sign).all(|test| slope(test, counter) == sign));
        extend_unique(&mut rest, joined.into_iter().filter(|test| symbols.is_linear(test)).take(MOST));
        tests = rest;
    }
    (tests, exact)
}

/// What a lower and an upper bound on a counter ask of the other variables.
fn join(lower: &Poly, upper: &Poly, counter: Var) -> Poly {
    (lower * -slope(upper, counter) + upper * slope(lower, counter)).tightened()
}

/// The lower and the upper bounds that the tests put on a counter.
pub fn bounds(symbols: &Symbols, tests: &[Poly], counter: Var) -> (Vec<Poly>, Vec<Poly>) {
    let (mut lower, mut upper) = (Vec::new(), Vec::new());
    for test in tests {
        let factor = slope(test, counter);
        let limit = || symbols.div(&(test - Poly::from(counter) * factor), &factor.abs().into());
        match factor.signum() {
            1 => lower.push(-limit()),
            -1 => upper.push(limit()),
            _ => {}
        }
    }
    (lower, upper)
}

/// The first and last value of a counter among the tests that mention it, given that `known` holds.
pub fn range(symbols: &Symbols, tests: &[Poly], id: LoopId, known: &[Poly], budget: &Budget) -> Option<(Poly, Poly)> {
    let counter = symbols.counter(id);
    let side = |sign: i128| {
        let own: Vec<_> = tests.iter().filter(|test| slope(test, counter).signum() == sign).cloned().collect();
        if own.len() > 1 { essential(symbols, own, known, budget) } else { own }
    };
    let (lower, upper) = bounds(symbols, &[side(1), side(-1)].concat(), counter);
    let first = lower.into_iter().reduce(|a, b| symbols.max(a, b))?;
    let last = upper.into_iter().reduce(|a, b| symbols.min(a, b))?;
    (!first.is_lost() && !last.is_lost()).then_some((first, last))
}
