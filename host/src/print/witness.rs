//! Answers the decoder's questions about a launch while its memory still exists.

use std::collections::HashMap;
use std::ops::Range;

use hiprun_decoder::Origin;
use hiprun_decoder::internal::Witness;

use super::ledger::Page;
use super::writers::{SiteLines, Writer};
use crate::backend::Program;

/// For some packets of the printf buffer.
pub(super) struct OfBuffer<'a> {
    pub program: &'a dyn Program,
    pub sites: &'a SiteLines,
    pub page: Page,
    /// What the decoder's offsets are ahead of the buffer's, once that has been rewound.
    pub rewound: u64,
    /// Whether the page knows what was written.
    pub is_tracked: bool,
    pub has_origins: bool,
    pub stopped_early: bool,
    pub strings: HashMap<u64, Option<Vec<u8>>>,
}

impl Witness for OfBuffer<'_> {
    fn knows_origins(&self) -> bool {
        self.has_origins
    }

    #[inline]
    fn origin(&mut self, offset: usize) -> Option<Origin<'_>> {
        let writer = |word: u64| self.page.writer(offset as u64 - self.rewound + 4 * word);
        let first = writer(0)?;
        let origin = self.sites.origin(first);
        if origin.source.is_some() || self.sites.is_empty() {
            return Some(origin);
        }
        // Where the compiler merged two calls' first stores, the store of the hash may have the line.
        let hash = [1, 2].into_iter().filter_map(writer).filter(|other| other.same_thread(first));
        let mut others = hash.map(|writer| self.sites.origin(writer));
        Some(others.find(|other| other.source.is_some()).unwrap_or(origin))
    }

    fn string(&mut self, address: u64) -> Option<Vec<u8>> {
        self.strings.entry(address).or_insert_with(|| read_string(self.program, address)).clone()
    }

    fn written(&mut self, bytes: Range<usize>) -> Option<bool> {
        let place = bytes.start as u64 - self.rewound..bytes.end as u64 - self.rewound;
        self.is_tracked.then(|| self.page.is_written(place))
    }

    fn stopped_early(&self) -> bool {
        self.stopped_early
    }
}

/// For one hostcall message, while its sender waits.
pub(super) struct OfMessage<'a> {
    pub program: &'a dyn Program,
    pub sites: &'a SiteLines,
    /// The writers of its first and last packets.
    pub senders: [Option<Writer>; 2],
}

impl Witness for OfMessage<'_> {
    fn origin(&mut self, _offset: usize) -> Option<Origin<'_>> {
        let origins = self.senders.iter().flatten().map(|&sender| self.sites.origin(sender));
        origins.min_by_key(|origin| origin.source.is_none())
    }

    fn string(&mut self, address: u64) -> Option<Vec<u8>> {
        read_string(self.program, address)
    }
}

/// The text at `address`, up to its NUL or the end of its allocation: with a precision, C needs no NUL.
fn read_string(program: &dyn Program, address: u64) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        let start = text.len();
        text.resize(2 * start + 64, 0);
        let end = start + program.peek(address.checked_add(start as u64)?, &mut text[start..]);
        let nul = text[start..end].iter().position(|&byte| byte == 0);
        if nul.is_some() || end < text.len() {
            text.truncate(nul.map_or(end, |nul| start + nul));
            return (end > 0).then_some(text);
        }
    }
}
