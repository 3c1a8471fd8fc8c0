//! Each option, through the environment variable.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::sync::LazyLock;

use common::{Build, Output, Program, execute, in_repository, plugin, succeed};

const NESTS: [&str; 5] = ["brighten", "filter", "product", "transpose", "steps"];

fn build() -> Build {
    Build::new(in_repository("tests/options/programs/nests.cpp"))
}

fn compile(options: &str) -> Program {
    build().plugin(options).compile()
}

/// Runs a program, and checks that it does what the plain one does.
#[track_caller]
fn run(program: &Program, arguments: &[&str]) -> Output {
    static PLAIN: LazyLock<Program> = LazyLock::new(|| build().compile());
    let output = program.run(arguments);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(output.behaviour(), PLAIN.run(arguments).behaviour(), "{}", program.report());
    output
}

/// The copy that a nest took the first time that it ran: true for the reordered one.
fn copy(output: &Output, nest: &str) -> Option<bool> {
    output.traces.iter().find(|trace| trace.function.contains(nest)).map(|trace| trace.reordered)
}

/// The nests that have a guard when the program is built with these options.
#[track_caller]
fn changed(options: &str) -> Vec<&'static str> {
    let output = run(&compile(&format!("trace;{options}")), &["70"]);
    NESTS.into_iter().filter(|nest| copy(&output, nest).is_some()).collect()
}

/// The assembly, with the variable set to `options` or not set at all.
fn code(options: Option<&str>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let load = format!("-fpass-plugin={}", plugin().display());
    let mut command = build().flags(["-S", "-g0", &load]).command(folder.path());
    succeed(command.envs(options.map(|options| ("LOOP_INTERCHANGE", options))));
    fs::read_to_string(folder.path().join("program")).unwrap()
}

/// What the compiler prints when it fails.
#[track_caller]
fn error(build: Build) -> String {
    let folder = tempfile::tempdir().unwrap();
    let output = execute(&mut build.command(folder.path()));
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(!output.stderr.contains("Stack dump") && !output.stderr.contains("panicked"), "{}", output.stderr);
    output.stderr
}

fn rust_paths() -> Build {
    Build::new(in_repository("tests/options/programs/paths.rs")).flags(["--crate-type=rlib"])
}

#[test]
fn an_empty_value_means_the_defaults() {
    assert!(code(Some("")) == code(None));
    assert!(compile("").interchanged("brighten"));
}

#[test]
fn trace_tells_which_copy_ran() {
    let program = compile("trace");
    assert_eq!(copy(&run(&program, &["70"]), "brighten"), Some(true));
    assert_eq!(copy(&run(&program, &["3"]), "brighten"), Some(false));
    assert_eq!(run(&compile(""), &["70"]).traces, []);
}

#[test]
fn force_drops_the_size_tests_but_not_the_safety_tests() {
    let program = compile("force;trace");
    assert_eq!(copy(&run(&program, &["3"]), "brighten"), Some(true));
    assert_eq!(copy(&run(&program, &["70", "overlap"]), "brighten"), Some(false));
}

#[test]
fn dry_run_gives_remarks_and_changes_nothing() {
    let program = compile("dry-run;trace");
    assert!(program.interchanged("brighten"), "{}", program.report());
    assert_eq!(run(&program, &["70"]).traces, []);
}

#[test]
fn only_chooses_functions() {
    assert_eq!(changed("only=brighten"), ["brighten"]);
    assert_eq!(changed("only=sound::filter;only=product"), ["filter", "product"]);
    assert_eq!(changed("only=image::filter"), [""; 0]);
}

#[test]
fn skip_leaves_functions_out() {
    assert_eq!(changed("skip=image::brighten;skip=transpose"), ["filter", "product", "steps"]);
    assert_eq!(changed("only=brighten;only=filter;skip=filter"), ["brighten"]);
}

#[test]
fn skip_holds_where_the_function_is_inlined() {
    for (name, flags) in [("inlined.c", ["-g0", "-g"]), ("inlined.rs", ["-Cdebuginfo=0", "-Cdebuginfo=2"])] {
        let build = Build::new(in_repository("tests/options/programs").join(name));
        let expected = build.clone().compile().run(&[]);
        for flag in flags {
            let copies = |options: &str| {
                let output = build.clone().flags([flag]).plugin(&format!("trace;{options}")).compile().run(&[]);
                assert_eq!(output.behaviour(), expected.behaviour());
                assert!(output.traces.iter().all(|trace| trace.function.contains("caller")), "{output:?}");
                output.traces.len()
            };
            assert_eq!(copies("skip=nobody"), 4, "{name} {flag}");
            assert_eq!(copies("skip=plain,always,through_helper"), 1, "{name} {flag}");
        }
    }
}

