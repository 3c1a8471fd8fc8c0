//! Joins the copies of a nest to the user's function. This is the only code that changes that function.
//!
//! The original loop keeps its blocks. It gains a way in that the copies come first in, and a way out from them.

use super::copies::{self, say};
use super::fragment::{Exit, Finished, Fragment, HOLDS_COPIES};
use super::{Setting, Version, clones, dispatch, hints, pool, promises, size_test};
use crate::llvm::{Block, Builder, Function, IntPredicate, Location, Loop, Opcode, Value};
use crate::read::TAKES_CODE;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// The attribute of a function with clones that the pass has yet to plan.
pub const SPECIALISED: &str = "loop-interchange-specialised";

/// The code that the rewrites of a draft have put around a nest.
pub struct Frame {
    pub entry: Block,
    /// Where the guards fail to. It leads to the hand-back.
    pub failure: Block,
    pub hand_back: HandBack,
    /// For each exit of the user's loop, the block of the draft with the same phis. It has one predecessor.
    pub exits: Vec<(Block, Block)>,
    /// The user's value for each one of the draft that comes before the entry.
    pub originals: HashMap<Value, Value>,
    /// The iterations of a chunk, if those cost work to find. The size test takes the trips of the whole loop for them.
    pub count: Option<Value>,
    /// Whether it runs with AVX2, as a clone of the user's loop would.
    pub is_for_avx2: bool,
}

/// Where a draft leaves the rest of the work to the original, at the top of an iteration of the outermost loop.
#[derive(Clone)]
pub struct HandBack {
    /// It ends in `unreachable`.
    pub block: Block,
    /// What the phis of the loop's header go on with. Without any, no iteration has run.
    pub state: Vec<Value>,
    /// Set if the copy can go on from where the original has got to.
    pub wait: Option<Wait>,
}

/// How many iterations the original runs ahead of a call of the copy.
#[derive(Clone, Copy)]
pub struct Wait {
    pub first: i64,
    /// After a hand-back. It is at least one.
    pub next: Value,
}

