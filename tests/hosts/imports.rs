//! Functions that belong to other units, which the plugin must leave as LLVM would have.

use crate::common::{Build, plugin};
use crate::source;

#[test]
fn a_coroutine_and_an_instrumented_import_link() {
    let load = format!("-Wl,--load-pass-plugin={}", plugin().display());
    let folder = tempfile::tempdir().unwrap();
    for extra in [None, Some(format!("-fcs-profile-generate={}", folder.path().display()))] {
        let build = Build::new(source("imported.cpp")).flags(["-flto=thin"]).flags(extra);
        let callees = build.clone().flags(["-DCALLEES", "-c"]).compile();
        let output = build.flags(["-fuse-ld=lld", &load, "-xnone"]).flags([callees.path()]).compile().run(&[]);
        assert!(output.status.success() && output.stdout.starts_with("126 210 "), "{output:?}");
    }
}

#[test]
fn a_helper_keeps_its_instructions_in_a_link_without_the_plugin() {
    let linking = ["-Ccodegen-units=16", "-Clinker-plugin-lto", "-Clinker=clang-22", "-Clink-arg=-fuse-ld=lld"];
    let build = Build::new(source("helper_for_avx2.rs")).level(3).flags(linking);
    assert_eq!(build.clone().plugin("").compile().run(&[]).behaviour(), build.compile().run(&[]).behaviour());
}

#[test]
fn a_program_still_stands_in_for_a_helper_of_a_shared_library() {
    for (file, output) in [("interposed.c", "42\n"), ("interposed_callee.c", "256\n")] {
        let build = Build::new(source(file));
        let library = build.clone().flags(["-DLIBRARY", "-fPIC", "-shared"]).plugin("").compile();
        assert_eq!(build.flags(["-xnone"]).flags([library.path()]).compile().run(&[]).stdout, output);
    }
}
