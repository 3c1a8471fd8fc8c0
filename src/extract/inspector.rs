//! Positions that the outer loop works out in a way that no polynomial describes: from floats, by a remainder or by a
//! recurrence, as with the phase of a resampler or the rows of a packed triangle.
//!
//! An *inspector* runs only that arithmetic and the loop's exit tests for a chunk of iterations, and notes the positions
//! in tables. The chunk takes them from there, and the guard checks the tables as it does any others.

use super::chunk::{self, Body, Chunk, Chunked};
use super::counting::{Countdown, Counter, number};
use super::forecast::Forecast;
use super::pointers::may_write;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode::*, Value};
use crate::model::reached;
use crate::read::contraction::can_fuse;
use crate::read::survey::sources;
use crate::read::{Kind, classify, is_dead_end, is_obstacle, is_panic, logical_operation};
use crate::transform::{mark_helper_loop, may_raise_flag};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// The attribute of a draft that says how many instructions its inspector takes for an iteration.
pub const INSPECTS: &str = "loop-interchange-inspects";
pub const TABLE_BYTES: u64 = 2048;
const MOST_TABLES: usize = 8;
const MOST_ITERATIONS: u64 = 256;
const MOST_NESTING: usize = 3;
const LEAST_ITERATIONS: i64 = 4;
/// What a division or a call counts as.
const SLOW_INSTRUCTIONS: usize = 16;
/// What the inspector may compute in one iteration.
const MOST_INSTRUCTIONS: usize = 64;

/// What the inspector computes.
struct Slice<'a> {
    root: Loop,
    host: &'a Host,
    /// The loop's last test, if that counts. Each iteration of a chunk gets there.
    countdown: Option<Countdown>,
    /// The exits that it tests, in their order.
    exits: Vec<(Block, Block)>,
    /// Those that are left to the guard.
    other_exits: Vec<(Block, Block)>,
    /// The edges by which an invariant test skips an inner loop. A chunk that relies on it runs only if none is taken.
    skips: Vec<(Block, Block)>,
    /// Whether the loop has a call that may never return. The guard rules it out only when the inspector has run.
    may_stop: bool,
}

fn is_own(value: Value, root: Loop, host: &Host) -> bool {
    value.block().is_some_and(|block| host.loop_of(block) == Some(root))
}

/// Whether the reader follows an operation, given that it follows the operands.
fn is_linear(value: Value, root: Loop) -> bool {
    match value.opcode() {
        Some(Add | Sub | Trunc | GetElementPtr | Freeze) => true,
        Some(ZExt | SExt) => value.operand(0).ty().int_bits() != Some(1),
        Some(Mul | Shl) => !value.operands().all(|it| root.defines(it)),
        Some(Or) => value.is_disjoint_or(),
        _ => false,
    }
}

/// Whether a value of the outer loop is none that the reader can follow, whatever it is made from.
fn is_irregular(value: Value, root: Loop) -> bool {
    let is_step = |next: Value| {
        let others = sources(next, root, |it| is_linear(it, root)).filter(|&it| !is_linear(it, root));
        next == value || others.exactly_one().is_ok_and(|only| only == value)
    };
    match value.opcode() {
        Some(Phi) => {
            root.header().phis().contains(&value) && !root.latch().is_some_and(|it| is_step(value.incoming_from(it)))
        }
        Some(Mul) => !is_linear(value, root),
        Some(URem | SRem) => true,
        Some(UDiv | SDiv) => !value.operand(1).is_constant(),
        _ => value.operands().any(|it| it.ty().is_float()),
    }
}

/// The irregular values that the addresses and the bounds of inner loops follow from.
fn positions(root: Loop, host: &Host) -> Vec<Value> {
    let steering = |it: Value| {
        let test = (it.opcode() == Some(Br)).then(|| it.block()?.condition()).flatten();
        let is_access = matches!(it.opcode(), Some(Load | Store | Call | Invoke));
        let pointers = it.operands().filter(move |operand| is_access && operand.ty().is_pointer());
        pointers.chain(test.filter(|test| test.opcode() == Some(ICmp)))
    };
    let is_open =
        |it: Value| is_linear(it, root) || !is_own(it, root, host) && it.opcode() != Some(Load) && !it.ty().is_float();
    let operands = |it: Value| it.operands().filter(move |&operand| root.defines(operand) && is_open(it));
    let is_position = |&it: &Value| {
        let is_number = it.ty().is_pointer() || it.ty().int_bits().is_some_and(|bits| (8..=64).contains(&bits));
        let mut parts = sources(it, root, |part| part.opcode() != Some(Load) && !root.header().phis().contains(&part));
        is_own(it, root, host)
            && !is_open(it)
            && is_number
            && it.opcode() != Some(Load)
            && parts.any(|it| is_irregular(it, root))
    };
    let steering = root.instructions().flat_map(steering).filter(|&it| root.defines(it));
    reached(steering, operands).filter(is_position).collect()
}

