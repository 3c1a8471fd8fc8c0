//! Code that is built apart from the user's function, and then becomes a function of its own or a part of that one.
//!
//! Until then it lies in a temporary function, and uses the values of other functions as if they were its own. Those are
//! its inputs. It may also lead into blocks of a draft, which it then takes along.

use super::{flow, inherit};
use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Value};
use itertools::Itertools;

/// The attribute of a function that holds copies.
pub const HOLDS_COPIES: &str = "loop-interchange-copies";

/// A way out: a block without a terminator, and the values that it passes on.
#[derive(Clone)]
pub struct Exit {
    pub block: Block,
    pub values: Vec<Value>,
}

pub struct Fragment {
    pub builder: Builder,
    user: Function,
}

/// A fragment whose blocks are all in its own function.
pub struct Finished {
    fragment: Fragment,
    /// Those that can be reached.
    exits: Vec<Option<Exit>>,
}

impl Drop for Fragment {
    fn drop(&mut self) {
        self.builder.function.erase();
    }
}

impl Fragment {
    /// The builder stands in the first block, and its function has the target of the user's.
    pub fn new(user: Function) -> Self {
        let builder = Builder::new(user.declare("", user.void_type().function(&[])));
        inherit::attributes(builder.function, user);
        // Variables go in front of the first instruction, so there must be one.
        let [entry, start] = [c"interchange.entry", c"interchange.guard"].map(|name| builder.new_block(name));
        builder.move_to(entry);
        builder.jump(start);
        builder.move_to(start);
        Self { builder, user }
    }

    /// Takes in the blocks that can be reached. `translate` gives the value of the user's function that an input stands
    /// for, or nothing for a stack slot that only a draft has.
    pub fn finish(self, mut exits: Vec<Exit>, translate: &dyn Fn(Value) -> Option<Value>) -> Finished {
        let (builder, function) = (&self.builder, self.builder.function);
        let reached = flow::reachable(function.blocks().next().expect("an entry block"));
        for &block in reached.iter().filter(|block| block.function() != function) {
            block.move_to(function);
        }
        for phi in reached.iter().flat_map(|block| block.phis()) {
            let gone = phi.incoming().into_iter().filter(|(_, from)| !reached.contains(from));
            gone.for_each(|(_, from)| phi.remove_incoming(from));
        }
        // What cannot be reached may refer to a draft, which is deleted first.
        for block in function.blocks().filter(|block| !reached.contains(block)) {
            for instruction in block.instructions().collect_vec() {
                instruction.users().next().inspect(|_| instruction.replace_uses(instruction.ty().poison()));
                instruction.erase();
            }
            builder.move_to(block);
            builder.unreachable();
        }
        let is_reached = exits.iter().map(|exit| reached.contains(&exit.block)).collect_vec();
        let blocks = function.blocks().filter(|block| reached.contains(block)).collect_vec();
        let used = exits.iter().zip(&is_reached).filter(|it| *it.1).map(|(exit, _)| exit);
        for input in inputs(function, &blocks, used) {
            match translate(input) {
                Some(value) => replace(&blocks, &mut exits, input, self.computed_again(value)),
                None if input.opcode() == Some(Opcode::Alloca) => builder.at_entry(|entry| entry.adopt(input)),
                None => panic!("a copy uses {}, which only the draft has", input.label()),
            }
        }
        blocks.into_iter().flat_map(Block::instructions).for_each(Value::drop_variables);
        let exits = exits.into_iter().zip(is_reached).map(|(exit, is_reached)| is_reached.then_some(exit)).collect();
        Finished { fragment: self, exits }
    }

    /// Computes an input again from the one value that it follows from. LLVM moves many such out of a loop, and each
    /// would take room in the caller's frame. It may also know that no function is passed the address of a global.
    fn computed_again(&self, value: Value) -> Value {
        use Opcode::*;
        let is_cheap = matches!(value.opcode(), Some(ICmp | Add | Sub | Shl | And | Or | Xor | ZExt | SExt | Trunc));
        let is_input = value.function().is_some_and(|other| other != self.builder.function);
        let is_global_part = || {
            let base = std::iter::successors(Some(value), |it| it.is_gep().then(|| it.operand(0))).last();
            value.is_gep() && base.is_some_and(Value::is_constant)
        };
        let has_one_source = || value.operands().filter(|operand| !operand.is_constant()).at_most_one().is_ok();
        if !is_input || !((is_cheap || value.is_gep()) && has_one_source() || is_global_part()) {
            return value;
        }
        let operands = value.operands().map(|operand| self.computed_again(operand)).collect_vec();
        let entry = self.builder.function.blocks().next().expect("an entry block");
        self.builder.move_before(entry.terminator());
        self.builder.copy(value, &operands)
    }
}

impl Finished {
    fn blocks(&self) -> Vec<Block> {
        let function = self.fragment.builder.function;
        let reached = flow::reachable(function.blocks().next().expect("an entry block"));
        function.blocks().filter(|block| reached.contains(block)).collect()
    }

    /// Gives an input another value.
    pub fn with_input(mut self, old: Value, new: Value) -> Self {
        let blocks = self.blocks();
        replace(&blocks, self.exits.iter_mut().flatten(), old, new);
        self
    }

