//! Metadata nodes and debug locations.

use super::{Function, Value, copied, ffi, string};
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::{core::*, prelude::LLVMMetadataRef};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(pub(super) LLVMMetadataRef);

impl Node {
    /// The operands of a tuple; other nodes have none.
    pub fn operands(self) -> Vec<Node> {
        let mut count = 0;
        // SAFETY: live; an operand is one pointer, and the shim reports how many there are.
        let operands = unsafe { copied(ffi::liNodeOperands(self.0, &mut count), count) };
        operands.into_iter().filter(|raw| !raw.is_null()).map(Self).collect()
    }

    pub fn is_tuple(self) -> bool {
        // SAFETY: live, and the shim gives null for any other node.
        !unsafe { ffi::liNodeOperands(self.0, &mut 0) }.is_null()
    }

    pub fn as_location(self) -> Option<Location> {
        // SAFETY: live.
        unsafe { ffi::liIsLocation(self.0) }.then_some(Location(self.0))
    }

    /// The string that a tuple such as a loop property starts with.
    pub fn key(self, function: Function) -> Option<String> {
        let first = self.operands().first()?.as_value(function);
        let mut size = 0;
        // SAFETY: live; LLVM returns null and no length for anything but a string.
        let text = unsafe { string(LLVMGetMDString(first.0, &mut size), size as usize) };
        (!text.is_empty()).then_some(text)
    }

    /// The integer that the node wraps, read as signed.
    pub fn as_int(self, function: Function) -> Option<i64> {
        let wrapper = function.tuple(&[self]).as_value(function);
        // SAFETY: live, and the tuple has one operand, which LLVM unwraps if it is a constant.
        Value::some(unsafe { LLVMGetOperand(wrapper.0, 0) })?.as_int()
    }

    pub fn as_value(self, function: Function) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMMetadataAsValue(function.context(), self.0) })
    }
}

impl Function {
    fn kind(self, name: &str) -> u32 {
        // SAFETY: live, and the length is the name's.
        unsafe { LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32) }
    }

    pub fn text_node(self, text: &str) -> Node {
        // SAFETY: live, and the length is the text's.
        Node(unsafe { LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()) })
    }

    pub fn int_node(self, bits: u32, value: i64) -> Node {
        // SAFETY: live.
        Node(unsafe { LLVMValueAsMetadata(self.int_type(bits).int(value).0) })
    }

    pub fn tuple(self, operands: &[Node]) -> Node {
        let mut raw: Vec<_> = operands.iter().map(|node| node.0).collect();
        // SAFETY: live, and the count is the array's.
        Node(unsafe { LLVMMDNodeInContext2(self.context(), raw.as_mut_ptr(), raw.len()) })
    }

    /// A node equal to no other that starts with itself, as loop identifiers and alias scopes do.
    pub fn identity(self, operands: &[Node]) -> Node {
        let raw: Vec<_> = operands.iter().map(|node| node.0).collect();
        // SAFETY: live, and the count is the array's.
        Node(unsafe { ffi::liDistinctNode(self.context(), raw.as_ptr(), raw.len(), true) })
    }

    pub fn access_group(self) -> Node {
        // SAFETY: live, and there are no operands to read.
        Node(unsafe { ffi::liDistinctNode(self.context(), std::ptr::null(), 0, false) })
    }

    pub fn metadata(self, instruction: Value, kind: &str) -> Option<Node> {
        // SAFETY: live, and an instruction.
        unsafe {
            Value::some(LLVMGetMetadata(instruction.instruction(), self.kind(kind)))
                .map(|node| Node(LLVMValueAsMetadata(node.0)))
        }
    }

    pub fn set_metadata(self, instruction: Value, kind: &str, node: Node) {
        // SAFETY: live, and an instruction.
        unsafe { LLVMSetMetadata(instruction.instruction(), self.kind(kind), node.as_value(self).0) }
    }

    pub fn remove_metadata(self, instruction: Value, kind: &str) {
        // SAFETY: live, an instruction, and null stands for no node.
        unsafe { LLVMSetMetadata(instruction.instruction(), self.kind(kind), std::ptr::null_mut()) }
    }

    /// Drops an instruction's metadata but for its location and the named kinds.
    pub fn keep_only_metadata(self, instruction: Value, kinds: &[&str]) {
        let kinds: Vec<_> = kinds.iter().map(|kind| self.kind(kind)).collect();
        // SAFETY: live, an instruction, and the count is the array's.
        unsafe { ffi::liKeepOnlyMetadata(instruction.instruction(), kinds.as_ptr(), kinds.len()) }
    }
}

/// A place in the source, in one frame of inlining.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location(pub(super) LLVMMetadataRef);

impl Location {
    fn some(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn of(instruction: Value) -> Option<Self> {
        // SAFETY: live, and an instruction.
        instruction.opcode().and_then(|_| Self::some(unsafe { LLVMInstructionGetDebugLoc(instruction.0) }))
    }

    pub fn line(self) -> u32 {
        // SAFETY: live.
        unsafe { LLVMDILocationGetLine(self.0) }
    }

    pub fn column(self) -> u32 {
        // SAFETY: live.
        unsafe { LLVMDILocationGetColumn(self.0) }
    }

    /// The symbol of this frame's function, or its name if the debug information has no more.
    pub fn symbol(self) -> String {
        // SAFETY: live, and the shim reports the length.
        unsafe {
            let text = ffi::liSymbolAt(self.0);
            string(text.data.cast(), text.size)
        }
    }

    /// The call through which this frame was inlined.
    pub fn caller(self) -> Option<Self> {
        // SAFETY: live.
        Self::some(unsafe { LLVMDILocationGetInlinedAt(self.0) })
    }

    /// The folder that the compiler ran in, and the file's path as it was given.
    pub fn file(self) -> (String, String) {
        let (mut folder_size, mut name_size) = (0, 0);
        // SAFETY: live; a location has a scope, the file is checked, and LLVM reports the lengths.
        unsafe {
            let file = LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0));
            if file.is_null() {
                return Default::default();
            }
            let folder = LLVMDIFileGetDirectory(file, &mut folder_size);
            let name = LLVMDIFileGetFilename(file, &mut name_size);
            (string(folder, folder_size as usize), string(name, name_size as usize))
        }
    }
}
