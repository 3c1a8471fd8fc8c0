//! `build`, `run`, `test` and `bench`.

use crate::project::{KERNEL, MAIN, Project, Run, TOTAL, manifest};
use std::fs;

#[test]
fn run_reorders_and_gets_the_same_result() {
    let app = Project::app();
    assert_eq!(app.cargo("run --release").succeeds().stdout, TOTAL);
    assert_eq!(app.traced("run --release").succeeds().ran_reordered().never_says("warning").stdout, TOTAL);
}

#[test]
fn test_and_bench_load_the_plugin() {
    let app = Project::app();
    app.write("src/main.rs", format!("{KERNEL}{MAIN}#[test] fn runs() {{ main() }}"));
    app.write("benches/b.rs", format!("{KERNEL}{MAIN}"));
    app.write("Cargo.toml", manifest("app", "[[bench]]\nname = \"b\"\nharness = false"));
    app.traced("test --release runs -- --nocapture").succeeds().ran_reordered().says("1 passed");
    app.traced("bench --bench b").succeeds().ran_reordered();
}

#[test]
fn dependencies_are_reordered_with_and_without_lto() {
    for profile in ["", "lto = \"thin\"", "lto = true\npanic = \"abort\""] {
        let project = Project::app_with_dependency(profile);
        project.traced("run --release --manifest-path app/Cargo.toml").succeeds().ran_reordered();
    }
}

