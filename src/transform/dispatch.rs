//! Copies for wider vectors than the program's, and the test of the processor in front of them.

use super::hints::mark_helper_loop;
use super::{Emitter, inherit, pool};
use crate::llvm::{Builder, Function, IntPredicate, Opcode, Value};
use crate::read::Origin;
use crate::read::contraction::can_fuse;
use itertools::Itertools;

pub const NAME: &str = "loop_interchange.vector_bytes";
pub const AVX2_BYTES: i128 = 32;
const ASK: &str = include_str!("dispatch.ll");

/// The features that a copy for AVX2 turns on, and those that one for AVX-512 adds. LLVM 22 has dropped the last.
const AVX2: [&str; 8] = ["sse3", "ssse3", "sse4.1", "sse4.2", "crc32", "popcnt", "avx", "avx2"];
const AVX512: [&str; 7] = ["fma", "f16c", "avx512f", "avx512vl", "avx512bw", "avx512dq", "evex512"];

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
        && !function.has_attribute(pool::FREESTANDING)
        && !function.preserves_vectors()
}

fn features(bytes: i128) -> impl Iterator<Item = &'static str> {
    let has_evex512 = env!("LOOP_INTERCHANGE_LLVM_MAJOR") < "22";
    let wide = AVX512.into_iter().filter(move |&name| bytes == 64 && (name != "evex512" || has_evex512));
    AVX2.into_iter().chain(wide)
}

/// Whether the flags turn off by name a feature that vectors of this size need.
pub fn is_turned_off(function: Function, bytes: i128) -> bool {
    let listed = function.attribute_text("target-features");
    listed.split(',').filter_map(|it| it.strip_prefix('-')).any(|off| features(bytes).any(|name| name == off))
}

/// Whether an instruction asks for a fused multiply-add that the function's processor lacks, and a copy's may have.
pub fn would_call_fma(function: Function, instruction: Value) -> bool {
    instruction.intrinsic() == Some("fma")
        && matches!(instruction.ty().float_bits(), Some(32 | 64))
        && !can_fuse(function)
        && !function.attribute_text("target-features").split(',').any(|feature| feature == "-fma")
}

/// Whether a copy of the nest for AVX2 turns on fused multiply-adds too.
pub fn wants_fma(function: Function, origin: &Origin) -> bool {
    origin.values.iter().any(|&value| would_call_fma(function, value))
}

/// The end of the name of a function for vectors of this size.
pub fn suffix(bytes: i128) -> &'static str {
    if bytes == 64 { "avx512" } else { "avx2" }
}

/// Lets a finished function use the vectors.
pub fn widen(function: Function, bytes: i128, with_fma: bool) {
    let listed = Some(function.attribute_text("target-features")).filter(|listed| !listed.is_empty());
    let added = features(bytes).chain(with_fma.then_some("fma")).unique();
    let all = listed.into_iter().chain(added.map(|name| format!("+{name}"))).join(",");
    function.set_attribute_text("target-features", &all);
    function.set_attribute_text("min-legal-vector-width", &(8 * bytes).to_string());
}

/// Whether the processor and the system support the vectors.
pub fn is_supported(builder: &Builder, wanted: i128) -> Value {
    let (function, number) = (builder.function, builder.function.int_type(32));
    let ty = number.function(&[]);
    let bytes = builder.call(ty, inherit::helper(function, NAME, ty).as_value(), &[]);
    builder.compare(IntPredicate::UGE, bytes, number.int(wanted as i64))
}

/// Gives a body to a function if [`is_supported`] has declared it. Returns whether it did.
pub fn define(function: Function) -> bool {
    if !function.name().starts_with(NAME) || function.blocks().next().is_some() {
        return false;
    }
    let builder = Builder::new(function);
    builder.move_to(builder.new_block(c"entry"));
    let known = function.zeroed_global(c"loop_interchange.known_vector_bytes", 4, 4);
    let pasted = builder.paste(ASK, &[&[known], &readers(function)[..]].concat());
    pasted.back_edges.into_iter().for_each(|branch| mark_helper_loop(function, branch));
    builder.return_value(pasted.result.expect("a result"));
    function.make_internal();
    true
}

/// The functions through which [`ASK`] reaches the processor. They are machine code, since flang has no assembler and
/// aborts on inline assembly. LLVM sees only their empty bodies, so they change no flag and no register but the result's.
fn readers(beside: Function) -> [Value; 4] {
    let reader = |eax: u8, instruction: &[u8], result: u8| {
        [
            &[0x53, 0x51, 0x52][..],     // push rbx; push rcx; push rdx
            &[0xb8, eax, 0, 0, 0],       // mov eax, leaf
            &[0xb9, 0, 0, 0, 0],         // mov ecx, 0
            instruction,                 // cpuid or xgetbv
            &[0x89, 0xc0 | result << 3], // mov eax, result
            &[0x5a, 0x59, 0x5b, 0xc3],   // pop rdx; pop rcx; pop rbx; ret
        ]
        .concat()
    };
    let (cpuid, xgetbv) = (&[0x0f, 0xa2], &[0x0f, 0x01, 0xd0]);
    let all = [
        ("leaves", reader(0, cpuid, EAX)),
        ("basic", reader(1, cpuid, ECX)),
        ("features", reader(7, cpuid, EBX)),
        ("saved", reader(0, xgetbv, EAX)),
    ];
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

impl Emitter<'_> {
    /// Whether the copy's processor can fuse a sum with a product, though the original's cannot.
    pub(super) fn would_fuse_anew(&self) -> bool {
        self.wider.is_some_and(|wider| !wider.fuses && (wider.bytes == 64 || self.wants_fma))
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
