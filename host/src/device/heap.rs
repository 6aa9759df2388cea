//! The host's part of device `malloc`.
//!
//! AMD's device library keeps its books in a zeroed block that a hidden argument points to, and
//! asks the host for slabs and for large blocks. Both last as long as the device, as under HIP.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::backend::{Backend, Memory, Placement};
use crate::{Result, lock};

const STATE_BYTES: u64 = 128 << 10;
/// The least that a block costs the host.
const PAGE_BYTES: u64 = 4096;

#[derive(Default)]
pub(crate) struct Heap {
    state: Mutex<Option<Arc<dyn Memory>>>,
    blocks: Mutex<Blocks>,
}

#[derive(Default)]
struct Blocks {
    /// Each with its size.
    by_address: HashMap<u64, (Arc<dyn Memory>, u64)>,
    /// What they cost the host.
    bytes: u64,
}

impl Heap {
    /// The address of the device library's books.
    pub fn state(&self, backend: &dyn Backend) -> Result<u64> {
        let mut state = lock(&self.state);
        Ok(match &*state {
            Some(memory) => memory.address(),
            None => state.insert(backend.allocate(STATE_BYTES, Placement::Device)?).address(),
        })
    }

    /// The address of a new block, or 0 if there is no room, as from `malloc`.
    pub fn allocate(&self, backend: &dyn Backend, bytes: u64) -> u64 {
        let mut blocks = lock(&self.blocks);
        let cost = bytes.max(PAGE_BYTES);
        let limit = backend.describe().abilities.heap_limit;
        if limit.is_some_and(|limit| blocks.bytes.saturating_add(cost) > limit) {
            return 0;
        }
        backend.allocate(bytes, Placement::Heap).map_or(0, |block| {
            let address = block.address();
            blocks.by_address.insert(address, (block, bytes));
            blocks.bytes += cost;
            address
        })
    }

    /// Frees a block. Returns whether there was one at `address`.
    pub fn free(&self, address: u64) -> bool {
        let mut blocks = lock(&self.blocks);
        let Some((_, bytes)) = blocks.by_address.remove(&address) else {
            return false;
        };
        blocks.bytes -= bytes.max(PAGE_BYTES);
        true
    }

    pub fn has_block_at(&self, address: u64) -> bool {
        lock(&self.blocks).by_address.contains_key(&address)
    }
}

#[cfg(feature = "capture")]
impl Heap {
    /// The address of the books, if a kernel has needed them.
    pub fn books(&self) -> Option<u64> {
        lock(&self.state).as_ref().map(|memory| memory.address())
    }

    /// The addresses of the books and of every block.
    pub fn ranges(&self) -> Vec<std::ops::Range<u64>> {
        let books = self.books().map(|address| address..address + STATE_BYTES);
        let blocks = lock(&self.blocks);
        let blocks = blocks.by_address.iter().map(|(&address, block)| address..address + block.1);
        blocks.chain(books).collect()
    }

    /// Takes over memory that another process's heap had.
    pub fn restore(&self, memory: Arc<dyn Memory>, bytes: u64, is_books: bool) {
        if is_books {
            *lock(&self.state) = Some(memory);
        } else {
            let mut blocks = lock(&self.blocks);
            blocks.by_address.insert(memory.address(), (memory, bytes));
            blocks.bytes += bytes.max(PAGE_BYTES);
        }
    }
}
