//! Keeps the table in `docs/forms.md` in step with the test programs.

use std::{env, fs};

use libtest_mimic::Failed;

use crate::common::{Language, in_repository};
use crate::form::{Form, Variant};

const START: &str = "<!-- forms: start -->\n";
const END: &str = "<!-- forms: end -->\n";

/// Compares the table with the forms, or rewrites it if `UPDATE_DOCS` is set.
pub fn check(forms: &[Form]) -> Result<(), Failed> {
    let path = in_repository("docs/forms.md");
    let page = fs::read_to_string(&path)?;
    let (before, rest) = page.split_once(START).ok_or("the start of the table is not marked")?;
    let (found, after) = rest.split_once(END).ok_or("the end of the table is not marked")?;
    let table = table(forms);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, [before, START, &table, END, after].concat())?;
    } else if found != table {
        return Err("docs/forms.md is out of date: run `UPDATE_DOCS=1 cargo test --test forms docs`".into());
    }
    Ok(())
}

fn table(forms: &[Form]) -> String {
    let mut rows: Vec<Vec<&Form>> = Vec::new();
    for form in forms {
        match rows.iter_mut().find(|row| row[0].source == form.source && row[0].description == form.description) {
            Some(row) => row.push(form),
            None => rows.push(vec![form]),
        }
    }
    rows.sort_by_key(|row| (row.iter().all(|form| form.refusal.is_some()), language(row[0]).0));

    let head = "| Language | Form | Alone | With a carried scalar | With triangular bounds |\n|---|---|---|---|---|\n";
    let lines = rows.iter().map(|row| {
        let cells = [Variant::Alone, Variant::Accumulator, Variant::Triangle].map(|variant| cell(row, variant));
        format!("| {} | {} | {} |\n", language(row[0]).1, row[0].description, cells.join(" | "))
    });
    [head.to_owned()].into_iter().chain(lines).collect()
}

fn cell(row: &[&Form], variant: Variant) -> String {
    match row.iter().find(|form| form.variant() == variant).map(|form| &form.refusal) {
        None => String::new(),
        Some(None) => "yes".to_owned(),
        Some(Some(remark)) => format!("no: `{remark}`"),
    }
}

/// A language's place in the table, and its name.
fn language(form: &Form) -> (u8, &'static str) {
    match Language::of(&form.source).unwrap() {
        Language::Rust => (0, "Rust"),
        Language::C => (1, "C"),
        Language::Cpp => (2, "C++"),
        Language::Fortran => (3, "Fortran"),
        Language::Ir => (4, "LLVM IR"),
    }
}
