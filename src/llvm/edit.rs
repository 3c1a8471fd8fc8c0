//! Changes to code that is already there.

use super::{Block, Function, Host, Opcode, Type, Value, ffi};
use inkwell::attributes::Attribute;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, core::*};
use std::ptr::null_mut;

/// Bits of the attribute `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;
const UNINITIALISED: u64 = 8;

unsafe extern "C" {
    fn liCloneFunction(function: LLVMValueRef) -> LLVMValueRef;
    fn liEraseFunction(function: LLVMValueRef, analyses: ffi::Opaque);
    fn liMoveFunctionBefore(function: LLVMValueRef, next: LLVMValueRef);
    fn liCloneBlocks(blocks: *const LLVMBasicBlockRef, count: usize, clones: *mut LLVMBasicBlockRef);
    fn liMayInline(call: LLVMValueRef, analyses: ffi::Opaque) -> bool;
    fn liInline(call: LLVMValueRef) -> bool;
    fn liSplitBefore(instruction: LLVMValueRef) -> LLVMBasicBlockRef;
    fn liRemoveIncoming(phi: LLVMValueRef, from: LLVMBasicBlockRef);
}

/// A clone of a function to try things on. It leaves the module when this is dropped, and its handles die with it.
pub struct TemporaryClone(pub Host);

impl Drop for TemporaryClone {
    fn drop(&mut self) {
        // SAFETY: live, and nothing refers to the clone.
        unsafe { liEraseFunction(self.0.function.0, self.0.analyses) }
    }
}

impl Host {
    /// The clone has the same blocks and instructions in the same order.
    pub fn clone_function(&self) -> TemporaryClone {
        // SAFETY: live.
        TemporaryClone(Self::new(Function(unsafe { liCloneFunction(self.function.0) }), self.analyses))
    }

    /// Whether a value of a type can be loaded through a pointer anywhere in the function.
    pub fn is_always_readable(&self, pointer: Value, ty: Type) -> bool {
        let field =
            pointer.is_gep().then(|| self.gep_offset(pointer)).flatten().filter(|(_, indices)| indices.is_empty());
        let (base, offset) = field.map_or((pointer, 0), |(offset, _)| (pointer.operand(0), offset));
        u64::try_from(offset)
            .is_ok_and(|offset| offset + self.function.store_size(ty) <= self.dereferenceable_bytes(base))
    }

    /// The function that a call calls, if its body is at hand and no attribute or linkage forbids inlining it.
    pub fn inlinable(&self, call: Value) -> Option<Function> {
        // SAFETY: live, and a call.
        let callee = call.callee().filter(|_| unsafe { liMayInline(call.0, self.analyses) })?;
        Some(Function(callee.0)).filter(|&callee| callee != self.function)
    }

    /// Inlines what `body_of` gives for the callee. Returns whether it did. The call is dead then.
    pub fn inline(&self, call: Value, body_of: impl FnOnce(Function) -> Function) -> bool {
        self.inlinable(call).is_some_and(|callee| {
            let body = body_of(callee);
            assert!(body.has_type_of(callee));
            // SAFETY: live, and a call that may be inlined, whose last operand is the callee.
            unsafe {
                LLVMSetOperand(call.0, call.operand_count() as u32 - 1, body.0);
                liInline(call.0)
            }
        })
    }
}

impl Function {
    /// A clone in front of the function, where the passes that are at work on the module do not come by any more.
    pub fn clone_ahead(self) -> Self {
        // SAFETY: live, and both are in one module.
        unsafe {
            let clone = liCloneFunction(self.0);
            liMoveFunctionBefore(clone, self.0);
            Self(clone)
        }
    }

    pub fn has_type_of(self, other: Self) -> bool {
        // SAFETY: live.
        unsafe { LLVMGlobalGetValueType(self.0) == LLVMGlobalGetValueType(other.0) }
    }
}

impl Block {
    /// Adds copies of the blocks to their function, with the same instructions in the same order.
    pub fn clone_all(blocks: &[Block]) -> Vec<Block> {
        assert!(!blocks.is_empty());
        let (raw, mut clones): (Vec<_>, Vec<_>) = blocks.iter().map(|block| (block.0, null_mut())).unzip();
        // SAFETY: live, and both arrays have that many entries.
        unsafe { liCloneBlocks(raw.as_ptr(), raw.len(), clones.as_mut_ptr()) };
        clones.into_iter().map(Block).collect()
    }

    pub fn first_behind_phis(self) -> Value {
        self.instructions().nth(self.phis().count()).expect("a finished block")
    }

    /// Moves all but the phis to a new block, and jumps to that.
    pub fn split_behind_phis(self) -> Block {
        // SAFETY: live, and the block is finished.
        Block(unsafe { liSplitBefore(self.first_behind_phis().0) })
    }

    /// The same for the terminator alone.
    pub fn split_before_end(self) -> Block {
        // SAFETY: live, and a terminator is no phi.
        Block(unsafe { liSplitBefore(self.terminator().0) })
    }

