//! Keeps the guard from loading what the original would not.
//!
//! Each load has a *time*: the place up to which the original must get for it to have made that load, for every row
//! if it walks a table. The guard makes its checks in the order of their loads' times, and before each load it has
//! ruled out that the original turns off earlier.

use super::domain::{self, Budget};
use super::{Conditions, spans};
use crate::model::{Access, Check, Demand, Fixed, LoopSet, Nest, Poly, Reason, Refusal, Var};

/// How often checking one load may bring in another.
const MOST_DEPTH: usize = 4;

#[derive(Clone)]
pub struct Timing<'a> {
    nest: &'a Nest,
    /// The loads that the first iteration of the loops around them does not make in full. Their time is the nest's end.
    delayed: Vec<Var>,
}

/// A form in the first iteration of the given loops.
fn at_first(nest: &Nest, poly: &Poly, loops: LoopSet) -> Poly {
    loops
        .iter()
        .rev()
        .fold(poly.clone(), |poly, id| nest.symbols.substitute(&poly, nest.symbols.counter(id), &nest.at(id).first))
}

/// The loops around a load that it does not walk.
fn outer_loops(nest: &Nest, load: &Fixed) -> LoopSet {
    domain::counters(&nest.symbols, &load.tests).without(nest.symbols.var_loops(load.var))
}

impl<'a> Timing<'a> {
    pub fn of(nest: &'a Nest, budget: &Budget) -> Self {
        let is_delayed = |load: &&Fixed| {
            let (symbols, outer) = (&nest.symbols, outer_loops(nest, load));
            let ever = domain::project(symbols, &load.tests, outer);
            !load.tests.iter().all(|test| domain::implies(symbols, &ever, &at_first(nest, test, outer), budget))
        };
        Self { nest, delayed: nest.fixed.iter().filter(is_delayed).map(|load| load.var).collect() }
    }

    /// The first row of a table counts as the table.
    fn fixed(&self, var: Var) -> Option<&'a Fixed> {
        let (all, symbols) = (&self.nest.fixed, &self.nest.symbols);
        all.iter()
            .find(|fixed| fixed.var == var)
            .or_else(|| all.iter().find(|fixed| symbols.load_of(fixed.var) == symbols.load_of(var)))
    }

    /// `None` for a load that is safe at any time.
    fn time(&self, var: Var) -> Option<u32> {
        let (fixed, walked) = (self.fixed(var)?, self.nest.symbols.var_loops(var));
        let position = fixed.position?;
        Some(if self.delayed.contains(&fixed.var) {
            self.nest.loops[0].end + 1
        } else {
            walked.iter().next().map_or(position, |id| self.nest.at(id).end)
        })
    }

    fn loads(&self, check: &Check) -> Vec<Var> {
        let range = check.scan.iter().flat_map(|scan| [scan.first.clone(), scan.last.clone()]);
        check.test.polys().into_iter().chain(range).flat_map(|poly| self.nest.symbols.loads(&poly)).collect()
    }

    /// The time at which a check can be made.
    pub fn stage(&self, check: &Check) -> u32 {
        let walk = check.scan.as_ref().map(|scan| self.nest.at(scan.counter).end);
        self.loads(check).into_iter().filter_map(|var| self.time(var)).chain(walk).max().unwrap_or(0)
    }

    /// Orders the checks of one row.
    pub fn last_load(&self, check: &Check) -> Option<u32> {
        self.loads(check).into_iter().filter_map(|var| self.fixed(var)?.position).max()
    }

    /// The invariant loads in a form that come no earlier than `time`.
    fn late_loads(&self, poly: &Poly, time: u32) -> Vec<Var> {
        let symbols = &self.nest.symbols;
        symbols.loads(poly).into_iter().filter(|&var| !symbols.varies(var) && self.time(var) >= Some(time)).collect()
    }

    /// Refuses if the guard would go by a value that a store may have replaced, on its way to another load, before
    /// `checks` have shown that the store leaves it alone.
    pub fn check_staleness(&self, stale: &Fixed, store: &Access, checks: &[Check]) -> Result<(), Refusal> {
        let (nest, stored) = (self.nest, self.nest.positions.get(&store.source).copied());
        let mentions = |poly: &Poly| nest.symbols.loads(poly).contains(&stale.var);
        for load in nest.fixed.iter().filter(|load| store.write && load.var != stale.var && load.position > stored) {
            let (Some(position), Some(time)) = (load.position, self.time(load.var)) else { continue };
            let steers = |demand: &Demand| {
                demand.steers
                    && Some(demand.position) > stored
                    && demand.position < position
                    && mentions(&demand.condition)
            };
            let in_time = |check: &Check| self.stage(check) < time || self.stage(check) == time && check.scan.is_some();
            if stale.first_seen < position
                && (mentions(&load.access.address.sum()) || nest.demands.iter().any(steers))
                && !checks.iter().all(in_time)
            {
                return Err(Refusal::UnsafeLoad(load.access.source));
            }
        }
        Ok(())
    }

    /// Tests whose every solution is an iteration that makes the load, and that can be checked before it.
    fn certain_tests(&self, load: &Fixed, time: u32) -> Option<Vec<Poly>> {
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

impl Conditions<'_> {
    /// Sees to it that the original reaches a load whenever the guard does.
    pub(super) fn make_safe(&mut self, load: &Fixed, exits: &[(&Demand, Check)], depth: usize) -> Result<(), Refusal> {
        let (timing, refusal) = (self.timing.clone(), Refusal::UnsafeLoad(load.access.source));
        let (nest, symbols) = (timing.nest, &timing.nest.symbols);
        let time = timing.time(load.var).filter(|_| depth < MOST_DEPTH).ok_or(refusal)?;
        let certain = timing.certain_tests(load, time).ok_or(refusal)?;
        for test in domain::project(symbols, &certain, domain::counters(symbols, &certain)) {
            if test.as_constant().is_some() {
                return Err(refusal);
            }
            self.require(test, Reason::TripCounts);
        }
        // Checks with the same scan are made row by row, together.
        let scan = spans::scan(&self.prover, &load.tests, symbols.var_loops(load.var)).ok_or(refusal)?;
        let in_time = |check: &Check| {
            timing.stage(check) < time || timing.stage(check) == time && scan.is_some() && check.scan == scan
        };
        for (exit, _) in exits.iter().filter(|(exit, check)| exit.position < time && !in_time(check)) {
            if time > nest.loops[0].end {
                return Err(refusal);
            }
            // What rests on a load that the original has yet to make is about later iterations.
            let late = timing.late_loads(&exit.condition, time);
            if !late.is_empty()
                && late.iter().all(|&var| timing.fixed(var).is_some_and(|fixed| fixed.first_seen > exit.position))
            {
                continue;
            }
            // The whole check comes later. Up to this load, only the first iteration of the loops around it has run.
            let (mut first, outer) = (Demand::clone(exit), outer_loops(nest, load));
            for poly in first.predicate.tests.iter_mut().chain([&mut first.condition]) {
                *poly = at_first(nest, poly, outer);
            }
            if first.predicate.tests.iter().any(|test| test.as_constant().is_some_and(|constant| constant < 0)) {
                continue;
            }
            let check = self.demand(&first, &first.predicate.tests).ok().filter(in_time).ok_or(refusal)?;
            for var in timing.loads(&check).into_iter().filter(|&var| nest.fixed.iter().all(|fixed| fixed.var != var)) {
                self.make_safe(&Fixed { var, ..timing.fixed(var).ok_or(refusal)?.clone() }, exits, depth + 1)?;
            }
        }
        Ok(())
    }
}
