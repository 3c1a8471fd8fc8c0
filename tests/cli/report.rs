//! `report` on Cargo projects.

use crate::project::{KERNEL, MAIN, Printed, Project, Run, manifest};
use serde_json::json;

/// The nest at line 3 is blocked by a dependence, the one at line 12 by a call, and the one at line 21 is fine.
const OTHERS: &str = "#[inline(never)]
pub fn shift(cells: &mut [[u64; 500]; 500]) {
    for j in 1..500 {
        for i in 0..499 {
            let below = cells[i + 1][j - 1];
            cells[i][j] = below + 1;
        }
    }
}
#[inline(never)]
pub fn visit(cells: &mut [[u64; 500]; 500], observe: fn(u64)) {
    for j in 0..500 {
        for i in 0..500 {
            cells[i][j] += 1;
            observe(cells[i][j]);
        }
    }
}
#[inline(never)]
pub fn by_rows(cells: &mut [u64], rows: usize, cols: usize) {
    for i in 0..rows {
        for j in 0..cols {
            cells[i * cols + j] += i as u64;
        }
    }
}
";

fn library() -> Project {
    let project = Project::empty();
    project.write("Cargo.toml", manifest("nests", ""));
    project.write("src/lib.rs", format!("{KERNEL}pub mod others;")).write("src/others.rs", OTHERS);
    project
}

/// `FILE:LINE` of each nest in a JSON report. Parts of the standard library have no lines.
fn places(report: &Printed) -> Vec<String> {
    let place = |at: &serde_json::Value| format!("{}:{}", at["file"].as_str().unwrap_or("?"), at["line"]);
    report.messages("nest").iter().map(|nest| place(&nest["location"])).collect()
}

#[test]
fn it_shows_what_changed_and_what_is_in_the_way() {
    let report = library().interchange("report").succeeds();
    let report = report.says("note: loop nest interchanged").says("--> src/lib.rs:3").says("for j in 0..cols {");
    let report = report.says("the order was 1, 2 and is now 2, 1").says("jumped a run-time number of bytes");
    let report = report.says("checked at run time: bounds");
    let report = report.says("warning[Dependence]").says("this load is in the way").says("this store is in the way");
    let report =
        report.says("jumps 4000 bytes").says("warning[CallInst]").says("observe(cells[i][j]);").never_says("= help: ");
    report.never_says("i as u64").says("1 nest interchanged, 2 blocked, 1 fine as written");
}

#[test]
fn json_has_the_same_facts() {
    let report = library().interchange("report --message-format json").succeeds();
    assert_eq!(places(&report), ["src/lib.rs:3", "src/others.rs:3", "src/others.rs:12"]);
    let [changed, dependence, _] = &report.messages("nest")[..] else { unreachable!() };
    assert_eq!((&changed["verdict"], &changed["function"]), (&json!("interchanged"), &json!("nests::kernel")));
    assert_eq!((&changed["new_order"], &changed["access"]["location"]["line"]), (&json!([2, 1]), &json!(5)));
    assert!(changed["rendered"].as_str().unwrap().starts_with("note: loop nest interchanged\n"));

    assert_eq!((&dependence["verdict"], &dependence["name"]), (&json!("blocked"), &json!("Dependence")));
    let mut lines = [0, 1].map(|index| dependence["obstacles"][index]["location"]["line"].as_u64());
    lines.sort();
    assert_eq!(lines, [Some(5), Some(6)]);
    let summary = &report.messages("summary")[0];
    assert_eq!(["interchanged", "blocked", "fine", "not_analysed"].map(|count| &summary[count]), [1, 2, 1, 0]);
}

#[test]
fn a_nest_that_was_only_refused_is_not_called_fine() {
    let project = library();
    let refused = "pub fn search(texts: &[String], visit: fn(&str)) {
        for text in texts { for end in 0..text.len() { visit(&text[..end]) } }
    }";
    project.write("src/lib.rs", refused);
    let report = project.interchange("report").succeeds().never_says("src/lib.rs");
    report.says("0 fine as written, 1 not analysed (see them with `--include-not-analysed`)");
    let listed = project.interchange("report --include-not-analysed").succeeds().never_says("Compiling");
    listed.says("loop nest not analysed: ").says("--> src/lib.rs:2").never_says("see them");
    let json = project.interchange("report --include-not-analysed --message-format json").succeeds();
    assert_eq!(json.messages("nest")[0]["verdict"], "not-analysed");
}

#[test]
fn a_second_run_compiles_nothing_and_says_the_same() {
    for project in [library(), Project::app()] {
        let first = project.interchange("report").succeeds().says("1 nest interchanged");
        assert_eq!(project.interchange("report").succeeds().never_says("Compiling").stdout, first.stdout);
    }
}

#[test]
fn it_follows_edits_even_in_an_incremental_build() {
    let project = library();
    project.write("Cargo.toml", manifest("nests", "[profile.release]\nincremental = true"));
    project.interchange("report").succeeds().says("2 blocked");
    project.write("src/lib.rs", "pub mod others;");
    project.interchange("report").succeeds().says("0 nests interchanged, 2 blocked");
    project.write("src/lib.rs", format!("\n\n{KERNEL}"));
    assert_eq!(places(&project.interchange("report --message-format=json").succeeds()), ["src/lib.rs:5"]);
}

