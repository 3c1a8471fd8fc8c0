//! One library works in every host: opt, clang, flang, lld and rustc.

#[path = "../common/mod.rs"]
mod common;
mod compilers;
mod determinism;
#[cfg(target_arch = "x86_64")]
mod dispatch;
mod folding;
mod freestanding;
mod hints;
#[cfg(target_arch = "x86_64")]
mod imports;
#[cfg(target_arch = "x86_64")]
mod lanes;
mod measure;
mod opt;
mod original;
mod pool;
#[cfg(target_arch = "x86_64")]
mod product_kinds;
#[cfg(target_arch = "x86_64")]
mod products;
mod remarks;
mod row_test;
mod sanitizers;
mod sharing;
mod size;
mod stack;
mod targets;

use std::path::{Path, PathBuf};

use common::{Build, Language, Output, execute, in_repository, tool};

fn source(name: &str) -> PathBuf {
    in_repository("tests/hosts/programs").join(name)
}

/// What a build writes with `-S`: assembly, or IR if its flags ask for that.
fn listing(build: Build) -> String {
    std::fs::read_to_string(build.flags(["-S", "-g0"]).compile().path()).unwrap()
}

/// Runs a build of one of the `add` programs with `trace` on, and compares it with a build at `-O0`.
///
/// Each run calls the kernel once, so a second trace line would mean that a nest was changed twice.
#[track_caller]
fn assert_takes_both_copies(name: &str, executable: &Path) {
    let reference = Build::new(source(name)).level(0).compile();
    let run = |arguments: &[&str], reordered: bool| -> Output {
        let output = execute(tool(executable).args(arguments));
        assert_eq!(output.behaviour(), reference.run(arguments).behaviour(), "with {arguments:?}");
        let copies: Vec<bool> = output.traces.iter().map(|trace| trace.reordered).collect();
        assert_eq!(copies, [reordered], "which copy ran with {arguments:?}");
        output
    };
    assert!(run(&["120", "90"], true).status.success());
    assert!(run(&["3", "3"], false).status.success());
    // Fortran does not allow arguments to overlap.
    if Language::of(Path::new(name)) != Some(Language::Fortran) {
        run(&["120", "90", "hostile"], false);
    }
}
