//! Capturing the work of streams into a graph.
//!
//! A stream in a capture keeps its tails: the nodes that its next work depends on. An event that
//! is recorded there copies them, and a stream that waits for that event joins the capture and
//! adds them to its own. In the end, all must lead back to the stream that began.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use super::graph::Graph;
use super::stream::{Ordering, Stream};
use super::work::Work;
use super::{Result, handles, lock, require, thread};
use crate::abi::*;

static OPEN: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());

pub struct Capture {
    pub id: u64,
    pub graph: Arc<Graph>,
    mode: u32,
    thread: ThreadId,
    /// The stream that began comes first. There are none once the capture has ended.
    streams: Mutex<Vec<Arc<Stream>>>,
    is_invalid: AtomicBool,
}

/// A place in a capture.
#[derive(Clone)]
pub struct Membership {
    pub capture: Arc<Capture>,
    /// Shared, so that the program can be lent them until they change.
    pub tails: Arc<Vec<Handle>>,
}

impl Membership {
    pub fn is_open(&self) -> bool {
        !lock(&self.capture.streams).is_empty()
    }

    /// Its `hipStreamCaptureStatus`.
    pub fn status(&self) -> u32 {
        if self.capture.is_invalid.load(Relaxed) {
            hipStreamCaptureStatusInvalidated
        } else {
            hipStreamCaptureStatusActive
        }
    }

    pub fn add_tails(&mut self, more: &[Handle]) {
        let tails = Arc::make_mut(&mut self.tails);
        tails.extend(more);
        tails.sort_unstable();
        tails.dedup();
    }
}

impl Capture {
    fn invalidate<T>(&self, status: Status) -> Result<T> {
        self.is_invalid.store(true, Relaxed);
        Err(status.into())
    }

    /// Returns the tails of each stream.
    fn close(&self) -> Vec<Arc<Vec<Handle>>> {
        lock(&OPEN).retain(|open| open.id != self.id);
        let streams = std::mem::take(&mut *lock(&self.streams));
        streams.iter().filter_map(|stream| Some(lock(&stream.capture).take()?.tails)).collect()
    }

    fn began_on(&self, stream: &Stream) -> bool {
        lock(&self.streams).first().is_some_and(|first| first.handle == stream.handle)
    }
}

pub fn membership(stream: &Stream) -> Option<Membership> {
    lock(&stream.capture).clone()
}

pub fn is_capturing(stream: &Stream) -> bool {
    lock(&stream.capture).is_some()
}

/// Captures into `graph` after `tails`, or else into a new graph.
pub fn begin(
    stream: &Arc<Stream>,
    mode: u32,
    graph: Option<Arc<Graph>>,
    tails: Vec<Handle>,
) -> Result {
    require(stream.ordering != Ordering::Null, hipErrorStreamCaptureUnsupported)?;
    require(mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue)?;
    require(!is_capturing(stream), hipErrorIllegalState)?;
    let capture = Arc::new(Capture {
        id: handles::fresh(),
        graph: graph.unwrap_or_else(Graph::create),
        mode,
        thread: std::thread::current().id(),
        streams: vec![stream.clone()].into(),
        is_invalid: false.into(),
    });
    lock(&OPEN).push(capture.clone());
    *lock(&stream.capture) = Some(Membership { capture, tails: tails.into() });
    Ok(())
}

pub fn end(stream: &Stream) -> Result<Handle> {
    let capture = membership(stream).ok_or(hipErrorIllegalState)?.capture;
    require(capture.began_on(stream), hipErrorStreamCaptureUnmatched)?;
    let is_own = capture.thread == std::thread::current().id();
    require(
        is_own || capture.mode == hipStreamCaptureModeRelaxed,
        hipErrorStreamCaptureWrongThread,
    )?;
    let tails = capture.close();
    require(!capture.is_invalid.load(Relaxed), hipErrorStreamCaptureInvalidated)?;
    let joined = capture.graph.ancestry(&tails[0]);
    let is_joined = tails.iter().flat_map(|tails| tails.iter()).all(|tail| joined.contains(tail));
    require(is_joined, hipErrorStreamCaptureUnjoined)?;
    Ok(capture.graph.handle)
}

