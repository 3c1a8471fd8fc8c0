//! Why a nest stays as it was written.

use super::ValueId;

/// A bound on the work spent on one nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Depth,
    Loops,
    Instructions,
    Accesses,
    GuardChecks,
    Work,
}

impl Limit {
    pub const fn most(self) -> usize {
        match self {
            Self::Depth => 8,
            Self::Loops => 32,
            Self::Instructions => 4000,
            Self::Accesses => 256,
            Self::GuardChecks => 128,
            Self::Work => 2_000_000,
        }
    }

    pub fn allows(self, count: usize) -> Result<(), Refusal> {
        if count <= self.most() { Ok(()) } else { Err(Refusal::Beyond(self)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotProfitable,
    /// The guard could never pass, or its numbers are too large.
    NeverPasses,
    /// The new order would run `second` before `first`, and both may touch one element.
    Dependence {
        first: ValueId,
        second: ValueId,
    },
    /// As above, for statements of which one lies between the loops.
    Inseparable {
        first: ValueId,
        second: ValueId,
    },
    /// A scalar crosses both loops and is no order-free total.
    Carried(ValueId),
    /// A value between the loops would need a slot for each iteration of more than one loop, or too many bytes.
    NoRoom(ValueId),
    Call(ValueId),
    /// Calls that may set `errno` to different codes.
    Errno(ValueId),
    /// A vector library may stand in for this call, and round otherwise.
    VectorLibrary(ValueId),
    /// LLVM may unroll the original and work this call out itself, which rounds otherwise.
    Folded(ValueId),
    Instruction(ValueId),
    UnknownTripCount(ValueId),
    /// The guard cannot rule out this exit.
    Exit(ValueId),
    /// The guard cannot bound this access.
    Address(ValueId),
    /// Where the access goes next depends on data.
    UnknownStride(ValueId),
    /// The guard would have to make a load that the original may not make.
    UnsafeLoad(ValueId),
    ControlFlow(ValueId),
    /// The nest lies in an exception handler of Windows or WebAssembly.
    InHandler,
    /// Reading it would only find out why it stays, and nobody asked.
    Unexplained,
    Irreducible,
    NoExit,
    Beyond(Limit),
    /// The new order would count through loops that data lets the original skip.
    SkippedWork,
    /// The x87 unit would round a value at other points.
    ExcessPrecision(ValueId),
    /// Whether this product is fused with a sum depends on how LLVM unrolls the original.
    Contraction(ValueId),
    /// Which of its two products this sum is fused with depends on how LLVM vectorizes the original.
    CrossedProducts(ValueId),
    /// The function is optimised for size, and the original would have to stay as the fallback.
    NeedsGuard,
    DisabledBySanitizer,
    DisabledByPragma,
    DisabledByProfile,
    DisabledByLimit,
}
