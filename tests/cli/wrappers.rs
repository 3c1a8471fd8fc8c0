//! The user's own rustc wrappers keep running, and their caches stay right.

use crate::project::{Project, Run};
use std::{fs, net::TcpListener, process::Command};

#[test]
fn a_wrapper_runs_wherever_it_is_configured() {
    let ways: [fn(&Project, &mut Command); 7] = [
        |app, cargo| _ = cargo.env("RUSTC_WRAPPER", app.path("wrap")),
        |app, cargo| _ = cargo.env("CARGO_BUILD_RUSTC_WRAPPER", app.path("wrap")),
        |app, cargo| _ = cargo.env("RUSTC_WORKSPACE_WRAPPER", app.path("wrap")),
        |app, _| _ = app.write(".cargo/config.toml", "[build]\nrustc-wrapper = \"./wrap\""),
        |_, cargo| _ = cargo.args(["--config", "build.rustc-wrapper='./wrap'"]),
        |app, _| {
            app.write(".cargo/config.toml", "include = ['first.toml', { path = 'more/second.toml' }]");
            app.write(".cargo/first.toml", "build.rustc-wrapper = 'overridden'");
            app.write(".cargo/more/second.toml", "include = [{ path = 'gone.toml', optional = true }, 'third.toml']");
            app.write(".cargo/more/third.toml", "\u{feff}[build]\r\nrustc-wrapper = '../wrap'\r\n");
        },
        |app, cargo| {
            app.write("ci/a.toml", "include = ['b.toml']").write("ci/b.toml", "build.rustc-wrapper = './wrap'");
            cargo.args(["--config", "ci/a.toml"]);
        },
    ];
    for configure in ways {
        let app = Project::app();
        app.script("wrap", "echo \"$@\" >> \"$0.log\"; exec \"$@\"");
        let mut cargo = app.traced("run --release");
        configure(&app, &mut cargo);
        cargo.succeeds().ran_reordered();
        assert!(app.read("wrap.log").contains("-Zllvm-plugins="), "{cargo:?}");
    }
}

#[test]
fn a_missing_wrapper_is_named() {
    let app = Project::app();
    app.interchange("build --release").env("RUSTC_WRAPPER", "no-such-wrapper").fails().says("`no-such-wrapper`");
}

/// A project with an sccache server of its own.
struct Cached {
    project: Project,
    port: u16,
}

impl Cached {
    fn start(project: Project) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cached = Self { project, port };
        cached.sccache("--start-server").succeeds();
        cached
    }

    fn connect(&self, mut command: Command) -> Command {
        command.env("SCCACHE_SERVER_PORT", self.port.to_string()).env("SCCACHE_DIR", self.project.path("sccache"));
        command.env("RUSTC_WRAPPER", "sccache").current_dir(self.project.path("app"));
        command
    }

    fn sccache(&self, argument: &str) -> Command {
        let mut command = self.connect(self.project.command("sccache"));
        command.arg(argument);
        command
    }

    fn hits(&self) -> u64 {
        let text = self.sccache("--show-stats").arg("--stats-format=json").succeeds().stdout;
        let statistics: serde_json::Value = serde_json::from_str(&text).unwrap();
        statistics["stats"]["cache_hits"]["counts"]["Rust"].as_u64().unwrap_or(0)
    }

    fn clean(&self) {
        fs::remove_dir_all(self.project.path("app/target")).unwrap();
    }
}

impl Drop for Cached {
    fn drop(&mut self) {
        _ = self.sccache("--stop-server").output();
    }
}

#[test]
fn sccache_caches_each_set_of_options_apart() {
    let cached = Cached::start(Project::app_with_dependency(""));
    let project = &cached.project;
    cached.connect(project.cargo("build --release")).succeeds();
    cached.connect(project.interchange("run --release")).succeeds().never_says("reordered");
    cached.connect(project.traced("run --release")).succeeds().ran_reordered();
    assert_eq!(cached.hits(), 0);

    cached.clean();
    cached.connect(project.traced("run --release")).succeeds().ran_reordered();
    assert_eq!(cached.hits(), 1);
    cached.connect(project.interchange("run --release")).succeeds().never_says("reordered");

    for _ in 0..2 {
        cached.clean();
        cached.connect(project.interchange("report --include-deps")).succeeds().says("dep/src/lib.rs:3");
    }
}
