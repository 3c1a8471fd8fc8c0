//! The passes that the plugin offers, and how a pipeline names them.

use crate::extract::imports;
use crate::llvm::{Function, Host, Module};
use crate::options::{Options, VARIABLE};
use crate::panics::shielded;
use crate::pass::Pass;
use crate::transform::{dispatch, divisions, masked_stores, rows, unpredictable};
use crate::{extract, given, profile, remarks, skip};
use anyhow::Context;
use std::sync::Once;

/// `loop-interchange` is taken by LLVM's own pass.
pub const INTERCHANGE: &str = "interchange";
pub const MARK_SKIPPED: &str = "interchange-mark-skipped";
/// The module passes that bring the helpers of other codegen units within reach of drafts.
pub const OFFER_HELPERS: &str = "interchange-offer-helpers";
pub const RETAIN_IMPORTS: &str = "interchange-retain-imports";
pub const DROP_IMPORTS: &str = "interchange-drop-imports";
/// The last module pass, which also answers to the name of its part for the option `profile`.
pub const DEFINE_HELPERS: &str = "interchange-define-helpers";
const PRINTER: &str = "print<interchange>";

/// Wrong options are reported by the first pass that runs. rustc's ThinLTO threads, which come later, have no handler
/// for diagnostics, so LLVM would end the process from several of them at once.
static FAILURE: Once = Once::new();

pub enum Step {
    Interchange(Box<Pass>),
    MarkSkipped(Options),
    Imports(fn(Module) -> bool),
    DefineHelpers(rows::Test),
    /// The options are wrong. A diagnostic needs a function, so the message waits for the first one.
    Fail(String),
}

impl Step {
    /// The pass with this name, if it is ours. One of LLVM's `standard` pipelines gets only those that have work to do.
    pub fn named(name: &str, on_module: bool, standard: bool) -> Option<Self> {
        let parameters = name.strip_prefix(INTERCHANGE).and_then(|rest| rest.strip_prefix('<')?.strip_suffix('>'));
        let is_module_pass =
            [OFFER_HELPERS, RETAIN_IMPORTS, DROP_IMPORTS, DEFINE_HELPERS, profile::runtime::PASS].contains(&name);
        let is_plain = is_module_pass || [INTERCHANGE, PRINTER, MARK_SKIPPED].contains(&name);
        let parameters = parameters.or(is_plain.then_some("")).filter(|_| on_module == is_module_pass)?;
        // The plugin has its own copy of the standard library, so this hook is not the host's.
        std::panic::set_hook(Box::new(remarks::warn_of_bug));
        let options = Options::default().with(&given::OPTIONS).context(VARIABLE);
        let options = match options.and_then(|options| options.with(parameters)) {
            Ok(options) => options,
            Err(_) if standard && on_module => return None,
            Err(error) => return Some(Self::Fail(format!("loop-interchange: {error:#}"))),
        };
        let rows_test = rows::Test { stack: options.stack, is_shared: standard };
        match name {
            MARK_SKIPPED => (!standard || !options.skip.is_empty()).then_some(Self::MarkSkipped(options)),
            OFFER_HELPERS => Some(Self::Imports(imports::offer)),
            RETAIN_IMPORTS => Some(Self::Imports(imports::retain)),
            DROP_IMPORTS => Some(Self::Imports(imports::drop_needless)),
            _ if on_module => Some(Self::DefineHelpers(rows_test)),
            _ => Some(Self::Interchange(Box::new(Pass::new(options, name == PRINTER, standard)))),
        }
    }

    /// Runs a function pass, and returns whether analyses may be out of date. Making the host computes some.
    pub fn run(&mut self, function: Function, host: impl FnOnce() -> Host) -> bool {
        match self {
            Self::Interchange(pass) => return pass.run(&host()),
            Self::MarkSkipped(options) if options.skips(&function.name()) => _ = shielded(|| skip::mark_loops(&host())),
            Self::Fail(message) => FAILURE.call_once(|| function.report_error(message)),
            Self::MarkSkipped(_) | Self::Imports(_) | Self::DefineHelpers(_) => {}
        }
        false
    }

    /// Runs a module pass, and returns whether it changed anything.
    pub fn run_on_module(&self, module: Module) -> bool {
        let rows_test = match self {
            Self::DefineHelpers(rows_test) => rows_test,
            Self::Imports(pass) => return shielded(|| pass(module)).unwrap_or(true),
            _ => return false,
        };
        let define = |function: Function| {
            shielded(|| rows_test.define(function) | dispatch::define(function)).unwrap_or_else(|| {
                function.report_error("loop-interchange could not finish its helpers; please report this bug");
                true
            })
        };
        let finish = |function| {
            shielded(|| {
                divisions::split_short_vectors(function)
                    | unpredictable::mark_choices(function)
                    | masked_stores::bypass(function)
            })
            .unwrap_or(true)
        };
        let changed = shielded(|| extract::erase_sources(module)).unwrap_or(true);
        let changed = module.functions().into_iter().fold(changed, |changed, function| finish(function) | changed);
        let changed = module.functions().into_iter().fold(changed, |changed, function| define(function) | changed);
        shielded(|| profile::runtime::define(module)).unwrap_or(true) | changed
    }
}
