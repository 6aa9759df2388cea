//! Describing a launch.

mod args;
mod company;
mod constructors;
pub(crate) mod delivery;
mod direct;
mod execution;
mod explain;
#[cfg(feature = "cli")]
pub(crate) mod listener;
mod measure;
mod module;
mod monitor;
mod plan;
mod report;
mod sanitize;
mod stack;
mod undeclared;
mod unit;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hiprun_object::Kernel;

pub use args::{Arg, Local, Value};
pub use company::Company;
pub use direct::DirectModule;
pub use module::Module;
pub use report::{End, Report};
pub use stack::{Stack, StackUse};

pub(crate) use args::{Inner, Passed};
pub(crate) use execution::Execution;
pub(crate) use plan::{Plan, check_lds, check_shape, check_support};

use delivery::{Delivery, Waits};
use unit::Unit;

use crate::print::Streams;
use crate::{Dim3, Output, Result};

/// A launch being described. [`Module::launch`](crate::Module::launch) starts one, and [`run`](Self::run) ends it.
#[must_use = "nothing is launched until `run` is called"]
pub struct Launch<'a> {
    pub(crate) unit: &'a Unit,
    pub(crate) kernel: &'a Kernel,
    settings: Settings,
    callbacks: Callbacks<'a>,
}

#[derive(Default)]
pub(crate) struct Callbacks<'a> {
    delivery: Option<Delivery<'a>>,
    on_progress: Option<Box<dyn FnMut(Progress) + 'a>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub grid: Option<Dim3>,
    pub block: Option<Dim3>,
    pub shared: u64,
    pub args: Vec<Arg>,
    /// In place of `args`, the bytes that they would be laid out as.
    pub packed: Option<Vec<u8>>,
    pub stack: Stack,
    pub printf_buffer: Option<u64>,
    pub threads: usize,
    pub timeout: Option<Duration>,
    pub cancel: Cancel,
    pub origins: bool,
    pub wishes: sanitize::Wishes,
    pub finalize: bool,
    pub not_cooperative: bool,
    pub company: Company,
}

impl<'a> Launch<'a> {
    pub(crate) fn new(unit: &'a Unit, kernel: &'a Kernel) -> Self {
        Self { unit, kernel, settings: Settings::default(), callbacks: Callbacks::default() }
    }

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
    /// the 4 GiB that the format allows, of which only what is written takes memory, and with
    /// [`on_output`](Self::on_output) there is no limit.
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

    /// Hands all records to `callback` in pieces, each as soon as it is whole, and leaves them out
    /// of the report. On the emulator, endless printing then takes no memory, and a slow callback
    /// slows the kernel. Time in the callback does not count towards the [`timeout`](Self::timeout).
    ///
    /// The callback runs on the calling thread. A piece's [`run`](Output::run) describes the launch;
    /// how it ended is in the report, whose [`check`](Report::check) covers the pieces too. This
    /// replaces an [`on_print`](Self::on_print).
    ///
    /// ```
    /// # let code = hiprun::CodeObject::open("examples/walk.co")?;
    /// # let device = hiprun::Device::emulator_for(&code)?;
    /// # let module = device.load(&code)?;
    /// # let keys = device.upload(&[3_u32, 1, 4, 1])?;
    /// # let mut depths = device.zeroed::<u32>(4)?;
    /// let mut lines = 0;
    /// let launch = module.launch("walk")?.block(4).arg(&keys).arg(&mut depths);
    /// launch.on_output(|piece| lines += piece.records().count()).run()?.check()?;
    /// assert_eq!(lines, 4);
    /// # Ok::<(), hiprun::Error>(())
    /// ```
    pub fn on_output(mut self, callback: impl FnMut(Output) + 'a) -> Self {
        self.callbacks.delivery = Some(Delivery::new(Streams::All, callback));
        self
    }

    /// Hands hostcall records to `callback` in small batches while the kernel runs. They are then
    /// left out of the report, so that endless printing takes no memory. Buffered records are in
    /// the report, or go to `callback` last if the launch fails midway and there is no report.
    /// [`on_output`](Self::on_output) streams those too.
    pub fn on_print(mut self, mut callback: impl FnMut(&Output) + 'a) -> Self {
        let lend = move |piece| callback(&piece);
        self.callbacks.delivery = Some(Delivery::new(Streams::Messages, lend));
        self
    }

    /// Runs the destructors of the module's globals after the kernel, with their output in the same
    /// report. A later launch constructs the globals again.
    pub fn finalize(mut self, finalize: bool) -> Self {
        self.settings.finalize = finalize;
        self
    }

    /// Checks the launch, runs it and waits for its end. A fault, a stop or lost output is in the
    /// report, not an error: see [`Report::check`].
    pub fn run(mut self) -> Result<Report> {
        let unit = self.unit;
        let mut plan = Plan::new(&unit.device, self.kernel, &self.settings)?;
        let measuring = Instant::now();
        let rehearsal = measure::size_stack(&mut self, &mut plan.stack)?;
        let spent = if rehearsal.is_some() { measuring.elapsed() } else { Duration::ZERO };

        let mut state = unit.state();
        let dynamic_stack = if plan.stack.dynamic { plan.stack.limit } else { 0 };
        let loaded = unit.load(&mut state, dynamic_stack)?;
        if plan.stack.dynamic {
            plan.stack.limit = plan.stack.limit.max(loaded.pinned_stack.unwrap_or(0));
        }
        let mut execution = Execution::new(unit, loaded, &self.settings);
        execution.spent = spent;
        execution.watch(self.callbacks, &plan);
        let end = match rehearsal {
            None | Some(End::Finished) => execution.run_with_globals(state, &mut plan),
            Some(stopped) => Ok(stopped),
        };
        execution.report(&plan, end)
    }
}

/// Settings of a [`Launch`] that only hiprun's own fronts use.
pub trait LaunchExt<'a> {
    /// As [`Launch::on_output`], for a callback that reports damaged records itself. Of its time,
    /// only `waits` is taken off the time limit.
    #[must_use]
    fn print_with(self, waits: &Waits, callback: impl FnMut(Output) + 'a) -> Self;

    /// Calls `callback` about ten times a second while the kernel runs.
    #[must_use]
    fn on_progress(self, callback: impl FnMut(Progress) + 'a) -> Self;

    /// Whether the kernel gets what a barrier of the whole grid needs. On the emulator it does by default.
    #[must_use]
    fn cooperative(self, cooperative: bool) -> Self;

    /// Says who else may write the kernel's memory, which decides what is a deadlock.
    #[must_use]
    fn company(self, company: Company) -> Self;
}

impl<'a> LaunchExt<'a> for Launch<'a> {
    fn cooperative(mut self, cooperative: bool) -> Self {
        self.settings.not_cooperative = !cooperative;
        self
    }

    fn company(mut self, company: Company) -> Self {
        self.settings.company = company;
        self
    }

    fn print_with(mut self, waits: &Waits, callback: impl FnMut(Output) + 'a) -> Self {
        self.callbacks.delivery = Some(Delivery::to_printer(waits, callback));
        self
    }

    fn on_progress(mut self, callback: impl FnMut(Progress) + 'a) -> Self {
        self.callbacks.on_progress = Some(Box::new(callback));
        self
    }
}

impl std::fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &self.kernel.name)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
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
    pub(crate) fn is_cancelled(&self) -> bool {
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
