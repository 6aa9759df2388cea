//! Describing a launch.

mod args;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use args::{Arg, Local, Value};

use crate::{Dim3, Module, Output, Report, Result, Stack};

/// A launch being described. [`Module::launch`] starts one, and [`run`](Self::run) ends it.
#[must_use = "nothing is launched until `run` is called"]
pub struct Launch<'a> {
    module: &'a Module,
    settings: Settings,
    on_print: Option<Box<dyn FnMut(&Output) + 'a>>,
    on_progress: Option<Box<dyn FnMut(Progress) + 'a>>,
}

#[derive(Clone, Default)]
struct Settings {
    grid: Option<Dim3>,
    block: Option<Dim3>,
    shared: u64,
    args: Vec<Arg>,
    stack: Stack,
    printf_buffer: Option<u64>,
    threads: usize,
    timeout: Option<Duration>,
    cancel: Cancel,
    origins: bool,
    keep_printed: bool,
}

impl<'a> Launch<'a> {
    /// Sets the number of blocks. The default is 1.
    pub fn grid(mut self, blocks: impl Into<Dim3>) -> Self {
        self.settings.grid = Some(blocks.into());
        self
    }

    /// Sets the threads per block. The default is the kernel's required block, or else 1.
    pub fn block(mut self, threads: impl Into<Dim3>) -> Self {
        self.settings.block = Some(threads.into());
        self
    }

    /// Sets the bytes of dynamic shared memory (LDS) per block.
    pub fn shared(mut self, bytes: u64) -> Self {
        self.settings.shared = bytes;
        self
    }

    /// Appends an argument.
    pub fn arg(mut self, arg: impl Into<Arg>) -> Self {
        self.settings.args.push(arg.into());
        self
    }

    /// Says how to size a dynamic stack.
    pub fn stack(mut self, stack: Stack) -> Self {
        self.settings.stack = stack;
        self
    }

    /// Sets the size of the printf buffer. The default is 64 MiB on a GPU. On the emulator it is
    /// the 4 GiB that the format allows, of which only what is written takes memory.
    pub fn printf_buffer(mut self, bytes: u64) -> Self {
        self.settings.printf_buffer = Some(bytes);
        self
    }

    /// Sets how many host threads the emulator uses. The default, and 0, is one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Stops the kernel once it has run for this long. A GPU cannot be stopped: the launch returns
    /// with the output so far, and the kernel runs on until the process ends.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = Some(limit);
        self
    }

    /// Stops the kernel, as a time limit does, once `cancel` is triggered.
    pub fn cancel_on(mut self, cancel: &Cancel) -> Self {
        self.settings.cancel = cancel.clone();
        self
    }

    /// Notes the block, thread and source line of each record. Only the emulator can.
    pub fn origins(mut self, wanted: bool) -> Self {
        self.settings.origins = wanted;
        self
    }

    /// Hands hostcall records to `callback` in small batches while the kernel runs. They are then
    /// left out of the report, so that endless printing takes no memory. Buffered records cannot
    /// be read before the kernel ends, and are always in the report.
    pub fn on_print(mut self, callback: impl FnMut(&Output) + 'a) -> Self {
        self.on_print = Some(Box::new(callback));
        self
    }

    /// Keeps the records given to [`on_print`](Self::on_print) in the report too, as a dump needs.
    pub fn keep_printed(mut self, keep: bool) -> Self {
        self.settings.keep_printed = keep;
        self
    }

    /// Calls `callback` about ten times a second while the kernel runs.
    pub fn on_progress(mut self, callback: impl FnMut(Progress) + 'a) -> Self {
        self.on_progress = Some(Box::new(callback));
        self
    }

    /// Checks the launch, runs it and waits for its end. A fault, a stop or lost output is in the
    /// report, not an error: see [`Report::check`].
    pub fn run(self) -> Result<Report> {
        todo!()
    }
}

/// Stops launches from another thread or from a signal handler. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not yet triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every launch that watches this flag, now or later. It is one atomic store.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag was triggered.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How far a launch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The blocks that have finished. Only the emulator knows.
    pub blocks_done: Option<u64>,
    /// The blocks in the grid.
    pub blocks: u64,
    /// The time since the kernel started.
    pub elapsed: Duration,
}
