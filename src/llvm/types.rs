//! Types and their constants.

use super::Value;
use inkwell::llvm_sys::{LLVMTypeKind as Kind, core::*, prelude::LLVMTypeRef};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    fn kind(self) -> Kind {
        // SAFETY: live.
        unsafe { LLVMGetTypeKind(self.0) }
    }

    /// The width of a scalar integer type.
    pub fn int_bits(self) -> Option<u32> {
        // SAFETY: live, and an integer type.
        (self.kind() == Kind::LLVMIntegerTypeKind).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    /// Whether this is a pointer into ordinary memory, address space 0.
    pub fn is_pointer(self) -> bool {
        // SAFETY: live, and a pointer type.
        self.kind() == Kind::LLVMPointerTypeKind && unsafe { LLVMGetPointerAddressSpace(self.0) } == 0
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind(), Kind::LLVMFloatTypeKind | Kind::LLVMDoubleTypeKind)
    }

    pub fn is_vector(self) -> bool {
        self.kind() == Kind::LLVMVectorTypeKind
    }

    /// The type of a vector's lanes, or else the type itself.
    pub fn lane(self) -> Type {
        // SAFETY: live, and a vector.
        if self.is_vector() { Self(unsafe { LLVMGetElementType(self.0) }) } else { self }
    }

    /// A vector with as many lanes as this one has, or the scalar type for a scalar.
    pub fn with_lane(self, lane: Type) -> Type {
        // SAFETY: live, and a vector.
        if self.is_vector() { Self(unsafe { LLVMVectorType(lane.0, LLVMGetVectorSize(self.0)) }) } else { lane }
    }

    /// The width of a scalar floating-point type.
    pub fn float_bits(self) -> Option<u32> {
        match self.kind() {
            Kind::LLVMHalfTypeKind | Kind::LLVMBFloatTypeKind => Some(16),
            Kind::LLVMFloatTypeKind => Some(32),
            Kind::LLVMDoubleTypeKind => Some(64),
            Kind::LLVMX86_FP80TypeKind => Some(80),
            Kind::LLVMFP128TypeKind | Kind::LLVMPPC_FP128TypeKind => Some(128),
            _ => None,
        }
    }

    /// Whether a value of this type has a fixed size and can be kept in memory.
    pub fn is_storable(self) -> bool {
        match self.kind() {
            Kind::LLVMStructTypeKind => {
                // SAFETY: live, a structure, and the index is below its count.
                (0..unsafe { LLVMCountStructElementTypes(self.0) })
                    .all(|field| Self(unsafe { LLVMStructGetTypeAtIndex(self.0, field) }).is_storable())
            }
            Kind::LLVMArrayTypeKind | Kind::LLVMVectorTypeKind => {
                // SAFETY: live, and an array or vector.

                Self(unsafe { LLVMGetElementType(self.0) }).is_storable()
            }
            Kind::LLVMIntegerTypeKind
            | Kind::LLVMHalfTypeKind
            | Kind::LLVMBFloatTypeKind
            | Kind::LLVMFloatTypeKind
            | Kind::LLVMDoubleTypeKind
            | Kind::LLVMX86_FP80TypeKind
            | Kind::LLVMFP128TypeKind
            | Kind::LLVMPPC_FP128TypeKind => true,
            _ => self.is_pointer(),
        }
    }

    /// The integer constant with the low bits of `value`, sign-extended beyond 64.
    pub fn int(self, value: i64) -> Value {
        let bits = self.int_bits().expect("an integer type");
        let unused = 64u32.saturating_sub(bits);
        // SAFETY: live, an integer type, and the value fits it.
        Value(unsafe { LLVMConstInt(self.0, (value << unused >> unused) as u64, 1) })
    }

    /// The constant of a floating-point type.
    pub fn float(self, value: f64) -> Value {
        assert!(self.int_bits().is_none() && !self.is_pointer());
        // SAFETY: live, and callers pass the type of a floating-point operation.
        Value(unsafe { LLVMConstReal(self.0, value) })
    }

    pub fn zero(self) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn poison(self) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Type]) -> Type {
        let mut parameters: Vec<_> = parameters.iter().map(|ty| ty.0).collect();
        // SAFETY: live, and the count is the array's.
        Self(unsafe { LLVMFunctionType(self.0, parameters.as_mut_ptr(), parameters.len() as u32, 0) })
    }
}
