//! Shapes an innermost loop with what the dependence test knows and LLVM would not find again: it jams
//! iterations of the loop around it, keeps elements in registers, and says whether its iterations are independent.

use super::Draft;
use super::tree::Context;
use crate::legality::{Pattern, sites};
use crate::model::{
    Action, CountedLoop, Dim, Effect, Heat, LoopId, LoopSet, Node, Place, Poly, Predicate, Statement, ValueId,
    extend_unique,
};
use crate::profitability::jam_factor;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// A statement of the body, and the statement of the run that it is a copy of, which the oracle can speak of.
#[derive(Clone)]
struct Item {
    own: Statement,
    original: Option<Statement>,
}

impl Item {
    fn writes(&self) -> bool {
        self.own.is_store() || self.own.is_visible()
    }

    fn touches(&self) -> bool {
        self.own.place().is_some() || self.own.is_visible()
    }
}

fn same_place(a: &Place, b: &Place) -> bool {
    match (a, b) {
        (Place::Memory(a), Place::Memory(b)) => a.same_bytes(b),
        _ => a == b,
    }
}

/// The loops around the body that stand still while it runs, as a pattern.
fn still(context: &Context, moving: &[LoopId]) -> Pattern {
    context.counters().iter().filter(|id| !moving.contains(id)).map(|id| (id, Equal)).collect()
}

fn with(pattern: &Pattern, more: &[(LoopId, Ordering)]) -> Pattern {
    [&pattern[..], more].concat()
}

fn runs_downwards(frame: &CountedLoop, items: &[Item]) -> bool {
    let accesses = items.iter().flat_map(|item| item.own.accesses());
    let slopes = accesses.filter_map(|access| access.address.offset.linear_in(frame.counter)?.0.as_constant());
    slopes.map(i128::signum).sum::<i128>() < 0
}

