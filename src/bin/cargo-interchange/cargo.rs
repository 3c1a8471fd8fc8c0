//! Runs Cargo with this executable as its rustc wrapper, in a target folder of its own.

use crate::{
    cargo_args::CargoArgs,
    config::Config,
    folders::Folders,
    plugin::{self, Plugin},
    program::Program,
    relay, sharing,
    shell::{self, Shell},
    toolchain::Toolchain,
    wrapper::{Mode, Settings, timing_variable},
};
use anyhow::{Context, Result, bail};
use serde::Deserialize;
use std::{
    collections::BTreeSet,
    env,
    path::{self, Path, PathBuf},
    process::{Command, ExitStatus},
};

/// The part of `cargo metadata` that matters here.
#[derive(Deserialize)]
pub struct Workspace {
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
    #[serde(rename = "packages")]
    pub members: Vec<Member>,
    pub target_directory: PathBuf,
    /// Where intermediate files go; older releases of Cargo have no such folder.
    build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct Member {
    pub manifest_path: PathBuf,
}

pub struct Cargo<'a> {
    pub workspace: Workspace,
    pub settings: Settings,
    target_dir: PathBuf,
    executable: PathBuf,
    host: String,
    config: Config,
    arguments: &'a CargoArgs,
}

impl<'a> Cargo<'a> {
    /// Finds the workspace, makes sure that the plugin loads, and sets up the folder of a release build.
    pub fn prepare(arguments: &'a CargoArgs, mode: Mode) -> Result<Self> {
        Self::prepare_for("release", arguments, mode)
    }

    /// Like [`Self::prepare`], for a subcommand that has another profile by default.
    pub fn prepare_for(profile: &str, arguments: &'a CargoArgs, mode: Mode) -> Result<Self> {
        Self::new(workspace(arguments)?, profile, arguments, mode)
    }

    /// Like [`Self::prepare`], but outside a workspace too, where `cargo install` may run.
    pub fn prepare_anywhere(arguments: &'a CargoArgs) -> Result<Self> {
        if arguments.has("--manifest-path") || is_in_package() {
            return Self::prepare(arguments, Mode::Build);
        }
        let config = Config::load(arguments)?;
        let named = arguments.values("--target-dir").last().map(PathBuf::from);
        let named =
            named.or_else(|| env::var_os("CARGO_TARGET_DIR").filter(|path| !path.is_empty()).map(PathBuf::from));
        let target_directory = match named.or_else(|| config.folder(&["build", "target-dir"])) {
            Some(folder) => path::absolute(folder).context("`--target-dir` names no folder")?,
            None => plugin::cache_folder()?.join("target"),
        };
        let nowhere =
            Workspace { root: env::current_dir()?, members: Vec::new(), target_directory, build_directory: None };
        Self::new(nowhere, "release", arguments, Mode::Build)
    }

    fn new(workspace: Workspace, profile: &str, arguments: &'a CargoArgs, mode: Mode) -> Result<Self> {
        let config = Config::load(arguments)?;
        let toolchain = Toolchain::find(&config)?;
        let plugin = Plugin::unpack()?;
        toolchain.check(&plugin)?;

        let target = workspace.target_directory.clone();
        let folders = Folders { build: workspace.build_directory.clone().unwrap_or_else(|| target.clone()), target };
        folders.create(mode)?;
        let variables = [plugin::OPTIONS, "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"].map(env::var_os);
        let targets: Vec<_> = arguments.values("--target").collect();
        let shared = plugin::digest(format!("{:?}", (&toolchain.release, &plugin.path, variables, targets)).as_bytes());
        if let Err(error) = sharing::start(&folders, mode, &arguments.profile_folder(profile), &shared) {
            shell::warning(format!("crates may be compiled again: {error:#}"));
        }

        let executable = env::current_exe().context("cannot find this executable")?;
        let nightly = toolchain.is_nightly();
        // A program under `cargo interchange run` may itself run `cargo interchange`.
        let inner_wrapper = match Settings::from_environment() {
            Some(outer) if toolchain.wrapper.as_ref() == Some(&executable) => outer.inner_wrapper,
            _ => toolchain.wrapper,
        };
        let (target_dir, build_dir) = (folders.target_of(mode), folders.build_of(mode));
        let settings = Settings { mode, plugin: plugin.path, inner_wrapper, nightly, build_dir };
        Ok(Self { workspace, settings, target_dir, executable, host: toolchain.host, config, arguments })
    }

