//! What an instruction says about the order of memory accesses: waits, fences and scopes.
//!
//! Running code needs none of it, since each instruction is complete before the next starts. Only
//! the checkers ask. The bits are those of "Memory Model" in LLVM's AMDGPUUsage.

use super::Family;
use super::table::{self, Encoding, Word};

/// Memory operations that complete in the order in which they start, apart from scalar ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    /// Vector loads and atomics that return. On gfx9, all vector accesses.
    Load,
    Store,
    Lds,
    Scalar,
}

impl Queue {
    pub const ALL: [Self; 4] = [Self::Load, Self::Store, Self::Lds, Self::Scalar];

    pub fn of_stores(family: Family) -> Self {
        if family.generation() == 9 { Self::Load } else { Self::Store }
    }

    /// The counter's name in assembly text.
    pub fn counter(self, family: Family) -> &'static str {
        let names = match family.generation() {
            12 => ["loadcnt", "storecnt", "dscnt", "kmcnt"],
            _ => ["vmcnt", "vscnt", "lgkmcnt", "lgkmcnt"],
        };
        names[self as usize]
    }

    /// With more in flight, the wave stalls until the oldest is complete.
    pub fn capacity(self, family: Family) -> u64 {
        match self {
            Self::Scalar => u64::MAX,
            Self::Lds if family.generation() == 9 => 15,
            _ => 63,
        }
    }
}

/// For each [`Queue`], how many operations a wait leaves in flight.
pub(crate) type Allowances = [Option<u32>; 4];

/// A cache operation that reaches the whole device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fence {
    WriteBack,
    Invalidate,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Ordering {
    pub queue: Option<Queue>,
    /// It joins the queue of LDS too, and its address decides which one completes it.
    pub is_flat: bool,
    pub wait: Option<Allowances>,
    pub fence: Option<Fence>,
    /// A load or store with the bits of an atomic or volatile one.
    pub is_marked: bool,
}

impl Family {
    /// An atomic store to global memory has the same bits as a plain one.
    pub fn hides_atomic_stores(self) -> bool {
        !self.is_gfx94x() && self.generation() < 12
    }
}

/// For the instruction at the start of `bytes`, which is called `name`.
pub(crate) fn ordering(family: Family, name: &str, bytes: &[u8]) -> Ordering {
    let word =
        Word(bytes.iter().take(16).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)));
    let nothing = Ordering::default();
    match table::classify(family, word).map(|(encoding, ..)| encoding) {
        Some(Encoding::Sopp | Encoding::Sopk) => {
            Ordering { wait: allowances(family, name, word), ..nothing }
        }
        Some(Encoding::Sop1) if name.starts_with("s_sendmsg_rtn") => {
            Ordering { queue: Some(Queue::Scalar), ..nothing }
        }
        Some(Encoding::Smem) => {
            let is_marked = match family.generation() {
                12 => word.field(22, 21) != 0,
                11 => word.bit(14),
                _ => word.bit(16),
            };
            Ordering { queue: Some(Queue::Scalar), is_marked, ..nothing }
        }
        Some(Encoding::Ds) => Ordering { queue: Some(Queue::Lds), ..nothing },
        Some(
            encoding @ (Encoding::Flat | Encoding::Global | Encoding::Scratch | Encoding::Buffer),
        ) => vector_memory(family, encoding, name, word),
        _ => nothing,
    }
}

fn allowances(family: Family, name: &str, word: Word) -> Option<Allowances> {
    let count = Some(word.field(5, 0));
    let upper_count = Some(word.field(13, 8));
    let [load, store, lds, scalar] = match (name, family.generation()) {
        ("s_wait_idle", _) | ("s_waitcnt", 12) => [Some(0); 4],
        ("s_waitcnt", generation) => {
            let vmcnt = match generation {
                11 => word.field(15, 10),
                _ => word.field(3, 0) | word.field(15, 14) << 4,
            };
            let lgkmcnt = match generation {
                9 => word.field(11, 8),
                10 => word.field(13, 8),
                _ => word.field(9, 4),
            };
            [Some(vmcnt), None, Some(lgkmcnt), Some(lgkmcnt)]
        }
        ("s_waitcnt_vmcnt" | "s_wait_loadcnt", _) => [count, None, None, None],
        ("s_waitcnt_vscnt" | "s_wait_storecnt", _) => [None, count, None, None],
        ("s_waitcnt_lgkmcnt", _) => [None, None, count, count],
        ("s_wait_dscnt", _) => [None, None, count, None],
        ("s_wait_kmcnt", _) => [None, None, None, count],
        ("s_wait_loadcnt_dscnt", _) => [upper_count, None, count, None],
        ("s_wait_storecnt_dscnt", _) => [None, upper_count, count, None],
        _ => return None,
    };
    // Scalar loads finish in any order, so only a wait for all of them says anything.
    Some([load, store, lds, scalar.filter(|&count| count == 0)])
}

fn vector_memory(family: Family, encoding: Encoding, name: &str, word: Word) -> Ordering {
    let is_buffer = encoding == Encoding::Buffer;
    let bit = |flat: [u32; 4], buffer: [u32; 4]| {
        word.bit(family.by(if is_buffer { buffer } else { flat }))
    };
    // gfx94x calls it sc0. In an atomic it asks for the old value, on gfx12 too.
    let glc = bit([16, 16, 14, 52], [14, 14, 14, 52]);
    let scope = word.field(51, 50);
    let sc1 = word.bit(if is_buffer { 15 } else { 25 });
    let is_marked = match family.generation() {
        12 => scope != 0,
        _ if family.is_gfx94x() => glc || sc1,
        // With slc these bits mean "non-temporal".
        generation => {
            let slc = bit([17, 17, 15, 0], [17, 54, 12, 0]);
            let dlc = generation == 11 && word.bit(13);
            (glc || dlc) && !slc
        }
    };
    let fence = match name {
        "buffer_wbinvl1" | "buffer_wbinvl1_vol" | "buffer_invl2" | "buffer_gl1_inv" => {
            Some(Fence::Invalidate)
        }
        "buffer_inv" if sc1 => Some(Fence::Invalidate),
        "global_inv" | "global_wbinv" if scope >= 2 => Some(Fence::Invalidate),
        "buffer_wbl2" if sc1 => Some(Fence::WriteBack),
        _ => None,
    };
    let only_writes =
        name.contains("_store_") || name.contains("_atomic_") && !glc || name.contains("_wb");
    Ordering {
        queue: Some(if only_writes { Queue::of_stores(family) } else { Queue::Load }),
        is_flat: encoding == Encoding::Flat,
        wait: None,
        fence,
        is_marked,
    }
}
