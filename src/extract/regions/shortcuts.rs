//! Edges by which an iteration skips an empty inner loop, and lands in the middle of the tail.
//!
//! LLVM makes them where it knows how a test on the loop's result ends if the loop never runs, as for `sum > limit`.
//! No block behind the inner loop is then passed by all iterations, until it is too late to start the tail.

use crate::extract::chunk;
use crate::extract::pointers::leads_to;
use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::model::reached;
use crate::read::{classify, is_obstacle, page_bytes};
use itertools::Itertools;

/// Whether a phi gets an integer or a pointer only from `cut` blocks such as `from`, and later iterations may see that.
fn passes_on(phi: Value, from: Block, cut: &[Block], root: Loop) -> bool {
    let given = phi.incoming_from(from);
    let mut users = reached([phi], |value| value.users().filter(|it| root.defines(*it) && !it.ty().is_float()));
    !phi.ty().is_float()
        && !phi.incoming().into_iter().any(|(value, other)| value == given && !cut.contains(&other))
        && users.any(|user| root.header().phis().contains(&user))
}

fn shortcut(inner: Loop, root: Loop, host: &Host) -> Option<(Block, Block)> {
    let ahead = |block: &Block| block.predecessors().exactly_one().ok().filter(|_| *block != root.header());
    let from = std::iter::successors(inner.preheader(), ahead).find(|block| block.condition().is_some())?;
    (host.loop_of(from) == Some(root) && !inner.instructions().any(is_obstacle)).then_some(())?;
    let to = from.successors().into_iter().filter(|&to| !host.dominates(to, inner.header())).exactly_one().ok()?;
    let (_, exit) = inner.exits().into_iter().filter(|&(_, to)| root.contains(to)).exactly_one().ok()?;
    let onward = |block: &Block| block.successors().into_iter().exactly_one().ok().filter(|&it| it != root.header());
    let joins = std::iter::successors(Some(exit), onward).take(root.blocks().len()).any(|block| block == to);
    // The original takes the iteration from its top, so nothing may have been stored. Otherwise the guard must be sure
    // to rule the edge out.
    let writes = |block: Block| block.instructions().any(|it| classify(it).has_effect());
    let is_clean = !root.blocks().into_iter().any(|it| writes(it) && leads_to(it, from, root));
    let is_invariant = !root.defines(from.condition()?) && host.dominates(from, root.latch()?);
    let only_skips = root.contains(to) && leads_to(exit, to, root);
    (from.terminator().opcode() == Some(Opcode::Br) && only_skips && !joins && (is_clean || is_invariant))
        .then_some((from, to))
}

fn all(root: Loop, host: &Host) -> Vec<(Block, Block)> {
    let mut edges = root.children().into_iter().filter_map(|inner| shortcut(inner, root, host)).collect_vec();
    let cut = edges.iter().map(|edge| edge.0).collect_vec();
    // The original takes an edge and then resumes, so what follows from the rest of the body must hold of it too.
    edges.retain(|&(from, to)| !to.phis().any(|phi| passes_on(phi, from, &cut, root)));
    edges
}

pub fn fits(root: Loop, host: &Host) -> bool {
    page_bytes(host.function).is_some() && !all(root, host).is_empty() && chunk::countdown(root, host).is_some()
}

/// Makes side exits of them. Returns the loop, and the blocks that the exits lead to.
pub fn cut(root: Loop, host: &Host, builder: &Builder) -> Option<(Loop, Vec<Block>)> {
    let cut = |(from, to): (Block, Block)| {
        let exit = builder.new_block(c"interchange.empty");
        from.divert(to, exit);
        builder.move_to(exit);
        builder.unreachable();
        exit
    };
    let (header, exits) = (root.header(), all(root, host).into_iter().map(cut).collect());
    host.recompute();
    host.simplify(host.loop_of(header)?);
    Some((host.loop_of(header).filter(|root| root.header() == header)?, exits))
}
