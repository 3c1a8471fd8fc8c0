//! Turns what must hold in every iteration into checks, and puts them in an order that is safe to run.
//!
//! The guard may load only what the original would. So before each load, every side exit that the original
//! passes on its way there has been ruled out, for the iterations that come first.

use super::domain::{self, Budget};
use super::{Prover, spans};
use crate::model::{
    Check, Demand, Family, Fixed, Guard, Limit, LoopSet, Nest, Poly, Reason, Refusal, Statement, Step, Test, Var,
    extend_unique, unique,
};

/// Bounds and tests stay within this, so that the copy can combine them without overflow.
const LARGEST_BOUND: i128 = 1 << 48;
/// Where that needs a check, it asks for this instead: a short constant, and no product of two sizes overflows.
const CHECKED_BOUND: i128 = (1 << 31) - 256;

#[derive(Clone)]
pub struct Conditions<'a> {
    /// Knows the checks that the nest itself demands.
    pub prover: Prover<'a>,
    pub checks: Vec<Check>,
    pub families: Vec<Family>,
    pub family_pairs: Vec<(usize, usize)>,
}

impl<'a> Conditions<'a> {
    /// What any copy of the nest needs, in whatever order.
    pub fn of(nest: &'a Nest, budget: &'a Budget) -> Result<Self, Refusal> {
        let prover = Prover::new(&nest.symbols, budget, &nest.facts);
        let mut conditions = Self { prover, checks: Vec::new(), families: Vec::new(), family_pairs: Vec::new() };
        let (counts, others): (Vec<_>, Vec<_>) =
            nest.demands.iter().partition(|demand| demand.reason == Reason::TripCounts);
        let mut exits = Vec::new();
        for demand in counts.into_iter().chain(others) {
            let check = conditions.demand(demand, &demand.predicate.tests)?;
            exits.extend(demand.steers.then_some((demand, check)));
        }
        for fixed in nest.fixed.iter().filter(|fixed| fixed.position.is_some()) {
            conditions.make_safe(nest, fixed, &exits, 0)?;
        }
        for test in unique(nest.statements().flat_map(Statement::tests)) {
            let size = nest.symbols.split_varying(test).1;
            for side in [-&size, size] {
                if !conditions.prover.holds(&(&side + LARGEST_BOUND)) {
                    conditions.require(side + CHECKED_BOUND, Reason::IndexWrap);
                }
            }
        }
        Ok(conditions)
    }

    /// Adds a check of an invariant form.
    pub fn require(&mut self, condition: Poly, reason: Reason) {
        self.prover.assume(&condition);
        extend_unique(&mut self.checks, [Check { test: Test::NotNegative(condition), scan: None, reason }]);
    }

    /// Checks of the signs that strides were assumed to have.
    pub fn guesses(&self) -> Vec<Check> {
        self.prover
            .guesses
            .iter()
            .map(|guess| Check { test: Test::NotNegative(guess.clone()), scan: None, reason: Reason::RowPitch })
            .collect()
    }