#[test]
fn a_nest_that_is_inlined_in_several_crates_is_shown_once() {
    let project = Project::empty();
    let callers = "#[inline(never)] pub fn square(cells: &mut [u64], n: usize) { kernel(cells, n, n) }";
    project
        .write("Cargo.toml", "[workspace]\nmembers = [\"app\", \"core\"]\nresolver = \"3\"")
        .write("core/Cargo.toml", manifest("maths", ""))
        .write("core/src/lib.rs", KERNEL.replace("never", "always") + callers)
        .write("app/Cargo.toml", manifest("app", "[dependencies]\nmaths = { path = \"../core\" }"))
        .write("app/src/main.rs", format!("use maths::kernel;{MAIN}"));
    let report = project.interchange("report --message-format json").current_dir(project.path("app")).succeeds();
    assert_eq!(places(&report), ["core/src/lib.rs:3"]);
    project.interchange("report").current_dir(project.path("app")).succeeds().says("for j in 0..cols {");
}

#[test]
fn a_small_function_of_a_library_is_shown_before_anything_calls_it() {
    let small = "pub fn bump(cells: &mut [[f64; 500]; 500]) {
        for j in 0..500 { for i in 0..500 { cells[i][j] += 1.0 } }
    }";
    for profile in ["", "[profile.release]\nlto = \"thin\""] {
        let project = Project::empty();
        project.write("Cargo.toml", manifest("small", profile)).write("src/lib.rs", small);
        assert_eq!(places(&project.interchange("report --message-format json").succeeds()), ["src/lib.rs:2"]);
    }
}

#[test]
fn dependencies_are_shown_only_on_request() {
    for profile in ["", "lto = \"thin\"", "lto = true"] {
        let project = Project::app_with_dependency(profile);
        let report = "report --manifest-path app/Cargo.toml --message-format json";
        assert_eq!(places(&project.interchange(report).succeeds()), [""; 0], "{profile}");
        let counted = project.interchange("report --manifest-path app/Cargo.toml").succeeds();
        counted.says("Dependencies 1 nest interchanged, ").says("(see them with `--include-deps`)");
        let all = project.interchange(report).arg("--include-deps").succeeds().never_says("Compiling");
        assert!(places(&all).contains(&format!("{}:3", project.path("dep/src/lib.rs").display())), "{}", all.both);
    }
}

#[test]
fn it_covers_only_the_targets_that_were_asked_for() {
    let app = Project::app();
    app.write("examples/extra.rs", format!("{KERNEL}{MAIN}"));
    let report = |targets| places(&app.interchange("report --message-format json").args(targets).succeeds());
    assert_eq!(report(["--bins", "--examples"]), ["examples/extra.rs:3", "src/main.rs:3"]);
    assert_eq!(report(["--bin", "app"]), ["src/main.rs:3"]);
}

#[test]
fn it_describes_the_code_that_build_makes() {
    let app = Project::app();
    app.interchange("build --release").succeeds();
    app.interchange("report").succeeds().says("1 nest interchanged");
    let [built, reported] = ["interchange", "interchange-report"].map(|folder| {
        let program = format!("target/{folder}/release/app");
        let mut disassemble = app.command("llvm-objdump-22");
        let text = disassemble.args(["--disassemble", "--no-show-raw-insn", "--no-leading-addr", &program]).succeeds();
        let parts =
            text.stdout.split("\n\n").filter(|function| function.lines().next().unwrap_or("").contains("kernel"));
        // Addresses differ, so the mnemonics stand for the code.
        let lines = parts.flat_map(|part| part.lines().skip(1));
        lines.filter_map(|line| line.split_whitespace().next()).collect::<Vec<_>>().join(" ")
    });
    assert!(built.contains("paddq"), "{built}");
    assert_eq!(built, reported);
}

#[test]
fn crlf_accents_and_remapped_paths_do_not_hide_the_source() {
    let app = Project::app();
    app.write("src/main.rs", format!("#[path = \"où ça.rs\"] mod other; use other::kernel;{MAIN}"));
    app.write("src/où ça.rs", KERNEL.replace("cells", "cellulés").replace('\n', "\r\n"));
    let report = app.interchange("report").env("RUSTFLAGS", "--remap-path-prefix src=/nowhere").succeeds();
    report.says("--> src/où ça.rs:3").says("cellulés[i * cols + j] += j as u64;\n").never_says("\r");
}

#[test]
fn a_compile_error_is_shown_in_either_format() {
    let app = Project::app();
    app.write("src/main.rs", "fn main() { missing() }");
    app.interchange("report").fails().says("cannot find function `missing`").never_says("Summary");
    let messages = app.interchange("report --message-format json").fails().messages("compiler-message");
    assert_eq!(messages[0]["message"]["code"]["code"], "E0425");
}

#[test]
fn a_profile_without_optimisation_gets_a_warning() {
    Project::app().interchange("report --profile dev").succeeds().says("not optimised").says("0 nests interchanged");
}
