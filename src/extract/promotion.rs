//! Variables that a nest keeps at one address.
//!
//! A local one whose address gets out only after the nest, as that of an OpenMP reduction does, can be reached through
//! no other pointer meanwhile. Nor can an element of a small array that the function has allocated. It moves to a register,
//! and is stored once on each way out.
//!
//! The length of a vector is only loaded once more, ahead of the nest, where the reader finds it to count from.

use super::pointers::{blocks_ahead, in_object};
use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Type, Value};
use crate::model::unique;
use crate::read::{cold_blocks, increment};
use itertools::Itertools;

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
    let is_fixed = |pointer: Value| !natural.defines(pointer) && !pointer.is_constant() && pointer.ty().is_pointer();
    let variable = |store: Value| {
        let (pointer, ty) = (store.operand(1), store.operand(0).ty());
        let is_length = increment(store, host).is_some_and(|(load, _)| load.users().any(is_equality));
        ty.is_storable().then_some(())?;
        let own = || {
            let accesses = own_accesses(pointer, ty, natural, host)?;
            let comes_first = |access: &Value| access.block().is_some_and(|at| host.dominates(at, natural.header()));
            let is_readable = host.is_always_readable(pointer, ty) || accesses.iter().any(comes_first);
            is_readable.then(|| accesses.into_iter().filter(|&access| natural.defines(access)).collect())
        };
        let accesses = own().or_else(|| (is_length && host.is_always_readable(pointer, ty)).then(Vec::new))?;
        Some(Variable { pointer, ty, accesses })
    };
    let stores = natural.instructions().filter(|it| it.opcode() == Some(Opcode::Store));
    let found: Vec<_> = stores
        .filter(|store| is_fixed(store.operand(1)))
        .unique_by(|store| (store.operand(1), increment(*store, host).is_some()))
        .filter_map(variable)
        .unique_by(|it| in_object(it.pointer, host))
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

/// The loads and stores of a variable in a loop and on the ways into it. Fails unless it lies in the function's own
/// memory, nothing else there can reach it, and the ways out can store it.
fn own_accesses(pointer: Value, ty: Type, natural: Loop, host: &Host) -> Option<Vec<Value>> {
    let (base, place) = in_object(pointer, host);
    let is_own = base.opcode().is_some() && base.allocates().is_some();
    let is_plain = |block: Block| matches!(block.terminator().opcode(), Some(Opcode::Br | Opcode::Switch));
    (is_own && natural.blocks().into_iter().all(is_plain)).then_some(())?;
    let ahead = blocks_ahead(natural);
    let bytes = |ty: Type| i128::from(host.function.store_size(ty));
    let (mut pointers, mut accesses) = (vec![base], Vec::new());
    while let Some(pointer) = pointers.pop() {
        let gap = i128::from(in_object(pointer, host).1) - i128::from(place);
        for user in pointer.users().filter(|user| user.block().is_some_and(|block| ahead.contains(&block))) {
            let is_outside = !natural.defines(user);
            match accessed(user, pointer).filter(|own| own.is_storable()) {
                Some(own) if (gap, own) == (0, ty) => accesses.push(user),
                Some(own) => (is_outside || gap >= bytes(ty) || -gap >= bytes(own)).then_some(())?,
                None if is_outside && user.is_gep() && in_object(user, host).0 == base => pointers.push(user),
                None => {
                    (is_outside && (is_equality(user) || user.intrinsic() == Some("lifetime.start"))).then_some(())?
                }
            }
        }
    }
    Some(accesses)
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
