//! What the host does for a kernel that calls it: printf, and memory for `malloc`.

use std::collections::VecDeque;
use std::sync::Arc;

use hiprun_decoder::internal::{Builder, printf_result};
use hiprun_decoder::{Output, Run, Table};

use super::hostcall::Request;
use super::messages::Messages;
use super::witness::OfMessage;
use super::writers::Writer;
use super::{HostcallError, Printing};
use crate::{Error, Fault, FaultKind, Result, lock};

const PRINTF: u32 = 2;
const MEMORY: u32 = 3;

/// Waves wait while this much has not been handed to the callback.
const MAX_BATCH_BYTES: u64 = 1 << 20;
/// What a group costs beside its messages.
const GROUP_OVERHEAD: u64 = 1 << 10;
/// As much as the largest printf buffer holds.
const MAX_KEPT_BYTES: u64 = 4 << 30;

pub(super) struct Services {
    pub messages: Messages<Option<Writer>>,
    /// The latest messages. Unless they are streamed, all of them.
    pub output: Builder,
    /// The launch, if messages are streamed.
    pub streamed: Option<Run>,
    /// How much of the printf buffer was claimed when the messages in `output` came, and their size.
    latest: Group,
    /// The messages that came at less.
    earlier: VecDeque<(Group, Output)>,
    /// The size of all messages that are held.
    pub bytes: u64,
    /// What ended the service: a fault of the kernel, or an error. The launch stops when it sees this.
    pub failure: Option<Error>,
}

/// Messages with no packet of the printf buffer between them.
#[derive(Default)]
struct Group {
    claimed: u64,
    bytes: u64,
}

impl Services {
    pub fn new(table: &Arc<Table>) -> Self {
        Self {
            messages: Messages::new(),
            output: Builder::new(table.clone()),
            streamed: None,
            latest: Group::default(),
            earlier: VecDeque::new(),
            bytes: 0,
            failure: None,
        }
    }

    pub fn can_take_more(&self) -> bool {
        self.failure.is_none() && (self.streamed.is_none() || self.bytes < MAX_BATCH_BYTES)
    }

    /// The streamed messages that came while at most `limit` bytes of the printf buffer were
    /// claimed, in groups, each with that count.
    pub fn take(&mut self, limit: u64) -> Vec<(u64, Output)> {
        if self.latest.claimed <= limit {
            self.end_group();
        }
        let mut taken = Vec::new();
        while let Some((group, output)) = self.earlier.pop_front_if(|next| next.0.claimed <= limit)
        {
            self.bytes -= group.bytes;
            taken.push((group.claimed, output));
        }
        taken
    }

    fn end_group(&mut self) {
        if let Some(run) = self.streamed.as_ref().filter(|_| self.latest.bytes > 0) {
            let mut group = std::mem::take(&mut self.latest);
            group.bytes += GROUP_OVERHEAD;
            self.bytes += GROUP_OVERHEAD;
            self.earlier.push_back((group, self.output.take(run.clone())));
        }
    }

    pub fn answer(&mut self, printing: &Printing, request: Request<'_>) -> Result<()> {
        match request.service {
            PRINTF => self.print(printing, request),
            MEMORY => {
                let device = &printing.device.0;
                match *request.words {
                    [0, bytes, ..] => {
                        request.words[0] = device.heap.allocate(&*device.backend, bytes)
                    }
                    [address, ..] if device.heap.free(address) => {}
                    [address, ..] => {
                        let message = format!(
                            "the kernel freed {address:#x}, which is not a live block from `malloc`"
                        );
                        let mut fault = Fault::unplaced(FaultKind::OutOfBounds, message);
                        fault.help =
                            Some("was it freed twice, or moved from the block's start?".to_owned());
                        return Err(Error::Fault(fault));
                    }
                }
                Ok(())
            }
            service => Err(HostcallError::Service(service).into()),
        }
    }

    fn print(&mut self, printing: &Printing, request: Request<'_>) -> Result<()> {
        let sender = printing.senders.get(request.slot).and_then(Writer::load);
        let Some((message, first_sender)) = self.messages.add(request.words, || sender)? else {
            return Ok(());
        };
        if self.bytes > MAX_KEPT_BYTES {
            return Err(HostcallError::TooMuchKept { limit: MAX_KEPT_BYTES }.into());
        }
        let claimed = printing.buffer.as_ref().map_or(Ok(0), |buffer| buffer.claimed())?;
        if claimed != self.latest.claimed {
            self.end_group();
        }
        let bytes = message.len() as u64 + 8;
        self.latest = Group { claimed, bytes: self.latest.bytes + bytes };
        self.bytes += bytes;
        let sites = lock(&printing.sites).lines();
        let mut witness = OfMessage {
            program: &*printing.program,
            sites: &sites,
            senders: [first_sender, sender],
        };
        let used = u32::try_from(claimed).unwrap_or(u32::MAX);
        let record = self.output.push_message(&message, used, &mut witness);
        request.words[0] = i64::from(record.map_or(-1, |record| printf_result(&record))) as u64;
        Ok(())
    }
}
