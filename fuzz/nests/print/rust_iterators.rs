//! Rewrites a Rust loop so that iterators hand it the rows, chunks, windows or elements of its slices.
//!
//! Each item takes the name of its array. An iterator may end the loop sooner than the walk expects, or panic at
//! another place. That does no harm: the code is safe, and all builds get the same.

use super::rust::{expr, is_slice};
use crate::nests::model::{Access, Expr, Loop, Nest, Op, Order, Spelling, Stmt, Ty, Var};

const SIZE: Ty = Ty::Unsigned(64);
/// A constant factor below this steps through records, and not through rows.
const NARROWEST_ROW: i64 = 8;

/// The loop's pattern, its iterator and its new body.
pub fn rewrite(nest: &Nest, inner: &Loop, range: &str) -> Option<(String, String, Vec<Stmt>)> {
    if inner.spelling != Spelling::Iterators || inner.order == Order::Down || !matches!(inner.step, Expr::Const(_, 1)) {
        return None;
    }
    let mut body = inner.body.clone();
    let mut items = Vec::new();
    // As people write it, some slices keep their subscripts.
    let is_chosen =
        |id: usize| is_slice(nest, id) && nest.arrays[id].variant.is_none() && (id + inner.counter.id) % 5 < 3;
    for id in (0..nest.arrays.len()).filter(|&id| is_chosen(id)) {
        let mut accesses = Vec::new();
        each_access(&mut body, id, |access| accesses.push(access.clone()));
        let Some((iterator, rewritten)) = Slice { nest, inner, id }.iterator(accesses) else { continue };
        let mut rewritten = rewritten.into_iter();
        each_access(&mut body, id, |access| *access = rewritten.next().expect("there is one for each"));
        items.push((format!("a{id}"), iterator));
    }
    let counter = nest.name(inner.counter);
    let counts_from_zero =
        inner.counter.ty == SIZE && inner.start == Expr::Const(SIZE, 0) && inner.order == Order::Below;
    let zip = |(pattern, iterator), (item, next)| (format!("({pattern}, {item})"), format!("{iterator}.zip({next})"));
    let (pattern, iterator) = if counts_from_zero && !inner.counter.id.is_multiple_of(4) {
        let (pattern, iterator) = items.into_iter().reduce(zip)?;
        (format!("({counter}, {pattern})"), format!("{iterator}.take({}).enumerate()", expr(nest, &inner.end)))
    } else {
        items.into_iter().fold((counter, range.into()), zip)
    };
    Some((pattern, iterator, body))
}

fn each_access(body: &mut [Stmt], id: usize, mut visit: impl FnMut(&mut Access)) {
    for stmt in body {
        stmt.each_access(&mut |access| {
            if access.array == id {
                visit(access);
            }
        });
    }
}

/// A subscript as `counter * stride + fixed + constant + varying`, of which only the last changes within the loop.
#[derive(Default)]
struct Parts {
    stride: Vec<Expr>,
    fixed: Vec<Expr>,
    constant: i64,
    varying: Vec<Expr>,
    /// Something besides the counter steps from row to row.
    has_other_rows: bool,
}

struct Slice<'a> {
    nest: &'a Nest,
    inner: &'a Loop,
    id: usize,
}

