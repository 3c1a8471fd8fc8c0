//! Runs the commands in the documentation.

use crate::{
    markdown::{Block, blocks, text_of},
    package::Installed,
    project::{Printed, Project, Run, manifest},
};
use std::env;

fn matrices() -> Project {
    let project = Project::empty();
    project.write("Cargo.toml", manifest("matrices", "")).write("src/main.rs", text_of("examples/matrices.rs"));
    project
}

fn in_language(page: &str, language: &str) -> Vec<Block> {
    let found: Vec<_> = blocks(page).into_iter().filter(|block| block.language == language).collect();
    assert!(!found.is_empty(), "{page} has no {language} block");
    found
}

fn shell(project: &Project, script: &str) -> Printed {
    project.command("bash").args(["-euc", script]).succeeds()
}

#[test]
fn the_readme_works() {
    let [checkout, project] = &in_language("README.md", "sh")[..] else { panic!("not two blocks of commands") };
    // These are too slow to run twice: CI runs the scripts, and the module `install` installs.
    for line in checkout.code.lines() {
        let command = line.split('#').next().unwrap().trim();
        assert!(
            command == "cargo install --path ." || text_of(".ci/run").lines().any(|step| step == command),
            "{line}"
        );
    }
    shell(&matrices(), &project.code).says("total ").says("1 nest interchanged").says("its new order");

    let unindented = |code: &str| code.lines().map(str::trim).collect::<String>();
    let before = &in_language("README.md", "rust")[0].code;
    assert!(unindented(&text_of("examples/matrices.rs")).contains(&unindented(before)));
}

#[test]
fn all_pages_name_the_same_oldest_rust() {
    let oldest = env!("CARGO_PKG_RUST_VERSION");
    assert!(text_of("README.md").contains(&format!("Rust {oldest} or later")));
    for page in ["docs/hosts.md", "src/versions.rs"] {
        assert!(text_of(page).contains(&format!("{oldest} to ")), "{page}");
    }
}

#[test]
fn the_page_on_the_command_works() {
    let project = matrices();
    let script: String = in_language("docs/cargo.md", "sh").into_iter().map(|block| block.code).collect();
    shell(&project, &script).says(": reordered").says(r#""verdict":"interchanged""#);

    for session in in_language("docs/cargo.md", "console") {
        let (command, output) = session.code.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        assert_eq!(shell(&project, command).stdout, output);
    }
}

#[test]
fn every_json_field_is_documented() {
    let report = Project::app().interchange("report --message-format json").succeeds();
    for field in report.messages("nest")[0].as_object().unwrap().keys() {
        assert!(text_of("docs/cargo.md").contains(&format!("`{field}`")), "{field}");
    }
}

#[test]
fn every_host_example_builds_a_program_that_runs_reordered() {
    let project = Installed::from_archive();
    let examples = in_language("docs/hosts.md", "sh");
    let (preamble, examples) = examples.split_first().unwrap();
    for example in examples {
        let script = format!("export LOOP_INTERCHANGE=trace\n{}{}", preamble.code, example.code);
        let mut bash = project.command("bash");
        if example.heading == "rustc" {
            bash.env("PATH", format!("{}:{}", project.path("prefix/bin").display(), env::var("PATH").unwrap()));
        }
        let printed = bash.args(["-euc", &script]).succeeds().never_says("no loop nest is interchanged");
        match &*example.heading {
            "Packages" => printed.says("clang-22 accepts").says("flang-22 accepts").says("ThinLTO so it did"),
            "Compare" => printed.says("Speed-up").says("Same exit code"),
            "CMake" if example.code.contains("flang") => printed.says(": reordered").says("total 240000\n"),
            "Remarks" => printed.says("1 nest interchanged"),
            "Profile" => printed.says("the copy ran in 1 of 1 call"),
            "flang" => printed.says(": reordered").says("total 240000\n"),
            "rustc" => printed.says(": reordered").says("total 275998890\n"),
            _ => printed.says(": reordered").says("total 719994\n"),
        };
    }
}

#[test]
fn the_build_files_on_the_page_are_those_that_ran() {
    assert_eq!(in_language("docs/hosts.md", "make")[0].code, text_of("examples/c/Makefile"));
    assert_eq!(in_language("docs/hosts.md", "cmake")[0].code, text_of("examples/fortran/CMakeLists.txt"));
    assert_eq!(in_language("docs/hosts.md", "meson")[0].code, text_of("examples/c/meson.build"));
}
