//! Makes a failing nest smaller while it still fails.

use super::dice::Dice;
use super::input;
use super::model::{Expr, Language, Nest, Op, Order, Spelling, Stmt, Unary, Wiring};
use super::print;
use super::run::{Bench, Fault};
use anyhow::Result;
use std::time::Instant;

/// Rounds of inputs that each smaller nest gets, since the input that failed may no longer suit it.
const ROUNDS: usize = 6;

pub struct Failure {
    pub nest: Nest,
    pub fault: Fault,
}

/// `inputs_from` holds the seed from which the failing inputs were made. Shrinking stops early at the `deadline`.
pub fn shrink(bench: &Bench, mut failure: Failure, inputs_from: &[u64], deadline: Instant) -> Result<Failure> {
    let at_once = if failure.nest.language == Language::Ir { 40 } else { 10 };
    let inputs = |nest: &Nest, changed: bool| {
        let mut dice = Dice::new(inputs_from);
        (0..ROUNDS).flat_map(|_| input::inputs(nest, changed, &mut dice)).collect()
    };
    let (bench, build, runs) = (bench.careful(), failure.fault.build, failure.fault.input.is_some());
    'smaller: loop {
        for nests in smaller(&failure.nest).chunks_mut(at_once).take_while(|_| Instant::now() < deadline) {
            nests.iter_mut().zip(failure.nest.number..).for_each(|(nest, number)| nest.number = number);
            let verdicts = bench.compare(nests, &inputs, &[build], true)?;
            let alike = |fault: &Fault| fault.build == build && fault.input.is_some() == runs;
            if let Some((nest, fault)) =
                nests.iter().zip(verdicts).find_map(|(nest, verdict)| Some((nest, verdict.fault.filter(alike)?)))
            {
                failure = Failure { nest: nest.clone(), fault };
                continue 'smaller;
            }
        }
        return Ok(failure);
    }
}

/// Every nest that one simplification makes of `nest`, shortest first.
fn smaller(nest: &Nest) -> Vec<Nest> {
    let mut nests: Vec<Nest> =
        simpler_blocks(&nest.body).into_iter().map(|body| Nest { body, ..nest.clone() }).collect();
    let mut vary = |change: &dyn Fn(&mut Nest)| {
        nests.push(nest.clone());
        nests.last_mut().map(change)
    };
    for result in 0..nest.results.len() {
        vary(&|nest| _ = nest.results.remove(result));
    }
    for id in 0..nest.arrays.len() {
        vary(&|nest| nest.arrays[id].checked = false);
    }
    vary(&|nest| nest.style.cleanup = false);
    vary(&|nest| nest.style.compact = false);
    let length = |nest: &Nest| print::kernel(&Nest { number: 0, ..nest.clone() }).len();
    let limit = length(nest);
    nests.retain(|nest| length(nest) < limit);
    nests.sort_by_cached_key(length);
    nests
}

fn simpler_blocks(block: &[Stmt]) -> Vec<Vec<Stmt>> {
    let with = |at: usize, stmts: Vec<Stmt>| [&block[..at], &stmts, &block[at + 1..]].concat();
    (0..block.len()).flat_map(|at| replacements(&block[at]).into_iter().map(move |stmts| with(at, stmts))).collect()
}

/// What could stand in the place of `stmt`.
fn replacements(stmt: &Stmt) -> Vec<Vec<Stmt>> {
    let mut found = vec![Vec::new()];
    match stmt {
        Stmt::If(_, then, otherwise) => found.extend([then.clone(), otherwise.clone()]),
        Stmt::Loop(inner) => {
            if !stmt.jumps() {
                found.push([&[Stmt::Assign(inner.counter, inner.start.clone())], &inner.body[..]].concat());
            }
            let mut variants = [(); 6].map(|()| inner.clone());
            variants[0].order = Order::Below;
            variants[1].also = None;
            variants[2].spelling = Spelling::For;
            variants[3].wiring = Wiring::Plain;
            variants[4].pragma = None;
            variants[5].pointer_test = None;
            found.extend(variants.map(|variant| vec![Stmt::Loop(variant)]));
        }
        _ => {}
    }
    let mut parts = stmt.clone();
    for (at, block) in parts.blocks_mut().into_iter().enumerate() {
        for simpler in simpler_blocks(block) {
            let mut variant = stmt.clone();
            *variant.blocks_mut()[at] = simpler;
            found.push(vec![variant]);
        }
    }
    for (at, expr) in parts.exprs_mut().into_iter().enumerate() {
        for simpler in simpler_exprs(expr) {
            let mut variant = stmt.clone();
            *variant.exprs_mut()[at] = simpler;
            found.push(vec![variant]);
        }
    }
    found
}

fn simpler_exprs(expr: &Expr) -> Vec<Expr> {
    let mut found = vec![Expr::Const(expr.ty(), 1)];
    let mut parts = expr.clone();
    for (at, operand) in parts.operands_mut().into_iter().enumerate() {
        if operand.ty() == expr.ty() {
            found.push(operand.clone());
        }
        // A divisor is safe only as a whole, and a shift count too.
        if at == 1 && matches!(expr, Expr::Binary(Op::Div | Op::Rem | Op::Shr, ..))
            || matches!(expr, Expr::Unary(Unary::Reciprocal, _))
        {
            continue;
        }
        for simpler in simpler_exprs(operand) {
            let mut variant = expr.clone();
            *variant.operands_mut()[at] = simpler;
            found.push(variant);
        }
    }
    found
}
