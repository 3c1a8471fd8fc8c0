//! Vector instructions and their costs.

use super::{Builder, Function, Host, Opcode, Type, Value, ffi::Opaque};
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, core::*};
use std::ffi::c_uint;

// The declarations of `shim/vectors.cpp`, in its order.
unsafe extern "C" {
    fn liVectorRegisters(function: LLVMValueRef, analyses: Opaque) -> c_uint;
    fn liArithmeticCost(function: LLVMValueRef, analyses: Opaque, like: LLVMValueRef, ty: LLVMTypeRef) -> c_uint;
    fn liSetType(value: LLVMValueRef, ty: LLVMTypeRef);
    fn liMaskedLoad(
        builder: LLVMBuilderRef,
        address: LLVMValueRef,
        alignment: c_uint,
        mask: LLVMValueRef,
        otherwise: LLVMValueRef,
    ) -> LLVMValueRef;
    fn liMaskedStore(
        builder: LLVMBuilderRef,
        address: LLVMValueRef,
        alignment: c_uint,
        mask: LLVMValueRef,
        stored: LLVMValueRef,
    ) -> LLVMValueRef;
    fn liHasVectorVariant(function: LLVMValueRef, analyses: Opaque, name: *const u8, size: usize) -> bool;
}

impl Type {
    /// Whether it is a bit, or a number that the lanes of vectors hold without padding.
    pub fn is_element(self) -> bool {
        self.is_float() || matches!(self.int_bits(), Some(1 | 8 | 16 | 32 | 64))
    }

    pub fn vector(self, lanes: u32) -> Type {
        assert!(self.is_element() && lanes > 0);
        // SAFETY: live, and a type that vectors can hold.
        Self(unsafe { LLVMVectorType(self.0, lanes) })
    }

    /// The lanes of a vector type.
    pub fn lanes(self) -> Option<u32> {
        // SAFETY: live, and a vector.
        self.is_vector().then(|| unsafe { LLVMGetVectorSize(self.0) })
    }
}

impl Host {
    pub fn vector_registers(&self) -> u32 {
        // SAFETY: live.
        unsafe { liVectorRegisters(self.function.0, self.analyses) }
    }

    /// Whether the vector library that the compiler was told to use has a function of this name.
    pub fn has_vector_variant(&self, name: &str) -> bool {
        // SAFETY: live, and the length is that of the name.
        unsafe { liHasVectorVariant(self.function.0, self.analyses, name.as_ptr(), name.len()) }
    }

    /// What the target reckons for a binary operation on operands of another type, or zero.
    pub fn arithmetic_cost(&self, like: Value, ty: Type) -> u32 {
        // SAFETY: live, and an instruction of the kind that has such a cost.
        let is_binary = unsafe { !LLVMIsABinaryOperator(like.0).is_null() };
        // SAFETY: as above.
        if is_binary { unsafe { liArithmeticCost(self.function.0, self.analyses, like.0, ty.0) } } else { 0 }
    }
}

impl Builder {
    /// A copy of an instruction that is no call, on vectors of its operands' types.
    pub fn widened(&self, instruction: Value, operands: &[Value]) -> Value {
        assert!(instruction.opcode() != Some(Opcode::Call) && operands.len() == instruction.operand_count());
        assert!(
            operands
                .iter()
                .zip(instruction.operands())
                .all(|(new, old)| new.ty() == operands[0].ty().with_lane(old.ty()))
        );
        // SAFETY: live, an instruction, and all its operands and its result get the same lanes.
        unsafe {
            let copy = LLVMInstructionClone(instruction.instruction());
            operands.iter().zip(0..).for_each(|(operand, at)| LLVMSetOperand(copy, at, operand.0));
            liSetType(copy, operands[0].ty().with_lane(instruction.ty()).0);
            LLVMInsertIntoBuilder(self.raw, copy);
            Value(copy)
        }
    }

    pub fn lane(&self, vector: Value, at: u32) -> Value {
        // SAFETY: live.
        Value(unsafe {
            LLVMBuildExtractElement(self.raw, vector.0, self.function.int_type(32).int(at.into()).0, c"".as_ptr())
        })
    }