/// The tests that a branch makes in turn, each with the outcome that lets the loop go on.
fn tests(condition: Value, stays: bool, nesting: usize) -> Vec<(Value, bool)> {
    match logical_operation(condition).filter(|it| it.2 == stays && nesting > 0) {
        Some((a, b, _)) => [a, b].into_iter().flat_map(|part| tests(part, stays, nesting - 1)).collect(),
        None => vec![(condition, stays)],
    }
}

pub fn fits(root: Loop, host: &Host) -> bool {
    !positions(root, host).is_empty() && chunk::can_clone(root, host)
}

impl<'a> Slice<'a> {
    /// Fails unless it can tell when the loop ends.
    fn of(root: Loop, host: &'a Host) -> Option<Self> {
        let chain = host.dominators(root.latch()?).take_while(|&it| root.contains(it)).collect_vec();
        let chain = chain.into_iter().rev().chain(root.latch()).unique().filter(|&it| host.loop_of(it) == Some(root));
        let exit =
            |from: Block| root.exits().into_iter().find(|it| it.0 == from && from.terminator().opcode() == Some(Br));
        let countdown = Countdown::of(root, host).filter(|it| Some(it.exiting) == root.latch() && it.reload.is_none());
        let is_open = |exit: &(Block, Block)| countdown.as_ref().is_none_or(|it| it.exiting != exit.0);
        let all = root.exits().into_iter().filter(is_open).collect_vec();
        let exits = chain.filter_map(exit).filter(is_open).collect();
        let skip = |from: Block| {
            let is_invariant = from.terminator().opcode() == Some(Br) && !root.defines(from.condition()?);
            let skips = |&to: &Block| !root.children().iter().any(|inner| host.dominates(to, inner.header()));
            Some((from, from.successors().into_iter().filter(skips).exactly_one().ok().filter(|_| is_invariant)?))
        };
        let skips = root.blocks().into_iter().filter(|&it| host.loop_of(it) == Some(root)).filter_map(skip);
        let skips = skips.filter(|&(_, to)| root.contains(to) && to != root.header()).collect();
        let may_stop = root.instructions().any(is_obstacle);
        let mut slice = Self { root, host, countdown, exits, other_exits: Vec::new(), skips, may_stop };
        // Each exit that is left to the guard limits what may be computed ahead of it.
        loop {
            slice.other_exits = all.iter().copied().filter(|exit| !slice.exits.contains(exit)).collect();
            let Some(at) = slice.exits.iter().position(|it| slice.parts(it.0.condition()).is_none()) else { break };
            slice.exits.remove(at);
        }
        (slice.countdown.is_some() || slice.exits.iter().any(|it| !is_dead_end(it.1, root))).then_some(slice)
    }

    /// For a phi that merges the two ways from a branch: its condition, and the value for each outcome.
    fn choice(&self, phi: Value) -> Option<Vec<Value>> {
        let (host, to) = (self.host, phi.block()?);
        let fork = host.dominators(to).find(|&it| it != to).filter(|it| it.terminator().opcode() == Some(Br))?;
        let value = |side: Block| {
            let is_entered_once = side != to && side.predecessors().count() == 1;
            let is_on_side =
                |from: Block| if side == to { from == fork } else { is_entered_once && host.dominates(side, from) };
            phi.incoming().into_iter().filter(|way| is_on_side(way.1)).exactly_one().ok().map(|way| way.0)
        };
        let [yes, no] = fork.successors().into_iter().collect_array()?.map(value);
        (phi.operand_count() == 2).then_some(vec![fork.condition()?, yes?, no?])
    }

