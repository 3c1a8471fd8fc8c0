//! A loop that keeps a column, which one test winds back at the end of each row.
//!
//! Each *cursor* is a phi whose next value is a cursor plus an invariant, or an invariant, for both outcomes of the test.
//! From the start of a row on, it is `start + row * down + column * along`. That follows by induction from a few
//! equations between the starts, which are tested ahead of the chunk.
//!
//! Where the wrap comes before the work, the same formula gives the cursors' next values instead.

use super::chunk::{self, Body, Chunk, Chunked};
use super::counting::{Countdown, number, widened};
use super::stepping::{Arithmetic, Case, Form, Offset};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Relation, Value};
use crate::read::is_dead_end;
use itertools::Itertools;

/// The comparisons of one loop that are tried as its wrap.
const MOST_TESTS: usize = 8;

struct Cursor {
    phi: Value,
    /// Its next value inside a row, and at the end of one.
    inside: Form,
    at_end: Form,
}

/// A comparison of a cursor plus an offset with an invariant.
struct Limit {
    moving: Form,
    bound: Value,
    /// How the two compare until the limit is reached.
    stays: Relation,
    step: i64,
}

enum End {
    Counted(Countdown),
    /// The condition of an exit, its value while the loop goes on, and its limit for each outcome of the wrap.
    ByRows(Value, bool, [Limit; 2]),
}

pub struct Wrapping<'a> {
    /// Inside a row, and at its end.
    cases: [Case<'a>; 2],
    cursors: Vec<Cursor>,
    wrap: Limit,
    is_early: bool,
    end: End,
}

impl Limit {
    /// For at least how many values in a row, from one that is within the limit, that is so.
    fn passes(&self, first: Value, bound: Value, builder: &Builder) -> Value {
        let (ty, (low, high)) = (first.ty(), if self.step > 0 { (first, bound) } else { (bound, first) });
        let steps = |distance: Value| match self.step.abs() {
            1 => distance,
            step => builder.binary(Opcode::UDiv, distance, ty.int(step)),
        };
        let distance = builder.binary(Opcode::Sub, high, low);
        if self.stays.less && self.stays.greater {
            return steps(distance);
        }
        let further = steps(builder.binary(Opcode::Sub, distance, ty.int((!self.stays.equal).into())));
        builder.binary(Opcode::Add, further, ty.int(1))
    }

    /// `test` has the value `holds` until the limit is reached.
    fn of(test: Value, holds: bool, case: Case, step_of: impl Fn(Value) -> Option<i64>) -> Option<Self> {
        let swapped = case.natural.defines(test.operand(1));
        let (moving, bound) = (test.operand(swapped.into()), test.operand((!swapped).into()));
        let bits = bound.ty().int_bits().filter(|_| !case.natural.defines(bound))?;
        let (moving, stays) = (case.form(moving)?, test.relation()?.swapped_if(swapped).negated_if(!holds));
        let step = step_of(moving.anchor?).filter(|&step| step != 0 && step.unsigned_abs() >> (bits - 1) == 0)?;
        (if step > 0 { stays.less } else { stays.greater }).then_some(Self { moving, bound, stays, step })
    }
}

fn cursor(cursors: &[Cursor], phi: Option<Value>) -> Option<&Cursor> {
    cursors.iter().find(|cursor| Some(cursor.phi) == phi)
}

/// How far a cursor moves inside a row: by its own step, or by that of the cursor that it follows.
fn along<'a>(cursors: &'a [Cursor], own: &Cursor) -> Option<&'a Offset> {
    let leader = cursor(cursors, own.inside.anchor)?;
    (leader.inside.anchor == Some(leader.phi)).then_some(&leader.inside.offset)
}

/// The cursor whose step from row to row this one shares. One that is reset has none.
fn row_leader<'a>(cursors: &'a [Cursor], own: &Cursor) -> Option<&'a Cursor> {
    cursor(cursors, own.at_end.anchor).filter(|leader| leader.at_end.anchor == Some(leader.phi))
}

