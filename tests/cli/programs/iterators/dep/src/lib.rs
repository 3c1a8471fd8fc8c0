//! An iterator with loops of its own, as in a library of arrays.

pub struct Positions(pub usize, pub usize);

impl Positions {
    #[inline(always)]
    pub fn visit(self, mut body: impl FnMut(usize)) {
        for at in self.0..self.1 {
            body(at);
        }
    }
}

impl Iterator for Positions {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 >= self.1 {
            return None;
        }
        self.0 += 1;
        Some(self.0 - 1)
    }
}
