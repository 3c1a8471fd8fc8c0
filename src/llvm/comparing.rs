//! What it takes to compare two functions, and to find equal values.

use super::{Function, Node, Value};
use inkwell::llvm_sys::{core::*, prelude::LLVMValueRef};
use std::iter::successors;

unsafe extern "C" {
    fn liAreDeclaredAlike(a: LLVMValueRef, b: LLVMValueRef) -> bool;
    fn liIsSameOperation(a: LLVMValueRef, b: LLVMValueRef) -> bool;
    fn liSimplified(instruction: LLVMValueRef) -> LLVMValueRef;
}

impl Function {
    /// The functions in front of it in its module, nearest first.
    pub fn earlier(self) -> impl Iterator<Item = Function> {
        // SAFETY: live, and each is a function of the module.
        let previous = |at: &Self| Value::some(unsafe { LLVMGetPreviousFunction(at.0) }).map(|it| Self(it.0));
        successors(previous(&self), previous)
    }

    /// Whether both have the same type, attributes, calling convention, linkage, comdat and section.
    pub fn is_declared_like(self, other: Self) -> bool {
        // SAFETY: live.
        unsafe { liAreDeclaredAlike(self.0, other.0) }
    }
}

impl Value {
    /// Whether two instructions have the same opcode, types and flags. Operands and metadata are not compared, and
    /// neither are the blocks of a phi or the cases of a switch.
    pub fn is_same_operation(self, other: Self) -> bool {
        // SAFETY: live, and both are instructions.
        unsafe { liIsSameOperation(self.instruction(), other.instruction()) }
    }

    /// A constant or an earlier value that LLVM knows an instruction to equal.
    pub fn simplified(self) -> Option<Self> {
        // SAFETY: live, and an instruction in a function.
        Self::some(unsafe { liSimplified(self.instruction()) }).filter(|&other| other != self)
    }

    /// All metadata of an instruction but its location, sorted by the number of its kind.
    pub fn all_metadata(self) -> Vec<(u32, Node)> {
        let mut count = 0;
        // SAFETY: live, an instruction, the indices are below the count, and the entries are freed after their last use.
        unsafe {
            let entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(self.instruction(), &mut count);
            let entry = |at| {
                (LLVMValueMetadataEntriesGetKind(entries, at), Node(LLVMValueMetadataEntriesGetMetadata(entries, at)))
            };
            // Despite its name, LLVM's function lists the location too.
            let all = (0..count as u32).map(entry).filter(|(_, node)| node.as_location().is_none()).collect();
            LLVMDisposeValueMetadataEntries(entries);
            all
        }
    }

    /// The node that an operand of an intrinsic wraps.
    pub fn as_node(self) -> Option<Node> {
        // SAFETY: live, and only a wrapper is unwrapped.
        unsafe { Value::some(LLVMIsAMDNode(self.0)).map(|_| Node(LLVMValueAsMetadata(self.0))) }
    }
}
