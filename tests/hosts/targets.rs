//! What other targets ask of a copy.

use crate::common::{Build, flags_in, succeed, tool};
use crate::source;

#[test]
fn floats_stay_out_of_the_vectors_of_32_bit_arm() {
    let name = source("neon_flushes_subnormals.c");
    for options in ["verify", "force;verify", "seed=1;verify"] {
        let program = Build::new(&name).flags(flags_in(&name)).flags(["-ffp-contract=off"]).plugin(options);
        // There is no maths library to link with.
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("libm.a"), "!<arch>\n").unwrap();
        let program = program.flags([format!("-L{}", folder.path().display())]).compile();
        assert!(program.interchanged("kernel"), "{}", program.report());
        assert_eq!(succeed(tool("qemu-arm").arg(program.path())).stdout, "more\n", "{options}");
    }
}

/// Each call in such a handler must name its pad, or LLVM takes it to be unreachable.
#[test]
fn a_nest_in_a_funclet_stays() {
    for flags in [&["--target=wasm32-wasip1", "-fwasm-exceptions"][..], &["--target=x86_64-pc-windows-msvc"]] {
        let object = Build::new(source("nest_in_wasm_handler.cpp")).flags(flags).flags(["-c"]).plugin("force;verify");
        let names: Vec<_> = object.compile().remarks.into_iter().map(|remark| remark.name).collect();
        assert_eq!(names, ["UnsupportedControlFlow"], "{flags:?}");
    }
}

#[test]
fn a_call_that_a_vector_library_has_is_refused() {
    let name = crate::common::in_repository("tests/cases/programs/vector_maths_library.c");
    let changes = |flags: &[&str]| Build::new(&name).flags(flags).plugin("").compile().interchanged("kernel");
    assert!(changes(&["-fno-math-errno"]) && !changes(&["-fno-math-errno", "-fveclib=libmvec"]));
}
