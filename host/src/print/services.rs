//! What the host does for a kernel that calls it: printf, and memory for `malloc`.

use hiprun_decoder::internal::{Builder, printf_result};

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
/// As much as the largest printf buffer holds.
const MAX_KEPT_BYTES: u64 = 4 << 30;

pub(super) struct Services {
    pub messages: Messages<Option<Writer>>,
    /// What the report will have.
    pub kept: Collected,
    pub keeps: bool,
    /// What the callback has not had yet, if there is one.
    pub batch: Option<Collected>,
    /// What ended the service: a fault of the kernel, or an error. The launch stops when it sees this.
    pub failure: Option<Error>,
}

pub(super) struct Collected {
    pub output: Builder,
    pub bytes: u64,
}

impl Services {
    pub fn can_take_more(&self) -> bool {
        self.failure.is_none()
            && self.batch.as_ref().is_none_or(|batch| batch.bytes < MAX_BATCH_BYTES)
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
        let sender = printing.senders.as_ref().and_then(|senders| senders.get(request.offset));
        let Some((message, first_sender)) = self.messages.add(request.words, || sender)? else {
            return Ok(());
        };
        if self.kept.bytes > MAX_KEPT_BYTES {
            return Err(HostcallError::TooMuchKept { limit: MAX_KEPT_BYTES }.into());
        }
        let used = printing.buffer.as_ref().map_or(Ok(0), |buffer| buffer.used())?;
        let sites = lock(&printing.sites);
        let mut witness = OfMessage {
            program: &*printing.program,
            sites: &sites,
            senders: [first_sender, sender],
        };
        let mut result = None;
        for collected in self.batch.iter_mut().chain(self.keeps.then_some(&mut self.kept)) {
            collected.bytes += message.len() as u64 + 8;
            let record = collected.output.push_message(&message, used, &mut witness);
            result = result.or_else(|| Some(printf_result(&record?)));
        }
        request.words[0] = i64::from(result.unwrap_or(-1)) as u64;
        Ok(())
    }
}
