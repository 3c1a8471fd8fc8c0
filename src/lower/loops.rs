//! Loops and choices: rolled, unrolled or in a vector.

use super::bounds::Bounds;
use super::{Context, Level, Lowering, only_if, tests};
use crate::model::{
    Action, Band, Choice, Condition, CountedLoop, Effect, Heat, LONG_LOOP, Lanes, Mode, Node, Place, Poly, Predicate,
    Statement, Tree, ValueId, blocks, placed, unique,
};
use crate::solver::domain;
use rustc_hash::FxHashMap as HashMap;

/// The paths to one value that LLVM's vectorizer walks in no time.
const MOST_PATHS: u32 = 1 << 12;

impl<'v> Lowering<'v> {
    pub(super) fn band(&mut self, band: &'v Band, context: &Context<'v>) -> Option<Vec<Node>> {
        let strip = self.short_strip_around(band, context).cloned();
        if let (Mode::Unrolled, Some(strip)) = (band.mode, &strip) {
            let mut nodes = Vec::new();
            for offset in (0..strip.band.step).step_by(band.step as usize) {
                let mut inside = context.clone();
                inside.levels.push(Level { band, value: &strip.value + offset, aligned_to: Some(strip.band.var) });
                nodes.extend(self.nodes(&band.body, &inside)?);
            }
            let (before, after, _) = self.hold(band, &mut nodes, context);
            return Some([before, nodes, after].concat());
        }
        let Some(bounds) = self.bounds(band, context) else { return self.never_runs(band, context).then(Vec::new) };
        let (setup, flags) = self.flags_ahead(band, context);
        let when = Predicate { tests: bounds.when.clone(), flags };
        let context = &context.knowing(&when);
        self.does_skipped_work |= self.counts_skipped_iterations(band, &bounds, context);
        let vector =
            strip.filter(|_| band.mode == Mode::Vector).and_then(|strip| self.vector(band, &bounds, &strip, context));
        let yes = match (vector, &band.body[..]) {
            (Some(nodes), _) => nodes,
            (None, [Tree::Choice(choice)]) if self.splits(band, choice, context) => {
                self.split(band, &bounds, choice, context)?
            }
            _ => self.rolled(band, &bounds, &band.body, context)?,
        };
        Some(if when.is_always() || yes.is_empty() { yes } else { vec![Node::If { setup, when, yes, no: Vec::new() }] })
    }

    pub(super) fn choice(&mut self, choice: &'v Choice, context: &Context<'v>) -> Option<Vec<Node>> {
        if let Condition::Mostly(flags, masks_from) = &choice.when {
            return self.by_census(choice, flags, *masks_from, context);
        }
        let when = tests(self.unknown(choice.when.tests().iter().map(|test| self.ground(test, context)), context));
        if when.is_always() {
            return self.nodes(&choice.yes, context);
        } else if when.tests.iter().any(|test| !self.is_at_hand(test, context) || self.is_known(&(-test - 1), context))
        {
            return self.nodes(&choice.no, context);
        }
        // Of a short loop or a triangle, much is left over.
        let other = Context { heat: context.heat.or(Some(Heat::Warm)), ..context.clone() };
        let (yes, no) = (self.nodes(&choice.yes, &context.knowing(&when))?, self.nodes(&choice.no, &other)?);
        Some(vec![Node::If { setup: Vec::new(), when, yes, no }])
    }

    /// Whether each test of a loop's only choice holds from some iteration on, or up to one.
    fn splits(&self, band: &Band, choice: &Choice, context: &Context) -> bool {
        let counter = self.nest.symbols.counter(band.var);
        let tests = choice.when.tests();
        band.step == 1
            && !tests.is_empty()
            && tests
                .iter()
                .map(|test| self.ground(test, context))
                .all(|test| domain::slope(&test, counter) != 0 && self.is_at_hand(&test, context))
    }

