//! The test that spares a small nest the call of its guard.
//!
//! It repeats size tests of the guard, so a wrong answer costs only time, and its arithmetic may wrap.

use super::guard::SIZE_ODDS;
use super::{Emitter, Plan, Setting, Version, flow};
use crate::llvm::{Block, Builder, IntPredicate, Value};
use crate::model::{Poly, Reason, Symbol, Symbols, Var};

/// The forms that a plan's size tests require not to be negative.
fn forms(plan: &Plan) -> impl Iterator<Item = &Poly> {
    plan.program.guard.checks().filter(|check| check.reason == Reason::Size).filter_map(|check| check.as_fact())
}

/// The variables that a form is computed from, without those in the addresses of its loads.
fn operands(symbols: &Symbols, form: &Poly) -> Vec<Var> {
    let of = |var: Var| match &*symbols.get(var) {
        Symbol::Min(a, b) | Symbol::Max(a, b) | Symbol::Div(a, b) => {
            [operands(symbols, a), operands(symbols, b)].concat()
        }
        _ => vec![var],
    };
    form.vars().flat_map(of).collect()
}

pub fn require_trips(builder: &Builder, trips: Value, least: i64, failure: Block) {
    flow::require(builder, builder.compare(IntPredicate::UGE, trips, trips.ty().int(least)), failure, 0);
}

/// Goes to `failure` for sizes that all the plans turn away. `translate` gives what a value of the nest's function is
/// at the builder's position, if it is at hand there.
pub fn emit(
    builder: &Builder,
    (version, plans): (&Version, &[Plan]),
    setting: &Setting,
    failure: Block,
    translate: &dyn Fn(Value) -> Option<Value>,
) {
    let (mut emitter, symbols) = (Emitter::new(builder, version, &plans[0], setting), &version.nest.symbols);
    // A short single loop would feel even a branch that is taken, and a long one does not.
    let odds = if plans[0].only_widens { 0 } else { SIZE_ODDS };
    for form in forms(&plans[0]) {
        // By how much the plan that asks least may fall short of this form.
        let slack = |plan: &Plan| forms(plan).filter_map(|other| other.excess(form)).min();
        let Some(slack) = plans.iter().map(slack).try_fold(0, |most, slack| Some(most.max(slack?))) else { continue };
        let mut is_at_hand = |var| match *symbols.get(var) {
            Symbol::Parameter { value, .. } => {
                translate(version.origin.value(value)).map(|it| emitter.scope.values.insert(value, it)).is_some()
            }
            Symbol::Loaded { .. } => {
                let earlier = version.origin.earlier.get(&var).and_then(|&load| translate(load));
                earlier.map(|it| emitter.scope.pointers.insert(var, builder.freeze(it))).is_some()
            }
            _ => false,
        };
        if operands(symbols, form).into_iter().all(&mut is_at_hand) {
            let holds = emitter.is_not_negative(&(form + slack));
            setting.require(builder, holds, failure, odds, Reason::Size);
        }
    }
}
