//! A code object's `amdhsa.printf` entries.

use rustc_hash::FxHashMap;

use crate::format::{self, Format, Storage};
use crate::limits::MAX_PACKET;

/// Clang's entry for a module whose first printf has a run-time format. No packet names it.
const PLACEHOLDER_HASH: u64 = 0xffff_ffff;

/// How the packets in a printf buffer are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// A control word, then a hash or the format itself. From `-mprintf-kind=buffered` and from `hiprun-device`.
    #[default]
    Hip,
    /// A format id, and argument sizes in the table.
    OpenCl,
}

/// The formats of one code object, each compiled once.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) entries: Vec<Box<[u8]>>,
    pub(crate) formats: Vec<Format>,
    /// How many entries name each of `formats` by hash; 0 for OpenCL's.
    pub(crate) call_sites: Vec<usize>,
    by_hash: FxHashMap<u64, usize>,
    /// `None` where modules that were linked together gave one id to different formats.
    by_id: FxHashMap<u32, Option<usize>>,
    hip: bool,
    pub(crate) has_run_time_formats: bool,
    /// Whether some format has a pointer for a `%s`, or an argument that may move the later ones.
    pub(crate) needs_witness: bool,
}

impl Table {
    /// Reads the strings of the `amdhsa.printf` list in a code object's metadata.
    ///
    /// An entry that cannot be read is left out, so that a packet which names it is reported as a
    /// [`Problem`](crate::Problem).
    pub fn parse(entries: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut table = Self::default();
        for entry in entries {
            table.add(entry.as_ref());
            table.entries.push(entry.as_ref().into());
        }
        table.needs_witness = table
            .formats
            .iter()
            .any(|format| format.layout.string_pointers || format.layout.shifts > 0);
        table
    }

    /// The formats, in the order of their entries. HIP's entries for one format count once.
    pub fn formats(&self) -> impl ExactSizeIterator<Item = &Format> {
        self.formats.iter()
    }

    #[inline]
    pub(crate) fn by_hash(&self, hash: u64) -> Option<&Format> {
        self.by_hash.get(&hash).map(|&index| &self.formats[index])
    }

    pub(crate) fn by_id(&self, id: u32) -> Option<&Format> {
        Some(&self.formats[(*self.by_id.get(&id)?)?])
    }

    fn add(&mut self, entry: &[u8]) -> Option<()> {
        if let Some(rest) = entry.strip_prefix(b"0:0:") {
            let (hash, text) = split_hash(rest)?;
            self.add_hashed(hash, text);
            return Some(());
        }
        // LLVM escapes the format's colons, so the last one ends the numbers.
        let colon = memchr::memrchr(b':', entry)?;
        let text = unescape(&entry[colon + 1..]);
        let numbers =
            str::from_utf8(&entry[..colon]).ok()?.split(':').map(|number| number.parse().ok());
        let numbers: Vec<u32> = numbers.collect::<Option<_>>()?;
        let [id @ 1..=u32::MAX, passed, ref sizes @ ..] = numbers[..] else {
            return None;
        };
        // A Rust kernel's formats reach the table through LLVM's OpenCL pass.
        match split_hash(&text) {
            Some((hash, text)) if passed == 0 && hash == format::hash(text) => {
                self.add_hashed(hash, text)
            }
            _ => self.add_opencl(id, passed as usize, sizes, &text),
        }
        Some(())
    }

    fn add_hashed(&mut self, hash: u64, text: &[u8]) {
        self.hip = true;
        if hash == PLACEHOLDER_HASH {
            self.has_run_time_formats = true;
            return;
        }
        let index = *self.by_hash.entry(hash).or_insert_with(|| {
            self.formats.push(Format::compile(text, Storage::Hashed));
            self.call_sites.push(0);
            self.formats.len() - 1
        });
        self.call_sites[index] += 1;
    }

    fn add_opencl(&mut self, id: u32, passed: usize, sizes: &[u32], text: &[u8]) {
        if sizes.iter().map(|&size| u64::from(size)).sum::<u64>() > MAX_PACKET as u64 {
            return;
        }
        let sizes: Vec<usize> = sizes.iter().map(|&size| size as usize).collect();
        let index = self.formats.len();
        let known = self.by_id.entry(id).or_insert(Some(index));
        if let Some(other) = known.and_then(|other| self.formats.get(other)) {
            if other.text() == text
                && other.layout.slots.iter().map(|slot| slot.size).eq(sizes.iter().copied())
            {
                return;
            }
            *known = None;
        }
        self.formats.push(Format::compile(text, Storage::OpenCl { passed, sizes: &sizes }));
        self.call_sites.push(0);
    }
}

/// What only hiprun itself needs of a [`Table`].
pub trait TableExt {
    /// The layout of this code object's packets.
    fn dialect(&self) -> Dialect;

    /// Whether some packet can be read with certainty only if the host knows which bytes were written.
    fn needs_write_tracking(&self) -> bool;
}

impl TableExt for Table {
    #[inline]
    fn dialect(&self) -> Dialect {
        if self.hip || self.by_id.is_empty() { Dialect::Hip } else { Dialect::OpenCl }
    }

    fn needs_write_tracking(&self) -> bool {
        // A short pointer matters only if another argument follows it.
        self.formats().any(|format| {
            format.layout.slots.iter().rev().skip(1).any(|slot| slot.short != 0)
                && format.layout.shifts > 0
        })
    }
}

/// Splits `<hex>,<format>`.
fn split_hash(entry: &[u8]) -> Option<(u64, &[u8])> {
    let comma = memchr::memchr(b',', entry)?;
    let hash = u64::from_str_radix(str::from_utf8(&entry[..comma]).ok()?, 16).ok()?;
    Some((hash, &entry[comma + 1..]))
}

/// What LLVM's OpenCL pass writes after a backslash, and the byte it stands for. A backslash is not escaped.
pub(crate) const ESCAPES: [(&[u8], u8); 7] = [
    (b"a", 0x07),
    (b"b", 0x08),
    (b"f", 0x0c),
    (b"n", b'\n'),
    (b"r", b'\r'),
    (b"v", 0x0b),
    (b"72", b':'),
];

fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while let Some((&first, after)) = rest.split_first() {
        let escape =
            ESCAPES.iter().find(|(spelling, _)| first == b'\\' && after.starts_with(spelling));
        let (spelling, byte) = escape.copied().unwrap_or((b"", first));
        text.push(byte);
        rest = &after[spelling.len()..];
    }
    text
}
