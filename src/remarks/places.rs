//! Finds the user's own line in a chain of inlined frames.

use super::iterators::written_loop;
use crate::llvm::{Host, Location, Loop, Value};
use std::iter::successors;

/// Parts of the paths of standard libraries.
const LIBRARIES: [&str; 8] = [
    "/rustc/",
    "/library/core/src/",
    "/library/alloc/src/",
    "/library/std/src/",
    "/include/c++/",
    "/usr/include/",
    "/lib/clang/",
    "/rust/deps/",
];

/// Whose words a cure is in. C stands for C++ and for whatever is not known.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    C,
    Fortran,
}

pub struct Places<'a> {
    host: Option<&'a Host>,
    root: Option<Loop>,
    /// The line of the nest's outermost loop.
    pub nest: Option<Location>,
}

pub fn is_library(location: Location) -> bool {
    let (folder, name) = location.file();
    let path = if name.starts_with('/') { name } else { format!("{folder}/{name}") };
    LIBRARIES.iter().any(|library| path.replace('\\', "/").contains(library))
}

pub fn frames(location: Location) -> impl Iterator<Item = Location> {
    successors(Some(location), |frame| frame.caller())
}

/// The innermost frame outside the standard library.
pub fn user_frame(location: Location) -> Location {
    frames(location).find(|&frame| !is_library(frame)).unwrap_or(location)
}

impl<'a> Places<'a> {
    pub fn new(host: &'a Host, root: Loop) -> Self {
        // The outer loop of `(0..n).map(..).collect()` may lie in the library with no frame of the user's around it.
        let own = root.tree().into_iter().filter_map(|own| written_loop(host, own));
        let inside = root.instructions().filter_map(Location::of);
        let inside = inside.filter_map(|at| frames(at).filter(|&frame| !is_library(frame)).last());
        let nest =
            own.clone().chain(inside).find(|&frame| !is_library(frame) && frame.line() != 0).or(own.clone().next());
        Self { host: Some(host), root: Some(root), nest }
    }

    pub fn at(location: Option<Location>) -> Self {
        Self { host: None, root: None, nest: location.map(user_frame) }
    }

    pub fn holds(&self, instruction: Value) -> bool {
        self.root.is_some_and(|root| root.defines(instruction))
    }

    pub fn is_maths_call(&self, call: Value) -> bool {
        let mut arguments = call.operands().take(call.operand_count() - 1);
        self.language() == Language::C
            && self.host.is_some_and(|host| host.is_library_call(call))
            && call.ty().float_bits().is_some()
            && arguments.all(|argument| !argument.ty().is_pointer())
    }

    pub fn language(&self) -> Language {
        let symbol = self.host.map(|host| host.function.name()).unwrap_or_default();
        let file = self.nest.map(|at| at.file().1.to_lowercase()).unwrap_or_default();
        match file.rsplit_once('.').map(|(_, extension)| extension) {
            Some("rs") => Language::Rust,
            Some("f" | "for" | "f77" | "f90" | "f95" | "f03" | "f08") => Language::Fortran,
            None if rustc_demangle::try_demangle(&symbol).is_ok() => Language::Rust,
            None if symbol.starts_with("_Q") || symbol.ends_with('_') => Language::Fortran,
            _ => Language::C,
        }
    }

    pub fn of_loop(&self, own: Loop) -> Option<Location> {
        written_loop(self.host?, own).filter(|&frame| self.is_own(frame)).or(self.nest)
    }

    /// An instruction's line in the nest's file, and there in the nest's function rather than in an accessor.
    pub fn of(&self, instruction: Value) -> Option<Location> {
        let (location, nest) = (Location::of(instruction)?, self.nest?);
        let within_nest = |frame: &Location| frame.file() == nest.file() && frame.line() >= nest.line();
        let around_nest: Vec<_> = frames(nest).skip(1).collect();
        let own = frames(location).take_while(|frame| !around_nest.contains(frame)).filter(within_nest);
        let mut own: Vec<_> = own.collect();
        // A closure's body is further in than the call that runs it, and lies between that and the nest's end.
        own.dedup_by(|outer, inner| outer.line() <= inner.line() && inner.line() < outer.line() + 8);
        own.last().copied().or(Some(user_frame(location))).filter(|&frame| frame.line() != 0 && self.is_own(frame))
    }

    /// A nest may itself lie in a library.
    fn is_own(&self, frame: Location) -> bool {
        !is_library(frame) || self.nest.is_some_and(|nest| nest.file() == frame.file())
    }

    /// As in "line 7", or "lib.rs:7" outside the nest's file.
    pub fn line(&self, location: Location) -> String {
        let (file, line) = (location.file(), location.line());
        match self.nest {
            Some(nest) if nest.file() != file => format!("{}:{line}", file.1.rsplit('/').next().unwrap_or_default()),
            _ => format!("line {line}"),
        }
    }
}
