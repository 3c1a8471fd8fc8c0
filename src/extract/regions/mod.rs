//! Inner loops beside a *region*: code that no copy can hold, such as an exit on data, a store through a loaded index or
//! a call. The body is split into a *head*, which has the inner loops, and a *tail*.
//!
//! ```text
//! top ─▶ for a strip { head, without its stores; results to a buffer } ─▶ for that strip { whole body } ─▶ top
//! ```
//!
//! The first loop is the nest to read. The second is the user's own, with all its effects in their order. It only takes
//! the results of inner loops from the buffer, for as long as those are *valid*: no store has come near what the head
//! has read. After that it runs the inner loops itself, and hands back. So the values are right whatever the tail does.
//!
//! What is left to show is that the head may load so early. `hazards` notes what is known of each load, and the reader
//! judges that; see `read/ahead.rs`.

mod accumulators;
mod buffer;
mod fences;
mod hazards;
mod head;
mod shortcuts;
mod split;
mod tail;

use super::chunk::{Chunk, Chunked};
use super::counting::number;
use super::forecast::Forecast;
use super::reloads;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode};
use crate::read::ahead::{MAY_LEAVE, RUNS_AHEAD};
use crate::transform::{Wait, float_status};
use buffer::Buffer;
use hazards::Hazards;
use head::Head;
use itertools::Itertools;
use split::{Leaving, Split};
use tail::Tail;

/// A strip fills some cache lines of each row. Ahead of an exit it is shorter, so that it seldom leaves a page.
const STRIP: i64 = 256;
const STRIP_AHEAD_OF_EXITS: i64 = 64;
const LEAST_STRIP: i64 = 8;
/// A loop that data may end runs so many iterations as written. The strips start at that length and then double, so
/// that the work in vain is never more than what has been done.
const FIRST_STRIP: i64 = 32;
/// The iterations that the original runs after a strip in vain.
const PAUSE: i64 = 512;
pub const BUFFER_BYTES: u64 = 2048;

fn find(root: Loop, host: &Host) -> Option<(Split, Hazards)> {
    let split = Split::of(root, host)?;
    let hazards = Hazards::of(&split, host)?;
    (strip(&split, host) >= FIRST_STRIP).then_some((split, hazards))
}

pub fn fits(root: Loop, host: &Host) -> bool {
    find(root, host).is_some() || shortcuts::fits(root, host)
}

fn strip(split: &Split, host: &Host) -> i64 {
    let bytes: u64 = split.buffered().map(|(_, ty)| host.function.element_size(ty)).sum();
    let most = if split.leaving == Leaving::Never { STRIP } else { STRIP_AHEAD_OF_EXITS };
    most.min(1 << (BUFFER_BYTES / bytes.max(1)).max(1).ilog2())
}

pub fn run_ahead(root: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let fields = reloads::restore_fields(root, host, builder);
    let ((split, hazards), cut) = match find(root, host) {
        Some(found) => (found, Vec::new()),
        None => shortcuts::cut(root, host, builder).and_then(|(root, cut)| Some((find(root, host)?, cut)))?,
    };
    let root = split.root;
    reloads::next_field(root, host).is_none().then_some(())?;
    // Only an exit of the head is ruled out by the guard.
    cut.iter().flat_map(|exit| exit.predecessors()).all(|from| split.head.contains(&from)).then_some(())?;
    let (function, word, most) = (host.function, host.function.int_type(64), strip(&split, host));
    let first = if split.leaving == Leaving::OnData { FIRST_STRIP } else { 0 };
    let buffer = &Buffer::new(split.buffered(), most, builder);
    builder.move_before(root.preheader()?.terminator());
    let [length, pause, wait] = [if first > 0 { first } else { most }, 0, PAUSE].map(|start| {
        let variable = builder.variable(word);
        builder.store(word.int(start), variable);
        variable
    });

    let mut chunk = Chunk::open(root, split.countdown.clone(), builder, hand_back)?;
    let least = |a, b| builder.intrinsic("umin", &[word], &[a, b]);
    // The reader takes a range only from a value that cannot be poison.
    let count = least(builder.freeze(least(chunk.left, builder.load(word, length))), word.int(most));
    let next = builder.intrinsic("umax", &[word], &[pause, wait].map(|it| builder.load(word, it)));
    chunk.require(IntPredicate::EQ, builder.load(word, pause), word.zero());
    chunk.require(IntPredicate::UGE, count, word.int(LEAST_STRIP));
    // The head loads the fields that the program has in phis, so both must agree.
    for &(phi, load) in fields.iter().filter(|(phi, _)| root.header().phis().contains(phi)) {
        let [held, found] = [chunk.now(phi), Forecast::Field(load).build(builder, &|it| it)];
        chunk.require(IntPredicate::EQ, number(held, builder), number(found, builder));
    }
    let slots = hazards.emit(&mut chunk, builder);
    let status = split.floats().next().map(|_| float_status::save(builder, hand_back));

    let header = Head { split: &split, hazards: &hazards, buffer, builder }.emit(&chunk, count, host);
    status.inspect(|&status| float_status::require_same(builder, status, hand_back));
    // A guard that has passed before fails only for a while, as at the end of a page.
    builder.store(word.int(most), wait);
    builder.store(least(builder.binary(Opcode::Shl, count, word.int(1)), word.int(most)), length);
    let stop = || _ = builder.store(word.int(PAUSE), pause);
    Tail { split: &split, limits: slots.limits(builder), buffer, builder }.emit(&chunk, count, &stop);
    for block in cut {
        block.terminator().erase();
        builder.move_to(block);
        stop();
        chunk.restart(|phi| phi);
    }
    for (phi, load) in fields {
        load.replace_uses(phi);
        load.erase();
    }
    function.add_attribute(RUNS_AHEAD);
    (split.leaving != Leaving::Never).then(|| function.add_attribute(MAY_LEAVE));
    let (wait, least_trips) = (Some(Wait { first, next }), Some(first + LEAST_STRIP));
    Some(Chunked { wait, least_trips, ..chunk.finish(header) })
}
