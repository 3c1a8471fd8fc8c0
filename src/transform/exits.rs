//! Exits on data. The copy gives up at once, or behind a parallel loop, where the test holds up no vectors.

use super::guard::SAFETY_ODDS;
use super::{Emitter, flow};
use crate::llvm::{Opcode, Value};
use crate::model::Flag;

impl Emitter<'_> {
    pub(super) fn exit(&mut self, Flag(value, wanted): Flag) {
        // Beyond an earlier exit, the flag may be poison.
        let (builder, bit) = (self.builder, self.builder.function.int_type(1));
        let flag = builder.freeze(self.value(value));
        let is_taken = if wanted { flag } else { builder.not(flag) };
        if self.hints.group.is_none() {
            return self.give_up_if(is_taken);
        }
        let any = self.pending_exit.unwrap_or_else(|| {
            let any = builder.variable(bit);
            self.in_front(|builder| builder.store(bit.zero(), any));
            any
        });
        builder.store(builder.binary(Opcode::Or, builder.load(bit, any), is_taken), any);
        self.pending_exit = Some(any);
    }

    /// Tests the exits of the loop that has just ended.
    pub(super) fn test_pending_exits(&mut self) {
        if let Some(any) = self.pending_exit.take() {
            let (builder, bit) = (self.builder, self.builder.function.int_type(1));
            self.give_up_if(builder.load(bit, any));
            builder.store(bit.zero(), any);
        }
    }

    fn give_up_if(&mut self, condition: Value) {
        let builder = self.builder;
        let given_up = *self.given_up.get_or_insert_with(|| builder.new_block(c"interchange.given.up"));
        flow::require(builder, builder.not(condition), given_up, SAFETY_ODDS);
    }
}
