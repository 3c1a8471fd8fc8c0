//! Inlines functions that LLVM left as calls: small ones, mostly for the size of their panic messages, and those that
//! hold a loop. A way through one that meets an obstacle, as when it builds an error, is left for the guard to rule out.

use super::helpers::{self, is_on_cycle, source_of};
use super::{callees, constants};
use crate::llvm::{Block, Builder, Function, Host, Loop, Opcode, TemporaryClone, Value};
use crate::read::contraction::can_fuse;
use crate::read::survey::always_runs;
use crate::read::{Kind, classify, is_obstacle, is_upkeep};
use crate::skip;
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

/// The size of an accessor on the ways that return, and with its panics.
const MOST_INSTRUCTIONS: usize = 128;
const MOST_BLOCKS: usize = 32;
/// The same for a function with a loop.
const MOST_HELPER_INSTRUCTIONS: usize = 1000;
const MOST_HELPER_BLOCKS: usize = 128;
/// The calls that are inlined into one loop, those in the accessors included.
const MOST_CALLS: usize = 24;
/// How deep accessors may call each other.
pub const MOST_NESTING: usize = 2;
const TIDYING: &str =
    "sroa,early-cse,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,instcombine<no-verify-fixpoint>";

/// Whether a nest calls accessors, and nothing else that is sure to be in the way.
pub fn fits(root: Loop, host: &Host) -> bool {
    let calls = obstacles(root);
    let is_accessor =
        |call: &Value| calls_accessor(*call, host, MOST_NESTING) || !known_callees(*call, root, host).is_empty();
    let (accessors, others): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_accessor);
    (1..=MOST_CALLS).contains(&accessors.len())
        && !others.into_iter().any(|it| !is_upkeep(it) && it.block().is_some_and(|at| always_runs(at, root, host)))
}

/// Whether that brings a loop into the nest.
pub fn adds_loop(root: Loop, host: &Host) -> bool {
    let has_loop = |call: Value| {
        let mut bodies = callee(call, host).into_iter().chain(known_callees(call, root, host)).map(source_of);
        bodies.any(|body| holds_loop(body, &|call| host.inlinable(call), MOST_NESTING))
    };
    fits(root, host) && obstacles(root).into_iter().any(has_loop)
}

/// Whether a loop steps a pointer or an index, and stores or passes on such a pointer. Any other has no work for vectors.
pub fn walks_memory(root: Loop) -> bool {
    let moves = |it: Value| it.ty().is_pointer() && root.defines(it) && it.opcode() != Some(Opcode::Load);
    let may_store = |it: &Value| matches!(classify(*it), Kind::Store | Kind::Call);
    root.instructions().filter(may_store).any(|it| it.operands().any(moves))
}

/// Keeps the function for its callers, if they might inline it for its loops.
pub fn keep_for_callers(host: &Host) {
    let may_inline = || !host.function.has_attribute("noinline") || only_reads(host.function);
    if !host.top_loops().is_empty()
        && may_inline()
        && helpers::is_called_in_loop(host.function, MOST_NESTING)
        && is_accessor(host.function, host, MOST_NESTING)
    {
        helpers::keep_source(host);
    }
}

/// Whether a loop of the module may come to inline the function.
pub fn may_be_inlined(function: Function) -> bool {
    helpers::is_called_in_loop(function, MOST_NESTING)
        && plain_blocks(function, &Value::called_function, MOST_NESTING).is_some()
}

/// The same before LLVM has inlined the small functions that it calls.
pub fn may_become_accessor(function: Function) -> bool {
    helpers::is_called_in_loop(function, MOST_NESTING)
        && plain_blocks(function, &Value::called_function, MOST_NESTING + 2).is_some()
}

