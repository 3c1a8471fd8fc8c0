//! A loop over columns that cannot be reordered, say because it builds a table of weights for each, around a plain walk
//! down the column. Each walk is put off into a queue, with a copy of its table, and the walks of the queue then go down
//! the rows together, a band at a time. `queue` builds that, and this file shows when it keeps the behaviour:
//!
//! - Tests at the place of a walk show that it takes no side exit.
//! - What the walks of one queue write lies in one row for each iteration, and apart from their other operands. So two of
//!   them meet only in the same iteration, where they keep their order.
//! - The queue is emptied ahead of all code that could tell: a call, a way out, an access that may touch an operand.

use super::arrays::{is_access, pointer_of};
use super::pointers::are_apart;
use super::proof::{self, Premises, Proof, Span};
use super::{stretch, twin};
use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::model::{Access, LoopId, Poly, Statement, Symbol, Var, extend_unique, unique};
use crate::read::{self, Reading, is_obstacle, is_upkeep, survey};
use crate::solver::domain::Budget;
use itertools::Itertools;

/// A walk pays from this many rows of this pitch on, and only while it takes little from each row.
const LEAST_ROWS: i128 = 512;
const LEAST_PITCH: i128 = 1024;
const MOST_WIDTH: i128 = 512;
/// Such a pitch is the product of a step and an element's size, so one of them is this large.
const LARGE_FACTOR: i64 = LEAST_PITCH.isqrt() as i64;
/// One with a loop inside, whose length changes with each record, pays only beyond what the TLB covers.
const LEAST_BYTES_OF_NEST: i128 = 4 << 20;
/// The bytes of a table, and the values that a walk takes from its column.
const MOST_TABLE: i128 = 256;
const MOST_VALUES: usize = 16;
/// Each place that empties the queue has a clone of the walk.
const MOST_PLACES: usize = 3;
const MOST_INSTRUCTIONS: usize = 300;
const ROOT: LoopId = LoopId(0);

/// What one walk touches behind a base pointer.
pub struct Operand {
    pub span: Span,
    /// Of one that is written: the pitch times the rows, which all walks of a queue must span no more than.
    pub most_bytes: Option<Poly>,
}

pub struct Deferral {
    pub columns: Loop,
    /// Of the walk.
    pub reading: Reading,
    pub premises: Premises,
    pub rows: Poly,
    pub least_rows: i128,
    /// What the walk uses of the values of its column.
    pub values: Vec<Value>,
    pub tables: Vec<Span>,
    pub operands: Vec<Operand>,
    /// The pairs of them that must be tested to lie apart.
    pub apart: Vec<[usize; 2]>,
    /// The edges within the columns, and those out of them, that need an empty queue.
    pub places: Vec<(Block, Block)>,
    pub exits: Vec<(Block, Block)>,
}

fn instructions(natural: Loop) -> impl Iterator<Item = Value> {
    natural.blocks().into_iter().flat_map(Block::instructions)
}

