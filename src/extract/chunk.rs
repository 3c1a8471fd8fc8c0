//! Runs a chunk of a loop's iterations in a clone of its body, which plain counters drive.
//!
//! ```text
//! top ─▶ tests ─fail─▶ hand back
//!          └─pass─▶ for row { for column { clone } } ─▶ top
//! ```
//!
//! The clone passes on the same phis and has the same exits, so any number of iterations may run in it. There is one
//! exception. A counted exit at the latch is tested only behind the chunk, which `left` keeps short enough for that.
//! If that exit works out its bound, the clone gets a side exit for a bound that has changed.

use super::counting::Countdown;
use super::forecast::may_free;
use super::proof::Tests;
use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Value};
use crate::read::{Reading, survey};
use crate::transform::Wait;
use crate::transform::pool::Claim;
use rustc_hash::FxHashMap as HashMap;

/// Hints that say nothing against a loop being cut up.
const HARMLESS_PROPERTIES: [&str; 4] = ["mustprogress", "peeled.count", "unswitch", "parallel_accesses"];

pub struct Chunk<'a> {
    builder: &'a Builder,
    natural: Loop,
    preheader: Block,
    latch: Block,
    /// Whether the counted exit is at the latch.
    tests_last: bool,
    /// A bound that the latch loads, and what `left` takes it to be.
    loaded_bound: Option<(Value, Value)>,
    top: Block,
    /// Each phi of the header, with the phi of `top` that takes its place.
    phis: Vec<(Value, Value)>,
    /// How many iterations a chunk may have, in 64 bits.
    pub left: Value,
    ends: Vec<(Value, Value)>,
    hand_back: Block,
    /// The part of the pool that the chunk holds while it runs.
    claim: Option<Claim>,
}

/// A loop that runs in chunks.
pub struct Chunked {
    /// That of the outermost loop of a chunk.
    pub header: Block,
    /// Where to go from just in front of that loop to hand the chunk back.
    pub failure: Block,
    /// What each phi of the old header is at the top.
    pub state: Vec<Value>,
    /// See [`crate::transform::HandBack::wait`].
    pub wait: Option<Wait>,
    /// A loop with fewer iterations is handed back at once, so the user's function need not make the call.
    pub least_trips: Option<i64>,
    /// See [`crate::transform::Frame::count`].
    pub count: Option<Value>,
    /// Whether the rewrite is in vain unless loops are joined.
    pub is_for_joining: bool,
}

/// The loops around the clone, before they are closed.
pub struct Body {
    pub header: Block,
    pub latch: Block,
    clones: HashMap<Value, Value>,
    blocks: Vec<Block>,
    /// They count from zero, in 64 bits. Without rows, `row` is zero.
    pub row: Value,
    pub column: Value,
}

impl Body {
    pub fn clone_of(&self, value: Value) -> Value {
        self.clones.get(&value).copied().unwrap_or(value)
    }

    pub fn replace_invariant(&self, old: Value, new: Value) {
        self.blocks.iter().copied().flat_map(Block::instructions).for_each(|clone| clone.replace_operand(old, new));
    }
}

/// The exit by which a loop can be cut into chunks.
pub fn countdown(natural: Loop, host: &Host) -> Option<Countdown> {
    Countdown::of(natural, host).filter(|_| can_clone(natural, host))
}

pub fn can_clone(natural: Loop, host: &Host) -> bool {
    let mut keys = natural.properties(host.function).into_iter().filter_map(|property| property.key(host.function));
    let can_clone = |block: Block| {
        matches!(block.terminator().opcode(), Some(Opcode::Br | Opcode::Switch | Opcode::Invoke))
            && block.instructions().all(|instruction| match instruction.opcode() {
                Some(Opcode::Call) => instruction.call_facts().movable,
                opcode => !matches!(opcode, Some(Opcode::CatchPad | Opcode::CleanupPad)),
            })
    };
    keys.all(|key| HARMLESS_PROPERTIES.iter().any(|harmless| key.contains(harmless)))
        && survey::check_limits(natural).is_ok()
        && natural.blocks().into_iter().all(can_clone)
}

