//! `if x > best { best = x; *place = at }`, where the stores keep LLVM from turning the branch into selects.
//!
//! If nothing else in the nest touches such a place, only its last store can be seen. Its value and whether there was
//! one become selects like `best`, and the store is made on the way out. Stores of one branch keep their order.

use crate::llvm::{Block, Builder, Host, Location, Loop, Opcode, Value};
use crate::model::unique;
use crate::read::is_obstacle;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use std::iter::successors;

/// The instructions of a branch that then run in every iteration.
const MOST_SPECULATED: usize = 16;

struct Update {
    fork: Block,
    taken: Block,
    merge: Block,
    stores: Vec<Value>,
    /// The outermost loop behind which the stores can wait.
    outermost: Loop,
}

pub fn fits(root: Loop, host: &Host) -> bool {
    root.tree().into_iter().any(|natural| !updates(natural, root, host).is_empty())
}

fn updates(natural: Loop, root: Loop, host: &Host) -> Vec<Update> {
    let is_carried = |side: Value| side.opcode() == Some(Opcode::Phi) && side.block() == Some(natural.header());
    let update = |fork: Block| {
        let test = fork
            .condition()
            .filter(|test| test.relation().is_some() && fork.terminator().opcode() == Some(Opcode::Br))?;
        let best = test.operands().find(|&side| is_carried(side))?;
        let [a, b] = fork.successors()[..] else { return None };
        let (taken, merge) = [(a, b), (b, a)].into_iter().find(|&(taken, merge)| taken.successors() == [merge])?;
        let is_triangle =
            taken.predecessors().count() == 1 && merge.predecessors().count() == 2 && natural.contains(merge);
        let replaces =
            |phi: Value| phi.incoming_from(fork) == best && test.operands().contains(&phi.incoming_from(taken));
        (is_triangle && merge != natural.header() && merge.phis().any(replaces)).then_some(())?;
        let work = taken.instructions().filter(|&instruction| instruction != taken.terminator());
        let (stores, others): (Vec<_>, Vec<_>) = work.partition(|it| it.opcode() == Some(Opcode::Store));
        // Work on a float could raise a flag.
        let is_pure = |other: &Value| {
            other.opcode() != Some(Opcode::Load)
                && other.is_speculatable()
                && other.operands().all(|operand| operand.ty().int_bits().is_some() || operand.ty().is_pointer())
        };
        (stores.len() + others.len() <= MOST_SPECULATED && others.iter().all(is_pure)).then_some(())?;
        let around = successors(natural.parent(), |outer| outer.parent().filter(|_| *outer != root));
        let outermost = around.take_while(|&outer| can_wait(&stores, outer, host)).last()?;
        Some(Update { fork, taken, merge, stores, outermost })
    };
    let is_inner = natural != root && natural.children().is_empty();
    if is_inner { natural.blocks().into_iter().filter_map(update).collect() } else { Vec::new() }
}

fn can_wait(stores: &[Value], around: Loop, host: &Host) -> bool {
    let is_apart = |store: Value, other: Value, pointer: Value| {
        host.distinct_objects(store.operand(1), pointer) || !host.may_write_at(store, other)
    };
    let leaves_alone = |other: Value| match other.opcode() {
        _ if is_obstacle(other) => false,
        _ if stores.contains(&other) => !around.defines(other.operand(1)),
        Some(Opcode::Load) => stores.iter().all(|&store| is_apart(store, other, other.operand(0))),
        Some(Opcode::Store) => stores.iter().all(|&store| is_apart(store, other, other.operand(1))),
        Some(Opcode::Call) => other.call_facts().no_memory,
        _ => true,
    };
    around.preheader().is_some() && around.has_dedicated_exits() && around.instructions().all(leaves_alone)
}

pub fn into_selects(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let mut firsts = HashMap::default();
    let all = root.tree().into_iter().flat_map(|natural| updates(natural, root, host)).collect_vec();
    for Update { fork, taken, merge, stores, outermost } in Some(all).filter(|all| !all.is_empty())? {
        let (test, takes_if) = (fork.condition()?, fork.successors()[0] == taken);
        let choose = |new, old| if takes_if { builder.select(test, new, old) } else { builder.select(test, old, new) };
        builder.set_location(Location::of(test));
        for phi in merge.phis().collect_vec() {
            builder.move_before(taken.terminator());
            phi.replace_uses(choose(phi.incoming_from(taken), phi.incoming_from(fork)));
            phi.erase();
        }
        fork.terminator().erase();
        builder.move_to(fork);
        builder.jump(taken);
        let speculated = taken.instructions().filter(|it| !stores.contains(it) && it.opcode() != Some(Opcode::Select));
        speculated.for_each(Value::drop_promises);

        let keep = |new: Value| {
            let variable = builder.variable(new.ty());
            builder.move_before(outermost.preheader().expect("a preheader").terminator());
            builder.store(new.ty().zero(), variable);
            builder.move_before(taken.terminator());
            builder.store(choose(new, builder.load(new.ty(), variable)), variable);
            variable
        };
        let bit = host.function.int_type(1);
        let (any, values) = (keep(bit.int(1)), stores.iter().map(|store| keep(store.operand(0))).collect_vec());
        for (store, value) in stores.into_iter().zip(values) {
            // Without a store in the nest, this one goes to a slot that nothing reads.
            let (ty, size) = (store.operand(0).ty(), host.function.store_size(store.operand(0).ty()));
            let nowhere = builder.at_entry(|entry| entry.stack_bytes(host.function.int_type(32).int(size as i64), 1));
            for exit in unique(outermost.exits().into_iter().map(|(_, to)| to)) {
                builder.move_before(*firsts.entry(exit).or_insert_with(|| exit.first_behind_phis()));
                let place = builder.select(builder.load(bit, any), store.operand(1), nowhere);
                builder.store(builder.load(ty, value), place).set_alignment(1);
            }
            store.erase();
        }
    }
    Some(())
}
