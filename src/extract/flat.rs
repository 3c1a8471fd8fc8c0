//! One loop that stands for two: it divides its counter by the length of a row, or it keeps a column that wraps round.
//!
//! From the start of a row on, all whole rows run as a chunk with two loops. There the quotient and the remainder, or
//! the row and the column, follow from the two counters. What is left of a row at the end goes back to the original.

use super::chunk::{self, Chunk, Chunked};
use super::counting::{Counter, number, widened};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};

use itertools::Itertools;

enum Flat {
    /// Quotients and remainders of a counter that goes up by one.
    Divided {
        dividend: Counter,
        parts: Vec<Value>,
    },
    Wrapping(Wrapping),
}

/// `column = if column + 1 == length { 0 } else { column + 1 }`, or `if column == length { column = 0 }` ahead of the
/// work and `column += 1` behind it.
struct Wrapping {
    column: Value,
    wrapped: Value,
    is_early: bool,
    /// The phis that move only where the column wraps, each with its next value and its step.
    rows: Vec<(Value, Value, i64)>,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    find(natural, host).is_some() && chunk::countdown(natural, host).is_some()
}

/// With the length of a row.
fn find(natural: Loop, host: &Host) -> Option<(Flat, Value)> {
    let latch = natural.latch()?;
    natural.header().phis().find_map(|phi| wrapping(phi, natural, latch)).or_else(|| divided(natural, host))
}

fn divided(natural: Loop, host: &Host) -> Option<(Flat, Value)> {
    let is_quotient = |part: &Value| matches!(part.opcode(), Some(Opcode::UDiv | Opcode::SDiv));
    let is_part = |part: &Value| is_quotient(part) || matches!(part.opcode(), Some(Opcode::URem | Opcode::SRem));
    // Inner loops would be searched once for each loop around them, and LLVM moves such divisions out of them.
    let blocks = natural.blocks().into_iter().filter(|&block| host.loop_of(block) == Some(natural));
    let parts: Vec<_> = blocks.flat_map(Block::instructions).filter(is_part).collect();
    let operands = |part: Value| {
        let dividend = Counter::of(part.operand(0), natural, host).filter(|counter| counter.step == 1)?;
        (!natural.defines(part.operand(1))).then(|| (dividend, part.operand(1)))
    };
    // `at / n * n` has become `at - at % n`. A remainder alone is the index of a ring.
    let finds_row = |part: &Value| {
        is_quotient(part)
            || part.users().any(|user| user.opcode() == Some(Opcode::Sub) && user.operand(0) == part.operand(0))
    };
    let (dividend, length) = parts.iter().copied().filter(finds_row).find_map(operands)?;
    let parts = parts.into_iter().filter(|&part| operands(part) == Some((dividend, length))).collect();
    Some((Flat::Divided { dividend, parts }, length))
}

fn is_successor(value: Value, of: Value) -> bool {
    value.opcode() == Some(Opcode::Add) && value.operand(0) == of && value.operand(1).as_int() == Some(1)
}

fn wrapping(column: Value, natural: Loop, latch: Block) -> Option<(Flat, Value)> {
    let next = column.incoming_from(latch);
    let is_early = next.opcode() == Some(Opcode::Add) && is_successor(next, next.operand(0));
    let wrapped =
        Some(if is_early { next.operand(0) } else { next }).filter(|it| it.opcode() == Some(Opcode::Select))?;
    let (test, wraps_if) = (wrapped.operand(0), wrapped.operand(1).as_int() == Some(0));
    let [zero, kept] = if wraps_if { [1, 2] } else { [2, 1] }.map(|at| wrapped.operand(at));
    let relation = test.relation().filter(|_| test.operands().contains(&kept))?;
    let swapped = test.operand(1) == kept;
    let (wraps, length) = (relation.swapped_if(swapped).negated_if(!wraps_if), test.operand((!swapped).into()));
    let is_column = zero.as_int() == Some(0) && if is_early { kept == column } else { is_successor(kept, column) };
    (is_column && wraps.equal && !wraps.less && !natural.defines(length)).then_some(())?;

    let row = |phi: Value| {
        let next = phi.incoming_from(latch);
        let step = match next.opcode()? {
            Opcode::Add => next.operands().filter(|&other| other != phi).exactly_one().ok().and_then(|bit| {
                let is_test = bit.opcode() == Some(Opcode::ZExt) && {
                    let other = bit.operand(0);
                    let is_twin = other.opcode() == test.opcode() && other.operands().eq(test.operands());
                    let twin = other.relation().filter(|_| is_twin).map(|it| it.swapped_if(swapped));
                    twin.is_some_and(|twin| twin.equal && !twin.less)
                };
                is_test.then_some(1)
            })?,
            Opcode::Select if next.operand(0) == test => {
                let [moved, same] = if wraps_if { [1, 2] } else { [2, 1] }.map(|at| next.operand(at));
                let is_step = same == phi && moved.opcode() == Some(Opcode::Add) && moved.operand(0) == phi;
                is_step.then(|| moved.operand(1).as_int())??
            }
            _ => return None,
        };
        Some((phi, next, step))
    };
    let rows: Vec<_> = natural.header().phis().filter_map(row).collect();
    (!rows.is_empty()).then_some((Flat::Wrapping(Wrapping { column, wrapped, is_early, rows }), length))
}

