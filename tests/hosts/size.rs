//! Code that is optimized for size, or cold, gets no second copy of a nest.

use crate::common::{Build, succeed, tool};
use crate::source;

#[test]
fn a_nest_that_needs_a_guard_stays() {
    for name in ["add.c", "add.rs"] {
        let program = Build::new(source(name)).level('s').plugin("trace").compile();
        let names: Vec<_> = program.remarks_in("kernel").iter().map(|remark| remark.name.as_str()).collect();
        assert_eq!(names, ["NeedsGuard"], "{}", program.report());
        let output = program.run(&["120", "90"]);
        assert!(output.status.success() && output.traces.is_empty(), "{output:?}");
    }
}

#[test]
fn a_nest_that_needs_no_guard_is_replaced() {
    let build = Build::new(source("fixed.c")).level('s');
    let program = build.clone().plugin("trace").compile();
    let output = program.run(&[]);
    assert!(output.ran_reordered(), "{}", program.report());
    assert_eq!(output.behaviour(), build.compile().run(&[]).behaviour());

    // Left alone, the vectorizer and the unroller would make copies of their own.
    let flags = ["-S", "-emit-llvm", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"];
    let ir = std::fs::read_to_string(build.plugin("").flags(flags).compile().path()).unwrap();
    let kernel = ir.split("define ").filter(|function| function.lines().next().unwrap().contains("@kernel"));
    let kernel: String = kernel.collect();
    assert_eq!(kernel.matches("store i32").count(), 1, "{kernel}");
}

#[test]
fn a_nest_that_a_profile_shows_to_be_cold_gets_no_copy() {
    let (build, folder) = (Build::new(source("seldom.c")), tempfile::tempdir().unwrap());
    let [raw, merged] = ["raw", "merged"].map(|name| folder.path().join(name));
    let counting = build.clone().flags(["-fprofile-generate"]).compile();
    let is_changed_after = |side: &str| {
        succeed(tool(counting.path()).arg(side).env("LLVM_PROFILE_FILE", &raw));
        succeed(tool("llvm-profdata-22").arg("merge").arg(&raw).arg("-o").arg(&merged));
        build.clone().flags([format!("-fprofile-use={}", merged.display())]).plugin("").compile().interchanged("kernel")
    };
    assert!(is_changed_after("300"));
    assert!(!is_changed_after("1"));
}
