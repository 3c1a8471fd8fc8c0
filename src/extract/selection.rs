//! A maximum or minimum that runs through several loops, with whatever is kept along with it, such as its position.
//!
//! Which of two equal values wins depends on their order, so the elements cannot change places. But choosing is
//! associative. Each run of the inner loop can find its own winner, which then meets the winner so far by the same
//! test. The winners of the columns are then independent, and they still meet in the written order.
//!
//! ```text
//! for j { for i { if a[i][j] > m { m = a[i][j] } } }
//! for j { w = -inf; for i { if a[i][j] > w { w = a[i][j] } }; if w > m { m = w } }
//! ```
//!
//! A run starts from the lowest value, and never from a NaN, which would raise a flag. A test that fails on NaN skips all
//! NaNs. One that holds on NaN takes it and forgets all before it, and so must the meeting: `resets` says that the run
//! held an element that beats anything. `taken` keeps out a run that chose nothing, where the start value would not.

use crate::llvm::{Block, Builder, Location, Loop, Opcode, Relation, Value};
use itertools::Itertools;
use std::iter::successors;

/// How the next element meets the value so far.
#[derive(Clone, Copy)]
pub enum Rule {
    /// An intrinsic such as `maxnum`, with the operand that is the value so far.
    Call(Value, usize),
    /// A comparison, with that operand, and the outcome for which the element is taken.
    Test { test: Value, kept_at: usize, takes_if: bool },
}

/// What one loop passes on: the phis of its header, the key first, and the phis of its exit.
struct Level {
    preheader: Block,
    exit: Block,
    phis: Vec<Value>,
    results: Vec<Value>,
}

pub fn fits(root: Loop) -> bool {
    root.tree().into_iter().any(|natural| !selections(natural, root).is_empty())
}

pub fn regroup(root: Loop, builder: &Builder) -> Option<()> {
    let mut changed = None;
    for natural in root.tree() {
        for (rule, levels) in selections(natural, root) {
            changed = Some(());
            match rule {
                Rule::Call(call, kept_at) => regroup_call(call, kept_at, &levels, builder),
                Rule::Test { test, kept_at, takes_if } => regroup_test(test, kept_at, takes_if, &levels, builder),
            }
        }
    }
    changed
}

/// Each with the loops inside `root` that are to find winners of their own, innermost first.
fn selections(natural: Loop, root: Loop) -> Vec<(Rule, Vec<Level>)> {
    let Some(latch) = natural.latch().filter(|_| natural != root) else { return Vec::new() };
    let selection = |key: Value| {
        let (rule, phis) = rule_of(key, natural, latch)?;
        let mut levels = vec![level(natural, phis)?];
        for outer in successors(natural.parent(), |inner| inner.parent()).take_while(|&outer| outer != root) {
            let Some(next) = level_above(levels.last()?, outer) else { break };
            levels.push(next);
        }
        Some((rule, levels))
    };
    natural.header().phis().filter_map(selection).collect()
}

/// With the phis that follow the rule, if nothing else in the loop looks at them.
pub fn rule_of(key: Value, natural: Loop, latch: Block) -> Option<(Rule, Vec<Value>)> {
    let next = Some(key.incoming_from(latch)).filter(|&next| natural.defines(next))?;
    let place_in = |user: Value| (0..2).filter(|&at| user.operand(at) == key).exactly_one().ok();
    let is_private = |phis: &[Value], test: Option<Value>| {
        phis.iter().all(|&phi| {
            let next = phi.incoming_from(latch);
            phi.users().all(|user| user == next || phi == key && Some(user) == test)
                && next.users().all(|user| user == phi || !natural.defines(user))
        })
    };
    if choice_of(next).is_some() {
        // One that may be reassociated is a reduction in any order.
        let is_free = next.allows_reassociation() && next.ignores_nan_and_zero_sign();
        let rule = Rule::Call(next, place_in(next)?);
        return (!is_free && !key.ty().is_vector() && is_private(&[key], None)).then(|| (rule, vec![key]));
    }
    let test = key.users().find(|user| user.relation().is_some())?;
    let kept_at = place_in(test)?;
    let (element, relation) = (test.operand(1 - kept_at), test.relation()?.swapped_if(kept_at == 0));
    // For which outcome of the test a phi takes a new value.
    let takes = |phi: Value| {
        let next = phi.incoming_from(latch);
        (next.opcode() == Some(Opcode::Select) && next.operand(0) == test).then_some(())?;
        [1, 2].into_iter().filter(|&at| next.operand(at) == phi).exactly_one().ok().map(|at| at == 2)
    };
    let followers = natural.header().phis().filter(|&phi| phi != key && takes(phi).is_some());
    let phis: Vec<_> = std::iter::once(key).chain(followers).collect();
    let takes_if = phis.iter().filter_map(|&phi| takes(phi)).all_equal_value().ok()?;
    let wins = relation.negated_if(!takes_if);
    let name = [["umin", "umax"], ["smin", "smax"]][usize::from(wins.signed)][usize::from(wins.greater)];
    let takes_element = (takes(key).is_some() || next.intrinsic() == Some(name) && place_in(next).is_some())
        && next.operands().contains(&element);
    let only_chooses = test.users().all(|user| phis.iter().any(|phi| phi.incoming_from(latch) == user))
        && phis.iter().all(|phi| !phi.incoming_from(latch).operands().skip(1).contains(&test));
    let is_scalar = key.ty().is_float() || key.ty().int_bits().is_some_and(|bits| (2..=64).contains(&bits));
    // A NaN so far would take the first of a run of lowest values, whose position the run does not keep.
    let loses_position = key.ty().is_float() && wins.unordered && !wins.equal && phis.len() > 1;
    (is_scalar
        && !loses_position
        && wins.greater != wins.less
        && takes_element
        && only_chooses
        && is_private(&phis, Some(test)))
    .then_some((Rule::Test { test, kept_at, takes_if }, phis))
}

