//! Two loops that together go through consecutive elements are one, as those over the pixels of a row and over the
//! channels of a pixel are. The order of the iterations stays.
//!
//! That holds if nothing in them can tell iteration `(x + 1, c)` from `(x, c + channels)`. The outer loop then takes
//! the steps of both. The assumptions still speak of two counters, so they are bounded over those first.

use super::Reading;
use crate::model::{Action, Assumption, Effect, LoopId, LoopSet, Nest, Poly, Predicate, Reason, Statement, Var};
use crate::solver::Prover;
use crate::solver::domain::Budget;
use itertools::Itertools;

impl Reading {
    /// Whether [`Self::collapsed`] has loops to join.
    pub fn may_collapse(&self) -> bool {
        self.obstacle.is_none() && pair(&self.nest).is_some()
    }

    pub fn collapsed(mut self) -> Option<Self> {
        pair(&self.nest).filter(|_| self.obstacle.is_none())?;
        while let Some(loops) = pair(&self.nest) {
            collapse(&mut self.nest, loops)?;
        }
        Some(self)
    }
}

fn trips(nest: &Nest, id: LoopId) -> Poly {
    &nest.at(id).last + 1
}

/// The innermost two loops that can be joined.
fn pair(nest: &Nest) -> Option<[LoopId; 2]> {
    // Any other load is safe only after certain iterations of the loops as they are written.
    let is_plain = nest.invariant_loads.iter().all(|load| load.position.is_none())
        && nest.held_back.is_empty()
        && nest.operands.is_none()
        && !nest.has_exits();
    let pairs = nest.groups.iter().filter(|_| is_plain).flat_map(|group| group.loops.iter().copied().array_windows());
    pairs.unique().sorted().rev().find(|&loops| are_one(nest, loops))
}

fn are_one(nest: &Nest, [outer, inner]: [LoopId; 2]) -> bool {
    let symbols = &nest.symbols;
    let is_side = |id: LoopId| nest.at(id).first.is_zero() && symbols.loops(&nest.at(id).last).is_empty();
    let ([x, c], bounds) =
        ([outer, inner].map(|id| symbols.counter(id)), [nest.bounds(outer), nest.bounds(inner)].concat());
    let is_blind = |form: &Poly| {
        let [next, further] =
            [(x, 1.into()), (c, trips(nest, inner))].map(|(var, by)| symbols.substitute(form, var, &(by + var)));
        next == further && !next.is_lost() && !symbols.has_data(form)
    };
    let fits = |statement: &Statement| {
        !matches!(statement.action, Action::Compute(_, Effect::Touches(_)))
            && bounds.iter().all(|bound| statement.predicate.tests.contains(bound))
            && statement.predicate.tests.iter().filter(|test| !bounds.contains(test)).all(is_blind)
            && statement.polys().iter().all(is_blind)
    };
    let has_both_or_none = |loops: LoopSet| loops.contains(outer) == loops.contains(inner);
    let mut groups = nest.groups.iter().filter(|group| group.loops.contains(&outer));
    let mut further_in = nest.loops.iter().filter(|own| own.path.contains(&inner) && own.path.last() != Some(&inner));
    [outer, inner].iter().all(|&id| is_side(id) && nest.at(id).never_empty && !nest.at(id).has_pragmas)
        && nest.scalars.iter().all(|it| has_both_or_none(it.private_to) && has_both_or_none(it.order_free_in))
        && groups.all(|group| group.loops.contains(&inner) && group.statements.iter().all(fits))
        && further_in.all(|own| is_blind(&own.first) && is_blind(&own.last))
}

fn collapse(nest: &mut Nest, [outer, inner]: [LoopId; 2]) -> Option<()> {
    let (last, bounds) =
        (trips(nest, outer) * trips(nest, inner) - 1, [nest.bounds(outer), nest.bounds(inner)].concat());
    bound_assumptions(nest, [outer, inner])?;
    let Nest { symbols, loops, groups, scalars, .. } = nest;
    let ([x, c], joined) = ([outer, inner].map(|id| symbols.counter(id)), symbols.between(outer, &Poly::ZERO, &last));
    let flat = |var: Var| (var == x).then_some(Poly::ZERO).or((var == c).then(|| x.into()));
    let rebound = |predicate: &mut Predicate| {
        let others = predicate.tests.iter().filter(|test| !bounds.contains(test));
        predicate.tests = others.map(|test| symbols.rewrite(test, &flat)).chain(joined.clone()).collect();
    };
    for group in groups.iter_mut().filter(|group| group.loops.contains(&inner)) {
        group.loops.retain(|&id| id != inner);
        for statement in &mut group.statements {
            let mut predicate = std::mem::take(&mut statement.predicate);
            statement.rewrite(symbols, &|value| value, &flat);
            rebound(&mut predicate);
            statement.predicate = predicate;
        }
    }
    for own in loops.iter_mut().filter(|own| own.path.contains(&outer) && own.path.last() != Some(&inner)) {
        own.path.retain(|&id| id != inner);
        [own.first, own.last] = [&own.first, &own.last].map(|bound| symbols.rewrite(bound, &flat));
        rebound(&mut own.predicate);
    }
    loops[outer.index()].last = last;
    for scalar in scalars {
        let gone = LoopSet::of([inner]);
        (scalar.private_to, scalar.order_free_in) =
            (scalar.private_to.without(gone), scalar.order_free_in.without(gone));
    }
    nest.collapsed.push([outer, inner]);
    Some(())
}

/// Replaces each assumption about the two loops by what it asks of the invariants.
fn bound_assumptions(nest: &mut Nest, loops: [LoopId; 2]) -> Option<()> {
    let (symbols, budget) = (&nest.symbols, Budget::default());
    let mut all = Vec::new();
    for assumption in &nest.assumptions {
        let tests = &assumption.predicate.tests;
        if !tests.iter().chain([&assumption.condition]).any(|it| loops.iter().any(|&id| symbols.loops(it).contains(id)))
        {
            all.push(assumption.clone());
            continue;
        }
        let mut prover = Prover::new(symbols, &budget, &nest.facts);
        let lowest = prover.lowest(&assumption.condition, tests, LoopSet::NONE)?;
        let always = |condition| Assumption { condition, predicate: Predicate::default(), ..assumption.clone() };
        all.extend(prover.guesses.into_iter().chain([lowest]).map(always));
    }
    let source = nest.statements().next()?.source;
    all.extend(loops.map(|id| Assumption {
        condition: nest.at(id).last.clone(),
        predicate: Predicate::default(),
        reason: Reason::TripCounts,
        source,
        steers: true,
        position: 0,
    }));
    nest.assumptions = all;
    Some(())
}
