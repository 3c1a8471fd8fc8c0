//! Runs the lit suite with LLVM 22. `scripts/test-llvm` runs it with older versions.

mod common;

use common::{in_repository, plugin, succeed, tool};

#[test]
fn the_lit_suite_passes() {
    let mut lit = tool("/usr/lib/llvm-22/bin/lit");
    lit.args(["--succinct", "--verbose"]).arg(in_repository("lit"));
    succeed(lit.arg(format!("-Dplugin={}", plugin().display())));
}
