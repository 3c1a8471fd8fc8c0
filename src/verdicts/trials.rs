//! Tries a cure before it is offered: plans the nest as it would be afterwards. Nothing of that is built.

use crate::extract::{self, Draft};
use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::model::{Assumption, Reason, Refusal, Symbols};
use crate::options::Options;
use crate::planning::{self, plans};
use crate::profitability::worst_access;
use crate::read::{self, Reading, is_obstacle, survey};
use crate::remarks::{Cure, ExitKind, Part};
use crate::transform::Plan;
use itertools::Itertools;

/// What the cost model must expect of a cure.
const LEAST_GAIN: f64 = 1.2;
/// The values of the option `stack` that are tried. A program's first thread has room for all.
const STACKS: [u64; 3] = [16 << 10, 64 << 10, 256 << 10];
/// The calls, and the instructions of each callee, up to which inlining is tried.
const MOST_CALLS: usize = 4;
const MOST_INSTRUCTIONS: usize = 400;

pub enum Trial {
    Cured(Cure),
    /// With the obstacle gone, this is in the way. The reading may be of the draft.
    Next(Refusal, Box<Reading>, Option<Box<Draft>>),
}

pub struct Trials<'a> {
    pub host: &'a Host,
    pub options: &'a Options,
}

impl Trials<'_> {
    /// `None` if there is nothing to try, or nothing to learn from it.
    pub fn of(&self, part: &Part, refusal: Refusal) -> Option<Trial> {
        let Part { root, origin, .. } = *part;
        match refusal {
            Refusal::Call(call) => (self.in_draft(root))
                .or_else(|| self.inlined(root))
                .or_else(|| self.without_effects(part, origin.value(call), false)),
            Refusal::Errno(call) => self.without_effects(part, origin.value(call), true),
            Refusal::Instruction(_) => self.in_draft(root),
            Refusal::Exit(branch) => match ExitKind::of(origin.value(branch)) {
                ExitKind::Overflow => self.without_overflow_checks(root),
                kind => self.without_exits(root, kind),
            },
            Refusal::Carried(value) if origin.value(value).ty().lane().float_bits().is_some() => self.regrouped(root),
            Refusal::NeedsGuard => {
                let for_speed = Options { small_code: false, ..self.options.clone() };
                self.gains_with(part, &for_speed).then_some(Trial::Cured(Cure::Speed))
            }
            Refusal::NoRoom(_) => {
                let fits = |&stack: &u64| self.gains_with(part, &Options { stack, ..self.options.clone() });
                STACKS.into_iter().find(fits).map(|stack| Trial::Cured(Cure::Stack(stack)))
            }
            _ => None,
        }
    }

    fn pays(&self, plans: &[Plan]) -> bool {
        self.options.force || plans[0].worth.gain >= LEAST_GAIN
    }

    fn gains_with(&self, part: &Part, options: &Options) -> bool {
        plans(part.nest, part.origin, self.host, options, Some(part.groups)).is_ok_and(|plans| self.pays(&plans))
    }

    fn planned(&self, reading: &Reading, host: &Host) -> Result<(), Refusal> {
        let plans =
            reading.obstacle.map_or_else(|| plans(&reading.nest, &reading.origin, host, self.options, None), Err)?;
        self.pays(&plans).then_some(()).ok_or(Refusal::NotProfitable)
    }

    /// The planner has removed the obstacle by itself, and met another.
    fn in_draft(&self, root: Loop) -> Option<Trial> {
        let draft = self.options.drafts.then(|| extract::drafts(root, self.host).last())??;
        survey::check_limits(draft.root()).ok()?;
        let reading = read::nest(draft.root(), draft.host(), 0);
        let next = self.planned(&reading, draft.host()).err()?;
        (!matches!(next, Refusal::Call(_) | Refusal::Instruction(_)))
            .then(|| Trial::Next(next, reading.into(), Some(draft.into())))
    }

    /// Whether the nest gains after a rewrite.
    fn gains_after(&self, root: Loop, rewrite: impl FnOnce(Loop, &Host) -> Option<()>) -> bool {
        let draft = self.options.drafts.then(|| extract::trial(root, self.host, rewrite)).flatten();
        draft.filter(|draft| survey::check_limits(draft.root()).is_ok()).is_some_and(|draft| {
            let change = planning::plan(draft.root(), draft.host(), self.options, false);
            change.is_ok_and(|change| self.pays(&change.versions[0].plans))
        })
    }

    fn inlined(&self, root: Loop) -> Option<Trial> {
        let obstacles = |root: Loop| root.instructions().filter(|&it| is_obstacle(it)).collect_vec();
        let calls = Some(obstacles(root)).filter(|calls| calls.len() <= MOST_CALLS)?;
        let is_small = |call: &Value| {
            let callee = self.host.inlinable(*call);
            callee.is_some_and(|callee| callee.blocks().flat_map(Block::instructions).nth(MOST_INSTRUCTIONS).is_none())
        };
        let inline = |root: Loop, host: &Host| {
            obstacles(root).into_iter().try_for_each(|call| host.inline(call, host.inlinable(call)?).then_some(()))
        };
        (calls.iter().all(is_small) && self.gains_after(root, inline))
            .then(|| Trial::Cured(Cure::Inline(calls.iter().filter_map(|call| call.callee()).unique().collect())))
    }

    fn regrouped(&self, root: Loop) -> Option<Trial> {
        let loosen = |root: Loop, _: &Host| {
            root.instructions().for_each(|it| it.allow_reassociation(true));
            Some(())
        };
        self.gains_after(root, loosen).then_some(Trial::Cured(Cure::FastMath))
    }

    /// Only a nest that walks memory badly is worth another reading.
    fn without_effects(&self, part: &Part, call: Value, sets_errno: bool) -> Option<Trial> {
        worst_access(part.nest)?;
        let reading = read::with_pure_calls(part.root, self.host);
        match self.planned(&reading, self.host) {
            // The reading has excused every call, and the cure is for those of one kind.
            Ok(()) => {
                let mut calls = part.root.instructions().filter(|&it| is_obstacle(it));
                let is_cured = |other: Value| {
                    other.callee() == call.callee() && !sets_errno
                        || [other, call].iter().all(|&it| self.host.is_library_call(it))
                };
                calls.all(is_cured).then_some(Trial::Cured(Cure::NoEffects(call)))
            }
            // A call that takes pointers is still there.
            Err(Refusal::Call(_)) if !sets_errno => None,
            Err(next) => Some(Trial::Next(next, reading.into(), None)),
        }
    }

    fn without_overflow_checks(&self, root: Loop) -> Option<Trial> {
        let is_check = |&(from, _): &(Block, Block)| {
            from.terminator().opcode() == Some(Opcode::Br) && ExitKind::of(from.terminator()) == ExitKind::Overflow
        };
        let drop_checks = |root: Loop, host: &Host| {
            extract::drop_checks(root, host, &Builder::new(host.function), root.exits().into_iter().filter(is_check))
        };
        self.gains_after(root, drop_checks).then_some(Trial::Cured(Cure::Exit(ExitKind::Overflow)))
    }

    fn without_exits(&self, root: Loop, kind: ExitKind) -> Option<Trial> {
        let mut reading = read::past_data_exits(root, self.host);
        let Reading { nest, origin, .. } = &mut reading;
        let before = nest.assumptions.len();
        let is_cured =
            |it: &Assumption| is_data_exit(&nest.symbols, it) && ExitKind::of(origin.value(it.source)) == kind;
        nest.assumptions.retain(|it| !is_cured(it));
        (nest.assumptions.len() < before && self.planned(&reading, self.host).is_ok())
            .then_some(Trial::Cured(Cure::Exit(kind)))
    }
}

/// An exit that depends on data, in a nest that walks memory badly.
pub fn hidden_exit(Part { nest, .. }: &Part) -> Option<Refusal> {
    let exit = nest.assumptions.iter().find(|it| it.reason == Reason::Bounds && is_data_exit(&nest.symbols, it))?;
    worst_access(nest).map(|_| Refusal::Exit(exit.source))
}

fn is_data_exit(symbols: &Symbols, Assumption { condition, steers, .. }: &Assumption) -> bool {
    *steers && (symbols.has_data(condition) || symbols.loads(condition).iter().any(|&load| symbols.varies(load)))
}
