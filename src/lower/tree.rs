//! Builds the loops of a schedule. A loop's bounds are the projection of what all statements in it ask.

use super::Draft;
use crate::model::{
    Action, CountedLoop, Dim, Flag, Heat, LoopId, LoopSet, Node, Place, Poly, Predicate, Statement, Symbol, ValueId,
    extend_unique, unique,
};
use crate::solver::domain;

/// A sunk loop skips the iterations that its condition rules out one at a time. With fewer than one in so many
/// left, the written order is faster.
const SPARSE: i128 = 4;

const UNROLLED_STRIP: i128 = 8;

/// What holds at a place in the tree.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub dims: Vec<Dim>,
    pub known: Predicate,
    /// The flags that are known to hold often enough.
    pub counted: Vec<Flag>,
    pub heat: Option<Heat>,
}

impl Context {
    pub fn counters(&self) -> LoopSet {
        LoopSet::of(self.dims.iter().filter_map(|dim| if let Dim::Counter(id) = dim { Some(*id) } else { None }))
    }
}

/// A run and its order.
type Item = (usize, Vec<Dim>);

impl Draft<'_> {
    pub(super) fn tree(&mut self) -> Option<Vec<Node>> {
        let items: Vec<_> =
            self.filled_runs().into_iter().map(|run| (run, self.schedule.orders[run].clone())).collect();
        let linear = |fact: &&Poly| fact.leading().0.vars().len() == 1 && fact.constant_term().abs() < 1 << 30;
        let tests = self.oracle.conditions.prover.facts().iter().filter(linear).cloned().collect();
        self.nodes(&items, &Context { known: Predicate { tests, flags: Vec::new() }, ..Context::default() })
    }

    fn nodes(&mut self, items: &[Item], context: &Context) -> Option<Vec<Node>> {
        let depth = context.dims.len();
        let mut nodes = Vec::new();
        for group in items.chunk_by(|a, b| a.1.get(depth).is_some() && a.1.get(depth) == b.1.get(depth)) {
            if group[0].1.len() == depth {
                nodes.push(Node::Statements(self.statements(group[0].0, context)));
            } else {
                nodes.extend(self.guarded_loop(group, context)?);
            }
        }
        Some(nodes)
    }

    fn is_known(&self, test: &Poly, context: &Context) -> bool {
        domain::implies(&self.nest.symbols, &context.known.tests, test, self.oracle.conditions.prover.budget)
    }

    fn runs_at_all(&self, first: &Poly, last: &Poly, context: &Context) -> bool {
        self.nest.symbols.conjuncts(&(last - first)).iter().all(|test| self.is_known(test, context))
    }

    /// The loops around the run that computes a flag, unless that run is in the group.
    fn flag_loops(&self, flag: Flag, group: &[Item]) -> Option<LoopSet> {
        let inside =
            group.iter().flat_map(|(run, _)| &self.runs[*run].statements).any(|statement| statement.value == flag.0);
        (!inside).then(|| self.carriers.get(&flag.0).map_or(LoopSet::NONE, |scalar| self.scalars[scalar.0].private_to))
    }

    fn fetch_flags(&self, when: &Predicate) -> Vec<Statement> {
        when.flags.iter().filter_map(|flag| self.fetch(flag.0)).collect()
    }

    /// The group's loop, behind whatever can be decided before it starts.
    fn guarded_loop(&mut self, group: &[Item], context: &Context) -> Option<Vec<Node>> {
        let symbols = &self.nest.symbols;
        let asked = Predicate::common(
            group.iter().flat_map(|(run, _)| &self.runs[*run].statements).map(|statement| &statement.predicate),
        );
        let (mut when, bound) = (asked.beyond(&context.known), context.counters());
        // If the loops further in are empty, the original may never have started this one, however long it is.
        when.tests = domain::project(symbols, &asked.tests, domain::counters(symbols, &asked.tests).without(bound));
        when.tests.retain(|test| !self.is_known(test, context));
        when.flags.retain(|&flag| self.flag_loops(flag, group).is_some_and(|loops| loops.without(bound).is_empty()));
        let context = Context { known: context.known.and(&when), ..context.clone() };
        let body = match self.census(group, &asked, &context) {
            Some((id, flags)) => vec![self.either(group, &asked, id, flags, &context)?],
            None => self.counted_loop(group, &asked, &context)?,
        };
        Some(if when.is_always() { body } else { vec![Node::If { setup: self.fetch_flags(&when), when, body }] })
    }

    /// A loop further in whose iterations decide whether the group's loop runs at all, and the flags that say so.
    fn census(&self, group: &[Item], asked: &Predicate, context: &Context) -> Option<(LoopId, Vec<Flag>)> {
        let Dim::Counter(own) = group[0].1[context.dims.len()] else { return None };
        let open =
            asked.flags.iter().filter(|flag| !context.known.flags.contains(flag) && !context.counted.contains(flag));
        let open = open.filter_map(|&flag| Some((flag, self.flag_loops(flag, group)?.without(context.counters()))));
        let open: Vec<_> = open.filter(|(_, loops)| loops.len() == 1 && !loops.contains(own)).collect();
        let loops = open.first()?.1;
        Some((loops.iter().next()?, open.iter().filter(|(_, other)| *other == loops).map(|(flag, _)| *flag).collect()))
    }

    fn either(
        &mut self,
        group: &[Item],
        asked: &Predicate,
        id: LoopId,
        flags: Vec<Flag>,
        context: &Context,
    ) -> Option<Node> {
        let when = Predicate { tests: Vec::new(), flags };
        let mut census = self.frame(Dim::Counter(id), asked, context)?.0;
        (census.body, census.keeps_pragmas, census.heat) =
            (vec![Node::Statements(self.fetch_flags(&when))], false, Heat::Warm);
        let dense = Context { counted: [&context.counted[..], &when.flags].concat(), ..context.clone() };
        let as_written = |(run, order): &Item| {
            let (outer, inner) = order.split_at(context.dims.len());
            let own = self.runs[*run]
                .loops
                .iter()
                .flat_map(|&id| [Dim::Strip(id), Dim::Counter(id)])
                .filter(|dim| inner.contains(dim));
            (*run, outer.iter().copied().chain(own).collect())
        };
        let sparse: Vec<Item> = group.iter().map(as_written).collect();
        let sparse = self.nodes(&sparse, &Context { heat: Some(Heat::Cold), ..context.clone() })?;
        Some(Node::Either {
            census: Box::new(census),
            when,
            one_in: SPARSE,
            dense: self.guarded_loop(group, &dense)?,
            sparse,
        })
    }

    /// A loop with its bounds and no body yet, and what holds inside it.
    fn frame(&self, dim: Dim, asked: &Predicate, context: &Context) -> Option<(CountedLoop, Context)> {
        let symbols = &self.nest.symbols;
        let (Dim::Counter(id) | Dim::Strip(id)) = dim;
        let (counter, strip) = (symbols.counter(id), symbols.var(Symbol::Strip(id)));
        let away = domain::counters(symbols, &asked.tests).without(context.counters() | LoopSet::of([id]));
        let mut tests = domain::project(symbols, &asked.tests, away);
        tests.retain(|test| domain::slope(test, counter) != 0);
        if context.dims.contains(&Dim::Strip(id)) {
            let offset = Poly::from(counter) - strip;
            tests.splice(0..0, [-&offset + (self.schedule.strips[&id] - 1), offset]);
        }
        let (first, last) =
            domain::range(symbols, &tests, id, &context.known.tests, self.oracle.conditions.prover.budget)?;
        let (own, step) = if dim == Dim::Strip(id) { (strip, self.schedule.strips[&id]) } else { (counter, 1) };
        let mut inside = context.clone();
        inside.dims.push(dim);
        extend_unique(&mut inside.known.tests, tests.iter().map(|test| symbols.substitute(test, counter, &own.into())));
        let (preloads, before, after, body) = Default::default();
        let frame = CountedLoop {
            may_be_empty: !self.runs_at_all(&first, &last, context),
            source: id,
            keeps_pragmas: own == counter,
            counter: own,
            first,
            last,
            step,
            preloads,
            before,
            after,
            body,
            parallel: false,
            runs_downwards: false,
            heat: Heat::Warm,
        };
        Some((frame, inside))
    }

    fn counted_loop(&mut self, group: &[Item], asked: &Predicate, context: &Context) -> Option<Vec<Node>> {
        let depth = context.dims.len();
        let (mut frame, inside) = self.frame(group[0].1[depth], asked, context)?;
        match group {
            // Full strips as short as this get a constant trip count, so that LLVM unrolls them.
            [(_, order)]
                if order.last() == Some(&Dim::Counter(frame.source))
                    && (2..=UNROLLED_STRIP).contains(&frame.step)
                    && self.slotted.is_empty()
                    && self.is_rectangular(asked, frame.source) =>
            {
                let (mut full, mut rest) = self.whole_steps(&frame, frame.step);
                let mut roomy = inside.clone();
                extend_unique(&mut roomy.known.tests, self.nest.symbols.conjuncts(&(&full.last - frame.counter)));
                full.body = self.nodes(group, &roomy)?;
                rest.body = self.nodes(group, &Context { heat: Some(Heat::Cold), ..inside })?;
                return Some(self.those_that_run([full, rest]));
            }
            [(run, order)] if order.len() == depth + 1 => {
                let body = self.statements(*run, &inside);
                self.fill_innermost(&mut frame, *run, body, &inside, None);
            }
            [(run, order)] if order.len() == depth + 2 => {
                let (inner, innermost) = self.frame(order[depth + 1], asked, &inside)?;
                let body = self.statements(*run, &innermost);
                if let Some(jammed) = self.jam(&frame, &inner, *run, &body, &innermost, asked) {
                    return Some(jammed);
                }
                frame.body = self.nodes(group, &inside)?;
            }
            _ => frame.body = self.nodes(group, &inside)?,
        }
        Some(vec![Node::Loop(Box::new(frame))])
    }

    /// Whether a loop's bounds and those of the others leave each other alone.
    fn is_rectangular(&self, asked: &Predicate, id: LoopId) -> bool {
        asked
            .tests
            .iter()
            .map(|test| self.nest.symbols.loops(test))
            .all(|loops| !loops.contains(id) || loops.len() == 1)
    }

    /// Splits a loop into one that takes `length` iterations at a time, and one for those left over.
    pub(super) fn whole_steps(&self, frame: &CountedLoop, length: i128) -> (CountedLoop, CountedLoop) {
        let symbols = &self.nest.symbols;
        let count = &frame.last - &frame.first + 1;
        let count = if frame.may_be_empty { symbols.max(count, Poly::ZERO) } else { count };
        let first_left = &frame.first + symbols.div(&count, &length.into()) * length;
        (
            CountedLoop { last: &frame.last - (length - 1), step: length, may_be_empty: true, ..frame.clone() },
            CountedLoop { first: first_left, heat: Heat::Cold, may_be_empty: true, ..frame.clone() },
        )
    }

    pub(super) fn those_that_run(&self, frames: [CountedLoop; 2]) -> Vec<Node> {
        let may_run = |frame: &CountedLoop| self.nest.symbols.range(&(&frame.last - &frame.first)).high >= 0;
        frames.into_iter().filter(may_run).map(|frame| Node::Loop(Box::new(frame))).collect()
    }

    /// A run's statements with what is left of their predicates, and with the traffic to and from other runs.
    fn statements(&mut self, run: usize, context: &Context) -> Vec<Statement> {
        let mut own = self.runs[run].statements.clone();
        let mut known = context.known.clone();
        let tests = unique(own.iter().flat_map(|statement| statement.predicate.beyond(&context.known).tests));
        known.tests.extend(tests.into_iter().filter(|test| self.is_known(test, context)));
        own.iter_mut().for_each(|statement| statement.predicate = statement.predicate.beyond(&known));

        let defined: Vec<ValueId> = own.iter().map(|statement| statement.value).collect();
        let used = unique(own.iter().flat_map(|statement| statement.uses(&self.nest.symbols)));
        let mut all: Vec<_> =
            used.into_iter().filter(|value| !defined.contains(value)).filter_map(|value| self.fetch(value)).collect();
        for mut statement in own {
            if let Some(scalar) = statement.scalar() {
                statement.place_mut().into_iter().for_each(|place| *place = self.place_of(scalar));
            }
            match statement.action.clone() {
                // Storing the old value back costs less than a branch, and vectorizes.
                Action::Store(place @ (Place::Slot(..) | Place::Scalar(_)), yes)
                    if !statement.predicate.is_always() =>
                {
                    let when = std::mem::take(&mut statement.predicate);
                    let (no, new) = (self.fresh_value(), self.fresh_value());
                    all.push(Statement { value: no, action: Action::Load(place.clone()), ..statement.clone() });
                    all.push(Statement { value: new, action: Action::Choose { when, yes, no }, ..statement.clone() });
                    all.push(Statement { action: Action::Store(place, new), ..statement });
                }
                _ => all.push(statement),
            }
        }
        for value in defined {
            if let Some(Statement { action: Action::Load(place), like, source, predicate, .. }) = self.fetch(value) {
                all.push(Statement {
                    value: self.fresh_value(),
                    like,
                    source,
                    predicate,
                    action: Action::Store(place, value),
                });
            }
        }
        all
    }
}
