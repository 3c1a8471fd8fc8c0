//! What a user would call an instruction. Names of symbols only choose words here, never what is done.

use super::places::{Language, frames, is_library};
use crate::llvm::{Location, Opcode, Value};
use crate::read::is_obstacle;
use crate::symbols::source_name;

/// What a call is for.
pub enum Callee {
    /// With what is allocated or freed, as in "a `Vec`".
    Allocates(&'static str),
    Frees(&'static str),
    InputOutput,
    VariableLengthArray,
    Assembly,
    Indirect,
    /// An intrinsic of LLVM, or a helper of the language's run-time library.
    BuiltIn(String),
    Named(String),
}

const LONG_NAME: usize = 60;

/// Parts of names, as [`source_name`] gives them.
const ALLOCATORS: [&str; 7] = [
    "__rust_alloc",
    "__rust_realloc",
    "__rust_no_alloc_shim",
    "alloc::raw_vec::",
    "alloc::vec::from_elem",
    "operator new",
    "_M_realloc_",
];
const DEALLOCATORS: [&str; 2] = ["__rust_dealloc", "operator delete"];
const PRINTERS: [&str; 5] = ["std::io::stdio::", "core::fmt::write", "_FortranAio", "basic_ostream", "std::ostream"];

/// A part of the path of a library's source, and the type that it implements. The first that fits counts.
const CONTAINERS: [(&str, &str); 6] = [
    ("alloc/src/string.rs", "a `String`"),
    ("alloc/src/vec/", "a `Vec`"),
    ("alloc/src/raw_vec", "a `Vec`"),
    ("alloc/src/boxed.rs", "a `Box`"),
    ("bits/basic_string.", "a `std::string`"),
    ("vector", "a `std::vector`"),
];

impl Callee {
    pub fn of(call: Value) -> Self {
        let Some(callee) = call.callee() else {
            return if call.calls_assembly() { Self::Assembly } else { Self::Indirect };
        };
        let name = source_name(&callee.name());
        let is_one_of = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        match call.intrinsic() {
            Some("stacksave" | "stackrestore") => Self::VariableLengthArray,
            Some(intrinsic) => Self::BuiltIn(intrinsic.to_owned()),
            None if is_one_of(&ALLOCATORS) => Self::Allocates(container(call, &name)),
            None if is_one_of(&DEALLOCATORS) => Self::Frees(container(call, &name)),
            None if matches!(&*name, "malloc" | "calloc" | "realloc") => Self::Allocates("memory"),
            None if name == "free" => Self::Frees("memory"),
            None if is_one_of(&PRINTERS) => Self::InputOutput,
            None => match name.strip_prefix("_FortranA") {
                Some(operation) => Self::BuiltIn(operation.to_lowercase()),
                None => Self::Named(name),
            },
        }
    }

    fn noun(&self) -> String {
        match self {
            Self::Allocates(what) => format!("allocation of {what}"),
            Self::Frees(what) => format!("release of {what}"),
            Self::InputOutput => "input or output".to_owned(),
            Self::VariableLengthArray => "variable-length array".to_owned(),
            Self::Assembly => "inline assembly".to_owned(),
            Self::Indirect => "indirect call".to_owned(),
            Self::BuiltIn(name) => format!("built-in `{name}`"),
            Self::Named(name) => format!("call to {}", shortened(name)),
        }
    }
}

/// A long name without its generic arguments.
fn shortened(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(letter == '<');
        let is_outside = depth == 0;
        depth -= i32::from(letter == '>');
        is_outside
    };
    if name.len() <= LONG_NAME || name.contains("operator") {
        return name.to_owned();
    }
    name.replace("->", "").chars().filter(is_outside).collect::<String>().trim_start_matches("::").to_owned()
}

/// The type whose code was inlined around the call.
fn container(call: Value, callee: &str) -> &'static str {
    let files: Vec<_> = Location::of(call)
        .into_iter()
        .flat_map(frames)
        .filter(|&frame| is_library(frame))
        .map(|frame| frame.file().1)
        .collect();
    let known = CONTAINERS.iter().find(|(part, _)| files.iter().any(|file| file.contains(part)));
    let otherwise = match callee {
        _ if callee.contains("vec::") => "a `Vec`",
        _ if callee.contains("std::vector") => "a `std::vector`",
        _ if callee.contains("__rust") => "a `Vec` or a `Box`",
        _ => "memory",
    };
    known.map_or(otherwise, |(_, name)| name)
}

pub fn noun(instruction: Value, language: Language) -> String {
    let is_float = instruction.ty().lane().float_bits().is_some();
    let word = match instruction.opcode() {
        // Arithmetic such as `a * b + c`.
        Some(Opcode::Call) if instruction.intrinsic().is_some() && !is_obstacle(instruction) && is_float => "value",
        Some(Opcode::Call | Opcode::Invoke) => match Callee::of(instruction) {
            Callee::Assembly if language == Language::Rust => "`black_box` or inline assembly",
            callee => return callee.noun(),
        },
        Some(Opcode::Fence) => "memory fence",
        Some(_) if instruction.is_atomic_or_volatile() => "atomic or volatile access",
        Some(Opcode::Load) => "load",
        Some(Opcode::Store) => "store",
        Some(Opcode::IndirectBr | Opcode::CallBr) => "computed `goto`",
        Some(Opcode::Br | Opcode::Switch) => "branch",
        Some(Opcode::Alloca) if instruction.operand(0).is_constant() => "local variable",
        Some(Opcode::Alloca) => "variable-length array",
        Some(Opcode::VAArg) => "`va_arg`",
        _ => "value",
    };
    word.to_owned()
}
