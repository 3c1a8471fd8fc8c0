//! Holds one function to what its comment promises.

use crate::builds::Builds;
use crate::common::{Output, Program, Remark};
use crate::form::Form;
use crate::input::{Expected, expected};

/// All that is wrong with a form, one line each.
pub fn faults(form: &Form, builds: &Builds) -> Vec<String> {
    let mut faults = Vec::new();
    for (level, program) in &builds.levels {
        faults.extend(remark_fault(form, program).map(|fault| format!("{level}: {fault}")));
    }

    let listing = builds.plain.run(&[&form.function]);
    assert!(listing.stdout.contains("large"), "`main` does not run {}", form.function);
    for input in listing.stdout.split_whitespace() {
        let arguments = [form.function.as_str(), input];
        let plain = builds.plain.run(&arguments);
        check_input(input, &plain);
        // The largest input takes most of the time, so it gets one build.
        let slow = input == "shuffled-50000";
        for (level, program) in builds.levels.iter().skip(slow.into()) {
            let run = program.run(&arguments);
            let changed = remarks(form, program).iter().any(|remark| remark.interchanged());
            let fault = difference(&plain, &run).or_else(|| copy_fault(form, input, &run).filter(|_| changed));
            faults.extend(fault.map(|fault| format!("{level}, input {input}: {fault}")));
        }
        if !slow {
            let fault = difference(&plain, &builds.forced.run(&arguments));
            faults.extend(fault.map(|fault| format!("forced, input {input}: {fault}")));
        }
    }
    faults
}

/// Makes sure that an input does to the plain program what its name says.
fn check_input(input: &str, plain: &Output) {
    assert!(plain.status.success() && plain.stdout.contains("memory"), "input {input}, no plugin: {plain:?}");
    let stopped = plain.stdout.contains("stopped:");
    match expected(input) {
        Expected::Stop => assert!(stopped, "input {input} does not stop the function"),
        Expected::Reordered | Expected::Original => assert!(!stopped, "input {input}: {}", plain.stdout),
        Expected::Either => {}
    }
}

fn remarks<'a>(form: &Form, program: &'a Program) -> Vec<&'a Remark> {
    program.remarks.iter().filter(|remark| remark.location.as_ref().is_some_and(|at| form.holds(at))).collect()
}

fn remark_fault(form: &Form, program: &Program) -> Option<String> {
    let remarks = remarks(form, program);
    let wanted = form.refusal.as_deref().unwrap_or("Interchanged");
    let wrongly_changed = form.refusal.is_some() && remarks.iter().any(|remark| remark.interchanged());
    if remarks.iter().any(|remark| remark.name == wanted) && !wrongly_changed {
        return None;
    }
    let found: Vec<String> = remarks.iter().map(ToString::to_string).collect();
    Some(format!("expected {wanted}, found [{}]", found.join("; ")))
}

fn difference(plain: &Output, run: &Output) -> Option<String> {
    let summary = |output: &Output| {
        let last: Vec<&str> = output.stdout.lines().rev().take(3).collect();
        format!("{}, {last:?}, {:?}", output.status, output.stderr)
    };
    (run.behaviour() != plain.behaviour()).then(|| format!("WRONG RESULT: {} for {}", summary(run), summary(plain)))
}

/// A guard inside an outer loop decides anew in each iteration, so one run may use both copies.
fn copy_fault(form: &Form, input: &str, run: &Output) -> Option<String> {
    let ran = |reordered| run.traces.iter().any(|trace| form.holds(&trace.location) && trace.reordered == reordered);
    let (wanted, other) = match expected(input) {
        Expected::Reordered if !ran(true) => ("reordered", ran(false)),
        Expected::Original | Expected::Stop if !ran(false) => ("original", ran(true)),
        _ => return None,
    };
    Some(format!("the {wanted} copy did not run{}", if other { "" } else { ", nor did the other" }))
}
