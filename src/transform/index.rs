//! Evaluates polynomials in 64 bits: with overflow checks in the guard, and wrapping in the copy.

use super::Emitter;
use crate::llvm::{IntPredicate, Opcode, Type, Value};
use crate::model::{Address, Monomial, Poly, Symbol, Var};

impl Emitter<'_> {
    pub(super) fn index_type(&self) -> Type {
        self.builder.function.int_type(64)
    }

    pub(super) fn constant(&self, value: i128) -> Value {
        self.index_type().int(value as i64)
    }

    pub(super) fn bind(&mut self, var: Var, value: Value) {
        self.scope.numbers.insert(var.into(), value);
    }

    pub(super) fn number(&mut self, poly: &Poly) -> Value {
        assert!(!poly.is_lost(), "a polynomial overflowed");
        if let Some(constant) = poly.as_constant() {
            return self.constant(constant);
        }
        if let Some(&known) = self.scope.numbers.get(poly).or_else(|| self.invariants.as_ref()?.1.get(poly)) {
            return known;
        }
        if self.nest.symbols.loops(poly).is_empty()
            && let Some((entry, known)) = self.invariants.take()
        {
            let (here, numbers) = (self.builder.block(), std::mem::replace(&mut self.scope.numbers, known));
            self.builder.move_to(entry);
            let value = self.number(poly);
            self.builder.move_to(here);
            self.invariants = Some((entry, std::mem::replace(&mut self.scope.numbers, numbers)));
            return value;
        }
        let value = poly.as_var().map(|var| self.var(var)).unwrap_or_else(|| self.compound(poly));
        self.scope.numbers.insert(poly.clone(), value);
        value
    }

    /// Splits off what changes fastest, so that the rest is shared between forms and can leave loops.
    fn compound(&mut self, poly: &Poly) -> Value {
        let symbols = &self.nest.symbols;
        let constant = poly.constant_term();
        if !matches!(poly.terms(), [(_, 1)]) && self.may_overflow(poly) {
            self.limit_terms(poly);
        }
        if constant != 0 {
            return self.operation(Opcode::Add, &(poly - constant), &constant.into(), poly);
        }
        if self.checking.is_some() && symbols.loops(poly).is_empty() && poly.terms().len() > 1 && poly.content() == 1 {
            // The guard's forms share whole products more often than factors.
            let term = Poly::from_terms([poly.terms().iter().copied().min_by_key(|term| term.1 > 0).expect("terms")]);
            return match term.leading().1 < 0 {
                true => self.operation(Opcode::Sub, &(poly - &term), &-term, poly),
                false => self.operation(Opcode::Add, &(poly - &term), &term, poly),
            };
        }
        if self.checking.is_some() && poly.content() > 1 && poly.leading().0.vars().len() > 1 {
            let content = poly.content();
            return self.operation(Opcode::Mul, &poly.map(|_, factor| factor / content), &content.into(), poly);
        }
        let var =
            poly.vars().max_by_key(|&var| (self.hints.depth(symbols.var_loops(var)), var)).expect("not a constant");
        let (with, without) = poly.partition(|monomial, _| monomial.vars().contains(&var));
        let factor = Poly::from_terms(
            with.terms()
                .iter()
                .filter_map(|(monomial, factor): &(Monomial, i128)| Some((monomial.over(&[var])?, *factor))),
        );
        match (without.is_zero(), with.leading().1 < 0) {
            (true, _) if poly.content() > 1 && factor.as_constant().is_none() => {
                let content = poly.content();
                self.operation(Opcode::Mul, &poly.map(|_, factor| factor / content), &content.into(), poly)
            }
            (true, _) => self.operation(Opcode::Mul, &var.into(), &factor, poly),
            (false, true) => self.operation(Opcode::Sub, &without, &-with, poly),
            (false, false) => self.operation(Opcode::Add, &without, &with, poly),
        }
    }

    fn operation(&mut self, opcode: Opcode, a: &Poly, b: &Poly, result: &Poly) -> Value {
        let (x, y) = (self.number(a), self.number(b));
        if !self.may_overflow(result) {
            return self.builder.binary(opcode, x, y);
        }
        let name = match opcode {
            Opcode::Add => "sadd.with.overflow",
            Opcode::Sub => "ssub.with.overflow",
            _ => "smul.with.overflow",
        };
        let pair = self.builder.intrinsic(name, &[x.ty()], &[x, y]);
        self.require(self.builder.not(self.builder.field(pair, 1)));
        self.builder.field(pair, 0)
    }

    fn var(&mut self, var: Var) -> Value {
        let builder = self.builder;
        let symbol = self.nest.symbols.get(var);
        match &*symbol {
            // The original may never branch on a value that is poison, so the guard must not either.
            Symbol::Parameter { value, .. } => self.widened(builder.freeze(self.value(*value))),
            Symbol::Data { value, .. } => self.widened(self.value(*value)),
            Symbol::Loaded { test: Some(test), .. } => {
                let (test, loaded) = (self.origin.value(*test), self.loaded(var));
                let operands = test.operands().map(|it| if self.origin.loops[0].defines(it) { loaded } else { it });
                let outcome = builder.freeze(builder.copy(test, &operands.collect::<Vec<_>>()));
                builder.cast(Opcode::ZExt, outcome, self.index_type())
            }
            Symbol::Loaded { .. } => {
                let loaded = self.loaded(var);
                self.widened(if self.checking.is_some() { builder.freeze(loaded) } else { loaded })
            }
            Symbol::Min(a, b) | Symbol::Max(a, b) => {
                let name = if matches!(*symbol, Symbol::Min(..)) { "smin" } else { "smax" };
                builder.intrinsic(name, &[self.index_type()], &[self.number(a), self.number(b)])
            }
            Symbol::Div(dividend, divisor) => self.quotient(dividend, divisor),
            Symbol::Counter(_) | Symbol::Unknown(..) | Symbol::Statistic(..) => panic!("{symbol:?} has no value here"),
        }
    }

    fn widened(&self, value: Value) -> Value {
        if value.ty().is_pointer() {
            self.builder.cast(Opcode::PtrToInt, value, self.index_type())
        } else {
            self.builder.resize(value, self.index_type())
        }
    }

    fn quotient(&mut self, dividend: &Poly, divisor: &Poly) -> Value {
        let (builder, a) = (self.builder, self.number(dividend));
        let b = match divisor.as_constant() {
            Some(constant) if constant.count_ones() == 1 => {
                return builder.binary(Opcode::AShr, a, self.constant(constant.trailing_zeros().into()));
            }
            Some(constant) => self.constant(constant),
            // Where the statement that needs it does not run, the divisor may be poison.
            None => builder.intrinsic("smax", &[a.ty()], &[builder.freeze(self.number(divisor)), self.constant(1)]),
        };
        // Rounding down is dividing the complement of a negative number.
        let sign = builder.binary(Opcode::AShr, a, self.constant(63));
        builder.binary(Opcode::Xor, builder.binary(Opcode::UDiv, builder.binary(Opcode::Xor, a, sign), b), sign)
    }

    /// The value of a [`Symbol::Loaded`] in its own type.
    pub(super) fn loaded(&mut self, var: Var) -> Value {
        if let Some(&known) = self.scope.pointers.get(&var) {
            return known;
        }
        let symbols = &self.nest.symbols;
        let (Symbol::Loaded { address, .. }, Some(model)) = (&*symbols.get(var), symbols.load_of(var)) else {
            panic!("not a load")
        };
        assert!(self.checking.is_some() || symbols.varies(var), "the guard makes all invariant loads");
        let load = self.builder.load(self.origin.value(model).ty(), self.address(address, 1));
        load.set_alignment(1);
        self.hints.add_to_group(self.builder.function, load);
        self.scope.pointers.insert(var, load);
        load
    }

    pub(super) fn pointer(&mut self, base: Var) -> Value {
        match *self.nest.symbols.get(base) {
            Symbol::Parameter { value, .. } | Symbol::Data { value, .. } => self.value(value),
            _ => self.loaded(base),
        }
    }

    /// An address, counted in elements of `bytes` where that is exact: the vectorizer then sees unit strides.
    pub(super) fn address(&mut self, address: &Address, bytes: u32) -> Value {
        let is_unit = bytes.is_power_of_two() && bytes <= 8 && self.builder.function.is_dense(self.element_type(bytes));
        let unit = if is_unit { bytes } else { 1 };
        self.since_start(address, unit).unwrap_or_else(|| {
            let (unit, index) =
                address.offset.exact_div(unit.into()).map_or((1, address.offset.clone()), |index| (unit, index));
            self.builder.element(self.element_type(unit), self.pointer(address.base), self.number(&index))
        })
    }

    pub(super) fn element_type(&self, bytes: u32) -> Type {
        self.builder.function.int_type(8 * bytes)
    }

    /// Whether `poly >= 0`, as a comparison of its two sides, which overflow less easily than their difference.
    pub(super) fn is_not_negative(&mut self, poly: &Poly) -> Value {
        let constant = poly.constant_term();
        let (plus, minus) = (poly - constant).partition(|_, factor| factor > 0);
        let (varying, invariant) = self.nest.symbols.split_varying(poly);
        let (predicate, left, right) = match constant {
            // The copy checks no sum, and only these two parts are known to be small.
            _ if self.checking.is_none() => (IntPredicate::SGE, varying, -invariant),
            _ if constant.abs() >= 1 << 62 && !plus.is_zero() && !minus.is_zero() => {
                (IntPredicate::SGE, plus + minus, (-constant).into())
            }
            _ if plus.is_zero() => (IntPredicate::SLE, -minus, constant.into()),
            -1 => (IntPredicate::SGT, plus, -minus),
            _ => (IntPredicate::SGE, plus, -minus - constant),
        };
        let left = self.number(&left);
        match right.as_constant().map(i64::try_from) {
            Some(Err(_)) => self.builder.function.int_type(1).int((constant > 0).into()),
            _ => self.builder.compare(predicate, left, self.number(&right)),
        }
    }
}
