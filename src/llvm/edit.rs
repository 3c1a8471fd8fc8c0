//! Changes to code that is already there.

use super::{Block, Builder, Function, Host, Loop, Opcode, Type, Value, ffi};
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMLinkage, LLVMVisibility, core::*};
use itertools::Itertools;
use std::ptr::null_mut;

unsafe extern "C" {
    fn liCloneFunction(function: LLVMValueRef) -> LLVMValueRef;
    fn liEraseFunction(function: LLVMValueRef, analyses: ffi::Opaque);
    fn liMoveFunctionBefore(function: LLVMValueRef, next: LLVMValueRef);
    fn liCloneBlocks(blocks: *const LLVMBasicBlockRef, count: usize, clones: *mut LLVMBasicBlockRef);
    fn liMayInline(call: LLVMValueRef, analyses: ffi::Opaque) -> bool;
    fn liInline(call: LLVMValueRef) -> bool;
    fn liSplitSlots(function: LLVMValueRef, analyses: ffi::Opaque);
    fn liRunPasses(function: LLVMValueRef, analyses: ffi::Opaque, pipeline: *const u8, size: usize) -> bool;
    fn liClobber(function: LLVMValueRef, analyses: ffi::Opaque, load: LLVMValueRef) -> ffi::Opaque;
    fn liClobberInstruction(clobber: ffi::Opaque) -> LLVMValueRef;
    fn liForgetClobbers(function: LLVMValueRef, analyses: ffi::Opaque);
    fn liIsDsoLocal(function: LLVMValueRef) -> bool;
    fn liIsTargetIntrinsic(function: LLVMValueRef) -> bool;
    fn liDeleteBody(function: LLVMValueRef);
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

/// The last thing that may have written what a load reads: an instruction, a place where ways meet, or the entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Clobber {
    identity: usize,
    pub instruction: Option<Value>,
}

impl Host {
    /// Runs a pipeline of LLVM's function passes. Handles into the function and its analyses are dead afterwards, and
    /// so is this host.
    pub fn after_passes(&self, pipeline: &str) -> Self {
        // SAFETY: live, and the size is that of the text. The passes compute their own analyses.
        let is_known = unsafe { liRunPasses(self.function.0, self.analyses, pipeline.as_ptr(), pipeline.len()) };
        assert!(is_known, "LLVM does not know the pipeline {pipeline}");
        Self::new(self.function, self.analyses)
    }

    /// What memory SSA says of each of some loads.
    pub fn clobbers(&self, loads: &[Value]) -> Vec<Clobber> {
        let clobber = |load: &Value| {
            assert_eq!(load.opcode(), Some(Opcode::Load));
            // SAFETY: live, and a load, for which memory SSA has an access.
            unsafe {
                let access = liClobber(self.function.0, self.analyses, load.0);
                Clobber { identity: access.addr(), instruction: Value::some(liClobberInstruction(access)) }
            }
        };
        let clobbers = loads.iter().map(clobber).collect();
        // SAFETY: live. Nothing keeps the analysis up to date, and nothing refers to it.
        unsafe { liForgetClobbers(self.function.0, self.analyses) };
        clobbers
    }

