//! A single loop that may panic on its data. A copy loads ahead of such a panic, where the original may never get to.
//!
//! Memory can be read or not by whole pages. So a chunk goes only as far as each of its loads stays in the page that it
//! has read in the iteration before. The original runs the iterations that enter a new page, and the first few.

use super::chunk::{self, Chunk, Chunked};
use super::counting::{Counter, number, widened};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};
use crate::model::{Action, LoopId, Place};
use crate::read::{self, Kind, classify, is_obstacle, is_panic, page_bytes, survey};
use crate::transform::Wait;
use itertools::Itertools;

/// A chunk is one strip of stages, so that it may store in place once it has passed all its exits.
const MOST_ITERATIONS: i64 = 128;
const LEAST_ITERATIONS: i64 = 16;
/// A page holds a few chunks at this stride.
const MOST_STRIDE: i128 = 32;
/// How many values are followed back from a test or an address.
const MOST_SOURCES: usize = 64;

/// The values of a loop that one is computed from within an iteration, itself first.
fn sources(value: Value, natural: Loop) -> Vec<Value> {
    let is_open = |it: Value| it.opcode() != Some(Opcode::Load) && !natural.header().phis().contains(&it);
    survey::sources(value, natural, is_open).take(MOST_SOURCES).collect()
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    let is_data = |it: &Value| {
        it.ty().is_float()
            || it.opcode() == Some(Opcode::Load) && natural.defines(it.operand(0)) && !it.ty().is_pointer()
    };
    let is_on_data = |(from, to): (Block, Block)| {
        let is_index = |load: &Value| load.users().any(|user| user.is_gep());
        let data = from.condition().into_iter().flat_map(|test| sources(test, natural)).filter(is_data).collect_vec();
        !data.is_empty() && !data.iter().any(is_index) && is_panic((from, to), natural)
    };
    let mut all = natural.instructions();
    natural.children().is_empty()
        && page_bytes(host.function).is_some()
        && natural.exits().into_iter().any(is_on_data)
        && all.all(|it| !is_obstacle(it) && !matches!(classify(it), Kind::Bulk { .. }))
        && chunk::countdown(natural, host).is_some()
}

/// A load that moves by so many bytes in each iteration.
struct Stream {
    pointer: Value,
    bytes: i64,
    stride: i64,
}

/// All loads of the loop's statements, if each runs in every iteration and moves evenly.
fn streams(natural: Loop, host: &Host) -> Option<Vec<Stream>> {
    let reading = Some(read::with_every_load(natural, host)).filter(|it| it.obstacle.is_none())?;
    read::may_speculate(&reading).then_some(())?;
    let (symbols, latch) = (&reading.nest.symbols, natural.latch()?);
    let loads = reading.nest.statements().filter_map(|statement| match &statement.action {
        Action::Load(Place::Memory(access)) => Some(access),
        _ => None,
    });
    let stream = |access: &crate::model::Access| {
        let load = reading.origin.value(access.source);
        let (slope, rest) = access.address.sum().linear_in(symbols.counter(LoopId(0)))?;
        let stride = slope.as_constant().filter(|stride| (0..=MOST_STRIDE).contains(stride))?;
        let is_even = |it: &Value| match natural.header().phis().contains(it) {
            true => Counter::of(*it, natural, host).is_some(),
            false => {
                matches!(classify(*it), Kind::Compute) && it.is_speculatable() && it.opcode() != Some(Opcode::Freeze)
            }
        };
        let sources = (load.opcode() == Some(Opcode::Load)).then(|| sources(load.operand(0), natural))?;
        let is_plain = sources.len() < MOST_SOURCES && sources.iter().all(is_even);
        (is_plain && symbols.loops(&rest).is_empty() && host.dominates(load.block()?, latch)).then(|| Stream {
            pointer: load.operand(0),
            bytes: access.bytes.into(),
            stride: stride as i64,
        })
    };
    loads.map(stream).collect()
}

pub fn cut(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let streams = fits(natural, host).then(|| streams(natural, host))??;
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let (word, page) = (host.function.int_type(64), page_bytes(host.function)?);
    let least = |a, b| builder.intrinsic("umin", &[word], &[a, b]);
    let mut count = least(chunk.left, word.int(MOST_ITERATIONS));
    for Stream { pointer, bytes, stride } in streams.into_iter().filter(|stream| stream.stride > 0) {
        let at = |back| widened(number(earlier(pointer, back, natural, host, &chunk, builder), builder), builder);
        let start = builder.binary(Opcode::And, at(1), word.int(-page));
        // Outside the page, this is beyond its end.
        let offset = least(builder.binary(Opcode::Sub, at(0), start), word.int(page));
        let room = builder.intrinsic("usub.sat", &[word], &[word.int(page + stride - bytes), offset]);
        let inside = builder.binary(Opcode::UDiv, room, word.int(stride));
        let is_inside = builder.compare(IntPredicate::ULE, offset, word.int(page - bytes));
        count = least(count, builder.select(is_inside, inside, word.zero()));
    }
    // The reader takes a range only from a value that cannot be poison.
    let count = least(builder.freeze(count), word.int(MOST_ITERATIONS));
    let wait = builder.binary(Opcode::Add, count, word.int(1));
    chunk.require(IntPredicate::UGE, count, word.int(LEAST_ITERATIONS));
    host.function.add_attribute(read::STAYS_IN_PAGES);
    Some(chunk.close_resuming(count, Wait { first: LEAST_ITERATIONS, next: wait }, |_| {}))
}

/// What a value that follows from counters was so many iterations before the top of a chunk.
fn earlier(value: Value, back: i64, natural: Loop, host: &Host, chunk: &Chunk, builder: &Builder) -> Value {
    if !natural.defines(value) {
        return value;
    } else if !natural.header().phis().contains(&value) {
        let operands = value.operands().map(|it| earlier(it, back, natural, host, chunk, builder)).collect_vec();
        let copy = builder.copy(value, &operands);
        copy.opcode().inspect(|_| copy.drop_promises());
        return copy;
    }
    let (function, step) = (host.function, Counter::of(value, natural, host).expect("a counter").step);
    match value.ty().is_pointer() {
        true => builder.element(function.int_type(8), chunk.now(value), function.int_type(64).int(-back * step)),
        false => builder.binary(Opcode::Sub, chunk.now(value), value.ty().int(back * step)),
    }
}
