//! Operations that no polynomial follows: masks, choices, divisions and clamps. Each becomes a symbol of its own.

use super::formula::Formula;
use super::reader::Reader;
use super::sym::{NARROW_BITS, Sym};
use crate::llvm::{Opcode, Value};
use crate::model::{Interval, Poly, Symbol};
use itertools::Itertools;

/// No nest pays at a size below this.
const TINY: i128 = 4;

impl Reader<'_> {
    /// A mask of one run of ones that reaches high enough is how LLVM writes a narrowing cast or a rounding.
    pub(super) fn masked(&mut self, value: Value, bits: u32) -> Option<Sym> {
        let mask = u128::from(value.operand(1).as_int()? as u64) & ((1 << bits) - 1);
        let (low, high) = (mask.trailing_zeros(), u128::BITS - mask.leading_zeros());
        let operand = self.sym(value.operand(0));
        if high < NARROW_BITS
            && mask != 0
            && mask.count_ones() == high - low
            && operand.poly.exact_div(1 << low).is_some()
            && let Some(index) = self.masked_round(value, &operand, 1 << high)
        {
            return Some(index);
        } else if high < NARROW_BITS || mask.count_ones() != high - low {
            return (high < bits)
                .then(|| Sym::of(self.data(value, Poly::ZERO, (mask as i128).into(), Some(operand.poly))));
        }
        let number = self.exact_in(operand, high, false);
        Some(Sym { poly: self.nest.symbols.div(&number.poly, &(1 << low).into()) * (1 << low), ..number })
    }

    /// `row << 7 | column` is a sum, assuming that the column fits the bits that the row leaves free.
    pub(super) fn joined_bits(&mut self, or: Value, bits: u32) -> Option<Sym> {
        let sides = super::borders::is_index(or).then(|| [0, 1].map(|at| self.sym(or.operand(at))))?;
        let free = |side: &Sym| side.poly.content().trailing_zeros();
        let [column, row] = sides.iter().sorted_by_key(|side| free(side)).collect_array()?;
        let symbols = &self.nest.symbols;
        let are_counted =
            sides.iter().all(|side| !symbols.has_data(&side.poly) && !symbols.loops(&side.poly).is_empty());
        (are_counted && (free(column) + 1..bits.min(NARROW_BITS)).contains(&free(row))).then_some(())?;
        let column = self.within(column.clone(), Interval::unsigned(free(row)));
        Some(Sym::from_parts(&row.poly + &column.poly, &[row, &column]))
    }

    pub(super) fn selected(&mut self, select: Value) -> Option<Sym> {
        let condition = self.formula(select.operand(0));
        if let Some(first) = condition.as_constant() {
            return Some(self.sym(select.operand(if first { 1 } else { 2 })));
        }
        if let Some(chosen) = self.laid_out(select, &condition) {
            return Some(chosen);
        }
        let (yes, no) = (self.sym(select.operand(1)), self.sym(select.operand(2)));
        let general = condition.clone().special_case(&yes, &no, &self.nest.symbols);
        if let Some(general) =
            general.or_else(|| condition.clone().negated().special_case(&no, &yes, &self.nest.symbols))
        {
            return Some(general);
        } else if select.ty().is_pointer() {
            return self.clamped_pointer(select);
        }
        select.ty().int_bits().filter(|&bits| bits > 1)?;
        let (a, b) = (self.exact(select.operand(1), true), self.exact(select.operand(2), true));
        let symbols = &self.nest.symbols;
        if let Some(extreme) = self.extreme(&condition, &a, &b, false) {
            return Some(extreme);
        }
        let both_sides = [(condition.clone(), &a, &b), (condition.clone().negated(), &b, &a)];
        if let Some(clamped) =
            both_sides.into_iter().find_map(|(test, edge, rest)| self.clamped_twice(test, edge, rest))
        {
            return Some(clamped);
        }
        if let Some(index) = self.at_border(select, &[(condition.clone(), a.clone()), (condition.negated(), b.clone())])
        {
            return Some(index);
        }
        let [low, high] = [false, true].map(|greater| symbols.pick(a.poly.clone(), b.poly.clone(), greater));
        let trend = if symbols.loops(&a.poly).is_empty() { &b } else { &a }.poly.clone();
        (!symbols.are_unwieldy(&low, &high))
            .then(|| Sym::from_parts(self.data(select, low, high, Some(trend)).into(), &[&a, &b]))
    }

    /// A choice whose sides cross just where its test changes, as in `i < n ? 2 * i : 2 * n - 2`, is the greater or the
    /// lesser of them. LLVM may have given the two `n` different names, so with `may_guess` the guard compares them.
    fn extreme(&self, condition: &Formula, yes: &Sym, no: &Sym, may_guess: bool) -> Option<Sym> {
        let (Formula::NotNegative(test), gap) = (condition, &yes.poly - &no.poly) else { return None };
        let symbols = &self.nest.symbols;
        let factor = |form: &Poly| match symbols.split_varying(form) {
            (varying, _) if !varying.is_zero() => varying.leading().1,
            _ => form.leading().1,
        };
        let slope = factor(&gap).checked_div(factor(&test.poly)).filter(|&slope| slope != 0)?;
        let (at_zero, [low, high]) = (gap - &test.poly * slope, [slope.min(0), slope.max(0)]);
        let is_likely = may_guess
            && at_zero.vars().count() == 2
            && symbols.loops(&at_zero).is_empty()
            && !symbols.loops(&test.poly).is_empty();
        at_zero.as_constant().map_or(is_likely, |it| (low..=high).contains(&it)).then(|| {
            // Offsets in bytes stay multiples of the element.
            let in_units =
                |unit: i128| Some(symbols.pick(yes.poly.exact_div(unit)?, no.poly.exact_div(unit)?, slope > 0) * unit);
            let picked = [8, 4, 2, 1].into_iter().find_map(in_units).unwrap_or(Poly::LOST);
            Sym::from_parts(picked, &[yes, no, test]).assuming(&at_zero - low).assuming(-at_zero + high)
        })
    }

    /// The same for a phi with two ways into it, such as a counter that goes on from a loop which may be skipped.
    pub(super) fn merged_extreme(&self, phi: Value, incoming: &[Sym], ways: Vec<Formula>) -> Option<Sym> {
        let ([yes, no], bits, symbols) =
            (<&[Sym; 2]>::try_from(incoming).ok()?, phi.ty().int_bits()?, &self.nest.symbols);
        let [to_yes, to_no] = ways.into_iter().map(Formula::conjuncts).collect_array()?;
        let parts = |way: &Formula| to_no.iter().any(|other| other.is_same_test(&way.clone().negated()));
        let condition = to_yes.into_iter().find(parts)?;
        let Formula::NotNegative(test) = &condition else { return None };
        // A side counts only on its own way, where a test settles some of its minima, maxima and assumptions.
        let on_way = |side: &Sym, known: Poly| {
            let holds = |form: &Poly| form.excess(&known).is_some_and(|excess| excess >= 0);
            let settled = |var| match &*symbols.get(var) {
                Symbol::Max(a, b) => {
                    [(a, b), (b, a)].into_iter().find(|&(a, b)| holds(&(a - b))).map(|it| it.0.clone())
                }
                Symbol::Min(a, b) => {
                    [(a, b), (b, a)].into_iter().find(|&(a, b)| holds(&(b - a))).map(|it| it.0.clone())
                }
                _ => None,
            };
            let mut side =
                self.exact_in(Sym { poly: symbols.rewrite(&side.poly, &settled), ..side.clone() }, bits, true);
            side.assumed.retain(|it| it.throughout.is_some() || it.is_about_memory(symbols) || !holds(&it.condition));
            (!symbols.has_data(&side.poly) && symbols.loads(&side.poly).is_empty()).then_some(side)
        };
        let (yes, no) = (on_way(yes, test.poly.clone())?, on_way(no, -&test.poly - 1)?);
        self.extreme(&condition, &yes, &no, false)
    }

    /// A choice between two places in one array: a clamp, or one that only a tiny size makes the other way.
    pub(super) fn clamped_pointer(&mut self, select: Value) -> Option<Sym> {
        let sides = select.ty().is_pointer().then(|| [1, 2].map(|side| self.sym(select.operand(side))))?;
        let base = Some(sides[0].base.filter(|_| sides[0].base == sides[1].base)?);
        let [yes, no] = sides.map(|side| self.exact_in(Sym { base: None, ..side }, self.nest.pointer_bits, true));
        let test = Some(select.operand(0)).filter(|test| test.opcode() == Some(Opcode::ICmp))?;
        let condition = self.comparison(test.predicate(), test.operand(0), test.operand(1));
        let usual = |(condition, side): (Formula, &Sym)| {
            let test = match condition {
                Formula::NotNegative(test) => test,
                Formula::NotZero(test) => Sym { poly: &test.poly - 1, ..test },
                _ => return None,
            };
            let size = (&test.poly - test.poly.constant_term()).as_var()?;
            (!self.nest.symbols.varies(size) && (-TINY..0).contains(&test.poly.constant_term()))
                .then(|| Sym::from_parts(side.poly.clone(), &[side, &test]).assuming(test.poly))
        };
        // What is only compared with constants or joined with others is a flag, whose sides are both usual.
        let is_logic = |user: Value| match user.opcode() {
            Some(Opcode::ICmp) => user.operand(1).is_constant(),
            opcode => matches!(opcode, Some(Opcode::And | Opcode::Or | Opcode::Xor)),
        };
        let is_size = !test.operand(0).users().all(is_logic);
        let sides = [(condition.clone(), &yes), (condition.clone().negated(), &no)];
        let usual = sides.into_iter().filter(|_| is_size).find_map(usual);
        Some(Sym { base, ..usual.or_else(|| self.extreme(&condition, &yes, &no, true))? })
    }

    /// An index that is `edge` where it lies beyond that, and else `rest`, which holds it in on the other side.
    fn clamped_twice(&self, test: Formula, edge: &Sym, rest: &Sym) -> Option<Sym> {
        let (symbols, Formula::NotNegative(test)) = (&self.nest.symbols, test) else { return None };
        let ([a, b], is_maximum) = symbols.clamp(rest.poly.as_var()?)?;
        let ((index, limit), sign) =
            (if symbols.loops(&a).is_empty() { (b, a) } else { (a, b) }, if is_maximum { -1 } else { 1 });
        let room = (limit - &edge.poly) * sign;
        let is_beyond = matches!((&test.poly - (&edge.poly - index) * sign).as_constant(), Some(0 | -1));
        let held = symbols.pick(edge.poly.clone(), rest.poly.clone(), !is_maximum);
        (is_beyond && symbols.loops(&room).is_empty())
            .then(|| Sym::from_parts(held, &[edge, rest, &test]).assuming(room))
    }

    /// A choice ahead of the nest that only an empty slice makes the other way.
    pub(super) fn unless_empty(&mut self, select: Value) -> Option<Sym> {
        let test = select.operand(0);
        let length = self.is_ruled_out(test).then(|| self.exact(test.operand(0), false))?;
        let usual = self.sym(select.operand(2));
        Some(
            Sym { base: usual.base, ..Sym::from_parts(usual.poly.clone(), &[&usual, &length]) }
                .assuming(length.poly - 1),
        )
    }

    /// A positive invariant.
    fn divisor(&mut self, value: Value, signed: bool) -> Option<Sym> {
        let divisor = self.exact(value, signed);
        let positive = &divisor.poly - 1;
        self.nest.symbols.loops(&divisor.poly).is_empty().then(|| divisor.assuming(positive))
    }

    pub(super) fn quotient(&mut self, value: Value, opcode: Opcode) -> Option<Sym> {
        let divisor = match opcode {
            Opcode::LShr | Opcode::AShr => {
                Sym::of(1 << value.operand(1).as_int().filter(|shift| (0..63).contains(shift))?)
            }
            _ => self.divisor(value.operand(1), opcode == Opcode::SDiv)?,
        };
        let mut dividend = self.exact(value.operand(0), matches!(opcode, Opcode::AShr | Opcode::SDiv));
        if opcode == Opcode::SDiv {
            dividend = dividend.clone().assuming(dividend.poly);
        }
        let symbols = &self.nest.symbols;
        if let Some(unit) = divisor.poly.as_constant().filter(|&unit| unit > 0) {
            // A run-time stride in bytes that is turned into one in elements, as Fortran does, divides evenly.
            let uneven = symbols.split_varying(&dividend.poly).0.partition(|_, factor| factor % unit != 0).0;
            let strides =
                uneven.terms().iter().map(|term| term.0.vars().iter().copied().find(|&var| !symbols.varies(var)));
            for stride in strides.collect::<Option<Vec<_>>>().unwrap_or_default() {
                let even = symbols.div(&stride.into(), &divisor.poly) * unit;
                dividend.poly = dividend.poly.replace(|var| (var == stride).then(|| even.clone()));
                dividend = dividend.assuming(even - stride);
            }
        }
        Some(Sym::from_parts(symbols.div(&dividend.poly, &divisor.poly), &[&dividend, &divisor]))
    }

    pub(super) fn remainder(&mut self, value: Value, signed: bool) -> Option<Sym> {
        let divisor = self.divisor(value.operand(1), signed)?;
        if let Some(index) = self.wrapped_round(value, &divisor, signed) {
            return Some(index);
        }
        let dividend =
            if signed { self.exact(value.operand(0), true) } else { Sym::of(self.sym(value.operand(0)).poly) };
        let rest = self.data(value, Poly::ZERO, &divisor.poly - 1, Some(dividend.poly.clone()));
        let divisor = self.within(divisor, Interval::signed(self.bits(value)?));
        Some(Sym::from_parts(rest.into(), &[&dividend, &divisor]).assuming(if signed {
            dividend.poly
        } else {
            Poly::ZERO
        }))
    }

    /// One if a division leaves a remainder: what rounding up adds to rounding down.
    pub(super) fn rounds_up(&mut self, remainder: Value) -> Option<Sym> {
        let divisor = match remainder.opcode()? {
            Opcode::URem => self.divisor(remainder.operand(1), false)?,
            _ => Sym::of(i128::from(remainder.operand(1).as_int()?) + 1),
        };
        let (dividend, symbols) = (self.exact(remainder.operand(0), false), &self.nest.symbols);
        let extra = symbols.div(&(&dividend.poly + &divisor.poly - 1), &divisor.poly)
            - symbols.div(&dividend.poly, &divisor.poly);
        Some(Sym::from_parts(extra, &[&dividend, &divisor]))
    }

    pub(super) fn clamped(&mut self, call: Value) -> Option<Sym> {
        let name =
            call.intrinsic().filter(|name| matches!(*name, "smin" | "smax" | "umin" | "umax" | "usub.sat" | "abs"))?;
        let signed = !name.starts_with('u');
        let a = self.exact(call.operand(0), signed);
        let b = if name == "abs" { Sym::of(-&a.poly) } else { self.exact(call.operand(1), signed) };
        let symbols = &self.nest.symbols;
        if let Some(limit) = [(&a, &b), (&b, &a)]
            .into_iter()
            .find(|(data, limit)| name == "umin" && symbols.has_data(&data.poly) && !symbols.has_data(&limit.poly))
        {
            let limit = self.within(limit.1.clone(), Interval::signed(self.bits(call)?));
            return Some(Sym::from_parts(self.data(call, Poly::ZERO, limit.poly.clone(), None).into(), &[&limit]));
        }
        let is_settled = |known: &'_ Formula| match known {
            Formula::NotNegative(test) if name == "umin" => [(&a, &b), (&b, &a)]
                .into_iter()
                .find(|(more, less)| {
                    (&more.poly - &less.poly - &test.poly).as_constant().is_some_and(|slack| slack >= 0)
                })
                .map(|(_, less)| Sym::from_parts(less.poly.clone(), &[&a, &b, test])),
            _ => None,
        };
        if let Some(least) = self.memory.known.iter().find_map(is_settled) {
            return Some(least);
        }
        let poly = match name {
            "usub.sat" => symbols.max(&a.poly - &b.poly, Poly::ZERO),
            _ => symbols.pick(a.poly.clone(), b.poly.clone(), !name.ends_with("min")),
        };
        Some(Sym::from_parts(poly, &[&a, &b]))
    }
}
