//! Where text goes. Short runs are appended with fixed-size moves, which cost a fraction of a call to memcpy.

use crate::format::plan::SHORT_LINE;

pub(super) const LONGEST_MOVE: usize = 64;

pub(super) trait Out {
    /// Appends the first `length` of `bytes`, of which there are at most [`LONGEST_MOVE`].
    fn put_start<const N: usize>(&mut self, bytes: &[u8; N], length: usize);

    fn put(&mut self, bytes: &[u8]);

    /// For the writers that change what they have appended.
    fn as_vec(&mut self) -> Option<&mut Vec<u8>>;

    #[inline(always)]
    fn put_byte(&mut self, byte: u8) {
        self.put_start(&[byte], 1);
    }

    #[inline(always)]
    fn repeat_byte(&mut self, byte: u8, mut count: usize) {
        while count > 16 {
            self.put_start(&[byte; 16], 16);
            count -= 16;
        }
        self.put_start(&[byte; 16], count);
    }
}

impl Out for Vec<u8> {
    #[inline(always)]
    fn put_start<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.len() + length;
        self.extend_from_slice(bytes);
        self.truncate(end);
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        Some(self)
    }
}

/// `ROOM` bytes, whose appends need no checks. What does not fit goes to spare bytes, and is found out at the end.
pub(super) struct Window<'a, const ROOM: usize> {
    bytes: &'a mut [u8],
    pub length: usize,
}

impl<'a, const ROOM: usize> Window<'a, ROOM> {
    /// The bytes that it needs.
    pub const SIZE: usize = ROOM + LONGEST_MOVE;

    #[inline(always)]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes: &mut bytes[..Self::SIZE], length: 0 }
    }

    #[inline(always)]
    pub fn has_overflowed(&self) -> bool {
        self.length >= ROOM
    }
}

impl Window<'_, SHORT_LINE> {
    /// Appends what `write` puts into a window, unless it gives up or the text is too long.
    #[inline(always)]
    pub fn append(
        out: &mut Vec<u8>,
        write: impl FnOnce(&mut Window<'_, SHORT_LINE>) -> Option<()>,
    ) -> bool {
        let start = out.len();
        out.extend_from_slice(&[0; SHORT_LINE + LONGEST_MOVE]);
        let mut window = Window::new(&mut out[start..]);
        let length =
            write(&mut window).filter(|()| !window.has_overflowed()).map(|()| window.length);
        out.truncate(start + length.unwrap_or(0));
        length.is_some()
    }
}

impl<const ROOM: usize> Out for Window<'_, ROOM> {
    #[inline(always)]
    fn put_start<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        self.bytes[self.length.min(ROOM)..][..N].copy_from_slice(bytes);
        self.length += length;
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        if let Some(room) = self.bytes.get_mut(self.length..self.length + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.length += bytes.len();
    }

    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        None
    }
}
