//! One test for each way to write a nest: the results stay the same, friendly input takes the reordered copy, and
//! hostile input falls back on the original.
//!
//! A test is named `FILE::FUNCTION`, so `cargo test --test forms rust_rows` runs those of one program.

mod builds;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod form;
mod input;

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use builds::Builds;
use common::{file_name, programs_in};
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (source, flag) in programs_in("tests/forms/programs").into_iter().flat_map(form::with_each_flag) {
        let forms = form::forms_in(&source);
        let suffix = flag.as_ref().map(|flag| format!(" {flag}")).unwrap_or_default();
        let builds = Arc::new(LazyLock::new(move || Builds::of(&source, flag)));
        for form in forms {
            let builds = Arc::clone(&builds);
            trials.push(Trial::test(format!("{}::{}{suffix}", file_name(&form.source), form.function), move || {
                let faults = check::faults(&form, &builds);
                if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
