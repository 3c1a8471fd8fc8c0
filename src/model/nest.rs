//! A loop nest without its control flow: runs of statements, each under the loops around it.
//!
//! ```text
//! for j { s = 0; for i { s += a[i][j] }; out[j] = s }
//!
//! [j]     s <- 0
//! [j, i]  s <- s + a[i][j]
//! [j]     out[j] <- s
//! ```

use super::{
    Access, Action, Address, Array, Effect, Place, Poly, Predicate, Reason, Statement, Symbol, Symbols, ValueId, Var,
};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::ops::BitOr;

/// Loops are numbered in source order, each before those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub u8);

impl LoopId {
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The number that users see.
    pub fn number(self) -> usize {
        self.index() + 1
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LoopSet(u64);

impl LoopSet {
    pub const NONE: Self = Self(0);

    pub fn of(loops: impl IntoIterator<Item = LoopId>) -> Self {
        Self(loops.into_iter().fold(0, |bits, id| bits | 1 << id.0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, id: LoopId) -> bool {
        self.0 >> id.0 & 1 == 1
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Outermost first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = LoopId> {
        (0..(u64::BITS - self.0.leading_zeros()) as u8).map(LoopId).filter(move |&id| self.contains(id))
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl BitOr for LoopSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    /// The loops around it, and itself.
    pub path: Vec<LoopId>,
    /// The counter's first and last value.
    pub first: Poly,
    pub last: Poly,
    /// When its body runs.
    pub predicate: Predicate,
    /// The position just after its last instruction.
    pub end: u32,
    /// Whether it runs at least once each time that it is reached.
    pub never_empty: bool,
    pub has_pragmas: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScalarId(pub usize);

/// A scalar variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Scalar {
    /// Each iteration of these loops has a scalar of its own.
    pub private_to: LoopSet,
    /// It is a total that these loops may add to in any order.
    pub order_free_in: LoopSet,
    pub like: ValueId,
}

/// Something that must hold in every iteration for the model to mean what the program does.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumption {
    /// Must not be negative.
    pub condition: Poly,
    pub predicate: Predicate,
    pub reason: Reason,
    pub source: ValueId,
    /// Whether the original takes another way if it fails, rather than only touching other memory.
    pub steers: bool,
    /// Its place in the order in which an iteration runs.
    pub position: u32,
}

/// A load that the guard makes ahead of the nest, and that the nest must not overwrite.
#[derive(Clone, Debug, PartialEq)]
pub struct InvariantLoad {
    pub var: Var,
    pub access: Access,
    pub tests: Vec<Poly>,
    /// Where the original loads it; `None` if it can be loaded at any time.
    pub position: Option<u32>,
    /// Where the original first may, under a condition or not.
    pub first_seen: u32,
}

/// Floats that must lie in a range, for the model to mean what the program does.
#[derive(Clone, Debug, PartialEq)]
pub struct Operands {
    /// Loads of the nest, and values from outside it.
    pub values: Vec<ValueId>,
    /// They must not be NaN or exceed `2^exponent`. Without one, they must be normal numbers, and so not zero.
    pub exponent: Option<u32>,
    /// A branch that they settle.
    pub source: ValueId,
}

/// Addresses around which the code behind a nest must know how far the memory reaches that the nest does not read.
#[derive(Clone, Debug, PartialEq)]
pub struct Clearances {
    /// Memory with three words for each. The guard finds the address in the first, and leaves the bytes that are clear
    /// below and above it in the others.
    pub slot: ValueId,
    /// For each, the guard fails with fewer bytes above.
    pub bytes: Vec<u32>,
    /// The loads that count.
    pub loads: Vec<ValueId>,
}

impl Clearances {
    pub const WORDS: usize = 3;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// Outermost first. The runs in front of and behind the nest have none.
    pub loops: Vec<LoopId>,
    pub statements: Vec<Statement>,
}

impl Group {
    /// What all its statements ask.
    pub fn predicate(&self) -> Predicate {
        Predicate::common(self.statements.iter().map(|statement| &statement.predicate))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueType {
    /// Equal for equal types.
    pub id: usize,
    /// What it takes in an array.
    pub bytes: u32,
    /// Whether a vector can hold it.
    pub is_element: bool,
    pub is_float: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Nest {
    pub symbols: Symbols,
    pub loops: Vec<Loop>,
    pub groups: Vec<Group>,
    pub scalars: Vec<Scalar>,
    pub assumptions: Vec<Assumption>,
    pub operands: Option<Operands>,
    pub clearances: Option<Clearances>,
    /// Whether the model means what the program does only while the processor reads denormals as they are.
    pub keeps_denormals: bool,
    pub invariant_loads: Vec<InvariantLoad>,
    /// The entries that stand in tests; see [`super::tables`].
    pub tables: Vec<Var>,
    /// The loops over the taps of a window. Their invariant bounds say how long they are but at its borders.
    pub windows: LoopSet,
    /// The loops over what an unrolled one leaves over. They are short, and often empty.
    pub remainders: LoopSet,
    /// Each loop that also takes the steps of one that was inside it, with that one.
    pub collapsed: Vec<[LoopId; 2]>,
    /// Whether such an inner loop is likely to have been too short for vectors.
    pub has_channels: bool,
    /// Loops whose iterations the program runs in another order. The model is right only if they are independent.
    pub unordered: LoopSet,
    /// The place of each access in the order in which an iteration runs.
    pub positions: HashMap<ValueId, u32>,
    /// The loads whose memory is there in all iterations, even in those that an exit keeps the original from.
    pub readable: HashSet<ValueId>,
    /// Stores that were moved behind a loop, in which nothing else may touch their element.
    pub held_back: Vec<(ValueId, LoopId)>,
    /// Forms that are known not to be negative when the nest starts.
    pub facts: Vec<Poly>,
    /// Pairs of base pointers that never reach the same object.
    pub distinct: HashSet<(Var, Var)>,
    /// Base pointers that the code in front of the nest has loaded, each with where from. The memory may have changed.
    pub loaded_from: HashMap<Var, Address>,
    /// The values that the code behind the nest uses.
    pub results: Vec<ValueId>,
    /// The type of each value that the reader numbered.
    pub types: Vec<ValueType>,
    pub pointer_bits: u32,
}

impl Nest {
    /// The loads that the program tests for zero, and the model takes to be normal numbers.
    pub fn nonzero_factors(&self) -> &[ValueId] {
        self.operands.as_ref().filter(|operands| operands.exponent.is_none()).map_or(&[], |operands| &operands.values)
    }

    pub fn at(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }

    /// The tests that keep a loop's counter between its first and its last value.
    pub fn bounds(&self, id: LoopId) -> Vec<Poly> {
        self.symbols.between(id, &self.at(id).first, &self.at(id).last)
    }

    /// A form in the first iteration of the given loops.
    pub fn at_first(&self, poly: &Poly, loops: LoopSet) -> Poly {
        let put = |poly: Poly, id| self.symbols.substitute(&poly, self.symbols.counter(id), &self.at(id).first);
        loops.iter().rev().fold(poly.clone(), put)
    }

    pub fn type_of(&self, like: ValueId) -> ValueType {
        self.types[like.0 as usize]
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.groups.iter().flat_map(|run| &run.statements)
    }

    pub fn statement(&self, value: ValueId) -> Option<&Statement> {
        self.statements().find(|statement| statement.value == value)
    }

    /// The group of a statement.
    pub fn group_of(&self, value: ValueId) -> &Group {
        let holds = |group: &&Group| group.statements.iter().any(|statement| statement.value == value);
        self.groups.iter().find(holds).expect("a statement of the nest")
    }

    /// Whether an address takes a value that the outermost loop computes, and that is neither affine nor a table's entry.
    pub fn has_irregular_rows(&self) -> bool {
        let is_irregular = |var: Var| {
            self.symbols.var_loops(var) == LoopSet::of([LoopId(0)])
                && matches!(*self.symbols.get(var), Symbol::Data { .. } | Symbol::Div(..))
        };
        self.statements().flat_map(Statement::accesses).any(|access| access.address.offset.vars().any(is_irregular))
    }

    /// Whether it has exits that no guard can rule out.
    pub fn has_exits(&self) -> bool {
        self.statements().any(Statement::is_exit)
    }

    /// A value of the program with the type of an array's elements.
    pub fn like(&self, array: Array) -> ValueId {
        match array {
            Array::Scalar(scalar) => self.scalars[scalar.0].like,
            Array::Value(value) => self.statement(value).map_or(value, |statement| statement.like),
        }
    }

    /// Drops empty groups, and makes one of neighbours with the same loops.
    pub fn merge_groups(&mut self) {
        self.groups.retain(|group| !group.statements.is_empty());
        self.groups.dedup_by(|next, kept| {
            next.loops == kept.loops && {
                kept.statements.append(&mut next.statements);
                true
            }
        });
    }

    /// The most loops around any statement.
    pub fn depth(&self) -> usize {
        self.groups.iter().map(|group| group.loops.len()).max().unwrap_or(0)
    }

    /// Whether no other run lies in a loop inside this run's.
    pub fn is_leaf(&self, run: &Group) -> bool {
        !run.loops.is_empty()
            && !self
                .groups
                .iter()
                .any(|other| other.loops.len() > run.loops.len() && other.loops.starts_with(&run.loops))
    }
}

/// Removes the statements that neither memory nor `results` depend on.
pub fn remove_dead_statements(runs: &mut [Group], results: &[ValueId], symbols: &Symbols) {
    let all: Vec<&Statement> = runs.iter().flat_map(|run| &run.statements).collect();
    let definitions: HashMap<_, _> = all.iter().map(|statement| (statement.value, *statement)).collect();
    let mut work: Vec<_> = all
        .iter()
        .filter(|it| it.is_visible() || matches!(it.action, Action::Compute(_, Effect::Root)))
        .map(|statement| statement.value)
        .collect();
    work.extend(results);
    let (mut live, mut live_scalars) = (HashSet::default(), HashSet::default());
    while let Some(value) = work.pop() {
        let Some(statement) = definitions.get(&value).filter(|_| live.insert(value)) else { continue };
        work.extend(statement.uses(symbols));
        if let Action::Load(Place::Scalar(scalar) | Place::Slot(scalar, _)) = statement.action
            && live_scalars.insert(scalar)
        {
            work.extend(
                all.iter().filter(|other| other.is_store() && other.scalar() == Some(scalar)).map(|store| store.value),
            );
        }
    }
    for run in runs {
        run.statements.retain(|statement| live.contains(&statement.value));
    }
}

/// Removes the statements of a block that nothing in it, and nothing behind the nest, depends on.
pub fn remove_dead_statements_of(block: &mut Vec<Statement>, nest: &Nest) {
    let mut needed = Vec::new();
    for at in (0..block.len()).rev() {
        if block[at].runs_once(nest) || needed.contains(&block[at].value) {
            needed.extend(block[at].uses(&nest.symbols));
        } else {
            block.remove(at);
        }
    }
}
