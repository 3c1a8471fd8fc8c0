//! A call through a pointer that is the same in all iterations, as to an activation function or a metric.
//!
//! It becomes a choice among direct calls of the module's own functions, as far as those have no effects or can be
//! inlined. A side exit stands for all others, so the guard compares the pointer.

use super::helpers::is_on_cycle;
use crate::llvm::{Block, Builder, Function, Host, IntPredicate, Loop, Opcode, Value};
use crate::read::classify;
use itertools::Itertools;

/// Each callee adds its code to the copy.
const MOST_CALLEES: usize = 6;
/// How many loads and offsets may lie between the pointer and an invariant, as for a virtual method of a member.
const MOST_LINKS: usize = 6;

/// Whether a direct call only computes, or sets `errno` as well.
fn only_computes(call: Value) -> bool {
    let facts = call.call_facts();
    facts.always_returns && (facts.no_memory || facts.only_errno)
}

fn only_reads(callee: Function) -> bool {
    callee.blocks().flat_map(Block::instructions).all(|it| !classify(it).has_effect())
}

fn is_steady(pointer: Value, root: Loop) -> bool {
    let source = |it: &Value| {
        let is_link = it.opcode() == Some(Opcode::Load) || it.is_gep() && it.operands().skip(1).all(Value::is_constant);
        is_link.then(|| it.operand(0))
    };
    std::iter::successors(Some(pointer), source).take(MOST_LINKS).any(|it| !root.defines(it))
}

/// The callees that a copy could stand in for. `can_inline` is asked about a direct call.
pub fn known(call: Value, root: Loop, host: &Host, can_inline: &dyn Fn(Value) -> bool) -> Vec<Function> {
    if !call.called_pointer().is_some_and(|pointer| is_steady(pointer, root)) || !call.call_facts().movable {
        return Vec::new();
    }
    let is_defined = |callee: &Function| callee.is_final() && *callee != host.function;
    let fits = |callee: &Function| call.with_callee(*callee, || only_computes(call) || can_inline(call));
    let callees = call.possible_callees().into_iter().filter(is_defined).filter(fits).take(MOST_CALLEES + 1);
    let mut callees = Some(callees.collect_vec()).filter(|callees| callees.len() <= MOST_CALLEES).unwrap_or_default();
    // One that stores or throws could keep the nest as it is for the others too. One with a loop is worth that risk.
    let is_quiet = |callee: &Function| call.with_callee(*callee, || only_computes(call)) || only_reads(*callee);
    if callees.iter().any(is_quiet) {
        callees.retain(|callee| is_quiet(callee) || callee.blocks().any(is_on_cycle));
    }
    callees
}

pub fn promote(call: Value, callees: &[Function], builder: &Builder, can_inline: &dyn Fn(Value) -> bool) -> Option<()> {
    let ((last, others), pointer, block) = (callees.split_last()?, call.called_pointer()?, call.block()?);
    let (known, unknown) = (call.split_before(), builder.new_block(c"interchange.unknown"));
    block.terminator().erase();
    builder.move_to(block);
    let tests = callees.iter().map(|callee| builder.compare(IntPredicate::EQ, pointer, callee.as_value()));
    builder.branch(tests.reduce(|a, b| builder.binary(Opcode::Or, a, b))?, known, unknown);
    builder.move_to(unknown);
    builder.unreachable();
    let direct = others.iter().map(|&callee| call.promote_call(callee)).collect_vec();
    call.set_callee(last.as_value());
    for call in direct.into_iter().chain([call]) {
        if can_inline(call) {
            // That makes it an obstacle, which is what gets inlined.
            call.add_call_attribute("noduplicate");
            continue;
        }
        // A link could inline it, and fuse its arithmetic with the caller's.
        call.add_call_attribute("noinline");
        if call.opcode() == Some(Opcode::Invoke) {
            call.change_to_call();
        }
    }
    Some(())
}
