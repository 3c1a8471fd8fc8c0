//! A verdict names what holds a nest, and a cure is printed only if the nest gains from it.

use crate::project::{Project, Run};
use serde_json::Value;

const HEAD: &str = "enum { N = 1024 }; double a[N][N], b[N][N], c[N][N], last[N]; int at[N];
#define EACH(i) for (int i = 0; i < N; i++)";

/// The records of a file whose code starts at line 3, and the nests that `report` shows.
fn compile(code: &str, flags: &str, options: &str) -> (String, Vec<Value>) {
    let project = Project::empty();
    let mut clang = project.write("a.c", format!("{HEAD}\n{code}")).command("clang-22");
    clang.args(["-O2", "-c", "a.c", "-foptimization-record-passes=loop-interchange"]).args(flags.split_whitespace());
    clang.arg(format!("-fpass-plugin={}", project.plugin())).env("LOOP_INTERCHANGE", options).succeeds();
    let report = project.interchange("report a.opt.yaml --include-not-analysed --message-format json").succeeds();
    (project.read("a.opt.yaml"), report.messages("nest"))
}

#[track_caller]
fn only_nest(code: &str, flags: &str, options: &str) -> Value {
    let (records, nests) = compile(code, flags, options);
    assert_eq!(nests.len(), 1, "{records}");
    nests[0].clone()
}

#[track_caller]
fn assert_says(nest: &Value, field: &str, text: &str) {
    assert!(nest[field].as_str().is_some_and(|found| found.contains(text)), "`{text}` is missing from {nest}");
}

#[test]
fn a_nest_is_fine_only_near_a_limit_that_is_named() {
    let (records, shown) = compile("void f(int n) { EACH(i) for (int j = 0; j < n; j++) a[i][j] += b[i][j]; }", "", "");
    assert!(shown.is_empty() && records.contains("memory bandwidth"), "{records}");
    for (body, hold) in [
        ("EACH(i) EACH(j) a[i][j] = s = s / 3 + b[i][j];", "waits for the value at line 3"),
        ("EACH(i) EACH(j) a[i][j] += b[i][at[j]];", "the load at line 3 has no even stride"),
        ("EACH(i) EACH(j) if (b[i][j] > s) a[i][j] = 1;", "only under a condition"),
        ("EACH(i) EACH(k) EACH(j) a[i][j] += b[i][k] * c[k][j];", "loads each operand many times"),
        ("for (; last[0]++ < s; at[0]++)\nEACH(i) EACH(j) a[i][j] += b[i][j];", "a change to the loop at line 3"),
    ] {
        let nest = only_nest(&format!("void f(double s) {{ {body} }}"), "", "no-widen;no-jam;no-tile");
        assert_eq!([&nest["verdict"], &nest["help"]], [&"blocked".into(), &Value::Null], "{nest}");
        assert_says(&nest, "message", hold);
    }
}

#[test]
fn each_cure_that_is_printed_gets_the_nest_interchanged() {
    let check = |[code, flags]: [&str; 2], cure: &str, [cured, cured_flags]: [&str; 2]| {
        assert_says(&only_nest(code, flags, ""), "help", cure);
        assert_eq!(only_nest(cured, cured_flags, "")["verdict"], "interchanged", "{cure}");
    };
    let call = "double curve(double); void f(void) { EACH(j) EACH(i) a[i][j] = curve(b[i][j]); }";
    check([call, ""], "`curve` only computes its result", [&format!("__attribute__((const)) {call}"), ""]);
    let sum = "double f(double total) { EACH(j) EACH(i) total += a[i][j]; return total; }";
    check([sum, ""], "-ffast-math", [sum, "-ffast-math"]);
    let guarded = "void f(double (*x)[N]) { EACH(j) EACH(i) x[i][j] += b[i][j]; }";
    check([guarded, "-Os"], "for speed", [guarded, ""]);
    let steps = "*x = (*x ^ *x >> 3) + 5;".repeat(50);
    let helper =
        format!("void mix(long *x) {{ {steps} }} long d[N][N]; void f(void) {{ EACH(j) EACH(i) mix(&d[i][j]); }}");
    let reluctant = "-mllvm -inline-threshold=0";
    let inlined = format!("__attribute__((always_inline)) {helper}");
    check([&helper, reluctant], "mark `mix` `__attribute__((always_inline))`", [&inlined, reluctant]);
}

