//! Computes a value again where it is used, if that is cheaper than a slot for it.

use super::Draft;
use crate::legality::{Site, sites};
use crate::model::{Action, Effect, LoopSet, Place, Predicate, Statement, ValueId, unique};
use rustc_hash::FxHashMap as HashMap;

/// The most statements that one value may cost.
const MOST_STATEMENTS: usize = 4;

type Definitions = HashMap<ValueId, (usize, Statement)>;

impl Draft<'_> {
    pub(super) fn recompute_cheap_values(&mut self) {
        let symbols = &self.nest.symbols;
        let definitions = self.definitions();
        // Flags keep their one name, by which statements with the same predicate are recognised.
        let flags: Vec<_> =
            self.nest.statements().flat_map(|statement| &statement.predicate.flags).map(|flag| flag.0).collect();
        for run in 0..self.runs.len() {
            let predicate = self.runs[run].predicate();
            let mut wanted = Vec::new();
            for value in unique(self.runs[run].statements.iter().flat_map(|statement| statement.uses(symbols))) {
                let mut with_it = wanted.clone();
                let fits = self.collect(value, run, &predicate, &definitions, &mut with_it, 0)
                    && with_it.len() <= wanted.len() + MOST_STATEMENTS;
                if fits && with_it.iter().all(|value| !flags.contains(value)) {
                    wanted = with_it;
                }
            }
            let names: HashMap<_, _> = wanted.iter().map(|&value| (value, self.fresh_value())).collect();
            let copy =
                |value| Statement { value: names[value], predicate: predicate.clone(), ..definitions[value].1.clone() };
            self.runs[run].statements.splice(0..0, wanted.iter().map(copy));
            for statement in self.runs[run].statements.iter_mut().filter(|_| !names.is_empty()) {
                statement.rewrite(symbols, &|value| names.get(&value).copied().unwrap_or(value), &|_| None);
            }
        }
    }

    /// Adds the statements that make a value available in a run without a slot, each after those that it needs.
    fn collect(
        &mut self,
        value: ValueId,
        run: usize,
        there: &Predicate,
        definitions: &Definitions,
        wanted: &mut Vec<ValueId>,
        depth: usize,
    ) -> bool {
        let Some((home, statement)) = definitions.get(&value) else { return true };
        if *home == run
            || wanted.contains(&value)
            || self.interleaved(LoopSet::of(self.runs[*home].loops.clone()), *home, run).is_empty()
        {
            return true;
        }
        let nest = self.nest;
        let repeatable = match &statement.action {
            Action::Index(_)
            | Action::Pointer(_)
            | Action::Copy(_)
            | Action::Compute(_, Effect::None { cheap: true }) => true,
            Action::Load(Place::Memory(access)) => {
                let load = Site { access, tests: &statement.predicate.tests };
                nest.statements().flat_map(sites).all(|other| self.oracle.is_ruled_out(load, other, &[]))
            }
            _ => false,
        };
        let operands = Statement { predicate: Predicate::default(), ..statement.clone() }.uses(&nest.symbols);
        let possible = repeatable
            && depth < MOST_STATEMENTS
            && there.implies(&statement.predicate)
            && operands.into_iter().all(|operand| self.collect(operand, run, there, definitions, wanted, depth + 1));
        wanted.push(value);
        possible
    }
}