pub fn unflatten(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let ((flat, length), latch) = find(natural, host).zip(natural.latch())?;
    let (ty, bits) = (length.ty(), length.ty().int_bits().filter(|bits| (8..=64).contains(bits))?);
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let (unfrozen, length) = (length, number(length, builder));
    let columns = widened(length, builder);
    // Signed and unsigned operations agree from here on.
    chunk.require(IntPredicate::SGT, length, ty.int(1));
    chunk.require(IntPredicate::UGE, chunk.left, columns);
    let at_row = |row: Value, first: Value, step: i64| {
        let row = builder.resize(row, first.ty());
        builder.binary(Opcode::Add, first, builder.binary(Opcode::Mul, row, first.ty().int(step)))
    };
    Some(match flat {
        Flat::Divided { dividend, parts } => {
            let next = dividend.phi.incoming_from(latch);
            let start = dividend.now(chunk.now(dividend.phi), builder);
            chunk.require(IntPredicate::SGE, start, ty.zero());
            chunk.wait_for(IntPredicate::EQ, builder.binary(Opcode::URem, start, length), ty.zero());
            let unwrapped = widened(builder.binary(Opcode::Sub, ty.int(i64::MAX >> (64 - bits)), start), builder);
            let count = builder.intrinsic("umin", &[columns.ty()], &[chunk.left, unwrapped]);
            chunk.require(IntPredicate::UGE, count, columns);
            let first = builder.binary(Opcode::UDiv, start, length);
            chunk.close(Some(builder.binary(Opcode::UDiv, count, columns)), columns, |body| {
                let (row, column) = (at_row(body.row, first, 1), builder.resize(body.column, ty));
                // What is computed from the dividend, such as `dividend - row * length`, then cancels in the reader.
                let whole = builder.binary(Opcode::Add, builder.binary(Opcode::Mul, row, length), column);
                for value in parts.iter().map(|part| body.clone_of(part.operand(0))).collect_vec() {
                    let counts_on = |user: &Value| user.opcode() == Some(Opcode::Phi) || *user == body.clone_of(next);
                    let users = value.users().filter(|user| !counts_on(user)).collect_vec();
                    users.into_iter().for_each(|user| user.replace_operand(value, whole));
                }
                body.replace_invariant(unfrozen, length);
                let quotient = |part: Value| matches!(part.opcode(), Some(Opcode::UDiv | Opcode::SDiv));
                for part in parts {
                    body.clone_of(part).replace_uses(if quotient(part) { row } else { column });
                }
            })
        }
        Flat::Wrapping(Wrapping { column, wrapped, is_early, rows }) => {
            let start = number(chunk.now(column), builder);
            let is_full = builder.compare(IntPredicate::EQ, start, length);
            let start = if is_early { builder.select(is_full, ty.zero(), start) } else { start };
            chunk.wait_for(IntPredicate::EQ, start, ty.zero());
            let first_row = |&(phi, _, step): &(Value, Value, i64)| {
                let now = chunk.now(phi);
                let moved = builder.binary(Opcode::Add, now, now.ty().int(step));
                if is_early { builder.select(is_full, moved, now) } else { now }
            };
            let firsts: Vec<_> = rows.iter().map(first_row).collect();
            let count = builder.binary(Opcode::UDiv, chunk.left, columns);
            chunk.ends_with(column, if is_early { length } else { ty.zero() });
            let moves = builder.binary(Opcode::Sub, count, count.ty().int(is_early.into()));
            for (&(phi, _, step), &first) in rows.iter().zip(&firsts) {
                chunk.ends_with(phi, at_row(moves, first, step));
            }
            chunk.close(Some(count), columns, |body| {
                body.replace_invariant(unfrozen, length);
                body.clone_of(if is_early { wrapped } else { column }).replace_uses(builder.resize(body.column, ty));
                for (&(phi, next, step), first) in rows.iter().zip(firsts) {
                    body.clone_of(if is_early { next } else { phi }).replace_uses(at_row(body.row, first, step));
                }
            })
        }
    })
}
