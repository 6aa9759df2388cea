//! Machine code, decoded for every family. A whole code object is also read as `hiprun check` reads it.

#![no_main]

use hiprun::internal::analysis::CallGraph;

const PROCESSORS: [&str; 8] =
    ["gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(object) = hiprun_object::Object::parse(data.to_vec()) {
        let mut graph = CallGraph::new(&object);
        for kernel in object.kernels() {
            graph.reach(&[kernel]);
            graph.dynamic_stack_causes(kernel);
        }
        return;
    }
    for processor in PROCESSORS {
        let mut end = 0;
        for instruction in
            hiprun_emulator::disassemble(processor, processor.starts_with("gfx1"), data)
                .unwrap()
                .take(64)
        {
            assert!(instruction.offset == end && instruction.length > 0);
            end += instruction.length;
        }
    }
});
