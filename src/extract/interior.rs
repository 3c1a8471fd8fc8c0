//! The iterations of a loop in which no tap of a filter reaches beyond its row, so that no branch for the border is taken.
//!
//! They run as one chunk, in which each such branch is a side exit that the guard rules out. The original runs those at
//! the border, whatever it does there. Where the interior lies is only an estimate, and a wrong one costs nothing but time.

use super::chunk::{self, Chunk, Chunked, forget};
use super::counting::{Counter, number, steps_between};
use super::forecast::{Forecast, LACKS_CALLS, may_free};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode::*, Value};
use crate::model::{FAR, LoopId, LoopSet, Poly, Symbol, Var, reached, unique};
use crate::read::{self, Kind, Reading, classify, logical_operation};
use crate::solver::Prover;
use crate::solver::domain::Budget;
use crate::transform::Wait;
use itertools::Itertools;

/// How many operations may lie between a test and its counters.
const MOST_DEPTH: usize = 8;
/// Fewer iterations do not fill a vector.
const LEAST_CHUNK: i64 = 8;
const ROOT: LoopId = LoopId(0);

/// The loops whose counters a value is made from, unless it takes data. Those around `root` count too.
fn counters(value: Value, root: Loop, host: &Host, depth: usize) -> Option<Vec<Loop>> {
    let Some(own) = value.block().and_then(|block| host.loop_of(block)) else { return Some(Vec::new()) };
    let is_order = || value.relation().is_some_and(|it| it.less != it.greater);
    match value.opcode()? {
        _ if !root.defines(value) => Some(Vec::from_iter(own.contains(root.header()).then_some(own))),
        Phi => Counter::of(value, own, host).filter(|_| value.block() == Some(own.header())).map(|_| vec![own]),
        Load => Forecast::of(value, root, host).map(|_| Vec::new()),
        opcode => {
            let is_followed = matches!(opcode, Add | Sub | Mul | Shl | SExt | ZExt | Trunc)
                || value.ty().int_bits() == Some(1)
                    && (logical_operation(value).is_some() || opcode == ICmp && is_order());
            let depth = depth.checked_sub(1).filter(|_| is_followed)?;
            let each: Vec<_> = value.operands().map(|it| counters(it, root, host, depth)).collect::<Option<_>>()?;
            Some(unique(each.concat()))
        }
    }
}

/// The successor of a block that the interior does not go to.
fn border_side(from: Block, test: Value, root: Loop, host: &Host) -> Option<Block> {
    let [yes, no] = from.successors().try_into().ok()?;
    let works = |to: Block| {
        let mut own = root.blocks().into_iter().filter(|&it| to.predecessors().count() == 1 && host.dominates(to, it));
        own.any(|block| {
            block
                .instructions()
                .any(|it| matches!(classify(it), Kind::Load | Kind::Store) && counters(it, root, host, 0).is_none())
        })
    };
    let holds_inside = match (logical_operation(test), test.relation()) {
        (Some((.., is_conjunction)), _) => is_conjunction,
        _ if works(yes) != works(no) => works(yes),
        // An index is tested against a constant at the start of a row, and against a length at its end.
        (_, Some(relation)) => {
            let swapped = !root.defines(test.operand(0)) || test.operand(0).opcode() == Some(Load);
            let is_start = relation.signed && test.operand((!swapped).into()).as_int().is_some_and(|it| it.abs() <= 1);
            relation.swapped_if(swapped).greater == is_start
        }
        _ => return None,
    };
    Some(if holds_inside { no } else { yes })
}

/// The edges to the code for borders. Fails unless the outermost loop moves towards one, and no other loop does alone.
fn borders(root: Loop, host: &Host) -> Option<Vec<(Block, Block)>> {
    let (mut found, mut moves) = (Vec::<(Block, Block)>::new(), false);
    for from in root.blocks() {
        let own = host.loop_of(from)?;
        let is_inner = from.successors().into_iter().all(|to| own.contains(to) && to != own.header());
        let is_beyond = found.iter().any(|&(_, to)| to.predecessors().count() == 1 && host.dominates(to, from));
        let Some(test) = from.condition().filter(|_| is_inner && !is_beyond) else { continue };
        let Some(loops) = counters(test, root, host, MOST_DEPTH) else { continue };
        let (inside, around): (Vec<Loop>, Vec<_>) = loops.into_iter().partition(|it| root.contains(it.header()));
        if !inside.is_empty() {
            (inside.contains(&root) || inside.len() == 1 && !around.is_empty()).then_some(())?;
            moves |= inside.contains(&root);
            found.push((from, border_side(from, test, root, host)?));
        }
    }
    moves.then_some(found)
}