/// What it takes to put off the runs of `walk`.
pub fn find(walk: Loop, host: &Host, force: bool) -> Option<Deferral> {
    let (columns, latch) = walk.parent().zip(walk.latch())?;
    let is_plain = |it: Value| !is_obstacle(it) && !is_upkeep(it) && it.callee().is_none_or(|_| is_pure(it));
    let exit = walk.exits().into_iter().filter(|&(_, to)| columns.contains(to)).exactly_one().ok()?;
    let values = instructions(walk).filter(|it| it.block() != Some(walk.header()) || it.opcode() != Some(Opcode::Phi));
    let values = values.flat_map(Value::operands).chain(walk.header().phis().map(|phi| phi.incoming_from(latch)));
    let values = unique(values.filter(|&it| columns.defines(it) && !walk.defines(it)));
    let fits_slot = |it: Value| it.ty().is_storable() && host.function.store_size(it.ty()) <= 8;
    (exit.0 == latch
        && exit.1.phis().next().is_none()
        && (1..=MOST_VALUES).contains(&values.len())
        && values.iter().copied().chain(walk.header().phis()).all(fits_slot)
        && walk.header().phis().count() <= MOST_VALUES
        && instructions(walk).count() <= MOST_INSTRUCTIONS
        && instructions(walk).all(is_plain)
        && instructions(walk).any(|it| it.opcode() == Some(Opcode::Store))
        && may_go_far(walk, host)
        && [walk, columns]
            .iter()
            .all(|it| it.preheader().is_some_and(|block| block.terminator().opcode() == Some(Opcode::Br)))
        && columns.has_dedicated_exits()
        && !columns.exits().is_empty()
        && twin::has_plain_exits(walk)
        && stretch::can_clone(columns, host)
        && !survey::has_property(columns, host, survey::DONE))
    .then_some(())?;

    let reading = read::up_to_obstacle(walk, host, 0);
    let (nest, symbols, budget) = (&reading.nest, &reading.nest.symbols, Budget::default());
    (reading.obstacle.is_none() && proof::is_complete(&reading) && reading.origin.counted_exits[0] == exit)
        .then_some(())?;
    let is_fixed = |poly: &Poly| {
        symbols.parts(poly).into_iter().all(|var| match *symbols.get(var) {
            Symbol::Parameter { value, .. } => !columns.defines(reading.origin.value(value)),
            ref symbol => matches!(symbol, Symbol::Min(..) | Symbol::Max(..) | Symbol::Div(..)),
        })
    };
    let (counted, row) = (nest.at(ROOT), symbols.counter(ROOT));
    (counted.never_empty && is_fixed(&counted.first) && is_fixed(&counted.last)).then_some(())?;
    let mut proof = Proof::new(nest, &budget, |_| true)?;
    let rows = proof.result(&counted.last - &counted.first + 1);
    let least_rows = if force { 1 } else { LEAST_ROWS };
    proof.require(&rows - least_rows)?;

    // Each access of the program must be in the model, or it would go unchecked.
    let accesses = nest.statements().flat_map(Statement::accesses).collect_vec();
    let is_modelled = |it: Value| accesses.iter().any(|access| reading.origin.value(access.source) == it);
    instructions(walk).filter(|it| is_access(*it)).all(is_modelled).then_some(())?;
    let pointer = |base: Var| proof::parameter(base, &reading);
    let written = unique(accesses.iter().filter(|access| access.write).map(|access| access.address.base));
    let is_apart = |a: Var, b: Var| {
        let is_apart = |a, b| !columns.defines(a) && are_apart(a, b, columns, host);
        pointer(a).zip(pointer(b)).is_some_and(|(a, b)| is_apart(a, b) || is_apart(b, a))
    };
    let (mut tables, mut operands, mut is_far) = (Vec::new(), Vec::new(), false);
    for base in unique(accesses.iter().map(|access| access.address.base)) {
        let ours = || accesses.iter().filter(|access| access.address.base == base);
        let pitch = ours().map(|access| Some(access.address.offset.linear_in(row)?.0)).all_equal_value().ok()??;
        let in_row = |access: &Access| &access.address.offset - &pitch * row;
        (is_fixed(&pitch) && ours().all(|access| !symbols.loops(&in_row(access)).contains(ROOT))).then_some(())?;
        let (Span { start, end, .. }, is_written) = (proof.span_of(base, in_row)?, written.contains(&base));
        let is_table = pitch.is_zero() && !is_written && written.iter().all(|&other| is_apart(base, other));
        if is_table && proof.reaches_both_ends(base) {
            pointer(base).and(proof.require(&start - &end + MOST_TABLE))?;
            proof.require(&end - &start)?;
            tables.push(Span { base, start, end });
            continue;
        }
        let is_near = pitch.as_constant().is_some_and(|bytes| bytes < LEAST_PITCH);
        is_far |= !is_near;
        proof.require(&pitch - if is_near || force { 0 } else { LEAST_PITCH })?;
        proof.require(&start - &end + MOST_WIDTH)?;
        proof.require(if is_written { &start - &end + &pitch } else { Poly::ZERO })?;
        let [start, end] = [start + &pitch * &counted.first, end + &pitch * &counted.last].map(|it| proof.result(it));
        let most_bytes = is_written.then(|| proof.result(&pitch * &rows));
        (pointer(base).is_some_and(|it| !columns.defines(it)) && !(is_written && pitch.is_zero())).then_some(())?;
        operands.push(Operand { span: Span { base, start, end }, most_bytes });
    }
    is_far.then_some(())?;
    let bytes = operands.iter().fold(Poly::ZERO, |sum, operand| sum + &operand.span.end - &operand.span.start);
    proof.require(bytes - if force || walk.children().is_empty() { 0 } else { LEAST_BYTES_OF_NEST })?;
    let may_meet = |a: &Operand, b: &Operand| {
        a.most_bytes.as_ref().or(b.most_bytes.as_ref()).is_some() && !is_apart(a.span.base, b.span.base)
    };
    let apart =
        (0..operands.len()).array_combinations().filter(|&[a, b]| may_meet(&operands[a], &operands[b])).collect();

    let could_tell = |other: Value| {
        let touches = |at: Value, writes: bool| {
            let mut open = operands.iter().filter(|operand| writes || operand.most_bytes.is_some());
            let is_apart = |base| are_apart(base, at, columns, host);
            open.any(|operand| !pointer(operand.span.base).is_some_and(is_apart))
        };
        match other.opcode() {
            _ if other.is_atomic_or_volatile() => true,
            Some(Opcode::Load | Opcode::Store) => touches(pointer_of(other), other.opcode() == Some(Opcode::Store)),
            Some(Opcode::Call) if is_pure(other) || other.intrinsic() == Some("stacksave") => false,
            Some(Opcode::Call) if other.intrinsic() == Some("stackrestore") => !columns.defines(other.operand(0)),
            Some(Opcode::Call) if other.call_facts().only_errno && other.call_facts().always_returns => {
                instructions(walk).any(|access| is_access(access) && host.may_write_at(other, access))
            }
            Some(Opcode::Call) if is_upkeep(other) || other.intrinsic().is_some_and(|name| name.starts_with("mem")) => {
                let mut pointers = other.operands().filter(|it| it.ty().is_pointer() && Some(*it) != other.callee());
                pointers.any(|at| touches(at, true))
            }
            _ => is_obstacle(other),
        }
    };
    let (places, exits) = edges(columns, walk, host, &could_tell)?;
    let premises =
        proof.finish().filter(|_| survey::irreducible_block(host, |block| !columns.contains(block)).is_none())?;
    Some(Deferral { columns, premises, rows, least_rows, values, tables, operands, apart, places, exits, reading })
}

