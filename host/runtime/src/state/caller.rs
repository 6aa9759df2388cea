//! Where in the program something happened.

use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hiprun::Frame;
use hiprun::internal::{host_code, report_text};
use hiprun_object::HostFile;

use crate::loader;

/// Enough to get past the runtime's own frames in a build without optimisation.
const DEPTH: usize = 32;

/// A thread's return addresses. They are looked up only if a report needs them.
#[derive(PartialEq)]
pub struct CallStack(Box<[usize]>);

impl CallStack {
    pub fn capture() -> Self {
        let mut frames = [std::ptr::null_mut(); DEPTH];
        // SAFETY: there is room for that many.
        let count = unsafe { libc::backtrace(frames.as_mut_ptr(), DEPTH as i32) };
        // The byte before a return address belongs to the call.
        Self(frames[..count as usize].iter().map(|frame| frame.addr().wrapping_sub(1)).collect())
    }

    /// From a signal handler. The frame after the handler's and the kernel's holds no return
    /// address, but that of the very instruction.
    pub fn capture_interrupted() -> Self {
        let all = Self::capture();
        let mut frames: Box<[usize]> = all.foreign().skip(1).collect();
        if let Some(first) = frames.first_mut() {
            *first = first.wrapping_add(1);
        }
        Self(frames)
    }

    fn foreign(&self) -> impl Iterator<Item = usize> {
        self.0.iter().copied().skip_while(|&address| loader::is_own(address))
    }

    /// The innermost address outside the C library, such as that of a call of `abort`.
    pub fn first_outside_libc(&self) -> Option<usize> {
        let is_libc =
            |module: loader::HostModule| loader::as_path(module.path).ends_with("libc.so.6");
        self.0.iter().copied().find(|&address| !loader::module_at(address).is_some_and(is_libc))
    }

    /// The frames up to `main`. They are read only as far as the caller goes.
    fn frames(&self) -> impl Iterator<Item = Frame> {
        let mut last: Option<(PathBuf, Option<HostFile>)> = None;
        let mut has_seen_main = false;
        let places = self.foreign().filter(|&address| !loader::is_own(address)).filter_map(in_file);
        let frames = places.flat_map(move |(path, address)| {
            last.take_if(|last| last.0 != path);
            let (_, file) = last.get_or_insert_with(|| (path.clone(), HostFile::open(&path)));
            let frames = file.as_ref().map(|file| host_code::frames(file, address));
            frames.filter(|frames| !frames.is_empty()).unwrap_or_else(|| {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                vec![host_code::unplaced_frame(name.into_owned(), address)]
            })
        });
        frames.take_while(move |frame| {
            !std::mem::replace(&mut has_seen_main, frame.function == "main")
        })
    }

    pub fn backtrace(&self) -> Vec<Frame> {
        self.frames().collect()
    }
}

/// `at main.hip:12`, or without line tables `at main+0x11f0`.
impl fmt::Display for CallStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own_line = self.frames().find_map(|frame| host_code::location(&[frame]).cloned());
        if let Some(location) = own_line {
            return write!(f, "at {}:{}", report_text::short_path(&location), location.line);
        }
        match self.frames().next() {
            Some(frame) => write!(f, "at {frame}"),
            None => f.write_str("at an unknown place"),
        }
    }
}

/// The file that holds the code at `address`, and the address in it.
fn in_file(address: usize) -> Option<(PathBuf, u64)> {
    let module = loader::module_at(address)?;
    let path = match module.path.to_bytes() {
        [] => std::env::current_exe().ok()?,
        path => Path::new(std::ffi::OsStr::from_bytes(path)).to_owned(),
    };
    Some((path, (address - module.bias) as u64))
}

/// A call that the program made, such as `hipMalloc at main.hip:12`.
pub struct Caller {
    function: &'static str,
    stack: CallStack,
}

impl Caller {
    pub fn of(function: &'static str) -> Self {
        Self { function, stack: CallStack::capture() }
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.function, self.stack)
    }
}
