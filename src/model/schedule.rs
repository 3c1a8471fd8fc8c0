//! A schedule is a tree. It says when each statement runs, and where the values that pass between statements live.
//!
//! ```text
//! for j { s = 0; for i { s += a[i][j] }; out[j] = s }
//!
//! for t9 = j step 512
//!   buffer s[t9]
//!     for t1 = j { s = 0 }
//!     for t2 = i { for t1 = j { s += a[i][j] } }
//!     for t1 = j { out[j] = s }
//! ```

use super::{Access, Action, Flag, Group, Inverse, Limit, LoopId, Nest, Place, Poly, ScalarId, ValueId};
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub nodes: Vec<Tree>,
    /// Scalars that live in the element that a store puts them in at the end, each with that store.
    pub homes: Vec<(ScalarId, ValueId)>,
}

/// A list of trees is a sequence.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    Loop(Band),
    Leaf(Leaf),
    Buffer(Buffer, Vec<Tree>),
    Choice(Choice),
}

/// A loop of a schedule. Each leaf below says which function of its counters the variable is.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub var: LoopId,
    /// The loop of the nest whose source line and pragmas it has.
    pub source: LoopId,
    /// Above one, an iteration is a strip: it holds the instances from the variable up to just below its next value.
    pub step: i128,
    pub mode: Mode,
    /// The loads and stores whose elements are buffered in registers while the loop runs.
    pub held: Vec<ValueId>,
    /// Only the checker sets this: no iteration touches memory that another writes.
    pub independent: bool,
    /// Whether one strip is to hold all iterations of its source loop, which the guard then tests.
    pub is_whole: bool,
    pub body: Vec<Tree>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A loop that LLVM may vectorize.
    Serial,
    /// A loop that it may not.
    Scalar,
    /// The iterations of the enclosing strip, written out.
    Unrolled,
    /// The iterations of the enclosing strip, in the lanes of one vector.
    Vector,
}

/// Statements that run once for each iteration of a group.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub group: usize,
    /// In the nest's order. Those without an effect may stand in several leaves, and come from groups further out.
    pub statements: Vec<ValueId>,
    /// The values that it puts into buffers for other leaves.
    pub exports: Vec<ValueId>,
    /// The value of each enclosing loop's variable, as an affine function of the group's counters.
    pub at: BTreeMap<LoopId, Poly>,
}

/// What a buffer can hold. In the nest, each is an array with one element for each iteration of the loops around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Array {
    Scalar(ScalarId),
    Value(ValueId),
}

/// Room for the elements of an array that one run of a subtree uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub array: Array,
    /// The enclosing strips within which the element's place varies, slowest first.
    pub axes: Vec<LoopId>,
    /// Cuts the last axis into panels of this width, each of which lies in one piece.
    pub panel: Option<i128>,
}

/// Two schedules for the same statements. Either is right, so the condition is only about speed.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub when: Condition,
    pub yes: Vec<Tree>,
    pub no: Vec<Tree>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// Affine forms in the enclosing loops' variables that are not negative.
    Tests(Vec<Poly>),
    /// The same, where much of the time is spent on the other side too.
    Blocks(Vec<Poly>),
    /// The flags hold in most iterations of the loop that `no` consists of, or of a part of it. Masks pay from so many
    /// iterations of the loop that `yes` has hoisted, if at all.
    Mostly(Vec<Flag>, Option<i128>),
}

impl Condition {
    pub fn tests(&self) -> &[Poly] {
        if let Self::Tests(tests) | Self::Blocks(tests) = self { tests } else { &[] }
    }
}

/// One step on the way from the root to a leaf.
#[derive(Clone, Copy)]
pub enum Ancestor<'s> {
    Loop(&'s Band),
    Buffer(&'s Buffer),
    Choice(&'s Choice, bool),
}

#[derive(Clone)]
pub struct Placed<'s> {
    pub leaf: &'s Leaf,
    pub path: Vec<Ancestor<'s>>,
}

impl LoopId {
    /// The variable of a schedule's loop. These are numbered behind the nest's own loops.
    pub const fn variable(number: usize) -> Self {
        Self((Limit::Loops.most() + number) as u8)
    }

    pub fn name(self) -> String {
        if self.is_variable() {
            format!("t{}", self.number() - Limit::Loops.most())
        } else {
            format!("i{}", self.number())
        }
    }

    pub fn is_variable(self) -> bool {
        self.index() >= Limit::Loops.most()
    }
}

impl Schedule {
    /// The nest's groups, with each scalar that has a home loaded from there and stored there.
    pub fn groups<'n>(&self, nest: &'n Nest) -> Cow<'n, [Group]> {
        let mut groups = Cow::from(&nest.groups);
        for &(scalar, store) in &self.homes {
            let Some(Action::Store(Place::Memory(home), stored)) = nest.statement(store).map(|store| &store.action)
            else {
                continue;
            };
            // The store only repeats what the last use of the scalar has left there.
            let last = nest
                .statements()
                .take_while(|other| other.value != store)
                .filter(|other| other.scalar() == Some(scalar));
            let next =
                nest.statements().skip_while(|other| other.value != store).find(|other| other.scalar() == Some(scalar));
            let repeats = last.last().is_some_and(|last| last.value == *stored && !last.is_store())
                || next.is_some_and(|next| matches!(next.action, Action::Store(_, value) if value == *stored));
            for statement in groups.to_mut().iter_mut().flat_map(|group| &mut group.statements) {
                let write = statement.is_store();
                if statement.value == store && repeats {
                    statement.action = Action::Copy(*stored);
                } else if statement.scalar() == Some(scalar) {
                    let place = Place::Memory(Access { write, update: None, ..home.clone() });
                    *statement.place_mut().expect("a load or store") = place;
                }
            }
        }
        groups
    }

    pub fn leaves(&self) -> Vec<Placed<'_>> {
        placed(&self.nodes)
    }
}

