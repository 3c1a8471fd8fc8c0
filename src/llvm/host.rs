//! One function together with the analyses and the remark stream of the compiler that runs the pass.

use super::{Block, Function, Location, Node, Opcode, Value, copied, ffi};
use std::cell::RefCell;
use std::ptr::null_mut;

/// A natural loop. It describes the function as it was before the first transform.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop(ffi::Opaque);

impl Loop {
    fn some(raw: ffi::Opaque) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    /// The blocks, those of inner loops included; the header comes first.
    pub fn blocks(self) -> Vec<Block> {
        let mut count = 0;
        // SAFETY: live, and the shim reports the count.
        unsafe { copied(ffi::liLoopBlocks(self.0, &mut count), count) }.into_iter().map(Block).collect()
    }

    pub fn header(self) -> Block {
        // SAFETY: live, and a loop has at least one block.
        Block(unsafe { *ffi::liLoopBlocks(self.0, &mut 0) })
    }

    pub fn children(self) -> Vec<Loop> {
        let mut count = 0;
        // SAFETY: live, and the shim reports the count.
        unsafe { copied(ffi::liSubLoops(self.0, &mut count), count) }.into_iter().map(Self).collect()
    }

    pub fn parent(self) -> Option<Loop> {
        // SAFETY: live.
        Self::some(unsafe { ffi::liLoopParent(self.0) })
    }

    pub fn contains(self, block: Block) -> bool {
        // SAFETY: live.
        unsafe { ffi::liLoopContains(self.0, block.0) }
    }

    pub fn defines(self, value: Value) -> bool {
        value.block().is_some_and(|block| self.contains(block))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.blocks().into_iter().flat_map(Block::instructions)
    }

    pub fn preheader(self) -> Option<Block> {
        // SAFETY: live.
        Block::some(unsafe { ffi::liLoopPreheader(self.0) })
    }

    pub fn latch(self) -> Option<Block> {
        // SAFETY: live.
        Block::some(unsafe { ffi::liLoopLatch(self.0) })
    }

    pub fn has_dedicated_exits(self) -> bool {
        // SAFETY: live.
        unsafe { ffi::liLoopHasDedicatedExits(self.0) }
    }

    /// The edges that leave the loop.
    pub fn exits(self) -> Vec<(Block, Block)> {
        let edges = self.blocks().into_iter().flat_map(|from| from.successors().into_iter().map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(to)).collect()
    }

    /// This loop and all inside it, each before its children.
    pub fn tree(self) -> Vec<Loop> {
        std::iter::once(self).chain(self.children().into_iter().flat_map(Self::tree)).collect()
    }

    /// The branches back to the header, which hold the loop's properties.
    pub fn back_edges(self) -> impl Iterator<Item = Value> {
        self.header().predecessors().filter(move |&block| self.contains(block)).map(Block::terminator)
    }

    /// The loop's pragmas and source locations.
    pub fn properties(self, function: Function) -> Vec<Node> {
        let id = self.back_edges().find_map(|branch| function.metadata(branch, "llvm.loop"));
        id.map_or_else(Vec::new, |id| id.operands().into_iter().skip(1).collect())
    }
}

/// A message for the user, under the pass name `loop-interchange`.
#[derive(Clone)]
pub struct Remark {
    pub passed: bool,
    pub name: &'static str,
    pub message: String,
    pub location: Option<Location>,
    pub block: Block,
    /// Keys, values and places that only optimisation records show.
    pub extra: Vec<(&'static str, String, Option<Location>)>,
}

pub struct Host {
    pub function: Function,
    pub(super) analyses: ffi::Opaque,
    loops: ffi::Opaque,
    dominators: ffi::Opaque,
    kept: RefCell<Option<Vec<Remark>>>,
}

impl Host {
    pub(super) fn new(function: Function, analyses: ffi::Opaque) -> Self {
        // SAFETY: both come from the pass manager, which keeps results until the pass returns.
        let (loops, dominators) =
            unsafe { (ffi::liLoopInfo(function.0, analyses), ffi::liDominators(function.0, analyses)) };
        Self { function, analyses, loops, dominators, kept: RefCell::default() }
    }

