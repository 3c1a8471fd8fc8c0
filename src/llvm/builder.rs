//! Makes instructions. Callers keep to LLVM's typing rules, which the `verify` option checks.

use super::{Block, FloatPredicate, Function, IntPredicate, Location, Opcode, Type, Value};
use inkwell::llvm_sys::{LLVMInlineAsmDialect, core::*, prelude::LLVMBuilderRef};
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder {
    pub(super) raw: LLVMBuilderRef,
    pub function: Function,
    variables: RefCell<Vec<Value>>,
}

impl Drop for Builder {
    fn drop(&mut self) {
        // SAFETY: made in `new`, and not used again.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

impl Builder {
    pub fn new(function: Function) -> Self {
        // SAFETY: live.
        Self { raw: unsafe { LLVMCreateBuilderInContext(function.context()) }, function, variables: RefCell::default() }
    }

    /// The variables made so far, for [`Function::promote`].
    pub fn take_variables(&self) -> Vec<Value> {
        self.variables.take()
    }

    /// Takes over variables that have come from another function.
    pub fn add_variables(&self, variables: Vec<Value>) {
        self.variables.borrow_mut().extend(variables);
    }

    pub fn move_to(&self, block: Block) {
        // SAFETY: live.
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block.0) }
    }

    pub fn move_before(&self, instruction: Value) {
        // SAFETY: live, and an instruction.
        unsafe { LLVMPositionBuilderBefore(self.raw, instruction.instruction()) }
    }

    pub fn move_behind_phis(&self, block: Block) {
        self.move_before(block.first_behind_phis());
    }

    pub fn block(&self) -> Block {
        // SAFETY: live.
        Block::some(unsafe { LLVMGetInsertBlock(self.raw) }).expect("a position")
    }

    pub fn new_block(&self, name: &CStr) -> Block {
        self.function.new_block(name)
    }

    pub fn location(&self) -> Option<Location> {
        // SAFETY: live.
        Some(unsafe { LLVMGetCurrentDebugLocation2(self.raw) }).filter(|raw| !raw.is_null()).map(Location)
    }

    pub fn set_location(&self, location: Option<Location>) {
        // SAFETY: live or null, which clears the location.
        unsafe { LLVMSetCurrentDebugLocation2(self.raw, location.map_or(null_mut(), |location| location.0)) }
    }

    /// Builds at the start of the function, where an allocation becomes part of the frame.
    pub fn at_entry<T>(&self, build: impl FnOnce(&Self) -> T) -> T {
        let entry = Self::new(self.function);
        let first =
            self.function.blocks().next().and_then(|block| block.instructions().next()).expect("an entry block");
        // SAFETY: live, and the position is in front of an instruction.
        unsafe { LLVMPositionBuilderBeforeInstrAndDbgRecords(entry.raw, first.0) };
        entry.set_location(None);
        build(&entry)
    }

    /// A local variable that may only be loaded and stored, so that it can become a register.
    pub fn variable(&self, ty: Type) -> Value {
        // SAFETY: live.
        let variable = self.at_entry(|entry| Value(unsafe { LLVMBuildAlloca(entry.raw, ty.0, UNNAMED) }));
        self.variables.borrow_mut().push(variable);
        variable
    }

    /// Takes bytes from the stack here, until the stack is restored or the function returns.
    pub fn stack_bytes(&self, count: Value, alignment: u32) -> Value {
        let byte = self.function.int_type(8);
        // SAFETY: live.
        let buffer = Value(unsafe { LLVMBuildArrayAlloca(self.raw, byte.0, count.0, c"buffer".as_ptr()) });
        buffer.set_alignment(alignment);
        buffer
    }

    /// The same integer or pointer, out of empty inline assembly that no pass can see through. It must fit a register.
    pub fn hidden(&self, number: Value) -> Value {
        const SAME_REGISTER: &str = "=r,0";
        let (ty, constraints) = (number.ty().function(&[number.ty()]), SAME_REGISTER.as_ptr().cast());
        let dialect = LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        // SAFETY: live, and the lengths are those of the texts.
        let code =
            Value(unsafe { LLVMGetInlineAsm(ty.0, UNNAMED, 0, constraints, SAME_REGISTER.len(), 0, 0, dialect, 0) });
        let call = self.call(ty, code, &[number]);
        self.function.mark_pure(call);
        call
    }

    pub fn binary(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        assert!(a.ty() == b.ty(), "operands of {opcode:?} differ in type");
        // SAFETY: live, and the types agree.
        Value(unsafe { LLVMBuildBinOp(self.raw, opcode.into(), a.0, b.0, UNNAMED) })
    }

    /// A sum that is known not to overflow as a signed number.
    pub fn add_no_wrap(&self, a: Value, b: Value) -> Value {
        assert!(a.ty() == b.ty());
        // SAFETY: live, and the types agree.
        Value(unsafe { LLVMBuildNSWAdd(self.raw, a.0, b.0, UNNAMED) })
    }

