//! The test that rows behind pointers are apart, as a function of its own and inside a guard.

use tempfile::TempDir;

use crate::common::{Build, plugin, succeed, tool};
use crate::{listing, source};

const NAME: &str = "loop_interchange.rows_apart";

fn kernel_with(attribute: &str, flags: &[&str]) -> Build {
    let define = format!("-DATTR=__attribute__(({attribute}))");
    Build::new(source("helper_inherits_attributes.c")).plugin("verify").flags([define]).flags(flags)
}

/// The attributes of a function that the IR defines.
fn attributes<'a>(ir: &'a str, function: &str) -> &'a str {
    let header = ir.lines().find(|line| line.starts_with("define") && line.contains(&format!("@{function}(")));
    let group = header.and_then(|line| line.split(' ').find(|word| word.starts_with('#'))).expect(function);
    ir.lines().find(|line| line.starts_with(&format!("attributes {group} "))).unwrap()
}

#[test]
fn it_holds_exactly_when_the_rows_are_apart() {
    let build = Build::new(source("row_layouts.c"));
    let expected = build.clone().level(0).compile().run(&[]);
    let apart: Vec<_> = expected
        .stdout
        .lines()
        .filter(|line| ["apart", "overlap"].contains(line))
        .map(|line| line == "apart")
        .collect();
    assert!(apart.contains(&true) && apart.contains(&false));

    let folder = TempDir::new().unwrap();
    let (simple, inlined) =
        (build.clone().level(1).flags(["-S", "-emit-llvm"]).compile(), folder.path().join("rows.ll"));
    let mut opt = tool("opt-22");
    opt.arg("-load-pass-plugin").arg(plugin()).arg(simple.path()).args(["-S", "-o"]).arg(&inlined);
    succeed(opt.arg("-passes=cgscc(function(interchange<force;trace;verify;only=kernel>))"));
    assert!(!std::fs::read_to_string(&inlined).unwrap().contains(NAME));

    let shared = |stack: u32| build.clone().plugin(&format!("force;trace;verify;only=kernel;stack={stack}"));
    for build in [shared(4096), shared(0), Build::new(&inlined)] {
        let output = build.compile().run(&[]);
        assert_eq!(output.behaviour(), expected.behaviour());
        assert!(output.traces.iter().map(|trace| trace.reordered).eq(apart.iter().copied()), "{build:?}");
    }
}

#[test]
fn it_is_no_interrupt_handler() {
    let arm = listing(kernel_with("interrupt(\"IRQ\")", &["--target=armv7a-none-eabi", "-mfloat-abi=soft"]));
    assert!(arm.contains(NAME) && arm.matches("subs\tpc, lr").count() == 1, "{arm}");
    assert!(listing(kernel_with("interrupt", &["--target=riscv32-none-elf"])).contains(NAME));
}

#[test]
fn it_is_hardened_like_its_caller() {
    let flags =
        ["-emit-llvm", "--target=aarch64-linux-gnu", "-fstack-protector-strong", "-mbranch-protection=standard"];
    let ir = listing(kernel_with("speculative_load_hardening, patchable_function_entry(2)", &flags));
    let own = attributes(&ir, NAME);
    let hardening = ["sspstrong", "speculative_load_hardening", "sign-return-address", "branch-target-enforcement"];
    assert!(hardening.iter().all(|name| own.contains(name)) && !own.contains("patchable"), "{own}");
}

#[test]
fn only_hosted_code_sorts_in_the_pool() {
    let uses_pool = |attribute: &str, flags: &[&str]| {
        let code = listing(kernel_with(attribute, flags));
        assert!(code.contains(NAME) && !code.contains("malloc"), "{code}");
        code.contains("loop_interchange.pool")
    };
    let linux = "--target=riscv64-linux-gnu";
    assert!(uses_pool("used", &[linux]) && uses_pool("interrupt", &[linux]));
    assert!(!uses_pool("used", &[linux, "-ffreestanding"]) && !uses_pool("used", &["--target=riscv64-none-elf"]));
}

#[test]
fn its_callers_promise_no_more_than_it_keeps() {
    let build = Build::new(source("rows_behind_calls.c")).flags(["-emit-llvm"]);
    let (plain, changed) = (listing(build.clone()), listing(build.plugin("")));
    for function in ["kernel", "caller", "outermost"] {
        for promise in ["nofree", "nosync", "memory("] {
            assert!(attributes(&plain, function).contains(promise), "{function} never had {promise}");
            assert!(!attributes(&changed, function).contains(promise), "{function} keeps {promise}");
        }
    }
}
