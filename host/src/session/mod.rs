//! What `hiprun exec` and the runtime in the program's processes tell each other.
//!
//! The options go down as environment variables, so that they reach every descendant. What happens
//! comes back at once as lines in one file, so that a crash loses nothing.

mod log;
mod pattern;

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

pub use log::{Event, Log, OutputKind, SharedOutput};
pub use pattern::{BadPattern, expand};

use crate::{Allow, FindingKind, Stack, lines};

/// The names by which programs look for HIP.
pub const LIBRARY_NAMES: [&str; 4] =
    ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"];

const PREFIX: &str = "HIPRUN_EXEC_";

/// The options of one `hiprun exec`. A program that links the runtime itself has the defaults.
#[derive(Debug, Default, PartialEq)]
pub struct Session {
    /// Whether calls are passed on to AMD's runtime.
    pub is_on_gpu: bool,
    /// That runtime, for a program that does not lead to one itself.
    pub hip_library: Option<PathBuf>,
    /// `None` is the best that the program has code for.
    pub target: Option<String>,
    /// The major version of HIP to behave as, in place of the one that the program asks for.
    pub release: Option<u32>,
    /// In place of the program's own limit.
    pub stack: Option<Stack>,
    /// In bytes.
    pub printf_buffer: Option<u64>,
    /// Host threads for each launch.
    pub threads: Option<usize>,
    /// Whether lines are labelled.
    pub ids: bool,
    /// Each `--only`, as typed.
    pub only: Vec<String>,
    /// Each `--match`, as typed.
    pub matches: Vec<String>,
    /// A pattern for [`expand`], as an absolute path.
    pub dump: Option<PathBuf>,
    /// Likewise.
    pub report: Option<PathBuf>,
    /// Likewise: the folder of `--capture`.
    pub capture: Option<PathBuf>,
    /// Each `-k`.
    pub capture_kernels: Vec<String>,
    /// Each `--launch`.
    pub capture_launches: Vec<u64>,
    /// Whether counters are printed at the end.
    pub stats: bool,
    /// The checkers that every launch runs with.
    pub sanitize: Vec<FindingKind>,
    /// Each `--allow`.
    pub allow: Vec<Allow>,
    /// Whether profiles are printed at the end.
    pub profile: bool,
    /// Whether notes are printed.
    pub notes: bool,
    /// When the time limit passes.
    pub deadline: Option<SystemTime>,
    /// Where events are written.
    pub log: Option<Log>,
}

