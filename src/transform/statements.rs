//! Emits straight-line statements. Neighbours with the same predicate share one branch.

use super::Emitter;
use super::flow::Branch;
use crate::llvm::{IntPredicate, Location, Opcode, Type, Value};
use crate::model::{Action, Flag, Operator, Place, Predicate, ScalarId, Statement};

/// Metadata that holds for an instruction wherever it runs. Alias scopes and access groups do not.
const LASTING_METADATA: [&str; 4] = ["tbaa", "tbaa.struct", "fpmath", "nontemporal"];

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        let builder = self.builder;
        let mut rest = statements;
        for group in statements.chunk_by(|a, b| a.predicate == b.predicate) {
            rest = &rest[group.len()..];
            if group[0].predicate.is_always() {
                group.iter().for_each(|statement| self.statement(statement));
                continue;
            }
            let branch = Branch::open(builder, self.holds(&group[0].predicate));
            let inside = self.scoped(|emitter| {
                group.iter().for_each(|statement| emitter.statement(statement));
                emitter.scope.values.clone()
            });
            let last = branch.close(builder);
            let used: Vec<_> = rest.iter().flat_map(|statement| statement.uses(&self.nest.symbols)).collect();
            for statement in group.iter().filter(|statement| used.contains(&statement.value)) {
                let value = inside[&statement.value];
                let phi = builder.phi(value.ty(), c"");
                phi.add_incoming(value, last);
                phi.add_incoming(value.ty().poison(), branch.skipped_from);
                self.scope.values.insert(statement.value, phi);
            }
        }
    }

    /// Each stands for all stores of a loop to one element, which may differ in their type tags.
    pub(super) fn final_stores(&mut self, statements: &[Statement]) {
        self.hints.drops_tags = true;
        self.statements(statements);
        self.hints.drops_tags = false;
    }

    pub(super) fn holds(&mut self, predicate: &Predicate) -> Value {
        let (builder, bit) = (self.builder, self.builder.function.int_type(1));
        let tests: Vec<_> = predicate.tests.iter().map(|test| self.is_not_negative(test)).collect();
        let flags = predicate
            .flags
            .iter()
            .map(|&Flag(value, wanted)| if wanted { self.value(value) } else { builder.not(self.value(value)) });
        // Unlike `and`, a select keeps out the poison of a flag that an earlier part rules out.
        tests
            .into_iter()
            .chain(flags)
            .reduce(|earlier, part| builder.select(earlier, part, bit.int(0)))
            .unwrap_or(bit.int(1))
    }

    fn statement(&mut self, statement: &Statement) {
        let (builder, source) = (self.builder, self.origin.value(statement.source));
        let ty = self.origin.value(statement.like).ty();
        if let Some(location) = Location::of(source) {
            builder.set_location(Some(location));
        }
        let value = match &statement.action {
            Action::Compute(operands, _) => {
                let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
                let copy = self.fused(source, &operands).unwrap_or_else(|| builder.copy(source, &operands));
                builder.function.keep_only_metadata(copy, &LASTING_METADATA);
                if self.origin.regrouped.contains(&statement.source) {
                    // Partial totals differ in the new order, so one may overflow where none did before.
                    copy.drop_promises();
                }
                copy
            }
            Action::Copy(value) => self.value(*value),
            Action::Index(poly) => builder.resize(self.number(poly), ty),
            Action::Pointer(address) => self.address(address, 1),
            Action::Choose { when, yes, no } => builder.select(self.holds(when), self.value(*yes), self.value(*no)),
            Action::OneOf(value, cases) => {
                let matches =
                    cases.iter().map(|&case| builder.compare(IntPredicate::EQ, self.value(*value), self.value(case)));
                matches.fold(ty.int(0), |any, one| builder.binary(Opcode::Or, one, any))
            }
            // In "any" and "all", which are selects, a later share can overrule poison.
            Action::Combine(operator, a, b) if ty.int_bits() == Some(1) => {
                self.combine(*operator, builder.freeze(self.value(*a)), builder.freeze(self.value(*b)))
            }
            Action::Combine(operator, a, b) => self.combine(*operator, self.value(*a), self.value(*b)),
            Action::Load(place) => self.load(place, ty),
            Action::Store(place, value) => return self.store(place, self.value(*value)),
        };
        self.scope.values.insert(statement.value, value);
    }

    fn combine(&self, operator: Operator, a: Value, b: Value) -> Value {
        let binary = |opcode| self.builder.binary(opcode, a, b);
        let call = |name| self.builder.intrinsic(name, &[a.ty()], &[a, b]);
        let total = match operator {
            Operator::Add => binary(Opcode::Add),
            Operator::Mul => binary(Opcode::Mul),
            Operator::And => binary(Opcode::And),
            Operator::Or => binary(Opcode::Or),
            Operator::Xor => binary(Opcode::Xor),
            Operator::FloatAdd => binary(Opcode::FAdd),
            Operator::FloatMul => binary(Opcode::FMul),
            Operator::SignedMin => call("smin"),
            Operator::SignedMax => call("smax"),
            Operator::UnsignedMin => call("umin"),
            Operator::UnsignedMax => call("umax"),
            Operator::FloatMin => call("minnum"),
            Operator::FloatMax => call("maxnum"),
        };
        total.allow_reassociation(matches!(operator, Operator::FloatMin | Operator::FloatMax));
        total
    }

    fn load(&mut self, place: &Place, ty: Type) -> Value {
        let stored = self.stored_type(place, ty);
        let load = self.builder.load(stored, self.locate(place, stored));
        self.describe_access(load, place);
        self.builder.cast(Opcode::Trunc, load, ty)
    }

    fn store(&mut self, place: &Place, value: Value) {
        let value = if matches!(place, Place::Scalar(_)) { value } else { self.unmasked(value) };
        let value = self.builder.cast(Opcode::ZExt, value, self.stored_type(place, value.ty()));
        let store = self.builder.store(value, self.locate(place, value.ty()));
        self.describe_access(store, place);
    }

    /// A slot holds a bit as a byte, which the vectorizer can handle.
    fn stored_type(&self, place: &Place, ty: Type) -> Type {
        if matches!(place, Place::Slot(..)) && ty.int_bits() == Some(1) {
            self.builder.function.int_type(8)
        } else {
            ty
        }
    }

    fn locate(&mut self, place: &Place, ty: Type) -> Value {
        let builder = self.builder;
        match place {
            Place::Memory(access) => self.address(&access.address, access.bytes),
            Place::Scalar(scalar) => self.scalar(*scalar, ty),
            Place::Slot(scalar, index) => {
                let offset =
                    self.plan.slots.iter().find(|slots| slots.scalar == *scalar).expect("a scalar with slots").offset;
                let slots = builder.element(
                    builder.function.int_type(8),
                    self.buffer.expect("a buffer"),
                    self.constant(offset.into()),
                );
                builder.element(ty, slots, self.number(index))
            }
        }
    }

    fn scalar(&mut self, scalar: ScalarId, ty: Type) -> Value {
        let (builder, entry) = (self.builder, self.invariants.as_ref().expect("a copy").0);
        *self.scalars.entry(scalar).or_insert_with(|| {
            // A first value here keeps the variable from living through the code in front of the nest.
            let (variable, here) = (builder.variable(ty), builder.block());
            builder.move_to(entry);
            builder.store(ty.poison(), variable);
            builder.move_to(here);
            variable
        })
    }

    fn describe_access(&self, instruction: Value, place: &Place) {
        let function = self.builder.function;
        match place {
            Place::Memory(access) => {
                let source = self.origin.value(access.source);
                instruction.set_alignment(source.alignment());
                let kinds = LASTING_METADATA.into_iter().filter(|_| !self.hints.drops_tags);
                for (kind, node) in kinds.filter_map(|kind| Some((kind, function.metadata(source, kind)?))) {
                    function.set_metadata(instruction, kind, node);
                }
                self.hints.add_scopes(function, instruction, access.source);
            }
            Place::Slot(..) => instruction.set_alignment(instruction.alignment().min(16)),
            Place::Scalar(_) => return,
        }
        self.hints.add_to_group(function, instruction);
    }
}