    /// Finds the loops and dominators anew after a transform. Earlier [`Loop`]s are dead afterwards.
    pub fn recompute(&self) {
        // SAFETY: live.
        unsafe { ffi::liRecompute(self.function.0, self.dominators, self.loops) }
    }

    pub fn top_loops(&self) -> Vec<Loop> {
        let mut count = 0;
        // SAFETY: live, and the shim reports the count.
        let loops = unsafe { copied(ffi::liTopLoops(self.loops, &mut count), count) };
        loops.into_iter().rev().map(Loop).collect()
    }

    /// The innermost loop around a block.
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        // SAFETY: live.
        Loop::some(unsafe { ffi::liLoopOf(self.loops, block.0) })
    }

    /// Gives a loop tree preheaders, single latches and dedicated exits where it can. This may split the root in two.
    pub fn simplify(&self, root: Loop) -> bool {
        // SAFETY: live; LLVM keeps both analyses up to date.
        unsafe { ffi::liSimplifyLoop(root.0, self.dominators, self.loops) }
    }

    pub fn form_lcssa(&self, root: Loop) -> bool {
        // SAFETY: live; the control flow does not change.
        unsafe { ffi::liFormLcssa(root.0, self.dominators, self.loops) }
    }

    pub fn dominates(&self, a: Block, b: Block) -> bool {
        // SAFETY: live.
        unsafe { ffi::liDominates(self.dominators, a.0, b.0) }
    }

    /// The blocks that every path to `block` passes, nearest first.
    pub fn dominators(&self, block: Block) -> impl Iterator<Item = Block> {
        // SAFETY: live.
        let above = |block: &Block| Block::some(unsafe { ffi::liImmediateDominator(self.dominators, block.0) });
        std::iter::successors(above(&block), above)
    }

    /// Whether no offset from one pointer reaches memory that an offset from the other does.
    pub fn distinct_objects(&self, a: Value, b: Value) -> bool {
        // SAFETY: live, and both are pointers.
        a.ty().is_pointer()
            && b.ty().is_pointer()
            && unsafe { ffi::liDistinctObjects(self.function.0, self.analyses, a.0, b.0) }
    }

    /// The answer rests on no metadata that holds within one call alone.
    pub fn may_write_at(&self, call: Value, access: Value) -> bool {
        let tag = self.function.lasting_tag(access).map_or(std::ptr::null_mut(), |tag| tag.0);
        // SAFETY: live, both are instructions, and the tag may be null.
        unsafe { ffi::liMayWriteAt(self.function.0, self.analyses, call.instruction(), access.instruction(), tag) }
    }

    /// The same for any part of the object that a pointer leads into, as far as it has the type of the access.
    pub fn may_write_object(&self, writer: Value, pointer: Value, access: Value) -> bool {
        let tag = self.function.lasting_tag(access).map_or(std::ptr::null_mut(), |tag| tag.0);
        // SAFETY: live, an instruction, and the tag may be null.
        unsafe { ffi::liMayWriteObject(self.function.0, self.analyses, writer.instruction(), pointer.0, tag) }
    }

    /// Whether a call goes to a function of the C library that means what the standard says.
    pub fn is_library_call(&self, call: Value) -> bool {
        // SAFETY: live, and a call.
        call.opcode() == Some(Opcode::Call) && unsafe { ffi::liIsLibraryCall(self.function.0, self.analyses, call.0) }
    }

    /// Whether the counts of an instrumented run show that a block takes next to no time.
    pub fn is_cold(&self, block: Block) -> bool {
        // SAFETY: live.
        unsafe { ffi::liIsColdBlock(self.function.0, self.analyses, block.0) }
    }

