//! Turns small stack slots that live within one iteration into registers.
//!
//! LLVM leaves such a slot in memory if a helper took its address, as for a view or a `Result`, if a panic message does,
//! or if a `memmove` shifts its elements. The loop gets a slot of its own, which nothing else sees, and LLVM's scalar
//! replacement takes that apart. The user's slot then lacks what the loop stored, so no side exit may be taken.
//!
//! Of an array of variable length whose size is constant, LLVM leaves the calls that save and restore the stack.

use super::pointers::blocks_ahead;
use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::model::unique;
use crate::read::{Kind, classify, counted_exit};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

const MOST_BYTES: u64 = 256;
/// How long a chain of instructions that nothing uses may be, to be deleted.
const MOST_DEAD_LINKS: usize = 6;

struct Local {
    slot: Value,
    bytes: u64,
    /// The pointers into it that the loop takes from outside, each with its offset.
    pointers: Vec<(Value, i64)>,
    /// What the loop does with it.
    uses: Vec<Value>,
    /// Its stores of pointers where it also holds floats, as in a union.
    punning: Vec<Value>,
}

/// The reader does without a slot that is only written.
pub fn fits(root: Loop, host: &Host) -> bool {
    let reads = |it: &Value| matches!(classify(*it), Kind::Load | Kind::Bulk { copies: true });
    !idle_stack_marks(root).is_empty() || locals(root, host).iter().any(|local| local.uses.iter().any(reads))
}

/// Those marks, if nothing between them moves the stack.
fn idle_stack_marks(root: Loop) -> Vec<Value> {
    if root.instructions().any(|it| it.opcode() == Some(Opcode::Alloca)) { Vec::new() } else { stack_marks(root) }
}

/// The calls that save and restore the stack, restores first, unless one belongs with a call outside the loop.
pub fn stack_marks(root: Loop) -> Vec<Value> {
    let saves = root.instructions().filter(|it| it.intrinsic() == Some("stacksave")).collect_vec();
    let is_restore = |it: &Value| it.intrinsic() == Some("stackrestore");
    let restores = saves.iter().flat_map(|save| save.users()).collect_vec();
    let is_closed = !saves.is_empty()
        && restores.iter().all(|user| is_restore(user) && root.defines(*user))
        && root.instructions().filter(is_restore).count() == restores.len();
    if is_closed { [restores, saves].concat() } else { Vec::new() }
}

fn locals(root: Loop, host: &Host) -> Vec<Local> {
    let starts = root.instructions().filter(|it| it.intrinsic() == Some("lifetime.start"));
    let slots = unique(starts.map(|start| start.operand(start.operand_count() - 2)));
    let ahead = if slots.is_empty() { HashSet::default() } else { blocks_ahead(root) };
    slots.into_iter().filter_map(|slot| local(slot, root, host, &ahead)).collect()
}

/// A slot that the loop uses only at constant places, and whose address nothing before the loop has given away.
fn local(slot: Value, root: Loop, host: &Host, ahead: &HashSet<Block>) -> Option<Local> {
    let bytes = (slot.opcode() == Some(Opcode::Alloca)).then(|| host.dereferenceable_bytes(slot))?;
    (1..=MOST_BYTES).contains(&bytes).then_some(())?;
    let (mut pointers, mut uses, mut next) = (vec![(slot, 0i64)], Vec::new(), 0);
    while let Some(&(pointer, at)) = pointers.get(next) {
        for user in pointer.users().unique().filter(|user| user.block().is_some_and(|block| ahead.contains(&block))) {
            if user.is_gep() && user.ty().is_pointer() {
                let (offset, _) = host.gep_offset(user).filter(|(_, indices)| indices.is_empty())?;
                pointers.push((user, at.checked_add(offset)?));
                continue;
            }
            let is_plain = match classify(user) {
                Kind::Load | Kind::Lifetime { .. } => true,
                Kind::Store => user.operand(0) != pointer || root.defines(user),
                Kind::Bulk { .. } => user.operand(2).as_int().is_some(),
                _ => false,
            };
            is_plain.then_some(())?;
            uses.extend(root.defines(user).then_some((user, pointer, at)));
        }
        next += 1;
    }
    pointers.retain(|&(pointer, _)| !root.defines(pointer));
    let holds_float = |at: i64| uses.iter().any(|it| it.2 == at && it.0.ty().float_bits().is_some());
    let puns = |&&(user, pointer, at): &&(Value, Value, i64)| {
        let is_store = user.opcode() == Some(Opcode::Store) && user.operand(0) != pointer;
        is_store && user.operand(0).ty().is_pointer() && holds_float(at)
    };
    let punning = uses.iter().filter(puns).map(|it| it.0).collect();
    let uses = unique(uses.into_iter().map(|it| it.0));
    lives_within_iteration(&uses, root, host).then_some(Local { slot, bytes, pointers, uses, punning })
}

