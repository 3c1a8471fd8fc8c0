//! Checks that sums and products of the data do not overflow. The sizes, and a scan for the largest element of each
//! operand, show ahead of the nest that none can. A clone without the checks runs then, and else the nest as written.
//!
//! A scan reads elements that an overflow would have kept the original from. So it is made only behind a reference or
//! in an allocation, between two elements that a whole run loads, and once the nest's bounds checks are known to pass.

use super::counting::{number, widened};
use super::magnitudes::{Bound, Magnitudes, sources};
use super::proof::{self, Premises, Proof, Span, Tests};
use super::stretch;
use super::twin::{self, Twin};
use crate::llvm::{Block, Builder, Host, IntPredicate, Location, Loop, Opcode, Value};
use crate::model::{Access, Assumption, Statement, Var, extend_unique, unique};
use crate::read::{self, Reading, checked_operation, survey};
use crate::solver::domain::Budget;
use crate::transform::mark_done;
use itertools::Itertools;

/// Where the types of the data are narrow enough for loops of this length, nothing is scanned.
const LONG_LOOP: u64 = 1 << 13;
/// In fewer iterations, the tests would take a large share of the time.
const LEAST_ITERATIONS: i64 = 64;
/// A scan also reads the gaps between rows. It may read this many elements for each iteration.
const MOST_SCANNED: i64 = 2;
/// These would report a scan of the gaps.
const SANITIZERS: [&str; 4] = ["sanitize_address", "sanitize_hwaddress", "sanitize_thread", "sanitize_memtag"];

/// The operation on two values that must not overflow, and whether that is as signed numbers.
#[derive(Clone, Copy)]
struct Check(Opcode, [Value; 2], bool);

struct Plan {
    reading: Reading,
    premises: Premises,
    /// The blocks with checks, and what must not exceed which number for them to pass.
    exits: Vec<Block>,
    bounds: Vec<(Bound, u64)>,
    /// The trips of the deepest loop and of those around it.
    work: Bound,
    apart: Vec<[Span; 2]>,
}

/// The check whose failure takes an edge.
fn check_at(from: Block, to: Block) -> Option<Check> {
    let (bit, set) = (from.condition()?, from.successors()[0] == to);
    let operands = |holder: Value| [0, 1].map(|at| holder.operand(at));
    let check = match bit.opcode()? {
        Opcode::ExtractValue if set => {
            let (opcode, signed) = checked_operation(bit.operand(0))?;
            Check(opcode, operands(bit.operand(0)), signed)
        }
        // LLVM's own spellings for unsigned sums: `a + b < a`, `a > !b`, and `a + 1 == 0`.
        Opcode::ICmp => {
            let (relation, [a, b]) = (bit.relation()?.negated_if(!set), operands(bit));
            let is_sum = |it: Value| it.opcode() == Some(Opcode::Add);
            let is_complement = |it: Value| it.opcode() == Some(Opcode::Xor) && it.operand(1).as_int() == Some(-1);
            let (low, high) = if relation.greater { (b, a) } else { (a, b) };
            let terms = match (relation.signed, relation.equal, relation.less != relation.greater) {
                (false, false, true) if is_sum(low) && operands(low).contains(&high) => operands(low),
                (false, false, true) if is_complement(low) => [low.operand(0), high],
                (false, false, true) if low.as_int().is_some_and(|it| it < 0) => [high, low.ty().int(!low.as_int()?)],
                (_, true, false) if b.as_int() == Some(-1) => [a, b.ty().int(1)],
                (_, true, false) if b.as_int() == Some(0) && is_sum(a) && a.operand(1).as_int() == Some(1) => {
                    operands(a)
                }
                _ => return None,
            };
            Check(Opcode::Add, terms, false)
        }
        _ => return None,
    };
    check.1[0].ty().int_bits().filter(|&bits| bits <= 64).map(|_| check)
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    plan(natural, host).is_some()
        && std::iter::successors(natural.parent(), |outer| outer.parent()).all(|outer| plan(outer, host).is_none())
}

