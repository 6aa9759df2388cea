//! The labels of `--ids`.

use hiprun_decoder::Record;

/// The block and thread of a record, where known. A line that one of them starts, only the same may go on with.
pub type Speaker = Option<(u64, u32)>;

pub fn speaker(record: &Record<'_>) -> Speaker {
    record.origin().map(|origin| (origin.block, origin.thread))
}

/// Appends `[rank0.dump, block 3, thread 5, walk.hip:12] `, less what is unknown.
pub fn write(out: &mut Vec<u8>, record: &Record<'_>, input: Option<&str>) {
    let mut put =
        |pieces: &[&str]| pieces.iter().for_each(|piece| out.extend_from_slice(piece.as_bytes()));
    let mut number = itoa::Buffer::new();
    let Some(origin) = record.origin() else {
        return put(&["[", input.unwrap_or("?"), "] "]);
    };
    put(&["["]);
    if let Some(input) = input {
        put(&[input, ", "]);
    }
    put(&["block ", number.format(origin.block)]);
    put(&[", thread ", number.format(origin.thread)]);
    if let Some((path, line)) = origin.source {
        put(&[", ", path.rsplit(['/', '\\']).next().unwrap_or(path), ":", number.format(line)]);
    }
    put(&["] "]);
}
