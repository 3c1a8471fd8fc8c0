//! Operands with which an operation does no harm where its condition fails.
//!
//! Vector code runs an operation in all lanes, and LLVM takes floating-point arithmetic to have no effects. But a
//! division can trap, and any floating-point operation can raise a flag, or a signal if the program has asked for that.
//! Everything here works on scalars and on vectors alike.

use crate::llvm::{Builder, IntPredicate, Opcode, Type, Value};
use crate::read::is_root;

/// The widest floating-point type that a vector unit has.
pub const WIDEST_FLOAT: u32 = 64;

/// What an operation needs in the lanes that do not count.
#[derive(Clone, Copy, PartialEq)]
enum Filler {
    /// A quiet NaN, which passes through arithmetic without a flag.
    NotANumber,
    /// Comparisons and conversions to integers do raise a flag for a NaN.
    Zero,
}

fn filler(operation: Value) -> Option<Filler> {
    use Opcode::*;
    let is_float = |value: Value| value.ty().lane().float_bits().is_some();
    match operation.opcode()? {
        FAdd | FSub | FMul | FDiv | FRem | FPExt | FPTrunc => Some(Filler::NotANumber),
        FCmp | FPToSI | FPToUI => Some(Filler::Zero),
        SIToFP | UIToFP => {
            // Each format's significand holds an integer of half its width.
            let is_exact = operation.operand(0).ty().lane().int_bits()? <= operation.ty().lane().float_bits()? / 2;
            (!is_exact).then_some(Filler::Zero)
        }
        Call if operation.operands().any(is_float) => match operation.intrinsic() {
            Some("fabs" | "copysign" | "is.fpclass" | "arithmetic.fence") => None,
            Some("fma" | "fmuladd") => Some(Filler::NotANumber),
            _ if is_root(operation) => Some(Filler::NotANumber),
            Some(name)
                if ["min", "max", "floor", "ceil", "trunc", "round", "int"].iter().any(|part| name.contains(part)) =>
            {
                Some(Filler::Zero)
            }
            _ if operation.is_speculatable() => {
                Some(if is_float(operation) { Filler::NotANumber } else { Filler::Zero })
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether an instruction may raise a floating-point flag, so that it needs a [`Mask`] under a condition.
pub fn may_raise_flag(operation: Value) -> bool {
    filler(operation).is_some()
}

/// Whether an instruction is an integer division or remainder that some operands make trap.
pub fn may_trap(operation: Value) -> bool {
    use Opcode::*;
    matches!(operation.opcode(), Some(UDiv | SDiv | URem | SRem)) && !operation.is_speculatable()
}

/// The operands of a division, with a divisor of one wherever it would trap. That never happens where it counts, since
/// the original divides there too. The condition has no part in it, so an invariant quotient stays invariant.
pub fn safe_division(builder: &Builder, division: Value, operands: &[Value]) -> Vec<Value> {
    let (ty, is_signed) = (operands[1].ty(), matches!(division.opcode(), Some(Opcode::SDiv | Opcode::SRem)));
    let (dividend, divisor) = (builder.freeze(operands[0]), builder.freeze(operands[1]));
    let constant = |value: i64| builder.spread(ty.lane().int(value), ty);
    let mut traps = builder.compare(IntPredicate::EQ, divisor, constant(0));
    if is_signed {
        let top_bit = constant(ty.lane().int_bits().map_or(0, |bits| i64::from(bits) - 1));
        let is_least = builder.compare(IntPredicate::EQ, dividend, builder.binary(Opcode::Shl, constant(1), top_bit));
        let overflows = builder.binary(Opcode::And, is_least, builder.compare(IntPredicate::EQ, divisor, constant(-1)));
        traps = builder.binary(Opcode::Or, traps, overflows);
    }
    vec![dividend, builder.select(traps, constant(1), divisor)]
}

/// One condition, for the operations that run under it. Each must be built where the earlier ones are visible.
pub struct Mask<'a> {
    builder: &'a Builder,
    condition: Value,
    zero: Value,
    /// For each integer type so far, all ones where the condition fails.
    failing: Vec<Value>,
    /// Values that are NaN where the condition fails.
    quiet: Vec<Value>,
}

impl<'a> Mask<'a> {
    /// The condition is one bit, or one for each lane. `zero` is an integer zero from [`Builder::hidden`], made ahead
    /// of the loops. Without it LLVM would see a select, move the operation into it, and so undo the masking.
    pub fn new(builder: &'a Builder, condition: Value, zero: Value) -> Self {
        Self { builder, condition, zero, failing: Vec::new(), quiet: Vec::new() }
    }

    /// The operands for a copy of `operation` that runs also where the condition fails. Elsewhere they are the same.
    pub fn harmless(&mut self, operation: Value, operands: &[Value]) -> Vec<Value> {
        if may_trap(operation) {
            return safe_division(self.builder, operation, operands);
        }
        let Some(filler) = filler(operation) else { return operands.to_vec() };
        let takes_integer = matches!(operation.opcode(), Some(Opcode::SIToFP | Opcode::UIToFP));
        let mask = |&operand: &Value| {
            let lane = operand.ty().lane();
            let bits = if takes_integer { lane.int_bits() } else { lane.float_bits() };
            let is_calm = operand.is_constant() || filler == Filler::NotANumber && self.is_quiet(operand);
            bits.filter(|&bits| bits <= WIDEST_FLOAT && !is_calm)
                .map_or(operand, |bits| self.fill(operand, bits, filler))
        };
        operands.iter().map(mask).collect()
    }

    /// The condition, for a branch around `operation`. Behind a branch on the condition itself LLVM would fold the mask
    /// away, and might then move the operation out of the branch.
    pub fn gate(&mut self, operation: Value) -> Value {
        let lane = operation.operand(0).ty().lane();
        let bits = lane.float_bits().or(lane.int_bits()).map_or(WIDEST_FLOAT, |bits| bits.min(WIDEST_FLOAT));
        let failing = self.failing(self.condition.ty().with_lane(self.builder.function.int_type(bits)));
        self.builder.compare(IntPredicate::SGE, failing, failing.ty().zero())
    }

    fn is_quiet(&mut self, value: Value) -> bool {
        let passes_nan = filler(value) == Some(Filler::NotANumber)
            && matches!(value.intrinsic(), None | Some("fma" | "fmuladd" | "sqrt"));
        let is_quiet =
            self.quiet.contains(&value) || passes_nan && value.operands().any(|operand| self.quiet.contains(&operand));
        self.quiet.extend(is_quiet.then_some(value));
        is_quiet
    }

    fn fill(&mut self, value: Value, bits: u32, filler: Filler) -> Value {
        let (builder, shape) = (self.builder, self.condition.ty());
        let value = if shape.is_vector() { builder.spread(value, shape.with_lane(value.ty().lane())) } else { value };
        let ty = value.ty().with_lane(builder.function.int_type(bits));
        let (number, failing) = (builder.cast(Opcode::BitCast, value, ty), self.failing(ty));
        let filled = match filler {
            Filler::NotANumber => builder.binary(Opcode::Or, number, failing),
            Filler::Zero => builder.binary(Opcode::And, number, builder.not(failing)),
        };
        let filled = builder.cast(Opcode::BitCast, filled, value.ty());
        self.quiet.extend((filler == Filler::NotANumber).then_some(filled));
        filled
    }

    fn failing(&mut self, ty: Type) -> Value {
        let builder = self.builder;
        self.failing.iter().copied().find(|known| known.ty() == ty).unwrap_or_else(|| {
            let holding = builder.cast(Opcode::SExt, self.condition, self.condition.ty().with_lane(ty.lane()));
            let ones = builder.spread(builder.not(builder.resize(self.zero, ty.lane())), ty);
            let failing = builder.binary(Opcode::Xor, builder.spread(holding, ty), ones);
            self.failing.push(failing);
            failing
        })
    }
}
