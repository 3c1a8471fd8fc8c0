//! Compiles the examples in `docs/remarks.md` and `docs/forms.md`: each draws the remark that its page promises.

use crate::{
    markdown::{Block, blocks, text_of},
    project::{Project, Run},
};

/// The pages show only the body of a function.
fn in_function(body: &str) -> String {
    format!("void f(int n) {{\n{body}}}\n")
}

/// The names of the remarks that clang gives `code`.
fn remarks(project: &Project, plugin: &str, prelude: &str, code: &str) -> Vec<String> {
    project.write("example.c", format!("{prelude}{code}"));
    let options = code.lines().find_map(|line| line.strip_prefix("// LOOP_INTERCHANGE=")).unwrap_or_default();
    let mut clang = project.command("clang-22");
    clang.args(["-O2", "-c", "example.c", "-foptimization-record-passes=loop-interchange"]);
    clang.arg(format!("-fpass-plugin={plugin}")).env("LOOP_INTERCHANGE", options).succeeds();
    project.interchange("report example.opt.yaml").succeeds().never_says("cannot show");

    let records = project.read("example.opt.yaml");
    records.lines().filter_map(|line| line.strip_prefix("Name:")).map(|name| name.trim().to_owned()).collect()
}

#[test]
fn each_example_draws_its_remark_and_each_cure_is_interchanged() {
    let project = Project::empty();
    let plugin = project.plugin();
    let blocks = blocks("docs/remarks.md");
    let (prelude, blocks) = blocks.split_first().unwrap();

    let mut faults = Vec::new();
    for section in blocks.chunk_by(|a, b| a.heading == b.heading) {
        for (index, Block { heading, code, .. }) in section.iter().enumerate() {
            let expected = if index == 0 { heading } else { "Interchanged" };
            let found = remarks(&project, &plugin, &prelude.code, code);
            if !found.iter().any(|name| name == expected) {
                faults.push(format!("{heading}: expected {expected}, found {found:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_form_is_interchanged() {
    let project = Project::empty();
    let plugin = project.plugin();
    let blocks = blocks("docs/forms.md");
    let (prelude, blocks) = blocks.split_first().unwrap();
    for Block { heading, code, .. } in blocks.iter().filter(|block| block.language == "c") {
        let expected = if heading == "Single loops" { "Widened" } else { "Interchanged" };
        let found = remarks(&project, &plugin, &prelude.code, &in_function(code));
        assert!(found.iter().any(|name| name == expected), "{heading}: found {found:?}");
    }
}

#[test]
fn every_reason_that_the_plugin_gives_has_an_example() {
    let source = text_of("src/remarks/reasons.rs");
    let is_name = |text: &&str| text.starts_with(char::is_uppercase) && text.chars().all(char::is_alphabetic);
    let names: Vec<_> = source.split('"').filter(is_name).collect();
    assert!(names.contains(&"Dependence"), "{names:?}");
    let examples = blocks("docs/remarks.md");
    for name in names {
        assert!(examples.iter().any(|example| example.heading == name), "{name}");
    }
}
