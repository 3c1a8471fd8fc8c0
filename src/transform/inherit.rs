//! The attributes that a new function takes from the one that calls it.

use crate::llvm::{Function, Type};

/// Of LLVM's own attributes, those that say how code is generated, hardened or instrumented.
#[rustfmt::skip]
const OF_THE_CODE: [&str; 28] = [
    "noimplicitfloat", "uwtable", "noredzone", "null_pointer_is_valid", "vscale_range", "mustprogress",
    "optsize", "minsize", "cold", "hot",
    "ssp", "sspstrong", "sspreq", "safestack", "shadowcallstack", "speculative_load_hardening", "fn_ret_thunk_extern",
    "sanitize_address", "sanitize_hwaddress", "sanitize_memtag", "sanitize_thread", "sanitize_type",
    "sanitize_numerical_stability", "disable_sanitizer_instrumentation", "nosanitize_bounds", "nosanitize_coverage",
    "noprofile", "skipprofile",
];

/// An attribute that is a string describes the target or the code, unless it starts with one of these. They are about
/// how the caller is entered or named, and most would call a hook once more than the program does.
#[rustfmt::skip]
const OF_THE_CALLER_ALONE: [&str; 27] = [
    "instrument-function-", "fentry-call", "mnop-mcount", "mrecord-mcount", "patchable-function", "function-instrument",
    "xray-", "interrupt", "signal", "no_caller_saved_registers", "no_callee_saved_registers", "save-fp", "thunk",
    "cmse_", "aarch64_new_", "wasm-", "exported_as", "alloc-", "_ZGV", "dontcall-", "warn-stack-size",
    "modular-format", "coro.", "use-sample-profile", "profile-sample-accurate", "marked_for_windows_hot_patching",
    "loop-interchange-",
];

fn inherited(caller: Function) -> impl Iterator<Item = String> {
    let is_inherited = |name: &String| !OF_THE_CALLER_ALONE.iter().any(|start| name.starts_with(start));
    OF_THE_CODE.into_iter().map(str::to_owned).chain(caller.string_attributes().into_iter().filter(is_inherited))
}

pub fn attributes(callee: Function, caller: Function) {
    inherited(caller).for_each(|name| callee.copy_attribute(caller, &name));
    // `nobuiltin` keeps `-enable-ipra` from looking into the callee. It would take a frame pointer there to be
    // overwritten, and then fail to compile a caller that has one too.
    ["noinline", "nounwind", "nobuiltin"].into_iter().for_each(|name| callee.add_attribute(name));
}

/// The declaration of a routine for a caller, which it shares with all callers that have the same attributes. The last
/// module pass defines it. A definition from an earlier run will not do, since LTO may have specialised it.
pub fn helper(caller: Function, name: &str, ty: Type) -> Function {
    let fits = |known: Function| {
        let mut names = inherited(caller).chain(inherited(known));
        known.is_declared_as(ty) && names.all(|name| name == "optsize" || known.shares_attribute(caller, &name))
    };
    let mut names = (0..).map(|number| if number == 0 { name.to_owned() } else { format!("{name}.{number}") });
    let name = names.find(|name| caller.sibling(name).is_none_or(fits)).expect("a free name");
    caller.sibling(&name).unwrap_or_else(|| {
        let function = caller.declare(&name, ty);
        attributes(function, caller);
        function.add_attribute("optsize");
        function
    })
}
