//! Tells the faults of LLVM from those of the plugin.
//!
//! LLVM 22's vectorizer reads past the end of an array in a loop that is tested at the top and skips elements:
//!
//! ```text
//! while (i < 24) { to[i] = from[2 * i]; i++; }
//! ```
//!
//! It loads the gaps along with the elements, and relies on one scalar iteration at the end to keep the last gap inside
//! the array. In a loop that is not rotated, that iteration may be only the failing test, so `from[47]` is read.
//!
//! It also miscompiles a load under a condition whose index is an invariant quotient: it divides once for each active
//! lane, and then takes every lane's address from the first lane's quotient, which may never have been computed.

use super::{Bench, Build, Compiler, Fault, Settings};
use crate::nests::{input::Input, model::Language, model::Nest};
use anyhow::Result;
use std::slice;

impl Bench<'_> {
    /// Whether each of the faults also shows without the plugin, on the same input and in the same way.
    pub fn fails_without_plugin(&self, nest: &Nest, inputs: &Vec<Input>, faults: &[Fault]) -> Result<bool> {
        let plain = self.faults(nest, inputs, &[Build::Plain])?;
        // After a compiler's exit status comes a stack dump, whose addresses differ from run to run.
        let alike = |a: &Fault, b: &Fault| a.input == b.input && a.what.lines().next() == b.what.lines().next();
        Ok(faults.iter().all(|fault| plain.iter().any(|other| alike(fault, other))))
    }

    /// Whether the vectorizer explains all the faults of a nest.
    ///
    /// A crash could cover up a fault of the plugin, so both builds with the plugin must also pass without loads of
    /// gaps, or else without vectors.
    pub fn llvm_is_at_fault(&self, nest: &Nest, inputs: &Vec<Input>, faults: &[Fault]) -> Result<bool> {
        if nest.language != Language::Ir || !self.fails_without_plugin(nest, inputs, faults)? {
            return Ok(false);
        }
        let own = || self.compiler.settings.clone();
        for settings in [Settings { loads_gaps: false, ..own() }, Settings { vectors: (1, 1), ..own() }] {
            let careful = Bench { compiler: Compiler { settings, ..self.compiler.clone() }, driver: self.driver };
            if careful.faults(nest, inputs, &[Build::Default, Build::Forced])?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn faults(&self, nest: &Nest, inputs: &Vec<Input>, builds: &[Build]) -> Result<Vec<Fault>> {
        Ok(self.judge(slice::from_ref(nest), slice::from_ref(inputs), builds)?.remove(0).faults)
    }
}
