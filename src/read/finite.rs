//! A complex product in C or C++ calls the library if it comes out as NaN. It cannot where all its operands are
//! modest numbers, so the copy does without that path, and the guard looks at the operands first.

use super::reader::Reader;
use crate::llvm::{Block, Opcode, Value};
use crate::model::{Action, Operands, Place, Refusal, extend_unique};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

/// The instructions that are followed back from all tests together.
const MOST_STEPS: usize = 512;
/// The compiler's own routines for a complex product, which return and touch no memory.
const LIBRARY: [&str; 2] = ["__mulsc3", "__muldc3"];
/// One block tests the other half, and one makes the call.
const DETOUR_BLOCKS: usize = 2;
/// With a lower bound on its exponents, ordinary data would fail the guard.
const LEAST_EXPONENT: u32 = 16;

/// A number is at most `2^(degree * e + extra)` if no operand exceeds `2^e`.
#[derive(Clone, Copy, Default)]
struct Magnitude {
    degree: u32,
    extra: u32,
    /// The outermost of the sums being followed that it continues. Their values so far are not counted.
    continues: Option<usize>,
}

impl Magnitude {
    fn or(self, other: Self) -> Self {
        let continues = self.continues.into_iter().chain(other.continues).min();
        Self { degree: self.degree.max(other.degree), extra: self.extra.max(other.extra), continues }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let larger = self.or(other);
        self.continues.and(other.continues).is_none().then_some(Self { extra: larger.extra + 1, ..larger })
    }

    fn times(self, other: Self) -> Option<Self> {
        let product = Self { degree: self.degree + other.degree, extra: self.extra + other.extra, continues: None };
        self.continues.or(other.continues).is_none().then_some(product)
    }
}

struct Walk<'w> {
    reader: &'w Reader<'w>,
    /// The first blocks of the paths that are left out.
    skipped: &'w [Block],
    /// The phis of the sums that are being followed.
    sums: Vec<Value>,
    operands: Vec<Value>,
    steps: usize,
}

/// The largest exponent of a type, and the bits of its precision.
fn format(value: Value) -> Option<(u32, u32)> {
    match value.ty().float_bits()? {
        32 => Some((127, 24)),
        64 => Some((1023, 53)),
        _ => None,
    }
}

/// The number that a block tests, if it goes to its first successor where that is NaN.
fn tested(block: Block) -> Option<Value> {
    let test = block.condition().filter(|_| block.terminator().opcode() == Some(Opcode::Br))?;
    let relation = test.relation()?;
    let is_for_nan = relation.unordered && !(relation.equal || relation.greater || relation.less);
    (is_for_nan && test.operand(1) == test.operand(0).ty().zero()).then(|| test.operand(0))
}

/// Whether all ways from a block soon come to `end`, and only work a product out again. So the original makes the same
/// loads with and without a NaN, and the guard may make them before it knows that there is none.
fn is_detour(block: Block, end: Block, blocks: usize) -> bool {
    let is_harmless = |it: Value| match it.opcode() {
        Some(Opcode::Call) => it.callee().is_some_and(|callee| LIBRARY.contains(&&*callee.name())),
        // LLVM loads a size or a pointer again behind the call.
        Some(Opcode::Load) => !it.is_atomic_or_volatile(),
        opcode => opcode == Some(Opcode::Br) || it.is_speculatable(),
    };
    let keeps_addresses = |phi: Value| {
        let is_reload =
            |(value, from): &(Value, Block)| value.opcode() == Some(Opcode::Load) && value.block() == Some(*from);
        phi.ty().lane().is_float() || phi.incoming().iter().filter(|way| !is_reload(way)).map(|way| way.0).all_equal()
    };
    blocks > 0
        && block != end
        && block.predecessors().count() == 1
        && block.instructions().all(is_harmless)
        && end.phis().all(keeps_addresses)
        && block.successors().into_iter().all(|next| next == end || is_detour(next, end, blocks - 1))
}

