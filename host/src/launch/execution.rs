//! Running the kernels of one report: constructors, the kernel itself, and destructors.

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use hiprun_decoder::Run;
use hiprun_object::{Hidden, KernelKind};

use super::explain::{Scene, group_positions};
use super::monitor::{Monitor, StopReason};
use super::sanitize::Inspected;
use super::unit::{Loaded, Unit};
use super::{Callbacks, Plan, Settings};
use crate::backend::{Dispatch, Halt, Program};
use crate::print::{Needs, Printing, Streams};
use crate::symbols::Symbolizer;
use crate::{End, Error, Fault, Report, Result};

pub(crate) struct Execution<'a, 'c> {
    unit: &'a Unit,
    settings: &'a Settings,
    program: Arc<dyn Program>,
    pub printing: Printing,
    callbacks: Callbacks<'c>,
    /// How much of the time limit is used up.
    pub spent: Duration,
    elapsed: Duration,
    wave_instructions: Option<u64>,
    inspected: Inspected,
}

impl<'a, 'c> Execution<'a, 'c> {
    pub fn new(unit: &'a Unit, loaded: &mut Loaded, settings: &'a Settings) -> Self {
        Self {
            unit,
            settings,
            program: loaded.program.clone(),
            printing: unit.printing(loaded),
            callbacks: Callbacks::default(),
            spent: Duration::ZERO,
            elapsed: Duration::ZERO,
            wave_instructions: None,
            inspected: Inspected::default(),
        }
    }

    /// Has `callbacks` told of what happens from now on.
    pub fn watch(&mut self, callbacks: Callbacks<'c>, plan: &Plan<'_>) {
        if let Some(delivery) = &callbacks.delivery {
            self.printing.stream(self.describe(plan), delivery.streams);
        }
        self.callbacks = callbacks;
    }

    /// Runs `plan`'s kernel, after the constructors if they are due, and before the destructors if they are asked for.
    /// `state` is the unit's, held since the image was loaded.
    pub fn run_with_globals(
        &mut self,
        mut state: MutexGuard<'_, Option<Loaded>>,
        plan: &mut Plan<'_>,
    ) -> Result<End> {
        let goes_on = |end: &Result<End>| matches!(end, Ok(End::Finished));
        let mut end = Ok(End::Finished);
        if let Some(loaded) = state.as_mut().filter(|loaded| !loaded.constructed) {
            end = self.run_all(KernelKind::Init);
            loaded.constructed = goes_on(&end);
        }
        // Other threads may launch, and a callback may read a global, while the kernel runs.
        drop(state);
        if goes_on(&end) {
            end = self.run(plan);
        }
        if let Some(loaded) = &mut *self.unit.state() {
            if goes_on(&end) && self.settings.finalize && loaded.constructed {
                loaded.constructed = false;
                end = self.run_all(KernelKind::Fini);
            }
            loaded.cut_short = !goes_on(&end);
        }
        end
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
    fn run(&mut self, plan: &mut Plan<'_>) -> Result<End> {
        if self.settings.cancel.is_cancelled() {
            return Ok(End::Cancelled(Vec::new()));
        }
        self.printing.prepare(&self.needs(plan))?;
        let device = &self.unit.device.0;
        let printing = &self.printing;
        let mut grid_barrier = None;
        let mut kernarg = plan.with_hidden(|hidden| match hidden {
            Hidden::PrintfBuffer => Ok(printing.buffer_address()),
            Hidden::HostcallBuffer => Ok(printing.hostcall_address()),
            Hidden::Heap => device.heap.state(&*device.backend),
            Hidden::MultigridSync
                if !self.settings.not_cooperative
                    && device.backend.describe().abilities.syncs_grids =>
            {
                Ok(grid_barrier.insert(plan.grid_barrier(&*device.backend)?).address())
            }
            // Blocks are whole, offsets are 0, and no launch enqueues others.
            _ => Ok(0),
        })?;
        super::undeclared::mark(&mut kernarg, plan.kernel, self.unit.object.version());
        let others_may_write = |standoff| self.settings.company.may_write(standoff);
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
            checks: self.settings.wishes.checks,
            observer: Some(printing),
            others_may_write: Some(&others_may_write),
        };

        let blocks = plan.grid.count();
        let mut monitor =
            Monitor::new(printing, self.settings, &mut self.callbacks, blocks, self.spent);
        let dispatched = self.program.dispatch(&dispatch, &mut |done| monitor.turn(done));
        self.elapsed += monitor.elapsed();
        self.spent = monitor.spent();
        let stop = monitor.finish();

        let dispatched = dispatched?;
        self.wave_instructions =
            dispatched.wave_instructions.map(|count| count + self.wave_instructions.unwrap_or(0));
        plan.stack.peak = dispatched.stack_peak.or(plan.stack.peak);
        let end = match stop {
            Some(StopReason::Failed(Error::Fault(fault))) => End::Fault(fault),
            Some(StopReason::Failed(error)) => return Err(error),
            Some(StopReason::TimedOut) => self.explain(dispatched.halt, plan, true)?,
            Some(StopReason::Cancelled) | None => self.explain(dispatched.halt, plan, false)?,
        };
        let scene = self.scene(plan);
        self.inspected.add(&scene, &self.settings.wishes, dispatched.inspection, &end);
        Ok(end)
    }

