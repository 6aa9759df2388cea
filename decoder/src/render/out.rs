//! Where text goes. Short runs are appended with fixed-size moves, which cost a fraction of a call to memcpy.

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

/// `ROOM` bytes, and spare ones for the ends of moves. What does not fit is left out, which shows at the end as a
/// `length` of `ROOM` or more.
pub(super) struct Window<'a, const ROOM: usize> {
    bytes: &'a mut [u8],
    pub length: usize,
}

impl<'a, const ROOM: usize> Window<'a, ROOM> {
    /// The bytes that it needs.
    pub const SIZE: usize = ROOM + LONGEST_MOVE;

    /// The first `length` of `bytes` are written already.
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8], length: usize) -> Self {
        Self { bytes: &mut bytes[..Self::SIZE], length }
    }

    /// Moves the text, which must have fitted, to the end of `out`.
    #[inline(always)]
    pub fn drain_into(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.bytes[..std::mem::take(&mut self.length)]);
    }
}

impl<const ROOM: usize> Out for Window<'_, ROOM> {
    #[inline(always)]
    fn put_start<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        if let Some(room) = self.bytes.get_mut(self.length..self.length + N) {
            room.copy_from_slice(bytes);
        }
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
