//! Emits one statement at a time.

use super::flow::Branch;
use super::harmless::Mask;
use super::{Emitter, errno};
use crate::llvm::{IntPredicate, Location, Opcode, Type, Value};
use crate::model::{Action, Effect, Flag, Operator, Place, Predicate, ScalarId, Statement, Storage};
use crate::read::contraction::can_fuse;
use crate::read::takes_code;

/// Metadata that holds for an instruction wherever it runs, but for flang's tags. Alias scopes and access groups do not.
const LASTING_METADATA: [&str; 3] = ["tbaa", "tbaa.struct", "fpmath"];

impl Emitter<'_> {
    pub(super) fn holds(&mut self, predicate: &Predicate) -> Value {
        let (builder, bit) = (self.builder, self.builder.function.int_type(1));
        let tests: Vec<_> = predicate.tests.iter().map(|test| self.is_not_negative(test)).collect();
        // A copy that runs ahead of an exit may compute poison there.
        let runs_ahead = !predicate.flags.is_empty() && self.nest.has_exits();
        let flags = predicate.flags.iter().map(|&Flag(value, wanted)| {
            let flag = if runs_ahead { builder.freeze(self.value(value)) } else { self.value(value) };
            if wanted { flag } else { builder.not(flag) }
        });
        // Unlike `and`, a select keeps out the poison of a flag that an earlier part rules out.
        tests
            .into_iter()
            .chain(flags)
            .reduce(|earlier, part| builder.select(earlier, part, bit.int(0)))
            .unwrap_or(bit.int(1))
    }

    /// With a mask if it runs under a condition and may trap or raise a flag.
    pub(super) fn statement(&mut self, statement: &Statement, mask: Option<&mut Mask>) {
        let (builder, source) = (self.builder, self.origin.value(statement.source));
        let ty = self.origin.value(statement.like).ty();
        if let Some(location) = Location::of(source) {
            builder.set_location(Some(location));
        }
        if self.part_of_word(statement).is_some() {
            return;
        }
        let value = match &statement.action {
            Action::Compute(operands, _) if takes_code(source) => {
                let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
                errno::call_for_code(builder, self.in_front(errno::address), source, &operands)
            }
            Action::Compute(operands, effect) => {
                let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
                if let Some(quotient) = operands.first().and_then(|&first| self.by_reciprocal(source, first)) {
                    self.scope.values.insert(statement.value, quotient);
                    return;
                }
                let operands = mask.map(|mask| mask.harmless(source, &operands)).unwrap_or(operands);
                let operands = self.with_zero_hidden(source, operands);
                let operands = self.kept_in_branch(source, operands);
                let copy = (*effect == Effect::Root).then(|| self.root(source, operands[0]));
                let copy =
                    copy.or_else(|| self.rounded_twice(source, &operands)).or_else(|| self.fused(source, &operands));
                let copy = copy.or_else(|| self.converted(source, &operands)).unwrap_or_else(|| {
                    let operands = if can_fuse(builder.function) { self.unfused(source, &operands) } else { operands };
                    self.copy_of(source, &operands)
                });
                // The builder folds constants.
                if copy.opcode().is_some() {
                    builder.function.keep_only_metadata(copy, &LASTING_METADATA);
                    builder.function.drop_facts_of_one_call(copy);
                    if self.origin.regrouped.contains(&statement.source) {
                        // Partial totals differ in the new order, so one may overflow where none did before.
                        copy.drop_promises();
                    }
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
            Action::Combine(operator, a, b) => self.combine(*operator, self.value(*a), self.value(*b)),
            Action::Load(place) => {
                let load = self.load(place, ty);
                self.keep_nontemporal(statement, load);
                load
            }
            Action::Exit(flag) => return self.exit(*flag),
            Action::Store(place, value) => {
                let value = self.rounded(self.value(*value));
                let store = self.store(place, value);
                return self.keep_nontemporal(statement, store);
            }
        };
        self.scope.values.insert(statement.value, value);
    }

    pub(super) fn combine(&self, operator: Operator, a: Value, b: Value) -> Value {
        // In "any" and "all", which are selects, a later share can overrule poison.
        let [a, b] = [a, b].map(|it| if it.ty().lane().int_bits() == Some(1) { self.builder.freeze(it) } else { it });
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

    pub(super) fn load(&mut self, place: &Place, ty: Type) -> Value {
        let stored = self.stored_type(place, ty);
        let load = self.builder.load(stored, self.locate(place, stored));
        self.describe_access(load, place);
        self.builder.cast(Opcode::Trunc, load, ty)
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) -> Value {
        self.last_load.take_if(|_| matches!(place, Place::Slot(..)));
        let value = if matches!(place, Place::Scalar(_)) { value } else { self.unmasked(value) };
        let value = self.builder.cast(Opcode::ZExt, value, self.stored_type(place, value.ty()));
        let (builder, address) = (self.builder, self.locate(place, value.ty()));
        let branch = place.is_only_changed().then(|| {
            let old = self.load(place, value.ty());
            Branch::open(builder, self.differs(old, value))
        });
        let store = builder.store(value, address);
        self.describe_access(store, place);
        branch.inspect(|branch| _ = branch.close(builder));
        store
    }

    /// Whether two numbers have other bits, lane by lane.
    pub(super) fn differs(&self, a: Value, b: Value) -> Value {
        let (builder, ty) = (self.builder, a.ty());
        let bits = ty.lane().float_bits().map_or(ty, |bits| ty.with_lane(builder.function.int_type(bits)));
        let [a, b] = [a, b].map(|number| builder.cast(Opcode::BitCast, builder.freeze(number), bits));
        builder.compare(IntPredicate::NE, a, b)
    }

    /// Only the very access that asked for it goes past the cache, and not a slot that borrows its element.
    fn keep_nontemporal(&self, statement: &Statement, copy: Value) {
        let (function, source) = (self.builder.function, self.origin.value(statement.source));
        let is_own = matches!(statement.accesses(), [access] if access.source == statement.source);
        if is_own
            && source.opcode() == copy.opcode()
            && let Some(hint) = function.metadata(source, "nontemporal")
        {
            function.set_metadata(copy, "nontemporal", hint);
        }
    }

    /// A slot holds a bit as a byte, which the vectorizer can handle.
    fn stored_type(&self, place: &Place, ty: Type) -> Type {
        if matches!(place, Place::Slot(..)) && ty.int_bits() == Some(1) {
            self.builder.function.int_type(8)
        } else {
            ty
        }
    }

    pub(super) fn locate(&mut self, place: &Place, ty: Type) -> Value {
        let builder = self.builder;
        match place {
            Place::Memory(access) => self.address(&access.address, access.bytes),
            Place::Scalar(scalar) => self.scalar(*scalar, ty),
            Place::Slot(scalar, index) => {
                if let Some(address) = self.slot_since_start(*scalar, index, ty) {
                    return address;
                }
                let Storage::Scratch(offset) = self.program.storage[scalar.0] else {
                    panic!("a register has no slots")
                };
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
        if let Some(&variable) = self.scalars.get(&scalar) {
            return variable;
        }
        // A first value here keeps the variable from living through the code in front of the nest.
        let variable = self.builder.variable(ty);
        self.in_front(|builder| builder.store(ty.poison(), variable));
        self.scalars.insert(scalar, variable);
        variable
    }

    pub(super) fn describe_access(&self, instruction: Value, place: &Place) {
        let function = self.builder.function;
        match place {
            Place::Memory(access) => {
                let source = self.origin.value(access.source);
                instruction.set_alignment(source.alignment());
                let kinds = LASTING_METADATA.into_iter().filter(|_| !self.hints.drops_tags);
                for (kind, node) in kinds.filter_map(|kind| Some((kind, function.metadata(source, kind)?))) {
                    function.set_metadata(instruction, kind, node);
                }
                function.drop_facts_of_one_call(instruction);
                self.hints.add_scopes(function, instruction, access.source);
            }
            Place::Slot(..) => {
                let value =
                    if instruction.opcode() == Some(Opcode::Store) { instruction.operand(0) } else { instruction };
                let is_vector = value.ty().is_vector() && value.ty().lane().is_element();
                let most = if is_vector { function.element_size(value.ty().lane()) as u32 } else { 16 };
                instruction.set_alignment(instruction.alignment().min(most));
            }
            Place::Scalar(_) => return,
        }
        self.hints.add_to_group(function, instruction);
    }
}
