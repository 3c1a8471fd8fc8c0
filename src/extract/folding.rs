//! Folds what constant arguments settle in an inlined helper, such as its choice of a loop for an increment of one.

use super::interior::dead_end;
use crate::llvm::{Block, Builder, Loop, Opcode, Value};
use crate::model::{reached, unique};
use crate::read::{Kind, classify};
use itertools::Itertools;

/// Folds integers and pointers, and then one branch. LLVM's folding of floats may round otherwise than their instructions.
pub fn fold(root: Loop, builder: &Builder) -> Option<()> {
    let is_plain = |it: Value| it.ty().is_pointer() || it.ty().int_bits().is_some();
    let simpler = |it: Value| match it.opcode()? {
        _ if !is_plain(it) => None,
        Opcode::Phi => {
            it.operands().all_equal_value().ok().filter(|only| only.is_constant() && it.block() != Some(root.header()))
        }
        _ => (matches!(classify(it), Kind::Compute) && it.operands().all(is_plain)).then(|| it.simplified())?,
    };
    while let Some((old, new)) = root.instructions().find_map(|it| Some((it, simpler(it)?))) {
        old.replace_uses(new);
        old.erase();
    }
    root.blocks().into_iter().find_map(|block| cut_dead_way(block, root, builder))
}

/// Fails unless a block branches on a constant, and both ways stay in the iteration.
fn cut_dead_way(fork: Block, root: Loop, builder: &Builder) -> Option<()> {
    let holds = fork.condition().filter(|_| fork.terminator().opcode() == Some(Opcode::Br))?.as_int()? != 0;
    let [yes, no] = fork.successors().into_iter().collect_array()?;
    let (taken, other) = if holds { (yes, no) } else { (no, yes) };
    let is_inside = |to: &Block| root.contains(*to) && *to != root.header();
    let onward =
        |from: Block| from.successors().into_iter().filter(move |to| is_inside(to) && (from, *to) != (fork, other));
    let live = reached([root.header()], onward).collect_vec();
    let dead = root.blocks().into_iter().filter(|block| !live.contains(block)).collect_vec();
    let may_unwind = dead.iter().any(|block| block.terminator().opcode() == Some(Opcode::Invoke));
    (yes != no && [yes, no].iter().all(is_inside) && live.contains(&root.latch()?) && !may_unwind).then_some(())?;
    for from in dead {
        let ways_back = unique(from.successors()).into_iter().filter(|to| live.contains(to));
        ways_back.for_each(|to| from.divert(to, dead_end(builder)));
    }
    fork.divert(other, dead_end(builder));
    fork.terminator().erase();
    builder.move_to(fork);
    builder.jump(taken);
    Some(())
}