    pub fn vector_of(&self, lanes: &[Value]) -> Value {
        let (ty, index) = (lanes[0].ty().vector(lanes.len() as u32), self.function.int_type(32));
        assert!(lanes.iter().all(|lane| lane.ty() == ty.lane()));
        let insert = |vector: Value, (lane, at): (&Value, i64)| {
            // SAFETY: live, and the types agree.
            Value(unsafe { LLVMBuildInsertElement(self.raw, vector.0, lane.0, index.int(at).0, c"".as_ptr()) })
        };
        lanes.iter().zip(0..).fold(ty.poison(), insert)
    }

    /// The lanes of two vectors of one type, counted through both.
    pub fn shuffle(&self, a: Value, b: Value, lanes: &[u32]) -> Value {
        assert!(a.ty() == b.ty() && a.ty().lanes().is_some_and(|count| lanes.iter().all(|&lane| lane < 2 * count)));
        let index = self.function.int_type(32);
        let mask = self.vector_of(&lanes.iter().map(|&lane| index.int(lane.into())).collect::<Vec<_>>());
        // SAFETY: live, the types agree, and the mask is a constant with lanes that exist.
        Value(unsafe { LLVMBuildShuffleVector(self.raw, a.0, b.0, mask.0, c"".as_ptr()) })
    }

    /// Vectors one behind the other. Their number is a power of two.
    pub fn joined(&self, parts: &[Value]) -> Value {
        if let [only] = parts {
            return *only;
        }
        let [low, high] = <[_; 2]>::from(parts.split_at(parts.len() / 2)).map(|half| self.joined(half));
        self.shuffle(low, high, &(0..2 * low.ty().lanes().expect("a vector")).collect::<Vec<_>>())
    }

    /// Loads the lanes of a mask, and takes the others from `otherwise`.
    pub fn masked_load(&self, address: Value, alignment: u32, mask: Value, otherwise: Value) -> Value {
        assert!(alignment.is_power_of_two() && mask.ty().lanes() == otherwise.ty().lanes());
        // SAFETY: live, and the lanes agree.
        Value(unsafe { liMaskedLoad(self.raw, address.0, alignment, mask.0, otherwise.0) })
    }

    pub fn masked_store(&self, address: Value, alignment: u32, mask: Value, stored: Value) -> Value {
        assert!(alignment.is_power_of_two() && mask.ty().lanes() == stored.ty().lanes());
        // SAFETY: live, and the lanes agree.
        Value(unsafe { liMaskedStore(self.raw, address.0, alignment, mask.0, stored.0) })
    }
}

impl Value {
    /// The lanes that a shuffle takes, counted through both its operands.
    pub fn shuffled_lanes(self) -> Vec<u32> {
        let shuffle = self.expect(&[Opcode::ShuffleVector]);
        // SAFETY: live, a shuffle, and only elements of its mask are read. A negative one stands for poison.
        unsafe {
            (0..LLVMGetNumMaskElements(shuffle))
                .filter_map(|at| LLVMGetMaskValue(shuffle, at).try_into().ok())
                .collect()
        }
    }

    /// Gives a floating-point instruction the flags of another.
    pub fn copy_fast_math(self, from: Value) {
        // SAFETY: live, and flags are read and set only where there are any.
        unsafe {
            if [self, from].iter().all(|value| value.opcode().is_some() && LLVMCanValueUseFastMathFlags(value.0) != 0) {
                LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(from.0));
            }
        }
    }
}

impl Function {
    /// Puts bytes at the function's address, in front of its body.
    pub fn start_with_machine_code(self, code: &[u8]) {
        // SAFETY: live, and the length is that of the bytes.
        unsafe {
            let bytes = LLVMConstStringInContext2(self.context(), code.as_ptr().cast(), code.len(), 1);
            LLVMSetPrologueData(self.0, bytes);
        }
    }

    pub fn set_attribute_text(self, name: &str, text: &str) {
        // SAFETY: live, and the lengths are those of the texts.
        unsafe {
            let (key, value) = (name.as_ptr().cast(), text.as_ptr().cast());
            let attribute = LLVMCreateStringAttribute(self.context(), key, name.len() as u32, value, text.len() as u32);
            LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute);
        }
    }
}