/// Spares reading a walk whose addresses have no large factor or step in them.
fn may_go_far(walk: Loop, host: &Host) -> bool {
    let is_small = |value: Value, most: i64| value.as_int().is_some_and(|constant| constant < most);
    let is_step = |value: Value| value.users().any(|user| user.opcode() == Some(Opcode::Phi));
    let is_large = |value: Value| match value.opcode() {
        Some(Opcode::Mul) => !is_small(value.operand(1), LARGE_FACTOR),
        Some(Opcode::Shl) => !is_small(value.operand(1), LARGE_FACTOR.ilog2().into()),
        Some(Opcode::Add | Opcode::Sub) => is_step(value) && !is_small(value.operand(1), LARGE_FACTOR),
        Some(Opcode::GetElementPtr) => host.gep_offset(value).is_none_or(|(bytes, indices)| {
            indices.iter().any(|&(_, scale)| scale >= LARGE_FACTOR)
                || is_step(value) && (bytes >= LARGE_FACTOR || !indices.is_empty())
        }),
        _ => false,
    };
    let (mut sources, mut next) = (unique(instructions(walk).filter(|it| is_access(*it)).map(pointer_of)), 0);
    while let Some(&value) = sources.get(next) {
        if walk.defines(value) && value.opcode() != Some(Opcode::Load) {
            extend_unique(&mut sources, value.operands());
        }
        next += 1;
    }
    sources.into_iter().any(|value| walk.defines(value) && is_large(value))
}

fn is_pure(call: Value) -> bool {
    let facts = call.call_facts();
    facts.no_memory && facts.always_returns
        || matches!(call.intrinsic(), Some("assume" | "experimental.noalias.scope.decl"))
}

type Edges = Vec<(Block, Block)>;

/// The ways into code that could tell, and the other ways out. Fails if each column has to take one.
fn edges(columns: Loop, walk: Loop, host: &Host, could_tell: &dyn Fn(Value) -> bool) -> Option<(Edges, Edges)> {
    let others = columns.blocks().into_iter().filter(|&block| !walk.contains(block)).collect_vec();
    let mut telling = others.iter().copied().filter(|block| block.instructions().any(could_tell)).collect_vec();
    // A loop that always tells needs one place in front of it.
    for inner in columns.tree().into_iter().skip(1).rev().filter(|inner| !walk.contains(inner.header())) {
        let latch = inner.latch()?;
        if telling.iter().any(|&block| inner.contains(block) && host.dominates(block, latch)) {
            telling.extend(inner.blocks());
        }
    }
    let (entry, behind, latch) =
        (walk.preheader()?, walk.exits().into_iter().find(|exit| columns.contains(exit.1))?.1, columns.latch()?);
    let is_sure = |&block: &Block| [entry, latch].iter().any(|&later| host.dominates(block, later)) || block == behind;
    let quiet = others.into_iter().filter(|block| !telling.contains(block));
    let edges = quiet.flat_map(|from| from.successors().into_iter().map(move |to| (from, to)));
    let (places, exits): (Vec<_>, Vec<_>) = edges
        .filter(|&(_, to)| telling.contains(&to) || !columns.contains(to))
        .partition(|&(_, to)| columns.contains(to));
    let is_plain = |&(from, _): &(Block, Block)| {
        from.terminator().opcode() == Some(Opcode::Br) && from.successors().into_iter().all_unique()
    };
    (!telling.iter().any(is_sure) && places.len() <= MOST_PLACES && places.iter().chain(&exits).all(is_plain))
        .then_some((places, exits))
}
