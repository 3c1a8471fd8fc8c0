//! Which orders keep a nest's behaviour, and under which run-time conditions.

mod dependence;
mod guard;
mod loads;
mod order;
mod spans;
mod subscripts;
#[cfg(test)]
mod tests;
mod timing;

use crate::solver::{Prover, domain};
pub use dependence::{Oracle, Pattern, Site};
pub use guard::Conditions;
pub use order::{check_order, sites};
