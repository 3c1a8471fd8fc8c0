//! Products as three plain loops, built for baseline x86-64 or AArch64, on processors with vectors of each width.

use std::fs;
use std::sync::LazyLock;

use crate::common::{Build, Output, Program, succeed, tool};
use crate::source;

const C_KERNELS: [&str; 5] = ["product_f64", "product_f32", "product_i32", "product_of_rows", "product_of_columns"];

/// How the functions are named that hold the copies for wider vectors.
const WIDER: &str = ".avx";

/// Without size tests, the copies also meet the smallest sizes, whatever the cost model thinks of them.
pub const FORCED: &str = "force;trace;verify";

static PLAIN: LazyLock<Output> = LazyLock::new(|| succeed(&mut tool(c().compile().path())));
static CHANGED: LazyLock<Program> = LazyLock::new(|| c().plugin(FORCED).compile());

fn c() -> Build {
    Build::new(source("product.c"))
}

fn disassembly(program: &Program) -> String {
    succeed(tool("llvm-objdump-22").args(["-d", "--no-show-raw-insn"]).arg(program.path())).stdout
}

#[track_caller]
pub fn assert_made(program: &Program, kernels: &[&str], moves: &[&str]) {
    for kernel in kernels {
        let remarks = program.remarks_in(kernel);
        let has_all = remarks.iter().any(|remark| moves.iter().all(|name| remark.lists("Moves", name)));
        assert!(has_all, "{kernel} lacks one of {moves:?}: {}", program.report());
    }
}

/// Checks that a run gave the expected bits, and that each kernel ran a copy.
#[track_caller]
pub fn assert_same(output: &Output, expected: &Output, kernels: &[&str]) {
    assert_eq!((output.status, &output.stdout), (expected.status, &expected.stdout));
    for kernel in kernels {
        assert!(output.traces.iter().any(|trace| trace.reordered && trace.function.contains(kernel)), "{kernel}");
    }
}

/// Runs a program on one of QEMU's processors, and returns with its output the wider copies that it entered.
pub fn emulate(program: &Program, processor: &str) -> (Output, Vec<String>) {
    let log = program.path().with_extension(processor);
    let output =
        succeed(tool("qemu-x86_64").args(["-cpu", processor, "-d", "in_asm", "-D"]).arg(&log).arg(program.path()));
    let log = fs::read_to_string(log).unwrap();
    let entered = log.lines().filter(|line| line.starts_with("IN: ") && line.contains(WIDER));
    (output, entered.map(str::to_owned).collect())
}

#[track_caller]
fn assert_dispatches(program: &Program, expected: &Output, kernels: &[&str]) {
    assert_made(program, kernels, &["vectorize", "pack", "dispatch"]);
    assert_same(&program.run(&[]), expected, kernels);
    for (processor, has_avx2) in [("Opteron_G1", false), ("Haswell", true)] {
        let (output, entered) = emulate(program, processor);
        assert_same(&output, expected, kernels);
        for kernel in kernels {
            assert_eq!(entered.iter().any(|name| name.contains(kernel)), has_avx2, "{kernel} on {processor}");
        }
    }
    // The baseline rounds each product, and so must a copy whose processor could fuse it.
    let code = disassembly(program);
    let copies: String =
        code.split("\n\n").filter(|function| function.lines().take(1).any(|name| name.contains(WIDER))).collect();
    assert!(copies.contains("%ymm") && copies.contains("%zmm"));
    assert!(!["vfmadd", "vfmsub", "vfnm"].iter().any(|fused| copies.contains(fused)));
}

#[track_caller]
fn check(build: Build, kernels: &[&str]) {
    let expected = succeed(&mut tool(build.compile().path()));
    assert_dispatches(&build.plugin(FORCED).compile(), &expected, kernels);
}

#[test]
fn c_dispatches_at_every_size() {
    assert_dispatches(&CHANGED, &PLAIN, &C_KERNELS);
}

