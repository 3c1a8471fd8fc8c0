//! Memory from the C library, for what is too large for the stack.

use super::flow::require;
use super::promises;
use crate::llvm::{Block, Builder, Function, IntPredicate, Type, Value};

/// The odds that memory can be had.
pub const ODDS: i64 = 100;
/// No request reaches this, so that its size fits every target's `size_t`.
const MOST_BYTES: i64 = 1 << 31;

/// A part of the target's name, and what that system calls the function that gives the address of `errno`.
const SYSTEMS: [(&str, &str); 6] = [
    ("android", "__errno"),
    ("linux", "__errno_location"),
    ("freebsd", "__error"),
    ("netbsd", "__errno"),
    ("openbsd", "__errno"),
    ("apple", "__error"),
];

/// A module that defines one of these is the allocator, and a call of `malloc` could enter it twice.
const ALLOCATOR: [&str; 7] = ["malloc", "free", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign"];

pub const FREESTANDING: &str = "no-builtins";

/// The attributes of freestanding code, and of code that may interrupt `malloc`.
const WITHOUT_LIBRARY: [&str; 5] = [FREESTANDING, "no-builtin-malloc", "no-builtin-free", "interrupt", "signal"];

type Callee = (Type, Value);

#[derive(Clone, Copy)]
pub struct Heap {
    malloc: Callee,
    free: Callee,
    errno: Callee,
}

/// The names and types of `malloc`, `free` and the function behind `errno`, if the function may call them.
fn library(function: Function) -> Option<[(&'static str, Type); 3]> {
    let (triple, pointer) = (function.triple(), function.pointer_type());
    let (_, errno) = SYSTEMS.into_iter().find(|(system, _)| triple.contains(system))?;
    let library = [
        ("malloc", pointer.function(&[function.int_type(function.pointer_bits())])),
        ("free", function.void_type().function(&[pointer])),
        (errno, pointer.function(&[])),
    ];
    let is_barred = function.preserves_vectors()
        || WITHOUT_LIBRARY.iter().any(|attribute| function.has_attribute(attribute))
        || ALLOCATOR.iter().any(|name| function.defines_global(name));
    let fits = |&(name, ty): &(&str, Type)| function.sibling(name).is_none_or(|known| known.is_declared_as(ty));
    (!is_barred && library.iter().all(fits)).then_some(library)
}

/// Whether code in the function may use the heap. It changes nothing.
pub fn is_available(function: Function) -> bool {
    library(function).is_some()
}

impl Heap {
    /// Declares what is needed in a way that cannot break the link.
    pub fn of(function: Function) -> Option<Self> {
        let [malloc, free, errno] = library(function)?.map(|(name, ty)| {
            let callee = function.sibling(name).unwrap_or_else(|| {
                let new = function.declare(name, ty);
                if !function.triple().contains("apple") {
                    new.make_weak();
                }
                new
            });
            (ty, callee.as_value())
        });
        Some(Self { malloc, free, errno })
    }

    /// Calls `malloc`, which may give null.
    pub fn allocate(self, builder: &Builder, bytes: Value, failure: Block) -> Value {
        let function = builder.function;
        promises::withdraw(function);
        for (_, callee) in [self.malloc, self.free, self.errno] {
            require(builder, builder.compare(IntPredicate::NE, callee, function.pointer_type().zero()), failure, ODDS);
        }
        require(builder, builder.compare(IntPredicate::ULT, bytes, bytes.ty().int(MOST_BYTES)), failure, ODDS);
        let size = builder.resize(bytes, function.int_type(function.pointer_bits()));
        let memory = self.keeping_errno(builder, self.malloc, size);
        function.mark_fresh_result(memory);
        memory
    }

    pub fn free(self, builder: &Builder, memory: Value) {
        self.keeping_errno(builder, self.free, memory);
    }

    fn keeping_errno(self, builder: &Builder, (ty, callee): Callee, argument: Value) -> Value {
        let errno = builder.call(self.errno.0, self.errno.1, &[]);
        let code = builder.load(builder.function.int_type(32), errno);
        let result = builder.call(ty, callee, &[argument]);
        builder.store_volatile(code, errno);
        result
    }
}
