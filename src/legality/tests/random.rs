//! Small random nests and forms.

use super::Directions;
use crate::model::sample::{Sample, Values};
use crate::model::{Address, Poly, Var};
use fastrand::Rng;
use std::cmp::Ordering::{Equal, Greater, Less};

pub struct Random {
    pub rng: Rng,
    pub sample: Sample,
    /// Whether the nest has no parameters and one array, so that every question has one answer.
    pub constant: bool,
    pub has_exits: bool,
    /// Whether each innermost loop runs under a flag.
    pub has_flags: bool,
    /// Whether subscripts and forms may be mirrored or wrap round.
    pub has_borders: bool,
    /// The base pointers of the tables, if bounds, tests and subscripts may hold entries.
    pub tables: Vec<Var>,
    pub sizes: [Var; 2],
    pub pitch: Var,
    pub arrays: [Var; 2],
    /// The elements from one index to the next, in each dimension of the arrays.
    pub strides: [Poly; 3],
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let (mut rng, mut sample) = (Rng::with_seed(seed), Sample::new());
        let (sizes, pitch) = ([sample.parameter(), sample.parameter()], sample.parameter());
        let (arrays, constant) = ([sample.pointer(), sample.pointer()], rng.u8(..3) == 0);
        let row = match if constant { 0 } else { rng.u8(..5) } {
            0 => Poly::from(rng.i128(2..9)),
            1 => Poly::from(sizes[0]) + rng.i128(0..3),
            _ => pitch.into(),
        };
        let plane = &row * if constant || rng.bool() { Poly::from(rng.i128(2..7)) } else { sizes[1].into() };
        Self {
            rng,
            sample,
            constant,
            has_exits: false,
            has_flags: false,
            has_borders: false,
            tables: Vec::new(),
            sizes,
            pitch,
            arrays,
            strides: [1.into(), row, plane],
        }
    }

    /// Values for the parameters. Loops may be empty, rows may run into each other or backwards, and arrays overlap.
    pub fn values(&mut self) -> Values {
        let Self { rng, sizes, pitch, arrays, .. } = self;
        let gap = if rng.bool() { 1 << 16 } else { 4 * rng.i128(-40..40) };
        let values = [rng.i128(0..6), rng.i128(0..6), rng.i128(-3..10), 1 << 20, (1 << 20) + gap];
        [sizes[0], sizes[1], *pitch, arrays[0], arrays[1]].into_iter().zip(values).collect()
    }

    /// Starts a loop, whose bounds may follow an outer counter.
    pub fn open(&mut self) {
        let size = self.sizes[self.rng.usize(..2)];
        let mut first = Poly::from(self.rng.i128(0..2));
        let mut last =
            if self.constant || self.rng.u8(..4) == 0 { self.rng.i128(1..5).into() } else { Poly::from(size) - 1 };
        match (self.rng.choice(self.counters()), self.rng.u8(..8)) {
            (Some(outer), 0) => first = first + outer,
            (Some(outer), 1) => last = outer,
            (Some(outer), 2) => last = last - outer,
            _ => {}
        }
        let (first, last) = self.ragged_bounds().unwrap_or((first, last));
        self.sample.open(first, last);
    }

    /// A walk through the arrays, in elements. Most dimensions have a counter of their own.
    pub fn walk(&mut self) -> Poly {
        let mut counters = self.counters();
        self.move_by_entry(&mut counters);
        self.rng.shuffle(&mut counters);
        let counters: Vec<_> = counters.into_iter().map(|counter| self.at_border(counter)).collect();
        let term = |(counter, stride): (&Poly, &Poly)| {
            let stride = if self.rng.u8(..8) == 0 { &self.strides[self.rng.usize(..3)] } else { stride };
            counter * stride * [1, 1, 1, 1, 1, 2, -1, 0][self.rng.usize(..8)]
        };
        counters.iter().zip(&self.strides).map(term).fold(Poly::ZERO, |sum, term| sum + term)
    }

    /// With borders, often a neighbour of an index that is brought back into a row.
    fn at_border(&mut self, index: Poly) -> Poly {
        if !self.has_borders || self.rng.bool() {
            return index;
        }
        let length =
            if self.constant { Poly::from(self.rng.i128(3..9)) } else { self.sizes[self.rng.usize(..2)].into() };
        let (symbols, index) = (&self.sample.nest.symbols, index + self.rng.i128(-3..4));
        let (before, behind) = (symbols.edge(&index), symbols.edge(&(&length - &index - 1)));
        let mirrored = symbols.min(index.clone(), &length * 2 - &index - self.rng.i128(1..3));
        match self.rng.u8(..4) {
            0 => &index + (before - behind) * &length,
            1 => &mirrored - (&mirrored + &index) * &before,
            2 => symbols.max(index.clone(), -&index - self.rng.i128(0..2)),
            _ => {
                let once = &index + before * &length;
                &once - symbols.edge(&(&length - &once - 1)) * &length
            }
        }
    }

    /// Adds an access that mostly keeps close to a walk, and is sometimes misaligned or of another width.
    pub fn access(&mut self, walk: &Poly, write: bool) {
        let mut index = if self.rng.u8(..5) == 0 { self.walk() } else { walk.clone() };
        for stride in &self.strides[..self.sample.loops().len()] {
            index = index + stride * [0, 0, 0, 1, -1, 2][self.rng.usize(..6)];
        }
        let (shift, bytes) = if self.rng.u8(..4) == 0 { (self.rng.i128(0..4), 1 << self.rng.u32(..4)) } else { (0, 4) };
        let base = self.arrays[usize::from(!self.constant && self.rng.u8(..6) == 0)];
        self.sample.access(Address { base, offset: index * 4 + shift }, bytes, write);
    }

    pub fn directions(&mut self) -> Directions {
        let relation = |&id| Some((id, [Some(Less), Some(Equal), Some(Greater), None][self.rng.usize(..4)]?));
        self.sample.loops().iter().filter_map(relation).collect()
    }

    /// A form over the open loops' counters and the parameters, with up to `depth` operations inside each other.
    pub fn form(&mut self, depth: u32) -> Poly {
        if depth == 0 {
            let leaves = [self.counters(), [self.sizes[0], self.sizes[1], self.pitch].map(Poly::from).to_vec()];
            let leaf = self.rng.choice(leaves.concat()).unwrap();
            return self.at_border(leaf) * self.rng.i128(-2..4) + self.rng.i128(-3..6);
        }
        let (a, b) = (self.form(depth - 1), self.form(0));
        let symbols = &self.sample.nest.symbols;
        match self.rng.u8(..7) {
            0 => symbols.min(a, b),
            1 => symbols.max(a, b),
            2 => symbols.div(&a, &self.rng.i128(2..5).into()),
            3 => symbols.div(&a, &self.pitch.into()),
            4 => a * b,
            5 => b - a,
            _ => a + b,
        }
    }

    /// The same with loops that are long enough to fill strips and vectors, and rows that mostly hold them.
    pub fn long_values(&mut self) -> Values {
        let mut values = self.values();
        for (var, most) in [(self.sizes[0], 11), (self.sizes[1], 11), (self.pitch, 24)] {
            values.insert(var, self.rng.i128(0..most).max(self.rng.i128(0..most)));
        }
        values
    }

    pub fn counters(&self) -> Vec<Poly> {
        self.sample.loops().iter().map(|&id| self.sample.nest.symbols.counter(id).into()).collect()
    }
}
