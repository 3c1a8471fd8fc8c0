//! Turns what must hold in every iteration into checks, and puts them in an order that is safe to run.

use super::domain::{self, Budget};
use super::loads::{Checked, Clobber};
use super::timing::{LAST_STAGE, Timing};
use super::{Prover, spans};
use crate::model::{
    Assumption, Check, FAR, Family, Guard, Limit, LoopId, LoopSet, Nest, Poly, Reason, Refusal, Scan, Statement,
    Statistic, Step, Symbol, Test, Var, extend_unique, unique,
};
use itertools::Itertools;

/// Bounds and tests stay within this, so that the copy can combine them without overflow.
const LARGEST_BOUND: i128 = 1 << 48;
/// Where that needs a check, it asks for this instead: a short constant, and no product of two sizes overflows.
const CHECKED_BOUND: i128 = (1 << 31) - 256;

#[derive(Clone)]
pub struct Conditions<'a> {
    /// Knows the checks that the nest itself demands.
    pub prover: Prover<'a>,
    pub(super) timing: Timing<'a>,
    pub(super) assumptions: Vec<Checked<'a>>,
    pub checks: Vec<Check>,
    pub families: Vec<Family>,
    pub family_pairs: Vec<(usize, usize)>,
}

impl<'a> Conditions<'a> {
    /// What any copy of the nest needs, in whatever order. [`Self::settle`] completes it.
    pub fn of(nest: &'a Nest, budget: &'a Budget) -> Result<Self, Refusal> {
        let mut prover = Prover::new(&nest.symbols, budget, &nest.facts);
        prover.withhold_loads(
            nest.invariant_loads.iter().filter(|load| load.position.is_none()).map(|load| load.var).collect(),
        );
        let (assumptions, checks, families, family_pairs) = Default::default();
        let mut conditions =
            Self { prover, timing: Timing::of(nest, budget), assumptions, checks, families, family_pairs };
        let (counts, others): (Vec<_>, Vec<_>) =
            nest.assumptions.iter().partition(|assumption| assumption.reason == Reason::TripCounts);
        for assumption in counts.into_iter().chain(others) {
            let checks = conditions.assumption(assumption)?;
            conditions.assumptions.push(Checked { assumption, checks });
        }
        Ok(conditions)
    }

    /// Makes the guard's loads safe. From then on, the prover may lean on any check.
    pub(super) fn settle(&mut self, clobbers: &[Clobber]) -> Result<(), Refusal> {
        self.make_loads_safe(clobbers)?;
        self.assumptions.clear();
        self.prover.release();
        let nest = self.timing.nest;
        self.prover.tables = &nest.tables;
        for &entry in &nest.tables {
            let [least, greatest] = [Statistic::Least, Statistic::Greatest].map(|it| nest.symbols.statistic(entry, it));
            self.require(Poly::from(least) + CHECKED_BOUND, Reason::IndexWrap);
            self.require(-Poly::from(greatest) + CHECKED_BOUND, Reason::IndexWrap);
            self.require(Poly::from(greatest) - least, Reason::TripCounts);
        }
        unique(self.timing.nest.statements().flat_map(Statement::tests)).into_iter().for_each(|test| self.bound(test));
        Ok(())
    }

    /// Sees to it that the invariant part of an affine form is small.
    pub(super) fn bound(&mut self, form: &Poly) {
        let size = self.prover.symbols.split_varying(form).1;
        for side in [-&size, size] {
            if !self.prover.holds(&(&side + LARGEST_BOUND)) {
                self.require(side + CHECKED_BOUND, Reason::IndexWrap);
            }
        }
    }

    /// Adds a check of an invariant form.
    pub fn require(&mut self, condition: Poly, reason: Reason) {
        self.prover.assume(&condition);
        extend_unique(&mut self.checks, [Check { test: Test::NotNegative(condition), scan: None, reason }]);
    }

    /// Checks of the signs that strides were assumed to have.
    pub fn guesses(&self) -> Vec<Check> {
        self.guesses_since(0)
    }

    fn guesses_since(&self, count: usize) -> Vec<Check> {
        let check =
            |guess: &Poly| Check { test: Test::NotNegative(guess.clone()), scan: None, reason: Reason::RowPitch };
        self.prover.guesses[count..].iter().unique().map(check).collect()
    }

