//! Compiled source, kept under a hash of all that went into it.
//!
//! The key covers the preprocessed text, the compiler's whole command line as its driver expands it, the
//! contents of the source and of each header, and the size and time of every other file that the command line
//! names, such as the compiler and the device libraries. Source that has the assembler read a file is never kept.
//! A cache that cannot be read or written only costs time.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use md5::{Digest, Md5};

/// The least recently used entries go when there are more bytes than this.
const MAX_BYTES: u64 = 256 << 20;
const EXTENSION: &str = "compiled";

/// What a compilation gave.
pub struct Compiled {
    pub elf: Vec<u8>,
    pub messages: Vec<u8>,
}

/// Where one compilation's result is, or would be.
pub struct Slot(PathBuf);

impl Slot {
    /// `preprocessed` and `log` are the stdout and stderr of `clang -E -dD -H -v`, with no temporary name in them.
    pub fn new(source: &Path, flags: &[&OsStr], preprocessed: &str, log: &[u8]) -> Option<Self> {
        if preprocessed.contains(".incbin") || preprocessed.contains(".include ") {
            return None;
        }
        let mut hasher = Md5::new();
        let mut add = |part: &[u8]| {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        };
        add(preprocessed.as_bytes());
        add(log);
        flags.iter().for_each(|flag| add(flag.as_bytes()));
        // Line tables hold columns, which the preprocessed text does not keep.
        add(&fs::read(source).ok()?);
        for line in log.split(|&byte| byte == b'\n') {
            let dots = line.iter().take_while(|&&byte| byte == b'.').count();
            if dots > 0 && line.get(dots) == Some(&b' ') {
                add(&fs::read(OsStr::from_bytes(&line[dots + 1..])).unwrap_or_default());
            }
        }
        let words =
            log.split(|byte| b"\n \"".contains(byte)).chain(log.split(|&byte| byte == b'"'));
        let in_flags =
            flags.iter().flat_map(|flag| flag.as_bytes().split(|byte| b"=,@".contains(byte)));
        for word in words.chain(in_flags) {
            let file = fs::metadata(OsStr::from_bytes(word)).ok().filter(fs::Metadata::is_file);
            // Compilers, bitcode and scripts; the text files are counted above, and touching one changes nothing.
            if let Some(file) =
                file.filter(|_| word != source.as_os_str().as_bytes() && !word.ends_with(b".h"))
            {
                add(format!("{} {:?}", file.len(), file.modified().ok()).as_bytes());
            }
        }
        let name = format!("{:032x}.{EXTENSION}", u128::from_be_bytes(hasher.finalize().into()));
        Some(Self(folder()?.join(name)))
    }

    /// An entry is the MD5 of the rest, the length of the messages, the messages and the object.
    pub fn read(&self) -> Option<Compiled> {
        let entry = fs::read(&self.0).ok()?;
        let (sum, rest) = entry.split_first_chunk::<16>()?;
        let (length, both) = rest.split_first_chunk().filter(|_| Md5::digest(rest)[..] == *sum)?;
        let (messages, elf) = both.split_at_checked(usize::from_le_bytes(*length))?;
        let _ = fs::File::open(&self.0).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Compiled { elf: elf.to_vec(), messages: messages.to_vec() })
    }

    pub fn write(&self, compiled: &Compiled) -> io::Result<()> {
        let folder = self.0.parent().expect("a slot is in the cache's folder");
        fs::create_dir_all(folder)?;
        let rest = [&compiled.messages.len().to_le_bytes()[..], &compiled.messages, &compiled.elf]
            .concat();
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&Md5::digest(&rest))?;
        draft.write_all(&rest)?;
        draft.persist(&self.0)?;
        trim(folder)
    }
}

/// A file name that only these bytes have.
pub fn name_of(contents: &[u8]) -> String {
    format!("{:032x}", u128::from_be_bytes(Md5::digest(contents).into()))
}

fn folder() -> Option<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    match set("HIPRUN_CACHE") {
        Some(chosen) => (!chosen.as_os_str().eq_ignore_ascii_case("off")).then_some(chosen),
        None => Some(
            set("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?.join("hiprun"),
        ),
    }
}

fn trim(folder: &Path) -> io::Result<()> {
    let mut entries = Vec::new();
    for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == EXTENSION) {
            let file = path.metadata()?;
            entries.push((file.modified()?, file.len(), path));
        }
    }
    entries.sort();
    let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
    for (_, bytes, path) in entries {
        if total <= MAX_BYTES {
            break;
        }
        fs::remove_file(path)?;
        total -= bytes;
    }
    Ok(())
}
