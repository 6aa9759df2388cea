//! Where libamdhip64 is looked for.

use std::error::Error;
use std::path::{Path, PathBuf};

use libloading::Library;
use libloading::os::unix;

use crate::HipError;

/// Newest first. The name without a version comes only with the development packages.
const SONAMES: [&str; 4] =
    ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"];

/// The file in `HIPRUN_HIP_LIBRARY`; else the copy that the process has loaded; else the first in `ROCM_PATH`, in
/// `LD_LIBRARY_PATH`, on the loader's own path, or in `/opt/rocm`.
pub(super) fn runtime() -> Result<(Library, PathBuf), HipError> {
    if let Some(path) = named_file() {
        return load(path);
    }
    if let Some(found) = SONAMES.into_iter().find_map(already_loaded) {
        return Ok(found);
    }
    // A file that is there but does not load is the user's runtime, and broken: another must not hide that.
    if let Some(path) = in_users_folders() {
        return load(path);
    }
    let mut failure = HipError::NoLibrary;
    for name in SONAMES {
        match open(Path::new(name)) {
            Ok(library) => return Ok((library, name.into())),
            // The loader's message starts with the bare name only if it found no such file.
            Err(reason) if reason.starts_with(name) => {}
            Err(reason) => failure = HipError::BadLibrary { path: name.into(), reason },
        }
    }
    load(in_usual_folder().ok_or(failure)?)
}

fn setting(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The file that the user insists on.
pub fn named_file() -> Option<PathBuf> {
    setting("HIPRUN_HIP_LIBRARY")
}

pub(super) fn in_users_folders() -> Option<PathBuf> {
    setting("ROCM_PATH").and_then(|root| installed(&root)).or_else(|| {
        // The loader would look for the newest soname in every folder before it looked for an older one in the first.
        let listed = setting("LD_LIBRARY_PATH").unwrap_or_default();
        let mut folders = std::env::split_paths(&listed).filter(|folder| folder.is_absolute());
        folders.find_map(|folder| newest_in(&folder))
    })
}

pub(super) fn in_usual_folder() -> Option<PathBuf> {
    installed(Path::new("/opt/rocm"))
}

fn installed(root: &Path) -> Option<PathBuf> {
    ["lib", "lib64"].into_iter().find_map(|folder| newest_in(&root.join(folder)))
}

fn newest_in(folder: &Path) -> Option<PathBuf> {
    SONAMES.iter().map(|name| folder.join(name)).find(|path| path.exists())
}

/// Two runtimes in one process would not know each other's memory.
fn already_loaded(name: &str) -> Option<(Library, PathBuf)> {
    // SAFETY: with this flag nothing is loaded, and so no initialiser runs.
    let library = unsafe { unix::Library::open(Some(name), libc::RTLD_NOLOAD | libc::RTLD_LAZY) };
    Some((library.ok()?.into(), name.into()))
}

fn load(path: PathBuf) -> Result<(Library, PathBuf), HipError> {
    match open(&path) {
        Ok(library) => Ok((library, path)),
        Err(reason) => {
            let own_name = format!("{}: ", path.display());
            let reason = reason.strip_prefix(&own_name).unwrap_or(&reason).to_owned();
            Err(HipError::BadLibrary { path, reason })
        }
    }
}

/// The error is the loader's own message.
fn open(path: &Path) -> Result<Library, String> {
    // SAFETY: the file is the HIP runtime that the user installed or named; its initialisers ask nothing of us.
    unsafe { Library::new(path) }.map_err(|error| error.source().unwrap_or(&error).to_string())
}
