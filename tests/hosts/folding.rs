//! Maths calls that LLVM works out itself. The right bits are those of the same level without the plugin.

use crate::common::Build;
use crate::source;

#[test]
fn a_call_stays_if_the_linker_may_make_its_argument_constant() {
    let program = Build::new(source("folded_calls.c")).flags(["-flto", "-c"]).plugin("verify").compile();
    assert!(!program.remarks_in("any_rows").is_empty() && !program.interchanged("any_rows"), "{}", program.report());
}

#[test]
fn a_copy_has_the_bits_of_a_call_whether_or_not_llvm_folds_it() {
    for errno in ["-fmath-errno", "-fno-math-errno"] {
        let build = Build::new(source("folded_calls.c")).level(3).flags([errno]);
        let expected = build.compile().run(&[]);
        for options in ["verify;trace", "force;verify;trace"] {
            let program = build.clone().plugin(options).compile();
            let output = program.run(&[]);
            assert!(program.interchanged("any_rows") && output.ran_reordered(), "{}", program.report());
            assert!(output.behaviour() == expected.behaviour(), "{errno} {options}");
        }
    }
}
