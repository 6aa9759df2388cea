//! What the checkers find in a launch that goes on all the same.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::{Frame, Location, in_library};

/// Something that a kernel did which looks wrong. There is one for each kind and pair of lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The checker that found it.
    pub kind: FindingKind,
    /// What happened the first time, in one line, without block, thread or source line.
    pub message: String,
    /// How often it happened at these lines.
    pub count: u64,
    /// The kernel's name, as in its metadata.
    pub kernel: String,
    /// Where it showed, then the other instruction that has a part in it, if there is one.
    pub places: Vec<Place>,
    /// What to do about it.
    pub help: String,
}

impl Finding {
    /// Whether `other` is of the same kind, at the same lines.
    pub fn repeats(&self, other: &Self) -> bool {
        self.kind == other.kind && self.lines() == other.lines()
    }

    /// Its places' lines, in order. A place that has none goes by its function and offset.
    pub(crate) fn lines(&self) -> Vec<(&str, u64)> {
        let mut lines: Vec<_> = self.places.iter().map(Place::line).collect();
        lines.sort_unstable();
        lines
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.message)?;
        for place in &self.places {
            write!(f, "; {} (block {}, thread {})", place.role, place.block, place.thread)?;
            match (place.location(), place.backtrace.first()) {
                (Some(location), _) => write!(f, " at {location}")?,
                (None, Some(frame)) => write!(f, " in {frame}")?,
                (None, None) => {}
            }
        }
        Ok(())
    }
}

/// One instruction of a [`Finding`], and a thread that ran it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// What happened here, in a few words, such as `write`.
    pub role: String,
    /// The flat index of the block.
    pub block: u64,
    /// The flat index of the thread in its block.
    pub thread: u32,
    /// The function, then its callers.
    pub backtrace: Vec<Frame>,
}

impl Place {
    /// The innermost source line outside of libraries and of functions such as `__syncthreads`.
    pub fn location(&self) -> Option<&Location> {
        let mut own = self.backtrace.iter().filter(|frame| is_users(frame));
        own.find_map(|frame| frame.location.as_ref())
    }

    fn line(&self) -> (&str, u64) {
        match (self.location(), self.backtrace.first()) {
            (Some(location), _) => (&location.file, location.line.into()),
            (None, Some(frame)) => (&frame.function, frame.offset),
            (None, None) => ("", 0),
        }
    }
}

/// Programs that do without HIP's headers define its functions themselves.
pub(crate) fn is_users(frame: &Frame) -> bool {
    const BUILT_IN: [&str; 4] = ["__sync", "__threadfence", "__shfl", "__hip_"];
    const ATOMICS: [&str; 13] = [
        "Add", "Sub", "Exch", "Min", "Max", "Inc", "Dec", "CAS", "And", "Or", "Xor", "Load",
        "Store",
    ];
    // A template's name may follow its result's type.
    let name = frame.function.split(['<', '(']).next().unwrap_or_default();
    let name = name.rsplit(' ').next().unwrap_or_default();
    let is_atomic = name.strip_prefix("atomic").is_some_and(|rest| ATOMICS.contains(&rest));
    !in_library(frame) && !is_atomic && !BUILT_IN.iter().any(|prefix| name.starts_with(prefix))
}

/// The checkers, and the classes of [`Finding`]. An earlier one is likelier to cause a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A barrier that only some threads of a block reach.
    Barrier,
    /// A load's result that is used before the wait for it.
    Wait,
    /// Two accesses to one byte, of which one writes, and which nothing puts in order.
    Race,
    /// A value that nothing has set is stored to global memory, or decides an address or a branch.
    Uninitialised,
    /// A NaN or an infinity is made from finite values, and stored to global memory.
    Nan,
}

impl FindingKind {
    /// All but [`Nan`](Self::Nan), since correct kernels may compute infinities.
    pub const DEFAULT: &[Self] = &[Self::Barrier, Self::Wait, Self::Race, Self::Uninitialised];

    /// The kind's name in reports and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Barrier => "barrier",
            Self::Wait => "wait",
            Self::Race => "race",
            Self::Uninitialised => "uninitialised",
            Self::Nan => "nan",
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for FindingKind {
    type Err = BadCheck;

    /// Takes a kind's name, or `uninit`.
    fn from_str(text: &str) -> Result<Self, BadCheck> {
        Ok(match text.trim().to_ascii_lowercase().as_str() {
            "barrier" => Self::Barrier,
            "wait" => Self::Wait,
            "race" => Self::Race,
            "uninit" | "uninitialised" | "uninitialized" => Self::Uninitialised,
            "nan" => Self::Nan,
            _ => return Err(BadCheck::Kind(text.to_owned())),
        })
    }
}

/// Findings to hide. As text it is `KIND`, `KIND:FILE` or `KIND:FILE:LINE`.
///
/// `FILE` is the end of a path. It may be that of either place, or of any of their callers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow {
    kind: FindingKind,
    file: Option<String>,
    line: Option<u32>,
}

impl Allow {
    /// Whether it hides `finding`.
    pub fn covers(&self, finding: &Finding) -> bool {
        let frames = finding.places.iter().flat_map(|place| &place.backtrace);
        let mut locations = frames.filter_map(|frame| frame.location.as_ref());
        finding.kind == self.kind
            && self.file.as_deref().is_none_or(|file| {
                locations.any(|location| {
                    is_same_file(&location.file, file)
                        && self.line.is_none_or(|line| line == location.line)
                })
            })
    }
}

fn is_same_file(recorded: &str, typed: &str) -> bool {
    let real = |path: &str| std::fs::canonicalize(path).ok();
    Path::new(recorded).ends_with(typed.trim_start_matches("./"))
        || real(typed).is_some_and(|typed| Some(typed) == real(recorded))
}

impl From<FindingKind> for Allow {
    fn from(kind: FindingKind) -> Self {
        Self { kind, file: None, line: None }
    }
}

impl FromStr for Allow {
    type Err = BadCheck;

    fn from_str(text: &str) -> Result<Self, BadCheck> {
        let Some((kind, place)) = text.split_once(':') else {
            return text.parse::<FindingKind>().map(Self::from);
        };
        let numbered = |text| {
            let (before, number) = str::rsplit_once(text, ':')?;
            Some((before, number.trim().parse::<u32>().ok()?))
        };
        // A place that is copied from a report may have a column too.
        let (file, line) = match numbered(place) {
            Some((before, last)) => {
                numbered(before).map_or((before, Some(last)), |(file, line)| (file, Some(line)))
            }
            None => (place, None),
        };
        let file = file.trim();
        if file.is_empty() || file.ends_with(':') || line == Some(0) || file.parse::<u32>().is_ok()
        {
            return Err(BadCheck::Place(place.to_owned()));
        }
        Ok(Self { kind: kind.parse()?, file: Some(file.to_owned()), line })
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        self.file.iter().try_for_each(|file| write!(f, ":{file}"))?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))
    }
}

/// Why some text is no [`FindingKind`] or [`Allow`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadCheck {
    /// No checker has this name.
    #[error("`{0}` is not a checker; they are race, uninit, barrier, wait and nan")]
    Kind(String),
    /// What follows the kind is not a file, or a file and a line.
    #[error("`{0}` is not FILE or FILE:LINE")]
    Place(String),
}
