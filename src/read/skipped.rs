//! LLVM leads a running value around a loop that may be empty: `s = a; loop; result = empty ? a : s`. Here that
//! becomes `s = a; loop; result = s`, so that `a` need not outlive the loop.

use super::reader::Reader;
use crate::model::{Action, Nest, Place, Predicate, ScalarId, Statement, ValueId};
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

/// The first store of a scalar, its last load and the choice behind that, with the predicate of the choice.
fn detour(nest: &Nest, scalar: ScalarId) -> Option<([ValueId; 3], Predicate)> {
    let all = nest.groups.iter().flat_map(|group| group.statements.iter().map(move |one| (&group.loops, one)));
    let uses = all.clone().filter(|(_, one)| one.scalar() == Some(scalar)).collect_vec();
    let [(loops, start), between @ .., (last_loops, end)] = &uses[..] else { return None };
    let (&Action::Store(_, first), Action::Load(_)) = (&start.action, &end.action) else { return None };
    let (choice_loops, choice, when) = all.clone().find_map(|(loops, one)| match &one.action {
        Action::Choose { when, yes, no } if (*yes, *no) == (first, end.value) => Some((loops, one, when)),
        _ => None,
    })?;
    let ([empty], []) = (&when.tests[..], &when.flags[..]) else { return None };
    let runs = choice.predicate.and(&Predicate { tests: vec![-empty - 1], flags: Vec::new() });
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
