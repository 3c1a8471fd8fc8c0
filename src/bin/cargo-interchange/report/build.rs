//! Gets the remarks of a Cargo build.

use super::{
    Format, Options,
    record::{self, Remark},
};
use crate::{
    cargo::{Cargo, Workspace},
    cargo_args::CargoArgs,
    wrapper::{Mode, Records},
};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::{
    collections::BTreeSet,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
};

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    /// Cargo sends one for every crate, whether it compiled it or found it fresh.
    CompilerArtifact {
        manifest_path: PathBuf,
        filenames: Vec<PathBuf>,
    },
    CompilerMessage,
}

pub struct Remarks {
    pub shown: Vec<Remark>,
    /// Those outside the workspace's own code, unless they are shown.
    pub dependencies: Vec<Remark>,
    /// The folder that their paths start from.
    pub base: PathBuf,
}

/// The status is that of a build that failed.
pub fn remarks(options: &Options, arguments: &CargoArgs) -> Result<Result<Remarks, ExitStatus>> {
    let cargo = Cargo::prepare(arguments, Mode::Report)?;
    let mut extra = vec![match options.message_format {
        Format::Human => "--message-format=json-render-diagnostics",
        Format::Json => "--message-format=json",
    }];
    extra.extend(arguments.default_profile());

    let mut child = cargo.command("build", &extra).stdout(Stdio::piped()).spawn().context("cannot run Cargo")?;
    let mut packages = BTreeSet::new();
    let mut outputs = Vec::new();
    for line in BufReader::new(child.stdout.take().expect("stdout is piped")).split(b'\n') {
        let line = line?;
        match serde_json::from_slice(&line) {
            Ok(Message::CompilerArtifact { manifest_path, filenames }) => {
                packages.insert(manifest_path);
                outputs
                    .extend(filenames.into_iter().filter(|file| file.extension().is_none_or(|kind| kind != "rmeta")));
            }
            Ok(Message::CompilerMessage) => io::stdout().write_all(&[&line[..], b"\n"].concat())?,
            Err(_) => {}
        }
    }
    let status = child.wait()?;
    if !status.success() {
        return Ok(Err(status));
    }

    // A generic function of the workspace is optimised wherever it is used, so the records of all crates count.
    let records = outputs.iter().map(|output| Records::of(&cargo.settings.build_dir, output));
    let remarks = read(&records.collect::<Result<_>>()?)?;

    let workspace = cargo.workspace;
    let (mut shown, dependencies): (Vec<_>, _) = remarks.into_iter().partition(|remark| {
        options.include_deps || remark.location.as_ref().is_some_and(|at| is_own(&at.file, &workspace, &packages))
    });
    record::make_relative(&mut shown, &workspace.root);
    Ok(Ok(Remarks { shown, dependencies, base: workspace.root }))
}

/// What happened to a nest in the real build goes before what would happen to it on its own.
fn read(records: &BTreeSet<Records>) -> Result<Vec<Remark>> {
    let (mut built, mut standalone) = (Vec::new(), Vec::new());
    let remarks = |file: &Path| if file.exists() { record::read(file).map(|all| all.remarks) } else { Ok(Vec::new()) };
    for files in records {
        built.extend(remarks(&files.built)?);
        standalone.extend(remarks(&files.standalone)?);
    }
    let seen: BTreeSet<_> = built.iter().map(|remark| remark.location.clone()).collect();
    built.extend(standalone.into_iter().filter(|remark| !seen.contains(&remark.location)));
    Ok(built)
}

/// Whether the package nearest to `file` is a member. A vendored dependency may lie inside a member's folder.
fn is_own(file: &Path, workspace: &Workspace, packages: &BTreeSet<PathBuf>) -> bool {
    let file = workspace.root.join(file);
    if file.starts_with(&workspace.target_directory) {
        return false;
    }
    let is_member = |manifest: &PathBuf| workspace.members.iter().any(|member| member.manifest_path == *manifest);
    let mut manifests = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    match manifests.find(|manifest| packages.contains(manifest) || is_member(manifest)) {
        Some(manifest) => is_member(&manifest),
        None => file.starts_with(&workspace.root),
    }
}
