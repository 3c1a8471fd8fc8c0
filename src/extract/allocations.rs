//! Makes plain calls, which each iteration comes by, of those that allocate and free a work array.
//!
//! A `new` may throw, and a vector allocates only if it is not empty. The way round such a call becomes a side exit, for
//! the guard to rule out. No copy holds a call that allocates. So the draft is only used if a later rewrite does without
//! that memory, and then nothing is left that could throw.

use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::read::{is_obstacle, is_upkeep};
use itertools::Itertools;

/// The calls that allocate and free, in a nest that frees as often as it allocates and has no other obstacle.
fn calls(root: Loop, host: &Host) -> Option<Vec<Value>> {
    (!root.children().is_empty()).then_some(())?;
    let mut calls = root.instructions().filter(|&it| is_obstacle(it)).collect_vec();
    let is_direct = |call: Value| call.block().is_some_and(|block| host.loop_of(block) == Some(root));
    calls.iter().all(|&call| (is_upkeep(call) || throws_out(call, root)) && is_direct(call)).then_some(())?;
    calls.retain(|call| call.frees() || call.callee().is_some() && call.allocates().is_some());
    (calls.len() == 2 * calls.iter().filter(|call| call.frees()).count()).then_some(calls)
}

/// Whether it is a `new` whose exception leaves the loop.
fn throws_out(call: Value, root: Loop) -> bool {
    call.opcode() == Some(Opcode::Invoke)
        && call.is_new()
        && call.block().is_some_and(|block| !root.contains(block.successors()[1]))
}

/// The edge by which an iteration may skip a call.
fn bypass(call: Value, root: Loop, host: &Host) -> Option<(Block, Block)> {
    let block = call.block()?;
    let from = block.predecessors().exactly_one().ok().filter(|from| from.terminator().opcode() == Some(Opcode::Br))?;
    let to = from.successors().into_iter().filter(|&to| to != block).exactly_one().ok()?;
    let is_join = to != root.header() && to.predecessors().count() > 1;
    (is_join && [from, to].iter().all(|&it| host.loop_of(it) == Some(root))).then_some((from, to))
}

pub fn fits(root: Loop, host: &Host) -> bool {
    calls(root, host).into_iter().flatten().any(|call| throws_out(call, root) || bypass(call, root, host).is_some())
}

pub fn make_plain(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    for call in calls(root, host).filter(|_| fits(root, host))? {
        if let Some((from, to)) = bypass(call, root, host) {
            let exit = builder.new_block(c"interchange.empty");
            builder.move_to(exit);
            builder.unreachable();
            from.retarget(to, exit);
            to.phis().for_each(|phi| phi.remove_incoming(from));
            for phi in to.phis().collect_vec() {
                if let Ok(only) = phi.operands().all_equal_value() {
                    phi.replace_uses(only);
                    phi.erase();
                }
            }
        }
        if throws_out(call, root) {
            into_call(call, builder);
        }
    }
    // A vector's pointer may have met the one of an empty vector as an integer.
    let is_round_trip = |it: &Value| {
        let is_whole = || it.operand(0).ty().int_bits() == Some(host.function.pointer_bits());
        it.opcode() == Some(Opcode::IntToPtr) && it.operand(0).opcode() == Some(Opcode::PtrToInt) && is_whole()
    };
    for cast in root.instructions().filter(is_round_trip).collect_vec() {
        Some(cast.operand(0).operand(0))
            .filter(|it| it.allocates().is_some() && it.ty() == cast.ty())
            .inspect(|&it| cast.replace_uses(it));
    }
    Some(())
}

fn into_call(invoke: Value, builder: &Builder) {
    let (block, callee) = invoke.block().zip(invoke.callee()).expect("a `new`");
    let [next, handler] = block.successors().into_iter().collect_array().expect("an invoke");
    builder.move_before(invoke);
    let call = builder.call_like(callee, &[invoke.operand(0)]);
    builder.function.mark_builtin(call);
    builder.function.mark_fresh_result(call);
    builder.jump(next);
    invoke.replace_uses(call);
    invoke.erase();
    handler.phis().for_each(|phi| phi.remove_incoming(block));
}

/// The call that allocates a base pointer anew for each iteration. LLVM may have rotated the loop, so that it ends with
/// the call for the next one. The base pointer is a phi then, and only through that is either memory reached.
pub fn of_base(base: Value, natural: Loop) -> Option<Value> {
    if base.block() != Some(natural.header()) || base.opcode() != Some(Opcode::Phi) {
        return (natural.defines(base) && base.allocates().is_some()).then_some(base);
    }
    let [first, next] = [natural.preheader()?, natural.latch()?].map(|from| base.incoming_from(from));
    let is_untouched = |call: Value| call.users().all(|user| user == base || user.opcode() == Some(Opcode::ICmp));
    let is_call = |it: Value| it.opcode() == Some(Opcode::Call) && it.allocates().is_some() && is_untouched(it);
    (is_call(first) && is_call(next) && natural.defines(next) && first.operands().eq(next.operands())).then_some(next)
}