    /// How many iterations scalar evolution allows a loop at most.
    pub fn most_trips(&self, natural: Loop) -> Option<u32> {
        // SAFETY: live, and a loop of this function.
        Some(unsafe { ffi::liMostTrips(self.function.0, self.analyses, natural.0) }).filter(|&trips| trips > 0)
    }

    /// How many bytes behind a pointer can be read anywhere in the function.
    pub fn dereferenceable_bytes(&self, pointer: Value) -> u64 {
        assert!(pointer.ty().is_pointer());
        // SAFETY: live, and a pointer.
        unsafe { ffi::liDereferenceableBytes(self.function.0, pointer.0) }
    }

    /// The least and greatest value of an integer that is not poison, read as signed.
    pub fn signed_range(&self, integer: Value) -> (i64, i64) {
        assert!(integer.ty().int_bits().is_some_and(|bits| bits <= 64));
        let (mut low, mut high) = (0, 0);
        // SAFETY: live, and an integer that fits.
        unsafe { ffi::liSignedRange(self.function.0, integer.0, &mut low, &mut high) };
        (low, high)
    }

    /// The bytes that a `getelementptr` adds: a constant, and indices with their scales.
    pub fn gep_offset(&self, gep: Value) -> Option<(i64, Vec<(Value, i64)>)> {
        const CAPACITY: usize = 16;
        assert!(gep.is_gep() && gep.ty().is_pointer());
        let (mut constant, mut indices, mut scales) = (0, [null_mut(); CAPACITY], [0; CAPACITY]);
        // SAFETY: live, a `getelementptr`, and the shim writes no more than the capacity.
        let count = unsafe {
            ffi::liGepOffset(
                self.function.0,
                gep.0,
                &mut constant,
                indices.as_mut_ptr(),
                scales.as_mut_ptr(),
                CAPACITY as i32,
            )
        };
        Some((constant, indices.into_iter().map(Value).zip(scales).take(count.try_into().ok()?).collect()))
    }

    pub fn target(&self) -> ffi::TargetFacts {
        // SAFETY: live.
        unsafe { ffi::liTargetFacts(self.function.0, self.analyses) }
    }

    pub fn remarks_wanted(&self) -> bool {
        super::records::wanted() || self.takes_remarks() || self.kept.borrow().is_some()
    }

    /// Makes remarks wanted, and keeps those that follow for [`Self::take_kept_remarks`].
    pub fn keep_remarks(&self) {
        self.kept.replace(Some(Vec::new()));
    }

    pub fn take_kept_remarks(&self) -> Vec<Remark> {
        self.kept.take().unwrap_or_default()
    }

    fn takes_remarks(&self) -> bool {
        // SAFETY: live.
        unsafe { ffi::liRemarksWanted(self.function.0) }
    }

    /// Keeps a remark, if remarks are kept, and shows it to nobody else.
    pub fn keep(&self, remark: &Remark) {
        if let Some(kept) = &mut *self.kept.borrow_mut() {
            kept.push(remark.clone());
        }
    }

    pub fn emit(&self, remark: &Remark) {
        self.keep(remark);
        super::records::append(&self.function.name(), remark);
        if !self.takes_remarks() {
            return super::records::print_for_rustc(remark);
        }
        let raw = |location: Option<Location>| location.map_or(null_mut(), |location| location.0);
        let argument = |(key, text, location): &(&str, String, _)| ffi::RemarkArgument {
            key: (*key).into(),
            text: text.as_str().into(),
            location: raw(*location),
        };
        let extra: Vec<_> = remark.extra.iter().map(argument).collect();
        let remark = ffi::Remark {
            passed: remark.passed,
            name: remark.name.into(),
            message: remark.message.as_str().into(),
            location: raw(remark.location),
            block: remark.block.0,
            extra: extra.as_ptr(),
            extra_count: extra.len(),
        };
        // SAFETY: live, and the texts outlive the call.
        unsafe { ffi::liEmitRemark(self.function.0, self.analyses, &remark) }
    }
}
