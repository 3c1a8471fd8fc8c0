//! Holds one function to what its comment promises.

use crate::builds::Builds;
use crate::common::{Output, Program, Remark};
use crate::form::Form;
use crate::input::{Expected, expected};

/// All that is wrong with a form, one line each.
pub fn faults(form: &Form, builds: &Builds) -> Vec<String> {
    let mut faults = Vec::new();
    let changed = builds.levels.each_ref().map(|level| {
        let (changed, fault) =
            if level.has_remarks { by_remarks(form, &level.program) } else { by_trace(form, &level.program) };
        faults.extend(fault.map(|fault| format!("{}: {fault}", level.name)));
        changed
    });

    let listing = builds.plain.run(&[&form.function]);
    assert!(listing.stdout.contains("large"), "`main` does not run {}", form.function);
    for input in listing.stdout.split_whitespace() {
        let arguments = [form.function.as_str(), input];
        let plain = builds.plain.run(&arguments);
        check_input(input, &plain);
        // The largest input takes most of the time, so it gets one build.
        let slow = input == "shuffled-50000";
        let forced = (!slow).then(|| builds.forced.run(&arguments));
        // The inputs fit the cache, where the copy of these gains too little for the size check.
        let by_force = forced.as_ref().filter(|_| form.needs_more_data && expected(input) == Expected::Reordered);
        for (level, changed) in builds.levels.iter().zip(changed).skip(slow.into()) {
            let run = level.program.run(&arguments);
            let fault = difference(&plain, &run)
                .or_else(|| copy_fault(form, input, by_force.unwrap_or(&run)).filter(|_| changed));
            faults.extend(fault.map(|fault| format!("{}, input {input}: {fault}", level.name)));
        }
        let fault = forced.and_then(|forced| difference(&plain, &forced));
        faults.extend(fault.map(|fault| format!("forced, input {input}: {fault}")));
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

/// Whether the nest was changed, and what is wrong with its remarks.
fn by_remarks(form: &Form, program: &Program) -> (bool, Option<String>) {
    let inside = |remark: &&Remark| remark.location.as_ref().is_some_and(|at| form.holds(at));
    let remarks: Vec<&Remark> = program.remarks.iter().filter(inside).collect();
    let changed = remarks.iter().any(|remark| remark.interchanged());
    let wanted = form.refusal.as_deref().unwrap_or("Interchanged");
    let right = changed == form.refusal.is_none() && remarks.iter().any(|remark| remark.name == wanted);
    let found: Vec<String> = remarks.iter().map(ToString::to_string).collect();
    (changed, (!right).then(|| format!("expected {wanted}, found [{}]", found.join("; "))))
}

/// Whether the nest was changed, and a fault if that is not as expected.
fn by_trace(form: &Form, program: &Program) -> (bool, Option<String>) {
    let changed = program.run(&[&form.function, "large"]).traces.iter().any(|trace| form.holds(&trace.location));
    let fault = if changed { "changed with many codegen units" } else { "not changed with many codegen units" };
    (changed, (changed != form.refusal.is_none()).then(|| fault.to_owned()))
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
        // A sum along its best order still gains from running several side by side.
        Expected::Original if input == "best-order" && form.has_accumulator() => return None,
        Expected::Reordered if !ran(true) => ("reordered", ran(false)),
        // LLVM may split off a copy that is sure to panic. It is no nest any more, so it has no guard and no trace.
        Expected::Stop if !ran(true) => return None,
        Expected::Original | Expected::Stop if !ran(false) => ("original", ran(true)),
        _ => return None,
    };
    Some(format!("the {wanted} copy did not run{}", if other { "" } else { ", nor did the other" }))
}
