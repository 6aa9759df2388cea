//! Output that was lost.

use std::fmt;

/// Output that did not fit, or may not have fitted, in the printf buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The buffer's size in bytes.
    pub buffer: u64,
    /// Exactly how many records were dropped. `None` if the kernel's allocator keeps no count, as
    /// AMD's does not, and the buffer ended too full to rule out a loss.
    pub records: Option<u64>,
    /// A buffer size that would have held everything, if the allocator counts.
    pub needed: Option<u64>,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let buffer = self.buffer;
        match self.records {
            Some(1) => {
                write!(f, "1 record was lost: the printf buffer of {buffer} bytes was full")?
            }
            Some(n) => {
                write!(f, "{n} records were lost: the printf buffer of {buffer} bytes was full")?
            }
            None => write!(
                f,
                "output may have been lost: the printf buffer of {buffer} bytes ended too full to tell"
            )?,
        }
        self.needed.map_or(Ok(()), |needed| write!(f, "; {needed} bytes would do"))
    }
}
