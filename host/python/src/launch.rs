//! Running a kernel without the interpreter lock, which is taken again only to print and to look for Ctrl-C.

use std::cell::RefCell;
use std::sync::LazyLock;
use std::time::Duration;

use hiprun::decoder::Stream;
use hiprun::internal::{self, Company, LaunchExt};
use hiprun::{Allow, Arg, Cancel, FindingKind, Launch, Local, Output, Stack};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::code::Kernel;
use crate::errors::{bad_argument, raise};
use crate::fork;
use crate::memory::Memory;
use crate::outcome::{Outcome, Printed};

/// Asking the system takes longer than a small launch.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

#[pyclass(frozen, module = "hiprun._native")]
pub struct Options {
    sanitize: Vec<FindingKind>,
    allow: Vec<Allow>,
    profile: bool,
    timeout: Option<Duration>,
    stack: Option<u64>,
    printf_buffer: Option<u64>,
    threads: Option<usize>,
}

#[pymethods]
impl Options {
    /// For `sanitize`, `None` is the default checkers.
    #[new]
    fn new(
        sanitize: Option<Vec<String>>,
        allow: Vec<String>,
        profile: bool,
        timeout: Option<f64>,
        stack: Option<u64>,
        printf_buffer: Option<u64>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let limit = |seconds: f64| {
            let limit = (seconds > 0.0).then(|| Duration::try_from_secs_f64(seconds).ok());
            limit.ok_or_else(|| bad_argument(format!("timeout={seconds} is not above 0 seconds")))
        };
        Ok(Self {
            sanitize: sanitize.map_or(Ok(FindingKind::DEFAULT.to_vec()), |kinds| parse(&kinds))?,
            allow: parse(&allow)?,
            profile,
            timeout: timeout.map(limit).transpose()?.flatten(),
            stack,
            printf_buffer,
            threads,
        })
    }
}

fn parse<T: std::str::FromStr<Err: ToString>>(words: &[String]) -> PyResult<Vec<T>> {
    words.iter().map(|word| word.parse().map_err(bad_argument)).collect()
}

impl Options {
    fn apply<'a>(&self, launch: Launch<'a>) -> Launch<'a> {
        let mut launch = launch
            .sanitize(&self.sanitize)
            .profile(self.profile)
            .stack(self.stack.map_or(Stack::Auto, Stack::Bytes))
            .threads(self.threads.unwrap_or(*CORES));
        if let Some(limit) = self.timeout {
            launch = launch.timeout(limit);
        }
        if let Some(bytes) = self.printf_buffer {
            launch = launch.printf_buffer(bytes);
        }
        self.allow.iter().cloned().fold(launch, Launch::allow)
    }
}

/// An argument: its bytes; memory, an offset in it and what reports call it; or a size of local memory.
#[derive(FromPyObject)]
pub struct Passed<'py>(Bound<'py, PyAny>);

impl Passed<'_> {
    pub fn into_arg(self) -> PyResult<Arg> {
        if let Ok(bytes) = self.0.cast::<PyBytes>() {
            return Ok(Arg::bytes(bytes.as_bytes()));
        }
        if !self.0.is_instance_of::<PyTuple>() {
            return Ok(Local(self.0.extract()?).into());
        }
        let (memory, offset, name): (Bound<'_, Memory>, u64, String) = self.0.extract()?;
        let memory = memory.get();
        let mut arg = Arg::bytes(&memory.address.wrapping_add(offset).to_le_bytes());
        memory.with(|buffer| {
            internal::add_inner_buffer(&mut arg, name, buffer);
            Ok(arg)
        })
    }
}

pub struct Job<'a> {
    pub kernel: &'a Kernel,
    pub arguments: Vec<Arg>,
    pub grid: [u32; 3],
    pub block: Option<[u32; 3]>,
    pub shared: Option<u64>,
    pub options: &'a Options,
    /// Whether no other Python thread could write what a waiting kernel waits for.
    pub is_only_thread: bool,
    pub write: Option<&'a Py<PyAny>>,
}

/// The first exception that Python raised while the kernel ran. It stops the kernel.
#[derive(Default)]
struct Interruption {
    error: RefCell<Option<PyErr>>,
    cancel: Cancel,
}

impl Interruption {
    fn call(&self, step: impl FnOnce(Python<'_>) -> PyResult<()>) {
        // An interpreter that is shutting down cannot be attached to.
        if self.error.borrow().is_none()
            && let Some(Err(error)) = Python::try_attach(step)
        {
            self.error.replace(Some(error));
            self.cancel.cancel();
        }
    }
}

impl Job<'_> {
    pub fn run(self, py: Python<'_>) -> PyResult<Outcome> {
        let (outcome, interruption) = fork::unlocked(py, || {
            let interruption = Interruption::default();
            (self.run_unlocked(&interruption), interruption.error.into_inner())
        })?;
        let Some(error) = interruption else {
            return outcome.map_err(raise);
        };
        if let Some(text) = outcome.ok().and_then(|outcome| outcome.stop_text()) {
            error.add_note(py, text)?;
        }
        Err(error)
    }

    fn run_unlocked(self, interruption: &Interruption) -> hiprun::Result<Outcome> {
        let module = self.kernel.module.get();
        let needs = &self.kernel.needs;
        let mut printed = Printed::default();
        let launch = module.module.launch(&self.kernel.key)?;
        let has_line_tables = internal::has_line_tables(&launch);
        let kernel = internal::kernel(&launch);
        let scratch =
            needs.scratch_pointers(kernel, self.arguments.len(), self.grid, &module.device)?;
        let mut launch = self.arguments.into_iter().chain(scratch).fold(launch, Launch::arg);
        if let Some(block) = self.block.or(needs.threads.map(|threads| [threads, 1, 1])) {
            launch = launch.block(block);
        }
        let report = self
            .options
            .apply(launch)
            .grid(self.grid)
            .shared(self.shared.unwrap_or(needs.shared))
            .origins(true)
            .company(if self.is_only_thread { Company::Nobody } else { Company::Unknown })
            .cancel_on(&interruption.cancel)
            .on_progress(|_| interruption.call(|py| py.check_signals()))
            .on_output(|piece| {
                if let Some(write) = self.write {
                    show(&piece, write, interruption);
                }
                printed.keep(piece);
            })
            .run()?;
        Ok(Outcome { report, printed, has_line_tables, timeout: self.options.timeout })
    }
}

fn show(piece: &Output, write: &Py<PyAny>, interruption: &Interruption) {
    let flush = |text: &[u8], stream: Stream| {
        if !text.is_empty() {
            interruption.call(|py| write.call1(py, (text, stream == Stream::Stderr)).map(drop));
        }
    };
    let mut text = Vec::new();
    let mut stream = Stream::Stdout;
    for record in piece.records().flatten() {
        if record.stream() != stream {
            flush(&std::mem::take(&mut text), stream);
            stream = record.stream();
        }
        // The report tells of a problem.
        record.write_text(&mut text).ok();
    }
    flush(&text, stream);
}
