//! One loop that LLVM has made two of, as it does where `continue` or a `filter` leaves a sum as it is.
//!
//! The inner loop takes the iterations that are skipped, and the outer one does nothing but start it again. With one
//! latch for both they are one loop again.

use crate::llvm::{Builder, Host, Loop, Opcode, Value};
use itertools::Itertools;

/// The inner loop of such a pair, with each of its phis and the outer one that it goes on from.
fn inner_of(outer: Loop) -> Option<(Loop, Vec<(Value, Value)>)> {
    let header = outer.header();
    let inner = outer.children().into_iter().find(|inner| header.successors() == [inner.header()])?;
    let is_idle = |it: Value| {
        it.opcode() == Some(Opcode::Phi)
            || it == header.terminator()
            || it.is_speculatable() && it.opcode() != Some(Opcode::Load)
    };
    let ends_both = inner
        .exits()
        .iter()
        .any(|&(_, to)| !outer.contains(to) && to.terminator().opcode() != Some(Opcode::Unreachable));
    let has_latches = outer.latch().is_some_and(|it| !inner.contains(it)) && inner.latch().is_some();
    (header.instructions().all(is_idle) && ends_both && has_latches).then_some(())?;
    let pair = |phi: Value| {
        let start = phi.incoming_from(header);
        (header.phis().contains(&start) && start.users().all(|user| user == phi)).then_some((phi, start))
    };
    let pairs: Vec<_> = inner.header().phis().map(pair).collect::<Option<_>>()?;
    (!pairs.is_empty()).then_some((inner, pairs))
}

pub fn fits(root: Loop) -> bool {
    root.tree().into_iter().any(|natural| inner_of(natural).is_some())
}

/// Merges one pair.
pub fn merge(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let (outer, (inner, pairs)) = root.tree().into_iter().rev().find_map(|it| Some((it, inner_of(it)?)))?;
    let (header, skipping, working) = (outer.header(), inner.latch()?, outer.latch()?);
    let latch = builder.new_block(c"interchange.latch");
    builder.move_to(latch);
    for phi in header.phis() {
        let skipped = pairs.iter().find(|pair| pair.1 == phi).map_or(phi, |pair| pair.0.incoming_from(skipping));
        let mut next = phi.incoming_from(working);
        // The values that the inner loop passes on have phis at its exit.
        while next.opcode() == Some(Opcode::Phi) && next.operand_count() == 1 && outer.defines(next) {
            next = next.operand(0);
        }
        if next != skipped {
            let worked = phi.incoming_from(working);
            next = builder.phi(phi.ty(), c"");
            next.add_incoming(skipped, skipping);
            next.add_incoming(worked, working);
        }
        phi.set_incoming(working, next);
    }
    let (back, id) = (builder.jump(header), host.function.metadata(working.terminator(), "llvm.loop"));
    id.inspect(|&id| host.function.set_metadata(back, "llvm.loop", id));
    header.rename_predecessor(working, latch);
    for (phi, start) in pairs {
        phi.replace_uses(start);
        phi.erase();
    }
    skipping.retarget(inner.header(), latch);
    working.retarget(header, latch);
    Some(())
}
