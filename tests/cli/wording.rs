//! Remarks speak of what the user wrote, and their cures work on the nest that they are given for.

use crate::project::{Printed, Project, Run, manifest};

/// A cure makes another order legal. Whether that pays is not the subject here.
const FORCE: &str = "force";

fn c_report(file: &str, code: &str, flags: &[&str]) -> Printed {
    let project = Project::empty();
    let plugin = format!("-fpass-plugin={}", project.plugin());
    let mut clang = project.write(file, code).command("clang-22");
    clang.args(["-O2", "-c", file, &plugin, "-foptimization-record-file=a.yaml"]).args(flags);
    clang.env("LOOP_INTERCHANGE", FORCE).succeeds();
    project.interchange("report a.yaml --include-not-analysed").succeeds()
}

/// Each case is the parameters and body of a column walk, what the report says of it, and the same after the cure.
const RUST: [([&str; 2], &str, [&str; 2]); 5] = [
    (
        ["table: &[u32; 256]", "a[i][j] = table[a[i][j] as usize];"],
        "help: give the index a type",
        ["table: &[u32; 256]", "a[i][j] = table[a[i][j] as u8 as usize];"],
    ),
    (
        ["out: &mut [Vec<u32>; 9]", "a[i][j] += 1; out[0] = vec![a[i][j]; n];"],
        "line 5 allocates a `Vec`",
        ["out: &mut [[u32; 500]; 500]", "a[i][j] += 1; out[i][j] = a[i][j];"],
    ),
    (
        ["f: &dyn Fn(u32) -> u32", "a[i][j] = f(a[i][j]);"],
        "the indirect call at line 5",
        ["", "a[i][j] = (|x: u32| x ^ 5)(a[i][j]);"],
    ),
    (
        ["", "if a[i][j] == 77 { std::process::exit(1) } a[i][j] += 1;"],
        "help: set a flag",
        ["failed: &mut bool", "*failed |= a[i][j] == 77; a[i][j] += 1;"],
    ),
    (
        ["", "a[i][j] = 1000 / a[i][j];"],
        "help: divide by a value that cannot be zero",
        ["", "a[i][j] = 1000 / a[i][j].max(1);"],
    ),
];

#[test]
fn rust_users_hear_of_their_own_code_and_get_cures_that_work() {
    let project = Project::empty();
    let modules: String = (0..RUST.len()).map(|at| format!("pub mod ill{at}; pub mod cured{at};")).collect();
    project.write("Cargo.toml", manifest("nests", "")).write("src/lib.rs", format!("#![allow(unused)] {modules}"));
    for (at, (ill, _, cured)) in RUST.iter().enumerate() {
        for (name, [parameters, body]) in [("ill", ill), ("cured", cured)] {
            let head = format!("pub fn f(a: &mut [[u32; 500]; 500], n: usize, {parameters})");
            let nest = format!("for j in 0..500 {{\nfor i in 0..500 {{\n{body}\n}}\n}}");
            project.write(&format!("src/{name}{at}.rs"), format!("#[inline(never)]\n{head} {{\n{nest}\n}}"));
        }
    }
    let report = project
        .interchange("report --include-not-analysed --message-format json")
        .env("LOOP_INTERCHANGE", FORCE)
        .succeeds();
    let nests = report.messages("nest");
    let in_file = |name: String| nests.iter().find(|nest| nest["location"]["file"] == format!("src/{name}.rs"));
    for (at, (_, said, _)) in RUST.iter().enumerate() {
        let rendered = in_file(format!("ill{at}")).and_then(|nest| nest["rendered"].as_str()).unwrap_or_default();
        assert!(rendered.contains(said), "{said}: {rendered}");
        assert_eq!(in_file(format!("cured{at}")).map(|nest| &nest["verdict"]).unwrap(), "interchanged", "{said}");
    }
    report.never_says("__rust");
}

#[test]
fn overflow_checks_are_named_where_they_hold_a_nest() {
    let project = Project::empty();
    let code = "#[inline(never)] pub fn f(a: &mut [[u32; 500]; 500], b: &[[u32; 500]; 500]) {
        for j in 0..500 { for i in 0..500 { a[i][j] = a[i][j] * b[i][j] + 1 } }
    }";
    project.write("Cargo.toml", manifest("nests", "")).write("src/lib.rs", code);
    let checked = project.interchange("report --config profile.release.overflow-checks=true").succeeds();
    checked.says("may panic on overflow").says("turn off `overflow-checks`");
    project.interchange("report").succeeds().says("1 nest interchanged");
}

