//! What the user can do about an obstacle. Each of these has been tried on the nest.

use super::places::{Language, Places};
use crate::llvm::{Block, Value};
use crate::symbols::source_name;
use itertools::Itertools;
use std::iter::once;

pub enum Cure {
    /// With the functions.
    Inline(Vec<Value>),
    /// With the call.
    NoEffects(Value),
    Exit(ExitKind),
    FastMath,
    /// With the value for the option `stack`.
    Stack(u64),
    Speed,
}

impl Cure {
    /// `None` if the language has no way to say it.
    pub(super) fn words(&self, places: &Places) -> Option<String> {
        let name = |function: &Value| format!("`{}`", source_name(&function.name()));
        Some(match (self, places.language()) {
            (Self::Inline(functions), Language::Rust) => {
                format!("mark {} `#[inline(always)]`", functions.iter().map(name).join(" and "))
            }
            (Self::Inline(functions), Language::C) => {
                format!("mark {} `__attribute__((always_inline))`", functions.iter().map(name).join(" and "))
            }
            (Self::NoEffects(call), _) if places.is_maths_call(*call) => "compile with -fno-math-errno".to_owned(),
            (Self::NoEffects(call), Language::C) => {
                format!("if {} only computes its result, declare it `__attribute__((const))`", name(&call.callee()?))
            }
            (Self::Exit(kind), _) => kind.words().1.to_owned(),
            (Self::FastMath, Language::C | Language::Fortran) => {
                "compile with -ffast-math, which rounds differently".to_owned()
            }
            (Self::Stack(bytes), _) => format!("set LOOP_INTERCHANGE=stack={bytes}, if each thread has that to spare"),
            (Self::Speed, _) => "optimise this function for speed".to_owned(),
            _ => return None,
        })
    }
}

/// Why a branch leaves a nest.
#[derive(Clone, Copy, PartialEq)]
pub enum ExitKind {
    Division,
    Overflow,
    Bounds,
    Other,
}

impl ExitKind {
    pub fn of(branch: Value) -> Self {
        // In a draft, the user's code lies one jump behind an exit.
        let onward = |block: Block| once(block).chain(block.successors().into_iter().exactly_one().ok());
        let targets =
            branch.block().into_iter().flat_map(Block::successors).flat_map(onward).flat_map(Block::instructions);
        let names: Vec<_> = targets.filter_map(Value::callee).map(|callee| source_name(&callee.name())).collect();
        let calls = |parts: &[&str]| names.iter().any(|name| parts.iter().any(|part| name.contains(part)));
        match () {
            () if calls(&["_by_zero", "div_overflow", "rem_overflow"]) => Self::Division,
            () if calls(&["panic_const_"]) => Self::Overflow,
            () if calls(&["panic_bounds_check", "slice::index::", "__throw_out_of_range"]) => Self::Bounds,
            () => Self::Other,
        }
    }

    /// How a sentence about the branch goes on, and the cure.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Division => {
                ("may panic on a division", "divide by a value that cannot be zero or -1, such as `divisor.max(1)`")
            }
            Self::Overflow => {
                ("may panic on overflow", "use `wrapping_add` and its kin, or turn off `overflow-checks`")
            }
            Self::Bounds => ("may fail a bounds check", "give the index a type that the array's length covers"),
            Self::Other => ("may leave a loop early", "set a flag and leave after the nest, if that means the same"),
        }
    }
}