impl<'a> Chunk<'a> {
    /// Starts the tests. From here on, the function is unfinished until [`Self::close`] returns.
    pub fn open(natural: Loop, countdown: Countdown, builder: &'a Builder, hand_back: Block) -> Option<Self> {
        let mut chunk = Self::open_uncounted(natural, builder, hand_back)?;
        builder.set_location(Location::of(countdown.exiting.terminator()));
        chunk.tests_last = countdown.exiting == chunk.latch;
        let bound = countdown.bound_now(builder, &|phi| chunk.now(phi));
        chunk.loaded_bound = countdown.reload.as_ref().map(|_| (countdown.bound, bound));
        let passes = countdown.passes(chunk.now(countdown.counter.phi), bound, builder);
        chunk.left = builder.binary(Opcode::Add, passes, passes.ty().int(chunk.tests_last.into()));
        Some(chunk)
    }

    /// The same for a chunk that keeps all exits, so that nothing limits its length.
    pub fn open_uncounted(natural: Loop, builder: &'a Builder, hand_back: Block) -> Option<Self> {
        let (preheader, latch) = natural.preheader().zip(natural.latch())?;
        let top = builder.new_block(c"interchange.top");
        builder.move_to(top);
        builder.set_location(Location::of(latch.terminator()));
        let phis: Vec<_> = natural.header().phis().map(|phi| (phi, builder.phi(phi.ty(), c""))).collect();
        let (left, ends) = (builder.function.int_type(64).int(-1), Vec::new());
        Some(Self {
            builder,
            natural,
            preheader,
            latch,
            tests_last: false,
            loaded_bound: None,
            top,
            phis,
            left,
            ends,
            hand_back,
            claim: None,
        })
    }

    /// What a phi of the header, or an invariant, is at the top.
    pub fn now(&self, value: Value) -> Value {
        self.phis.iter().find(|&&(phi, _)| phi == value).map_or(value, |&(_, now)| now)
    }

    /// Hands back unless the comparison holds. Its operands must not be poison.
    pub fn require(&mut self, predicate: IntPredicate, a: Value, b: Value) {
        self.go_on_if(self.builder.compare(predicate, a, b), self.hand_back);
    }

    /// The same for a comparison that will hold some iterations later. A plain body runs those here.
    pub fn wait_for(&mut self, predicate: IntPredicate, a: Value, b: Value) {
        let mut body = self.natural.instructions();
        let may_run = self.natural.exits().len() == 1 && !body.any(may_free);
        self.go_on_if(
            self.builder.compare(predicate, a, b),
            if may_run { self.natural.header() } else { self.hand_back },
        );
    }

    fn go_on_if(&self, condition: Value, otherwise: Block) {
        let next = self.builder.new_block(c"interchange.test");
        self.builder.branch(condition, next, otherwise);
        self.builder.move_to(next);
    }

    /// Builds the side exit for a bound that a clone has loaded, and that is not what `left` takes it to be.
    pub fn require_same_bound(&self, bound: Value) {
        let (builder, (_, expected)) = (self.builder, self.loaded_bound.expect("a loaded bound"));
        let bound = if bound.ty().is_pointer() { builder.cast(Opcode::PtrToInt, bound, expected.ty()) } else { bound };
        let (here, changed) = (builder.block(), builder.new_block(c"interchange.changed"));
        builder.move_to(changed);
        builder.unreachable();
        builder.move_to(here);
        self.go_on_if(builder.compare(IntPredicate::EQ, bound, expected), changed);
    }

    /// Goes back to the top, with a new value for each phi of the header.
    pub fn restart(&self, state: impl Fn(Value) -> Value) {
        self.phis.iter().for_each(|&(phi, now)| now.add_incoming(state(phi), self.builder.block()));
        self.builder.jump(self.top);
    }

    /// Leads into the top, for a caller that has built the loops by itself. `header` is that of the one to read.
    pub fn finish(self, header: Block) -> Chunked {
        self.phis.iter().for_each(|&(phi, now)| now.add_incoming(phi.incoming_from(self.preheader), self.preheader));
        self.preheader.divert(self.natural.header(), self.top);
        let never = self.builder.new_block(c"interchange.never");
        self.builder.move_to(never);
        self.restart(|phi| self.now(phi));
        forget((never, self.top), self.builder);
        self.chunked(header)
    }

