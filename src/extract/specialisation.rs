//! Replaces the loop of a draft by a clone for each of some values that invariants may share.

use super::helpers::comes_again;
use super::speculation;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};
use crate::model::unique;
use crate::read::{Kind, classify, folding};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// How many operations ahead of the loop are made again with the constant.
const MOST_DEPTH: usize = 4;

/// The uses of a stack slot and of the pointers into it, unless one of those is stored or passed on.
fn uses_of(pointer: Value) -> Option<Vec<Value>> {
    let each = pointer.users().map(|user| match classify(user) {
        _ if user.is_gep() => uses_of(user),
        Kind::Store if user.operand(0) == pointer => None,
        Kind::Load | Kind::Store | Kind::Bulk { .. } | Kind::Lifetime { .. } => Some(vec![user]),
        _ => None,
    });
    each.collect::<Option<Vec<_>>>().map(|all| all.concat())
}

/// Whether a slot holds nothing but what one run of the loop has put there, and nothing else reads that.
fn is_private(slot: Value, root: Loop, host: &Host) -> bool {
    let Some(uses) = uses_of(slot) else { return false };
    let (marks, accesses): (Vec<_>, Vec<_>) =
        uses.into_iter().partition(|it| matches!(classify(*it), Kind::Lifetime { .. }));
    let starts_all = |mark: &Value| {
        let start = mark.block().filter(|&at| root.contains(at) && mark.intrinsic() == Some("lifetime.start"));
        start.is_some_and(|start| accesses.iter().filter_map(|it| it.block()).all(|at| host.dominates(start, at)))
    };
    slot.opcode() == Some(Opcode::Alloca)
        && slot.block() == host.function.blocks().next()
        && slot.operand(0).is_constant()
        && accesses.iter().all(|&it| root.defines(it))
        && (marks.iter().any(starts_all) || root.preheader().and_then(comes_again) == Some(false))
}

fn private_slots(root: Loop, host: &Host) -> Vec<Value> {
    let pointers = root.instructions().flat_map(Value::operands).filter(|it| it.ty().is_pointer());
    let bases = unique(pointers.filter_map(|it| it.gep_chain().last()));
    bases.into_iter().filter(|&it| it.opcode() == Some(Opcode::Alloca) && is_private(it, root, host)).collect()
}

/// The slots of a function must come to life in that function, so those that do in the loop must move with it.
pub fn fits(root: Loop, host: &Host) -> bool {
    let marks = root.instructions().filter(|&it| matches!(classify(it), Kind::Lifetime { .. }));
    marks.map(|mark| mark.operand(mark.operand_count() - 2)).unique().all(|slot| is_private(slot, root, host))
        && !speculation::may_raise_flags(root, host)
}

/// A value from ahead of the loop, made again if it follows from one that is replaced.
fn remade(value: Value, known: &mut HashMap<Value, Value>, depth: usize, builder: &Builder) -> Value {
    if let Some(&new) = known.get(&value) {
        return new;
    } else if depth == 0
        || value.opcode().is_none()
        || !matches!(classify(value), Kind::Compute)
        || !value.is_speculatable()
    {
        return value;
    }
    let is_integer = |it: Value| !it.ty().is_float();
    let next = if value.is_gep() { depth } else { depth - 1 };
    let operands = value.operands().map(|it| remade(it, known, next, builder)).collect_vec();
    if value.operands().eq(operands.iter().copied()) || !value.operands().chain([value]).all(is_integer) {
        return value;
    }
    *known.entry(value).or_insert(builder.copy(value, &operands))
}

/// Any other value goes to `otherwise`.
pub fn clone_for_each(
    root: Loop,
    host: &Host,
    (invariants, values): (&[Value], &[i64]),
    otherwise: Block,
) -> Option<()> {
    let (builder, preheader) = (&Builder::new(host.function), root.preheader()?);
    let (blocks, exits, slots) = (root.blocks(), root.exits(), private_slots(root, host));
    preheader.terminator().erase();
    builder.move_to(preheader);
    for &value in values {
        let [entry, next] = [c"interchange.specialised", c"interchange.other"].map(|name| builder.new_block(name));
        let tests =
            invariants.iter().map(|&it| builder.compare(IntPredicate::EQ, builder.freeze(it), it.ty().int(value)));
        builder.branch(tests.reduce(|a, b| builder.binary(Opcode::And, a, b))?, entry, next);
        builder.move_to(entry);
        let own_slots = slots.iter().map(|&slot| (slot, builder.at_entry(|it| it.copy(slot, &[]))));
        let mut known: HashMap<_, _> = own_slots.chain(invariants.iter().map(|&it| (it, it.ty().int(value)))).collect();
        let clones: HashMap<_, _> = blocks.iter().copied().zip(Block::clone_all(&blocks)).collect();
        for (old, new) in blocks.iter().flat_map(|block| block.instructions().zip(clones[block].instructions())) {
            for input in old.operands().filter(|&it| !root.defines(it)) {
                new.replace_operand(input, remade(input, &mut known, MOST_DEPTH, builder));
            }
            known.insert(old, if folding::is_library_maths(old, host) { folding::forbid(new) } else { new });
        }
        for &(from, to) in &exits {
            for (phi, given) in to.phis().map(|phi| (phi, phi.incoming_from(from))) {
                phi.add_incoming(if root.defines(given) { known[&given] } else { given }, clones[&from]);
            }
        }
        clones[&root.header()].rename_predecessor(preheader, entry);
        builder.jump(clones[&root.header()]);
        builder.move_to(next);
    }
    builder.jump(otherwise);
    root.header().phis().for_each(|phi| phi.remove_incoming(preheader));
    Some(())
}
