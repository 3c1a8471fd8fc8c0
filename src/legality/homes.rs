//! A scalar may live in the element that it ends up in, if nothing else touches that meanwhile.

use super::{Oracle, Relation, Site, sites};
use crate::model::{Action, Nest, Place, Poly, Refusal, ScalarId, Schedule, Statement, ValueId};
use itertools::Itertools;

/// A group, and a statement in it.
type Position = (usize, usize);

struct Homes<'n> {
    nest: &'n Nest,
    /// The statements as they are with the homes that have been checked so far.
    groups: Vec<crate::model::Group>,
}

pub fn check(nest: &Nest, schedule: &Schedule, oracle: &mut Oracle) -> Result<(), Refusal> {
    for (done, &(scalar, store)) in schedule.homes.iter().enumerate() {
        let earlier = Schedule { nodes: Vec::new(), homes: schedule.homes[..done].to_vec() };
        let is_new = earlier.homes.iter().all(|&(other, taken)| other != scalar && taken != store);
        // An exit may come between the scalar's first value and the store.
        if !is_new
            || nest.has_exits()
            || (Homes { nest, groups: earlier.groups(nest).into_owned() }).allows(scalar, store, oracle).is_none()
        {
            return Err(Refusal::NoRoom(nest.scalars[scalar.0].like));
        }
    }
    Ok(())
}

impl Homes<'_> {
    fn at(&self, (group, index): Position) -> &Statement {
        &self.groups[group].statements[index]
    }

    fn positions(&self) -> impl Iterator<Item = Position> + '_ {
        let of_group = |group: usize| (0..self.groups[group].statements.len()).map(move |index| (group, index));
        (0..self.groups.len()).flat_map(of_group)
    }

    fn allows(&self, scalar: ScalarId, store: ValueId, oracle: &mut Oracle) -> Option<()> {
        let (symbols, model) = (&self.nest.symbols, &self.nest.scalars[scalar.0]);
        let uses = self.positions().filter(|&position| self.at(position).scalar() == Some(scalar)).collect_vec();
        let at = self.positions().find(|&position| self.at(position).value == store)?;
        let (first, last, depth) = (*uses.first()?, *uses.last()?, model.private_to.len());
        let (start, store) = (self.at(first), self.at(at));
        let Action::Store(Place::Memory(home), _) = &store.action else { return None };
        let fits = home.bytes == self.nest.type_of(model.like).bytes
            && self.nest.type_of(store.like) == self.nest.type_of(model.like)
            && model.order_free_in.is_empty()
            && home.update.is_none()
            && symbols.loops(&home.address.sum()) == model.private_to
            && !symbols.has_data(&home.address.sum());
        let starts_it =
            start.is_store() && self.groups[first.0].loops.len() == depth && start.predicate.flags.is_empty();
        let overwrites_it = if self.groups[at.0].loops.len() == depth {
            at > last && start.predicate.implies(&store.predicate)
        } else {
            self.mirrors(&uses, at)
        };
        (fits
            && starts_it
            && overwrites_it
            && uses.iter().all(|&other| self.at(other).predicate.implies(&start.predicate)))
        .then_some(())?;

        // The whole of a loop comes between, even the statements behind the scalar's last use in it.
        let inner_loop = |group: usize| self.groups[group].loops.get(depth);
        let is_meanwhile = |&position: &Position| {
            position != at
                && (first < position && position < at.max(last)
                    || inner_loop(position.0).is_some()
                        && uses.iter().any(|used| inner_loop(used.0) == inner_loop(position.0)))
        };
        let same_iteration = Relation::default().same(symbols, model.private_to.iter());
        let home = Site { access: home, tests: &start.predicate.tests };
        let mut others = self.positions().filter(is_meanwhile).flat_map(|position| sites(self.at(position)));
        others.all(|other| oracle.rule_out(home, other, &same_iteration)).then_some(())
    }

    /// Whether a store in the loop that carries a scalar writes each new value of it, as LLVM leaves `c[j] += ...`.
    fn mirrors(&self, uses: &[Position], at: Position) -> bool {
        let (&[start, read, update] | &[start, read, update, _]) = uses else { return false };
        let (Action::Store(_, stored), Action::Store(_, updated)) = (&self.at(at).action, &self.at(update).action)
        else {
            return false;
        };
        let loops = &self.groups[at.0].loops;
        let Some(&id) = loops.last() else { return false };
        let (carrier, is_bound) = (self.nest.at(id), |test: &Poly| self.nest.symbols.loops(test).contains(id));
        let beyond = carrier.predicate.beyond(&self.at(start).predicate);
        stored == updated
            && (read.0, update.0) == (at.0, at.0)
            && read < at
            && !self.at(read).is_store()
            && uses.get(3).is_none_or(|&after| !self.at(after).is_store())
            && loops.len() == self.groups[start.0].loops.len() + 1
            && carrier.never_empty
            && beyond.flags.is_empty()
            && beyond.tests.iter().all(is_bound)
            && carrier.predicate.implies(&self.at(at).predicate)
    }
}
