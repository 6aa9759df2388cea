//! Finds the atomic loads that have the bits of plain ones, by the loop around them.
//!
//! In LDS an atomic or volatile load is the same instruction as any other. But a compiler takes a
//! plain load out of a loop that writes nothing and does not change the address. So a load that is
//! still in such a loop, and whose value is tested, is a poll. So is the copy of it that a compiler
//! puts before the loop.

use crate::isa::{Action, Direction, Flow, Instruction, Segment, Transfer};
use crate::probe::RegisterSet;

/// The most instructions in a loop that polls, and between a copy and its loop.
const LONGEST_LOOP: usize = 40;
const LONGEST_LEAD: usize = 16;

/// Gives the instruction at an address, if there is one.
pub(super) type Code<'a> = dyn FnMut(u64) -> Option<Instruction> + 'a;

fn actions(instruction: &Instruction) -> &[Action] {
    instruction.actions.as_deref().unwrap_or_default()
}

fn shared_load(instruction: &Instruction) -> Option<Transfer> {
    actions(instruction).iter().find_map(|action| match *action {
        Action::Transfer(
            transfer @ Transfer { direction: Direction::Load { .. }, address, .. },
        ) if address.segment != Segment::Scratch => Some(transfer),
        _ => None,
    })
}

/// It may be part of a loop that only waits, or tries to take a lock.
fn is_idle(instruction: &Instruction) -> bool {
    let takes_lock = ["cmps", "swap", "xchg"].iter().any(|word| instruction.name.contains(word));
    instruction.actions.is_ok()
        && actions(instruction).iter().all(|action| match action {
            Action::Transfer(transfer) => {
                takes_lock || matches!(transfer.direction, Direction::Load { .. })
            }
            Action::Flow(flow) => matches!(flow, Flow::Branch { .. } | Flow::Sleep),
            _ => true,
        })
}

/// The idle instructions from `pc` on, with their addresses.
fn idle_run(code: &mut Code, mut pc: u64, most: usize) -> Vec<(u64, Instruction)> {
    let mut run = Vec::new();
    while run.len() < most
        && let Some(instruction) = code(pc).filter(is_idle)
    {
        let length = instruction.length;
        run.push((pc, instruction));
        pc += length;
    }
    run
}

pub(super) fn is_poll(code: &mut Code, pc: u64, instruction: &Instruction) -> bool {
    let Some(load) = shared_load(instruction) else {
        return false;
    };
    let ahead = idle_run(code, pc, LONGEST_LOOP);
    if !is_tested(instruction, ahead.get(1..).unwrap_or_default()) {
        return false;
    }
    let is_like = |other: Transfer| {
        other.bytes == load.bytes
            && other.address.segment == load.address.segment
            && other.address.offset == load.address.offset
            && (other.address.vgpr == load.address.vgpr || load.address.offset != 0)
    };
    (0..ahead.len().min(LONGEST_LEAD))
        .filter(|&index| shared_load(&ahead[index].1).is_some_and(is_like))
        .any(|index| loops_at_one_address(code, &ahead[index..]))
}

/// The load's result reaches a comparison.
fn is_tested(load: &Instruction, after: &[(u64, Instruction)]) -> bool {
    let mut results = RegisterSet::of(&load.writes);
    after.iter().any(|(_, later)| {
        let depends = RegisterSet::of(&later.reads).meets(&results);
        if depends {
            results.add(&RegisterSet::of(&later.writes));
        }
        depends && later.name.contains("cmp")
    })
}

/// `ahead` starts with the load.
fn loops_at_one_address(code: &mut Code, ahead: &[(u64, Instruction)]) -> bool {
    let pc = ahead[0].0;
    let back = ahead.iter().find_map(|(end, instruction)| match actions(instruction).last() {
        Some(&Action::Flow(Flow::Branch { target, .. })) if target <= *end => Some((target, *end)),
        _ => None,
    });
    let Some((start, end)) = back.filter(|&(start, _)| start <= pc) else {
        return false;
    };
    let mut body = idle_run(code, start, LONGEST_LOOP);
    body.retain(|&(address, _)| address <= end);
    if body.last().is_none_or(|&(address, _)| address != end) {
        return false;
    }
    let mut varying = RegisterSet::default();
    body.iter().for_each(|(_, member)| varying.add(&RegisterSet::of(&member.writes)));
    for (_, member) in body.iter().take_while(|&&(address, _)| address < pc) {
        let written = RegisterSet::of(&member.writes);
        if member.name.contains("_mov_") && !RegisterSet::of(&member.reads).meets(&varying) {
            varying.remove(&written);
        } else {
            varying.add(&written);
        }
    }
    !RegisterSet::of(&ahead[0].1.reads).meets(&varying)
}
