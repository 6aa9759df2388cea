//! A kernel argument or option value of the command line, a .npy file, or a baseline.

#![no_main]

use hiprun::internal::analysis::{Baseline, Inspection};
use hiprun::internal::array::npy;
use hiprun::internal::syntax::{argument, values};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if npy::is_npy(data) {
        let _ = npy::read(data.to_vec());
    } else if let Ok(inspection) = serde_json::from_slice::<Inspection>(data) {
        let _ = Baseline::from(inspection);
    } else if let Ok(word) = str::from_utf8(data) {
        let _ = argument::parse(word);
        let _ = (values::size(word), values::dimensions(word), values::duration(word));
        let _ = word.parse::<hiprun_object::Target>();
    }
});
