//! Kernels that the program puts into graphs.
//!
//! A node keeps its arguments, so each object that prints from a graph gets a printf buffer for good.
//! Which graph holds which node is not followed: once there is such a buffer, every launch of a
//! graph is waited for while all of them are read.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once};

use hiprun::internal::Listener;

use super::code::Known;
use super::flight::{self, Stream, Work};
use super::{fault, launch, printing};
use crate::abi::*;
use crate::state::{lock, report, saving, turns};

/// The streams in which a recording began.
static RECORDING: Mutex<BTreeSet<Stream>> = Mutex::new(BTreeSet::new());
static IS_ANY_RECORDING: AtomicBool = AtomicBool::new(false);
/// Each with the first kernel that got it. The lock is held while they are read.
static BUFFERS: Mutex<Vec<(Known, Listener)>> = Mutex::new(Vec::new());

pub fn set_recording(stream: Stream, is_recording: bool) {
    let mut streams = lock(&RECORDING);
    if is_recording {
        streams.insert(stream);
    } else {
        streams.remove(&stream);
    }
    IS_ANY_RECORDING.store(!streams.is_empty(), Relaxed);
}

pub fn is_any_recording() -> bool {
    IS_ANY_RECORDING.load(Relaxed)
}

/// Whether work for `stream` goes into a graph. An event may have joined it to another's recording.
pub fn is_recording(stream: Stream) -> bool {
    let mut status = 0_u32;
    is_any_recording()
        && amd!(hipStreamIsCapturing(stream.handle, &raw mut status)) == hipSuccess
        && status != 0
}

/// Prepares for a node of `known`. Returns the printf buffer that it must be given, if any.
pub fn add_node(known: &Known) -> Result<Option<Address>, Status> {
    static WARNING: Once = Once::new();

    if saving::is_named(known.kernel()) {
        WARNING.call_once(|| {
            let name = known.kernel().plain_name();
            report::warning(format_args!(
                "`{name}` is in a graph, whose launches only `--device emu` can capture"
            ));
        });
    }
    if !known.takes_buffer() {
        return Ok(None);
    }
    let mut buffers = lock(&BUFFERS);
    if let Some((_, listener)) = buffers.iter().find(|(it, _)| Arc::ptr_eq(&it.image, &known.image))
    {
        return Ok(Some(listener.address()));
    }
    let listener = printing::take_listener(&known.image)?;
    let address = listener.address();
    buffers.push((known.clone(), listener));
    Ok(Some(address))
}

/// `pass_on` makes the program's call.
pub fn launch(stream: Stream, pass_on: &dyn Fn() -> Status) -> Result<Status, Status> {
    if is_recording(stream) {
        return Ok(pass_on());
    }
    fault::watch()?;
    let _turn = turns::shared();
    let mut buffers = lock(&BUFFERS);
    let listen = |(known, listener): &mut (Known, Listener)| {
        printing::listen(listener, known, [0; 3], [0; 3])
    };
    let listening = buffers.iter_mut().map(listen).collect::<Result<Vec<_>, _>>()?;
    let ticket = flight::take_off(stream, Work::Graph);
    if listening.is_empty() {
        drop(buffers);
        return Ok(launch::submit(stream, ticket, false, pass_on));
    }
    Ok(printing::attend(listening, || launch::submit(stream, ticket, true, pass_on)))
}
