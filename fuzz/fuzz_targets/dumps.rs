//! A dump as it is, and with its checksums mended so that the damage reaches what lies behind them.

#![no_main]

use hiprun_decoder::{Input, Reader};
use hiprun_fuzz::read_batches;

/// The magic number and the version.
const FILE_HEADER: usize = 12;
/// A tag, the length and checksum of the body, and the checksum of those.
const BLOCK_HEADER: usize = 20;

fn mend(dump: &mut [u8]) -> Option<()> {
    let mut rest = dump.get_mut(FILE_HEADER..)?;
    loop {
        let (header, after) = rest.split_first_chunk_mut::<BLOCK_HEADER>()?;
        let length = usize::from_le_bytes(*header[4..].first_chunk()?).min(after.len());
        let (body, after) = after.split_at_mut(length);
        header[12..16].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        let checksum = crc32fast::hash(&header[..16]);
        header[16..].copy_from_slice(&checksum.to_le_bytes());
        rest = after;
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut mended = data.to_vec();
    mend(&mut mended);
    for input in [Input::bytes(data), Input::stream(data), Input::bytes(&mended)] {
        let mut next = Some(Reader::dump(input));
        while let Some(Ok(mut reader)) = next {
            read_batches(&mut reader);
            next = reader.following();
        }
    }
});