    /// For a phi that takes a counter out of an inner loop: that counter, the loop's exit, and its preheader.
    fn count(&self, phi: Value) -> Option<(Counter, Countdown, Block)> {
        let (value, latch) = phi.incoming().into_iter().exactly_one().ok()?;
        let inner =
            self.host.loop_of(latch).filter(|it| it.parent() == Some(self.root) && it.latch() == Some(latch))?;
        let countdown = Countdown::of(inner, self.host).filter(|it| it.exiting == latch && it.is_exact())?;
        let counter = Counter::of(value, inner, self.host).filter(|it| it.is_plain() && it.phi.ty() == phi.ty())?;
        Some((counter, countdown, inner.preheader()?))
    }

    /// Whether an iteration that takes none of the skips passes a block on its way to the latch.
    fn passes(&self, block: Block) -> bool {
        let onward = |from: Block| {
            let is_open = move |&to: &Block| self.root.contains(to) && !self.skips.contains(&(from, to));
            from.successors().into_iter().filter(move |_| from != block).filter(is_open)
        };
        !reached([self.root.header()], onward).any(|it| it != block && Some(it) == self.root.latch())
    }

    /// What the inspector makes a value from, if it may compute that.
    fn operands(&self, value: Value) -> Option<Vec<Value>> {
        let (root, host, latch) = (self.root, self.host, self.root.latch()?);
        let always_runs = is_own(value, root, host).then_some(self.passes(value.block()?))?;
        let is_sure = always_runs && self.other_exits.is_empty() && !self.may_stop;
        let is_safe = match classify(value) {
            _ if root.header().phis().contains(&value) => return Some(vec![value.incoming_from(latch)]),
            _ if value.opcode() == Some(Phi) => {
                let Some((counter, countdown, start)) = self.count(value) else { return self.choice(value) };
                return Some(vec![
                    counter.phi.incoming_from(start),
                    countdown.counter.phi.incoming_from(start),
                    countdown.bound,
                ]);
            }
            Kind::Load => {
                let mut writers = root.instructions().filter(|&it| classify(it).has_effect());
                (is_sure || matches!(Forecast::of(value, root, host), Some(Forecast::Field(_))))
                    && !writers.any(|writer| may_write(writer, value, root, host))
            }
            // Rust leaves unspecified the flags that floats raise ahead of a panic.
            Kind::Compute if value.operands().chain([value]).any(|it| it.ty().lane().is_float()) => {
                let is_loose = value.allows_reassociation() || value.allows_contraction() && can_fuse(host.function);
                let is_rust = !self.other_exits.is_empty() && self.other_exits.iter().all(|&it| is_panic(it, root));
                (is_sure || is_rust) && value.is_speculatable() && !is_loose
            }
            Kind::Compute => is_sure || value.is_speculatable() || matches!(value.opcode(), Some(UDiv | URem)),
            _ => false,
        };
        is_safe.then(|| value.operands().collect())
    }

    /// All that some values take, also from earlier iterations.
    fn parts(&self, values: impl IntoIterator<Item = Value>) -> Option<IndexSet<Value>> {
        let own = |values: Vec<Value>| values.into_iter().filter(|&it| self.root.defines(it));
        let parts = reached(own(Vec::from_iter(values)), |it| own(self.operands(it).unwrap_or_default()));
        let parts: IndexSet<_> = parts.take(MOST_INSTRUCTIONS + 1).collect();
        (parts.len() <= MOST_INSTRUCTIONS && parts.iter().all(|&it| self.operands(it).is_some())).then_some(parts)
    }

    /// Whether all floating-point work among the parts is needed whatever a select or a logical operation finds first.
    /// The back end may give the rest a branch, and so spare the original its flags.
    fn needs_all_floats(&self, results: &[Value], parts: &IndexSet<Value>) -> bool {
        let needs = |it: Value| {
            let is_choice =
                it.opcode() == Some(Select) || it.ty().int_bits() == Some(1) && logical_operation(it).is_some();
            let operands = parts.contains(&it).then(|| self.operands(it)).flatten().unwrap_or_default();
            operands.into_iter().take(if is_choice { 1 } else { usize::MAX })
        };
        let needed = reached(results.iter().copied(), needs).collect_vec();
        parts.iter().all(|it| !may_raise_flag(*it) || needed.contains(it))
    }

