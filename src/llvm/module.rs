//! Whole modules, and their global variables.

use super::{Function, Value, ffi};
use anyhow::{Result, ensure};
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::llvm_sys::target::{LLVMGetModuleDataLayout, LLVMPointerSize};
use inkwell::llvm_sys::{LLVMLinkage, core::*, linker::LLVMLinkModules2};
use std::ffi::CStr;
use std::iter::successors;

#[derive(Clone, Copy)]
pub struct Module(pub(super) LLVMModuleRef);

impl Module {
    pub fn functions(self) -> Vec<Function> {
        // SAFETY: live, and each is a function of the module.
        let all = unsafe {
            successors(Value::some(LLVMGetFirstFunction(self.0)), |at| Value::some(LLVMGetNextFunction(at.0)))
        };
        all.map(|function| Function(function.0)).collect()
    }

    pub fn triple(self) -> String {
        // SAFETY: live, and the text ends in a zero.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn pointer_bits(self) -> u32 {
        // SAFETY: live.
        8 * unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.0)) }
    }

    /// Whether the module declares this function and has no body for it.
    pub fn lacks(self, function: &CStr) -> bool {
        // SAFETY: live, and the name ends in a zero.
        unsafe {
            Value::some(LLVMGetNamedFunction(self.0, function.as_ptr()))
                .is_some_and(|found| LLVMIsDeclaration(found.0) != 0)
        }
    }

    /// Adds the definitions in a text of IR. The declarations that they replace are dead afterwards.
    pub fn link(self, source: &str) -> Result<()> {
        // SAFETY: live, and the linker takes the new module.
        unsafe {
            let parsed = ffi::liParse(LLVMGetModuleContext(self.0), source.into());
            ensure!(!parsed.is_null(), "the definitions do not parse");
            LLVMSetTarget(parsed, LLVMGetTarget(self.0));
            LLVMSetDataLayout(parsed, LLVMGetDataLayoutStr(self.0));
            ensure!(LLVMLinkModules2(self.0, parsed) == 0, "the definitions do not link");
        }
        Ok(())
    }
}

impl Function {
    /// The address of a new internal variable.
    fn global(self, name: &CStr, initial: Value, alignment: u32) -> Value {
        // SAFETY: live, the name ends in a zero, and callers pass a constant.
        unsafe {
            let global = LLVMAddGlobal(LLVMGetGlobalParent(self.0), initial.ty().0, name.as_ptr());
            LLVMSetInitializer(global, initial.0);
            LLVMSetLinkage(global, LLVMLinkage::LLVMInternalLinkage);
            LLVMSetAlignment(global, alignment);
            Value(global)
        }
    }

    /// The address of new bytes that start as zeros.
    pub fn zeroed_global(self, name: &CStr, bytes: u64, alignment: u32) -> Value {
        // SAFETY: live.
        self.global(name, Value(unsafe { LLVMConstNull(LLVMArrayType2(self.int_type(8).0, bytes)) }), alignment)
    }

    /// The address of a new array of pointers. The linker puts all those of a section side by side.
    pub fn table_in_section(self, name: &CStr, section: &CStr, pointers: &[Value]) -> Value {
        assert!(pointers.iter().all(|pointer| pointer.is_constant() && pointer.ty().is_pointer()));
        let mut raw: Vec<_> = pointers.iter().map(|pointer| pointer.0).collect();
        // SAFETY: live, constants of the element type, and the count is the array's.
        let initial = Value(unsafe { LLVMConstArray2(self.pointer_type().0, raw.as_mut_ptr(), raw.len() as u64) });
        let table = self.global(name, initial, self.pointer_bits() / 8);
        // SAFETY: live, a global, and the name ends in a zero.
        unsafe { LLVMSetSection(table.0, section.as_ptr()) };
        table
    }
}
