//! Where the two programs come from: from Cargo, or from the command line.

use crate::{
    cargo::{self, Cargo},
    cargo_args::CargoArgs,
    cli,
    program::Program,
    shell::{self, Shell},
    wrapper::Mode,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::{env, fs, path::PathBuf, process::ExitStatus};

/// In a package, `cargo interchange compare` gives free words to the program, as `cargo run` does.
pub fn takes_executables(arguments: &CargoArgs) -> bool {
    cli::has_own_name() || !has_package(arguments)
}

fn has_package(arguments: &CargoArgs) -> bool {
    arguments.has("--manifest-path") || arguments.has("-m") || cargo::is_in_package()
}

pub struct Builds {
    pub plain: Program,
    pub changed: Program,
    pub is_from_cargo: bool,
}

impl Builds {
    /// The status is that of a build that failed.
    pub fn new(executables: &[PathBuf], arguments: &CargoArgs, shell: &Shell) -> Result<Result<Self, ExitStatus>> {
        if !executables.is_empty() || cli::has_own_name() && !has_package(arguments) {
            return Self::given(executables, arguments).map(Ok);
        }
        let cargo = Cargo::prepare(arguments, Mode::Build)?;
        shell.status("Building", "without the plugin");
        let plain = match cargo.plain_program()? {
            Ok(program) => program,
            Err(status) => return Ok(Err(status)),
        };
        shell.status("Building", "with the plugin");
        Ok(cargo.program()?.map(|changed| Self { changed: changed.named_as(&plain), plain, is_from_cargo: true }))
    }

    fn given(executables: &[PathBuf], arguments: &CargoArgs) -> Result<Self> {
        let [plain, changed] = executables else {
            bail!("name two executables: `{} compare [OPTIONS] WITHOUT WITH [-- ARGS]`", cli::name())
        };
        let for_cargo = arguments.for_a_build();
        ensure!(for_cargo.is_empty(), "`{for_cargo}` does not apply to a comparison of two executables");
        let read = |path: &PathBuf| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        if read(plain)? == read(changed)? {
            shell::warning(
                "the two executables are the same; unless their libraries differ, the plugin changed nothing",
            );
        }
        let [plain, changed] =
            [plain, changed].map(|path| Program::at(path, arguments.tail().get(1..).unwrap_or_default()));
        Ok(Self { changed: changed.named_as(&plain), plain, is_from_cargo: false })
    }

    /// The build in which each copy may have a switch, and the folder that its paths are shown from.
    pub fn with_switches(self, arguments: &CargoArgs, shell: &Shell) -> Result<(Program, PathBuf)> {
        if !self.is_from_cargo {
            return Ok((self.changed, env::current_dir()?));
        }
        shell.status("Building", "with a switch on each nest, to find the cause of a difference");
        let cargo = Cargo::prepare(arguments, Mode::FullProfile)?;
        let program = cargo.program()?.map_err(|status| anyhow!("the build ended with {status}"))?;
        Ok((program.named_as(&self.plain), cargo.workspace.root))
    }
}
