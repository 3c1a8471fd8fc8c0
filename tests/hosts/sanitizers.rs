//! A sanitizer reports what it reports without the plugin, and nothing else.

use crate::common::Build;
use crate::source;

#[test]
fn the_guard_makes_no_load_that_a_sanitizer_could_report() {
    let build = Build::new(source("guard_load_under_tsan.c")).plugin("force").flags(["-S"]);
    assert!(build.compile().interchanged("kernel"));
    for sanitizer in ["-fsanitize=thread", "-fsanitize=address"] {
        let program = build.clone().flags([sanitizer]).compile();
        assert!(program.remarks_in("kernel")[0].message().contains("only under a condition"), "{}", program.report());
    }
}

#[test]
fn memory_sanitizer_still_sees_what_was_never_written() {
    let build = Build::new(source("uninitialised.c")).plugin("");
    assert!(build.compile().interchanged("kernel"));
    let program = build.flags(["-fsanitize=memory"]).compile();
    assert_eq!(program.remarks_in("kernel")[0].name, "Disabled", "{}", program.report());
    let output = program.run(&[]);
    assert!(output.stderr.contains("use-of-uninitialized-value"), "{output:?}");
}
