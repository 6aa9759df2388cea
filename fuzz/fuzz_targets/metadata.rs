//! One code object: its ELF tables, metadata, names, line tables, types, relocations and edits.

#![no_main]

use hiprun_object::{Edits, Object, find_kernels};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(object) = Object::parse(data.to_vec()) else {
        return;
    };
    for kernel in object.kernels() {
        assert_eq!(kernel.parameters().len(), kernel.args.len());
        let occupancy = kernel.occupancy(object.target());
        assert!((1..=occupancy.max_waves).contains(&occupancy.waves));
        find_kernels(object.kernels(), |kernel| kernel, &kernel.signature());
        find_kernels(object.kernels(), |kernel| kernel, "k");
        object.locate(kernel.entry_address());
    }
    for symbol in object.symbols() {
        object.locate(symbol.address + symbol.size / 2);
        object.variable_type(symbol);
    }
    if object.image_size() < 1 << 20 {
        let _ = object.write_image(1 << 40, &mut vec![0; object.image_size() as usize]);
    }
    let edits = Edits {
        printf: true,
        hostcall: true,
        local_pointers: true,
        heap: true,
        init_fini: true,
        stack: Some(100_000),
    };
    if let Ok(edited) = object.edited(&edits) {
        assert_eq!(edited.bytes().len(), data.len());
    }
    let _ = object.without_repeated_formats();
});
