//! Copies that end up in functions of their own, and those of them that are for wider vectors than the program's.
//!
//! Such a copy stands between two markers. It is right as it is, since LLVM splits vectors that are too wide. The module
//! pass at the end moves it out. There it may use other instructions, and takes no registers from the original.

use super::hints::mark_helper_loop;
use super::{Emitter, heap, promises, rows};
use crate::llvm::{Block, Builder, Function, IntPredicate, Node, Opcode, Value};
use crate::profitability::Vectors;
use itertools::Itertools;

pub const NAME: &str = "loop_interchange.vector_bytes";
const ASK: &str = include_str!("dispatch.ll");

/// An intrinsic that no pass moves or duplicates, and that costs nothing if it stays.
const MARKER: &str = "codeview.annotation";
const BEGIN: &str = "loop-interchange.begin.";
const END: &str = "loop-interchange.end";

/// Attributes that LLVM hands on to an outlined function. Most would call a hook once more than the program does.
const OF_THE_CALLER_ALONE: [&str; 5] = [
    "alwaysinline",
    "inlinehint",
    "instrument-function-entry-inlined",
    "instrument-function-exit-inlined",
    "fentry-call",
];

/// The numbers of registers in x86 machine code.
const EAX: u8 = 0;
const ECX: u8 = 1;
const EBX: u8 = 3;

/// Whether the function may ask the processor, and use registers that it does not know of.
///
/// `cpuid` faults in an SGX enclave, and its answer says nothing of what a kernel saves for its own code. Neither has a
/// mark of its own: they are freestanding, have no system in their triple, or are hardened against load value injection.
pub fn is_possible(function: Function) -> bool {
    let triple = function.triple();
    let has_system = triple.split('-').skip(1).any(|part| !["unknown", "pc", "none", "elf"].contains(&part));
    let is_enclave = triple.contains("sgx") || function.attribute_text("target-features").contains("+lvi-");
    triple.starts_with("x86_64")
        && has_system
        && !is_enclave
        && !function.has_attribute(heap::FREESTANDING)
        && !function.preserves_vectors()
}

/// Whether the processor and the system support the vectors.
pub fn is_supported(builder: &Builder, vectors: Vectors) -> Value {
    let (function, number) = (builder.function, builder.function.int_type(32));
    promises::withdraw(function);
    let ty = number.function(&[]);
    let bytes = builder.call(ty, rows::declaration(function, NAME, ty).as_value(), &[]);
    builder.compare(IntPredicate::UGE, bytes, number.int(vectors.bytes as i64))
}

/// Starts a copy, and returns what ends it.
pub fn begin(builder: &Builder, wider: Option<Vectors>) -> impl FnOnce() {
    let (function, pair) = (builder.function, builder.function.access_group());
    let mark = move |name: &str| {
        _ = builder.intrinsic(MARKER, &[], &[function.tuple(&[function.text_node(name), pair]).as_value(function)]);
    };
    mark(&format!("{BEGIN}{}", wider.map_or(0, |wider| wider.bytes)));
    move || mark(END)
}

/// Defines the check if this is its declaration, and else moves the function's marked copies out. Returns whether there
/// was anything to do.
pub fn finish(function: Function) -> bool {
    if function.name().starts_with(NAME) && function.blocks().next().is_none() {
        let builder = Builder::new(function);
        builder.move_to(builder.new_block(c"entry"));
        let known = function.zeroed_global(c"loop_interchange.known_vector_bytes", 4, 4);
        let pasted = builder.paste(ASK, &[&[known], &readers(function)[..]].concat());
        pasted.back_edges.into_iter().for_each(|branch| mark_helper_loop(function, branch));
        builder.return_value(pasted.result.expect("a result"));
        function.make_internal();
        return true;
    }
    if function.name() != format!("llvm.{MARKER}") {
        return false;
    }
    let markers = function.calls().into_iter().filter_map(|(caller, call)| {
        let node = Node::of(call.operand(0))?;
        Some((caller, call, node.key(caller)?, *node.operands().get(1)?))
    });
    let markers = markers.collect_vec();
    let begins = markers
        .iter()
        .filter_map(|(caller, call, key, pair)| Some((*caller, *call, key.strip_prefix(BEGIN)?.parse().ok()?, pair)));
    begins.fold(false, |changed, (caller, begin, bytes, pair)| {
        let twins = markers.iter().filter(|other| other.3 == *pair && other.1 != begin);
        twins
            .exactly_one()
            .ok()
            .filter(|end| end.2 == END && end.0 == caller)
            .inspect(|end| outline(caller, begin, end.1, bytes))
            .is_some()
            | changed
    })
}

