//! What a value of a loop will be when an iteration first comes to it, worked out at the top of that iteration.
//!
//! A forecast is safe to compute, but may be wrong: it takes the ways without calls, and memory as it is at the top.

use crate::llvm::{Block, Builder, Host, Loop, Opcode::*, Value};
use crate::model::extend_unique;
use crate::read::{Kind, classify, cold_blocks, is_obstacle};
use std::cell::LazyCell;

/// How many operations and phis may lie between a value and what it is made from.
const MOST_DEPTH: usize = 8;
/// How many blocks are searched for an earlier load.
const MOST_BLOCKS: usize = 128;

/// The attribute of a draft whose loop has lost ways on which the original may free memory.
pub const LACKS_CALLS: &str = "loop-interchange-lacks-calls";

pub fn may_free(instruction: Value) -> bool {
    is_obstacle(instruction) || matches!(classify(instruction), Kind::Lifetime { .. })
}

#[derive(Clone)]
pub enum Forecast {
    Invariant(Value),
    /// A phi of the header, and whether it keeps its value.
    Phi(Value, bool),
    /// A load that can be made at the top, as from a field of `this`.
    Field(Value),
    Operation(Value, Vec<Forecast>),
}

struct Forecaster<'a> {
    natural: Loop,
    host: &'a Host,
    is_cold: &'a dyn Fn(Block) -> bool,
}

impl Forecaster<'_> {
    fn of(&self, value: Value, depth: usize) -> Option<Forecast> {
        let (natural, depth) = (self.natural, depth.checked_sub(1)?);
        match value.opcode().filter(|_| natural.defines(value)) {
            None => Some(Forecast::Invariant(value)),
            Some(Phi) if value.block() == Some(natural.header()) => {
                let earlier = std::iter::successors(Some(value.incoming_from(natural.latch()?)), |&it| self.chosen(it));
                let source = earlier.take(MOST_DEPTH).last()?;
                Some(self.field(source).unwrap_or(Forecast::Phi(value, source == value)))
            }
            Some(Phi) => self.of(self.chosen(value)?, depth),
            Some(
                Add | Sub | Mul | And | Shl | LShr | AShr | ZExt | SExt | Trunc | PtrToInt | GetElementPtr | SDiv
                | UDiv,
            ) if value.is_speculatable() => {
                let operands = value.operands().map(|operand| self.of(operand, depth));
                Some(Forecast::Operation(value, operands.collect::<Option<_>>()?))
            }
            _ => self.field(value),
        }
    }

    fn field(&self, load: Value) -> Option<Forecast> {
        let is_field = self.natural.defines(load)
            && load.opcode() == Some(Load)
            && matches!(classify(load), Kind::Load)
            && !self.natural.defines(load.operand(0))
            && (self.host.is_always_readable(load.operand(0), load.ty())
                || self.comes_first(load)
                || self.was_read(load));
        is_field.then_some(Forecast::Field(load))
    }

    /// Whether each way to the top makes the same load, and no call since that can have freed the memory.
    fn was_read(&self, load: Value) -> bool {
        let is_same = |it: Value| it.opcode() == Some(Load) && it.ty() == load.ty() && it.operand(0) == load.operand(0);
        let (mut ways, mut next) = (self.natural.header().predecessors().collect::<Vec<_>>(), 0);
        while let Some(&block) = ways.get(next) {
            match block.instructions().filter(|&it| is_same(it) || may_free(it)).last() {
                Some(last) if is_same(last) => {}
                None if next < MOST_BLOCKS && block.predecessors().next().is_some() => {
                    extend_unique(&mut ways, block.predecessors());
                }
                _ => return false,
            }
            next += 1;
        }
        !self.host.function.has_attribute(LACKS_CALLS)
    }

    /// Whether each iteration that starts gets to an instruction.
    fn comes_first(&self, instruction: Value) -> bool {
        let is_passed =
            |it: &Value| it.opcode() == Some(Phi) || matches!(classify(*it), Kind::Load) || it.is_speculatable();
        self.natural.header().instructions().take_while(is_passed).any(|it| it == instruction)
    }

    /// What a phi behind the header gets on the first way to it.
    fn chosen(&self, phi: Value) -> Option<Value> {
        let block = phi.block().filter(|&it| phi.opcode() == Some(Phi) && self.natural.contains(it))?;
        let own = self.host.loop_of(block).filter(|_| block != self.natural.header())?;
        let is_first = |from: Block| !(self.is_cold)(from) && (own.header() != block || !own.contains(from));
        phi.incoming().into_iter().find(|&(_, from)| is_first(from)).map(|(value, _)| value)
    }
}

impl Forecast {
    pub fn of(value: Value, natural: Loop, host: &Host) -> Option<Self> {
        let cold = LazyCell::new(|| cold_blocks(natural));
        Forecaster { natural, host, is_cold: &|block| cold.contains(&block) }.of(value, MOST_DEPTH)
    }

    /// Whether it is likely to be the same in all iterations.
    pub fn is_steady(&self) -> bool {
        match self {
            Self::Phi(_, keeps) => *keeps,
            Self::Operation(_, operands) => operands.iter().all(Self::is_steady),
            _ => true,
        }
    }

    /// `now` gives the value of a phi of the header. The result may be poison.
    pub fn build(&self, builder: &Builder, now: &dyn Fn(Value) -> Value) -> Value {
        match self {
            Self::Invariant(value) => *value,
            Self::Phi(phi, _) => now(*phi),
            Self::Field(load) => {
                let early = builder.load(load.ty(), load.operand(0));
                early.set_alignment(1);
                early
            }
            Self::Operation(like, operands) => {
                let copy = builder.copy(*like, &operands.iter().map(|it| it.build(builder, now)).collect::<Vec<_>>());
                copy.drop_promises();
                copy
            }
        }
    }
}