impl Walk<'_> {
    fn is_skipped(&self, block: Block) -> bool {
        self.skipped.iter().any(|&first| self.reader.host.dominates(first, block))
    }

    fn magnitude(&mut self, value: Value) -> Option<Magnitude> {
        self.steps += 1;
        (self.steps < MOST_STEPS).then_some(())?;
        if !self.reader.root.defines(value) || value.opcode() == Some(Opcode::Load) {
            extend_unique(&mut self.operands, [value]);
            return Some(Magnitude { degree: 1, ..Magnitude::default() });
        }
        let mut operand = |at: usize| self.magnitude(value.operand(at));
        match (value.opcode()?, value.intrinsic()) {
            (Opcode::FNeg, _) => operand(0),
            (Opcode::FAdd | Opcode::FSub, _) => operand(0)?.plus(operand(1)?),
            (Opcode::FMul, _) => operand(0)?.times(operand(1)?),
            (_, Some("fmuladd" | "fma")) => operand(0)?.times(operand(1)?)?.plus(operand(2)?),
            (Opcode::Phi, _) => self.of_phi(value),
            _ => None,
        }
    }

    fn of_phi(&mut self, phi: Value) -> Option<Magnitude> {
        if let Some(at) = self.sums.iter().position(|&sum| sum == phi) {
            return Some(Magnitude { continues: Some(at), ..Magnitude::default() });
        }
        let (depth, mut all) = (self.sums.len(), Magnitude::default());
        self.sums.push(phi);
        for (value, from) in phi.incoming() {
            if !self.is_skipped(from) {
                all = all.or(self.magnitude(value)?);
            }
        }
        self.sums.pop();
        if all.continues == Some(depth) {
            // A sum stops growing once its terms are below half of its last bit.
            all = Magnitude { extra: all.extra + format(phi)?.1 + 2, continues: None, ..all };
        }
        Some(all)
    }
}

impl Reader<'_> {
    /// Leaves out the paths that only a NaN takes to one of these blocks, if modest operands rule them all out.
    pub(super) fn skip_paths_of_nan(&mut self, cold: &HashSet<Block>) -> Option<()> {
        let leads_to_call = |&(from, to): &(Block, Block)| {
            self.root.contains(to)
                && (cold.contains(&to) || to.successors().iter().any(|next| cold.contains(next)))
                && is_detour(to, from.successors()[1], DETOUR_BLOCKS)
        };
        let tests = self.root.blocks().into_iter().filter(|&block| tested(block).is_some());
        let edges = tests.map(|block| (block, block.successors()[0])).filter(leads_to_call).collect_vec();
        let skipped = edges.iter().map(|&(_, to)| to).collect_vec();
        let mut walk = Walk { reader: self, skipped: &skipped, sums: Vec::new(), operands: Vec::new(), steps: 0 };
        let mut exponents = Vec::new();
        for &(from, _) in &edges {
            if !walk.is_skipped(from) {
                let number = tested(from)?;
                let Magnitude { degree, extra, .. } = walk.magnitude(number)?;
                exponents.push(format(number)?.0.checked_sub(extra)?.checked_div(degree)?);
            }
        }
        let exponent = exponents.into_iter().min().filter(|&exponent| exponent >= LEAST_EXPONENT)?;
        let values = walk.operands.into_iter().map(|operand| self.id(operand)).collect();
        self.nest.operands =
            Some(Operands { values, exponent: Some(exponent), source: self.id(edges[0].0.terminator()) });
        self.dead_edges.extend(&edges);
        self.nan_edges = edges;
        Some(())
    }

    /// The guard must be able to make each of those loads, and far fewer of them than the nest makes.
    pub(super) fn check_operands(&mut self) {
        let (nest, Some(operands)) = (&self.nest, &self.nest.operands) else { return };
        let depth = nest.depth();
        let is_in_reach = |&value| match nest.statement(value) {
            Some(load) => {
                matches!(&load.action, Action::Load(Place::Memory(access))
                    if nest.symbols.loops(&access.address.sum()).len() < depth)
                    && load.predicate.flags.is_empty()
                    && !load.has_data(&nest.symbols)
            }
            None => !self.root.defines(self.origin.value(value)),
        };
        // A copy without the tested half would not raise its flags.
        let is_computed = |&(from, _): &(Block, Block)| {
            let is_skipped = self.nan_edges.iter().any(|&(_, first)| self.host.dominates(first, from));
            is_skipped || tested(from).and_then(|it| self.ids.get(&it)).is_some_and(|&id| nest.statement(id).is_some())
        };
        // Ahead of its first test, a loop runs once more than the model does.
        if !operands.values.iter().all(is_in_reach)
            || !self.nan_edges.iter().all(is_computed)
            || nest.loops.iter().any(|own| !own.never_empty)
        {
            self.refuse(Refusal::ControlFlow(operands.source));
        }
    }
}
