//! Keeps the guard from loading what the original would not.
//!
//! The original does what the model says until it takes an exit that the model lacks, or overwrites something that the
//! model takes to be fixed. The guard makes its checks in the order of their loads' times, and before each load it has
//! ruled out both for all that the original runs up to that time. None of those checks may lean on a later one.

use super::domain;
use super::{Conditions, Site, spans};
use crate::model::{Assumption, Check, InvariantLoad, LoopSet, Poly, Reason, Refusal, Scan, Var, extend_unique};

/// How often checking one load may bring in another.
const MOST_DEPTH: usize = 4;

/// An assumption, and the checks that show it to hold.
#[derive(Clone)]
pub struct Checked<'a> {
    pub assumption: &'a Assumption,
    pub checks: Vec<Check>,
}

/// A store that only the model and the checks keep off the memory behind a load.
pub struct Clobber<'a> {
    pub load: &'a InvariantLoad,
    pub store: Site<'a>,
    pub checks: Vec<Check>,
}

/// Where in the body, and in which iterations, the original does something.
#[derive(Clone, Copy)]
struct Event<'e> {
    position: u32,
    tests: &'e [Poly],
}

/// A load that is being made safe.
struct Goal<'g> {
    load: &'g InvariantLoad,
    time: u32,
    scan: Option<Scan>,
    /// The loops of which only the first iteration has run by then. Those inside a walked one have run in full.
    unfinished: LoopSet,
    depth: usize,
    clobbers: &'g [Clobber<'g>],
}

fn is_false(test: &Poly) -> bool {
    test.as_constant().is_some_and(|constant| constant < 0)
}

