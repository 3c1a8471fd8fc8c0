//! Emits a block as vector code. A value that is the same in all lanes stays a scalar.
//!
//! A lane that is not in use repeats the first. So it raises no flag and meets no divisor that the original does not.

use super::Emitter;
use crate::llvm::{Block, IntPredicate, Location, Opcode, Type, Value};
use crate::model::{Action, FAR, Lanes, Place, Poly, Predicate, Statement, Storage};
use crate::read::folding::forbid;

/// Intrinsics that work lane by lane, with how many of their first operands are vectors then.
#[rustfmt::skip]
const LANEWISE: [(&str, usize); 31] = [
    ("fmuladd", 3), ("fma", 3), ("sqrt", 1), ("fabs", 1), ("copysign", 2), ("floor", 1), ("ceil", 1), ("trunc", 1),
    ("minnum", 2), ("maxnum", 2), ("minimum", 2), ("maximum", 2), ("minimumnum", 2), ("maximumnum", 2),
    ("smin", 2), ("smax", 2), ("umin", 2), ("umax", 2), ("abs", 1), ("ctpop", 1),
    ("sadd.sat", 2), ("uadd.sat", 2), ("ssub.sat", 2), ("usub.sat", 2), ("fptosi.sat", 1), ("fptoui.sat", 1),
    ("bswap", 1), ("round", 1), ("roundeven", 1), ("rint", 1), ("nearbyint", 1),
];

fn lanewise_operands(instruction: Value) -> Option<usize> {
    use Opcode::*;
    match instruction.opcode()? {
        Call => LANEWISE.into_iter().find(|(name, _)| Some(*name) == instruction.intrinsic()).map(|(_, count)| count),
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | FNeg | FAdd | FSub
        | FMul | FDiv | ICmp | FCmp | Select | Freeze | Trunc | ZExt | SExt | FPTrunc | FPExt | FPToUI | FPToSI
        | UIToFP | SIToFP | BitCast => Some(instruction.operand_count()),
        _ => None,
    }
}

/// Whether each lane of an instruction's result follows from the same lane of its operands.
pub fn is_lanewise(instruction: Value) -> bool {
    lanewise_operands(instruction).is_some()
}

/// How many of an instruction's first operands are vectors in its vector form, if it has one.
pub fn vector_operands(instruction: Value) -> Option<usize> {
    let takes_elements = |&count: &usize| instruction.operands().take(count).all(|operand| operand.ty().is_element());
    lanewise_operands(instruction).filter(|count| instruction.ty().is_element() && takes_elements(count))
}

/// A vector from a buffer.
pub(super) struct SlotLoad {
    block: Block,
    lanes: Lanes,
    place: Place,
    value: Value,
}

