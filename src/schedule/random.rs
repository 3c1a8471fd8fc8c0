//! Random moves, which test the checker and all behind it. Most of what they make is illegal.

use super::{Tile, pack};
use crate::model::{
    Array, Band, Buffer, Flag, Leaf, LoopId, LoopSet, Mode, Nest, Placed, ScalarId, Schedule, Tree, bands,
};
use fastrand::Rng;
use itertools::Itertools;

pub const MOVES: [&str; 15] = [
    "interchange",
    "distribute",
    "split",
    "stages",
    "fuse",
    "embed",
    "shift",
    "skew",
    "reverse",
    "strip",
    "jam",
    "register tile",
    "recompute",
    "home",
    "pack",
];

/// With more statements written out, LLVM spills values by the kilobyte.
const MOST_WRITTEN_OUT: i128 = 1024;

/// The statements of a schedule once its loops are unrolled.
fn written_out(schedule: &Schedule) -> i128 {
    let copies = |placed: &Placed| {
        let around = placed.bands().collect_vec();
        let count = |at: usize| {
            let is_strip = |outer: &&&Band| placed.leaf.at.get(&outer.var) == placed.leaf.at.get(&around[at].var);
            around[..at].iter().rfind(is_strip).map_or(1, |strip| (strip.step / around[at].step).max(1))
        };
        around.iter().positions(|band| band.mode == Mode::Unrolled).map(count).product::<i128>()
    };
    schedule.leaves().iter().map(|placed| copies(placed) * placed.leaf.statements.len() as i128).sum()
}

/// Applies a few moves, gives the result its buffers, and returns it with the names of the moves.
pub fn schedule(nest: &Nest, rng: &mut Rng) -> Option<(Schedule, Vec<&'static str>)> {
    let (mut schedule, mut made) = (Schedule::as_written(nest), Vec::new());
    let wanted = rng.usize(1..5);
    for _ in 0..4 * wanted {
        let name = MOVES[rng.usize(..MOVES.len())];
        if let Some(moved) =
            apply(nest, schedule.clone(), name, rng).filter(|moved| made.len() < wanted && *moved != schedule)
        {
            schedule = moved;
            made.push(name);
        }
    }
    let schedule =
        schedule.buffer(nest).ok().filter(|whole| !made.is_empty() && written_out(whole) <= MOST_WRITTEN_OUT)?;
    Some((if rng.u8(..4) > 0 { schedule.hold(nest) } else { schedule }, made))
}

