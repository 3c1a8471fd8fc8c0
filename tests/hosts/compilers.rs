//! The plugin inside the pipelines of the compilers and of the linker.

use crate::common::{Build, Program, plugin, succeed};
use crate::{assert_takes_both_copies, source};

const DEFAULT_UNITS: &str = "-Ccodegen-units=16";

#[track_caller]
fn check(name: &str, level: u8, flags: &[&str]) -> Program {
    let program = Build::new(source(name)).level(level).plugin("trace").flags(flags).compile();
    assert_takes_both_copies(name, &program.path());
    program
}

#[test]
fn clang() {
    check("add.c", 2, &[]);
    check("add.c", 3, &[]);
}

#[test]
fn clang_without_debug_information() {
    let program = Build::new(source("add.c")).plugin("trace").flags(["-g0", "-fno-save-optimization-record"]).compile();
    assert_takes_both_copies("add.c", &program.path());
}

#[test]
fn clang_for_cpp() {
    let program = check("add.cpp", 2, &["-g"]);
    assert!(program.run(&["120", "90", "short"]).stdout.contains("range_check"));
}

#[test]
fn clang_without_optimization_changes_nothing() {
    let program = Build::new(source("add.c")).level(0).plugin("force;trace").compile();
    let output = program.run(&["120", "90"]);
    assert!(output.status.success() && output.traces.is_empty(), "{output:?}");
}

#[test]
fn flang() {
    check("add.f90", 2, &[]);
    check("add.f90", 3, &[]);
}

/// With `compiler_too`, clang loads the plugin as well, so under full LTO the pass runs twice.
#[track_caller]
fn check_lld(flags: &[&str], compiler_too: bool) {
    let load = format!("-Wl,--load-pass-plugin={}", plugin().display());
    let mut build = Build::new(source("add.c")).flags(flags).flags(["-fuse-ld=lld", &load]);
    if compiler_too {
        build = build.plugin("trace");
    }
    let folder = tempfile::tempdir().unwrap();
    succeed(build.command(folder.path()).env("LOOP_INTERCHANGE", "trace"));
    assert_takes_both_copies("add.c", &folder.path().join("program"));
}

#[test]
fn lld_with_full_lto() {
    check_lld(&["-flto=full"], true);
}

#[test]
fn lld_alone_with_full_lto() {
    // Under full LTO clang would vectorize and unroll the nest before the linker sees it.
    check_lld(&["-flto=full", "-fno-vectorize", "-fno-unroll-loops"], false);
}

#[test]
fn lld_with_thin_lto() {
    check_lld(&["-flto=thin"], true);
}

#[test]
fn lld_alone_with_thin_lto() {
    check_lld(&["-flto=thin"], false);
}

#[test]
fn rustc_with_default_units() {
    check("add.rs", 3, &[DEFAULT_UNITS]);
}

#[test]
fn rustc_with_one_unit() {
    check("add.rs", 2, &["-Ccodegen-units=1"]);
}

#[test]
fn rustc_with_thin_lto() {
    check("add.rs", 3, &["-Clto=thin", DEFAULT_UNITS]);
}

#[test]
fn rustc_with_fat_lto() {
    check("add.rs", 3, &["-Clto=fat", DEFAULT_UNITS]);
}

#[test]
fn a_short_slice_panics_half_way() {
    let output = check("add.rs", 3, &["-Cdebuginfo=2"]).run(&["120", "90", "short"]);
    assert_eq!(output.status.code(), Some(101));
    assert!(output.stderr.contains("the len is 10755 but the index is 10755"), "{}", output.stderr);
    // 45 whole columns are written, and all of the next but its last element.
    assert_eq!(output.stdout.matches(".5").count(), 45 * 120 + 119);
}

#[test]
fn a_second_run_does_not_reuse_a_row_test_that_lto_has_specialised() {
    let build = || Build::new(source("rows_in_two_runs.c")).flags([source("twice.c")]);
    let load = format!("-Wl,--load-pass-plugin={}", plugin().display());
    let output = build().plugin("trace").flags(["-flto=full", "-fuse-ld=lld", &load]).compile().run(&[]);
    assert_eq!(output.behaviour(), build().level(0).compile().run(&[]).behaviour());
    assert_eq!(output.traces.len(), 2, "{output:?}");
}
