//! Integer feasibility, projection and bounds, once for all callers. Knows nothing of statements or schedules.

pub mod domain;
mod omega;
mod prover;

pub use prover::Prover;
