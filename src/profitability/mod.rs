//! What an order costs, and the search for the best legal one.

mod cost;
mod search;
mod size;
pub mod stride;
mod tiles;

pub use cost::{PITCH_BYTES, jam_factor, worst_access};
pub use search::plans;

/// The machine that the code is for.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub line_bytes: i128,
    pub l1_bytes: i128,
    pub l2_bytes: i128,
    pub vector_bytes: i128,
}

impl Target {
    /// Zero stands for a size that the target does not report.
    pub fn new(line_bytes: u32, l1_bytes: u32, l2_bytes: u32, vector_bits: u32) -> Self {
        let or = |size: u32, default: i128| if size == 0 { default } else { size.into() };
        Self {
            line_bytes: or(line_bytes, 64),
            l1_bytes: or(l1_bytes, 32 << 10),
            l2_bytes: or(l2_bytes, 256 << 10),
            vector_bytes: (vector_bits / 8).into(),
        }
    }
}
