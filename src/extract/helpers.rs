//! Functions that hold the inner loops of a caller's nest.
//!
//! LLVM finishes one function before it starts the next, so a helper may be unrolled and vectorized by the time that its
//! caller is read. Therefore a clone of it is kept, which the last module pass deletes.

use super::imports::{self, IMPORTED};
use crate::llvm::{Block, Function, Host, Module};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

const SUFFIX: &str = ".interchange.source";
/// How far the search goes for a loop around a block, and for a call in a loop.
const MOST_BLOCKS: usize = 256;
const MOST_CALLS: usize = 64;

pub fn is_on_cycle(start: Block) -> bool {
    comes_again(start) == Some(true)
}

/// Whether a block may run twice in one call of its function, unless too many others follow it to tell.
pub fn comes_again(start: Block) -> Option<bool> {
    let (mut seen, mut work) = (HashSet::default(), start.successors());
    while let Some(block) = work.pop() {
        (seen.len() < MOST_BLOCKS).then_some(())?;
        if block == start {
            return Some(true);
        } else if seen.insert(block) {
            work.extend(block.successors());
        }
    }
    Some(false)
}

/// Whether a loop calls the function, through at most `nesting` calls.
pub fn is_called_in_loop(function: Function, nesting: usize) -> bool {
    let calls = function.calls().into_iter().filter(|&(caller, _)| caller != function).take(MOST_CALLS).collect_vec();
    calls.iter().any(|(_, call)| call.block().is_some_and(is_on_cycle))
        || nesting > 1 && calls.iter().map(|it| it.0).dedup().any(|caller| is_called_in_loop(caller, nesting - 1))
}

/// The function as it was ahead of the vectorizer, if that was kept.
pub fn source_of(function: Function) -> Function {
    let name = function.name();
    let kept = (!name.is_empty()).then(|| function.sibling(&(name + SUFFIX))).flatten();
    kept.filter(|kept| kept.has_attribute(SUFFIX) && kept.has_type_of(function)).unwrap_or(function)
}

pub fn keep_source(host: &Host) {
    let source = host.function.clone_ahead();
    source.as_value().rename(&(host.function.name() + SUFFIX));
    source.make_internal();
    source.add_attribute(SUFFIX);
    source.remove_attribute(IMPORTED);
}

/// Deletes the clones and the imported bodies. Returns whether there were any.
pub fn erase_sources(module: Module) -> bool {
    let sources = module.functions().into_iter().filter(|function| function.has_attribute(SUFFIX)).collect_vec();
    sources.iter().for_each(|source| source.erase());
    imports::drop_unless(module, |_| false) || !sources.is_empty()
}