    pub fn target_dir(&self) -> &Path {
        &self.target_dir
    }

    /// `cargo SUBCOMMAND`, with `extra` and the user's arguments.
    ///
    /// Flags are added by the wrapper, so Cargo finds `RUSTFLAGS` and its configuration as they always are.
    pub fn command(&self, subcommand: &str, extra: &[&str]) -> Command {
        let mut command = cargo(subcommand);
        command.args(extra).arg("--target-dir").arg(&self.target_dir);
        command.args(self.arguments.words(|argument| !argument.is("--target-dir")));
        if self.has_build_dir() {
            let folder = toml::Value::from(self.settings.build_dir.to_string_lossy().as_ref());
            command.arg("--config").arg(format!("build.build-dir={folder}"));
        }
        command.args(self.arguments.tail()).env("RUSTC_WRAPPER", &self.executable);
        self.settings.export(&mut command);
        command
    }

    /// Gives a command the environment in which any Cargo that it starts builds as [`Self::command`] does.
    pub fn export(&self, command: &mut Command) {
        command.env("RUSTC_WRAPPER", &self.executable).env("CARGO_TARGET_DIR", &self.target_dir);
        if self.has_build_dir() {
            command.env("CARGO_BUILD_BUILD_DIR", &self.settings.build_dir);
        }
        self.settings.export(command);
    }

    /// A configured build folder does not follow the target folder, even if the two were the same.
    fn has_build_dir(&self) -> bool {
        self.settings.build_dir != self.target_dir || self.config.has(&["build", "build-dir"])
    }

    /// What `cargo run` would run, built with the plugin; or the status of a build that failed.
    pub fn program(&self) -> Result<Result<Program, ExitStatus>> {
        self.program_with_timers(&BTreeSet::new())
    }

    /// The same for a profile that times these dependencies.
    pub fn program_with_timers(&self, crates: &BTreeSet<String>) -> Result<Result<Program, ExitStatus>> {
        let extra = self.run_arguments();
        let mut run = self.command("run", &extra.iter().map(String::as_str).collect::<Vec<_>>());
        run.envs(crates.iter().map(|name| (timing_variable(name), "true")));
        Program::build(run, self.arguments, &self.host)
    }

    /// Like [`Self::program`], from the user's ordinary build.
    pub fn plain_program(&self) -> Result<Result<Program, ExitStatus>> {
        let mut run = cargo("run");
        run.args(self.run_arguments()).args(self.arguments.words(|_| true)).args(self.arguments.tail());
        Program::build(run, self.arguments, &self.host)
    }

    fn run_arguments(&self) -> Vec<String> {
        let is_chosen = self.config.text(&["term", "progress", "when"]).is_some_and(|when| when != "auto");
        let shows_progress = !is_chosen && !Shell::new(self.arguments).is_quiet();
        let profile = self.arguments.default_profile().iter().map(|word| (*word).to_owned());
        profile.chain(relay::terminal_arguments(shows_progress)).collect()
    }
}

/// Whether Cargo would find a manifest from the current folder.
pub fn is_in_package() -> bool {
    env::current_dir().is_ok_and(|here| here.ancestors().any(|folder| folder.join("Cargo.toml").is_file()))
}

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand);
    command
}

fn workspace(arguments: &CargoArgs) -> Result<Workspace> {
    let mut command = cargo("metadata");
    command.args(["--no-deps", "--format-version=1", "--color=never"]);
    command.args(arguments.words(|argument| ["--manifest-path", "--config"].iter().any(|name| argument.is(name))));
    if let Some(folder) = arguments.values("--target-dir").last() {
        command.env("CARGO_TARGET_DIR", path::absolute(folder).context("`--target-dir` names no folder")?);
    }
    let output = command.output().context(
        "cannot run Cargo\nhelp: for C, C++ and Fortran, there are `report FILE`, `compare WITHOUT WITH` and `doctor --host`",
    )?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        bail!("{}", complaint.trim().trim_start_matches("error: "));
    }
    serde_json::from_slice(&output.stdout).context("cannot understand the output of `cargo metadata`")
}
