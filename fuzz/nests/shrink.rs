//! Makes a failing nest smaller while it still fails.

use super::dice::Dice;
use super::input::{self, Input};
use super::model::{Expr, Language, Nest, Op, Order, Spelling, Stmt, Unary, Wiring};
use super::print;
use super::run::{Bench, Fault};
use anyhow::Result;

/// Rounds of inputs that each smaller nest gets, since the input that failed may no longer suit it.
const ROUNDS: usize = 6;

pub struct Failure {
    pub nest: Nest,
    pub inputs: Vec<Input>,
    pub fault: Fault,
}

/// `inputs_from` holds the seed from which the failing inputs were made.
pub fn shrink(bench: &Bench, mut failure: Failure, inputs_from: &[u64]) -> Result<Failure> {
    let at_once = if failure.nest.language == Language::Ir { 40 } else { 10 };
    let inputs_for = |nest: &Nest| {
        let mut dice = Dice::new(inputs_from);
        (0..ROUNDS).flat_map(|_| input::inputs(nest, &mut dice)).collect()
    };
    'smaller: loop {
        for nests in smaller(&failure.nest).chunks(at_once) {
            let mut inputs: Vec<Vec<Input>> = nests.iter().map(inputs_for).collect();
            let verdicts = bench.judge(nests, &inputs, &[failure.fault.build])?;
            let alike = |fault: &Fault| {
                fault.build == failure.fault.build && fault.input.is_some() == failure.fault.input.is_some()
            };
            let found = verdicts
                .into_iter()
                .enumerate()
                .find_map(|(at, verdict)| Some((at, verdict.faults.into_iter().find(alike)?)));
            if let Some((at, fault)) = found {
                failure = Failure { nest: nests[at].clone(), inputs: inputs.swap_remove(at), fault };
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
    let length = |nest: &Nest| print::kernel(nest, 0).len();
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