    pub fn not(&self, value: Value) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildNot(self.raw, value.0, UNNAMED) })
    }

    pub fn negate_float(&self, value: Value) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildFNeg(self.raw, value.0, UNNAMED) })
    }

    pub fn compare(&self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        assert!(a.ty() == b.ty());
        // SAFETY: live, and the types agree.
        Value(unsafe { LLVMBuildICmp(self.raw, predicate.into(), a.0, b.0, UNNAMED) })
    }

    /// Whether a float is no NaN. This raises no flag.
    pub fn is_number(&self, value: Value) -> Value {
        self.compare_floats(FloatPredicate::ORD, value, value)
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        assert!(a.ty() == b.ty() && a.ty().lane().is_float());
        // SAFETY: live, and both are floats of one type.
        Value(unsafe { LLVMBuildFCmp(self.raw, predicate.into(), a.0, b.0, UNNAMED) })
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        assert!(yes.ty() == no.ty());
        // SAFETY: live, and the types agree.
        Value(unsafe { LLVMBuildSelect(self.raw, condition.0, yes.0, no.0, UNNAMED) })
    }

    /// A cast, or the value itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildCast(self.raw, opcode.into(), value.0, ty.0, UNNAMED) })
    }

    /// Truncates or sign-extends an integer.
    pub fn resize(&self, value: Value, ty: Type) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildIntCast2(self.raw, value.0, ty.0, 1, UNNAMED) })
    }

    /// The value itself if it has the type, or else a vector with it in each lane.
    pub fn spread(&self, value: Value, ty: Type) -> Value {
        if value.ty() == ty {
            return value;
        }
        assert!(value.ty() == ty.lane());
        let index = self.function.int_type(32);
        // SAFETY: live, the value has the type of a lane, and every index is that of the first.
        Value(unsafe {
            let first = LLVMBuildInsertElement(self.raw, ty.poison().0, value.0, index.zero().0, UNNAMED);
            LLVMBuildShuffleVector(self.raw, first, ty.poison().0, ty.with_lane(index).zero().0, UNNAMED)
        })
    }

    pub fn freeze(&self, value: Value) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildFreeze(self.raw, value.0, UNNAMED) })
    }

    pub fn field(&self, aggregate: Value, index: u32) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, index, UNNAMED) })
    }

    /// The address `index` elements behind `base`, with no claim that it is in bounds.
    pub fn element(&self, ty: Type, base: Value, mut index: Value) -> Value {
        assert!(base.ty().is_pointer());
        // SAFETY: live, and the array has one element.
        Value(unsafe { LLVMBuildGEP2(self.raw, ty.0, base.0, &mut index.0, 1, UNNAMED) })
    }

    pub fn load(&self, ty: Type, address: Value) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildLoad2(self.raw, ty.0, address.0, UNNAMED) })
    }

    pub fn store(&self, value: Value, address: Value) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildStore(self.raw, value.0, address.0) })
    }

    pub fn load_volatile(&self, ty: Type, address: Value) -> Value {
        let load = self.load(ty, address);
        // SAFETY: live, and a load.
        unsafe { LLVMSetVolatile(load.0, 1) };
        load
    }

    /// A store that stays even where LLVM takes it to change nothing.
    pub fn store_volatile(&self, value: Value, address: Value) {
        // SAFETY: live, and a store.
        unsafe { LLVMSetVolatile(self.store(value, address).0, 1) }
    }

    pub fn phi(&self, ty: Type, name: &CStr) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildPhi(self.raw, ty.0, name.as_ptr()) })
    }

    /// Adds a copy of an instruction with other leading operands.
    pub fn copy(&self, instruction: Value, operands: &[Value]) -> Value {
        assert!(operands.iter().enumerate().all(|(at, operand)| operand.ty() == instruction.operand(at).ty()));
        // SAFETY: live, an instruction, and each operand replaces one of its type.
        unsafe {
            let copy = LLVMInstructionClone(instruction.instruction());
            for (at, operand) in operands.iter().enumerate() {
                LLVMSetOperand(copy, at as u32, operand.0);
            }
            LLVMInsertIntoBuilder(self.raw, copy);
            Value(copy)
        }
    }

    pub fn call(&self, ty: Type, callee: Value, arguments: &[Value]) -> Value {
        let mut raw: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        // SAFETY: live, and the count is the array's.
        Value(unsafe { LLVMBuildCall2(self.raw, ty.0, callee.0, raw.as_mut_ptr(), raw.len() as u32, UNNAMED) })
    }

    /// Calls a function with its own type and calling convention.
    pub fn call_like(&self, callee: Value, arguments: &[Value]) -> Value {
        // SAFETY: live, and only a function is asked for those.
        unsafe {
            assert!(!LLVMIsAFunction(callee.0).is_null());
            let call = self.call(Type(LLVMGlobalGetValueType(callee.0)), callee, arguments);
            LLVMSetInstructionCallConv(call.0, LLVMGetFunctionCallConv(callee.0));
            call
        }
    }

    /// Calls `llvm.<name>`.
    pub fn intrinsic(&self, name: &str, overloads: &[Type], arguments: &[Value]) -> Value {
        let (ty, callee) = self.function.intrinsic(name, overloads);
        self.call(ty, callee, arguments)
    }

    /// The address of a new constant that holds the text.
    pub fn text(&self, text: &str) -> Value {
        let text = CString::new(text.replace('\0', " ")).expect("no zeros");
        // SAFETY: live, and the text ends in a zero.
        Value(unsafe { LLVMBuildGlobalString(self.raw, text.as_ptr(), c"interchange.text".as_ptr()) })
    }

    pub fn jump(&self, target: Block) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildBr(self.raw, target.0) })
    }

    pub fn branch(&self, condition: Value, yes: Block, no: Block) -> Value {
        // SAFETY: live.
        Value(unsafe { LLVMBuildCondBr(self.raw, condition.0, yes.0, no.0) })
    }

    pub fn return_value(&self, value: Value) {
        // SAFETY: live.
        unsafe { LLVMBuildRet(self.raw, value.0) };
    }

    pub fn unreachable(&self) {
        // SAFETY: live.
        unsafe { LLVMBuildUnreachable(self.raw) };
    }
}
