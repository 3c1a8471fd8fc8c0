//! Programs that pick their code by the processor at run time.

use crate::common::{Build, succeed, tool};
use crate::source;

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
        let listing = code(caller);
        let start = listing.find("loop_interchange.rows_apart").expect("a call of the row test");
        code(listing[start..].split('>').next().unwrap()).contains("shrx")
    };
    assert!(uses_bmi2("wide"));
    assert!(!uses_bmi2("plain"));
}
