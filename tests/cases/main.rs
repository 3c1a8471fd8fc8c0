//! Small programs with one hazard or one wanted interchange each. The right output is what `-O0` prints.
//!
//! The first line of a program ends in `expect: same-output` or `expect: interchanged`. A line
//! `// flags: ...` gives compiler flags.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use common::{Build, file_name, flags_in, programs_in};
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let trials = programs_in("tests/cases/programs").into_iter().map(|source| {
        Trial::test(file_name(&source).to_owned(), move || {
            check(&source);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn expects_interchange(source: &Path) -> bool {
    let text = fs::read_to_string(source).unwrap();
    match text.lines().next().and_then(|line| line.split_once("expect: ")) {
        Some((_, "interchanged")) => true,
        Some((_, "same-output")) => false,
        _ => panic!("the first line does not say what to expect"),
    }
}

fn check(source: &Path) {
    let expected = Build::new(source).flags(flags_in(source)).level(0).compile().run(&[]);
    assert!(expected.status.success() && !expected.stdout.is_empty(), "the program fails at -O0: {expected:?}");

    let run = |level: u8, options: &str| {
        let program = Build::new(source).flags(flags_in(source)).level(level).plugin(options).compile();
        let output = program.run(&[]);
        assert_eq!(output.behaviour(), expected.behaviour(), "{}", program.report());
        (program, output)
    };
    run(2, "");
    run(3, "force;verify");
    run(2, "force;verify;strip=3");

    if expects_interchange(source) {
        for level in [2, 3] {
            let (program, output) = run(level, "trace");
            assert!(program.interchanged("kernel"), "the kernel is not interchanged: {}", program.report());
            // The kernel may be inlined, so its trace lines are known by their place and not by their function.
            let places: Vec<_> = program.remarks_in("kernel").iter().flat_map(|remark| &remark.location).collect();
            let reordered = output.traces.iter().any(|trace| trace.reordered && places.contains(&&trace.location));
            assert!(reordered, "the reordered copy never ran: {}", program.report());
        }
    }
}
