//! The stretches of memory that a nest touches through each base pointer, and the checks that keep them apart.

use super::{Prover, Site, domain};
use crate::model::{
    Access, Apart, Check, Columns, FAR, Family, Interval, LoopSet, Nest, Poly, Reason, Scan, Symbol, Test, Var,
    extend_unique, unique,
};

/// The bytes from `start` up to `end` behind a base pointer.
pub struct Span {
    pub start: Poly,
    pub end: Poly,
}

/// Rows that one field of one table leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FamilyKey {
    table: Var,
    stride: i128,
    field: i128,
}

/// The family of a base pointer that is loaded from a table, and its index there.
pub fn row_of(prover: &Prover, base: Var) -> Option<(FamilyKey, Poly)> {
    let Symbol::Loaded { address, .. } = &*prover.symbols.get(base) else { return None };
    let stride = (&address.offset - address.offset.constant_term()).content();
    let affine = |index: &Poly| prover.symbols.is_affine(index);
    let field = address.offset.constant_term().checked_rem_euclid(stride)?;
    let index = (&address.offset - field).exact_div(stride).filter(affine)?;
    (prover.symbols.varies(base) && stride < FAR).then_some((FamilyKey { table: address.base, stride, field }, index))
}

/// The index in a family of a base pointer that is the same in all iterations, if it was loaded from that table.
pub fn fixed_row(nest: &Nest, base: Var, key: FamilyKey) -> Option<Poly> {
    let symbols = &nest.symbols;
    let address = match &*symbols.get(base) {
        Symbol::Loaded { address, .. } if !symbols.varies(base) => address.clone(),
        _ => nest.loaded_from.get(&base)?.clone(),
    };
    let is_in_table = address.base == key.table && !symbols.varies(key.table);
    (address.offset - key.field).exact_div(key.stride).filter(|index| is_in_table && symbols.is_affine(index))
}

/// The family of two base pointers and their indices there, if both are rows of one table and at least one varies.
pub fn rows_of_one_table(nest: &Nest, prover: &Prover, bases: [Var; 2]) -> Option<(FamilyKey, [Poly; 2])> {
    match bases.map(|base| row_of(prover, base)) {
        [Some((key, a)), Some((other, b))] => (key == other).then_some((key, [a, b])),
        [Some((key, a)), None] => Some((key, [a, fixed_row(nest, bases[1], key)?])),
        [None, Some((key, b))] => Some((key, [fixed_row(nest, bases[0], key)?, b])),
        [None, None] => None,
    }
}

/// The loops that index a table in any of the forms. The guard walks through those instead of bounding them.
fn table_loops(prover: &Prover, polys: &[Poly]) -> LoopSet {
    let loads = polys
        .iter()
        .flat_map(|poly| prover.symbols.parts_and_bounds(poly))
        .filter(|&var| prover.symbols.load_of(var).is_some());
    loads.fold(LoopSet::NONE, |set, var| set | prover.symbols.var_loops(var))
}

/// The loops that the guard may walk to bound a form under some tests, best first.
pub fn walks(prover: &Prover, form: &Poly, tests: &[Poly]) -> Vec<LoopSet> {
    let own = table_loops(prover, std::slice::from_ref(form));
    let ragged = tests.iter().flat_map(|test| prover.symbols.entries(test));
    let with_tests = ragged.fold(own, |all, entry| all | prover.symbols.var_loops(entry));
    let is_bounded = |load: &Var| !prover.symbols.varies(*load) || prover.tables.contains(load);
    let none =
        (!prover.tables.is_empty() && prover.symbols.loads(form).iter().all(is_bounded)).then_some(LoopSet::NONE);
    unique(none.into_iter().chain([own, with_tests]))
}

/// The walk over the one loop in `keep`, if there is one. Fails for more.
///
/// It takes no fact for granted, so that the same tests always give the same walk.
pub fn scan(prover: &Prover, tests: &[Poly], keep: LoopSet) -> Option<Option<Scan>> {
    let Some(counter) = keep.iter().next() else { return Some(None) };
    let mut tests = domain::project(prover.symbols, tests, domain::counters(prover.symbols, tests).without(keep));
    tests.retain(|test| !prover.symbols.has_entries(test));
    let (first, last) =
        domain::range(prover.symbols, &tests, counter, &[], prover.budget).filter(|_| keep.len() == 1)?;
    Some(Some(Scan { counter, first, last }))
}

