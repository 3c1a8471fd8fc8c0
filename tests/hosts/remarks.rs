//! Remarks reach the user through each host's own flags, at the user's own line.

use crate::common::{Build, Location, Remark, in_repository, plugin};
use crate::source;

fn line_of(name: &str, text: &str) -> Location {
    Location::of_text(&source(name), text)
}

/// Checks the printed remark, its YAML record and the trace line, and returns the record.
#[track_caller]
fn check(name: &str, printing: &[&str]) -> Remark {
    let outer = line_of(name, "outer loop");
    let program = Build::new(source(name)).plugin("trace").compile();
    let passed: Vec<_> = program.remarks.iter().filter(|remark| remark.interchanged()).collect();
    let [remark] = passed[..] else { panic!("expected one passed remark: {}", program.report()) };
    assert_eq!(remark.location.as_ref(), Some(&outer));
    assert!(remark.function.contains("kernel") && remark.message().starts_with("interchanged:"), "{remark}");
    let loops: Vec<_> = remark.all("Loop").map(|argument| argument.location.clone()).collect();
    assert_eq!(loops, [Some(outer.clone()), Some(line_of(name, "inner loop"))]);
    assert_eq!((remark.value("OldOrder"), remark.value("NewOrder")), (Some("1, 2"), Some("2, 1")));

    let traces = program.run(&["120", "90"]).traces;
    assert!(traces[0].function.contains("kernel") && traces[0].location == outer, "{traces:?}");

    let printed = Build::new(source(name)).flags(printing).compile().diagnostics;
    let place = format!("{name}:{}:", outer.line);
    assert!(printed.lines().any(|line| line.contains(&place) && line.contains(&remark.message())), "{printed}");
    remark.clone()
}

fn check_with_rpass(name: &str) -> Remark {
    check(name, &[&format!("-fpass-plugin={}", plugin().display()), "-Rpass=loop-interchange"])
}

#[test]
fn in_c() {
    let remark = check_with_rpass("add.c");
    assert!(remark.lists("Checks", "overlap") && remark.lists("Checks", "size"), "{remark:?}");
    let access = remark.all("Access").next().expect("the remark names an access");
    assert_eq!(access.location, Some(line_of("add.c", "c[i * cols + j] =")));
    assert_eq!(remark.value("Stride"), Some("a run-time number of bytes"));
}

#[test]
fn in_cpp_not_inside_the_standard_library() {
    assert!(check_with_rpass("add.cpp").lists("Checks", "bounds"));
}

#[test]
fn in_fortran() {
    assert!(!check_with_rpass("add.f90").lists("Checks", "overlap"));
}

#[test]
fn in_rust_not_inside_the_standard_library() {
    let remark = check("add.rs", &[&format!("-Zllvm-plugins={}", plugin().display()), "-Cremark=loop-interchange"]);
    assert!(remark.lists("Checks", "bounds") && !remark.lists("Checks", "overlap"), "{remark:?}");
}

#[test]
fn a_refusal_names_its_obstacles() {
    let source = in_repository("tests/forms/programs/c_refused.c");
    let program = Build::new(&source).plugin("no-widen").flags(["-Rpass-missed=loop-interchange"]).compile();
    let only = |function| match program.remarks_in(function)[..] {
        [remark] => remark,
        _ => panic!("expected one remark in {function}: {}", program.report()),
    };

    let dependence = only("skewed");
    assert!(dependence.message().starts_with("not interchanged:"), "{dependence}");
    assert!(program.diagnostics.contains(&dependence.message()), "{}", program.diagnostics);
    let statement = Some(Location::of_text(&source, "out[i + 1][j - 1]"));
    let obstacles: Vec<_> = dependence.all("Obstacle").map(|argument| &argument.location).collect();
    assert_eq!(obstacles, [&statement, &statement]);
    assert_eq!(dependence.value("Walk"), Some("strided"));

    assert_eq!(only("printing").value("Obstacle"), Some("call to printf"));
    assert_eq!(only("best_order").value("Walk"), Some("fine"));
}