fn plan(natural: Loop, host: &Host) -> Option<Plan> {
    (!natural.children().is_empty() && twin::has_plain_exits(natural)).then_some(())?;
    let is_data = |value: &Value| match value.opcode() {
        Some(Opcode::Load) => natural.defines(value.operand(0)),
        // A count of the elements that pass a test.
        Some(Opcode::ZExt) => value.operand(0).ty().int_bits() == Some(1),
        Some(Opcode::Phi) => {
            natural.tree().iter().all(|inner| Some(inner.header()) != value.block()) && value.operand_count() > 1
        }
        _ => false,
    };
    let is_of_data =
        |Check(_, operands, _): &Check| operands.iter().any(|&it| sources(it, natural).iter().any(is_data));
    let exits = natural.exits().into_iter().filter_map(|(from, to)| Some((from, check_at(from, to)?)));
    let mut exits = exits.filter(|(_, check)| is_of_data(check)).collect_vec();
    (!exits.is_empty() && stretch::can_clone(natural, host) && !survey::has_obstacle(natural, host)).then_some(())?;

    let reading = read::past_data_exits(natural, host);
    let (nest, origin, budget) = (&reading.nest, &reading.origin, Budget::default());
    let of_data = nest.assumptions.iter().filter(|Assumption { condition, .. }| {
        nest.symbols.has_data(condition) || nest.symbols.loads(condition).iter().any(|&load| nest.symbols.varies(load))
    });
    let of_data = of_data.map(|assumption| origin.value(assumption.source)).collect_vec();
    exits.retain(|(from, _)| of_data.contains(&from.terminator()));
    let is_check =
        |assumption: &Assumption| exits.iter().any(|(from, _)| from.terminator() == origin.value(assumption.source));
    (reading.obstacle.is_none() && !exits.is_empty() && exits.iter().all(|exit| exit.0 != origin.counted_exits[0].0))
        .then_some(())?;
    proof::is_complete(&reading).then_some(())?;
    let is_sanitized = SANITIZERS.iter().any(|name| host.function.has_attribute(name));
    let may_scan = |proof: &Proof, base: Var| {
        proof::parameter(base, &reading).is_some_and(|pointer| !is_sanitized && is_reference(pointer, host))
            && proof.reaches_both_ends(base)
    };
    let attempt = |may_scan: &dyn Fn(&Proof, Var) -> bool, trips: u64| {
        let mut proof = Proof::new(nest, &budget, |assumption| !is_check(assumption))?;
        let mut bounds = Vec::new();
        for &(_, Check(opcode, operands, signed)) in &exits {
            let [a, b] = operands.map(|operand| {
                Magnitudes { reading: &reading, host, proof: &mut proof, may_scan, steps: 0 }.of(operand, signed)
            });
            let bound = if opcode == Opcode::Mul { a.times(b) } else { a.plus(b) };
            let most = u64::MAX >> (64 - operands[0].ty().int_bits()? + u32::from(signed));
            // Bounds are computed in 64 bits that saturate.
            let most = most.min(u64::MAX - 1);
            (bound.estimate(trips) <= most && (signed || opcode != Opcode::Sub)).then(|| bounds.push((bound, most)))?;
        }
        let deepest = nest.groups.iter().map(|group| &group.loops).max_by_key(|loops| loops.len())?;
        let trips: Vec<_> = deepest.iter().map(|&id| proof.extent(id).map(Bound::Trips)).collect::<Option<_>>()?;
        let mut apart = Vec::new();
        let written = unique(accesses(&reading).filter(|access| access.write).map(|access| access.address.base));
        for ((scanned, ..), &other) in scans(&bounds).into_iter().cartesian_product(&written) {
            if other != scanned.base && !nest.distinct.contains(&(other.min(scanned.base), other.max(scanned.base))) {
                proof::parameter(other, &reading)?;
                apart.push([scanned, proof.span(other)?]);
            }
        }
        Some((proof.finish()?, bounds, trips.into_iter().reduce(Bound::times)?, apart))
    };
    let (premises, bounds, work, apart) = attempt(&|_, _| false, LONG_LOOP).or_else(|| attempt(&may_scan, 2))?;
    Some(Plan { premises, exits: exits.into_iter().map(|(from, _)| from).collect(), bounds, work, apart, reading })
}

