//! The archive and the Debian package, used where there is no Rust.

use crate::project::{Printed, Project, Run, repository};
use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

/// The archive and the Debian package.
static PACKAGES: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    let mut script = Command::new(repository().join("scripts/package"));
    script
        .args(["--command", env!("CARGO_BIN_EXE_cargo-interchange")])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("dist"));
    script.succeeds().stdout.lines().map(PathBuf::from).collect::<Vec<_>>().try_into().unwrap()
});

/// A copy of `examples`, with a package installed in `prefix`.
pub struct Installed(Project);

impl Installed {
    pub fn from_archive() -> Self {
        Self::by(r#"mkdir prefix && tar -xzf "$0" -C prefix --strip-components=1"#, &PACKAGES[0])
    }

    /// The folder is an empty system, so the package's dependencies are not in it.
    fn from_debian_package() -> Self {
        let install = r#"mkdir -p root/var/lib/dpkg && ln -s root/usr prefix &&
            PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --log=dpkg.log --force-not-root,depends --install "$0""#;
        Self::by(install, &PACKAGES[1])
    }

    fn by(script: &str, package: &Path) -> Self {
        // pkgconf garbles what is not ASCII.
        let project = Project::named("two words ");
        project.copy("examples", ".");
        project.command("sh").args(["-c", script]).arg(package).succeeds();
        // These hide any that the system has.
        fs::create_dir(project.path("no-rust")).unwrap();
        for name in ["no-rust/cargo", "no-rust/rustc"] {
            project.script(name, "exit 127");
        }
        Self(project)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.0.command(program);
        let path = format!("{}:{}:/usr/bin:/bin", self.path("no-rust").display(), self.path("prefix/bin").display());
        command.env("PATH", path).env("PKG_CONFIG_PATH", self.path("prefix/lib/pkgconfig"));
        command.env("CCACHE_DIR", self.path("ccache")).env_remove("CARGO");
        command
    }

    fn shell(&self, options: &str, script: &str) -> Printed {
        self.command("bash").args(["-euc", script]).env("LOOP_INTERCHANGE", options).succeeds()
    }
}

impl Deref for Installed {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

const CMAKE: &str = "cmake -S c -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Release";

#[test]
fn the_debian_package_serves_cmake_and_meson() {
    let installed = Installed::from_debian_package();
    let fortran = "cmake -G Ninja -S fortran -B build -DCMAKE_Fortran_COMPILER=flang-22 -DCMAKE_BUILD_TYPE=Release";
    let printed = installed.shell("trace", &format!("{fortran}; cmake --build build; build/scale"));
    printed.says(": reordered").never_says("warning");
    let thin = format!("{fortran} -DCMAKE_Fortran_FLAGS=-flto=thin -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld");
    installed.shell("trace", &format!("{thin}; cmake --build build; build/scale")).says(": reordered");
    for (folder, flags) in [("plain", ""), ("full", "-Db_lto=true"), ("thin", "-Db_lto=true -Db_lto_mode=thin")] {
        let meson = format!("CC=clang-22 CC_LD=lld meson setup c {folder} {flags}; ninja -C {folder}; {folder}/scale");
        installed.shell("trace", &meson).says(": reordered").never_says("warning");
    }
    let mut fields = installed.command("dpkg-deb");
    fields.arg("--field").arg(&PACKAGES[1]).succeeds().says("Depends: libc6 (>= ").says("lld-22").never_says("@V");
}

#[test]
fn the_command_has_its_own_name_and_uses_the_installed_plugin() {
    let installed = Installed::from_archive();
    let help = installed.shell("", "loop-interchange --help; loop-interchange compare --help");
    help.says("Usage: loop-interchange <COMMAND>").says("loop-interchange compare [OPTIONS] <WITHOUT> <WITH>");
    let path = installed.shell("", "loop-interchange path").stdout;
    assert!(Path::new(&path).starts_with(installed.path("prefix/lib")) && !installed.path("cache").exists(), "{path}");
    installed.command("loop-interchange").arg("doctor").fails().says("`--host COMPILER`");
    installed.command("loop-interchange").arg("compare").fails().says("WITHOUT WITH");
}

#[test]
fn a_library_brings_the_plugin_to_the_link_under_thin_lto() {
    let installed = Installed::from_archive();
    let project = "cmake_minimum_required(VERSION 3.19)
        project(scale C)
        find_package(LoopInterchange 0.1 REQUIRED)
        add_library(maths STATIC scale.c)
        loop_interchange_enable(maths)
        set_property(TARGET maths PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
        add_executable(scale main.c)
        target_link_libraries(scale maths)";
    installed.write("c/CMakeLists.txt", project);
    installed.shell("trace", &format!("{CMAKE} -G Ninja; ninja -C build; build/scale")).says(": reordered");
}

#[test]
fn cmake_warns_of_a_build_that_the_plugin_cannot_change() {
    let installed = Installed::from_archive();
    let gcc = installed.shell("", "cmake -S c -B gcc -DCMAKE_C_COMPILER=gcc; cmake --build gcc; gcc/scale");
    gcc.says("The C sources of `scale` are built without loop-interchange").says("total 719994");
    let unoptimised = installed.shell("", "cmake -S c -B none -DCMAKE_C_COMPILER=clang-22; cmake --build none");
    unoptimised.says("this file is not optimised").says("CMAKE_BUILD_TYPE");
}

/// Builds with and without `trace` in turn, and checks that the last two builds came from `count`'s cache.
fn follows_the_options(installed: &Installed, build: &str, count: impl Fn() -> usize) {
    let round = || {
        installed.shell("", build).says("total 719994").never_says("reordered");
        installed.shell("trace", build).says("total 719994").says(": reordered");
        count()
    };
    let entries = round();
    assert!(entries > 0 && round() == entries);
}

fn ccache_misses(installed: &Installed) -> usize {
    let statistics = installed.shell("", "ccache --print-stats").stdout;
    statistics.lines().find_map(|line| line.strip_prefix("cache_miss\t")).unwrap().parse().unwrap()
}

#[test]
fn ccache_notices_the_options_under_cmake() {
    let installed = Installed::from_archive();
    installed.shell("", &format!("{CMAKE} -DCMAKE_C_COMPILER_LAUNCHER=ccache"));
    let misses = || ccache_misses(&installed);
    follows_the_options(&installed, "cmake --build build --clean-first; build/scale", misses);
    assert_eq!(misses(), 4);
}

#[test]
fn ccache_notices_the_options_under_meson() {
    let installed = Installed::from_archive();
    installed.shell("", "CC='loop-interchange launch ccache clang-22' meson setup c build -Dwerror=true");
    let misses = || ccache_misses(&installed);
    follows_the_options(&installed, "ninja -C build clean; ninja -C build; build/scale", misses);
}

#[test]
fn caches_notice_the_options_in_the_flags_from_pkg_config() {
    let installed = Installed::from_archive();
    let build = |options: &str, lto: &str| {
        let flags = |kind| format!("$(pkg-config --define-variable=options='{options}' --{kind} loop-interchange)");
        let (compile, link) = (flags("cflags"), flags("libs"));
        format!(
            r#"eval "ccache clang-22 -O2 {lto} {compile} -c c/scale.c"
            eval "clang-22 -O2 {lto} c/main.c scale.o {link} -Wl,--thinlto-cache-dir=lto"; ./a.out"#
        )
    };
    for lto in ["", "-flto=thin"] {
        for _ in 0..2 {
            installed.shell("", &build("", lto)).says("total 719994").never_says(": reordered");
            installed.shell("", &build("no-jam;trace", lto)).says("total 719994").says(": reordered");
        }
    }
    assert_eq!(ccache_misses(&installed), 4);
    installed.shell("trace", &build("no-jam", "")).says("ignores LOOP_INTERCHANGE").never_says("scale.c:2: reordered");
}

#[test]
fn the_cache_of_thin_lto_notices_the_options_and_the_plugin() {
    let installed = Installed::from_archive();
    let cache = "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON -DCMAKE_EXE_LINKER_FLAGS=-Wl,--thinlto-cache-dir=lto";
    installed.shell("", &format!("CFLAGS=-fuse-ld=lld {CMAKE} {cache}"));
    let entries = || fs::read_dir(installed.path("build/lto")).unwrap().count();
    let build = "cmake --build build --clean-first; build/scale";
    follows_the_options(&installed, build, entries);

    let before = entries();
    let other = "cp prefix/lib/loop-interchange/*.so other.so; echo >>other.so";
    installed.shell("", &format!("{other}; export LOOP_INTERCHANGE_PLUGIN=$PWD/other.so; {build}"));
    assert!(entries() > before);
}
