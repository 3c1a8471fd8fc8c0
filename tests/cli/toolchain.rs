//! `doctor`, `path`, and compilers that cannot take the plugin.

use crate::project::{Project, Run};
use std::{fs, os::unix::fs::MetadataExt, path::PathBuf};

const LLVM: &str = env!("LOOP_INTERCHANGE_LLVM_MAJOR");

/// The real rustc, except that `-vV` goes through this `sed` program.
fn disguised_rustc(app: &Project, edit: &str) -> PathBuf {
    app.script("rustc", &format!("if [ \"$1\" = -vV ]; then rustc -vV | sed '{edit}'; else exec rustc \"$@\"; fi"))
}

#[test]
fn doctor_shows_both_versions_and_proves_that_the_plugin_fires() {
    let printed = Project::empty().interchange("doctor").succeeds();
    printed.says(&format!("with LLVM {LLVM}.")).says(&format!("for LLVM {LLVM} at")).says("ran in its new order");
}

#[test]
fn doctor_notices_a_plugin_that_does_nothing() {
    let project = Project::empty();
    let rustc = project.script("rustc", "LOOP_INTERCHANGE=dry-run exec rustc \"$@\"");
    project.interchange("doctor").env("RUSTC", rustc).fails().says("did not reorder the test nest");
}

#[test]
fn another_llvm_is_refused_with_advice() {
    let app = Project::app();
    for (edit, advice) in [
        ("s/^LLVM version:.*/LLVM version: 21.1.8/", "--features llvm21"),
        ("s/^LLVM version:.*/LLVM version: 23.1.0/", "supports LLVM 20, 21 and 22"),
        ("/^LLVM/d", "does not use LLVM"),
    ] {
        let rustc = disguised_rustc(&app, edit);
        for command in ["doctor", "build --release", "report"] {
            app.interchange(command).env("RUSTC", &rustc).fails().says(advice).never_says("Compiling");
        }
    }
}

/// To the loader, a library that wants a symbol which no LLVM has is the same as a rustc that offers none.
#[test]
fn missing_symbols_are_explained_before_anything_is_built() {
    let app = Project::app();
    app.write("plugin.c", "extern int LLVMAbsent; int *wanted = &LLVMAbsent;");
    app.command("cc").args(["-shared", "-fPIC", "plugin.c", "-o", "plugin.so"]).succeeds();
    let printed = app.interchange("build --release").env("LOOP_INTERCHANGE_PLUGIN", "plugin.so").fails();
    printed.says("no shared LLVM").says("undefined symbol: LLVMAbsent").never_says("Compiling");
}

#[test]
fn a_missing_compiler_or_plugin_is_named() {
    let project = Project::empty();
    project.interchange("doctor").env("RUSTC", "no-such-rustc").fails().says("cannot run `no-such-rustc`");
    project.interchange("doctor").env("LOOP_INTERCHANGE_PLUGIN", "gone.so").fails().says("cannot read gone.so");
    project.write("cache", "a file").interchange("path").fails().says("set XDG_CACHE_HOME");
}

#[test]
fn path_repairs_a_damaged_plugin() {
    let project = Project::empty();
    let path = project.plugin();
    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..100]).unwrap();
    assert_eq!(project.plugin(), path);
    assert!(fs::read(&path).unwrap() == whole);
}

#[test]
fn the_command_needs_no_llvm_of_its_own() {
    let project = Project::empty();
    let mut symbols = project.command("nm");
    symbols.args(["--dynamic", "--undefined-only", env!("CARGO_BIN_EXE_cargo-interchange")]);
    symbols.succeeds().says("malloc").never_says("LLVM").never_says("llvm");
}

#[test]
fn the_cache_folder_is_private() {
    let (new, old) = (Project::empty(), Project::empty());
    old.write("cache/loop-interchange/other", "");
    for project in [new, old] {
        project.plugin();
        assert_eq!(fs::metadata(project.path("cache/loop-interchange")).unwrap().mode() & 0o777, 0o700);
    }
}