fn accesses(reading: &Reading) -> impl Iterator<Item = &Access> {
    reading.nest.statements().flat_map(Statement::accesses)
}

fn scans(bounds: &[(Bound, u64)]) -> Vec<(Span, u32, bool)> {
    unique(bounds.iter().flat_map(|(bound, _)| bound.leaves()).filter_map(|leaf| match leaf {
        Bound::Elements(span, bytes, signed) => Some((span.clone(), *bytes, *signed)),
        _ => None,
    }))
}

/// Whether a pointer is one that Rust's slices and vectors have, rather than a raw one.
fn is_reference(pointer: Value, host: &Host) -> bool {
    let says = |parameter, name| host.function.says_of_parameter(parameter, name);
    let (mut seen, mut next) = (vec![pointer], 0);
    while let Some(&value) = seen.get(next) {
        match value.opcode() {
            Some(Opcode::Phi) => extend_unique(&mut seen, value.operands()),
            Some(Opcode::GetElementPtr | Opcode::IntToPtr | Opcode::PtrToInt) => {
                extend_unique(&mut seen, [value.operand(0)])
            }
            Some(Opcode::Load) if host.function.metadata(value, "nonnull").is_some() => {}
            Some(Opcode::Call) if value.allocates().is_some() => {}
            // An empty vector has a constant for a pointer.
            None if value.is_constant() && next > 0 => {}
            None if says(value, "noalias") && (says(value, "nonnull") || says(value, "dereferenceable")) => {}
            _ => return false,
        }
        next += 1;
    }
    true
}

pub fn add_unchecked(natural: Loop, host: &Host, builder: &Builder) -> Option<Block> {
    let (plan, preheader, header) = (plan(natural, host)?, natural.preheader()?, natural.header());
    let origin = &plan.reading.origin;
    let [top, failure] = [c"interchange.test", c"interchange.checked"].map(|name| builder.new_block(name));
    builder.move_to(failure);
    builder.set_location(Location::of(preheader.terminator()));
    builder.jump(header);
    builder.move_to(top);
    test(&plan, &Tests { reading: &plan.reading, builder, failure });
    let entry = builder.block();

    let twin = Twin::of(origin, builder);
    builder.move_to(entry);
    builder.jump(twin.block(header));
    twin.block(header).rename_predecessor(preheader, entry);
    let (exiting, exit) = origin.counted_exits[0];
    exit.phis().for_each(|phi| phi.add_incoming(twin.clone_of(phi.incoming_from(exiting)), twin.block(exiting)));
    preheader.retarget(header, top);
    header.rename_predecessor(preheader, failure);

    for result in twin.instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::ExtractValue)) {
        let call = result.operand(0);
        if let Some((opcode, _)) = checked_operation(call).filter(|_| result.field() == 0) {
            builder.move_before(result);
            builder.set_location(Location::of(call));
            result.replace_uses(builder.binary(opcode, call.operand(0), call.operand(1)));
        }
    }
    twin.remove_dead_code();
    // What stays of the original has had its verdict.
    let checked = natural.tree().into_iter().filter(|inner| plan.exits.iter().any(|&from| inner.contains(from)));
    checked.for_each(|inner| mark_done(host.function, inner));
    let deepest =
        plan.exits.iter().copied().max_by_key(|&from| natural.tree().iter().filter(|it| it.contains(from)).count());
    deepest.map(|from| twin.block(from))
}