/// Of an intrinsic that chooses between floats: whether it takes the greater, and whether it skips a NaN.
pub fn choice_of(call: Value) -> Option<(bool, bool)> {
    let name = call.intrinsic()?;
    ["maxnum", "minnum", "maximumnum", "minimumnum", "maximum", "minimum"]
        .contains(&name)
        .then(|| (name.starts_with("max"), name.ends_with("num")))
}

/// If the phis start from what the loop around carries, and their last values leave through the latch alone.
fn level(natural: Loop, phis: Vec<Value>) -> Option<Level> {
    let (preheader, latch, outer) = (natural.preheader()?, natural.latch()?, natural.parent()?);
    let exit = latch.successors().into_iter().filter(|&to| !natural.contains(to)).exactly_one().ok()?;
    let start = phis[0].incoming_from(preheader);
    let is_carried = start.opcode() == Some(Opcode::Phi) && outer.defines(start);
    let result = |phi: &Value| {
        let users = phi.incoming_from(latch).users().filter(|&user| !natural.defines(user));
        users.exactly_one().ok().filter(|&user| user.block() == Some(exit) && user.opcode() == Some(Opcode::Phi))
    };
    let results = phis.iter().map(result).collect::<Option<_>>()?;
    (is_carried && outer.contains(exit) && exit.predecessors().count() == 1).then_some(Level {
        preheader,
        exit,
        phis,
        results,
    })
}

/// If a loop does nothing with the values but hand them to the loop inside, or past it.
fn level_above(inner: &Level, natural: Loop) -> Option<Level> {
    let latch = natural.latch()?;
    let carrier = |(&phi, &result): (&Value, &Value)| {
        let start = Some(phi.incoming_from(inner.preheader)).filter(|it| it.block() == Some(natural.header()))?;
        let next = (start.opcode() == Some(Opcode::Phi)).then(|| start.incoming_from(latch))?;
        let is_merge = next.opcode() == Some(Opcode::Phi)
            && next.operand_count() == 2
            && inner.exit.successors() == Vec::from_iter(next.block())
            && next
                .incoming()
                .into_iter()
                .all(|(value, from)| value == if from == inner.exit { result } else { start });
        let is_private = start.users().all(|user| user == phi || is_merge && user == next)
            && (next == result || is_merge && result.users().all(|user| user == next))
            && next.users().all(|user| user == start || !natural.defines(user));
        is_private.then_some(start)
    };
    let phis: Vec<_> = inner.phis.iter().zip(&inner.results).map(carrier).collect::<Option<_>>()?;
    level(natural, phis).filter(|level| level.phis.iter().all_unique())
}

pub fn in_order(kept_at: usize, kept: Value, element: Value) -> [Value; 2] {
    if kept_at == 0 { [kept, element] } else { [element, kept] }
}

