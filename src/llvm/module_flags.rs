//! The flags in a module's `!llvm.module.flags`.

use super::{Module, Value};
use inkwell::llvm_sys::core::*;

impl Module {
    /// Whether the module has this flag with a number other than zero.
    pub fn has_flag(self, name: &str) -> bool {
        // SAFETY: live, the length is the name's, and the C API shows a constant as a node with that one operand.
        unsafe {
            let flag = LLVMGetModuleFlag(self.0, name.as_ptr().cast(), name.len());
            if flag.is_null() {
                return false;
            }
            let node = LLVMMetadataAsValue(LLVMGetModuleContext(self.0), flag);
            let is_single = !LLVMIsAValueAsMetadata(node).is_null();
            let number = is_single.then(|| Value::some(LLVMIsAConstantInt(LLVMGetOperand(node, 0)))).flatten();
            number.is_some_and(|number| LLVMIsNull(number.0) == 0)
        }
    }
}