    /// A loop for the iterations in which a choice holds, and one each for those before and behind them.
    fn split(&mut self, band: &'v Band, all: &Bounds, choice: &'v Choice, context: &Context<'v>) -> Option<Vec<Node>> {
        let symbols = &self.nest.symbols;
        let asked = choice.when.tests().iter().map(|test| self.ground(test, context));
        let asked = self.unknown(asked, &context.knowing(&tests(all.inside.clone())));
        let (lower, upper) = domain::bounds(symbols, &asked, symbols.counter(band.var));
        let (has_before, has_behind) = (!lower.is_empty(), !upper.is_empty());
        let start = lower.into_iter().fold(all.first.clone(), |a, b| symbols.max(a, b));
        let end = upper.into_iter().fold(all.last.clone(), |a, b| symbols.min(a, b));
        let cold = Context { heat: Some(Heat::Cold), ..context.clone() };
        let part = |first, last, inside| Bounds { when: Vec::new(), first, last, inside };
        let before = part(all.first.clone(), symbols.min(all.last.clone(), &start - 1), all.inside.clone());
        let behind = part(symbols.max(start.clone(), &end + 1), all.last.clone(), all.inside.clone());
        let mut nodes = if has_before { self.rolled(band, &before, &choice.no, &cold)? } else { Vec::new() };
        let chosen = self.narrowed(band, part(start, end, [&all.inside[..], &asked].concat()), &choice.yes, context);
        let within = self.rolled(band, &chosen, &choice.yes, &context.knowing(&tests(chosen.when.clone())))?;
        nodes.extend(only_if(chosen.when, within));
        nodes.extend(if has_behind { self.rolled(band, &behind, &choice.no, &cold)? } else { Vec::new() });
        Some(nodes)
    }

    pub(super) fn frame(&self, band: &Band, first: Poly, last: Poly, body: Vec<Node>) -> CountedLoop {
        CountedLoop {
            source: band.source,
            keeps_pragmas: band.step == 1,
            var: band.var,
            counter: self.nest.symbols.counter(band.var),
            first,
            last,
            step: band.step,
            preloads: Vec::new(),
            transposed: Vec::new(),
            body,
            parallel: false,
            runs_downwards: false,
            heat: Heat::Warm,
        }
    }

    /// The tests that a range is not empty, as far as they are open.
    fn is_filled(&self, bounds: &Bounds, context: &Context) -> Option<Vec<Poly>> {
        let length = &bounds.last - &bounds.first;
        (!length.is_lost()).then(|| self.unknown(self.nest.symbols.conjuncts(&length), context))
    }

    fn rolled(
        &mut self,
        band: &'v Band,
        bounds: &Bounds,
        body: &'v [Tree],
        context: &Context<'v>,
    ) -> Option<Vec<Node>> {
        // Strips within a strip start where that one does, so that all leaves see the same ones.
        let outer = self.strip_around(band, context).filter(|outer| band.step > 1 && outer.band.step % band.step == 0);
        let clipped = outer.map(|outer| self.clipped(band, bounds, outer, context));
        let (symbols, bounds) = (&self.nest.symbols, clipped.as_ref().unwrap_or(bounds));
        let (counter, mut first, mut known) = (symbols.counter(band.var), bounds.first.clone(), bounds.inside.clone());
        let filled = self.is_filled(bounds, context)?;
        if let Some(Level { band: outer, value: start, .. }) = outer {
            let aligned = start + symbols.div(&(&first - start), &band.step.into()) * band.step;
            known.retain(|test| aligned == first || domain::slope(test, counter) < 0);
            known.extend([-start + counter, start + (outer.step - band.step) - counter]);
            first = aligned;
        }
        let mut inside = context.knowing(&tests([filled.clone(), known].concat()));
        inside.levels.push(Level { band, value: counter.into(), aligned_to: outer.map(|outer| outer.band.var) });
        let mut body = self.nodes(body, &inside)?;
        if body.is_empty() || first.is_lost() {
            return body.is_empty().then_some(body);
        }
        self.unmask_shared_loads(band, (&first, &bounds.last), &mut body, context);
        let (before, after, is_complete) = self.hold(band, &mut body, context);
        let mut frame = self.frame(band, first, bounds.last.clone(), body);
        if !self.is_final {
            return Some(only_if(filled, [before, vec![Node::Loop(Box::new(frame))], after].concat()));
        } else if frame.is_innermost() {
            self.describe_innermost(&mut frame, band, is_complete, context);
        }
        let parts = match self.with_unit_strides(&frame, context).filter(|_| context.heat.is_none()) {
            Some((dense, when)) => {
                let no = vec![Node::Loop(Box::new(CountedLoop { heat: frame.heat.without_vectors(), ..frame }))];
                vec![Node::If { setup: Vec::new(), when: tests(when), yes: self.in_parts(dense), no }]
            }
            None => self.in_parts(frame),
        };
        Some(only_if(filled, [before, parts, after].concat()))
    }