/// The leaves of a sequence in their order, each with the way to it.
pub fn placed(nodes: &[Tree]) -> Vec<Placed<'_>> {
    placed_among(nodes, &|_| true)
}

pub fn placed_among<'s>(nodes: &'s [Tree], is_wanted: &dyn Fn(&Leaf) -> bool) -> Vec<Placed<'s>> {
    fn collect<'s>(nodes: &'s [Tree], path: &mut Vec<Ancestor<'s>>, found: &mut dyn FnMut(&'s Leaf, &[Ancestor<'s>])) {
        for node in nodes {
            let ways = match node {
                Tree::Leaf(leaf) => {
                    found(leaf, path);
                    continue;
                }
                Tree::Loop(band) => [Some((Ancestor::Loop(band), &band.body)), None],
                Tree::Buffer(buffer, body) => [Some((Ancestor::Buffer(buffer), body)), None],
                Tree::Choice(choice) => [(true, &choice.yes), (false, &choice.no)]
                    .map(|(side, body)| Some((Ancestor::Choice(choice, side), body))),
            };
            for (ancestor, body) in ways.into_iter().flatten() {
                path.push(ancestor);
                collect(body, path, found);
                path.pop();
            }
        }
    }
    let mut found = Vec::new();
    let mut add = |leaf, path: &[_]| found.extend(is_wanted(leaf).then(|| Placed { leaf, path: path.to_vec() }));
    collect(nodes, &mut Vec::new(), &mut add);
    found
}

impl Tree {
    /// The sequences directly below.
    pub fn bodies_mut(&mut self) -> SmallVec<[&mut Vec<Tree>; 2]> {
        match self {
            Self::Leaf(_) => SmallVec::new(),
            Self::Loop(Band { body, .. }) | Self::Buffer(_, body) => smallvec![body],
            Self::Choice(choice) => smallvec![&mut choice.yes, &mut choice.no],
        }
    }

    pub fn holds(&self, test: &dyn Fn(&Leaf) -> bool) -> bool {
        match self {
            Self::Leaf(leaf) => test(leaf),
            Self::Loop(Band { body, .. }) | Self::Buffer(_, body) => body.iter().any(|node| node.holds(test)),
            Self::Choice(choice) => choice.yes.iter().chain(&choice.no).any(|node| node.holds(test)),
        }
    }
}

/// Visits every node, each before those below it.
pub fn visit(nodes: &mut [Tree], work: &mut dyn FnMut(&mut Tree)) {
    for node in nodes {
        work(node);
        node.bodies_mut().into_iter().for_each(|body| visit(body, work));
    }
}

pub fn visit_leaves(nodes: &mut [Tree], mut work: impl FnMut(&mut Leaf)) {
    visit(nodes, &mut |node| {
        if let Tree::Leaf(leaf) = node {
            work(leaf);
        }
    });
}

impl Band {
    /// Whether it is still a loop in the program.
    pub fn is_rolled(&self) -> bool {
        matches!(self.mode, Mode::Serial | Mode::Scalar)
    }
}

impl Ancestor<'_> {
    /// Whether both are the same node, and for a choice the same side.
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Loop(a), Self::Loop(b)) => std::ptr::eq(a, b),
            (Self::Buffer(a), Self::Buffer(b)) => std::ptr::eq(a, b),
            (Self::Choice(a, x), Self::Choice(b, y)) => std::ptr::eq(a, b) && x == y,
            _ => false,
        }
    }
}

pub fn bands<'s>(path: &[Ancestor<'s>]) -> impl DoubleEndedIterator<Item = &'s Band> + Clone {
    path.iter().filter_map(|ancestor| if let Ancestor::Loop(band) = ancestor { Some(*band) } else { None })
}

impl<'s> Placed<'s> {
    pub fn bands(&self) -> impl DoubleEndedIterator<Item = &'s Band> + Clone {
        bands(&self.path)
    }

    /// The ancestors that both leaves have.
    pub fn shared(&self, other: &Self) -> &[Ancestor<'s>] {
        &self.path[..self.path.iter().zip(&other.path).take_while(|(a, b)| a.is(**b)).count()]
    }

    /// Whether the two lie on different sides of one choice.
    pub fn excludes(&self, other: &Self) -> bool {
        let depth = self.shared(other).len();
        matches!((self.path.get(depth), other.path.get(depth)),
            (Some(Ancestor::Choice(a, _)), Some(Ancestor::Choice(b, _))) if std::ptr::eq(*a, *b))
    }

    /// The nearest buffer of an array, with its place in the path.
    pub fn buffer(&self, array: Array) -> Option<(usize, &'s Buffer)> {
        self.path.iter().enumerate().rev().find_map(|(depth, ancestor)| match ancestor {
            Ancestor::Buffer(buffer) if buffer.array == array => Some((depth, *buffer)),
            _ => None,
        })
    }

    pub fn inverse(&self, nest: &Nest) -> Option<Inverse> {
        self.leaf.inverse(nest, self.bands().filter(|band| band.step == 1).map(|band| band.var))
    }
}
