//! Finds where the head of a body ends, what its inner loops need, and how the tail may leave the loop.

use super::accumulators::{self, Accumulator};
use super::buffer::Key;
use crate::extract::counting::{Countdown, Counter};
use crate::extract::forecast::may_free;
use crate::extract::pointers::{leads_to, may_write};
use crate::extract::{chunk, reloads};
use crate::llvm::{Block, Host, Loop, Opcode, Type, Value};
use crate::read::survey::sources;
use crate::read::{Kind, classify, is_no_errno, is_obstacle, is_panic, page_bytes, survey};
use crate::transform::float_status;
use indexmap::IndexSet;
use itertools::Itertools;

/// How far the callees of a call in the tail are followed.
const MOST_CALL_DEPTH: usize = 2;

/// How the tail may keep the loop from its later iterations.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Leaving {
    Never,
    /// By a panic, or a call or a loop that does not end.
    Seldom,
    OnData,
}

/// An inner loop of the head.
pub struct Inner {
    pub natural: Loop,
    pub preheader: Block,
    /// The one block behind it that the body goes on in. Its phis are the results.
    pub exit: Block,
    pub accumulators: Vec<Accumulator>,
}

pub struct Split {
    pub root: Loop,
    pub countdown: Countdown,
    pub inner: Vec<Inner>,
    /// The first block of the tail, which all iterations pass. Its phis belong to the head.
    pub join: Block,
    pub head: Vec<Block>,
    /// The instructions that the results of the inner loops rest on. Some of the tail pass values to the next iteration.
    pub needed: IndexSet<Value>,
    /// Loads among them of an element that the iteration also stores, such as the start of a sum. The tail makes each
    /// again, and compares.
    pub compared: Vec<Value>,
    /// Edges of the tail to calls that only the original may make. Nothing has been stored on the way to them.
    pub detours: Vec<(Block, Block)>,
    pub leaving: Leaving,
}

fn is_plain(instruction: Value) -> bool {
    match classify(instruction) {
        Kind::Compute => instruction.is_speculatable(),
        Kind::Load | Kind::Store | Kind::Ignored => true,
        _ => matches!(instruction.opcode(), Some(Opcode::Phi | Opcode::Br | Opcode::Switch)),
    }
}

fn is_call(instruction: Value) -> bool {
    may_free(instruction) || matches!(classify(instruction), Kind::Bulk { .. } | Kind::Maths)
}

/// Whether a call neither unwinds, nor leads to the nest again, nor touches the floating-point environment, nor waits for
/// another thread. Nothing may unwind through a copy, and a recursion would hold one buffer for each level.
fn comes_back(call: Value, host: &Host, depth: usize) -> bool {
    let Some(callee) = call.called_function().filter(|it| it.has_attribute("nounwind")) else { return false };
    let is_quiet = |it: Value| match it.opcode() {
        _ if it.is_atomic_or_volatile() => false,
        Some(Opcode::Call | Opcode::Invoke) => comes_back(it, host, depth - 1),
        _ => true,
    };
    !is_obstacle(call)
        || host.is_library_call(call)
        || depth > 0 && callee.is_final() && callee.blocks().flat_map(Block::instructions).all(is_quiet)
}

/// Whether a store or a call may change what a load finds.
pub fn may_change(call: Value, load: Value, root: Loop, host: &Host) -> bool {
    may_write(call, load, root, host) && !(matches!(classify(call), Kind::Maths) && is_no_errno(load, host.function))
}

impl Inner {
    fn of(natural: Loop, root: Loop, host: &Host) -> Option<Self> {
        natural.instructions().all(is_plain).then_some(())?;
        let (exiting, exit) = natural.exits().into_iter().filter(|&(_, to)| root.contains(to)).exactly_one().ok()?;
        (!survey::is_about_data(exiting.condition()?, natural) && exit.predecessors().count() == 1).then_some(())?;
        let accumulators = accumulators::of(natural, exiting, host)?;
        Some(Self { natural, preheader: natural.preheader()?, exit, accumulators })
    }
}

/// Whether a value of a loop follows from more than its counters and from loads of one address that it does not store to.
fn is_data(value: Value, root: Loop, host: &Host) -> bool {
    let is_stored = |at: Value| root.instructions().any(|it| it.opcode() == Some(Opcode::Store) && it.operand(1) == at);
    sources(value, root, |it| !matches!(it.opcode(), Some(Opcode::Phi | Opcode::Load))).any(|it| match it.opcode() {
        Some(Opcode::Phi) => Counter::of(it, root, host).is_none(),
        Some(Opcode::Load) => root.defines(it.operand(0)) || is_stored(it.operand(0)),
        _ => false,
    })
}

