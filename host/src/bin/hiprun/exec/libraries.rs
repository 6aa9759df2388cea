//! Getting the runtime loaded in place of AMD's library.
//!
//! A folder of links with HIP's names goes first on `LD_LIBRARY_PATH`, for programs that look for
//! the file. The loader's auditor redirects all that gets past that: a DT_RPATH, a full path, or a
//! renamed copy.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, ensure};
use hiprun::internal::session::LIBRARY_NAMES;

const RUNTIME: &str = "libhiprun-runtime";
/// With any auditor, glibc lays out static thread-local storage before it has seen the program's
/// libraries, and they must fit in what is spare. ThreadSanitizer needs the most, 786 kB, but each
/// thread pays for this from its stack.
const SPARE_TLS: &str = "glibc.rtld.optional_static_tls=65536";

/// The runtime, which is installed beside this command.
fn runtime() -> anyhow::Result<PathBuf> {
    let path =
        env::current_exe().context("cannot find this command's own file")?.with_file_name(RUNTIME);
    ensure!(
        path.is_file(),
        "{} is missing\n`cargo install` puts it beside `hiprun`, and the two must be copied together; \
         in a checkout, `cargo build` makes it",
        path.display()
    );
    Ok(path)
}

/// The folder of links. It has the same name in every run, since programs such as Triton keep the
/// library's path in their own caches.
pub fn lasting_folder() -> anyhow::Result<PathBuf> {
    let runtime = runtime()?;
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = cache
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder")?;
    let mut hasher = DefaultHasher::new();
    runtime.hash(&mut hasher);
    link_all(&runtime, cache.join(format!("hiprun/lib/{:016x}", hasher.finish())))
}

/// The lasting folder, or where none can be made, one in `scratch`.
pub fn folder(scratch: &Path) -> anyhow::Result<PathBuf> {
    lasting_folder().or_else(|_| link_all(&runtime()?, scratch.join("lib")))
}

fn link_all(runtime: &Path, folder: PathBuf) -> anyhow::Result<PathBuf> {
    let is_listable = !folder.as_os_str().as_bytes().iter().any(|byte| b":;$".contains(byte));
    ensure!(
        is_listable,
        "the loader cannot search {}, whose name has a `:`, `;` or `$`",
        folder.display()
    );
    let link = |name: &str| match std::os::unix::fs::symlink(runtime, folder.join(name)) {
        Err(error)
            if error.kind() == io::ErrorKind::AlreadyExists
                && fs::read_link(folder.join(name))? == runtime =>
        {
            Ok(())
        }
        result => result,
    };
    let made =
        fs::create_dir_all(&folder).and_then(|()| LIBRARY_NAMES.into_iter().try_for_each(link));
    made.with_context(|| format!("cannot make links in {}", folder.display()))?;
    Ok(folder)
}

/// For a GPU, the search is left to find AMD's library, so that the auditor learns which the program wants.
pub fn redirect(command: &mut Command, folder: &Path, audit: bool, is_on_gpu: bool) {
    if !(audit && is_on_gpu) {
        prepend(command, "LD_LIBRARY_PATH", folder.as_os_str());
    }
    if audit {
        prepend(command, "LD_AUDIT", folder.join(LIBRARY_NAMES[0]).as_os_str());
        // The last setting counts, so the user's own wins.
        prepend(command, "GLIBC_TUNABLES", SPARE_TLS.as_ref());
    }
}

fn prepend(command: &mut Command, name: &str, item: &OsStr) {
    let mut list = OsString::from(item);
    let old = env::var_os(name).unwrap_or_default();
    for other in env::split_paths(&old).filter(|other| !old.is_empty() && other != item) {
        list.push(":");
        list.push(other);
    }
    command.env(name, list);
}