#[test]
fn the_stack_that_is_asked_for_is_enough() {
    let code = "typedef double Bands __attribute__((vector_size(2048))); void f(void) { EACH(j) { Bands levels = {0};
        EACH(i) levels = levels / 2 + a[i][j]; b[0][j] = __builtin_reduce_max(levels); } }";
    let nest = only_nest(code, "", "force");
    let option = nest["help"].as_str().and_then(|help| help.split_once("LOOP_INTERCHANGE=")?.1.split(',').next());
    assert_eq!(only_nest(code, "", &format!("force;{}", option.unwrap()))["verdict"], "interchanged");
}

#[test]
fn no_cure_is_printed_where_another_obstacle_waits_or_the_result_would_change() {
    for (body, said) in [
        ("EACH(j) EACH(i) if (i < N - 1 && j) a[i][j] = a[i + 1][j - 1] / 2;", "may touch the same element"),
        ("EACH(j) EACH(i) if (i < N - 1 && j) a[i][j] = curve(a[i + 1][j - 1]);", "even without that"),
        ("EACH(j) for (int i = 0; a[i][j] > 0; i++) b[i][j] += 1;", "depends on data"),
        ("EACH(i) EACH(j) a[i][j] = curve(b[i][j]);", "the call to curve"),
    ] {
        let nest = only_nest(&format!("double curve(double); void f(void) {{ {body} }}"), "", "");
        assert_says(&nest, "message", said);
        assert!(nest["help"].is_null(), "{nest}");
    }
}

#[test]
fn a_dependence_is_not_blamed_on_the_stack() {
    let code = "void f(void) { for (int j = 1; j < N; j++) EACH(i) {
        last[j] = a[i][j] - last[j - 1]; a[i][j] = last[j] + b[i][j]; } }";
    assert_eq!(only_nest(code, "", "")["name"], "Dependence");
}

#[test]
fn a_call_in_a_time_loop_is_not_blamed_for_the_nest_inside() {
    let code = "float p[256][256], q[256][256]; void tick(void); void f(void) { EACH(n) {
        for (int i = 0; i < 256; i++) for (int j = 0; j < 256; j++) p[i][j] *= q[j][i];
        tick(); } }";
    let nest = only_nest(code, "", "");
    assert!(nest["location"]["line"] == 4 && nest["name"] != "CallInst", "{nest}");
}

#[test]
fn trying_cures_leaves_the_code_as_it_is_without_remarks() {
    let (project, steps) = (Project::empty(), "*x = (*x ^ *x >> 3) + 5;".repeat(50));
    let code = format!(
        "{HEAD}
        static void mix(long *x) {{ {steps} }} long d[N][N];
        void f(void) {{ EACH(j) EACH(i) mix(&d[i][j]); mix(d[1]); }}
        double g(double total) {{ EACH(j) EACH(i) total += a[i][j]; return total; }}"
    );
    let plugin = format!("-fpass-plugin={}", project.write("a.c", code).plugin());
    let flags = ["-O2", "-S", "-o-", "a.c", "-mllvm", "-inline-threshold=0", &plugin];
    let silent = project.command("clang-22").args(flags).succeeds();
    let explained = project.command("clang-22").args(flags).env("LOOP_INTERCHANGE_RECORDS", "a.yaml").succeeds();
    assert_eq!(project.read("a.yaml").matches("Help").count(), 2);
    assert_eq!(silent.stdout, explained.stdout);
}
