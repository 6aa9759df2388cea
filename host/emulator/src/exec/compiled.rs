//! Runs the traces that are hot enough as compiled code, and serves what that calls out for.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::access::{Bus, is_in_aperture};
use super::buffer::plain_buffer;
use super::global::scalar_span;
use super::local::Lds;
use super::wave::{Pause, Wave};
use crate::isa::{Direction, Segment, Transfer};
use crate::memory::{Sharing, View};
use crate::native::{self, Callouts, Code, Frame};
use crate::probe::{Probe, Run};
use crate::registers::{LANES, Registers, Row, Step, lanes_of};
use crate::simd::Level;
use crate::translate::{Op, Traces};

/// For each of one host thread's traces, how often it has run and its code.
#[derive(Default)]
pub(super) struct Compiled(Vec<(u32, Option<Code>)>);

impl Compiled {
    /// Counts a run of a trace, and gives its code if it is to have any.
    #[inline(always)]
    pub fn code(
        &mut self,
        traces: &mut Traces,
        view: &mut View,
        index: u32,
        halves: usize,
    ) -> Option<&mut Code> {
        if !matches!(self.0.get(index as usize), Some((_, Some(_)))) {
            self.warm(traces, view, index as usize, halves);
        }
        self.0[index as usize].1.as_mut()
    }

    fn warm(&mut self, traces: &mut Traces, view: &mut View, index: usize, halves: usize) {
        self.0.resize_with(traces.all.len(), Default::default);
        let (runs, code) = &mut self.0[index];
        // Where NaNs are followed, every step is a probe.
        let has_steps = !traces.checks.non_finite;
        if *runs == native::warm_up() && has_steps && Code::exists_for(Level::best()) {
            let needs = traces.needs(view, index);
            *code = Code::new(&traces.all[index], &needs, Level::best(), halves);
        }
        *runs = runs.saturating_add(1);
    }
}

struct Context<'a> {
    wave: *mut Wave,
    bus: *mut Bus<'a>,
    lds: *mut Lds,
    pause: Option<Box<Pause>>,
    /// It cannot unwind through compiled code.
    panic: Option<Box<dyn Any + Send>>,
}

/// Gives the index of the branch that was taken, or [`native::END`].
///
/// # Safety
/// The code's trace must still exist, and the wave must have all the registers that it reaches.
#[inline(always)]
pub(super) unsafe fn run(
    code: &mut Code,
    wave: &mut Wave,
    bus: &mut Bus,
    lds: &mut Lds,
    limit: u64,
) -> Result<u32, Pause> {
    let mut context = Context { wave, bus, lds, pause: None, panic: None };
    let Context { wave, bus, lds, .. } = context;
    // SAFETY: the pointers come from exclusive references. The code uses them only between its callouts.
    let slot = unsafe {
        let mut frame = Frame {
            scalars: (&raw mut (*wave).registers.scalars).cast(),
            row_bytes: size_of_val((*wave).registers.rows.as_slice()),
            rows: (*wave).registers.rows.as_mut_ptr(),
            instructions: &raw mut (*bus).instructions,
            limit,
            reads: &raw mut (*wave).polls.reads,
            unfenced: &raw mut (*bus).unfenced,
            windows: (&raw const (*bus).view.windows).cast(),
            lds: (*lds).as_mut_ptr(),
            lds_size: (*lds).size,
            stack: &raw const (*wave).scratch.stack,
            read: Sharing::NONE,
            has_stored: false,
            context: (&raw mut context).cast(),
            callouts: Callouts { step: run_step, op: run_op, probe: run_probe, passes, goes_on },
        };
        let slot = code.run(&mut frame);
        (*bus).traffic.read.add(frame.read);
        (*bus).traffic.has_changed |= frame.has_stored;
        slot
    };
    if let Some(panic) = context.panic {
        resume_unwind(panic);
    }
    context.pause.map_or(Ok(slot), |pause| Err(*pause))
}