#[test]
fn arguments_and_exit_codes_pass_through() {
    let app = Project::app();
    let main = "fn main() { println!(\"{:?}\", &std::env::args().collect::<Vec<_>>()[1..]); std::process::exit(7) }";
    app.write("src/main.rs", format!("{main}\n#[test] fn fails() {{ panic!() }}"));
    app.interchange("run -- --help --target-dir").exits_with(7).says(r#"["--help", "--target-dir"]"#);
    app.interchange("run word --target-dir x").exits_with(7).says(r#"["word", "--target-dir", "x"]"#);
    app.interchange("test").fails().says("1 failed");
    app.interchange("build --no-such-option").exits_with(1).says("--no-such-option");
}

#[test]
fn flags_from_the_environment_and_the_configuration_are_kept() {
    let app = Project::app();
    app.write("src/main.rs", format!("#[cfg(not(wanted))] compile_error!(\"no flag\");\n{KERNEL}{MAIN}"));
    app.traced("run --release").fails().says("no flag");
    app.traced("run --release").env("RUSTFLAGS", "--cfg wanted").succeeds().ran_reordered();
    app.write(".cargo/config.toml", "[target.'cfg(unix)']\nrustflags = [\"--cfg\", \"wanted\"]");
    app.traced("run --release").succeeds().ran_reordered();
}

#[test]
fn it_rebuilds_when_the_options_change_and_only_then() {
    for profile in ["", "incremental = true"] {
        let project = Project::app_with_dependency(profile);
        let run = "run --release --manifest-path app/Cargo.toml";
        project.interchange(run).succeeds().says("Compiling dep").never_says("reordered");
        project.interchange(run).succeeds().never_says("Compiling");
        project.traced(run).succeeds().says("Compiling dep").ran_reordered();
        project.traced(run).succeeds().never_says("Compiling");
        project.interchange(run).succeeds().says("Compiling dep").never_says("reordered");
    }
}

#[test]
fn options_may_stand_in_cargos_configuration() {
    let app = Project::app();
    app.interchange("build --release").succeeds();
    app.write(".cargo/config.toml", "[env]\nLOOP_INTERCHANGE = \"trace\"");
    app.interchange("run --release").succeeds().ran_reordered();
    app.interchange("run --release").succeeds().never_says("Compiling");
}

#[test]
fn it_rebuilds_when_the_plugin_changes() {
    let app = Project::app();
    let mut plugin = fs::read(app.plugin()).unwrap();
    let build = |plugin: &[u8]| {
        app.write("plugin.so", plugin).traced("run --release").env("LOOP_INTERCHANGE_PLUGIN", "plugin.so").succeeds()
    };
    build(&plugin).says("Compiling app");
    build(&plugin).never_says("Compiling");
    plugin.push(0);
    build(&plugin).says("Compiling app").ran_reordered();
}

#[test]
fn ordinary_builds_stay_fresh_and_untouched() {
    let folders = ["", "build-dir = \"scratch\"\ntarget-dir = \"out\"", "build-dir = \"target\""];
    for configuration in folders.map(|folders| format!("[build]\n{folders}")) {
        let app = Project::app();
        app.write(".cargo/config.toml", configuration);
        app.cargo("build --release").succeeds();
        app.traced("run --release").succeeds().ran_reordered();
        app.traced("report").succeeds();
        app.cargo("run --release").succeeds().never_says("Compiling").never_says("reordered");
        app.traced("run --release").succeeds().never_says("Compiling").ran_reordered();
    }
}

#[test]
fn a_chosen_target_folder_gets_a_subfolder() {
    let app = Project::app();
    app.traced("build --release --target-dir elsewhere").succeeds();
    app.command(app.path("elsewhere/interchange/release/app")).succeeds().ran_reordered();
    assert!(!app.path("target").exists());
}

#[test]
fn a_cargo_that_the_program_starts_builds_without_the_plugin() {
    let project = Project::app_with_dependency("");
    let task = "fn main() {
        let run = [\"run\", \"--release\", \"--manifest-path\", \"app/Cargo.toml\"];
        assert!(std::process::Command::new(\"cargo\").args(run).status().unwrap().success());
    }";
    project.write("task/Cargo.toml", manifest("task", "")).write("task/src/main.rs", task);
    project.traced("run --release --manifest-path task/Cargo.toml").succeeds().says(TOTAL).never_says("reordered");
}

#[test]
fn a_cargo_that_a_build_script_starts_keeps_its_own_nightly_features() {
    let project = Project::app_with_dependency("");
    project.write("app/tool/Cargo.toml", manifest("tool", "[workspace]"));
    project.write("app/tool/src/lib.rs", "#![feature(never_type)]");
    let script = r#"fn main() {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--manifest-path", "tool/Cargo.toml", "--target-dir"]);
        cargo.arg(std::env::var("OUT_DIR").unwrap()).env("RUSTC_BOOTSTRAP", "1");
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }"#;
    project.write("app/build.rs", script);
    let log = project.script("log", "echo \"$@\" >> \"$0.txt\"; exec \"$@\"");
    let mut run = project.traced("run --release --manifest-path app/Cargo.toml");
    run.env("RUSTC_WRAPPER", log).succeeds().ran_reordered();
    let log = project.read("log.txt");
    let tool = log.lines().find(|line| line.contains("--crate-name tool")).unwrap();
    assert!(!tool.contains("-Zllvm-plugins"), "{tool}");
}

#[test]
fn flags_that_bypass_the_plugin_get_a_warning_whose_cure_works() {
    let app = Project::app();
    let run = |flags: &str| app.traced("run --release").env("CARGO_ENCODED_RUSTFLAGS", flags).succeeds();
    run("-Cno-prepopulate-passes").says("warning: `-Cno-prepopulate-passes` turns off").never_says("reordered");
    run("-Clinker-plugin-lto").says("warning: `-Clinker-plugin-lto` leaves loops").never_says("reordered");
    let cured = format!("-Clinker-plugin-lto\x1f-Clink-arg=-Wl,--load-pass-plugin={}", app.plugin());
    run(&cured).never_says("warning").ran_reordered();
}

#[test]
fn it_says_so_whenever_the_profile_is_not_optimised() {
    let app = Project::app();
    let warning = "warning: this profile is not optimised";
    app.interchange("run").succeeds().says(warning).says(TOTAL);
    app.interchange("run").succeeds().says(warning).never_says("Compiling");
    app.interchange("build --release --config profile.release.opt-level=0").succeeds().says(warning);
    app.write("Cargo.toml", manifest("app", "[profile.dev]\nopt-level = 2\noverflow-checks = false"));
    app.write("build.rs", "fn main() {}");
    app.traced("run").succeeds().never_says(warning).ran_reordered();
}

#[test]
fn status_lines_follow_cargos_settings() {
    let app = Project::app();
    app.interchange("build -r").succeeds().says(" Interchange building").never_says("\x1b[");
    app.interchange("build -r --color always").succeeds().says(" Interchange\x1b[0m");
    app.interchange("build -r").env("CARGO_TERM_COLOR", "always").succeeds().says(" Interchange\x1b[0m");
    assert_eq!(app.interchange("build -rq").succeeds().both, "");
}

#[test]
fn help_and_version_work_without_a_project() {
    let nothing = Project::empty();
    nothing.interchange("--version").succeeds().says(concat!("cargo-interchange ", env!("CARGO_PKG_VERSION")));
    nothing.interchange("--help").succeeds().says("Usage: cargo interchange <COMMAND>");
    nothing.interchange("build --help").succeeds().says("Usage: cargo interchange build");
    nothing.interchange("report -p app --help").succeeds().says("--include-deps");
    nothing.interchange("biuld").exits_with(2).says("'build'");
}

#[test]
fn bad_input_is_named() {
    let app = Project::app();
    for command in ["build --release", "report"] {
        Project::empty().interchange(command).fails().says("could not find `Cargo.toml`");
        let unknown = app.interchange(command).env("LOOP_INTERCHANGE", "froce").fails();
        unknown.says("does not accept LOOP_INTERCHANGE='froce'").says("dry-run").never_says("Compiling");
    }
    app.write("src/main.rs", "fn main() { missing() }");
    app.interchange("build --release").fails().says("cannot find function `missing`");
    app.write("Cargo.toml", "[package");
    app.interchange("build --release").fails().says("Cargo.toml:1");
}

#[test]
fn the_manifest_may_be_named_with_a_short_option() {
    let project = Project::app_with_dependency("");
    project.traced("run -rm app/Cargo.toml").succeeds().ran_reordered();
    project.traced("report -m app/Cargo.toml").succeeds().says("Dependencies 1 nest interchanged");
}

#[test]
fn only_the_folders_that_it_creates_are_tagged_as_caches() {
    let app = Project::app();
    app.write("mine/notes.txt", "");
    app.interchange("build --release --config build.build-dir='scratch'").succeeds();
    app.interchange("build --release --target-dir mine").succeeds();
    for folder in ["target", "target/interchange", "scratch", "mine/interchange"] {
        assert!(app.read(&format!("{folder}/CACHEDIR.TAG")).starts_with("Signature: 8a477f597d28d172789f06886806bc55"));
    }
    assert!(!app.path("mine/CACHEDIR.TAG").exists());
}
