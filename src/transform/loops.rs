//! Emits the loops and branches of a copy.

use super::flow::{Branch, Repeat};
use super::{Emitter, hints};
use crate::llvm::{IntPredicate, Opcode, Value};
use crate::model::{CountedLoop, Node, Predicate};

impl Emitter<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        let builder = self.builder;
        for node in nodes {
            match node {
                Node::Statements(statements) => self.statements(statements),
                Node::Loop(own) => self.counted_loop(own, |emitter| emitter.nodes(&own.body)),
                Node::If { setup, when, body } => self.scoped(|emitter| {
                    emitter.statements(setup);
                    let branch = Branch::open(builder, emitter.settled(when));
                    emitter.nodes(body);
                    branch.close(builder);
                }),
                Node::Either { census, when, one_in, dense, sparse } => {
                    let is_dense = self.is_dense(census, when, *one_in);
                    for (condition, body) in [(is_dense, dense), (builder.not(is_dense), sparse)] {
                        let branch = Branch::open(builder, condition);
                        self.scoped(|emitter| emitter.nodes(body));
                        branch.close(builder);
                    }
                }
            }
        }
    }

    /// A predicate that is tested ahead of its statements. Where none of them runs, its flags may be poison.
    fn settled(&mut self, when: &Predicate) -> Value {
        let holds = self.holds(when);
        self.builder.freeze(holds)
    }

    fn is_dense(&mut self, census: &CountedLoop, when: &Predicate, one_in: i128) -> Value {
        let (builder, index) = (self.builder, self.index_type());
        let balance = builder.variable(index);
        builder.store(self.constant(0), balance);
        self.counted_loop(census, |emitter| {
            emitter.nodes(&census.body);
            let vote = builder.select(emitter.settled(when), emitter.constant(one_in - 1), emitter.constant(-1));
            builder.store(builder.binary(Opcode::Add, builder.load(index, balance), vote), balance);
        });
        builder.compare(IntPredicate::SGT, builder.load(index, balance), self.constant(0))
    }

    fn counted_loop(&mut self, own: &CountedLoop, body: impl FnOnce(&mut Self)) {
        let (builder, source) = (self.builder, self.origin.loops[own.source.index()]);
        let location = hints::loop_location(builder.function, source);
        builder.set_location(location);
        let (first, last) = (self.number(&own.first), self.number(&own.last));
        let branch = own.may_be_empty.then(|| Branch::open(builder, builder.compare(IntPredicate::SLE, first, last)));
        self.scoped(|emitter| {
            for &var in &own.preloads {
                emitter.loaded(var);
            }
            emitter.statements(&own.before);
            builder.set_location(location);
            let starts = emitter.starts(own);
            let (from, to) =
                if starts.is_empty() { (first, last) } else { (emitter.constant(0), emitter.last_count(own)) };
            let repeat = Repeat::open(builder, from, c"counter");
            emitter.scoped(|emitter| {
                if starts.is_empty() {
                    emitter.bind(
                        own.counter,
                        if own.holds_loops() { emitter.opaque(repeat.counter) } else { repeat.counter },
                    );
                } else {
                    emitter.bind(own.counter, builder.add_no_wrap(first, repeat.counter));
                    emitter.scope.starts = Some((starts, repeat.counter));
                }
                emitter.hints.open(own.source);
                emitter.hints.group = own.parallel.then(|| builder.function.access_group());
                body(emitter);
                builder.set_location(location);
                emitter.hints.describe(builder.function, repeat.close(builder, to, own.step as i64), own, source);
                emitter.hints.close();
            });
            emitter.final_stores(&own.after);
        });
        builder.set_location(location);
        branch.inspect(|branch| _ = branch.close(builder));
    }
}
