//! Calls that allocate and free memory, and that LLVM may leave out.

use super::{Opcode, Type, Value};
use inkwell::attributes::Attribute;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, core::*};

/// Bits of the attribute `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;
const UNINITIALISED: u64 = 8;
const ZEROED: u64 = 16;
/// The plain operators of C++, for objects and arrays, with sizes of 64 and 32 bits. They lack that attribute.
const NEW: [&str; 4] = ["_Znwm", "_Znam", "_Znwj", "_Znaj"];
const DELETE: [&str; 6] = ["_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvj", "_ZdaPvj"];

#[derive(Clone, Copy)]
pub struct Allocation {
    /// Its bytes are this times the count, if it has one. Without a size, nothing is known of its contents either.
    pub size: Option<Value>,
    pub count: Option<Value>,
    /// Otherwise it is not initialised.
    pub is_zeroed: bool,
}

impl Value {
    /// The number in an attribute of the function that a call calls.
    fn callee_number(self, name: &str) -> Option<u64> {
        let (callee, kind) = (self.callee()?, Attribute::get_named_enum_kind_id(name));
        // SAFETY: live, and only an attribute that is there is read.
        unsafe {
            let attribute = LLVMGetEnumAttributeAtIndex(callee.0, LLVMAttributeFunctionIndex, kind);
            (!attribute.is_null()).then(|| LLVMGetEnumAttributeValue(attribute))
        }
    }

    /// Whether a call is one that C++ makes for `new` or `delete`, and allows to be left out.
    fn is_operator(self, names: &[&str]) -> bool {
        let kind = Attribute::get_named_enum_kind_id("builtin");
        // SAFETY: live, and only a call has a callee.
        let is_builtin =
            || unsafe { !LLVMGetCallSiteEnumAttribute(self.0, LLVMAttributeFunctionIndex, kind).is_null() };
        self.callee().is_some_and(|callee| is_builtin() && names.contains(&&*callee.name()))
    }

    pub fn is_new(self) -> bool {
        self.is_operator(&NEW)
    }

    /// What a call or an `alloca` allocates.
    pub fn allocates(self) -> Option<Allocation> {
        if self.is_new() {
            return Some(Allocation { size: Some(self.operand(0)), count: None, is_zeroed: false });
        } else if self.opcode() == Some(Opcode::Alloca) {
            // SAFETY: live, and an `alloca`.
            let (ty, function) = (Type(unsafe { LLVMGetAllocatedType(self.0) }), self.block()?.function());
            let size = ty.is_storable().then(|| function.int_type(64).int(function.element_size(ty) as i64));
            return Some(Allocation { size, count: Some(self.operand(0)), is_zeroed: false });
        }
        let kind = self.callee_number("allockind").filter(|kind| kind & ALLOCATES != 0)?;
        // The upper half names the size, and the lower one a count or nothing.
        let operands = self.callee_number("allocsize").filter(|_| kind & (UNINITIALISED | ZEROED) != 0);
        Some(Allocation {
            size: operands.map(|it| self.operand((it >> 32) as usize)),
            count: operands.map(|it| it as u32).filter(|&at| at != u32::MAX).map(|at| self.operand(at as usize)),
            is_zeroed: kind & ZEROED != 0,
        })
    }

    pub fn frees(self) -> bool {
        self.callee_number("allockind") == Some(FREES) || self.is_operator(&DELETE)
    }
}
