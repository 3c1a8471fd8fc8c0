//! Notes which way a run of a nest takes, for the option `profile`.

use super::Version;
use crate::llvm::{Block, Builder, Value};
use crate::model::Reason;
use itertools::Itertools;

/// A slot in the user's frame with the least of these numbers so far: zero if a copy ran, and one more than its place
/// in `checks` for a check that failed. Its first value is above all of them.
#[derive(Clone)]
pub struct Ways {
    pub slot: Value,
    pub checks: Vec<Reason>,
}

impl Ways {
    pub fn new(user: &Builder, versions: &[Version]) -> Self {
        let plans = versions.iter().flat_map(|version| &version.plans);
        let reasons = plans
            .flat_map(|plan| plan.program.guard.reasons().into_iter().chain(plan.wider.map(|_| Reason::Processor)));
        // Of several copies, one may fail one of these only to leave the work to the next.
        let is_choice = |reason: &Reason| {
            [Reason::Size, Reason::Strides, Reason::Processor].iter().position(|choice| choice == reason)
        };
        let checks = reasons.sorted_by_key(|reason| (is_choice(reason), *reason)).dedup().collect();
        Self { slot: user.at_entry(|entry| entry.stack_bytes(user.function.int_type(32).int(4), 4)), checks }
    }

    fn note(&self, builder: &Builder, number: usize) {
        let int = builder.function.int_type(32);
        let least = builder.intrinsic("umin", &[int], &[builder.load(int, self.slot), int.int(number as i64)]);
        builder.store(least, self.slot);
    }

    pub(super) fn note_copy(&self, builder: &Builder) {
        self.note(builder, 0);
    }

    /// A block that notes the failure of a check on its way to `failure`.
    pub(super) fn noting_failure(&self, builder: &Builder, reason: Reason, failure: Block) -> Block {
        let Some(at) = self.checks.iter().position(|&check| check == reason) else { return failure };
        let (here, noting) = (builder.block(), builder.new_block(c"interchange.failed"));
        builder.move_to(noting);
        self.note(builder, at + 1);
        builder.jump(failure);
        builder.move_to(here);
        noting
    }
}
