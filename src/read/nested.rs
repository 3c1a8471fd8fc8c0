//! Each loop has a phi of its own for a value that runs through several: `a = ..; loop { b = a; loop { b += x }; a = b }`.
//! Here they become one scalar, so that it can stay in one register for all of those loops.

use super::reader::Reader;
use crate::model::{Action, Nest, Place, ScalarId, Statement, ValueId};
use itertools::Itertools;

impl Reader<'_> {
    /// Returns whether there were any.
    pub(super) fn merge_nested_scalars(&mut self) -> bool {
        let mut merged = false;
        for inner in (0..self.nest.scalars.len()).map(ScalarId).rev() {
            let Some((outer, transfers)) = lender(&self.nest, inner) else { continue };
            for group in &mut self.nest.groups {
                group.statements.retain(|statement| !transfers.contains(&statement.value));
                let places = group.statements.iter_mut().filter_map(Statement::place_mut);
                places.filter(|place| **place == Place::Scalar(inner)).for_each(|place| *place = Place::Scalar(outer));
            }
            merged = true;
        }
        merged
    }
}

/// The scalar that gives `inner` its first value, lies unused meanwhile and takes its last, with those two stores.
fn lender(nest: &Nest, inner: ScalarId) -> Option<(ScalarId, [ValueId; 2])> {
    let all = nest.groups.iter().flat_map(|group| group.statements.iter().map(move |one| (&group.loops, one)));
    let all = all.collect_vec();
    let uses = |scalar| all.iter().positions(move |(_, one)| one.scalar() == Some(scalar));
    let (start, last) = (uses(inner).next()?, uses(inner).next_back()?);
    let stored = |at: usize| if let Action::Store(_, value) = all[at].1.action { Some(value) } else { None };
    let first = all.iter().position(|(_, one)| Some(one.value) == stored(start))?;
    let outer = all[first].1.scalar().filter(|&outer| outer != inner)?;
    let end = uses(outer).find(|&at| at > first).filter(|&end| end > last)?;

    let (loops, predicate) = (all[start].0, &all[start].1.predicate);
    let is_beside = |at: usize| {
        let (own_loops, one) = all[at];
        own_loops == loops && one.predicate.implies(predicate) && predicate.implies(&one.predicate)
    };
    let is_inside = |at: usize| all[at].0.starts_with(loops) && all[at].1.predicate.implies(predicate);
    (stored(end) == Some(all[last].1.value)
        && [first, last, end].into_iter().all(is_beside)
        && uses(inner).all(is_inside)
        && [inner, outer].iter().all(|id| nest.scalars[id.0].order_free_in.is_empty()))
    .then(|| (outer, [all[start].1.value, all[end].1.value]))
}
