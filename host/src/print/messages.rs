//! Joining hostcall packets into messages. Each lane sends its own, seven words at a time.

use super::HostcallError;

const BEGIN: u64 = 1;
const END: u64 = 2;
const COUNT_SHIFT: u32 = 5;
const ID_SHIFT: u32 = 8;

/// The most that unfinished messages may hold together, so that a runaway kernel cannot fill memory.
const MAX_OPEN_BYTES: usize = 1 << 30;
/// What an open message costs beside its bytes.
const OVERHEAD: usize = 64;

/// The messages that are begun and not ended. `T` is what the caller notes about each at its start.
pub(super) struct Messages<T> {
    /// By id.
    open: Vec<Option<(Vec<u8>, T)>>,
    free_ids: Vec<usize>,
    open_bytes: usize,
}

impl<T> Messages<T> {
    pub fn new() -> Self {
        Self { open: Vec::new(), free_ids: Vec::new(), open_bytes: 0 }
    }

    /// Takes one lane's packet, and returns its message if that is now whole. For a first packet,
    /// it puts the id that later ones must carry in `words[0]`.
    pub fn add(
        &mut self,
        words: &mut [u64; 8],
        note: impl FnOnce() -> T,
    ) -> Result<Option<(Vec<u8>, T)>, HostcallError> {
        if words[0] & BEGIN != 0 {
            let id = self.free_ids.pop().unwrap_or_else(|| {
                self.open.push(None);
                self.open.len() - 1
            });
            self.open[id] = Some((Vec::new(), note()));
            self.open_bytes += OVERHEAD;
            words[0] = words[0] & 0xff & !BEGIN | (id as u64) << ID_SHIFT;
        }
        let id = (words[0] >> ID_SHIFT) as usize;
        let Some(Some((message, _))) = self.open.get_mut(id) else {
            return Err(HostcallError::NotBegun { id });
        };
        let data: &[u8] =
            bytemuck::cast_slice(&words[1..][..(words[0] >> COUNT_SHIFT & 7) as usize]);
        message.extend(data);
        self.open_bytes += data.len();
        if self.open_bytes > MAX_OPEN_BYTES {
            return Err(HostcallError::TooMuchOpen { limit: MAX_OPEN_BYTES });
        }
        if words[0] & END == 0 {
            return Ok(None);
        }
        self.open_bytes -= message.len() + OVERHEAD;
        self.free_ids.push(id);
        Ok(self.open[id].take())
    }

    /// How many messages are unfinished.
    pub fn unfinished(&self) -> u64 {
        (self.open.len() - self.free_ids.len()) as u64
    }
}
