//! Finds the arrays that a loop writes and then reads through pointers of their own, and how long each lives.

use super::pointers::{Family, are_apart, bases_of, leads_to};
use super::{allocations, locals};
use crate::llvm::{Block, Host, Loop, Opcode, Type, Value};
use crate::model::unique;
use crate::read::{is_allocator_mark, is_obstacle, is_upkeep, survey};
use itertools::Itertools;

/// What the C library aligns its memory to on every target.
pub const WIDEST_ELEMENT: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// Each iteration allocates and frees it.
    Allocated {
        size: Value,
        count: Option<Value>,
    },
    /// It is a local variable of the body.
    Scoped {
        bytes: u64,
    },
    /// It outlives the loop, but nothing else reads it.
    Unseen,
    Seen,
}

pub struct Array {
    pub base: Value,
    pub life: Life,
    /// Its loads and stores in the loop.
    pub accesses: Vec<Value>,
    pub element_bytes: u32,
    /// Whether alias analysis tells it from all else that the loop loads and stores.
    pub is_apart: bool,
    /// The `memset` that fills it with zeros ahead of those in each iteration.
    pub clearing: Option<Value>,
    /// The invariant that decides whether it runs, with the value for which it does.
    pub clears_if: Option<(Value, bool)>,
    /// Whether that or its allocation fills it with zeros.
    pub starts_zeroed: bool,
    /// The calls in the loop that start and end its life, and the clearing.
    pub upkeep: Vec<Value>,
}

pub fn pointer_of(access: Value) -> Value {
    access.operand(usize::from(access.opcode() == Some(Opcode::Store)))
}

pub fn is_access(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::Load | Opcode::Store))
}

/// The type that a load or store moves.
pub fn type_of(access: Value) -> Type {
    if access.opcode() == Some(Opcode::Load) { access.ty() } else { access.operand(0).ty() }
}

pub fn base_of(pointer: Value, natural: Loop) -> Option<Value> {
    match bases_of(pointer, natural)?[..] {
        [only] => Some(only),
        [a, b] => natural
            .header()
            .phis()
            .find(|&phi| phi.operands().all(|it| it == a || it == b) && allocations::of_base(phi, natural).is_some()),
        _ => None,
    }
}

/// The block with the invariant test that an instruction lies right behind, as `std::fill` makes one for an empty range.
fn fork_ahead(instruction: Value, natural: Loop, host: &Host) -> Option<Block> {
    let block = instruction.block().filter(|&it| natural.latch().is_some_and(|latch| !host.dominates(it, latch)))?;
    let fork = block.predecessors().exactly_one().ok()?;
    (fork.terminator().opcode() == Some(Opcode::Br) && !natural.defines(fork.condition()?)).then_some(fork)
}

