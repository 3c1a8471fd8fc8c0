//! Integers and pointers as polynomials in counters and invariants.
//!
//! A value equals its polynomial modulo `2^width`, which sums and products keep whatever their flags say.
//! An operation that needs the number itself, such as a widening or a division, adds a *need*: that the
//! polynomial stays within the type. Needs travel with the value, and the guard checks those that are used.

use super::Reader;
use super::formula::Formula;
use super::induction::Trips;
use super::nonlinear::{is_odd_bit, is_remainder_test};
use crate::llvm::{Opcode, Value};
use crate::model::{Address, Interval, LoopId, Poly, Symbol, Symbols, Var, extend_unique};
use rustc_hash::FxHashMap as HashMap;

/// How far to follow the computation of an invariant, and of anything.
const OUTSIDE_DEPTH: usize = 6;
const DEPTH: usize = 200;
const MOST_STEPS: usize = 100_000;
const MOST_DEGREE: usize = 4;
/// A value this narrow may well be meant to wrap.
pub const NARROW_BITS: u32 = 31;

#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    /// Must not be negative.
    pub condition: Poly,
    /// In every iteration of this loop, rather than only where the value is used.
    pub throughout: Option<LoopId>,
}

impl Need {
    /// Such a need stays even if it is sure to hold, since it also says that the nest must not change that memory.
    pub fn is_about_memory(&self, symbols: &Symbols) -> bool {
        !symbols.loads(&self.condition).is_empty()
    }

