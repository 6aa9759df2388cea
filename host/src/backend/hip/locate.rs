//! Where libamdhip64 is looked for.

use std::error::Error;
use std::path::{Path, PathBuf};

use libloading::Library;

use crate::HipError;

/// Newest first. The name without a version comes only with the development packages.
const SONAMES: [&str; 4] =
    ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"];

/// The file in `HIPRUN_HIP_LIBRARY`; else the first in `ROCM_PATH`, on the loader's own path, or in `/opt/rocm`.
pub(super) fn runtime() -> Result<(Library, PathBuf), HipError> {
    let setting =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(path) = setting("HIPRUN_HIP_LIBRARY") {
        return load(path);
    }
    // A file that is there but does not load is the user's runtime, and broken: another must not hide that.
    let installed = |root: &Path| {
        SONAMES.iter().map(|name| root.join("lib").join(name)).find(|path| path.exists())
    };
    if let Some(path) = setting("ROCM_PATH").and_then(|root| installed(&root)) {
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
    load(installed(Path::new("/opt/rocm")).ok_or(failure)?)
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