/// The functions through which [`ASK`] reaches the processor. They are machine code, since flang has no assembler and
/// aborts on inline assembly. They change only registers that every calling convention of x86-64 lets them.
fn readers(beside: Function) -> [Value; 4] {
    let cpuid = |leaf: u8, register: u8| {
        [
            &[0x49, 0x89, 0xd8][..],       // mov r8, rbx
            &[0xb8, leaf, 0, 0, 0],        // mov eax, leaf
            &[0x31, 0xc9],                 // xor ecx, ecx
            &[0x0f, 0xa2],                 // cpuid
            &[0x89, 0xc0 | register << 3], // mov eax, register
            &[0x4c, 0x89, 0xc3],           // mov rbx, r8
            &[0xc3],                       // ret
        ]
        .concat()
    };
    // xor ecx, ecx; xgetbv; ret
    let xgetbv = vec![0x31, 0xc9, 0x0f, 0x01, 0xd0, 0xc3];
    let all = [("leaves", cpuid(0, EAX)), ("basic", cpuid(1, ECX)), ("features", cpuid(7, EBX)), ("saved", xgetbv)];
    all.map(|(name, code)| {
        let reader = beside.declare(&format!("loop_interchange.read_{name}"), beside.int_type(32).function(&[]));
        let builder = Builder::new(reader);
        builder.move_to(builder.new_block(c"entry"));
        builder.unreachable();
        reader.start_with_machine_code(&code);
        // No pass draws conclusions from the body of a naked function.
        ["naked", "noinline", "nounwind"].into_iter().for_each(|attribute| reader.add_attribute(attribute));
        // Merging of functions does not compare the machine code, but it does compare attributes.
        reader.set_attribute_text("loop-interchange-reads", name);
        reader.make_internal();
        reader.as_value()
    })
}

fn outline(caller: Function, begin: Value, end: Value, bytes: u32) {
    let (mut region, behind): (Vec<Block>, _) = (vec![begin.split_here()], end.split_here());
    let mut next = 0;
    while let Some(block) = region.get(next) {
        let successors = block.successors().into_iter().filter(|&to| to != behind);
        crate::model::extend_unique(&mut region, successors);
        next += 1;
    }
    let Some(copy) = caller.outline(&region) else { return };
    let suffix = match bytes {
        0 => "reordered",
        64 => "avx512",
        _ => "avx2",
    };
    copy.rename(&format!("{}.{suffix}", caller.name().trim_start_matches('\x01')));
    copy.copy_section(caller);
    OF_THE_CALLER_ALONE.into_iter().for_each(|name| copy.remove_attribute(name));
    copy.add_attribute("noinline");
    if bytes == 0 {
        return;
    }
    let features = [
        caller.attribute_text("target-features"),
        (if bytes == 64 { "+avx512f,+avx512vl,+avx512bw,+avx512dq" } else { "+avx2" }).to_owned(),
    ];
    copy.set_attribute_text("target-features", &features.iter().filter(|part| !part.is_empty()).join(","));
    copy.set_attribute_text("min-legal-vector-width", &(8 * bytes).to_string());
}

impl Emitter<'_> {
    /// Whether the copy's processor can fuse a sum with a product, though the original's cannot.
    pub(super) fn would_fuse_anew(&self) -> bool {
        self.wider.is_some_and(|wider| wider.bytes == 64 && !wider.fuses)
    }

    pub(super) fn fenced(&self, value: Value) -> Value {
        self.builder.intrinsic("arithmetic.fence", &[value.ty()], &[value])
    }

    /// A sum that such a copy must keep apart from its product.
    pub(super) fn rounded_twice(&self, source: Value, operands: &[Value]) -> Option<Value> {
        let builder = self.builder;
        self.would_fuse_anew().then_some(())?;
        let fence = |value: Value| match value.opcode() {
            None | Some(Opcode::Load | Opcode::FAdd | Opcode::FSub) => value,
            _ => self.fenced(value),
        };
        if source.intrinsic() == Some("fmuladd") {
            let ty = operands[..3].iter().map(|operand| operand.ty()).max_by_key(|ty| ty.is_vector())?;
            let [a, b, c] = [0, 1, 2].map(|at| builder.spread(operands[at], ty));
            return Some(builder.binary(Opcode::FAdd, fence(builder.binary(Opcode::FMul, a, b)), fence(c)));
        }
        matches!(source.opcode(), Some(Opcode::FAdd | Opcode::FSub))
            .then(|| self.copy_of(source, &[fence(operands[0]), fence(operands[1])]))
    }
}
