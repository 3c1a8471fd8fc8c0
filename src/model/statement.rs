//! Straight-line statements. Branches inside a nest become predicates on them, and phis become choices or scalars.

use super::{Nest, Poly, ScalarId, Symbol, Symbols, Var, extend_unique};
use smallvec::SmallVec;

/// A value: the result of a statement, or something from outside the nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

/// A number of bytes behind the pointer that the address is derived from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Var,
    pub offset: Poly,
}

impl Address {
    /// How far it lies behind another one, if that is constant.
    pub fn beyond(&self, other: &Self) -> Option<i128> {
        self.offset.excess(&other.offset).filter(|_| self.base == other.base)
    }

    pub fn sum(&self) -> Poly {
        &self.offset + self.base
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub address: Address,
    pub bytes: u32,
    pub write: bool,
    /// It is half of an integer update in place, such as `count[k] += 1`. Such updates may change places.
    pub update: Option<Operator>,
    /// It is a store that the program may not make, so it must leave memory alone that has its bits already.
    pub if_changed: bool,
    /// The instruction whose alignment, type tag and source line it has.
    pub source: ValueId,
}

impl Access {
    pub fn same_bytes(&self, other: &Self) -> bool {
        self.address == other.address && self.bytes == other.bytes
    }
}

/// A one-bit value and what it must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag(pub ValueId, pub bool);

/// When a statement runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Predicate {
    /// Affine forms that must not be negative. The bounds of the loops around are among them. They may
    /// hold entries of [tables](super::tables).
    pub tests: Vec<Poly>,
    /// Each may be poison unless the tests and the flags before it hold.
    pub flags: Vec<Flag>,
}

impl Predicate {
    pub fn is_always(&self) -> bool {
        self.tests.is_empty() && self.flags.is_empty()
    }

    pub fn and(&self, other: &Self) -> Self {
        let mut both = self.clone();
        extend_unique(&mut both.tests, other.tests.iter().cloned());
        extend_unique(&mut both.flags, other.flags.iter().copied());
        both
    }

    /// What this asks beyond `known`.
    pub fn beyond(&self, known: &Self) -> Self {
        Self {
            tests: self.tests.iter().filter(|test| !known.tests.contains(test)).cloned().collect(),
            flags: self.flags.iter().filter(|flag| !known.flags.contains(flag)).copied().collect(),
        }
    }

    pub fn implies(&self, other: &Self) -> bool {
        other.beyond(self).is_always()
    }

    /// What all the predicates ask.
    pub fn common<'a>(mut all: impl Iterator<Item = &'a Self>) -> Self {
        let mut shared = all.next().cloned().unwrap_or_default();
        for other in all {
            if !other.tests.starts_with(&shared.tests) {
                shared.tests.retain(|test| other.tests.contains(test));
            }
            shared.flags.retain(|flag| other.flags.contains(flag));
        }
        shared
    }
}

/// An operation for which the order of the operands and the grouping make no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Mul,
    And,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    FloatAdd,
    FloatMul,
    FloatMin,
    FloatMax,
}

/// What a copied instruction does besides giving a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Nothing, wherever it runs. A `cheap` one may be computed twice. One that `may_fuse` can become part of the
    /// instruction that uses it, which then rounds only once.
    None { cheap: bool, may_fuse: bool },
    /// Nothing, but it may only run under its predicate, and once.
    Pinned,
    /// The same for a square root, whose code in `errno` may wait until the nest ends.
    Root,
    /// It may set `errno`: always to the same one of a few codes, or to any.
    Errno(Option<u8>),
    /// It fills or copies memory.
    Touches(Vec<Access>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Memory(Access),
    Scalar(ScalarId),
    /// One element of the buffer that a scalar has become.
    Slot(ScalarId, Poly),
}

