//! Loads a piece of each row and transposes the block, for the loads in [`CountedLoop::transposed`].

use super::Emitter;
use crate::llvm::{Builder, Opcode, Type, Value};
use crate::model::{Address, CountedLoop, Lanes, Place, ROW_PIECE_BYTES, Statement};
use itertools::Itertools;

/// The pieces in a cache line.
const LINE_PIECES: i128 = 4;

/// A vector that the body is about to load.
#[derive(Clone)]
pub struct Column {
    address: Address,
    lanes: Lanes,
    value: Value,
}

impl Emitter<'_> {
    /// At the top of the loop's body.
    pub(super) fn load_columns(&mut self, counted: &CountedLoop) {
        let (builder, terms) = (self.builder, counted.step as usize);
        for (load, lanes) in &counted.transposed {
            let (place, access) = (load.place().expect("a load"), &load.accesses()[0]);
            let piece = self.origin.value(load.like).ty().vector(terms as u32);
            let rows = self.each_lane(lanes, |emitter, _| {
                let row = builder.load(piece, emitter.locate(place, piece.lane()));
                emitter.describe_access(row, place);
                row
            });
            let joined = (0..terms).map(|at| builder.joined(&rows[at..].iter().copied().step_by(terms).collect_vec()));
            let columns = (0..terms.ilog2()).fold(joined.collect_vec(), |block, _| interleaved(builder, &block));
            for (value, at) in columns.into_iter().zip(0..) {
                let address =
                    Address { offset: &access.address.offset + at * i128::from(access.bytes), ..access.address };
                self.scope.columns.push(Column { address, lanes: lanes.clone(), value });
            }
            self.prefetch_next_rows(counted, load, lanes);
        }
    }

    pub(super) fn column(&self, lanes: &Lanes, place: &Place, like: Type) -> Option<Value> {
        let Place::Memory(access) = place else { return None };
        let is_same =
            |column: &&Column| (&column.address, &column.lanes, column.value.ty()) == (&access.address, lanes, like);
        self.scope.columns.iter().find(is_same).map(|column| column.value)
    }

    /// The processor does not fetch ahead in many short rows at once. So each iteration asks for a line of one row in
    /// four, among those that come next. That is only a hint, and does no harm beyond the array.
    fn prefetch_next_rows(&mut self, counted: &CountedLoop, load: &Statement, lanes: &Lanes) {
        let (builder, symbols, access) = (self.builder, &self.nest.symbols, &load.accesses()[0]);
        let sum = access.address.sum();
        let is_even = sum.linear_in(lanes.counter).is_some_and(|(pitch, rest)| {
            [pitch, rest].iter().all(|part| !symbols.parts(part).contains(&lanes.counter))
        });
        let alike = counted.transposed.iter().filter(|(other, _)| other.source == load.source);
        let (rows, turns) = (alike.map(|(_, lanes)| lanes.width).sum::<i128>(), LINE_PIECES.min(lanes.width));
        let piece = builder.binary(
            Opcode::LShr,
            self.number(&counted.counter.into()),
            self.constant((ROW_PIECE_BYTES / i128::from(access.bytes)).ilog2().into()),
        );
        let turn = builder.binary(Opcode::And, piece, self.constant(turns - 1));
        for first in (0..lanes.width).step_by(turns as usize).filter(|_| is_even) {
            let lane = builder.binary(Opcode::Add, turn, self.constant(rows + first));
            let address = self.at_lane(lanes, lane, |emitter| emitter.address(&access.address, access.bytes));
            // For reading, into all caches, as data.
            let [read, locality, data] = [0, 3, 1].map(|flag| builder.function.int_type(32).int(flag));
            builder.intrinsic("prefetch", &[address.ty()], &[address, read, locality, data]);
        }
    }
}

/// One round of a transposition: the vectors of both halves of a block, element by element in turn within each piece.
fn interleaved(builder: &Builder, block: &[Value]) -> Vec<Value> {
    let (terms, width) = (block.len() as u32, block[0].ty().lanes().expect("a vector"));
    let pair = |(&a, &b): (&Value, &Value)| {
        [0, terms / 2].map(|half| {
            let source = |lane: u32| lane - lane % terms + half + lane % terms / 2 + lane % 2 * width;
            builder.shuffle(a, b, &(0..width).map(source).collect_vec())
        })
    };
    block.iter().zip(&block[block.len() / 2..]).flat_map(pair).collect()
}
