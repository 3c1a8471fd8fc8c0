//! Turns a phi that only merges loads of one element back into a load.
//!
//! LLVM loads an element ahead of a loop, and again behind each store that may change it. As a scalar, the phi would tie
//! each iteration to the one before. The reader has its own way with integers, which may be sizes.

use super::pointers::may_write;
use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::read::{Kind, classify};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

/// How many blocks are searched for stores between the loads and the phi.
const MOST_BLOCKS: usize = 32;

pub fn fits(root: Loop) -> bool {
    !reloaded(root).is_empty()
}

fn reloaded(root: Loop) -> Vec<(Value, Vec<Value>)> {
    let outer = root.tree().into_iter().filter(|own| !own.children().is_empty());
    let of_loop = |own: Loop| {
        let phis = own.header().phis().filter(|phi| phi.ty().is_float());
        phis.filter_map(move |phi| Some((phi, loads_behind(phi, own, &|it, _| !only_reads(it))?)))
    };
    outer.flat_map(of_loop).collect()
}

/// The same for sizes and pointers of a loop's own body, if alias analysis shows that nothing on the way changes them.
/// That holds only for loads which the program makes: it may have given the memory to another type.
pub fn fields(phi: Value, root: Loop, host: &Host) -> Option<Vec<Value>> {
    let writes = |it: Value, load: Value| !only_reads(it) && may_write(it, load, root, host);
    let is_outer = |block: Block| !root.contains(block) || host.loop_of(block) == Some(root);
    let block = phi.block().filter(|_| phi.opcode() == Some(Opcode::Phi))?;
    let is_own = root.contains(block) && block.predecessors().chain([block]).all(is_outer);
    (is_own && (phi.ty().is_pointer() || phi.ty().int_bits().is_some())).then(|| loads_behind(phi, root, &writes))?
}

/// The loads that a phi merges, if they have one invariant address and nothing `writes` it between any and the phi.
fn loads_behind(phi: Value, own: Loop, writes: &dyn Fn(Value, Value) -> bool) -> Option<Vec<Value>> {
    // Each entry is a value that must be in memory at the end of a block.
    let (mut work, mut seen, mut loads) = (phi.incoming(), HashSet::default(), Vec::new());
    let mut passed = HashSet::default();
    while let Some((value, block)) = work.pop() {
        (seen.len() < MOST_BLOCKS && matches!(value.opcode(), Some(Opcode::Load | Opcode::Phi))).then_some(())?;
        // A load from ahead of the loop must come in by a phi of the header, where the draft can check it.
        (own.defines(value) || !own.contains(block)).then_some(())?;
        if !seen.insert((value, block)) {
            continue;
        }
        let is_own = value.block() == Some(block);
        passed.extend(block.instructions().skip_while(|&it| is_own && it != value));
        match value.opcode() {
            _ if !is_own => work.extend(block.predecessors().map(|from: Block| (value, from))),
            Some(Opcode::Phi) => work.extend(value.incoming()),
            _ => loads.push(value),
        }
    }
    let address = loads.iter().map(|load| load.operand(0)).all_equal_value().ok()?;
    let is_kept = loads.iter().all(|&load| only_reads(load) && !passed.iter().any(|&it| writes(it, load)));
    // An address that is computed on the way may differ from the one that an earlier outer iteration loaded from.
    (is_kept && !own.defines(address) && !passed.contains(&address) && loads.iter().any(|&load| own.defines(load)))
        .then_some(loads)
}

fn only_reads(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::Phi | Opcode::Br | Opcode::Switch))
        || matches!(classify(instruction), Kind::Ignored | Kind::Load | Kind::Compute)
}

pub fn restore(root: Loop, builder: &Builder) -> Option<()> {
    let restore = |(phi, loads): (Value, Vec<Value>)| {
        replace(phi, &loads, builder);
        phi.erase();
    };
    reloaded(root).into_iter().map(restore).last()
}

/// The same for all [`fields`]. The phis stay, and are returned with their loads.
pub fn restore_fields(root: Loop, host: &Host, builder: &Builder) -> Vec<(Value, Value)> {
    std::iter::from_fn(|| next_field(root, host)).map(|(phi, loads)| (phi, replace(phi, &loads, builder))).collect()
}

pub fn next_field(root: Loop, host: &Host) -> Option<(Value, Vec<Value>)> {
    root.instructions().filter(|it| it.users().next().is_some()).find_map(|phi| Some((phi, fields(phi, root, host)?)))
}

fn replace(phi: Value, loads: &[Value], builder: &Builder) -> Value {
    builder.move_behind_phis(phi.block().expect("an instruction"));
    let (load, function) = (builder.load(phi.ty(), loads[0].operand(0)), builder.function);
    load.set_alignment(loads.iter().map(|load| load.alignment()).min().expect("a load"));
    if let Ok(Some(tag)) = loads.iter().map(|&load| function.lasting_tag(load)).all_equal_value() {
        function.set_metadata(load, "tbaa", tag);
    }
    phi.replace_uses(load);
    load
}
