//! The stack that a copy and the row test take.

use std::collections::HashMap;

use crate::common::{Build, in_repository};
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

/// The bytes of the frame of each function of a program, by `-fstack-usage`.
fn frames(build: Build) -> HashMap<String, u64> {
    let object = build.flags(["-c", "-fstack-usage"]).compile();
    let listed = std::fs::read_to_string(object.path().with_extension("su")).unwrap();
    let frame = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        (fields[0].rsplit(':').next().unwrap().to_owned(), fields[1].parse().unwrap())
    };
    listed.lines().map(frame).collect()
}

#[test]
fn the_frame_of_the_user_grows_by_one_call_at_most() {
    // The registers that a call makes it save, and the arguments that do not fit registers.
    const ONE_CALL: u64 = 128;
    for name in ["guard_records_stay_in_a_recursive_frame.c", "accessor_frame_joins_a_recursion.c"] {
        for target in ["--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu", "-m32 -msse2"] {
            let build = Build::new(in_repository("tests/cases/programs").join(name)).flags(target.split(' '));
            let (plain, changed) = (frames(build.clone()), frames(build.plugin("force;verify")));
            assert!(changed.contains_key("kernel.reordered"), "{name} {target}: {changed:?}");
            assert!(changed["kernel"] <= plain["kernel"] + ONE_CALL, "{name} {target}: {plain:?} {changed:?}");
        }
    }
}
