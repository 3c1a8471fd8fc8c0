//! Calls through a pointer, and the functions that they may reach.

use super::{Function, Module, Opcode, Value};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;

unsafe extern "C" {
    fn liHasAddressTaken(function: LLVMValueRef) -> bool;
    fn liPromoteCall(call: LLVMValueRef, callee: LLVMValueRef) -> LLVMValueRef;
    fn liChangeToCall(invoke: LLVMValueRef);
}

impl Value {
    /// The pointer that a call goes through, unless it names its callee.
    pub fn called_pointer(self) -> Option<Value> {
        let is_call = matches!(self.opcode(), Some(Opcode::Call | Opcode::Invoke));
        let pointer = is_call.then(|| self.operand(self.operand_count() - 1))?;
        (!pointer.is_constant() && !self.calls_assembly()).then_some(pointer)
    }

    /// The functions of the module whose address is taken, and that have the type and the convention of a call.
    pub fn possible_callees(self) -> Vec<Function> {
        let (call, caller) = (self.expect(&[Opcode::Call, Opcode::Invoke]), self.function().expect("a caller"));
        let mut functions = Module(caller.module()).functions();
        // SAFETY: live, and a call.
        functions.retain(|function| unsafe {
            LLVMGlobalGetValueType(function.0) == LLVMGetCalledFunctionType(call)
                && LLVMGetFunctionCallConv(function.0) == LLVMGetInstructionCallConv(call)
                && liHasAddressTaken(function.0)
        });
        functions
    }

    /// Runs `query` while a call names one of its possible callees.
    pub fn with_callee<T>(self, callee: Function, query: impl FnOnce() -> T) -> T {
        let pointer = self.called_pointer().expect("a call through a pointer");
        self.set_callee(callee.as_value());
        let answer = query();
        self.set_callee(pointer);
        answer
    }

    pub fn set_callee(self, callee: Value) {
        let call = self.expect(&[Opcode::Call, Opcode::Invoke]);
        assert!(callee.ty() == self.operand(self.operand_count() - 1).ty());
        // SAFETY: live, and a call, whose last operand gets a pointer of the same type.
        unsafe { LLVMSetOperand(call, self.operand_count() as u32 - 1, callee.0) }
    }

    /// Adds a branch to a direct call, for when the pointer is one of the possible callees. Returns that call.
    pub fn promote_call(self, callee: Function) -> Value {
        assert!(self.called_pointer().is_some());
        // SAFETY: live, and a call through a pointer.
        Value(unsafe { liPromoteCall(self.0, callee.0) })
    }

    /// Replaces an invoke of a function that does not unwind by a call. The invoke is dead afterwards.
    pub fn change_to_call(self) {
        // SAFETY: live, and an invoke.
        unsafe { liChangeToCall(self.expect(&[Opcode::Invoke])) }
    }
}