impl Draft<'_> {
    /// The loops for several iterations of `outer` at once, and for those left over, if that is legal and pays.
    pub(super) fn jam(
        &mut self,
        outer: &CountedLoop,
        inner: &CountedLoop,
        run: usize,
        body: &[Statement],
        context: &Context,
        asked: &Predicate,
    ) -> Option<Vec<Node>> {
        let symbols = &self.nest.symbols;
        let &[.., Dim::Counter(k), Dim::Counter(j)] = &context.dims[..] else { return None };
        let changed =
            self.schedule.orders[run].iter().copied().ne(self.runs[run].loops.iter().copied().map(Dim::Counter));
        let factor = jam_factor(self.nest, &self.nest.groups[run], k, j, self.target, self.options.force);
        // What the whole body asks would otherwise be tested between the two loops.
        let unconditional =
            !body.iter().any(|statement| statement.predicate.flags.iter().any(|flag| asked.flags.contains(flag)));
        let rectangular = !symbols.loops(&inner.first).contains(k) && !symbols.loops(&inner.last).contains(k);
        if !(self.options.jam && changed && context.heat.is_none() && factor > 1 && unconditional && rectangular) {
            return None;
        }
        let items = self.items(run, body.to_vec());
        let crossing = with(&still(context, &[k, j]), &[(k, Less), (j, Greater)]);
        let ordered_cell = |item: &Item| {
            let scalar = item.own.scalar().filter(|_| item.own.is_store()).map(|scalar| &self.scalars[scalar.0]);
            scalar.is_some_and(|scalar| {
                let private = [k, j].iter().any(|&id| scalar.private_to.contains(id));
                !private && [k, j].iter().any(|&id| !scalar.order_free_in.contains(id))
            })
        };
        let sets_errno = |item: &Item| matches!(item.own.action, Action::Compute(_, Effect::Errno(_)));
        if items.iter().any(ordered_cell)
            || items.iter().any(sets_errno)
            || items.iter().any(|a| items.iter().any(|b| self.memory_may_meet(a, b, &crossing)))
        {
            return None;
        }
        let (mut main, mut rest) = self.whole_steps(outer, factor);
        let cold = Context { heat: Some(Heat::Cold), ..context.clone() };
        for (frame, context, jam) in [(&mut main, context, Some((k, factor))), (&mut rest, &cold, None)] {
            let mut inner = inner.clone();
            self.fill_innermost(&mut inner, run, body.to_vec(), context, jam);
            frame.body = vec![Node::Loop(Box::new(inner))];
        }
        self.jammed = true;
        Some(self.those_that_run([main, rest]))
    }

    pub(super) fn fill_innermost(
        &mut self,
        frame: &mut CountedLoop,
        run: usize,
        body: Vec<Statement>,
        context: &Context,
        jam: Option<(LoopId, i128)>,
    ) {
        let own = frame.source;
        let mut items = self.items(run, body);
        if let Some((outer, factor)) = jam {
            items = (0..factor).flat_map(|ahead| self.shifted(&items, outer, ahead)).collect();
        }
        let across = still(context, &[own, jam.map_or(own, |(outer, _)| outer)]);
        let within = with(&across, &[(own, Equal)]);
        self.forward(&mut items, &within);
        self.keep_in_registers(frame, &mut items, &across);

        let carried = [Less, Greater].map(|ordering| with(&across, &[(own, ordering)]));
        let own_slot = |item: &Item| !matches!(item.own.place(), Some(Place::Slot(_, index)) if item.own.is_store() && !index.mentions(frame.counter));
        let in_memory: Vec<_> =
            items.iter().filter(|item| item.touches() && !matches!(item.own.place(), Some(Place::Scalar(_)))).collect();
        // The vectorizer takes a parallel loop to have no order within an iteration either when it groups accesses.
        frame.parallel = in_memory.iter().enumerate().all(|(at, a)| {
            own_slot(a)
                && a.own.place().is_some()
                && in_memory[at..].iter().all(|b| carried.iter().all(|pattern| !self.memory_may_meet(a, b, pattern)))
                && (!a.writes() || in_memory[at + 1..].iter().all(|b| !self.may_meet(a, b, &within)))
        });
        let symbols = &self.nest.symbols;
        let addresses = items
            .iter()
            .filter(|item| item.own.predicate.is_always() && !item.own.is_speculatable())
            .flat_map(|item| item.own.polys());
        let rows = addresses
            .flat_map(|poly| symbols.loads(&poly))
            .filter(|&var| symbols.varies(var) && !symbols.var_loops(var).contains(own));
        extend_unique(&mut frame.preloads, rows);

        frame.heat = context.heat.unwrap_or(match (self.nest.is_leaf(&self.nest.groups[run]), jam) {
            (true, None) => Heat::Hot,
            (true, Some(_)) => Heat::Warm,
            (false, _) => Heat::Cold,
        });
        frame.runs_downwards = frame.parallel && runs_downwards(frame, &items);
        let effective = items.iter().any(Item::writes);
        frame.body =
            effective.then(|| Node::Statements(items.into_iter().map(|item| item.own).collect())).into_iter().collect();
    }

    fn items(&self, run: usize, body: Vec<Statement>) -> Vec<Item> {
        let original =
            |own: &Statement| self.runs[run].statements.iter().find(|original| original.value == own.value).cloned();
        body.into_iter().map(|own| Item { original: original(&own), own }).collect()
    }

    /// The body for a later iteration of `outer`.
    fn shifted(&mut self, items: &[Item], outer: LoopId, ahead: i128) -> Vec<Item> {
        let symbols = &self.nest.symbols;
        let names: HashMap<_, _> = items.iter().map(|item| (item.own.value, self.fresh_value())).collect();
        let counter = symbols.counter(outer);
        let mut copy = items.to_vec();
        for Item { own, .. } in &mut copy {
            own.value = names[&own.value];
            own.rewrite(symbols, &|value| names.get(&value).copied().unwrap_or(value), &|var| {
                (var == counter).then(|| Poly::from(counter) + ahead)
            });
        }
        copy
    }

    /// Whether two statements may touch the same memory, one of them writing, in iterations that match the pattern.
    fn memory_may_meet(&mut self, a: &Item, b: &Item, pattern: &Pattern) -> bool {
        let (Some(a), Some(b)) = (&a.original, &b.original) else { return false };
        sites(a).any(|first| sites(b).any(|second| !self.oracle.is_ruled_out(first, second, pattern)))
    }

    /// The same for scalars too, where the pattern holds the innermost loop still or neither place moves with it.
    fn may_meet(&mut self, a: &Item, b: &Item, pattern: &Pattern) -> bool {
        let gap = |a: &Poly, b: &Poly| (a - b).as_constant();
        match (a.own.place(), b.own.place()) {
            (Some(Place::Slot(first, x)), Some(Place::Slot(second, y))) => {
                first == second && gap(x, y).is_none_or(|gap| gap == 0)
            }
            (Some(Place::Scalar(first)), Some(Place::Scalar(second))) => first == second,
            (Some(Place::Memory(x)), Some(Place::Memory(y)))
                if x.address.base == y.address.base && !self.nest.symbols.has_data(&x.address.sum()) =>
            {
                gap(&x.address.offset, &y.address.offset).map_or_else(
                    || self.memory_may_meet(a, b, pattern),
                    |gap| -i128::from(x.bytes) < gap && gap < y.bytes.into(),
                )
            }
            _ => self.memory_may_meet(a, b, pattern),
        }
    }

    fn is_same_element(&self, a: &Item, b: &Item) -> bool {
        a.own.place().zip(b.own.place()).is_some_and(|(a, b)| same_place(a, b))
            && self.nest.type_of(a.own.like) == self.nest.type_of(b.own.like)
    }

    /// Within one iteration, takes loads from what was just stored or loaded, and drops stores that change nothing
    /// or that nothing sees.
    fn forward(&mut self, items: &mut Vec<Item>, within: &Pattern) {
        let mut done: Vec<Item> = Vec::new();
        let mut roots: HashMap<ValueId, ValueId> = HashMap::default();
        for mut item in items.drain(..) {
            let (mut seen, mut useless) = (false, false);
            for at in (0..done.len()).rev().filter(|_| item.own.place().is_some()) {
                let earlier = &done[at];
                if self.is_same_element(earlier, &item) && item.own.predicate.implies(&earlier.own.predicate) {
                    let held = if let Action::Store(_, value) = earlier.own.action { value } else { earlier.own.value };
                    let root = |value| roots.get(&value).copied().unwrap_or(value);
                    match item.own.action {
                        Action::Store(_, value) if root(value) == root(held) => useless = true,
                        Action::Store(..)
                            if earlier.own.is_store()
                                && !seen
                                && earlier.own.predicate.implies(&item.own.predicate) =>
                        {
                            drop(done.remove(at))
                        }
                        Action::Store(..) => {}
                        _ => item.own.action = Action::Copy(held),
                    }
                    break;
                } else if earlier.touches()
                    && (earlier.writes() || item.writes())
                    && self.may_meet(earlier, &item, within)
                {
                    if earlier.writes() {
                        break;
                    }
                    seen = true;
                }
            }
            if let Action::Copy(value) = item.own.action {
                roots.insert(item.own.value, roots.get(&value).copied().unwrap_or(value));
                item.original = None;
            }
            done.extend((!useless).then_some(item));
        }
        *items = done;
    }

    /// Moves what does not change out of the loop, and keeps an element that only one address reaches in a scalar.
    fn keep_in_registers(&mut self, frame: &mut CountedLoop, items: &mut Vec<Item>, across: &Pattern) {
        let symbols = &self.nest.symbols;
        let mut varying: HashSet<_> = items.iter().map(|item| item.own.value).collect();
        let mut at = 0;
        while let Some(item) = items.get(at).cloned() {
            at += 1;
            let moves = |item: &Item| item.own.polys().iter().any(|poly| symbols.loops(poly).contains(frame.source));
            let stored = if let Action::Store(_, value) = item.own.action { Some(value) } else { None };
            let mut operands = item.own.uses(symbols);
            operands.iter().position(|&value| Some(value) == stored).map(|at| operands.remove(at));
            let calm =
                !matches!(item.own.action, Action::Compute(_, Effect::Errno(_) | Effect::Touches(_) | Effect::Pinned));
            if !calm
                || !item.own.predicate.is_always()
                || moves(&item)
                || operands.iter().any(|value| varying.contains(value))
            {
                continue;
            }
            let (twins, others): (Vec<_>, Vec<_>) =
                items.iter().filter(|other| other.touches()).partition(|other| self.is_same_element(&item, other));
            let written = twins.iter().any(|twin| twin.writes());
            let writer = twins.iter().find(|twin| twin.writes()).map_or(item.clone(), |&twin| twin.clone());
            let mut rivals = others.into_iter().filter(|other| item.touches() && (written || other.writes()));
            if rivals.any(|other| {
                if moves(other) {
                    self.memory_may_meet(&writer, other, across)
                        || other.own.scalar().is_some() && other.own.scalar() == item.own.scalar()
                } else {
                    self.may_meet(&writer, other, across)
                }
            }) {
                continue;
            }
            match item.own.place() {
                Some(Place::Scalar(_)) if written => {}
                Some(place) if written => {
                    if twins.iter().all(|twin| twin.own.predicate.is_always()) {
                        self.promote(frame, items, &item, place);
                    }
                }
                _ => {
                    at -= 1;
                    varying.remove(&item.own.value);
                    frame.before.push(items.remove(at).own);
                }
            }
        }
    }

    fn promote(&mut self, frame: &mut CountedLoop, items: &mut [Item], model: &Item, place: &Place) {
        let scalar = Place::Scalar(self.new_scalar(model.own.like, LoopSet::NONE));
        for (list, from, to) in [(&mut frame.before, place, &scalar), (&mut frame.after, &scalar, place)] {
            let value = self.fresh_value();
            list.push(Statement { value, action: Action::Load(from.clone()), ..model.own.clone() });
            list.push(Statement {
                value: self.fresh_value(),
                action: Action::Store(to.clone(), value),
                ..model.own.clone()
            });
        }
        for item in items.iter_mut().filter(|item| self.is_same_element(model, item)) {
            item.own.place_mut().into_iter().for_each(|place| *place = scalar.clone());
            item.original = None;
        }
    }
}
