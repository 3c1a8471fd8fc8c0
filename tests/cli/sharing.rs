//! `build`, `report` and `profile` share the crates that they have compiled.

use crate::project::{KERNEL, MAIN, Printed, Project, Run, TOTAL, manifest};
use itertools::Itertools;
use std::{fs, os::unix::fs::MetadataExt};

/// `app` with three vendored dependencies: `nests` has the kernel, `plain` has a build script, and `derive` is a macro.
fn project() -> Project {
    let project = Project::empty();
    let script = r#"fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/one.rs", "1").unwrap() }"#;
    let plain = r#"#[inline(never)] pub fn one() -> u8 { include!(concat!(env!("OUT_DIR"), "/one.rs")) }"#;
    let derive = "#[proc_macro] pub fn same(code: proc_macro::TokenStream) -> proc_macro::TokenStream { code }";
    for (name, rest, code) in [
        ("nests", "[dependencies]\nplain = '0.1'", KERNEL),
        ("plain", "", plain),
        ("derive", "[lib]\nproc-macro = true", derive),
    ] {
        project.write(&format!("vendor/{name}/Cargo.toml"), manifest(name, rest));
        project.write(&format!("vendor/{name}/src/lib.rs"), code);
        project.write(&format!("vendor/{name}/.cargo-checksum.json"), r#"{"files":{}}"#);
    }
    project
        .write("vendor/plain/build.rs", script)
        .write(".cargo/config.toml", "source.crates-io.replace-with = 'here'\nsource.here.directory = 'vendor'\n")
        .write("Cargo.toml", manifest("app", "[dependencies]\nnests = '0.1'\nderive = '0.1'"))
        .write("src/main.rs", format!("derive::same!{{ use nests::kernel; }}{MAIN}"));
    project
}

fn compiled(printed: &Printed) -> String {
    let names = printed.both.lines().filter_map(|line| line.trim().strip_prefix("Compiling ")?.split(' ').next());
    names.sorted().dedup().join(" ")
}

/// Runs one of the three commands, checks its result, and returns the crates that it compiled.
fn step(project: &Project, command: &str, flags: &str) -> String {
    let line = match command {
        "build" => "run --release",
        "report" => "report --include-deps",
        other => other,
    };
    let printed = project.traced(&format!("{line} {flags}")).succeeds();
    assert!(!project.path("loop-interchange.profile.yaml").exists(), "`{command}` ran timers: {}", printed.both);
    compiled(&match command {
        "build" => printed.ran_reordered(),
        "report" => printed.says("nests/src/lib.rs:3").says("1 nest interchanged"),
        _ => printed.says(TOTAL).says("nests/src/lib.rs:3").says("the copy ran in 1 of 1 call"),
    })
}

#[test]
fn only_timers_need_another_compilation_in_any_order() {
    for order in [["build", "report", "profile"], ["report", "profile", "build"], ["profile", "report", "build"]] {
        let project = project();
        assert_eq!(step(&project, order[0], ""), "app derive nests plain");
        for command in &order[1..] {
            let changes_timers = *command != "report" && (*command == "profile" || order[0] == "profile");
            let expected = if changes_timers { "app nests plain" } else { "" };
            assert_eq!(step(&project, command, ""), expected, "{order:?}");
        }
        for command in order {
            assert_eq!(step(&project, command, ""), "", "{order:?}");
        }
    }
}

#[test]
fn a_profile_without_dependencies_compiles_only_the_users_crates() {
    let project = project();
    project.write(
        "src/main.rs",
        format!("{KERNEL}{}", MAIN.replace("println", "nests::kernel(&mut [0; 1], 1, 1); println")),
    );
    project.traced("build --release").succeeds();
    let own = project.traced("profile --no-deps").succeeds().says("src/main.rs:3").never_says("nests/src");
    assert_eq!(compiled(&own), "app");
    project.traced("profile").succeeds().says("src/main.rs:3").says("nests/src/lib.rs:3");
}

#[test]
fn among_large_dependencies_only_a_hot_one_gets_timers() {
    let project = project();
    let main = "fn main() {
        let mut cells = vec![1; 1 << 20];
        // Nearly all of the processor time goes here, however fast the machine is.
        let start = std::time::Instant::now();
        while start.elapsed().as_millis() < 500 { nests::kernel(&mut cells, 1 << 10, std::hint::black_box(1 << 10)) }
        println!(\"read {}\", std::io::read_to_string(std::io::stdin()).unwrap());
    }";
    project.write("vendor/plain/src/lib.rs", "pub static LARGE: [u8; 2 << 20] = [1; 2 << 20];");
    project.write("src/main.rs", main).write("input", "words");
    let profile = |flags: &str| {
        let input = fs::File::open(project.path("input")).unwrap();
        project.interchange(&format!("profile {flags}")).stdin(input).succeeds().says("nests/src/lib.rs:3")
    };
    let runs = |printed: &Printed| printed.stdout.matches("read words").count();
    project.interchange("build --release").succeeds();
    let first = profile("").says("timers to `nests`");
    assert_eq!((&*compiled(&first), runs(&first)), ("app nests", 2));
    let second = profile("");
    assert_eq!((&*compiled(&second), runs(&second)), ("", 1));
    let all = profile("--all-deps");
    assert_eq!((&*compiled(&all), runs(&all)), ("app nests plain", 1));
}

#[test]
fn libraries_take_their_disk_space_once() {
    let project = project();
    step(&project, "build", "");
    project.traced("report --no-such-option").exits_with(1);
    project.traced("report").succeeds().never_says("warning");
    let files = fs::read_dir(project.path("target/interchange-report/release/deps")).unwrap().map(Result::unwrap);
    let libraries = files.filter(|file| file.path().extension().is_some_and(|kind| kind == "rlib"));
    assert_eq!(libraries.map(|file| file.metadata().unwrap().nlink()).collect_vec(), [2, 2]);
}

#[test]
fn it_works_with_a_target_a_build_folder_and_another_profile() {
    let project = project();
    let flags = "--target x86_64-unknown-linux-gnu --config build.build-dir='scratch'";
    step(&project, "build", flags);
    assert_eq!(step(&project, "report", flags), "");

    let flags = "--profile fast --config profile.fast.inherits='release'";
    step(&project, "profile", flags);
    assert_eq!(step(&project, "report", flags), "");
}

#[test]
fn it_shares_again_after_the_options_change_and_follows_edits() {
    let project = project();
    project.interchange("report").succeeds();
    step(&project, "build", "");
    assert_eq!(step(&project, "report", ""), "");

    let records = || fs::read_dir(project.path("target/interchange/remarks")).unwrap().count();
    let before = records();
    project.write("src/main.rs", format!("use nests::kernel;{}", MAIN.replace("println!(\"", "println!(\"new ")));
    project.traced("profile").succeeds().says("new 2010000");
    project.traced("run --release").succeeds().says("new 2010000");
    assert_eq!(records(), before);
}

#[test]
fn a_build_script_with_a_native_build_tree_runs_again() {
    let project = project();
    let script = r#"fn main() {
        std::env::set_current_dir(std::env::var("OUT_DIR").unwrap()).unwrap();
        std::fs::write("one.rs", "1").unwrap();
        std::fs::write("CMakeCache.txt", std::env::var("OUT_DIR").unwrap()).unwrap();
    }"#;
    project.write("vendor/plain/build.rs", script);
    step(&project, "build", "");
    assert_eq!(step(&project, "report", ""), "app nests plain");
}

#[test]
fn a_build_keeps_its_remapped_paths_and_gets_no_line_tables() {
    let sections = |project: &Project| {
        let mut dump = project.command("llvm-dwarfdump-22");
        dump.args(["--show-sources", "target/interchange/release/app"]).succeeds()
    };
    for flags in ["", "--config profile.release.strip=false"] {
        let project = project();
        step(&project, "report", flags);
        step(&project, "build", flags);
        sections(&project).never_says("nests/src");
    }
    let project = project();
    let remap = format!("--remap-path-prefix={}=/hidden", project.path("vendor").display());
    for line in ["report", "build --release --config profile.release.debug=1"] {
        project.interchange(line).env("CARGO_ENCODED_RUSTFLAGS", &remap).succeeds();
    }
    sections(&project).says("/hidden/nests/src").never_says("vendor");
}

#[test]
fn a_file_that_the_user_names_still_gets_the_records() {
    let project = project();
    project.traced("build --release").env("LOOP_INTERCHANGE_RECORDS", project.path("mine.yaml")).succeeds();
    assert!(project.read("mine.yaml").contains("Name: Interchanged"));
    step(&project, "report", "");
}
