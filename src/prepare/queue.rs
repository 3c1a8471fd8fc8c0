//! Builds the queue of a [`Deferral`].
//!
//! ```text
//! column ─▶ tests ─pass─▶ add a record ─▶ next column
//!             ├─fail─▶ empty the queue ─▶ tests
//!             └─fail with an empty queue─▶ walk as written ─▶ next column
//! ```
//!
//! A record has a slot for where it ends, for each value and phi of the walk, and for the way to each table. The tables
//! follow.

use super::deferral::Deferral;
use super::proof::{self, Tests};
use super::twin::Twin;
use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Opcode, Value};
use crate::model::{Statement, unique};
use crate::read::is_dead_end;
use crate::transform::{Scratch, mark_done, mark_loop_done, say};
use itertools::Itertools;

/// The rows that the walks go down together. Each keeps a few lines of the cache busy.
const BAND: i64 = 16;
/// Room for the records of enough columns to fill some cache lines of each row.
pub const LEAST_BYTES: u64 = 1 << 10;
pub const MOST_BYTES: u64 = 1 << 14;
const SLOT: i64 = 8;

struct Queue<'a> {
    plan: &'a Deferral,
    builder: &'a Builder,
    phis: Vec<Value>,
    memory: Value,
    /// Variables: the bytes of the records, and the rows of each.
    used: Value,
    rows: Value,
}

pub fn build(plan: &Deferral, bytes: u64, trace: Option<&str>, host: &Host, builder: &Builder) -> Option<()> {
    let (columns, walk, word) = (plan.columns, plan.reading.origin.loops[0], host.function.int_type(64));
    let (start, entry, (_, behind)) = (columns.preheader()?, walk.preheader()?, plan.reading.origin.counted_exits[0]);
    let lasting =
        unique(columns.exits().into_iter().map(|(_, to)| to)).into_iter().filter(|&to| !is_dead_end(to, columns));
    let lasting = lasting.collect_vec();
    builder.move_before(start.terminator());
    builder.set_location(Location::of(start.terminator()));
    let scratch = Scratch::on_stack(builder, word.int(bytes as i64));
    let [used, rows] = [(); 2].map(|()| builder.variable(word));
    [used, rows].into_iter().for_each(|variable| _ = builder.store(word.zero(), variable));
    let queue = Queue { plan, builder, phis: walk.header().phis().collect(), memory: scratch.memory, used, rows };

    let [top, failure] = [c"interchange.test", c"interchange.failed"].map(|name| builder.new_block(name));
    builder.move_to(top);
    queue.add(&Tests { reading: &plan.reading, builder, failure }, entry, bytes);
    trace.inspect(|label| say(builder, label, "reordered"));
    builder.jump(behind);
    for &(from, to) in &plan.places {
        let place = builder.new_block(c"interchange.queue");
        from.retarget(to, place);
        builder.move_to(place);
        queue.empty();
        to.rename_predecessor(from, builder.block());
        builder.jump(to);
    }
    queue.empty_on_exits();
    // Last, since the clones are made of the walk as it was.
    builder.move_to(failure);
    let [again, alone] = [c"interchange.queue", c"interchange.alone"].map(|name| builder.new_block(name));
    builder.branch(builder.compare(IntPredicate::EQ, queue.read(used), word.zero()), alone, again);
    builder.move_to(alone);
    trace.inspect(|label| say(builder, label, "original"));
    builder.jump(walk.header());
    builder.move_to(again);
    queue.empty();
    mark_loop_done(host.function, builder.jump(top));
    walk.header().rename_predecessor(entry, alone);
    entry.retarget(walk.header(), top);
    for exit in lasting {
        let mut instructions = exit.instructions().skip(exit.phis().count());
        builder.move_before(instructions.find(|it| it.opcode() != Some(Opcode::LandingPad))?);
        scratch.release(builder);
    }
    mark_done(host.function, columns);
    Some(())
}

