//! The code that the option `profile` adds to a program, and the file that it writes.

use crate::{
    profile::{nest_at, profiled},
    project::{Project, Run},
};

fn with_examples() -> Project {
    let project = Project::empty();
    project.copy("examples/c", ".");
    project.copy("tests/cli/programs", ".");
    project
}

/// Runs clang with the option `profile`, and returns its output.
fn clang(project: &Project, flags: &str) -> String {
    let mut compile = project.command("clang-22");
    compile.args(["-O2", &format!("-fpass-plugin={}", project.plugin())]).args(flags.split(' '));
    compile.env("LOOP_INTERCHANGE", "profile").succeeds().never_says("warning").stdout
}

#[test]
fn the_program_keeps_its_own_names() {
    let project = with_examples();
    for flags in ["", "-flto ", "-flto=thin "] {
        let profile = profiled(&project, "clang-22", &format!("{flags}-std=c23 own_names.c"));
        assert_eq!(nest_at(&profile, "own_names.c", 10)["calls"], 1, "{flags}");
    }
}

#[test]
fn every_external_name_is_reserved_by_iso_c() {
    let iso = "clock fclose ferror fflush fopen fprintf fscanf getenv memset perror setvbuf strlen strstr timespec_get";
    let project = with_examples();
    for target in ["x86_64-linux-gnu", "i686-linux-musl", "aarch64-linux-gnu", "armv7-linux-gnueabihf", "riscv64-linux"]
    {
        clang(&project, &format!("--target={target} -c scale.c"));
        let names = project.command("llvm-nm-22").args(["--extern-only", "-j", "scale.o"]).succeeds().says("fopen");
        for name in names.stdout.lines().filter(|name| *name != "scale") {
            assert!(name.starts_with('_') || iso.split(' ').any(|known| known == name), "{name} on {target}");
        }
    }
}

/// lld keeps each module's copy of the run-time code, since it ignores comdats in the output of LTO.
#[test]
fn several_modules_under_thin_lto_write_one_record_of_the_process() {
    let project = with_examples();
    let names = ["first", "second", "third"];
    for name in names {
        let function = project.read("scale.c").replace("void scale", &format!("__attribute__((noinline)) void {name}"));
        project.write(&format!("{name}.c"), function);
    }
    let main = "void first(int, int, double *, double), second(int, int, double *, double),
        third(int, int, double *, double);
        double cells[300 * 400];
        int main(int count, char **words) {
          first(300, 399 + count, cells, 2), second(300, 399 + count, cells, 3), third(300, 399 + count, cells, 4);
          return cells[count] != 0;
        }";
    let profile = profiled(project.write("main.c", main), "clang-22", "-flto=thin main.c first.c second.c third.c");
    for name in names {
        assert_eq!(nest_at(&profile, &format!("{name}.c"), 2)["calls"], 1);
    }
    let file = project.read("100%.yaml");
    assert!(file.matches("Name: Process").count() == 1 && !file.contains("Start: 0\n"), "{file}");
}

#[test]
fn it_is_hardened_like_the_program() {
    let project = with_examples();
    let unprotected = r#"-Dscale=__attribute__((target("branch-protection=none")))scale"#;
    for (flags, attributes) in [
        ("--target=aarch64-linux-gnu -mbranch-protection=standard", "branch-target-enforcement sign-return-address"),
        (&format!("--target=aarch64-linux-gnu -mbranch-protection=bti {unprotected}"), "branch-target-enforcement"),
        ("--target=aarch64-linux-gnu -ffixed-x18 -fsanitize=shadow-call-stack", "shadowcallstack +reserve-x18"),
        ("-mretpoline -mfunction-return=thunk-extern -fstack-protector-strong", "+retpoline ret_thunk sspstrong"),
        ("-fstack-clash-protection -fzero-call-used-regs=all -mavx2", "probe-stack zero-call-used-regs"),
        ("--target=riscv64-linux-gnu -fstack-protector-all", "sspreq +d,"),
    ] {
        let ir = clang(&project, &format!("{flags} -S -emit-llvm -o - scale.c"));
        let defined: Vec<_> =
            ir.lines().filter(|line| line.starts_with("define") && line.contains("@__loop")).collect();
        assert!(defined.len() > 3, "{ir}");
        for function in defined {
            let group = function.split(' ').find(|word| word.starts_with('#')).unwrap();
            let own = ir.lines().find(|line| line.starts_with(&format!("attributes {group} "))).unwrap();
            assert!(attributes.split(' ').all(|name| own.contains(name)) && !own.contains("avx"), "{function}\n{own}");
        }
    }
}

/// Debian's start-up files and libgcc have no landing pads, so this program does without them.
#[test]
fn it_runs_where_landing_pads_are_enforced() {
    let project = with_examples();
    let start = "int main(), __libc_start_main();
        void _start(void *finish) { static char *words[3]; __libc_start_main(main, 0, words, 0, 0, finish, 0); }";
    project.write("start.c", start);
    let target =
        "--target=aarch64-linux-gnu -mbranch-protection=standard -mno-outline-atomics -fuse-ld=lld -std=c17 -w";
    clang(&project, &format!("{target} -nostartfiles -Wl,-z,now,-z,bti-report=error start.c main.c scale.c"));
    let mut run = project.command("qemu-aarch64");
    run.args(["-cpu", "max", "-L", "/usr/aarch64-linux-gnu", "a.out"]).succeeds().says("total 719994");
    project.interchange("report loop-interchange.profile.yaml").succeeds().says("the copy ran in 1 of 1 call");
}

#[test]
fn control_characters_in_a_path_are_escaped() {
    let project = Project::empty();
    let folder = "it\u{92}s\u{7f}\u{2028}\"";
    project.copy("examples/c", folder);
    let profile = profiled(&project, "clang-22", &format!("{folder}/main.c {folder}/scale.c"));
    assert_eq!(nest_at(&profile, &format!("{folder}/scale.c"), 2)["calls"], 1);
}

#[test]
fn a_program_without_a_nest_says_so() {
    let project = Project::empty();
    project.write("empty.c", "#include <stdlib.h>\nint main(void) { exit(0); }");
    project.interchange("report loop-interchange.profile.yaml").fails().says("LOOP_INTERCHANGE=profile");
    for flags in ["", "-flto ", "-flto=thin "] {
        profiled(&project, "clang-22", &format!("{flags}empty.c")).says("ran no loop nest");
    }
}

#[test]
fn a_file_of_the_first_release_is_read_whole() {
    let profile = with_examples().interchange("report version1.profile.yaml --message-format json").succeeds();
    let nest = nest_at(&profile, "scale.c", 2);
    assert_eq!([&nest["calls"], &nest["copy_calls"], &nest["new_order"][0]], [1, 1, 2]);
    assert!(nest["share"].as_f64().unwrap() > 0.0);
}
