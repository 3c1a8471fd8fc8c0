//! Emits the loops and branches of a copy.

use super::flow::{Branch, Repeat};
use super::spare_lanes::Vectorizing;
use super::{Emitter, hints};
use crate::llvm::Value;
use crate::model::{Block, CountedLoop, Heat, Node, Predicate};

/// LLVM unrolls no loop with a branch and a division in full if it is longer than this.
pub const LONGEST_UNROLLED: i128 = 128;

impl Emitter<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Block(block) => self.block(block),
                Node::Loop(counted) => self.counted_loop(counted, |emitter| emitter.nodes(&counted.body)),
                Node::If { setup, when, yes, no } => self.scoped(|emitter| {
                    emitter.statements(setup);
                    let holds = emitter.settled(when);
                    emitter.either(holds, yes, no);
                }),
                Node::Census { census, when, quorum, yes, no } => self.by_census(census, when, *quorum, [yes, no]),
            }
        }
    }

    fn block(&mut self, block: &Block) {
        // The copies of an unrolled statement define one value again and again.
        let symbols = &self.nest.symbols;
        self.scope.numbers.retain(|poly, _| !symbols.has_data(poly));
        self.hints.drops_tags = block.writes_back;
        match &block.lanes {
            Some(lanes) => self.vector_block(lanes, &block.statements),
            None => {
                self.words = self.words(&block.statements);
                self.statements(&block.statements);
                self.words.clear();
            }
        }
        self.hints.drops_tags = false;
    }

    pub(super) fn either(&mut self, condition: Value, yes: &[Node], no: &[Node]) {
        let (gate, [without_yes, without_no]) = self.gate(condition, [yes, no]);
        let (builder, mut branch) = (self.builder, Branch::open(self.builder, gate));
        let mut side = |nodes: &[Node], skipped: Option<Value>| {
            self.scoped(|emitter| {
                emitter.scope.skipped = skipped;
                emitter.nodes(nodes);
            });
        };
        side(yes, without_yes);
        if !no.is_empty() {
            branch.otherwise(builder);
            side(no, without_no);
        }
        branch.close(builder);
    }

    /// A predicate that is tested ahead of its statements. Where none of them runs, its flags may be poison.
    pub(super) fn settled(&mut self, when: &Predicate) -> Value {
        let holds = self.holds(when);
        if when.flags.is_empty() { holds } else { self.builder.freeze(holds) }
    }

    pub(super) fn counted_loop(&mut self, counted: &CountedLoop, body: impl FnOnce(&mut Self)) {
        self.note_choices(counted);
        let (builder, source) = (self.builder, self.origin.loops[counted.source.index()]);
        let location = hints::loop_location(builder.function, source);
        builder.set_location(location);
        let (first, last) = (self.number(&counted.first), self.number(&counted.last));
        self.scoped(|emitter| {
            for &var in &counted.preloads {
                emitter.loaded(var);
            }
            let (starts, slots) = (emitter.starts(counted), emitter.slot_starts(counted));
            let is_plain = starts.is_empty() && slots.is_empty();
            let (from, to) = if is_plain { (first, last) } else { (emitter.constant(0), emitter.last_count(counted)) };
            let repeat = Repeat::open(builder, from, c"counter");
            if is_plain {
                let value = if counted.holds_loops() { emitter.opaque(repeat.counter) } else { repeat.counter };
                emitter.bind(counted.counter, value);
            } else {
                emitter.bind(counted.counter, builder.add_no_wrap(first, repeat.counter));
                emitter.scope.starts = Some((starts, repeat.counter));
                emitter.scope.slot_starts = Some((slots, repeat.counter));
            }
            emitter.hints.open(counted.var);
            let symbols = &emitter.nest.symbols;
            let is_long = symbols.loops(&counted.last).is_empty()
                && (&counted.last - &counted.first).as_constant().is_none_or(|last| last >= LONGEST_UNROLLED);
            emitter.hints.may_be_short.retain(|&other| other != counted.var);
            emitter.hints.may_be_short.extend((!is_long).then_some(counted.var));
            emitter.hints.group = counted.parallel.then(|| builder.function.access_group());
            emitter.load_columns(counted);
            let vectorizing =
                if emitter.would_gather(counted) { Vectorizing::Never } else { emitter.vectorizing(counted) };
            let is_in_lanes = counted.parallel
                && counted.step == 1
                && !matches!(counted.heat, Heat::Scalar | Heat::Cold)
                && vectorizing != Vectorizing::Never;
            emitter.scope.in_lanes = is_in_lanes.then_some(counted.counter);
            body(emitter);
            builder.set_location(location);
            let back_edge = repeat.close(builder, to, counted.step as i64);
            match emitter.setting.is_planned_again {
                true => hints::locate(builder.function, back_edge, source),
                false => emitter.hints.describe(builder.function, back_edge, counted, vectorizing, source),
            }
            emitter.hints.close();
            emitter.test_pending_exits();
        });
    }
}
