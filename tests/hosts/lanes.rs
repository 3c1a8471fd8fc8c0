//! Loops that gain from vector lanes, with little or no change of their order.

use crate::common::{Build, Program, succeed, tool};
use crate::source;

/// Runs a program on an emulated processor, and returns its output and each stretch of code that ran.
fn run_on(processor: &str, program: &Program) -> (String, Vec<String>) {
    let log = program.path().with_extension(processor);
    let mut qemu = tool("qemu-x86_64");
    let output = succeed(qemu.args(["-cpu", processor, "-d", "in_asm", "-D"]).arg(&log).arg(program.path()));
    (output.stdout, std::fs::read_to_string(log).unwrap().split("IN: ").map(str::to_owned).collect())
}

/// Compares with the unoptimised build, and checks that the copy of each kernel ran an instruction.
#[track_caller]
fn assert_runs(name: &str, kernels: &[(&str, &str)]) -> Program {
    let (expected, program) = (Build::new(source(name)).level(0).compile().run(&[]), changed(name, "verify"));
    assert!(expected.status.success());
    assert_eq!(program.run(&[]).behaviour(), expected.behaviour());
    assert_eq!(changed(name, "force;verify;strip=5").run(&[]).behaviour(), expected.behaviour());
    assert_eq!(run_on("Nehalem", &program).0, expected.stdout);
    let (output, ran) = run_on("Haswell", &program);
    assert_eq!(output, expected.stdout);
    for (kernel, instruction) in kernels {
        let is_it = |code: &String| code.starts_with(&format!("{kernel}.")) && code.contains(instruction);
        assert!(ran.iter().any(is_it), "no {instruction} ran in a copy of {kernel}: {}", program.report());
    }
    program
}

fn changed(name: &str, options: &str) -> Program {
    Build::new(source(name)).level(3).plugin(options).compile()
}

#[test]
fn loops_in_c_run_in_vectors_with_the_same_bits() {
    let single = ["scales", "within_one_array", "pulls", "gathers", "blurs_a_line", "rounds"].map(|name| (name, "ymm"));
    let nests = [
        ("filters", "mulps"),
        ("distances_float", "prefetch"),
        ("distances_double", "prefetch"),
        ("up_to_a_limit", "mul"),
    ];
    let program = assert_runs("lanes.c", &[&single[..], &nests].concat());
    for kernel in ["pulls", "gathers"] {
        let is_staged = |remark: &&_| crate::common::Remark::message(remark).contains("in stages");
        assert!(program.remarks_in(kernel).iter().any(is_staged), "{}", program.report());
    }
}

#[test]
fn casts_in_rust_run_in_vectors_with_the_same_bits() {
    let singles = ["to_u8", "to_i8", "to_i32", "to_u32"].map(|name| (name, "cvttps2dq"));
    let others = [("to_i16", "cvttpd2dq"), ("wide_to_i32", "cvttpd2dq"), ("fuses", "vfmadd"), ("weighs_rows", "mulps")];
    assert_runs("lanes.rs", &[singles, others].concat());
}

#[test]
fn loops_that_may_panic_on_data_run_in_vectors_and_panic_as_written() {
    let kernels = ["contrast", "contrast_in_place", "by_pointers", "filter", "pixels"];
    assert_runs("panics_on_data.rs", &kernels.map(|name| (name, "mulps")));
}

#[test]
fn divisions_conditions_and_roundings_get_the_wider_instructions() {
    let kernels =
        [("without_sign", "pmuludq"), ("with_sign", "pmuludq"), ("clamps", "divps"), ("first_beyond", "roundss")];
    assert_runs("quotients.c", &kernels);
}

#[test]
fn the_option_leaves_single_loops_alone() {
    let widened = |options| changed("lanes.c", options).remarks.iter().filter(|it| it.name == "Widened").count();
    assert!(widened("") >= 6);
    assert_eq!([widened("no-widen"), widened("only=scales;limit=0")], [0, 0]);
}

/// LLVM puts the original into vectors, and a copy for AVX2 would stay scalar.
#[test]
fn a_store_that_leaves_gaps_gets_no_wider_copy() {
    let program = Build::new(source("every_other.c")).level(3).flags(["-c"]).plugin("").compile();
    let is_widened = |name: &str| program.remarks_in(name).iter().any(|remark| remark.name == "Widened");
    assert!(is_widened("dense") && !is_widened("with_gaps"), "{}", program.report());
}
