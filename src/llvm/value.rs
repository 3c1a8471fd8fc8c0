//! Values and instructions. `inkwell`'s typed values panic on types they do not expect, so these are untyped.

use super::{Block, IntPredicate, Opcode, Type, ffi, string};
use inkwell::llvm_sys::{core::*, prelude::LLVMValueRef};
use inkwell::{llvm_sys, values::InstructionValue};
use std::ffi::CStr;
use std::iter::successors;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn some(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    fn is(self, cast: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: live; the casts take any value.
        !unsafe { cast(self.0) }.is_null()
    }

    pub(super) fn expect(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(self.opcode().is_some_and(|opcode| opcodes.contains(&opcode)), "expected one of {opcodes:?}");
        self.0
    }

    pub(super) fn instruction(self) -> LLVMValueRef {
        assert!(self.is(LLVMIsAInstruction), "expected an instruction");
        self.0
    }

    pub fn ty(self) -> Type {
        // SAFETY: live.
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn name(self) -> String {
        let mut size = 0;
        // SAFETY: live, and LLVM reports the length of the name.
        unsafe { string(LLVMGetValueName2(self.0, &mut size), size) }
    }

    /// The value as the textual IR names it.
    pub fn label(self) -> String {
        let name = self.name();
        if !name.is_empty() {
            return format!("{}{name}", if self.is(LLVMIsAGlobalValue) { '@' } else { '%' });
        }
        // SAFETY: live; the text ends in a zero and is freed after its last use.
        let text = unsafe {
            let raw = LLVMPrintValueToString(self.0);
            let text = CStr::from_ptr(raw).to_string_lossy().into_owned();
            LLVMDisposeMessage(raw);
            text
        };
        let mut words = text.split_whitespace();
        let word = if self.opcode().is_some() { words.next() } else { words.next_back() };
        word.unwrap_or_default().to_owned()
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    pub fn is_constant_global(self) -> bool {
        // SAFETY: live, and a global variable.
        self.is(LLVMIsAGlobalVariable) && unsafe { LLVMIsGlobalConstant(self.0) != 0 }
    }

    pub fn may_be_poison(self) -> bool {
        // SAFETY: live.
        !unsafe { ffi::liIsNeverPoison(self.0) }
    }

    /// The value of an integer constant of up to 64 bits, read as signed.
    pub fn as_int(self) -> Option<i64> {
        let fits = self.is(LLVMIsAConstantInt) && self.ty().int_bits().is_some_and(|bits| bits <= 64);
        // SAFETY: live, and such a constant.
        fits.then(|| unsafe { LLVMConstIntGetSExtValue(self.0) })
    }

    /// The opcode, if this is an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        // SAFETY: live, and an instruction.
        self.is(LLVMIsAInstruction).then(|| unsafe { InstructionValue::new(self.0) }.get_opcode())
    }

    /// This pointer, and in turn each that a `getelementptr` has made the last one from.
    pub fn gep_chain(self) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(self), |it| it.is_gep().then(|| it.operand(0)))
    }

    /// Whether this is a `getelementptr`, as an instruction or as a constant.
    pub fn is_gep(self) -> bool {
        self.opcode() == Some(Opcode::GetElementPtr)
            // SAFETY: live, and a constant expression.
            || self.is(LLVMIsAConstantExpr) && unsafe { LLVMGetConstOpcode(self.0) } == llvm_sys::LLVMOpcode::LLVMGetElementPtr
    }

    /// Whether it is an address that is poison unless it lies in the object of its base.
    pub fn is_in_bounds(self) -> bool {
        // SAFETY: live, and such an instruction.
        self.opcode() == Some(Opcode::GetElementPtr) && unsafe { LLVMIsInBounds(self.0) != 0 }
    }

    /// The block of an instruction.
    pub fn block(self) -> Option<Block> {
        // SAFETY: live, and an instruction.
        self.is(LLVMIsAInstruction).then(|| Block(unsafe { LLVMGetInstructionParent(self.0) }))
    }

    pub fn operand_count(self) -> usize {
        // SAFETY: live, and a user.
        if self.is(LLVMIsAUser) { unsafe { LLVMGetNumOperands(self.0) as usize } } else { 0 }
    }

    pub fn operand(self, index: usize) -> Value {
        assert!(index < self.operand_count());
        // SAFETY: live, and the index is in range.
        Self(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// The user behind each use of an instruction, an argument or a function.
    pub fn users(self) -> impl Iterator<Item = Value> {
        assert!(!self.is_constant() || self.is(LLVMIsAGlobalValue));
        let some = |raw: llvm_sys::prelude::LLVMUseRef| (!raw.is_null()).then_some(raw);
        // SAFETY: live, and each use comes from the list of the one before.
        unsafe {
            successors(some(LLVMGetFirstUse(self.0)), move |&at| some(LLVMGetNextUse(at)))
                .map(|at| Self(LLVMGetUser(at)))
        }
    }

    /// The values of a phi, each with the block it comes from.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        let phi = self.expect(&[Opcode::Phi]);
        // SAFETY: live, a phi, and the indices are in range.
        unsafe {
            (0..LLVMCountIncoming(phi))
                .map(|at| (Self(LLVMGetIncomingValue(phi, at)), Block(LLVMGetIncomingBlock(phi, at))))
                .collect()
        }
    }

    pub fn incoming_from(self, block: Block) -> Value {
        self.incoming().into_iter().find(|&(_, from)| from == block).expect("a predecessor").0
    }

    pub fn add_incoming(self, mut value: Value, mut block: Block) {
        // SAFETY: live, a phi, and each array has one element.
        unsafe { LLVMAddIncoming(self.expect(&[Opcode::Phi]), &mut value.0, &mut block.0, 1) }
    }

    pub fn predicate(self) -> IntPredicate {
        // SAFETY: live, and an integer comparison.
        unsafe { LLVMGetICmpPredicate(self.expect(&[Opcode::ICmp])) }.into()
    }

    pub fn is_disjoint_or(self) -> bool {
        // SAFETY: live, and an `or`.
        self.opcode() == Some(Opcode::Or) && unsafe { LLVMGetIsDisjoint(self.0) } != 0
    }

    /// The first index of an `extractvalue`.
    pub fn field(self) -> u32 {
        // SAFETY: live, and an `extractvalue` has at least one index.
        unsafe { *LLVMGetIndices(self.expect(&[Opcode::ExtractValue])) }
    }

    /// The field that an `extractvalue` or `insertvalue` names, unless that lies in a nested one.
    pub fn only_field(self) -> Option<u32> {
        matches!(self.opcode()?, Opcode::ExtractValue | Opcode::InsertValue).then_some(())?;
        // SAFETY: live, and both kinds have at least one index.
        unsafe { (LLVMGetNumIndices(self.0) == 1).then(|| *LLVMGetIndices(self.0)) }
    }

    pub fn alignment(self) -> u32 {
        // SAFETY: live, and a load or store.
        unsafe { LLVMGetAlignment(self.expect(&[Opcode::Load, Opcode::Store])) }
    }

    pub fn set_alignment(self, bytes: u32) {
        // SAFETY: live, and one of the instructions that have an alignment.
        unsafe { LLVMSetAlignment(self.expect(&[Opcode::Load, Opcode::Store, Opcode::Alloca]), bytes) }
    }

    fn has_fast_math(self, flag: llvm_sys::LLVMFastMathFlags) -> bool {
        // SAFETY: live, and the flags are read only where there are any.
        self.is(LLVMIsAInstruction)
            && unsafe { LLVMCanValueUseFastMathFlags(self.0) != 0 && LLVMGetFastMathFlags(self.0) & flag != 0 }
    }

    pub fn allows_reassociation(self) -> bool {
        self.has_fast_math(llvm_sys::LLVMFastMathAllowReassoc)
    }

    pub fn allows_contraction(self) -> bool {
        self.has_fast_math(llvm_sys::LLVMFastMathAllowContract)
    }

    pub fn ignores_nan_and_zero_sign(self) -> bool {
        self.has_fast_math(llvm_sys::LLVMFastMathNoNaNs) && self.has_fast_math(llvm_sys::LLVMFastMathNoSignedZeros)
    }

    /// Lets a floating-point instruction be reassociated, and optionally ignore NaNs and the sign of zero.
    /// Other values stay as they are.
    pub fn allow_reassociation(self, ignore_nan_and_zero_sign: bool) {
        let more = if ignore_nan_and_zero_sign {
            llvm_sys::LLVMFastMathNoNaNs | llvm_sys::LLVMFastMathNoSignedZeros
        } else {
            0
        };
        // SAFETY: live, and the flags are set only where there are any.
        unsafe {
            if self.is(LLVMIsAInstruction) && LLVMCanValueUseFastMathFlags(self.0) != 0 {
                LLVMSetFastMathFlags(self.0, llvm_sys::LLVMFastMathAllowReassoc | more);
            }
        }
    }

    /// Whether an instruction can run anywhere, whatever its operands that are not constants.
    pub fn is_speculatable(self) -> bool {
        // SAFETY: live, and an instruction.
        unsafe { ffi::liIsSpeculatable(self.instruction()) }
    }

    pub fn is_atomic_or_volatile(self) -> bool {
        // SAFETY: live, and an instruction.
        unsafe { ffi::liIsAtomicOrVolatile(self.instruction()) }
    }

    /// The function that a direct call or invoke calls.
    pub fn callee(self) -> Option<Value> {
        let calls = matches!(self.opcode(), Some(Opcode::Call | Opcode::Invoke));
        // SAFETY: live, and a call.
        calls.then(|| Self(unsafe { LLVMGetCalledValue(self.0) })).filter(|callee| callee.is(LLVMIsAFunction))
    }

    pub fn calls_assembly(self) -> bool {
        // SAFETY: live, and a call.
        Self(unsafe { LLVMGetCalledValue(self.expect(&[Opcode::Call, Opcode::Invoke])) }).is(LLVMIsAInlineAsm)
    }

    /// The name of the intrinsic that a call calls, without `llvm.` and its types.
    pub fn intrinsic(self) -> Option<&'static str> {
        // SAFETY: live, and a function.
        let id = unsafe { LLVMGetIntrinsicID(self.callee()?.0) };
        if id == 0 {
            return None;
        }
        // The C API asserts that the intrinsic has no overloads, so the shim reads the name table.
        // SAFETY: the id is valid, and the table is static ASCII.
        let name = unsafe {
            let text = ffi::liIntrinsicName(id);
            std::str::from_utf8_unchecked(std::slice::from_raw_parts(text.data, text.size))
        };
        name.strip_prefix("llvm.")
    }

    pub fn call_facts(self) -> ffi::CallFacts {
        // SAFETY: live, and a call.
        unsafe { ffi::liCallFacts(self.expect(&[Opcode::Call, Opcode::Invoke])) }
    }

    /// Drops the flags and attributes by which an instruction promises something of its operands or result.
    pub fn drop_promises(self) {
        // SAFETY: live, and an instruction.
        unsafe { ffi::liDropPromises(self.instruction()) }
    }
}
