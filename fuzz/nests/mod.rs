//! Differential testing with random loop nests.
//!
//! ```text
//! seed ──generate──▶ Nest ──print──▶ source or IR ───run──▶ Verdict ──▶ Report
//!                     └────input───▶ Inputs ─────────┘         └──shrink──▶ a small failing Nest
//! ```

mod campaign;
mod dice;
mod generate;
mod input;
mod model;
mod print;
mod report;
mod run;
mod shrink;

pub use campaign::Campaign;
pub use report::Report;
