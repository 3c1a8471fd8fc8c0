//! The several ways in which LLVM spells one operation.

use crate::llvm::{IntPredicate, Opcode, Value};
use crate::model::{FAR, Poly};

pub fn arithmetic(opcode: Opcode, a: &Poly, b: &Poly) -> Poly {
    match opcode {
        Opcode::Add => a + b,
        Opcode::Sub => a - b,
        _ => a * b,
    }
}

/// The operation of a call that reports overflow, and whether it is signed.
pub fn checked_operation(call: Value) -> Option<(Opcode, bool)> {
    let name = call.intrinsic()?.strip_suffix(".with.overflow")?;
    let opcode = [("add", Opcode::Add), ("sub", Opcode::Sub), ("mul", Opcode::Mul)]
        .into_iter()
        .find(|(suffix, _)| name.ends_with(suffix))?
        .1;
    Some((opcode, name.starts_with('s')))
}

/// Whether `bit` is the lowest bit of what `half` is half of.
pub fn is_odd_bit(bit: Value, half: Value) -> bool {
    let is = |value: Value, opcode| value.opcode() == Some(opcode) && value.operand(1).as_int() == Some(1);
    is(bit, Opcode::And) && is(half, Opcode::LShr) && bit.operand(0) == half.operand(0)
}

/// The `x` of `x < 0 ? -x - 1 : x`, which becomes an exclusive or with its sign.
pub fn complemented_if_negative(xor: Value, bits: u32) -> Option<Value> {
    let is_sign = |sign: Value, of: Value| {
        sign.opcode() == Some(Opcode::AShr)
            && sign.operand(0) == of
            && sign.operand(1).as_int() == Some(i64::from(bits) - 1)
    };
    [0, 1].into_iter().find(|&at| is_sign(xor.operand(1 - at), xor.operand(at))).map(|at| xor.operand(at))
}

pub fn is_remainder_test(comparison: Value) -> bool {
    let left = comparison.operand(0);
    let low_bits =
        || left.operand(1).as_int().is_some_and(|mask| (1..FAR).contains(&mask.into()) && mask & (mask + 1) == 0);
    comparison.predicate() == IntPredicate::NE
        && comparison.operand(1).as_int() == Some(0)
        && (left.opcode() == Some(Opcode::URem) || left.opcode() == Some(Opcode::And) && low_bits())
}

/// A bit with its value, and the bits of which that tells the value too.
pub fn implied_bits(bit: Value, set: bool, depth: usize) -> Vec<(Value, bool)> {
    let parts =
        logical_operation(bit).filter(|&(.., all)| all == set && depth > 0).into_iter().flat_map(|(a, b, _)| [a, b]);
    parts.flat_map(|part| implied_bits(part, set, depth - 1)).chain([(bit, set)]).collect()
}

/// The operands of an "and" (true) or an "or" (false) of two bits.
pub fn logical_operation(value: Value) -> Option<(Value, Value, bool)> {
    match value.opcode()? {
        Opcode::And => Some((value.operand(0), value.operand(1), true)),
        Opcode::Or => Some((value.operand(0), value.operand(1), false)),
        Opcode::Select if value.operand(2).as_int() == Some(0) => Some((value.operand(0), value.operand(1), true)),
        Opcode::Select if value.operand(1).as_int() == Some(-1) => Some((value.operand(0), value.operand(2), false)),
        _ => None,
    }
}

/// Whether a value is a choice among others of which one is negated.
pub fn is_direction(value: Value) -> bool {
    let is_negated = |way: Value| {
        way.as_int().is_some_and(|constant| constant < 0 && way.ty().int_bits() != Some(1))
            || way.opcode() == Some(Opcode::Sub) && way.operand(0).as_int() == Some(0)
    };
    match value.opcode() {
        Some(Opcode::Phi | Opcode::Select) => value.operands().any(is_negated),
        Some(Opcode::SExt) => is_direction(value.operand(0)),
        _ => false,
    }
}