    /// Whether it touches memory that the nest does not: that of the pool, or of a helper.
    pub fn has_effects_of_its_own(&self) -> bool {
        let is_helper = |callee: Value| callee.name().starts_with("loop_interchange.");
        let mut all = self.blocks().into_iter().flat_map(Block::instructions);
        all.any(|it| it.is_atomic_or_volatile() || it.callee().is_some_and(is_helper))
    }

    /// Moves the code to a builder's position, and returns the exits.
    pub fn paste(self, into: &Builder) -> Vec<Option<Exit>> {
        let blocks = self.blocks();
        for instruction in blocks[0].instructions().collect_vec() {
            match instruction.opcode() {
                Some(Opcode::Alloca) => into.at_entry(|entry| entry.adopt(instruction)),
                _ => into.adopt(instruction),
            }
        }
        blocks[1..].iter().for_each(|block| block.move_to(into.function));
        into.add_variables(self.fragment.builder.take_variables());
        super::divisions::hand_on(self.fragment.builder.function, into.function);
        self.exits
    }

    /// Makes the code a function named after the user's, and calls that at a builder's position. Returns the function,
    /// and a block of the caller for each exit.
    pub fn call(mut self, suffix: &str, from: &Builder) -> (Function, Vec<Option<Exit>>) {
        let (user, temporary, blocks) = (self.fragment.user, self.fragment.builder.function, self.blocks());
        let mut exits = self.exits.iter().flatten().cloned().collect_vec();
        let inputs = inputs(temporary, &blocks, exits.iter());
        // It returns the number of the exit, and the values of each.
        let number = user.int_type(8);
        let fields = [number].into_iter().chain(exits.iter().flat_map(|exit| &exit.values).map(|it| it.ty()));
        let result = user.struct_type(&fields.collect_vec());
        let ty = result.function(&inputs.iter().map(|input| input.ty()).collect_vec());
        let callee = user.declare(&format!("{}.{suffix}", user.name().trim_start_matches('\x01')), ty);
        blocks.iter().for_each(|block| block.move_to(callee));
        for (&input, parameter) in inputs.iter().zip(callee.parameters()) {
            parameter.rename(&input.name());
            replace(&blocks, &mut exits, input, parameter);
        }
        let (inside, mut first) = (Builder::new(callee), 1);
        for (at, exit) in exits.iter().enumerate() {
            inside.move_to(exit.block);
            let numbered = inside.with_field(result.poison(), 0, number.int(at as i64));
            let fields = exit.values.iter().zip(first..);
            inside.return_value(fields.fold(numbered, |all, (&value, field)| inside.with_field(all, field, value)));
            first += exit.values.len() as u32;
        }
        let (variables, exit_count) = (self.fragment.builder.take_variables(), exits.len());
        inherit::attributes(callee, temporary);
        super::divisions::hand_on(temporary, callee);
        callee.copy_attribute(temporary, super::unpredictable::HAS_CHOICES);
        let all = std::mem::take(&mut self.exits);
        // What could not be reached may still lead into the new function.
        drop(self);
        callee.promote(variables);
        super::escapes::mark_parameters(callee);
        place_beside(callee, user, suffix);

        let returned = from.call(ty, callee.as_value(), &inputs);
        let (taken, mut rest, mut fields) = (from.field(returned, 0), Some(from.block()), 1..);
        let mut numbers = 0..exit_count;
        let mut arrive = |exit: Exit| {
            let (at, block) = (numbers.next().expect("an exit"), from.new_block(c"interchange.returned"));
            from.move_to(rest.expect("a block for each exit"));
            rest = (at + 1 < exit_count).then(|| from.new_block(c"interchange.returned"));
            match rest {
                Some(rest) => from.branch(from.compare(IntPredicate::EQ, taken, number.int(at as i64)), block, rest),
                None => from.jump(block),
            };
            from.move_to(block);
            let values = fields.by_ref().take(exit.values.len()).map(|field| from.field(returned, field));
            Exit { block, values: values.collect() }
        };
        (callee, all.into_iter().map(|exit| exit.map(&mut arrive)).collect())
    }
}

/// Has the linker and the debugger treat a new function as they do the user's.
fn place_beside(callee: Function, user: Function, suffix: &str) {
    callee.make_internal();
    callee.add_attribute(HOLDS_COPIES);
    callee.copy_section(user);
    // Only the members of a comdat may refer to its internal symbols, so the call must not be inlined elsewhere.
    if !user.has_attribute("alwaysinline") && callee.join_comdat(user) {
        user.add_attribute("noinline");
    }
    callee.describe_as_part_of(user, &format!("{}.{suffix}", crate::symbols::source_name(&user.name())));
}

/// The values of other functions that some blocks or their exits use.
fn inputs<'e>(own: Function, blocks: &[Block], exits: impl Iterator<Item = &'e Exit>) -> Vec<Value> {
    let operands = blocks.iter().copied().flat_map(Block::instructions).flat_map(Value::operands);
    let all = operands.chain(exits.flat_map(|exit| exit.values.iter().copied()));
    all.filter(|value| value.function().is_some_and(|other| other != own)).unique().collect()
}

fn replace<'e>(blocks: &[Block], exits: impl IntoIterator<Item = &'e mut Exit>, old: Value, new: Value) {
    let users = old.users().filter(|user| user.block().is_some_and(|block| blocks.contains(&block)));
    users.collect_vec().into_iter().for_each(|user| user.replace_operand(old, new));
    exits.into_iter().flat_map(|exit| &mut exit.values).filter(|value| **value == old).for_each(|value| *value = new);
}
