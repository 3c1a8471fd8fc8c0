//! A position that an inner loop moves by steps from a table, the same ones in each iteration of the outer loop.
//!
//! The first outer iteration runs as it is written, and notes how far the position has got after each step. The others
//! add those sums to their own start. A side exit compares each sum with the one before it, so the guard checks them all
//! against the steps, and that the nest overwrites neither.

use super::chunk::{self, Chunked};
use super::counting::number;
use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Relation, Type, Value};
use crate::model::{extend_unique, reached, unique};
use crate::read::{Kind, classify, is_obstacle};
use crate::transform::pool::{self, Claim};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// The sums that one block of the pool holds.
const MOST_SUMS: i64 = pool::BLOCK_BYTES as i64 / 8;
/// How many values are followed back from a step.
const MOST_SOURCES: usize = 24;

#[derive(Clone, Copy)]
struct Position {
    inner: Loop,
    phi: Value,
    start: Value,
    next: Value,
}

pub fn fits(root: Loop, host: &Host) -> bool {
    find(root, host).is_some()
}

fn find(root: Loop, host: &Host) -> Option<Position> {
    let in_loop = |inner: Loop| {
        let (preheader, latch) = inner.preheader().zip(inner.latch())?;
        inner.header().phis().find_map(|phi| {
            let (start, next) = (phi.incoming_from(preheader), phi.incoming_from(latch));
            let is_wide = phi.ty().is_pointer() || matches!(phi.ty().int_bits(), Some(32 | 64));
            let is_step = match next.opcode()? {
                Opcode::Add => next.operands().contains(&phi),
                opcode => matches!(opcode, Opcode::Sub | Opcode::GetElementPtr) && next.operand(0) == phi,
            };
            let is_loaded = || is_from_shared_table(next.operands().filter(|&it| it != phi).collect(), inner, root);
            (is_wide && is_step && root.defines(start) && is_loaded() && leads_to_address(phi, inner))
                .then_some(Position { inner, phi, start, next })
        })
    };
    let position = root.children().into_iter().find_map(in_loop)?;
    let is_plain = |it: Value| !is_obstacle(it) && !matches!(classify(it), Kind::Lifetime { .. });
    let is_plain = root.instructions().all(is_plain);
    (is_plain && pool::is_available(host.function) && chunk::can_clone(root, host)).then_some(position)
}

/// Whether values come from a table that the inner loop walks, and seem to be the same in each run of that loop.
fn is_from_shared_table(mut sources: Vec<Value>, inner: Loop, root: Loop) -> bool {
    let (mut next, mut has_load, mut has_counter) = (0, false, false);
    while let Some(&value) = sources.get(next) {
        next += 1;
        match value.opcode().filter(|_| root.defines(value)) {
            None => continue,
            _ if next > MOST_SOURCES => return false,
            Some(Opcode::Phi) if value.block() != Some(inner.header()) => return false,
            Some(Opcode::Phi) => has_counter = true,
            Some(Opcode::Load) => has_load |= inner.defines(value),
            Some(_) => {}
        }
        extend_unique(&mut sources, value.operands());
    }
    has_load && has_counter
}

fn leads_to_address(phi: Value, inner: Loop) -> bool {
    let users = reached([phi], |value| value.users().filter(|&user| inner.defines(user)));
    users.take(MOST_SOURCES).any(|value| value.is_gep() || value.ty().is_pointer())
}

pub fn tabulate(root: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let position = find(root, host)?;
    let (header, (preheader, latch)) = (root.header(), root.preheader().zip(root.latch())?);
    let phis = header.phis().collect_vec();
    let [claiming, unclaimed, peeled, failure] =
        [c"interchange.claim", c"interchange.unclaimed", c"interchange.peeled", c"interchange.failed"]
            .map(|name| builder.new_block(name));
    builder.move_to(claiming);
    builder.set_location(Location::of(latch.terminator()));
    let claim = Claim::new(builder, host.function.int_type(64).int(pool::BLOCK_BYTES as i64), unclaimed);
    let table = Table { builder, memory: claim.memory };
    builder.store(sum_type(position.phi, builder).zero(), claim.memory);

    // The first iteration.
    let (blocks, exits) = (root.blocks(), root.exits());
    let copies: HashMap<_, _> = blocks.iter().copied().zip(Block::clone_all(&blocks)).collect();
    let mut clones: HashMap<_, _> =
        blocks.iter().flat_map(|block| block.instructions().zip(copies[block].instructions())).collect();
    builder.jump(copies[&header]);
    copies[&latch].retarget(copies[&header], peeled);
    let firsts = phis.iter().map(|phi| phi.incoming_from(preheader)).collect_vec();
    for (&phi, &first) in phis.iter().zip(&firsts) {
        let clone = clones.insert(phi, first).expect("a clone");
        clone.replace_uses(first);
        clone.erase();
    }
    let clone_of = |value: Value| clones.get(&value).copied().unwrap_or(value);
    for &(from, to) in &exits {
        to.phis().for_each(|phi| phi.add_incoming(clone_of(phi.incoming_from(from)), copies[&from]));
    }
    let inner = position.inner;
    let ends = [inner.preheader()?, inner.header(), inner.latch()?];
    table.record(ends.map(|block| copies[&block]), clone_of(position.start), clone_of(position.next));

    // The others.
    preheader.retarget(header, claiming);
    header.rename_predecessor(preheader, peeled);
    let seconds = phis.iter().map(|phi| clone_of(phi.incoming_from(latch))).collect_vec();
    phis.iter().zip(&seconds).for_each(|(phi, &second)| phi.set_incoming(peeled, second));
    builder.move_to(peeled);
    builder.jump(header);
    table.look_up(ends, position, host, failure);

    for exit in unique(exits.into_iter().map(|(_, to)| to)) {
        let behind = exit.split_behind_phis();
        exit.terminator().erase();
        builder.move_to(exit);
        claim.release(builder);
        builder.jump(behind);
    }
    builder.move_to(unclaimed);
    builder.jump(hand_back);
    builder.move_to(failure);
    claim.release(builder);
    let failed = builder.block();
    builder.jump(hand_back);
    builder.move_before(hand_back.terminator());
    let merged = |(first, second): (Value, Value)| {
        let phi = builder.phi(first.ty(), c"");
        phi.add_incoming(first, unclaimed);
        phi.add_incoming(second, failed);
        phi
    };
    Some(Chunked {
        header,
        failure,
        state: firsts.into_iter().zip(seconds).map(merged).collect(),
        wait: None,
        least_trips: None,
        count: None,
        is_for_joining: false,
    })
}