    /// Of data, the guard knows only bounds. Those that come from its type alone settle nothing at run time.
    pub fn is_checkable(&self, symbols: &Symbols) -> bool {
        let is_wild = |symbol: &Symbol| matches!(symbol, Symbol::Data { low, high, .. } if (high - low).as_constant().is_some() || symbols.has_data(&(high - low)));
        !(self.condition.is_lost() || symbols.has_data(&self.condition) && symbols.has(&self.condition, is_wild))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sym {
    /// For a pointer, the offset from `base`.
    pub poly: Poly,
    pub base: Option<Var>,
    pub needs: Vec<Need>,
}

impl Sym {
    pub fn of(poly: impl Into<Poly>) -> Self {
        Self { poly: poly.into(), ..Self::default() }
    }

    pub fn number(&self) -> Poly {
        self.base.map_or_else(|| self.poly.clone(), |base| &self.poly + base)
    }

    pub fn address(&self) -> Option<Address> {
        self.base.map(|base| Address { base, offset: self.poly.clone() })
    }

    /// An integer that is made from others, and so has their needs.
    pub fn from_parts(poly: Poly, parts: &[&Sym]) -> Self {
        Self { poly, base: None, needs: crate::model::unique(parts.iter().flat_map(|part| part.needs.iter().cloned())) }
    }

    pub fn needing(mut self, condition: Poly) -> Self {
        let trivial = condition.as_constant().is_some_and(|constant| constant >= 0);
        extend_unique(&mut self.needs, (!trivial).then_some(Need { condition, throughout: None }));
        self
    }
}

/// What has been worked out so far.
#[derive(Default)]
pub struct Memory {
    outside: HashMap<Value, Sym>,
    /// Valid under `known` only.
    pub inside: HashMap<Value, Sym>,
    pub header_phis: HashMap<Value, Sym>,
    pub trips: HashMap<LoopId, Option<Trips>>,
    /// Conditions that hold for the purpose at hand.
    pub known: Vec<Formula>,
    pub open_operations: usize,
    depth: usize,
    outside_depth: usize,
    steps: usize,
}

impl Memory {
    pub fn forget(&mut self) {
        (self.inside, self.header_phis, self.trips) = Default::default();
    }

    /// Counts a step down. Returns false, and counts none, once the work or the depth is used up.
    pub fn enter(&mut self) -> bool {
        self.steps += 1;
        let allowed = self.steps < MOST_STEPS && self.depth < DEPTH;
        self.depth += usize::from(allowed);
        allowed
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}

impl Reader<'_> {
    pub(super) fn bits(&self, value: Value) -> Option<u32> {
        if value.ty().is_pointer() {
            Some(self.nest.pointer_bits)
        } else {
            value.ty().int_bits().filter(|&bits| bits <= 64)
        }
    }

    /// The polynomial of a value. It is lost for a type that has none.
    pub(super) fn sym(&mut self, value: Value) -> Sym {
        let Some(bits) = self.bits(value) else { return Sym::of(Poly::LOST) };
        if let Some(constant) = value.as_int() {
            return Sym::of(i128::from(constant));
        }
        let memory = &self.memory;
        if let Some(known) = memory.header_phis.get(&value).or(memory.inside.get(&value)).or(memory.outside.get(&value))
        {
            return known.clone();
        }
        let outside = !self.root.defines(value) && !self.is_result(value);
        let mut found = None;
        if (!outside || self.memory.outside_depth < OUTSIDE_DEPTH)
            && !self.nest.symbols.is_crowded()
            && self.memory.enter()
        {
            self.memory.outside_depth += usize::from(outside);
            found = if outside { self.look_through(value, bits) } else { self.evaluate(value, bits) };
            self.memory.outside_depth -= usize::from(outside);
            self.memory.leave();
        }
        let sym = found.and_then(|sym| self.tame(sym, bits)).unwrap_or_else(|| self.opaque(value));
        let memory = &mut self.memory;
        let cache = if outside {
            &mut memory.outside
        } else if self.shapes.iter().any(|shape| Some(shape.header) == value.block())
            && value.opcode() == Some(Opcode::Phi)
        {
            &mut memory.header_phis
        } else {
            &mut memory.inside
        };
        cache.insert(value, sym.clone());
        sym
    }

    fn is_result(&self, value: Value) -> bool {
        value.opcode() == Some(Opcode::Phi) && value.block() == Some(self.shapes[0].exit)
    }

    /// Refuses what grows too large, and needs that depend on data, which no guard could check.
    fn tame(&self, mut sym: Sym, bits: u32) -> Option<Sym> {
        let symbols = &self.nest.symbols;
        sym.poly = sym.poly.wrapped(bits);
        sym.needs.retain(|need| symbols.range(&need.condition).low < 0 || need.is_about_memory(symbols));
        let checkable = |need: &Need| need.is_checkable(symbols);
        (!symbols.are_unwieldy(&sym.number(), &Poly::ZERO)
            && symbols.is_small(&sym.poly)
            && sym.poly.leading().0.vars().len() <= MOST_DEGREE
            && sym.needs.len() <= 32
            && sym.needs.iter().all(checkable))
        .then_some(sym)
    }

    pub(super) fn opaque(&mut self, value: Value) -> Sym {
        let range = match value.ty().is_pointer() {
            true if self.nest.pointer_bits < 64 => Interval::unsigned(self.nest.pointer_bits),
            true => Interval::signed(64),
            // The guard freezes an invariant, and frozen poison may lie anywhere in the type.
            false if !self.root.defines(value) && value.may_be_poison() => {
                Interval::signed(self.bits(value).unwrap_or(64))
            }
            false => {
                let (low, high) = self.host.signed_range(value);
                Interval::new(low.into(), high.into())
            }
        };
        let var = if self.root.defines(value) || self.is_result(value) {
            self.data(value, range.low.into(), range.high.into(), None)
        } else {
            let value = self.id(value);
            self.nest.symbols.var(Symbol::Parameter { value, range })
        };
        if value.ty().is_pointer() { Sym { base: Some(var), ..Sym::default() } } else { Sym::of(var) }
    }

    pub(super) fn data(&mut self, value: Value, low: Poly, high: Poly, trend: Option<Poly>) -> Var {
        let loops = self.loops_around(value.block().and_then(|block| self.scope_of(block)).or(Some(LoopId(0))));
        let value = self.id(value);
        self.nest.symbols.var(Symbol::Data { value, loops, low, high, trend })
    }

    /// The number that a value stands for as a signed or an unsigned one.
    pub(super) fn exact(&mut self, value: Value, signed: bool) -> Sym {
        let sym = self.sym(value);
        self.exact_in(sym, self.bits(value).unwrap_or(64), signed)
    }

    pub(super) fn exact_in(&self, sym: Sym, bits: u32, signed: bool) -> Sym {
        let number = sym.number().wrapped(bits);
        match number.as_constant() {
            Some(constant) if constant < 0 && !signed => Sym::from_parts(number + (1 << bits), &[&sym]),
            _ => self.within(
                Sym::from_parts(number, &[&sym]),
                if signed { Interval::signed(bits) } else { Interval::unsigned(bits) },
            ),
        }
    }

    pub(super) fn within(&self, sym: Sym, range: Interval) -> Sym {
        let own = self.nest.symbols.range(&sym.poly);
        let conditions = [
            (own.low < range.low).then(|| &sym.poly - range.low),
            (own.high > range.high).then(|| -&sym.poly + range.high),
        ];
        conditions.into_iter().flatten().fold(sym, Sym::needing)
    }

    /// Follows an invariant only as far as shows how sizes and strides relate.
    fn look_through(&mut self, value: Value, bits: u32) -> Option<Sym> {
        match (value.opcode(), value.intrinsic()) {
            (Some(Opcode::ZExt | Opcode::SExt), _) if self.bits(value.operand(0))? > NARROW_BITS => {
                self.evaluate(value, bits)
            }
            (Some(Opcode::Select), _) => {
                let (_, set) = self.decided_bits().into_iter().find(|&(bit, _)| bit == value.operand(0))?;
                Some(self.sym(value.operand(if set { 1 } else { 2 })))
            }
            // Fortran clamps each extent at zero.
            (_, Some("smax")) if matches!(value.operand(1).as_int(), Some(0 | 1)) => {
                let (size, least) = (self.exact(value.operand(0), true), self.sym(value.operand(1)));
                size.poly.as_var().map(|var| size.needing(Poly::from(var) - least.poly))
            }
            _ => self.ring(value),
        }
    }

    /// The operations that hold modulo `2^width`.
    fn ring(&mut self, value: Value) -> Option<Sym> {
        if value.is_gep() {
            let (constant, indices) = self.host.gep_offset(value)?;
            let mut address = self.sym(value.operand(0));
            address.poly = address.poly + i128::from(constant);
            for (index, scale) in indices {
                let index =
                    if self.bits(index)? < self.nest.pointer_bits { self.exact(index, true) } else { self.sym(index) };
                address = Sym {
                    base: address.base,
                    ..Sym::from_parts(&address.poly + &index.poly * i128::from(scale), &[&address, &index])
                };
            }
            return Some(address);
        }
        let (opcode, operands) = match value.opcode()? {
            Opcode::Or if value.is_disjoint_or() => (Opcode::Add, value),
            Opcode::ExtractValue if value.field() == 0 => (checked_operation(value.operand(0))?.0, value.operand(0)),
            opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul) => (opcode, value),
            Opcode::Shl if value.operand(1).as_int().is_some_and(|shift| (0..64).contains(&shift)) => {
                (Opcode::Shl, value)
            }
            Opcode::Xor if value.operand(1).as_int() == Some(-1) => (Opcode::Xor, value),
            _ => return None,
        };
        let (a, b) = (self.sym(operands.operand(0)), self.sym(operands.operand(1)));
        let poly = match opcode {
            Opcode::Shl => &a.poly * (1 << b.poly.as_constant()?),
            Opcode::Xor => -&a.poly - 1,
            _ => arithmetic(opcode, &a.poly, &b.poly),
        };
        Some(Sym::from_parts(poly, &[&a, &b]))
    }

    fn evaluate(&mut self, value: Value, bits: u32) -> Option<Sym> {
        match value.opcode()? {
            Opcode::Phi => self.phi(value),
            Opcode::Load => self.loaded(value, bits),
            Opcode::Trunc => Some(self.sym(value.operand(0))),
            // Of the values that a frozen poison may take, the copy picks the polynomial's for every use.
            Opcode::Freeze => Some(self.sym(value.operand(0))).filter(|sym| !self.nest.symbols.has_data(&sym.number())),
            Opcode::PtrToInt if bits <= self.nest.pointer_bits => {
                let pointer = self.sym(value.operand(0));
                Some(Sym::from_parts(pointer.number(), &[&pointer]))
            }
            opcode @ (Opcode::ZExt | Opcode::SExt) => match (self.bits(value.operand(0))?, value.operand(0).opcode()) {
                (1, Some(Opcode::ICmp)) if opcode == Opcode::ZExt && is_remainder_test(value.operand(0)) => {
                    self.rounds_up(value.operand(0).operand(0))
                }
                (1, _) => self
                    .formula(value.operand(0))
                    .as_constant()
                    .map(|set| Sym::of(i128::from(set) * if opcode == Opcode::ZExt { 1 } else { -1 })),
                (..=NARROW_BITS, Some(Opcode::Trunc)) => None,
                _ => Some(self.exact(value.operand(0), opcode == Opcode::SExt)),
            },
            Opcode::Add if is_odd_bit(value.operand(1), value.operand(0)) => {
                let (half, odd) = (self.sym(value.operand(0)), self.rounds_up(value.operand(1))?);
                Some(Sym::from_parts(&half.poly + &odd.poly, &[&half, &odd]))
            }
            Opcode::And => self.masked(value, bits),
            Opcode::Select => self.selected(value),
            opcode @ (Opcode::UDiv | Opcode::SDiv | Opcode::LShr | Opcode::AShr) => self.quotient(value, opcode),
            opcode @ (Opcode::URem | Opcode::SRem) => self.remainder(value, opcode == Opcode::SRem),
            Opcode::Call => self.clamped(value),
            _ => self.ring(value),
        }
    }

    /// A load that is the same in all iterations, or that one loop steps through, can be made ahead by the guard.
    fn loaded(&mut self, load: Value, bits: u32) -> Option<Sym> {
        let pointer = (bits > NARROW_BITS && !load.is_atomic_or_volatile()).then(|| self.sym(load.operand(0)))?;
        let (address, symbols) = (pointer.address()?, &self.nest.symbols);
        let loops = symbols.loops(&address.sum());
        let plain = !symbols.has(&address.sum(), |symbol| matches!(symbol, Symbol::Data { .. } | Symbol::Unknown(..)));
        if !plain || loops.len() > 1 || symbols.varies(address.base) {
            return None;
        }
        let id = self.id(load);
        let earlier = self
            .earlier_loads
            .iter()
            .find(|earlier| earlier.is_current && earlier.address == address && earlier.load.ty() == load.ty());
        let (earlier, var) =
            (earlier.map(|earlier| earlier.load), self.nest.symbols.loaded(address, bits, load.ty().is_pointer(), id));
        // Two loads of one address may cancel. This need keeps on record that they were taken to be equal.
        let pointer = pointer.needing(Poly::from(var) - self.nest.symbols.var_range(var).low);
        if let Some(earlier) = earlier {
            // One name for both, since LLVM uses them side by side.
            let mut same = self.sym(earlier);
            let gap = same.number() - var;
            extend_unique(&mut same.needs, pointer.needs);
            return Some(same.needing(-&gap).needing(gap));
        }
        Some(if load.ty().is_pointer() {
            Sym { poly: Poly::ZERO, base: Some(var), ..pointer }
        } else {
            Sym::from_parts(var.into(), &[&pointer])
        })
    }
}

pub fn arithmetic(opcode: Opcode, a: &Poly, b: &Poly) -> Poly {
    match opcode {
        Opcode::Add => a + b,
        Opcode::Sub => a - b,
        _ => a * b,
    }
}

/// The operation of a call that reports overflow, and whether it is signed.
pub fn checked_operation(call: Value) -> Option<(Opcode, bool)> {
    let name = call.intrinsic()?.strip_suffix(".with.overflow")?;
    let opcode = [("add", Opcode::Add), ("sub", Opcode::Sub), ("mul", Opcode::Mul)]
        .into_iter()
        .find(|(own, _)| name.ends_with(own))?
        .1;
    Some((opcode, name.starts_with('s')))
}
