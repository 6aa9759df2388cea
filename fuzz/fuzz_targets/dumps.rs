//! A dump as it is, and with its checksums mended so that the damage reaches what lies behind them.

#![no_main]

use hiprun_decoder::{Input, Reader};
use hiprun_fuzz::{FILE_HEADER, mend_blocks, read_batches};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut mended = data.to_vec();
    mend_blocks(mended.get_mut(FILE_HEADER..).unwrap_or_default(), |_| {});
    for input in [Input::bytes(data), Input::stream(data), Input::bytes(&mended)] {
        let mut next = Some(Reader::dump(input));
        while let Some(Ok(mut reader)) = next {
            read_batches(&mut reader);
            next = reader.following();
        }
    }
});