fn apply(nest: &Nest, schedule: Schedule, name: &str, rng: &mut Rng) -> Option<Schedule> {
    let leaves = schedule.leaves();
    let placed = rng.choice(leaves.iter().filter(|placed| placed.bands().next().is_some()).collect_vec())?;
    let (leaf, around) = (placed.leaf.clone(), bands(&placed.path).map(|band| (band.var, band.step)).collect_vec());
    let target = &|other: &Leaf| (other.group, &other.statements) == (leaf.group, &leaf.statements);
    let depth = rng.usize(..around.len());
    let (var, outer, length) = (around[depth].0, schedule.outside(target, around[depth].0), rng.i128(2..6));
    let fresh @ [new, ..] = schedule.fresh::<3>()?;
    match name {
        "interchange" => {
            let inner = rng.choice(&around[depth + 1..])?.0;
            // A strip around the loop that sinks gives its scalars room.
            let stripped = if rng.bool() {
                schedule.apply(target, var, |band| Some(band.strip(new, length).into()))?
            } else {
                schedule
            };
            let flags = nest.groups[leaf.group].predicate().flags;
            let is_outside = |flag: &Flag| !leaf.statements.contains(&flag.0);
            match flags.iter().any(is_outside) && length > 2 {
                true => {
                    let counted = stripped.apply(target, var, |band| band.hoist_if_mostly(flags, inner, target))?;
                    Some(counted.masking_from((length > 3).then_some(length)))
                }
                false => stripped.apply(target, var, |band| band.hoist(inner, target)),
            }
        }
        "distribute" => schedule.apply(target, var, |band| {
            let count = rng.usize(..band.body.len());
            Some(band.distribute(count).into_iter().flatten().map(Tree::Loop).collect())
        }),
        "split" => schedule.apply(target, around.last()?.0, |mut band| {
            let at = band.body.iter().position(|node| matches!(node, Tree::Leaf(other) if target(other)))?;
            band.body.splice(at..=at, <[Tree; 2]>::try_from(leaf.split(nest, 1)).ok()?);
            Some(band.distribute(at + 1).into_iter().flatten().map(Tree::Loop).collect())
        }),
        "stages" => schedule.apply(target, around.last()?.0, |band| {
            let (mut strips, cut) = (band.strip(new, length), rng.usize(..=leaf.statements.len()).max(1));
            let Some(Tree::Loop(within)) = strips.body.pop() else { return None };
            let stage_of = |value| leaf.statements.iter().position(|&other| other == value).map(|at| at / cut);
            strips.body = within.in_stages(nest, &stage_of, &|_| false)?;
            Some(strips.into())
        }),
        "fuse" | "embed" => schedule.apply(target, var, |mut band| {
            let at = band
                .body
                .iter()
                .position(|node| matches!(node, Tree::Loop(_)))
                .filter(|at| at + 1 < band.body.len())?;
            let (Tree::Loop(first), second) = (band.body.remove(at), band.body.remove(at)) else { return None };
            let fused = match second {
                Tree::Loop(second) if name == "fuse" => first.fuse(second),
                Tree::Leaf(_) if name == "embed" => {
                    let end = &nest.at(first.source).last + 1;
                    first.embed(vec![second], &end)
                }
                _ => None,
            };
            band.body.insert(at, Tree::Loop(fused?));
            Some(band.into())
        }),
        "shift" => schedule.apply(target, var, |band| Some(band.shift(target, length - 3).into())),
        "skew" => {
            let by = rng.choice(&around[..depth])?.0;
            let skewed = schedule.apply(target, var, |band| Some(band.skew(by, length % 2 + 1).into()))?;
            if rng.bool() { skewed.apply(target, by, |band| band.hoist(var, target)) } else { Some(skewed) }
        }
        "reverse" => schedule.apply(target, var, |band| Some(band.reverse().into())),
        "strip" => schedule.apply(target, var, |band| Some(band.strip(new, length * around[depth].1).into())),
        "jam" => schedule.apply(target, var, |band| Some(is_point(band)?.jam(nest, outer, new, length)?.into())),
        "register tile" => {
            let tile = Tile { rows: rng.i128(1..4), vectors: rng.i128(1..3), lanes: 1 << rng.u8(1..4) };
            schedule.apply(target, var, |band| Some(is_point(band)?.tile_registers(nest, outer, fresh, tile)?.into()))
        }
        "recompute" => Some(schedule.recompute(nest, LoopSet::of(nest.groups[leaf.group].loops.iter().copied()))),
        "home" => {
            let scalar = ScalarId(rng.choice(0..nest.scalars.len())?);
            Some(schedule.home(scalar, Schedule::possible_home(nest, scalar)?))
        }
        _ => {
            let &[.., (ignored, 1), (inner, 1)] = &around[..] else { return None };
            let value = *leaf.invariants(nest, nest.symbols.loops(&leaf.at[&ignored]).iter().next()?).last()?;
            let stripped = schedule.apply(target, inner, |band| Some(band.strip(new, 2 * length).into()))?;
            stripped.arrange(target, &[new, ignored])?.apply(target, new, |mut strip| {
                let layout =
                    Buffer { array: Array::Value(value), axes: vec![new], panel: rng.bool().then_some(length) };
                let loops = [Band::new(inner, strip.source, Vec::new())];
                strip.body = pack(nest, std::mem::take(&mut strip.body), target, &[value], &layout, &loops)?;
                Some(strip.into())
            })
        }
    }
}

fn is_point(band: Band) -> Option<Band> {
    (band.step == 1 && band.is_rolled() && band.var < LoopId::variable(super::FIRST_STRIP)).then_some(band)
}
