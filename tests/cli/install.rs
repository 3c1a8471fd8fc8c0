//! Each way to install leaves a command that works when the sources and the build folder are gone.

use crate::project::{Project, Run};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

/// The installs share a build folder, and take turns, so that dependencies are compiled once.
static BUILD_FOLDER: Mutex<()> = Mutex::new(());

fn installs(source: impl FnOnce(&Project, &mut Command)) {
    let place = Project::empty();
    place.copy(".", "checkout");
    let _turn = BUILD_FOLDER.lock();
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");

    // Optimising would triple the time and change nothing about how the plugin travels.
    let mut install = place.cargo("install --debug --locked --root root --config profile.dev.debug=false");
    source(&place, install.env("CARGO_TARGET_DIR", &build));
    install.succeeds();

    fs::remove_dir_all(place.path("checkout")).unwrap();
    let _hidden = Hidden::new(build);
    let app = Project::app().using(place.path("root/bin/cargo-interchange"));
    app.interchange("doctor").succeeds().says("ran in its new order");
    app.traced("run --release").succeeds().ran_reordered();
}

/// A folder that has another name for a while.
struct Hidden(PathBuf);

impl Hidden {
    fn new(folder: PathBuf) -> Self {
        // An interrupted run leaves it behind.
        _ = fs::remove_dir_all(folder.with_extension("hidden"));
        fs::rename(&folder, folder.with_extension("hidden")).unwrap();
        Self(folder)
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        _ = fs::rename(self.0.with_extension("hidden"), &self.0);
    }
}

#[test]
fn from_git() {
    installs(|place, install| {
        let commit = "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm test";
        place.command("sh").args(["-c", commit]).current_dir(place.path("checkout")).succeeds();
        install.arg("--git").arg(format!("file://{}", place.path("checkout").display()));
    });
}

/// That is also an install from a path.
#[test]
fn from_the_packaged_crate() {
    installs(|place, install| {
        let name = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));
        place.cargo("package --no-verify --manifest-path checkout/Cargo.toml --target-dir packed").succeeds();
        fs::remove_dir_all(place.path("checkout")).unwrap();
        place.command("tar").args(["-xzf", &format!("packed/package/{name}.crate")]).succeeds();
        fs::rename(place.path(name), place.path("checkout")).unwrap();
        install.args(["--path", "checkout"]);
    });
}
