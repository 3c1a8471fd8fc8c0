//! Status lines and errors in Cargo's style.

use crate::cargo_args::CargoArgs;
use anstream::{ColorChoice, eprintln};
use cargo_config2::{Color, Config};
use clap_cargo::style::{ERROR, HEADER, WARN};
use std::fmt::Display;

pub struct Shell {
    quiet: bool,
}

impl Shell {
    /// Follows `--color` and `--quiet`, or else Cargo's `term` settings.
    pub fn new(arguments: &CargoArgs) -> Self {
        // Whoever needs the configuration for more than looks reports a broken one.
        let term = Config::load().map(|config| config.term).unwrap_or_default();
        let asked = arguments.values("--color").last().and_then(|when| when.to_str()?.parse().ok());
        match asked.or(term.color) {
            Some(Color::Always) => ColorChoice::Always.write_global(),
            Some(Color::Never) => ColorChoice::Never.write_global(),
            _ => {}
        }
        Self { quiet: arguments.has("--quiet") || arguments.has("-q") || term.quiet == Some(true) }
    }

    pub fn status(&self, verb: &str, message: impl Display) {
        if !self.quiet {
            eprintln!("{HEADER}{verb:>12}{HEADER:#} {message}");
        }
    }
}

pub fn warning(message: impl Display) {
    eprintln!("{WARN}warning{WARN:#}: {message}");
}

pub fn error(error: &anyhow::Error) {
    eprintln!("{ERROR}error{ERROR:#}: {error}");
    for cause in error.chain().skip(1) {
        eprintln!("\nCaused by:");
        for line in cause.to_string().lines() {
            eprintln!("  {line}");
        }
    }
}
