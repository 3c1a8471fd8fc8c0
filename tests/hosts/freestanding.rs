//! Slots for carried scalars need neither a heap nor a C library.

use crate::common::{Build, succeed, tool};
use crate::source;

/// Links `filter` into a shared library in which every symbol must be defined, and calls it from a program.
#[track_caller]
fn check(name: &str, flags: &[&str]) {
    let library = Build::new(source(name)).plugin("").flags(flags).compile();
    assert!(library.interchanged("filter"), "{}", library.report());
    let needs = succeed(tool("llvm-readelf-22").arg("--dynamic").arg(library.path())).stdout;
    assert!(!needs.contains("libc.so"), "{needs}");

    let caller = Build::new(source("filter_caller.c"));
    let expected = caller.clone().flags([source("filter.c")]).compile().run(&[]);
    assert!(expected.status.success());
    assert_eq!(caller.flags([library.path()]).compile().run(&[]).behaviour(), expected.behaviour());
}

#[test]
fn freestanding_c() {
    check("filter.c", &["-ffreestanding", "-nostdlib", "-shared", "-fPIC", "-Wl,--no-undefined"]);
}

#[test]
fn no_std_rust() {
    let link = "-Clink-args=-nostdlib -Wl,--no-undefined";
    check("filter.rs", &["--crate-type=cdylib", "-Cpanic=abort", "-Clto=fat", link]);
}
