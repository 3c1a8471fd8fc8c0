//! What sets the speed of a nest that stays, in words.

use super::reasons::Subjects;
use crate::llvm::Loop;
use crate::model::ValueId;

pub(super) const BLOCKED: &str = "blocked";

#[derive(Clone, Copy)]
pub enum Bottleneck {
    /// These two are limits of the machine.
    Bandwidth,
    VectorUnits,
    /// This innermost loop has a copy of its own.
    Widened(Loop),
    /// An access jumps, which another order would spare it.
    Stride(ValueId),
    /// It waits for memory in each iteration of this loop, or of a caller's.
    Repeated(Option<Loop>),
    /// Each operand is loaded many times.
    Reuse,
    /// Each iteration waits for this value from the one before.
    Chain(ValueId),
    /// These keep the innermost loop scalar.
    Call(ValueId),
    Gather(ValueId),
    Exit(ValueId),
    Condition(ValueId),
    Gaps(ValueId),
    ShortLoop,
    Scalar,
    NarrowVectors,
}

impl Bottleneck {
    pub fn is_limit(self) -> bool {
        matches!(self, Self::Bandwidth | Self::VectorUnits)
    }

    /// The value of a record's `Verdict`.
    pub(super) fn verdict(self) -> &'static str {
        match self {
            Self::Widened(_) => "widened",
            _ if self.is_limit() => "fine",
            _ => BLOCKED,
        }
    }

    pub(super) fn words(self, subjects: &mut Subjects) -> String {
        let mut scalar = |id, trouble| format!("it runs without vectors, since {} {trouble}", subjects.the(id));
        match self {
            Self::Call(call) => scalar(call, "takes one number at a time"),
            Self::Gather(access) => scalar(access, "has no even stride"),
            Self::Exit(branch) => scalar(branch, "may leave the loop"),
            Self::Condition(store) => scalar(store, "is made only under a condition"),
            Self::Gaps(access) => scalar(access, "is not known to go from one element to the next"),
            Self::Chain(value) => format!("each iteration waits for {} from the one before", subjects.the(value)),
            Self::Widened(inner) => {
                format!("the loop{} has a copy with more of its work in vectors", subjects.at_loop(inner))
            }
            Self::Bandwidth => "on large arrays the limit is memory bandwidth".into(),
            Self::Repeated(outer) => {
                let outer =
                    outer.map_or("the caller's loop".into(), |own| format!("the loop{}", subjects.at_loop(own)));
                format!("on large arrays it waits for memory, which only a change to {outer} could save")
            }
            Self::VectorUnits => "the limit is the speed of the vector units".into(),
            Self::Stride(access) => format!("{} jumps through memory", subjects.the(access)),
            Self::Reuse => "it loads each operand many times".into(),
            Self::ShortLoop => "its innermost loop is too short for vectors".into(),
            Self::Scalar => "the cost model expects little or nothing of vectors for its body".into(),
            Self::NarrowVectors => "it runs in the baseline's narrow vectors".into(),
        }
    }
}
