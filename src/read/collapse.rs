//! Two loops that together go through consecutive elements are one, as those over the pixels of a row and over the
//! channels of a pixel are.
//!
//! That holds if nothing in them can tell iteration `(x + 1, c)` from `(x, c + channels)`. The outer loop then takes
//! the steps of both. The assumptions still speak of two counters, so they are bounded over those first.
//!
//! There may be several loops over the channels, and others between, as over the taps of a filter. What lies outside
//! the channels' loops then runs for each channel. That changes the order of the iterations, so the checker must show
//! that those of the joined loop are independent.

use super::Reading;
use crate::model::{
    Action, Assumption, Effect, Group, InvariantLoad, LoopId, LoopSet, Nest, Poly, Predicate, Reason, Statement,
    Symbols, Var,
};
use crate::solver::Prover;
use crate::solver::domain::Budget;
use itertools::Itertools;
use std::borrow::Cow;

/// A loop, and those inside it whose steps it can take.
struct Joint {
    outer: LoopId,
    inner: Vec<LoopId>,
}

/// What is taken to hold of the outer loop's counter.
#[derive(Clone, Copy, PartialEq)]
enum View {
    Exact,
    /// No clamp takes hold, and no test for a border fails.
    Interior,
}

impl Reading {
    /// Whether [`Self::collapsed`] has loops to join.
    pub fn may_collapse(&self) -> bool {
        self.obstacle.is_none() && joint(&evened(&self.nest), View::Exact).is_some()
    }

    pub fn collapsed(mut self) -> Option<Self> {
        self.may_collapse().then_some(())?;
        self.nest = evened(&self.nest).into_owned();
        while let Some(joint) = joint(&self.nest, View::Exact) {
            // The first join must take them all.
            self.channel_loops = self.channel_loops.without(LoopSet::of(joint.inner.clone()));
            collapse(&mut self.nest, &joint).filter(|()| self.channel_loops.is_empty())?;
        }
        Some(self)
    }
}

/// Whether a loop can be joined with one around it, at least away from the borders.
pub fn may_join(nest: &Nest, id: LoopId) -> bool {
    let mut nest = evened(nest).into_owned();
    // LLVM passes fields that it loads again from row to row, so a draft of one row lacks their names.
    let view = if nest.invariant_loads.iter().all(|it| it.position.is_none()) { View::Interior } else { View::Exact };
    let joint = joint(&nest, view).filter(|joint| joint.inner.contains(&id));
    joint.and_then(|joint| bound_assumptions(&mut nest, &[joint.outer, id])).is_some()
}

/// A loop and one inside it that could be joined but for the borders of the first.
pub fn collapsible_interior(nest: &Nest) -> Option<[LoopId; 2]> {
    let nest = &*evened(nest);
    joint(nest, View::Interior).filter(|it| !it.fits(nest, View::Exact)).map(|it| [it.outer, it.inner[0]])
}

fn evened(nest: &Nest) -> Cow<'_, Nest> {
    super::channels::with_one_stride(nest).map_or(Cow::Borrowed(nest), Cow::Owned)
}

fn trips(nest: &Nest, id: LoopId) -> Poly {
    &nest.at(id).last + 1
}

/// The innermost loops that can be joined.
fn joint(nest: &Nest, view: View) -> Option<Joint> {
    (nest.held_back.is_empty() && nest.operands.is_none() && !nest.has_exits()).then_some(())?;
    let pairs = nest.groups.iter().flat_map(|group| group.loops.iter().copied().array_combinations());
    let pairs = pairs.unique().sorted().rev().collect_vec();
    let with_siblings = |&[outer, inner]: &[LoopId; 2]| {
        let same =
            pairs.iter().filter(|it| it[0] == outer && nest.at(it[1]).last == nest.at(inner).last).map(|it| it[1]);
        let is_beside = |&id: &LoopId| id == inner || !pairs.contains(&[id.min(inner), id.max(inner)]);
        Joint { outer, inner: same.filter(is_beside).collect() }
    };
    pairs.iter().map(with_siblings).find(|joint| joint.fits(nest, view))
}

