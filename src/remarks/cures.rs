//! What the user can do about an obstacle, where that depends on the instruction and on the language.

use super::nouns::Callee;
use super::places::Language;
use crate::llvm::{Block, Opcode, Value};
use crate::symbols::source_name;

/// How a sentence about the call goes on, and the cure.
pub fn call(call: Value, language: Language) -> (&'static str, Option<&'static str>) {
    const EFFECTS: &str = "may have effects whose order matters";
    match (Callee::of(call), language) {
        (Callee::Allocates(_) | Callee::Frees(_), _) => (
            "is an effect whose order matters",
            Some("allocate the full size once in front of the nest, and write to it by index"),
        ),
        (Callee::InputOutput, _) => {
            ("must stay in its order", Some("compute into an array, and do the input or output in a loop of its own"))
        }
        (Callee::VariableLengthArray, _) => ("is made anew in each iteration", Some(DECLARE_OUTSIDE)),
        (Callee::Assembly | Callee::BuiltIn(_), _) => (EFFECTS, Some("move it out of the nest")),
        (Callee::Indirect, Language::Rust) => (
            EFFECTS,
            Some("take a generic parameter in place of `dyn` or a function pointer, so that the call is inlined"),
        ),
        (Callee::Indirect, _) => (EFFECTS, Some("call the function by its name, so that it can be inlined")),
        (Callee::Named(_), _) if call.callee().is_some_and(Value::has_body) => {
            (EFFECTS, Some(force_inlining(language)))
        }
        (Callee::Named(_), Language::Rust) => (
            EFFECTS,
            Some("move the call out of the nest; a function of your own can be inlined with `#[inline(always)]`"),
        ),
        (Callee::Named(_), _) => (
            EFFECTS,
            Some("move the call out of the nest; a function of your own can be inlined if it is in this file"),
        ),
    }
}

const DECLARE_OUTSIDE: &str = "declare it in front of the nest, with a part for each iteration of the outer loop";

fn force_inlining(language: Language) -> &'static str {
    match language {
        Language::Rust => "mark the function `#[inline(always)]`, or move the call out of the nest",
        Language::C => "mark the function `__attribute__((always_inline))`, or move the call out of the nest",
        Language::Fortran => "write the procedure's body into the nest, or move the call out of it",
    }
}

/// As for [`call`].
pub fn instruction(instruction: Value) -> (&'static str, Option<&'static str>) {
    match instruction.opcode() {
        Some(Opcode::Alloca) if instruction.operand(0).is_constant() => (
            "is made anew in each iteration and lives in memory, as an array does or what has its address taken",
            Some("use plain scalar variables, or declare it in front of the nest with a part for each outer iteration"),
        ),
        Some(Opcode::Alloca) => ("is made anew in each iteration", Some(DECLARE_OUTSIDE)),
        Some(_) if instruction.is_atomic_or_volatile() => {
            ("must stay in its order", Some("work on a plain variable inside the nest, and make the access after it"))
        }
        _ => ("cannot be reordered", None),
    }
}

/// The plugin reorders the reductions of integers by itself, so an integer that is in the way is something else.
pub fn carried(value: Value, language: Language) -> &'static str {
    match (value.ty().lane().float_bits(), language) {
        (Some(_), Language::Rust) => {
            "if it is a sum, keep one for each iteration of the outer loop and add those up, which rounds differently"
        }
        (Some(_), _) => {
            "if it is a sum, keep one for each iteration of the outer loop, or pass -ffast-math; both round differently"
        }
        _ => "if it is a position, compute it from the loop counters; otherwise the order is part of the algorithm",
    }
}

/// What the exit at the end of a branch is, and the cure.
pub fn exit(branch: Value) -> (&'static str, &'static str) {
    let targets = branch.block().into_iter().flat_map(Block::successors).flat_map(Block::instructions);
    let names: Vec<_> = targets.filter_map(Value::callee).map(|callee| source_name(&callee.name())).collect();
    let calls = |parts: &[&str]| names.iter().any(|name| parts.iter().any(|part| name.contains(part)));
    if calls(&["_by_zero", "div_overflow", "rem_overflow"]) {
        ("may panic on a division", "divide by a value that cannot be zero or -1, such as `divisor.max(1)`")
    } else if calls(&["panic_const_"]) {
        ("may panic on overflow", "use `wrapping_add` and its kin, or turn off `overflow-checks`")
    } else if calls(&["panic_bounds_check", "slice::index::", "__throw_out_of_range"]) {
        (
            "may fail a bounds check",
            "index with sums and products of counters and sizes, or clamp an index that comes from data",
        )
    } else {
        ("may leave a loop early", "check the data in front of the nest, or set a flag and leave after the nest")
    }
}
