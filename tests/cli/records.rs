//! `report` on the YAML records of clang and flang.

use crate::project::{Project, Run, repository};
use std::fs;

/// A project in which an example has been compiled to `scale.opt.yaml`.
fn compiled(compiler: &str, example: &str, name: &str, flags: &[&str]) -> Project {
    let project = Project::empty();
    let source = fs::read_to_string(repository().join("examples").join(example)).unwrap();
    project.write(name, source.replace('\n', "\r\n"));
    let plugin = format!("-fpass-plugin={}", project.plugin());
    let mut compile = project.command(compiler);
    compile.args(["-O2", "-c", &plugin, "-fsave-optimization-record", name, "-o", "scale.o"]).args(flags).succeeds();
    project
}

fn c() -> Project {
    compiled("clang-22", "c/scale.c", "à l'échelle.c", &[])
}

#[test]
fn clangs_records_are_shown_from_any_folder() {
    let project = c();
    let report = project.interchange("report scale.opt.yaml").succeeds();
    report.says("--> à l'échelle.c:2:3").says("cells[i * cols + j] *= factor;\n").says("1 nest interchanged");

    let elsewhere = Project::empty();
    elsewhere.interchange("report").arg(project.path("")).succeeds().says("cells[i * cols + j] *= factor;");
    let twice = project.interchange("report scale.opt.yaml . --message-format json").succeeds();
    assert_eq!(twice.messages("nest").len(), 1);
}

#[test]
fn flangs_records_are_shown() {
    let project = compiled("flang-22", "fortran/scale.f90", "scale.f90", &["-gline-tables-only"]);
    project.interchange("report scale.opt.yaml").succeeds().says("--> scale.f90:6").says("do i = 1, rows");
}

#[test]
fn colour_is_used_on_request() {
    let project = c();
    project.interchange("report scale.opt.yaml").succeeds().never_says("\x1b[");
    project.interchange("report --color always scale.opt.yaml").succeeds().says("\x1b[");
}

#[test]
fn source_that_has_moved_or_changed_is_said_to_have() {
    let project = c();
    project.write("à l'échelle.c", "// nothing\n");
    project.interchange("report scale.opt.yaml").succeeds().says("has changed since it was compiled");
    fs::remove_file(project.path("à l'échelle.c")).unwrap();
    let report = project.interchange("report scale.opt.yaml").succeeds();
    report.says("cannot show à l'échelle.c").says("has it moved").says("line 4: this").says("is now 2, 1");
}

#[test]
fn records_without_locations_name_the_function() {
    let project = Project::empty();
    let record = "--- !Passed\nPass: loop-interchange\nName: Interchanged\nFunction: blur\n...\n";
    project.write("a.yaml", record).interchange("report a.yaml").succeeds().says("in `blur`").says("`-g`");
}

#[test]
fn bad_records_are_named() {
    let project = Project::empty();
    project.interchange("report gone.yaml").fails().says("cannot read gone.yaml");
    project.interchange("report .").fails().says("-fsave-optimization-record");
    project.write("cut.yaml", "--- !Passed\nPass: loop-interchange\nDebugLoc: { File: a.c,\n");
    project.interchange("report cut.yaml").fails().says("cut.yaml is not a valid").says("line 4");
    project
        .write("binary.yaml", b"RMRK\0\xff\x01")
        .interchange("report binary.yaml")
        .fails()
        .says("binary.yaml is not");
    project.write("empty.yaml", "").interchange("report empty.yaml").succeeds().says("was the plugin loaded");
    project.interchange("report empty.yaml --release").fails().says("`--release` does not apply");
}
