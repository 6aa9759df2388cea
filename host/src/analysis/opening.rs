//! What the start of a kernel's code tells about how to launch it.

use hiprun_object::{Kernel, Object};

use super::flow::Reader;

/// Kernels read their arguments and their index first, so this much code tells, and costs a launch little.
const BYTES_READ: u64 = 16 << 10;

pub struct Opening {
    pub reads_thread_index: bool,
    /// The offsets at which it loads arguments that its metadata does not have. Hidden ones are not counted.
    pub undeclared_arguments: Vec<u32>,
}

impl Opening {
    pub fn of(object: &Object, kernel: &Kernel) -> Self {
        let descriptor = &kernel.descriptor;
        let mut reader = Reader::new(object).limited(BYTES_READ);
        let code = reader.read(kernel.start_address(), descriptor.wave32, Some(descriptor));

        // Compilers widen a load over padding, but never start one in it.
        let is_declared = |word: u32| {
            kernel
                .args
                .iter()
                .any(|arg| word < arg.offset + arg.size && arg.offset < word.saturating_add(4))
        };
        let explicit_end = kernel.args.iter().map(|arg| arg.offset + arg.size).max().unwrap_or(0);
        let hidden =
            if kernel.hidden.is_empty() { 0..0 } else { explicit_end..kernel.kernarg_size };
        let undeclared = code
            .argument_loads
            .into_iter()
            .filter(|word| !is_declared(*word) && !hidden.contains(word));
        Self {
            reads_thread_index: code.reads_thread_index,
            undeclared_arguments: undeclared.collect(),
        }
    }
}
