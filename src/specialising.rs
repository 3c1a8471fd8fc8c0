//! Gives a nest over a picture a clone for each usual number of channels, where only the running program knows that.
//!
//! A loop over a few channels spends its time on being a loop. With a constant in its place, LLVM unrolls it and keeps
//! small arrays in registers. The clones are a function of their own, which this pass then plans like any other.

use crate::extract;
use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::model::{LoopId, Symbol, Var, unique};
use crate::options::Options;
use crate::read::{self, Constants, Reading, survey};
use crate::transform::{self, Built, Detached, Setting};
use crate::{nests, planning, skip};
use itertools::Itertools;

/// Grey, colour, and colour with alpha.
pub const CHANNELS: [i64; 3] = [1, 3, 4];
/// What one clone may hold.
const MOST_INSTRUCTIONS: usize = 400;
const MOST_INVARIANTS: usize = 4;
const MOST_EXITS: usize = 16;
/// The part of LLVM's pipeline that has gone by when the clones are made.
const PASSES: &str = "instcombine<no-verify-fixpoint>,simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),sroa,\
    gvn,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),adce,instcombine<no-verify-fixpoint>";

/// A nest, and the invariants that are its number of channels.
pub struct Picture {
    pub root: Loop,
    invariants: Vec<Value>,
    /// The version to read, if the nest loads sizes or pointers. The clones are then copies, whose guard makes those loads.
    version: Option<usize>,
}

pub fn pictures(host: &Host, options: &Options) -> Vec<Picture> {
    let roots = host.top_loops().into_iter().flat_map(|root| skip::remaining(root, host, options));
    roots.flat_map(|root| outermost(root, host)).collect()
}

fn outermost(root: Loop, host: &Host) -> Vec<Picture> {
    let may_join = |it: Reading| {
        it.may_collapse()
            || survey::depth(root) > 3 && read::collapsible_interior(&it.nest).is_some()
            || extract::has_interior(root, host) && !extract::can_specialise(root, host)
    };
    if survey::depth(root) < 3 || read::with_channel_scalars(root, host, 0).is_some_and(may_join) {
        return Vec::new();
    } else if !can_clone(root, host) || !extract::can_specialise(root, host) {
        return root.children().into_iter().flat_map(|child| outermost(child, host)).collect();
    }
    let mut readings = vec![read::nest(root, host, 0)];
    while readings.len() < planning::MOST_VERSIONS && readings[readings.len() - 1].has_versions {
        readings.push(read::nest(root, host, readings.len()));
    }
    let deepest = readings.iter().enumerate().rev().max_by_key(|(_, reading)| reading.nest.depth());
    Vec::from_iter(deepest.and_then(|(version, reading)| picture(root, version, reading)))
}

fn uncast(value: Value) -> Value {
    if matches!(value.opcode(), Some(Opcode::ZExt | Opcode::SExt)) { uncast(value.operand(0)) } else { value }
}

fn can_clone(root: Loop, host: &Host) -> bool {
    root.instructions().nth(MOST_INSTRUCTIONS).is_none()
        && root.exits().len() <= MOST_EXITS
        && root.instructions().all(|it| !read::is_obstacle(it) && !read::may_call_vector_library(it, host))
        && root.tree().into_iter().all(|own| !survey::has_pragma(own, host))
        && !survey::has_property(root, host, survey::DONE)
        && !extract::may_show_unrolled(root)
        && nests::admit(root, host).is_ok()
}

/// Fails also where the loop over the channels can be joined with that over the pixels.
fn picture(root: Loop, version: usize, Reading { nest, origin, obstacle, .. }: &Reading) -> Option<Picture> {
    let key = |var: Var| match *nest.symbols.get(var) {
        Symbol::Parameter { value, .. } => Some(origin.value(value)),
        _ => Some(origin.value(nest.symbols.load_of(var)?).operand(0))
            .filter(|it| obstacle.is_none() && !root.defines(*it)),
    };
    let is_on_stack = |base: Var| {
        key(base).is_some_and(|it| it.opcode() == Some(Opcode::Alloca)) && nest.symbols.load_of(base).is_none()
    };
    let of_loop = |id: LoopId| {
        let strides =
            read::pixel_strides(nest, id, &is_on_stack).filter(|_| obstacle.is_some() || !read::may_join(nest, id))?;
        strides.into_iter().map(key).collect::<Option<Vec<_>>>().filter(|all| all.len() <= MOST_INVARIANTS)
    };
    let invariants = nest.groups.iter().flat_map(|group| group.loops.iter().copied()).unique().find_map(of_loop)?;
    Some(Picture {
        root,
        invariants,
        version: (obstacle.is_none() && !nest.invariant_loads.is_empty()).then_some(version),
    })
}

impl Picture {
    pub fn clones(&self, host: &Host, setting: Setting) -> Option<Detached> {
        let (root, setting) = (self.root, Setting { is_planned_again: true, ..setting });
        let Some(version) = self.version else {
            let invariants = unique(self.invariants.iter().map(|&it| uncast(it)));
            let draft = extract::specialised(root, host, &invariants, &CHANNELS)?;
            return Some(transform::clones::detach_specialised(root, &draft.frame, setting, invariants[0], &CHANNELS));
        };
        let invariants = std::array::from_fn(|at| self.invariants.get(at).copied());
        let copy = |number| planning::with_constants(root, host, version, Constants { invariants, number });
        let versions = CHANNELS.into_iter().map_while(copy).collect_vec();
        (versions.len() == CHANNELS.len()).then(|| Built::new(root, &versions, None, setting).detach(|_| None, None))
    }
}

/// Catches up on a function that holds such clones. The host is dead afterwards.
pub fn tidied(host: &Host) -> Host {
    host.after_passes(PASSES)
}

/// Once a loop is innermost, LLVM might compute under masks what a branch keeps the program from, and raise its flags.
pub fn keep_branches(host: &Host) {
    let is_conditional = |own: Loop, block: Block| own.latch().is_none_or(|latch| !host.dominates(block, latch));
    let has_floats = |block: Block| block.instructions().any(|it| it.operands().any(|operand| operand.ty().is_float()));
    let innermost = host.top_loops().into_iter().flat_map(Loop::tree).filter(|own| own.children().is_empty());
    let branching =
        innermost.filter(|&own| own.blocks().into_iter().any(|it| is_conditional(own, it) && has_floats(it)));
    branching.for_each(|own| transform::keep_scalar(host.function, own));
}
