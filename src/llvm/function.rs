//! Functions, their blocks, and what they reach of their module.

use super::{Opcode, Type, Value, ffi, string};
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyFunction};
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMContextRef, LLVMModuleRef, LLVMValueRef};
use inkwell::llvm_sys::target::{
    LLVMABISizeOfType, LLVMByteOrder, LLVMByteOrdering, LLVMGetModuleDataLayout, LLVMPointerSize, LLVMStoreSizeOfType,
};
use inkwell::llvm_sys::{LLVMLinkage, core::*};
use std::ffi::{CStr, CString};
use std::iter::successors;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub(super) fn some(raw: LLVMBasicBlockRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn as_value(self) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub fn name(self) -> String {
        self.as_value().name()
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        // SAFETY: live, and each is an instruction.
        unsafe {
            successors(Value::some(LLVMGetFirstInstruction(self.0)), |at| Value::some(LLVMGetNextInstruction(at.0)))
        }
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|value| value.opcode() == Some(Opcode::Phi))
    }

    /// The terminator, which only a block under construction lacks.
    pub fn end(self) -> Option<Value> {
        // SAFETY: live.
        Value::some(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    pub fn terminator(self) -> Value {
        self.end().expect("a finished block")
    }

    /// One entry an edge: a branch's true side first, a switch's default first.
    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        // SAFETY: live, a terminator, and the indices are in range.
        unsafe { (0..LLVMGetNumSuccessors(end)).map(|at| Self(LLVMGetSuccessor(end, at))).collect() }
    }

    /// One entry an edge.
    pub fn predecessors(self) -> impl Iterator<Item = Block> {
        self.as_value().users().filter_map(Value::block)
    }

    /// What a conditional branch or a switch at the end of the block decides by.
    pub fn condition(self) -> Option<Value> {
        let end = self.terminator();
        (matches!(end.opcode(), Some(Opcode::Br | Opcode::Switch)) && end.operand_count() > 1).then(|| end.operand(0))
    }

    /// The case values of the switch at the end of the block, in the order of the successors after the default.
    pub fn cases(self) -> Vec<Value> {
        let end = self.terminator();
        assert!(end.opcode() == Some(Opcode::Switch));
        // SAFETY: live, a switch, and the indices are in range.
        (0..self.successors().len() - 1).map(|case| Value(unsafe { ffi::liSwitchCase(end.0, case as u32) })).collect()
    }

    /// Points the block's only edge at `target`.
    pub fn redirect(self, target: Block) {
        assert!(self.successors().len() == 1);
        // SAFETY: live, and the terminator has a successor 0.
        unsafe { LLVMSetSuccessor(self.terminator().0, 0, target.0) }
    }

    /// Tells the block's phis that the edge from `old` now comes from `new`.
    pub fn rename_predecessor(self, old: Block, new: Block) {
        // SAFETY: live.
        unsafe { ffi::liRenamePredecessor(self.0, old.0, new.0) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Function(pub(super) LLVMValueRef);

impl Function {
    pub(super) fn module(self) -> LLVMModuleRef {
        // SAFETY: live.
        unsafe { LLVMGetGlobalParent(self.0) }
    }

    pub(super) fn context(self) -> LLVMContextRef {
        // SAFETY: live.
        unsafe { LLVMGetModuleContext(self.module()) }
    }

    pub fn as_value(self) -> Value {
        Value(self.0)
    }

    pub fn name(self) -> String {
        self.as_value().name()
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        // SAFETY: live, and each is a block of the function.
        unsafe {
            successors(Block::some(LLVMGetFirstBasicBlock(self.0)), |at| Block::some(LLVMGetNextBasicBlock(at.0)))
        }
    }

    pub fn parameters(self) -> impl Iterator<Item = Value> {
        // SAFETY: live, and each index is below the count.
        unsafe { (0..LLVMCountParams(self.0)).map(move |index| Value(LLVMGetParam(self.0, index))) }
    }

    pub fn triple(self) -> String {
        // SAFETY: live, and the text ends in a zero.
        unsafe {
            let raw = LLVMGetTarget(self.module());
            string(raw, CStr::from_ptr(raw).count_bytes())
        }
    }

    pub fn pointer_bits(self) -> u32 {
        // SAFETY: live.
        8 * unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.module())) }
    }

    pub fn is_little_endian(self) -> bool {
        // SAFETY: live.
        matches!(unsafe { LLVMByteOrder(LLVMGetModuleDataLayout(self.module())) }, LLVMByteOrdering::LLVMLittleEndian)
    }

    /// The bytes that a load or store of the type touches.
    pub fn store_size(self, ty: Type) -> u64 {
        assert!(ty.is_storable());
        // SAFETY: live, and the type has a fixed size.
        unsafe { LLVMStoreSizeOfType(LLVMGetModuleDataLayout(self.module()), ty.0) }
    }

    /// The bytes from one array element of the type to the next.
    pub fn element_size(self, ty: Type) -> u64 {
        assert!(ty.is_storable());
        // SAFETY: live, and the type has a fixed size.
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.module()), ty.0) }
    }

    /// Whether an array of the type has no padding.
    pub fn is_dense(self, ty: Type) -> bool {
        self.element_size(ty) == self.store_size(ty)
    }

    pub fn int_type(self, bits: u32) -> Type {
        // SAFETY: live.
        Type(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    pub fn pointer_type(self) -> Type {
        // SAFETY: live.
        Type(unsafe { LLVMPointerTypeInContext(self.context(), 0) })
    }

    pub fn void_type(self) -> Type {
        // SAFETY: live.
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    /// Declares the intrinsic `llvm.<name>` for the given overloads, and gives its type too.
    pub(super) fn intrinsic(self, name: &str, overloads: &[Type]) -> (Type, Value) {
        let name = format!("llvm.{name}");
        assert!(Intrinsic::find(&name).is_some(), "unknown intrinsic {name}");
        let mut types: Vec<_> = overloads.iter().map(|ty| ty.0).collect();
        // SAFETY: live, the intrinsic exists, and the counts are the arrays'.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let callee = LLVMGetIntrinsicDeclaration(self.module(), id, types.as_mut_ptr(), types.len());
            (Type(LLVMGlobalGetValueType(callee)), Value(callee))
        }
    }

    /// The module's function of this name.
    pub fn sibling(self, name: &str) -> Option<Function> {
        let name = CString::new(name).ok()?;
        // SAFETY: live, and the name ends in a zero.
        Value::some(unsafe { LLVMGetNamedFunction(self.module(), name.as_ptr()) }).map(|value| Self(value.0))
    }

    /// The direct calls of the function, each with the function that makes it.
    pub fn calls(self) -> Vec<(Function, Value)> {
        let calls = self.as_value().users().filter(|user| user.callee() == Some(self.as_value()));
        // SAFETY: live.
        calls.filter_map(|call| Some((Self(unsafe { LLVMGetBasicBlockParent(call.block()?.0) }), call))).collect()
    }

    /// Adds a declaration to the module.
    pub fn declare(self, name: &str, ty: Type) -> Function {
        let name = CString::new(name).expect("a name without zeros");
        // SAFETY: live, and the name ends in a zero.
        Self(unsafe { LLVMAddFunction(self.module(), name.as_ptr(), ty.0) })
    }

    /// Whether the function has this type and comes from another module.
    pub fn is_declared_as(self, ty: Type) -> bool {
        // SAFETY: live.
        unsafe { LLVMIsDeclaration(self.0) != 0 && LLVMGlobalGetValueType(self.0) == ty.0 }
    }

    pub fn copy_section(self, from: Function) {
        // SAFETY: live. The section is null or a string that ends in a zero.
        unsafe {
            let section = LLVMGetSection(from.0);
            if !section.is_null() {
                LLVMSetSection(self.0, section);
            }
        }
    }

    pub fn make_internal(self) {
        // SAFETY: live.
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMInternalLinkage) }
    }

    /// Fails the compilation through LLVM's diagnostics. The host decides when to stop.
    pub fn report_error(self, message: &str) {
        // SAFETY: live, and the text outlives the call.
        unsafe { ffi::liReportError(self.0, message.into()) }
    }

    pub fn new_block(self, name: &CStr) -> Block {
        // SAFETY: live, and the name ends in a zero.
        Block(unsafe { LLVMAppendBasicBlockInContext(self.context(), self.0, name.as_ptr()) })
    }

    /// Runs LLVM's verifier, which prints what it finds.
    pub fn verify(self) -> bool {
        // SAFETY: live.
        unsafe { LLVMVerifyFunction(self.0, LLVMVerifierFailureAction::LLVMPrintMessageAction) == 0 }
    }

    /// Deletes the blocks that no path reaches. Loops, and handles into those blocks, are dead afterwards.
    pub fn remove_unreachable_blocks(self) {
        assert!(self.blocks().all(|block| block.end().is_some()));
        // SAFETY: live, and every block is finished.
        unsafe { ffi::liRemoveUnreachableBlocks(self.0) }
    }

    /// Turns variables made by [`super::Builder::variable`] into registers, and deletes them.
    pub fn promote(self, variables: Vec<Value>) {
        let raw: Vec<_> = variables.iter().map(|variable| variable.0).collect();
        assert!(variables.iter().all(|variable| variable.opcode() == Some(Opcode::Alloca)));
        // SAFETY: live, and such variables are only loaded and stored.
        unsafe { ffi::liPromoteToRegisters(self.0, raw.as_ptr(), raw.len()) }
    }
}
