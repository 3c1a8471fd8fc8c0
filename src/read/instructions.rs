//! The instructions that may be reordered. Whatever is not listed here is an obstacle.

use super::contraction::may_fuse;
use super::reader::{Reader, Spot};
use super::sym::Sym;
use crate::llvm::{Opcode, Value};
use crate::model::{Access, Action, Effect, Place, Poly, Reason, Refusal};

/// A fill or copy of up to this many bytes is one access, and a longer one is a row of bytes.
const SHORT_COPY: i128 = 64;
/// Intrinsics that need no operand to give the same in every function of a thread.
const OF_THE_THREAD: [&str; 2] = ["threadlocal.address", "vscale"];

pub enum Kind {
    /// A hint, which the copy does without.
    Ignored,
    Lifetime {
        starts: bool,
    },
    Load,
    Store,
    Bulk {
        copies: bool,
    },
    Compute,
    /// A call that touches no memory but `errno`.
    Maths,
    Call,
    Unsupported,
}

impl Kind {
    pub fn has_effect(&self) -> bool {
        matches!(self, Self::Store | Self::Bulk { .. } | Self::Maths | Self::Call)
    }
}

pub fn classify(instruction: Value) -> Kind {
    use Opcode::*;
    if instruction.is_atomic_or_volatile() {
        return Kind::Unsupported;
    }
    let storable = instruction.ty().is_storable();
    match instruction.opcode() {
        Some(Load) if storable && instruction.operand(0).ty().is_pointer() => Kind::Load,
        Some(Store) if instruction.operand(0).ty().is_storable() && instruction.operand(1).ty().is_pointer() => {
            Kind::Store
        }
        Some(Call) => classify_call(instruction),
        Some(Invoke) => Kind::Call,
        Some(
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | FNeg | FAdd | FSub
            | FMul | FDiv | FRem | ICmp | FCmp | Select | Freeze | GetElementPtr | Trunc | ZExt | SExt | FPTrunc
            | FPExt | FPToUI | FPToSI | UIToFP | SIToFP | PtrToInt | IntToPtr | BitCast | ExtractValue | InsertValue
            | ExtractElement | InsertElement | ShuffleVector,
        ) if storable => Kind::Compute,
        _ => Kind::Unsupported,
    }
}

/// Whether no copy can hold the instruction.
pub fn is_obstacle(instruction: Value) -> bool {
    !matches!(instruction.opcode(), Some(Opcode::Phi | Opcode::Br | Opcode::Switch))
        && matches!(classify(instruction), Kind::Call | Kind::Unsupported)
}

fn classify_call(call: Value) -> Kind {
    let facts = call.call_facts();
    let in_memory = |count: usize| call.operands().take(count).all(|pointer| pointer.ty().is_pointer());
    match call.intrinsic() {
        Some("assume" | "experimental.noalias.scope.decl" | "donothing" | "prefetch") => Kind::Ignored,
        Some(name) if name.starts_with("dbg.") => Kind::Ignored,
        Some("lifetime.start") => Kind::Lifetime { starts: true },
        Some("lifetime.end") => Kind::Lifetime { starts: false },
        _ if !facts.movable => Kind::Call,
        Some(name) if asks_about_function(call, name) => Kind::Call,
        Some("memset" | "memset.inline") if in_memory(1) => Kind::Bulk { copies: false },
        Some("memcpy" | "memcpy.inline" | "memmove") if in_memory(2) => Kind::Bulk { copies: true },
        _ if !facts.always_returns
            || !call.ty().is_storable()
            || !call.operands().all(|operand| operand.ty().is_storable()) =>
        {
            Kind::Call
        }
        _ if facts.no_memory => Kind::Compute,
        _ if facts.only_errno => Kind::Maths,
        _ => Kind::Call,
    }
}

/// Whether an intrinsic gives something like the return address. A copy may end up in another function.
fn asks_about_function(call: Value, name: &str) -> bool {
    !OF_THE_THREAD.contains(&name) && call.operands().all(Value::is_constant) && call.call_facts().no_memory
}

/// Whether an instruction starts or ends the life of some memory, and does nothing else.
pub fn is_upkeep(call: Value) -> bool {
    matches!(call.opcode(), Some(Opcode::Call | Opcode::Alloca))
        && (call.allocates().is_some()
            || matches!(call.intrinsic(), Some("stacksave" | "stackrestore"))
            || call.frees()
            || matches!(classify(call), Kind::Lifetime { .. })
            || is_allocator_mark(call))
}

/// A call that does nothing, by which Rust makes sure that an allocator is linked.
pub fn is_allocator_mark(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name().contains("__rust_no_alloc_shim_is_unstable"))
}

/// Whether an instruction is fast, and gives the same bits wherever it is put.
pub fn is_cheap(instruction: Value) -> bool {
    use Opcode::{Call, FDiv, FMul, FRem, SDiv, SRem, UDiv, URem};
    let is_slow = matches!(instruction.opcode(), Some(Call | FDiv | FRem | UDiv | SDiv | URem | SRem));
    // A product that moves next to a sum could be fused with it, which changes the bits.
    let fuses =
        if instruction.opcode() == Some(FMul) { may_fuse(instruction) } else { instruction.allows_contraction() };
    !is_slow && !fuses
}

