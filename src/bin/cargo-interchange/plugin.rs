//! The plugin that travels inside this executable.

use anyhow::{Context, Result, ensure};
use std::{
    borrow::Cow,
    env,
    ffi::{OsStr, OsString},
    fs::{self, DirBuilder, Permissions},
    hash::{DefaultHasher, Hasher},
    io::{self, Write},
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::NamedTempFile;

static EMBEDDED: &[u8] = include_bytes!(env!("LOOP_INTERCHANGE_EMBEDDED"));
const EMBEDDED_LLVM: &str = env!("LOOP_INTERCHANGE_LLVM_MAJOR");

/// The start of the library's file name.
pub const NAME: &str = "libloop_interchange";
/// The variable from which the plugin reads its options.
pub const OPTIONS: &str = "LOOP_INTERCHANGE";
/// The variable that names a library to use in place of the embedded one.
const REPLACEMENT: &str = "LOOP_INTERCHANGE_PLUGIN";
const PRIVATE: u32 = 0o700;

pub struct Plugin {
    /// Named after the contents, so that whatever watches a command line notices a new plugin.
    pub path: PathBuf,
    /// The major version of LLVM that it was built for. A replacement checks that itself when it is loaded.
    pub llvm: Option<&'static str>,
}

impl Plugin {
    /// Writes the plugin to the user's cache, unless it is there already or a package has installed it.
    pub fn unpack() -> Result<Self> {
        let (bytes, llvm) = match env::var_os(REPLACEMENT).filter(|path| !path.is_empty()) {
            Some(path) => {
                let context = || format!("cannot read {}, which {REPLACEMENT} names", path.display());
                (Cow::Owned(fs::read(&path).with_context(context)?), None)
            }
            None => (Cow::Borrowed(EMBEDDED), Some(EMBEDDED_LLVM)),
        };
        ensure!(!bytes.is_empty(), "the plugin is an empty file");
        let name = format!("{NAME}-{}.so", digest(&bytes));
        if let Some(path) = installed(&name) {
            return Ok(Self { path, llvm });
        }
        let cache = cache_folder()?;
        let path = cache.join(name);
        if !fs::read(&path).is_ok_and(|found| found == *bytes) {
            write_whole(&cache, &path, &bytes).with_context(|| cannot_write(&cache))?;
        }
        Ok(Self { path, llvm })
    }
}

/// `scripts/package` puts the executable in `bin`, and the plugin in `lib/loop-interchange`.
fn installed(name: &str) -> Option<PathBuf> {
    let path = env::current_exe().ok()?.parent()?.parent()?.join("lib/loop-interchange").join(name);
    path.is_file().then_some(path)
}

/// An option of LLVM that makes a cache keep builds with different values apart.
///
/// Caches look at arguments, and know nothing of the plugin's variables. The option does nothing while LLVM is not
/// asked to print functions.
pub fn cache_key(value: &OsStr) -> String {
    format!("--filter-print-funcs=key-{}", digest(value.as_bytes()))
}

/// Adds what makes the rustc of `command` load the library at `path`.
pub fn load_into(command: &mut Command, path: &Path) -> Result<()> {
    // rustc splits the value at spaces and LLVM at commas, so such a folder goes on the loader's search path.
    let splits = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',' || !byte.is_ascii();
    let mut flag = OsString::from("-Zllvm-plugins=");
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if folder.as_os_str().as_bytes().iter().any(splits) => {
            let others = env::var_os("LD_LIBRARY_PATH").filter(|others| !others.is_empty());
            let folders = others.iter().flat_map(env::split_paths).chain([folder.to_owned()]);
            let context =
                || format!("rustc cannot load from {}; set XDG_CACHE_HOME to a plainer name", folder.display());
            command.env("LD_LIBRARY_PATH", env::join_paths(folders).with_context(context)?);
            flag.push(name);
        }
        _ => flag.push(path),
    }
    command.arg(flag);
    Ok(())
}

/// A short name for `bytes`, for caches that only this build of the command has to agree on.
pub fn digest(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

/// Compilers run what lies in this folder, so only its owner may enter it.
pub fn cache_folder() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = named.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.context("there is no home folder to keep the plugin in; set XDG_CACHE_HOME")?;
    let folder = cache.join("loop-interchange");
    DirBuilder::new().recursive(true).mode(PRIVATE).create(&folder).with_context(|| cannot_write(&folder))?;
    // A cache that is mounted read-only keeps its mode, and still serves.
    _ = fs::set_permissions(&folder, Permissions::from_mode(PRIVATE));
    Ok(folder)
}

fn cannot_write(cache: &Path) -> String {
    format!("cannot write the plugin to {}; set XDG_CACHE_HOME to a writable folder", cache.display())
}

/// A compiler that starts meanwhile must never see half a library.
fn write_whole(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(Permissions::from_mode(0o755))?;
    file.persist(path)?;
    Ok(())
}
