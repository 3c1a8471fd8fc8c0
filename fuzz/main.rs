//! Runs random loop nests with and without the plugin, for as long as you like:
//!
//! ```text
//! cargo build --release && cargo run --release --example fuzz -- --nests 100000 --seed 1
//! ```

mod nests;

use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    let report: nests::Report = nests::Campaign::parse().run()?;
    print!("{report}");
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
