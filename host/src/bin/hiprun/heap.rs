//! Tunes glibc's allocator for a stream of batches.

/// Keeps blocks from 1 MiB off the heap, and some freed memory in it.
///
/// Left alone, glibc learns both limits from the blocks that are freed. It may then give the pages of each batch back,
/// and fault them in again for the next. Or it keeps large blocks of every size between notes on origins, which one
/// thread makes and another frees, and the holes add up to several times what is in use.
pub fn fix_thresholds() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the calls take only numbers, and the allocator has its own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}
