//! One loop that LLVM has made two of, as it does where `continue` or a `filter` leaves a sum as it is.
//!
//! The inner loop takes the iterations that are skipped, and the outer one does nothing but start it again. With one
//! latch for both they are one loop again. LLVM does the same where a branch sets a flag such as `changed`, and then gives
//! each latch its own copy of the step and the exit test. Those become one too.

use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::read::{Kind, classify};
use itertools::Itertools;

/// How far two values are compared.
const MOST_LINKS: usize = 4;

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
    let ends = Ends::of([skipping, working], outer);
    builder.move_to(latch);
    let mut joined = Joined { ways: [skipping, working], latch, builder, known: Vec::new() };
    for phi in header.phis() {
        let skipped = pairs.iter().find(|pair| pair.1 == phi).map_or(phi, |pair| pair.0.incoming_from(skipping));
        phi.set_incoming(working, joined.value([skipped, phi.incoming_from(working)]));
    }
    let back = ends.as_ref().map_or_else(|| builder.jump(header), |ends| ends.join(header, &mut joined));
    let id = host.function.metadata(working.terminator(), "llvm.loop");
    id.inspect(|&id| host.function.set_metadata(back, "llvm.loop", id));
    header.rename_predecessor(working, latch);
    for (phi, start) in pairs {
        phi.replace_uses(start);
        phi.erase();
    }
    skipping.retarget(inner.header(), latch);
    working.retarget(header, latch);
    for way in [skipping, working].into_iter().filter(|_| ends.is_some()) {
        way.terminator().erase();
        builder.move_to(way);
        builder.jump(latch);
    }
    Some(())
}

/// The values that the inner loop passes on have phis at its exit.
fn behind_exits(value: Value) -> Value {
    let given = |it: &Value| (it.opcode() == Some(Opcode::Phi) && it.operand_count() == 1).then(|| it.operand(0));
    std::iter::successors(Some(value), given).take(MOST_LINKS).last().expect("the value itself")
}

/// Whether two values are one computation, which could be made anywhere behind them.
fn are_alike(both: [Value; 2], links: usize) -> bool {
    let [a, b] = both.map(behind_exits);
    let is_pure = |it: Value| matches!(classify(it), Kind::Compute) && it.is_speculatable() && !it.ty().is_float();
    let is_free = |it: Value| it.opcode().is_some_and(|opcode| opcode != Opcode::Freeze) && is_pure(it);
    a == b
        || links > 0
            && is_free(a)
            && is_free(b)
            && a.is_same_operation(b)
            && a.operands().zip(b.operands()).all(|(a, b)| are_alike([a, b], links - 1))
}

/// Builds the values of the new latch from those of the two old ones.
struct Joined<'a> {
    ways: [Block; 2],
    latch: Block,
    builder: &'a Builder,
    known: Vec<([Value; 2], Value)>,
}

impl Joined<'_> {
    /// The builder stands at the end of the latch.
    fn value(&mut self, both: [Value; 2]) -> Value {
        let both = if are_alike(both, MOST_LINKS) { both.map(behind_exits) } else { both };
        if both[0] == both[1] {
            return both[0];
        } else if let Some(&(_, known)) = self.known.iter().find(|it| it.0 == both) {
            return known;
        }
        let joined = if are_alike(both, MOST_LINKS) {
            let operands = both[0].operands().zip(both[1].operands()).map(|(a, b)| self.value([a, b])).collect_vec();
            self.builder.copy(both[0], &operands)
        } else {
            self.latch.instructions().next().inspect(|&first| self.builder.move_before(first));
            let phi = self.builder.phi(both[0].ty(), c"");
            both.into_iter().zip(self.ways).for_each(|(value, from)| phi.add_incoming(value, from));
            self.builder.move_to(self.latch);
            phi
        };
        self.known.push((both, joined));
        joined
    }
}

/// The exits of two latches with the same test.
struct Ends {
    tests: [Value; 2],
    exits: [Block; 2],
    /// The successor that leaves.
    leaving: usize,
}

impl Ends {
    fn of(latches: [Block; 2], outer: Loop) -> Option<Self> {
        let end = |latch: Block| {
            let test = latch.condition().filter(|_| latch.terminator().opcode() == Some(Opcode::Br))?;
            let (at, exit) = latch.successors().into_iter().find_position(|&to| !outer.contains(to))?;
            Some((test, exit, at))
        };
        let (a, b) = end(latches[0]).zip(end(latches[1]))?;
        let (tests, exits) = ([a.0, b.0], [a.1, b.1]);
        (a.2 == b.2 && a.1 != b.1 && are_alike(tests, MOST_LINKS)).then_some(Self { tests, exits, leaving: a.2 })
    }

    /// Ends the new latch with the test, and returns that branch. Behind it, the way that the last iteration took decides.
    fn join(&self, header: Block, joined: &mut Joined) -> Value {
        let (builder, ways) = (joined.builder, joined.ways);
        let (bit, fork) = (builder.function.int_type(1), builder.new_block(c"interchange.fork"));
        for (at, exit) in self.exits.into_iter().enumerate() {
            for phi in exit.phis() {
                let own = phi.incoming_from(ways[at]);
                phi.set_incoming(
                    ways[at],
                    joined.value([0, 1].map(|way| if way == at { own } else { own.ty().zero() })),
                );
            }
            exit.rename_predecessor(ways[at], fork);
        }
        let (test, has_skipped) = (joined.value(self.tests), joined.value([bit.int(1), bit.zero()]));
        let back =
            if self.leaving == 0 { builder.branch(test, fork, header) } else { builder.branch(test, header, fork) };
        builder.move_to(fork);
        builder.branch(has_skipped, self.exits[0], self.exits[1]);
        back
    }
}