impl Emitter<'_> {
    pub(super) fn vector_block(&mut self, lanes: &Lanes, statements: &[Statement]) {
        let (builder, symbols) = (self.builder, &self.nest.symbols);
        self.hints.open(symbols.var_loops(lanes.counter).iter().next().expect("a counter"));
        for statement in statements {
            let ty = self.origin.value(statement.like).ty();
            let varies = statement.polys().iter().any(|poly| symbols.parts(poly).contains(&lanes.counter));
            let wide = ty.vector(lanes.width as u32);
            Location::of(self.origin.value(statement.source)).inspect(|&location| builder.set_location(Some(location)));
            let value = match &statement.action {
                Action::Load(place) if varies => {
                    self.column(lanes, place, wide).unwrap_or_else(|| self.shared_load(lanes, place, wide))
                }
                Action::Load(place @ Place::Scalar(id)) if self.program.storage[id.0] == Storage::Vector => {
                    self.load(place, wide)
                }
                Action::Store(place, value) => {
                    let value = builder.spread(self.rounded(self.value(*value)), wide);
                    if varies {
                        self.vector_store(lanes, place, value)
                    } else {
                        _ = self.store(place, value)
                    }
                    continue;
                }
                Action::Index(poly) if varies => {
                    builder.vector_of(&self.each_lane(lanes, |emitter, _| builder.resize(emitter.number(poly), ty)))
                }
                Action::Choose { when, yes, no } => {
                    let holds = self.holds_in_lanes(when, lanes);
                    builder.select(holds, builder.spread(self.value(*yes), wide), builder.spread(self.value(*no), wide))
                }
                Action::Combine(operator, a, b) => {
                    let [a, b] = [a, b].map(|value| builder.spread(self.value(*value), wide));
                    self.combine(*operator, a, b)
                }
                _ => {
                    let holds =
                        (!statement.predicate.is_always()).then(|| self.holds_in_lanes(&statement.predicate, lanes));
                    let mut mask = holds.map(|holds| self.mask(holds));
                    self.statement(statement, mask.as_mut());
                    continue;
                }
            };
            self.scope.values.insert(statement.value, value);
        }
        self.hints.close_lanes();
    }

    /// A bit for each lane.
    fn holds_in_lanes(&mut self, when: &Predicate, lanes: &Lanes) -> Value {
        let (builder, bits) = (self.builder, self.builder.function.int_type(1).vector(lanes.width as u32));
        let (moving, tests): (Vec<_>, _) = when.tests.iter().cloned().partition(|test| test.mentions(lanes.counter));
        let mut holds = builder.spread(self.holds(&Predicate { tests, flags: Vec::new() }), bits);
        for test in &moving {
            holds = builder.binary(Opcode::And, self.test_in_lanes(test, lanes), holds);
        }
        when.flags.iter().fold(holds, |holds, flag| {
            let value = builder.spread(self.value(flag.0), bits);
            builder.select(holds, if flag.1 { value } else { builder.not(value) }, bits.zero())
        })
    }

    /// An affine test that moves with the lanes. Far from zero, its value in the first settles it for all.
    fn test_in_lanes(&mut self, test: &Poly, lanes: &Lanes) -> Value {
        let (builder, int) = (self.builder, self.builder.function.int_type(32));
        let (slope, first) = test.linear_in(lanes.counter).expect("an affine test");
        let limits = [("smin", FAR), ("smax", -FAR)].map(|(name, limit)| (name, self.constant(limit)));
        let clamp = |number: Value, (name, limit)| builder.intrinsic(name, &[number.ty()], &[number, limit]);
        let first = builder.resize(limits.into_iter().fold(self.number(&first), clamp), int);
        let slope = slope.as_constant().expect("an affine test");
        let mut steps = builder.vector_of(&(0..lanes.width).map(|at| int.int((at * slope) as i64)).collect::<Vec<_>>());
        if let Some(used) = self.mask_of(lanes) {
            steps = builder.select(used, steps, steps.ty().zero());
        }
        let values = builder.binary(Opcode::Add, builder.spread(first, steps.ty()), steps);
        builder.compare(IntPredicate::SGE, values, steps.ty().zero())
    }

    /// A copy of an instruction, on vectors if one of the operands is a vector that its own is not.
    pub(super) fn copy_of(&self, source: Value, operands: &[Value]) -> Value {
        let (builder, is_widened) = (self.builder, |at: usize| operands[at].ty() != source.operand(at).ty());
        let Some(shape) = (0..operands.len()).find(|&at| is_widened(at)).map(|at| operands[at].ty()) else {
            return forbid(builder.copy(source, operands));
        };
        // In the rest of a register that the lanes do not fill, it would divide zero by zero.
        let lanes = shape.lanes().expect("a vector");
        let has_spare_lanes = source.opcode() == Some(Opcode::FDiv)
            && super::divisions::has_spare_lanes(lanes, source.ty().float_bits().unwrap_or(0));
        let Some(count) = vector_operands(source).filter(|_| !has_spare_lanes) else {
            let lane = |lane: u32| {
                let own = (0..operands.len())
                    .map(|at| if is_widened(at) { builder.lane(operands[at], lane) } else { operands[at] });
                let copy = forbid(builder.copy(source, &own.collect::<Vec<_>>()));
                builder.function.keep_only_metadata(copy, &[]);
                // The fence keeps LLVM from making a vector of them again.
                if has_spare_lanes { self.fenced(copy) } else { copy }
            };
            return builder.vector_of(&(0..lanes).map(lane).collect::<Vec<_>>());
        };
        let spread = |(at, &operand): (usize, &Value)| {
            if at < count { builder.spread(operand, shape.with_lane(source.operand(at).ty())) } else { operand }
        };
        let operands: Vec<_> = operands.iter().enumerate().map(spread).collect();
        let Some(name) = source.intrinsic() else { return builder.widened(source, &operands) };
        let overloads = [shape.with_lane(source.ty()), operands[0].ty()];
        let call = builder.intrinsic(
            name,
            &overloads[..1 + usize::from(name.starts_with("fpto"))],
            &operands[..operands.len() - 1],
        );
        call.copy_fast_math(source);
        forbid(call)
    }

    /// Runs `work` with the lanes' counter at a value.
    pub(super) fn at_lane<T>(&mut self, lanes: &Lanes, lane: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        self.bind(lanes.counter, lane);
        let (result, symbols) = (work(self), &self.nest.symbols);
        let own = symbols.var_loops(lanes.counter);
        let is_free = |poly: &Poly| own.without(symbols.loops(poly)) == own;
        self.scope.numbers.retain(|poly, _| is_free(poly));
        self.scope.pointers.retain(|&var, _| is_free(&var.into()));
        result
    }

    pub(super) fn each_lane<T>(&mut self, lanes: &Lanes, mut work: impl FnMut(&mut Self, u32) -> T) -> Vec<T> {
        let (builder, count) = (self.builder, self.number(&lanes.count));
        let one = |at: u32| {
            let lane = self.constant(at.into());
            let lane = builder.select(builder.compare(IntPredicate::SLT, lane, count), lane, self.constant(0));
            self.at_lane(lanes, lane, |emitter| work(emitter, at))
        };
        (0..lanes.width as u32).map(one).collect()
    }

    /// The address of the first lane, if the others follow it in memory.
    fn first_of_row(&mut self, lanes: &Lanes, place: &Place, lane: Type) -> Option<Value> {
        let (symbols, bytes) = (&self.nest.symbols, self.builder.function.element_size(lane).into());
        let (offset, step) = match place {
            Place::Memory(access) => (access.address.sum(), bytes),
            Place::Slot(_, index) => (index.clone(), 1),
            Place::Scalar(_) => return None,
        };
        let (slope, rest) = offset.linear_in(lanes.counter)?;
        let is_row = slope.as_constant() == Some(step)
            && !symbols.parts(&rest).contains(&lanes.counter)
            && lane.int_bits() != Some(1);
        is_row.then(|| self.at_lane(lanes, self.constant(0), |emitter| emitter.locate(place, lane)))
    }

    /// The lanes in use, unless all are.
    fn mask_of(&mut self, lanes: &Lanes) -> Option<Value> {
        let (builder, index) = (self.builder, self.builder.function.int_type(32));
        (lanes.count.as_constant() != Some(lanes.width)).then(|| {
            let numbers = builder.vector_of(&(0..lanes.width).map(|at| index.int(at as i64)).collect::<Vec<_>>());
            let count = builder.resize(self.number(&lanes.count), index);
            builder.compare(IntPredicate::SLT, numbers, builder.spread(count, numbers.ty()))
        })
    }

    /// The rows of a tile load the same vector of a packed operand, and LLVM does not merge masked loads.
    fn shared_load(&mut self, lanes: &Lanes, place: &Place, ty: Type) -> Value {
        if !matches!(place, Place::Slot(_, index) if !self.nest.symbols.has_data(index)) {
            return self.vector_load(lanes, place, ty);
        }
        let here = self.builder.block();
        let is_same = |last: &&SlotLoad| (last.block, &last.lanes, &last.place) == (here, lanes, place);
        self.last_load.as_ref().filter(is_same).map(|last| last.value).unwrap_or_else(|| {
            let value = self.vector_load(lanes, place, ty);
            self.last_load = Some(SlotLoad { block: here, lanes: lanes.clone(), place: place.clone(), value });
            value
        })
    }

    fn vector_load(&mut self, lanes: &Lanes, place: &Place, ty: Type) -> Value {
        let builder = self.builder;
        // Without masks in the processor, LLVM branches for each lane.
        let lacks_mask = self.vector_bytes < 32 && lanes.width <= 4 && lanes.count.as_constant() != Some(lanes.width);
        let Some(address) = (!lacks_mask).then(|| self.first_of_row(lanes, place, ty.lane())).flatten() else {
            return builder.vector_of(&self.each_lane(lanes, |emitter, _| emitter.load(place, ty.lane())));
        };
        let mask = self.mask_of(lanes);
        let first = builder.load(if mask.is_some() { ty.lane() } else { ty }, address);
        self.describe_access(first, place);
        mask.map_or(first, |mask| builder.masked_load(address, first.alignment(), mask, builder.spread(first, ty)))
    }

    fn vector_store(&mut self, lanes: &Lanes, place: &Place, value: Value) {
        let (builder, lane) = (self.builder, value.ty().lane());
        self.last_load = None;
        let Some(address) = self.first_of_row(lanes, place, lane) else {
            self.each_lane(lanes, |emitter, at| emitter.store(place, builder.lane(value, at)));
            return;
        };
        let changed = place.is_only_changed().then(|| {
            let old = self.vector_load(lanes, place, value.ty());
            self.differs(old, value)
        });
        match self.mask_of(lanes).into_iter().chain(changed).reduce(|a, b| builder.binary(Opcode::And, a, b)) {
            Some(mask) => _ = builder.masked_store(address, 1, mask, value),
            None => self.describe_access(builder.store(value, address), place),
        }
    }
}