    /// The clone has the same blocks and instructions in the same order.
    pub fn clone_of(&self, function: Function) -> TemporaryClone {
        // SAFETY: live.
        TemporaryClone(Self::new(Function(unsafe { liCloneFunction(function.0) }), self.analyses))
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

    /// Inlines `body`, which stands for the callee. Returns whether it did. The call is dead then.
    pub fn inline(&self, call: Value, body: Function) -> bool {
        assert!(
            call.called_function().is_some_and(|callee| body.has_type_of(callee)) && body.blocks().next().is_some()
        );
        // SAFETY: live, and a call whose last operand is the callee, which gets a body of the same type.
        unsafe {
            LLVMSetOperand(call.0, call.operand_count() as u32 - 1, body.0);
            liInline(call.0)
        }
    }

    /// Runs LLVM's scalar replacement on stack slots that only a loop uses. Handles to those and to instructions of the
    /// loop are dead afterwards. All blocks stay, and so do the instructions outside the loop.
    pub fn split_slots(&self, slots: &[Value], natural: Loop) {
        let builder = Builder::new(self.function);
        let pin = |value: Value| {
            builder.move_before(natural.preheader().expect("normal form").terminator());
            builder.freeze(value)
        };
        // The pass leaves a slot alone whose one use it cannot follow, and deletes no value that has a use left.
        let entry = self.function.blocks().take(1).flat_map(Block::instructions);
        let others = entry.filter(|it| it.opcode() == Some(Opcode::Alloca) && !slots.contains(it)).collect_vec();
        let hide = |&slot: &Value| {
            let stand_in = pin(slot.ty().poison());
            slot.replace_uses(stand_in);
            stand_in.replace_operand(slot.ty().poison(), slot);
            stand_in
        };
        let mut pins = others.iter().map(hide).collect_vec();
        let operands = natural.blocks().into_iter().flat_map(Block::instructions).flat_map(Value::operands);
        let inputs = operands.filter(|&it| it.opcode().is_some() && !natural.defines(it) && !slots.contains(&it));
        let inputs = inputs.chain(pins.iter().copied()).unique().collect_vec();
        pins.extend(inputs.into_iter().map(pin));
        // SAFETY: live. The pass keeps the control flow, and so the loops and the dominators.
        unsafe { liSplitSlots(self.function.0, self.analyses) };
        for pin in pins.into_iter().rev() {
            pin.replace_uses(pin.operand(0));
            pin.erase();
        }
    }
}

impl Function {
    /// Whether its body is only there to be inlined, while another module defines it.
    pub fn is_imported(self) -> bool {
        // SAFETY: live.
        unsafe { LLVMGetLinkage(self.0) == LLVMLinkage::LLVMAvailableExternallyLinkage }
    }

    /// Whether no other module can name it.
    pub fn is_local(self) -> bool {
        // SAFETY: live.
        matches!(unsafe { LLVMGetLinkage(self.0) }, LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
    }

    /// Whether only its own library can name it, which in Rust is its crate.
    pub fn is_hidden(self) -> bool {
        // SAFETY: live.
        self.is_local() || unsafe { LLVMGetVisibility(self.0) } == LLVMVisibility::LLVMHiddenVisibility
    }

    /// Lets an imported body stay for as long as it is called. LLVM takes it to be as replaceable as before.
    pub fn retain_body(self) {
        // SAFETY: live.
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMLinkOnceODRLinkage) }
    }

    /// Whether its calls are sure to reach the definition in their own program or shared library.
    pub fn binds_locally(self) -> bool {
        // SAFETY: live.
        unsafe { liIsDsoLocal(self.0) }
    }

    /// Whether whatever its name leads to at run time does what this definition does.
    pub fn is_final(self) -> bool {
        use LLVMLinkage::*;
        // SAFETY: live.
        let linkage = unsafe { LLVMGetLinkage(self.0) };
        let is_exact = matches!(linkage, LLVMExternalLinkage | LLVMInternalLinkage | LLVMPrivateLinkage);
        self.blocks().next().is_some()
            && (matches!(linkage, LLVMLinkOnceODRLinkage | LLVMWeakODRLinkage) || is_exact && self.binds_locally())
    }

    /// Whether no pass can have dropped or narrowed a parameter. Those that do first make a function local and fast.
    pub fn keeps_its_parameters(self) -> bool {
        // SAFETY: live.
        unsafe { LLVMGetLinkage(self.0) == LLVMLinkage::LLVMExternalLinkage && LLVMGetFunctionCallConv(self.0) == 0 }
    }

    /// Whether it is an intrinsic of one family of processors.
    pub fn is_target_intrinsic(self) -> bool {
        // SAFETY: live.
        unsafe { liIsTargetIntrinsic(self.0) }
    }

    /// Makes it a declaration. Handles into its body are dead afterwards.
    pub fn delete_body(self) {
        // SAFETY: live.
        unsafe { liDeleteBody(self.0) }
    }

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
    /// Sends its edges to one block to another, which has no phis.
    pub fn divert(self, old: Block, new: Block) {
        self.retarget(old, new);
        while old.phis().any(|phi| phi.incoming().iter().any(|way| way.1 == self)) {
            old.phis().for_each(|phi| phi.remove_incoming(self));
        }
    }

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
        self.terminator().split_before()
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

    /// The instruction after this one in its block.
    pub fn next(self) -> Option<Value> {
        // SAFETY: live, and an instruction.
        Value::some(unsafe { LLVMGetNextInstruction(self.instruction()) })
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

    /// Moves an instruction that is no phi, and all after it, to a new block that the old one jumps to.
    pub fn split_before(self) -> Block {
        assert!(self.opcode().is_some_and(|it| it != Opcode::Phi));
        // SAFETY: live, and such an instruction.
        Block(unsafe { liSplitBefore(self.0) })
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