    /// A prover that also takes loops of unknown length to be long.
    pub fn typical(&self, nest: &Nest) -> Prover<'a> {
        let mut typical = self.prover.clone();
        for own in &nest.loops {
            let long = typical.highest(&(&own.last - &own.first - 15), &own.predicate.tests, LoopSet::NONE);
            if let Some(long) = long.filter(|long| !typical.refutes(long)) {
                typical.assume(&long);
            }
        }
        typical
    }

    fn demand(&mut self, demand: &Demand, tests: &[Poly]) -> Result<Check, Refusal> {
        let refusal = match demand.reason {
            Reason::Bounds => Refusal::Exit(demand.source),
            _ if demand.steers => Refusal::UnknownTripCount(demand.source),
            _ => Refusal::Address(demand.source),
        };
        let keep = spans::table_loops(&self.prover, std::slice::from_ref(&demand.condition));
        let scan = spans::scan(&self.prover, tests, keep).ok_or(refusal)?;
        let mut lowest = self.prover.lowest(&demand.condition, tests, keep).ok_or(refusal)?;
        let hopeless = |lowest: &Poly| {
            self.prover.refutes(lowest)
                || self.prover.symbols.has_data(&demand.condition) && lowest.constant_term() < -(1 << 30)
        };
        if hopeless(&lowest) {
            // The corners of a domain's projection may lie outside it, or the domain may be empty.
            domain::implies(self.prover.symbols, tests, &demand.condition, self.prover.budget)
                .then_some(())
                .ok_or(refusal)?;
            lowest = Poly::ZERO;
        }
        if scan.is_none() {
            self.prover.assume(&lowest);
        }
        let check = Check { test: Test::NotNegative(lowest), scan, reason: demand.reason };
        extend_unique(&mut self.checks, [check.clone()]);
        Ok(check)
    }

    /// Sees to it that the original reaches a load whenever the guard does.
    fn make_safe(
        &mut self,
        nest: &Nest,
        load: &Fixed,
        exits: &[(&Demand, Check)],
        depth: usize,
    ) -> Result<(), Refusal> {
        let (symbols, refusal) = (&nest.symbols, Refusal::UnsafeLoad(load.access.source));
        let (position, walked) = (load.position.filter(|_| depth < 4).ok_or(refusal)?, symbols.var_loops(load.var));
        let time = walked.iter().next().map_or(position, |id| nest.at(id).end);
        let around = domain::counters(symbols, &load.tests);
        // What depends on a later load, such as a bound that a loop tests at its end, is about later iterations.
        let is_late = |poly: &Poly| {
            symbols.loads(poly).into_iter().any(|var| !symbols.varies(var) && load_position(nest, var) >= Some(time))
        };
        let mut certain = load.tests.clone();
        for id in around.iter().filter(|&id| nest.at(id).never_empty && is_late(&nest.at(id).last)) {
            let counter = symbols.counter(id);
            let bounds = symbols.conjuncts(&(&nest.at(id).last - counter));
            certain.retain(|test| !bounds.contains(test));
            certain.extend(symbols.conjuncts(&(&nest.at(id).first - counter)));
        }
        // With other lower bounds than plain ones, a projection may hold points that the domain lacks.
        let is_plain = |test: &Poly| {
            symbols.is_affine(test) && around.iter().all(|id| domain::slope(test, symbols.counter(id)) <= 1)
        };
        if certain.iter().any(|test| is_late(test) || !is_plain(test)) {
            return Err(refusal);
        }
        for test in domain::project(symbols, &certain, around) {
            if test.as_constant().is_some() {
                return Err(refusal);
            }
            self.require(test, Reason::TripCounts);
        }
        // Checks with the same scan are made row by row, together.
        let scan = spans::scan(&self.prover, &load.tests, walked).ok_or(refusal)?;
        let in_time = |check: &Check| {
            stage(nest, check) < time || stage(nest, check) == time && scan.is_some() && check.scan == scan
        };
        for (exit, _) in
            exits.iter().filter(|(exit, check)| exit.position < time && !in_time(check) && !is_late(&exit.condition))
        {
            // The whole check comes later. Up to this load, only the first iteration of the loops around it has run.
            let mut first = Demand::clone(exit);
            let mut own = certain.clone();
            for id in around.without(walked).iter() {
                let tests = domain::project(symbols, &own, around.without(LoopSet::of([id])));
                let start = domain::range(symbols, &tests, id, &[], self.prover.budget).ok_or(refusal)?.0;
                for poly in own.iter_mut().chain(&mut first.predicate.tests).chain([&mut first.condition]) {
                    *poly = symbols.substitute(poly, symbols.counter(id), &start);
                }
            }
            if first.predicate.tests.iter().any(|test| test.as_constant().is_some_and(|constant| constant < 0)) {
                continue;
            }
            let check = self.demand(&first, &first.predicate.tests).ok().filter(in_time).ok_or(refusal)?;
            for var in loads(nest, &check).into_iter().filter(|&var| nest.fixed.iter().all(|fixed| fixed.var != var)) {
                let row = nest
                    .fixed
                    .iter()
                    .find(|fixed| symbols.load_of(fixed.var) == symbols.load_of(var))
                    .ok_or(refusal)?;
                self.make_safe(nest, &Fixed { var, ..row.clone() }, exits, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Orders the checks and drops those that earlier ones imply.
    pub fn into_guard(self, nest: &Nest, sizes: Vec<Check>, copy_loads: Vec<Var>) -> Result<Guard, Refusal> {
        let symbols = &nest.symbols;
        let guesses = self.guesses();
        let mut checks = Vec::new();
        for check in sizes.into_iter().chain(guesses).chain(self.checks) {
            match &check.test {
                Test::NotNegative(poly) => checks.extend(
                    symbols
                        .conjuncts(poly)
                        .into_iter()
                        .map(|part| Check { test: Test::NotNegative(part), ..check.clone() }),
                ),
                Test::Apart(..) => checks.push(check),
            }
        }
        let rank = |check: &Check| {
            let degree = check.test.polys().iter().map(|poly| poly.leading().0.vars().len()).max();
            let last_load = loads(nest, check).into_iter().filter_map(|var| load_position(nest, var)).max();
            let strength = if let Test::NotNegative(poly) = &check.test { poly.constant_term() } else { i128::MAX };
            (
                stage(nest, check),
                check.scan.is_some(),
                last_load,
                check.reason != Reason::Size,
                matches!(check.test, Test::Apart(..)),
                degree,
                strength,
            )
        };
        checks.sort_by_cached_key(rank);

        let mut prover = Prover::new(symbols, self.prover.budget, &nest.facts);
        let mut steps: Vec<Vec<Check>> = Vec::new();
        for mut check in checks {
            if check.test.polys().iter().any(|poly| !fits_the_guard(nest, poly)) {
                return Err(Refusal::NeverPasses);
            }
            if let Test::NotNegative(poly) = &mut check.test {
                while let Some([a, b]) =
                    prover.alternatives(poly).filter(|either| either.iter().any(|one| prover.refutes(one)))
                {
                    *poly = if prover.refutes(&a) { b } else { a };
                }
                if prover.holds(poly) {
                    continue;
                } else if prover.refutes(poly) {
                    return Err(Refusal::NeverPasses);
                } else if symbols.loops(poly).is_empty() {
                    prover.assume(poly);
                    check.scan = None;
                }
            }
            let same_stage = steps.iter_mut().rev().take_while(|step| {
                stage(nest, &step[0]) == stage(nest, &check) || step[0].scan.is_none() && check.scan.is_none()
            });
            match { same_stage }.find(|step| step[0].scan == check.scan) {
                Some(step) if step.iter().any(|other| makes_redundant(other, &check)) => {}
                Some(step) => step.push(check),
                None => steps.push(vec![check]),
            }
        }
        Limit::GuardChecks.allows(steps.iter().map(Vec::len).sum())?;
        let mut steps: Vec<_> = steps.into_iter().map(Step::Checks).collect();
        if !self.family_pairs.is_empty() {
            steps.push(Step::RowsApart { families: self.families, pairs: self.family_pairs });
        }
        Ok(Guard { steps, loads: copy_loads })
    }
}

fn makes_redundant(earlier: &Check, later: &Check) -> bool {
    match (&earlier.test, &later.test) {
        (Test::NotNegative(a), Test::NotNegative(b)) => (b - a).as_constant().is_some_and(|gap| gap >= 0),
        (a, b) => a == b,
    }
}

/// Whether 64-bit arithmetic can evaluate a form. Only the constant of the form itself may be larger.
fn fits_the_guard(nest: &Nest, poly: &Poly) -> bool {
    !poly.is_lost() && nest.symbols.is_small(&(poly - poly.constant_term()))
}

fn loads(nest: &Nest, check: &Check) -> Vec<Var> {
    let range = check.scan.iter().flat_map(|scan| [scan.first.clone(), scan.last.clone()]);
    check.test.polys().into_iter().chain(range).flat_map(|poly| nest.symbols.loads(&poly)).collect()
}

/// Where the original makes a load that is not safe at any time. The first row of a table counts as the table.
fn load_position(nest: &Nest, var: Var) -> Option<u32> {
    let exact = nest.fixed.iter().find(|fixed| fixed.var == var);
    exact
        .or_else(|| nest.fixed.iter().find(|fixed| nest.symbols.load_of(fixed.var) == nest.symbols.load_of(var)))?
        .position
}

/// How far the original has come when the check can be made: to its last load, and through the loop that it walks.
fn stage(nest: &Nest, check: &Check) -> u32 {
    let invariant = loads(nest, check).into_iter().filter(|&var| !nest.symbols.varies(var));
    let walk = check.scan.as_ref().map(|scan| nest.at(scan.counter).end);
    invariant.filter_map(|var| load_position(nest, var)).chain(walk).max().unwrap_or(0)
}
