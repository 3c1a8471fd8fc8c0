//! Which pointers are made from which. Alias analysis loses track of a vector's in phis and integers.

use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::model::{extend_unique, reached};
use rustc_hash::FxHashSet as HashSet;

/// How many values may be made from one pointer.
const MOST_POINTERS: usize = 128;
/// No memory lies below this address.
const FIRST_PAGE: i64 = 4096;

/// The pointers that another is made from in a loop, by offsets and choices.
pub fn bases_of(pointer: Value, natural: Loop) -> Option<Vec<Value>> {
    let (mut seen, mut next, mut bases) = (vec![pointer], 0, Vec::new());
    while let Some(&value) = seen.get(next).filter(|_| next < MOST_POINTERS) {
        match value.opcode() {
            Some(Opcode::GetElementPtr) => extend_unique(&mut seen, [value.operand(0)]),
            Some(Opcode::Phi) if natural.defines(value) => extend_unique(&mut seen, value.operands()),
            Some(Opcode::Select) if natural.defines(value) || is_within_one(value) => {
                extend_unique(&mut seen, value.operands().skip(1))
            }
            _ => bases.push(value),
        }
        next += 1;
    }
    (next == seen.len()).then_some(bases)
}

/// The pointer that another lies a constant number of bytes behind.
pub fn in_object(pointer: Value, host: &Host) -> (Value, i64) {
    let step = pointer.is_gep().then(|| host.gep_offset(pointer)).flatten().filter(|(_, indices)| indices.is_empty());
    step.map_or((pointer, 0), |(offset, _)| {
        let (base, further) = in_object(pointer.operand(0), host);
        (base, further.wrapping_add(offset))
    })
}

/// Whether a choice is between two offsets from one pointer.
fn is_within_one(select: Value) -> bool {
    let root = |side| select.operand(side).gep_chain().last();
    root(1) == root(2)
}

/// The blocks that may run before an iteration of a loop, its own included.
pub fn blocks_ahead(natural: Loop) -> HashSet<Block> {
    let (mut ahead, mut work) = (HashSet::default(), vec![natural.header()]);
    while let Some(block) = work.pop() {
        work.extend(block.predecessors().filter(|&from| ahead.insert(from)));
    }
    ahead
}

/// Whether one iteration of a loop can come to `to` after it has been in `from`.
pub fn leads_to(from: Block, to: Block, natural: Loop) -> bool {
    let onward =
        |block: Block| block.successors().into_iter().filter(|&it| natural.contains(it) && it != natural.header());
    reached([from], onward).any(|block| block == to)
}

/// Whether a value is what an empty vector has for a pointer.
fn is_dangling(value: Value) -> bool {
    let is_cast = value.is_constant() && value.label().starts_with("inttoptr");
    let number = if is_cast { value.operand(0) } else { value };
    value == value.ty().zero() || number.as_int().is_some_and(|address| (0..FIRST_PAGE).contains(&address))
}

/// The values that may hold an address in some memory that the function itself has allocated.
pub struct Family {
    pointers: Vec<Value>,
    /// All that uses one of them, but for arithmetic and comparisons, each with the one that it uses.
    pub users: Vec<(Value, Value)>,
}

impl Family {
    /// Uses outside the loop `within` do not count.
    pub fn of(base: Value, within: Option<Loop>) -> Option<Self> {
        use Opcode::{GetElementPtr, ICmp, IntToPtr, Phi, PtrToInt, Sub};
        let (mut pointers, mut next, mut users) = (vec![base], 0, Vec::new());
        while let Some(&pointer) = pointers.get(next) {
            (next < MOST_POINTERS).then_some(())?;
            match pointer.opcode()? {
                Phi => extend_unique(&mut pointers, pointer.operands().filter(|&it| !is_dangling(it))),
                GetElementPtr | IntToPtr | PtrToInt => extend_unique(&mut pointers, [pointer.operand(0)]),
                _ => _ = pointer.allocates()?,
            }
            for user in pointer.users().filter(|&user| within.is_none_or(|natural| natural.defines(user))) {
                match user.opcode()? {
                    Phi | GetElementPtr | IntToPtr | PtrToInt => extend_unique(&mut pointers, [user]),
                    ICmp => {}
                    _ => users.push((user, pointer)),
                }
            }
            next += 1;
        }
        // The distance between two such addresses tells nothing of either.
        users.retain(|(user, _)| {
            within.is_none() || user.opcode() != Some(Sub) || !user.operands().all(|it| pointers.contains(&it))
        });
        Some(Self { pointers, users })
    }

    /// Whether no other value can hold such an address while a loop runs.
    fn is_closed_in(&self, natural: Loop) -> bool {
        let ahead = blocks_ahead(natural);
        self.users.iter().all(|&(user, pointer)| match user.opcode() {
            _ if user.block().is_some_and(|block| !ahead.contains(&block)) => true,
            Some(Opcode::Load) => true,
            Some(Opcode::Store) => user.operand(0) != pointer,
            _ => {
                user.frees()
                    || user.intrinsic().is_some_and(|name| name.starts_with("mem") || name.starts_with("lifetime."))
            }
        })
    }
}

/// Whether a store or a call in any iteration of a loop may write what a load reads in any other.
pub fn may_write(writer: Value, load: Value, natural: Loop, host: &Host) -> bool {
    let is_object = |base: Value| !natural.defines(base) || base.opcode() == Some(Opcode::Load);
    let may_reach = |&base: &Value| !is_object(base) || host.may_write_object(writer, base, load);
    bases_of(load.operand(0), natural).is_none_or(|bases| bases.iter().any(may_reach))
}

/// Whether nothing that a loop reaches through a pointer lies in the object of a base pointer.
pub fn are_apart(base: Value, pointer: Value, natural: Loop, host: &Host) -> bool {
    let is_distinct = |other: Value| is_dangling(other) || host.distinct_objects(base, other);
    host.distinct_objects(base, pointer)
        || bases_of(pointer, natural).is_some_and(|bases| bases.into_iter().all(is_distinct))
        || Family::of(base, None)
            .is_some_and(|family| !family.pointers.contains(&pointer) && family.is_closed_in(natural))
}
