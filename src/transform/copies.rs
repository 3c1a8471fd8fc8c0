//! Emits the copies of a nest one after the other, each behind its guard.

use super::fragment::{Exit, Fragment};
use super::guard::SIZE_ODDS;
use super::pool::Claim;
use super::stack::StackBuffer;
use super::{Emitter, Plan, Setting, Version, dispatch, hints, masked_stores, promises, size_test};
use crate::llvm::{Block, Builder, Function};
use crate::model::Reason;
use itertools::Itertools;

/// Returns where each copy ends, with the results for the phis of its version's exit. The builder then stands where all
/// guards have failed.
pub fn emit<'v>(
    builder: &Builder,
    versions: &'v [Version],
    user: Function,
    setting: &Setting,
) -> Vec<(&'v Version, Exit)> {
    let location = hints::loop_location(user, versions[0].origin.loops[0]).or_else(|| user.unknown_location());
    let mut ends = Vec::new();
    for version in versions {
        // Operands that are out of range for one copy are so for all of its version.
        let next_version = version.nest.operands.is_some().then(|| builder.new_block(c"interchange.original"));
        for plan in &version.plans {
            builder.set_location(location);
            let next = builder.new_block(c"interchange.original");
            let failures = [next].into_iter().chain(next_version).collect_vec();
            let end = match plan.wider {
                None => guarded_copy(builder, version, plan, setting, &failures),
                Some(_) => dispatched_copy(builder, (version, plan), user, setting, &failures),
            };
            ends.push((version, end));
            builder.move_to(next);
        }
        if let Some(next_version) = next_version {
            builder.jump(next_version);
            builder.move_to(next_version);
        }
    }
    builder.set_location(location);
    ends
}

/// A copy for wider vectors, in a function of its own behind the test of the processor.
fn dispatched_copy(
    builder: &Builder,
    (version, plan): (&Version, &Plan),
    user: Function,
    setting: &Setting,
    failures: &[Block],
) -> Exit {
    let (wider, location) = (plan.wider.expect("wider vectors"), builder.location());
    size_test::emit(builder, (version, std::slice::from_ref(plan)), setting, failures[0], &Some);
    setting.require(builder, dispatch::is_supported(builder, wider.bytes), failures[0], SIZE_ODDS, Reason::Processor);
    let fragment = Fragment::new(user);
    let inside = failures.iter().map(|_| fragment.builder.new_block(c"interchange.original")).collect_vec();
    fragment.builder.set_location(location);
    let end = guarded_copy(&fragment.builder, version, plan, setting, &inside);
    let exits = [end].into_iter().chain(inside.into_iter().map(|block| Exit { block, values: Vec::new() }));
    let (callee, exits) = fragment.finish(exits.collect(), &Some).call(dispatch::suffix(wider.bytes), builder);
    dispatch::widen(callee, wider.bytes, dispatch::wants_fma(callee, &version.origin));
    plan.only_widens.then(|| callee.add_attribute(masked_stores::MAY_MASK));
    setting.share(callee);
    for (exit, &failure) in exits[1..].iter().zip(failures) {
        if let Some(exit) = exit {
            builder.move_to(exit.block);
            builder.jump(failure);
        }
    }
    exits[0].clone().expect("a copy has an end")
}

/// The guard fails to the last of `failures` for its operands, and else to the first.
fn guarded_copy(builder: &Builder, version: &Version, plan: &Plan, setting: &Setting, failures: &[Block]) -> Exit {
    let (failure, out_of_range) = (failures[0], failures[failures.len() - 1]);
    let (budget, bytes) = (Default::default(), plan.program.scratch_bytes);
    let (mut emitter, location) = (Emitter::new(builder, version, plan, setting), builder.location());
    if plan.vector_bytes == 0 {
        builder.function.add_attribute("noimplicitfloat");
    }
    emitter.guard(failure, out_of_range, &budget);
    let claim = (bytes > 0 && plan.uses_pool).then(|| Claim::new(builder, emitter.constant(bytes.into()), failure));
    setting.trace.as_ref().inspect(|label| say(builder, label, "reordered"));
    setting.ways.as_ref().inspect(|ways| ways.note_copy(builder));
    let stack = (bytes > 0 && !plan.uses_pool).then(|| StackBuffer::new(builder, emitter.constant(bytes.into())));
    emitter.buffer = claim.map(|claim| claim.memory).or(stack.as_ref().map(|stack| stack.memory));
    emitter.copy(location);
    let release = || {
        stack.as_ref().inspect(|stack| stack.release(builder));
        claim.inspect(|claim| claim.release(builder));
    };
    if let Some(given_up) = emitter.given_up {
        let end = builder.block();
        builder.move_to(given_up);
        release();
        builder.jump(failure);
        builder.move_to(end);
    }
    release();
    let values = version.origin.results.iter().map(|&(_, value)| emitter.value(value)).collect();
    Exit { block: builder.block(), values }
}

/// Writes a line to standard error.
pub fn say(builder: &Builder, label: &str, way: &str) {
    let function = builder.function;
    let (int, size) = (function.int_type(32), function.int_type(function.pointer_bits()));
    let ty = size.function(&[int, function.pointer_type(), size]);
    let write = function.sibling("write").unwrap_or_else(|| function.declare("write", ty));
    let line = format!("loop-interchange: {label}: {way}\n");
    builder.call(ty, write.as_value(), &[int.int(2), builder.text(&line), size.int(line.len() as i64)]);
    promises::withdraw(function);
}
