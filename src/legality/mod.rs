//! Which schedules keep a nest's behaviour, and under which run-time conditions.
//!
//! The checker takes a nest and a finished tree, and does not know which moves made it. It shows five things:
//!
//! 1. `placement`: each statement with an effect runs once for each of its iterations, and has its operands.
//! 2. `storage`, `homes`: all uses of an element of a scalar find it in one slot, which no other element has meanwhile.
//! 3. `order`: no two accesses to one element, one of them a write, change places. So each read sees the write that it
//!    saw, and memory ends the same.
//! 4. `verdicts`: the lanes of a vector are independent, and nothing else touches what a loop holds in registers.
//! 5. `exits`: a copy that gives up at an exit on data has left no trace.
//!
//! What these take for granted becomes the guard.

mod clearances;
mod dependence;
mod exits;
mod guard;
mod homes;
mod loads;
mod operands;
mod order;
mod placement;
mod relation;
mod spans;
mod storage;
mod subscripts;
#[cfg(test)]
mod tests;
mod timing;
mod verdicts;

use crate::model::{Ancestor, Check, Group, Guard, LoopId, Nest, Poly, Reason, Refusal, Schedule, Step, Var, unique};
use crate::solver::domain::Budget;
use crate::solver::{Prover, domain};
use dependence::{Oracle, Site, sites};
use guard::Conditions;
use order::Proofs;
use relation::Relation;

/// What all schedules of one nest share.
pub struct Checker<'a> {
    nest: &'a Nest,
    oracle: Oracle<'a>,
    /// The steps that end the guard of each schedule.
    last_steps: Vec<Step>,
    lanes: Proofs,
}

/// A schedule that does what the nest does wherever its guard passes. Only the checker makes one.
pub struct Verified<'a> {
    nest: &'a Nest,
    groups: Vec<Group>,
    schedule: Schedule,
    guard: Guard,
    facts: Vec<Poly>,
    apart: Vec<(Var, Var)>,
}

/// The same before its guard is put together, which may still fail.
#[derive(Clone)]
pub struct Legal<'a> {
    nest: &'a Nest,
    groups: Vec<Group>,
    schedule: Schedule,
    conditions: Conditions<'a>,
    last_steps: Vec<Step>,
    apart: Vec<(Var, Var)>,
}

impl<'a> Checker<'a> {
    /// Fails if no guard can show the model to be the program.
    pub fn new(nest: &'a Nest, budget: &'a Budget) -> Result<Self, Refusal> {
        let mut oracle = Oracle::new(nest, Conditions::of(nest, budget)?)?;
        let surveys = nest.operands.as_ref().map(|operands| operands::surveys(nest, operands, &mut oracle));
        let footprints = nest.clearances.as_ref().map(|it| clearances::footprints(nest, it, &mut oracle.conditions));
        let last_steps = [
            footprints.transpose()?.map(Step::Clearances),
            nest.keeps_denormals.then_some(Step::Denormals),
            surveys.transpose()?.map(Step::Operands),
        ];
        Ok(Self { nest, last_steps: last_steps.into_iter().flatten().collect(), oracle, lanes: Proofs::Free })
    }

    /// Lets the guard test what makes the iterations of innermost loops independent, where the order needs no test.
    pub fn asking_for_lanes(self) -> Self {
        Self { lanes: Proofs::AtAnyPrice, ..self }
    }

    /// The guard also makes the tests in `wanted`. `strides` guesses which loops have the larger run-time strides.
    pub fn check(&self, schedule: &Schedule, wanted: &[Check], strides: &[LoopId]) -> Result<Verified<'a>, Refusal> {
        self.check_without_guard(schedule, strides)?.guarded(wanted)
    }

    pub fn check_without_guard(&self, schedule: &Schedule, strides: &[LoopId]) -> Result<Legal<'a>, Refusal> {
        let (nest, mut oracle) = (self.nest, self.oracle.clone());
        // Loops without a guess lie beside the others, and so inside those that they share with them.
        let others = (0..nest.loops.len()).map(|at| LoopId(at as _)).filter(|_| !strides.is_empty());
        oracle.order = unique(strides.iter().copied().chain(others));
        homes::check(nest, schedule, &mut oracle)?;
        let (groups, leaves) = (schedule.groups(nest), schedule.leaves());
        placement::check(nest, &groups, schedule, &leaves, oracle.conditions.prover.budget)
            .ok_or(Refusal::NotProfitable)?;
        for condition in placement::whole_strips(nest, &leaves).ok_or(Refusal::NotProfitable)? {
            oracle.conditions.require(condition, Reason::TripCounts);
        }
        let mut dependences = order::Dependences::new(nest, &groups, &leaves, oracle);
        dependences.check_order()?;
        dependences.check_restart()?;
        storage::check(nest, &groups, &leaves)?;
        let schedule = dependences.with_verdicts(schedule, self.lanes)?;

        let mut oracle = dependences.oracle;
        let tests = leaves.iter().flat_map(|placed| &placed.path).flat_map(|ancestor| match ancestor {
            Ancestor::Choice(choice, _) => choice.when.tests(),
            _ => &[],
        });
        let functions = leaves.iter().flat_map(|placed| placed.leaf.at.values());
        unique(tests.chain(functions)).into_iter().for_each(|form| oracle.conditions.bound(form));
        let apart = oracle.bases_apart();
        let conditions = oracle.into_conditions().ok_or(Refusal::NeverPasses)?;
        Ok(Legal {
            nest,
            groups: groups.into_owned(),
            schedule,
            conditions,
            last_steps: self.last_steps.clone(),
            apart,
        })
    }
}

impl<'a> Legal<'a> {
    /// The tree with the checker's verdicts in it.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub fn guarded(self, wanted: &[Check]) -> Result<Verified<'a>, Refusal> {
        let Self { nest, groups, schedule, conditions, last_steps, apart } = self;
        let mut facts = conditions.prover.facts().to_vec();
        facts.extend(wanted.iter().filter_map(Check::as_fact).flat_map(|fact| nest.symbols.conjuncts(fact)));
        let loads = nest.invariant_loads.iter().map(|load| load.var).filter(|&var| !nest.symbols.varies(var));
        let mut guard = conditions.into_guard(nest, wanted.to_vec(), unique(loads))?;
        guard.steps.extend(last_steps);
        Ok(Verified { nest, groups, schedule, guard, facts, apart })
    }
}

impl<'a> Verified<'a> {
    pub fn nest(&self) -> &'a Nest {
        self.nest
    }

    /// The statements that the leaves name.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The tree with the checker's verdicts in it.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub fn guard(&self) -> &Guard {
        &self.guard
    }

    /// Invariant forms that are not negative behind the guard.
    pub fn facts(&self) -> &[Poly] {
        &self.facts
    }

    /// Pairs of base pointers through which the copy never touches the same byte, one of them writing.
    pub fn apart(&self) -> &[(Var, Var)] {
        &self.apart
    }
}
