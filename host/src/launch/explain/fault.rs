//! The emulator's faults, in words.

use hiprun_emulator::{self as emulator, Space};

use super::Scene;
use crate::device::count_bytes as bytes;
use crate::launch::undeclared;
use crate::{Access, Fault, FaultKind, Frame, Region};

/// Below this, an address is taken for a null pointer plus an offset.
const NEAR_NULL: u64 = 1 << 32;

impl Scene<'_> {
    pub fn explain(&self, fault: &emulator::Fault) -> Fault {
        let position = &fault.position;
        let backtrace = self.symbolizer.backtrace(&position.calls);
        let mut access = None;
        let mut help = None;
        let version = self.symbolizer.object.version();
        let (kind, message) = match fault.kind {
            emulator::FaultKind::OutOfBounds { address, .. }
                if let Some((message, advice)) =
                    undeclared::explain(address, self.plan.kernel, version) =>
            {
                help = Some(advice);
                (FaultKind::OutOfBounds, message)
            }
            emulator::FaultKind::OutOfBounds { access: kind, ref space, address, size } => {
                let mut missed = self.access(kind != emulator::Access::Read, space, address, size);
                let message = if let Some(bad) = self.bad_pointer(&mut missed) {
                    help = Some(bad.help);
                    format!("{} of {} {}", verb(kind), bytes(size), bad.place)
                } else {
                    help = self.passed_as(&missed);
                    self.out_of_bounds(kind, &missed)
                };
                if missed.region == Some(Region::Lds)
                    && missed.offset >= 0
                    && self.plan.dynamic_lds == 0
                {
                    help = Some("if the array is `extern __shared__`: the launch has no dynamic shared memory".to_owned());
                }
                access = Some(missed);
                (FaultKind::OutOfBounds, message)
            }
            emulator::FaultKind::ReadOnly { address, size } => (
                FaultKind::OutOfBounds,
                format!(
                    "write of {} to {}, which is read-only",
                    bytes(size),
                    self.name_of(address)
                ),
            ),
            emulator::FaultKind::MisalignedAtomic { address, size } => {
                let place = self.name_of(address);
                (
                    FaultKind::OutOfBounds,
                    format!(
                        "atomic access of {} to {place}, which is not aligned to that size",
                        bytes(size)
                    ),
                )
            }
            // From v5 on, a static stack is known to hold every call, so this is a stray index.
            emulator::FaultKind::StackOverflow { needed, limit, access: kind, size }
                if !self.plan.stack.dynamic && self.symbolizer.object.version() >= 5 =>
            {
                let space = Space::Scratch { size: limit };
                let offset = needed - u64::from(size);
                let missed = access.insert(self.access(
                    kind != emulator::Access::Read,
                    &space,
                    offset,
                    size,
                ));
                (FaultKind::OutOfBounds, self.out_of_bounds(kind, missed))
            }
            emulator::FaultKind::StackOverflow { needed, limit, .. } => {
                help = self.stack_help(limit);
                let function = backtrace
                    .iter()
                    .find(|frame| !frame.inlined)
                    .map_or("", |frame| &frame.function);
                let depth = position.calls.len().saturating_sub(1);
                let message = format!(
                    "stack overflow in `{function}` at call depth {depth}: it needs at least {needed} bytes, and the limit is {limit} per thread"
                );
                (FaultKind::StackOverflow, message)
            }
            emulator::FaultKind::BadCall { target } => {
                help = Some(
                    "if this is no mistake of the source: LLVM leaves such calls when it removes a function built for \
                     another target or wave size, which `-Rpass=amdgpu-remove-incompatible-functions` reports"
                        .to_owned(),
                );
                let message = match target {
                    0 => "call through a null pointer".to_owned(),
                    _ => format!("call to {}, which is not code", self.name_of(target)),
                };
                (FaultKind::BadCall, message)
            }
            emulator::FaultKind::UndeclaredRegister { kind, number, declared } => {
                let (letter, name, directive) = match kind {
                    emulator::RegisterKind::Vector => ('v', "VGPRs", "vgpr"),
                    emulator::RegisterKind::Accumulator => ('a', "AGPRs", "vgpr"),
                    emulator::RegisterKind::Scalar => ('s', "SGPRs", "sgpr"),
                };
                help = Some(format!("in assembly, raise `.amdhsa_next_free_{directive}`"));
                let message = format!(
                    "use of register {letter}{number}, but the kernel's descriptor declares {declared} {name}"
                );
                (FaultKind::OutOfBounds, message)
            }
            emulator::FaultKind::Trap { code } => (FaultKind::Trap, trap(code, &backtrace)),
            emulator::FaultKind::Deadlock(ref deadlock) => {
                return self.deadlock(deadlock, position);
            }
        };
        Fault {
            kind,
            message,
            block: Some(position.block),
            thread: Some(position.thread),
            access,
            backtrace,
            help,
            waiting: Vec::new(),
        }
    }

    fn out_of_bounds(&self, kind: emulator::Access, access: &Access) -> String {
        let Access { address, offset, region_bytes, .. } = *access;
        let place = match &access.region {
            None if address == 0 => "through a null pointer".to_owned(),
            None if address < NEAR_NULL => {
                format!("at {address:#x}, likely through a null pointer")
            }
            None => format!("at {address:#x}, far from any allocation"),
            Some(region) => {
                let over = (offset + i64::from(access.bytes)).saturating_sub_unsigned(region_bytes);
                let miss = match offset {
                    ..0 => format!("{} before its start", bytes(offset.unsigned_abs())),
                    _ => format!("{} past its end", bytes(over.unsigned_abs())),
                };
                format!(
                    "at offset {offset} of {}, which has {}: {miss}",
                    self.describe(region),
                    bytes(region_bytes)
                )
            }
        };
        format!("out-of-bounds {} of {} {place}", verb(kind), bytes(access.bytes))
    }

    fn stack_help(&self, limit: u32) -> Option<String> {
        let target = &self.device.0.target;
        if limit >= target.max_stack() {
            Some(format!(
                "no thread of {} can have more; is the recursion endless?",
                target.processor()
            ))
        } else if self.symbolizer.object.version() < 5 && !self.plan.stack.dynamic {
            Some(
                "code object v4 has only the compiler's guess at the size of a dynamic stack; \
                 compile with -mcode-object-version=5"
                    .to_owned(),
            )
        } else {
            None
        }
    }
}

fn trap(code: u32, backtrace: &[Frame]) -> String {
    /// What compilers emit for `abort` and `__builtin_trap`.
    const ABORT: u32 = 2;
    let within = |parts: &[&str]| {
        backtrace.iter().any(|frame| parts.iter().any(|part| frame.function.contains(part)))
    };
    match code {
        _ if within(&["__assert_fail", "__assertfail", "__hiprun_assert"]) => {
            "an assertion failed".to_owned()
        }
        _ if within(&["core::panicking::", "rust_begin_unwind"]) => {
            "the kernel panicked".to_owned()
        }
        ABORT => "the kernel trapped".to_owned(),
        _ => format!("the kernel trapped with code {code}"),
    }
}

fn verb(kind: emulator::Access) -> &'static str {
    match kind {
        emulator::Access::Read => "read",
        emulator::Access::Write => "write",
        emulator::Access::Atomic => "atomic access",
    }
}
