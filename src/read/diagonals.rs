//! Nests over all pairs skip the diagonal by `if (i != j)`. A load whose address ignores one of the two counters is made
//! for some other value of that counter, so it needs no condition. The rest can then run in lanes, under a mask.

use super::formula::Formula;
use super::reader::Reader;
use crate::model::{Action, Assumption, Flag, LoopId, Place, Predicate, Reason, Statement};
use itertools::Itertools;

impl Reader<'_> {
    pub(super) fn load_on_diagonals(&mut self) {
        let is_load = |one: &&Statement| matches!(one.action, Action::Load(Place::Memory(_)));
        let loads = self.nest.statements().filter(is_load).filter(|one| one.predicate.flags.len() == 1).cloned();
        for load in loads.collect_vec() {
            let Some(id) = self.loop_of_twin(&load) else { continue };
            let condition = &self.nest.at(id).last - &self.nest.at(id).first - 1;
            self.nest.assumptions.push(Assumption {
                condition,
                predicate: Predicate::default(),
                reason: Reason::TripCounts,
                source: load.source,
                steers: false,
                position: u32::MAX,
            });
            let all = self.nest.groups.iter_mut().flat_map(|group| &mut group.statements);
            all.filter(|one| one.value == load.value).for_each(|one| one.predicate.flags.clear());
        }
    }

    /// A loop in all but one of whose iterations the load is made, from one address.
    fn loop_of_twin(&mut self, load: &Statement) -> Option<LoopId> {
        let Flag(flag, wanted) = load.predicate.flags[0];
        let test = Some(self.origin.value(flag)).filter(|&test| self.ids.get(&test) == Some(&flag))?;
        let Formula::NotZero(gap) = self.formula(test).holds_if(wanted) else { return None };
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        (symbols.is_affine(&gap.poly) && !load.has_data(symbols) && !nest.has_exits()).then_some(())?;
        let address = load.accesses()[0].address.sum();
        symbols.loads(&address).iter().all(|&it| !symbols.varies(it)).then_some(())?;
        let is_free = |&id: &LoopId| {
            let bounds = nest.bounds(id);
            crate::solver::domain::slope(&gap.poly, symbols.counter(id)).abs() == 1
                && gap.assumed.iter().all(|it| symbols.is_affine(&it.condition) && it.throughout.is_none())
                && !symbols.loops(&address).contains(id)
                && bounds.iter().all(|bound| symbols.loops(bound).len() == 1)
                && load.predicate.tests.iter().all(|it| bounds.contains(it) || !symbols.loops(it).contains(id))
        };
        let id = symbols.loops(&gap.poly).iter().find(is_free)?;
        let (predicate, source) = (Predicate { flags: Vec::new(), ..load.predicate.clone() }, load.source);
        self.nest.assumptions.extend(gap.assumed.into_iter().map(|it| Assumption {
            condition: it.condition,
            predicate: predicate.clone(),
            reason: Reason::IndexWrap,
            source,
            steers: false,
            position: u32::MAX,
        }));
        Some(id)
    }
}
