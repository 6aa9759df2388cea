//! The labels of `--ids`.

use hiprun_decoder::Record;

/// The block and thread of a record, where known. A line that one of them starts, only the same may go on with.
pub type Speaker = Option<(u64, u32)>;

pub fn speaker(record: &Record<'_>) -> Speaker {
    record.origin().map(|origin| (origin.block, origin.thread))
}

/// Appends `[rank0.dump, block 3, thread 5, walk.hip:12] `, less what is unknown.
pub fn write(out: &mut Vec<u8>, record: &Record<'_>, input: Option<&str>) {
    let mut number = itoa::Buffer::new();
    let Some(origin) = record.origin() else {
        return put(out, ["[", input.unwrap_or("?"), "] "]);
    };
    put(out, ["["]);
    if let Some(input) = input {
        put(out, [input, ", "]);
    }
    put(out, ["block ", number.format(origin.block)]);
    put(out, [", thread ", number.format(origin.thread)]);
    if let Some((path, line)) = origin.source {
        let name_start = memchr::memrchr2(b'/', b'\\', path.as_bytes()).map_or(0, |last| last + 1);
        put(out, [", ", &path[name_start..], ":", number.format(line)]);
    }
    put(out, ["] "]);
}

/// Inlined, so that a literal is copied with no call.
#[inline(always)]
fn put<const N: usize>(out: &mut Vec<u8>, pieces: [&str; N]) {
    for piece in pieces {
        out.extend_from_slice(piece.as_bytes());
    }
}
