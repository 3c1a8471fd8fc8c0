//! The file of the option `measure`, by which `bench/candidates.py` and `bench/fit.py` ask for a nest's candidates.

use anyhow::Result;
use serde::Deserialize;
use std::collections::HashMap;

/// By the symbol of a function that consists of one nest.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Requests(pub HashMap<String, Request>);

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    /// Builds the candidate of this name, for all sizes.
    Build(String),
    /// Prints what the cost model counts for the original and for the candidates of these names, or else for all.
    Count { calls: Vec<Call>, names: Vec<String> },
}

/// One call of the function.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Call {
    /// The first of its arguments.
    pub sizes: Vec<i64>,
    /// Whether the rows of its arrays are as long as the loops.
    pub is_dense: bool,
    /// The share of the conditions on data that hold.
    pub density: f64,
}

impl Requests {
    pub fn read(path: &str) -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }
}
