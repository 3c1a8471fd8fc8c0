//! Builds the loop that runs the head for a strip of iterations, and stores nothing but its results.

use super::accumulators::Form;
use super::buffer::{Buffer, Key};
use super::hazards::Hazards;
use super::split::Split;
use crate::extract::chunk::Chunk;
use crate::llvm::{Block, Builder, Host, IntPredicate, Opcode, Value};
use crate::model::unique;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

pub struct Head<'a> {
    pub split: &'a Split,
    pub hazards: &'a Hazards,
    pub buffer: &'a Buffer<'a>,
    pub builder: &'a Builder,
}

impl Head<'_> {
    /// Returns the loop's header. The builder then stands behind the loop.
    pub fn emit(&self, chunk: &Chunk, count: Value, host: &Host) -> Block {
        let (Self { split, builder, .. }, root, word) = (self, self.split.root, count.ty());
        let (entry, latch) = (builder.block(), root.latch().expect("normal form"));
        let originals = [&split.head[..], &[split.join]].concat();
        let blocks: HashMap<_, _> = originals.iter().copied().zip(Block::clone_all(&originals)).collect();
        let pairs = originals.iter().flat_map(|block| block.instructions().zip(blocks[block].instructions()));
        let mut clones: HashMap<_, _> = pairs.collect();
        let (header, join) = (blocks[&root.header()], blocks[&split.join]);
        builder.jump(header);
        builder.move_before(header.instructions().next().expect("the phi of a counter"));
        let at = builder.phi(word, c"");

        // The side exits are there for the reader, whose guard rules them out.
        for (from, to) in unique(root.exits().into_iter().filter(|(from, _)| split.head.contains(from))) {
            let end = builder.new_block(c"interchange.left");
            builder.move_to(end);
            builder.unreachable();
            blocks[&from].retarget(to, end);
        }
        join.terminator().erase();
        clones.remove(&split.join.terminator());
        builder.move_to(join);
        let tail = host.dominators(latch).take_while(|&it| it != split.join).collect_vec();
        let tail = tail.into_iter().rev().chain([latch]).filter(|_| latch != split.join);
        for value in tail.flat_map(Block::instructions).filter(|it| split.needed.contains(it)) {
            let operands = value.operands().map(|it| clones.get(&it).copied().unwrap_or(it)).collect_vec();
            clones.insert(value, builder.copy(value, &operands));
        }
        let clone_of = |value: Value| clones.get(&value).copied().unwrap_or(value);
        if let Some(bound) = split.countdown.reload.as_ref().and(split.needed.get(&split.countdown.bound)) {
            chunk.require_same_bound(clone_of(*bound));
        }
        let (end, done) = (builder.block(), builder.new_block(c"interchange.head.end"));
        let next = builder.binary(Opcode::Add, at, word.int(1));
        let branch = builder.branch(builder.compare(IntPredicate::EQ, next, count), done, header);
        if let Some(properties) = host.function.metadata(latch.terminator(), "llvm.loop") {
            host.function.set_metadata(branch, "llvm.loop", properties);
        }
        for phi in root.header().phis() {
            let own = clone_of(phi);
            let ways = own.incoming();
            own.add_incoming(chunk.now(phi), entry);
            ways.into_iter().for_each(|(_, from)| own.remove_incoming(from));
            own.add_incoming(clone_of(phi.incoming_from(latch)), end);
        }
        [(word.zero(), entry), (next, end)].into_iter().for_each(|(value, from)| at.add_incoming(value, from));

        self.keep_results(&clone_of, &blocks, at);
        split.loads().for_each(|load| self.hazards.knowledge[&load].note_on(clone_of(load)));
        let is_replaced = |value: &Value| split.accumulators().any(|it| it.loads.contains(value));
        for (_, clone) in clones.iter().filter(|(it, _)| !split.needed.contains(*it) || is_replaced(it)) {
            clone.users().next().inspect(|_| clone.replace_uses(clone.ty().poison()));
            clone.erase();
        }
        builder.move_to(done);
        header
    }

    fn keep_results(&self, clone_of: &dyn Fn(Value) -> Value, blocks: &HashMap<Block, Block>, at: Value) {
        let (Self { split, builder, buffer, .. }, byte) = (self, self.builder.function.int_type(8));
        let keep = |key: Key, value: Value| buffer.store(key, at, value);
        for &load in &split.compared {
            builder.move_before(clone_of(load).next().expect("a terminator"));
            keep(Key::Value(load), clone_of(load));
        }
        for inner in &split.inner {
            builder.move_behind_phis(blocks[&inner.exit]);
            inner.exit.phis().for_each(|phi| keep(Key::Value(phi), clone_of(phi)));
            for accumulator in &inner.accumulators {
                let (ty, key) = (accumulator.ty, accumulator.stores[0]);
                let (variable, flag) = (builder.variable(ty), builder.variable(byte));
                builder.move_before(blocks[&inner.preheader].terminator());
                let first = accumulator.first_load().map(|load| {
                    let first = builder.load(ty, clone_of(accumulator.pointer));
                    first.set_alignment(1);
                    self.hazards.knowledge[&load].note_on(first);
                    keep(Key::Value(load), first);
                    first
                });
                builder.store(first.unwrap_or(ty.zero()), variable);
                builder.store(byte.zero(), flag);
                for load in accumulator.loads.iter().map(|&load| clone_of(load)) {
                    builder.move_before(load);
                    load.replace_uses(builder.load(ty, variable));
                }
                for store in accumulator.stores.iter().map(|&store| clone_of(store)) {
                    builder.move_before(store);
                    // A sum from zero may overflow where that from the element does not.
                    (accumulator.form == Form::Added).then(|| store.operand(0).drop_promises());
                    builder.store(store.operand(0), variable);
                    builder.store(byte.int(1), flag);
                }
                builder.move_behind_phis(blocks[&inner.exit]);
                keep(Key::Value(key), builder.load(ty, variable));
                (accumulator.form == Form::MaybeStored).then(|| keep(Key::Flag(key), builder.load(byte, flag)));
            }
        }
    }
}
