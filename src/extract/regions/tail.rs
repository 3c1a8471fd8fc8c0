//! Has the draft's own loop run a strip, with the results of its inner loops from the buffer while they are valid.

use super::accumulators::{Accumulator, Form};
use super::buffer::{Buffer, Key};
use super::hazards::Limits;
use super::split::{Inner, Split};
use crate::extract::chunk::Chunk;
use crate::extract::counting::number;
use crate::llvm::{Builder, IntPredicate, Opcode, Value};
use crate::transform::{flow, mark_helper_loop};
use itertools::Itertools;

pub struct Tail<'a> {
    pub split: &'a Split,
    pub limits: Limits,
    pub buffer: &'a Buffer<'a>,
    pub builder: &'a Builder,
}

impl Tail<'_> {
    /// Starts where the builder stands. `stop` builds what makes the top hand back.
    pub fn emit(&self, chunk: &Chunk, count: Value, stop: &dyn Fn()) {
        let (Self { split, builder, .. }, root, word) = (self, self.split.root, count.ty());
        let (header, latch, bit) = (root.header(), root.latch().expect("normal form"), builder.function.int_type(1));
        let (position, valid) = (builder.variable(word), builder.variable(bit));
        builder.store(word.zero(), position);
        builder.store(bit.int(1), valid);
        header.phis().for_each(|phi| phi.add_incoming(chunk.now(phi), builder.block()));
        builder.jump(header);

        let only_if = |holds: Value| builder.store(builder.binary(Opcode::And, builder.load(bit, valid), holds), valid);
        let stores = split.stores().filter(|store| !split.accumulators().any(|it| it.stores.contains(store)));
        for store in stores.collect_vec() {
            builder.move_before(store);
            self.is_clear(store.operand(1)).map(only_if);
        }
        for &load in &split.compared {
            builder.move_before(load.next().expect("a terminator"));
            only_if(self.is_as_kept(load, Key::Value(load), builder.load(word, position)));
        }
        split.inner.iter().for_each(|inner| self.bypass(inner, position, valid));

        for &(from, to) in &split.detours {
            let back = builder.new_block(c"interchange.detour");
            from.divert(to, back);
            builder.move_to(back);
            stop();
            chunk.restart(|phi| phi);
        }
        let [end, again, last] =
            [c"interchange.tail.end", c"interchange.tail", c"interchange.strip.end"].map(|it| builder.new_block(it));
        latch.retarget(header, end);
        builder.function.remove_metadata(latch.terminator(), "llvm.loop");
        header.rename_predecessor(latch, again);
        builder.move_to(end);
        let (next, is_valid) =
            (builder.binary(Opcode::Add, builder.load(word, position), word.int(1)), builder.load(bit, valid));
        builder.store(next, position);
        builder.branch(
            builder.binary(Opcode::And, is_valid, builder.compare(IntPredicate::NE, next, count)),
            again,
            last,
        );
        builder.move_to(again);
        mark_helper_loop(builder.function, builder.jump(header));
        builder.move_to(last);
        flow::when(builder, builder.not(is_valid), stop);
        chunk.restart(|phi| phi.incoming_from(again));
    }

    /// Whether a store leaves alone what the head has read, unless that is known.
    fn is_clear(&self, pointer: Value) -> Option<Value> {
        let (builder, &(lowest, count)) = (self.builder, self.limits.get(&pointer)?);
        Some(builder.compare(IntPredicate::ULT, builder.binary(Opcode::Sub, number(pointer, builder), lowest), count))
    }

    /// Whether a value has the bits that the head has found.
    fn is_as_kept(&self, value: Value, key: Key, at: Value) -> Value {
        let builder = self.builder;
        let bits = |it: Value| match it.ty().float_bits() {
            Some(bits) => builder.freeze(builder.cast(Opcode::BitCast, it, builder.function.int_type(bits))),
            None => number(it, builder),
        };
        builder.compare(IntPredicate::EQ, bits(value), bits(self.buffer.load(key, at)))
    }

    fn are_apart(&self, a: &Accumulator, b: &Accumulator) -> Value {
        let (builder, function) = (self.builder, self.builder.function);
        let [ahead, behind] = [a, b].map(|it| function.store_size(it.ty) as i64 - 1);
        let gap = builder.binary(Opcode::Sub, number(a.pointer, builder), number(b.pointer, builder));
        builder.compare(
            IntPredicate::UGT,
            builder.binary(Opcode::Add, gap, gap.ty().int(ahead)),
            gap.ty().int(ahead + behind),
        )
    }

    /// Adds a way round an inner loop.
    fn bypass(&self, inner: &Inner, position: Value, valid: Value) {
        let (Self { builder, buffer, .. }, function) = (self, self.builder.function);
        let (bit, header, slow) =
            (function.int_type(1), inner.natural.header(), builder.new_block(c"interchange.stale"));
        inner.natural.tree().into_iter().flat_map(|own| own.back_edges()).for_each(|it| mark_helper_loop(function, it));
        header.rename_predecessor(inner.preheader, slow);
        inner.preheader.terminator().erase();
        builder.move_to(slow);
        builder.store(bit.zero(), valid);
        builder.jump(header);

        builder.move_to(inner.preheader);
        let (at, all) = (builder.load(function.int_type(64), position), &inner.accumulators);
        let require = |holds: Value| flow::require(builder, holds, slow, super::STRIP);
        require(builder.load(bit, valid));
        all.iter().filter_map(|it| self.is_clear(it.pointer)).for_each(require);
        all.iter().array_combinations().for_each(|[a, b]| require(self.are_apart(a, b)));
        let load = |it: &Accumulator| {
            let load = builder.load(it.ty, it.pointer);
            load.set_alignment(1);
            load
        };
        for (accumulator, first) in all.iter().filter_map(|it| Some((it, it.first_load()?))) {
            require(self.is_as_kept(load(accumulator), Key::Value(first), at));
        }
        for accumulator in all {
            let kept = |key: fn(Value) -> Key| buffer.load(key(accumulator.stores[0]), at);
            let store = |value: Value| builder.store(value, accumulator.pointer).set_alignment(1);
            let is_set = |value: Value| builder.compare(IntPredicate::NE, builder.freeze(value), value.ty().zero());
            let value = kept(Key::Value);
            match accumulator.form {
                Form::Added => {
                    flow::when(builder, is_set(value), || store(builder.binary(Opcode::Add, load(accumulator), value)))
                }
                Form::Stored => store(value),
                Form::MaybeStored => flow::when(builder, is_set(kept(Key::Flag)), || store(value)),
            }
        }
        for phi in inner.exit.phis() {
            phi.add_incoming(buffer.load(Key::Value(phi), at), builder.block());
        }
        builder.jump(inner.exit);
    }
}
