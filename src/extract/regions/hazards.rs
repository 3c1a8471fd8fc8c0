//! Which stores of a body may change what its head reads.
//!
//! For each such store, the guard works out a *clearance*: how far the memory that the head does not read reaches, to
//! both sides of a first address. The tail tests each address against that.

use super::fences::{Fence, array_of, forecast, neighbour};
use super::split::Split;
use crate::extract::chunk::Chunk;
use crate::extract::counting::number;
use crate::extract::forecast::Forecast;
use crate::extract::pointers::may_write;
use crate::llvm::{Builder, Host, IntPredicate, Opcode, Value};
use crate::model::Clearances;
use crate::read::ahead::{self, Knowledge};
use crate::read::page_bytes;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

const MOST_CLEARANCES: usize = 8;

pub struct Hazards {
    /// For each load of the head, and the first of each accumulator.
    pub knowledge: HashMap<Value, Knowledge>,
    /// The pointers of the stores that need a clearance, each with a first address and its bytes.
    exposing: Vec<(Value, Forecast, u32)>,
    fences: Vec<Fence>,
    /// Pointers that the tail loads only under a condition, each with the address of a field that is sure to be there.
    neighbours: Vec<(Value, Value)>,
}

/// The tail's view of the clearances: for a pointer, the lowest address and how many there are.
pub type Limits = HashMap<Value, (Value, Value)>;

/// Where the guard leaves the clearances.
pub struct Slots<'a>(&'a Hazards, Value);

impl Hazards {
    pub fn of(split: &Split, host: &Host) -> Option<Self> {
        let (root, stores) = (split.root, split.stores().collect_vec());
        let compared = split.compared.iter().copied().chain(split.accumulators().filter_map(|it| it.first_load()));
        let compared = compared.collect_vec();
        // One that all iterations share would differ each time.
        compared.iter().all(|load| root.defines(load.operand(0))).then_some(())?;
        let (mut knowledge, mut exposing, mut fences) = (HashMap::default(), Vec::new(), Vec::new());
        for load in split.loads().chain(compared.iter().copied()).unique() {
            let rivals = stores.iter().copied().filter(|&store| may_write(store, load, root, host)).collect_vec();
            let is_exposed = !rivals.is_empty() && !compared.contains(&load);
            exposing.extend(rivals.iter().filter(|_| is_exposed));
            let mut is_fenced =
                |store: Value| Fence::all(load, store, split, host).map(|it| fences.extend(it)).is_some();
            let changing = rivals.into_iter().filter(|&store| !is_fenced(store)).collect_vec();
            let comes_first = split.is_in_head(load);
            let starts_settled = comes_first && !changing.iter().any(|&store| split.is_in_head(store));
            // The guard fails if a first address has no clearance.
            let is_settled = changing.iter().all(|store| is_exposed && !root.defines(store.operand(1)));
            let is_fixed = changing.is_empty();
            knowledge.insert(load, Knowledge { is_exposed, comes_first, starts_settled, is_fixed, is_settled });
        }
        let first_address = |store: Value| {
            let (pointer, bytes) = (store.operand(1), host.function.store_size(store.operand(0).ty()));
            let first = Forecast::of(pointer, root, host).or_else(|| forecast(array_of(pointer, root), root, host));
            Some((pointer, first?, bytes as u32))
        };
        let mut exposing: Vec<_> = exposing.into_iter().unique().map(first_address).collect::<Option<_>>()?;
        exposing.sort_by_key(|it| std::cmp::Reverse(it.2));
        let exposing = exposing.into_iter().unique_by(|it| it.0).collect_vec();
        let arrays = stores.iter().map(|store| array_of(store.operand(1), root)).unique();
        let late = arrays.filter(|&array| Forecast::of(array, root, host).is_none());
        let neighbours = late.filter_map(|array| Some((array, neighbour(array, root, host)?))).collect();
        (exposing.len() <= MOST_CLEARANCES).then_some(Self { knowledge, exposing, fences, neighbours })
    }

    /// Builds the tests of the fences, and asks the guard for the clearances.
    pub fn emit(&self, chunk: &mut Chunk, builder: &Builder) -> Slots<'_> {
        let (word, page) = (chunk.left.ty(), page_bytes(builder.function).expect("pages"));
        for &(array, field) in &self.neighbours {
            let (first, field) = (number(array.operand(0), builder), number(field, builder));
            for byte in [first, builder.binary(Opcode::Add, first, word.int(7))] {
                chunk.require(IntPredicate::ULT, builder.binary(Opcode::Xor, byte, field), word.int(page));
            }
        }
        self.fences.iter().unique_by(|it| it.key()).for_each(|fence| fence.emit(chunk, builder));
        let words = (Clearances::WORDS * self.exposing.len()) as i64;
        let slots = Slots(self, builder.at_entry(|entry| entry.stack_bytes(word.int(8 * words), 8)));
        ahead::ask_for_clearances(slots.1, self.exposing.iter().map(|it| it.2));
        for (at, (_, first, _)) in self.exposing.iter().enumerate() {
            let values = [number(first.build(builder, &|phi| chunk.now(phi)), builder), word.zero(), word.zero()];
            values.into_iter().zip(slots.words(at, builder)).for_each(|(value, to)| _ = builder.store(value, to));
        }
        slots
    }
}

impl Slots<'_> {
    fn words(&self, at: usize, builder: &Builder) -> [Value; Clearances::WORDS] {
        crate::transform::clearances::words(self.1, at, builder)
    }

    /// To be built behind the head.
    pub fn limits(&self, builder: &Builder) -> Limits {
        let word = builder.function.int_type(64);
        let limits = |(at, &(pointer, _, bytes)): (usize, &(Value, Forecast, u32))| {
            let [first, below, above] = self.words(at, builder).map(|it| builder.load(word, it));
            let whole = [builder.binary(Opcode::Add, below, above), word.int(i64::from(bytes) - 1)];
            (pointer, (builder.binary(Opcode::Sub, first, below), builder.intrinsic("usub.sat", &[word], &whole)))
        };
        self.0.exposing.iter().enumerate().map(limits).collect()
    }
}
