//! Small programs with one hazard or one wanted interchange each. The right output is what `-O0` prints.
//!
//! The first line of a program ends in `expect: same-output` or `expect: interchanged`. A line
//! `// flags: ...` gives compiler flags.
//!
//! A program whose hazard lies in the guard or the copy says what must happen under `force`, so that it does not pass
//! by being refused: `// when forced: kernel reordered, kernel original, other jammed`. That holds for each function
//! whose name has the first word in it. `reordered` and `original` say which way a run takes through the changed nest,
//! and any other word is a step or check that its remark must list.
//! A line `// by default: ...` says the same of the default options. `widened` says that a single loop has a copy.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use common::{Build, Language, Output, Program, comment, file_name, flags_in, plugin, programs_in, succeed, tool};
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
    let (program, output) = run(2, "");
    if !expects_interchange(source) {
        check_claims(source, "by default: ", &program, &output);
    }
    run(3, "force;verify");
    let (program, output) = run(2, "force;verify;trace;strip=3");
    check_claims(source, "when forced: ", &program, &output);

    if Language::of(source) == Some(Language::Ir) {
        for passes in ["interchange<verify>", "interchange<force;verify>"] {
            assert_eq!(run_after(passes, source).behaviour(), expected.behaviour(), "after {passes}");
        }
    }

    if expects_interchange(source) {
        for level in [2, 3] {
            let (program, output) = run(level, "trace");
            assert!(program.interchanged("kernel"), "the kernel is not interchanged: {}", program.report());
            // The kernel may be inlined, so its trace lines are known by their place and not by their function.
            let places: Vec<_> = program.remarks_in("kernel").iter().flat_map(|remark| &remark.location).collect();
            let reordered = output.traces.iter().any(|trace| trace.reordered && places.contains(&&trace.location));
            assert!(reordered, "the reordered copy never ran: {}", program.report());
            check_claims(source, "by default: ", &program, &output);
        }
    }
}

/// Runs IR after the pass alone. A pipeline would tidy away what such a case is about.
fn run_after(passes: &str, source: &Path) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let changed = folder.path().join("changed.ll");
    let mut opt = tool("opt-22");
    opt.arg("-load-pass-plugin").arg(plugin()).arg(format!("-passes={passes}"));
    let printed = succeed(opt.arg(source).args(["-S", "-o"]).arg(&changed)).stderr;
    assert!(printed.is_empty(), "{printed}");
    Build::new(changed).level(0).compile().run(&[])
}

fn check_claims(source: &Path, heading: &str, program: &Program, output: &Output) {
    let text = fs::read_to_string(source).unwrap();
    let lists = text.lines().filter_map(|line| comment(line)?.strip_prefix(heading));
    for claim in lists.flat_map(|list| list.split(", ")) {
        let (name, word) = claim.split_once(' ').expect("a name and a word");
        let remarks = program.remarks_in(name);
        let holds_in = |function: &str| {
            if word == "widened" {
                let function = function.trim_end_matches(".channels");
                return remarks.iter().any(|remark| remark.function == function && remark.name == "Widened");
            }
            // A clone for a constant number of channels has no loop over them.
            let function = if word == "joined" { function.trim_end_matches(".channels") } else { function };
            remarks.iter().filter(|remark| remark.function == function && remark.interchanged()).any(|remark| {
                let mut runs = output
                    .traces
                    .iter()
                    .filter(|trace| trace.function == function || remark.location.as_ref() == Some(&trace.location));
                match word {
                    "reordered" | "original" => runs.any(|trace| trace.reordered == (word == "reordered")),
                    _ => remark.lists("Also", word) || remark.lists("Checks", word),
                }
            })
        };
        let holds = !remarks.is_empty() && remarks.iter().all(|remark| holds_in(&remark.function));
        assert!(holds, "not so: {claim}\n{:?}\n{}", output.traces.first(), program.report());
    }
}
