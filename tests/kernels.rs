//! The benchmark's kernels keep their checksums, and those that should gain are interchanged.

mod common;

use std::path::Path;
use std::process::ExitCode;

use common::{Build, Output, Program, file_name, programs_in, succeed, tool};
use libtest_mimic::{Arguments, Trial};

/// A folder of kernels.
struct Group {
    folder: &'static str,
    /// The arguments of the run with default options. Without any, a kernel runs at its own size.
    size: &'static [&'static str],
    /// Whether the plugin's choice is checked, beside the checksums: a `keep_*` kernel stays and any other changes.
    checks_choice: bool,
}

const GROUPS: [Group; 4] = [
    Group { folder: "bench/kernels", size: &[], checks_choice: true },
    // Their own sizes would take a second each.
    Group { folder: "bench/kernels/products", size: &["203"], checks_choice: true },
    Group { folder: "bench/kernels/chains", size: &[], checks_choice: true },
    // These must not get slower, which only the benchmark can tell.
    Group { folder: "bench/kernels/harm", size: &[], checks_choice: false },
];

fn main() -> ExitCode {
    let trials = GROUPS.iter().flat_map(|group| {
        programs_in(group.folder).into_iter().map(move |source| {
            Trial::test(file_name(&source).to_owned(), move || {
                check(&source, group);
                Ok(())
            })
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn run(program: &Program, size: &[&str]) -> Output {
    let output = succeed(tool(program.path()).args(size).env("KERNEL_SECONDS", "0"));
    assert!(output.stdout.starts_with("checksum "), "{output:?}");
    output
}

fn check(source: &Path, group: &Group) {
    let build = Build::new(source).level(3);
    let plain = build.compile();

    let forced = build.clone().plugin("force;verify").compile();
    for size in [&["0"][..], &["1"], &["2"], &["7"], &["33"], &["70", "19"]] {
        assert_eq!(run(&forced, size).stdout, run(&plain, size).stdout, "size {size:?}: {}", forced.report());
    }

    let default = build.plugin("trace").compile();
    let output = run(&default, group.size);
    assert_eq!(output.stdout, run(&plain, group.size).stdout, "default options: {}", default.report());
    assert!(!default.remarks_in("kernel").is_empty(), "the kernel has no remark: {}", default.report());
    if group.checks_choice {
        check_choice(source, &default, &output);
    }
}

fn check_choice(source: &Path, default: &Program, output: &Output) {
    let remarks = default.remarks_in("kernel");
    let reordered = output.traces.iter().any(|trace| trace.reordered && trace.function.contains("kernel"));
    let (holds, fault) = match file_name(source) {
        "keep_narrow_table.c" => (
            !reordered || remarks.iter().any(|remark| remark.lists("Also", "jammed")),
            "three columns gain only from rows side by side",
        ),
        "keep_transpose.rs" => {
            (remarks.iter().all(|remark| !remark.interchanged() || remark.lists("Also", "tiled")), "only tiles gain")
        }
        "keep_row_major.rs" => (
            remarks.iter().all(|remark| !remark.interchanged() || remark.lists("Also", "jammed")),
            "only rows side by side gain",
        ),
        name if name.starts_with("keep_") => (!default.interchanged("kernel"), "the kernel must stay"),
        _ if !default.interchanged("kernel") => (false, "the kernel is not interchanged"),
        _ => (reordered, "the reordered copy does not run"),
    };
    assert!(holds, "{fault}: {}", default.report());
}
