//! The attributes of functions and of calls.

use super::{Function, Opcode, Value, string};
use inkwell::attributes::Attribute;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMCallConv, core::*};

/// `captures(address)`.
const ONLY_ADDRESS: u64 = 0x33;

fn kind(name: &str) -> u32 {
    Attribute::get_named_enum_kind_id(name)
}

impl Function {
    /// One of LLVM's own attributes, or else one that is a string.
    fn attribute(self, name: &str) -> Option<LLVMAttributeRef> {
        // SAFETY: live, and the length is the name's.
        let raw = unsafe {
            match kind(name) {
                0 => LLVMGetStringAttributeAtIndex(
                    self.0,
                    LLVMAttributeFunctionIndex,
                    name.as_ptr().cast(),
                    name.len() as u32,
                ),
                kind => LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind),
            }
        };
        (!raw.is_null()).then_some(raw)
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// Whether a parameter has one of LLVM's own attributes.
    pub fn parameter_has_attribute(self, at: usize, name: &str) -> bool {
        // SAFETY: live, and an index beyond the parameters has no attributes.
        !unsafe { LLVMGetEnumAttributeAtIndex(self.0, at as u32 + 1, kind(name)) }.is_null()
    }

    /// Says that the function may look at the address in a parameter, but keeps no way to its memory. LLVM 20 cannot say so.
    pub fn mark_only_compared(self, at: usize) {
        if let kind @ 1.. = kind("captures") {
            // SAFETY: live, and the attribute takes a number.
            unsafe {
                LLVMAddAttributeAtIndex(
                    self.0,
                    at as u32 + 1,
                    LLVMCreateEnumAttribute(self.context(), kind, ONLY_ADDRESS),
                )
            }
        }
    }

    fn is_only_compared(self, at: usize) -> bool {
        // SAFETY: live, and an index beyond the parameters has no attributes.
        let raw = unsafe { LLVMGetEnumAttributeAtIndex(self.0, at as u32 + 1, kind("captures")) };
        // SAFETY: a live attribute with a number.
        !raw.is_null() && unsafe { LLVMGetEnumAttributeValue(raw) } & !ONLY_ADDRESS == 0
    }

    /// The value of an attribute that is a string, or nothing.
    pub fn attribute_text(self, name: &str) -> String {
        assert!(kind(name) == 0, "{name} is no string");
        let mut size = 0;
        // SAFETY: live, a string attribute, and LLVM reports the length.
        let text = |raw| unsafe { string(LLVMGetStringAttributeValue(raw, &mut size), size as usize) };
        self.attribute(name).map(text).unwrap_or_default()
    }

    /// An attribute without a value: one of LLVM's own, or else a string.
    fn plain_attribute(self, name: &str) -> LLVMAttributeRef {
        // SAFETY: live, and the lengths are those of the texts.
        unsafe {
            match kind(name) {
                0 => {
                    LLVMCreateStringAttribute(self.context(), name.as_ptr().cast(), name.len() as u32, c"".as_ptr(), 0)
                }
                kind => LLVMCreateEnumAttribute(self.context(), kind, 0),
            }
        }
    }

    /// Whether both functions lack an attribute, or have it with the same value.
    pub fn shares_attribute(self, other: Function, name: &str) -> bool {
        self.attribute(name) == other.attribute(name)
    }

