//! Follows what an inlined helper returns, such as an `Option`, to the caller's test of it.

use super::Countdown;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};
use crate::read::is_dead_end;
use itertools::Itertools;

/// Each way on which the caller is sure to panic, or to return early, becomes a side exit of its own, which the guard can rule out.
pub fn thread(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let forwarded = forward_fields(root);
    let counted = Countdown::of(root, host).map(|countdown| countdown.exiting);
    let is_early = |&(from, to): &(Block, Block)| is_dead_end(to, root) || counted.is_some_and(|it| it != from);
    let exits = root.exits().into_iter().filter(is_early);
    let ways = exits.filter_map(|(from, to)| Some((from, failing_ways(from, to, root)?))).collect_vec();
    for (join, (phi, failing)) in &ways {
        for &from in failing {
            let failed = builder.new_block(c"interchange.failed.early");
            builder.move_to(failed);
            builder.unreachable();
            join.phis().for_each(|phi| phi.remove_incoming(from));
            from.retarget(*join, failed);
        }
        phi.operands().all_equal_value().into_iter().for_each(|only| phi.replace_uses(only));
    }
    (forwarded || !ways.is_empty()).then_some(())
}

/// Takes the fields of a returned pair from where the helper put them in.
fn forward_fields(root: Loop) -> bool {
    let as_insert = |value: Value| Some(value).filter(|it| it.opcode() == Some(Opcode::InsertValue));
    let forward = |taken: Value| {
        let inserts = std::iter::successors(as_insert(taken.operand(0)), |insert| as_insert(insert.operand(0)));
        let mut inserts = inserts.take_while(|insert| insert.only_field().is_some());
        inserts.find(|insert| insert.only_field() == taken.only_field()).map(|it| taken.replace_uses(it.operand(1)))
    };
    let all = root.instructions();
    all.filter(|it| it.opcode() == Some(Opcode::ExtractValue)).filter_map(forward).count() > 0
}

/// The phi of constants that a block tests, and those of its predecessors from which it leaves for `exit`.
fn failing_ways(join: Block, exit: Block, root: Loop) -> Option<(Value, Vec<Block>)> {
    let test = join.condition().filter(|_| join.terminator().opcode() == Some(Opcode::Br))?;
    let phi = if test.opcode()? == Opcode::Phi { test } else { test.operand(0) };
    let is_header = root.tree().iter().any(|own| own.header() == join);
    (join.phis().contains(&phi) && !is_header && join.predecessors().all_unique()).then_some(())?;
    let fails = |value: Value| {
        let holds = match test.opcode()? {
            Opcode::Phi | Opcode::Trunc => value.as_int()? & 1 == 1,
            Opcode::ICmp if matches!(test.predicate(), IntPredicate::EQ | IntPredicate::NE) => {
                (value.as_int()? == test.operand(1).as_int()?) == (test.predicate() == IntPredicate::EQ)
            }
            _ => return None,
        };
        Some(join.successors()[usize::from(!holds)] == exit)
    };
    let ways: Vec<_> =
        phi.incoming().into_iter().map(|(value, from)| Some((fails(value)?, from))).collect::<Option<_>>()?;
    let failing = ways.iter().filter(|way| way.0).map(|way| way.1).collect_vec();
    // A block whose one way led here would drop out of the loop, with all that it does.
    let goes_on = |to: Block| to != join && root.contains(to) && !(failing.contains(&to) && to.successors() == [join]);
    let stays = |from: Block| from.successors().into_iter().any(goes_on);
    let branches = |&from: &Block| stays(from) || from.instructions().count() == 1 && from.predecessors().all(stays);
    ((1..ways.len()).contains(&failing.len()) && failing.iter().all(branches)).then(|| (phi, failing.clone()))
}
