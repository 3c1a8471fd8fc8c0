//! Calls of the maths library whose code in `errno` becomes a value.

use crate::llvm::{Builder, Function, Value};
use crate::read::folding::forbid;

/// The function behind `errno` in the C libraries of Linux. A program that calls their maths links with it too.
const LOCATION: &str = "__errno_location";

pub fn is_reachable(function: Function) -> bool {
    let (triple, ty) = (function.triple(), function.pointer_type().function(&[]));
    ["linux-gnu", "linux-musl"].iter().any(|system| triple.contains(system))
        && function.sibling(LOCATION).is_none_or(|known| known.is_declared_as(ty))
}

/// The address of the thread's `errno`.
pub fn address(builder: &Builder) -> Value {
    let (function, ty) = (builder.function, builder.function.pointer_type().function(&[]));
    let location = function.sibling(LOCATION).unwrap_or_else(|| function.declare(LOCATION, ty));
    let call = builder.call(ty, location.as_value(), &[]);
    function.mark_pure(call);
    call
}

/// Spells out a call of [`crate::read::TAKES_CODE`], whose operands are arguments, a function, and itself.
pub fn call_for_code(builder: &Builder, errno: Value, like: Value, operands: &[Value]) -> Value {
    let [arguments @ .., callee, _] = operands else { panic!("a call without a function") };
    let int = builder.function.int_type(32);
    let before = builder.load_volatile(int, errno);
    builder.store_volatile(int.zero(), errno);
    let result = forbid(builder.call_like(*callee, arguments));
    let code = builder.load_volatile(int, errno);
    builder.store_volatile(before, errno);
    builder.with_field(builder.with_field(like.ty().poison(), 0, result), 1, code)
}