/// # Safety
/// `context` must be that of the frame.
#[inline(always)]
unsafe fn call_out(
    context: *mut c_void,
    work: impl FnOnce(&mut Wave, &mut Bus, &mut Lds) -> Result<(), Box<Pause>>,
) -> *mut Row {
    // SAFETY: the caller's promise, and the code that has the same pointers waits for this call.
    let (context, wave, bus, lds) = unsafe {
        let context = &mut *context.cast::<Context>();
        let Context { wave, bus, lds, .. } = *context;
        (context, &mut *wave, &mut *bus, &mut *lds)
    };
    match catch_unwind(AssertUnwindSafe(|| work(wave, bus, lds))) {
        Ok(Ok(())) => return wave.registers.rows.as_mut_ptr(),
        Ok(Err(pause)) => context.pause = Some(pause),
        Err(panic) => context.panic = Some(panic),
    }
    std::ptr::null_mut()
}

unsafe extern "C" fn run_step(context: *mut c_void, step: *const Step) -> *mut Row {
    // SAFETY: the code passes its frame's context, and a step of its trace, which was picked for a
    // level that this processor has.
    unsafe {
        call_out(context, |wave, _, _| {
            ((*step).step_fn)(&mut wave.registers, &*step);
            Ok(())
        })
    }
}

unsafe extern "C" fn run_op(context: *mut c_void, op: *const Op) -> *mut Row {
    // SAFETY: the code passes its frame's context, and an op of its trace.
    unsafe {
        call_out(context, |wave, bus, lds| {
            bus.move_window(&wave.registers, &*op);
            wave.access(&*op, bus, lds)
        })
    }
}

unsafe extern "C" fn run_probe(context: *mut c_void, probe: *const Probe) -> *mut Row {
    // SAFETY: the code passes its frame's context, and a probe of its trace.
    unsafe {
        call_out(context, |wave, bus, lds| {
            wave.probe(&*probe, bus, lds);
            Ok(())
        })
    }
}

unsafe extern "C" fn passes(context: *mut c_void, run: *const Run) -> bool {
    let mut passes = false;
    // SAFETY: the code passes its frame's context, and a run of its trace.
    unsafe {
        call_out(context, |wave, bus, _| {
            passes = bus.probing.as_mut().is_none_or(|probing| probing.passes(wave, &*run));
            Ok(())
        });
    }
    passes
}

unsafe extern "C" fn goes_on(context: *mut c_void) -> bool {
    // SAFETY: the code passes its frame's context, and waits for this call.
    let polls = unsafe { &mut (*(*context.cast::<Context>()).wave).polls };
    polls.passes()
}

impl Bus<'_> {
    /// Opens an instruction's window on what its first lane is about to reach, for the next time.
    #[inline(always)]
    fn move_window(&mut self, registers: &Registers, op: &Op) {
        let (address, pc) = match op {
            Op::Transfer(
                Transfer {
                    address,
                    direction: Direction::Load { .. } | Direction::Store { .. },
                    ..
                },
                place,
            ) => (address, place.pc),
            Op::ScalarLoad(load, place) => {
                return self.view.open(place.pc, scalar_span(registers, load).0, None);
            }
            _ => return,
        };
        let Some(lane) = lanes_of(registers.exec()).next() else {
            return;
        };
        let word = |vgpr: i16| u64::from(registers.row(vgpr, lane / LANES).0[lane % LANES]);
        let own = address
            .vgpr
            .map_or(0, |vgpr| word(vgpr) | if address.wide { word(vgpr + 1) << 32 } else { 0 });
        let (base, settings) = match address.segment {
            // A search for what is not there takes a lock.
            Segment::Global | Segment::Flat if !is_in_aperture(own) => {
                (registers.pair(address.base), None)
            }
            Segment::Buffer
                if own < registers.word(address.base + 2).into()
                    && let Some((base, settings)) =
                        plain_buffer(registers, address, self.family) =>
            {
                (base, Some(settings))
            }
            _ => return,
        };
        self.view.open(
            pc,
            base.wrapping_add(own).wrapping_add_signed(address.offset.into()),
            settings,
        );
    }
}
