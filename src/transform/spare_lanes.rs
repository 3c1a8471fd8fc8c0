//! Keeps LLVM's vectorizer from computing in lanes that stand for no iteration of the original. It takes floating-point
//! arithmetic to have no effects, but on what such lanes hold that can raise a flag.

use super::{Emitter, harmless};
use crate::llvm::{Opcode, Value};
use crate::model::{Action, CountedLoop, Node, Statement, blocks};

/// The lengths by which LLVM chooses how many vectors to put side by side. A loop that it expects to be shorter than
/// the last gets no scalar remainder, and runs its last vector in part.
const LENGTHS: [i128; 4] = [128, 64, 32, 16];

/// What the vectorizer may do with a loop of the copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Vectorizing {
    Free,
    /// With a scalar remainder, for which it is told to expect so many iterations.
    WholeVectors(i128),
    Never,
}

impl Emitter<'_> {
    pub(super) fn vectorizing(&self, counted: &CountedLoop) -> Vectorizing {
        let raises = |node: &Node| node.has_statement(&|one| self.computed(one).is_some_and(harmless::may_raise_flag));
        if self.vector_bytes == 0 || self.would_divide_in_half_a_register(counted) {
            return Vectorizing::Never;
        } else if !counted.is_innermost() || !counted.body.iter().any(raises) {
            return Vectorizing::Free;
        }
        let (symbols, trips) = (&self.nest.symbols, &counted.last - &counted.first + 1);
        let is_possible =
            |length: &i128| symbols.conjuncts(&(&trips - *length)).iter().all(|it| symbols.range(it).high >= 0);
        let fills_vectors = trips.as_constant().is_some_and(|trips| trips.count_ones() == 1);
        let branches = |node: &Node| matches!(node, Node::If { .. }) && raises(node);
        match LENGTHS.into_iter().find(is_possible) {
            _ if counted.body.iter().any(branches) => Vectorizing::Never,
            Some(length) => Vectorizing::WholeVectors(length),
            None if fills_vectors => Vectorizing::Free,
            None => Vectorizing::Never,
        }
    }

    /// Beside 8-byte elements, LLVM puts two floats into a register for four, and divides zero by zero in the rest.
    fn would_divide_in_half_a_register(&self, counted: &CountedLoop) -> bool {
        let statements = || blocks(&counted.body).flat_map(|block| &block.statements);
        let is_narrow_division =
            |value: Value| value.opcode() == Some(Opcode::FDiv) && value.ty().float_bits() == Some(32);
        self.vector_bytes == 16
            && self.builder.function.triple().starts_with(['x', 'i'])
            && statements().filter_map(|one| self.computed(one)).any(is_narrow_division)
            && statements().any(|one| one.place().is_some() && self.nest.type_of(one.like).bytes > 4)
    }

    pub(super) fn computed(&self, statement: &Statement) -> Option<Value> {
        matches!(statement.action, Action::Compute(..)).then(|| self.origin.value(statement.source))
    }
}
