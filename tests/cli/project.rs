//! A project in a temporary folder, and what commands print in it.

use serde_json::Value;
use std::{
    env,
    ffi::OsStr,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

/// A function whose nest, at line 3, gets interchanged.
pub const KERNEL: &str = "#[inline(never)]
pub fn kernel(cells: &mut [u64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            cells[i * cols + j] += j as u64;
        }
    }
}
";

/// Calls `kernel`, and prints [`TOTAL`].
pub const MAIN: &str = "
fn main() {
    let (rows, cols) = std::hint::black_box((100, 200));
    let mut cells = vec![1; rows * cols];
    kernel(&mut cells, rows, cols);
    println!(\"{}\", cells.iter().sum::<u64>());
}
";
pub const TOTAL: &str = "2010000\n";

/// Settings of whoever runs the tests that would change what they see.
const OUTSIDE_SETTINGS: [&str; 10] = [
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_INCREMENTAL",
    "CARGO_TARGET_DIR",
    "CARGO_TERM_COLOR",
    "LOOP_INTERCHANGE",
    "LOOP_INTERCHANGE_PLUGIN",
    "RUSTC_BOOTSTRAP",
    "RUSTC_WRAPPER",
    "RUSTDOCFLAGS",
    "RUSTFLAGS",
];

/// Where `scripts/test` installs the tools that Debian lacks.
const TOOLS: &str = "target/test-tools/bin";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{rest}\n")
}

pub struct Project {
    folder: TempDir,
    executable: PathBuf,
}

impl Project {
    /// Every project, and the cache that the plugin is unpacked to, lies at an awkward path.
    pub fn empty() -> Self {
        Self::named("déjà vu ")
    }

    pub fn named(prefix: &str) -> Self {
        let folder = TempDir::with_prefix(prefix).unwrap();
        Self { folder, executable: env!("CARGO_BIN_EXE_cargo-interchange").into() }
    }

    /// The package `app`, with [`KERNEL`] and [`MAIN`].
    pub fn app() -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", manifest("app", "")).write("src/main.rs", format!("{KERNEL}{MAIN}"));
        project
    }

    /// The package `app`, which takes `kernel` from a dependency that is not in its workspace.
    pub fn app_with_dependency(profile: &str) -> Self {
        let project = Self::empty();
        let rest = "[dependencies]\ndep = { path = \"../dep\" }\n[profile.release]\n";
        project
            .write("app/Cargo.toml", manifest("app", &format!("{rest}{profile}")))
            .write("app/src/main.rs", format!("use dep::kernel;{MAIN}"))
            .write("dep/Cargo.toml", manifest("dep", ""))
            .write("dep/src/lib.rs", KERNEL);
        project
    }

    pub fn using(self, executable: PathBuf) -> Self {
        Self { executable, ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// Copies a folder of the repository, without its history and what has been built in it.
    pub fn copy(&self, folder: &str, name: &str) {
        let copy = r#"mkdir -p "$1" && tar -C "$0" --exclude-vcs --exclude-caches-all --exclude=./target -c . | tar -C "$1" -xm"#;
        self.command("sh").args(["-c", copy]).arg(repository().join(folder)).arg(name).succeeds();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // Another thread's child may inherit a file that is open for writing here, which then cannot be run.
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        self.command("cp").args(["script.txt", name]).succeeds();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self.path(name)
    }

    /// A command in the project's folder that finds `cargo-interchange` on its path.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let path = [self.executable.parent().unwrap().to_owned(), repository().join(TOOLS)]
            .into_iter()
            .chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        for name in OUTSIDE_SETTINGS {
            command.env_remove(name);
        }
        command.current_dir(&self.folder).env("PATH", env::join_paths(path).unwrap());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    /// Cargo, with the words of `line`.
    pub fn cargo(&self, line: &str) -> Command {
        let mut command = self.command("cargo");
        command.args(line.split_whitespace());
        command
    }

    /// `cargo interchange`, with the words of `line`.
    pub fn interchange(&self, line: &str) -> Command {
        let mut command = self.cargo(&format!("interchange {line}"));
        // These projects use LTO, and the unoptimised plugin inside the command takes minutes for the standard library.
        if self.path("dep").exists() {
            command.env("LOOP_INTERCHANGE_PLUGIN", crate::common::plugin());
        }
        command
    }

    /// Like [`Self::interchange`], with programs that say which copy of a nest they run.
    pub fn traced(&self, line: &str) -> Command {
        let mut command = self.interchange(line);
        command.env("LOOP_INTERCHANGE", "trace");
        command
    }

    pub fn plugin(&self) -> String {
        self.interchange("path").succeeds().stdout.trim_end().to_owned()
    }
}

pub trait Run {
    fn exits_with(&mut self, code: i32) -> Printed;

    #[track_caller]
    fn succeeds(&mut self) -> Printed {
        self.exits_with(0)
    }

    /// Fails as Cargo does.
    #[track_caller]
    fn fails(&mut self) -> Printed {
        self.exits_with(101)
    }
}

impl Run for Command {
    #[track_caller]
    fn exits_with(&mut self, code: i32) -> Printed {
        let output = self.output().unwrap_or_else(|error| panic!("cannot run {self:?}: {error}"));
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let printed = Printed { both: format!("{stdout}{stderr}"), stdout };
        assert_eq!(output.status.code(), Some(code), "{self:?}\n{}", printed.both);
        assert!(!printed.both.contains("panicked at src/bin"), "{self:?}\n{}", printed.both);
        printed
    }
}

pub struct Printed {
    pub stdout: String,
    pub both: String,
}

impl Printed {
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.both.contains(text), "`{text}` is missing from:\n{}", self.both);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.both.contains(text), "`{text}` is in:\n{}", self.both);
        self
    }

    /// The traced [`MAIN`] took the new order, and got the right result.
    #[track_caller]
    pub fn ran_reordered(self) -> Self {
        self.says(TOTAL).says(": reordered")
    }

    /// The JSON messages with this `reason`.
    pub fn messages(&self, reason: &str) -> Vec<Value> {
        let all = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|message| message["reason"] == reason).collect()
    }
}
