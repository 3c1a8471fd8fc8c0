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

/// Checks that for each move, some nest ran a copy that the move had a part in.
fn covers(report: &Report, moves: &str) {
    for name in moves.split(' ') {
        assert!(report.moves.contains_key(name), "no copy that ran was made with `{name}`");
    }
}

#[test]
fn ir() {
    let report = agrees_also_by_default("--language ir --nests 500 --seed 8");
    covers(&report, "interchange distribute fuse shift skew reverse strip unroll buffer vectorize pack");
}

/// Most inputs of these nests are meant to fail the guard.
#[test]
fn guards_load_only_what_the_original_loads() {
    agrees("--language ir --family steered --nests 500 --seed 2", 20);
}

#[test]
fn c() {
    agrees_also_by_default("--language c --nests 30 --seed 2");
}

/// This seed builds for baseline x86-64, whose copies may ask for wider vectors.
#[test]
fn products_in_c() {
    let report = agrees_also_by_default("--language c --family product --nests 15 --seed 3");
    covers(&report, "vectorize pack dispatch");
}

#[test]
fn cpp() {
    agrees_also_by_default("--language cpp --nests 15");
}

#[test]
fn fortran() {
    agrees_also_by_default("--language fortran --nests 15 --seed 5");
}

#[test]
fn rust() {
    agrees_also_by_default("--language rust --nests 25");
}

#[test]
fn ir_with_32_bit_pointers() {
    agrees_also_by_default("--language ir --nests 150 --seed 8 --target i686");
}

#[test]
fn c_with_32_bit_pointers() {
    agrees_also_by_default("--language c --nests 15 --seed 2 --target i686");
}

/// With its accessors inlined, the nest behind the guard could be vectorized, and would divide in all lanes.
#[test]
fn a_rewritten_original_keeps_its_branch() {
    agrees("--language ir --seed 2904 --first 1719 --nests 1", 10);
}

/// A random schedule computes a constant once, into a buffer with a slot for each iteration.
#[test]
fn a_buffer_that_would_be_filled_in_part_is_refused() {
    agrees("--language ir --seed 3001 --first 6636 --nests 1", 10);
}

/// Two levels of a tiled product could each queue the walks inside them, and together take over 8 KiB of stack.
#[test]
fn no_queue_stands_inside_another() {
    agrees("--language c --family product --seed 77 --first 127 --nests 1", 10);
}
