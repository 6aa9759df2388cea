//! Copies and fills, in up to three dimensions.
//!
//! As in HIP, where an address lies decides the direction, and the caller's word for it does not.

use std::sync::Arc;

use hiprun::internal::Span;

use super::stream::{self, Stream};
use super::work::Work;
use super::{Failure, Result, capture, memory, require};
use crate::abi::*;

/// How much a copy within the device, or a fill, moves at a time.
const CHUNK: u64 = 64 << 10;

/// Rows of bytes, in slices.
#[derive(Clone, Copy)]
pub struct Rows {
    pub address: Address,
    pub pitch: u64,
    pub slice_pitch: u64,
}

#[derive(Clone, Copy)]
pub enum Source {
    Memory(Rows),
    /// The low `size` bytes of `value`, again and again.
    Pattern {
        value: u64,
        size: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Rows,
    pub from: Source,
    /// Its width is in bytes.
    pub extent: hipExtent,
}

/// Memory that was checked to hold all of a transfer's rows.
enum Place {
    Known(Span),
    /// Ordinary host memory, of whose size nothing is known.
    Pageable(Address),
}

impl Rows {
    pub fn flat(address: Address, pitch: u64) -> Self {
        Self { address, pitch, slice_pitch: 0 }
    }

    /// The rows of a pitched allocation from `at` on.
    pub fn within(whole: hipPitchedPtr, at: hipPos) -> Self {
        let slice_pitch = whole.pitch.wrapping_mul(whole.ysize);
        let steps = [at.x, at.y.wrapping_mul(whole.pitch), at.z.wrapping_mul(slice_pitch)];
        let address =
            if whole.ptr == 0 { 0 } else { steps.into_iter().fold(whole.ptr, u64::wrapping_add) };
        Self { address, pitch: whole.pitch, slice_pitch }
    }

    /// `role` says what the memory is to the call, for the explanation.
    fn place(self, extent: hipExtent, role: &str) -> Result<Place> {
        require(self.address != 0, hipErrorInvalidValue)?;
        let last_row = (extent.height - 1).saturating_mul(self.pitch);
        let last_slice = (extent.depth - 1).saturating_mul(self.slice_pitch);
        let bytes = last_slice.saturating_add(last_row).saturating_add(extent.width);
        match memory::space().span(self.address, bytes) {
            Ok(Some(span)) => Ok(Place::Known(span)),
            Ok(None) => Ok(Place::Pageable(self.address)),
            Err(miss) => {
                Err(Failure::explained(hipErrorInvalidValue, format_args!("{role} {miss}")))
            }
        }
    }

    fn offset(self, row: u64, slice: u64) -> u64 {
        row * self.pitch + slice * self.slice_pitch
    }
}

impl Transfer {
    pub fn copy(to: Address, from: Address, bytes: u64) -> Self {
        let from = Source::Memory(Rows::flat(from, bytes));
        Self {
            to: Rows::flat(to, bytes),
            from,
            extent: hipExtent { width: bytes, height: 1, depth: 1 },
        }
    }

    /// Writes `count` elements of `size` bytes.
    pub fn fill(to: Address, value: u64, size: u32, count: u64) -> Self {
        Self {
            from: Source::Pattern { value, size },
            ..Self::copy(to, 0, count.saturating_mul(size.into()))
        }
    }

    pub fn is_fill(&self) -> bool {
        matches!(self.from, Source::Pattern { .. })
    }

    fn is_empty(&self) -> bool {
        self.extent.width == 0 || self.extent.height == 0 || self.extent.depth == 0
    }

    /// The destination and any source, if there is anything to do.
    fn places(&self) -> Result<Option<(Place, Option<Place>)>> {
        if self.is_empty() {
            return Ok(None);
        }
        require(self.extent.width <= self.to.pitch, hipErrorInvalidPitchValue)?;
        let to = self.to.place(self.extent, "the destination")?;
        match (self.from, &to) {
            (Source::Memory(rows), _) => {
                require(self.extent.width <= rows.pitch, hipErrorInvalidPitchValue)?;
                Ok(Some((to, Some(rows.place(self.extent, "the source")?))))
            }
            (_, Place::Known(_)) => Ok(Some((to, None))),
            (_, Place::Pageable(_)) => Err(Failure::explained(
                hipErrorInvalidValue,
                "the destination is ordinary host memory",
            )),
        }
    }

