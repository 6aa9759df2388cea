//! What a capture says of its launch, of each area of memory and of the end, and their keys in the file.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use super::block::{ADDRESS_END, Pairs};
use crate::device::{Call, MemoryKind};
use crate::{Dim3, End};

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// Counts the launches of its process from 0.
    pub launch: u64,
    pub program: String,
    /// `emu` or `hip:N`.
    pub device: String,
    /// The device's, with its features.
    pub target: String,
    /// The kernel's `.name`.
    pub kernel: String,
    pub grid: Dim3,
    pub block: Dim3,
    /// The grid in threads, if it ends in a partial block.
    pub threads: Option<Dim3>,
    pub shared: u64,
    /// What a dynamic stack was allowed, unless it had no limit.
    pub stack: Option<u64>,
    pub is_cooperative: bool,
    /// Where the code's address 0 lay, if that could be found.
    pub base: Option<u64>,
    /// The address of the books of device `malloc`.
    pub heap: Option<u64>,
}

/// `X,Y,Z`.
struct Extents(Dim3);

impl FromStr for Extents {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let numbers: Result<Vec<u32>, _> = text.split(',').map(str::parse).collect();
        Ok(Self(<[u32; 3]>::try_from(numbers.map_err(drop)?).map_err(drop)?.into()))
    }
}

impl Head {
    pub(super) fn encode(&self) -> Vec<u8> {
        let extents = |Dim3 { x, y, z }| format!("{x},{y},{z}");
        let mut pairs = Pairs::default();
        pairs.add("launch", self.launch);
        pairs.add("program", &self.program);
        pairs.add("device", &self.device);
        pairs.add("target", &self.target);
        pairs.add("kernel", &self.kernel);
        pairs.add("grid", extents(self.grid));
        pairs.add("block", extents(self.block));
        pairs.add_known("threads", self.threads.map(extents));
        pairs.add("shared", self.shared);
        pairs.add_known("stack", self.stack);
        pairs.add("cooperative", self.is_cooperative);
        pairs.add_known("base", self.base);
        pairs.add_known("heap", self.heap);
        pairs.encode()
    }

    pub(super) fn parse(body: &[u8]) -> Result<Self, String> {
        let pairs = Pairs::parse(body)?;
        let head = Self {
            launch: pairs.required("launch")?,
            program: pairs.optional("program")?.unwrap_or_default(),
            device: pairs.required("device")?,
            target: pairs.required("target")?,
            kernel: pairs.required("kernel")?,
            grid: pairs.required::<Extents>("grid")?.0,
            block: pairs.required::<Extents>("block")?.0,
            threads: pairs.optional::<Extents>("threads")?.map(|extents| extents.0),
            shared: pairs.required("shared")?,
            stack: pairs.optional("stack")?,
            is_cooperative: pairs.required("cooperative")?,
            base: pairs.optional("base")?,
            heap: pairs.optional("heap")?,
        };
        if head.base.is_some_and(|base| base >= ADDRESS_END) {
            return Err("`base` is no address".to_owned());
        }
        Ok(head)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaKind {
    /// Memory of the program's, or a variable of other code than the kernel's.
    Labelled(MemoryKind),
    /// A variable in the kernel's own code. One without a name is what no symbol covers.
    Variable,
    /// Memory of device `malloc`.
    Heap,
    /// An allocation that was freed before the launch. It has no contents.
    Freed,
}

impl AreaKind {
    /// The first stands in for the kinds of later releases.
    const NAMES: [(Self, &str); 9] = [
        (Self::Labelled(MemoryKind::Device), "device"),
        (Self::Labelled(MemoryKind::Pinned), "pinned"),
        (Self::Labelled(MemoryKind::Managed), "managed"),
        (Self::Labelled(MemoryKind::Registered), "registered"),
        (Self::Labelled(MemoryKind::Global), "foreign_variable"),
        (Self::Labelled(MemoryKind::ManagedGlobal), "managed_variable"),
        (Self::Variable, "variable"),
        (Self::Heap, "heap"),
        (Self::Freed, "freed"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|row| row.0 == self).expect("each kind has a row").1
    }

    fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|row| row.1 == name).unwrap_or(&Self::NAMES[0]).0
    }
}

/// An allocation or a variable.
#[derive(Clone)]
pub struct Area {
    pub address: u64,
    pub bytes: u64,
    pub kind: AreaKind,
    /// The call that made an allocation, or a variable's symbol.
    pub name: Option<Call>,
    pub freed_by: Option<Call>,
}

impl Area {
    pub fn new(address: u64, bytes: u64, kind: AreaKind, name: Option<Call>) -> Self {
        Self { address, bytes, kind, name, freed_by: None }
    }

    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.bytes
    }

    pub fn name(&self) -> Option<String> {
        self.name.as_ref().map(ToString::to_string)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut pairs = Pairs::default();
        pairs.add("address", self.address);
        pairs.add("bytes", self.bytes);
        pairs.add("kind", self.kind.name());
        pairs.add_known("name", self.name.as_ref());
        pairs.add_known("freed_by", self.freed_by.as_ref());
        pairs.encode()
    }

    pub(super) fn parse(body: &[u8]) -> Result<Self, String> {
        let pairs = Pairs::parse(body)?;
        let call = |text: String| Arc::new(text) as Call;
        let area = Self {
            address: pairs.required("address")?,
            bytes: pairs.required("bytes")?,
            kind: AreaKind::named(&pairs.required::<String>("kind")?),
            name: pairs.optional("name")?.map(call),
            freed_by: pairs.optional("freed_by")?.map(call),
        };
        if area.bytes == 0 || area.address.saturating_add(area.bytes) > ADDRESS_END {
            return Err("an area is empty, or lies beyond 48 bits".to_owned());
        }
        Ok(area)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ended {
    Finished,
    /// `kind` is as in the JSON `fault` object.
    Fault {
        kind: String,
        message: String,
    },
    /// At the time limit, or because hiprun could not go on.
    Stopped,
}

impl Ended {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Fault { .. } => "fault",
            Self::Stopped => "stopped",
        }
    }
}

impl From<&End> for Ended {
    fn from(end: &End) -> Self {
        match end {
            End::Finished => Self::Finished,
            End::Fault(fault) => {
                Self::Fault { kind: fault.kind.name().to_owned(), message: fault.message.clone() }
            }
            End::TimedOut(_) | End::Cancelled(_) => Self::Stopped,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub ended: Ended,
    /// Whether other work of the program ran meanwhile, whose writes the result then includes.
    pub is_overlapped: bool,
}

impl Ending {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut pairs = Pairs::default();
        pairs.add("end", self.ended.name());
        if let Ended::Fault { kind, message } = &self.ended {
            pairs.add("fault.kind", kind);
            pairs.add("fault.message", message);
        }
        pairs.add_known("overlapped", self.is_overlapped.then_some(true));
        pairs.encode()
    }

    pub(super) fn parse(body: &[u8]) -> Result<Self, String> {
        let pairs = Pairs::parse(body)?;
        let ended = match pairs.required::<String>("end")?.as_str() {
            "finished" => Ended::Finished,
            "fault" => Ended::Fault {
                kind: pairs.required("fault.kind")?,
                message: pairs.required("fault.message")?,
            },
            "stopped" => Ended::Stopped,
            _ => return Err("`end` has no valid value".to_owned()),
        };
        Ok(Self { ended, is_overlapped: pairs.optional("overlapped")?.unwrap_or(false) })
    }
}