impl Queue<'_> {
    fn word(&self, number: i64) -> Value {
        self.builder.function.int_type(64).int(number)
    }

    fn read(&self, variable: Value) -> Value {
        self.builder.load(self.word(0).ty(), variable)
    }

    fn at(&self, record: Value, slot: usize) -> Value {
        let offset = self.builder.binary(Opcode::Add, record, self.word(slot as i64 * SLOT));
        self.builder.element(self.builder.function.int_type(8), self.memory, offset)
    }

    fn slots(&self) -> usize {
        1 + self.plan.values.len() + self.phis.len() + self.plan.tables.len()
    }

    /// Adds the walk that is about to start, if the tests allow it.
    fn add(&self, tests: &Tests, entry: Block, bytes: u64) {
        let (plan, builder, word) = (self.plan, self.builder, self.word(0).ty());
        let add = |a, b| builder.binary(Opcode::Add, a, b);
        // First, since a short walk would feel the other tests.
        tests.require(IntPredicate::SGE, tests.number(&plan.rows), self.word(plan.least_rows as i64));
        tests.require_all(&plan.premises);
        let record = self.read(self.used);
        let is_first = builder.compare(IntPredicate::EQ, record, word.zero());
        // Each operand's span in all walks of the queue. Addresses count from its base, so that they cannot wrap.
        let hulls = plan.operands.iter().map(|operand| {
            let ends = [("smin", &operand.span.start), ("smax", &operand.span.end)].map(|(name, end)| {
                let (variable, end) = (builder.variable(word), tests.number(end));
                let both = builder.intrinsic(name, &[word], &[builder.freeze(self.read(variable)), end]);
                let both = builder.select(is_first, end, both);
                builder.store(both, variable);
                both
            });
            if let Some(most) = &operand.most_bytes {
                tests.require(IntPredicate::SLE, builder.binary(Opcode::Sub, ends[1], ends[0]), tests.number(most));
            }
            ends.map(|end| add(end, tests.number(&operand.span.base.into())))
        });
        let hulls = hulls.collect_vec();
        plan.apart.iter().for_each(|&[a, b]| tests.require_apart(hulls[a], hulls[b]));

        let mut end = add(record, self.word(self.slots() as i64 * SLOT));
        let tables = plan.tables.iter().map(|table| {
            let size = tests.number(&(&table.end - &table.start));
            let next = add(end, builder.binary(Opcode::And, add(size, self.word(SLOT - 1)), self.word(-SLOT)));
            (table, std::mem::replace(&mut end, next), size)
        });
        let tables = tables.collect_vec();
        tests.require(IntPredicate::ULE, end, self.word(bytes as i64));
        let ways = tables.into_iter().map(|(table, offset, size)| {
            let base = proof::parameter(table.base, &plan.reading).expect("the base of a table");
            let from = builder.element(builder.function.int_type(8), base, tests.number(&table.start));
            let arguments = [self.at(offset, 0), from, size, builder.function.int_type(1).zero()];
            builder.intrinsic("memcpy", &[from.ty(), from.ty(), word], &arguments);
            builder.binary(Opcode::Sub, offset, builder.cast(Opcode::PtrToInt, from, word))
        });
        let starts = self.phis.iter().map(|phi| phi.incoming_from(entry));
        let slots = [end].into_iter().chain(plan.values.iter().copied()).chain(starts).chain(ways.collect_vec());
        slots.enumerate().for_each(|(slot, value)| _ = builder.store(value, self.at(record, slot)));
        builder.store(end, self.used);
        builder.store(tests.number(&plan.rows), self.rows);
    }

    /// All ways out share one clone, so what they pass on waits in variables.
    fn empty_on_exits(&self) {
        let (builder, exits) = (self.builder, &self.plan.exits);
        if exits.is_empty() {
            return;
        }
        let (way, shared) = (builder.variable(self.word(0).ty()), builder.new_block(c"interchange.queue"));
        builder.move_to(shared);
        self.empty();
        for (at, &(from, to)) in exits.iter().enumerate() {
            let [leave, arrive, next] =
                [c"interchange.leave", c"interchange.left", c"interchange.test"].map(|name| builder.new_block(name));
            builder.branch(builder.compare(IntPredicate::EQ, self.read(way), self.word(at as i64)), arrive, next);
            from.retarget(to, leave);
            to.rename_predecessor(from, arrive);
            for phi in to.phis().collect_vec() {
                let variable = builder.variable(phi.ty());
                builder.move_to(leave);
                builder.store(phi.incoming_from(arrive), variable);
                builder.move_to(arrive);
                phi.set_incoming(arrive, builder.load(phi.ty(), variable));
            }
            builder.move_to(leave);
            builder.store(self.word(at as i64), way);
            builder.jump(shared);
            builder.move_to(arrive);
            builder.jump(to);
            builder.move_to(next);
        }
        builder.unreachable();
    }

    /// Runs the walks of all records, and leaves the builder behind them.
    fn empty(&self) {
        let (plan, builder, word) = (self.plan, self.builder, self.word(0).ty());
        let (origin, walk) = (&plan.reading.origin, plan.reading.origin.loops[0]);
        let (header, (latch, _)) = (walk.header(), origin.counted_exits[0]);
        let [band, top, record_end, band_end, done] = [
            c"interchange.band",
            c"interchange.record",
            c"interchange.record.end",
            c"interchange.band.end",
            c"interchange.emptied",
        ]
        .map(|name| builder.new_block(name));
        let [left, cursor, row] = [(); 3].map(|()| builder.variable(word));
        let is_zero = |value| builder.compare(IntPredicate::EQ, value, word.zero());
        let end_loop = |ends: Value, exit: Block, again: Block| {
            mark_loop_done(builder.function, builder.branch(ends, exit, again))
        };
        builder.store(self.read(self.rows), left);
        builder.branch(is_zero(self.read(self.used)), done, band);

        builder.move_to(band);
        let height = builder.intrinsic("umin", &[word], &[self.read(left), self.word(BAND)]);
        builder.store(word.zero(), cursor);
        builder.jump(top);

        builder.move_to(top);
        let record = self.read(cursor);
        let types = plan.values.iter().chain(&self.phis).map(|it| it.ty()).chain(plan.tables.iter().map(|_| word));
        let slots =
            [word].into_iter().chain(types).enumerate().map(|(slot, ty)| builder.load(ty, self.at(record, slot)));
        let slots = slots.collect_vec();
        let (values, rest) = slots[1..].split_at(plan.values.len());
        let (starts, ways) = rest.split_at(self.phis.len());
        builder.store(height, row);
        let twin = Twin::of(origin, builder);
        builder.move_to(top);
        builder.jump(twin.block(header));
        let entry =
            self.phis[0].incoming().into_iter().map(|(_, from)| from).find(|&from| from != latch).expect("a preheader");
        twin.block(header).rename_predecessor(entry, top);
        self.phis.iter().zip(starts).for_each(|(&phi, &start)| twin.clone_of(phi).set_incoming(top, start));
        for clone in twin.instructions() {
            plan.values.iter().zip(values).for_each(|(&old, &new)| clone.replace_operand(old, new));
            // The tables may have been freed, and what one iteration promises of aliases is not true of several.
            if clone.is_gep() {
                clone.drop_promises();
            }
            builder.function.keep_only_metadata(clone, &["tbaa", "fpmath", "prof"]);
            if clone.intrinsic() == Some("assume") {
                clone.erase();
            }
        }
        for (table, &way) in plan.tables.iter().zip(ways) {
            let accesses = plan.reading.nest.statements().flat_map(Statement::accesses);
            let loads = accesses.filter(|access| access.address.base == table.base).map(|access| access.source);
            for load in unique(loads).into_iter().map(|source| twin.clone_of(origin.value(source))) {
                builder.move_before(load);
                let offset = builder.binary(Opcode::Add, builder.cast(Opcode::PtrToInt, load.operand(0), word), way);
                load.replace_operand(load.operand(0), self.at(offset, 0));
                load.set_alignment(1);
                builder.function.keep_only_metadata(load, &[]);
            }
        }
        for inner in walk.tree().into_iter().skip(1).filter_map(|inner| inner.latch()) {
            mark_loop_done(builder.function, twin.block(inner).terminator());
        }
        twin.block(latch).terminator().erase();
        builder.move_to(twin.block(latch));
        let rest = builder.binary(Opcode::Sub, self.read(row), self.word(1));
        builder.store(rest, row);
        end_loop(is_zero(rest), record_end, twin.block(header));

        builder.move_to(record_end);
        for (at, &phi) in self.phis.iter().enumerate() {
            builder.store(twin.clone_of(phi).incoming_from(twin.block(latch)), self.at(record, 1 + values.len() + at));
        }
        builder.store(slots[0], cursor);
        end_loop(builder.compare(IntPredicate::EQ, slots[0], self.read(self.used)), band_end, top);

        builder.move_to(band_end);
        let rest = builder.binary(Opcode::Sub, self.read(left), height);
        builder.store(rest, left);
        end_loop(is_zero(rest), done, band);
        builder.move_to(done);
        builder.store(word.zero(), self.used);
    }
}
