//! Checks that sums and products of the data do not overflow. Where the types of the data are narrow enough, a test of the
//! sizes shows ahead of the nest that none can fail. The nest then does without them.

use super::chunk;
use super::magnitudes::{Limits, Magnitudes, comes_from_data};
use super::proof::{self, Proof};
use crate::llvm::{Block, Builder, Host, Location, Loop, Opcode, Value};
use crate::model::Assumption;
use crate::read::{self, checked_operation, survey};
use crate::solver::domain::Budget;
use itertools::Itertools;

/// The operation on two values that must not overflow, and whether that is as signed numbers.
#[derive(Clone, Copy)]
struct Check(Opcode, [Value; 2], bool);

/// The check whose failure takes an edge.
fn check_at(from: Block, to: Block) -> Option<Check> {
    let (bit, set) = (from.condition()?, from.successors()[0] == to);
    let operands = |holder: Value| [0, 1].map(|at| holder.operand(at));
    let check = match bit.opcode()? {
        Opcode::ExtractValue if set => {
            let (opcode, signed) = checked_operation(bit.operand(0))?;
            Check(opcode, operands(bit.operand(0)), signed)
        }
        // LLVM's own spellings for unsigned sums: `a + b < a`, `a > !b`, and `a + 1 == 0`.
        Opcode::ICmp => {
            let (relation, [a, b]) = (bit.relation()?.negated_if(!set), operands(bit));
            let is_sum = |it: Value| it.opcode() == Some(Opcode::Add);
            let is_complement = |it: Value| it.opcode() == Some(Opcode::Xor) && it.operand(1).as_int() == Some(-1);
            let (low, high) = if relation.greater { (b, a) } else { (a, b) };
            let terms = match (relation.signed, relation.equal, relation.less != relation.greater) {
                (false, false, true) if is_sum(low) && operands(low).contains(&high) => operands(low),
                (false, false, true) if is_complement(low) => [low.operand(0), high],
                (false, false, true) if low.as_int().is_some_and(|it| it < 0) => [high, low.ty().int(!low.as_int()?)],
                (_, true, false) if b.as_int() == Some(-1) => [a, b.ty().int(1)],
                (_, true, false) if b.as_int() == Some(0) && is_sum(a) && a.operand(1).as_int() == Some(1) => {
                    operands(a)
                }
                _ => return None,
            };
            Check(Opcode::Add, terms, false)
        }
        _ => return None,
    };
    check.1[0].ty().int_bits().filter(|&bits| bits <= 64).map(|_| check)
}

pub fn fits(root: Loop, host: &Host) -> bool {
    plan(root, host).is_some()
}

fn plan(natural: Loop, host: &Host) -> Option<Limits> {
    let is_branch = |&(from, _): &(Block, Block)| from.terminator().opcode() == Some(Opcode::Br);
    natural.exits().iter().all(|exit| is_branch(exit) && exit.0.successors().len() == 2).then_some(())?;
    let is_of_data = |Check(_, operands, _): &Check| operands.iter().any(|&it| comes_from_data(it, natural));
    let exits = natural.exits().into_iter().filter_map(|(from, to)| Some((from, check_at(from, to)?)));
    let mut exits = exits.filter(|(_, check)| is_of_data(check)).collect_vec();
    (!exits.is_empty() && chunk::can_clone(natural, host) && !survey::has_obstacle(natural, host)).then_some(())?;

    let reading = read::past_data_exits(natural, host);
    let (nest, origin, budget) = (&reading.nest, &reading.origin, Budget::default());
    let of_data = nest.assumptions.iter().filter(|Assumption { condition, .. }| {
        nest.symbols.has_data(condition) || nest.symbols.loads(condition).iter().any(|&load| nest.symbols.varies(load))
    });
    let of_data = of_data.map(|assumption| origin.value(assumption.source)).collect_vec();
    exits.retain(|(from, _)| of_data.contains(&from.terminator()));
    let is_check =
        |assumption: &Assumption| exits.iter().any(|(from, _)| from.terminator() == origin.value(assumption.source));
    (reading.obstacle.is_none() && !exits.is_empty() && exits.iter().all(|exit| exit.0 != origin.counted_exits[0].0))
        .then_some(())?;
    proof::is_complete(&reading).then_some(())?;
    let mut proof = Proof::new(nest, &budget, |assumption| !is_check(assumption))?;
    let mut bounds = Vec::new();
    for &(_, Check(opcode, operands, signed)) in &exits {
        let [a, b] = operands
            .map(|operand| Magnitudes { reading: &reading, host, proof: &mut proof, steps: 0 }.of(operand, signed));
        let bound = if opcode == Opcode::Mul { a.times(b) } else { a.plus(b) };
        let most = u64::MAX >> (64 - operands[0].ty().int_bits()? + u32::from(signed));
        // Bounds are computed in 64 bits that saturate.
        let most = most.min(u64::MAX - 1);
        (bound.is_usually_within(most) && (signed || opcode != Opcode::Sub)).then(|| bounds.push((bound, most)))?;
    }
    Some(Limits { premises: proof.finish()?, bounds, reading })
}

/// The tests go to `failure` unless they rule the checks out.
pub fn remove_checks(root: Loop, host: &Host, builder: &Builder, failure: Block) -> Option<()> {
    let plan = plan(root, host)?;
    plan.test(root, builder, failure)?;
    // The premises rule out the other side exits too.
    let side_exits = root.exits().into_iter().filter(|&exit| exit != plan.reading.origin.counted_exits[0]);
    drop_checks(root, host, builder, side_exits)
}

/// Removes these exits of two-way branches, and makes checked arithmetic plain.
pub fn drop_checks(
    root: Loop,
    host: &Host,
    builder: &Builder,
    exits: impl Iterator<Item = (Block, Block)>,
) -> Option<()> {
    for (from, to) in exits {
        let (branch, stay) = (from.terminator(), from.successors().into_iter().find(|&other| other != to)?);
        builder.move_before(branch);
        let jump = builder.jump(stay);
        host.function.metadata(branch, "llvm.loop").inspect(|&id| host.function.set_metadata(jump, "llvm.loop", id));
        branch.erase();
        to.phis().for_each(|phi| phi.remove_incoming(from));
    }
    let instructions = || root.instructions().collect_vec();
    for result in instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::ExtractValue)) {
        let call = result.operand(0);
        if let Some((opcode, _)) = checked_operation(call).filter(|_| result.field() == 0) {
            builder.move_before(result);
            builder.set_location(Location::of(call));
            result.replace_uses(builder.binary(opcode, call.operand(0), call.operand(1)));
        }
    }
    // A test that was left behind would still count as a use of a total.
    let is_dead = |it: &Value| it.users().next().is_none() && it.ty().is_storable() && it.is_speculatable();
    while let Some(dead) = instructions().into_iter().rfind(is_dead) {
        dead.erase();
    }
    Some(())
}
