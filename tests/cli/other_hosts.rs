//! `doctor --host`, `launch`, and `compare` with two executables.

use crate::project::{Project, Run};

#[test]
fn doctor_says_what_is_wrong_with_a_compiler() {
    let project = Project::empty();
    let doctor = |script: &str| {
        let mut doctor = project.interchange("doctor --host");
        doctor.arg(project.script("compiler", script));
        doctor
    };
    doctor("exec gcc \"$@\"").fails().says("neither clang nor flang");
    doctor("echo 'flang version 21.1.0'").fails().says("uses LLVM 21").says("flang-22").says("--features llvm21");
    doctor("LOOP_INTERCHANGE=dry-run exec clang-22 \"$@\"").fails().says("did not reorder the test nest");
    doctor("case $* in *pass-plugin*) exit 1; esac; exec clang-22 \"$@\"").fails().says("cannot load the plugin");
    doctor("exec clang++-22 \"$@\" -fuse-ld=bfd").succeeds().says("new order").says("ThinLTO needs the lld of LLVM 22");
    project.interchange("doctor --host no-such-clang").fails().says("cannot run `no-such-clang`");
}

#[test]
fn launch_loads_the_plugin_under_each_kind_of_lto() {
    let project = Project::empty();
    project.copy("examples/c", ".");
    for flags in ["", "-flto", "-flto=thin", "-flto -fuse-ld=lld"] {
        project.traced(&format!("launch clang-22 -Werror -O2 {flags} main.c scale.c")).succeeds();
        project.command(project.path("a.out")).succeeds().says(": reordered");
    }
    let gold = project.traced("launch clang-22 -O2 -flto=thin -fuse-ld=gold main.c scale.c").succeeds();
    gold.says("only lld can load the plugin");
    project.interchange("launch clang-22 -O2 -c gone.c").exits_with(1).says("gone.c");
}

/// With an argument, it breaks the promise of `restrict`, so the new order changes the result. The nest is at line 3.
const BROKEN_PROMISE: &str = r#"#include <stdio.h>
__attribute__((noinline)) void shift(long *restrict to, const long *restrict from, long rows, long cols) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      to[i * cols + j] = from[i * cols + j] + 1;
}
long cells[2][101 * 200];
int main(int count, char **words) {
  volatile long rows = 100, cols = 200;
  shift(cells[0], count > 1 ? cells[0] + 199 : cells[1], rows, cols);
  printf("%s %ld\n", words[0], cells[0][5]);
}"#;

#[test]
fn compare_takes_two_executables() {
    let project = Project::empty();
    project.write("shift.c", BROKEN_PROMISE);
    project.command("clang-22").args(["-O2", "shift.c", "-o", "plain"]).succeeds();
    project.interchange("launch clang-22 -O2 shift.c -o changed").succeeds();
    project.interchange("launch clang-22 -O2 -g shift.c -o timed").env("LOOP_INTERCHANGE", "profile").succeeds();
    let compare = |words: &str| project.interchange(&format!("compare {words}"));

    compare("--runs 2 plain changed").succeeds().says("2 pairs").says("Same exit code").never_says("warning");
    compare("plain ./changed --runs 2").succeeds().says("2 pairs");
    compare("plain plain").succeeds().says("the two executables are the same");
    compare("plain changed -- overlap").exits_with(1).says("Different").says("LOOP_INTERCHANGE=profile");
    compare("plain timed -- overlap").exits_with(1).says("the nest at shift.c:3 in `shift`");
    assert!(!project.path("loop-interchange.profile.yaml").exists());

    compare("plain").fails().says("WITHOUT WITH");
    compare("plain gone").fails().says("cannot read gone");
    compare("--release plain changed").fails().says("`--release` does not apply");
}
