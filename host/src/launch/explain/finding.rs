//! The checkers' alarms, in words.

use hiprun_emulator::{
    Access, AfterSkip, Alarm, AlarmKind, Position, RaceCause, Sink, Spot, TextOperand,
};

use super::Scene;
use crate::{Fault, FaultKind, Finding, FindingKind, Place, Region};

/// All of a finding that depends on its kind.
struct Words {
    kind: FindingKind,
    message: String,
    /// Of the place where it showed, and of the earlier one.
    roles: [&'static str; 2],
    help: String,
}

const EVERY_THREAD: &str = "every thread of the block must reach the same barrier: move it out of \
                            the branch, or give the loop the same length in all threads";

/// AMD's `malloc` publishes the header of a slab in its own way, which no user can change.
fn is_in_amds_allocator(place: &Place) -> bool {
    place.backtrace.iter().any(|frame| frame.function.starts_with("__ockl_dm_"))
}

impl Scene<'_> {
    /// Nothing, if the source shows that it is no mistake.
    pub fn finding(&self, alarm: &Alarm) -> Option<Finding> {
        let Words { kind, message, roles, help } = self.words(alarm);
        let positions = [&alarm.place].into_iter().chain(&alarm.earlier);
        let mut places: Vec<Place> =
            positions.zip(roles).map(|(at, role)| self.place(at, role)).collect();
        match alarm.kind {
            AlarmKind::MismatchedBarriers if is_meant(&places) => return None,
            AlarmKind::Race { .. } if places.iter().all(is_in_amds_allocator) => return None,
            // There the earlier instruction is the one to change.
            AlarmKind::SkippedBarrier { .. } | AlarmKind::NonFinite { .. } => places.reverse(),
            _ => {}
        }
        Some(Finding {
            kind,
            message,
            count: alarm.count,
            kernel: self.plan.kernel.name.clone(),
            places,
            help,
        })
    }

    fn place(&self, position: &Position, role: &str) -> Place {
        let mut calls = position.calls.clone();
        let mut role = role.to_owned();
        if let Some(pc) = calls.first_mut()
            && let Some(neighbour) = self.stand_in_for(*pc)
        {
            *pc = neighbour;
            role += " (merged with one nearby)";
        }
        let backtrace = self.symbolizer.backtrace_near(&calls);
        Place { role, block: position.block, thread: position.thread, backtrace }
    }

    fn spot(&self, spot: Spot) -> String {
        match spot {
            Spot::Global(address) => {
                let argument = self.argument_for(address).map(|name| format!(", passed as {name}"));
                self.name_of(address) + &argument.unwrap_or_default()
            }
            Spot::Lds(offset) => format!("offset {offset} of {}", self.describe(&Region::Lds)),
            Spot::Stack(offset) => format!("offset {offset} of {}", self.describe(&Region::Stack)),
        }
    }

    fn words(&self, alarm: &Alarm) -> Words {
        match alarm.kind {
            AlarmKind::Race { cause, accesses, spot } => self.race(alarm, cause, accesses, spot),
            AlarmKind::Unset { sink, source } => self.unset(sink, source),
            AlarmKind::SkippedBarrier { next } => Words {
                kind: FindingKind::Barrier,
                message: "only some threads of a wave reach this barrier, and the others have not returned".into(),
                roles: match next {
                    AfterSkip::Store => ["a thread that skipped it writes here", "barrier"],
                    AfterSkip::Barrier => ["a thread that skipped it waits here", "barrier"],
                },
                help: EVERY_THREAD.into(),
            },
            AlarmKind::MismatchedBarriers => Words {
                kind: FindingKind::Barrier,
                message: "waves of one block meet at different barriers".into(),
                roles: ["this barrier", "pairs with this one"],
                help: format!("{EVERY_THREAD}\nIf the waves have different roles on purpose, hardware allows it."),
            },
            AlarmKind::EarlyRegister { register, overwrites, counter } => Words {
                kind: FindingKind::Wait,
                message: format!(
                    "{} is {} while a load into it may still be in flight",
                    register_name(register),
                    if overwrites { "overwritten" } else { "read" }
                ),
                roles: [if overwrites { "write" } else { "use" }, "load"],
                help: wait_help(counter),
            },
            AlarmKind::EarlyLds { offset, counter } => Words {
                kind: FindingKind::Wait,
                message: format!("{} is read while a load into it may still be in flight", self.spot(Spot::Lds(offset))),
                roles: ["read", "load"],
                help: wait_help(counter),
            },
            AlarmKind::NonFinite { mnemonic, is_nan, spot } => Words {
                kind: FindingKind::Nan,
                message: format!(
                    "`{mnemonic}` makes {} from finite values, which reaches {}",
                    if is_nan { "a NaN" } else { "an infinity" },
                    self.spot(spot)
                ),
                roles: ["stored", "made"],
                help: match is_nan {
                    true => "look for 0/0, or the root or logarithm of a negative number",
                    false => "look for a division by zero, the logarithm of zero, or an overflow",
                }
                .into(),
            },
        }
    }

