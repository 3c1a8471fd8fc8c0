//! The declarations of `shim/shim.cpp`, in its order.

use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMContextRef, LLVMMetadataRef, LLVMModuleRef, LLVMValueRef};
use std::ffi::{c_int, c_uint, c_void};

/// A C++ object that only the shim looks into.
pub type Opaque = *mut c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    pub data: *const u8,
    pub size: usize,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }
}

#[repr(C)]
pub struct Callbacks {
    pub create: extern "C" fn(Text, bool, bool) -> Opaque,
    pub destroy: extern "C" fn(Opaque),
    pub run: extern "C" fn(Opaque, LLVMValueRef, Opaque) -> bool,
    pub run_on_module: extern "C" fn(Opaque, LLVMModuleRef) -> bool,
}

/// The passes for LLVM's standard pipelines, by the place at which they run.
#[repr(C)]
pub struct Standard {
    pub before_thin_link: Text,
    pub after_importing: Text,
    pub before_inlining: Text,
    pub after_inlining: Text,
    pub before_vectorizing: Text,
    pub last_on_module: Text,
}

#[repr(C)]
pub struct RemarkArgument {
    pub key: Text,
    pub text: Text,
    pub location: LLVMMetadataRef,
}

#[repr(C)]
pub struct Remark {
    pub passed: bool,
    pub name: Text,
    pub message: Text,
    pub location: LLVMMetadataRef,
    pub block: LLVMBasicBlockRef,
    pub extra: *const RemarkArgument,
    pub extra_count: usize,
}

/// What a call's attributes promise.
#[repr(C)]
pub struct CallFacts {
    pub no_memory: bool,
    /// It reads no memory and writes `errno` at most.
    pub only_errno: bool,
    /// It neither unwinds nor runs for ever.
    pub always_returns: bool,
    /// It may be copied and put under other control flow.
    pub movable: bool,
}

/// What the target reports of itself; zero where it does not know.
#[repr(C)]
pub struct TargetFacts {
    pub line_bytes: u32,
    pub l1_bytes: u32,
    pub l2_bytes: u32,
    pub vector_bits: u32,
}

unsafe extern "C" {
    pub fn liRegister(builder: Opaque, callbacks: Callbacks, standard: Standard);

    pub fn liLoopInfo(function: LLVMValueRef, analyses: Opaque) -> Opaque;
    pub fn liDominators(function: LLVMValueRef, analyses: Opaque) -> Opaque;
    pub fn liRecompute(function: LLVMValueRef, tree: Opaque, loops: Opaque);
    pub fn liTopLoops(loops: Opaque, count: &mut usize) -> *const Opaque;
    pub fn liSubLoops(of: Opaque, count: &mut usize) -> *const Opaque;
    pub fn liLoopBlocks(of: Opaque, count: &mut usize) -> *const LLVMBasicBlockRef;
    pub fn liLoopOf(loops: Opaque, block: LLVMBasicBlockRef) -> Opaque;
    pub fn liLoopParent(of: Opaque) -> Opaque;
    pub fn liLoopContains(of: Opaque, block: LLVMBasicBlockRef) -> bool;
    pub fn liLoopPreheader(of: Opaque) -> LLVMBasicBlockRef;
    pub fn liLoopLatch(of: Opaque) -> LLVMBasicBlockRef;
    pub fn liLoopHasDedicatedExits(of: Opaque) -> bool;
    pub fn liSimplifyLoop(of: Opaque, tree: Opaque, loops: Opaque) -> bool;
    pub fn liFormLcssa(of: Opaque, tree: Opaque, loops: Opaque) -> bool;
    pub fn liDominates(tree: Opaque, a: LLVMBasicBlockRef, b: LLVMBasicBlockRef) -> bool;
    pub fn liImmediateDominator(tree: Opaque, block: LLVMBasicBlockRef) -> LLVMBasicBlockRef;

    pub fn liDistinctObjects(function: LLVMValueRef, analyses: Opaque, a: LLVMValueRef, b: LLVMValueRef) -> bool;
    pub fn liMayWriteAt(
        function: LLVMValueRef,
        analyses: Opaque,
        call: LLVMValueRef,
        access: LLVMValueRef,
        tag: LLVMMetadataRef,
    ) -> bool;
    pub fn liMayWriteObject(
        function: LLVMValueRef,
        analyses: Opaque,
        writer: LLVMValueRef,
        pointer: LLVMValueRef,
        tag: LLVMMetadataRef,
    ) -> bool;
    pub fn liIsLibraryCall(function: LLVMValueRef, analyses: Opaque, call: LLVMValueRef) -> bool;
    pub fn liIsColdBlock(function: LLVMValueRef, analyses: Opaque, block: LLVMBasicBlockRef) -> bool;
    pub fn liMostTrips(function: LLVMValueRef, analyses: Opaque, natural: Opaque) -> u32;
    pub fn liDereferenceableBytes(function: LLVMValueRef, pointer: LLVMValueRef) -> u64;
    pub fn liSignedRange(function: LLVMValueRef, integer: LLVMValueRef, low: &mut i64, high: &mut i64);
    pub fn liGepOffset(
        function: LLVMValueRef,
        gep: LLVMValueRef,
        constant: &mut i64,
        indices: *mut LLVMValueRef,
        scales: *mut i64,
        capacity: c_int,
    ) -> c_int;
    pub fn liSwitchCase(switch: LLVMValueRef, case: c_uint) -> LLVMValueRef;
    pub fn liIsNeverPoison(value: LLVMValueRef) -> bool;
    pub fn liIsSpeculatable(instruction: LLVMValueRef) -> bool;
    pub fn liIsAtomicOrVolatile(instruction: LLVMValueRef) -> bool;
    pub fn liIntrinsicName(id: c_uint) -> Text;
    pub fn liCallFacts(call: LLVMValueRef) -> CallFacts;
    pub fn liTargetFacts(function: LLVMValueRef, analyses: Opaque) -> TargetFacts;

    pub fn liParse(context: LLVMContextRef, text: Text) -> LLVMModuleRef;
    pub fn liKeepOnlyMetadata(instruction: LLVMValueRef, kinds: *const c_uint, count: usize);
    pub fn liDropPromises(instruction: LLVMValueRef);
    pub fn liDistinctNode(
        context: LLVMContextRef,
        operands: *const LLVMMetadataRef,
        count: usize,
        self_first: bool,
    ) -> LLVMMetadataRef;
    pub fn liNodeOperands(node: LLVMMetadataRef, count: &mut usize) -> *const LLVMMetadataRef;
    pub fn liIsLocation(node: LLVMMetadataRef) -> bool;
    pub fn liSymbolAt(location: LLVMMetadataRef) -> Text;
    pub fn liRenamePredecessor(block: LLVMBasicBlockRef, old: LLVMBasicBlockRef, new: LLVMBasicBlockRef);
    pub fn liRemoveUnreachableBlocks(function: LLVMValueRef);
    pub fn liPromoteToRegisters(function: LLVMValueRef, variables: *const LLVMValueRef, count: usize);

    pub fn liRemarksWanted(function: LLVMValueRef) -> bool;
    pub fn liEmitRemark(function: LLVMValueRef, analyses: Opaque, remark: &Remark);
    pub fn liReportError(function: LLVMValueRef, message: Text);
}
