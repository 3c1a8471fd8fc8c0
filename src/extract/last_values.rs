//! A variable that an inner loop only overwrites now and then, and that keeps its value from an earlier run if none does.
//!
//! ```text
//! for i { best = inf; for j { if d(i, j) < best { best = d(i, j); at = j } }; out[i] = at }
//! ```
//!
//! `at` ties all runs of the inner loop together. So each run gets a variable of its own, with a flag that says whether it
//! was set. Behind the loop, that flag chooses between the new value and the old one.

use crate::llvm::{Builder, Loop, Opcode, Value};
use crate::model::reached;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// The operands that a phi or a select may pass on.
fn choices(value: Value) -> Vec<Value> {
    match value.opcode() {
        Some(Opcode::Phi) => value.operands().collect(),
        Some(Opcode::Select) if !value.operand(0).ty().is_vector() => value.operands().skip(1).collect(),
        _ => Vec::new(),
    }
}

/// A phi of an inner loop's header, and then all that passes its value on in that loop, if nothing else looks at those.
fn web(phi: Value, inner: Loop, root: Loop) -> Option<Vec<Value>> {
    let of_root = |it: Value| choices(it).into_iter().filter(|&it| root.defines(it) && !inner.defines(it));
    let start = Some(phi.incoming_from(inner.preheader()?)).filter(|&it| root.defines(it))?;
    let is_carried = reached([start], of_root).any(|it| root.header().phis().contains(&it));
    (is_carried && !phi.ty().is_vector() && phi.ty().is_storable()).then_some(())?;
    let web = reached([phi], |it| it.users().filter(|&user| inner.defines(user))).collect_vec();
    let passes_on =
        |it: &Value| !choices(*it).is_empty() && (it.opcode() == Some(Opcode::Phi) || !web.contains(&it.operand(0)));
    let others = web.iter().flat_map(|&it| choices(it)).filter(|it| !web.contains(it) && *it != start);
    // A flag that any element sets to one constant is a reduction.
    let is_flag = || others.clone().all(Value::is_constant) && others.clone().all_equal();
    let is_in_header = |it: &Value| it.block() == Some(inner.header()) && it.opcode() == Some(Opcode::Phi);
    (web.iter().all(passes_on) && !web[1..].iter().any(is_in_header) && !is_flag()).then_some(web)
}

fn all(root: Loop) -> Vec<(Loop, Vec<Value>)> {
    let has_pads =
        |own: &Loop| own.exits().iter().any(|it| it.1.first_behind_phis().opcode() == Some(Opcode::LandingPad));
    let webs = |inner: Loop| inner.header().phis().filter_map(move |phi| Some((inner, web(phi, inner, root)?)));
    root.children().into_iter().filter(|inner| !has_pads(inner)).flat_map(webs).collect()
}

pub fn fits(root: Loop) -> bool {
    !all(root).is_empty()
}

pub fn privatise(root: Loop, builder: &Builder) -> Option<()> {
    all(root).into_iter().filter_map(|(inner, web)| restart(inner, &web, builder)).last()
}

fn restart(inner: Loop, web: &[Value], builder: &Builder) -> Option<()> {
    let (bit, preheader) = (builder.function.int_type(1), inner.preheader()?);
    let results = web.iter().flat_map(|it| it.users()).filter(|&user| !inner.defines(user)).unique().collect_vec();
    let phis = web.iter().chain(&results).copied().filter(|it| it.opcode() == Some(Opcode::Phi)).collect_vec();
    let blank = |&phi: &Value| {
        builder.move_before(phi);
        (phi, builder.phi(bit, c""))
    };
    let mut flags: HashMap<_, _> = phis.iter().map(blank).collect();
    for (phi, (value, from)) in phis.iter().flat_map(|phi| phi.incoming().into_iter().map(move |way| (phi, way))) {
        let is_set = if from == preheader { bit.zero() } else { flag(value, web, &mut flags, builder) };
        flags[phi].add_incoming(is_set, from);
    }
    let start = web[0].incoming_from(preheader);
    web[0].set_incoming(preheader, start.ty().zero());
    for result in results {
        let users = result.users().collect_vec();
        builder.move_behind_phis(result.block()?);
        let last = builder.select(flags[&result], result, start);
        users.into_iter().for_each(|user| user.replace_operand(result, last));
    }
    Some(())
}

/// Whether a value has been set in this run of the loop. `flags` has the answer for all phis.
fn flag(value: Value, web: &[Value], flags: &mut HashMap<Value, Value>, builder: &Builder) -> Value {
    if !web.contains(&value) {
        return builder.function.int_type(1).int(1);
    } else if !flags.contains_key(&value) {
        let [yes, no] = [1, 2].map(|at| flag(value.operand(at), web, flags, builder));
        builder.move_before(value);
        flags.insert(value, builder.select(value.operand(0), yes, no));
    }
    flags[&value]
}
