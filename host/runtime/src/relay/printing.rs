//! Buffered printf on a GPU, through buffers of hiprun's own.
//!
//! As in AMD's runtime, the launch of a kernel that may print returns when the kernel has ended. The
//! program's thread waits inside HIP, from where it may never come back, so another reads the buffer.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use hiprun::End;
use hiprun::decoder::Run;
use hiprun::internal::{Listener, Listening};

use super::amd;
use super::code::{Image, Known};
use crate::abi::*;
use crate::state::output::Outlet;
use crate::state::{lock, process, report, thread};

/// The pause between two looks at a quiet buffer doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_micros(20), Duration::from_millis(1)];

/// The buffers that no launch has, each with its GPU. Freeing one would wait for every kernel.
static IDLE: Mutex<Vec<(i32, Listener)>> = Mutex::new(Vec::new());
/// How all launches that are being read have ended, after a fault or the time limit.
static END_OF_ALL: OnceLock<End> = OnceLock::new();
static READERS: AtomicUsize = AtomicUsize::new(0);

pub fn take_listener(image: &Image) -> Result<Listener, Status> {
    let mut idle = lock(&IDLE);
    if let Some(index) = idle.iter().position(|(device, _)| *device == image.device) {
        return Ok(idle.swap_remove(index).1);
    }
    drop(idle);
    let speaker = image.speaker();
    let bytes = process::session().printf_buffer;
    // SAFETY: the program launches these kernels with or without hiprun.
    let make = || unsafe { Listener::new(image.device as usize, bytes, speaker) };
    amd::aside(image.device, make).map_err(failed)
}

pub fn give_back(image: &Image, listener: Listener) {
    lock(&IDLE).push((image.device, listener));
}

fn failed(error: hiprun::Error) -> Status {
    report::error(format!("cannot read what kernels print: {error}"));
    hipErrorNotSupported
}

/// Empties the buffer for a launch of `known`.
pub fn listen(
    listener: &mut Listener,
    known: &Known,
    grid: [u32; 3],
    block: [u32; 3],
) -> Result<Listening, Status> {
    let mut run = Run::default();
    run.kernel.clone_from(&known.kernel().name);
    run.device = format!("hip:{}", known.image.device);
    run.target = known.image.object.target().to_string();
    run.grid = grid;
    run.block = block;
    listener.listen(known.image.speaker(), run).map_err(failed)
}

/// Prints what comes to `buffers` while `launch_and_wait` runs.
pub fn attend(buffers: Vec<Listening>, launch_and_wait: impl FnOnce() -> Status) -> Status {
    struct Reader;
    impl Drop for Reader {
        fn drop(&mut self) {
            READERS.fetch_sub(1, SeqCst);
        }
    }

    let has_ended = AtomicBool::new(false);
    READERS.fetch_add(1, SeqCst);
    let reader = Reader;
    std::thread::scope(|scope| {
        let reading = scope.spawn(|| {
            let _reader = reader;
            thread::make_own();
            read(buffers, &has_ended).map_err(failed)
        });
        let status = launch_and_wait();
        has_ended.store(true, SeqCst);
        reading.thread().unpark();
        status
    })
}

fn read(buffers: Vec<Listening>, has_ended: &AtomicBool) -> hiprun::Result<()> {
    let mut outlets = Vec::from_iter(buffers.iter().map(|_| Outlet::default()));
    let mut pause = PAUSES[0];
    while !has_ended.load(SeqCst) && END_OF_ALL.get().is_none() {
        pause = (pause * 2).min(PAUSES[1]);
        for (buffer, outlet) in buffers.iter().zip(&mut outlets) {
            for piece in buffer.take()? {
                outlet.take(piece);
                pause = PAUSES[0] / 2;
            }
        }
        if pause >= PAUSES[0] {
            std::thread::park_timeout(pause);
        }
    }
    let end = END_OF_ALL.get().unwrap_or(&End::Finished);
    for (buffer, mut outlet) in buffers.into_iter().zip(outlets) {
        let (pieces, outcome) = buffer.finish(end.clone())?;
        pieces.into_iter().for_each(|piece| outlet.take(piece));
        outlet.finish(&outcome);
    }
    Ok(())
}

/// Returns once all that the running kernels have printed is out.
pub fn end_all(end: End) {
    END_OF_ALL.get_or_init(|| end);
    while READERS.load(SeqCst) > 0 {
        std::thread::sleep(PAUSES[1]);
    }
}
