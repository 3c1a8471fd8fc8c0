//! Answers the requests of the option `measure`.

use crate::llvm::Host;
use crate::model::{Poly, Symbol};
use crate::profitability::{Candidate, Pitches, Scenario, Subject};
use crate::read::Origin;
use crate::requests::{Call, Request, Requests};
use itertools::Itertools;
use serde_json::json;

/// The candidate that is to be built, if any. Counts go to standard error, as a line of JSON.
///
/// `candidates` lists those that pass a test and are legal.
pub fn requested(
    requests: &Requests,
    host: &Host,
    origin: &Origin,
    subject: Subject,
    candidates: impl FnOnce(&dyn Fn(&Candidate) -> bool) -> Vec<Candidate>,
) -> Option<Candidate> {
    let (symbol, name) = (host.function.name(), |it: &Candidate| {
        format!("{}@{}", it.name, it.goal.wider.unwrap_or(subject.target.vectors).bytes)
    });
    // The time of the function must be that of the nest.
    let is_whole = matches!(host.top_loops()[..], [root] if root == origin.loops[0]);
    let (calls, names) = match requests.0.get(&symbol).filter(|_| is_whole)? {
        Request::Build(wanted) => return candidates(&|it| name(it) == *wanted).pop(),
        Request::Count { calls, names } => (calls, names),
    };
    let scenarios = calls.iter().map(|call| scenario(call, host, origin, subject)).collect_vec();
    let candidates = candidates(&|it| names.is_empty() || names.contains(&name(it)));
    let original = ("original".to_owned(), subject.original(candidates.first()?.goal, &subject.written()?));
    let models =
        [original].into_iter().chain(candidates.iter().map(|it| (name(it), subject.model(it.goal, &it.schedule))));
    let counted = models.map(|(name, model)| {
        let parts =
            |scenario| model.counts(scenario, |_| true).map(|counts| counts.by_weight().collect_vec()).collect_vec();
        json!({"name": name, "counts": scenarios.iter().map(|it| it.as_ref().map(parts)).collect_vec()})
    });
    eprintln!("{}", json!({"symbol": symbol, "candidates": counted.collect_vec()}));
    None
}

/// Fails if the length of a loop depends on more than the call's sizes, or if the guard would turn the call away.
fn scenario(call: &Call, host: &Host, origin: &Origin, subject: Subject) -> Option<Scenario> {
    let symbols = &subject.nest.symbols;
    let argument = |var| {
        let Symbol::Parameter { value, .. } = *symbols.get(var) else { return None };
        let at = host.function.parameters().position(|parameter| parameter == origin.value(value))?;
        Some(Poly::from(i128::from(*call.sizes.get(at)?)))
    };
    let value = |form: &Option<Poly>| symbols.rewrite(form.as_ref()?, &argument).as_constant();
    let values: Vec<_> = subject.sizes.forms.iter().map(value).collect::<Option<_>>()?;
    subject.sizes.premises.iter().all(|(_, form)| value(&Some(form.clone())) >= Some(0)).then_some(())?;
    let pitches = if call.is_dense { Pitches::Dense } else { Pitches::Odd };
    Some(Scenario { pitches, density: call.density, ..subject.sizes.scenario(|size| values[size] as f64) })
}
