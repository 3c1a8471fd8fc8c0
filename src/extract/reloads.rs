//! Turns a phi that only merges loads of one element back into a load.
//!
//! LLVM loads an element ahead of a loop, and again behind each store that may change it. As a scalar, the phi would tie
//! each iteration to the one before. The reader has its own way with integers, which may be sizes.

use crate::llvm::{Block, Builder, Loop, Opcode, Value};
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
        phis.filter_map(move |phi| Some((phi, loads_behind(phi, own)?)))
    };
    outer.flat_map(of_loop).collect()
}

/// The loads that a phi merges, if they have one invariant address and nothing is written between any and the phi.
fn loads_behind(phi: Value, own: Loop) -> Option<Vec<Value>> {
    // Each entry is a value that must be in memory at the end of a block.
    let (mut work, mut seen, mut loads) = (phi.incoming(), HashSet::default(), Vec::new());
    let mut passed = HashSet::default();
    while let Some((value, block)) = work.pop() {
        (seen.len() < MOST_BLOCKS && matches!(value.opcode(), Some(Opcode::Load | Opcode::Phi))).then_some(())?;
        if !seen.insert((value, block)) {
            continue;
        }
        let is_own = value.block() == Some(block);
        for later in block.instructions().skip_while(|&it| is_own && it != value) {
            only_reads(later).then(|| passed.insert(later))?;
        }
        match value.opcode() {
            _ if !is_own => work.extend(block.predecessors().map(|from: Block| (value, from))),
            Some(Opcode::Phi) => work.extend(value.incoming()),
            _ => loads.push(value),
        }
    }
    let address = loads.iter().map(|load| load.operand(0)).all_equal_value().ok()?;
    // An address that is computed on the way may differ from the one that an earlier outer iteration loaded from.
    (!own.defines(address) && !passed.contains(&address) && loads.iter().any(|&load| own.defines(load)))
        .then_some(loads)
}

fn only_reads(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::Phi | Opcode::Br | Opcode::Switch))
        || matches!(classify(instruction), Kind::Ignored | Kind::Load | Kind::Compute)
}

pub fn restore(root: Loop, builder: &Builder) -> Option<()> {
    let found = Some(reloaded(root)).filter(|found| !found.is_empty())?;
    for (phi, loads) in found {
        builder.move_behind_phis(phi.block()?);
        let load = builder.load(phi.ty(), loads[0].operand(0));
        load.set_alignment(loads.iter().map(|load| load.alignment()).min()?);
        phi.replace_uses(load);
        phi.erase();
    }
    Some(())
}
