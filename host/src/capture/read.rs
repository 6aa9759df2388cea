//! Reading a capture.
//!
//! Opening one checks every block and notes where the pieces of memory are. They are expanded when
//! they are asked for, so a capture of any size takes little memory.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use hiprun_decoder::internal::intact_header;
use hiprun_object::{Kernel, Object};

use super::CaptureError;
use super::block::{self, HEADER_BYTES, Piece, Tag};
use super::fields::{Area, AreaKind, Ended, Ending, Head};

type Result<T> = std::result::Result<T, CaptureError>;

/// The blocks in their order, and whether there may be any number of each.
const ORDER: [(Tag, bool); 8] = [
    (block::HEAD, false),
    (block::ARGUMENTS, false),
    (block::CODE, true),
    (block::AREA, true),
    (block::BEFORE, true),
    (block::EXIT, false),
    (block::AFTER, true),
    (block::DONE, false),
];
const PREAMBLE_BYTES: u64 = 12;

/// Whether the file starts as a capture does. A pipe is left unread.
pub fn is_capture(path: &Path) -> bool {
    let mut start = [0; block::MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *block::MAGIC
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Before,
    After,
}

/// A capture that is whole, and whose checksums are right.
pub struct Capture {
    pub head: Head,
    /// The explicit ones, each at its offset.
    pub arguments: Vec<u8>,
    /// By address, and none overlaps another.
    pub areas: Vec<Area>,
    pub ending: Ending,
    source: Source,
    code: Vec<Stored>,
    before: Vec<Stored>,
    after: Vec<Stored>,
}

/// A piece, and the offset of its block.
struct Stored {
    range: Range<u64>,
    offset: u64,
}

impl Capture {
    pub fn open(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for a writer.
        let metadata = path.metadata().map_err(CaptureError::Io)?;
        if !metadata.is_file() {
            return Err(CaptureError::NotRegular);
        }
        Self::check(Source::File(File::open(path).map_err(CaptureError::Io)?, metadata.len()))
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::check(Source::Bytes(bytes))
    }

    fn check(source: Source) -> Result<Self> {
        source.check_preamble()?;
        let mut parts = Parts::default();
        let mut headers = crc32fast::Hasher::new();
        let mut offset = PREAMBLE_BYTES;
        loop {
            let Block { tag, header, body } = source.block(offset)?;
            let end = offset + (HEADER_BYTES + body.len()) as u64;
            parts.add(tag, &body, offset)?;
            if tag == block::DONE {
                let sums = [&offset.to_le_bytes()[..], &headers.finalize().to_le_bytes()].concat();
                if body != sums {
                    return Err(damaged(offset, "blocks are missing, added or exchanged"));
                }
                if end != source.len() {
                    return Err(damaged(end, "more bytes follow its end"));
                }
                break;
            }
            headers.update(&header[..block::SUMMED_BYTES]);
            offset = end;
        }
        let Parts { head, arguments, areas, ending, code, before, after, .. } = parts;
        let (head, ending) = head.zip(ending).expect("the order of blocks was checked");
        Ok(Self { head, arguments, areas, ending, source, code, before, after })
    }

    /// The code object that the kernel came from.
    pub fn object(&self) -> Result<Object> {
        let mut file = Vec::new();
        for piece in &self.code {
            file.extend(self.expand(piece)?);
        }
        Object::parse(file).map_err(CaptureError::Code)
    }

    /// The captured kernel, in its [`object`](Self::object).
    pub fn kernel<'a>(&self, object: &'a Object) -> Result<&'a Kernel> {
        let found = object.kernels().iter().find(|kernel| kernel.name == self.head.kernel);
        let has_arguments = |kernel: &&Kernel| {
            kernel.args.iter().all(|arg| (arg.offset + arg.size) as usize <= self.arguments.len())
        };
        found.filter(has_arguments).ok_or_else(|| CaptureError::NoKernel(self.head.kernel.clone()))
    }

    /// The area that holds `address`.
    pub fn area_at(&self, address: u64) -> Option<&Area> {
        area_at(&self.areas, address)
    }

    /// Fills `into` with what memory held at `address`.
    pub fn read(&self, moment: Moment, address: u64, into: &mut [u8]) -> Result<()> {
        into.fill(0);
        let range = address..address + into.len() as u64;
        let changes = if moment == Moment::After { within(&self.after, &range) } else { &[] };
        for piece in within(&self.before, &range).iter().chain(changes) {
            let bytes = self.expand(piece)?;
            let start = piece.range.start.max(range.start);
            let length = (piece.range.end.min(range.end) - start) as usize;
            let from = &bytes[(start - piece.range.start) as usize..][..length];
            into[(start - range.start) as usize..][..length].copy_from_slice(from);
        }
        Ok(())
    }

    /// The parts of `area` that were not zero before the launch, or that the launch changed.
    pub fn stored(&self, moment: Moment, area: &Area) -> impl Iterator<Item = Range<u64>> {
        let pieces = if moment == Moment::After { &self.after } else { &self.before };
        within(pieces, &area.range()).iter().map(|piece| piece.range.clone())
    }

    fn expand(&self, stored: &Stored) -> Result<Vec<u8>> {
        let body = self.source.block(stored.offset)?.body;
        let piece = Piece::parse(&body).filter(|it| (it.address..it.end()) == stored.range);
        let bytes = piece.and_then(|piece| piece.expand());
        bytes.ok_or_else(|| damaged(stored.offset, "a piece does not expand to its stated size"))
    }
}

fn area_at(areas: &[Area], address: u64) -> Option<&Area> {
    let below = &areas[..areas.partition_point(|area| area.address <= address)];
    below.last().filter(|area| area.range().contains(&address))
}