#[test]
fn a_large_product_dispatches_by_default() {
    let build = c().flags(["-DLARGE"]);
    let (expected, program) = (succeed(&mut tool(build.compile().path())), build.plugin("trace").compile());
    assert_made(&program, &C_KERNELS, &["vectorize", "pack", "dispatch"]);
    let (output, entered) = emulate(&program, "Haswell");
    assert_same(&output, &expected, &C_KERNELS);
    assert!(entered.iter().any(|name| name.contains("product_f64")));
}

#[test]
fn rust_dispatches() {
    check(Build::new(source("product.rs")).level(3), &["product_f64", "product_of_rows"]);
}

/// flang allows contraction by default.
#[test]
fn fortran_dispatches() {
    check(Build::new(source("product.f90")), &["product_f64"]);
}

#[test]
fn debug_information_and_lto_keep_the_copies() {
    for flags in
        [&["-g", "-ffp-contract=fast"][..], &["-flto", "-fuse-ld=lld", "-g", "-Wl,-mllvm,-enable-merge-functions"]]
    {
        assert_dispatches(&c().flags(flags).plugin(FORCED).compile(), &PLAIN, &C_KERNELS);
    }
}

#[test]
fn avx_alone_or_registers_that_the_system_does_not_save_are_not_enough() {
    for processor in ["SandyBridge", "Haswell,-xsave"] {
        let (output, entered) = emulate(&CHANGED, processor);
        assert_same(&output, &PLAIN, &C_KERNELS);
        assert_eq!(entered, [""; 0], "on {processor}");
    }
}

/// QEMU has no AVX-512. So the copies for it are compiled for AVX2 and FMA, and the program is told that it may run them.
#[test]
fn the_copies_for_avx512_give_the_same_bits() {
    let ir = crate::listing(c().plugin(FORCED).flags(["-emit-llvm"]));
    let edits = [
        ("+avx512f,+avx512vl,+avx512bw,+avx512dq", "+avx2,+fma"),
        (
            "known_vector_bytes = internal global [4 x i8] zeroinitializer",
            "known_vector_bytes = internal global i32 64",
        ),
    ];
    let ir = edits.into_iter().fold(ir, |ir, (old, new)| {
        assert!(ir.contains(old), "no `{old}`");
        ir.replace(old, new)
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("product.ll");
    fs::write(&path, ir).unwrap();
    let program = Build::new(path).flags(["-Xclang", "-disable-llvm-passes"]).compile();
    let (output, entered) = emulate(&program, "Haswell");
    assert_same(&output, &PLAIN, &C_KERNELS);
    let narrower = emulate(&CHANGED, "Haswell").1;
    for kernel in C_KERNELS {
        assert!(entered.iter().any(|name| name.contains(kernel) && !narrower.contains(name)), "{kernel}");
    }
}

#[test]
fn no_dispatch_keeps_to_the_baseline() {
    let program = c().plugin("force;trace;no-dispatch").compile();
    assert_made(&program, &C_KERNELS, &["vectorize", "pack"]);
    assert_same(&program.run(&[]), &PLAIN, &C_KERNELS);
    let code = disassembly(&program);
    assert!(!["%ymm", "%zmm", "cpuid"].iter().any(|word| code.contains(word)));
}

#[test]
fn aarch64_gets_tiles_in_neon_registers() {
    // LLVM's own vectorizer for AArch64 would part the fused products and sums of the plain build.
    let build = c().flags(["--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld", "-fno-vectorize"]);
    let run = |program: &Program| succeed(tool("qemu-aarch64").arg(program.path()));
    let program = build.clone().plugin(FORCED).compile();
    assert_made(&program, &C_KERNELS, &["vectorize", "pack"]);
    assert_same(&run(&program), &run(&build.compile()), &C_KERNELS);
    assert!(disassembly(&program).lines().any(|line| line.contains("fmla") && line.contains(".2d")));
}
