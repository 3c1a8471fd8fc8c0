//! What a copy could compute with other bits than the original, though it does the same operations in the same order.

use super::contraction::is_x86;
use super::folding::is_inexact;
use super::reader::Reader;
use crate::llvm::{Function, Host, Opcode, Type, Value};
use crate::model::{Action, Statement};

/// Processors whose vectors round as their scalars do. Those of 32-bit ARM, for one, flush denormals to zero.
const EXACT_VECTORS: [&str; 7] = ["aarch64", "arm64", "riscv", "wasm", "s390x", "loongarch", "powerpc64le"];

pub fn has_exact_vectors(function: Function) -> bool {
    let triple = function.triple();
    triple.is_empty() || is_x86(function) || EXACT_VECTORS.iter().any(|name| triple.starts_with(name))
}

/// Whether a vector of a type lies in memory as an array does, and gives the bits that its lanes would give alone.
pub fn fits_lanes(ty: Type, function: Function) -> bool {
    ty.is_element() && function.is_dense(ty) && (!ty.is_float() || has_exact_vectors(function))
}

/// Whether the vectorizer may replace an instruction by a call that rounds otherwise. It would do so in the original
/// or in the copy, as their loops suit it.
pub fn may_call_vector_library(instruction: Value, host: &Host) -> bool {
    let has_variant = |name: &str| host.has_vector_variant(name);
    match instruction.opcode() {
        Some(Opcode::FRem) => ["fmod", "fmodf"].into_iter().any(has_variant),
        Some(Opcode::Call) if is_inexact(instruction) => {
            instruction.names_vector_variants() || instruction.callee().is_some_and(|it| has_variant(&it.name()))
        }
        _ => false,
    }
}

impl Reader<'_> {
    /// On x86, a choice between floats by their comparison may become a minimum or a maximum. A program can have those
    /// instructions read a denormal as zero, where a branch or a blend would have kept it. The instruction
    /// that rounds up or down does so too, where a library may not.
    pub(super) fn check_denormals(&mut self) {
        let (function, nest) = (self.host.function, &self.nest);
        let opcode = |one: &Statement| {
            matches!(one.action, Action::Compute(..)).then(|| self.origin.value(one.source).opcode()).flatten()
        };
        let chooses_float = |one: &Statement| {
            self.origin.value(one.like).ty().lane().is_float()
                && match &one.action {
                    Action::Choose { when, .. } => !when.flags.is_empty(),
                    Action::Store(..) => one.scalar().is_some() && !one.predicate.flags.is_empty(),
                    _ => opcode(one) == Some(Opcode::Select),
                }
        };
        let may_flush = ["preserve-sign", "positive-zero"];
        self.nest.keeps_denormals = is_x86(function)
            && self.host.target().vector_bits > 0
            && !may_flush.iter().any(|mode| function.attribute_text("denormal-fp-math").ends_with(mode))
            && (nest.statements().any(|one| opcode(one) == Some(Opcode::FCmp)) && nest.statements().any(chooses_float)
                || nest
                    .statements()
                    .any(|one| matches!(self.origin.value(one.source).intrinsic(), Some("floor" | "ceil"))));
    }
}