impl Split {
    pub fn of(root: Loop, host: &Host) -> Option<Self> {
        page_bytes(host.function).filter(|_| !root.children().is_empty() && host.function.pointer_bits() == 64)?;
        let (latch, blocks) = (root.latch()?, root.blocks());
        let (inner, others): (Vec<_>, Vec<_>) =
            root.children().into_iter().map(|own| Inner::of(own, root, host).ok_or(own)).partition_result();
        let mut chain = host.dominators(latch).take_while(|&block| block != root.header()).collect_vec();
        chain.insert(0, latch);
        let is_behind = |block: &Block| {
            let mut first =
                inner.iter().filter(|it| !others.iter().any(|other| leads_to(other.header(), it.exit, root)));
            host.loop_of(*block) == Some(root) && !first.any(|it| leads_to(*block, it.natural.header(), root))
        };
        let join = chain.into_iter().rev().find(is_behind)?;
        let head = blocks.iter().copied().filter(|&block| !host.dominates(join, block)).collect_vec();
        let inner = inner.into_iter().filter(|it| head.contains(&it.preheader)).collect_vec();
        // A nest in the tail would lose its own copies.
        let is_in_tail = |own: &Loop| !head.contains(&own.header());
        root.children().into_iter().filter(is_in_tail).all(|own| own.children().is_empty()).then_some(())?;
        let is_head = |block: &Block| block.instructions().all(is_plain);
        (!inner.is_empty() && head.iter().all(is_head) && !others.iter().any(|it| head.contains(&it.header())))
            .then_some(())?;
        let countdown = chunk::countdown(root, host).filter(|it| it.exiting == root.header() || it.exiting == latch)?;
        let (needed, compared, detours) = Default::default();
        let mut split = Self { root, countdown, inner, join, head, needed, compared, detours, leaving: Leaving::Never };
        split.find_needed(host)?;
        split.judge_tail(host)?;
        // The head is sure of its iterations only while the bound stays as it is.
        if split.leaving == Leaving::Never && split.countdown.reload.is_some() {
            split.need(vec![split.countdown.bound], host)?;
            if !split.calls().all(|call| split.is_harmless(call, host)) {
                split.leaving = Leaving::Seldom;
            }
        }
        let is_stored = |load: &Value| split.stores().any(|store| store.operand(1) == load.operand(0));
        let is_own =
            |load: &Value| split.is_in_head(*load) && load.block().and_then(|it| host.loop_of(it)) == Some(root);
        split.compared = split.loads().filter(is_own).filter(is_stored).collect();
        let fits = |ty: Type| ty.is_pointer() || ty.int_bits().or(ty.float_bits()).is_some_and(|bits| bits <= 64);
        let has_flags = split.floats().all(|ty| float_status::covers(ty, host.function));
        (has_flags && split.buffered().all(|(_, ty)| fits(ty))).then_some(split)
    }

    pub fn is_in_head(&self, instruction: Value) -> bool {
        instruction.block().is_some_and(|block| self.head.contains(&block))
    }

    pub fn accumulators(&self) -> impl Iterator<Item = &Accumulator> {
        self.inner.iter().flat_map(|inner| &inner.accumulators)
    }

    /// The loads that the head keeps as they are.
    pub fn loads(&self) -> impl Iterator<Item = Value> {
        let is_replaced = |load: &Value| self.accumulators().any(|it| it.loads.contains(load));
        self.needed.iter().copied().filter(|it| it.opcode() == Some(Opcode::Load)).filter(move |it| !is_replaced(it))
    }

    /// All else that has an effect.
    pub fn calls(&self) -> impl Iterator<Item = Value> {
        self.root.instructions().filter(|&it| is_call(it))
    }

    pub fn stores(&self) -> impl Iterator<Item = Value> {
        self.root.instructions().filter(|it| it.opcode() == Some(Opcode::Store))
    }

    /// The floating-point types that the head works with.
    pub fn floats(&self) -> impl Iterator<Item = Type> {
        let types = self.needed.iter().flat_map(|&it| it.operands().chain([it])).map(Value::ty);
        types.filter(|ty| ty.lane().float_bits().is_some())
    }

