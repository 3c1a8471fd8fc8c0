//! Loading the plugin takes an unstable flag. No crate may notice.

use crate::project::{KERNEL, MAIN, Project, Run, TOTAL};

const UNSTABLE: &str = "#![feature(never_type)]\n";

#[test]
fn crates_and_build_scripts_cannot_use_nightly_features() {
    let app = Project::app();
    app.write("src/main.rs", format!("{UNSTABLE}{KERNEL}{MAIN}"));
    app.interchange("build --release").fails().says("never_type");
    app.interchange("report").fails().says("never_type");

    let app = Project::app();
    app.write("build.rs", format!("{UNSTABLE}fn main() {{}}"));
    app.interchange("build --release --config profile.release.build-override.opt-level=3").fails().says("E0554");
}

#[test]
fn unstable_flags_of_the_user_stay_forbidden() {
    let app = Project::app();
    app.interchange("build --release")
        .env("RUSTFLAGS", "-Zshare-generics")
        .fails()
        .says("only accepted on the nightly");
}

#[test]
fn a_build_script_that_probes_finds_a_stable_compiler() {
    let app = Project::app();
    app.write("stable.rs", "").write("unstable.rs", UNSTABLE);
    app.write(
        "build.rs",
        r#"use std::{env, process::Command};
        fn compiles(arguments: &[&str]) -> bool {
            Command::new(env::var("RUSTC_WRAPPER").unwrap())
                .arg(env::var("RUSTC").unwrap())
                .args(["--crate-name=app", "--crate-type=lib", "--emit=dep-info,link", "-Copt-level=3", "--out-dir"])
                .arg(env::var("OUT_DIR").unwrap())
                .args(arguments)
                .status()
                .unwrap()
                .success()
        }
        fn main() {
            assert!(env::var("RUSTC_BOOTSTRAP").is_err() && option_env!("RUSTC_BOOTSTRAP").is_none());
            assert!(compiles(&["stable.rs"]));
            assert!(!compiles(&["unstable.rs"]));
            assert!(!compiles(&["stable.rs", "-Zshare-generics"]));
        }"#,
    );
    app.traced("run --release").succeeds().ran_reordered();
}

#[test]
fn a_crate_that_looks_for_the_variable_does_not_find_it() {
    let project = Project::app_with_dependency("");
    let check = "const _: () = assert!(option_env!(\"RUSTC_BOOTSTRAP\").is_none());";
    project.write("app/src/main.rs", format!("use dep::kernel;{check}{MAIN}"));
    let run = "run --release --manifest-path app/Cargo.toml";
    project.traced(run).succeeds().says("`app` reads RUSTC_BOOTSTRAP").ran_reordered();
    project.traced(run).succeeds().never_says("Compiling");

    project.write("dep/src/lib.rs", format!("{check}{KERNEL}"));
    project.traced(run).succeeds().says("`dep` reads RUSTC_BOOTSTRAP").says(TOTAL);
}

#[test]
fn unstable_target_features_stay_hidden() {
    let project = Project::app_with_dependency("");
    let run = "run --release --manifest-path app/Cargo.toml";
    let test = "#[cfg(target_feature = \"x87\")] compile_error!(\"seen\");";
    let warning = "`app` may test for the unstable target feature `x87`";
    project.write("app/src/main.rs", format!("mod other; use dep::kernel;{MAIN}"));
    project.write("app/src/other.rs", test).traced(run).succeeds().says(warning).ran_reordered();

    project.write("dep/src/lib.rs", format!("{KERNEL}#[macro_export] macro_rules! check {{ () => {{ {test} }} }}"));
    project.write("app/src/other.rs", "dep::check!();").traced(run).succeeds().says(warning).says(TOTAL);

    project.write("app/src/other.rs", "#[cfg(not(target_feature = \"sse2\"))] compile_error!(\"stable\");");
    project.traced(run).succeeds().never_says(warning);
}

#[test]
fn a_user_who_unlocked_nightly_features_keeps_them() {
    let app = Project::app();
    app.write("src/main.rs", format!("{UNSTABLE}{KERNEL}{MAIN}"));
    app.traced("run --release").env("RUSTC_BOOTSTRAP", "app").succeeds().ran_reordered();
}
