//! Remarks speak of what the user wrote, and their cures work on the nest that they are given for.

use crate::project::{Printed, Project, Run, manifest};

fn c_report(file: &str, code: &str, flags: &[&str]) -> Printed {
    let project = Project::empty();
    let plugin = format!("-fpass-plugin={}", project.plugin());
    let mut clang = project.write(file, code).command("clang-22");
    clang.args(["-O2", "-c", file, &plugin, "-foptimization-record-file=a.yaml"]).args(flags).succeeds();
    project.interchange("report a.yaml --include-not-analysed").succeeds()
}

/// Each case is the parameters and body of a column walk, what the report says of it, and the same after the cure.
const RUST: [([&str; 2], &str, [&str; 2]); 4] = [
    (
        ["out: &mut [Vec<u32>; 9]", "a[i][j] += 1; out[0] = vec![a[i][j]; n];"],
        "line 5 allocates a `Vec`",
        ["out: &mut [[u32; 500]; 500]", "a[i][j] += 1; out[i][j] = a[i][j];"],
    ),
    (
        ["f: &dyn Fn(u32) -> u32", "a[i][j] = f(a[i][j]);"],
        "take a generic parameter",
        ["", "a[i][j] = (|x: u32| x ^ 5)(a[i][j]);"],
    ),
    (
        ["", "a[i][j] = a[i][j].checked_add(1).map_or_else(|| std::process::exit(1), |x| x);"],
        "may leave a loop early",
        ["failed: &mut bool", "*failed |= a[i][j] == u32::MAX; a[i][j] += 1;"],
    ),
    (["", "a[i][j] = 1000 / a[i][j];"], "may panic on a division", ["", "a[i][j] = 1000 / a[i][j].max(1);"]),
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
    let report = project.interchange("report --include-not-analysed --message-format json").succeeds();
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
    c_report("a.cpp", &member, &[]).says("call to `tone::Curve::at` at line 4").never_says("_ZN");
    let allocating = nest("#include <vector>", "std::vector<double> row(i); row[j % i] = 1; a[i][j] = row[n % i];");
    c_report("a.cpp", &allocating, &[]).says("line 4 allocates a `std::vector`").never_says("_Zn");
}
