//! Two other forms of an innermost group, in which its results can stay in registers while a loop passes.
//!
//! - `if (x < c[j]) c[j] = x` stores a choice between the two in each iteration, where that changes the element.
//! - A group that updates two arrays along different loops, or an array and a sum, becomes two groups.

use super::reader::Reader;
use crate::model::{Access, Action, Flag, Group, LoopSet, Nest, Place, Statement};
use itertools::Itertools;

/// In a shallower nest, no operand is used again.
const LEAST_DEPTH: usize = 3;

/// A group's only store, which runs if a comparison with what the element holds says so.
struct Replacement {
    /// Where in the group that is loaded, and where the store is.
    load: usize,
    store: usize,
    access: Access,
}

impl Reader<'_> {
    /// Without the guess `general`, this only notes that there is such a group.
    pub(super) fn expose_results(&mut self) {
        for at in (0..self.nest.groups.len()).rev() {
            let (nest, group) = (&self.nest, &self.nest.groups[at]);
            if group.loops.len() < LEAST_DEPTH || !nest.is_leaf(group) {
                continue;
            }
            let (replacement, cut) = (replacement(nest, group), cut(nest, group));
            self.has_general_form |= replacement.is_some() || cut.is_some();
            if !self.guesses.general {
                continue;
            } else if let Some(replacement) = replacement {
                self.store_choice(at, replacement);
            } else if let Some(count) = cut {
                let group = &mut self.nest.groups[at];
                let behind = group.statements.split_off(count);
                let sum = behind.iter().filter(|one| one.is_store()).find_map(Statement::scalar);
                let loads = group.statements.extract_if(.., |one| sum.is_some() && one.scalar() == sum);
                let rest = Group { loops: group.loops.clone(), statements: loads.chain(behind).collect() };
                self.nest.groups.insert(at + 1, rest);
            } else {
                continue;
            }
            self.is_for_tiles = true;
        }
        if self.is_for_tiles {
            self.drop_dead_statements();
            self.nest.groups.retain(|group| !group.statements.is_empty());
        }
    }

    fn store_choice(&mut self, group: usize, Replacement { load, store: at, access }: Replacement) {
        self.nest.groups[group].statements[load].action = Action::Load(Place::Memory(access));
        let [load, store] = [load, at].map(|at| self.nest.groups[group].statements[at].clone());
        let Action::Store(Place::Memory(access), new) = store.action else { return };
        let (value, when) = (self.fresh(self.origin.value(store.like)), store.predicate.beyond(&load.predicate));
        let choice = Statement { value, action: Action::Choose { when, yes: new, no: load.value }, ..load };
        let action = Action::Store(Place::Memory(Access { if_changed: true, ..access }), value);
        let store = Statement { predicate: choice.predicate.clone(), action, ..store };
        self.nest.groups[group].statements.splice(at..=at, [choice, store]);
    }
}

/// The loops that choose the element of a plain store, if another one leaves it where it is.
fn result_loops(nest: &Nest, group: &Group, store: &Statement) -> Option<LoopSet> {
    let Action::Store(Place::Memory(access), _) = &store.action else { return None };
    let is_plain = access.update.is_none() && nest.type_of(store.like).is_element && !store.has_data(&nest.symbols);
    Some(nest.symbols.loops(&access.address.sum())).filter(|loops| is_plain && loops.len() < group.loops.len())
}

fn replacement(nest: &Nest, group: &Group) -> Option<Replacement> {
    let (statements, always) = (&group.statements, group.predicate());
    let (at, store) = statements.iter().enumerate().filter(|(_, one)| one.is_visible()).exactly_one().ok()?;
    result_loops(nest, group, store)?;
    let condition = store.predicate.beyond(&always);
    let ([], &[flag]) = (&condition.tests[..], &condition.flags[..]) else { return None };
    let comparison = statements.iter().find(|one| one.value == flag.0)?;
    statements.iter().all(|one| one.value == store.value || always.implies(&one.predicate)).then_some(())?;
    statements[..at].iter().enumerate().find_map(|(load, old)| {
        let access = match &old.action {
            Action::Load(Place::Memory(access)) => access,
            Action::Load(Place::Scalar(_)) => mirrored(nest, group, old, store, flag)?,
            _ => return None,
        };
        (access.same_bytes(&store.accesses()[0])
            && nest.type_of(old.like) == nest.type_of(store.like)
            && comparison.uses(&nest.symbols).contains(&old.value))
        .then(|| Replacement { load, access: access.clone(), store: at })
    })
}

/// The element that a scalar is loaded from just ahead of the group's loop, if it changes just as the store has it.
fn mirrored<'n>(nest: &'n Nest, group: &Group, old: &Statement, store: &Statement, flag: Flag) -> Option<&'n Access> {
    let stores = nest.statements().filter(|one| one.is_store() && one.scalar() == old.scalar());
    let (start, update) = stores.collect_tuple()?;
    let stored = |store: &Statement| if let Action::Store(_, value) = store.action { Some(value) } else { None };
    let (first, next) = (nest.statement(stored(start)?)?, nest.statement(stored(update)?)?);
    let (Action::Load(Place::Memory(access)), Action::Choose { when, yes, no }) = (&first.action, &next.action) else {
        return None;
    };
    let (new, kept) = if when.flags == [flag] { (*yes, *no) } else { (*no, *yes) };
    let mut since =
        nest.statements().skip_while(|one| one.value != first.value).take_while(|one| one.value != old.value);
    let is_ahead = |other: &Group| {
        other.loops == group.loops[..group.loops.len() - 1]
            && other.statements.iter().any(|one| one.value == first.value)
    };
    (when.tests.is_empty()
        && matches!(when.flags[..], [Flag(value, _)] if value == flag.0)
        && (Some(new), kept) == (stored(store), old.value)
        && group.statements.iter().any(|one| one.value == update.value)
        && nest.groups.iter().any(is_ahead)
        && nest.groups.iter().filter(|other| other.loops.starts_with(&group.loops)).count() == 1
        && !since.any(Statement::is_visible))
    .then_some(access)
}

/// The statements up to the first of two stores that stand still in different loops.
fn cut(nest: &Nest, group: &Group) -> Option<usize> {
    let effects = group.statements.iter().enumerate().filter(|(_, one)| one.runs_once(nest));
    let ((at, first), (_, second)) = effects.collect_tuple()?;
    let (always, ahead) = (group.predicate(), &group.statements[..=at]);
    let sum = second.scalar().map(|sum| &nest.scalars[sum.0]);
    let of_sum = sum.map(|sum| sum.private_to).filter(|loops| loops.len() + 1 == group.loops.len());
    // The loads of the sum go with its store.
    let can_move = |load: &Statement| {
        load.scalar() == second.scalar() && ahead.iter().all(|one| !one.uses(&nest.symbols).contains(&load.value))
    };
    (result_loops(nest, group, first)? != result_loops(nest, group, second).or(of_sum)?
        && group
            .statements
            .iter()
            .all(|one| always.implies(&one.predicate) && (one.scalar().is_none() || can_move(one))))
    .then_some(at + 1)
}
