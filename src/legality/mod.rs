//! Which orders keep a nest's behaviour, and under which run-time conditions.

mod dependence;
pub mod domain;
mod guard;
mod loads;
mod order;
mod prover;
mod spans;
mod subscripts;
#[cfg(test)]
mod tests;
mod timing;

pub use dependence::{Oracle, Pattern, Site};
pub use guard::Conditions;
pub use order::{check_order, sites};
pub use prover::Prover;
