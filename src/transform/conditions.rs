//! Emits statements under their predicates. Neighbours with the same predicate share one branch.
//!
//! An integer division stays inside such a branch only if it differs from one iteration to the next. LLVM's vectorizer
//! divides there once for each active lane, and may then take a quotient that all lanes share from the first lane,
//! although that lane never ran.

use super::Emitter;
use super::flow::Branch;
use super::harmless::{self, Mask};
use crate::llvm::{Builder, IntPredicate, Opcode, Value};
use crate::model::{Action, LoopId, Poly, Statement, Symbol, ValueId, Var, unique};
use rustc_hash::FxHashSet as HashSet;

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        let (builder, mut rest, mut quotients) = (self.builder, statements, Vec::new());
        let lifted = self.lifted_divisions(statements);
        let is_lifted = |statement: &Statement| lifted.contains(&statement.value);
        let joins = |a: &Statement, b: &Statement| {
            a.predicate == b.predicate && !is_lifted(a) && !is_lifted(b) && self.divisions(b).is_empty()
        };
        for group in statements.chunk_by(joins).collect::<Vec<_>>() {
            rest = &rest[group.len()..];
            if group[0].predicate.is_always() {
                group.iter().for_each(|statement| self.statement(statement, None));
                continue;
            }
            let holds = self.holds(&group[0].predicate);
            if is_lifted(&group[0]) {
                let mut mask = self.mask(holds);
                self.statement(&group[0], Some(&mut mask));
                quotients.push(self.value(group[0].value));
                continue;
            }
            let (branch, inside) = self.scoped(|emitter| {
                quotients.extend(emitter.divide_ahead(&group[0], holds));
                let raising = group.iter().find(|own| emitter.may_raise_flag(own));
                let mut mask = raising.map(|_| emitter.mask(holds));
                let gate =
                    raising.zip(mask.as_mut()).map_or(holds, |(own, mask)| mask.gate(emitter.origin.value(own.source)));
                let branch = Branch::open(builder, emitter.anchored(gate, std::mem::take(&mut quotients)));
                group.iter().for_each(|statement| emitter.statement(statement, mask.as_mut()));
                (branch, emitter.scope.values.clone())
            });
            let last = branch.close(builder);
            let used: Vec<_> = rest.iter().flat_map(|statement| statement.uses(&self.nest.symbols)).collect();
            for statement in group.iter().filter(|statement| used.contains(&statement.value)) {
                self.scope.values.insert(statement.value, branch.merge(builder, inside[&statement.value], last));
            }
        }
    }

    /// The divisions that may trap and that have no operand which is sure to differ between lanes.
    fn lifted_divisions(&self, statements: &[Statement]) -> Vec<ValueId> {
        let (mut differing, mut lifted) = (HashSet::default(), Vec::new());
        for statement in statements {
            let differs = match &statement.action {
                Action::Compute(operands, _) => operands.iter().any(|operand| differing.contains(operand)),
                Action::Copy(value) => differing.contains(value),
                Action::Index(_) | Action::Load(_) => statement.polys().iter().any(|poly| self.differs_by_lane(poly)),
                _ => false,
            };
            if differs {
                differing.insert(statement.value);
            } else if matches!(statement.action, Action::Compute(..))
                && harmless::may_trap(self.origin.value(statement.source))
            {
                lifted.push(statement.value);
            }
        }
        lifted
    }

    /// Whether a form moves with each loop that LLVM could vectorize here: the innermost, and the next one out if that
    /// may be unrolled in full. Neighbours can share a quotient, and data can be anything.
    fn differs_by_lane(&self, poly: &Poly) -> bool {
        let symbols = &self.nest.symbols;
        let is_plain = |var: Var| !matches!(*symbols.get(var), Symbol::Div(..) | Symbol::Data { .. });
        let (moving, mut around) = (symbols.loops(poly), self.hints.open_loops().iter().rev());
        let is_short = |&id: &LoopId| self.hints.may_be_short.contains(&id);
        let last = around.find(|&id| !moving.contains(*id) || !is_short(id));
        symbols.parts(poly).into_iter().all(is_plain) && last.is_some_and(|&id| moving.contains(id))
    }

    /// The x87 unit has no vectors, and a mask would round its values.
    fn may_raise_flag(&self, statement: &Statement) -> bool {
        !self.origin.has_excess_precision
            && matches!(statement.action, Action::Compute(..))
            && harmless::may_raise_flag(self.origin.value(statement.source))
    }

    /// The quotients in a statement's polynomials that may trap, that vary in the nest, and that lanes may share.
    fn divisions(&self, statement: &Statement) -> Vec<Var> {
        let symbols = &self.nest.symbols;
        let is_division = |&var: &Var| {
            let Symbol::Div(dividend, divisor) = &*symbols.get(var) else { return false };
            let differs = self.differs_by_lane(dividend) || self.differs_by_lane(divisor);
            divisor.as_constant().is_none() && symbols.varies(var) && !differs
        };
        unique(statement.polys().iter().flat_map(|poly| symbols.parts(poly)).filter(is_division))
    }

    /// Computes a statement's quotients whether or not it runs. The loads in them are made only if it does.
    fn divide_ahead(&mut self, statement: &Statement, holds: Value) -> Vec<Value> {
        let (builder, divisions) = (self.builder, self.divisions(statement));
        let divide = |var: Var| {
            let mut loads = self.nest.symbols.loads(&var.into());
            loads.retain(|load| !self.scope.pointers.contains_key(load));
            for load in loads {
                let branch = Branch::open(builder, holds);
                let value = self.scoped(|emitter| emitter.loaded(load));
                let last = branch.close(builder);
                self.scope.pointers.insert(load, branch.merge(builder, value, last));
            }
            self.number(&var.into())
        };
        divisions.into_iter().map(divide).collect()
    }

    /// The condition, made to depend on the quotients. A later pass would else sink each into the branch that uses it.
    fn anchored(&mut self, holds: Value, mut quotients: Vec<Value>) -> Value {
        let builder = self.builder;
        quotients.retain(|quotient| quotient.ty().int_bits().is_some());
        quotients.into_iter().fold(holds, |holds, quotient| {
            let zero = self.hidden_zero();
            let nothing = builder.binary(Opcode::And, builder.resize(builder.freeze(quotient), zero.ty()), zero);
            builder.binary(Opcode::And, holds, builder.compare(IntPredicate::EQ, nothing, zero.ty().int(0)))
        })
    }
}

