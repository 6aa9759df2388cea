//! `--capture` on a GPU.
//!
//! Before a launch that may be saved, the GPU is left to finish all its work, and memory is copied to
//! the host. The launch then stands until its end is known: at once if its result is wanted, and
//! otherwise at the next launch or at a fault.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Arc, Mutex};

use hiprun::internal::MemoryKind;
use hiprun::internal::capture::{Area, AreaKind, Ended, Ending, Head, Subject};
use hiprun_object::demangle;

use super::code::{Image, Known};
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
        let managed = managed_variables(image);
        let mut live = memory::live(&arguments);
        live.splice(0..0, managed.values().cloned());
        let subject = Subject::new(head, arguments, image.object.clone(), live, &memory::freed);
        // HIP sets the pointers to managed variables only inside the first launch.
        Saving::begin(keep, subject, &mut |area, offset, into| match managed.get(&area.address) {
            Some(value) => (&value.address.to_le_bytes()[..]).read_exact(into),
            None => memory::read(area, offset, into),
        })
    };
    let saving = turn.reading(|| amd::aside(image.device, read));
    *lock(&STANDING) = saving;
}

/// The image's managed variables, by the address of the pointer through which kernels reach each.
fn managed_variables(image: &Image) -> BTreeMap<Address, Area> {
    let found = image.object.managed_variables().into_iter().filter_map(|(pointer, value)| {
        let place = Area::new(image.base()? + pointer.address, 8, AreaKind::Variable, None);
        let address = image.managed(&pointer.name).or_else(|| {
            let mut word = [0; 8];
            memory::read(&place, 0, &mut word).ok()?;
            Some(u64::from_le_bytes(word)).filter(|&address| address != 0)
        })?;
        let kind = AreaKind::Labelled(MemoryKind::ManagedGlobal);
        let name = Arc::new(demangle(&pointer.name).into_owned());
        Some((place.address, Area::new(address, value.size, kind, Some(name))))
    });
    found.collect()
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