/// A form without the clamps and edges that a loop moves.
fn inside(symbols: &Symbols, form: &Poly, id: LoopId) -> Poly {
    let moves = |side: &Poly| symbols.loops(side).contains(id);
    symbols.interior(form).replace(|var| {
        let side = symbols.clamp(var)?.0.into_iter().filter(moves).exactly_one().ok()?;
        Some(inside(symbols, &side, id))
    })
}

impl Joint {
    fn inner_of(&self, loops: &[LoopId]) -> Option<LoopId> {
        self.inner.iter().copied().find(|id| loops.contains(id))
    }

    fn groups<'n>(&self, nest: &'n Nest) -> impl Iterator<Item = &'n Group> {
        nest.groups.iter().filter(|group| group.loops.contains(&self.outer))
    }

    fn bounds(&self, nest: &Nest) -> Vec<Poly> {
        self.inner.iter().chain([&self.outer]).flat_map(|&id| nest.bounds(id)).collect()
    }

    /// Whether the iterations keep their order.
    fn is_direct(&self, nest: &Nest) -> bool {
        matches!(self.inner[..], [inner] if self.groups(nest).all(|it| it.loops.windows(2).contains(&[self.outer, inner].as_slice())))
    }

    fn fits(&self, nest: &Nest, view: View) -> bool {
        let (symbols, outer, bounds) = (&nest.symbols, self.outer, self.bounds(nest));
        let is_blind = |form: &Poly, loops: &[LoopId]| {
            let form = if view == View::Interior { &inside(symbols, form, outer) } else { form };
            let moved =
                |id: LoopId, by: Poly| symbols.substitute(form, symbols.counter(id), &(by + symbols.counter(id)));
            let further = self.inner_of(loops).map_or(form.clone(), |inner| moved(inner, trips(nest, inner)));
            moved(outer, 1.into()) == further && !further.is_lost() && !symbols.has_data(form)
        };
        let is_border = |test: &Poly| view == View::Interior && symbols.loops(test).contains(outer);
        let has_blind_tests = |tests: &[Poly], loops: &[LoopId]| {
            let own = self.inner_of(loops).into_iter().chain([outer]).flat_map(|id| nest.bounds(id));
            own.into_iter().all(|bound| tests.contains(&bound))
                && tests.iter().all(|test| bounds.contains(test) || is_border(test) || is_blind(test, loops))
        };
        let fits = |statement: &Statement, loops: &[LoopId]| {
            let inner = self.inner_of(loops);
            let scalar = statement.scalar().filter(|_| statement.is_store()).map(|id| &nest.scalars[id.0]);
            let has_both_or_none = |set: LoopSet| inner.is_none_or(|id| set.contains(id) == set.contains(outer));
            !matches!(statement.action, Action::Compute(_, Effect::Touches(_)))
                && (inner.is_some() || !statement.is_visible() && (statement.is_store() || !statement.runs_once(nest)))
                && scalar.is_none_or(|it| has_both_or_none(it.private_to) && has_both_or_none(it.order_free_in))
                && (self.is_direct(nest) || scalar.is_none_or(|it| it.private_to.contains(outer)))
                && has_blind_tests(&statement.predicate.tests, loops)
                && statement.polys().iter().all(|form| is_blind(form, loops))
        };
        let is_side = |&id: &LoopId| {
            let own = nest.at(id);
            own.first.is_zero() && symbols.loops(&own.last).is_empty() && own.never_empty && !own.has_pragmas
        };
        let is_joined = |id: LoopId| id == outer || self.inner.contains(&id);
        let is_apart = |form: &Poly| !symbols.loops(form).iter().any(is_joined);
        let mut others =
            nest.loops.iter().filter(|own| own.path.contains(&outer) && !is_joined(own.path[own.path.len() - 1]));
        // The first iteration of the joined loop makes the loads of the guard, as that of the two did.
        let is_made_first =
            |tests: &[Poly]| tests.iter().all(|it| bounds.contains(it) || is_apart(it) || is_border(it));
        self.inner.iter().chain([&outer]).all(is_side)
            && self.groups(nest).all(|group| group.loops.iter().filter(|id| self.inner.contains(id)).count() < 2)
            && self.groups(nest).all(|group| group.statements.iter().all(|one| fits(one, &group.loops)))
            && others.all(|own| is_blind(&own.first, &own.path) && is_blind(&own.last, &own.path))
            && nest.invariant_loads.iter().all(|it| is_apart(&it.access.address.sum()) && is_made_first(&it.tests))
    }
}