impl Slice<'_> {
    /// An iterator that serves all accesses, and what they become.
    fn iterator(&self, mut accesses: Vec<Access>) -> Option<(String, Vec<Access>)> {
        let (array, counter) = (format!("a{}", self.id), self.inner.counter);
        let written = if self.nest.arrays[self.id].written { "_mut" } else { "" };
        let text = |value: &Expr| expr(self.nest, value);
        let start = self.inner.start.clone().cast(SIZE);
        let skip = |count: &Expr| {
            if *count == Expr::Const(SIZE, 0) { String::new() } else { format!(".skip({})", text(count)) }
        };
        if accesses.first()?.cursor.is_some() {
            return None;
        }
        if accesses[0].row.is_some() {
            let is_counter =
                |access: &Access| access.row.clone().map(|row| row.cast(SIZE)) == Some(Expr::from(counter).cast(SIZE));
            accesses.iter().all(is_counter).then_some(())?;
            accesses.iter_mut().for_each(|access| access.row = None);
            return Some((format!("{array}.iter{written}(){}", skip(&start)), accesses));
        }
        let parts: Vec<Parts> = accesses.iter().map(|access| self.parts(&access.index)).collect::<Option<_>>()?;
        let first = &parts[0];
        if first.stride.is_empty() || parts.iter().any(|other| other.stride != first.stride) {
            return None;
        }
        let stride = sum(first.stride.clone(), 0);
        let is_dense = stride == Expr::Const(SIZE, 1);
        let (lowest, highest) =
            (parts.iter().map(|part| part.constant).min()?, parts.iter().map(|part| part.constant).max()?);
        let are_neighbours = parts.iter().all(|other| other.fixed == first.fixed && other.varying.is_empty());
        let origin = sum([&first.fixed[..], &[product(start.clone(), stride.clone())]].concat(), lowest);
        let tail = if origin == Expr::Const(SIZE, 0) { array.clone() } else { format!("{array}[{}..]", text(&origin)) };
        let choice = self.id + counter.id;
        let is_chunked = !is_dense && !first.has_other_rows && !matches!(stride, Expr::Const(_, ..NARROWEST_ROW));
        if are_neighbours && lowest == highest && (!is_chunked || !choice.is_multiple_of(3)) {
            accesses
                .iter_mut()
                .for_each(|access| (access.cursor, access.index) = (Some(counter), Expr::Const(SIZE, 0)));
            let step = if is_dense { String::new() } else { format!(".step_by({})", text(&stride)) };
            let elements = match choice.is_multiple_of(2) {
                true => format!("{array}.iter{written}(){}", skip(&origin)),
                false => format!("{tail}.iter{written}()"),
            };
            return Some((elements + &step, accesses));
        }
        if is_dense {
            (are_neighbours && written.is_empty()).then_some(())?;
            accesses
                .iter_mut()
                .zip(&parts)
                .for_each(|(access, part)| access.index = Expr::Const(SIZE, part.constant - lowest));
            return Some((format!("{tail}.windows({})", highest - lowest + 1), accesses));
        }
        is_chunked.then_some(())?;
        for (access, part) in accesses.iter_mut().zip(&parts) {
            access.index = sum([&part.fixed[..], &part.varying].concat(), part.constant);
        }
        let exact = if choice.is_multiple_of(2) { "_exact" } else { "" };
        Some((format!("{array}.chunks{exact}{written}({}){}", text(&stride), skip(&start)), accesses))
    }

    fn parts(&self, index: &Expr) -> Option<Parts> {
        let counter = self.inner.counter;
        let mut parts = Parts::default();
        for (coefficient, mut factors) in terms(index) {
            let at = factors.iter().position(|factor| *factor == Expr::Var(counter));
            at.map(|at| factors.remove(at));
            let varies = factors.iter().any(|factor| self.varies(factor));
            parts.has_other_rows |= at.is_none() && (factors.len() > 1 || coefficient.abs() >= NARROWEST_ROW);
            let factors_are_none = factors.is_empty();
            let term = factors.into_iter().fold(Expr::Const(SIZE, coefficient), product);
            match at {
                _ if coefficient < 0 && (at.is_some() || !factors_are_none) => return None,
                Some(_) if varies => return None,
                Some(_) => parts.stride.push(term),
                None if factors_are_none => parts.constant += coefficient,
                None if varies => parts.varying.push(term),
                None => parts.fixed.push(term),
            }
        }
        Some(parts)
    }

    fn varies(&self, factor: &Expr) -> bool {
        let is_set = |var: Var| {
            let counts = |stmt: &Stmt| matches!(stmt, Stmt::Loop(nested) if nested.counter == var);
            var == self.inner.counter || self.inner.body.iter().any(|stmt| stmt.assigns(var) || stmt.any(&counts))
        };
        let mut varies = false;
        factor.clone().each(&mut |part| match part {
            Expr::Var(var) => varies |= is_set(*var),
            Expr::Load(_) | Expr::OddLoad(..) => varies = true,
            _ => {}
        });
        varies
    }
}

/// A subscript multiplied out: a coefficient and factors for each term.
fn terms(index: &Expr) -> Vec<(i64, Vec<Expr>)> {
    match index {
        Expr::Const(_, 0) => Vec::new(),
        Expr::Const(_, number) => vec![(*number, Vec::new())],
        Expr::Cast(_, operand) if matches!(operand.ty(), Ty::Signed(_) | Ty::Unsigned(_)) => terms(operand),
        Expr::Binary(Op::Add | Op::ExactAdd, _, operands) => operands.iter().flat_map(terms).collect(),
        Expr::Binary(Op::Sub | Op::ExactSub, _, operands) => terms(&operands[0])
            .into_iter()
            .chain(terms(&operands[1]).into_iter().map(|term| (-term.0, term.1)))
            .collect(),
        Expr::Binary(Op::Mul | Op::ExactMul, _, operands) => {
            let (left, right) = (terms(&operands[0]), terms(&operands[1]));
            left.iter().flat_map(|a| right.iter().map(|b| (a.0 * b.0, [&a.1[..], &b.1].concat()))).collect()
        }
        _ => vec![(1, vec![index.clone()])],
    }
}

fn product(left: Expr, right: Expr) -> Expr {
    match left {
        Expr::Const(_, 0) => left,
        Expr::Const(_, 1) => right.cast(SIZE),
        _ if matches!(right, Expr::Const(_, 1)) => left,
        _ => left * right,
    }
}

fn sum(terms: Vec<Expr>, constant: i64) -> Expr {
    let total = terms.into_iter().filter(|term| *term != Expr::Const(SIZE, 0)).reduce(|total, term| total + term);
    match (total, constant) {
        (None, _) => Expr::Const(SIZE, constant),
        (Some(total), 0) => total,
        (Some(total), 1..) => total + constant,
        (Some(total), _) => total - -constant,
    }
}
