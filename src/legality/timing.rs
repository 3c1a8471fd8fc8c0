//! When the original makes each load that the guard makes ahead of it.
//!
//! A load's *time* is the place up to which the original must get, in the first iteration of the loops around that
//! place, for it to have made the load: for every row if it walks a table.

use super::domain::{self, Budget};
use crate::model::{Check, InvariantLoad, Nest, Poly, Var};

/// That of the checks which need statistics of tables. The guard walks those once all its loads are safe.
pub const LAST_STAGE: u32 = u32::MAX;

#[derive(Clone)]
pub struct Timing<'a> {
    pub nest: &'a Nest,
    /// The loads that the first iteration of the loops around them does not make in full. Their time is the nest's end.
    delayed: Vec<Var>,
}

impl<'a> Timing<'a> {
    pub fn of(nest: &'a Nest, budget: &Budget) -> Self {
        let is_delayed = |load: &&InvariantLoad| {
            let symbols = &nest.symbols;
            let others = domain::counters(symbols, &load.tests).without(symbols.var_loops(load.var));
            let ever = domain::project(symbols, &load.tests, others);
            !load.tests.iter().all(|test| domain::implies(symbols, &ever, &nest.at_first(test, others), budget))
        };
        Self { nest, delayed: nest.invariant_loads.iter().filter(is_delayed).map(|load| load.var).collect() }
    }

    /// The first row of a table counts as the table.
    pub fn fixed(&self, var: Var) -> Option<&'a InvariantLoad> {
        let (all, symbols) = (&self.nest.invariant_loads, &self.nest.symbols);
        all.iter()
            .find(|fixed| fixed.var == var)
            .or_else(|| all.iter().find(|fixed| symbols.load_of(fixed.var) == symbols.load_of(var)))
    }

    /// `None` for a load that is safe at any time.
    pub fn time(&self, var: Var) -> Option<u32> {
        let (fixed, walked) = (self.fixed(var)?, self.nest.symbols.var_loops(var));
        let position = fixed.position?;
        Some(if self.delayed.contains(&fixed.var) {
            self.nest.loops[0].end + 1
        } else {
            walked.iter().next().map_or(position, |id| self.nest.at(id).end)
        })
    }

    /// Whether the original loads the rows of a table first to last, and runs in iterations with these tests only for
    /// rows that it has got to. Where one pass does not load them all, each must start at the same row.
    pub fn keeps_row_order(&self, load: &InvariantLoad, tests: &[Poly]) -> bool {
        let symbols = &self.nest.symbols;
        let walked = symbols.var_loops(load.var);
        let moves_start = |test: &Poly| {
            walked.iter().any(|id| domain::slope(test, symbols.counter(id)) > 0) && symbols.loops(test) != walked
        };
        !self.delayed.contains(&load.var) || load.tests.iter().all(|test| tests.contains(test) && !moves_start(test))
    }

    pub fn loads(&self, check: &Check) -> Vec<Var> {
        let range = check.scan.iter().flat_map(|scan| [scan.first.clone(), scan.last.clone()]);
        check.test.polys().into_iter().chain(range).flat_map(|poly| self.nest.symbols.loads(&poly)).collect()
    }

    /// The time at which a check can be made.
    pub fn stage(&self, check: &Check) -> u32 {
        let symbols = &self.nest.symbols;
        if !self.nest.tables.is_empty() && check.test.polys().iter().any(|poly| symbols.has_statistics(poly)) {
            return LAST_STAGE;
        }
        let walk = check.scan.as_ref().map(|scan| self.nest.at(scan.counter).end);
        self.loads(check).into_iter().filter_map(|var| self.time(var)).chain(walk).max().unwrap_or(0)
    }

    /// Orders the checks of one row.
    pub fn last_load(&self, check: &Check) -> Option<u32> {
        let in_row = self.loads(check).into_iter().filter(|&var| self.nest.symbols.varies(var));
        in_row.filter_map(|var| self.fixed(var)?.position).max()
    }

    /// The invariant loads in a form that come no earlier than `time`.
    pub fn late_loads(&self, poly: &Poly, time: u32) -> Vec<Var> {
        let symbols = &self.nest.symbols;
        symbols.loads(poly).into_iter().filter(|&var| !symbols.varies(var) && self.time(var) >= Some(time)).collect()
    }

    /// Tests whose every solution is an iteration that makes the load, and that can be checked before it.
    pub fn certain_tests(&self, load: &InvariantLoad, time: u32) -> Option<Vec<Poly>> {
        let (nest, symbols) = (self.nest, &self.nest.symbols);
        let (around, is_late) =
            (domain::counters(symbols, &load.tests), |poly: &Poly| !self.late_loads(poly, time).is_empty());
        let mut tests = load.tests.clone();
        // A loop that loads its bound at its end is sure of its first iteration only.
        for id in around.iter().filter(|&id| nest.at(id).never_empty && is_late(&nest.at(id).last)) {
            let counter = symbols.counter(id);
            let bounds = symbols.conjuncts(&(&nest.at(id).last - counter));
            tests.retain(|test| !bounds.contains(test));
            tests.extend(symbols.conjuncts(&(&nest.at(id).first - counter)));
        }
        // With other lower bounds than plain ones, a projection may hold points that the domain lacks.
        let is_plain = |test: &Poly| {
            symbols.is_affine(test) && around.iter().all(|id| domain::slope(test, symbols.counter(id)) <= 1)
        };
        tests.iter().all(|test| is_plain(test) && !is_late(test)).then_some(tests)
    }
}
