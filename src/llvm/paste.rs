//! Builds a routine from its text.

use super::{Block, Builder, Function, Opcode, Value, ffi};
use inkwell::llvm_sys::core::*;

pub struct Pasted {
    pub result: Option<Value>,
    /// The branches to a block that the text lists no later than their own.
    pub back_edges: Vec<Value>,
}

impl Builder {
    /// Inlines the one function that `text` defines, which must refer to no other global, not even an intrinsic.
    pub fn paste(&self, text: &str, arguments: &[Value]) -> Pasted {
        // SAFETY: live, and the text outlives the call.
        let module = unsafe { ffi::liParse(self.function.context(), text.into()) };
        assert!(!module.is_null(), "a routine does not parse");
        // SAFETY: the module was just made.
        let routine = Function(Value::some(unsafe { LLVMGetFirstFunction(module) }).expect("a function").0);
        let blocks: Vec<Block> = routine.blocks().collect();
        assert!(routine.parameters().map(Value::ty).eq(arguments.iter().map(|argument| argument.ty())));
        // SAFETY: live, the types agree, and nothing refers to the module once its blocks have left.
        unsafe {
            routine.parameters().zip(arguments).for_each(|(old, new)| LLVMReplaceAllUsesWith(old.0, new.0));
            // A function without a table of names would not make those of two routines differ.
            if LLVMContextShouldDiscardValueNames(self.function.context()) != 0 {
                let labels = blocks.iter().map(|block| LLVMBasicBlockAsValue(block.0));
                let results = blocks.iter().flat_map(|block| block.instructions()).map(|value| value.0);
                labels.chain(results).for_each(|value| LLVMSetValueName2(value, c"".as_ptr(), 0));
            }
            for block in &blocks {
                LLVMRemoveBasicBlockFromParent(block.0);
                LLVMAppendExistingBasicBlock(self.function.0, block.0);
            }
            LLVMDisposeModule(module);
        }
        self.jump(blocks[0]);
        let (next, mut results, mut back_edges) = (self.new_block(c"interchange.pasted"), Vec::new(), Vec::new());
        for (at, &block) in blocks.iter().enumerate() {
            let end = block.terminator();
            if block.successors().iter().any(|to| blocks[..=at].contains(to)) {
                back_edges.push(end);
            } else if end.opcode() == Some(Opcode::Return) {
                results.extend(end.operands().map(|value| (value, block)));
                // SAFETY: live, and nothing uses a return.
                unsafe { LLVMInstructionEraseFromParent(end.0) };
                self.move_to(block);
                self.jump(next);
            }
        }
        self.move_to(next);
        let result = results.first().map(|(value, _)| self.phi(value.ty(), c""));
        result.inspect(|phi| results.iter().for_each(|&(value, from)| phi.add_incoming(value, from)));
        Pasted { result, back_edges }
    }
}