    /// A prover that also takes loops of unknown length to be long.
    pub fn typical(&self, nest: &Nest) -> Prover<'a> {
        let mut typical = self.prover.clone();
        typical.release();
        for own in &nest.loops {
            let long = typical.highest(&(&own.last - &own.first - 15), &own.predicate.tests, LoopSet::NONE);
            if let Some(long) = long.filter(|long| !typical.refutes(long)) {
                typical.assume(&long);
            }
        }
        typical
    }

    /// Adds the checks that show an assumption to hold, and returns them.
    pub(super) fn assumption(&mut self, assumption: &Assumption) -> Result<Vec<Check>, Refusal> {
        let (tests, guessed) = (&assumption.predicate.tests, self.prover.guesses.len());
        let refusal = match assumption.reason {
            Reason::Bounds => Refusal::Exit(assumption.source),
            _ if assumption.steers => Refusal::UnknownTripCount(assumption.source),
            _ => Refusal::Address(assumption.source),
        };
        let (symbols, condition) = (self.prover.symbols, &assumption.condition);
        let is_ragged = tests.iter().any(|test| symbols.has_entries(test));
        let may_be_empty = tests.iter().any(|test| symbols.loops(test).is_empty());
        if (is_ragged || may_be_empty) && domain::implies(symbols, tests, condition, self.prover.budget) {
            return Ok(Vec::new());
        }
        let mut walks = spans::walks(&self.prover, condition, tests).into_iter();
        let (keep, mut lowest) =
            walks.find_map(|keep| Some((keep, self.prover.lowest(condition, tests, keep)?))).ok_or(refusal)?;
        let scan = spans::scan(&self.prover, tests, keep).ok_or(refusal)?;
        let hopeless = |lowest: &Poly| {
            self.prover.refutes(lowest)
                || self.prover.symbols.has_data(&assumption.condition) && lowest.constant_term() < -FAR
        };
        if hopeless(&lowest) {
            // The corners of a domain's projection may lie outside it, or the domain may be empty.
            domain::implies(self.prover.symbols, tests, &assumption.condition, self.prover.budget)
                .then_some(())
                .ok_or(refusal)?;
            lowest = Poly::ZERO;
        }
        if scan.is_none() {
            self.prover.assume(&lowest);
        } else if is_ragged {
            // Nothing is asked of a row without iterations.
            let of_row = domain::project(symbols, tests, domain::counters(symbols, tests).without(keep));
            let is_near = lowest.constant_term().abs() < FAR;
            let of_row = of_row.into_iter().filter(|test| is_near && symbols.has_entries(test));
            lowest = of_row.fold(lowest, |lowest, test| symbols.max(lowest, -test - 1));
        }
        let check = Check { test: Test::NotNegative(lowest), scan, reason: assumption.reason };
        extend_unique(&mut self.checks, [check.clone()]);
        Ok([self.guesses_since(guessed), vec![check]].concat())
    }

    /// Orders the checks and drops those that earlier ones imply.
    pub fn into_guard(self, nest: &Nest, sizes: Vec<Check>, copy_loads: Vec<Var>) -> Result<Guard, Refusal> {
        let symbols = &nest.symbols;
        let (guesses, timing) = (self.guesses(), &self.timing);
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
        // Bounds on one value are the cheapest checks, and save later ones their tests for overflow.
        let bounded = unique(checks.iter().filter_map(|check| bounded_value(nest, check)));
        let rank = |check: &Check| {
            let degree = check.test.polys().iter().map(|poly| poly.leading().0.vars().len()).max();
            let (last_load, value) = (timing.last_load(check), bounded_value(nest, check));
            let strength = if let Test::NotNegative(poly) = &check.test { poly.constant_term() } else { i128::MAX };
            (
                timing.stage(check),
                check.scan.is_some(),
                last_load,
                bounded.iter().take_while(|&&var| Some(var) != value).count(),
                check.reason != Reason::Size,
                matches!(check.test, Test::Apart(..)),
                degree,
                strength,
            )
        };
        checks.sort_by_cached_key(rank);

        let mut prover = Prover::new(symbols, self.prover.budget, &nest.facts);
        let mut steps: Vec<Vec<Check>> = Vec::new();
        // The steps from here on are the walks of the current stage. A table must not be walked twice, since the first
        // walk would lack the second's checks.
        let (mut stage, mut walks) = (0, 0);
        for mut check in checks {
            if std::mem::replace(&mut stage, timing.stage(&check)) != stage {
                walks = steps.len();
            }
            // Of two ways to pass, one that only keeps off the end of a type will do alone.
            if let Test::NotNegative(poly) = &mut check.test {
                while let Some(either) = prover.alternatives(poly).filter(|_| !fits_the_guard(nest, poly)) {
                    *poly = either.into_iter().max_by_key(Poly::constant_term).expect("two forms");
                }
            }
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
            let known = match check.scan {
                Some(_) => (walks..steps.len()).find(|&at| steps[at][0].scan == check.scan),
                // The statistics are worked out between two steps.
                None => walks.checked_sub(1).filter(|&at| {
                    steps[at][0].scan.is_none() && (stage < LAST_STAGE || timing.stage(&steps[at][0]) == stage)
                }),
            };
            match known {
                Some(at) if steps[at].iter().any(|other| makes_redundant(other, &check)) => {}
                Some(at) => steps[at].push(check),
                None if check.scan.is_some() => steps.push(vec![check]),
                None => {
                    steps.insert(walks, vec![check]);
                    walks += 1;
                }
            }
        }
        Limit::GuardChecks.allows(steps.iter().map(Vec::len).sum())?;
        let ahead = steps.iter().take_while(|checks| timing.stage(&checks[0]) < LAST_STAGE).count();
        let mut steps: Vec<_> = steps.into_iter().map(Step::Checks).collect();
        let of_loop = |id: LoopId| {
            let scan = Scan { counter: id, first: nest.at(id).first.clone(), last: nest.at(id).last.clone() };
            Step::Statistics(scan, nest.tables.iter().copied().filter(|&it| nest.loop_of_entry(it) == id).collect())
        };
        steps.splice(
            ahead..ahead,
            unique(nest.tables.iter().map(|&it| nest.loop_of_entry(it))).into_iter().map(of_loop),
        );
        if !self.family_pairs.is_empty() {
            steps.push(Step::RowsApart { families: self.families, pairs: self.family_pairs });
        }
        Ok(Guard { steps, loads: copy_loads })
    }
}

fn bounded_value(nest: &Nest, check: &Check) -> Option<Var> {
    let Test::NotNegative(poly) = &check.test else { return None };
    let is_plain = |&var: &Var| {
        matches!(*nest.symbols.get(var), Symbol::Parameter { .. } | Symbol::Loaded { .. } | Symbol::Statistic(..))
    };
    poly.vars().exactly_one().ok().filter(is_plain)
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
