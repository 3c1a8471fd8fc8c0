//! Runs Cargo with this executable as its rustc wrapper, in a target folder of its own.

use crate::{
    cargo_args::CargoArgs,
    config::Config,
    plugin::Plugin,
    program::Program,
    toolchain::Toolchain,
    wrapper::{Mode, Settings},
};
use anyhow::{Context, Result, bail};
use serde::Deserialize;
use std::{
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
    /// Finds the workspace and makes sure that the plugin loads.
    pub fn prepare(arguments: &'a CargoArgs, mode: Mode) -> Result<Self> {
        let workspace = workspace(arguments)?;
        let config = Config::load(arguments)?;
        let toolchain = Toolchain::find(&config)?;
        let plugin = Plugin::unpack()?;
        toolchain.check(&plugin)?;

        let executable = env::current_exe().context("cannot find this executable")?;
        let nightly = toolchain.is_nightly();
        // A program under `cargo interchange run` may itself run `cargo interchange`.
        let inner_wrapper = match Settings::from_environment() {
            Some(outer) if toolchain.wrapper.as_ref() == Some(&executable) => outer.inner_wrapper,
            _ => toolchain.wrapper,
        };
        let folder = match mode {
            Mode::Build => "interchange",
            Mode::Report => "interchange-report",
            Mode::Profile => "interchange-profile",
        };
        let target_dir = workspace.target_directory.join(folder);
        let build_dir = workspace.build_directory.as_ref().map_or(target_dir.clone(), |shared| shared.join(folder));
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
        // A configured build folder does not follow `--target-dir`, even if it was the target folder.
        if self.settings.build_dir != self.target_dir || self.config.has(&["build", "build-dir"]) {
            let folder = toml::Value::from(self.settings.build_dir.to_string_lossy().as_ref());
            command.arg("--config").arg(format!("build.build-dir={folder}"));
        }
        command.args(self.arguments.tail()).env("RUSTC_WRAPPER", &self.executable);
        self.settings.export(&mut command);
        command
    }

    /// What `cargo run` would run, built with the plugin; or the status of a build that failed.
    pub fn program(&self) -> Result<Result<Program, ExitStatus>> {
        Program::build(self.command("run", self.arguments.default_profile()), self.arguments, &self.host)
    }

    /// Like [`Self::program`], from the user's ordinary build.
    pub fn plain_program(&self) -> Result<Result<Program, ExitStatus>> {
        let mut run = cargo("run");
        run.args(self.arguments.default_profile()).args(self.arguments.words(|_| true)).args(self.arguments.tail());
        Program::build(run, self.arguments, &self.host)
    }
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
    let output = command.output().context("cannot run Cargo")?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        bail!("{}", complaint.trim().trim_start_matches("error: "));
    }
    serde_json::from_slice(&output.stdout).context("cannot understand the output of `cargo metadata`")
}