    fn chunked(&self, header: Block) -> Chunked {
        let failure = self.builder.new_block(c"interchange.failed");
        self.builder.move_to(failure);
        self.builder.jump(self.hand_back);
        let state = self.phis.iter().map(|&(_, now)| now).collect();
        Chunked { header, failure, state, wait: None, least_trips: None, count: None, is_for_joining: false }
    }

    /// Tests on the loop's model that hand back if they fail.
    pub fn tests(&self, reading: &'a Reading) -> Tests<'a> {
        Tests { reading, builder: self.builder, failure: self.hand_back }
    }

    /// Takes memory from the pool for the chunk, or hands back.
    pub fn claim(&mut self, bytes: Value) -> Value {
        let (builder, claim) = (self.builder, Claim::new(self.builder, bytes, self.hand_back));
        let (here, releasing) = (builder.block(), builder.new_block(c"interchange.release"));
        builder.move_to(releasing);
        claim.release(builder);
        builder.jump(std::mem::replace(&mut self.hand_back, releasing));
        builder.move_to(here);
        self.claim.insert(claim).memory
    }

    /// Says what a phi is behind the chunk, so that the clone need not keep it.
    pub fn ends_with(&mut self, phi: Value, value: Value) {
        self.ends.push((phi, value));
    }

    /// Runs `rows` times `columns` iterations in the clone, at least one and at most `left`. `simplify` may replace
    /// values of the clone by equal ones, which it builds at the top of the clone.
    pub fn close(self, rows: Option<Value>, columns: Value, simplify: impl FnOnce(&Body)) -> Chunked {
        self.close_and_finish(rows, columns, simplify, Vec::new)
    }

    /// The same for one row, if the copy is called again once the original has run some iterations.
    pub fn close_resuming(self, count: Value, wait: Wait, simplify: impl FnOnce(&Body)) -> Chunked {
        let (builder, unused) = (self.builder, [self.natural.exits(), vec![(self.latch, self.top)]].concat());
        let chunked = self.close(None, count, simplify);
        unused.into_iter().for_each(|edge| forget(edge, builder));
        Chunked { wait: Some(wait), ..chunked }
    }

    /// The same with code behind the loops, which says what some phis end with.
    pub fn close_and_finish(
        mut self,
        rows: Option<Value>,
        columns: Value,
        simplify: impl FnOnce(&Body),
        finish: impl FnOnce() -> Vec<(Value, Value)>,
    ) -> Chunked {
        let (builder, header, blocks) = (self.builder, self.natural.header(), self.natural.blocks());
        let (entry, exits, copies) = (builder.block(), self.natural.exits(), Block::clone_all(&blocks));
        let pairs = || blocks.iter().copied().zip(copies.iter().copied());
        let clones = pairs().flat_map(|(block, copy)| block.instructions().zip(copy.instructions())).collect();
        let cloned: HashMap<_, _> = pairs().collect();
        let zero = columns.ty().zero();
        let [row_top, column_end, row_end, done] =
            [c"interchange.row", c"interchange.column.end", c"interchange.row.end", c"interchange.chunk.end"]
                .map(|name| builder.new_block(name));

        builder.jump(row_top);
        builder.move_to(row_top);
        let mut row_phis = Vec::new();
        let mut per_row = |start: Value| match rows {
            Some(_) => {
                let phi = builder.phi(start.ty(), c"");
                phi.add_incoming(start, entry);
                row_phis.push(phi);
                phi
            }
            None => start,
        };
        let starts: Vec<_> = self.phis.iter().map(|&(_, now)| per_row(now)).collect();
        let row = per_row(zero);
        builder.jump(cloned[&header]);
        // In front of another phi, since the first instruction behind them may have debug records.
        builder.move_before(cloned[&header].instructions().next().expect("the phi of a counter"));
        let body = Body {
            header: cloned[&header],
            latch: cloned[&self.latch],
            clones,
            blocks: copies.clone(),
            row,
            column: builder.phi(zero.ty(), c""),
        };
        body.header.rename_predecessor(self.preheader, row_top);
        body.header.rename_predecessor(cloned[&self.latch], column_end);
        body.column.add_incoming(zero, row_top);

        let last_test = self.tests_last.then(|| self.latch.condition()).flatten();
        let end_loop = |block: Block, counter: Value, count: Value, again: Block, exit: Block| {
            builder.move_to(block);
            let next = builder.binary(Opcode::Add, counter, zero.ty().int(1));
            counter.add_incoming(next, block);
            let branch = builder.branch(builder.compare(IntPredicate::EQ, next, count), exit, again);
            if let Some(properties) = builder.function.metadata(self.latch.terminator(), "llvm.loop") {
                builder.function.set_metadata(branch, "llvm.loop", properties);
            }
        };
        end_loop(column_end, body.column, columns, body.header, row_end);
        if let Some(rows) = rows {
            end_loop(row_end, row, rows, row_top, done);
        } else {
            builder.move_to(row_end);
            builder.jump(done);
        }
        if last_test.is_some() {
            cloned[&self.latch].terminator().erase();
            builder.move_to(cloned[&self.latch]);
            self.loaded_bound.inspect(|&(bound, _)| self.require_same_bound(body.clone_of(bound)));
            builder.jump(column_end);
        } else {
            cloned[&self.latch].retarget(body.header, column_end);
        }

        builder.move_to(done);
        self.ends.extend(finish());
        self.claim.inspect(|claim| claim.release(builder));
        let done = builder.block();
        match last_test {
            Some(test) => {
                let known =
                    |it: Value| self.loaded_bound.filter(|&(bound, expected)| bound == it && expected.ty() == it.ty());
                let operands: Vec<_> =
                    test.operands().map(|it| known(it).map_or(body.clone_of(it), |it| it.1)).collect();
                let targets = self.latch.successors();
                let [yes, no] = [targets[0], targets[1]].map(|to| if to == header { self.top } else { to });
                builder.branch(builder.copy(test, &operands), yes, no)
            }
            None => builder.jump(self.top),
        };
        let at_end = |value: Value| {
            let end = self.ends.iter().find(|(phi, _)| phi.incoming_from(self.latch) == value);
            end.map_or(body.clone_of(value), |&(_, end)| end)
        };
        // The side exits are there for the reader, whose guard rules them out.
        for (from, to) in exits {
            let is_last = from == self.latch && last_test.is_some();
            let clone = if is_last { done } else { cloned[&from] };
            for (phi, value) in to.phis().map(|phi| (phi, phi.incoming_from(from))) {
                phi.add_incoming(if is_last { at_end(value) } else { body.clone_of(value) }, clone);
            }
        }
        for (at, &(phi, now)) in self.phis.iter().enumerate() {
            let (first, next) = (phi.incoming_from(self.preheader), phi.incoming_from(self.latch));
            body.clone_of(phi).set_incoming(row_top, starts[at]);
            row_phis.get(at).inspect(|row_phi| row_phi.add_incoming(body.clone_of(next), row_end));
            for (value, from) in [(first, self.preheader), (next, self.latch), (at_end(next), done)] {
                now.add_incoming(value, from);
            }
        }
        builder.move_behind_phis(body.header);
        simplify(&body);

        self.phis.iter().for_each(|&(phi, now)| phi.replace_uses(now));
        self.phis.iter().for_each(|&(phi, _)| phi.erase());
        self.preheader.retarget(header, self.top);
        self.latch.retarget(header, self.top);
        self.chunked(if rows.is_some() { row_top } else { body.header })
    }
}

/// Passes unknown values along an edge that never runs. Without the code that a chunk leaves out, LLVM's analyses would find facts
/// about the state that the original's iterations do not keep.
pub fn forget((from, to): (Block, Block), builder: &Builder) {
    builder.move_before(from.terminator());
    let bit = builder.load_volatile(builder.function.int_type(1), builder.function.pointer_type().zero());
    for phi in to.phis() {
        let [a, b] = [(); 2].map(|()| builder.freeze(phi.ty().poison()));
        phi.set_incoming(from, builder.select(bit, a, b));
    }
}
