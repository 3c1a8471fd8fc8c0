//! Finds the line at which a loop was written, where its machinery is that of an iterator in another file.

use super::places::{frames, is_library, user_frame};
use crate::llvm::{Host, Location, Loop, Opcode, Value};
use crate::symbols::source_name;
use crate::transform::loop_location;
use itertools::Itertools;

/// The instructions that are looked at.
const MOST_WORK: usize = 32;

pub fn written_loop(host: &Host, own: Loop) -> Option<Location> {
    let start = loop_location(host.function, own)?;
    let work = work(own);
    // The test of a `for` loop lies in the iterator's `next`, and its body does not.
    let holds_work = |frame: &Location| {
        4 * work.iter().filter(|&&at| frames(at).any(|it| it.caller() == frame.caller())).count() >= 3 * work.len()
    };
    let frame = user_frame(frames(start).find(holds_work).filter(|frame| frame.line() != 0).unwrap_or(start));
    // The loop of a `for_each` or `fold` lies in the iterator, and its body in a closure.
    let bodies = work.iter().filter_map(|&at| given_closure(at, frame)).collect_vec();
    let body = bodies.iter().min_by_key(|at| at.line()).filter(|_| 2 * bodies.len() >= work.len());
    Some(body.map_or(frame, |&body| frames(frame).find(|outer| outer.file() == body.file()).unwrap_or(body)))
}

/// The places of what is more likely part of a body than of counting: calls and arithmetic on floats, or else stores
/// and the arithmetic of hashes.
fn work(own: Loop) -> Vec<Location> {
    use Opcode::{Call, FAdd, FCmp, FDiv, FMul, FSub, Invoke, LShr, Mul, Store, Xor};
    let computes = |it: Value| match it.opcode() {
        Some(Call | Invoke) => it.intrinsic().is_none() || it.ty().float_bits().is_some(),
        opcode => matches!(opcode, Some(FAdd | FSub | FMul | FDiv | FCmp)),
    };
    let places = |is_work: &dyn Fn(Value) -> bool| {
        let chosen = own.instructions().filter(|&it| is_work(it));
        chosen.filter_map(Location::of).filter(|at| at.line() != 0).take(MOST_WORK).collect_vec()
    };
    Some(places(&computes))
        .filter(|work| !work.is_empty())
        .unwrap_or_else(|| places(&|it| matches!(it.opcode(), Some(Store | Mul | Xor | LShr))))
}

/// The innermost frame of an instruction that lies in a closure which was handed to the loop from another file.
fn given_closure(instruction: Location, own: Location) -> Option<Location> {
    let inside = frames(instruction).take_while(|frame| frame.caller() != own.caller());
    let foreign = inside.filter(|&frame| frame.file() != own.file() && !is_library(frame)).collect_vec();
    // A closure that the loop reaches through a function of its own file belongs to that function.
    let is_given = |frame: &&Location| foreign.iter().rfind(|it| it.file() == frame.file()).is_some_and(is_closure);
    foreign.iter().filter(|frame| is_closure(frame)).find(is_given).copied()
}

fn is_closure(frame: &Location) -> bool {
    let name = source_name(&frame.symbol());
    name.starts_with("{closure")
        || name.rsplit("::").next().is_some_and(|last| last.starts_with('{') && last.contains("closure"))
}
