//! Remembers the plans of the latest nests. Templates, macros and inlining give a module the same nest many times.
//!
//! Planning sees nothing of a function but its nest and its target, so equal ones have equal plans.

use crate::model::{Nest, Refusal, Symbols};
use crate::options::Options;
use crate::profitability::Target;
use crate::transform::Plan;
use std::cell::RefCell;
use std::collections::VecDeque;

const MOST_NESTS: usize = 128;

type Plans = Result<Vec<Plan>, Refusal>;

struct Entry {
    nest: Nest,
    target: Target,
    options: Options,
    only: Option<Vec<usize>>,
    plans: Plans,
    /// Those of the nest, and those that planning has added.
    symbols: Symbols,
}

thread_local! {
    static ENTRIES: RefCell<VecDeque<Entry>> = const { RefCell::new(VecDeque::new()) };
}

/// What `plan` gives, which is called only for a new nest.
pub fn plans(
    nest: &Nest,
    target: &Target,
    options: &Options,
    only: Option<&[usize]>,
    plan: impl Fn() -> Plans,
) -> Plans {
    // These options make planning print.
    if options.print || options.measure.is_some() {
        return plan();
    }
    let known = ENTRIES.with_borrow(|entries| {
        let is_same = |it: &&Entry| {
            it.nest == *nest && it.target == *target && it.options == *options && it.only.as_deref() == only
        };
        let entry = entries.iter().find(is_same)?;
        nest.symbols.catch_up_with(&entry.symbols);
        Some(entry.plans.clone())
    });
    known.unwrap_or_else(|| {
        let (before, plans) = (nest.clone(), plan());
        let (target, options, only, symbols) =
            (target.clone(), options.clone(), only.map(<[_]>::to_vec), nest.symbols.clone());
        ENTRIES.with_borrow_mut(|entries| {
            entries.truncate(MOST_NESTS - 1);
            entries.push_front(Entry { nest: before, target, options, only, plans: plans.clone(), symbols });
        });
        plans
    })
}

/// A module must not depend on which others its thread has compiled.
pub fn forget() {
    ENTRIES.take();
}
