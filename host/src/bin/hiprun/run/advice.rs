//! What the kernel's code tells about the launch that was typed.

use hiprun::internal::analysis::Opening;
use hiprun_object::{Kernel, Object};

use crate::say;

/// How many offsets a warning lists.
const LISTED: usize = 4;

/// `is_one_thread` means that the block was left at its default of one thread.
pub fn give(object: &Object, kernel: &Kernel, grid: [u32; 3], is_one_thread: bool) {
    if !kernel.has_code {
        return;
    }
    let opening = Opening::of(object, kernel);
    if is_one_thread && opening.reads_thread_index {
        let blocks = say::count(
            grid.iter().fold(1, |blocks: u64, &extent| blocks.saturating_mul(extent.into())),
            "block",
        );
        say::note(format_args!(
            "the kernel reads its thread index, but runs as {blocks} of 1 thread; set the shape with --block and --grid"
        ));
    }
    if !opening.undeclared_arguments.is_empty() {
        let listed = opening.undeclared_arguments.iter().take(LISTED).map(u32::to_string);
        let more = if opening.undeclared_arguments.len() > LISTED { " and more" } else { "" };
        say::warning(format_args!(
            "the kernel reads argument bytes that its metadata does not declare, at offset {}{more}; no argument can set them",
            listed.collect::<Vec<_>>().join(", ")
        ));
    }
}
