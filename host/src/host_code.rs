//! Frames and faults in a program's host code, shown as those of a kernel are.

use hiprun_object::{HostFile, Kernel};

use crate::backend::ROCM_STACK_CUT;
use crate::diagnosis::user_location;
use crate::{Fault, FaultKind, Frame, Location, Report};

/// The frames at `address` of a program or library: those inlined, then the function that holds it.
/// There are none without line tables.
pub fn frames(file: &HostFile, address: u64) -> Vec<Frame> {
    let found = file.frames(address);
    let count = found.len();
    let frames = found.into_iter().enumerate().map(|(index, frame)| {
        let place = frame.file.zip(frame.line);
        Frame {
            function: frame.function.unwrap_or_else(|| "<unknown>".to_owned()),
            offset: address,
            location: place.map(|(file, line)| Location { file, line, column: frame.column }),
            inlined: index + 1 < count,
            count: 1,
        }
    });
    frames.collect()
}

/// The frame of an address in a file without line tables.
pub fn unplaced_frame(file_name: String, address: u64) -> Frame {
    Frame { function: file_name, offset: address, location: None, inlined: false, count: 1 }
}

/// The innermost line outside of HIP's and the compiler's headers.
pub fn location(frames: &[Frame]) -> Option<&Location> {
    user_location(frames)
}

/// A fault that is blamed on a host thread.
pub fn fault(kind: FaultKind, message: String, backtrace: Vec<Frame>, help: String) -> Fault {
    Fault { backtrace, help: Some(help), ..*Fault::unplaced(kind, message) }
}

/// The fault of a launch that was given all the stack that it asked for, and used more than the
/// program's `limit`. Only so can a report say which limit would do. It has no frames yet.
pub fn stack_overflow(report: &Report, kernel: &Kernel, limit: u64) -> Option<Fault> {
    let stack = report.stack();
    // HIP gives at least the part that the compiler could count.
    let allowed = limit.max(stack.fixed.into());
    let peak = stack.peak.filter(|&peak| u64::from(peak) > allowed)?;
    let message = format!(
        "stack overflow in `{}`: it needs {peak} bytes per thread, and the limit is {allowed}",
        kernel.plain_name()
    );
    let mut help = format!(
        "before this launch, call\n  hipDeviceSetLimit(hipLimitStackSize, {peak});\n\
         This is measured for this input and is no bound."
    );
    if peak > ROCM_STACK_CUT {
        help +=
            &format!("\nROCm up to 6.3 silently cuts a dynamic stack to {ROCM_STACK_CUT} bytes.");
    }
    Some(fault(FaultKind::StackOverflow, message, Vec::new(), help))
}
