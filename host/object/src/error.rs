use std::path::PathBuf;
use std::{fmt, io};

use crate::kpack::Reference;

/// The result of reading or editing a code object.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or edited. Messages leave out the file's name: the caller has it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a code object: {0}")]
    Foreign(Foreign),
    #[error(
        "code object v{0} is not supported; rebuild it as v4, v5 or v6 (-mcode-object-version=5)"
    )]
    Version(u32),
    #[error("the file is truncated: {what} ends at byte {end}, but there are only {len}")]
    Truncated { what: &'static str, end: u64, len: u64 },
    #[error("the file became shorter while it was being read")]
    Shrank,
    #[error("damaged ELF file: {0}")]
    Elf(#[from] object::read::Error),
    #[error("damaged {what} at byte {offset}: {problem}")]
    Damaged { what: &'static str, offset: u64, problem: &'static str },
    #[error("damaged kernel metadata: `{key}` is missing or has a bad value")]
    Metadata { key: &'static str },
    #[error(
        "the code object has no metadata note, so nothing tells its kernels' arguments; assembly source needs an `.amdgpu_metadata` block"
    )]
    NoMetadata,
    #[error("hiprun does not read {0}")]
    NotRead(String),
    #[error(
        "this library keeps its GPU code in .kpack archives, and none with `{}` is at {}",
        .0.library.escape_debug(),
        .0.patterns.join(" or ").escape_debug()
    )]
    InArchives(Reference),
    #[error("{}: {cause}", path.display())]
    Archive { path: PathBuf, cause: Box<Error> },
    #[error("kernel `{kernel}` is damaged: {problem}")]
    Kernel { kernel: String, problem: &'static str },
    #[error("{what} claims {size} bytes, over the limit of {} GiB", limit >> 30)]
    TooLarge { what: &'static str, size: u64, limit: u64 },
    #[error("compressed bundle version {0} is not supported; hiprun reads versions 1 to 3")]
    BundleVersion(u16),
    #[error("compression method {0} is not supported; hiprun reads zlib (0) and zstd (1)")]
    Compression(u16),
    #[error(
        "the code object needs the symbol `{0}`, which it does not define; link in the file or device library that has it"
    )]
    UndefinedSymbol(String),
    #[error("relocation type {kind} at {address:#x} is not supported")]
    Relocation { kind: u32, address: u64 },
    #[error(
        "the relocations in `{0}` are not in RELA form, which is all that AMD's loader applies"
    )]
    RelocationForm(String),
    #[error("unknown GPU: machine number {0:#x}")]
    UnknownMachine(u8),
    #[error("`{0}` is not a GPU target; targets look like gfx942, gfx90a:xnack+ or gfx11-generic")]
    BadTarget(String),
    #[error("the edited kernel metadata needs {needed} bytes, but its note has {room}")]
    NoRoom { needed: usize, room: usize },
}

/// What a file is, when it is not a code object that can be loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Foreign {
    /// No bytes at all.
    Empty,
    /// LLVM bitcode.
    Bitcode,
    /// A SPIR-V module.
    SpirV,
    /// Device code that was compiled with `-fgpu-rdc` and not linked yet.
    RelocatableDeviceCode,
    /// An AMDGPU object file that was not linked.
    Unlinked,
    /// AMDGPU code for PAL, Mesa or no runtime.
    OtherRuntime,
    /// NVIDIA code.
    Cuda,
    /// A host binary or archive with no `.hip_fatbin` section.
    HostOnly,
    /// A host binary whose device code is in files beside it.
    ExternalDeviceCode,
    /// A bundle with no AMDGPU entry.
    NoDeviceEntry,
    /// A compressed file or an archive, by the name of its format.
    Packed(&'static str),
    /// A Windows file that is not a 64-bit program or library.
    OtherWindowsFile,
    /// A macOS program or library.
    MachO,
    /// An archive that only names its members.
    ThinArchive,
    /// Nothing we recognise.
    Unknown,
}

impl Foreign {
    /// Names data that is neither ELF nor a bundle by its first bytes.
    pub(crate) fn of(bytes: &[u8]) -> Self {
        match bytes {
            [] => Self::Empty,
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Self::Bitcode,
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Self::SpirV,
            [b'P', b'K', 3, 4, ..] => Self::Packed("zip"),
            [0x1f, 0x8b, ..] => Self::Packed("gzip"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Packed("zstd"),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Packed("xz"),
            [b'A', b'K', b'S', b'2', ..] => Self::Packed("AOTriton .aks2"),
            [0xcf, 0xfa, 0xed, 0xfe, ..] => Self::MachO,
            _ if bytes.starts_with(b"!<thin>") => Self::ThinArchive,
            [0x50, 0xed, 0x55, 0xba, ..] => Self::Cuda,
            _ => Self::Unknown,
        }
    }
}

impl From<Foreign> for Error {
    fn from(foreign: Foreign) -> Self {
        Self::Foreign(foreign)
    }
}

impl fmt::Display for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Packed(format) => return write!(f, "this is a {format} file, which hiprun does not read; unpack it first"),
            Self::OtherWindowsFile => "this is a Windows (PE/COFF) file, but not a whole 64-bit program or DLL",
            Self::MachO => "this is a macOS binary, which hiprun does not read",
            Self::ThinArchive => "this is a thin archive, which only names its members; give one of those",
            Self::Empty => "the file is empty",
            Self::Bitcode => "this is LLVM bitcode, not machine code; compile and link it for a GPU first (`clang -target amdgcn-amd-amdhsa -mcpu=gfxNNN`)",
            Self::SpirV => "this is SPIR-V, not machine code; rebuild with --offload-arch=gfxNNN",
            Self::RelocatableDeviceCode => "this is device code that is not linked yet (-fgpu-rdc); use the linked program or library",
            Self::Unlinked => "this is an unlinked relocatable object; link it first (`ld.lld -shared FILE.o -o FILE.co`)",
            Self::OtherRuntime => "this is AMDGPU code for another runtime, such as PAL or Mesa; rebuild for amdgcn-amd-amdhsa",
            Self::Cuda => "this is CUDA code for NVIDIA GPUs",
            Self::HostOnly => "this is a host binary without AMD GPU code (it has no .hip_fatbin section)",
            Self::ExternalDeviceCode => "this host binary keeps its GPU code in separate files (its .hip_fatbin section is empty)",
            Self::NoDeviceEntry => "this bundle has no entry for an AMD GPU",
            Self::Unknown => "expected an AMDGPU ELF file, an offload bundle, or a program or library with HIP code",
        })
    }
}

/// The `size` bytes of `data` at `offset`.
pub(crate) fn slice<'a>(
    data: &'a [u8],
    offset: u64,
    size: u64,
    what: &'static str,
) -> Result<&'a [u8]> {
    let end = offset.saturating_add(size);
    let len = data.len() as u64;
    if end > len {
        return Err(Error::Truncated { what, end, len });
    }
    Ok(&data[offset as usize..end as usize])
}
