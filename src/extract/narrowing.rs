//! Integers of 64 bits that are converted to floats or divided, which x86 vectors cannot do before AVX-512. Where a test
//! of the sizes shows that they fit 32 bits, the nest computes them in those.
//!
//! Sums, products and bitwise operations give the same low bits in either width, so only their end result must fit.

use super::chunk;
use super::magnitudes::{Limits, Magnitudes, comes_from_data};
use super::proof::{self, Proof};
use crate::llvm::{Block, Builder, Host, Location, Loop, Opcode::*, Value};
use crate::model::unique;
use crate::read::contraction::is_x86;
use crate::read::{self, survey};
use crate::solver::domain::Budget;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

const NARROW: u32 = 32;
const MOST: u64 = i32::MAX as u64;

/// The instructions in innermost loops that are worth narrowing.
fn slow_instructions(root: Loop) -> Vec<Value> {
    let is_slow = |it: Value, own: Loop| {
        let is_wide = || it.operand(0).ty().int_bits() == Some(64) && own.defines(it.operand(0));
        match it.opcode() {
            Some(SIToFP | UIToFP) => is_wide(),
            // A quotient of counters is part of an index as a rule.
            Some(SDiv | UDiv | SRem | URem) => {
                is_wide() && !root.defines(it.operand(1)) && comes_from_data(it.operand(0), root)
            }
            _ => false,
        }
    };
    let innermost = root.tree().into_iter().filter(|own| own.children().is_empty());
    innermost.flat_map(|own| own.instructions().filter(move |&it| is_slow(it, own))).collect()
}

pub fn fits(root: Loop, host: &Host) -> bool {
    plan(root, host).is_some()
}

/// The instructions whose operands are likely to fit, and the test of that.
fn plan(root: Loop, host: &Host) -> Option<(Vec<Value>, Limits)> {
    let mut slow = slow_instructions(root);
    (!slow.is_empty() && is_x86(host.function) && chunk::can_clone(root, host) && !survey::has_obstacle(root, host))
        .then_some(())?;
    let (reading, budget) = (read::up_to_obstacle(root, host, 0), Budget::default());
    (reading.obstacle.is_none() && !reading.has_versions && proof::is_complete(&reading)).then_some(())?;
    let (mut proof, mut bounds) = (Proof::new(&reading.nest, &budget, |_| true)?, Vec::new());
    slow.retain(|it| {
        let signed = matches!(it.opcode(), Some(SIToFP | SDiv | SRem));
        let bound = |operand| Magnitudes { reading: &reading, host, proof: &mut proof, steps: 0 }.of(operand, signed);
        let own = it.operands().map(bound).collect_vec();
        let fits = own.iter().all(|bound| bound.is_usually_within(MOST));
        bounds.extend(own.into_iter().filter(|_| fits).map(|bound| (bound, MOST)));
        fits
    });
    let premises = proof.finish().filter(|_| !slow.is_empty())?;
    Some((slow, Limits { premises, bounds: unique(bounds), reading }))
}

/// The test goes to `failure` unless the operands fit.
pub fn narrow(root: Loop, host: &Host, builder: &Builder, failure: Block) -> Option<()> {
    let (slow, limits) = plan(root, host)?;
    let mut narrower = Narrower {
        root,
        builder,
        ahead: root.preheader()?.terminator(),
        known: HashMap::default(),
        cloned: Vec::new(),
    };
    for &wide in &slow {
        let operands = wide.operands().map(|operand| narrower.low_bits(operand)).collect_vec();
        builder.move_before(wide);
        builder.set_location(Location::of(wide));
        wide.replace_uses(match wide.opcode()? {
            SIToFP | UIToFP => builder.cast(SIToFP, operands[0], wide.ty()),
            division => builder.resize(builder.binary(division, operands[0], operands[1]), wide.ty()),
        });
    }
    // A sum that only feeds itself would still count as a carried value.
    let mut dead = unique([narrower.cloned, slow].concat());
    while let Some(used) = dead.iter().position(|it| it.users().any(|user| !dead.contains(&user))) {
        dead.swap_remove(used);
    }
    dead.iter().for_each(|it| it.replace_uses(it.ty().poison()));
    dead.into_iter().for_each(Value::erase);
    limits.test(root, builder, failure)
}

struct Narrower<'b> {
    root: Loop,
    builder: &'b Builder,
    /// The end of the preheader.
    ahead: Value,
    known: HashMap<Value, Value>,
    /// The instructions that have a narrow twin.
    cloned: Vec<Value>,
}

impl Narrower<'_> {
    fn low_bits(&mut self, wide: Value) -> Value {
        if let Some(&known) = self.known.get(&wide) {
            return known;
        }
        let narrow = self.computed(wide).inspect(|_| self.cloned.push(wide)).unwrap_or_else(|| {
            match wide.block().filter(|_| self.root.defines(wide)) {
                Some(block) if wide.opcode() == Some(Phi) => self.builder.move_behind_phis(block),
                Some(_) => self.builder.move_before(wide.next().expect("a terminator")),
                None => self.builder.move_before(self.ahead),
            }
            self.builder.resize(wide, self.builder.function.int_type(NARROW))
        });
        *self.known.entry(wide).or_insert(narrow)
    }

    /// Counters stay wide, and so do the phis from which the user's loop may go on.
    fn computed(&mut self, wide: Value) -> Option<Value> {
        let (builder, ty) = (self.builder, self.builder.function.int_type(NARROW));
        let at_wide = || {
            builder.move_before(wide);
            builder.set_location(Location::of(wide));
        };
        match wide.opcode().filter(|_| comes_from_data(wide, self.root))? {
            Phi if wide.block() != Some(self.root.header()) => {
                at_wide();
                let phi = builder.phi(ty, c"");
                self.known.insert(wide, phi);
                wide.incoming().into_iter().for_each(|(value, from)| phi.add_incoming(self.low_bits(value), from));
                Some(phi)
            }
            widening @ (ZExt | SExt) if wide.operand(0).ty().int_bits()? <= NARROW => {
                at_wide();
                Some(builder.cast(widening, wide.operand(0), ty))
            }
            Shl if !wide.operand(1).as_int().is_some_and(|bits| (0..NARROW.into()).contains(&bits)) => None,
            opcode @ (Add | Sub | Mul | And | Or | Xor | Shl | Select) => {
                let [a, b] = [0, 1].map(|at| self.low_bits(wide.operand(at + usize::from(opcode == Select))));
                at_wide();
                // The way round a cycle of phis may have come back here.
                Some(self.known.get(&wide).copied().unwrap_or_else(|| match opcode {
                    Select => builder.select(wide.operand(0), a, b),
                    _ => builder.binary(opcode, a, b),
                }))
            }
            _ => None,
        }
    }
}