/// Spans that cover every access through a base pointer.
pub fn spans(prover: &mut Prover, sites: &[Site], base: Var) -> Option<Vec<(Option<Scan>, Span)>> {
    let mut found: Vec<(Option<Scan>, Span)> = Vec::new();
    for site in sites.iter().filter(|site| site.access.address.base == base) {
        let walks = walks(prover, &site.access.address.sum(), site.tests);
        let (keep, (start, mut end)) = walks.into_iter().find_map(|keep| Some((keep, extent(prover, site, keep)?)))?;
        if !domain::entries_of(prover.symbols, site.tests, keep).is_empty() {
            // In a row without iterations, the two may have passed each other.
            end = outer(prover, &end, &(&start + 1), true);
        }
        let scan = scan(prover, site.tests, keep)?;
        match found.iter_mut().find(|(other, _)| *other == scan) {
            Some((_, span)) => {
                (span.start, span.end) =
                    (outer(prover, &span.start, &start, false), outer(prover, &span.end, &end, true))
            }
            None => found.push((scan, Span { start, end })),
        }
    }
    let bounded = |(_, span): &(_, Span)| is_modest(&span.start, &span.end);
    let known = |base: Var| !prover.symbols.has_data(&base.into());
    (known(base) && found.iter().all(|entry| bounded(entry) || !sites.iter().any(|site| has_data(prover, site, base))))
        .then_some(found)
}

/// An index of which only the type is known spans so much that no check could pass.
fn is_modest(start: &Poly, end: &Poly) -> bool {
    (end - start).constant_term() < 1 << 31
}

/// The greater or the lesser of two ends. What they share stays outside, since a symbol can hold only so much.
fn outer(prover: &Prover, a: &Poly, b: &Poly, greater: bool) -> Poly {
    let shared = a.partition(|monomial, factor| b.terms().contains(&(*monomial, factor))).0;
    prover.pick(a - &shared, b - &shared, greater) + shared
}

fn has_data(prover: &Prover, site: &Site, base: Var) -> bool {
    site.access.address.base == base && prover.symbols.has_data(&site.access.address.offset)
}

fn extent(prover: &mut Prover, site: &Site, keep: LoopSet) -> Option<(Poly, Poly)> {
    let offset = &site.access.address.offset;
    Some((
        prover.lowest(offset, site.tests, keep)?,
        prover.highest(offset, site.tests, keep)? + i128::from(site.access.bytes),
    ))
}

/// Checks that offsets between `start` and `end` which differ as integers also differ as addresses.
pub fn no_wrap(start: &Poly, end: &Poly, scan: &Option<Scan>, pointer_bits: u32) -> [Check; 2] {
    let range = Interval::signed(pointer_bits);
    [start - range.low, -end + range.high].map(|test| Check {
        test: Test::NotNegative(test),
        scan: scan.clone(),
        reason: Reason::IndexWrap,
    })
}

/// Checks that nothing reached through one base pointer is reached through the other.
pub fn apart(prover: &mut Prover, sites: &[Site], bases: [Var; 2], pointer_bits: u32) -> Option<Vec<Check>> {
    let (first, second) = (spans(prover, sites, bases[0])?, spans(prover, sites, bases[1])?);
    let mut checks = Vec::new();
    for ((first_scan, a), (second_scan, b)) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
        if first_scan.is_some() && second_scan.is_some() {
            return None;
        }
        let (offset, least) = (&b.end - &a.start - 1, &a.end - &a.start + &b.end - &b.start - 1);
        [&offset, &least].into_iter().all(|poly| prover.symbols.is_small(poly)).then_some(())?;
        // In a smaller circle of addresses, two spans could meet at both ends.
        let is_plain = pointer_bits == 64 && first.iter().chain(&second).all(|(scan, _)| scan.is_none());
        let columns = is_plain.then(|| columns(prover, sites, bases, &offset)).flatten();
        checks.push(Check {
            test: Test::Apart(Apart { bases, offset, least, columns }.into()),
            scan: first_scan.clone().or(second_scan.clone()),
            reason: Reason::Overlap,
        });
    }
    Some(checks)
}