/// Whether a function has loops, which call at most what another codegen unit may yet bring.
pub fn may_hold_plain_loop(function: Function) -> bool {
    let may_vanish = |call: Value| {
        call.called_function().is_some_and(|callee| callee.is_hidden() && !callee.has_attribute("noinline"))
    };
    returning_blocks(function).is_some_and(|blocks| {
        let in_loops = blocks.into_iter().filter(|&block| is_on_cycle(block)).flat_map(Block::instructions);
        let in_loops = in_loops.collect_vec();
        in_loops.iter().any(|&it| matches!(classify(it), Kind::Load))
            && in_loops.iter().all(|&it| !is_obstacle(it) || it.opcode() == Some(Opcode::Call) && may_vanish(it))
    })
}

fn known_callees(call: Value, root: Loop, host: &Host) -> Vec<Function> {
    callees::known(call, root, host, &|call| calls_accessor(call, host, MOST_NESTING))
}

/// Makes direct calls of those through a pointer, so that [`inline`] finds them.
pub fn name_callees(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let calls = obstacles(root).into_iter().map(|call| (call, known_callees(call, root, host))).collect_vec();
    let can_inline = |call| calls_accessor(call, host, MOST_NESTING);
    calls.into_iter().filter_map(|(call, known)| callees::promote(call, &known, builder, &can_inline)).last()
}

pub fn inline(root: Loop, host: &Host) -> Option<()> {
    let header = (fits(root, host) && !constants::may_show(root)).then(|| root.header())?;
    for _ in 0..MOST_CALLS {
        let calls = obstacles(host.loop_of(header)?);
        let Some(call) = calls.into_iter().find(|&call| calls_accessor(call, host, MOST_NESTING)) else { break };
        let source = source_of(callee(call, host)?);
        let merged = merged(source, host);
        let body = merged.as_ref().map_or(source, |clone| clone.0.function);
        host.inline(call, body);
        host.recompute();
    }
    host.function.drop_all_facts_of_one_call();
    Some(())
}

/// A clone of a function that calls accessors itself, with those inlined. LLVM tidies it as it would have in their unit.
fn merged(function: Function, host: &Host) -> Option<TemporaryClone> {
    let calls = |function: Function| {
        let all = function.blocks().flat_map(Block::instructions);
        all.filter(|&it| is_obstacle(it) && calls_accessor(it, host, MOST_NESTING - 1)).take(MOST_CALLS).collect_vec()
    };
    let mut clone = (!calls(function).is_empty()).then(|| host.clone_of(function))?;
    for call in calls(clone.0.function) {
        clone.0.inline(call, source_of(call.called_function()?));
    }
    clone.0.function.drop_all_facts_of_one_call();
    clone.0 = clone.0.after_passes(TIDYING);
    Some(clone)
}

fn obstacles(root: Loop) -> Vec<Value> {
    root.instructions().filter(|&instruction| is_obstacle(instruction)).collect()
}

fn calls_accessor(call: Value, host: &Host, nesting: usize) -> bool {
    callee(call, host).is_some_and(|callee| is_accessor(source_of(callee), host, nesting))
}

/// The function that a call may be replaced by. LLVM itself moves and deletes the calls of a `noinline` one that only
/// reads. But another library may stand in for it, unless it binds locally.
fn callee(call: Value, host: &Host) -> Option<Function> {
    let callee = call.called_function()?;
    match callee.has_attribute("noinline") && callee.binds_locally() && only_reads(source_of(callee)) {
        true => call.without_attribute("noinline", || host.inlinable(call)),
        false => host.inlinable(call),
    }
}

/// Whether a function has loops, and no effects on the ways that return.
fn only_reads(function: Function) -> bool {
    let is_quiet = |block: &Block| block.instructions().all(|it| !classify(it).has_effect());
    !function.has_attribute("optnone")
        && returning_blocks(function).is_some_and(|all| all.iter().all(is_quiet) && all.into_iter().any(is_on_cycle))
}

