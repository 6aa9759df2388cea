//! Stream capture.

use super::Call;
use crate::abi::*;
use crate::state::graph::GRAPHS;
use crate::state::{Result, capture, lock, require, thread};

functions!(
    #[also(hipStreamBeginCapture_spt)]
    fn hipStreamBeginCapture(call: Call, stream: Handle, mode: u32) -> Result {
        capture::begin(&call.stream(stream)?, mode, None, Vec::new())
    }

    fn hipStreamBeginCaptureToGraph(
        call: Call,
        stream: Handle,
        graph: Handle,
        after: In<Handle>,
        _edges: Address,
        count: usize,
        mode: u32,
    ) -> Result {
        capture::begin(&call.stream(stream)?, mode, Some(GRAPHS.get(graph)?), after.to_vec(count)?)
    }

    #[also(hipStreamEndCapture_spt)]
    fn hipStreamEndCapture(call: Call, stream: Handle, graph: Out<Handle>) -> Result {
        graph.set::<Status>(0)?;
        graph.set(capture::end(&*call.stream(stream)?)?)
    }

    #[also(hipStreamIsCapturing_spt)]
    fn hipStreamIsCapturing(call: Call, stream: Handle, status: Out<u32>) -> Result {
        tell(call, stream, status).map(drop)
    }

    #[also(hipStreamGetCaptureInfo_spt)]
    fn hipStreamGetCaptureInfo(
        call: Call,
        stream: Handle,
        status: Out<u32>,
        id: Out<u64>,
    ) -> Result {
        if let Some(place) = tell(call, stream, status)? {
            id.set_if_wanted(place.capture.id);
        }
        Ok(())
    }

    #[also(hipStreamGetCaptureInfo_v2_spt)]
    fn hipStreamGetCaptureInfo_v2(
        call: Call,
        stream: Handle,
        status: Out<u32>,
        id: Out<u64>,
        graph: Out<Handle>,
        tails: Out<In<Handle>>,
        count: Out<usize>,
    ) -> Result {
        if let Some(place) = tell(call, stream, status)? {
            id.set_if_wanted(place.capture.id);
            graph.set_if_wanted(place.capture.graph.handle);
            tails.set_if_wanted(In::lend(&place.tails));
            count.set_if_wanted(place.tails.len());
        }
        Ok(())
    }

    fn hipStreamUpdateCaptureDependencies(
        call: Call,
        stream: Handle,
        nodes: In<Handle>,
        count: usize,
        flags: u32,
    ) -> Result {
        update_tails(call, stream, &nodes.to_vec(count)?, flags)
    }

    fn hipThreadExchangeStreamCaptureMode(mode: Out<u32>) -> Result {
        let new = mode.as_input().get()?;
        require(new <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue)?;
        mode.set(thread::current().capture_mode.replace(new))
    }
);

fn tell(call: Call, stream: Handle, status: Out<u32>) -> Result<Option<capture::Membership>> {
    let place = capture::membership(&*call.stream(stream)?);
    status.set::<Status>(
        place.as_ref().map_or(hipStreamCaptureStatusNone, capture::Membership::status),
    )?;
    Ok(place)
}

fn update_tails(call: Call, stream: Handle, nodes: &[Handle], flags: u32) -> Result {
    require(flags <= hipStreamSetCaptureDependencies, hipErrorInvalidValue)?;
    let stream = call.stream(stream)?;
    let mut membership = lock(&stream.capture);
    let place = membership.as_mut().ok_or(hipErrorIllegalState)?;
    nodes.iter().try_for_each(|&node| place.capture.graph.with_node(node, |_| Ok(())))?;
    if flags == hipStreamSetCaptureDependencies {
        place.tails = Default::default();
    }
    place.add_tails(nodes);
    Ok(())
}
