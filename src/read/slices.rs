//! Elements of Rust slices that the guard may load although the program loads them only under a condition.
//!
//! Once the guard has made a slice's bounds check for every row, the elements are there to be read. That needs the
//! slice to exist whatever the condition says, which the payload of an enum need not.

use super::reader::Reader;
use crate::llvm::{Block, Opcode, Value};
use crate::model::Flag;
use itertools::Itertools;
use std::iter::successors;

/// How far to follow the computation of a condition.
const DEPTH: usize = 6;

impl Reader<'_> {
    pub(super) fn is_slice_element(&mut self, load: Value, flags: &[Flag]) -> bool {
        let steps: Vec<_> =
            successors(Some(load.operand(0)), |pointer| pointer.is_gep().then(|| pointer.operand(0))).collect();
        let (Some((&slice, geps)), Some(block)) = (steps.split_last(), load.block()) else { return false };
        let indices = geps.iter().flat_map(|gep| gep.operands().skip(1)).filter(|index| !index.is_constant());
        let Ok(index) = indices.exactly_one() else { return false };
        let checks = self.host.dominators(block).take(2).filter(|&check| self.root.contains(check));
        let lengths: Vec<_> = checks.filter_map(|check| self.checked_length(check, index)).collect();
        lengths.into_iter().any(|length| {
            self.is_slice_parameter(slice, length)
                || self.is_stored_slice(slice, length)
                    && flags.iter().all(|flag| {
                        // A flag that the reader made up has a constant for its origin.
                        let condition = self.origin.value(flag.0);
                        !condition.is_constant() && self.is_of_elements(condition, DEPTH)
                    })
        })
    }

    /// What a block compares the index with, if that is a bounds check.
    fn checked_length(&self, check: Block, index: Value) -> Option<Value> {
        let panics = |to: Block| {
            to.instructions()
                .filter_map(Value::callee)
                .any(|callee| callee.name().contains("9panicking18panic_bounds_check"))
        };
        let test = check.condition().filter(|test| test.opcode() == Some(Opcode::ICmp))?;
        let exits = check.successors().into_iter().filter(|&to| !self.root.contains(to));
        let mut beyond =
            exits.flat_map(|to| successors(Some(to), |to| to.successors().into_iter().exactly_one().ok()).take(4));
        test.operands().filter(|&side| side != index).exactly_one().ok().filter(|_| beyond.any(panics))
    }

    /// A reference that a function takes is valid throughout the call. It comes as an address and a length.
    fn is_slice_parameter(&self, slice: Value, length: Value) -> bool {
        let function = self.host.function;
        let at = function.parameters().tuple_windows().position(|pair: (Value, Value)| pair == (slice, length));
        at.is_some_and(|at| ["nonnull", "noalias"].iter().all(|name| function.parameter_has_attribute(at, name)))
    }

    /// Whether the two are neighbours in memory, as in a `Vec`.
    fn is_stored_slice(&mut self, slice: Value, length: Value) -> bool {
        if [slice, length].iter().any(|part| part.opcode() != Some(Opcode::Load)) {
            return false;
        }
        let gap = self.sym(length.operand(0)).number() - self.sym(slice.operand(0)).number();
        gap.as_constant() == Some((self.nest.pointer_bits / 8).into())
            && self.host.function.metadata(slice, "nonnull").is_some()
    }

    /// Whether a value is made of constants, parameters and loads from addresses that move. However LLVM has folded
    /// it, it is then not what tells safe code the variant of an enum at a fixed address.
    fn is_of_elements(&mut self, value: Value, depth: usize) -> bool {
        match value.opcode() {
            None => true,
            Some(Opcode::Load) => {
                let address = self.sym(value.operand(0)).number();
                let symbols = &self.nest.symbols;
                !symbols.loops(&address).is_empty() && !symbols.has_data(&address)
            }
            Some(Opcode::Phi) => false,
            Some(Opcode::Call) if !value.is_speculatable() => false,
            _ => depth > 0 && value.operands().all(|part| self.is_of_elements(part, depth - 1)),
        }
    }
}