#[test]
fn c_and_cpp_users_hear_of_their_own_code() {
    let nest = |before: &str, body: &str| {
        format!(
            "{before}\ndouble a[500][500];\nvoid f(int n) {{ for (int j = 0; j < n; j++) for (int i = 1; i < n; i++) {{\n{body} }} }}"
        )
    };
    let variable = nest("", "double row[i + 1]; row[j % i] = 1; row[i] = a[i][j]; a[i][j] = row[n % i];");
    c_report("a.c", &variable, &[]).says("variable-length array").never_says("llvm.");
    let member =
        nest("namespace tone { struct Curve { static double at(double); }; }", "a[i][j] = tone::Curve::at(a[i][j]);");
    c_report("a.cpp", &member, &[]).says("call to tone::Curve::at at line 4").never_says("_ZN");
    let allocating = nest("#include <vector>", "std::vector<double> row(i); row[j % i] = 1; a[i][j] = row[n % i];");
    c_report("a.cpp", &allocating, &[]).says("line 4 allocates a `std::vector`").never_says("_Zn");
}

/// The line and the name of each remark that clang gives to a function with this body.
fn verdicts(body: &str) -> Vec<(u32, String)> {
    let project = Project::empty();
    let plugin = format!("-fpass-plugin={}", project.plugin());
    let head = "double a[500][500], b[500][500], t[500][3]; double curve(double); void f(int n, int flag) {";
    project.write("a.c", format!("{head}\n{body}}}"));
    let flags = ["-O3", "-g", "-c", "a.c", &plugin, "-foptimization-record-passes=loop-interchange"];
    project.command("clang-22").args(flags).succeeds();
    let records = project.read("a.opt.yaml");
    let verdict = |record: &str| {
        let word = |key| record.split_once(key)?.1.trim_start().split(|c: char| !c.is_alphanumeric()).next();
        Some((word("Line:")?.parse().ok()?, word("Name:")?.to_owned()))
    };
    let mut all: Vec<_> = records.split("--- !").filter_map(verdict).collect();
    all.sort();
    all
}

#[test]
fn every_nest_gets_one_verdict() {
    let check = |body: &str, expected: &[(u32, &str)]| {
        assert_eq!(
            verdicts(body),
            expected.iter().map(|&(line, name)| (line, name.to_owned())).collect::<Vec<_>>(),
            "{body}"
        );
    };
    let by_columns = "for (int j = 1; j < n; j++) for (int i = 0; i < n; i++)";
    let (free, bound) = ("b[i][j] += 1;", "a[i][j] = a[i + 1][j - 1] + 1;");

    let in_one_loop = format!(
        "for (int j = 1; j < n; j++) {{\nfor (int i = 0; i < n; i++) {free}\nfor (int i = 0; i < n; i++) {bound} }}"
    );
    check(&in_one_loop, &[(2, "Interchanged"), (4, "Dependence")]);
    let in_a_time_loop = format!(
        "for (int s = 0; s < n; s++) {{\n{by_columns} {free}\n{by_columns} {bound}\nfor (int i = 0; i < n; i++) a[0][i] = curve(a[0][i]); }}"
    );
    check(&in_a_time_loop, &[(2, "CallInst"), (3, "Interchanged"), (4, "Dependence")]);
    check(&format!("{by_columns} a[i][j] = flag ? curve(a[i][j]) : b[i][j] / curve(1);"), &[(2, "CallInst")]);
    check("for (int i = 0; i < n; i++)\nfor (int c = 0; c < 3; c++) t[i][c] *= a[c][i];", &[(2, "Widened")]);
    check("for (int i = 1; i < n; i++)\nfor (int c = 0; c < 3; c++) t[i][c] *= t[i - 1][c];", &[(2, "Collapsed")]);
    check("for (int i = 0; i < flag; i++)\nfor (int j = 0; j < n; j++) a[i][j] = 0;", &[(2, "Collapsed")]);
    check("for (int c = 0; c < 3; c++)\nfor (int i = 0; i < n; i++) a[i][c] += b[i][c];", &[(3, "Collapsed")]);
    check("for (int i = 0; i < n; i++) a[0][i] = a[1][i] + a[2][i] + a[3][i] + a[4][i];", &[]);
}

#[test]
fn the_cure_for_errno_is_given_only_where_it_is_enough() {
    let nest = |body: &str| {
        let head = "float powf(float, float);\nfloat a[500][500], b[500][500]; void f(int n) {";
        format!("{head} for (int j = 1; j < n; j++) for (int i = 0; i < n; i++) {body} }}")
    };
    let only = nest("a[i][j] = powf(a[i][j], b[i][j]);");
    c_report("a.c", &only, &[]).says("1 nest interchanged");
    // A copy cannot reach `errno` in this C library.
    let target = "--target=x86_64-linux-android";
    let (with, without) = ([target, "-fmath-errno"], [target, "-fno-math-errno"]);
    c_report("a.c", &only, &with).says("help: compile with -fno-math-errno\n").never_says("even without");
    c_report("a.c", &only, &without).says("1 nest interchanged");
    let more = nest("{ a[i][j] = powf(a[i][j], 1.5f); b[i][j] = b[i + 1][j - 1] * a[i][j]; }");
    c_report("a.c", &more, &with).says("may touch the same element").never_says("help: ");
    c_report("a.c", &more, &without).says("warning[Dependence]");
}
