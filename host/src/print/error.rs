//! Why the host stops serving a kernel.

use crate::{Cause, Error};

#[derive(Debug, thiserror::Error)]
pub(crate) enum HostcallError {
    #[error("the kernel asked for hostcall service {0}{name}, which hiprun does not serve", name = match .0 {
        1 => " (a call of a host function)",
        4 => " (an address sanitizer's report)",
        _ => "",
    })]
    Service(u32),
    #[error(
        "the kernel claimed a packet at offset {offset} of the printf buffer and never wrote it, \
         and {unread} bytes wait behind it; set the buffer's size to keep them until the kernel ends"
    )]
    NeverWritten { offset: u64, unread: u64 },
    #[error("the kernel has damaged its hostcall buffer: the list of packets has no end")]
    EndlessList,
    #[error("the kernel continued hostcall message {id}, which it had not begun")]
    NotBegun { id: usize },
    #[error("the kernel ended with unfinished hostcall messages: {count}")]
    Unfinished { count: u64 },
    #[error("the kernel's unfinished hostcall messages are over the limit of {} GiB", limit >> 30)]
    TooMuchOpen { limit: usize },
    #[error("the kernel's hostcall messages are over the limit of {} GiB for one report", limit >> 30)]
    TooMuchKept { limit: u64 },
}

impl From<HostcallError> for Error {
    fn from(error: HostcallError) -> Self {
        Self::Hostcall(Cause::new(error))
    }
}