    fn race(&self, alarm: &Alarm, cause: RaceCause, accesses: [Access; 2], spot: Spot) -> Words {
        let [first, second] = accesses.map(|access| match access {
            Access::Read => "read",
            Access::Write => "write",
            Access::Atomic => "atomic update",
        });
        let spot = self.spot(spot);
        let earlier = alarm.earlier.as_ref().unwrap_or(&alarm.place);
        let is_one_block = earlier.block == alarm.place.block;
        let (message, help) = match cause {
            RaceCause::Unordered if is_one_block => {
                let mut help = "put a barrier, such as `__syncthreads()`, between them, or make both atomic".to_owned();
                if earlier.thread / 64 == alarm.place.thread / 64 {
                    help += "\nWaves have 32 lanes here: these two threads would share a wave of 64.";
                }
                (format!("{} and {} by different waves are not ordered, at {spot}", an(first), an(second)), help)
            }
            RaceCause::Unordered => (
                format!("{} and {} by different blocks are not ordered, at {spot}", an(first), an(second)),
                "blocks run in any order: give each its own element, make both accesses atomic, or use two launches".into(),
            ),
            RaceCause::Lanes => (
                format!("two threads of one wave write different values at once, to {spot}"),
                "let only one thread write it, give each its own element, or use an atomic".into(),
            ),
            RaceCause::StoreInFlight => (
                format!("a write may still be in flight at the barrier that should order it, at {spot}"),
                "wait for the write before the barrier, as `__syncthreads()` does and a bare `s_barrier` does not".into(),
            ),
            RaceCause::NoRelease => (
                format!("another block reads {spot}, but no fence has made the write visible to it"),
                "put `__threadfence()` between the write and the atomic that announces it; a fence for the block is not enough".into(),
            ),
            RaceCause::NoAcquire => (
                format!("a block reads what another wrote to {spot}, with no fence, and so may get a stale value"),
                "put `__threadfence()` after the write and before the read; a fence for the block is not enough".into(),
            ),
        };
        Words { kind: FindingKind::Race, message, roles: [second, first], help }
    }

    fn unset(&self, sink: Sink, source: Option<Spot>) -> Words {
        let (effect, role) = match sink {
            Sink::Address => ("is part of an address".to_owned(), "address"),
            Sink::Branch => ("decides a branch".to_owned(), "branch"),
            Sink::Store(spot) => (format!("reaches {}", self.spot(spot)), "write"),
            Sink::Update(spot) => {
                (format!("goes into an atomic update of {}", self.spot(spot)), "atomic update")
            }
        };
        let advice = match source {
            Some(Spot::Lds(_)) => {
                "shared memory starts as junk: clear or fill it, with a barrier before it is read"
            }
            Some(Spot::Global(_)) => {
                "new device memory holds junk: clear it, or copy to it, before the launch"
            }
            Some(Spot::Stack(_)) => "give the local variable or array a value on every path",
            None => "it is a register that nothing wrote: give the variable a value on every path",
        };
        let origin = source.map(|spot| {
            format!("it was loaded from {}, which nothing had written\n", self.spot(spot))
        });
        Words {
            kind: FindingKind::Uninitialised,
            message: format!("a value that was never set {effect}"),
            roles: [role, "loaded"],
            help: origin.unwrap_or_default() + advice,
        }
    }
}

/// The compiler has copied one barrier, or it is Triton, which gives waves roles by itself.
fn is_meant(places: &[Place]) -> bool {
    let lines =
        |place: &Place| Vec::from_iter(place.backtrace.iter().map(|frame| frame.location.clone()));
    let is_python =
        |place: &Place| place.location().is_some_and(|location| location.file.ends_with(".py"));
    match places {
        [first, second] => {
            first.location().is_some() && lines(first) == lines(second) || is_python(first)
        }
        _ => false,
    }
}

/// Waves that wait at a barrier for others which never come.
pub(crate) fn barrier_of_deadlock(scene: &Scene, fault: &Fault) -> Option<Finding> {
    let waiting =
        fault.waiting.iter().find(|waves| waves.at_barrier && fault.kind == FaultKind::Deadlock)?;
    let absent =
        fault.waiting.iter().find(|waves| !waves.at_barrier && waves.block == waiting.block)?;
    let places = [(waiting, "barrier"), (absent, "loops here")].map(|(waves, role)| Place {
        role: role.to_owned(),
        block: waves.block,
        thread: waves.thread,
        backtrace: waves.backtrace.clone(),
    });
    Some(Finding {
        kind: FindingKind::Barrier,
        message: "some waves of a block wait at a barrier that the others can never reach".into(),
        count: waiting.waves as u64,
        kernel: scene.plan.kernel.name.clone(),
        places: places.into(),
        help: "do not wait at a barrier while holding a lock, or before setting a flag that other waves wait for".into(),
    })
}

fn an(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with('a') { "an" } else { "a" })
}

fn wait_help(counter: &str) -> String {
    format!(
        "wait for `{counter}` before this instruction, with a count that covers the load; scalar loads need 0"
    )
}

fn register_name(register: TextOperand) -> String {
    const FIRST_AGPR: u32 = 256;
    let (letter, first, count) = match register {
        TextOperand::Sgpr { first, count } => ('s', first, count),
        TextOperand::Vgpr { first: first @ FIRST_AGPR.., count } => {
            ('a', first - FIRST_AGPR, count)
        }
        TextOperand::Vgpr { first, count } => ('v', first, count),
        TextOperand::Const(_) | TextOperand::Other => return "a register".to_owned(),
    };
    match count {
        1 => format!("`{letter}{first}`"),
        _ => format!("`{letter}[{first}:{}]`", first + count - 1),
    }
}
