//! A copy that meets an exit gives up, and the original runs from the start. Nobody can tell if two things hold.
//!
//! 1. Up to there, the copy has done nothing that the original would not: no effect, and no load that is not known to be
//!    readable, runs ahead of an exit that comes before it.
//! 2. The original finds its inputs as they were: a store that may overwrite one comes after all exits.
//!
//! The original then makes each of the copy's stores again, in its own order.

use super::order::{Dependences, Item};
use super::{Relation, sites};
use crate::model::{Poly, Refusal, Statement};
use itertools::{Itertools, iproduct};

/// The iterations of its own loop that a load may run ahead of an exit. That bounds the work which a panic makes vain.
const MOST_AHEAD: i128 = 4096;

impl Dependences<'_, '_> {
    /// Whether a statement may run ahead of an exit that the nest meets first, in iterations that stand in a relation.
    pub(super) fn may_overtake(&self, exit: &Statement, other: &Statement, relation: &Relation) -> bool {
        let tests = [&exit.predicate.tests[..], &other.predicate.tests];
        let [loops, own] = [exit, other].map(|one| &self.nest.group_of(one.value).loops);
        let is_readable = other.accesses().iter().all(|access| self.nest.readable.contains(&access.source));
        if other.must_wait_for_exits() || !is_readable || !own.starts_with(loops) {
            return self.is_empty(relation, tests);
        }
        loops.iter().all(|&id| {
            let counter = Poly::from(self.nest.symbols.counter(id));
            let ahead = if loops.last() == Some(&id) { MOST_AHEAD } else { 0 };
            self.is_empty(&relation.clone().less(&(&counter + ahead), &counter), tests)
        })
    }

    /// Fails if the nest could not run again after one of its exits.
    pub(super) fn check_restart(&mut self) -> Result<(), Refusal> {
        let items = std::mem::take(&mut self.items);
        let all = items.iter().enumerate().flat_map(|(leaf, items)| items.iter().map(move |item| (leaf, item)));
        let (exits, others): (Vec<(usize, &Item)>, Vec<_>) = all.partition(|(_, item)| item.statement.is_exit());
        let loads = others.iter().flat_map(|(_, item)| sites(&item.statement)).filter(|site| !site.access.write);
        let loads = loads.collect_vec();
        for (&(a, exit), &(b, store)) in iproduct!(&exits, &others) {
            let stores = sites(&store.statement).filter(|site| site.access.write).collect_vec();
            let tests = [&exit.statement.predicate.tests[..], &store.statement.predicate.tests];
            let text = a.cmp(&b).then(exit.position.cmp(&store.position));
            let is_safe = stores.is_empty()
                || self.reversals(&[Relation::default()], a, b, text).iter().all(|it| self.is_empty(it, tests))
                || iproduct!(&loads, stores).all(|(&x, y)| self.oracle.rule_out(x, y, &Relation::default()));
            is_safe.then_some(()).ok_or(Refusal::Exit(exit.statement.source))?;
        }
        self.items = items;
        Ok(())
    }
}
