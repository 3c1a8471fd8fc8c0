//! Equal nests of a module share their copies.

use crate::common::Build;
use crate::{listing, source};

/// The functions with copies that a function of the program calls.
fn copies_of<'a>(ir: &'a str, name: &str) -> Vec<&'a str> {
    let is_own = |function: &&str| function.lines().next().unwrap().contains(&format!("@{name}("));
    let function = ir.split("\ndefine ").find(is_own).unwrap();
    let callees = function.split('@').filter_map(|rest| rest.split_once('(')).map(|(callee, _)| callee);
    callees.filter(|callee| callee.ends_with(".reordered")).collect()
}

#[test]
fn only_equal_copies_become_one_function() {
    let build = Build::new(source("equal_nests.c"));
    let program = build.clone().plugin("verify").compile();
    assert!(["first", "scaled", "apart", "second"].iter().all(|it| program.interchanged(it)), "{}", program.report());
    assert_eq!(program.run(&[]).behaviour(), build.compile().run(&[]).behaviour());

    let with_lines = std::fs::read_to_string(build.clone().plugin("").flags(["-S", "-emit-llvm"]).compile().path());
    for ir in [with_lines.unwrap(), listing(build.plugin("").flags(["-emit-llvm"]))] {
        assert_eq!(copies_of(&ir, "second"), ["first.reordered"]);
        assert_eq!(copies_of(&ir, "scaled"), ["scaled.reordered"]);
        assert_eq!(copies_of(&ir, "apart"), ["apart.reordered"]);
    }
}

/// A trace line makes each copy differ, but the plan is still the one that was made for the first nest.
#[test]
fn a_remembered_plan_runs_behind_its_own_guard() {
    let build = Build::new(source("equal_nests.c"));
    let output = build.clone().plugin("trace;only=first;only=scaled;only=apart;only=second").compile().run(&[]);
    assert_eq!(output.behaviour(), build.compile().run(&[]).behaviour());
    let copies: Vec<_> = output.traces.iter().map(|trace| trace.reordered).collect();
    assert_eq!(copies, [true, true, true, true, false]);
}
