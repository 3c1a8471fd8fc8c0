//! The pool from which products take their packed blocks.

use crate::common::{Build, Program, succeed, tool};
use crate::{listing, source};

fn with_product(flags: &[&str]) -> Program {
    let program = Build::new(source("pool.c")).flags([source("pool_claims.c")]).flags(["-pthread"]).flags(flags);
    program.plugin("verify").compile()
}

#[test]
fn it_serves_64_threads_at_once_and_more_do_without() {
    for flags in [&[][..], &["-static"], &["-flto", "-fuse-ld=lld"]] {
        let program = with_product(flags);
        assert_eq!(program.run(&["64"]).stdout, "64 held, 0 left, 0 wrong\n", "{flags:?}");
        assert_eq!(program.run(&["70"]).stdout, "64 held, 0 left, 0 wrong\n", "{flags:?}");
    }
}

#[test]
fn a_library_that_is_loaded_later_has_one() {
    let library = with_product(&["-DLIBRARY", "-shared", "-fPIC"]);
    let loader = Build::new(source("pool.c")).flags(["-DLOADS", "-pthread"]).compile();
    assert_eq!(loader.run(&["64", library.path().to_str().unwrap()]).stdout, "64 held, 0 left, 0 wrong\n");
}

#[test]
fn all_files_of_a_program_share_one_that_takes_no_room_in_the_file() {
    let build =
        |user: &str| Build::new(source("product_with_attribute.c")).flags(["-DATTRIBUTE=used", user]).plugin("");
    let other =
        build("-DKERNEL_ONLY").flags(["-c", "-Dproduct=other", "-Da=x", "-Db=y", "-Dc=z", "-Dside=n0"]).compile();
    let program = build("-g0").flags([other.path()]).compile();
    let sizes = succeed(tool("llvm-size-22").arg(program.path())).stdout;
    let zeros: u64 = sizes.lines().nth(1).unwrap().split_whitespace().nth(2).unwrap().parse().unwrap();
    assert_eq!(zeros >> 22, 16, "{sizes}");
    assert!(program.path().metadata().unwrap().len() < 1 << 18);
}

#[test]
fn a_program_that_packs_nothing_has_none() {
    let code = listing(Build::new(source("add.c")).plugin("verify"));
    assert!(code.contains(".reordered") && !code.contains("loop_interchange.pool"));
}

#[test]
fn a_product_in_a_function_that_must_not_block_calls_nothing() {
    let program = Build::new(source("real_time.c")).flags(["-std=c23", "-fsanitize=realtime"]).plugin("").compile();
    assert!(program.remarks_in("process").iter().any(|remark| remark.lists("Also", "packed")), "{}", program.report());
    let output = program.run(&[]);
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("ok\n", ""));
}
