//! The flags in a module's `!llvm.module.flags`.

use super::{Function, Module, Node, Value};
use inkwell::llvm_sys::core::*;

impl Function {
    /// A flag of its module.
    pub fn module_flag(self, name: &str) -> Option<Node> {
        // SAFETY: live, and the length is the name's.
        let flag = unsafe { LLVMGetModuleFlag(LLVMGetGlobalParent(self.0), name.as_ptr().cast(), name.len()) };
        (!flag.is_null()).then_some(Node(flag))
    }

    /// Whether its branch weights may be the counts of an instrumented run, which a sampled one only estimates.
    pub fn has_counts(self) -> bool {
        let format = || self.tuple(&["ProfileFormat", "InstrProf"].map(|text| self.text_node(text)));
        self.module_flag("ProfileSummary").is_some_and(|flag| flag.operands().contains(&format()))
    }
}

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
