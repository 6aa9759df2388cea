//! Writing one packet: a control word, the format's hash, then the arguments.

use core::marker::PhantomData;

use crate::field::Fields;
use crate::format::{Entry, Template};
use crate::shim;

/// The low bit of the control word.
#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The control bit that says a hash follows, not the format's text.
const HASHED: u32 = 2;
const HEAD_SIZE: usize = 12;
/// The control word has 30 bits for the length.
const MAX_SIZE: usize = (1 << 30) - 4;

/// `CAPACITY` is room enough for the table entry, whatever the types.
#[inline(always)]
pub fn send<T: Template, F: Fields, const CAPACITY: usize>(stream: Stream, fields: F) {
    shim::__hiprun_keep_format(Site::<T, F, CAPACITY>::marker, Site::<T, F, CAPACITY>::TEXT);

    let size = HEAD_SIZE + fields.size();
    // No buffer has room for u32::MAX bytes, so a packet that is too long is counted as lost.
    let out =
        shim::__hiprun_reserve(if size > MAX_SIZE { u32::MAX } else { size as u32 }).cast::<u32>();
    if out.is_null() {
        return;
    }
    let hash = const { Site::<T, F, CAPACITY>::ENTRY.hash };
    // SAFETY: the allocator gave this thread `size` bytes, 4-aligned.
    unsafe {
        out.cast::<[u32; 3]>().write([
            (size as u32) << 2 | HASHED | stream as u32,
            hash as u32,
            (hash >> 32) as u32,
        ]);
        fields.write(out.add(HEAD_SIZE / 4));
    }
}

struct Site<T, F, const CAPACITY: usize>(PhantomData<(T, F)>);

impl<T: Template, F: Fields, const CAPACITY: usize> Site<T, F, CAPACITY> {
    const ENTRY: &'static Entry<CAPACITY> = &Entry::new(T::PARTS, F::KINDS);
    // A copy, because LLVM reads a format only from a plain array.
    const BYTES: &'static [u8; CAPACITY] = &{ Self::ENTRY.bytes };
    const TEXT: *const u8 = Self::BYTES.as_ptr();

    /// Never runs. LLVM puts the format of every call of C's `printf` into the code object's table, and nothing else
    /// that Rust can say reaches that table.
    #[inline(never)]
    extern "C" fn marker() {
        unsafe extern "C" {
            fn printf(format: *const core::ffi::c_char, ...) -> i32;
        }
        // SAFETY: nothing calls this function.
        unsafe { printf(Self::TEXT.cast()) };
    }
}