    fn scene<'p>(&self, plan: &'p Plan<'p>) -> Scene<'p>
    where
        'a: 'p,
    {
        let is_normal = plan.kernel.kind == KernelKind::Normal;
        Scene {
            device: &self.unit.device,
            symbolizer: Symbolizer::new(&self.unit.object, self.program.base()),
            plan,
            args: if is_normal { &self.settings.args } else { &[] },
            printf_buffer: self.printing.buffer_address(),
        }
    }

    fn needs(&self, plan: &Plan<'_>) -> Needs {
        let asks_for = |hidden| plan.kernel.hidden_offset(hidden).is_some();
        let waves = plan.resident_waves(self.unit.device.describe());
        Needs {
            buffer: asks_for(Hidden::PrintfBuffer),
            buffer_bytes: self.settings.printf_buffer,
            hostcall_waves: asks_for(Hidden::HostcallBuffer).then_some(waves),
            origins: self.settings.origins,
            wave_size: plan.kernel.descriptor.wave_size(),
        }
    }

    fn explain(&self, halt: Halt, plan: &Plan<'_>, timed_out: bool) -> Result<End> {
        let symbolizer = Symbolizer::new(&self.unit.object, self.program.base());
        Ok(match halt {
            Halt::Finished => End::Finished,
            Halt::Stopped(waves) if timed_out => End::TimedOut(group_positions(symbolizer, &waves)),
            Halt::Stopped(waves) => End::Cancelled(group_positions(symbolizer, &waves)),
            Halt::Fault(fault) => End::Fault(Box::new(self.scene(plan).explain(&fault))),
            Halt::Reported { kind, message } => End::Fault(Fault::unplaced(kind, message)),
            Halt::Unsupported { cause, address } => {
                let place = symbolizer.backtrace(&[address]).into_iter().next().map(Box::new);
                return Err(Error::Emulator { cause, place });
            }
        })
    }

    /// The launch as dumps describe it, before it has run.
    fn describe(&self, plan: &Plan<'_>) -> Run {
        let mut run = Run::default();
        run.kernel.clone_from(&plan.kernel.name);
        run.device = self.unit.device.id().to_owned();
        run.target = self.unit.object.target().to_string();
        run.grid = plan.grid.into();
        run.block = plan.block.into();
        run.origins = self.settings.origins;
        run
    }

    /// Gathers the output. After an error there is no report to put it in, so the callback gets it.
    pub fn report(mut self, plan: &Plan<'_>, end: Result<End>) -> Result<Report> {
        let run = self.describe(plan);
        let mut printed = self.printing.finish(!matches!(end, Ok(End::Finished)));
        let mut streamed_problem = None;
        if let Some((delivery, printed)) =
            self.callbacks.delivery.as_mut().zip(printed.as_mut().ok())
        {
            delivery.hand_over(std::mem::take(&mut printed.pieces));
            if end.is_err() && delivery.streams == Streams::Messages {
                delivery.hand_over([printed.output.take(run.clone())]);
            }
            streamed_problem = delivery.first_problem.take();
        }
        let end = end?;
        let mut report =
            Report::new(printed?, run, end, plan.stack, self.wave_instructions, self.elapsed);
        report.streamed_problem = streamed_problem;
        report.inspected = self.inspected.of(&plan.kernel.name);
        Ok(report)
    }
}
