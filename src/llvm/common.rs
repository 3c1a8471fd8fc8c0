//! Variables that the linker merges into one for each program or shared library.

use super::{Function, Value};
use inkwell::llvm_sys::{LLVMLinkage, LLVMVisibility, core::*};
use std::ffi::CStr;

impl Function {
    pub fn variable_named(self, name: &CStr) -> Option<Value> {
        // SAFETY: live, and the name ends in a zero.
        Value::some(unsafe { LLVMGetNamedGlobal(LLVMGetGlobalParent(self.0), name.as_ptr()) })
    }

    /// The address of a hidden common symbol of so many zero bytes, which is added unless the module has it.
    pub fn common_bytes(self, name: &CStr, bytes: u64, alignment: u32) -> Value {
        self.variable_named(name).unwrap_or_else(|| {
            let variable = self.zeroed_global(name, bytes, alignment);
            // SAFETY: live, and a variable that starts as zeros.
            unsafe {
                LLVMSetLinkage(variable.0, LLVMLinkage::LLVMCommonLinkage);
                LLVMSetVisibility(variable.0, LLVMVisibility::LLVMHiddenVisibility);
            }
            variable
        })
    }

    /// Deletes such a variable if nothing uses it. No pass of LLVM would.
    pub fn erase_if_unused(self, name: &CStr) {
        // SAFETY: live, and the variable is deleted only if it has no use.
        unsafe {
            if let Some(variable) = self.variable_named(name).filter(|it| LLVMGetFirstUse(it.0).is_null()) {
                LLVMDeleteGlobal(variable.0);
            }
        }
    }
}
