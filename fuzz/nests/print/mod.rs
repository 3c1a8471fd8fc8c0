//! Prints nests as source files. The driver calls each kernel with its values, its results and its arrays.

mod c;
mod c_helpers;
mod cpp;
mod fortran;
mod ir;
mod ir_loops;
mod ir_memory;
mod ir_values;
mod rust;
mod rust_iterators;

use super::model::{Cmp, Language, Nest, Op, Ty};
use std::collections::HashSet;

/// One file with a kernel for each nest. All nests have one language and target.
pub fn file(nests: &[Nest]) -> String {
    let prelude = match nests[0].language {
        Language::Ir => include_str!("../../support/prelude.ll"),
        Language::C => include_str!("../../support/prelude.h"),
        Language::Cpp => concat!(include_str!("../../support/prelude.h"), include_str!("../../support/prelude.hpp")),
        Language::Fortran => include_str!("../../support/prelude.f90"),
        Language::Rust => include_str!("../../support/prelude.rs"),
    };
    nests.iter().fold(prelude.to_owned(), |file, nest| file + "\n" + &kernel(nest))
}

pub fn kernel(nest: &Nest) -> String {
    match nest.language {
        Language::Ir => ir::kernel(nest),
        Language::C => c::kernel(nest),
        Language::Cpp => cpp::kernel(nest),
        Language::Fortran => fortran::kernel(nest),
        Language::Rust => rust::kernel(nest),
    }
}

/// The names in a piece of code, by which a kernel leaves out the declarations that it does not need.
fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect()
}

fn indent(text: &str) -> String {
    text.lines().flat_map(|line| ["    ", line, "\n"]).collect()
}

/// The operator that C and Rust share for an operation, if there is one.
fn symbol(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Add | Op::ExactAdd | Op::LooseAdd => "+",
        Op::Sub | Op::ExactSub => "-",
        Op::Mul | Op::ExactMul | Op::LooseMul => "*",
        Op::Div => "/",
        Op::Rem => "%",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shr => ">>",
        Op::Min | Op::Max | Op::LooseMin | Op::LooseMax | Op::CheckedAdd => return None,
    })
}

/// What follows the first argument of a function of the C library. With it, `pow` can fail in every way: by its
/// domain, at its pole, and by overflow and underflow.
fn further_arguments(function: &str, ty: &str) -> String {
    if function == "pow" { format!(", {ty}-300.5") } else { String::new() }
}

/// What C calls a function of the maths library for this type.
fn in_c(function: &str, ty: Ty) -> String {
    format!("{function}{}", if ty.bits() == 32 { "f" } else { "" })
}

fn comparison(cmp: Cmp) -> &'static str {
    match cmp {
        Cmp::Lt => "<",
        Cmp::Le => "<=",
        Cmp::Gt => ">",
        Cmp::Ge => ">=",
        Cmp::Eq => "==",
        Cmp::Ne => "!=",
    }
}