fn test(plan: &Plan, tests: &Tests) {
    let (builder, word) = (tests.builder, tests.builder.function.int_type(64));
    let work = compute(&plan.work, tests, &[]);
    tests.require(IntPredicate::UGE, work, word.int(LEAST_ITERATIONS));
    tests.require_all(&plan.premises);
    plan.apart.iter().for_each(|[a, b]| tests.require_apart(tests.ends(a), tests.ends(b)));
    let scans = scans(&plan.bounds);
    let count = |span: &Span, bytes: u32, unit: i64| {
        builder.binary(Opcode::UDiv, tests.number(&(&span.end - &span.start)), word.int(unit * i64::from(bytes)))
    };
    scans.iter().for_each(|(span, bytes, _)| tests.require(IntPredicate::ULE, count(span, *bytes, MOST_SCANNED), work));
    let found = scans.into_iter().map(|(span, bytes, signed)| {
        let most = scan(&span, count(&span, bytes, 1), bytes, signed, tests);
        (Bound::Elements(span, bytes, signed), most)
    });
    let found = found.collect_vec();
    for (bound, most) in &plan.bounds {
        tests.require(IntPredicate::ULE, compute(bound, tests, &found), word.int(*most as i64));
    }
}

/// The bits of a number, or of its complement if it is negative.
fn unsigned(value: Value, signed: bool, builder: &Builder) -> Value {
    let last = value.ty().int(value.ty().int_bits().map_or(0, |bits| i64::from(bits) - 1));
    if signed { builder.binary(Opcode::Xor, value, builder.binary(Opcode::AShr, value, last)) } else { value }
}

/// A bound on the elements of a span. All their bits together are at most twice too large, and any vector can "or".
fn scan(span: &Span, count: Value, bytes: u32, signed: bool, tests: &Tests) -> Value {
    let (builder, function, word) = (tests.builder, tests.builder.function, count.ty());
    let (ty, base) = (function.int_type(8 * bytes), proof::parameter(span.base, tests.reading).expect("a parameter"));
    tests.require(IntPredicate::NE, count, word.zero());
    let first = builder.element(function.int_type(8), base, tests.number(&span.start));
    let (entry, [body, done]) =
        (builder.block(), [c"interchange.scan", c"interchange.test"].map(|name| builder.new_block(name)));
    builder.jump(body);
    builder.move_to(body);
    let [at, before] = [word, ty].map(|ty| builder.phi(ty, c""));
    let element = builder.load(ty, builder.element(ty, first, at));
    element.set_alignment(1);
    let bits = builder.binary(Opcode::Or, before, unsigned(builder.freeze(element), signed, builder));
    let next = builder.binary(Opcode::Add, at, word.int(1));
    for (phi, value) in [(at, next), (before, bits)] {
        phi.add_incoming(phi.ty().zero(), entry);
        phi.add_incoming(value, body);
    }
    builder.branch(builder.compare(IntPredicate::EQ, next, count), done, body);
    builder.move_to(done);
    builder.binary(Opcode::Add, widened(bits, builder), word.int(signed.into()))
}

/// In 64 bits that saturate.
fn compute(bound: &Bound, tests: &Tests, found: &[(Bound, Value)]) -> Value {
    let (builder, word) = (tests.builder, tests.builder.function.int_type(64));
    let both = |name: &str, parts: &[Bound; 2]| {
        builder.intrinsic(name, &[word], &parts.each_ref().map(|part| compute(part, tests, found)))
    };
    match bound {
        Bound::Constant(constant) => word.int(*constant as i64),
        Bound::Trips(count) => builder.intrinsic("smax", &[word], &[tests.number(count), word.zero()]),
        Bound::Invariant(value, signed) => {
            let bits = widened(unsigned(number(*value, builder), *signed, builder), builder);
            builder.binary(Opcode::Add, bits, word.int((*signed).into()))
        }
        Bound::Elements(..) => found.iter().find(|(scanned, _)| scanned == bound).expect("a scan").1,
        Bound::Sum(parts) => both("uadd.sat", parts),
        Bound::Max(parts) => both("umax", parts),
        Bound::Product(parts) => {
            let product = both("umul.with.overflow", parts);
            builder.select(builder.field(product, 1), word.int(-1), builder.field(product, 0))
        }
    }
}
