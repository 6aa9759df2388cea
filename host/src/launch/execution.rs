//! Running the kernels of one report, and being their host meanwhile.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hiprun_decoder::Run;
use hiprun_object::{Hidden, KernelKind};

use super::explain::{Scene, group_positions};
use super::unit::Unit;
use super::{Callbacks, Plan, Progress, Settings};
use crate::backend::{self, Dispatch, Pace};
use crate::print::Printing;
use crate::{End, Error, Fault, Report, Result};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Execution<'a, 'c> {
    unit: &'a Unit,
    settings: &'a Settings,
    pub printing: Printing,
    pub callbacks: Callbacks<'c>,
    /// How much of the time limit is used up.
    pub spent: Duration,
    elapsed: Duration,
    wave_instructions: Option<u64>,
}

/// Why the host stopped a kernel.
enum Stop {
    TimedOut,
    Cancelled,
    Failed(Error),
}

impl<'a> Execution<'a, '_> {
    pub fn new(unit: &'a Unit, settings: &'a Settings, printing: Printing) -> Self {
        Self {
            unit,
            settings,
            printing,
            callbacks: Callbacks::default(),
            spent: Duration::ZERO,
            elapsed: Duration::ZERO,
            wave_instructions: None,
        }
    }

    /// Runs the init or the fini kernels, each on one thread, until one does not finish.
    pub fn run_all(&mut self, kind: KernelKind) -> Result<End> {
        for kernel in self.unit.kernels(kind)? {
            let end = self.run(&mut Plan::new(&self.unit.device, kernel, &Settings::default())?)?;
            if end != End::Finished {
                return Ok(end);
            }
        }
        Ok(End::Finished)
    }

    /// Runs one kernel, and notes its stack's peak in `plan`.
    pub fn run(&mut self, plan: &mut Plan<'_>) -> Result<End> {
        if self.settings.cancel.is_cancelled() {
            return Ok(End::Cancelled(Vec::new()));
        }
        self.printing.prepare(plan, self.settings)?;
        let (device, printing) = (&self.unit.device.0, &self.printing);
        let kernarg = plan.with_hidden(|hidden| match hidden {
            Hidden::PrintfBuffer => Ok(printing.buffer_address()),
            Hidden::HostcallBuffer => Ok(printing.hostcall_address()),
            Hidden::Heap => device.heap.state(&*device.backend),
            // Blocks are whole, offsets are 0, and no launch is cooperative or enqueues others.
            _ => Ok(0),
        })?;
        let dispatch = Dispatch {
            kernel: &plan.kernel.name,
            descriptor: plan.kernel.descriptor_address,
            kernarg: &kernarg,
            grid: plan.grid,
            block: plan.block,
            static_lds: plan.kernel.descriptor.lds_size,
            dynamic_lds: plan.dynamic_lds,
            stack: plan.stack.limit,
            set_stack_limit: plan.stack.dynamic,
            threads: plan.threads,
            observer: Some(printing),
        };

        let (begun, mut stop, mut next_progress) = (Instant::now(), None, PROGRESS_INTERVAL);
        // The time limit counts from the first turn, since HIP takes a second to set up its first launch.
        let mut first_turn = None;
        let outcome = printing.program.dispatch(&dispatch, &mut |blocks_done| {
            let spent = self.spent + first_turn.get_or_insert_with(Instant::now).elapsed();
            let busy = printing.serve();
            self.callbacks.deliver(printing);
            let elapsed = begun.elapsed();
            if let Some(on_progress) =
                self.callbacks.on_progress.as_mut().filter(|_| elapsed >= next_progress)
            {
                on_progress(Progress { blocks_done, blocks: plan.grid.count(), elapsed });
                next_progress = elapsed + PROGRESS_INTERVAL;
            }
            stop = match printing.failure() {
                Err(error) => Some(Stop::Failed(error)),
                Ok(()) if self.settings.cancel.is_cancelled() => Some(Stop::Cancelled),
                Ok(()) if self.settings.timeout.is_some_and(|limit| spent >= limit) => {
                    Some(Stop::TimedOut)
                }
                Ok(()) => return ControlFlow::Continue(if busy { Pace::Busy } else { Pace::Idle }),
            };
            ControlFlow::Break(())
        });
        self.elapsed += begun.elapsed();
        self.spent += first_turn.map_or(Duration::ZERO, |turn| turn.elapsed());
        // A wave that was stopped may have sent the end of a message that has not been served.
        self.callbacks.deliver(printing);
        printing.serve();
        self.callbacks.deliver(printing);
        let outcome = outcome?;
        self.wave_instructions =
            outcome.wave_instructions.map(|count| count + self.wave_instructions.unwrap_or(0));
        plan.stack.peak = outcome.stack_peak.or(plan.stack.peak);
        let timed_out = matches!(stop, Some(Stop::TimedOut));
        let served = match stop {
            Some(Stop::Failed(error)) => Err(error),
            _ => printing.failure(),
        };
        match served {
            Ok(()) => self.explain(outcome.end, plan, timed_out),
            Err(Error::Fault(fault)) => Ok(End::Fault(fault)),
            Err(error) => Err(error),
        }
    }

    fn explain(&self, end: backend::End, plan: &Plan<'_>, timed_out: bool) -> Result<End> {
        let symbolizer = || self.printing.symbolizer();
        Ok(match end {
            backend::End::Finished => End::Finished,
            backend::End::Stopped(waves) if timed_out => {
                End::TimedOut(group_positions(symbolizer(), &waves))
            }
            backend::End::Stopped(waves) => End::Cancelled(group_positions(symbolizer(), &waves)),
            backend::End::Fault(fault) => {
                let args = if plan.kernel.kind == KernelKind::Normal {
                    &self.settings.args[..]
                } else {
                    &[]
                };
                let printf_buffer = self.printing.buffer_address();
                let scene = Scene {
                    device: &self.unit.device,
                    symbolizer: symbolizer(),
                    plan,
                    args,
                    printf_buffer,
                };
                End::Fault(Box::new(scene.explain(&fault)))
            }
            backend::End::Reported { kind, message } => End::Fault(Fault::unplaced(kind, message)),
            backend::End::Unsupported { cause, address } => {
                let place = symbolizer().backtrace(&[address]).into_iter().next().map(Box::new);
                return Err(Error::Emulator { cause, place });
            }
        })
    }

    /// The launch as dumps describe it, before it has run.
    pub fn describe(&self, plan: &Plan<'_>) -> Run {
        let mut run = Run::default();
        run.kernel.clone_from(&plan.kernel.name);
        run.device = self.unit.device.id().to_owned();
        run.target = self.unit.object.target().to_string();
        (run.grid, run.block) = (plan.grid.into(), plan.block.into());
        run.origins = self.settings.origins;
        run
    }

    /// Gathers the output. After an error there is no report to put it in, so the callback gets it.
    pub fn report(mut self, plan: &Plan<'_>, end: Result<End>) -> Result<Report> {
        let run = self.describe(plan);
        let printed = self.printing.finish(!matches!(end, Ok(End::Finished)));
        let end = match end {
            Ok(end) => end,
            Err(error) => {
                if let (Some(on_print), Ok(mut printed)) = (&mut self.callbacks.on_print, printed) {
                    printed.output.forget_messages();
                    *printed.output.run_mut() = run;
                    on_print(&printed.output);
                }
                return Err(error);
            }
        };
        Ok(Report::new(printed?, run, end, plan.stack, self.wave_instructions, self.elapsed))
    }
}

impl Callbacks<'_> {
    fn deliver(&mut self, printing: &Printing) {
        if let (Some(on_print), Some(batch)) = (&mut self.on_print, printing.take_batch()) {
            on_print(&batch);
        }
    }
}
