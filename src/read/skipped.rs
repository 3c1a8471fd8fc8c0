//! LLVM leads a running value around a loop that may be empty: `s = a; loop; result = empty ? a : s`. Here that
//! becomes `s = a; loop; result = s`, so that `a` need not outlive the loop.

use super::reader::Reader;
use crate::model::{Action, Effect, Group, Nest, Place, Predicate, ScalarId, Statement, ValueId};
use itertools::Itertools;

impl Reader<'_> {
    pub(super) fn lead_through_empty_loops(&mut self) {
        for scalar in (0..self.nest.scalars.len()).map(ScalarId) {
            let Some(([start, end, choice], wider)) = detour(&self.nest, scalar) else { continue };
            for statement in self.nest.groups.iter_mut().flat_map(|group| &mut group.statements) {
                if [start, end].contains(&statement.value) {
                    statement.predicate = wider.clone();
                } else if statement.value == choice {
                    statement.action = Action::Copy(end);
                }
            }
        }
    }
}

impl Reader<'_> {
    /// `s = inside ? s + x : s` becomes `if inside { s += x }`, where counters decide and all else in the group is under
    /// the same tests. They are then bounds of the group's loops. Returns whether there was such a group.
    pub(super) fn skip_idle_updates(&mut self) -> bool {
        // A product is tested for NaN also where its sum is not kept.
        if self.nest.operands.is_some() {
            return false;
        }
        let symbols = &self.nest.symbols;
        let used_elsewhere = |at: usize, value: ValueId| {
            let others = self.nest.groups.iter().enumerate().filter(|&(other, _)| other != at);
            others.flat_map(|(_, group)| &group.statements).any(|one| one.uses(symbols).contains(&value))
                || self.watched.contains(&value)
        };
        let narrowed = (0..self.nest.groups.len()).filter_map(|at| {
            let group = &self.nest.groups[at];
            let is_closed = || !group.statements.iter().any(|one| used_elsewhere(at, one.value));
            Some((at, narrowed(group).filter(|_| self.nest.is_leaf(group) && is_closed())?))
        });
        let narrowed = narrowed.collect_vec();
        for (at, statements) in &narrowed {
            self.nest.groups[*at].statements.clone_from(statements);
        }
        !narrowed.is_empty()
    }
}

/// A group's statements under the tests without which each scalar keeps its value and nothing else is written.
fn narrowed(group: &Group) -> Option<Vec<Statement>> {
    let (always, find) = (group.predicate(), |value| group.statements.iter().find(|one| one.value == value));
    let update = |store: &Statement| {
        let Action::Store(place @ Place::Scalar(_), stored) = &store.action else { return None };
        let Action::Choose { when, yes, no } = &find(*stored)?.action else { return None };
        let is_old = |value| find(value).is_some_and(|load| load.action == Action::Load(place.clone()));
        let (tests, new) = match (&when.tests[..], is_old(*yes), is_old(*no)) {
            ([idle], true, false) => (vec![-idle - 1], *no),
            (tests, false, true) => (tests.to_vec(), *yes),
            _ => return None,
        };
        (when.flags.is_empty() && always.implies(&store.predicate)).then_some((tests, (*stored, new)))
    };
    let stores = group.statements.iter().filter(|one| one.is_store() || one.is_visible());
    let (tests, choices): (Vec<_>, Vec<_>) =
        stores.clone().map(update).collect::<Option<Vec<_>>>()?.into_iter().unzip();
    let inside = always.and(&Predicate { tests: tests.into_iter().all_equal_value().ok()?, flags: Vec::new() });
    let is_pinned = |one: &Statement| matches!(one.action, Action::Compute(_, Effect::Pinned));
    let can_skip = group.statements.iter().all(|one| !is_pinned(one) || one.predicate.implies(&inside));
    (can_skip && stores.map(Statement::scalar).all_unique()).then_some(())?;
    let narrow = |one: &Statement| {
        let new = choices.iter().find(|(choice, _)| *choice == one.value).map(|&(_, new)| Action::Copy(new));
        Statement { predicate: inside.and(&one.predicate), action: new.unwrap_or(one.action.clone()), ..one.clone() }
    };
    Some(group.statements.iter().map(narrow).collect())
}

/// The first store of a scalar, its last load and the choice behind that, with the predicate of the choice.
fn detour(nest: &Nest, scalar: ScalarId) -> Option<([ValueId; 3], Predicate)> {
    let all = nest.groups.iter().flat_map(|group| group.statements.iter().map(move |one| (&group.loops, one)));
    let uses = all.clone().filter(|(_, one)| one.scalar() == Some(scalar)).collect_vec();
    let [(loops, start), between @ .., (last_loops, end)] = &uses[..] else { return None };
    let (&Action::Store(_, first), Action::Load(_)) = (&start.action, &end.action) else { return None };
    let (choice_loops, choice, tests) = all.clone().find_map(|(loops, one)| match &one.action {
        Action::Choose { when, .. } if !when.flags.is_empty() => None,
        Action::Choose { when, yes, no } if (*yes, *no) == (first, end.value) => {
            Some((loops, one, vec![-when.tests.iter().exactly_one().ok()? - 1]))
        }
        Action::Choose { when, yes, no } if (*yes, *no) == (end.value, first) => Some((loops, one, when.tests.clone())),
        _ => None,
    })?;
    let runs = choice.predicate.and(&Predicate { tests, flags: Vec::new() });
    let is_just = |one: &Statement| one.predicate.implies(&runs) && runs.implies(&one.predicate);
    // A loop that stores each value has a home for the scalar, which only an iteration may write.
    let is_mirrored = all.clone().any(|(inner, one)| {
        matches!(one.action, Action::Store(Place::Memory(_), _)) && between.iter().any(|(other, _)| *other == inner)
    });
    (!is_mirrored
        && [last_loops, &choice_loops] == [loops, loops]
        && nest.scalars[scalar.0].private_to.len() == loops.len()
        && choice.predicate.flags.is_empty()
        && choice.predicate.implies(&nest.statement(first)?.predicate)
        && is_just(start)
        && is_just(end)
        && between.iter().all(|(_, one)| one.predicate.implies(&runs)))
    .then(|| ([start.value, end.value, choice.value], choice.predicate.clone()))
}
