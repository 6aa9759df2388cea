//! An input file: mapped if it is large, and otherwise read as a stream.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::path::Path;

use hiprun_decoder::Input;
use memmap2::Mmap;

/// Below this size, mapping costs more than the copy that it saves.
const LARGE: u64 = 1 << 20;
/// Pages that were read are given back in steps of this size, so that they do not count as resident.
const RELEASE_STEP: usize = 4 << 20;
/// A thread that lags may touch pages again after their release, so each step reaches back this far.
const RELEASE_REACH: usize = 32 << 20;

pub enum Source {
    Stdin,
    File(File),
    Mapped { map: Mmap, released: Cell<usize> },
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        if is_stdin(path) {
            return Ok(Self::Stdin);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() || metadata.len() < LARGE {
            return Ok(Self::File(file));
        }
        // SAFETY: the file must not change while it is mapped. hiprun replaces a dump by renaming, never in place.
        let map = unsafe { Mmap::map(&file) };
        Ok(map.map_or(Self::File(file), |map| Self::Mapped { map, released: Cell::new(0) }))
    }

    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Stdin => Input::stream(io::stdin()),
            Self::File(file) => Input::stream(file),
            Self::Mapped { map, .. } => Input::bytes(map),
        }
    }

    pub fn length(&self) -> Option<u64> {
        match self {
            Self::Mapped { map, .. } => Some(map.len() as u64),
            _ => None,
        }
    }

    pub fn release_before(&self, position: u64) {
        let Self::Mapped { map, released } = self else {
            return;
        };
        let end = (position as usize / RELEASE_STEP).saturating_sub(1) * RELEASE_STEP;
        if end > released.get() {
            let start = released.replace(end).saturating_sub(RELEASE_REACH);
            // SAFETY: the map is a shared, read-only view of a file, so a released page comes back as it was.
            unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, end - start)
            }
            .ok();
        }
    }
}