/// Whether a start of the slot's life comes before each use, and an end before the next iteration or the counted exit.
fn lives_within_iteration(uses: &[Value], root: Loop, host: &Host) -> bool {
    let Some(exit) = counted_exit(root, host, None) else { return false };
    let (mut seen, mut work) = (HashSet::default(), vec![(root.header(), false)]);
    while let Some((block, mut is_live)) = work.pop() {
        if !seen.insert((block, is_live)) {
            continue;
        }
        for user in block.instructions().filter(|it| uses.contains(it)) {
            match classify(user) {
                Kind::Lifetime { starts } => is_live = starts,
                _ if !is_live => return false,
                _ => {}
            }
        }
        for to in block.successors() {
            if is_live && (to == root.header() || (block, to) == exit) {
                return false;
            }
            work.extend(root.contains(to).then_some((to, is_live)));
        }
    }
    true
}

pub fn drop_stack_marks(root: Loop) -> Option<()> {
    let marks = idle_stack_marks(root);
    (!marks.is_empty()).then(|| marks.into_iter().for_each(Value::erase))
}

pub fn promote(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let (locals, function) = (Some(locals(root, host)).filter(|locals| !locals.is_empty())?, host.function);
    let (byte, word, no) = (function.int_type(8), function.int_type(64), function.int_type(1).zero());
    let (mut slots, phis) = (Vec::new(), root.header().phis().collect_vec());
    let mut new_slot = |like: Value| {
        slots.push(builder.at_entry(|entry| entry.copy(like, &[])));
        slots[slots.len() - 1]
    };
    for Local { slot, bytes, pointers, uses, .. } in &locals {
        let own = new_slot(*slot);
        for &(pointer, at) in pointers {
            for user in pointer.users().filter(|&user| root.defines(user)).unique().collect_vec() {
                builder.move_before(user);
                user.replace_operand(pointer, if at == 0 { own } else { builder.element(byte, own, word.int(at)) });
            }
        }
        // With a first value, nothing of one iteration seems to reach the next, and no loop around the nest gets a phi.
        let starts = uses.iter().filter(|it| it.intrinsic() == Some("lifetime.start")).filter_map(|start| start.next());
        for next in starts.chain(root.preheader().map(Block::terminator)) {
            builder.move_before(next);
            builder.intrinsic("memset", &[own.ty(), word], &[own, byte.zero(), word.int(*bytes as i64), no]);
        }
    }
    // LLVM converts between a pointer and a float only by way of an integer.
    for &store in locals.iter().flat_map(|local| &local.punning) {
        builder.move_before(store);
        let number = builder.cast(Opcode::PtrToInt, store.operand(0), function.int_type(function.pointer_bits()));
        builder.store(number, store.operand(1)).set_alignment(store.alignment());
    }
    // LLVM does not take apart a copy within one slot.
    let uses = locals.iter().flat_map(|local| local.uses.iter().map(|&user| (user, local.slot)));
    for (shift, like) in uses.filter(|it| it.0.intrinsic() == Some("memmove")).unique_by(|it| it.0).collect_vec() {
        let (between, size) = (new_slot(like), shift.operand(2));
        builder.move_before(shift);
        for (to, from) in [(between, shift.operand(1)), (shift.operand(0), between)] {
            builder.intrinsic("memcpy", &[to.ty(), from.ty(), size.ty()], &[to, from, size, no]);
        }
        shift.erase();
    }
    locals.iter().flat_map(|local| &local.punning).for_each(|store| store.erase());
    host.split_slots(&slots, root);
    // LLVM leaves phis and casts behind that nothing needs. Chunks go on only from the phis that the user's loop has, and
    // a copy can take no value from a new phi of a loop further out.
    let is_dead = |it: &Value| {
        let is_idle =
            it.opcode() == Some(Opcode::Phi) || matches!(classify(*it), Kind::Compute) && it.is_speculatable();
        it.users().next().is_none() && is_idle && !phis.contains(it)
    };
    for _ in 0..MOST_DEAD_LINKS {
        let all = root.instructions().chain(root.preheader().into_iter().flat_map(Block::instructions));
        all.filter(is_dead).collect_vec().into_iter().for_each(Value::erase);
    }
    Some(())
}