    /// Builds a value for one iteration. `built` has the phis of the header.
    fn build(&self, value: Value, built: &mut HashMap<Value, Value>, builder: &Builder) -> Value {
        if !self.root.defines(value) || built.contains_key(&value) {
            return built.get(&value).copied().unwrap_or(value);
        }
        let operands = self.operands(value).expect("a part of the slice");
        let mut operands = operands.into_iter().map(|it| self.build(it, built, builder)).collect_vec();
        if matches!(value.opcode(), Some(UDiv | URem)) {
            operands[1] = builder.intrinsic("umax", &[value.ty()], &[number(operands[1], builder), value.ty().int(1)]);
        }
        let copy = match value.opcode() {
            Some(Phi) => match self.count(value) {
                Some((counter, countdown, _)) => {
                    let passes = countdown.passes(operands[1], number(operands[2], builder), builder);
                    counter.after(operands[0], passes, value.ty(), builder)
                }
                None => builder.select(operands[0], operands[1], operands[2]),
            },
            _ => builder.copy(value, &operands),
        };
        copy.opcode().filter(|_| !operands.contains(&copy)).inspect(|_| copy.drop_promises());
        *built.entry(value).or_insert(copy)
    }

    /// The phi of the header that a pointer lies in the object of, in all iterations.
    fn anchor(&self, pointer: Value) -> Option<Value> {
        let made_from = |it: Value| {
            let operands = self.root.defines(it).then(|| self.operands(it)).flatten().unwrap_or_default();
            let used = if it.opcode() == Some(Phi) && self.root.defines(it) && self.count(it).is_some() {
                1
            } else {
                usize::MAX
            };
            operands
                .into_iter()
                .take(used)
                .filter(move |operand| operand.ty().is_pointer() && it.opcode() != Some(Load))
        };
        let is_source = |it: &Value| {
            !self.root.defines(*it)
                || self.root.header().phis().contains(it)
                || !matches!(it.opcode(), Some(GetElementPtr | Select | Phi))
        };
        let only = reached([pointer], made_from).filter(is_source).exactly_one().ok()?;
        (!self.root.defines(only) || self.root.header().phis().contains(&only)).then_some(only)
    }
}

/// The values of a chunk's iterations. It holds a pointer as its distance from what the anchor is at the top.
struct Table {
    value: Value,
    anchor: Option<Value>,
    memory: Value,
}