/// For a stream that is destroyed.
pub fn abandon(stream: &Stream) {
    if let Some(place) = membership(stream).filter(|place| place.capture.began_on(stream)) {
        place.capture.close();
    }
}

/// Takes `work` into a capture, or gives it back to be run.
pub fn offer(stream: &Arc<Stream>, work: Work) -> Result<Option<Work>> {
    if let Work::WaitFor(event) = &work
        && let Some(place) = event.captured()
    {
        return join(stream, place).map(|()| None);
    }
    let Some(place) = membership(stream) else {
        forbid_implicit_waits(stream)?;
        return Ok(Some(work));
    };
    require(!place.capture.is_invalid.load(Relaxed), hipErrorStreamCaptureInvalidated)?;
    match work {
        Work::Record(event) => event.record_captured(place),
        // An event from outside of the capture is waited for now, and no node is made of it.
        Work::WaitFor(event) => event.mark().iter().for_each(|mark| mark.wait()),
        Work::Graph(graph) => add_node(stream, Work::Graph(graph.duplicate()))?,
        work => add_node(stream, work)?,
    }
    Ok(None)
}

/// Adds a node after the tails of a stream that is being captured.
pub fn add_node(stream: &Stream, work: Work) -> Result {
    let mut membership = lock(&stream.capture);
    let place = membership.as_mut().ok_or(hipErrorIllegalState)?;
    place.tails = vec![place.capture.graph.add(work, place.tails.to_vec())?].into();
    Ok(())
}

fn join(stream: &Arc<Stream>, place: Membership) -> Result {
    if stream.ordering == Ordering::Null {
        return place.capture.invalidate(hipErrorStreamCaptureImplicit);
    }
    match &mut *lock(&stream.capture) {
        Some(own) if own.capture.id == place.capture.id => own.add_tails(&place.tails),
        Some(own) => return own.capture.invalidate(hipErrorStreamCaptureMerge),
        outside @ None => {
            lock(&place.capture.streams).push(stream.clone());
            *outside = Some(place);
        }
    }
    Ok(())
}

/// Captured work does not run, so it cannot be waited for.
pub fn forbid_waiting_for(stream: &Stream) -> Result {
    match membership(stream) {
        Some(place) => place.capture.invalidate(hipErrorStreamCaptureUnsupported),
        None => forbid_implicit_waits(stream),
    }
}

/// The null stream would wait for any blocking stream.
fn forbid_implicit_waits(stream: &Stream) -> Result {
    if stream.ordering != Ordering::Null {
        return Ok(());
    }
    let is_blocking = |stream: &Arc<Stream>| stream.ordering == Ordering::Blocking;
    match lock(&OPEN).iter().find(|capture| lock(&capture.streams).iter().any(is_blocking)) {
        Some(capture) => capture.invalidate(hipErrorStreamCaptureImplicit),
        None => Ok(()),
    }
}

/// For calls such as `hipMalloc`, which a graph would not repeat. The modes of the capture and of
/// the calling thread say whether they are allowed.
pub fn forbid_unrecorded_call() -> Result {
    let own_mode = thread::current().capture_mode.get();
    let objects = |capture: &&Arc<Capture>| {
        let modes = [own_mode, capture.mode];
        let is_own = capture.thread == std::thread::current().id();
        !modes.contains(&hipStreamCaptureModeRelaxed)
            && (is_own || modes == [hipStreamCaptureModeGlobal; 2])
    };
    match lock(&OPEN).iter().find(objects) {
        Some(capture) => capture.invalidate(hipErrorStreamCaptureUnsupported),
        None => Ok(()),
    }
}
