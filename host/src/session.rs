//! What `hiprun exec` and the runtime in the program's processes tell each other.
//!
//! The options go down as environment variables, so that they reach every descendant. What happens
//! comes back at once as lines in one file, so that a crash loses nothing.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use crate::{Allow, FindingKind, Stack};

/// The names by which programs look for HIP.
pub const LIBRARY_NAMES: [&str; 4] =
    ["libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"];

const PREFIX: &str = "HIPRUN_EXEC_";

/// The options of one `hiprun exec`. A program that links the runtime itself has the defaults.
#[derive(Debug, Default, PartialEq)]
pub struct Session {
    /// `None` is the best that the program has code for.
    pub target: Option<String>,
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
            ("TARGET", text(self.target.as_ref())),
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
        let lists = [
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
            target: parsed(get("TARGET")),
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

/// What happened in a process. Of two, the greater decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// It called HIP.
    Used,
    /// Output was lost or is in doubt, or a checker found something.
    Suspect,
    /// A kernel faulted, or the host followed a device pointer.
    Fault,
    /// hiprun could not do something.
    Failure,
    /// The time limit passed.
    TimedOut,
}

impl Event {
    const ALL: [Self; 5] = [Self::Used, Self::Suspect, Self::Fault, Self::Failure, Self::TimedOut];

    /// The code that takes the place of the program's own.
    pub fn exit_code(self) -> Option<u8> {
        match self {
            Self::Used => None,
            Self::Suspect => Some(4),
            Self::Fault => Some(3),
            Self::Failure => Some(1),
            Self::TimedOut => Some(124),
        }
    }
}

/// The file that all processes of a session append to.
#[derive(Clone, Debug, PartialEq)]
pub struct Log(PathBuf);

impl Log {
    /// Starts an empty one.
    pub fn create(path: PathBuf) -> io::Result<Self> {
        File::create_new(&path)?;
        std::path::absolute(path).map(Self)
    }

    /// Notes an event of this process.
    pub fn add(&self, event: Event) -> io::Result<()> {
        let line = format!("{} {event:?}\n", std::process::id());
        File::options().append(true).open(&self.0)?.write_all(line.as_bytes())
    }

    /// Each event, with the id of its process.
    pub fn events(&self) -> io::Result<Vec<(u32, Event)>> {
        let parse = |line: &str| {
            let (process, name) = line.split_once(' ')?;
            Some((
                process.parse().ok()?,
                Event::ALL.into_iter().find(|event| format!("{event:?}") == name)?,
            ))
        };
        Ok(fs::read_to_string(&self.0)?.lines().filter_map(parse).collect())
    }

    /// Opens a file to append to. The first process of the session that does so empties it.
    pub fn open_output(&self, path: &Path) -> io::Result<File> {
        let mut log = File::options().read(true).append(true).open(&self.0)?;
        log.lock()?;
        let mut text = String::new();
        log.read_to_string(&mut text)?;
        let line = format!("opened {path:?}\n");
        let output = File::options().create(true).append(true).open(path)?;
        if !text.contains(&line) && output.metadata()?.is_file() {
            output.set_len(0)?;
            log.write_all(line.as_bytes())?;
        }
        Ok(output)
    }
}

/// Why a file name's pattern cannot be filled in.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadPattern {
    /// It has a `%` of no known form.
    #[error("`%` must be followed by `p`, `q{{VARIABLE}}` or `%`")]
    Syntax,
    /// It names a variable that this process lacks.
    #[error("the variable `{0}` is not set")]
    Unset(String),
}

/// Replaces `%p` by `process`, `%q{NAME}` by that variable, and `%%` by `%`.
pub fn expand(
    pattern: &Path,
    process: u32,
    variable: &dyn Fn(&OsStr) -> Option<OsString>,
) -> Result<PathBuf, BadPattern> {
    let mut rest = pattern.as_os_str().as_bytes();
    let mut path = Vec::new();
    loop {
        rest = match rest {
            [] => return Ok(OsString::from_vec(path).into()),
            [b'%', b'p', rest @ ..] => {
                path.extend(process.to_string().bytes());
                rest
            }
            [b'%', b'q', b'{', rest @ ..] => {
                let end = rest.iter().position(|&byte| byte == b'}').ok_or(BadPattern::Syntax)?;
                let name = OsStr::from_bytes(&rest[..end]);
                let value =
                    variable(name).ok_or_else(|| BadPattern::Unset(name.display().to_string()))?;
                // A value is part of one name, and leads to no other folder.
                path.extend(
                    value.as_bytes().iter().map(|&byte| if byte == b'/' { b'_' } else { byte }),
                );
                &rest[end + 1..]
            }
            [b'%', b'%', rest @ ..] => {
                path.push(b'%');
                rest
            }
            [b'%', ..] => return Err(BadPattern::Syntax),
            [byte, rest @ ..] => {
                path.push(*byte);
                rest
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_survive_the_environment() {
        let session = Session {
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

    #[test]
    fn patterns_are_filled_in() {
        let expand = |pattern: &str| {
            expand(pattern.as_ref(), 42, &|name| (name == "RANK").then(|| "../%p".into()))
        };
        assert_eq!(expand("r/100%%.%p.%q{RANK}"), Ok("r/100%.42..._%p".into()));
        assert_eq!(expand("%q{OTHER}"), Err(BadPattern::Unset("OTHER".into())));
        for pattern in ["%", "%d", "%q", "%q{RANK"] {
            assert_eq!(expand(pattern), Err(BadPattern::Syntax), "{pattern}");
        }
    }
}