    /// A loop, or simpler ones in its place.
    fn in_parts(&self, frame: CountedLoop) -> Vec<Node> {
        let parts = self.unswitched(&frame).map(|node| vec![node]).or_else(|| self.without_clamps(&frame));
        parts.or_else(|| self.transposing(&frame)).unwrap_or_else(|| vec![Node::Loop(Box::new(frame))])
    }

    fn describe_innermost(&self, frame: &mut CountedLoop, band: &Band, holds_all: bool, context: &Context) {
        let (symbols, below) = (&self.nest.symbols, placed(&band.body));
        let statements = || blocks(&frame.body).flat_map(|block| &block.statements);
        // The verdict speaks of elements. A buffer inside the loop uses one slot for several.
        let reuses_slots = below.iter().flat_map(|placed| &placed.path).any(|ancestor| match ancestor {
            crate::model::Ancestor::Buffer(buffer) => !buffer.axes.is_empty(),
            _ => false,
        });
        let is_written_out = below.iter().flat_map(|placed| placed.bands()).any(|inner| inner.mode != Mode::Serial);
        frame.parallel = band.independent && holds_all && !reuses_slots && self.holds_all_inside(&frame.body, &below);
        let slopes = statements()
            .flat_map(Statement::accesses)
            .filter_map(|access| access.address.offset.linear_in(frame.counter)?.0.as_constant());
        frame.runs_downwards = frame.parallel && slopes.map(i128::signum).sum::<i128>() < 0;

        let certain = statements().filter(|statement| statement.predicate.is_always() && !statement.is_speculatable());
        let rows = certain.flat_map(Statement::polys).flat_map(|poly| symbols.loads(&poly));
        frame.preloads = unique(
            rows.filter(|&var| symbols.varies(var) && symbols.var_loops(var).without(context.bound()).is_empty()),
        );

        let is_hot = below.iter().any(|placed| self.nest.is_leaf(&self.groups[placed.leaf.group]));
        let has_vectors = blocks(&frame.body).any(|block| block.lanes.is_some());
        let is_short = || {
            let lengths = symbols.conjuncts(&(&frame.last - &frame.first + 1 - LONG_LOOP));
            lengths.iter().any(|is_long| self.is_known(&(-is_long - 1), context))
        };
        frame.heat = match context.heat {
            _ if self.is_tangled(frame) => Heat::Cold,
            Some(Heat::Warm) if !frame.parallel || !is_hot || has_vectors || is_short() => Heat::Cold,
            Some(heat) if band.mode == Mode::Serial => heat,
            _ if band.mode != Mode::Serial || has_vectors => Heat::Cold,
            _ if is_hot && !is_written_out => Heat::Hot,
            _ => Heat::Warm,
        };
    }

