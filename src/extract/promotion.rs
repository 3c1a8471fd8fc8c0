//! Variables that a nest keeps at one address.
//!
//! A local one whose address gets out only after the nest, as that of an OpenMP reduction does, can be reached through
//! no other pointer meanwhile. It moves to a register, and is stored once on each way out.
//!
//! The length of a vector is only loaded once more, ahead of the nest, where the reader finds it to count from.

use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Type, Value};
use crate::model::unique;
use crate::read::{cold_blocks, increment};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

struct Variable {
    pointer: Value,
    ty: Type,
    /// Of a local one, its loads and stores in the nest.
    accesses: Vec<Value>,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    !variables(natural, host).is_empty()
}

fn variables(natural: Loop, host: &Host) -> Vec<Variable> {
    let blocks = if natural.children().is_empty() { Vec::new() } else { natural.blocks() };
    let is_fixed = |pointer: Value| !natural.defines(pointer) && !pointer.is_constant() && pointer.ty().is_pointer();
    let variable = |store: Value| {
        let (pointer, ty) = (store.operand(1), store.operand(0).ty());
        let is_length = increment(store, host).is_some_and(|(load, _)| load.users().any(is_equality));
        let is_local = pointer.opcode() == Some(Opcode::Alloca);
        ((is_length || is_local) && ty.is_storable() && host.is_always_readable(pointer, ty)).then_some(())?;
        let accesses: Vec<_> = pointer.users().filter(|&user| natural.defines(user)).collect();
        if is_local && accesses.iter().all(|&user| accessed(user, pointer) == Some(ty)) && is_unseen(pointer, natural) {
            return Some(Variable { pointer, ty, accesses });
        }
        is_length.then(|| Variable { pointer, ty, accesses: Vec::new() })
    };
    let stores = blocks.into_iter().flat_map(Block::instructions).filter(|it| it.opcode() == Some(Opcode::Store));
    let found: Vec<_> = stores
        .filter(|store| is_fixed(store.operand(1)))
        .unique_by(|store| (store.operand(1), increment(*store, host).is_some()))
        .filter_map(variable)
        .unique_by(|it| it.pointer)
        .collect();
    if found.is_empty() || cold_blocks(natural).contains(&natural.header()) { Vec::new() } else { found }
}

fn is_equality(test: Value) -> bool {
    test.opcode() == Some(Opcode::ICmp) && test.predicate() == IntPredicate::EQ
}

/// The type of a plain load from, or store to, a pointer.
fn accessed(user: Value, pointer: Value) -> Option<Type> {
    match user.opcode().filter(|_| !user.is_atomic_or_volatile())? {
        Opcode::Load => Some(user.ty()),
        Opcode::Store if user.operand(0) != pointer => Some(user.operand(0).ty()),
        _ => None,
    }
}

/// Whether a stack slot is only loaded and stored on all ways into a loop, and ways out can store it.
fn is_unseen(pointer: Value, natural: Loop) -> bool {
    let is_plain = |block: Block| matches!(block.terminator().opcode(), Some(Opcode::Br | Opcode::Switch));
    if !natural.blocks().into_iter().all(is_plain) {
        return false;
    }
    let (mut ahead, mut work) = (HashSet::default(), vec![natural.header()]);
    while let Some(block) = work.pop() {
        work.extend(block.predecessors().filter(|&from| ahead.insert(from)));
    }
    let mut uses = pointer.users().filter(|user| user.block().is_some_and(|block| ahead.contains(&block)));
    uses.all(|user| {
        accessed(user, pointer).is_some() || user.intrinsic() == Some("lifetime.start") && !natural.defines(user)
    })
}

pub fn promote(natural: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let preheader = natural.preheader().filter(|_| natural.has_dedicated_exits())?;
    for Variable { pointer, ty, accesses } in Some(variables(natural, host)).filter(|all| !all.is_empty())? {
        builder.move_before(preheader.terminator());
        builder.set_location(Location::of(preheader.terminator()));
        let first = builder.load(ty, pointer);
        first.set_alignment(1);
        if accesses.is_empty() {
            continue;
        }
        let register = builder.variable(ty);
        builder.store(first, register);
        accesses.into_iter().for_each(|access| {
            builder.move_before(access);
            match access.opcode() {
                Some(Opcode::Load) => access.replace_uses(builder.load(ty, register)),
                _ => _ = builder.store(access.operand(0), register),
            }
            access.erase();
        });
        for exit in unique(natural.exits().into_iter().map(|(_, to)| to)) {
            builder.move_behind_phis(exit);
            builder.store(builder.load(ty, register), pointer).set_alignment(1);
        }
    }
    Some(())
}
