//! The host's part of device `malloc`.
//!
//! AMD's device library keeps its books in a zeroed block that a hidden argument points to, and
//! asks the host for slabs and for large blocks. Both last as long as the device, as under HIP.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::backend::{Backend, Memory, Placement};
use crate::{Result, lock};

const STATE_BYTES: u64 = 128 << 10;

#[derive(Default)]
pub(crate) struct Heap {
    state: Mutex<Option<Arc<dyn Memory>>>,
    blocks: Mutex<HashMap<u64, Arc<dyn Memory>>>,
}

impl Heap {
    /// The address of the device library's books.
    pub fn state(&self, backend: &dyn Backend) -> Result<u64> {
        let mut state = lock(&self.state);
        Ok(match &*state {
            Some(memory) => memory.address(),
            None => state
                .insert(backend.allocate(STATE_BYTES, Placement::Device)?)
                .address(),
        })
    }

    /// The address of a new block, or 0 if there is no room, as from `malloc`.
    pub fn allocate(&self, backend: &dyn Backend, bytes: u64) -> u64 {
        backend.allocate(bytes, Placement::Heap).map_or(0, |block| {
            let address = block.address();
            lock(&self.blocks).insert(address, block);
            address
        })
    }

    /// Frees a block. Returns whether there was one at `address`.
    pub fn free(&self, address: u64) -> bool {
        lock(&self.blocks).remove(&address).is_some()
    }

    pub fn has_block_at(&self, address: u64) -> bool {
        lock(&self.blocks).contains_key(&address)
    }
}
