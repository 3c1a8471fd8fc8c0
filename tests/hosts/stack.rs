//! The stack that a copy and the row test take.

use crate::common::Build;
use crate::source;

#[test]
fn a_small_thread_survives() {
    let build = Build::new(source("small_thread.c")).flags(["-pthread"]);
    let expected = build.clone().compile().run(&[]);
    assert!(expected.status.success());
    let copies = |options: &str, function: &str| {
        let output = build.clone().plugin(options).compile().run(&[]);
        assert_eq!(output.behaviour(), expected.behaviour());
        output.traces.iter().filter(|trace| trace.reordered && trace.function == function).count()
    };
    assert_eq!(copies("trace", "with_slots"), 1);
    assert_eq!(copies("trace", "with_rows"), 2);
    assert_eq!(copies("trace;stack=0", "with_rows"), 2);
}

/// Nothing may stand ahead of the pad that starts such a handler, so the queue could not be given back there.
#[test]
fn no_queue_is_left_through_a_windows_handler() {
    let is_queued = |target: &str| {
        let object = Build::new(source("walks_in_try.cpp")).flags([target, "-c"]).plugin("verify").compile();
        object.remarks.iter().any(|remark| remark.lists("Also", "tiled"))
    };
    assert!(is_queued("--target=x86_64-linux-gnu"));
    assert!(!is_queued("--target=x86_64-pc-windows-msvc"));
}
