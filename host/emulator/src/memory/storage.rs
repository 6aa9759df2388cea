//! The host memory behind an allocation.
//!
//! Threads share it, so every access is atomic. Loads acquire and stores release, which costs
//! nothing on x86-64. A store is ordered before a later load only by a fence.
//!
//! A race between accesses of one size is thus defined. One between different sizes, such as a
//! byte stored into a word that another thread loads, is not defined by Rust: there we rely on
//! LLVM and the processor, which give each byte one of the values written.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw, UncheckedAdvice};

use super::window::OVERREAD;
use crate::error::Error;

/// Up to this size, memory comes from the heap, which takes no system call.
const LARGEST_ON_HEAP: u64 = 1 << 14;

/// Such buffers are likely to be filled, and page faults would cost more than the filling.
const HUGE_PAGE_SIZES: Range<u64> = HUGE_PAGE as u64..(2 << 30) + 1;
const HUGE_PAGE: usize = 2 << 20;
/// A multiple of every host's page size.
const PAGE: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Storage {
    start: *const AtomicU8,
    length: usize,
    owner: Owner,
}

/// What frees the bytes.
#[derive(Debug)]
enum Owner {
    Heap { _words: Vec<AtomicU64> },
    Pages(MmapRaw),
    Program,
}

// SAFETY: the pointer stands for a `&[AtomicU8]` that lives as long as the storage.
unsafe impl Send for Storage {}
// SAFETY: as above.
unsafe impl Sync for Storage {}

impl Storage {
    /// Zeroed, and aligned to the widest atomic.
    pub fn new(bytes: u64) -> Result<Self, Error> {
        if bytes > LARGEST_ON_HEAP {
            return Self::pages(bytes);
        }
        let words =
            Vec::from_iter((0..(bytes + OVERREAD as u64).div_ceil(8)).map(|_| AtomicU64::new(0)));
        let start = words.as_ptr().cast();
        Ok(Self { start, length: bytes as usize, owner: Owner::Heap { _words: words } })
    }

    /// Zeroed, and so placed that an atomic is aligned here just if it is at `address` and beyond.
    pub fn aligned_as(address: u64, bytes: u64) -> Result<Self, Error> {
        let skew = (address % 8) as usize;
        let mut storage = Self::new(bytes.saturating_add(skew as u64))?;
        storage.start = storage.start.wrapping_add(skew);
        storage.length -= skew;
        Ok(storage)
    }

    pub fn pages(bytes: u64) -> Result<Self, Error> {
        let length = usize::try_from(bytes.max(1)).unwrap_or(usize::MAX);
        let mut options = MmapOptions::new();
        // A buffer of up to 4 GiB may be meant to stay nearly empty, so it must not count against
        // the machine's memory. Larger requests do, so that an absurd one fails here.
        if bytes <= 1 << 32 {
            options.no_reserve_swap();
        }
        // Linux aligns a mapping for huge pages if its length is a multiple of one.
        let wants_huge_pages = HUGE_PAGE_SIZES.contains(&bytes);
        let padded = length.saturating_add(OVERREAD);
        let mapped = if wants_huge_pages { padded.next_multiple_of(HUGE_PAGE) } else { padded };
        let map = options.len(mapped).map_anon();
        let map = MmapRaw::from(map.map_err(|source| Error::OutOfMemory { bytes, source })?);
        #[cfg(target_os = "linux")]
        if wants_huge_pages {
            // Only advice: the memory works without it. The last, partial page is left small.
            drop(map.advise_range(memmap2::Advice::HugePage, 0, length / HUGE_PAGE * HUGE_PAGE));
        }
        Ok(Self { start: map.as_ptr().cast(), length, owner: Owner::Pages(map) })
    }

    /// # Safety
    ///
    /// The bytes must stay valid for as long as they are used through the storage.
    pub unsafe fn foreign(start: NonNull<u8>, length: usize) -> Self {
        Self { start: start.as_ptr().cast(), length, owner: Owner::Program }
    }

    /// How many of its bytes have [`OVERREAD`] readable ones from them on. Ours are padded for that.
    pub fn overreadable(&self) -> usize {
        match self.owner {
            Owner::Program => self.length.saturating_sub(OVERREAD),
            _ => self.length,
        }
    }

    pub fn host_address(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    /// Panics if the program owns the bytes.
    pub fn exclusive(&mut self) -> &mut [u8] {
        assert!(!matches!(self.owner, Owner::Program));
        // SAFETY: the bytes are ours and initialised, and `&mut self` rules out other views.
        unsafe { std::slice::from_raw_parts_mut(self.start.cast_mut().cast(), self.length) }
    }

    /// Zeroes `range`. Whole pages cease to take memory.
    pub fn discard(&self, range: Range<usize>) {
        let bytes = self.bytes(range.clone());
        let start = range.start.next_multiple_of(PAGE).min(range.end);
        let mut end = start;
        if let Owner::Pages(map) = &self.owner
            && map.as_ptr() == self.start.cast()
        {
            let length = (range.end - start) / PAGE * PAGE;
            // SAFETY: the pages lie in the mapping, and Linux zeroes them, which is to other threads
            // as if we had stored zeros.
            let advise =
                || unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, length) };
            if cfg!(target_os = "linux") && length > 0 && advise().is_ok() {
                end += length;
            }
        }
        bytes.write(0, &vec![0; start - range.start]);
        bytes.write(end - range.start, &vec![0; range.end - end]);
    }

    #[inline]
    pub fn bytes(&self, range: Range<usize>) -> Bytes<'_> {
        // SAFETY: the bytes are initialised and live as long as `self`; shared access is atomic.
        let all = unsafe { std::slice::from_raw_parts(self.start, self.length) };
        Bytes(&all[range])
    }
}

