//! Puts names to the addresses in what the emulator reports.

use std::collections::BTreeMap;
use std::ops::Range;

use hiprun_emulator::{self as emulator, Position, Space};
use hiprun_object::{SymbolKind, demangle};

use crate::backtrace::Symbolizer;
use crate::launch::{Passed, Plan};
use crate::{Access, Arg, Device, Fault, FaultKind, Frame, Region, WavePosition};

/// Below this, an address is taken for a null pointer plus an offset.
const NEAR_NULL: u64 = 1 << 32;

/// What is known about a launch that faulted.
pub(crate) struct Scene<'a> {
    pub device: &'a Device,
    pub symbolizer: Symbolizer<'a>,
    pub plan: &'a Plan<'a>,
    pub args: &'a [Arg],
    pub printf_buffer: u64,
}

impl Scene<'_> {
    pub fn explain(&self, fault: &emulator::Fault) -> Fault {
        let position = &fault.position;
        let backtrace = self.symbolizer.backtrace(&position.calls);
        let (mut access, mut help) = (None, None);
        let (kind, message) = match fault.kind {
            emulator::FaultKind::OutOfBounds { access: kind, ref space, address, size } => {
                let missed = self.access(kind != emulator::Access::Read, space, address, size);
                let message = self.out_of_bounds(kind, &missed);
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
                let (space, offset) = (Space::Scratch { size: limit }, needed - u64::from(size));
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
            emulator::FaultKind::Trap { code } => (FaultKind::Trap, trap(code, &backtrace)),
            emulator::FaultKind::Deadlock => {
                help = Some(
                    "every thread of a block that has not returned must reach the barrier"
                        .to_owned(),
                );
                (FaultKind::Deadlock, "deadlock: this barrier can never complete".to_owned())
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
        }
    }

    fn access(&self, write: bool, space: &Space, address: u64, bytes: u32) -> Access {
        // An offset below zero has wrapped around 2^32.
        let signed = i64::from(address as i32);
        let (region, region_bytes, offset) = match space {
            Space::Lds { size } => (Some(Region::Lds), (*size).into(), signed),
            Space::Scratch { size } => (Some(Region::Stack), (*size).into(), signed),
            Space::Global { nearest: Some(near) } => {
                let near = self.last_variable(near, address).unwrap_or(near.clone());
                (
                    Some(self.region(&near)),
                    near.end - near.start,
                    address.wrapping_sub(near.start) as i64,
                )
            }
            Space::Global { nearest: None } => (None, 0, 0),
        };
        Access { write, bytes, address, region, region_bytes, offset }
    }

    /// Constants are checked by the section. An access past its end has missed the variable that ends it.
    fn last_variable(&self, range: &Range<u64>, address: u64) -> Option<Range<u64>> {
        let base = self.symbolizer.base;
        let end = range.end.checked_sub(base)?;
        let symbol = self.symbolizer.object.symbol_at(end.checked_sub(1)?)?;
        let start = base + symbol.address;
        let is_variable = symbol.kind != SymbolKind::Function && !symbol.name.ends_with(".kd");
        (is_variable && symbol.size == end - symbol.address && address >= start)
            .then_some(start..range.end)
    }

    fn region(&self, range: &Range<u64>) -> Region {
        if let Some((index, _)) = self.buffers().find(|(_, buffer)| buffer == range) {
            return Region::Argument(index);
        }
        let (object, in_image) =
            (self.symbolizer.object, range.start.wrapping_sub(self.symbolizer.base));
        if let Some(symbol) =
            object.symbol_at(in_image).filter(|symbol| symbol.size == range.end - range.start)
        {
            return Region::Global(demangle(&symbol.name).into_owned());
        }
        Region::Other(
            match object.sections().iter().find(|section| section.range.contains(&in_image)) {
                Some(section) => format!("section `{}`", section.name),
                None if range.start == self.printf_buffer => "the printf buffer".to_owned(),
                None if self.device.0.heap.has_block_at(range.start) => {
                    "a block from `malloc`".to_owned()
                }
                None => format!("the allocation at {:#x}", range.start),
            },
        )
    }

    /// The buffer arguments' indices and addresses.
    fn buffers(&self) -> impl Iterator<Item = (usize, Range<u64>)> {
        self.args.iter().enumerate().filter_map(|(index, arg)| match &arg.0 {
            Passed::Buffer(buffer) => {
                Some((index, buffer.memory.address()..buffer.memory.address() + buffer.bytes))
            }
            _ => None,
        })
    }

    fn describe(&self, region: &Region) -> String {
        match region {
            Region::Argument(index) => match &self.plan.kernel.args[*index].name {
                Some(name) => format!("argument {index} (`{name}`)"),
                None => format!("argument {index}"),
            },
            Region::Global(name) => format!("global `{name}`"),
            Region::Lds => "the block's shared memory (LDS)".to_owned(),
            Region::Stack => "the thread's stack".to_owned(),
            Region::Other(description) => description.clone(),
        }
    }

    fn out_of_bounds(&self, kind: emulator::Access, access: &Access) -> String {
        let verb = match kind {
            emulator::Access::Read => "read",
            emulator::Access::Write => "write",
            emulator::Access::Atomic => "atomic access",
        };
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
        format!("out-of-bounds {verb} of {} {place}", bytes(access.bytes))
    }

    /// Names an address that lies inside something, or nowhere.
    fn name_of(&self, address: u64) -> String {
        let (object, in_image) =
            (self.symbolizer.object, address.wrapping_sub(self.symbolizer.base));
        if let Some((index, range)) = self.buffers().find(|(_, range)| range.contains(&address)) {
            format!(
                "offset {} of {}",
                address - range.start,
                self.describe(&Region::Argument(index))
            )
        } else if let Some(symbol) = object.symbol_at(in_image) {
            format!("offset {} of `{}`", in_image - symbol.address, demangle(&symbol.name))
        } else if let Some(section) =
            object.sections().iter().find(|section| section.range.contains(&in_image))
        {
            format!("offset {} of section `{}`", in_image - section.range.start, section.name)
        } else {
            format!("address {address:#x}")
        }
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

fn bytes(count: impl Into<u64>) -> String {
    match count.into() {
        1 => "1 byte".to_owned(),
        count => format!("{count} bytes"),
    }
}

/// Groups stopped waves by where they were in the source, or else by function. The group of the
/// lowest wave comes first.
pub(crate) fn group_positions(
    symbolizer: Symbolizer<'_>,
    positions: &[Position],
) -> Vec<WavePosition> {
    let mut groups = Vec::<WavePosition>::new();
    let mut by_place = BTreeMap::new();
    for &Position { block, thread, ref calls, at_barrier } in positions {
        let found = WavePosition {
            waves: 0,
            block,
            thread,
            at_barrier,
            backtrace: symbolizer.backtrace_near(calls),
        };
        let place = found.location().map(ToString::to_string);
        let place = place.or_else(|| Some(found.backtrace.first()?.function.clone()));
        let index = *by_place.entry((place, at_barrier)).or_insert_with(|| {
            groups.push(found);
            groups.len() - 1
        });
        groups[index].waves += 1;
    }
    groups
}
