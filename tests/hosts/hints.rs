//! Hints in the source do no harm in the copy.

use crate::common::Build;
use crate::{listing, source};

#[test]
fn a_pragma_gives_no_new_warning() {
    let warnings = |build: Build| {
        let printed = build.compile().diagnostics;
        printed.lines().filter(|line| line.contains("-Wpass-failed")).map(str::to_owned).collect::<Vec<_>>()
    };
    let pragmas =
        ["unroll", "unroll 3", "unroll_and_jam", "clang loop vectorize(enable)", "clang loop distribute(enable)"];
    for (place, pragma) in ["OUTER", "INNER"].into_iter().flat_map(|place| pragmas.map(|pragma| (place, pragma))) {
        let build = Build::new(source("unroll_pragma_warns.c")).flags(["-S", &format!("-D{place}={pragma}")]);
        let program = build.clone().plugin("").compile();
        assert!(program.interchanged("colsum"), "{}", program.report());
        let new: Vec<_> = program.diagnostics.lines().filter(|line| line.contains("-Wpass-failed")).collect();
        let old = if new.is_empty() { Vec::new() } else { warnings(build) };
        assert!(new.len() <= old.len(), "{place} {pragma}: {new:#?} for {old:#?}");
    }
}

#[test]
fn a_slot_stays_in_the_cache() {
    let build = Build::new(source("nontemporal_slot.c")).plugin("");
    assert!(build.clone().flags(["-S"]).compile().interchanged("kernel"));
    let ir = listing(build.flags(["-emit-llvm", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]));
    let hinted: Vec<_> = ir.lines().filter(|line| line.contains(", !nontemporal")).collect();
    // The original and the copy each have the store that the program asks for, and a zero for when there are no rows.
    assert!(hinted.len() <= 4 && hinted.iter().all(|line| line.contains("store")), "{ir}");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn only_the_minima_of_a_jammed_copy_are_marked_as_unpredictable() {
    let build = Build::new(crate::common::in_repository("tests/cases/programs/edit_distances.c"));
    let ir = listing(build.plugin("verify").flags(["-emit-llvm"]));
    let marked: Vec<_> = ir.split("\ndefine ").filter(|function| function.contains(", !unpredictable")).collect();
    let names: Vec<_> = marked.iter().filter_map(|function| function.split_once('(')).map(|it| it.0).collect();
    assert!(names.len() == 2 && names.iter().all(|name| name.ends_with(".reordered")), "{names:?}");
}