/// Shared bytes. Methods panic on an offset outside them.
#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a>(&'a [AtomicU8]);

/// The atomic integers, for which every bit pattern is a value.
trait Cell {}
impl Cell for AtomicU16 {}
impl Cell for AtomicU32 {}
impl Cell for AtomicU64 {}

impl<'a> Bytes<'a> {
    #[inline(always)]
    pub fn of(bytes: &'a mut [u8]) -> Self {
        // SAFETY: the two types have one layout, and the reference rules out other accesses.
        Self(unsafe { &*(std::ptr::from_mut(bytes) as *const [AtomicU8]) })
    }

    /// The `count` cells at `offset`, if they are aligned.
    #[inline(always)]
    fn cells<C: Cell>(self, offset: usize, count: usize) -> Option<&'a [C]> {
        let first = self.0[offset..][..count * size_of::<C>()].as_ptr().cast::<C>();
        // SAFETY: the bytes are in bounds and aligned, and are only ever accessed atomically. For
        // races between sizes, see the head of this file.
        first.is_aligned().then(|| unsafe { std::slice::from_raw_parts(first, count) })
    }

    /// Those from `offset` on.
    #[inline(always)]
    pub fn after(self, offset: usize) -> Self {
        Self(&self.0[offset..])
    }

    #[inline(always)]
    pub fn all(self) -> &'a [AtomicU8] {
        self.0
    }

    /// Panics unless `offset` is aligned.
    #[inline(always)]
    pub fn word(self, offset: usize) -> &'a AtomicU32 {
        &self.cells(offset, 1).expect("the caller checked the alignment")[0]
    }

    /// Panics unless `offset` is aligned.
    #[inline(always)]
    pub fn double(self, offset: usize) -> &'a AtomicU64 {
        &self.cells(offset, 1).expect("the caller checked the alignment")[0]
    }

    /// Loads 1 to 4 bytes, in one piece if they are aligned.
    #[inline(always)]
    pub fn load(self, offset: usize, size: usize) -> u32 {
        if size == 4
            && let Some([word]) = self.cells::<AtomicU32>(offset, 1)
        {
            return word.load(Acquire);
        }
        if size == 2
            && let Some([half]) = self.cells::<AtomicU16>(offset, 1)
        {
            return half.load(Acquire).into();
        }
        let bytes = self.0[offset..][..size].iter().rev();
        bytes.fold(0, |value, byte| value << 8 | u32::from(byte.load(Acquire)))
    }

    /// Stores the low 1 to 4 bytes of `value`, in one piece if they are aligned.
    #[inline(always)]
    pub fn store(self, offset: usize, size: usize, value: u32) {
        if size == 4
            && let Some([word]) = self.cells::<AtomicU32>(offset, 1)
        {
            return word.store(value, Release);
        }
        if size == 2
            && let Some([half]) = self.cells::<AtomicU16>(offset, 1)
        {
            return half.store(value as u16, Release);
        }
        for (byte, value) in self.0[offset..][..size].iter().zip(value.to_le_bytes()) {
            byte.store(value, Release);
        }
    }

    /// Loads 8 bytes, in one piece if they are aligned: 64-bit atomic loads are plain loads.
    #[inline(always)]
    pub fn load_double(self, offset: usize) -> u64 {
        match self.cells::<AtomicU64>(offset, 1) {
            Some([double]) => double.load(Acquire),
            _ => u64::from(self.load(offset, 4)) | u64::from(self.load(offset + 4, 4)) << 32,
        }
    }

    #[inline(always)]
    pub fn store_double(self, offset: usize, value: u64) {
        if let Some([double]) = self.cells::<AtomicU64>(offset, 1) {
            return double.store(value, Release);
        }
        self.store(offset, 4, value as u32);
        self.store(offset + 4, 4, (value >> 32) as u32);
    }

    pub fn read(self, offset: usize, into: &mut [u8]) {
        let (doubles, rest) = into.as_chunks_mut();
        for (at, bytes) in (offset..).step_by(8).zip(&mut *doubles) {
            *bytes = self.load_double(at).to_le_bytes();
        }
        for (at, bytes) in (offset + doubles.len() * 8..).step_by(4).zip(rest.chunks_mut(4)) {
            bytes.copy_from_slice(&self.load(at, bytes.len()).to_le_bytes()[..bytes.len()]);
        }
    }

    pub fn write(self, offset: usize, from: &[u8]) {
        let (doubles, rest) = from.as_chunks();
        for (at, bytes) in (offset..).step_by(8).zip(doubles) {
            self.store_double(at, u64::from_le_bytes(*bytes));
        }
        for (at, bytes) in (offset + doubles.len() * 8..).step_by(4).zip(rest.chunks(4)) {
            let value = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            self.store(at, bytes.len(), value);
        }
    }
}
