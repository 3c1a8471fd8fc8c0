//! Gives the test program one library to link against.

pub use {image, nalgebra, ndarray, rayon};
