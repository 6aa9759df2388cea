//! Runs a trace's probes: shows each, with the wave's state, to the checkers and the profile.

use super::access::Bus;
use super::footprint;
use super::local::Lds;
use super::shared::SharedRun;
use super::start::StartState;
use super::wave::Wave;
use crate::checkers::{Actor, Checkers, Seat, profile};
use crate::inspection::{Checks, Counts, Inspection};
use crate::probe::{Probe, Run, Stretch, Target, Touch};
use crate::translate::{Op, Traces};

/// One worker's part of a launch that is checked or counted.
pub(super) struct Probing<'a> {
    launch: &'a SharedRun<'a>,
    pub checkers: Option<Checkers<'a>>,
    touches: Vec<Touch>,
}

impl<'a> Probing<'a> {
    pub fn new(launch: &'a SharedRun<'a>) -> Option<Box<Self>> {
        let checks = launch.dispatch.checks;
        (checks != Checks::default()).then(|| {
            let checkers = checks.looks_for_bugs().then(|| {
                let shape = launch.start.shape(launch.dispatch.lds);
                Checkers::new(checks, shape, &launch.gpu.memory, &launch.watched, launch.suspects)
            });
            Box::new(Self { launch, checkers, touches: Vec::new() })
        })
    }

    /// `has_finished` says that every wave ran to its end, as it will in a second run.
    pub fn finish(self, traces: &Traces, instructions: u64, has_finished: bool) -> Inspection {
        let mut confirm = |suspects: &_, before: &_| {
            let again = has_finished
                .then(|| super::rerun::confirm(self.launch, suspects, before, instructions));
            again.flatten().unwrap_or(u32::MAX)
        };
        let inspection = self.checkers.map(|checkers| checkers.finish(&mut confirm));
        let counts = if self.launch.dispatch.checks.profile { counts(traces) } else { Vec::new() };
        Inspection { counts, ..inspection.unwrap_or_default() }
    }
}

fn counts(traces: &Traces) -> Vec<Counts> {
    let mut counts = Vec::new();
    for op in traces.all.iter().flat_map(|trace| &trace.ops) {
        if let Op::Probe(probe) = op {
            profile::gather(probe, &mut counts);
        }
    }
    counts
}

#[inline(always)]
fn seat(checkers: &mut Checkers, start: &StartState, wave: &Wave) -> Seat {
    let number = wave.first_thread >> wave.registers.lane_count().trailing_zeros();
    checkers.seat(wave.block, number as usize, &|| start.size_of(wave.block))
}

#[inline]
fn actor<'w>(seat: Seat, wave: &'w Wave, lds: &'w Lds) -> Actor<'w> {
    let Wave { block, first_thread, lanes, ref registers, ref returns, .. } = *wave;
    Actor { seat, block, first_thread, lanes, registers, lds: lds.bytes(), returns }
}

/// `will_yield` says that the wave gives up its turn at its next exchange, and comes to it again.
#[inline(always)]
pub(super) fn run(bus: &mut Bus, wave: &mut Wave, lds: &Lds, probe: &Probe, will_yield: bool) {
    match (probe, &mut bus.probing) {
        (Probe::Stretch(stretch), _) if will_yield && stretch.starts_with_exchange => {}
        (Probe::Access(access), _) if will_yield && access.returns() => {}
        (Probe::Stretch(stretch), Some(probing)) => probing.stretch(wave, lds, stretch),
        _ => show(bus, wave, lds, probe),
    }
}

#[inline(never)]
fn show(bus: &mut Bus, wave: &mut Wave, lds: &Lds, probe: &Probe) {
    if let Some(mut probing) = bus.probing.take() {
        probing.run(bus, wave, lds, probe);
        bus.probing = Some(probing);
    }
}

impl Probing<'_> {
    /// It is the commonest probe, so it has a way of its own.
    #[inline(always)]
    fn stretch(&mut self, wave: &Wave, lds: &Lds, stretch: &Stretch) {
        if self.launch.dispatch.checks.profile {
            profile::count_stretch(stretch, wave.registers.exec(), wave.lanes);
        }
        if let Some(checkers) = &mut self.checkers {
            let seat = seat(checkers, &self.launch.start, wave);
            checkers.stretch(&actor(seat, wave, lds), stretch);
        }
    }

    /// If it says so, the checkers are done with the run, and its steps are still to be run.
    #[inline]
    pub fn passes(&mut self, wave: &Wave, run: &Run) -> bool {
        self.checkers.as_mut().is_none_or(|checkers| {
            let seat = seat(checkers, &self.launch.start, wave);
            checkers.pass(seat, wave.registers.exec(), run)
        })
    }

    #[inline]
    fn run(&mut self, bus: &Bus, wave: &mut Wave, lds: &Lds, probe: &Probe) {
        let SharedRun { start, dispatch, .. } = self.launch;
        if let Probe::Access(access) = probe {
            footprint::locate(
                bus,
                &wave.registers,
                dispatch.lds,
                &access.target,
                &mut self.touches,
            );
            if dispatch.checks.profile && matches!(access.target, Target::Vector(_)) {
                profile::count_access(start.family, access, &self.touches);
            }
        }
        let Some(checkers) = &mut self.checkers else {
            return;
        };
        let seat = seat(checkers, start, wave);
        let before = &actor(seat, wave, lds);
        match probe {
            Probe::Stretch(_) => {}
            Probe::Step(probed) => {
                checkers.before_step(before, probed);
                // SAFETY: translation picked it for a level that this processor has.
                unsafe { (probed.step.step_fn)(&mut wave.registers, &probed.step) };
                if dispatch.checks.non_finite {
                    checkers.after_step(&actor(seat, wave, lds), probed);
                }
            }
            Probe::Run(run) => {
                let passes = checkers.pass(seat, wave.registers.exec(), run);
                for probed in &run.steps {
                    if !passes {
                        checkers.before_step(&actor(seat, wave, lds), probed);
                    }
                    // SAFETY: as above.
                    unsafe { (probed.step.step_fn)(&mut wave.registers, &probed.step) };
                }
            }
            Probe::Access(access) => checkers.access(before, access, &self.touches),
            Probe::Issue(issue) => checkers.issue(before, issue),
            Probe::Wait(allowances) => checkers.wait(seat, allowances),
            Probe::Fence(fence) => checkers.fence(seat, *fence),
            Probe::Flow { flow, pc } => checkers.flow(before, *flow, *pc),
        }
    }
}