fn collapse(nest: &mut Nest, joint: &Joint) -> Option<()> {
    let (Joint { outer, inner }, bounds) = (joint, joint.bounds(nest));
    let (outer, last) = (*outer, trips(nest, *outer) * trips(nest, inner[0]) - 1);
    if !joint.is_direct(nest) {
        nest.unordered = nest.unordered | LoopSet::of([outer]);
    }
    if inner.iter().any(|&id| nest.unordered.contains(id)) {
        nest.unordered = nest.unordered.without(LoopSet::of(inner.clone())) | LoopSet::of([outer]);
    }
    bound_assumptions(nest, &[&[outer], &inner[..]].concat())?;
    let Nest { symbols, loops, groups, scalars, invariant_loads, .. } = nest;
    let (x, joined) = (symbols.counter(outer), symbols.between(outer, &Poly::ZERO, &last));
    let flat = |var: Var| {
        (var == x).then_some(Poly::ZERO).or(inner.iter().any(|&id| var == symbols.counter(id)).then(|| x.into()))
    };
    let rebound = |tests: &mut Vec<Poly>| {
        let others = tests.iter().filter(|test| !bounds.contains(test));
        *tests = others.map(|test| symbols.rewrite(test, &flat)).chain(joined.clone()).collect();
    };
    for group in groups.iter_mut().filter(|group| group.loops.contains(&outer)) {
        group.loops.retain(|id| !inner.contains(id));
        for statement in &mut group.statements {
            let mut predicate = std::mem::take(&mut statement.predicate);
            statement.rewrite(symbols, &|value| value, &flat);
            rebound(&mut predicate.tests);
            statement.predicate = predicate;
        }
    }
    let is_left = |id: &LoopId| *id != outer && !inner.contains(id);
    for own in loops
        .iter_mut()
        .filter(|own| own.path.contains(&outer) && own.path.last().is_some_and(|id| !inner.contains(id)))
    {
        own.path.retain(|id| !inner.contains(id));
        if own.path.last().is_some_and(is_left) {
            [own.first, own.last] = [&own.first, &own.last].map(|bound| symbols.rewrite(bound, &flat));
        }
        rebound(&mut own.predicate.tests);
    }
    invariant_loads
        .iter_mut()
        .filter(|it| it.tests.iter().any(|test| bounds.contains(test)))
        .for_each(|it| rebound(&mut it.tests));
    loops[outer.index()].last = last;
    for scalar in scalars {
        let gone = LoopSet::of(inner.clone());
        (scalar.private_to, scalar.order_free_in) =
            (scalar.private_to.without(gone), scalar.order_free_in.without(gone));
    }
    nest.merge_groups();
    nest.collapsed.push([outer, inner[0]]);
    Some(())
}

/// Replaces each assumption about the loops by what it asks of the invariants.
fn bound_assumptions(nest: &mut Nest, loops: &[LoopId]) -> Option<()> {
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
        // Ahead of a later load of a size, the guard would have to check the first iterations alone.
        let is_new =
            |var: Var| symbols.loads(&lowest).contains(&var) && !symbols.loads(&assumption.condition).contains(&var);
        let is_late = |load: &InvariantLoad| load.position > Some(assumption.position) && is_new(load.var);
        (!assumption.steers || !nest.invariant_loads.iter().any(is_late)).then_some(())?;
        let always = |condition| Assumption { condition, predicate: Predicate::default(), ..assumption.clone() };
        all.extend(prover.guesses.into_iter().chain([lowest]).map(always));
    }
    let source = nest.statements().next()?.source;
    all.extend(loops.iter().map(|&id| Assumption {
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