#[test]
fn skip_finds_by_debug_information_what_rustc_has_inlined() {
    let build = Build::new(in_repository("tests/options/programs/inlined_early.rs")).flags(["--crate-type=rlib"]);
    assert!(build.clone().plugin("").compile().interchanged("caller"));
    assert!(!build.plugin("skip=small").compile().interchanged("caller"));
}

#[test]
fn only_takes_a_rust_path() {
    let program = rust_paths().plugin("only=sound::scale").compile();
    assert!(program.interchanged("sound") && !program.interchanged("image"), "{}", program.report());
}

#[test]
fn limit_changes_the_first_nests() {
    assert_eq!(changed("limit=0"), [""; 0]);
    assert_eq!(changed("limit=2"), ["brighten", "filter"]);
    let program = compile("limit=1");
    assert_eq!(program.remarks_in("filter")[0].name, "Disabled", "{}", program.report());
}

#[test]
fn verify_accepts_the_code_and_does_not_change_it() {
    assert!(code(Some("verify")) == code(None));
}

/// Checks that `option` switches off a step that `nest` gets by default, and that both results are right.
#[track_caller]
fn assert_switches_off(option: &str, nest: &str, step: &str) {
    for (options, expected) in [("", true), (option, false)] {
        let program = compile(options);
        let found = program.remarks_in(nest).iter().any(|remark| remark.lists("Also", step));
        assert_eq!(found, expected, "{step} with `{options}`: {}", program.report());
        run(&program, &["131"]);
    }
}

#[test]
fn no_tile_switches_tiling_off() {
    assert_switches_off("no-tile", "transpose", "tiled");
}

#[test]
fn no_jam_switches_unroll_and_jam_off() {
    assert_switches_off("no-jam", "filter", "jammed");
}

#[test]
fn no_hoist_keeps_the_guard_inside_the_outer_loop() {
    let guards = |program: &Program| run(program, &["70"]).traces.len();
    assert_eq!(guards(&compile("only=steps;trace")), 1);
    let program = compile("only=steps;trace;no-hoist");
    assert_eq!(guards(&program), 70 / 8);
    assert_eq!(copy(&run(&program, &["70"]), "steps"), Some(true));
    assert_eq!(copy(&run(&program, &["70", "overlap"]), "steps"), Some(false));
}

#[test]
fn strip_sets_the_length_of_strips() {
    let [short, long] = [3, 8].map(|length| code(Some(&format!("only=filter;force;strip={length}"))));
    assert!(short != long, "the option has no effect");
    for length in [1, 3, 8] {
        let program = compile(&format!("force;verify;trace;strip={length}"));
        for size in ["7", "8", "9", "25"] {
            assert_eq!(copy(&run(&program, &[size]), "filter"), Some(true));
        }
    }
}

#[test]
fn print_shows_the_stages_and_does_not_change_the_code() {
    let text = compile("only=brighten;print").diagnostics;
    let headings: Vec<_> = text.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(headings, ["nest", "schedule", "guard", "copy"], "{text}");
    assert!(text.contains("for i2 in ") && text.contains("(Overlap)"), "{text}");
    assert_eq!(compile("only=brighten").diagnostics, "");
    assert!(code(Some("only=brighten;print")) == code(Some("only=brighten")));
}

#[test]
fn seed_picks_schedules_that_differ_repeat_and_are_right() {
    let schedules = |seed: u32| {
        let program = compile(&format!("seed={seed};verify;trace;print"));
        assert!(["7", "70"].iter().all(|size| run(&program, &[size]).ran_reordered()), "seed {seed}");
        program.diagnostics
    };
    let [first, second, third, again] = [1, 2, 3, 1].map(schedules);
    assert!(first != second && second != third && first != third);
    assert!(first == again);
}

#[test]
fn an_unknown_option_fails_and_lists_the_known_ones() {
    let known =
        "force dry-run only skip limit verify trace profile no-tile no-jam no-hoist no-dispatch stack strip seed print";
    for build in [build(), rust_paths(), rust_paths().flags(["-Ccodegen-units=4"])] {
        let message = error(build.plugin("verify;froce"));
        assert!(message.contains("froce") && known.split(' ').all(|option| message.contains(option)), "{message}");
    }
}

#[test]
fn a_bad_value_fails() {
    for option in ["limit", "limit=many", "limit=-1", "strip=0", "stack=4k", "seed", "seed=x", "only", "force=1"] {
        let message = error(build().plugin(option));
        assert!(message.contains(option.split('=').next().unwrap()), "{message}");
    }
}