/// When two base pointers reach different columns of rows with a run-time pitch. `offset` is that of their [`Apart`].
fn columns(prover: &mut Prover, sites: &[Site], bases: [Var; 2], offset: &Poly) -> Option<Columns> {
    let symbols = prover.symbols;
    let of = |base: Var| sites.iter().filter(move |site| site.access.address.base == base);
    let pitch_of = |base: Var| {
        let strides = of(base).flat_map(|site| {
            let offset = &site.access.address.offset;
            symbols.loops(offset).iter().filter_map(|id| Some(offset.linear_in(symbols.counter(id))?.0))
        });
        let mut strides = strides.filter(|it| it.as_constant().is_none() && symbols.loops(it).is_empty());
        strides.next().map(|stride| &stride * stride.leading().1.signum())
    };
    let [first, second] = bases.map(pitch_of);
    let pitches = [first.clone().or(second.clone())?, second.or(first)?];
    let mut within_row = |at: usize| {
        let extents = of(bases[at]).map(|site| {
            let Site { access: Access { address, bytes, .. }, tests } = site;
            let column = Some(address.offset.divide(&pitches[at]).1).filter(|it| symbols.is_affine(it))?;
            let start = prover.lowest(&column, tests, LoopSet::NONE)?;
            Some((start, prover.highest(&column, tests, LoopSet::NONE)? + i128::from(*bytes)))
        });
        let extents = extents.collect::<Option<Vec<_>>>()?.into_iter();
        let (start, end) = extents.reduce(|a, b| (prover.pick(a.0, b.0, false), prover.pick(a.1, b.1, true)))?;
        // Whole rows leave no columns for another.
        Some((&end - &start, start)).filter(|(width, _)| !prover.holds(&(width - &pitches[at])))
    };
    let ((least, start), (width, other_start)) = (within_row(0)?, within_row(1)?);
    let shift = pitches.iter().fold(other_start - start - offset, |shift, pitch| shift.divide(pitch).1);
    let shift = &shift - symbols.div(&shift, &pitches[0]) * &pitches[0];
    let columns = Columns { shift, least, most: &pitches[0] - width, pitches };
    columns.polys().iter().all(|poly| symbols.is_small(poly)).then_some(columns)
}

/// The rows of a family that the nest uses, and the part of each.
///
/// Entries in a gap between two used stretches are read too. They lie inside the table, and are only compared.
pub fn family(nest: &Nest, prover: &mut Prover, sites: &[Site], key: FamilyKey) -> Option<Family> {
    let (mut hull, mut fixed_rows): (Option<[Poly; 4]>, _) = (None, Vec::new());
    for site in sites {
        let base = site.access.address.base;
        // These entries are loaded, so a mere bound on the index will not do.
        let [first, last] = if let Some((_, index)) = row_of(prover, base).filter(|(own, _)| *own == key) {
            let Scan { counter, first, last } = scan(prover, site.tests, prover.symbols.loops(&index))??;
            let counter = prover.symbols.counter(counter);
            let ends = if domain::slope(&index, counter) > 0 { [first, last] } else { [last, first] };
            ends.map(|end| prover.symbols.substitute(&index, counter, &end))
        } else if let Some(index) = fixed_row(nest, base, key) {
            extend_unique(&mut fixed_rows, [(base, &index * key.stride + key.field)]);
            [index.clone(), index]
        } else {
            continue;
        };
        let (start, end) = extent(prover, site, LoopSet::NONE)?;
        (is_modest(&start, &end) || !has_data(prover, site, base)).then_some(())?;
        let own = [first, last, start, end];
        hull = Some(match hull {
            Some(hull) => std::array::from_fn(|at| prover.pick(hull[at].clone(), own[at].clone(), at % 2 == 1)),
            None => own,
        });
    }
    let [first, last, start, end] = hull.filter(|hull| hull.iter().all(|poly| !poly.is_lost()))?;
    let (count, first) = (last - &first + 1, first * key.stride + key.field);
    [&count, &first, &start, &end].into_iter().all(|poly| prover.symbols.is_small(poly)).then_some(())?;
    Some(Family { table: key.table, count, first, stride: key.stride, start, end, fixed_rows })
}