fn regroup_call(call: Value, kept_at: usize, levels: &[Level], builder: &Builder) {
    // The start value may be one that its flags rule out.
    call.drop_promises();
    let (greater, skips_nan) = choice_of(call).expect("a choice between floats");
    let start = call.ty().float(if greater { f64::NEG_INFINITY } else { f64::INFINITY });
    builder.move_before(call);
    let mut taken = skips_nan.then(|| builder.is_number(call.operand(1 - kept_at)));
    for level in levels {
        let variable = taken.map(|flag| any_in(level, flag, builder));
        let (result, starts) = (level.results[0], restart(level, start, call, builder));
        taken = variable.map(|variable| builder.load(builder.function.int_type(1), variable));
        let users = result.users().collect_vec();
        let winner = builder.copy(call, &in_order(kept_at, starts[0], result));
        let winner = taken.map_or(winner, |taken| builder.select(taken, winner, starts[0]));
        users.into_iter().for_each(|user| user.replace_operand(result, winner));
    }
}

/// A variable that says whether a flag of the builder's block has been set since a loop started.
fn any_in(level: &Level, flag: Value, builder: &Builder) -> Value {
    let (variable, block) = (builder.variable(flag.ty()), builder.block());
    builder.move_before(level.preheader.terminator());
    builder.store(flag.ty().zero(), variable);
    builder.move_before(block.terminator());
    builder.store(builder.binary(Opcode::Or, builder.load(flag.ty(), variable), flag), variable);
    variable
}

fn regroup_test(test: Value, kept_at: usize, takes_if: bool, levels: &[Level], builder: &Builder) {
    let (ty, bit) = (levels[0].phis[0].ty(), builder.function.int_type(1));
    test.drop_promises();
    let takes = |kept: Value, element: Value| {
        let outcome = builder.copy(test, &in_order(kept_at, kept, element));
        if takes_if { outcome } else { builder.not(outcome) }
    };
    let wins = test.relation().expect("a comparison").swapped_if(kept_at == 0).negated_if(!takes_if);
    let forgets = ty.is_float() && wins.unordered;
    let start = extreme(levels[0].phis[0], wins, !wins.greater);
    test.users().collect_vec().into_iter().for_each(Value::drop_promises);

    // What the loop just inside has to say of its run. At first that is one element.
    builder.move_before(test.block().expect("an instruction").terminator());
    let element = test.operand(1 - kept_at);
    let mut resets = forgets.then(|| takes(extreme(element, wins, wins.greater), element));
    let mut taken = match (forgets, wins.equal && levels[0].phis.len() > 1) {
        (false, false) => None,
        (false, true) if ty.is_float() => Some(takes(start, element)),
        _ => Some(bit.int(1)),
    };
    for (depth, level) in levels.iter().enumerate() {
        // The innermost loop has at least one element.
        let is_settled = depth == 0 && taken.is_some_and(Value::is_constant);
        let variables =
            [resets, taken.filter(|_| !is_settled)].map(|flag| flag.map(|flag| any_in(level, flag, builder)));
        let starts = restart(level, start, test, builder);
        [resets, taken] = variables.map(|variable| variable.map(|variable| builder.load(bit, variable)));
        let users: Vec<_> = level.results.iter().map(|result| result.users().collect_vec()).collect();
        let better = takes(starts[0], level.results[0]);
        let better = resets.map_or(better, |resets| builder.binary(Opcode::Or, resets, better));
        let better = taken.map_or(better, |taken| builder.select(taken, better, bit.zero()));
        for ((&result, start), users) in level.results.iter().zip(starts).zip(users) {
            let winner = builder.select(better, result, start);
            users.into_iter().for_each(|user| user.replace_operand(result, winner));
        }
        taken = taken.or(is_settled.then(|| bit.int(1)));
    }
}

/// The greatest or least value of a type.
fn extreme(like: Value, order: Relation, greatest: bool) -> Value {
    let ty = like.ty();
    match ty.int_bits() {
        None => ty.float(if greatest { f64::INFINITY } else { f64::NEG_INFINITY }),
        Some(bits) => {
            let least = if order.signed { -1 << (bits - 1) } else { 0 };
            ty.int(if greatest { !least } else { least })
        }
    }
}

/// Lets a loop start afresh, and moves behind it. Returns what it started from.
fn restart(level: &Level, key: Value, source: Value, builder: &Builder) -> Vec<Value> {
    let starts = level.phis.iter().map(|phi| phi.incoming_from(level.preheader)).collect();
    for (at, phi) in level.phis.iter().enumerate() {
        phi.set_incoming(level.preheader, if at == 0 { key } else { phi.ty().zero() });
    }
    builder.move_behind_phis(level.exit);
    builder.set_location(Location::of(source));
    starts
}
