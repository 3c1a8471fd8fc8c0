//! Calls such as `log` and `pow`, which leave one of several codes in `errno`, so that their order shows.
//!
//! Each call is made to hand over its code as a value and to leave `errno` alone. Each loop keeps the last code of its
//! own run and hands it to the loop around, and behind the nest the last of all is stored. The calls may then run in any
//! order. Where none fails, `errno` keeps its value.

use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Value};
use crate::model::unique;
use crate::read::{TAKES_CODE, errno_code, is_obstacle};
use crate::transform::errno;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

pub fn fits(root: Loop, host: &Host) -> bool {
    calls(root, host).is_some()
}

/// The calls of a nest that may set `errno`, if their codes may differ and nothing else in it can see that.
fn calls(root: Loop, host: &Host) -> Option<Vec<Value>> {
    let blocks = root.blocks();
    let instructions = || blocks.iter().copied().flat_map(Block::instructions);
    let sets_errno = |call: &Value| {
        call.opcode() == Some(Opcode::Call) && call.intrinsic().is_none() && !call.call_facts().no_memory
    };
    let calls = instructions().filter(sets_errno).collect_vec();
    let first = *calls.first()?;
    let is_apart = |other: Value| match other.opcode() {
        Some(Opcode::Load) => {
            other.ty().is_storable() && host.function.store_size(other.ty()) > 4 || !host.may_write_at(first, other)
        }
        Some(Opcode::Store) => host.function.store_size(other.operand(0).ty()) > 4 || !host.may_write_at(first, other),
        _ => !other.intrinsic().is_some_and(|name| name.starts_with("mem")),
    };
    let codes = calls.iter().map(|call| errno_code(&call.callee()?.name()));
    (calls.iter().all(|&call| host.is_library_call(call) && call.ty().is_float())
        && errno::is_reachable(host.function)
        && !codes.into_iter().all_equal_value().is_ok_and(|code| code.is_some())
        && instructions().all(|other| !is_obstacle(other) && is_apart(other)))
    .then_some(calls)
}

pub fn keep_last_code(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let (calls, int) = (calls(root, host)?, host.function.int_type(32));
    let last: HashMap<_, _> = root.tree().into_iter().map(|natural| (natural, builder.variable(int))).collect();
    let note = |code: Value, variable: Value| {
        let has_failed = builder.compare(IntPredicate::NE, code, int.zero());
        builder.store(builder.select(has_failed, code, builder.load(int, variable)), variable);
    };
    for call in calls {
        builder.move_before(call);
        builder.set_location(Location::of(call));
        let pair = with_code(call, builder);
        note(builder.field(pair, 1), last[&host.loop_of(call.block()?)?]);
        call.replace_uses(builder.field(pair, 0));
        call.erase();
    }
    let mut firsts = HashMap::default();
    for natural in root.tree().into_iter().rev() {
        builder.move_before(natural.preheader()?.terminator());
        builder.store(int.zero(), last[&natural]);
        for exit in unique(natural.exits().into_iter().map(|(_, to)| to)) {
            builder.move_before(*firsts.entry(exit).or_insert_with(|| exit.first_behind_phis()));
            let outer = natural.parent().filter(|_| natural != root);
            note(
                builder.load(int, last[&natural]),
                outer.map_or_else(|| errno::address(builder), |outer| last[&outer]),
            );
        }
    }
    Some(())
}

/// A call that gives the result of another and its code, or zero. The copy spells it out.
fn with_code(call: Value, builder: &Builder) -> Value {
    let (function, operands) = (builder.function, call.operands().collect_vec());
    let result = function.struct_type(&[call.ty(), function.int_type(32)]);
    let ty = result.function(&operands.iter().map(|operand| operand.ty()).collect_vec());
    let callee = function.sibling(TAKES_CODE).unwrap_or_else(|| function.declare(TAKES_CODE, ty));
    let pair = builder.call(ty, callee.as_value(), &operands);
    function.mark_pure(pair);
    pair
}
