//! `cargo interchange doctor`: proves on a tiny program that the plugin loads and fires.

mod host;

use crate::{
    cargo_args::CargoArgs,
    config::Config,
    plugin::{self, Plugin},
    shell::Shell,
    toolchain::Toolchain,
};
use anstream::println;
use anyhow::{Context, Result, ensure};
use clap::Args;
use clap_cargo::style::HEADER;
use std::{
    ffi::OsString,
    fs,
    path::Path,
    process::{Command, ExitCode},
};

const PROVEN: &str = "a test nest ran in its new order and gave the right result";

/// Walks a matrix by columns, then checks the result by rows.
const PATIENT: &str = "
#[inline(never)]
fn add_column_numbers(cells: &mut [u64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            cells[i * cols + j] += j as u64;
        }
    }
}

fn main() {
    let (rows, cols) = std::hint::black_box((200, 300));
    let mut cells: Vec<u64> = (0..rows * cols).map(|n| n as u64).collect();
    add_column_numbers(&mut cells, rows, cols);
    assert!(cells.iter().enumerate().all(|(n, cell)| *cell == (n + n % cols) as u64));
}
";

#[derive(Args)]
pub struct Options {
    /// Check this clang or flang, and not rustc
    #[arg(long, value_name = "COMPILER")]
    host: Option<OsString>,
    /// Coloring
    #[arg(long, value_name = "WHEN", value_parser = ["auto", "always", "never"])]
    color: Option<String>,
}

pub fn run(options: &Options, arguments: &CargoArgs) -> Result<ExitCode> {
    // The findings are the output, so of the terminal's settings only colour applies.
    Shell::new(arguments);
    if let Some(host) = &options.host {
        return host::examine(host).map(|()| ExitCode::SUCCESS);
    }
    let toolchain = Toolchain::find(&Config::load(arguments)?);
    let toolchain = toolchain.context("cannot check rustc; `--host COMPILER` checks clang or flang")?;
    finding("Compiler", &format!("rustc {} with LLVM {}", toolchain.release, toolchain.llvm));
    let plugin = Plugin::unpack()?;
    describe(&plugin);
    if let Some(wrapper) = &toolchain.wrapper {
        finding("Wrapper", &wrapper.to_string_lossy());
    }

    toolchain.check(&plugin)?;
    finding("Loaded", "rustc accepts the plugin");
    examine(&toolchain, &plugin)?;
    finding("Interchanged", PROVEN);
    Ok(ExitCode::SUCCESS)
}

fn finding(subject: &str, text: &str) {
    println!("{HEADER}{subject:>12}{HEADER:#} {text}");
}

fn describe(plugin: &Plugin) {
    let version = plugin.llvm.map_or("a replacement".to_owned(), |llvm| {
        format!("loop-interchange {} for LLVM {llvm}", env!("CARGO_PKG_VERSION"))
    });
    finding("Plugin", &format!("{version} at {}", plugin.path.display()));
}

fn examine(toolchain: &Toolchain, plugin: &Plugin) -> Result<()> {
    let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
    let (source, program) = (folder.path().join("patient.rs"), folder.path().join("patient"));
    fs::write(&source, PATIENT).context("cannot write the test program")?;

    let mut rustc = toolchain.optimising(plugin)?;
    rustc.env(plugin::OPTIONS, "trace").arg(&source).arg("-o").arg(&program);
    stderr_of(&mut rustc).context("cannot compile the test program")?;
    run_patient(&program)
}

fn run_patient(program: &Path) -> Result<()> {
    let trace = stderr_of(&mut Command::new(program)).context("the test program failed")?;
    ensure!(
        trace.lines().any(|line| line.ends_with(": reordered")),
        "the plugin loads, but did not reorder the test nest; please report this with the lines above"
    );
    Ok(())
}

fn stderr_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "{stderr}{}", output.status);
    Ok(stderr)
}