/// The choices between an element and something else, as `get(i).unwrap_or(&0)` makes, each with the element's operand.
fn stand_ins(root: Loop, host: &Host) -> Vec<(Value, usize)> {
    let moves =
        |select: &Value| counters(select.operand(0), root, host, MOST_DEPTH).is_some_and(|it| it.contains(&root));
    let selects = root.instructions().filter(|it| it.opcode() == Some(Select) && it.ty().is_pointer()).filter(moves);
    let element = |select: Value| [1, 2].into_iter().filter(|&at| root.defines(select.operand(at))).exactly_one().ok();
    selects.filter_map(|select| Some((select, element(select)?))).collect()
}

/// Builds the test under which a clamp, or a choice between two indices, gives the index of the interior. Returns both.
fn unclamped(choice: Value, root: Loop, host: &Host, builder: &Builder) -> Option<(Value, Value)> {
    let moves = |it: Value| counters(it, root, host, MOST_DEPTH).map(|loops| loops.contains(&root));
    let holds = match (choice.opcode()?, choice.intrinsic()) {
        (_, Some("smin")) => IntPredicate::SLE,
        (_, Some("smax")) => IntPredicate::SGE,
        (_, Some("umin")) => IntPredicate::ULE,
        (_, Some("umax")) => IntPredicate::UGE,
        (Select, _) if choice.ty().int_bits().is_some_and(|bits| bits > 1) && moves(choice.operand(0))? => {
            let (test, [yes, no]) = (choice.operand(0), [1, 2].map(|at| choice.operand(at)));
            // Of two that move, the one that is tested is not the mirrored one.
            let rank = |it: Value| Some((moves(it)?, test.operands().contains(&it)));
            let order = Some(rank(yes)?.cmp(&rank(no)?)).filter(|order| order.is_ne())?;
            builder.move_before(choice);
            return Some(if order.is_gt() { (test, yes) } else { (builder.not(test), no) });
        }
        _ => return None,
    };
    let [a, b] = [0, 1].map(|at| choice.operand(at));
    let (index, limit) = (moves(a)? != moves(b)?).then(|| if moves(a) == Some(true) { (a, b) } else { (b, a) })?;
    builder.move_before(choice);
    Some((builder.compare(holds, index, limit), index))
}

/// Makes side exits of the clamps that the outermost loop moves. Only joined loops need that; lowering sees to others.
pub fn cut_off_clamps(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let open = |choice: Value| {
        let (test, index) = unclamped(choice, root, host, builder)?;
        // One that is made of this one is judged without it.
        choice.replace_uses(index);
        Some((choice, test, index))
    };
    let clamps = root.instructions().collect_vec().into_iter().filter_map(open).collect_vec();
    clamps.into_iter().filter_map(|(choice, test, index)| keep_only(choice, test, index, builder)).last()
}

pub fn dead_end(builder: &Builder) -> Block {
    let end = builder.new_block(c"interchange.border");
    builder.move_to(end);
    builder.unreachable();
    end
}

/// Replaces a choice by what it gives where a test holds, behind a side exit for where it does not.
fn keep_only(choice: Value, test: Value, kept: Value, builder: &Builder) -> Option<()> {
    let (block, rest, end) = (choice.block()?, choice.split_before(), dead_end(builder));
    block.terminator().erase();
    builder.move_to(block);
    builder.branch(test, rest, end);
    choice.replace_uses(kept);
    choice.erase();
    Some(())
}

pub fn fits(root: Loop, host: &Host) -> bool {
    !root.children().is_empty()
        && (borders(root, host).is_some() || !stand_ins(root, host).is_empty())
        && chunk::countdown(root, host).is_some()
}

/// Makes side exits of the edges to the borders. [`add_chunk`] must follow.
pub fn cut_off_borders(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let stand_ins = stand_ins(root, host);
    let edges = borders(root, host).or((!stand_ins.is_empty()).then(Vec::new))?;
    let cut = |(from, to): (Block, Block)| from.divert(to, dead_end(builder));
    let onward = |from: Block| {
        from.successors().into_iter().filter(|&to| root.contains(to) && !edges.contains(&(from, to))).collect_vec()
    };
    let live = reached([root.header()], onward).collect_vec();
    live.contains(&root.latch()?).then_some(())?;
    let dead = root.blocks().into_iter().filter(|block| !live.contains(block)).collect_vec();
    let ways_back = dead.iter().flat_map(|&from| unique(from.successors()).into_iter().map(move |to| (from, to)));
    let (ways_back, ways_out): (Vec<_>, Vec<_>) =
        ways_back.filter(|(_, to)| !dead.contains(to)).partition(|(_, to)| root.contains(*to));
    (!dead.iter().any(|block| block.terminator().opcode() == Some(Invoke))).then_some(())?;
    dead.iter().copied().flat_map(Block::instructions).any(may_free).then(|| host.function.add_attribute(LACKS_CALLS));
    edges.into_iter().filter(|edge| live.contains(&edge.0)).chain(ways_back).for_each(cut);
    ways_out.into_iter().for_each(|edge| forget(edge, builder));
    // Such a phi may say that the tap is inside, which the reader must see.
    for phi in live.into_iter().flat_map(Block::phis).filter(|phi| phi.operand_count() == 1).collect_vec() {
        phi.replace_uses(phi.operand(0));
        phi.erase();
    }
    for (select, element) in stand_ins {
        builder.move_before(select);
        let test = if element == 1 { select.operand(0) } else { builder.not(select.operand(0)) };
        keep_only(select, test, select.operand(element), builder)?;
    }
    Some(())
}

