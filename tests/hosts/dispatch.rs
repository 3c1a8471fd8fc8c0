//! Programs that pick their code by the processor at run time.

use crate::common::{Build, succeed, tool};
use crate::products::emulate;
use crate::{listing, source};

#[test]
fn the_row_test_uses_no_instructions_that_its_caller_may_not() {
    let program = Build::new(source("dispatch.c")).plugin("").compile();
    assert!(program.interchanged("wide") && program.interchanged("plain"), "{}", program.report());
    assert_eq!(program.run(&[]).behaviour(), Build::new(source("dispatch.c")).compile().run(&[]).behaviour());

    let code = |function: &str| {
        let only = format!("--disassemble-symbols={function}");
        succeed(tool("llvm-objdump-22").args(["--no-show-raw-insn", &only]).arg(program.path())).stdout
    };
    let uses_bmi2 = |caller: &str| {
        let listing = code(&format!("{caller}.reordered,{caller}.avx2"));
        let start = listing.find("loop_interchange.rows_apart").expect("a call of the row test");
        code(listing[start..].split('>').next().unwrap()).contains("shrx")
    };
    assert!(uses_bmi2("wide"));
    assert!(!uses_bmi2("plain"));
}

/// Clang drops the names of values, and the plugin's routines have some in common.
#[test]
fn the_text_of_a_module_with_several_routines_parses() {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        Build::new(source("dispatch.c")).flags(["-S", "-emit-llvm"]).plugin("").command(folder.path()).arg("-otext.ll"),
    );
    let printed = succeed(tool("opt-22").arg("-S").arg(folder.path().join("text.ll"))).stdout;
    assert!(printed.contains("cmpxchg") || printed.contains("rows_apart"), "{printed}");
}

fn product_with(attribute: &str, flags: &[&str]) -> Build {
    Build::new(source("product_with_attribute.c")).flags([format!("-DATTRIBUTE={attribute}")]).flags(flags)
}

/// The assembly of a product that was changed.
fn changed_product(attribute: &str, flags: &[&str]) -> String {
    let code = listing(product_with(attribute, flags).flags(["-DKERNEL_ONLY"]).plugin("trace;verify"));
    assert!(code.contains("reordered"), "{code}");
    code
}

fn dispatches(code: &str) -> bool {
    ["%ymm", "%zmm", "vector_bytes"].iter().any(|word| code.contains(word))
}

/// The link of LTO verifies the function that holds the copy, which may not be inlined.
#[test]
fn a_function_that_is_always_inlined_runs_its_wider_copy() {
    let build = product_with("always_inline", &["-flto", "-fuse-ld=lld"]);
    let (output, entered) = emulate(&build.clone().plugin("verify").compile(), "Haswell");
    assert_eq!(output.stdout, build.compile().run(&[]).stdout);
    assert!(entered.iter().any(|name| name.contains("product")), "{entered:?}");
}

#[test]
fn code_that_may_be_in_an_enclave_or_a_kernel_does_not_ask_the_processor() {
    assert!(dispatches(&changed_product("used", &[])));
    // The first is the triple of Rust's `x86_64-fortanix-unknown-sgx`.
    for flag in ["--target=x86_64-elf", "-ffreestanding", "-mlvi-cfi"] {
        assert!(!dispatches(&changed_product("used", &[flag])), "{flag}");
    }
}

#[test]
fn a_function_that_preserves_vector_registers_calls_nothing_that_may_use_wider_ones() {
    for (attribute, parameter) in
        [("no_caller_saved_registers", "void"), ("preserve_all", "void"), ("interrupt", "void *frame")]
    {
        let code = changed_product(attribute, &[&format!("-DPARAMETER={parameter}")]);
        assert!(!dispatches(&code), "{attribute}");
    }
}

#[test]
fn a_copy_lies_in_the_section_of_its_function() {
    let assembly = crate::listing(Build::new(source("in_section.c")).plugin("verify"));
    let (ahead, _) = assembly.split_once("\nkernel.reordered:").expect("a copy in a function of its own");
    let section = ahead.lines().rfind(|line| line.starts_with("\t.section") || line.starts_with("\t.text"));
    assert!(section.is_some_and(|line| line.contains("resident")), "{section:?}");
}

#[test]
fn no_copy_has_a_feature_that_the_flags_turn_off() {
    assert!(changed_product("used", &[]).contains("%zmm"));
    for flag in ["-mno-avx512vl", "-mno-avx512bw", "-mno-avx512dq", "-mno-fma"] {
        let code = changed_product("used", &[flag]);
        assert!(code.contains("%ymm") && !code.contains("%zmm"), "{flag}");
    }
    assert!(!dispatches(&changed_product("used", &["-mno-sse4.1"])));
}

#[test]
fn a_debugger_tells_the_copies_apart() {
    let object = product_with("used", &["-g", "-c"]).plugin("verify").compile();
    let names = succeed(tool("llvm-dwarfdump-22").args(["--verify", "--debug-info"]).arg(object.path()));
    assert!(names.stdout.contains("No errors"), "{}", names.stdout);
    let names = succeed(tool("llvm-dwarfdump-22").arg(object.path())).stdout;
    for copy in ["reordered", "avx2", "avx512"] {
        assert!(names.contains(&format!("DW_AT_name\t(\"product.{copy}\")")), "{copy}");
    }
}

#[test]
fn the_linker_keeps_the_copies_of_a_template_once() {
    let build = |user: &str| {
        Build::new(source("template_in_many_files.cpp")).flags(["-fPIC", &format!("-DUSER={user}")]).plugin("verify")
    };
    for lto in [&[][..], &["-flto"]] {
        let other = build("first").flags(["-c"]).compile();
        let library =
            build("second").flags([other.path()]).flags(["-shared", "-fuse-ld=lld", "-Wl,-z,defs"]).flags(lto);
        let library = library.compile();
        let symbols = succeed(tool("llvm-nm-22").arg(library.path())).stdout;
        assert_eq!(symbols.lines().filter(|line| line.ends_with(".avx2")).count(), 1, "{symbols}");
    }
}
