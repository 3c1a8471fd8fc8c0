//! One loop that stands for two: it divides its counter by the length of a row, or it keeps a column that wraps round.
//!
//! From the start of a row on, all whole rows run as a chunk with two loops. There the quotient and the remainder, or
//! the row and the column, follow from the two counters. What is left of a row at the end goes back to the original.

use super::chunk::{self, Chunk, Chunked};
use super::counting::{Counter, number, widened};
use super::wrapping::Wrapping;
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Value};
use itertools::Itertools;

/// Quotients and remainders of a counter that goes up by one.
struct Divided {
    dividend: Counter,
    length: Value,
    parts: Vec<Value>,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    Wrapping::find(natural, host).is_some()
        || divided(natural, host).is_some() && chunk::countdown(natural, host).is_some()
}

fn divided(natural: Loop, host: &Host) -> Option<Divided> {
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
    Some(Divided { dividend, length, parts })
}

pub fn unflatten(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    if let Some(wrapping) = Wrapping::find(natural, host) {
        return wrapping.unflatten(builder, hand_back);
    }
    let (Divided { dividend, length, parts }, latch) = divided(natural, host).zip(natural.latch())?;
    let (ty, bits) = (length.ty(), length.ty().int_bits().filter(|bits| (8..=64).contains(bits))?);
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let (unfrozen, length) = (length, number(length, builder));
    let columns = widened(length, builder);
    // Signed and unsigned operations agree from here on.
    chunk.require(IntPredicate::SGT, length, ty.int(1));
    chunk.require(IntPredicate::UGE, chunk.left, columns);
    let next = dividend.phi.incoming_from(latch);
    let start = dividend.now(chunk.now(dividend.phi), builder);
    chunk.require(IntPredicate::SGE, start, ty.zero());
    chunk.wait_for(IntPredicate::EQ, builder.binary(Opcode::URem, start, length), ty.zero());
    let unwrapped = widened(builder.binary(Opcode::Sub, ty.int(i64::MAX >> (64 - bits)), start), builder);
    let count = builder.intrinsic("umin", &[columns.ty()], &[chunk.left, unwrapped]);
    chunk.require(IntPredicate::UGE, count, columns);
    let first = builder.binary(Opcode::UDiv, start, length);
    Some(chunk.close(Some(builder.binary(Opcode::UDiv, count, columns)), columns, |body| {
        let row = builder.binary(Opcode::Add, first, builder.resize(body.row, ty));
        let column = builder.resize(body.column, ty);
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
    }))
}