    /// Whether a value that is the same in all iterations is reached on very many paths. LLVM's vectorizer walks each.
    fn is_tangled(&self, frame: &CountedLoop) -> bool {
        let (symbols, mut paths) = (&self.nest.symbols, HashMap::<ValueId, Option<u32>>::default());
        let mut statements = blocks(&frame.body).flat_map(|block| &block.statements);
        statements.any(|statement| {
            let varies = statement.polys().iter().any(|poly| symbols.loops(poly).contains(frame.var));
            let operands = statement.uses(symbols);
            let count = operands.iter().filter_map(|value| paths.get(value).copied()).sum::<Option<u32>>();
            let count = count.filter(|_| !varies).map(|count| count.max(1));
            paths.insert(statement.value, count);
            count.is_some_and(|count| count > MOST_PATHS)
        })
    }

    /// Whether the unrolled loops in a body left no access in memory that they were to hold: no two are at one address.
    fn holds_all_inside(&self, body: &[Node], below: &[crate::model::Placed]) -> bool {
        let held: Vec<_> = below.iter().flat_map(|placed| placed.bands()).flat_map(|inner| &inner.held).collect();
        let is_straight = blocks(body).count() == body.len();
        let statements =
            blocks(body).flat_map(|block| block.statements.iter().map(move |statement| (block, statement)));
        let mut stores = statements.filter(|(_, statement)| held.contains(&&statement.value) && statement.is_store());
        held.is_empty()
            || is_straight
                && stores.all(|(block, store)| block.writes_back || matches!(store.place(), Some(Place::Scalar(_))))
    }

    /// The iterations of a strip as one vector, if its statements are straight-line code on plain types.
    fn vector(&mut self, band: &'v Band, bounds: &Bounds, strip: &Level, context: &Context<'v>) -> Option<Vec<Node>> {
        let (symbols, filled) = (&self.nest.symbols, self.is_filled(bounds, context)?);
        let (counter, width) = (symbols.counter(band.var), strip.band.step);
        let ahead = &strip.value - &bounds.first;
        let is_aligned = ahead.is_zero() || self.is_known(&ahead, context) && self.is_known(&-&ahead, context);
        let first = if is_aligned { &strip.value } else { &bounds.first };
        let value = first + counter;
        let known = bounds.inside.iter().map(|test| symbols.substitute(test, counter, &value));
        let mut inside = context.knowing(&tests(filled.iter().cloned().chain(known).collect()));
        let count = &bounds.last - first + 1;
        self.is_known(&(-&count + width), context).then_some(())?;
        let count = if self.is_known(&(&count - width), context) { width.into() } else { count };
        inside.levels.push(Level { band, value, aligned_to: None });
        let mut nodes = self.nodes(&band.body, &inside)?;
        let moves = |poly: &Poly| symbols.loops(poly).contains(band.var);
        let is_even = |test: &Poly| !symbols.has_entries_of(test, band.var);
        let fits = |statement: &Statement| {
            let polys = statement.polys();
            // A computation runs in all lanes, with harmless operands where its condition fails.
            let is_pure = matches!(
                statement.action,
                Action::Compute(_, Effect::None { .. } | Effect::Root)
                    | Action::Choose { .. }
                    | Action::Combine(..)
                    | Action::Copy(_)
            );
            (statement.predicate.is_always() || is_pure && statement.predicate.tests.iter().all(is_even))
                && self.nest.type_of(statement.like).is_element
                && !statement.has_data(symbols)
                && match &statement.action {
                    Action::Compute(_, effect) => matches!(effect, Effect::None { .. } | Effect::Pinned | Effect::Root),
                    Action::Store(..) => polys.iter().any(moves),
                    Action::Choose { when, .. } => when.tests.iter().all(is_even),
                    Action::Pointer(_) | Action::OneOf(..) | Action::Exit(_) => false,
                    Action::Index(_) | Action::Copy(_) | Action::Load(_) | Action::Combine(..) => true,
                }
        };
        for node in &mut nodes {
            let Node::Block(block) = node else { return None };
            block.statements.iter().all(fits).then_some(())?;
            block.lanes = Some(Lanes { counter, width, count: count.clone(), is_aligned });
        }
        Some(only_if(filled, nodes))
    }
}
