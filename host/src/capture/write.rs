//! Writing a capture, a piece of memory at a time.
//!
//! Pages count from the start of their area. Before the launch, those that are not zero are written,
//! and a 64-bit hash of each is kept. After it, those whose hash has changed are written.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};

use hiprun_decoder::internal::block_header;

use super::block::{self, PIECE_BYTES, Piece, Tag};
use super::fields::{Area, AreaKind, Ended, Ending};
use super::subject::Subject;

const PAGE_BYTES: usize = 4096;
static ZERO_PAGE: [u8; PAGE_BYTES] = [0; PAGE_BYTES];

/// Fills a buffer from an offset in an area.
pub type ReadMemory<'a> = &'a mut dyn FnMut(&Area, u64, &mut [u8]) -> io::Result<()>;

/// A capture whose launch has yet to end. Each call must be given the same file.
pub struct Recording {
    subject: Subject,
    sums: Sums,
    /// The address and hash of each page that was not zero, in order.
    hashes: Vec<(u64, u64)>,
}

impl Recording {
    pub fn begin(subject: Subject, read: ReadMemory<'_>, out: &mut dyn Write) -> io::Result<Self> {
        let mut sums = Sums::begin(&subject, out)?;
        let mut hashes = Vec::new();
        let mut is_set =
            |address, page: &[u8]| hash(page).map(|hash| hashes.push((address, hash))).is_some();
        for_each_run(&subject.areas, read, &mut is_set, &mut |address, run| {
            sums.write(block::BEFORE, &Piece::encode(address, run), out)
        })?;
        Ok(Self { subject, sums, hashes })
    }

    /// Memory is read again only if the launch has finished.
    pub fn finish(
        mut self,
        ending: &Ending,
        read: ReadMemory<'_>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.sums.write(block::EXIT, &ending.encode(), out)?;
        if ending.ended == Ended::Finished {
            let mut earlier = self.hashes.into_iter().peekable();
            let mut has_changed = |address, page: &[u8]| {
                hash(page) != earlier.next_if(|known| known.0 == address).map(|known| known.1)
            };
            for_each_run(&self.subject.areas, read, &mut has_changed, &mut |address, run| {
                self.sums.write(block::AFTER, &Piece::encode(address, run), out)
            })?;
        }
        self.sums.finish(out)
    }
}

/// A copy of memory, for a launch that is saved only if it does not finish.
pub struct Snapshot {
    subject: Subject,
    runs: Vec<(u64, Vec<u8>)>,
}

impl Snapshot {
    pub fn take(subject: Subject, read: ReadMemory<'_>) -> io::Result<Self> {
        let mut runs = Vec::new();
        for_each_run(&subject.areas, read, &mut |_, page| !is_zero(page), &mut |address, run| {
            runs.push((address, run.to_vec()));
            Ok(())
        })?;
        Ok(Self { subject, runs })
    }

    pub fn write(self, ending: &Ending, out: &mut dyn Write) -> io::Result<()> {
        assert_ne!(ending.ended, Ended::Finished, "a snapshot has no result");
        let mut sums = Sums::begin(&self.subject, out)?;
        for (address, run) in self.runs {
            sums.write(block::BEFORE, &Piece::encode(address, &run), out)?;
        }
        sums.write(block::EXIT, &ending.encode(), out)?;
        sums.finish(out)
    }
}

fn is_zero(page: &[u8]) -> bool {
    *page == ZERO_PAGE[..page.len()]
}

/// A page of zeros has none.
fn hash(page: &[u8]) -> Option<u64> {
    (!is_zero(page)).then(|| {
        let mut hasher = DefaultHasher::new();
        hasher.write(page);
        hasher.finish()
    })
}

/// Asks `is_wanted` about each page in order, and gives `take` those in a row that are, up to a piece.
fn for_each_run(
    areas: &[Area],
    read: ReadMemory<'_>,
    is_wanted: &mut dyn FnMut(u64, &[u8]) -> bool,
    take: &mut dyn FnMut(u64, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut window = Vec::new();
    for area in areas.iter().filter(|area| area.kind != AreaKind::Freed) {
        for offset in (0..area.bytes).step_by(PIECE_BYTES) {
            window.resize((area.bytes - offset).min(PIECE_BYTES as u64) as usize, 0);
            read(area, offset, &mut window)?;
            let address = area.address + offset;
            let pages = (address..).step_by(PAGE_BYTES).zip(window.chunks(PAGE_BYTES));
            let wanted = Vec::from_iter(pages.map(|(address, page)| is_wanted(address, page)));
            let mut start = 0;
            for alike in wanted.chunk_by(bool::eq) {
                let end = window.len().min(start + alike.len() * PAGE_BYTES);
                if alike[0] {
                    take(address + start as u64, &window[start..end])?;
                }
                start = end;
            }
        }
    }
    Ok(())
}

/// What the last block says of all before it.
#[derive(Default)]
struct Sums {
    bytes: u64,
    headers: crc32fast::Hasher,
}

impl Sums {
    /// Writes all that comes before the contents of memory.
    fn begin(subject: &Subject, out: &mut dyn Write) -> io::Result<Self> {
        let code = subject.object.bytes();
        if subject.areas.len() > block::MAX_AREAS || code.len() as u64 > block::MAX_CODE_BYTES {
            return Err(io::Error::other("it has over 1,048,576 allocations or 4 GiB of code"));
        }
        if subject.areas.last().is_some_and(|area| area.range().end > block::ADDRESS_END) {
            return Err(io::Error::other("it has memory at addresses beyond 48 bits"));
        }
        let preamble = [&block::MAGIC[..], &block::VERSION.to_le_bytes()].concat();
        out.write_all(&preamble)?;
        let mut sums = Self { bytes: preamble.len() as u64, ..Self::default() };
        sums.write(block::HEAD, &subject.head.encode(), out)?;
        sums.write(block::ARGUMENTS, &subject.arguments, out)?;
        for (offset, piece) in (0..).step_by(PIECE_BYTES).zip(code.chunks(PIECE_BYTES)) {
            sums.write(block::CODE, &Piece::encode(offset, piece), out)?;
        }
        for area in &subject.areas {
            sums.write(block::AREA, &area.encode(), out)?;
        }
        Ok(sums)
    }

    fn write(&mut self, tag: Tag, body: &[u8], out: &mut dyn Write) -> io::Result<()> {
        if body.len() > block::MAX_BODY_BYTES {
            return Err(io::Error::other("it has a name or arguments of over 2 MiB"));
        }
        let header = block_header(tag, body);
        self.headers.update(&header[..block::SUMMED_BYTES]);
        self.bytes += (header.len() + body.len()) as u64;
        out.write_all(&header)?;
        out.write_all(body)
    }

    fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        let checksum = self.headers.clone().finalize();
        let body = [&self.bytes.to_le_bytes()[..], &checksum.to_le_bytes()].concat();
        self.write(block::DONE, &body, out)
    }
}
