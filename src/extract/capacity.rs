//! A loop that pushes onto a vector. As many iterations as the vector has room for run as a chunk, whose guard can
//! rule out the call that grows it. Capacities double, so a few chunks hold nearly all of the work.
//!
//! The clone keeps the test and the call. The spare capacity is only an estimate, and a wrong one costs nothing but time.

use super::chunk::{self, Chunk, Chunked};
use super::counting::{Counter, number, steps_between};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Type, Value};
use crate::read::{cold_blocks, increment};
use crate::transform::Wait;

/// Fewer columns than this do not fill a cache line.
const LEAST_CHUNK: i64 = 4;

/// How a length or a capacity is had at the top of an iteration.
enum Source {
    Invariant(Value),
    Counter(Counter),
    /// A load from an invariant address.
    Memory(Value),
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    find(natural, host).is_some() && chunk::countdown(natural, host).is_some()
}

/// The length and the capacity that a branch to a cold path finds equal, and what a push adds to the length.
fn find(natural: Loop, host: &Host) -> Option<([Source; 2], i64)> {
    let is_candidate = |block: &Block| {
        let is_equality = |test: Value| test.opcode() == Some(Opcode::ICmp) && test.predicate() == IntPredicate::EQ;
        host.loop_of(*block) == Some(natural)
            && block.condition().is_some_and(is_equality)
            && block.successors().into_iter().all(|to| natural.contains(to))
    };
    let blocks: Vec<_> = natural.blocks().into_iter().filter(is_candidate).collect();
    let cold = (!blocks.is_empty()).then(|| cold_blocks(natural))?;
    let is_cold = |block: Block| cold.contains(&block);
    // With what each iteration adds.
    let source = |value: Value| match value.opcode().filter(|_| natural.defines(value)) {
        None => Some((Source::Invariant(value), 0)),
        Some(Opcode::Load) => {
            let pointer = Some(value.operand(0)).filter(|&it| !natural.defines(it) && it.ty().is_pointer())?;
            let mut stores = value.users().flat_map(Value::users).filter_map(|store| increment(store, host));
            let step = stores.find(|&(load, _)| load == value).map_or(0, |(_, step)| step);
            host.is_always_readable(pointer, value.ty()).then_some((Source::Memory(value), step))
        }
        _ => Counter::past(value, natural, host, &is_cold).map(|counter| (Source::Counter(counter), counter.step)),
    };
    (!natural.tree().iter().any(|inner| is_cold(inner.header()))).then_some(())?;
    blocks.into_iter().filter(|&block| !is_cold(block) && is_cold(block.successors()[0])).find_map(|block| {
        let is_word = |ty: Type| ty.is_pointer() || ty.int_bits().is_some_and(|bits| bits <= 64);
        let test = block.condition().filter(|test| is_word(test.operand(0).ty()))?;
        match source(test.operand(0)).zip(source(test.operand(1)))? {
            ((length, step @ 1..), (capacity, 0)) | ((capacity, 0), (length, step @ 1..)) => {
                Some(([length, capacity], step))
            }
            _ => None,
        }
    })
}

pub fn add_chunk(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let (sources, step) = find(natural, host)?;
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let [length, capacity] = sources.map(|source| match source {
        Source::Invariant(value) => number(value, builder),
        Source::Counter(counter) => counter.now(chunk.now(counter.phi), builder),
        Source::Memory(load) => {
            let early = builder.load(load.ty(), load.operand(0));
            early.set_alignment(1);
            number(early, builder)
        }
    });
    let spare = steps_between(length, capacity, step, builder);
    let count = builder.intrinsic("umin", &[spare.ty()], &[spare, chunk.left]);
    // The original fills the vector, and grows it in the iteration after that.
    let wait = builder.binary(Opcode::Add, count, count.ty().int(1));
    chunk.require(IntPredicate::UGE, count, count.ty().int(LEAST_CHUNK));
    Some(Chunked { wait: Some(Wait { first: 0, next: wait }), ..chunk.close(None, count, |_| {}) })
}