/// The copies of one nest, which the user's function does not reach yet.
pub struct Built<'a> {
    fragment: Fragment,
    root: Loop,
    versions: &'a [Version],
    frame: Option<&'a Frame>,
    setting: Setting,
    ends: Vec<(&'a Version, Exit)>,
    /// Where the guards start, and where all have failed.
    guards: [Block; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Copies,
    /// The size test has asked the processor.
    Avx2Clone,
    /// Clones that the pass has yet to plan, as it has the user's loop.
    Specialised,
}

/// The same, once nothing in it refers to a draft.
pub struct Detached {
    code: Finished,
    size_test: Finished,
    setting: Setting,
    /// For each exit of the code but the hand-back, where it leads and which phis get its values.
    exits: Vec<(Block, Vec<Value>)>,
    holds: Holds,
    /// See [`Wait::first`].
    first_wait: Option<i64>,
    preheader: Block,
    header: Block,
    latch: Block,
    loops: Vec<Loop>,
    location: Option<Location>,
}

impl<'a> Built<'a> {
    /// `root` is the user's loop. Neither its function nor a draft changes.
    pub fn new(root: Loop, versions: &'a [Version], frame: Option<&'a Frame>, setting: Setting) -> Self {
        let user = root.header().function();
        let fragment = Fragment::new(user);
        let (builder, first) = (&fragment.builder, fragment.builder.new_block(c"interchange.guard"));
        builder.jump(frame.map_or(first, |frame| frame.entry));
        builder.move_to(first);
        let ends = copies::emit(builder, versions, user, &setting);
        let guards = [first, builder.block()];
        Self { guards, fragment, root, versions, frame, setting, ends }
    }

    /// The draft's own loop, with no copy in its place.
    pub(super) fn of_clone(root: Loop, frame: &'a Frame, setting: Setting) -> Self {
        let fragment = Fragment::new(root.header().function());
        fragment.builder.jump(frame.entry);
        Self { guards: [frame.entry; 2], fragment, root, versions: &[], frame: Some(frame), setting, ends: Vec::new() }
    }

    /// Takes from the draft what runs around the copies. The draft is in pieces afterwards.
    /// `trips` may build the iterations of the user's loop. With fewer than `least`, there is no call.
    pub fn detach(self, trips: impl FnOnce(&Builder) -> Option<Value>, least: Option<i64>) -> Detached {
        let size_test = self.size_test(trips, least);
        self.frame.inspect(|frame| self.put_into(frame));
        let holds = match self.frame {
            _ if self.setting.is_planned_again => Holds::Specialised,
            Some(frame) if frame.is_for_avx2 => Holds::Avx2Clone,
            _ => Holds::Copies,
        };
        self.detach_behind(size_test, holds)
    }

    fn location(&self) -> Option<Location> {
        let user = self.root.header().function();
        hints::loop_location(user, self.root).or_else(|| user.unknown_location())
    }

    /// Gives the user's value for one of a draft.
    fn translator(root: Loop, frame: Option<&Frame>) -> impl Fn(Value) -> Option<Value> {
        let user = root.header().function();
        move |value| match frame {
            Some(frame) if value.function().is_some_and(|own| own != user) => frame.originals.get(&value).copied(),
            _ => Some(value),
        }
    }

    pub(super) fn detach_behind(self, size_test: Finished, holds: Holds) -> Detached {
        let (root, frame, location) = (self.root, self.frame, self.location());
        let (translate, preheader) = (Self::translator(root, frame), root.preheader().expect("normal form"));
        let (ways, exits): (Vec<_>, Vec<_>) = frame.map_or_else(|| self.plain_exits(), cut_off).into_iter().unzip();
        let back = match frame {
            Some(Frame { hand_back: HandBack { block, state, wait }, .. }) => {
                block.terminator().erase();
                Exit { block: *block, values: state.iter().copied().chain(wait.map(|it| it.next)).collect() }
            }
            None => Exit { block: self.guards[1], values: Vec::new() },
        };
        self.fragment.builder.move_to(back.block);
        self.setting.trace.as_ref().inspect(|label| say(&self.fragment.builder, label, "original"));
        Detached {
            code: self.fragment.finish([ways, vec![back]].concat(), &translate),
            size_test,
            setting: self.setting,
            exits,
            holds,
            first_wait: frame.and_then(|frame| Some(frame.hand_back.wait?.first)),
            preheader,
            header: root.header(),
            latch: root.latch().expect("normal form"),
            loops: root.tree(),
            location,
        }
    }

    /// It passes to its first exit, and fails to its second.
    fn size_test(&self, trips: impl FnOnce(&Builder) -> Option<Value>, least: Option<i64>) -> Finished {
        let fragment = Fragment::new(self.root.header().function());
        let (builder, failure) = (&fragment.builder, fragment.builder.new_block(c"interchange.small"));
        builder.set_location(self.location());
        let counted = self.frame.filter(|frame| frame.count.is_some());
        let trips = (least.is_some() || counted.is_some()).then(|| trips(builder)).flatten();
        trips.zip(least).inspect(|&(trips, least)| size_test::require_trips(builder, trips, least, failure));
        if self.frame.is_some_and(|frame| frame.is_for_avx2) {
            clones::require_avx2(builder, self.root, failure);
        }
        let mut first_chunk = HashMap::default();
        if let Some(Frame { count, hand_back, .. }) = counted {
            let starts =
                self.root.header().phis().map(|phi| phi.incoming_from(self.root.preheader().expect("normal form")));
            first_chunk.extend(hand_back.state.iter().copied().zip(starts).chain(count.zip(trips)));
        }
        let in_user = Self::translator(self.root, self.frame);
        let translate = &|value| first_chunk.get(&value).copied().or_else(|| in_user(value));
        let (passed, versions) =
            (builder.new_block(c"interchange.large"), self.versions.iter().filter(|_| self.setting.outlines));
        for (position, version) in versions.with_position() {
            let is_last = position.is_last();
            let next = if is_last { failure } else { builder.new_block(c"interchange.small") };
            size_test::emit(builder, (version, &version.plans), &self.setting, next, translate);
            if !is_last {
                builder.jump(passed);
                builder.move_to(next);
            }
        }
        builder.jump(passed);
        builder.move_to(failure);
        self.setting.trace.as_ref().inspect(|label| say(builder, label, "original"));
        let exits = [passed, failure].map(|block| Exit { block, values: Vec::new() });
        fragment.finish(exits.to_vec(), &Some)
    }

    /// Merges the ends of the copies that lead to one exit of the user's loop.
    fn plain_exits(&self) -> Vec<(Exit, (Block, Vec<Value>))> {
        let builder = &self.fragment.builder;
        let target = |version: &Version| version.origin.counted_exits[0].1;
        let merged = |version: &Version| {
            let (to, phis) = (target(version), version.origin.results.iter().map(|it| it.0).collect_vec());
            let ends = self.ends.iter().filter(|(other, _)| target(other) == to).map(|(_, end)| end).collect_vec();
            if let [only] = ends[..] {
                return (only.clone(), (to, phis));
            }
            let block = builder.new_block(c"interchange.done");
            builder.move_to(block);
            let values = phis.iter().map(|phi| builder.phi(phi.ty(), c"")).collect_vec();
            ends.into_iter().for_each(|end| lead(builder, end, block, &values));
            (Exit { block, values }, (to, phis))
        };
        self.versions.iter().unique_by(|version| target(version)).map(merged).collect()
    }

    /// Puts the copies in the place of the draft's nest.
    fn put_into(&self, frame: &Frame) {
        let builder = &self.fragment.builder;
        self.versions[0].origin.loops[0].preheader().expect("normal form").redirect(self.guards[0]);
        builder.move_to(self.guards[1]);
        builder.jump(frame.failure);
        for (Version { origin, .. }, end) in &self.ends {
            lead(builder, end, origin.counted_exits[0].1, &origin.results.iter().map(|it| it.0).collect_vec());
        }
        // A call that resumes starts from where the original has got to.
        let state = frame.hand_back.state.iter().filter(|_| frame.hand_back.wait.is_some());
        state.zip(self.root.header().phis()).for_each(|(phi, own)| phi.set_incoming(frame.entry, own));
    }
}

/// Cuts a frame off from what follows it.
fn cut_off(frame: &Frame) -> Vec<(Exit, (Block, Vec<Value>))> {
    let cut = |&(to, behind): &(Block, Block)| {
        let block = behind.predecessors().next().expect("a predecessor");
        block.terminator().erase();
        (Exit { block, values: behind.phis().map(|phi| phi.operand(0)).collect() }, (to, to.phis().collect()))
    };
    frame.exits.iter().map(cut).collect()
}

/// Ends an exit with a jump to a block, whose phis get its values.
fn lead(builder: &Builder, exit: &Exit, to: Block, phis: &[Value]) {
    builder.move_to(exit.block);
    builder.jump(to);
    phis.iter().zip_eq(&exit.values).for_each(|(phi, &value)| phi.add_incoming(value, exit.block));
}

impl Detached {
    /// Returns the block through which the original runs without any copy, and which stands for the loop's preheader.
    pub fn attach(self, builder: &Builder) -> Block {
        let Self { preheader, header, latch, .. } = self;
        let (function, word) = (builder.function, builder.function.int_type(64));
        self.loops.iter().filter(|_| self.holds != Holds::Specialised).for_each(|&own| hints::mark_done(function, own));
        let [start, bypass, resume] =
            [c"interchange.start", c"interchange.bypass", c"interchange.resume"].map(|name| builder.new_block(name));
        // What the loop goes on with, and then after how many iterations it calls again, or zero for never.
        let phis = header.phis().collect_vec();
        let firsts = phis.iter().map(|phi| phi.incoming_from(preheader)).chain(self.first_wait.map(|_| word.zero()));
        builder.move_before(preheader.terminator());
        builder.set_location(self.location);
        let state = firsts.map(|first| (first.ty(), variable_with(builder, first))).collect_vec();
        let load = |at: usize| builder.load(state[at].0, state[at].1);
        preheader.redirect(start);

        builder.move_to(start);
        let [passed, small] = self.size_test.paste(builder).into_iter().collect_array().expect("two exits");
        small.inspect(|small| lead(builder, small, bypass, &[]));
        builder.move_to(passed.expect("sizes that pass").block);
        let mut top = resume;
        if let Some(first) = self.first_wait {
            top = builder.new_block(c"interchange.top");
            builder.store(word.int(first + 1), state[phis.len()].1);
            builder.jump(top);
            builder.move_to(top);
            let call = builder.new_block(c"interchange.call");
            builder.branch(builder.compare(IntPredicate::EQ, load(phis.len()), word.int(1)), call, resume);
            builder.move_to(call);
        }
        // To a call that resumes, the phis of the user's header stand for the state at its entry.
        let code = phis.iter().enumerate().fold(self.code, |code, (at, &phi)| code.with_input(phi, load(at)));
        let has_effects = self.holds != Holds::Copies || self.setting.trace.is_some() || code.has_effects_of_its_own();
        let mut ways = if self.holds == Holds::Specialised {
            let (callee, ways) = code.call("channels", builder);
            callee.remove_attribute(HOLDS_COPIES);
            callee.add_attribute(SPECIALISED);
            ways
        } else if self.holds == Holds::Avx2Clone {
            let (callee, ways) = code.call(dispatch::suffix(dispatch::AVX2_BYTES), builder);
            dispatch::widen(callee, dispatch::AVX2_BYTES, false);
            self.setting.share(callee);
            ways
        } else if self.setting.outlines {
            let (callee, ways) = code.call("reordered", builder);
            self.setting.share(callee);
            ways
        } else {
            code.paste(builder)
        };
        if let Some(back) = ways.pop().flatten() {
            builder.move_to(back.block);
            back.values.iter().zip(&state).for_each(|(&value, &(_, variable))| _ = builder.store(value, variable));
            // The count goes down at the end of an iteration, and the call comes at one.
            if self.first_wait.is_some() {
                builder.store(builder.binary(Opcode::Add, load(phis.len()), word.int(1)), state[phis.len()].1);
            }
            builder.jump(resume);
        }
        for (way, (to, phis)) in ways.iter().zip(&self.exits) {
            way.as_ref().inspect(|way| lead(builder, way, *to, phis));
        }
        builder.move_to(bypass);
        builder.jump(top);
        builder.move_to(resume);
        header.rename_predecessor(preheader, resume);
        phis.iter().enumerate().for_each(|(at, phi)| phi.set_incoming(resume, load(at)));
        builder.jump(header);
        if self.first_wait.is_some() {
            builder.move_before(latch.terminator());
            for (phi, &(_, variable)) in phis.iter().zip(&state) {
                builder.store(phi.incoming_from(latch), variable);
                phi.remove_incoming(latch);
            }
            builder.store(builder.binary(Opcode::Sub, load(phis.len()), word.int(1)), state[phis.len()].1);
            latch.retarget(header, top);
        }
        if has_effects {
            promises::withdraw(function);
        }
        bypass
    }
}

fn variable_with(builder: &Builder, first: Value) -> Value {
    let variable = builder.variable(first.ty());
    builder.store(first, variable);
    variable
}

/// Removes originals that need no guard, and turns variables into registers.
pub fn finish(builder: &Builder) {
    let function = builder.function;
    function.remove_unreachable_blocks();
    function.promote(builder.take_variables());
}

/// Runs LLVM's verifier on a function and on those that hold its copies.
pub fn verify(function: Function) -> bool {
    let callees = function.blocks().flat_map(Block::instructions).filter_map(Value::called_function);
    function.verify()
        && callees.filter(|callee| [HOLDS_COPIES, SPECIALISED].iter().any(|it| callee.has_attribute(it))).all(verify)
}

/// Takes out of the module what only drafts and rejected copies used.
pub fn erase_unused_helpers(function: Function) {
    pool::erase_if_unused(function);
    function.sibling(TAKES_CODE).into_iter().for_each(Function::erase);
}
