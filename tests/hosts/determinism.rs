//! The same input gives the same bytes on every run.

use std::fs;

use crate::common::{Build, in_repository, plugin, succeed, tool};
use crate::source;

#[track_caller]
fn check(build: Build, least_changed: usize) {
    // The folder's name is part of the debug information, so all runs share one.
    let folder = tempfile::tempdir().unwrap();
    let compile = || {
        succeed(&mut build.command(folder.path()));
        fs::read(folder.path().join("program")).unwrap()
    };
    let first = compile();
    // Each changed nest holds the text of its trace line. Remarks would not do: parallel units have none.
    let changed = String::from_utf8_lossy(&first).matches(": reordered\n").count();
    assert!(changed >= least_changed, "only {changed} nests were changed");
    for _ in 0..2 {
        assert!(compile() == first, "two runs gave different bytes");
    }
}

#[test]
fn in_clang() {
    check(Build::new(in_repository("tests/forms/programs/c_imperfect.c")).plugin("trace").flags(["-c"]), 20);
}

#[test]
fn in_rustc_with_parallel_units() {
    check(
        Build::new(source("units.rs")).level(3).plugin("trace").flags(["--crate-type=rlib", "-Ccodegen-units=16"]),
        16,
    );
}

/// A remark needs a fuller reading of a nest, which must not change the verdict.
#[test]
fn with_and_without_remarks() {
    for name in ["tests/cases/programs/counted_loop_beside_a_search.c", "tests/forms/programs/c_imperfect.c"] {
        let assembly = |remarks: &[&str]| {
            let mut clang = tool("clang-22");
            clang.args(["-O2", "-gline-tables-only", "-S", "-o", "-"]).args(remarks).arg(in_repository(name));
            succeed(clang.arg(format!("-fpass-plugin={}", plugin().display()))).stdout
        };
        let silent = assembly(&[]);
        assert!(silent.contains(".reordered:"), "no nest of {name} was changed");
        assert!(assembly(&["-Rpass-missed=interchange"]) == silent, "remarks change the code of {name}");
    }
}