/// The phis that fit the formula, which includes those that they follow.
fn cursors(cases: [Case; 2], latch: Block) -> Vec<Cursor> {
    let read = |phi: Value| {
        let next = phi.incoming_from(latch);
        Some(Cursor { phi, inside: cases[0].form(next)?, at_end: cases[1].form(next)? })
    };
    let mut all = cases[0].natural.header().phis().filter_map(read).collect_vec();
    let fits = |all: &[Cursor], own: &Cursor| {
        let is_reset = |own: &Cursor| !own.at_end.anchor.is_some_and(|anchor| cases[0].is_phi(anchor));
        let row_of = |own: &Cursor| row_leader(all, own).map(|leader| leader.phi);
        along(all, own).is_some()
            && (is_reset(own) || row_of(own).is_some() || cursor(all, own.at_end.anchor).is_some_and(is_reset))
            && cursor(all, own.inside.anchor).is_some_and(|leader| row_of(leader) == row_of(own))
    };
    while let Some(at) = all.iter().position(|own| !fits(&all, own)) {
        all.remove(at);
    }
    all
}

/// The instructions of a loop that are in none of its inner loops.
fn own_instructions(natural: Loop, host: &Host) -> impl Iterator<Item = Value> {
    natural
        .blocks()
        .into_iter()
        .filter(move |&block| host.loop_of(block) == Some(natural))
        .flat_map(Block::instructions)
}

impl<'a> Wrapping<'a> {
    pub fn find(natural: Loop, host: &'a Host) -> Option<Self> {
        let latch = natural.latch().filter(|_| natural.header().phis().nth(1).is_some())?;
        let is_test =
            |test: &Value| test.opcode() == Some(Opcode::ICmp) && test.operands().any(|side| !natural.defines(side));
        let chooses = |user: Value| match user.opcode() {
            Some(Opcode::Br) => user.block().is_some_and(|at| at.successors().iter().all(|&to| natural.contains(to))),
            opcode => matches!(opcode, Some(Opcode::Select | Opcode::ZExt | Opcode::SExt)),
        };
        let tests = own_instructions(natural, host).filter(is_test).filter(|test| test.users().any(chooses));
        let tests = tests.collect_vec();
        // A wrap is at one end of the body.
        let near_ends = tests.iter().take(MOST_TESTS / 2).chain(tests.iter().rev().take(MOST_TESTS / 2)).unique();
        let found = near_ends.cartesian_product([true, false]).find_map(|(&test, wraps_if)| {
            let is_remainder = |it: &Value| {
                matches!(it.opcode(), Some(Opcode::URem | Opcode::SRem))
                    && !natural.defines(it.operand(1))
                    && test.operand(1).as_int() == Some(0)
                    && test.predicate() == if wraps_if { IntPredicate::EQ } else { IntPredicate::NE }
            };
            let remainder = Some(test.operand(0)).filter(is_remainder);
            Self::with([!wraps_if, wraps_if].map(|holds| Case { natural, host, test, holds, remainder }), latch)
        });
        found.filter(|_| chunk::can_clone(natural, host))
    }

