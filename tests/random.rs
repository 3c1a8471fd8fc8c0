//! A short seeded campaign of random nests. `cargo run --release --example fuzz` runs longer ones.

mod common;
#[path = "../fuzz/nests/mod.rs"]
mod nests;

use clap::Parser;
use nests::{Campaign, Report};

/// Runs a campaign in which no nest may fail. For that to mean something, `percent` of the nests must be changed, and
/// as many of the runs must take a copy.
fn agrees(arguments: &str, percent: usize) -> Report {
    let mut campaign = Campaign::parse_from(["fuzz"].into_iter().chain(arguments.split(' ')));
    campaign.plugin = common::plugin().into();
    let report = campaign.run().unwrap();
    println!("{report}");
    assert!(report.failures.is_empty(), "{}", report.failures.join("\n"));
    let total = report.total;
    assert!(100 * total.changed >= percent * total.nests, "too few nests were changed");
    assert!(100 * total.reordered >= percent * total.runs, "too few runs took a copy");
    assert!(100 * report.wrong_without_plugin.len() <= total.nests, "too many nests are wrong without the plugin");
    report
}

fn agrees_also_by_default(arguments: &str) -> Report {
    let report = agrees(arguments, 40);
    assert!(report.builds["default"].reordered > 0, "no run took a copy by default");
    report
}

#[test]
fn ir() {
    agrees_also_by_default("--language ir --nests 1000");
}

/// Most inputs of these nests are meant to fail the guard.
#[test]
fn guards_load_only_what_the_original_loads() {
    agrees("--language ir --family steered --nests 500", 20);
}

#[test]
fn c() {
    agrees_also_by_default("--language c --nests 90");
}

#[test]
fn cpp() {
    agrees_also_by_default("--language cpp --nests 30");
}

#[test]
fn fortran() {
    agrees_also_by_default("--language fortran --nests 30 --seed 5");
}

#[test]
fn rust() {
    agrees_also_by_default("--language rust --nests 50");
}

#[test]
fn ir_with_32_bit_pointers() {
    agrees_also_by_default("--language ir --nests 250 --seed 4 --target i686");
}

#[test]
fn c_with_32_bit_pointers() {
    agrees_also_by_default("--language c --nests 30 --seed 2 --target i686");
}
