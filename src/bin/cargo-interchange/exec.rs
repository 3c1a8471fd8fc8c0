//! `cargo interchange exec`: runs any command with the plugin in its Cargo builds.

use crate::{
    cargo::Cargo,
    cargo_args::CargoArgs,
    shell::{self, Shell},
    wrapper,
};
use anyhow::{Context, Result};
use clap::Args;
use std::{
    ffi::OsString,
    fs,
    path::PathBuf,
    process::{Command, ExitCode},
};

#[derive(Args)]
pub struct Options {
    /// The workspace in whose target folder to build, if it is not the current one
    #[arg(long, short, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Build in `interchange` inside this folder
    #[arg(long, value_name = "FOLDER")]
    target_dir: Option<PathBuf>,
    /// Do not print the status line
    #[arg(long, short)]
    quiet: bool,
    /// The command and its arguments, such as `cargo nextest run --release`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (program, words) = options.command.split_first().expect("a required argument");
    let inner = CargoArgs::new(words);
    let manifest = options.manifest_path.clone().or_else(|| Some(inner.values("--manifest-path").last()?.into()));
    let valued = [("--manifest-path", manifest), ("--target-dir", options.target_dir.clone())];
    let valued = valued.into_iter().filter_map(|(name, value)| Some([name.into(), value?.into()])).flatten();
    let arguments = CargoArgs::new(&valued.chain(options.quiet.then(|| "--quiet".into())).collect::<Vec<_>>());

    let cargo = Cargo::prepare_anywhere(&arguments)?;
    let folder = cargo.target_dir();
    Shell::new(&arguments).status("Interchange", format!("building with the plugin in {}", folder.display()));
    let missed = tempfile::NamedTempFile::new().context("cannot create a temporary file")?;
    let mut command = Command::new(program);
    cargo.export(command.args(words));
    command.env(wrapper::MISSED, missed.path());
    let status = command.status().with_context(|| format!("cannot run `{}`", program.display()))?;

    if inner.has("--target-dir") || fs::metadata(missed.path())?.len() > 0 {
        shell::warning(format!(
            "the command chose a target folder of its own, and the plugin works only in {}\n\
             help: leave the choice to CARGO_TARGET_DIR, or give `--target-dir` to `exec` itself",
            folder.display()
        ));
    }
    Ok(crate::exit_code(status))
}
