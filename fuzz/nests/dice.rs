//! Seeded choices.

use std::ops::RangeInclusive;

pub struct Dice(fastrand::Rng);

impl Dice {
    /// Dice whose throws depend on every part of `key` and on nothing else.
    pub fn new(key: &[u64]) -> Dice {
        let mix = |seed: u64, part: &u64| fastrand::Rng::with_seed(seed ^ part).u64(..);
        Dice(fastrand::Rng::with_seed(key.iter().fold(0, mix)))
    }

    pub fn split(&mut self) -> Dice {
        Dice(self.0.fork())
    }

    pub fn one_in(&mut self, count: i64) -> bool {
        self.0.i64(0..count) == 0
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.0.u32(..100) < chance
    }

    pub fn range(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.0.i64(range)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    pub fn weighted<T: Clone>(&mut self, choices: &[(u32, T)]) -> T {
        let mut left = self.0.u32(..choices.iter().map(|choice| choice.0).sum::<u32>());
        for (weight, choice) in choices {
            if left < *weight {
                return choice.clone();
            }
            left -= weight;
        }
        unreachable!("the throw is below the sum of the weights")
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }
}