    pub fn copy_attribute(self, from: Function, name: &str) {
        if let Some(attribute) = from.attribute(name) {
            // SAFETY: live.
            unsafe { LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute) }
        }
    }

    /// The names of the attributes that are strings.
    pub fn string_attributes(self) -> Vec<String> {
        let index = LLVMAttributeFunctionIndex;
        // SAFETY: live, the array has room for all attributes, and LLVM reports the length of each name.
        unsafe {
            let mut all = vec![std::ptr::null_mut(); LLVMGetAttributeCountAtIndex(self.0, index) as usize];
            LLVMGetAttributesAtIndex(self.0, index, all.as_mut_ptr());
            let name = |raw| {
                let mut size = 0;
                string(LLVMGetStringAttributeKind(raw, &mut size), size as usize)
            };
            all.into_iter().filter(|&raw| LLVMIsStringAttribute(raw) != 0).map(name).collect()
        }
    }

    pub fn add_attribute(self, name: &str) {
        // SAFETY: live.
        unsafe { LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, self.plain_attribute(name)) }
    }

    pub fn remove_attribute(self, name: &str) {
        let index = LLVMAttributeFunctionIndex;
        // SAFETY: live, and the length is that of the text.
        unsafe {
            match kind(name) {
                0 => LLVMRemoveStringAttributeAtIndex(self.0, index, name.as_ptr().cast(), name.len() as u32),
                kind => LLVMRemoveEnumAttributeAtIndex(self.0, index, kind),
            }
        }
    }

    /// Says of a call that nothing else points to the memory that it returns.
    pub fn mark_fresh_result(self, call: Value) {
        // SAFETY: live, and a call.
        unsafe {
            LLVMAddCallSiteAttribute(
                call.expect(&[Opcode::Call]),
                LLVMAttributeReturnIndex,
                self.plain_attribute("noalias"),
            )
        }
    }

    /// Says of a call that it does what the language says of its callee.
    pub fn mark_builtin(self, call: Value) {
        let (call, builtin) = (call.expect(&[Opcode::Call]), self.plain_attribute("builtin"));
        // SAFETY: live, and a call.
        unsafe { LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, builtin) }
    }

    /// Says of a call that it only computes its result.
    pub fn mark_pure(self, call: Value) {
        // With the value zero, `memory` is `memory(none)`.
        for name in ["memory", "nounwind", "willreturn", "nosync", "nofree"] {
            // SAFETY: live, and a call.
            unsafe {
                LLVMAddCallSiteAttribute(
                    call.expect(&[Opcode::Call]),
                    LLVMAttributeFunctionIndex,
                    self.plain_attribute(name),
                )
            }
        }
    }

    /// Whether callers count on whole vector registers to survive. The function saves only the parts that its own
    /// instructions can reach, so it must not call code for a wider processor.
    pub fn preserves_vectors(self) -> bool {
        use LLVMCallConv::{LLVMAnyRegCallConv, LLVMIntelOCLBICallConv, LLVMPreserveAllCallConv, LLVMX86INTRCallConv};
        let preserving = [LLVMX86INTRCallConv, LLVMPreserveAllCallConv, LLVMAnyRegCallConv, LLVMIntelOCLBICallConv];
        // SAFETY: live.
        let own = unsafe { LLVMGetFunctionCallConv(self.0) };
        preserving.into_iter().any(|convention| convention as u32 == own)
            || self.has_attribute("no_caller_saved_registers")
    }
}

impl Value {
    /// Whether a call may keep a way to the memory behind an argument.
    pub fn may_keep(self, argument: Value) -> bool {
        let mut places = self.operands().enumerate().filter(|it| it.1 == argument);
        places.any(|(at, _)| self.called_function().is_none_or(|callee| !callee.is_only_compared(at)))
    }

    /// What a call promises of the alignment of an argument.
    pub fn argument_alignment(self, at: usize) -> u32 {
        assert!(self.opcode() == Some(Opcode::Call));
        // SAFETY: a live call, and an index beyond the arguments has no attributes.
        let raw = unsafe { LLVMGetCallSiteEnumAttribute(self.0, at as u32 + 1, kind("align")) };
        // SAFETY: a live attribute with a number.
        if raw.is_null() { 1 } else { unsafe { LLVMGetEnumAttributeValue(raw) }.min(1 << 31) as u32 }
    }

    /// Whether a call names vector functions that may stand in for it.
    pub fn names_vector_variants(self) -> bool {
        let (call, key) = (self.expect(&[Opcode::Call]), "vector-function-abi-variant");
        let index = LLVMAttributeFunctionIndex;
        // SAFETY: live, a call, and the length is that of the key.
        !unsafe { LLVMGetCallSiteStringAttribute(call, index, key.as_ptr().cast(), key.len() as u32) }.is_null()
    }

    /// Runs `query` while neither a call nor its callee has an attribute.
    pub fn without_attribute<T>(self, name: &str, query: impl FnOnce() -> T) -> T {
        let (call, index) = (self.expect(&[Opcode::Call, Opcode::Invoke]), LLVMAttributeFunctionIndex);
        let callee = self.called_function().filter(|callee| callee.has_attribute(name));
        // SAFETY: live, and a call.
        let own = unsafe { LLVMGetCallSiteEnumAttribute(call, index, kind(name)) };
        self.remove_call_attribute(name);
        callee.inspect(|callee| callee.remove_attribute(name));
        let answer = query();
        callee.inspect(|callee| callee.add_attribute(name));
        if !own.is_null() {
            // SAFETY: live, and the context owns the attribute.
            unsafe { LLVMAddCallSiteAttribute(call, index, own) }
        }
        answer
    }

    /// One of LLVM's own, without a value.
    pub fn add_call_attribute(self, name: &str) {
        let call = self.expect(&[Opcode::Call, Opcode::Invoke]);
        // SAFETY: live, and a call. The context owns the attribute.
        unsafe {
            let attribute = LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(call)), kind(name), 0);
            LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, attribute)
        }
    }

    pub fn remove_call_attribute(self, name: &str) {
        let call = self.expect(&[Opcode::Call, Opcode::Invoke]);
        // SAFETY: live, and a call.
        unsafe { LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind(name)) }
    }
}
