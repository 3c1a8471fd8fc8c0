//! A sanitizer reports what it reports without the plugin, and nothing else.

use std::path::Path;

use crate::common::{Build, in_repository, succeed, tool};
use crate::source;

#[test]
fn the_guard_makes_no_load_that_a_sanitizer_could_report() {
    for sanitizer in ["-fsanitize=thread", "-fsanitize=address"] {
        let build = Build::new(source("guard_load_under_tsan.c")).plugin("force;print");
        let program = build.flags(["-S", sanitizer]).compile();
        assert!(program.interchanged("kernel"), "{}", program.report());
        // The load stays a statement under its condition. One that the guard makes is printed as `load(...)`.
        let printed = &program.diagnostics;
        assert!(printed.contains("= @pitch[0] if !") && !printed.contains("load(@pitch"), "{printed}");
    }
}

#[test]
fn memory_sanitizer_still_sees_what_was_never_written() {
    let build = Build::new(source("uninitialised.c")).plugin("");
    assert!(build.compile().interchanged("kernel"));
    let program = build.flags(["-fsanitize=memory"]).compile();
    assert_eq!(program.remarks_in("kernel")[0].name, "Disabled", "{}", program.report());
    let output = program.run(&[]);
    assert!(output.stderr.contains("use-of-uninitialized-value"), "{output:?}");
}

#[test]
fn threads_that_share_a_matrix_stay_out_of_each_others_elements() {
    let source = in_repository("tests/forms/programs/c_openmp.c");
    // Archer tells the sanitizer of OpenMP's barriers.
    let archer = succeed(tool("clang-22").arg("-print-file-name=libarcher.so")).stdout;
    let folder = Path::new(archer.trim()).parent().unwrap().display();
    let flags = ["-fopenmp", "-fsanitize=thread", &format!("-Wl,-rpath,{folder},--no-as-needed,-larcher")];
    let program = Build::new(source).plugin("trace").flags(flags).compile();
    for function in ["outer", "outer_sum", "dynamic", "collapsed", "counted_sum", "peak_sum"] {
        let output = program.run(&[function, "large"]);
        assert!(output.status.success() && !output.stderr.contains("ThreadSanitizer"), "{function}: {output:?}");
        assert!(output.traces.iter().any(|trace| trace.reordered), "{function}: {}", program.report());
    }
}
