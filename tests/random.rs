//! A short seeded campaign of random nests. `cargo run --release --example fuzz` runs longer ones.

mod common;
#[path = "../fuzz/nests/mod.rs"]
mod nests;

use clap::Parser;
use common::{Build, Language, comment, flags_in, plugin, succeed, tool};
use nests::{Campaign, Report};
use std::fs;
use std::path::{Path, PathBuf};

/// Runs a campaign in which no nest may fail. For that to mean something, `percent` of the nests must be changed, and
/// as many of the runs must take a copy.
fn agrees(arguments: &str, percent: usize) -> Report {
    let mut campaign = Campaign::parse_from(["fuzz"].into_iter().chain(arguments.split(' ')));
    campaign.plugin = plugin().into();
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
    let report = agrees_also_by_default("--language ir --target host --nests 500 --seed 8");
    covers(&report, "interchange distribute fuse shift skew reverse strip unroll buffer vectorize pack");
}

/// Most inputs of these nests are meant to fail the guard.
#[test]
fn guards_load_only_what_the_original_loads() {
    agrees("--language ir --target host --family steered --nests 500 --seed 2", 20);
}

#[test]
fn bounds_and_conditions_from_tables() {
    let report = agrees("--language ir --target host --family ragged --nests 250 --seed 1", 40);
    assert!(report.features["row table"] >= 50, "too few guards walk a table");
    agrees("--language rust --family ragged --nests 12", 30);
}

#[test]
fn indices_that_turn_at_a_border() {
    agrees("--language ir --target host --family borders --nests 150", 50);
}

#[test]
fn inner_loops_beside_regions() {
    agrees("--language ir --target host --family regions --nests 100 --seed 2", 30);
    for language in ["c", "cpp", "rust"] {
        let report = agrees(&format!("--language {language} --target host --family regions --nests 15"), 20);
        assert!(report.builds["default"].reordered > 0, "no run took a copy by default");
    }
}

#[test]
fn inner_loops_at_irregular_positions() {
    agrees("--language ir --target host --family positions --nests 100", 30);
    for language in ["c", "rust"] {
        let report =
            agrees_also_by_default(&format!("--language {language} --target host --family positions --nests 20"));
        assert!(report.features["row table"] >= 3, "too few guards walk an inspector's table");
    }
}

#[test]
fn helpers_that_llvm_does_not_inline() {
    agrees("--family idioms --variant uninlined --nests 15", 40);
}

#[test]
fn c() {
    agrees_also_by_default("--language c --target host --nests 20 --seed 2");
}

/// This seed builds for baseline x86-64, whose copies may ask for wider vectors.
#[test]
fn products_in_c() {
    let report = agrees_also_by_default("--language c --target host --family product --nests 12 --seed 3");
    covers(&report, "vectorize pack dispatch");
}

#[test]
fn cpp() {
    agrees_also_by_default("--language cpp --nests 10");
}

#[test]
fn fortran() {
    agrees_also_by_default("--language fortran --nests 10 --seed 5");
}

#[test]
fn rust() {
    agrees_also_by_default("--language rust --nests 20 --seed 2");
}

#[test]
fn ir_with_32_bit_pointers() {
    agrees_also_by_default("--language ir --nests 150 --seed 8 --target i686");
}

#[test]
fn c_with_32_bit_pointers() {
    agrees_also_by_default("--language c --nests 12 --seed 3 --target i686");
}

#[test]
fn c_on_aarch64() {
    agrees_also_by_default("--language c --nests 10 --target aarch64");
}

#[test]
fn c_on_armv7() {
    agrees_also_by_default("--language c --nests 10 --seed 2 --target armv7");
}

#[test]
fn complex_numbers_and_vectors_linked_statically() {
    agrees("--family compound --variant static --nests 10", 30);
}

#[test]
fn vector_maths() {
    agrees("--family columns --variant vector-maths --nests 10", 30);
}

/// Many of these nests are best left alone.
#[test]
fn skipped_work_stays_skipped() {
    agrees("--language c --family sparse --variant counted --nests 20", 10);
}

/// Each folder holds a kernel that once failed, with its options and flags, and a program that calls it.
#[test]
fn regressions() {
    let folders = common::in_repository("fuzz/regressions").read_dir().unwrap();
    let folders: Vec<PathBuf> = folders.map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let kernel = ["kernel.ll", "kernel.c"].map(|name| folder.join(name)).into_iter().find(|path| path.exists());
        replay(&kernel.expect("the folder holds no kernel"), &folder.join("main.c"));
    }
}

fn replay(kernel: &Path, main: &Path) {
    let text = fs::read_to_string(kernel).unwrap();
    let options = text.lines().find_map(|line| comment(line)?.strip_prefix("options: ")).expect("no options are given");
    let folder = tempfile::tempdir().unwrap();
    let is_ir = Language::of(kernel) == Some(Language::Ir);
    let mut compiler = tool(if is_ir { "opt-22" } else { "clang-22" });
    match is_ir {
        true => compiler.arg("-load-pass-plugin").arg(plugin()),
        false => compiler.arg("-c").arg(format!("-fpass-plugin={}", plugin().display())),
    };
    let changed = folder.path().join(if is_ir { "changed.bc" } else { "changed.o" });
    compiler.env("LOOP_INTERCHANGE", format!("{options};verify;trace"));
    succeed(compiler.args(flags_in(kernel)).arg(kernel).arg("-o").arg(&changed));
    // Binding a symbol at its first call takes much stack.
    let run = |kernel: &Path| Build::new(main).level(0).flags([kernel]).flags(["-Wl,-z,now"]).compile().run(&[]);
    let (expected, output) = (run(kernel), run(&changed));
    assert!(expected.status.success(), "{}: {expected:?}", kernel.display());
    assert_eq!(output.behaviour(), expected.behaviour(), "{}", kernel.display());
    assert!(output.ran_reordered(), "no copy ran in {}", kernel.display());
}
