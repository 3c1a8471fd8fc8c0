//! The plugin on code that generators wrote, on instrumented code, and on code for other processors.

mod common;

use common::{Build, Output, Program, in_repository, plugin, succeed, tool};

/// The first needs no guard, so it changes even among the checks and counters that hold the others back.
const KERNELS: [&str; 3] = ["global_blend.c", "row_pointers_scale.c", "matmul_sum.c"];
const OPTIONS: &str = "force;verify;trace;strip=5";

fn build(kernel: &str, flags: &[&str]) -> Build {
    Build::new(in_repository("bench/kernels").join(kernel)).flags(flags)
}

fn run(program: &Program) -> Output {
    let mut command = tool(program.path());
    command.args(["37", "19"]).env("KERNEL_SECONDS", "0").env("ASAN_OPTIONS", "detect_leaks=0");
    // Instrumented programs write their profiles into the current folder.
    succeed(command.current_dir(program.path().parent().unwrap()))
}

/// Checks that each kernel keeps its checksum, and returns how many ran reordered.
fn compare(flags: &[&str]) -> usize {
    let ran_reordered = |kernel: &&str| {
        let changed = build(kernel, flags).plugin(OPTIONS).compile();
        let (output, expected) = (run(&changed), run(&build(kernel, flags).compile()));
        assert!(expected.stdout.starts_with("checksum "), "{expected:?}");
        assert_eq!(output.stdout, expected.stdout, "{}", changed.report());
        output.traces.iter().any(|trace| trace.reordered && trace.function.contains("kernel"))
    };
    KERNELS.into_iter().filter(ran_reordered).count()
}

#[test]
fn debug_information() {
    assert_eq!(compare(&["-g"]), KERNELS.len());
}

#[test]
fn address_sanitizer() {
    assert_eq!(compare(&["-fsanitize=address"]), KERNELS.len());
}

#[test]
fn undefined_behaviour_sanitizer() {
    assert_ne!(compare(&["-fsanitize=undefined"]), 0);
}

#[test]
fn coverage() {
    assert_ne!(compare(&["-fprofile-instr-generate", "-fcoverage-mapping"]), 0);
}

#[test]
fn profile_instrumentation() {
    assert_eq!(compare(&["-fprofile-generate"]), KERNELS.len());
}

#[test]
fn x86_with_32_bit_pointers() {
    assert_eq!(compare(&["-m32", "-msse2", "-mfpmath=sse"]), KERNELS.len());
}

#[test]
fn x87_keeps_the_nest_with_a_sum() {
    assert_eq!(compare(&["-m32", "-march=i686"]), KERNELS.len() - 1);
}

#[test]
fn other_processors() {
    for target in ["--target=aarch64-linux-gnu", "--target=wasm32-unknown-unknown"] {
        let build = Build::new(in_repository("tests/hosts/programs/filter.c")).flags([target, "-ffreestanding", "-c"]);
        let object = build.plugin("force;verify").compile();
        assert!(object.remarks.iter().any(|remark| remark.interchanged()), "{}", object.report());
    }
}

/// The number in front of `label` in the script's summary.
fn generated(programs: &str, modules: &str, label: &str) -> usize {
    let mut script = tool(in_repository("scripts/test-generated"));
    let summary = succeed(script.args([programs, modules]).env("LOOP_INTERCHANGE_PLUGIN", plugin())).stdout;
    let number = summary.split_once(label).and_then(|(before, _)| before.split_whitespace().next_back()?.parse().ok());
    number.unwrap_or_else(|| panic!("no count of `{label}` in: {summary}"))
}

#[test]
fn csmith_programs() {
    assert_ne!(generated("20", "0", "ran reordered"), 0);
}

#[test]
fn llvm_stress_modules() {
    assert_ne!(generated("0", "100", "remarks"), 0);
}
