//! A short seeded campaign of random nests. `cargo run --release --example fuzz` runs longer ones.

mod common;
#[path = "../fuzz/nests/mod.rs"]
mod nests;

use clap::Parser;
use nests::Campaign;

/// Runs a campaign, in which no nest may fail and enough nests and runs must be reordered for that to mean something.
fn agrees(arguments: &str) {
    let mut campaign = Campaign::parse_from(["fuzz"].into_iter().chain(arguments.split(' ')));
    campaign.plugin = common::plugin().into();
    let report = campaign.run().unwrap();
    println!("{report}");
    assert!(report.failures.is_empty(), "{}", report.failures.join("\n"));
    let total = report.total;
    assert!(100 * total.changed >= 40 * total.nests, "too few nests were changed");
    assert!(100 * total.reordered_by_force >= 40 * total.runs, "too few runs took the reordered copy");
    assert!(total.reordered_by_default > 0, "no run took the reordered copy by default");
}

#[test]
fn ir() {
    agrees("--language ir --nests 1000");
}

#[test]
fn c() {
    agrees("--language c --nests 120");
}

#[test]
fn rust() {
    agrees("--language rust --nests 75");
}

#[test]
fn ir_with_32_bit_pointers() {
    agrees("--language ir --nests 250 --seed 2 --target i686");
}

#[test]
fn c_with_32_bit_pointers() {
    agrees("--language c --nests 40 --seed 2 --target i686");
}
