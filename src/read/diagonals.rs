//! Nests over all pairs skip the diagonal by `if (i != j)`. A load under that test needs no condition if the nest reads
//! its address on the diagonal anyway. The rest can then run in lanes, under a mask.

use super::formula::Formula;
use super::reader::Reader;
use super::sym::Sym;
use crate::model::{Action, Assumption, Flag, LoopId, Place, Poly, Predicate, Reason, Statement};
use crate::solver::domain::slope;
use itertools::Itertools;

fn is_load(one: &&Statement) -> bool {
    matches!(one.action, Action::Load(Place::Memory(_)))
}

impl Reader<'_> {
    pub(super) fn load_on_diagonals(&mut self) {
        let loads = self.nest.statements().filter(is_load).filter(|one| one.predicate.flags.len() == 1).cloned();
        for load in loads.collect_vec() {
            let Some(gap) = self.gap_to_diagonal(&load) else { continue };
            let symbols = &self.nest.symbols;
            let crossing =
                symbols.loops(&gap.poly).iter().filter(|&id| slope(&gap.poly, symbols.counter(id)).abs() == 1);
            let crossing = crossing.collect_vec();
            let mut needs = Vec::new();
            if !crossing.iter().any(|&id| self.has_load_of_diagonal(&load, &gap.poly, id)) {
                let Some(&id) = crossing.iter().find(|&&id| self.is_same_throughout(&load, id)) else { continue };
                needs.push((
                    &self.nest.at(id).last - &self.nest.at(id).first - 1,
                    Predicate::default(),
                    Reason::TripCounts,
                ));
            }
            let everywhere = Predicate { flags: Vec::new(), ..load.predicate.clone() };
            needs.extend(gap.assumed.into_iter().map(|it| (it.condition, everywhere.clone(), Reason::IndexWrap)));
            self.nest.assumptions.extend(needs.into_iter().map(|(condition, predicate, reason)| Assumption {
                condition,
                predicate,
                reason,
                source: load.source,
                steers: false,
                position: u32::MAX,
            }));
            let all = self.nest.groups.iter_mut().flat_map(|group| &mut group.statements);
            all.filter(|one| one.value == load.value).for_each(|one| one.predicate.flags.clear());
        }
    }

    /// An affine form that is zero exactly where the load's flag fails.
    fn gap_to_diagonal(&mut self, load: &Statement) -> Option<Sym> {
        let Flag(flag, wanted) = load.predicate.flags[0];
        let test = Some(self.origin.value(flag)).filter(|&test| self.ids.get(&test) == Some(&flag))?;
        let Formula::NotZero(gap) = self.formula(test).holds_if(wanted) else { return None };
        let symbols = &self.nest.symbols;
        let is_plain = gap.assumed.iter().all(|it| symbols.is_affine(&it.condition) && it.throughout.is_none());
        (is_plain && symbols.is_affine(&gap.poly) && !load.has_data(symbols) && !self.nest.has_exits()).then_some(gap)
    }

    /// Whether all iterations of a loop load from one address, as for `x[j]` in the loop over `i`. It needs two.
    fn is_same_throughout(&self, load: &Statement, id: LoopId) -> bool {
        let (symbols, bounds, address) = (&self.nest.symbols, self.nest.bounds(id), load.accesses()[0].address.sum());
        symbols.loads(&address).iter().all(|&it| !symbols.varies(it))
            && !symbols.loops(&address).contains(id)
            && bounds.iter().all(|bound| symbols.loops(bound).len() == 1)
            && load.predicate.tests.iter().all(|it| bounds.contains(it) || !symbols.loops(it).contains(id))
    }

    /// Whether a load beside the loop takes the element that the loop skips, as `a[i][i]` is for `a[i][j]`.
    fn has_load_of_diagonal(&self, load: &Statement, gap: &Poly, id: LoopId) -> bool {
        let (symbols, own) = (&self.nest.symbols, &load.accesses()[0]);
        let counter = symbols.counter(id);
        let crossing = Poly::from(counter) - gap * slope(gap, counter);
        let skipped = symbols.rewrite_address(&own.address, &|var| (var == counter).then(|| crossing.clone()));
        let alignment = |one: &Statement| self.origin.value(one.accesses()[0].source).alignment();
        self.nest.statements().filter(is_load).any(|other| {
            let theirs = &other.accesses()[0];
            (Some(&theirs.address), theirs.bytes, theirs.address.base)
                == (skipped.as_ref(), own.bytes, own.address.base)
                && other.predicate.flags.is_empty()
                && load.predicate.implies(&other.predicate)
                && !symbols.var_loops(own.address.base).contains(id)
                && symbols.loads(&own.address.offset).iter().all(|&it| !symbols.varies(it))
                && alignment(other) >= alignment(load)
        })
    }
}
