//! Structured control flow on top of the builder.

use crate::llvm::{Block, Builder, IntPredicate, Value};
use crate::model::reached;
use indexmap::IndexSet;
use std::ffi::CStr;

/// An `if` whose body is being built.
pub struct Branch {
    pub skipped_from: Block,
    join: Block,
}

impl Branch {
    pub fn open(builder: &Builder, condition: Value) -> Self {
        let (body, join) = (builder.new_block(c"interchange.then"), builder.new_block(c"interchange.join"));
        let skipped_from = builder.block();
        builder.branch(condition, body, join);
        builder.move_to(body);
        Self { skipped_from, join }
    }

    /// Ends the body, and starts what runs in its place.
    pub fn otherwise(&mut self, builder: &Builder) {
        let other = std::mem::replace(&mut self.join, builder.new_block(c"interchange.join"));
        builder.jump(self.join);
        builder.move_to(other);
    }

    /// Returns the body's last block.
    pub fn close(&self, builder: &Builder) -> Block {
        let last = builder.block();
        builder.jump(self.join);
        builder.move_to(self.join);
        last
    }

    /// Once closed: a value of the body, which is poison if the body was skipped.
    pub fn merge(&self, builder: &Builder, value: Value, last: Block) -> Value {
        let phi = builder.phi(value.ty(), c"");
        phi.add_incoming(value, last);
        phi.add_incoming(value.ty().poison(), self.skipped_from);
        phi
    }
}

/// A loop that tests at its end, and whose body is being built.
pub struct Repeat {
    pub counter: Value,
    header: Block,
}

impl Repeat {
    pub fn open(builder: &Builder, first: Value, name: &CStr) -> Self {
        let (preheader, header) = (builder.block(), builder.new_block(c"interchange.loop"));
        builder.jump(header);
        builder.move_to(header);
        let counter = builder.phi(first.ty(), name);
        counter.add_incoming(first, preheader);
        Self { counter, header }
    }

    /// Goes on while the next count is at most `last`, which the first one is. Returns the branch back.
    pub fn close(&self, builder: &Builder, last: Value, step: i64) -> Value {
        let next = builder.add_no_wrap(self.counter, last.ty().int(step));
        self.counter.add_incoming(next, builder.block());
        let more = if step == 1 {
            builder.compare(IntPredicate::NE, self.counter, last)
        } else {
            builder.compare(IntPredicate::SLE, next, last)
        };
        let exit = builder.new_block(c"interchange.exit");
        let back = builder.branch(more, self.header, exit);
        builder.move_to(exit);
        back
    }
}

pub fn when<T>(builder: &Builder, condition: Value, body: impl FnOnce() -> T) {
    let branch = Branch::open(builder, condition);
    body();
    branch.close(builder);
}

/// Goes on only if the condition holds, as it does in `odds` of `odds + 1` cases.
pub fn require(builder: &Builder, condition: Value, failure: Block, odds: i64) {
    let (function, next) = (builder.function, builder.new_block(c"interchange.guard"));
    let branch = builder.branch(condition, next, failure);
    function.set_metadata(
        branch,
        "prof",
        function.tuple(&[function.text_node("branch_weights"), function.int_node(32, odds), function.int_node(32, 1)]),
    );
    builder.move_to(next);
}

/// The blocks that a path from `start` reaches, that one first. A block without a terminator ends a path.
pub fn reachable(start: Block) -> IndexSet<Block> {
    reached([start], |block| block.end().into_iter().flat_map(move |_| block.successors())).collect()
}
