//! A capture as it is, and with its checksums mended so that the damage reaches what lies behind them.

#![no_main]

use hiprun::internal::array::{Element, Tolerance};
use hiprun::internal::capture::{Capture, CaptureError, Rebuilt, Replay};
use hiprun_fuzz::{BLOCK_HEADER, FILE_HEADER, mend_blocks};

/// The header and the body of `DONE`.
const LAST_BLOCK: usize = BLOCK_HEADER + 12;
/// Comparing is quick enough below this many bytes.
const SMALL: u64 = 1 << 22;

fn mend(file: &mut [u8]) -> Option<()> {
    let end = file.len().checked_sub(LAST_BLOCK)?;
    let mut headers = crc32fast::Hasher::new();
    mend_blocks(file.get_mut(FILE_HEADER..end)?, |header| headers.update(&header[..16]));
    let sums = [&(end as u64).to_le_bytes()[..], &headers.finalize().to_le_bytes()].concat();
    file[end + BLOCK_HEADER..].copy_from_slice(&sums);
    mend_blocks(&mut file[end..], |_| {});
    Some(())
}

fn restore(file: Vec<u8>) -> Result<(), CaptureError> {
    let capture = Capture::from_bytes(file)?;
    let object = capture.object()?;
    if capture.areas.iter().map(|area| area.bytes).sum::<u64>() + object.image_size() > SMALL {
        return Ok(());
    }
    let code = hiprun::CodeObject::from_bytes(object.bytes())?;
    for rebuilt in [None, Some(Rebuilt { code: &code, kernel: None })] {
        let replay = Replay::new(&capture, rebuilt)?;
        drop(replay.launch());
        for area in &capture.areas {
            if let Some(buffer) = replay.buffer(area, area.range()) {
                replay.compare(&buffer, area.address, Element::BYTE, Tolerance::EXACT)?;
            }
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut mended = data.to_vec();
    mend(&mut mended);
    for file in [data.to_vec(), mended] {
        let _ = restore(file).map_err(|error| error.to_string());
    }
});