    /// What the buffer holds for each iteration, with its type.
    pub fn buffered(&self) -> impl Iterator<Item = (Key, Type)> {
        let values = self.inner.iter().flat_map(|inner| inner.exit.phis()).chain(self.compared.iter().copied());
        values.map(|it| (Key::Value(it), it.ty())).chain(self.accumulators().flat_map(Accumulator::buffered))
    }

    fn find_needed(&mut self, host: &Host) -> Option<()> {
        let ends = self.head.iter().map(|block| block.terminator());
        let results = self.inner.iter().flat_map(|inner| inner.exit.phis());
        self.need(ends.chain(results).chain(self.accumulators().flat_map(Accumulator::inputs)).collect(), host)
    }

    /// Fails for a value of the tail that the head cannot work out.
    fn need(&mut self, mut work: Vec<Value>, host: &Host) -> Option<()> {
        while let Some(value) = work.pop() {
            // A draft has loads in place of these phis.
            let is_given = !self.root.defines(value) || value.opcode().is_none();
            if is_given || reloads::fields(value, self.root, host).is_some() || !self.needed.insert(value) {
                continue;
            }
            let (block, is_phi) = (value.block()?, value.opcode() == Some(Opcode::Phi));
            let always_runs = host.loop_of(block) == Some(self.root) && host.dominates(block, self.root.latch()?);
            (self.is_in_head(value) || always_runs && is_plain(value) && (!is_phi || block == self.join))
                .then_some(())?;
            if !self.accumulators().any(|it| it.loads.contains(&value)) {
                work.extend(value.operands());
            }
        }
        Some(())
    }

    /// Whether the tail can make a call itself, since that changes nothing which the head reads.
    fn is_harmless(&self, call: Value, host: &Host) -> bool {
        let mut loads = self.loads().chain(self.accumulators().flat_map(|it| it.loads.clone()));
        call.opcode() == Some(Opcode::Call)
            && call.called_function().is_none_or(|it| !it.has_attribute("returns_twice"))
            // A slot must come to life in the function that has it.
            && !matches!(classify(call), Kind::Lifetime { .. })
            && comes_back(call, host, MOST_CALL_DEPTH)
            && !loads.any(|load| may_change(call, load, self.root, host))
    }

    /// Fails unless it has a region, and none that is in the way.
    fn judge_tail(&mut self, host: &Host) -> Option<()> {
        let (root, latch) = (self.root, self.root.latch()?);
        let tail = root.blocks().into_iter().filter(|block| !self.head.contains(block)).collect_vec();
        let is_open = |block: &Block| block.instructions().all(|it| !is_call(it) || self.is_harmless(it, host));
        let (open, closed): (Vec<_>, Vec<_>) = tail.into_iter().partition(is_open);
        let ways_in = closed.iter().flat_map(|&to| to.predecessors().unique().map(move |from| (from, to)));
        let is_beyond = |block: Block| closed.iter().any(|&it| host.dominates(it, block));
        let detours = ways_in.filter(|&(from, _)| !is_beyond(from)).collect_vec();
        let writes = |block: &Block| block.instructions().any(|it| classify(it).has_effect());
        let writing = self.head.iter().chain(&open).copied().filter(writes).collect_vec();
        let is_clean = |&(from, _): &(Block, Block)| !writing.iter().any(|&it| leads_to(it, from, root));
        (!is_beyond(latch) && detours.iter().all(is_clean)).then_some(())?;

        let open = open.into_iter().filter(|&block| !is_beyond(block)).collect_vec();
        let exits = root.exits().into_iter().filter(|(from, _)| open.contains(from) && *from != self.countdown.exiting);
        let (exits, instructions) = (exits.collect_vec(), || open.iter().copied().flat_map(Block::instructions));
        let calls = instructions().filter(|&it| is_obstacle(it)).collect_vec();
        let tests = exits.iter().chain(&detours).filter_map(|(from, _)| from.condition());
        let addresses = instructions().filter(|it| it.opcode() == Some(Opcode::Store)).map(|store| store.operand(1));
        (!calls.is_empty() || tests.chain(addresses).any(|it| is_data(it, root, host))).then_some(())?;
        let may_spin =
            root.children().into_iter().any(|own| open.contains(&own.header()) && Countdown::of(own, host).is_none());
        self.leaving = if !detours.is_empty() || exits.iter().any(|&exit| !is_panic(exit, root)) {
            Leaving::OnData
        } else if !exits.is_empty() || may_spin || calls.iter().any(|call| !call.call_facts().always_returns) {
            Leaving::Seldom
        } else {
            Leaving::Never
        };
        self.detours = detours;
        Some(())
    }
}
