//! The benchmark's kernels keep their checksums, and those that should gain are interchanged.

mod common;

use std::path::Path;
use std::process::ExitCode;

use common::{Build, Output, Program, file_name, programs_in, succeed, tool};
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let trials = programs_in("bench/kernels").into_iter().map(|source| {
        Trial::test(file_name(&source).to_owned(), move || {
            check(&source);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn run(program: &Program, size: &[&str]) -> Output {
    let output = succeed(tool(program.path()).args(size).env("KERNEL_SECONDS", "0"));
    assert!(output.stdout.starts_with("checksum "), "{output:?}");
    output
}

fn check(source: &Path) {
    let build = Build::new(source).level(3);
    let plain = build.compile();

    let forced = build.clone().plugin("force;verify").compile();
    for size in [&["0"][..], &["1"], &["2"], &["7"], &["33"], &["70", "19"]] {
        assert_eq!(run(&forced, size).stdout, run(&plain, size).stdout, "size {size:?}: {}", forced.report());
    }

    let default = build.plugin("trace").compile();
    let output = run(&default, &[]);
    assert_eq!(output.stdout, run(&plain, &[]).stdout, "its own size: {}", default.report());

    let remarks = default.remarks_in("kernel");
    let reordered = output.traces.iter().any(|trace| trace.reordered && trace.function.contains("kernel"));
    let (holds, fault) = match file_name(source) {
        "keep_narrow_table.c" => (!reordered, "three columns must run the original"),
        "keep_transpose.rs" => {
            (remarks.iter().all(|remark| !remark.interchanged() || remark.lists("Also", "tiled")), "only tiles gain")
        }
        name if name.starts_with("keep_") => (!default.interchanged("kernel"), "the kernel must stay"),
        _ if !default.interchanged("kernel") => (false, "the kernel is not interchanged"),
        _ => (reordered, "the reordered copy does not run"),
    };
    assert!(holds, "{fault}: {}", default.report());
    assert!(!remarks.is_empty(), "the kernel has no remark: {}", default.report());
}