impl Reader<'_> {
    /// Adds an instruction's statement.
    pub(super) fn read_instruction(&mut self, instruction: Value, spot: &Spot) {
        let takes_numbers = || {
            let mut arguments = instruction.operands().take(instruction.operand_count() - 1);
            instruction.ty().is_storable() && arguments.all(|argument| !argument.ty().is_pointer())
        };
        let effect = match classify(instruction) {
            Kind::Maths | Kind::Call if self.guesses.pure_calls && takes_numbers() => Effect::Pinned,
            Kind::Ignored => return,
            _ if self.guesses.no_upkeep && is_upkeep(instruction) => return,
            Kind::Lifetime { starts } => {
                self.lifetimes.push((
                    instruction.operand(instruction.operand_count() - 2),
                    starts,
                    spot.predicate.clone(),
                ));
                return;
            }
            Kind::Load => {
                if let Some(length) = self.counted(instruction) {
                    return self.define_counter(instruction, length, spot);
                }
                let access = self.access(instruction, instruction.operand(0), self.size_of(instruction), false, spot);
                self.define(instruction, spot, Action::Load(Place::Memory(access)));
                return;
            }
            Kind::Store => {
                let (stored, value) = (instruction.operand(0), self.id(instruction));
                let access = self.access(instruction, instruction.operand(1), self.size_of(stored), true, spot);
                if self.hold_back(instruction, &access, spot) {
                    return;
                }
                let action = Action::Store(Place::Memory(access), self.id(stored));
                self.push(value, stored, instruction, spot, action);
                return;
            }
            Kind::Bulk { copies } => {
                let size = self.exact(instruction.operand(2), false);
                let pointers = instruction.operands().take(1 + usize::from(copies)).enumerate();
                Effect::Touches(
                    pointers
                        .map(|(at, pointer)| self.access(instruction, pointer, size.clone(), at == 0, spot))
                        .collect(),
                )
            }
            Kind::Maths => Effect::Errno(
                instruction
                    .callee()
                    .filter(|_| self.host.is_library_call(instruction))
                    .and_then(|callee| super::errno::code(&callee.name())),
            ),
            Kind::Compute if self.is_frozen_index(instruction) => {
                let sym = self.sym(instruction);
                self.define_counter(instruction, sym, spot);
                return;
            }
            // Two copies of a `freeze` could differ.
            Kind::Compute if instruction.is_speculatable() && instruction.opcode() != Some(Opcode::Freeze) => {
                Effect::None { cheap: is_cheap(instruction), may_fuse: may_fuse(instruction) }
            }
            Kind::Compute => Effect::Pinned,
            kind @ (Kind::Call | Kind::Unsupported) => {
                self.refuse_if(
                    true,
                    if matches!(kind, Kind::Call) { Refusal::Call } else { Refusal::Instruction },
                    instruction,
                );
                Effect::Errno(None)
            }
        };
        self.refuse_if(super::may_call_vector_library(instruction, self.host), Refusal::VectorLibrary, instruction);
        self.refuse_if(super::folding::may_fold(instruction, self.host), Refusal::Folded, instruction);
        self.bring_product(instruction);
        self.restore_branch(instruction, spot);
        let operands = instruction.operands().map(|operand| self.id(operand)).collect();
        self.define(instruction, spot, Action::Compute(operands, effect));
    }

    fn is_frozen_index(&mut self, instruction: Value) -> bool {
        let computed =
            instruction.opcode() == Some(Opcode::Freeze) && instruction.operand(0).opcode() != Some(Opcode::Load);
        let number = if computed { self.sym(instruction).number() } else { Poly::LOST };
        !number.is_lost() && !self.nest.symbols.has_data(&number)
    }

    fn size_of(&self, value: Value) -> Sym {
        Sym::of(i128::from(self.host.function.store_size(value.ty())))
    }

    fn access(&mut self, instruction: Value, pointer: Value, size: Sym, write: bool, spot: &Spot) -> Access {
        let sym = self.sym(pointer);
        let mut address = sym.address().expect("a pointer has a base");
        self.refuse_if(size.poly.is_zero(), Refusal::Instruction, instruction);
        let whole = if instruction.opcode() == Some(Opcode::Call) { SHORT_COPY } else { u32::MAX.into() };
        let bytes = size.poly.as_constant().filter(|bytes| (1..=whole).contains(bytes)).unwrap_or_else(|| {
            address.offset = &address.offset + self.data(instruction, Poly::ZERO, &size.poly - 1, Some(Poly::ZERO));
            1
        });
        let (source, assumed) = (self.id(instruction), Sym::from_parts(Poly::ZERO, &[&sym, &size]).assumed);
        self.assume(&assumed, spot, Reason::IndexWrap, instruction, Some(source));
        self.nest.positions.insert(source, self.position);
        Access { address, bytes: bytes as u32, write, update: self.update(instruction), if_changed: false, source }
    }
}
