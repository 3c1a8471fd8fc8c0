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
use crate::llvm::{Block, Function, Module, Opcode, Value};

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

/// Only with rustc are the units not of the user's choosing, and only it mostly runs the plugin after the link too.
fn is_from_rust(function: Function) -> bool {
    rustc_demangle::try_demangle(&function.name()).is_ok()
}

/// A link without the plugin would inline an offered helper even into a caller that lacks its instructions.
fn runs_anywhere(function: Function) -> bool {
    let is_special = |it: Value| {
        matches!(it.opcode(), Some(Opcode::Call | Opcode::Invoke)) && it.calls_assembly()
            || it.called_function().is_some_and(Function::is_target_intrinsic)
            || it.operands().chain([it]).any(|value| value.ty().is_vector())
    };
    !function.blocks().flat_map(Block::instructions).any(is_special)
}

pub fn offer(module: Module) -> bool {
    let is_helper = |function: Function| {
        !function.is_local()
            && !["noinline", "alwaysinline"].iter().any(|name| function.has_attribute(name))
            && is_longer(function, IMPORT_LIMIT / 2)
            && accessors::may_hold_plain_loop(function)
            && is_from_rust(function)
            && runs_anywhere(function)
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
        // Instrumentation would take it for a definition.
        [IMPORTED, "skipprofile"].iter().for_each(|name| import.add_attribute(name));
    };
    let is_open = |it: Function| it.is_imported() && !it.has_attribute("noinline") && is_from_rust(it);
    let kept = change_all(module, is_open, keep);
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
    // A pass that clones a function copies its attributes, and such a clone belongs to this module.
    change_all(module, |it| it.has_attribute(IMPORTED) && !it.is_local() && !is_needed(it), drop)
}
