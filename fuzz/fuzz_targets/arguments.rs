//! A kernel argument or option value of the command line, or a .npy file. The parsers belong to the binary.

#![no_main]
#![allow(dead_code)]

#[path = "../../host/src/bin/hiprun/run/element.rs"]
mod element;
#[path = "../../host/src/bin/hiprun/run/npy.rs"]
mod npy;
#[path = "../../host/src/bin/hiprun/run/syntax.rs"]
mod syntax;
#[path = "../../host/src/bin/hiprun/values.rs"]
mod values;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if npy::is_npy(data) {
        let _ = npy::read(data.to_vec());
    } else if let Ok(word) = str::from_utf8(data) {
        let _ = syntax::parse(word);
        let _ = (values::size(word), values::dimensions(word), values::duration(word));
        let _ = word.parse::<hiprun_object::Target>();
    }
});
