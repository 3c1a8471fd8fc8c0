//! Moves out of a loop what inlined helpers work out anew in each iteration, such as the sizes and the layout of a view.

use super::arrays::pointer_of;
use super::pointers::are_apart;
use crate::llvm::{Builder, Host, Loop, Opcode, Value};
use crate::read::{Kind, classify, is_upkeep, is_watched};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

pub fn hoist(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let mut waiting = root.instructions().collect_vec();
    let writes = waiting.iter().copied().filter(|&it| classify(it).has_effect() && !is_upkeep(it)).collect_vec();
    let is_unchanged = |pointer: Value| {
        let slot = pointer.gep_chain().last();
        let misses = |write: Value| slot.is_some_and(|slot| are_apart(slot, pointer_of(write), root, host));
        slot.is_some_and(|slot| !slot.is_constant())
            && writes.iter().all(|&write| write.opcode() == Some(Opcode::Store) && misses(write))
    };
    // An operation on floats could raise a flag that the program does not.
    let is_plain = |it: Value| it.ty().is_pointer() || it.ty().int_bits().is_some();
    let is_extreme = |it: Value| matches!(it.intrinsic(), Some("smax" | "smin" | "umax" | "umin"));
    let may_move = |it: Value| match classify(it) {
        Kind::Compute => {
            it.is_speculatable() && !matches!(it.opcode(), Some(Opcode::Call | Opcode::Freeze)) || is_extreme(it)
        }
        Kind::Load => {
            !is_watched(host.function) && host.is_always_readable(it.operand(0), it.ty()) && is_unchanged(it.operand(0))
        }
        _ => false,
    };
    let mut invariants = IndexSet::<Value>::new();
    loop {
        let is_known = |operand: Value| is_plain(operand) && (!root.defines(operand) || invariants.contains(&operand));
        let found = waiting.extract_if(.., |&mut it| is_plain(it) && it.operands().all(is_known) && may_move(it));
        let found = found.collect_vec();
        if found.is_empty() {
            break;
        }
        invariants.extend(found);
    }
    let allocations = waiting.iter().filter(|it| it.allocates().is_some());
    let mut needed: HashSet<Value> = allocations.flat_map(|it| it.operands()).collect();
    for &value in invariants.iter().rev() {
        if is_opaque(value) || needed.contains(&value) {
            needed.extend(value.operands().chain([value]));
        }
    }
    builder.move_before(root.preheader()?.terminator());
    for &value in invariants.iter().filter(|it| needed.contains(it)) {
        builder.adopt(value);
        if value.opcode() == Some(Opcode::Load) {
            host.function.keep_only_metadata(value, &[]);
            value.set_alignment(1);
        }
    }
    invariants.iter().any(|it| needed.contains(it)).then_some(())
}

/// Whether the reader would take a value in the loop to vary. It learns more from the others where they are.
fn is_opaque(value: Value) -> bool {
    let is_bit = |it: Value| it.ty().int_bits() == Some(1);
    match value.opcode() {
        Some(Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select) => !is_bit(value) && !value.is_disjoint_or(),
        Some(Opcode::SRem | Opcode::URem) => true,
        Some(Opcode::ZExt | Opcode::SExt) => is_bit(value.operand(0)),
        // `promotion` knows a field by such a pointer.
        Some(Opcode::GetElementPtr) => {
            value.operand(0).opcode() == Some(Opcode::Alloca) && value.operands().skip(1).all(Value::is_constant)
        }
        opcode => opcode == Some(Opcode::Load),
    }
}
