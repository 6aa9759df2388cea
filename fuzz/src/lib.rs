//! What several fuzz targets do with their input.

use hiprun_decoder::{Problem, Reader, Record};

/// Asks each record all that a caller can. Padding may make one record's text huge, so the work is bounded.
pub fn read_records<'a>(records: impl Iterator<Item = Result<Record<'a>, Problem>>) {
    let mut text = Vec::new();
    for record in records {
        match record {
            Ok(record) => {
                let _ = record.write_text(&mut text);
                let _ = (record.args().count(), record.origin(), record.problem());
            }
            Err(problem) => text.extend(problem.to_string().bytes()),
        }
        if text.len() > 1 << 22 {
            break;
        }
    }
}

/// Reads every batch of `reader`, and returns how many records and problems there were.
pub fn read_batches(reader: &mut Reader) -> usize {
    let batches = reader.map_while(Result::ok);
    batches
        .inspect(|batch| read_records(batch.records()))
        .map(|batch| batch.records().count())
        .sum()
}

/// The magic number and the version of a dump or a capture.
pub const FILE_HEADER: usize = 12;
/// A tag, the length and checksum of the body, and the checksum of those.
pub const BLOCK_HEADER: usize = 20;

/// Makes the checksums of these blocks right, and shows `visit` each header.
pub fn mend_blocks(mut blocks: &mut [u8], mut visit: impl FnMut(&[u8])) {
    while let Some((header, after)) = blocks.split_first_chunk_mut::<BLOCK_HEADER>() {
        let length = usize::from_le_bytes(header[4..12].try_into().expect("eight bytes"));
        let (body, after) = after.split_at_mut(length.min(after.len()));
        header[12..16].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        let checksum = crc32fast::hash(&header[..16]);
        header[16..].copy_from_slice(&checksum.to_le_bytes());
        visit(header);
        blocks = after;
    }
}