impl Place {
    pub fn is_only_changed(&self) -> bool {
        matches!(self, Self::Memory(Access { if_changed: true, .. }))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// The statement's source instruction with these operands.
    Compute(Vec<ValueId>, Effect),
    Copy(ValueId),
    Index(Poly),
    Pointer(Address),
    Choose {
        when: Predicate,
        yes: ValueId,
        no: ValueId,
    },
    /// Whether the first value equals one of the others.
    OneOf(ValueId, Vec<ValueId>),
    Combine(Operator, ValueId, ValueId),
    Load(Place),
    Store(Place, ValueId),
    /// The original leaves the nest here if the flag holds. A copy then gives up, and the original runs from the start.
    Exit(Flag),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub value: ValueId,
    /// A value of the program with the type of the result, or of what is stored.
    pub like: ValueId,
    /// The instruction that it stands for.
    pub source: ValueId,
    pub predicate: Predicate,
    pub action: Action,
}

impl Statement {
    pub fn place(&self) -> Option<&Place> {
        match &self.action {
            Action::Load(place) | Action::Store(place, _) => Some(place),
            _ => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match &mut self.action {
            Action::Load(place) | Action::Store(place, _) => Some(place),
            _ => None,
        }
    }

    pub fn scalar(&self) -> Option<ScalarId> {
        match self.place()? {
            Place::Scalar(scalar) | Place::Slot(scalar, _) => Some(*scalar),
            Place::Memory(_) => None,
        }
    }

    pub fn is_store(&self) -> bool {
        matches!(self.action, Action::Store(..))
    }

    pub fn accesses(&self) -> &[Access] {
        match &self.action {
            Action::Load(Place::Memory(access)) | Action::Store(Place::Memory(access), _) => {
                std::slice::from_ref(access)
            }
            Action::Compute(_, Effect::Touches(accesses)) => accesses,
            _ => &[],
        }
    }

    /// The tests of its predicate, and those that it chooses by.
    pub fn tests(&self) -> impl Iterator<Item = &Poly> {
        self.predicate.tests.iter().chain(if let Action::Choose { when, .. } = &self.action {
            &when.tests[..]
        } else {
            &[]
        })
    }

    /// Whether the program can tell that the statement ran.
    pub fn is_visible(&self) -> bool {
        matches!(
            self.action,
            Action::Store(Place::Memory(_), _)
                | Action::Compute(_, Effect::Errno(_) | Effect::Touches(_))
                | Action::Exit(_)
        )
    }

    pub fn is_exit(&self) -> bool {
        matches!(self.action, Action::Exit(_))
    }

    /// Whether it has an effect or may trap, so that it may run only once no earlier exit has been taken.
    pub fn must_wait_for_exits(&self) -> bool {
        self.is_visible() && !self.is_exit() || matches!(self.action, Action::Compute(_, Effect::Pinned | Effect::Root))
    }

    /// Whether a copy of the nest must run it exactly as often as the nest does.
    pub fn runs_once(&self, nest: &Nest) -> bool {
        self.is_store()
            || self.is_visible()
            || matches!(self.action, Action::Compute(_, Effect::Pinned | Effect::Root))
            || nest.results.contains(&self.value)
    }

    /// Whether one run does all that several with the same operands do.
    pub fn is_idempotent(&self) -> bool {
        match &self.action {
            Action::Compute(_, effect) => !matches!(effect, Effect::Touches(_)),
            _ => self.is_repeatable(),
        }
    }

    /// Whether it is cheap and gives the same bits in another place, provided that memory is the same there.
    pub fn is_repeatable(&self) -> bool {
        match &self.action {
            Action::Index(_) | Action::Pointer(_) | Action::Copy(_) => true,
            Action::Compute(_, effect) => matches!(effect, Effect::None { cheap: true, .. }),
            Action::Load(Place::Memory(access)) => access.update.is_none(),
            _ => false,
        }
    }

    /// Whether it may run where its predicate fails.
    pub fn is_speculatable(&self) -> bool {
        match &self.action {
            Action::Compute(_, effect) => matches!(effect, Effect::None { .. }),
            Action::Load(place) => !matches!(place, Place::Memory(_)),
            Action::Store(..) | Action::Exit(_) => false,
            _ => true,
        }
    }

    /// The polynomials that are evaluated to run it, but for those of its predicate.
    pub fn polys(&self) -> Vec<Poly> {
        match &self.action {
            Action::Index(poly) | Action::Load(Place::Slot(_, poly)) | Action::Store(Place::Slot(_, poly), _) => {
                vec![poly.clone()]
            }
            Action::Pointer(address)
            | Action::Load(Place::Memory(Access { address, .. }))
            | Action::Store(Place::Memory(Access { address, .. }), _) => {
                vec![address.base.into(), address.offset.clone()]
            }
            Action::Choose { when, .. } => when.tests.clone(),
            _ => Vec::new(),
        }
    }

    /// Whether one of [`Self::polys`] depends on data.
    pub fn has_data(&self, symbols: &Symbols) -> bool {
        match &self.action {
            Action::Load(Place::Memory(Access { address, .. }))
            | Action::Store(Place::Memory(Access { address, .. }), _) => {
                symbols.has_data(&address.offset) || symbols.has_data(&address.base.into())
            }
            Action::Compute(..) => false,
            _ => self.polys().iter().any(|poly| symbols.has_data(poly)),
        }
    }

    fn operands_mut(&mut self) -> Vec<&mut ValueId> {
        let mut operands: Vec<_> = self.predicate.flags.iter_mut().map(|flag| &mut flag.0).collect();
        match &mut self.action {
            Action::Compute(values, _) => operands.extend(values),
            Action::Copy(value) | Action::Store(_, value) | Action::Exit(Flag(value, _)) => operands.push(value),
            Action::Choose { when, yes, no } => {
                operands.extend(when.flags.iter_mut().map(|flag| &mut flag.0).chain([yes, no]))
            }
            Action::OneOf(value, cases) => operands.extend(cases.iter_mut().chain([value])),
            Action::Combine(_, a, b) => operands.extend([a, b]),
            Action::Index(_) | Action::Pointer(_) | Action::Load(_) => {}
        }
        operands
    }

    /// The values that it needs: operands, flags, and data in its polynomials.
    pub fn uses(&self, symbols: &Symbols) -> SmallVec<[ValueId; 4]> {
        let mut uses = SmallVec::new();
        self.predicate.flags.iter().for_each(|flag| uses.push(flag.0));
        match &self.action {
            Action::Compute(values, _) => uses.extend_from_slice(values),
            Action::Copy(value) | Action::Store(_, value) | Action::Exit(Flag(value, _)) => uses.push(*value),
            Action::Choose { when, yes, no } => uses.extend(when.flags.iter().map(|flag| flag.0).chain([*yes, *no])),
            Action::OneOf(value, cases) => uses.extend(cases.iter().chain([value]).copied()),
            Action::Combine(_, a, b) => uses.extend([*a, *b]),
            Action::Index(_) | Action::Pointer(_) | Action::Load(_) => {}
        }
        let polys = if self.has_data(symbols) { self.polys() } else { Vec::new() };
        for var in polys.iter().flat_map(|poly| symbols.parts(poly)) {
            if let Symbol::Data { value, .. } = *symbols.get(var) {
                uses.push(value);
            }
        }
        uses
    }

    pub fn rename_operands(&mut self, name: &dyn Fn(ValueId) -> ValueId) {
        self.operands_mut().into_iter().for_each(|operand| *operand = name(*operand));
    }

    /// Renames the values that it uses, and replaces variables in what it evaluates.
    pub fn rewrite(
        &mut self,
        symbols: &Symbols,
        name: &dyn Fn(ValueId) -> ValueId,
        value: &dyn Fn(Var) -> Option<Poly>,
    ) {
        self.rename_operands(name);
        let value = |var: Var| {
            value(var).or_else(|| {
                let mut symbol = Symbol::clone(&symbols.get(var));
                let Symbol::Data { value, .. } = &mut symbol else { return None };
                *value = name(*value);
                Some(symbols.var(symbol).into())
            })
        };
        let poly = |poly: &mut Poly| *poly = symbols.rewrite(poly, &value);
        self.predicate.tests.iter_mut().for_each(poly);
        match &mut self.action {
            Action::Index(index) | Action::Load(Place::Slot(_, index)) | Action::Store(Place::Slot(_, index), _) => {
                poly(index)
            }
            Action::Pointer(address)
            | Action::Load(Place::Memory(Access { address, .. }))
            | Action::Store(Place::Memory(Access { address, .. }), _) => {
                *address = symbols
                    .rewrite_address(address, &value)
                    .unwrap_or(Address { base: address.base, offset: Poly::LOST });
            }
            Action::Choose { when, .. } => when.tests.iter_mut().for_each(poly),
            _ => {}
        }
    }
}
