//! Measuring a GPU launch's stack by running it on the emulator first.

use std::collections::hash_map::{Entry, HashMap};

use super::delivery::{Delivery, Waits};
use super::unit::Unit;
use super::{Callbacks, Inner, Launch, Passed, Settings};
use crate::device::RawBuffer;
use crate::print::GPU_DEFAULT_BYTES;
use crate::{Arg, Device, End, Error, Report, Result, Stack, StackUse};

const CHUNK_BYTES: usize = 1 << 20;

/// Sizes `stack` from a run on the emulator, if the launch asks for that and its device cannot measure. Returns how
/// that run ended.
pub(super) fn size_stack(launch: &mut Launch<'_>, stack: &mut StackUse) -> Result<Option<End>> {
    let is_wanted = launch.settings.stack == Stack::Measure && stack.dynamic;
    if !is_wanted || launch.unit.device.abilities().measures_stack {
        return Ok(None);
    }
    let unmeasured = |error| Error::Unmeasured(Box::new(error));
    let rehearsal = rehearse(launch).map_err(unmeasured)?;
    match rehearsal.end() {
        End::Finished => {
            let largest = launch.unit.device.abilities().largest_stack;
            *stack = stack.measured(rehearsal.stack_peak().unwrap_or(0), largest);
        }
        End::Fault(fault) => return Err(unmeasured(Error::Fault(fault.clone()))),
        End::TimedOut(_) | End::Cancelled(_) => {}
    }
    Ok(Some(rehearsal.end().clone()))
}

/// Runs `launch` on an emulator, with copies of its buffers and of its module's globals.
fn rehearse(launch: &mut Launch<'_>) -> Result<Report> {
    let unit = launch.unit;
    let emulator = Device::emulator(&unit.object.target().to_string())?;
    let twin = Unit::new(emulator.clone(), unit.object.clone(), unit.path.clone());
    copy_globals(unit, &twin)?;

    // A buffer that is passed twice stays one buffer.
    let mut copies = HashMap::new();
    let mut args = launch.settings.args.clone();
    for Arg(passed, inner) in &mut args {
        let own = if let Passed::Buffer(buffer) = passed { Some(buffer) } else { None };
        for buffer in own.into_iter().chain(inner.iter_mut().map(|inner| &mut inner.buffer)) {
            *buffer = match copies.entry(buffer.memory.address()) {
                Entry::Occupied(copy) => RawBuffer::clone(copy.get()),
                Entry::Vacant(room) => room.insert(copy_buffer(buffer, &emulator)?).clone(),
            };
        }
        if !inner.is_empty() {
            point_at_copies(passed, inner, &copies)?;
        }
    }
    let printf_buffer = launch.settings.printf_buffer.or(Some(GPU_DEFAULT_BYTES));
    let settings = Settings {
        args,
        printf_buffer,
        stack: Stack::Auto,
        finalize: false,
        ..launch.settings.clone()
    };
    let on_progress = launch.callbacks.on_progress.as_mut().map(|callback| Box::new(callback) as _);
    let callbacks =
        Callbacks { delivery: Some(Delivery::to_printer(&Waits::default(), drop)), on_progress };
    Launch { unit: &twin, kernel: launch.kernel, settings, callbacks }.run()
}

/// Changes each address of an original, in an argument and its inner buffers, to that of the copy.
fn point_at_copies(
    passed: &mut Passed,
    inner: &[Inner],
    copies: &HashMap<u64, RawBuffer>,
) -> Result<()> {
    let change = |bytes: &mut [u8]| {
        for word in bytes.as_chunks_mut().0 {
            if let Some(copy) = copies.get(&u64::from_le_bytes(*word)) {
                *word = copy.memory.address().to_le_bytes();
            }
        }
    };
    let mut buffers: Vec<&RawBuffer> = inner.iter().map(|inner| &inner.buffer).collect();
    match passed {
        Passed::Bytes(bytes) => change(bytes),
        Passed::Buffer(buffer) => buffers.push(buffer),
        _ => {}
    }
    // A table of pointers comes from one word of a command line, so it is small.
    for buffer in buffers.into_iter().filter(|buffer| buffer.bytes <= CHUNK_BYTES as u64) {
        let mut bytes = vec![0; buffer.bytes as usize];
        buffer.memory.read(0, &mut bytes)?;
        change(&mut bytes);
        buffer.memory.write(0, &bytes)?;
    }
    Ok(())
}

fn copy_buffer(from: &RawBuffer, device: &Device) -> Result<RawBuffer> {
    let to = device.zeroed::<u8>(from.bytes as usize)?.raw;
    let mut chunk = vec![0; CHUNK_BYTES];
    for start in (0..from.bytes).step_by(CHUNK_BYTES) {
        let chunk = &mut chunk[..CHUNK_BYTES.min((from.bytes - start) as usize)];
        from.memory.read(start, chunk)?;
        to.memory.write(start, chunk)?;
    }
    Ok(to)
}

/// Copies what earlier launches and the host left in the globals. Words that point into the image
/// are moved to the twin's.
fn copy_globals(from: &Unit, to: &Unit) -> Result<()> {
    let Some(program) = from.state().as_ref().map(|loaded| loaded.program.clone()) else {
        return Ok(());
    };
    for symbol in from.variables() {
        let source = program.global(symbol)?;
        let copy = to.global(symbol)?;
        let mut bytes = vec![0; symbol.size as usize];
        source.read(0, &mut bytes)?;
        for word in bytes.as_chunks_mut().0 {
            let offset =
                program.base().and_then(|base| u64::from_le_bytes(*word).checked_sub(base));
            if let Some(offset) = offset.filter(|&offset| offset < from.object.image_size()) {
                *word = (copy.address() - symbol.address + offset).to_le_bytes();
            }
        }
        copy.write(0, &bytes)?;
    }
    Ok(())
}