    fn with(cases: [Case<'a>; 2], latch: Block) -> Option<Self> {
        let (Case { natural, host, test, holds, remainder }, cursors) = (cases[0], cursors(cases, latch));
        let step_of = |phi: Value| along(&cursors, cursor(&cursors, Some(phi))?)?.as_constant();
        let mut wrap = Limit::of(test, holds, cases[0], step_of)?;
        if let Some(remainder) = remainder {
            wrap.bound = Some(remainder.operand(1)).filter(|_| wrap.step == 1)?;
        }
        cursor(&cursors, wrap.moving.anchor).filter(|column| column.at_end.anchor.is_none())?;
        // Without anything that moves on at the wrap, the column is the index of a ring.
        cursors.iter().find(|own| row_leader(&cursors, own).is_some() && own.inside != own.at_end)?;

        let is_exit_test = |user: Value| {
            natural.exits().iter().any(|(from, to)| from.condition() == Some(user) && !is_dead_end(*to, natural))
        };
        let works = |user: Value| natural.defines(user) && cases[0].form(user).is_none() && !is_exit_test(user);
        let is_wrapped = |&value: &Value| {
            Some(value) != remainder && cases[0].form(value).zip(cases[1].form(value)).is_some_and(|(a, b)| a != b)
        };
        let is_early = own_instructions(natural, host).filter(is_wrapped).any(|value| value.users().any(works));
        let end = match Countdown::of(natural, host) {
            Some(countdown) => End::Counted(countdown),
            None => Self::end_by_rows(cases, &cursors).filter(|_| !is_early)?,
        };
        (!is_early || remainder.is_none()).then_some(Self { cases, cursors, wrap, is_early, end })
    }

    fn end_by_rows(cases: [Case; 2], cursors: &[Cursor]) -> Option<End> {
        let natural = cases[0].natural;
        let step_of = |phi: Value| {
            let row = cursor(cursors, Some(phi)).filter(|row| row.at_end.anchor == Some(phi))?;
            (row.inside == Form { anchor: Some(phi), offset: Offset::default() })
                .then(|| row.at_end.offset.as_constant())?
        };
        natural.exits().into_iter().filter(|&(_, to)| !is_dead_end(to, natural)).find_map(|(from, _)| {
            let test = from.condition().filter(|&test| test.opcode() == Some(Opcode::ICmp) && natural.defines(test))?;
            let holds = natural.contains(from.successors()[0]);
            let [inside, at_end] = cases.map(|case| Limit::of(test, holds, case, step_of));
            Some(End::ByRows(test, holds, [inside?, at_end?]))
        })
    }

    pub fn unflatten(&self, builder: &Builder, hand_back: Block) -> Option<Chunked> {
        let (natural, cursors, wrap) = (self.cases[0].natural, &self.cursors, &self.wrap);
        let mut chunk = match self.end {
            End::Counted(ref countdown) => Chunk::open(natural, countdown.clone(), builder, hand_back),
            End::ByRows(..) => Chunk::open_uncounted(natural, builder, hand_back),
        }?;
        let mut math = Arithmetic { builder, frozen: Vec::new() };
        let (bound, column) = (math.settled(wrap.bound), cursor(cursors, wrap.moving.anchor)?);
        let reset = math.value(&column.at_end, bound, |anchor| anchor);
        let length = self.length(&mut chunk, &mut math, reset);
        let starts = self.starts(&chunk, &mut math);
        let start_of = |value: Value| cursors.iter().position(|own| own.phi == value).map_or(value, |at| starts[at]);
        let columns = widened(length, builder);
        if matches!(self.end, End::Counted(_)) {
            chunk.require(IntPredicate::UGE, chunk.left, columns);
        }
        chunk.wait_for(IntPredicate::EQ, start_of(column.phi), reset);

        let last = builder.binary(Opcode::Sub, columns, columns.ty().int(1));
        let tracks = cursors.iter().map(|own| self.track(own, &mut chunk, &mut math, &start_of, last)).collect_vec();
        let rows = match &self.end {
            End::Counted(_) => builder.binary(Opcode::UDiv, chunk.left, columns),
            End::ByRows(_, _, limits) => {
                let counts = limits.each_ref().map(|limit| {
                    let (first, bound) = (math.value(&limit.moving, limit.bound, start_of), math.settled(limit.bound));
                    chunk.require(limit.stays.predicate(), first, bound);
                    widened(limit.passes(first, bound, builder), builder)
                });
                let rows = builder.intrinsic("umin", &[columns.ty()], &counts);
                chunk.require(IntPredicate::NE, rows, rows.ty().zero());
                rows
            }
        };
        let last_row = builder.binary(Opcode::Sub, rows, rows.ty().int(1));
        for (own, track) in cursors.iter().zip(&tracks).filter(|(own, _)| !own.is_plain()) {
            let (row, column) = if self.is_early { (last_row, last) } else { (rows, rows.ty().zero()) };
            chunk.ends_with(own.phi, track.at(row, column, &math));
        }
        Some(chunk.close(Some(rows), columns, |body| self.simplify(body, &tracks, math)))
    }

    /// The iterations of a row. There are at least two, and the test wraps in the last one only.
    fn length(&self, chunk: &mut Chunk, math: &mut Arithmetic, reset: Value) -> Value {
        let (builder, wrap, ty) = (math.builder, &self.wrap, reset.ty());
        let (first, bound) = (math.value(&wrap.moving, reset, |_| reset), math.settled(wrap.bound));
        if self.cases[0].remainder.is_some() {
            chunk.require(IntPredicate::SGT, first, ty.zero());
            chunk.require(IntPredicate::SLT, first, bound);
        }
        chunk.require(wrap.stays.predicate(), first, bound);
        let passes = wrap.passes(first, bound, builder);
        chunk.require(wrap.stays.negated_if(true).predicate(), math.stepped(first, passes, ty.int(wrap.step)), bound);
        let length = builder.binary(Opcode::Add, passes, ty.int(1));
        chunk.require(IntPredicate::SGT, length, ty.int(1));
        length
    }

    /// Where the cursors are for the work of the iteration that is about to start.
    fn starts(&self, chunk: &Chunk, math: &mut Arithmetic) -> Vec<Value> {
        let (builder, wrap, now) = (math.builder, &self.wrap, |phi| chunk.now(phi));
        if !self.is_early {
            return self.cursors.iter().map(|own| math.settled(now(own.phi))).collect();
        }
        let (column, bound) = (math.value(&wrap.moving, wrap.bound, now), math.settled(wrap.bound));
        let stays = builder.compare(wrap.stays.predicate(), column, bound);
        let next = |own: &Cursor| {
            let [inside, at_end] = [&own.inside, &own.at_end].map(|form| math.value(form, own.phi, now));
            builder.select(stays, inside, at_end)
        };
        self.cursors.iter().map(next).collect()
    }

    /// The formula of a cursor, with the tests that the first step and the first wrap keep to it.
    fn track(
        &self,
        own: &Cursor,
        chunk: &mut Chunk,
        math: &mut Arithmetic,
        start_of: &impl Fn(Value) -> Value,
        last: Value,
    ) -> Track {
        let (builder, cursors) = (math.builder, &self.cursors);
        let step = |math: &mut Arithmetic, own: &Cursor| math.offset(along(cursors, own).expect("a cursor"), own.phi);
        let (start, along) = (start_of(own.phi), step(math, own));
        let down = row_leader(cursors, own).map_or(along.ty().zero(), |leader| {
            let (wrap, along) = (math.offset(&leader.at_end.offset, own.phi), step(math, leader));
            math.stepped(wrap, last, along)
        });
        let mut require_same = |a, b| chunk.require(IntPredicate::EQ, number(a, builder), number(b, builder));
        if own.inside.anchor != Some(own.phi) {
            require_same(math.value(&own.inside, own.phi, start_of), math.moved(start, along));
        }
        if own.at_end.anchor == Some(own.phi) {
            return Track { start, down, along };
        }
        let mut second = math.value(&own.at_end, own.phi, start_of);
        if let Some(source) = cursor(cursors, own.at_end.anchor) {
            let along = step(math, source);
            second = math.stepped(second, last, along);
        }
        require_same(second, math.moved(start, down));
        // The reader knows more about an invariant than about a phi that equals it.
        Track { start: if own.at_end.anchor.is_none() { second } else { start }, down, along }
    }

    fn simplify(&self, body: &Body, tracks: &[Track], mut math: Arithmetic) {
        let Case { natural, host, .. } = self.cases[0];
        let moved = self.cursors.iter().zip(tracks).filter(|(own, _)| !own.is_plain());
        let moved = moved.map(|(own, track)| (own, track.at(body.row, body.column, &math))).collect_vec();
        math.frozen.iter().for_each(|&(old, new)| body.replace_invariant(old, new));
        if let End::ByRows(test, holds, _) = self.end {
            body.clone_of(test).replace_uses(test.ty().int(holds.into()));
        }
        if !self.is_early {
            return moved.into_iter().for_each(|(own, value)| body.clone_of(own.phi).replace_uses(value));
        }
        for value in own_instructions(natural, host) {
            let [Some(inside), Some(at_end)] = self.cases.map(|case| case.form(value)) else { continue };
            let gap = |a: &Form, b: &Form| (a.anchor == b.anchor).then(|| a.offset.clone().plus(&b.offset, -1));
            let found = moved.iter().filter(|(own, _)| own.phi.ty() == value.ty()).find_map(|&(own, next)| {
                gap(&inside, &own.inside).filter(|it| gap(&at_end, &own.at_end).as_ref() == Some(it)).zip(Some(next))
            });
            if let Some((gap, next)) = found {
                let gap = math.offset(&gap, value);
                body.clone_of(value).replace_uses(math.moved(next, gap));
            }
        }
    }
}

impl Cursor {
    /// Whether it counts on regardless of the wrap, which the reader sees by itself.
    fn is_plain(&self) -> bool {
        self.inside == self.at_end && self.inside.anchor == Some(self.phi)
    }
}

struct Track {
    start: Value,
    down: Value,
    along: Value,
}

impl Track {
    fn at(&self, row: Value, column: Value, math: &Arithmetic) -> Value {
        math.stepped(math.stepped(self.start, row, self.down), column, self.along)
    }
}