pub fn in_loop(natural: Loop, host: &Host) -> Vec<Array> {
    let blocks = if natural.children().is_empty() { Vec::new() } else { natural.blocks() };
    let instructions = blocks.into_iter().flat_map(Block::instructions).collect_vec();
    if instructions.iter().any(|&it| is_obstacle(it) && !is_upkeep(it)) {
        return Vec::new();
    }
    let accesses = instructions.iter().copied().filter(|&it| is_access(it));
    let accesses = accesses.map(|access| (access, base_of(pointer_of(access), natural))).collect_vec();
    let array = |base: Value| {
        let (ours, others): (Vec<_>, Vec<_>) = accesses.iter().partition(|(_, from)| *from == Some(base));
        let ours = ours.into_iter().map(|&(access, _)| access).collect_vec();
        let is_load = |access: &Value| access.opcode() == Some(Opcode::Load);
        let is_inner = |access: &Value| access.block().and_then(|block| host.loop_of(block)) != Some(natural);
        let is_clearing = |call: &Value| {
            let place = fork_ahead(*call, natural, host).map_or(*call, Block::terminator);
            call.intrinsic() == Some("memset")
                && (call.operand(0), call.operand(1).as_int()) == (base, Some(0))
                && !natural.defines(call.operand(2))
                && !is_inner(call)
                && !call.is_atomic_or_volatile()
                && place.block().zip(natural.latch()).is_some_and(|(block, latch)| host.dominates(block, latch))
                && ours.iter().all(|&access| comes_first(place, access, host))
                && (place == *call || ours.iter().all(|access| access.block() != call.block()))
        };
        // New memory may as well be zero throughout, so any part of it may be cleared, as long as it holds nothing else.
        let allocation = allocations::of_base(base, natural).and_then(Value::allocates);
        let clears_new_memory = |call: &Value| {
            let may_have_written = |store: &Value| {
                let precedes = store.block().zip(call.block()).is_none_or(|(from, to)| leads_to(from, to, natural));
                store.operand(0) != store.operand(0).ty().zero() && precedes
            };
            allocation.is_some()
                && call.intrinsic() == Some("memset")
                && (base_of(call.operand(0), natural), call.operand(1).as_int()) == (Some(base), Some(0))
                && !is_inner(call)
                && !call.is_atomic_or_volatile()
                && !ours.iter().filter(|it| !is_load(it)).any(may_have_written)
        };
        let clearing = instructions.iter().copied().find(|call| is_clearing(call) || clears_new_memory(call));
        let starts_zeroed = clearing.is_some() || allocation.is_some_and(|it| it.is_zeroed);
        // What starts with a load is an input or an accumulator.
        let follows_a_store = |load: &Value| {
            starts_zeroed || ours.iter().any(|store| !is_load(store) && !comes_first(*load, *store, host))
        };
        let loads = || ours.iter().filter(|it| is_load(it));
        (loads().any(is_inner) && loads().all(follows_a_store) && ours.iter().any(|it| !is_load(it) && is_inner(it)))
            .then_some(())?;
        let is_apart = |&&(other, _): &&(Value, _)| are_apart(base, pointer_of(other), natural, host);
        let element_bytes = ours.iter().map(|&access| element_bytes(access, host)).all_equal_value().ok()??;
        let is_apart = others.iter().all(is_apart);
        let (life, mut upkeep) =
            life(base, clearing, natural, host).filter(|(life, _)| is_apart || *life == Life::Seen)?;
        upkeep.extend(clearing);
        let fork = clearing.and_then(|call| Some((fork_ahead(call, natural, host)?, call.block()?)));
        let clears_if = fork.and_then(|(fork, to)| Some((fork.condition()?, fork.successors()[0] == to)));
        Some(Array { base, life, accesses: ours, element_bytes, is_apart, clearing, clears_if, starts_zeroed, upkeep })
    };
    let stored = accesses.iter().filter(|(access, _)| access.opcode() == Some(Opcode::Store));
    let mut arrays = unique(stored.filter_map(|&(_, base)| base)).into_iter().filter_map(array).collect_vec();
    if let Some(array) = arrays.iter_mut().find(|array| matches!(array.life, Life::Allocated { .. })) {
        array.upkeep.extend(instructions.iter().copied().filter(|&call| is_allocator_mark(call)));
        array.upkeep.extend(locals::stack_marks(natural));
    }
    // Nothing else may look at memory.
    let is_harmless = |&other: &Value| {
        let touches = || match other.intrinsic() {
            Some("memset" | "memcpy" | "memmove") => {
                let pointers = || other.operands().filter(|it| it.ty().is_pointer() && Some(*it) != other.callee());
                arrays.iter().any(|array| pointers().any(|pointer| !host.distinct_objects(array.base, pointer)))
            }
            name => name.is_some_and(|name| name.starts_with("mem")),
        };
        arrays.iter().any(|array| array.upkeep.contains(&other)) || !is_obstacle(other) && !touches()
    };
    if !arrays.is_empty() && instructions.iter().all(is_harmless) { arrays } else { Vec::new() }
}

fn comes_first(a: Value, b: Value, host: &Host) -> bool {
    match a.block().zip(b.block()) {
        Some((block, other)) if block == other => block.instructions().find(|&it| it == a || it == b) == Some(a),
        Some((block, other)) => host.dominates(block, other),
        None => false,
    }
}

