//! No two accesses to one element, one of them a write, may change places.
//!
//! Memory, scalars, the values that pass between leaves and `errno` are all arrays here. They differ only in how it is
//! told whether two accesses meet.

use super::{Oracle, Relation, sites};
use crate::model::{
    Action, Ancestor, Band, Effect, Group, LoopId, LoopSet, Nest, Place, Placed, Poly, Refusal, Statement, ValueId,
    unique,
};
use crate::solver::domain::{Constraints, Side};
use itertools::{Itertools, iproduct};
use std::cmp::Ordering;

/// A statement that loads, stores, exits or must wait for an exit, in one leaf.
pub struct Item {
    /// The group that the nest has it in, and its place among all statements.
    group: usize,
    pub position: usize,
    pub statement: Statement,
}

pub struct Dependences<'s, 'a> {
    pub nest: &'a Nest,
    pub groups: &'s [Group],
    pub leaves: &'s [Placed<'s>],
    /// For each leaf.
    pub items: Vec<Vec<Item>>,
    pub oracle: Oracle<'a>,
}

/// Whether a proof may add to the guard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proofs {
    AtAnyPrice,
    Free,
}

pub fn writes(statement: &Statement) -> bool {
    statement.is_store() || statement.is_visible()
}

impl<'s, 'a> Dependences<'s, 'a> {
    pub fn new(nest: &'a Nest, groups: &'s [Group], leaves: &'s [Placed<'s>], oracle: Oracle<'a>) -> Self {
        let all = groups.iter().flat_map(|group| &group.statements).map(|statement| statement.value).collect_vec();
        let has_exits = nest.has_exits();
        let item = |(group, statement): (usize, Statement)| {
            let position = all.iter().position(|&value| value == statement.value)?;
            let counts = statement.is_visible() || has_exits && statement.must_wait_for_exits();
            (counts || statement.place().is_some()).then_some(Item { group, position, statement })
        };
        let items = leaves.iter().map(|placed| placed.leaf.instances(groups).into_iter().filter_map(item).collect());
        Self { nest, groups, leaves, items: items.collect(), oracle }
    }

    pub fn check_order(&mut self) -> Result<(), Refusal> {
        let items = std::mem::take(&mut self.items);
        for (a, b) in iproduct!(0..items.len(), 0..items.len()) {
            let mut known: Vec<(_, Vec<Relation>)> = Vec::new();
            for (first, second) in iproduct!(&items[a], &items[b]) {
                if !may_conflict(&first.statement, &second.statement) || self.commute(first, second) {
                    continue;
                }
                let key = (first.group, second.group, first.position.cmp(&second.position));
                let at = known.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
                    let as_written =
                        Relation::as_written(&self.nest.symbols, [key.0, key.1].map(|at| &self.groups[at]), key.2);
                    known.push((key, self.reversals(&as_written, a, b, a.cmp(&b).then(key.2))));
                    known.len() - 1
                });
                let (x, y) = (&first.statement, &second.statement);
                if !known[at].1.iter().all(|relation| self.never_meet(x, y, relation, Proofs::AtAnyPrice)) {
                    return Err(match &x.action {
                        _ if x.scalar().is_some() => Refusal::Carried(x.source),
                        Action::Exit(_) => Refusal::Exit(x.source),
                        Action::Compute(_, Effect::Errno(_)) => Refusal::Errno(x.source),
                        _ if key.0 == key.1 => Refusal::Dependence { first: x.source, second: y.source },
                        _ => Refusal::Inseparable { first: x.source, second: y.source },
                    });
                }
            }
            self.check_values(a, b)?;
        }
        self.items = items;
        Ok(())
    }

    /// A value is written once, so it only has to be there before it is read.
    fn check_values(&self, a: usize, b: usize) -> Result<(), Refusal> {
        let (from, to, symbols) = (self.leaves[a].leaf, self.leaves[b].leaf, &self.nest.symbols);
        let is_passed = |value: &&_| to.imports(self.groups, symbols).contains(value);
        let Some(&value) = from.exports.iter().find(is_passed) else { return Ok(()) };
        let same = Relation::default().same(symbols, self.groups[from.group].loops.iter().copied());
        let domains = [from, to].map(|leaf| self.groups[leaf.group].predicate().tests);
        let is_empty = |relation: &Relation| self.is_empty(relation, [&domains[0], &domains[1]]);
        if self.reversals(&[same], a, b, a.cmp(&b)).iter().all(is_empty) { Ok(()) } else { Err(Refusal::NoRoom(value)) }
    }

    /// Whether both belong to updates that give the same result in any order.
    fn commute(&self, first: &Item, second: &Item) -> bool {
        match (first.statement.scalar(), first.statement.accesses(), second.statement.accesses()) {
            (Some(scalar), ..) => [first, second].iter().all(|item| {
                self.groups[item.group].loops.iter().any(|&id| self.nest.scalars[scalar.0].order_free_in.contains(id))
            }),
            (_, [x], [y]) => {
                x.update.is_some() && (x.update, x.bytes) == (y.update, y.bytes)
                    || x.same_bytes(y) && self.mark(first).is_some() && self.mark(first) == self.mark(second)
            }
            _ => false,
        }
    }

    /// What a store sets a flag to: a value from outside the nest, at one address.
    fn mark(&self, item: &Item) -> Option<ValueId> {
        let Action::Store(Place::Memory(access), value) = &item.statement.action else { return None };
        let is_fixed = self.nest.symbols.loops(&access.address.sum()).is_empty() && !access.if_changed;
        let is_outside = || self.groups.iter().flat_map(|group| &group.statements).all(|one| one.value != *value);
        (is_fixed && is_outside()).then_some(*value)
    }

    /// The parts of the given relations in which the schedule runs the iteration of leaf `a` after that of leaf `b`.
    pub(super) fn reversals(&self, given: &[Relation], a: usize, b: usize, text: Ordering) -> Vec<Relation> {
        let (first, second) = (&self.leaves[a], &self.leaves[b]);
        let (mut later, mut level) = (Vec::new(), Relation::default());
        for &ancestor in first.shared(second) {
            if let Ancestor::Loop(band) = ancestor
                && !band.is_whole
                && !self.is_one_strip(band)
            {
                later.push(level.clone().greater(&first.leaf.at[&band.var], &second.leaf.at[&band.var]));
            }
            level = level.inside(&self.nest.symbols, ancestor, [first.leaf, second.leaf]);
        }
        later.extend((text.is_gt() && !first.excludes(second)).then_some(level));
        unique(iproduct!(given, &later).filter_map(|(given, later)| given.both(later)))
    }

    /// Whether a loop over strips has one iteration: the nest is a single loop, which is no longer than a strip.
    fn is_one_strip(&self, band: &Band) -> bool {
        let (symbols, [only]) = (&self.nest.symbols, &self.nest.loops[..]) else { return false };
        let counter = Poly::from(symbols.counter(LoopId(0)));
        let is_plain = |placed: &Placed| {
            placed.bands().next().is_none_or(|first| std::ptr::eq(first, band) && placed.leaf.at[&band.var] == counter)
        };
        band.step > 1 && symbols.range(&(&only.last - &only.first)).high < band.step && self.leaves.iter().all(is_plain)
    }

    pub(super) fn is_empty(&self, relation: &Relation, tests: [&[Poly]; 2]) -> bool {
        relation.is_contradictory() || {
            let mut constraints = Constraints::of(&self.nest.symbols, tests[0]);
            tests[1].iter().for_each(|test| constraints.require(test, Side::Second));
            relation.add_to(&mut constraints);
            constraints.prove_empty(self.oracle.conditions.prover.budget)
        }
    }

    /// Whether two statements touch no element in common, one of them writing, in iterations that stand in a relation.
    pub fn never_meet(&mut self, x: &Statement, y: &Statement, relation: &Relation, proofs: Proofs) -> bool {
        if !may_conflict(x, y) || relation.is_contradictory() {
            return true;
        } else if x.is_exit() {
            return self.may_overtake(x, y, relation);
        }
        let tests = [&x.predicate.tests[..], &y.predicate.tests];
        if x.accesses().is_empty() {
            // The subscripts of a scalar are counters, and `errno` has none.
            let subscripts = x.scalar().map_or(LoopSet::NONE, |scalar| self.nest.scalars[scalar.0].private_to);
            return self.is_empty(&relation.clone().same(&self.nest.symbols, subscripts.iter()), tests);
        }
        iproduct!(sites(x), sites(y).collect_vec()).all(|(first, second)| {
            self.oracle.is_ruled_out(first, second, relation)
                || proofs == Proofs::AtAnyPrice
                    && (self.is_empty(relation, tests) || self.oracle.rule_out(first, second, relation))
        })
    }
}

/// Whether two statements use the same array, and one of them changes it, or the first is an exit ahead of the second.
fn may_conflict(x: &Statement, y: &Statement) -> bool {
    match (&x.action, &y.action) {
        // Writes of one and the same code may come in any order.
        (Action::Compute(_, Effect::Errno(a)), Action::Compute(_, Effect::Errno(b))) => a.is_none() || a != b,
        (Action::Exit(_), _) => y.must_wait_for_exits() || !y.accesses().is_empty(),
        _ if x.scalar().is_some() => x.scalar() == y.scalar() && (writes(x) || writes(y)),
        _ => !x.accesses().is_empty() && !y.accesses().is_empty() && (writes(x) || writes(y)),
    }
}
