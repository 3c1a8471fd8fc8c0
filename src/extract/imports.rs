//! Brings helpers from other codegen units within reach of drafts. The user's own code gets to inline none that it would
//! not have.
//!
//! 1. ThinLTO imports only small functions, and those that are `alwaysinline`. So ahead of it, a larger helper with a loop
//!    is *offered*: it gets that attribute, and loses it again before any inliner runs.
//! 2. LLVM drops imported bodies once it has finished inlining. So they get a linkage that keeps them.
//! 3. Those that no loop calls are dropped all the same, and the last module pass drops the rest.
//!
//! Each pass returns whether it has changed the module.

use super::accessors;
use crate::llvm::{Block, Function, Module};
use std::cell::LazyCell;

/// The attribute of a function whose body belongs to another module.
pub const IMPORTED: &str = "loop-interchange-imported";
const OFFERED: &str = "loop-interchange-offered";
/// LLVM's `import-instr-limit`. It shrinks with each call on the way to a function.
const IMPORT_LIMIT: usize = 100;

fn change_all(module: Module, test: impl Fn(Function) -> bool, change: impl Fn(Function)) -> bool {
    let chosen: Vec<_> = module.functions().into_iter().filter(|&function| test(function)).collect();
    chosen.iter().copied().for_each(change);
    !chosen.is_empty()
}

fn is_longer(function: Function, instructions: usize) -> bool {
    function.blocks().flat_map(Block::instructions).nth(instructions).is_some()
}

/// Only rustc is sure to run the plugin after the link too. And only there are the units not of the user's choosing.
pub fn offer(module: Module) -> bool {
    // A link without the plugin would inline a helper even into a caller that lacks its instructions.
    let features = |function: &Function| function.attribute_text("target-features").len();
    let fewest =
        LazyCell::new(|| module.functions().iter().filter(|it| it.has_attribute("target-cpu")).map(features).min());
    let is_helper = |function: Function| {
        !function.is_local()
            && !["noinline", "alwaysinline"].iter().any(|name| function.has_attribute(name))
            && is_longer(function, IMPORT_LIMIT / 2)
            && accessors::may_hold_plain_loop(function)
            && rustc_demangle::try_demangle(&function.name()).is_ok()
            && Some(features(&function)) == *fewest
    };
    change_all(module, is_helper, |helper| [OFFERED, "alwaysinline"].iter().for_each(|name| helper.add_attribute(name)))
}

fn withdraw_offers(module: Module) -> bool {
    let withdraw =
        |it: Function| [OFFERED, "alwaysinline", "noinline"].iter().for_each(|name| it.remove_attribute(name));
    change_all(module, |function| function.has_attribute(OFFERED), withdraw)
}

pub fn retain(module: Module) -> bool {
    let keep = |import: Function| {
        import.retain_body();
        import.add_attribute(IMPORTED);
    };
    let kept = change_all(module, |function| function.is_imported() && !function.has_attribute("noinline"), keep);
    let is_extra = |it: Function| it.has_attribute(OFFERED) && is_longer(it, IMPORT_LIMIT);
    let dropped = drop_unless(module, |import| !is_extra(import) || accessors::may_become_accessor(import));
    let hide_from_inliner = |helper: Function| {
        helper.remove_attribute("alwaysinline");
        match helper.has_attribute(IMPORTED) && is_extra(helper) {
            true => helper.add_attribute("noinline"),
            false => helper.remove_attribute(OFFERED),
        }
    };
    change_all(module, |function| function.has_attribute(OFFERED), hide_from_inliner) | kept | dropped
}

pub fn drop_needless(module: Module) -> bool {
    withdraw_offers(module) | drop_unless(module, accessors::may_be_inlined)
}

/// Makes declarations of imported functions again.
pub fn drop_unless(module: Module, is_needed: impl Fn(Function) -> bool) -> bool {
    let drop = |import: Function| {
        import.delete_body();
        import.remove_attribute(IMPORTED);
    };
    change_all(module, |function| function.has_attribute(IMPORTED) && !is_needed(function), drop)
}
