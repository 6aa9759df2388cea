//! Notes on the words of a buffer, taken by many threads at once.

use std::sync::OnceLock;

/// Cells for each 4 bytes of a buffer. Chunks are allocated zeroed when first written, so the
/// shadow of a buffer of gigabytes costs only what the kernel uses.
pub(super) struct Shadow<T> {
    chunks: Vec<OnceLock<Box<[T]>>>,
}

const CHUNK_WORDS: u64 = 1 << 20;

impl<T: bytemuck::Zeroable> Shadow<T> {
    pub fn new(buffer_bytes: u64) -> Self {
        Self {
            chunks: (0..buffer_bytes.div_ceil(4 * CHUNK_WORDS)).map(|_| OnceLock::new()).collect(),
        }
    }

    /// The cell of the word that holds byte `offset`, which must lie in the buffer.
    pub fn cell(&self, offset: u64) -> &T {
        let chunk = self.chunks[(offset / 4 / CHUNK_WORDS) as usize]
            .get_or_init(|| bytemuck::zeroed_slice_box(CHUNK_WORDS as usize));
        &chunk[(offset / 4 % CHUNK_WORDS) as usize]
    }

    /// The same cell, unless none near it was ever used.
    pub fn get(&self, offset: u64) -> Option<&T> {
        let chunk = self.chunks.get((offset / 4 / CHUNK_WORDS) as usize)?.get()?;
        Some(&chunk[(offset / 4 % CHUNK_WORDS) as usize])
    }
}
