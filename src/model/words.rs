//! The channels of a pixel or of a stereo sample, which together fill a word of four bytes.
//!
//! Where they become floats, a vector takes whole words and shifts them, and so needs no shuffles. LLVM keeps integers
//! in narrower lanes.

use super::{Access, Nest, Place, Statement, Var};
use itertools::Itertools;

pub const WORD_BYTES: u32 = 4;

/// The positions of the loads or stores that can be made as one, lowest address first. Loads are then made with the first
/// of them, and stores with the last. `counter` is that of the loop, and `are_apart` tells base pointers apart.
pub fn words(
    nest: &Nest,
    statements: &[&Statement],
    counter: Var,
    are_apart: &dyn Fn(Var, Var) -> bool,
) -> Vec<Vec<usize>> {
    let symbols = &nest.symbols;
    let part = |at: usize| {
        let (Place::Memory(access), ty) = (statements[at].place()?, nest.type_of(statements[at].like)) else {
            return None;
        };
        let step = (access.bytes < WORD_BYTES).then(|| access.address.offset.linear_in(counter))??.0.as_constant()?;
        let is_plain =
            ty.is_element && ty.bytes == access.bytes && !access.if_changed && !symbols.has_data(&access.address.sum());
        (is_plain && step.abs() == WORD_BYTES.into()).then_some((at, access))
    };
    let parts = (0..statements.len()).filter_map(part).collect_vec();
    let is_float = |one: &&Statement| nest.type_of(one.like).is_float;
    if parts.is_empty() || nest.has_exits() || !statements.iter().any(is_float) {
        return Vec::new();
    }
    let is_clear = |a: &Access, b: &Access| match b.address.beyond(&a.address) {
        _ if !a.write && !b.write => true,
        Some(gap) => gap >= a.bytes.into() || -gap >= b.bytes.into(),
        None => are_apart(a.address.base, b.address.base),
    };
    let mut words: Vec<Vec<usize>> = Vec::new();
    for &(lead, lowest) in parts.iter().sorted_by_key(|(_, access)| access.address.offset.constant_term()) {
        let at_gap = |gap: u32| {
            parts.iter().copied().find(|&(at, other)| {
                (other.write, other.bytes, other.address.beyond(&lowest.address))
                    == (lowest.write, lowest.bytes, Some(gap.into()))
                    && statements[at].predicate == statements[lead].predicate
                    && !words.iter().any(|word| word.contains(&at))
            })
        };
        let Some(word) = (0..WORD_BYTES).step_by(lowest.bytes as usize).map(at_gap).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let Some((first, last)) = word.iter().map(|it| it.0).minmax().into_option() else { continue };
        let may_move = |&(at, access): &(usize, &Access)| {
            let passed = if access.write { &statements[at + 1..=last] } else { &statements[first..at] };
            passed.iter().flat_map(|it| it.accesses()).all(|other| is_clear(access, other))
        };
        if word.iter().all(may_move) {
            words.push(word.into_iter().map(|it| it.0).collect());
        }
    }
    words
}