    /// As a node of a graph.
    pub fn into_work(self) -> Result<Work> {
        self.places()?;
        Ok(Work::Transfer(self))
    }

    /// As `hipMemcpy` and `hipMemset`: it ends before the call does, unless the host cannot tell.
    pub fn do_now(self, stream: &Arc<Stream>) -> Result {
        self.start(
            stream,
            |place| !matches!(place, Place::Known(span) if span.kind().is_on_device()),
        )
    }

    /// As `hipMemcpyAsync`: it waits only if it uses pageable memory, which may be gone later.
    pub fn do_later(self, stream: &Arc<Stream>) -> Result {
        if capture::is_capturing(stream) {
            return stream.submit(self.into_work()?);
        }
        self.start(stream, |place| matches!(place, Place::Pageable(_)))
    }

    fn start(self, stream: &Arc<Stream>, must_wait: fn(&Place) -> bool) -> Result {
        let Some((to, from)) = self.places()? else { return Ok(()) };
        let pending = stream.pending()?;
        if pending.is_empty() || must_wait(&to) || from.as_ref().is_some_and(must_wait) {
            stream::wait_for(&pending)?;
            return self.run();
        }
        stream.submit(Work::Transfer(self))
    }

    pub fn run(&self) -> Result {
        let Some((to, from)) = self.places()? else { return Ok(()) };
        let width = self.extent.width;
        let mut chunk = match self.from {
            Source::Pattern { value, size } => value.to_le_bytes()[..size as usize]
                .repeat((width.min(CHUNK) / u64::from(size)) as usize),
            Source::Memory(_) => Vec::new(),
        };
        for slice in 0..self.extent.depth {
            for row in 0..self.extent.height {
                let at = self.to.offset(row, slice);
                match (&from, self.from) {
                    (Some(from), Source::Memory(rows)) => {
                        copy_row(&to, at, from, rows.offset(row, slice), width, &mut chunk);
                    }
                    _ => pieces(width)
                        .for_each(|(start, bytes)| to.write(at + start, &chunk[..bytes])),
                }
            }
        }
        Ok(())
    }
}

fn copy_row(
    to: &Place,
    to_offset: u64,
    from: &Place,
    from_offset: u64,
    bytes: u64,
    chunk: &mut Vec<u8>,
) {
    // SAFETY: the program promises that its pointers are good for the bytes that it names. In the
    // two cases that make a slice of them, the other side is memory of the emulator's.
    unsafe {
        match (to, from) {
            (Place::Pageable(to), Place::Pageable(from)) => {
                std::ptr::copy(host(from + from_offset), host(to + to_offset), bytes as usize);
            }
            (Place::Pageable(to), Place::Known(from)) => {
                from.read(
                    from_offset,
                    std::slice::from_raw_parts_mut(host(to + to_offset), bytes as usize),
                );
            }
            (Place::Known(to), Place::Pageable(from)) => {
                to.write(
                    to_offset,
                    std::slice::from_raw_parts(host(from + from_offset), bytes as usize),
                );
            }
            (Place::Known(to), Place::Known(from)) => {
                chunk.resize(bytes.min(CHUNK) as usize, 0);
                for (start, bytes) in pieces(bytes) {
                    from.read(from_offset + start, &mut chunk[..bytes]);
                    to.write(to_offset + start, &chunk[..bytes]);
                }
            }
        }
    }
}

fn host(address: Address) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// The start and the length of each chunk of `bytes`.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, usize)> {
    (0..bytes)
        .step_by(CHUNK as usize)
        .map(move |start| (start, (bytes - start).min(CHUNK) as usize))
}

impl Place {
    /// For fills, whose destination is never pageable.
    fn write(&self, offset: u64, bytes: &[u8]) {
        if let Self::Known(span) = self {
            span.write(offset, bytes);
        }
    }
}

/// Reads memory that the runtime allocated or was told of.
pub fn read(address: Address, into: &mut [u8]) -> Result {
    let span = memory::space().span(address, into.len() as u64).ok().flatten();
    span.ok_or(hipErrorInvalidValue)?.read(0, into);
    Ok(())
}
