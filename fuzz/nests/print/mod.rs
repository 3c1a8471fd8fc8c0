//! Prints nests as source files. Every kernel has the signature that the driver calls.

mod c;
mod ir;
mod ir_loops;
mod ir_memory;
mod ir_values;
mod rust;

use super::model::{Cmp, Language, Nest, Op};
use std::collections::HashSet;

/// One file with a kernel for each nest, named `nest0`, `nest1` and so on. All nests have one language and target.
pub fn file(nests: &[Nest]) -> String {
    let prelude = match nests[0].language {
        Language::Ir => include_str!("../../support/prelude.ll"),
        Language::C => include_str!("../../support/prelude.h"),
        Language::Rust => include_str!("../../support/prelude.rs"),
    };
    nests.iter().enumerate().fold(prelude.to_owned(), |file, (number, nest)| file + "\n" + &kernel(nest, number))
}

pub fn kernel(nest: &Nest, number: usize) -> String {
    match nest.language {
        Language::Ir => ir::kernel(nest, number),
        Language::C => c::kernel(nest, number),
        Language::Rust => rust::kernel(nest, number),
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
        Op::Min | Op::Max | Op::LooseMin | Op::LooseMax => return None,
    })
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
