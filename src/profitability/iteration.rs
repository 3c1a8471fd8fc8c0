//! The cycles that a loop takes, given what one iteration asks of the processor.

/// Instructions that start in one cycle, and those that can wait for their operands at once.
pub const WIDTH: f64 = 4.0;
const WINDOW: f64 = 208.0;
/// Cycles for starting a scalar and a vector loop.
const SCALAR_START: f64 = 4.0;
const VECTOR_START: f64 = 9.0;

/// One iteration of a loop, with all that is written out in it.
#[derive(Clone, Copy, Default)]
pub struct Iteration {
    pub instances: f64,
    pub instructions: f64,
    pub loads: f64,
    pub stores: f64,
    pub arithmetic: f64,
    /// The cycles that the next iteration waits for this one.
    pub chain: f64,
    /// The cycles for what is loaded ahead of the loop and stored behind it.
    pub ends: f64,
}

impl Iteration {
    fn cycles(&self, trips: f64) -> f64 {
        let issue = (self.instructions / WIDTH).max(self.loads / 2.0).max(self.stores).max(self.arithmetic).max(1.0);
        // Short chains of neighbouring passes overlap.
        let overlap = (WINDOW / (trips * self.instructions)).max(1.0);
        trips * issue.max(self.chain / overlap)
    }
}

pub struct Body {
    pub scalar: Iteration,
    /// If LLVM will vectorize the loop.
    pub vector: Option<Iteration>,
}

impl Body {
    /// One pass through the innermost loop, which runs so many instances.
    pub fn cycles(&self, instances: f64) -> f64 {
        let Some(vector) = self.vector else {
            return SCALAR_START + self.scalar.ends + self.scalar.cycles((instances / self.scalar.instances).max(1.0));
        };
        // LLVM interleaves two vectors, and the rest runs one by one. Real lengths are not round.
        let left = if instances < 2.0 * vector.instances {
            instances
        } else {
            (vector.instances - self.scalar.instances).max(0.0)
        };
        VECTOR_START
            + vector.ends
            + vector.cycles((instances - left) / vector.instances)
            + self.scalar.cycles(left / self.scalar.instances)
    }
}
