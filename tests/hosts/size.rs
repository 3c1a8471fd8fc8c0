//! Code that is optimized for size, or cold, gets no second copy of a nest.

use crate::common::{Build, Program, succeed, tool};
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

/// Compiles a program with the counts of its run on one size.
fn trained(name: &str, side: &str) -> Program {
    let (build, folder) = (Build::new(source(name)), tempfile::tempdir().unwrap());
    let [raw, merged] = ["raw", "merged"].map(|name| folder.path().join(name));
    let counting = build.clone().flags(["-fprofile-generate"]).compile();
    succeed(tool(counting.path()).arg(side).env("LLVM_PROFILE_FILE", &raw));
    succeed(tool("llvm-profdata-22").arg("merge").arg(&raw).arg("-o").arg(&merged));
    build.flags([format!("-fprofile-use={}", merged.display())]).plugin("trace").compile()
}

#[test]
fn a_hot_nest_gets_a_copy_only_if_that_pays_at_the_counted_trips() {
    let (tiny, large) = (trained("counted.c", "3"), trained("counted.c", "300"));
    let names: Vec<_> = tiny.remarks_in("kernel").iter().map(|remark| remark.name.as_str()).collect();
    assert!(!tiny.interchanged("kernel") && !names.contains(&"Disabled"), "{}", tiny.report());
    let output = large.run(&["300"]);
    assert!(output.ran_reordered(), "{}", large.report());
    assert_eq!(output.behaviour(), tiny.run(&["300"]).behaviour());
}

#[test]
fn a_nest_that_a_profile_shows_to_be_cold_gets_no_copy() {
    let is_changed_after = |side: &str| trained("seldom.c", side).interchanged("kernel");
    assert!(is_changed_after("300"));
    assert!(!is_changed_after("1"));
}
