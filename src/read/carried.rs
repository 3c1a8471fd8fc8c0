//! What has become of each phi of a loop's header.

use super::sym::Sym;
use crate::llvm::Value;
use crate::model::{Access, Action, LoopId, Operator, Predicate, ScalarId};
use rustc_hash::FxHashMap as HashMap;

#[derive(Clone)]
pub enum Carried {
    Counter(Sym),
    Scalar(ScalarId),
    /// A constant in all iterations but the first.
    Reset,
    /// Part of a reduction. Each stretch of straight code starts from nothing and adds its share to the scalar.
    Reduction(ScalarId, Operator),
}

/// A store of each new value of a reduction or a counter. The copy makes only the last, behind `outermost`.
pub struct Mirror {
    pub store: Value,
    /// How the last value is had.
    pub value: Action,
    pub outermost: LoopId,
    pub entry: Predicate,
    pub access: Option<Access>,
}

#[derive(Default)]
pub struct Scalars {
    pub carried: HashMap<Value, Carried>,
    pub mirrors: Vec<Mirror>,
    /// The scalars of phis, each with its loop.
    pub phi_scalars: Vec<(ScalarId, LoopId)>,
}
