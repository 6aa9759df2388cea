//! Bundles, compressed or not, host binaries, offload binaries, and `ar` and `.kpack` archives.

#![no_main]

use hiprun_object::Container;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(container) = Container::parse(data.to_vec()) else {
        return;
    };
    for target in container.targets() {
        assert_eq!(&target.to_string().parse::<hiprun_object::Target>().unwrap(), target);
        assert!(!container.entries_for(target).is_empty());
    }
    for entry in container.entries() {
        let _ = entry.bytes();
    }
});