/// The pieces that have some of `range`.
fn within<'a>(pieces: &'a [Stored], range: &Range<u64>) -> &'a [Stored] {
    let rest = &pieces[pieces.partition_point(|piece| piece.range.end <= range.start)..];
    &rest[..rest.partition_point(|piece| piece.range.start < range.end)]
}

fn damaged(offset: u64, problem: impl Into<String>) -> CaptureError {
    CaptureError::Damaged { offset, problem: problem.into() }
}

/// What the blocks so far have given.
#[derive(Default)]
struct Parts {
    /// The first place in [`ORDER`] that the next block may have.
    place: usize,
    head: Option<Head>,
    arguments: Vec<u8>,
    areas: Vec<Area>,
    ending: Option<Ending>,
    code: Vec<Stored>,
    before: Vec<Stored>,
    after: Vec<Stored>,
}

impl Parts {
    fn add(&mut self, tag: Tag, body: &[u8], offset: u64) -> Result<()> {
        let Some(place) = ORDER.iter().position(|row| row.0 == tag) else {
            if tag[0].is_ascii_lowercase() {
                return Ok(());
            }
            return Err(CaptureError::UnknownBlock(tag.escape_ascii().to_string()));
        };
        let skipped = ORDER.get(self.place..place);
        if !skipped.is_some_and(|skipped| skipped.iter().all(|row| row.1)) {
            return Err(damaged(offset, "a block is out of order"));
        }
        self.place = place + usize::from(!ORDER[place].1);
        self.take(tag, body, offset).map_err(|problem| damaged(offset, problem))?;
        if self.areas.len() > block::MAX_AREAS {
            return Err(CaptureError::Limit("1,048,576 allocations and variables"));
        }
        if end_of(&self.code) > block::MAX_CODE_BYTES {
            return Err(CaptureError::Limit("4 GiB of code"));
        }
        Ok(())
    }

    fn take(&mut self, tag: Tag, body: &[u8], offset: u64) -> std::result::Result<(), String> {
        match tag {
            block::HEAD => self.head = Some(Head::parse(body)?),
            block::ARGUMENTS => self.arguments = body.to_vec(),
            block::EXIT => self.ending = Some(Ending::parse(body)?),
            block::AREA => {
                let area = Area::parse(body)?;
                if self.areas.last().is_some_and(|last| last.range().end > area.address) {
                    return Err("areas overlap, or are out of order".to_owned());
                }
                self.areas.push(area);
            }
            block::CODE | block::BEFORE | block::AFTER => {
                let piece = Piece::parse(body).ok_or("a piece has no valid size or method")?;
                let stored = Stored { range: piece.address..piece.end(), offset };
                self.list_for(tag, &stored.range).ok_or("a piece is out of place")?.push(stored);
            }
            _ => {}
        }
        Ok(())
    }

    /// The list that a piece may be added to.
    fn list_for(&mut self, tag: Tag, range: &Range<u64>) -> Option<&mut Vec<Stored>> {
        if tag == block::CODE {
            return (range.start == end_of(&self.code)).then_some(&mut self.code);
        }
        let area = area_at(&self.areas, range.start)?;
        let may_come = self.ending.as_ref().is_none_or(|ending| ending.ended == Ended::Finished);
        let fits = area.kind != AreaKind::Freed && range.end <= area.range().end;
        let list = if tag == block::BEFORE { &mut self.before } else { &mut self.after };
        (may_come && fits && range.start >= end_of(list)).then_some(list)
    }
}

fn end_of(pieces: &[Stored]) -> u64 {
    pieces.last().map_or(0, |piece| piece.range.end)
}

struct Block {
    tag: Tag,
    header: Vec<u8>,
    body: Vec<u8>,
}

enum Source {
    /// With its length.
    File(File, u64),
    Bytes(Vec<u8>),
}

impl Source {
    fn len(&self) -> u64 {
        match self {
            Self::File(_, length) => *length,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        if offset + length as u64 > self.len() {
            return Err(CaptureError::CutShort(self.len()));
        }
        match self {
            Self::Bytes(bytes) => Ok(bytes[offset as usize..][..length].to_vec()),
            Self::File(file, _) => {
                let mut bytes = vec![0; length];
                file.read_exact_at(&mut bytes, offset).map_err(|error| match error.kind() {
                    io::ErrorKind::UnexpectedEof => damaged(offset, "it shrank while it was read"),
                    _ => CaptureError::Io(error),
                })?;
                Ok(bytes)
            }
        }
    }

    fn check_preamble(&self) -> Result<()> {
        let start = self.read(0, self.len().min(block::MAGIC.len() as u64) as usize)?;
        if !block::MAGIC.starts_with(&start) {
            return Err(CaptureError::NotCapture);
        }
        let version = self.read(block::MAGIC.len() as u64, 4)?;
        match bytemuck::pod_read_unaligned::<u32>(&version).to_le() {
            block::VERSION => Ok(()),
            other => Err(CaptureError::Version(other)),
        }
    }

    fn block(&self, offset: u64) -> Result<Block> {
        let header = self.read(offset, HEADER_BYTES)?;
        let (tag, length, checksum) = intact_header(&header)
            .ok_or_else(|| damaged(offset, "a block's header fails its checksum"))?;
        if length > block::MAX_BODY_BYTES {
            return Err(CaptureError::Limit("2 MiB for a block"));
        }
        let body = self.read(offset + HEADER_BYTES as u64, length)?;
        if crc32fast::hash(&body) != checksum {
            return Err(damaged(offset, "a block fails its checksum"));
        }
        Ok(Block { tag, header, body })
    }
}