impl Conditions<'_> {
    pub(super) fn make_loads_safe(&mut self, clobbers: &[Clobber]) -> Result<(), Refusal> {
        for load in self.timing.nest.invariant_loads.iter().filter(|load| load.position.is_some()) {
            self.make_safe(load, LoopSet::NONE, 0, clobbers).ok_or(Refusal::UnsafeLoad(load.access.source))?;
        }
        Ok(())
    }

    /// Sees to it that the original reaches a load whenever the guard does.
    fn make_safe(
        &mut self,
        load: &InvariantLoad,
        unfinished: LoopSet,
        depth: usize,
        clobbers: &[Clobber],
    ) -> Option<()> {
        let symbols = self.prover.symbols;
        self.prover.budget.spend(self.assumptions.len() + clobbers.len())?;
        let time = self.timing.time(load.var).filter(|_| depth < MOST_DEPTH)?;
        let nest = self.timing.nest;
        let mut exits = nest.statements().filter(|statement| statement.is_exit());
        exits.all(|exit| nest.positions.get(&exit.value).is_some_and(|&position| position > time)).then_some(())?;
        let certain = self.timing.certain_tests(load, time)?;
        for test in domain::project(symbols, &certain, domain::counters(symbols, &certain)) {
            (!is_false(&test)).then(|| self.require(test, Reason::TripCounts))?;
        }
        let scan = spans::scan(&self.prover, &load.tests, symbols.var_loops(load.var))?;
        let around = unfinished | domain::counters(symbols, &load.tests);
        let unfinished = LoopSet::of(around.iter().filter(|&id| self.timing.nest.at(id).end > time));
        let goal = Goal { load, time, scan, unfinished, depth, clobbers };
        self.meet_assumptions(&goal, |assumption| assumption.steers)?;
        self.rule_out_clobbers(&goal)
    }

    /// Whether the guard checks an event before it makes any load that the original makes after it.
    fn is_in_time(&self, goal: &Goal, check: &Check, event: Event) -> bool {
        let (timing, stage) = (&self.timing, self.timing.stage(check));
        // Checks with the same scan are made row by row, together, in the order of their loads.
        let in_row = || {
            Some(event.position) > goal.load.position
                || timing.last_load(check) < timing.fixed(goal.load.var).and_then(|first| first.position)
        };
        let in_step = || check.scan == goal.scan && in_row() && timing.keeps_row_order(goal.load, event.tests);
        stage < goal.time || stage == goal.time && goal.scan.is_some() && in_step()
    }

    /// Checks the chosen assumptions, for all that the original runs ahead of the load.
    fn meet_assumptions(&mut self, goal: &Goal, is_chosen: impl Fn(&Assumption) -> bool) -> Option<()> {
        let nest = self.timing.nest;
        let earlier =
            self.assumptions.iter().filter(|own| own.assumption.position < goal.time && is_chosen(own.assumption));
        for Checked { assumption, checks } in earlier.cloned().collect::<Vec<_>>() {
            let event = Event { position: assumption.position, tests: &assumption.predicate.tests };
            let is_sure = nest.symbols.range(&assumption.condition).low >= 0;
            if is_sure || checks.iter().all(|check| self.is_in_time(goal, check, event)) {
                continue;
            }
            (goal.time <= nest.loops[0].end).then_some(())?;
            // The whole check comes later, so check the iterations that have run.
            let mut first = Assumption::clone(assumption);
            for poly in first.predicate.tests.iter_mut().chain([&mut first.condition]) {
                *poly = nest.at_first(poly, goal.unfinished);
            }
            if !self.is_about_later_iterations(goal, assumption, &first) && !first.predicate.tests.iter().any(is_false)
            {
                for check in self.assumption(&first).ok()? {
                    self.check_ahead(goal, check, event)?;
                }
            }
        }
        Some(())
    }

    /// Whether an assumption rests, even in the first iterations, on a load that the original has yet to make.
    fn is_about_later_iterations(&self, goal: &Goal, assumption: &Assumption, first: &Assumption) -> bool {
        let nest = self.timing.nest;
        // The first row of a table has been loaded, even if a later load of the same address has not.
        let tables = nest.symbols.loads(&assumption.condition).into_iter().filter(|&var| nest.symbols.varies(var));
        let rows: Vec<_> = tables.filter_map(|var| nest.at_first(&var.into(), goal.unfinished).as_var()).collect();
        let is_ahead = |var: &Var| {
            !rows.contains(var) && self.timing.fixed(*var).is_some_and(|fixed| fixed.first_seen >= goal.time)
        };
        let late = self.timing.late_loads(&first.condition, goal.time);
        !late.is_empty() && late.iter().all(is_ahead)
    }

    fn rule_out_clobbers(&mut self, goal: &Goal) -> Option<()> {
        let (nest, own) = (self.timing.nest, goal.load.var);
        let position = |clobber: &Clobber| nest.positions.get(&clobber.store.access.source).copied().unwrap_or(0);
        let is_earlier = |clobber: &&Clobber| {
            position(clobber) < goal.time
                && clobber.load.first_seen < goal.time
                && (clobber.load.var != own || goal.scan.is_some())
        };
        let earlier: Vec<_> = goal.clobbers.iter().filter(is_earlier).collect();
        let exits =
            self.assumptions.iter().map(|own| own.assumption).filter(|exit| exit.steers && exit.position < goal.time);
        let on_the_way = exits.flat_map(|exit| exit.predicate.tests.iter().chain([&exit.condition]));
        let address = goal.load.access.address.sum();
        let steering: Vec<_> =
            on_the_way.chain(&goal.load.tests).chain([&address]).flat_map(|poly| nest.symbols.loads(poly)).collect();
        if !earlier.iter().any(|clobber| steering.contains(&clobber.load.var)) {
            return Some(());
        }
        // Then all that says where the stores go counts too: what their addresses need, and the other loads.
        self.meet_assumptions(goal, |assumption| {
            earlier.iter().any(|clobber| clobber.store.access.source == assumption.source)
        })?;
        for clobber in &earlier {
            let event = Event { position: position(clobber), tests: clobber.store.tests };
            for check in &clobber.checks {
                if self.is_in_time(goal, check, event) {
                    continue;
                }
                let scan = check.scan.as_ref().filter(|scan| goal.unfinished.contains(scan.counter))?;
                if !is_false(&nest.at_first(&(&nest.at(scan.counter).first - &scan.first), goal.unfinished)) {
                    let test = check.test.map(|poly| nest.at_first(poly, goal.unfinished))?;
                    self.check_ahead(goal, Check { test, scan: None, reason: check.reason }, event)?;
                }
            }
        }
        Some(())
    }

    /// Adds a check of first iterations, and makes its loads of first rows safe in turn.
    fn check_ahead(&mut self, goal: &Goal, check: Check, event: Event) -> Option<()> {
        let nest = self.timing.nest;
        self.is_in_time(goal, &check, event).then_some(())?;
        for var in self
            .timing
            .loads(&check)
            .into_iter()
            .filter(|&var| nest.invariant_loads.iter().all(|fixed| fixed.var != var))
        {
            let (table, first) = (self.timing.fixed(var)?, |poly: &Poly| nest.at_first(poly, goal.unfinished));
            (first(&table.var.into()).as_var() == Some(var)).then_some(())?;
            let row = InvariantLoad { var, tests: table.tests.iter().map(first).collect(), ..table.clone() };
            self.make_safe(&row, goal.unfinished, goal.depth + 1, goal.clobbers)?;
        }
        extend_unique(&mut self.checks, [check]);
        Some(())
    }
}
