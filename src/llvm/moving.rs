//! Moves code from one function to another.

use super::{Block, Builder, Function, Location, Type, Value};
use inkwell::llvm_sys::comdat::{LLVMGetComdat, LLVMSetComdat};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMDIBuilderCreateDebugLocation, LLVMGetSubprogram};
use inkwell::llvm_sys::prelude::{LLVMMetadataRef, LLVMValueRef};
use std::ptr::null_mut;

// The declarations of `shim/debug.cpp`, in its order.
unsafe extern "C" {
    fn liDropVariables(instruction: LLVMValueRef);
    fn liNewSubprogram(function: LLVMValueRef, old: LLVMMetadataRef, name: *const u8, size: usize);
}

impl Value {
    /// The function of an instruction or a parameter.
    pub fn function(self) -> Option<Function> {
        // SAFETY: live, and only a parameter is asked for its parent.
        let of_parameter =
            || unsafe { Value::some(LLVMIsAArgument(self.0)).map(|_| Function(LLVMGetParamParent(self.0))) };
        self.block().map(Block::function).or_else(of_parameter)
    }

    /// The function that a direct call or invoke calls.
    pub fn called_function(self) -> Option<Function> {
        self.callee().map(|callee| Function(callee.0))
    }

    pub fn rename(self, name: &str) {
        // SAFETY: live, and the length is that of the text. LLVM adds a number if the name is taken.
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// Drops what an instruction tells a debugger about variables.
    pub fn drop_variables(self) {
        // SAFETY: live, and an instruction.
        unsafe { liDropVariables(self.instruction()) }
    }
}

impl Block {
    pub fn function(self) -> Function {
        // SAFETY: live.
        Function(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    /// Makes it the last block of a function. Its instructions keep their operands.
    pub fn move_to(self, function: Function) {
        // SAFETY: live.
        unsafe {
            LLVMRemoveBasicBlockFromParent(self.0);
            LLVMAppendExistingBasicBlock(function.0, self.0);
        }
    }
}

impl Function {
    pub fn struct_type(self, fields: &[Type]) -> Type {
        let mut raw: Vec<_> = fields.iter().map(|ty| ty.0).collect();
        // SAFETY: live, and the count is the array's.
        Type(unsafe { LLVMStructTypeInContext(self.context(), raw.as_mut_ptr(), raw.len() as u32, 0) })
    }

    /// Deletes a function that nothing calls and that no analysis has seen. Its handles are dead afterwards.
    pub fn erase(self) {
        assert!(self.as_value().users().next().is_none());
        // SAFETY: live, and unused.
        unsafe { LLVMDeleteFunction(self.0) }
    }

    /// Has the linker keep or drop this function together with another. Returns whether that is in such a group.
    pub fn join_comdat(self, other: Function) -> bool {
        // SAFETY: live, and a null comdat is none.
        unsafe {
            LLVMSetComdat(self.0, LLVMGetComdat(other.0));
            !LLVMGetComdat(other.0).is_null()
        }
    }

    fn subprogram(self) -> Option<LLVMMetadataRef> {
        // SAFETY: live.
        Some(unsafe { LLVMGetSubprogram(self.0) }).filter(|raw| !raw.is_null())
    }

    /// A location without a line, if the function has debug information.
    pub fn unknown_location(self) -> Option<Location> {
        // SAFETY: live.
        let in_scope = |scope| unsafe { LLVMDIBuilderCreateDebugLocation(self.context(), 0, 0, scope, null_mut()) };
        self.subprogram().map(|scope| Location(in_scope(scope)))
    }

    /// Describes to debuggers a function whose code came from another.
    pub fn describe_as_part_of(self, source: Function, name: &str) {
        if let Some(old) = source.subprogram() {
            // SAFETY: live, and the length is that of the name.
            unsafe { liNewSubprogram(self.0, old, name.as_ptr(), name.len()) }
        }
    }
}

impl Builder {
    /// Moves an instruction here.
    pub fn adopt(&self, instruction: Value) {
        let name = instruction.name();
        // SAFETY: live, and an instruction.
        unsafe {
            LLVMInstructionRemoveFromParent(instruction.instruction());
            LLVMInsertIntoBuilder(self.raw, instruction.0);
        }
        instruction.rename(&name);
    }

    pub fn with_field(&self, aggregate: Value, index: u32, value: Value) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildInsertValue(self.raw, aggregate.0, value.0, index, c"".as_ptr()) })
    }
}
