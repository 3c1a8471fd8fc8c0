//! `cargo interchange doctor`: proves on a tiny program that the plugin loads and fires.

use crate::{
    cargo_args::CargoArgs,
    config::Config,
    plugin::{self, Plugin},
    shell::Shell,
    toolchain::Toolchain,
};
use anstream::println;
use anyhow::{Context, Result, ensure};
use clap_cargo::style::HEADER;
use std::{
    fs,
    process::{Command, ExitCode},
};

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

pub fn run(arguments: &CargoArgs) -> Result<ExitCode> {
    // The findings are the output, so of the terminal's settings only colour applies.
    Shell::new(arguments);
    let finding = |subject: &str, text: &str| println!("{HEADER}{subject:>12}{HEADER:#} {text}");

    let toolchain = Toolchain::find(&Config::load(arguments)?)?;
    finding("Compiler", &format!("rustc {} with LLVM {}", toolchain.release, toolchain.llvm));
    let plugin = Plugin::unpack()?;
    let version = plugin.llvm.map_or("a replacement".to_owned(), |llvm| {
        format!("loop-interchange {} for LLVM {llvm}", env!("CARGO_PKG_VERSION"))
    });
    finding("Plugin", &format!("{version} at {}", plugin.path.display()));
    if let Some(wrapper) = &toolchain.wrapper {
        finding("Wrapper", &wrapper.to_string_lossy());
    }

    toolchain.check(&plugin)?;
    finding("Loaded", "rustc accepts the plugin");
    examine(&toolchain, &plugin)?;
    finding("Interchanged", "a test nest ran in its new order and gave the right result");
    Ok(ExitCode::SUCCESS)
}

fn examine(toolchain: &Toolchain, plugin: &Plugin) -> Result<()> {
    let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
    let (source, program) = (folder.path().join("patient.rs"), folder.path().join("patient"));
    fs::write(&source, PATIENT).context("cannot write the test program")?;

    let mut rustc = toolchain.optimising(plugin)?;
    rustc.env(plugin::OPTIONS, "trace").arg(&source).arg("-o").arg(&program);
    stderr_of(&mut rustc).context("cannot compile the test program")?;
    let trace = stderr_of(&mut Command::new(&program)).context("the test program failed")?;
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
