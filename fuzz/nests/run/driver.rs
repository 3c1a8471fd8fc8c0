//! The C program that runs kernels.

use super::{Build, Compiler, Variant, compile::WRAPPED};
use crate::nests::{input::Input, model::Nest, model::Target};
use anyhow::{Context, Result, ensure};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../support/driver/", $name)))),*] };
}

/// The files of every driver.
const PARTS: [(&str, &str); 9] =
    sources!["main.c", "calls.c", "gaps.c", "memory.c", "modes.c", "patterns.c", "stack.c", "work.c", "wrappers.c"];
/// The header, and the two ways to find kernels.
const OTHER_FILES: [(&str, &str); 3] = sources!["driver.h", "shared.c", "static.c"];

/// How one build did on one input, beside the reference.
#[derive(Default)]
pub struct Outcome {
    pub reordered: bool,
    /// The most bytes of stack that it took, if they were measured.
    pub stack: u64,
    /// The most of them that it held while it called out.
    pub held: u64,
    /// How many more calls of the allocator it made than the reference.
    pub allocations: u64,
    /// The bytes of machine code that it executed, if they were counted.
    pub work: u64,
    /// The floating-point traps that it raised and the reference did not.
    pub traps: u64,
    /// Zero if it did what the reference did, and otherwise a digest of what it did.
    pub digest: u64,
    pub difference: String,
}

/// The driver's objects for one target, and a program made of them that loads shared libraries.
pub struct Driver {
    folder: TempDir,
    target: Target,
}

impl Driver {
    pub fn build(target: Target) -> Result<Driver> {
        let driver = Driver { folder: tempfile::tempdir()?, target };
        let folder = driver.folder.path();
        for (name, text) in PARTS.iter().chain(&OTHER_FILES) {
            fs::write(folder.join(name), text)?;
        }
        succeed(driver.clang(folder).args(["-c", "static.c"]).args(PARTS.map(|part| part.0)))?;
        if target.emulator().is_none() {
            let mut clang = driver.linker(folder);
            // Kernels divide wide numbers through the last library.
            clang.args(["shared.c", "-rdynamic", "-Wl,--no-as-needed", "-lm", "-lgcc_s"]);
            if target == Target::Host {
                clang.args(["-lmvec", "-l:libstdc++.so.6", "-fopenmp"]);
            }
            succeed(&mut clang)?;
        }
        Ok(driver)
    }

    fn clang(&self, folder: &Path) -> Command {
        let mut clang = Command::new("clang-22");
        clang.current_dir(folder).args(["-O2", "-Wall", "-Werror"]).args(self.target.clang_flags().split_whitespace());
        clang
    }

    /// The start of a command that links a driver in `folder`.
    fn linker(&self, folder: &Path) -> Command {
        let mut clang = self.clang(folder);
        clang.args(["-fuse-ld=lld", "-Wl,--threads=1", "-o", "driver"]).arg(format!("-Wl,{WRAPPED}"));
        clang.args(PARTS.map(|part| self.folder.path().join(part.0).with_extension("o")));
        clang
    }

    /// Links the objects in `folder` into a static driver there. Each kernel gets the name of its build as a prefix.
    fn link_statically(&self, folder: &Path, nests: &[Nest], builds: &[Build]) -> Result<()> {
        let (mut declarations, mut entries) = (String::new(), String::new());
        for build in builds {
            let mut objcopy = Command::new("llvm-objcopy-22");
            for kernel in nests.iter().map(|nest| nest.number) {
                let name = format!("{}_nest{kernel}", build.name());
                objcopy.arg(format!("--redefine-sym=nest{kernel}={name}"));
                declarations += &format!("void {name}(void);\n");
                entries += &format!("\"{name}\", {name},\n");
            }
            succeed(objcopy.current_dir(folder).arg(build.object()))?;
        }
        fs::write(folder.join("list.c"), format!("{declarations}const void *linked_kernels[] = {{\n{entries}0}};\n"))?;
        let mut clang = self.linker(folder);
        clang.arg(self.folder.path().join("static.o")).args(builds.iter().map(|build| build.object()));
        succeed(clang.args(["list.c", "-static", "-lm"]))
    }

    /// Runs the builds in `folder` on each input of a kernel. Returns the outcome of each build for each run, or
    /// none if the reference does not define that run.
    pub fn run(
        &self,
        folder: &Path,
        nests: &[Nest],
        runs: &[(u64, &Input)],
        builds: &[Build],
        compiler: &Compiler,
    ) -> Result<Vec<Vec<Outcome>>> {
        let mut words = Vec::new();
        runs.iter().for_each(|(kernel, input)| input.encode(*kernel, &mut words));
        fs::write(folder.join("inputs"), words.into_iter().map(i64::to_le_bytes).collect::<Vec<_>>().as_flattened())?;
        let builds = [&[Build::Reference], builds].concat();
        let mut program = self.folder.path().join("driver");
        if compiler.links_statically() {
            self.link_statically(folder, nests, &builds)?;
            program = folder.join("driver");
        }
        let mut driver = Command::new(self.target.emulator().map_or(program.as_path(), Path::new));
        driver.current_dir(folder).args(self.target.emulator().map(|_| &program)).arg("inputs");
        driver.args([compiler.measures_stack(), compiler.sets_errno()].map(|flag| flag.to_string()));
        let output =
            driver.args(builds.iter().map(|build| build.name())).output().context("cannot start the driver")?;
        let lines = String::from_utf8_lossy(&output.stdout);
        let complete = output.status.success() && lines.lines().count() == runs.len();
        ensure!(complete, "the driver failed ({}): {}", output.status, String::from_utf8_lossy(&output.stderr));
        let outcomes = |line: &str| {
            line.split('\t').filter(|field| *field != "undefined").map(outcome).collect::<Result<Vec<_>>>()
        };
        let outcomes: Vec<Vec<Outcome>> = lines.lines().map(outcomes).collect::<Result<_>>()?;
        let is_counted = outcomes.iter().flatten().all(|outcome| outcome.work > 0);
        ensure!(is_counted || compiler.settings.variant != Variant::Counted, "a build did not count its work");
        Ok(outcomes)
    }
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(output.status.success(), "cannot build the driver: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn outcome(field: &str) -> Result<Outcome> {
    let mut parts = field.splitn(8, ' ');
    let mut number =
        || parts.next().and_then(|part| part.parse::<u64>().ok()).context("the driver wrote a broken line");
    Ok(Outcome {
        reordered: number()? > 0,
        stack: number()?,
        held: number()?,
        allocations: number()?,
        work: number()?,
        traps: number()?,
        digest: number()?,
        difference: parts.collect(),
    })
}
