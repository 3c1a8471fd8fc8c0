//! `exec`, with tools that run Cargo themselves.

use crate::project::{KERNEL, MAIN, Project, Run, TOTAL};

#[test]
fn nextest_runs_tests_with_the_plugin() {
    let app = Project::app();
    app.write("src/main.rs", format!("{KERNEL}{MAIN}#[test] fn runs() {{ main() }}"));
    app.cargo("test --release").succeeds();
    let mut nextest = app.traced("exec -- cargo nextest run --release --no-capture");
    nextest.env_remove("NEXTEST_PROFILE").succeeds().ran_reordered().never_says("warning");
    app.traced("test --release").succeeds().never_says("Compiling");
    app.cargo("test --release").succeeds().never_says("Compiling");
}

#[test]
fn cargo_install_works_inside_and_outside_a_workspace() {
    let (app, elsewhere) = (Project::app(), Project::empty());
    for place in [&app, &elsewhere] {
        place.traced("exec -- cargo install --root root --path").arg(app.path("")).succeeds();
        place.command(place.path("root/bin/app")).succeeds().ran_reordered();
    }
    assert!(!elsewhere.path("target").exists());
}

#[test]
fn maturin_builds_a_wheel_with_the_plugin() {
    let app = Project::app();
    app.traced("exec -- maturin build --release --bindings bin --out wheels").succeeds();
    let unpack = "python3 -m zipfile --extract wheels/*.whl wheel && install wheel/*.data/scripts/app . && ./app";
    app.command("sh").args(["-c", unpack]).succeeds().ran_reordered();
}

#[test]
fn it_passes_on_arguments_and_the_exit_code() {
    let app = Project::app();
    let printed =
        app.interchange("exec -q sh -c").args(["echo \"$0\" $1; exit 7", "two words", "--help"]).exits_with(7);
    assert_eq!(printed.both, "two words --help\n");
    app.interchange("exec -- no-such-command").fails().says("cannot run `no-such-command`");
    app.interchange("exec").exits_with(2).says("<COMMAND>");
}

#[test]
fn it_finds_the_workspace_that_the_command_names() {
    let project = Project::app_with_dependency("");
    project.write(".cargo/config.toml", "build.build-dir = '{workspace-root}/scratch'");
    project.traced("exec -- cargo run --release --manifest-path app/Cargo.toml").succeeds().ran_reordered();
    project.command(project.path("app/target/interchange/release/app")).succeeds().ran_reordered();
}

#[test]
fn a_build_that_goes_elsewhere_gets_a_warning_whose_cure_works() {
    let app = Project::app();
    let printed = app.traced("exec -- env CARGO_TARGET_DIR=other cargo run --release").succeeds();
    printed.says(TOTAL).never_says("reordered").says("chose a target folder of its own");
    app.traced("exec --target-dir other -- cargo run --release").succeeds().ran_reordered().never_says("warning");
}