/// Aligned elements of one size are the same or apart.
fn element_bytes(access: Value, host: &Host) -> Option<u32> {
    let ty = type_of(access);
    let bytes = u32::try_from((ty.is_storable() && !ty.is_pointer()).then(|| host.function.store_size(ty))?).ok()?;
    (bytes.is_power_of_two() && bytes <= WIDEST_ELEMENT.min(access.alignment())).then_some(bytes)
}

/// With the calls in the loop that start and end it.
fn life(base: Value, clearing: Option<Value>, natural: Loop, host: &Host) -> Option<(Life, Vec<Value>)> {
    let is_marker = |call: Value| call.intrinsic().is_some_and(|name| name.starts_with("lifetime."));
    // Nothing outside sees what an iteration leaves in an array whose life it ends.
    let is_scoped =
        base.opcode() == Some(Opcode::Alloca) && base.users().any(|user| natural.defines(user) && is_marker(user));
    let is_blind = |&(user, pointer): &(Value, Value)| match user.opcode() {
        Some(Opcode::Load) => natural.defines(user) || is_scoped,
        _ if user.intrinsic() == Some("memcpy") => !natural.defines(user) && is_scoped,
        Some(Opcode::Store) => user.operand(0) != pointer,
        _ => user.frees() || is_marker(user) || user.intrinsic() == Some("memset") && !natural.defines(user),
    };
    // What an iteration allocates is freed before the counted exit, and a chunk takes no other.
    let users = Family::of(base, natural.defines(base).then_some(natural))
        .map(|family| family.users.into_iter().filter(|it| Some(it.0) != clearing).collect_vec());
    let Some(users) = users.filter(|users| users.iter().all(is_blind)) else {
        return (!natural.defines(base)).then_some((Life::Seen, Vec::new()));
    };
    let calls = users.into_iter().map(|(user, _)| user).filter(|&user| natural.defines(user) && !is_access(user));
    let allocating = allocations::of_base(base, natural);
    let mut upkeep = allocating.into_iter().chain(calls).collect_vec();
    let is_rotated = allocating.is_some_and(|call| call != base);
    upkeep.sort_by_key(|call| call.frees() || call.intrinsic() == Some("lifetime.end"));
    let runs_once = |call: &Value| {
        call.block().zip(natural.latch()).is_some_and(|(block, latch)| {
            call.opcode() != Some(Opcode::Invoke)
                && host.loop_of(block) == Some(natural)
                && host.dominates(block, latch)
        })
    };
    let allocated = |start: Value| {
        let allocation = start.allocates().filter(|_| start.operands().all(|it| !natural.defines(it)))?;
        Some(Life::Allocated { size: allocation.size?, count: allocation.count })
    };
    let life = match upkeep[..] {
        _ if natural.defines(base) && allocating.is_none() => return None,
        // Another run of the loop might have sizes for which it does read what this one left.
        [] if natural.parent().is_some() || survey::irreducible_block(host, |_| false).is_some() => Life::Seen,
        [] => Life::Unseen,
        [start] if start.opcode() == Some(Opcode::Alloca) => {
            let ends_it = |mark: &Value| {
                mark.intrinsic() == Some("stackrestore")
                    && runs_once(mark)
                    && comes_first(mark.operand(0), start, host)
                    && comes_first(start, *mark, host)
            };
            (runs_once(&start) && locals::stack_marks(natural).iter().any(ends_it)).then(|| allocated(start))??
        }
        [start, end] if !upkeep.iter().all(runs_once) || comes_first(start, end, host) == is_rotated => return None,
        [start, free] if Some(start) == allocating && free.frees() && free.operand(0) == base => allocated(start)?,
        [start, end] if start.intrinsic() == Some("lifetime.start") && end.intrinsic() == Some("lifetime.end") => {
            Life::Scoped {
                bytes: (base.opcode() == Some(Opcode::Alloca))
                    .then(|| host.dereferenceable_bytes(base))
                    .filter(|&bytes| bytes > 0)?,
            }
        }
        _ => return None,
    };
    Some((life, upkeep))
}
