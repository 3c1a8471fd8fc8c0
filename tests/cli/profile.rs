//! `profile`, and the plugin's option of that name in other hosts.

use crate::project::{Printed, Project, Run, TOTAL, repository};
use serde_json::{Value, json};

/// Four threads call the dependency's `kernel` with large, tiny and short slices. The nest at line 3 calls a closure,
/// and that at line 28 the system.
const THREADS: &str = "#[inline(never)]
fn visit(cells: &mut [[u64; 500]], observe: fn(u64)) {
    for j in 0..500 {
        for i in 0..cells.len() {
            cells[i][j] += 1;
            observe(cells[i][j]);
        }
    }
}
fn main() {
    use std::hint::black_box;
    std::panic::set_hook(Box::new(|_| {}));
    let work = || {
        let mut cells = vec![1; 20000];
        (0..50).for_each(|_| dep::kernel(&mut cells, black_box(100), black_box(200)));
        (0..7).for_each(|_| dep::kernel(&mut cells, black_box(1), black_box(2)));
        dep::kernel(&mut cells[..10], black_box(100), black_box(200));
    };
    let threads = [(); 4].map(|()| std::thread::spawn(work));
    let panics = threads.into_iter().filter_map(|thread| thread.join().err()).count();
    visit(&mut vec![[0; 500]; black_box(40)], black_box(|_| {}));
    println!(\"{panics} panics for {:?}\", std::env::args().nth(1));
    show(&mut vec![[0; 500]; black_box(40)]);
    std::process::exit(3)
}
#[inline(never)]
fn show(cells: &mut [[u64; 500]]) {
    for j in 0..500 {
        for i in 0..cells.len() {
            cells[i][j] += 1;
            std::thread::yield_now();
        }
    }
}";

pub fn nest_at(profile: &Printed, file: &str, line: u32) -> Value {
    let is_there = |at: &Value| at["file"].as_str().is_some_and(|path| path.ends_with(file)) && at["line"] == line;
    let found: Vec<_> = profile.messages("timed-nest").into_iter().filter(|nest| is_there(&nest["location"])).collect();
    assert_eq!(found.len(), 1, "{file}:{line} in {}", profile.both);
    found[0].clone()
}

#[test]
fn it_counts_every_way_through_nests_in_all_threads_and_crates() {
    for profile in ["", "lto = true"] {
        let project = Project::app_with_dependency(profile);
        project.write("app/src/main.rs", THREADS);
        let run =
            |flags: &str| project.interchange(&format!("profile --manifest-path app/Cargo.toml {flags}")).exits_with(3);
        let profile = run("--message-format json -- --top").says("4 panics for Some(\"--top\")");
        let kernel = nest_at(&profile, "dep/src/lib.rs", 3);
        assert_eq!(kernel["verdict"], "interchanged");
        assert_eq!([&kernel["calls"], &kernel["copy_calls"]], [232, 200]);
        assert_eq!(kernel["failed_checks"], json!({ "bounds": 4, "size": 28 }));
        assert_eq!(nest_at(&profile, "src/main.rs", 3)["copy_calls"], 1);
        let show = nest_at(&profile, "src/main.rs", 28);
        assert_eq!(
            [&show["verdict"], &show["name"], &show["calls"]],
            [&json!("blocked"), &json!("CallInst"), &json!(1)]
        );

        // A second run starts from zero.
        let table = run("").never_says("Compiling").says("the copy ran in 200 of 232 calls");
        table.says("the size check sent 28 to the original").says("blocked [CallInst]").says("in no nest");
        run("--top 1").says("other nest");
    }
}

#[test]
fn it_runs_what_cargo_run_would() {
    let app = Project::app();
    app.write("src/bin/other.rs", "fn main() { println!(\"{}\", std::env::var(\"WORD\").unwrap()) }");
    app.script("run", "echo \"runner $1\"; shift; exec \"$@\"");
    let runner = "[target.x86_64-unknown-linux-gnu]\nrunner = ['./run', 'two words']";
    app.write(".cargo/config.toml", format!("env.WORD = 'configured'\n{runner}"));
    app.interchange("profile").fails().says("could not determine which binary to run");
    app.interchange("profile --bin app")
        .succeeds()
        .says(TOTAL)
        .says("the copy ran in 1 of 1 call")
        .says("Finished")
        .never_says("Running");
    app.interchange("profile --bin other").succeeds().says("runner two words\nconfigured").says("ran no loop nest");
}

/// Builds `examples/` or a program in the project with the option `profile`, runs it, and reports on its file.
pub fn profiled(project: &Project, compiler: &str, flags: &str) -> Printed {
    let plugin = project.plugin();
    let mut compile = project.command(compiler);
    compile.args(["-O2", "-g", "-o", "program", &format!("-fpass-plugin={plugin}")]).args(flags.split(' '));
    if flags.contains("-flto") {
        compile.args(["-fuse-ld=lld", &format!("-Wl,--load-pass-plugin={plugin}")]);
    }
    compile.env("LOOP_INTERCHANGE", "profile;verify").succeeds().never_says("warning");
    project.write("100%.yaml", "");
    project.command(project.path("program")).env("LOOP_INTERCHANGE_PROFILE", "100%.yaml").succeeds();
    project.interchange("report 100%.yaml --message-format json").succeeds()
}

#[test]
fn c_and_fortran_programs_write_a_file_that_report_reads() {
    let project = Project::empty();
    project.copy("examples", ".");
    for flags in ["", "-flto ", "-flto=thin ", "-m32 ", "-static "] {
        let profile = profiled(&project, "clang-22", &format!("{flags}c/main.c c/scale.c"));
        let nest = nest_at(&profile, "scale.c", 2);
        assert_eq!([&nest["calls"], &nest["copy_calls"]], [1, 1], "{flags}");
    }
    assert_eq!(nest_at(&profiled(&project, "flang-22", "fortran/scale.f90"), "scale.f90", 6)["copy_calls"], 1);

    // Without the variable the file has its default name, and runs add up.
    for _ in 0..2 {
        project.command(project.path("program")).succeeds();
    }
    project.interchange("report loop-interchange.profile.yaml").succeeds().says("the copy ran in 2 of 2 calls");
    let mut lost = project.command(project.path("program"));
    lost.env("LOOP_INTERCHANGE_PROFILE", "no/folder").succeeds().says("no/folder: No such file");
}

#[test]
fn time_and_calls_are_counted_once_across_callers_exceptions_and_forks() {
    let project = Project::empty();
    project.write("%s%n.cpp", std::fs::read(repository().join("tests/cli/programs/callers.cpp")).unwrap());
    let profile = profiled(&project, "clang++-22", "%s%n.cpp");
    let [inner, outer] = [6, 16].map(|line| nest_at(&profile, "%s%n.cpp", line));
    assert_eq!([&inner["calls"], &outer["calls"]], [7, 1]);
    // However busy the machine is, the sleeps take so long, and they are the time of a callee.
    let seconds = |record: &Value| record["seconds"].as_f64().unwrap();
    let all = seconds(&profile.messages("profile-summary")[0]);
    assert!(all - seconds(&inner) - seconds(&outer) >= 0.09, "{}", profile.both);
}

#[test]
fn single_loops_are_timed_and_only_a_profile_speaks_of_them() {
    let project = Project::empty();
    project.copy("tests/cli/programs", ".");
    let profile = profiled(&project, "clang-22", "single_loops.c -lm -fsave-optimization-record");
    let [rounding, filter] = [7, 12].map(|line| nest_at(&profile, "single_loops.c", line));
    assert_eq!([&rounding["verdict"], &rounding["calls"]], [&json!("widened"), &json!(1)]);
    assert_eq!(filter["verdict"], "blocked");
    assert!(filter["message"].as_str().unwrap().contains("waits for the value at line 13"), "{filter}");
    project.interchange("report . --include-not-analysed").succeeds().never_says("single_loops.c");
}

#[test]
fn a_loop_is_named_where_it_was_written_and_not_in_its_iterator() {
    let project = Project::app_with_dependency("");
    project.copy("tests/cli/programs/iterators", ".");
    let profile = project.interchange("profile --manifest-path app/Cargo.toml --message-format json").succeeds();
    for line in [4, 12] {
        assert_eq!(nest_at(&profile, "src/main.rs", line)["calls"], 1);
    }
}

#[test]
fn a_changed_nest_inside_a_timed_loop_keeps_its_own_time() {
    let project = Project::empty();
    project.copy("tests/cli/programs", ".");
    let profile = profiled(&project, "clang-22", "wrapped.c");
    let [outer, inner] = [7, 10].map(|line| nest_at(&profile, "wrapped.c", line));
    assert_eq!([&outer["calls"], &inner["calls"], &inner["copy_calls"]], [1, 5, 5]);
    assert!(inner["seconds"].as_f64().unwrap() > 0.0, "{}", profile.both);
}

#[test]
fn a_changed_nest_names_the_loops_that_its_time_includes() {
    let project = Project::empty();
    project.copy("tests/cli/programs", ".");
    profiled(&project, "clang-22", "time_loop.c");
    let table = project.interchange("report 100%.yaml").succeeds();
    table.says("the loops are at lines 5, 6, 7, 9, 10").says("includes the loop at line 19, which stays: the store");
}

#[test]
fn a_copy_that_never_ran_is_in_vain() {
    let project = Project::app_with_dependency("");
    let main = "fn main() { dep::kernel(&mut [1; 2], std::hint::black_box(1), std::hint::black_box(2)) }";
    project.write("app/src/main.rs", main);
    let table = project.interchange("profile --manifest-path app/Cargo.toml").succeeds();
    table.says("interchanged, in vain: the copy ran in 0 of 1 call").says("% in vain)");
}
