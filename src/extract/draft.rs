//! A clone of the user's function, in which one loop is rewritten.
//!
//! The rest of the function is there for what it tells about the loop: its branches, earlier loads and allocations.

use super::chunk::Chunked;
use crate::llvm::{Block, Builder, Host, Loop, Opcode, TemporaryClone, Value};
use crate::model::{reached, unique};
use crate::transform::{Frame, HandBack};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

/// A rewrite that runs some iterations of a loop as a chunk, if it fits.
pub type Chunking = fn(Loop, &Host, &Builder, Block) -> Option<Chunked>;

pub struct Draft {
    clone: TemporaryClone,
    /// That of the loop to read.
    header: Block,
    /// The phis that the header had at first.
    phis: Vec<Value>,
    pub frame: Frame,
    /// See [`Chunked::least_trips`].
    pub least_trips: Option<i64>,
    /// See [`Chunked::is_for_joining`].
    pub is_for_joining: bool,
    /// What its own buffers take of the stack.
    pub stack_bytes: u64,
}

impl Draft {
    /// Takes a loop in normal form.
    pub(super) fn new(root: Loop, host: &Host) -> Option<Self> {
        // The edge of an indirect branch cannot be pointed at a new block.
        let is_normal = |own: Loop| {
            own.preheader().is_some_and(|block| block.terminator().opcode() == Some(Opcode::Br))
                && own.latch().is_some()
                && own.has_dedicated_exits()
        };
        root.tree().into_iter().all(is_normal).then_some(())?;
        let clone = host.clone_of(host.function);
        let (function, builder) = (clone.0.function, Builder::new(clone.0.function));
        let clones: HashMap<_, _> = host.function.blocks().zip(function.blocks()).collect();
        let before = host.dominators(root.header()).flat_map(|it| clones[&it].instructions().zip(it.instructions()));
        let originals = function.parameters().zip(host.function.parameters()).chain(before).collect();

        let (preheader, header) = (clones[&root.preheader()?], clones[&root.header()]);
        let [entry, back] = [c"interchange.entry", c"interchange.back"].map(|name| builder.new_block(name));
        preheader.redirect(entry);
        header.rename_predecessor(preheader, entry);
        builder.move_to(entry);
        builder.jump(header);
        builder.move_to(back);
        builder.unreachable();

        // Rewrites may change an exit and its phis, so the user's code behind it gets phis of its own.
        let exits = unique(root.exits().into_iter().map(|(_, to)| to)).into_iter();
        let exits = exits.filter(|exit| exit.first_behind_phis().opcode() != Some(Opcode::LandingPad));
        let split = |exit: Block| {
            let (own, behind) = (clones[&exit], clones[&exit].split_behind_phis());
            builder.move_behind_phis(behind);
            for phi in own.phis() {
                let outer = builder.phi(phi.ty(), c"");
                phi.replace_uses(outer);
                outer.add_incoming(phi, own);
            }
            (exit, behind)
        };
        let (exits, hand_back) = (exits.map(split).collect(), HandBack { block: back, state: Vec::new(), wait: None });
        clone.0.recompute();
        let frame = Frame { entry, failure: back, hand_back, exits, originals, count: None, is_for_avx2: false };
        Some(Self {
            clone,
            header,
            phis: header.phis().collect(),
            frame,
            least_trips: None,
            is_for_joining: false,
            stack_bytes: 0,
        })
    }

    pub fn host(&self) -> &Host {
        &self.clone.0
    }

    pub fn root(&self) -> Loop {
        self.host().loop_of(self.header).expect("the loop of a draft")
    }

    /// Whether a copy that ends at this exit gets back to the user's code. A loop that only a failure of its helper ends
    /// does not: the way of such a failure is cut short, or unwinds.
    pub fn leads_back(&self, exit: Block) -> bool {
        let is_end = |block: &Block| {
            [self.header, self.frame.hand_back.block].contains(block)
                || self.frame.exits.iter().any(|it| it.1 == *block)
        };
        reached([exit], |block| block.successors().into_iter().filter(|to| !is_end(to))).all(|block| {
            matches!(block.terminator().opcode(), Some(Opcode::Br | Opcode::Switch))
                && block.first_behind_phis().opcode() != Some(Opcode::LandingPad)
        })
    }

    /// The rewrite returns something if it has changed the loop, and this returns whether it did.
    pub(super) fn rewrite(&self, rewrite: impl FnOnce(Loop, &Host, &Builder) -> Option<()>) -> bool {
        let builder = Builder::new(self.host().function);
        rewrite(self.root(), self.host(), &builder).inspect(|()| self.normalise(&builder)).is_some()
    }

    /// Makes the first of the rewrites that fits. The loop of its chunk is the one to read from then on.
    pub(super) fn cut_into_chunks(&mut self, rewrites: &[Chunking]) -> Option<()> {
        let (builder, back) = (Builder::new(self.host().function), self.frame.hand_back.block);
        self.header.phis().eq(self.phis.iter().copied()).then_some(())?;
        let chunk = rewrites.iter().find_map(|rewrite| rewrite(self.root(), self.host(), &builder, back))?;
        // A rewrite that removes an edge may lose a phi, which the user's loop needs to go on.
        (chunk.state.len() == self.phis.len()).then_some(())?;
        (self.header, self.frame.failure, self.least_trips) = (chunk.header, chunk.failure, chunk.least_trips);
        (self.frame.count, self.is_for_joining) = (chunk.count, chunk.is_for_joining);
        self.frame.hand_back = HandBack { block: back, state: chunk.state, wait: chunk.wait };
        self.normalise(&builder);
        Some(())
    }

    fn normalise(&self, builder: &Builder) {
        let host = self.host();
        host.function.promote(builder.take_variables());
        host.recompute();
        host.simplify(self.root());
        host.form_lcssa(self.root());
        for natural in self.root().tree().into_iter().rev() {
            // The user's loop must be able to go on from these.
            if !natural.header().phis().eq(self.phis.iter().copied()) {
                merge_equal_phis(natural.header());
            }
            natural.exits().into_iter().for_each(|(_, exit)| merge_equal_phis(exit));
        }
    }
}

/// LCSSA gives a new use a phi of its own, even where there is one already. So does LLVM for a variable in memory.
fn merge_equal_phis(block: Block) {
    let mut kept: Vec<Value> = Vec::new();
    for phi in block.phis().collect_vec() {
        let Some(&other) = kept.iter().find(|&&other| are_equal(phi, other)) else {
            kept.push(phi);
            continue;
        };
        let selects = phi.operands().zip(other.operands()).find(|(a, b)| a != b);
        phi.replace_uses(other);
        phi.erase();
        if let Some((a, b)) = selects {
            let first = a.block().and_then(|block| block.instructions().find(|&it| it == a || it == b)).unwrap_or(a);
            let second = if first == a { b } else { a };
            first.drop_promises();
            second.replace_uses(first);
            second.erase();
        }
    }
}

/// Whether two phis get the same values, or make the same select of themselves.
fn are_equal(phi: Value, other: Value) -> bool {
    let is_same_choice = |a: Value, b: Value| {
        [a, b].iter().all(|it| it.opcode() == Some(Opcode::Select))
            && a.operands().any(|operand| operand == phi)
            && a.block() == b.block()
            && a.operands().zip(b.operands()).all(|(x, y)| x == y || (x, y) == (phi, other))
    };
    let is_same = |((a, from), (b, also_from)): ((Value, Block), (Value, Block))| {
        from == also_from && (a == b || is_same_choice(a, b))
    };
    phi.incoming().into_iter().zip(other.incoming()).all(is_same)
}