/// The sums, in the type of the position or else in bytes.
struct Table<'a> {
    builder: &'a Builder,
    memory: Value,
}

impl Table<'_> {
    /// Gives a loop a count of its iterations, with its next value. It leaves the builder at the end of the latch.
    fn count(&self, [preheader, header, latch]: [Block; 3]) -> (Value, Value) {
        let (builder, word) = (self.builder, self.builder.function.int_type(64));
        builder.move_before(header.instructions().next().expect("a phi"));
        let count = builder.phi(word, c"");
        builder.move_before(latch.terminator());
        let next = builder.binary(Opcode::Add, count, word.int(1));
        count.add_incoming(word.zero(), preheader);
        count.add_incoming(next, latch);
        (count, next)
    }

    fn record(&self, ends: [Block; 3], start: Value, next: Value) {
        let (builder, (_, count)) = (self.builder, self.count(ends));
        let sum = builder.binary(Opcode::Sub, number(next, builder), number(start, builder));
        let at = builder.intrinsic("umin", &[count.ty()], &[count, count.ty().int(MOST_SUMS - 1)]);
        builder.store(sum, builder.element(sum.ty(), self.memory, at));
    }

    fn look_up(&self, ends @ [_, header, latch]: [Block; 3], position: Position, host: &Host, failure: Block) {
        let (builder, Position { phi, start, next, .. }) = (self.builder, position);
        let (function, ty) = (builder.function, sum_type(phi, builder));
        let [compared, mismatch] =
            [c"interchange.compared", c"interchange.mismatch"].map(|name| builder.new_block(name));
        let (count, next_count) = self.count(ends);
        let sum_at = |count: Value| builder.load(ty, builder.element(ty, self.memory, count));
        builder.move_behind_phis(header);
        let sum = sum_at(count);
        let moved = match phi.ty().is_pointer() {
            true => builder.element(function.int_type(8), start, sum),
            false => builder.binary(Opcode::Add, start, sum),
        };
        compare_sums(position, sum, host, builder);
        phi.replace_uses(moved);
        phi.erase();

        let rest = latch.split_before_end();
        latch.terminator().erase();
        builder.move_to(latch);
        builder.branch(builder.compare(IntPredicate::ULT, next_count, count.ty().int(MOST_SUMS)), compared, mismatch);
        builder.move_to(compared);
        let [next, start] =
            [next, start].map(|it| if it.ty().is_pointer() { builder.cast(Opcode::PtrToInt, it, ty) } else { it });
        let agrees = builder.compare(IntPredicate::EQ, builder.binary(Opcode::Sub, next, start), sum_at(next_count));
        builder.branch(agrees, rest, mismatch);
        builder.move_to(mismatch);
        builder.jump(failure);
    }
}

/// Compares offsets where a pointer is compared with another into the same object, so that all columns share the outcome.
fn compare_sums(Position { phi, start, next, .. }: Position, sum: Value, host: &Host, builder: &Builder) {
    let tests = phi.users().filter(|user| user.opcode() == Some(Opcode::ICmp) && next.is_in_bounds()).unique();
    for test in tests.collect_vec() {
        let swapped = test.operand(1) == phi;
        let other = test.operand((!swapped).into());
        let offset = match other == start {
            true => Some((0, Vec::new())),
            false => (other.is_in_bounds() && other.operand(0) == start).then(|| host.gep_offset(other)).flatten(),
        };
        let relation = test.relation().filter(|relation| !relation.signed);
        let Some(((constant, indices), relation)) = offset.zip(relation) else { continue };
        builder.move_before(test);
        let limit = indices.into_iter().fold(sum.ty().int(constant), |limit, (index, scale)| {
            let term = builder.binary(Opcode::Mul, builder.resize(index, sum.ty()), sum.ty().int(scale));
            builder.binary(Opcode::Add, limit, term)
        });
        let relation = Relation { signed: true, ..relation.swapped_if(swapped) };
        test.replace_uses(builder.compare(relation.predicate(), sum, limit));
    }
}

fn sum_type(position: Value, builder: &Builder) -> Type {
    if position.ty().is_pointer() { builder.function.int_type(builder.function.pointer_bits()) } else { position.ty() }
}
