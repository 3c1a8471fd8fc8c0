//! Integers and pointers as polynomials in counters and invariants.
//!
//! A value equals its polynomial modulo `2^width`, which sums and products keep whatever their flags say.
//! An operation that needs the number itself, such as a widening or a division, adds an *assumption*: that the
//! polynomial stays within the type. Assumptions travel with the value, and the guard checks those that are used.

use super::idioms::{
    arithmetic, checked_operation, complemented_if_negative, is_direction, is_odd_bit, is_remainder_test,
};
use super::reader::{Constants, Reader};
use super::sym::{Assumed, NARROW_BITS, Sym};
use crate::llvm::{Opcode, Value};
use crate::model::{Interval, LoopId, Poly, Symbol, Var, extend_unique};

/// How far to follow the computation of an invariant.
const OUTSIDE_DEPTH: usize = 6;
const MOST_DEGREE: usize = 4;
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
        let sym = self.in_whole_rows(sym);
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

    /// Refuses what grows too large, and assumptions that depend on data, which no guard could check.
    fn tame(&self, mut sym: Sym, bits: u32) -> Option<Sym> {
        let symbols = &self.nest.symbols;
        sym.poly = sym.poly.wrapped(bits);
        sym.assumed
            .retain(|assumption| symbols.range(&assumption.condition).low < 0 || assumption.is_about_memory(symbols));
        let checkable = |assumption: &Assumed| assumption.is_checkable(symbols);
        (!symbols.are_unwieldy(&sym.number(), &Poly::ZERO)
            && symbols.is_small(&sym.poly)
            && sym.poly.leading().0.vars().len() <= MOST_DEGREE
            && sym.assumed.len() <= 32
            && sym.assumed.iter().all(checkable))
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
            let (is_direction, value) = (is_direction(value), self.id(value));
            let var = self.nest.symbols.var(Symbol::Parameter { value, range });
            extend_unique(&mut self.nest.symbols.directions, is_direction.then_some(var));
            var
        };
        if value.ty().is_pointer() { Sym { base: Some(var), ..Sym::default() } } else { self.invariant(value, var) }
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
        let known = self.nest.symbols.range(&sym.poly);
        let conditions = [
            (known.low < range.low).then(|| &sym.poly - range.low),
            (known.high > range.high).then(|| -&sym.poly + range.high),
        ];
        conditions.into_iter().flatten().fold(sym, Sym::assuming)
    }

    /// Follows an invariant only as far as shows how sizes and strides relate.
    fn look_through(&mut self, value: Value, bits: u32) -> Option<Sym> {
        match (value.opcode(), value.intrinsic()) {
            (Some(Opcode::ZExt | Opcode::SExt), _) if self.bits(value.operand(0))? > NARROW_BITS => {
                self.evaluate(value, bits)
            }
            (Some(Opcode::Select), _) => {
                match self.decided_bits().into_iter().find(|&(bit, _)| bit == value.operand(0)) {
                    Some((_, set)) => Some(self.sym(value.operand(if set { 1 } else { 2 }))),
                    None => self.unless_empty(value).or_else(|| self.clamped_pointer(value)),
                }
            }
            (Some(Opcode::Load), _) => self.loaded_again(value),
            // Fortran clamps each extent at zero.
            (_, Some("smax")) if matches!(value.operand(1).as_int(), Some(0 | 1)) => {
                let (size, least) = (self.exact(value.operand(0), true), self.sym(value.operand(1)));
                size.poly.as_var().map(|var| size.assuming(Poly::from(var) - least.poly))
            }
            _ => self.ring(value),
        }
    }

    /// LLVM loads a pointer again behind each store that might have changed it, which in truth hardly any does. Under
    /// two names, the nest's own array would seem to be two that overlap. So it would where a helper loads a pointer
    /// or a size that its caller has stored.
    fn loaded_again(&mut self, load: Value) -> Option<Sym> {
        let earlier = load.ty().is_pointer().then(|| *self.memory.first_loads.entry(load.operand(0)).or_insert(load));
        let first = self.only_stored(load).or(earlier)?;
        let same = (first != load).then(|| self.sym(first))?;
        let gap = same.number() - self.opaque(load).number();
        Some(same.assuming(-&gap).assuming(gap))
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
            Opcode::Load => self.counted(value).or_else(|| self.loaded(value, bits)),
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
                (bits, _) if opcode == Opcode::ZExt && self.is_negated_size(value) => {
                    let operand = self.sym(value.operand(0));
                    let negative = self.within(operand, Interval::new(-(1 << bits), -1));
                    Some(Sym { poly: &negative.poly + (1 << bits), ..negative })
                }
                _ => Some(self.exact(value.operand(0), opcode == Opcode::SExt)),
            },
            Opcode::Add if is_odd_bit(value.operand(1), value.operand(0)) => {
                let (half, odd) = (self.sym(value.operand(0)), self.rounds_up(value.operand(1))?);
                Some(Sym::from_parts(&half.poly + &odd.poly, &[&half, &odd]))
            }
            Opcode::Xor => {
                let Some(index) = complemented_if_negative(value, bits) else { return self.ring(value) };
                let index = self.exact(index, true);
                Some(Sym { poly: self.nest.symbols.max(index.poly.clone(), -&index.poly - 1), ..index })
            }
            Opcode::Or if !value.is_disjoint_or() => self.joined_bits(value, bits),
            Opcode::And => self.masked(value, bits),
            Opcode::Select => self.selected(value),
            opcode @ (Opcode::UDiv | Opcode::SDiv | Opcode::LShr | Opcode::AShr) => self.quotient(value, opcode),
            opcode @ (Opcode::URem | Opcode::SRem) => self.remainder(value, opcode == Opcode::SRem),
            Opcode::Call => self.clamped(value),
            _ => self.ring(value),
        }
    }

    /// LLVM widens the start of `for (i = -r; ...)` without its sign if only the low bits of the counter are used.
    fn is_negated_size(&self, widening: Value) -> bool {
        let operand = widening.operand(0);
        !self.root.defines(operand)
            && operand.opcode() == Some(Opcode::Sub)
            && operand.operand(0).as_int() == Some(0)
            && widening.users().all(|user| user.opcode() == Some(Opcode::Phi))
    }

    /// A load that is the same in all iterations, or that one loop steps through, can be made ahead by the guard.
    fn loaded(&mut self, load: Value, bits: u32) -> Option<Sym> {
        (!self.guesses.unsafe_loads.contains(&Some(load))).then_some(())?;
        let is_flag = bits == 8 && self.is_flag(load);
        let is_index = bits > NARROW_BITS || is_flag || picks_row(load);
        let pointer = (is_index && !load.is_atomic_or_volatile()).then(|| self.sym(load.operand(0)))?;
        let (address, symbols) = (pointer.address()?, &self.nest.symbols);
        let loops = symbols.loops(&address.sum());
        let plain = !symbols.has(&address.sum(), |symbol| matches!(symbol, Symbol::Data { .. } | Symbol::Unknown(..)));
        if !plain || loops.len() > usize::from(bits > NARROW_BITS) || symbols.varies(address.base) {
            return None;
        }
        let id = self.id(load);
        let earlier = self
            .earlier_loads
            .iter()
            .find(|earlier| earlier.is_current && earlier.address == address && earlier.load.ty() == load.ty());
        let (earlier, var) =
            (earlier.map(|earlier| earlier.load), self.nest.symbols.loaded(address, bits, load.ty().is_pointer(), id));
        // Two loads of one address may cancel. This assumption keeps on record that they were taken to be equal.
        let pointer = pointer.assuming(Poly::from(var) - self.nest.symbols.var_range(var).low);
        if let Some(earlier) = earlier {
            // One name for both, since LLVM uses them side by side.
            let mut same = self.sym(earlier);
            let gap = same.number() - var;
            extend_unique(&mut same.assumed, pointer.assumed);
            return Some(same.assuming(-&gap).assuming(gap));
        }
        Some(if load.ty().is_pointer() {
            Sym { poly: Poly::ZERO, base: Some(var), ..pointer }
        } else if bits <= NARROW_BITS && !is_flag && load.users().any(|it| it.opcode() == Some(Opcode::ZExt)) {
            // The symbol has a sign.
            let modulus = 1 << bits;
            Sym::from_parts(-self.nest.symbols.div(&var.into(), &modulus.into()) * modulus + var, &[&pointer])
        } else {
            let number = self.invariant(load.operand(0), var);
            Sym::from_parts(number.poly.clone(), &[&number, &pointer])
        })
    }

    /// What a parameter, or the field at an address, is taken to be.
    fn invariant(&mut self, key: Value, var: Var) -> Sym {
        let Constants { invariants, number } = self.guesses.constants;
        if !invariants.contains(&Some(key)) {
            return Sym::of(var);
        }
        extend_unique(&mut self.origin.constants, [var]);
        let gap = Poly::from(var) - i128::from(number);
        Sym::of(i128::from(number)).assuming(-&gap).assuming(gap)
    }
}

/// Whether a narrow number is only widened into an index, as a letter that picks a row of a table is.
fn picks_row(load: Value) -> bool {
    let is_widening = |user: Value| matches!(user.opcode(), Some(Opcode::ZExt | Opcode::SExt));
    load.users().all(|user| is_widening(user) && user.users().any(|it| it.is_gep() || it.opcode() == Some(Opcode::Mul)))
}
