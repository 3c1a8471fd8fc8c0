//! The code that keeps the counts and writes them at exit, and the calls into it. `runtime.ll` and `timers.ll` are its source.

use super::hardening;
use crate::llvm::{Builder, IntPredicate, Module, Type, Value};
use std::ffi::CStr;

/// The module pass that adds the code, which `opt` has to be told to run.
pub const PASS: &str = "interchange-profile";
const SOURCE: &str = concat!(include_str!("runtime.ll"), include_str!("timers.ll"));
/// The start of every name that the code defines. ISO C reserves it, so no program has such a name.
pub const PREFIX: &str = "__loop_interchange_";
const ENTRIES: [&CStr; 2] = [c"__loop_interchange_enter", c"__loop_interchange_enter_brief"];
const SECTION: &CStr = c"loop_interchange_nests";
/// The size of `%Counters`, and of one of its shards.
const COUNTER_BYTES: u64 = 16 * SHARD_BYTES as u64;
const SHARD_BYTES: u32 = 16 * 8;
/// The ways through a nest that a shard can count.
pub const WAYS: usize = 15;

/// The code needs ELF's sections, and Linux's `/proc`.
pub fn runs_on(triple: &str) -> bool {
    triple.contains("linux")
}

pub fn is_x86(triple: &str) -> bool {
    ["x86_64", "i686", "i586", "i386"].iter().any(|name| triple.starts_with(name))
}

/// Adds the code to a module that calls it.
pub fn define(module: Module) -> bool {
    if !ENTRIES.iter().any(|entry| module.lacks(entry)) {
        return false;
    }
    // Elsewhere, a program may not be allowed to read the cycle counter.
    let ticks = if is_x86(&module.triple()) { "@llvm.readcyclecounter" } else { "@.nanoseconds" };
    let source = SOURCE.replace("iWORD", &format!("i{}", module.pointer_bits())).replace("@TICKS", ticks);
    let source = source.replace("@.", &format!("@{PREFIX}")).replace("$.", &format!("${PREFIX}"));
    // Linking renames a static of the program that has the name of a function of the C library.
    if let Err(error) = module.link(&source) {
        eprintln!("warning: loop-interchange cannot add the code for `profile`; please report this bug: {error}");
    }
    let defined = module.functions().into_iter().filter(|function| function.blocks().next().is_some());
    let (runtime, program): (Vec<_>, Vec<_>) = defined.partition(|function| function.name().starts_with(PREFIX));
    hardening::inherit(module, &program, &runtime);
    true
}

/// A `%Nest`.
#[derive(Clone, Copy)]
pub struct Record(Value);

impl Record {
    /// `format` is for `fprintf`, and gets the nanoseconds and then the calls of each way.
    pub fn new(builder: &Builder, format: &str, id: &str) -> Self {
        let function = builder.function;
        let counters = function.zeroed_global(c"interchange.counters", COUNTER_BYTES, SHARD_BYTES);
        let fields = [builder.text(format), builder.text(id), counters, function.pointer_type().zero()];
        Self(function.table_in_section(c"interchange.nest", SECTION, &fields))
    }

    /// Gives what [`Self::leave`] wants back.
    pub fn enter(builder: &Builder) -> Value {
        call(builder, "enter", builder.function.int_type(64), &[])
    }

    pub fn leave(self, builder: &Builder, entered: Value, way: Value) {
        call(builder, "leave", builder.function.void_type(), &[self.0, entered, way]);
    }

    pub fn may_copy(self, builder: &Builder) -> Value {
        let answer = call(builder, "may_copy", builder.function.int_type(32), &[self.0]);
        builder.compare(IntPredicate::NE, answer, answer.ty().zero())
    }
}

/// A timer for what may be too short to time. Only a long call counts, and a short one belongs to what is around it.
#[derive(Clone, Copy)]
pub struct Brief {
    state: Value,
    entered: Value,
}

impl Brief {
    pub fn enter(builder: &Builder) -> Self {
        let state = builder.function.zeroed_global(c"interchange.short", 4, 4);
        Self { state, entered: call(builder, "enter_brief", builder.function.int_type(64), &[state]) }
    }

    /// Without a record, the time is that of no nest.
    pub fn leave(self, builder: &Builder, record: Option<Record>, way: Value) {
        let record = record.map_or(builder.function.pointer_type().zero(), |record| record.0);
        call(builder, "leave_brief", builder.function.void_type(), &[record, self.state, self.entered, way]);
    }
}

fn call(builder: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let name = &format!("{PREFIX}{name}");
    let ty = result.function(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>());
    let callee = builder.function.sibling(name).unwrap_or_else(|| builder.function.declare(name, ty));
    callee.add_attribute("nounwind");
    builder.call(ty, callee.as_value(), arguments)
}
