//! What has become of each phi of a loop's header.

use super::sym::Sym;
use crate::llvm::Value;
use crate::model::{Access, LoopId, Operator, Predicate, ScalarId};
use rustc_hash::FxHashMap as HashMap;

#[derive(Clone)]
pub enum Carried {
    Counter(Sym),
    Scalar(ScalarId),
    /// Part of a reduction. Each stretch of straight code starts from nothing and adds its share to the scalar.
    Reduction(ScalarId, Operator),
}

/// A store of each new value of a reduction. The copy makes only the last, behind the reduction's outermost loop.
pub struct Mirror {
    pub store: Value,
    pub scalar: ScalarId,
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
