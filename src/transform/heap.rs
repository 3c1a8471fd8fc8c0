//! Memory from the C library, for the test of long tables of rows.

use super::flow::require;
use crate::llvm::{Block, Builder, Function, IntPredicate, Type, Value};

const ODDS: i64 = 100;

/// A part of the target's name, and what that system calls the function that gives the address of `errno`.
const SYSTEMS: [(&str, &str); 6] = [
    ("android", "__errno"),
    ("linux", "__errno_location"),
    ("freebsd", "__error"),
    ("netbsd", "__errno"),
    ("openbsd", "__errno"),
    ("apple", "__error"),
];

type Callee = (Type, Value);

#[derive(Clone, Copy)]
pub struct Heap {
    malloc: Callee,
    free: Callee,
    errno: Callee,
}

impl Heap {
    /// There is one only on systems where using it cannot break the link.
    pub fn of(function: Function) -> Option<Self> {
        let (triple, pointer) = (function.triple(), function.pointer_type());
        let (system, errno) = SYSTEMS.into_iter().find(|(system, _)| triple.contains(system))?;
        let find = |name: &str, ty: Type| match function.sibling(name) {
            Some(known) => known.is_declared_as(ty).then_some((ty, known.as_value())),
            None => {
                let new = function.declare(name, ty);
                if system != "apple" {
                    new.make_weak();
                }
                Some((ty, new.as_value()))
            }
        };
        Some(Self {
            malloc: find("malloc", pointer.function(&[function.int_type(function.pointer_bits())]))?,
            free: find("free", function.void_type().function(&[pointer]))?,
            errno: find(errno, pointer.function(&[]))?,
        })
    }

    /// Calls `malloc`, and leaves `errno` as it was.
    pub fn allocate(self, builder: &Builder, bytes: Value, failure: Block) -> Value {
        let function = builder.function;
        for (_, callee) in [self.malloc, self.free, self.errno] {
            require(builder, builder.compare(IntPredicate::NE, callee, function.pointer_type().zero()), failure, ODDS);
        }
        require(builder, builder.compare(IntPredicate::ULT, bytes, bytes.ty().int(1 << 31)), failure, ODDS);
        let errno = builder.call(self.errno.0, self.errno.1, &[]);
        let code = builder.load(function.int_type(32), errno);
        let size = builder.resize(bytes, function.int_type(function.pointer_bits()));
        let memory = builder.call(self.malloc.0, self.malloc.1, &[size]);
        builder.store_volatile(code, errno);
        memory
    }

    pub fn free(self, builder: &Builder, memory: Value) {
        builder.call(self.free.0, self.free.1, &[memory]);
    }
}
