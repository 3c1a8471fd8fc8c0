//! `doctor --host`: the same proof for clang and flang.

use super::{PROVEN, describe, finding, run_patient, stderr_of};
use crate::{
    plugin::{self, Plugin},
    shell, versions,
};
use anyhow::{Context, Result, bail};
use std::{
    ffi::{OsStr, OsString},
    fs,
    process::Command,
};

const C: (&str, &str) = ("patient.c", include_str!("patient.c"));
const FORTRAN: (&str, &str) = ("patient.f90", include_str!("patient.f90"));

pub fn examine(host: &OsStr) -> Result<()> {
    let name = host.display();
    let output = Command::new(host).arg("--version").output().with_context(|| format!("cannot run `{name}`"))?;
    let answer = String::from_utf8_lossy(&output.stdout);
    let banner = answer.lines().next().unwrap_or_default();
    let (is_fortran, llvm) = identify(banner).with_context(|| {
        format!("`{name}` is neither clang nor flang, so it cannot load the plugin; it calls itself `{banner}`")
    })?;
    finding("Compiler", banner);
    let plugin = Plugin::unpack()?;
    describe(&plugin);
    if let Some(ours) = plugin.llvm.and_then(versions::major).filter(|ours| *ours != llvm) {
        bail!(
            "`{name}` uses LLVM {llvm}, but the plugin was built for LLVM {ours}\n\
             help: use a compiler with LLVM {ours}, such as {}-{ours}\n\
             help: as for the plugin, {}",
            if is_fortran { "flang" } else { "clang" },
            versions::advice(llvm)
        );
    }

    let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
    let (file, text) = if is_fortran { FORTRAN } else { C };
    let (source, program) = (folder.path().join(file), folder.path().join("patient"));
    fs::write(&source, text).context("cannot write the test program")?;
    let loading = |flag: &str| OsString::from_iter([flag.as_ref(), plugin.path.as_os_str()]);
    let compile = |flags: &[OsString]| {
        let mut compiler = Command::new(host);
        stderr_of(compiler.env(plugin::OPTIONS, "trace").arg("-O2").args(flags).arg(&source).arg("-o").arg(&program))
    };

    compile(&[]).with_context(|| format!("`{name}` cannot build a program, even without the plugin"))?;
    compile(&[loading("-fpass-plugin=")]).with_context(|| {
        format!("`{name}` cannot load the plugin\nhelp: use a compiler that links libLLVM.so, as Debian's do")
    })?;
    finding("Loaded", &format!("{name} accepts the plugin"));
    run_patient(&program)?;
    finding("Interchanged", PROVEN);

    match compile(&["-flto=thin".into(), "-fuse-ld=lld".into(), "-Xlinker".into(), loading("--load-pass-plugin=")]) {
        Ok(_) => {
            run_patient(&program).context("ThinLTO with lld does not work")?;
            finding("ThinLTO", "so it did when lld loaded the plugin");
        }
        Err(error) => {
            shell::warning(format!("ThinLTO needs the lld of LLVM {llvm}, and linking with it failed:\n{error}"))
        }
    }
    Ok(())
}

/// Whether the compiler is flang, and its major version, from a line such as `Debian clang version 22.1.8 (1)`.
fn identify(banner: &str) -> Option<(bool, u32)> {
    let (name, version) = banner.split_once(" version ")?;
    let is_fortran = name.contains("flang");
    (is_fortran || name.contains("clang")).then_some((is_fortran, versions::major(version)?))
}
