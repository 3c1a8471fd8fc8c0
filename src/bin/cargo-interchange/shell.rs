//! Status lines and errors in Cargo's style.

use crate::cargo_args::CargoArgs;
use anstream::{ColorChoice, eprintln};
use cargo_config2::{Color, Config};
use clap_cargo::style::{ERROR, HEADER, WARN};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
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

    pub fn is_quiet(&self) -> bool {
        self.quiet
    }

    pub fn status(&self, verb: &str, message: impl Display) {
        if !self.quiet {
            eprintln!("{HEADER}{verb:>12}{HEADER:#} {message}");
        }
    }

    /// A bar like Cargo's, on a terminal only. It goes away when it is dropped.
    pub fn progress(&self, verb: &'static str, steps: usize) -> ProgressBar {
        if self.quiet {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{prefix:>12} [{bar:25}] {pos}/{len} {wide_msg}").expect("a template");
        let bar = ProgressBar::new(steps as u64).with_style(style.progress_chars("=> "));
        bar.with_prefix(verb).with_finish(ProgressFinish::AndClear)
    }
}

/// As in `1 nest` and `2 nests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn seconds(time: f64) -> String {
    match time {
        1.0.. => format!("{time:.2} s"),
        1e-3.. => format!("{:.1} ms", time * 1e3),
        _ => format!("{:.1} µs", time * 1e6),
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