pub fn inspect(root: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let (slice, latch, word) =
        (Slice::of(root, host).filter(|_| !root.children().is_empty())?, root.latch()?, host.function.int_type(64));
    let can_hold = |it: &Value| {
        slice.parts([*it]).is_some()
            && if it.ty().is_pointer() { slice.anchor(*it).is_some() } else { host.function.store_size(it.ty()) <= 8 }
    };
    let positions = positions(root, host).into_iter().filter(can_hold).collect_vec();
    let branches = slice.exits.iter().map(|&(from, to)| (from, from.successors()[0] != to)).collect_vec();
    let tests =
        branches.iter().flat_map(|&(from, stays)| tests(from.condition().expect("a branch"), stays, MOST_NESTING));
    let tests = tests.collect_vec();
    let results = tests.iter().map(|test| test.0).chain(positions.iter().copied()).collect_vec();
    let parts = slice.parts(results.iter().copied()).filter(|parts| slice.needs_all_floats(&results, parts))?;
    let phis = root.header().phis().filter(|phi| parts.contains(phi)).collect_vec();
    // The clone is to do without the recurrences.
    let states = phis.iter().copied().filter(|&phi| is_irregular(phi, root) && can_hold(&phi)).collect_vec();
    let held = positions.iter().chain(&states).copied().unique().collect_vec();
    (!positions.is_empty() && held.len() <= MOST_TABLES).then_some(())?;
    let bytes = |value: &Value| host.function.element_size(value.ty());
    let most = MOST_ITERATIONS.min(TABLE_BYTES / held.iter().map(bytes).sum::<u64>().next_power_of_two()) as i64;

    let mut chunk = match slice.countdown.clone() {
        Some(countdown) => Chunk::open(root, countdown, builder, hand_back),
        None => Chunk::open_uncounted(root, builder, hand_back),
    }?;
    if parts.iter().any(|part| part.block().is_some_and(|block| !host.dominates(block, latch))) {
        for &(from, to) in &slice.skips {
            let test = builder.freeze(from.condition()?);
            chunk.require(IntPredicate::NE, test, test.ty().int((from.successors()[0] == to).into()));
        }
    }
    let limit = builder.intrinsic("umin", &[word], &[chunk.left, word.int(most)]);
    let table = |&value: &Value| Table {
        value,
        anchor: value.ty().is_pointer().then(|| slice.anchor(value)).flatten().map(|it| chunk.now(it)),
        memory: builder.at_entry(|entry| entry.stack_bytes(word.int(bytes(&value) as i64 * most), 8)),
    };
    let tables = held.iter().map(table).collect_vec();
    let (top, [header, done]) =
        (builder.block(), [c"interchange.inspect", c"interchange.inspected"].map(|it| builder.new_block(it)));
    builder.jump(header);
    builder.move_to(header);
    let at = builder.phi(word, c"");
    let mut built: HashMap<_, _> = phis.iter().map(|&phi| (phi, builder.phi(phi.ty(), c""))).collect();
    let go_on_if = |holds: Value| {
        let next = builder.new_block(c"interchange.inspect");
        builder.branch(holds, next, done);
        builder.move_to(next);
    };
    go_on_if(builder.compare(IntPredicate::ULT, at, limit));
    for (test, stays) in tests {
        let test = builder.freeze(slice.build(test, &mut built, builder));
        go_on_if(if stays { test } else { builder.not(test) });
    }
    tables.iter().for_each(|table| table.store(slice.build(table.value, &mut built, builder), at, builder));
    let nexts = phis.iter().map(|phi| slice.build(phi.incoming_from(latch), &mut built, builder)).collect_vec();
    let counts = (at, word.zero(), builder.binary(Add, at, word.int(1)));
    for (phi, first, next) in
        phis.iter().zip(nexts).map(|(phi, next)| (built[phi], chunk.now(*phi), next)).chain([counts])
    {
        phi.add_incoming(first, top);
        phi.add_incoming(next, builder.block());
    }
    mark_helper_loop(host.function, builder.jump(header));

    builder.move_to(done);
    let cost = |it: &Value| {
        if matches!(it.opcode(), Some(UDiv | SDiv | URem | SRem | FDiv | Call)) { SLOW_INSTRUCTIONS } else { 1 }
    };
    host.function.set_attribute_text(INSPECTS, &(parts.iter().map(cost).sum::<usize>() + tables.len()).to_string());
    states.iter().for_each(|phi| chunk.ends_with(*phi, built[phi]));
    // The reader takes a range only from a value that cannot be poison.
    let count = builder.intrinsic("umin", &[word], &[builder.freeze(at), word.int(most)]);
    chunk.require(IntPredicate::UGE, count, word.int(LEAST_ITERATIONS));
    let branches = branches.into_iter().map(|(from, stays)| (from.terminator(), stays)).collect_vec();
    let chunked = chunk.close(None, count, |body| {
        let entries = tables.iter().map(|table| table.load(body, builder)).collect_vec();
        tables.iter().zip(entries).for_each(|(table, entry)| body.clone_of(table.value).replace_uses(entry));
        for (branch, stays) in branches.into_iter().map(|(branch, stays)| (body.clone_of(branch), stays)) {
            let test = branch.block().and_then(Block::condition).expect("a condition");
            branch.replace_operand(test, test.ty().int(stays.into()));
        }
    });
    Some(Chunked { count: Some(count), ..chunked })
}

impl Table {
    fn store(&self, value: Value, at: Value, builder: &Builder) {
        let entry = match self.anchor {
            Some(anchor) => builder.binary(Sub, number(value, builder), number(anchor, builder)),
            None => builder.freeze(value),
        };
        builder.store(entry, builder.element(entry.ty(), self.memory, at));
    }

    fn load(&self, body: &Body, builder: &Builder) -> Value {
        let function = builder.function;
        let ty = if self.anchor.is_some() { function.int_type(function.pointer_bits()) } else { self.value.ty() };
        let entry = builder.load(ty, builder.element(ty, self.memory, body.column));
        self.anchor.map_or(entry, |anchor| builder.element(function.int_type(8), anchor, entry))
    }
}
