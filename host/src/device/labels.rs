//! What each allocation of a whole program is called and where it was made, for reports.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// How many freed allocations are remembered. A pointer to an older one is still invalid.
const REMEMBERED: usize = 1 << 13;

/// Names a call that the program made, such as `hipMalloc at main.hip:12`. It is asked only when
/// a report is written, so it may be slow.
pub type Call = Arc<dyn fmt::Display + Send + Sync>;

/// Where memory lies, and who owns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// Only kernels can follow its addresses.
    Device,
    /// Host memory that kernels can use too.
    Pinned,
    /// The same as pinned, on the emulator.
    Managed,
    /// Host memory that the program owns.
    Registered,
    /// A variable in loaded code.
    Global,
    /// A `__managed__` variable.
    ManagedGlobal,
}

impl MemoryKind {
    /// The kinds that a program can free.
    pub const ALLOCATED: [Self; 3] = [Self::Device, Self::Pinned, Self::Managed];

    /// Whether the host can reach it only by copying.
    pub fn is_on_device(self) -> bool {
        matches!(self, Self::Device | Self::Global)
    }
}

/// One allocation.
pub struct Label {
    /// Where it starts.
    pub address: u64,
    /// Its size.
    pub bytes: u64,
    /// Its kind.
    pub kind: MemoryKind,
    /// The caller's, kept for it.
    pub flags: u32,
    /// Counts the allocations from 1.
    pub number: u64,
    /// For a variable, its name.
    pub(crate) made: Call,
}

impl Label {
    pub(crate) fn range(&self) -> Range<u64> {
        self.address..self.address + self.bytes
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            MemoryKind::Global | MemoryKind::ManagedGlobal => write!(f, "global `{}`", self.made),
            MemoryKind::Registered => write!(f, "the memory given to {}", self.made),
            _ => write!(f, "the allocation from {}", self.made),
        }
    }
}

/// An allocation that is gone.
#[derive(Clone)]
pub(crate) struct Freed {
    pub label: Arc<Label>,
    pub by: Call,
}

/// The labels of live allocations, each with what keeps it alive, and of those freed last.
pub(super) struct Labels<Owner> {
    live: BTreeMap<u64, (Arc<Label>, Owner)>,
    freed: VecDeque<Freed>,
    /// How many were ever added.
    pub count: u64,
    /// The size of those that the program can free.
    pub allocated: u64,
}

impl<Owner> Default for Labels<Owner> {
    fn default() -> Self {
        Self { live: BTreeMap::new(), freed: VecDeque::new(), count: 0, allocated: 0 }
    }
}

impl<Owner> Labels<Owner> {
    pub fn add(&mut self, label: Label, owner: Owner) {
        self.count += 1;
        if MemoryKind::ALLOCATED.contains(&label.kind) {
            self.allocated += label.bytes;
        }
        self.live.insert(label.address, (Arc::new(label), owner));
    }

    pub fn remove(&mut self, address: u64, by: Call) -> Option<Owner> {
        let (label, owner) = self.live.remove(&address)?;
        if MemoryKind::ALLOCATED.contains(&label.kind) {
            self.allocated -= label.bytes;
        }
        if self.freed.len() == REMEMBERED {
            self.freed.pop_back();
        }
        self.freed.push_front(Freed { label, by });
        Some(owner)
    }

    /// The last live allocation that has any byte of `range`.
    pub fn overlapping(&self, range: Range<u64>) -> Option<&Arc<Label>> {
        let (_, (label, _)) = self.live.range(..range.end).next_back()?;
        (label.range().end > range.start).then_some(label)
    }

    pub fn all(&self) -> Vec<Arc<Label>> {
        self.live.values().map(|(label, _)| label.clone()).collect()
    }

    /// The allocation that last held `address`.
    pub fn freed(&self, address: u64) -> Option<&Freed> {
        self.freed.iter().find(|freed| freed.label.range().contains(&address))
    }
}