impl<'a> Emitter<'a> {
    /// A mask for operations under a condition, which is one bit or one for each lane.
    pub(super) fn mask(&mut self, condition: Value) -> Mask<'a> {
        Mask::new(self.builder, condition, self.hidden_zero())
    }

    /// The operands of a test for a float of zero. Masks make integers of floats, and LLVM would then test their bits.
    /// That tells a denormal from zero even where the processor is set to read it as one.
    pub(super) fn with_zero_hidden(&mut self, source: Value, mut operands: Vec<Value>) -> Vec<Value> {
        let relation = source.relation().filter(|_| source.opcode() == Some(Opcode::FCmp));
        let is_equality = relation.is_some_and(|it| it.less == it.greater && it.less != it.equal);
        let is_masked = |one: &Statement| !one.predicate.is_always() && self.may_raise_flag(one);
        if !is_equality || !self.nest.statements().any(is_masked) {
            return operands;
        }
        let builder = self.builder;
        for operand in &mut operands {
            let (ty, lane) = (operand.ty(), operand.ty().lane());
            let is_zero = [0.0, -0.0].into_iter().any(|zero| *operand == builder.spread(lane.float(zero), ty));
            if let Some(bits) = lane.float_bits().filter(|&bits| is_zero && bits <= harmless::WIDEST_FLOAT) {
                let zero = builder.resize(self.hidden_zero(), builder.function.int_type(bits));
                *operand = builder.spread(builder.cast(Opcode::BitCast, zero, lane), ty);
            }
        }
        operands
    }

    /// A zero that LLVM does not know to be one. It is made in front of the copy's loops.
    ///
    /// It is as wide as a double. Under a branch, LLVM knows the sign of a narrower mask and extends it with zeros, which
    /// is wrong once the operation has left the branch.
    pub(super) fn hidden_zero(&mut self) -> Value {
        let zero = |builder: &Builder| {
            let (function, wide) = (builder.function, builder.function.int_type(64));
            let word = builder.hidden(function.int_type(function.pointer_bits()).int(0));
            if word.ty() == wide {
                return word;
            }
            let low = builder.cast(Opcode::ZExt, word, wide);
            builder.binary(Opcode::Or, builder.binary(Opcode::Shl, low, wide.int(32)), low)
        };
        let zero = self.hints.zero.unwrap_or_else(|| self.in_front(zero));
        *self.hints.zero.insert(zero)
    }
}
