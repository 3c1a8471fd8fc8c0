//! The same input gives the same bytes on every run.

use std::fs;

use crate::common::{Build, in_repository, succeed};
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
