//! Keeps the x86 back end from making branches of the minima and maxima in a jammed loop.
//!
//! It does so to shorten a chain. But jammed chains overlap anyway, and those of dynamic programming cannot be predicted.

use super::Emitter;
use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Value};
use crate::model::{Action, CountedLoop, blocks};
use crate::read::contraction::is_x86;
use itertools::Itertools;

/// The attribute of a function with such a loop, until the module pass has seen it.
pub(super) const HAS_CHOICES: &str = "loop-interchange-has-choices";

/// When a minimum or a maximum of scalar integers takes its first operand.
pub fn takes_first(call: Value) -> Option<IntPredicate> {
    use IntPredicate::*;
    let names = [("smin", SLT), ("smax", SGT), ("umin", ULT), ("umax", UGT)];
    call.ty().int_bits()?;
    names.into_iter().find(|&(name, _)| call.intrinsic() == Some(name)).map(|(_, predicate)| predicate)
}

impl Emitter<'_> {
    pub(super) fn note_choices(&self, own: &CountedLoop) {
        let scalar = blocks(&own.body).filter(|block| block.lanes.is_none()).flat_map(|block| &block.statements);
        let sources = scalar.filter(|one| matches!(one.action, Action::Compute(..))).map(|one| one.source);
        let mut choices = sources.filter(|&source| takes_first(self.origin.value(source)).is_some());
        if own.is_innermost() && !own.parallel && is_x86(self.builder.function) && !choices.all_unique() {
            self.builder.function.set_attribute_text(HAS_CHOICES, "true");
        }
    }
}

/// Only a select can carry the mark, and earlier passes would make a call of it again. Returns whether the function has
/// such a loop.
pub fn mark_choices(function: Function) -> bool {
    if function.attribute_text(HAS_CHOICES).is_empty() {
        return false;
    }
    function.remove_attribute(HAS_CHOICES);
    let builder = Builder::new(function);
    let calls = function.blocks().flat_map(Block::instructions).filter_map(|it| Some((it, takes_first(it)?)));
    for (call, predicate) in calls.collect_vec() {
        let [a, b] = [0, 1].map(|at| call.operand(at));
        builder.move_before(call);
        let select = builder.select(builder.compare(predicate, a, b), a, b);
        if select.opcode() == Some(Opcode::Select) {
            function.set_metadata(select, "unpredictable", function.tuple(&[]));
        }
        call.replace_uses(select);
        call.erase();
    }
    true
}
