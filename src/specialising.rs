//! Gives a nest over a picture a clone for each usual number of channels, where only the running program knows that.
//!
//! A loop over a few channels spends its time on being a loop. With a constant in its place, LLVM unrolls it and keeps
//! small arrays in registers. The clones are a function of their own, which this pass then plans like any other.

use crate::extract::{self, Countdown};
use crate::llvm::{Host, Loop, Opcode, Value};
use crate::model::{Access, LoopId, Nest, Poly, Statement, Symbol, Var};
use crate::options::Options;
use crate::read::{self, Reading, survey};
use crate::transform::{self, Detached, Setting};
use crate::{nests, skip};
use itertools::Itertools;

/// Grey, colour, and colour with alpha.
pub const CHANNELS: [i64; 3] = [1, 3, 4];
/// What one clone may hold.
const MOST_INSTRUCTIONS: usize = 400;
const MOST_EXITS: usize = 16;
/// Wider numbers are as likely to be the elements of a matrix as samples.
const WIDEST_SAMPLE: u32 = 2;
/// The part of LLVM's pipeline that has gone by when the clones are made.
const PASSES: &str = "instcombine<no-verify-fixpoint>,simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),sroa,\
    gvn,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),adce,instcombine<no-verify-fixpoint>";

/// The nests of a function that get clones, each with its number of channels.
pub fn loops(host: &Host, options: &Options) -> Vec<(Loop, Value)> {
    let roots = host.top_loops().into_iter().flat_map(|root| skip::remaining(root, host, options));
    roots.flat_map(|root| outermost(root, host)).collect()
}

fn outermost(root: Loop, host: &Host) -> Vec<(Loop, Value)> {
    let may_have_channels = || {
        let counts = root.tree().into_iter().filter_map(|own| Some(uncast(Countdown::of(own, host)?.bound)));
        let is_factor = |count: Value| {
            count.users().chain(count.users().flat_map(Value::users)).any(|it| it.opcode() == Some(Opcode::Mul))
        };
        counts.filter(|&count| !count.is_constant() && !root.defines(count)).any(is_factor)
    };
    if survey::depth(root) < 3 {
        return Vec::new();
    } else if !extract::can_specialise(root, host) || !can_clone(root, host) {
        return root.children().into_iter().flat_map(|child| outermost(child, host)).collect();
    }
    let channels = may_have_channels().then(|| channels(&read::without_upkeep(root, host, 0))).flatten();
    Vec::from_iter(channels.map(|channels| (root, channels)))
}

fn uncast(value: Value) -> Value {
    if matches!(value.opcode(), Some(Opcode::ZExt | Opcode::SExt)) { uncast(value.operand(0)) } else { value }
}

fn can_clone(root: Loop, host: &Host) -> bool {
    // LLVM might take such an operation out of its branch, and raise its flags.
    let is_conditional = |it: Value| {
        let own = it.block().and_then(|at| Some((at, host.loop_of(at)?.latch()?)));
        let has_floats = it.operands().any(|operand| operand.ty().is_float());
        has_floats
            && !matches!(it.opcode(), Some(Opcode::Phi | Opcode::Store))
            && own.is_none_or(|(at, latch)| !host.dominates(at, latch))
    };
    root.instructions().nth(MOST_INSTRUCTIONS).is_none()
        && root.exits().len() <= MOST_EXITS
        && root
            .instructions()
            .all(|it| !read::is_obstacle(it) && !is_conditional(it) && !read::may_call_vector_library(it, host))
        && root.tree().into_iter().all(|own| !survey::has_pragma(own, host))
        && !survey::has_property(root, host, survey::DONE)
        && nests::admit(root, host).is_ok()
}

/// The parameter that counts the channels, unless the loop over those can be joined with that over the pixels.
fn channels(Reading { nest, origin, obstacle, .. }: &Reading) -> Option<Value> {
    let is_joined = obstacle.is_none() && read::may_join(nest);
    let count = |id: LoopId| {
        let var = (&nest.at(id).last - &nest.at(id).first + 1).as_var()?;
        let Symbol::Parameter { value, .. } = *nest.symbols.get(var) else { return None };
        counts_channels(nest, origin, id, var).then(|| uncast(origin.value(value)))
    };
    nest.groups.iter().filter(|_| !is_joined).flat_map(|group| group.loops.iter().copied()).unique().find_map(count)
}

/// Whether a loop goes through the elements of a pixel. The rows of a grid or a tensor lie alike, so it takes a further
/// sign: narrow samples, a small array with an element for each, or pixels that are read in several places.
fn counts_channels(nest: &Nest, origin: &read::Origin, id: LoopId, count: Var) -> bool {
    let (symbols, counter) = (&nest.symbols, nest.symbols.counter(id));
    let all = nest.groups.iter().filter(|it| it.loops.contains(&id)).flat_map(|it| &it.statements);
    let is_dense = |it: &&Access| {
        it.address.offset.linear_in(counter).is_some_and(|(step, _)| step == Poly::from(i128::from(it.bytes)))
    };
    let dense = all.flat_map(Statement::accesses).filter(is_dense).collect_vec();
    let pixel = |access: &Access| access.address.offset.linear_in(count).map_or(Poly::ZERO, |(pixel, _)| pixel);
    let is_in_picture =
        |it: &&Access| !symbols.loops(&pixel(it)).is_empty() && symbols.loops(&it.address.sum()).len() > 2;
    let samples = dense.iter().copied().filter(is_in_picture).collect_vec();
    let is_local = |access: &&Access| {
        let Symbol::Parameter { value, .. } = *symbols.get(access.address.base) else { return false };
        origin.value(value).opcode() == Some(Opcode::Alloca) && symbols.loops(&access.address.offset).len() == 1
    };
    let is_window = |it: &&Access| !it.write && symbols.loops(&pixel(it)).len() > 2;
    let gaps = samples.iter().array_combinations().filter(|[a, b]| a.address.base == b.address.base);
    let gaps = gaps.map(|[a, b]| (&a.address.offset - &b.address.offset, !a.write && !b.write)).collect_vec();
    // No one takes the difference of two channels in a loop over them.
    let has_neighbours = gaps.iter().any(|(gap, _)| gap.as_constant().is_some_and(|bytes| bytes != 0));
    !samples.is_empty()
        && !has_neighbours
        && (samples.iter().any(|it| it.bytes <= WIDEST_SAMPLE || is_window(it))
            || dense.iter().any(is_local)
            || gaps.iter().any(|(gap, are_loads)| *are_loads && !gap.is_zero()))
}

/// Builds the clones of one of [`loops`].
pub fn clone(root: Loop, channels: Value, host: &Host, setting: Setting) -> Option<Detached> {
    let draft = extract::specialised(root, host, channels, &CHANNELS)?;
    Some(transform::clones::detach_specialised(root, &draft.frame, setting, channels, &CHANNELS))
}

/// Catches up on a function that holds such clones. The host is dead afterwards.
pub fn tidied(host: &Host) -> Host {
    host.after_passes(PASSES)
}