impl Session {
    /// Hands the options to `command`, in place of any that it would inherit.
    pub fn export(&self, command: &mut Command) {
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(PREFIX.as_bytes()))
        {
            command.env_remove(name);
        }
        command.envs(self.variables());
    }

    /// The pattern of each file that is wanted.
    pub fn outputs(&self) -> impl Iterator<Item = (OutputKind, &Path)> {
        let all = [(OutputKind::Report, &self.report), (OutputKind::Dump, &self.dump)];
        all.into_iter().filter_map(|(kind, pattern)| Some((kind, pattern.as_deref()?)))
    }

    /// How lines are chosen and labelled. An error says what is wrong with an `--only`.
    pub fn line_options(&self) -> Result<lines::Options, String> {
        Ok(lines::Options {
            ids: self.ids,
            only: self.only.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
            matches: self.matches.iter().flat_map(|text| text.parse()).collect(),
            ..Default::default()
        })
    }

    /// The options that this process was given.
    pub fn inherited() -> Self {
        Self::read(&|name| env::var_os(name))
    }

    fn variables(&self) -> Vec<(String, OsString)> {
        fn text(value: Option<impl ToString>) -> Option<OsString> {
            Some(value?.to_string().into())
        }
        let since_epoch =
            self.deadline.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let stack = self.stack.map(|stack| match stack {
            Stack::Bytes(bytes) => bytes.to_string().into(),
            _ => "auto".into(),
        });
        let single = [
            ("GPU", text(self.is_on_gpu.then_some(1))),
            ("HIP_LIBRARY", self.hip_library.clone().map(Into::into)),
            ("CAPTURE", self.capture.clone().map(Into::into)),
            ("TARGET", text(self.target.as_ref())),
            ("RELEASE", text(self.release)),
            ("STACK", stack),
            ("PRINTF_BUFFER", text(self.printf_buffer)),
            ("THREADS", text(self.threads)),
            ("IDS", text(self.ids.then_some(1))),
            ("DUMP", self.dump.clone().map(Into::into)),
            ("REPORT", self.report.clone().map(Into::into)),
            ("STATS", text(self.stats.then_some(1))),
            ("PROFILE", text(self.profile.then_some(1))),
            ("NOTES", text(self.notes.then_some(1))),
            ("DEADLINE", text(since_epoch.map(|time| time.as_micros()))),
            ("LOG", self.log.as_ref().map(|log| log.0.clone().into())),
        ];
        let mut all = Vec::new();
        for (name, value) in single {
            all.extend(value.map(|value| (format!("{PREFIX}{name}"), value)));
        }
        let sanitize = self.sanitize.iter().map(ToString::to_string).collect();
        let allow = self.allow.iter().map(ToString::to_string).collect();
        let launches = self.capture_launches.iter().map(ToString::to_string).collect();
        let lists = [
            ("KERNEL", &self.capture_kernels),
            ("LAUNCH", &launches),
            ("ONLY", &self.only),
            ("MATCH", &self.matches),
            ("SANITIZE", &sanitize),
            ("ALLOW", &allow),
        ];
        for (name, list) in lists {
            let numbered = list.iter().enumerate();
            all.extend(
                numbered.map(|(index, item)| (format!("{PREFIX}{name}_{index}"), item.into())),
            );
        }
        all
    }

    fn read(variable: &dyn Fn(&str) -> Option<OsString>) -> Self {
        fn parsed<T: FromStr>(value: Option<OsString>) -> Option<T> {
            value?.to_str()?.parse().ok()
        }
        fn list<T: FromStr>(get: impl Fn(&str) -> Option<OsString>, name: &str) -> Vec<T> {
            (0..).map_while(|index| parsed(get(&format!("{name}_{index}")))).collect()
        }
        let get = |name: &str| variable(&format!("{PREFIX}{name}"));
        Self {
            is_on_gpu: get("GPU").is_some(),
            hip_library: get("HIP_LIBRARY").map(Into::into),
            capture: get("CAPTURE").map(Into::into),
            capture_kernels: list(get, "KERNEL"),
            capture_launches: list(get, "LAUNCH"),
            target: parsed(get("TARGET")),
            release: parsed(get("RELEASE")),
            stack: get("STACK").map(|text| parsed(Some(text)).map_or(Stack::Auto, Stack::Bytes)),
            printf_buffer: parsed(get("PRINTF_BUFFER")),
            threads: parsed(get("THREADS")),
            ids: get("IDS").is_some(),
            only: list(get, "ONLY"),
            matches: list(get, "MATCH"),
            dump: get("DUMP").map(Into::into),
            report: get("REPORT").map(Into::into),
            stats: get("STATS").is_some(),
            sanitize: list(get, "SANITIZE"),
            allow: list(get, "ALLOW"),
            profile: get("PROFILE").is_some(),
            notes: get("NOTES").is_some(),
            deadline: parsed(get("DEADLINE"))
                .map(|micros| SystemTime::UNIX_EPOCH + Duration::from_micros(micros)),
            log: get("LOG").map(|path| Log(path.into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    #[test]
    fn options_survive_the_environment() {
        let session = Session {
            is_on_gpu: true,
            hip_library: Some("/opt/rocm/lib/libamdhip64.so".into()),
            capture: Some("/saved.%p".into()),
            capture_kernels: vec!["scale<float, 2>".into()],
            capture_launches: vec![0, 7],
            target: Some("gfx90a:xnack-".into()),
            stack: Some(Stack::Bytes(2048)),
            printf_buffer: Some(4096),
            threads: Some(3),
            ids: true,
            only: vec!["block=1".into(), "thread=0..4".into()],
            matches: vec![String::new(), "a=\"b\"\n".into()],
            dump: Some(OsString::from_vec(b"/a \xff".into()).into()),
            report: Some("/r.%p".into()),
            stats: true,
            release: Some(6),
            sanitize: FindingKind::DEFAULT.to_vec(),
            allow: vec!["race:a b.hip:3".parse().unwrap(), FindingKind::Wait.into()],
            profile: true,
            notes: true,
            deadline: Some(SystemTime::UNIX_EPOCH + Duration::from_micros(1_800_000_000_123_456)),
            log: Some(Log("/log".into())),
        };
        let measured = Session { stack: Some(Stack::Auto), ..Session::default() };
        for session in [session, measured, Session::default()] {
            let variables = session.variables();
            let get = |name: &str| Some(variables.iter().find(|found| found.0 == name)?.1.clone());
            assert_eq!(Session::read(&get), session);
        }
    }
}