/// The first and the last count of the outermost loop that keep clear of the borders.
fn extent(Reading { nest, origin, .. }: &Reading) -> Option<[Poly; 2]> {
    let (symbols, budget) = (&nest.symbols, Budget::default());
    let mut prover = Prover::new(symbols, &budget, &[]);
    let is_border = |branch: Value| {
        let ends = branch.block().filter(|block| block.terminator() == branch).into_iter().flat_map(Block::successors);
        ends.into_iter().any(|end| end.first_behind_phis().opcode() == Some(Unreachable))
    };
    let (mut starts, mut ends) = (vec![Poly::ZERO], Vec::new());
    for border in nest.assumptions.iter().filter(|it| is_border(origin.value(it.source))) {
        for test in symbols.conjuncts(&border.condition).into_iter().filter(|it| it.constant_term().abs() < FAR) {
            let test = prover.lowest(&test, &border.predicate.tests, LoopSet::of([ROOT]))?;
            // Under the test of a triangle, no iteration is all inside.
            let best = prover.highest(&test, &nest.bounds(ROOT), LoopSet::NONE)?;
            (!prover.refutes(&best)).then_some(())?;
            let (slope, rest) = test.linear_in(symbols.counter(ROOT)).filter(|it| symbols.loops(&it.1).is_empty())?;
            match slope.leading().1.signum() {
                1 => starts.push(-symbols.div(&rest, &slope)),
                -1 => ends.push(symbols.div(&rest, &-slope)),
                _ => {}
            }
        }
    }
    let start = starts.into_iter().reduce(|a, b| symbols.max(a, b))?;
    let end = ends.into_iter().reduce(|a, b| symbols.min(a, b)).unwrap_or(i128::from(i32::MAX).into());
    Some([start, end]).filter(|both| both.iter().all(|it| symbols.is_small(it) && !symbols.has_data(it)))
}

pub fn add_chunk(root: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let reading = Some(read::without_upkeep(root, host, 0)).filter(|reading| reading.obstacle.is_none())?;
    let (symbols, extent, countdown) = (&reading.nest.symbols, extent(&reading)?, chunk::countdown(root, host)?);
    countdown.stride.is_none().then_some(())?;
    let field = |var: Var| match *symbols.get(var) {
        Symbol::Loaded { test: None, .. } => {
            Some((var, Forecast::of(reading.origin.value(symbols.load_of(var)?), root, host)?))
        }
        _ => None,
    };
    let fields: Vec<_> = extent.iter().flat_map(|it| symbols.loads(it)).map(field).collect::<Option<_>>()?;
    let (Counter { phi, step, .. }, preheader) = (countdown.counter, root.preheader()?);
    let mut chunk = Chunk::open(root, countdown, builder, hand_back)?;
    let (word, now) = (chunk.left.ty(), |phi| chunk.now(phi));
    let loaded =
        |(var, field): (Var, Forecast)| (var, builder.resize(number(field.build(builder, &now), builder), word));
    let fields = fields.into_iter().map(loaded).collect_vec();
    let done = steps_between(number(phi.incoming_from(preheader), builder), number(now(phi), builder), step, builder);
    let [to_start, to_end] = extent.map(|it| builder.binary(Sub, chunk.tests(&reading).number_at(&it, &fields), done));
    let is_early = builder.compare(IntPredicate::SGT, to_start, word.zero());
    let wait = builder.select(is_early, to_start, builder.intrinsic("umax", &[word], &[chunk.left, word.int(1)]));
    let count = builder.intrinsic("smin", &[word], &[chunk.left, builder.binary(Add, to_end, word.int(1))]);
    chunk.require(IntPredicate::SLE, to_start, word.zero());
    chunk.require(IntPredicate::SGE, count, word.int(LEAST_CHUNK));
    Some(chunk.close_resuming(count, Wait { first: 0, next: wait }, |_| {}))
}
