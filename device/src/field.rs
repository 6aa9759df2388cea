//! How an argument lies in a packet: in whole 8-byte words, at an address that is only 4-aligned.

/// The type of an argument of a Rust format, which chooses its conversion.
#[derive(Clone, Copy)]
pub enum Kind {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    F32,
    F64,
    Bool,
    Char,
    Str,
    Pointer,
}

/// An argument, ready to be stored.
///
/// # Safety
/// `write` writes no more than `size` bytes.
pub unsafe trait Field {
    /// A [`Kind`]'s number, as const generics take no enums.
    const KIND: u8;

    fn size(&self) -> usize;

    /// # Safety
    /// `out` is 4-aligned and has room for `size` bytes.
    unsafe fn write(&self, out: *mut u32);
}

/// Words whose number the type settles.
pub struct Words<const KIND: u8, const COUNT: usize>(pub [u64; COUNT]);

// SAFETY: two halves are written per word.
unsafe impl<const KIND: u8, const COUNT: usize> Field for Words<KIND, COUNT> {
    const KIND: u8 = KIND;

    #[inline(always)]
    fn size(&self) -> usize {
        8 * COUNT
    }

    #[inline(always)]
    unsafe fn write(&self, out: *mut u32) {
        let halves = self.0.map(|word| [word as u32, (word >> 32) as u32]);
        // SAFETY: the caller gives room for all of them.
        unsafe { out.cast::<[[u32; 2]; COUNT]>().write(halves) };
    }
}

/// Text, then a NUL and zeroes up to a whole word.
pub struct Text<'a>(pub &'a [u8]);

/// Stands for a NUL inside text. UTF-8 never uses it.
pub const INNER_NUL: u8 = 0xff;

// SAFETY: the loop ends at `size`.
unsafe impl Field for Text<'_> {
    const KIND: u8 = Kind::Str as u8;

    #[inline(always)]
    fn size(&self) -> usize {
        (self.0.len() + 8) & !7
    }

    #[inline]
    unsafe fn write(&self, out: *mut u32) {
        let byte = |index: usize| {
            self.0.get(index).map_or(0, |&byte| if byte == 0 { INNER_NUL } else { byte })
        };
        for half in 0..self.size() / 4 {
            let bytes =
                [byte(4 * half), byte(4 * half + 1), byte(4 * half + 2), byte(4 * half + 3)];
            // SAFETY: the caller gives room for `size` bytes.
            unsafe { out.add(half).write(u32::from_le_bytes(bytes)) };
        }
    }
}

/// The kinds of a call's fields, in order.
pub struct Kinds(pub Option<(u8, &'static Kinds)>);

/// The fields of one call, nested as `(first, (second, ()))`.
///
/// # Safety
/// As for [`Field`].
pub unsafe trait Fields {
    const KINDS: &'static Kinds;

    fn size(&self) -> usize;

    /// # Safety
    /// As for [`Field::write`].
    unsafe fn write(&self, out: *mut u32);
}

// SAFETY: nothing is written.
unsafe impl Fields for () {
    const KINDS: &'static Kinds = &Kinds(None);

    #[inline(always)]
    fn size(&self) -> usize {
        0
    }

    #[inline(always)]
    unsafe fn write(&self, _: *mut u32) {}
}

// SAFETY: each part keeps to its own size.
unsafe impl<First: Field, Rest: Fields> Fields for (First, Rest) {
    const KINDS: &'static Kinds = &Kinds(Some((First::KIND, Rest::KINDS)));

    #[inline(always)]
    fn size(&self) -> usize {
        self.0.size() + self.1.size()
    }

    #[inline(always)]
    unsafe fn write(&self, out: *mut u32) {
        // SAFETY: the caller gives room for the sum of the two sizes, each a multiple of 8.
        unsafe {
            self.0.write(out);
            self.1.write(out.add(self.0.size() / 4));
        }
    }
}
