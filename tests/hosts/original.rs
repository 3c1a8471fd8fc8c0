//! The user's own code stays as it is, but for the way to the copy and back.

use std::collections::BTreeMap;
use std::path::Path;

use crate::common::{Build, in_repository, plugin, succeed, tool};

/// The instructions of each function but for phis and branches, without metadata and attributes.
fn instructions(ir: &str) -> BTreeMap<&str, Vec<&str>> {
    let functions = ir.split("\ndefine ").skip(1).map(|text| {
        let (head, body) = text.split_once("{\n").unwrap();
        let lines = body.lines().take_while(|&line| line != "}").filter(|line| line.starts_with("  "));
        let lines = lines.filter(|line| !line.contains(" = phi ") && !line.starts_with("  br "));
        (head.split(['@', '(']).find(|part| !part.contains(' ')).unwrap(), lines.map(without_notes).collect())
    });
    functions.collect()
}

fn without_notes(line: &str) -> &str {
    line.split(", !").next().unwrap().split("(metadata !").next().unwrap().split(" #").next().unwrap()
}

fn after(passes: &str, file: &Path) -> String {
    let mut opt = tool("opt-22");
    succeed(opt.arg("-load-pass-plugin").arg(plugin()).arg(format!("-passes={passes}")).arg(file).arg("-S")).stdout
}

#[test]
fn each_instruction_of_a_loop_that_is_rewritten_in_a_draft_is_still_there() {
    for name in ["c_accessors.c", "c_selection.c", "c_work.c", "c_loops.c"] {
        let source = in_repository("tests/forms/programs").join(name);
        let flags =
            ["-S", "-emit-llvm", "-g0", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm", "-unroll-runtime=false"];
        let (ir, folder) = (Build::new(source).flags(flags).compile(), tempfile::tempdir().unwrap());
        // Values with names keep them, and the pass finds the loops in their normal form.
        let named = folder.path().join("named.ll");
        std::fs::write(&named, after("loop-simplify,lcssa,instnamer", &ir.path())).unwrap();
        let (plain, changed) = (after("verify", &named), after("interchange<verify>", &named));
        assert!(changed.contains("interchange.copy"), "{name}");
        let kept = instructions(&changed);
        for (function, all) in instructions(&plain) {
            let lost: Vec<_> = all.iter().filter(|line| !kept[function].contains(line)).collect();
            assert!(lost.is_empty(), "{name}, {function}: {lost:?}");
        }
        assert_eq!(instructions(&after("interchange<dry-run>", &named)), instructions(&plain), "{name}");
    }
}

/// Otherwise LLVM would test in the original whether the array overlaps the picture.
#[test]
fn the_call_of_a_copy_lets_no_local_array_escape() {
    let source = in_repository("tests/hosts/programs/local_array.c");
    let ir = Build::new(source).flags(["-S", "-emit-llvm", "-g0"]).plugin("force").compile();
    let ir = std::fs::read_to_string(ir.path()).unwrap();
    let head = |name: &str| ir.lines().find(|line| line.starts_with("define ") && line.contains(name)).unwrap();
    let kept = |name| head(name).matches("ptr %").count();
    assert!(head("@sums.reordered(").contains("captures(address)"));
    assert_eq!(["@sums.reordered(", "@addresses.reordered("].map(kept), [0, 1]);
}
