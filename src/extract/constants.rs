//! Finds the calls whose inlining would show LLVM a constant that changes bits.
//!
//! LLVM turns `pow(8, x)` into `exp2(3 * x)`, and folds a contraction of constants as if it were fused. A helper that
//! was left as a call never sees its caller's constants, and so its copy must not either.

use super::helpers::is_on_cycle;
use crate::llvm::{Block, Function, Opcode, Value};
use crate::read::is_expensive;
use rustc_hash::FxHashMap as HashMap;

/// Whether `body`, in place of `call`, would get such a constant or give one to the caller.
pub fn would_show(call: Value, body: Function) -> bool {
    let is_fixed = |value: Value| is_fixed(value, call, body, &mut HashMap::default());
    body.blocks().flat_map(Block::instructions).any(|it| {
        let arguments = || it.operands().take(it.operand_count() - 1).filter(|argument| !argument.ty().is_pointer());
        let has_floats = || it.ty().lane().is_float() || arguments().any(|argument| argument.ty().lane().is_float());
        match (it.opcode(), it.intrinsic()) {
            (Some(Opcode::Return), _) => it.operands().any(|result| is_one_float(result) && is_fixed(result)),
            (_, Some("fmuladd")) => arguments().take(2).all(is_fixed) && !arguments().take(2).all(Value::is_constant),
            (Some(Opcode::Call), name) if (name.is_none() || is_expensive(it)) && has_floats() => {
                arguments().any(|argument| !argument.is_constant() && is_fixed(argument))
            }
            _ => false,
        }
    })
}

/// A result that is constant only on some ways, such as an empty sum, stays unknown to the caller.
fn is_one_float(value: Value) -> bool {
    value.ty().lane().is_float() && value.opcode() != Some(Opcode::Phi)
}

/// Whether a value of `body` may become a constant. A counter may, once its loop is unrolled.
fn is_fixed(value: Value, call: Value, body: Function, known: &mut HashMap<Value, bool>) -> bool {
    let given = |value: Value| body.parameters().position(|it| it == value).map_or(value, |at| call.operand(at));
    if value.opcode().is_none() {
        return given(value).is_constant();
    } else if let Some(&is_fixed) = known.get(&value) {
        return is_fixed;
    }
    known.insert(value, false);
    let mut operands = value.operands();
    let is_fixed = match value.opcode() {
        Some(Opcode::Load) => {
            let mut offsets = steps(value.operand(0)).filter(|it| it.is_gep()).flat_map(|it| it.operands().skip(1));
            may_hold_constant(base(given(base(value.operand(0)))), value)
                && offsets.all(|offset| is_fixed(offset, call, body, known))
        }
        Some(Opcode::Phi) if value.ty().int_bits().is_none() && value.block().is_some_and(is_on_cycle) => false,
        Some(Opcode::Phi | Opcode::Select) => operands.any(|operand| is_fixed(operand, call, body, known)),
        _ => operands.all(|operand| is_fixed(operand, call, body, known)),
    };
    known.insert(value, is_fixed);
    is_fixed
}

/// A pointer, and those that it is an offset from.
fn steps(pointer: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(pointer), |it| it.is_gep().then(|| it.operand(0)))
}

fn base(pointer: Value) -> Value {
    steps(pointer).last().unwrap_or(pointer)
}

/// Whether LLVM may know what a load finds in an object: a constant global, or a stack slot that gets a constant.
fn may_hold_constant(object: Value, load: Value) -> bool {
    if object.is_constant() {
        return object.is_constant_global();
    }
    object.users().any(|user| match user.opcode() {
        Some(Opcode::GetElementPtr) => may_hold_constant(user, load),
        Some(Opcode::Store) => user.operand(0).is_constant() && user.operand(0).ty().lane() == load.ty().lane(),
        _ => user.intrinsic() == Some("memcpy") && user.operand(1).is_constant(),
    })
}
