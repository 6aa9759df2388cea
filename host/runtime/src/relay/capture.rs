//! `--capture` on a GPU.
//!
//! Before a launch that may be saved, the GPU is left to finish all its work, and memory is copied to
//! the host. The launch then stands until its end is known: at once if its result is wanted, and
//! otherwise at the next launch or at a fault.

use std::sync::Mutex;

use hiprun::internal::capture::{Ended, Ending, Head, Subject};

use super::code::Known;
use super::{amd, fault, flight, graphs, memory};
use crate::abi::*;
use crate::state::lock;
use crate::state::saving::{self, Keep, Saving};
use crate::state::turns::Turn;

static STANDING: Mutex<Option<Saving>> = Mutex::new(None);

/// Waits for all work of the calling thread's GPU.
pub fn synchronize() -> Status {
    let device = amd::device();
    let wait = || amd!(hipDeviceSynchronize());
    fault::check_wait(flight::await_all(|stream| stream.device == device, wait))
}

/// Reads memory for a launch that is about to be made.
pub fn begin(keep: Keep, mut head: Head, arguments: Vec<u8>, known: &Known, turn: &Turn) {
    if graphs::is_any_recording() {
        if keep == Keep::Always {
            saving::failed(
                head.launch,
                &"a stream is being recorded, which a wait for the GPU would end",
            );
        }
        return;
    }
    if synchronize() != hipSuccess {
        return;
    }
    // Two copies of all memory are not to be held at once.
    drop(lock(&STANDING).take());
    let image = &known.image;
    head.base = image.base();
    let read = || {
        let live = memory::live(&arguments);
        let subject = Subject::new(head, arguments, image.object.clone(), live, &memory::freed);
        Saving::begin(keep, subject, &mut memory::read)
    };
    let saving = turn.reading(|| amd::aside(image.device, read));
    *lock(&STANDING) = saving;
}

pub fn is_standing(number: u64) -> bool {
    lock(&STANDING).as_ref().is_some_and(|saving| saving.number == number)
}

pub fn take(number: u64) -> Option<Saving> {
    lock(&STANDING).take_if(|saving| saving.number == number)
}

/// Saves the result of a launch that has finished.
pub fn finish(number: u64, device: i32, turn: &Turn) {
    let Some(saving) = take(number) else { return };
    turn.reading(|| {
        let ending = Ending { ended: Ended::Finished, is_overlapped: turn.is_overlapped() };
        amd::aside(device, || saving.finish(&ending, &mut memory::read));
    });
}

/// Saves the standing launch, if it is the one that did not finish. No memory is read for that.
pub fn finish_standing(number: Option<u64>, ended: Ended) {
    let standing = lock(&STANDING).take().filter(|saving| Some(saving.number) == number);
    if let Some(saving) = standing {
        saving.finish(&Ending { ended, is_overlapped: false }, &mut memory::read);
    }
}