    /// Points the edges to `old` at `new`. No phi is told.
    pub fn retarget(self, old: Block, new: Block) {
        for (at, _) in self.successors().into_iter().enumerate().filter(|&(_, to)| to == old) {
            // SAFETY: live, and the index is in range.
            unsafe { LLVMSetSuccessor(self.terminator().0, at as u32, new.0) }
        }
    }
}

/// The outcomes of comparing one value with another for which a comparison holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    pub equal: bool,
    pub greater: bool,
    pub less: bool,
    /// One of the two is a NaN.
    pub unordered: bool,
    /// Of integers: whether they are read as signed.
    pub signed: bool,
}

impl Relation {
    pub fn swapped_if(self, swap: bool) -> Self {
        if swap { Self { greater: self.less, less: self.greater, ..self } } else { self }
    }

    /// The comparison of integers that says this.
    pub fn predicate(self) -> super::IntPredicate {
        use super::IntPredicate::*;
        let [unsigned, signed] = match (self.less, self.equal, self.greater) {
            (true, false, false) => [ULT, SLT],
            (true, true, false) => [ULE, SLE],
            (false, false, true) => [UGT, SGT],
            (false, true, true) => [UGE, SGE],
            (false, true, false) => [EQ, EQ],
            (true, false, true) => [NE, NE],
            _ => panic!("no comparison of integers"),
        };
        if self.signed { signed } else { unsigned }
    }

    pub fn negated_if(self, negate: bool) -> Self {
        let Self { equal, greater, less, unordered, signed } = self;
        Self {
            equal: equal != negate,
            greater: greater != negate,
            less: less != negate,
            unordered: unordered != negate,
            signed,
        }
    }
}

impl Value {
    pub fn relation(self) -> Option<Relation> {
        use super::IntPredicate::*;
        // LLVM numbers the predicates of floats by these four bits.
        let (bits, signed) = match self.opcode()? {
            // SAFETY: live, and a comparison of floats.
            Opcode::FCmp => (unsafe { LLVMGetFCmpPredicate(self.0) } as u8, false),
            Opcode::ICmp => {
                let bits = match self.predicate() {
                    EQ => 1,
                    UGT | SGT => 2,
                    UGE | SGE => 3,
                    ULT | SLT => 4,
                    ULE | SLE => 5,
                    NE => 6,
                };
                (bits, matches!(self.predicate(), SGT | SGE | SLT | SLE))
            }
            _ => return None,
        };
        let [equal, greater, less, unordered] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Some(Relation { equal, greater, less, unordered, signed })
    }

    /// The number in an attribute of the function that a call calls.
    fn callee_number(self, name: &str) -> Option<u64> {
        let (callee, kind) = (self.callee()?, Attribute::get_named_enum_kind_id(name));
        // SAFETY: live, and only an attribute that is there is read.
        unsafe {
            let attribute = LLVMGetEnumAttributeAtIndex(callee.0, LLVMAttributeFunctionIndex, kind);
            (!attribute.is_null()).then(|| LLVMGetEnumAttributeValue(attribute))
        }
    }

    /// Of a call that allocates: its size, if that is one operand and the memory is not initialised.
    pub fn allocates(self) -> Option<Option<Value>> {
        let kind = self.callee_number("allockind").filter(|kind| kind & ALLOCATES != 0)?;
        // The upper half names the size, and the lower one a count or nothing.
        let size = self.callee_number("allocsize").filter(|&size| kind & UNINITIALISED != 0 && size as u32 == u32::MAX);
        Some(size.map(|size| self.operand((size >> 32) as usize)))
    }

    pub fn frees(self) -> bool {
        self.callee_number("allockind") == Some(FREES)
    }

    /// Makes one instruction use `new` wherever it used `old`.
    pub fn replace_operand(self, old: Value, new: Value) {
        assert!(old.ty() == new.ty());
        for at in (0..self.operand_count()).filter(|&at| self.operand(at) == old) {
            // SAFETY: live, an instruction, and the index and the type fit.
            unsafe { LLVMSetOperand(self.instruction(), at as u32, new.0) }
        }
    }

    pub fn set_incoming(self, from: Block, value: Value) {
        assert!(self.ty() == value.ty());
        for (at, _) in self.incoming().into_iter().enumerate().filter(|&(_, (_, block))| block == from) {
            // SAFETY: live, and a phi's operands are its incoming values.
            unsafe { LLVMSetOperand(self.0, at as u32, value.0) }
        }
    }

    /// Takes one entry for a block from a phi.
    pub fn remove_incoming(self, from: Block) {
        assert!(self.incoming().iter().any(|&(_, block)| block == from));
        // SAFETY: live, and a phi with such an entry.
        unsafe { liRemoveIncoming(self.0, from.0) }
    }

    pub fn replace_uses(self, new: Value) {
        assert!(self.ty() == new.ty() && self != new);
        // SAFETY: live, and the types agree.
        unsafe { LLVMReplaceAllUsesWith(self.instruction(), new.0) }
    }

    /// Deletes an instruction that nothing uses. It is dead afterwards.
    pub fn erase(self) {
        assert!(self.users().next().is_none());
        // SAFETY: live, an instruction, and unused.
        unsafe { LLVMInstructionEraseFromParent(self.instruction()) }
    }
}
