//! What `check` can say.

use hiprun_object::{Kernel, Object};
use serde::Serialize;

/// The kinds of hazard and of note. Their names are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardKind {
    DynamicStack,
    UnsafeFpAtomics,
    WaveSize,
    NullCall,
    EmptyKernel,
    Spills,
    MisprintedFormat,
    Unloadable,
    LaunchShape,
    WrongTarget,
    NoHostAtomics,
    NeedsHostcall,
    SeveralNotes,
    NoKernels,
    CodeNotRead,
    EmptyByDesign,
    OverBudget,
    Worse,
    Larger,
}

impl HazardKind {
    /// Every kind, with the name that people and JSON know it by.
    pub const ALL: &[(Self, &str)] = &[
        (Self::DynamicStack, "dynamic-stack"),
        (Self::UnsafeFpAtomics, "unsafe-fp-atomics"),
        (Self::WaveSize, "wave-size"),
        (Self::NullCall, "null-call"),
        (Self::EmptyKernel, "empty-kernel"),
        (Self::Spills, "spills"),
        (Self::MisprintedFormat, "misprinted-format"),
        (Self::Unloadable, "unloadable"),
        (Self::LaunchShape, "launch-shape"),
        (Self::WrongTarget, "wrong-target"),
        (Self::NoHostAtomics, "no-host-atomics"),
        (Self::NeedsHostcall, "needs-hostcall"),
        (Self::SeveralNotes, "several-notes"),
        (Self::NoKernels, "no-kernels"),
        (Self::CodeNotRead, "code-not-read"),
        (Self::EmptyByDesign, "empty-by-design"),
        (Self::OverBudget, "over-budget"),
        (Self::Worse, "worse"),
        (Self::Larger, "larger"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(kind, _)| *kind == self).expect("ALL has every kind").1
    }

    /// The kind with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(kind, _)| *kind)
    }

    /// Whether this is a plain fact, which leaves the exit code alone.
    pub fn is_note(self) -> bool {
        matches!(
            self,
            Self::NeedsHostcall
                | Self::SeveralNotes
                | Self::NoKernels
                | Self::CodeNotRead
                | Self::EmptyByDesign
                | Self::Larger
        )
    }
}

impl Serialize for HazardKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Where in an object something was found. With no field set, it is the whole object.
#[derive(Default, Serialize)]
pub struct Site {
    kernel: Option<String>,
    function: Option<String>,
    offset: Option<u64>,
    file: Option<String>,
    line: Option<u32>,
}

impl Site {
    /// A kernel as a whole.
    pub fn kernel(object: &Object, kernel: &Kernel) -> Self {
        // The address of a kernel without code belongs to the next function.
        let entry = kernel.has_code.then(|| Self::instruction(object, kernel.entry_address()));
        Self {
            kernel: Some(kernel.plain_name().into_owned()),
            function: None,
            offset: None,
            ..entry.unwrap_or_default()
        }
    }

    /// An instruction. Its line is that of the function's own source, not of a header inlined into it.
    pub fn instruction(object: &Object, address: u64) -> Self {
        let location = object.locate(address);
        let own_frame = location.frames.into_iter().rfind(|frame| frame.line.is_some());
        let (file, line) = own_frame.map_or((None, None), |frame| (frame.file, frame.line));
        Self {
            kernel: None,
            function: location.function,
            offset: Some(location.offset),
            file,
            line,
        }
    }

    /// The source line, the kernel and the instruction, as far as they are known.
    pub fn parts(&self) -> impl Iterator<Item = String> {
        let source = self.file.as_ref().zip(self.line).map(|(file, line)| format!("{file}:{line}"));
        let code = self.offset.map(|offset| match &self.function {
            Some(function) => format!("{function}+{offset:#x}"),
            None => format!("address {offset:#x}"),
        });
        [source, self.kernel.as_ref().map(|kernel| format!("kernel {kernel}")), code]
            .into_iter()
            .flatten()
    }
}

/// Something that will go wrong on a GPU, or is worth knowing before a launch.
#[derive(Serialize)]
pub struct Hazard {
    #[serde(rename = "name")]
    pub kind: HazardKind,
    #[serde(flatten)]
    pub place: Site,
    pub message: String,
    pub consequence: String,
    pub fix: String,
}

impl Hazard {
    /// What stays the same from one build to the next: the kind, and the kernel, the function or else the message.
    pub(super) fn identity(&self) -> String {
        let Site { kernel, function, offset, .. } = &self.place;
        let unnamed = if offset.is_some() { "stripped code" } else { &self.message };
        format!(
            "{}: {}",
            self.kind.name(),
            kernel.as_deref().or(function.as_deref()).unwrap_or(unnamed)
        )
    }
}
