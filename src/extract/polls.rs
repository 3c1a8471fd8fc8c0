//! A call that a loop makes once in many iterations, such as a poll for an interrupt or a report of progress.
//!
//! Its condition follows from counters, so a short loop ahead of a chunk finds the next iteration that makes the call.
//! The chunk ends there, and its clone lacks the branch. The original runs that iteration.

use super::chunk::{self, Chunk, Chunked};
use super::counting::{Countdown, Counter};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode::*, Value};
use crate::read::cold_blocks;
use crate::transform::flow::{self, Repeat};
use crate::transform::{Wait, mark_helper_loop};
use itertools::Itertools;

/// How many operations may lie between a condition and its counters.
const MOST_DEPTH: usize = 6;
const LEAST_CHUNK: i64 = 12;
/// A shorter inner loop does not pay for the search, which the cost model never sees.
const LEAST_INNER_TRIPS: i64 = 4;
const MOST_CHUNK: i64 = 512;

/// A branch of the outermost loop, and its successor that leads to the call.
type Poll = (Block, Block);

struct Polls<'a> {
    root: Loop,
    host: &'a Host,
    /// The blocks that only a poll leads to.
    beyond: Vec<Block>,
}

impl Polls<'_> {
    fn counter(&self, phi: Value) -> Option<Counter> {
        Counter::past(phi, self.root, self.host, &|block| self.beyond.contains(&block))
    }

    /// Whether a value moves with a counter, unless it takes anything else than counters and invariants.
    fn moves(&self, value: Value, depth: usize) -> Option<bool> {
        match value.opcode().filter(|_| self.root.defines(value)) {
            None => Some(false),
            Some(Phi) if value.block() == Some(self.root.header()) => self.counter(value).map(|it| it.step != 0),
            Some(
                Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | UDiv | SDiv | URem | SRem | ZExt | SExt | Trunc
                | ICmp | Select,
            ) if value.ty().int_bits().is_some() => {
                let depth = depth.checked_sub(1)?;
                value.operands().try_fold(false, |any, it| Some(self.moves(it, depth)? | any))
            }
            _ => None,
        }
    }

    /// Builds such a value as it is so many iterations after the top. Goes to `stop` where a division might trap.
    fn after(&self, value: Value, iterations: Value, chunk: &Chunk, builder: &Builder, stop: Block) -> Value {
        if !self.root.defines(value) {
            return if value.may_be_poison() { builder.freeze(value) } else { value };
        } else if value.opcode() == Some(Phi) {
            return self.counter(value).expect("a counter").after(chunk.now(value), iterations, value.ty(), builder);
        }
        let operands = value.operands().map(|it| self.after(it, iterations, chunk, builder, stop)).collect_vec();
        if !value.is_speculatable() {
            flow::require(builder, builder.compare(IntPredicate::SGT, operands[1], value.ty().zero()), stop, 1);
        }
        let copy = builder.copy(value, &operands);
        copy.drop_promises();
        builder.freeze(copy)
    }
}

fn find(root: Loop, host: &Host) -> Option<(Polls<'_>, Vec<Poll>)> {
    let cold = (!root.children().is_empty()).then(|| cold_blocks(root)).filter(|cold| !cold.is_empty())?;
    let behind = |to: Block| root.blocks().into_iter().filter(move |&block| host.dominates(to, block));
    let is_detour = |&to: &Block| {
        root.contains(to)
            && to.predecessors().count() == 1
            && behind(to).any(|block| cold.contains(&block) && block.instructions().any(crate::read::is_obstacle))
            && behind(to).all(|it| Some(it) != root.latch() && (cold.contains(&it) || host.loop_of(it) == Some(root)))
    };
    let mut polls = Polls { root, host, beyond: Vec::new() };
    let mut found = Vec::new();
    for from in root.blocks().into_iter().filter(|&it| host.loop_of(it) == Some(root) && !cold.contains(&it)) {
        let Some(test) = from.condition().filter(|_| from.terminator().opcode() == Some(Br)) else { continue };
        let Ok(to) = from.successors().into_iter().filter(is_detour).exactly_one() else { continue };
        let known = polls.beyond.len();
        polls.beyond.extend(behind(to));
        match !polls.beyond[..known].contains(&from) && polls.moves(test, MOST_DEPTH) == Some(true) {
            true => found.push((from, to)),
            false => polls.beyond.truncate(known),
        }
    }
    (!found.is_empty()).then_some((polls, found))
}

pub fn fits(root: Loop, host: &Host) -> bool {
    find(root, host).is_some() && chunk::countdown(root, host).is_some()
}

/// Builds the test that an iteration has enough work.
fn has_work(root: Loop, host: &Host, chunk: &Chunk, builder: &Builder) -> Value {
    let inner = root.children().into_iter().exactly_one().ok().filter(|own| own.children().is_empty());
    let trips = inner.and_then(|own| Countdown::of(own, host)?.forecast(own, root, host));
    let trips = trips.map_or(chunk.left.ty().int(LEAST_INNER_TRIPS), |trips| trips(builder, &|phi| chunk.now(phi)));
    builder.compare(IntPredicate::UGE, builder.freeze(trips), trips.ty().int(LEAST_INNER_TRIPS))
}

pub fn add_chunk(root: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let (polls, found) = find(root, host)?;
    let may_leave = root.exits().iter().any(|(from, _)| polls.beyond.contains(from));
    let first = if may_leave { LEAST_CHUNK } else { 0 };
    let mut chunk = Chunk::open(root, chunk::countdown(root, host)?, builder, hand_back)?;
    let word = chunk.left.ty();
    // The first iteration in a range that makes a call, or else the last.
    let search = |first: Value, last: Value| {
        let (stop, ahead) = (builder.new_block(c"interchange.poll"), Repeat::open(builder, first, c"ahead"));
        for &(from, to) in &found {
            let test = polls.after(from.condition().expect("a branch"), ahead.counter, &chunk, builder, stop);
            flow::require(builder, if from.successors()[0] == to { builder.not(test) } else { test }, stop, MOST_CHUNK);
        }
        mark_helper_loop(host.function, ahead.close(builder, last, 1));
        builder.jump(stop);
        builder.move_to(stop);
        builder.freeze(ahead.counter)
    };
    let at_most = |number: Value| builder.intrinsic("umin", &[word], &[number, word.int(MOST_CHUNK)]);
    let has_work = has_work(root, host, &chunk, builder);
    // The reader takes a range only from a value that cannot be poison.
    let count = at_most(search(word.zero(), builder.select(has_work, at_most(chunk.left), word.zero())));
    let [behind, far] = [1, 1 + LEAST_CHUNK].map(|more| builder.binary(Add, count, word.int(more)));
    let is_short = builder.compare(IntPredicate::ULT, count, word.int(LEAST_CHUNK));
    let has_gap = builder.compare(IntPredicate::EQ, search(behind, builder.select(is_short, far, behind)), far);
    // Where the polls are dense, or the guard fails, it is seldom worth another try.
    let wait = builder.select(builder.binary(And, has_gap, has_work), behind, word.int(MOST_CHUNK));
    chunk.require(IntPredicate::UGE, count, word.int(LEAST_CHUNK));
    let chunked = chunk.close_resuming(count, Wait { first, next: wait }, |body| {
        for &(from, to) in &found {
            let branch = body.clone_of(from.terminator());
            let (block, at) = (branch.block().expect("a block"), usize::from(from.successors()[0] == to));
            let onward = block.successors()[at];
            branch.erase();
            builder.move_to(block);
            builder.jump(onward);
        }
    });
    Some(chunked)
}