fn is_accessor(function: Function, host: &Host, nesting: usize) -> bool {
    // Such operations could fuse with the caller's, or with the caller's instructions, which changes the bits.
    let is_alike = ["target-cpu", "target-features"].iter().all(|name| function.shares_attribute(host.function, name));
    let fuses = can_fuse(host.function) || can_fuse(function);
    let is_loose = |it: Value| {
        fuses && it.allows_contraction() || it.allows_reassociation() || !is_alike && it.intrinsic() == Some("fmuladd")
    };
    plain_blocks(function, &|call| host.inlinable(call), nesting).is_some()
        && function.blocks().flat_map(Block::instructions).all(|it| !is_loose(it) && !skip::is_marked(it, function))
}

/// The function that a call can be replaced by.
type Callee<'f> = &'f dyn Fn(Value) -> Option<Function>;

fn holds_loop(function: Function, callee: Callee, nesting: usize) -> bool {
    let calls_loop = |it: Value| {
        nesting > 1
            && is_obstacle(it)
            && callee(it).is_some_and(|body| holds_loop(source_of(body), callee, nesting - 1))
    };
    let mut blocks = plain_blocks(function, callee, nesting).into_iter().flatten();
    blocks.any(|block| is_on_cycle(block) || block.instructions().any(calls_loop))
}

/// The blocks on the ways through a function that meet no obstacle, if it is small or those hold all its loops.
fn plain_blocks(function: Function, callee: Callee, nesting: usize) -> Option<HashSet<Block>> {
    let returning = returning_blocks(function)?;
    let instructions = || returning.iter().copied().flat_map(Block::instructions);
    let is_small = instructions().nth(MOST_INSTRUCTIONS).is_none() && function.blocks().nth(MOST_BLOCKS).is_none();
    let is_harmless = |it: Value| {
        matches!(it.opcode(), Some(Opcode::Return | Opcode::Alloca))
            || !is_obstacle(it)
            || nesting > 1
                && callee(it).is_some_and(|body| plain_blocks(source_of(body), callee, nesting - 1).is_some())
    };
    let is_plain = |block: Block| returning.contains(&block) && block.instructions().all(is_harmless);
    let entered = closure(function.blocks().take(1).collect(), Block::successors, is_plain);
    let plain = closure(returns(function), |block| block.predecessors().collect(), |block| entered.contains(&block));
    let loops = returning.iter().filter(|&&block| !plain.is_empty() && is_on_cycle(block)).collect_vec();
    let is_whole = plain.len() == returning.len();
    let calls_loop = |it: Value| {
        nesting > 1
            && is_obstacle(it)
            && callee(it).is_some_and(|body| holds_loop(source_of(body), callee, nesting - 1))
    };
    let has_loop = || !loops.is_empty() || plain.iter().copied().flat_map(Block::instructions).any(calls_loop);
    let fits = loops.iter().all(|block| plain.contains(block)) && (is_small && is_whole || has_loop());
    (fits && !plain.is_empty()).then_some(plain)
}

fn returns(function: Function) -> Vec<Block> {
    function.blocks().filter(|block| block.terminator().opcode() == Some(Opcode::Return)).collect()
}

/// The blocks from which a function may return, unless it is large.
fn returning_blocks(function: Function) -> Option<HashSet<Block>> {
    function.blocks().nth(MOST_HELPER_BLOCKS).is_none().then_some(())?;
    let blocks = closure(returns(function), |block| block.predecessors().collect(), |_| true);
    blocks.iter().copied().flat_map(Block::instructions).nth(MOST_HELPER_INSTRUCTIONS).is_none().then_some(blocks)
}

/// The blocks that can be reached from some others, on ways of blocks that are all allowed.
fn closure(mut work: Vec<Block>, next: fn(Block) -> Vec<Block>, allows: impl Fn(Block) -> bool) -> HashSet<Block> {
    let mut seen = HashSet::default();
    while let Some(block) = work.pop() {
        if !seen.contains(&block) && allows(block) {
            seen.insert(block);
            work.extend(next(block));
        }
    }
    seen
}
