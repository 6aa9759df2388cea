//! What a kernel printed.

/// What a kernel printed.
#[derive(Debug)]
pub struct Output {}

impl Output {
    /// Writes the text of every record, of both streams, in order.
    pub fn write_to(&self, to: impl std::io::Write) -> crate::Result<()> {
        todo!()
    }
}
