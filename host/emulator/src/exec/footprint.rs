//! Works out where an access is about to go, for the checkers. Nothing is read or written.

use super::access::{Bus, Request, offsets};
use super::buffer::{pieces, scratch_frame};
use super::global::scalar_span;
use crate::isa::{LDS_APERTURE, SCRATCH_APERTURE, Segment, Transfer};
use crate::probe::{Space, Target, Touch};
use crate::registers::{LANES, Registers, lanes_of};
use crate::simd::{Simd, versions};

/// Replaces `touches` with those of `target`. Lanes that will fault in LDS or on the stack are left out.
pub(super) fn locate(
    bus: &Bus,
    registers: &Registers,
    lds_bytes: u32,
    target: &Target,
    touches: &mut Vec<Touch>,
) {
    type LocateFn = unsafe fn(&Bus, &Registers, u32, &Target, &mut Vec<Touch>);
    const VERSIONS: [LocateFn; 3] =
        versions!(|_simd,
                   bus: &Bus,
                   registers: &Registers,
                   lds_bytes: u32,
                   target: &Target,
                   touches: &mut Vec<Touch>| {
            find(bus, registers, lds_bytes, target, touches)
        });
    // SAFETY: the level is one that this processor has.
    unsafe { bus.level.pick(&VERSIONS)(bus, registers, lds_bytes, target, touches) }
}

#[inline(always)]
fn find(
    bus: &Bus,
    registers: &Registers,
    lds_bytes: u32,
    target: &Target,
    touches: &mut Vec<Touch>,
) {
    touches.clear();
    match target {
        Target::Vector(transfer) => vector(bus, registers, transfer, touches),
        Target::Scalar(load) => {
            let (address, bytes) = scalar_span(registers, load);
            let lane = registers.exec().trailing_zeros() % 64;
            by_upper_word(&[address; 64], (u64::from(bytes > 0)) << lane, bytes as u32, 0, touches);
        }
    }
    for touch in &mut *touches {
        let size = match touch.space {
            Space::Global => continue,
            Space::Lds => lds_bytes,
            Space::Stack => bus.stack,
        };
        let Some(last) = size.checked_sub(touch.bytes) else {
            touch.lanes = 0;
            continue;
        };
        if touch.offsets.iter().fold(false, |is_outside, &offset| is_outside | (offset > last)) {
            let outside = lanes_of(touch.lanes).filter(|&lane| touch.offsets[lane] > last);
            touch.lanes = outside.fold(touch.lanes, |lanes, lane| lanes & !(1 << lane));
        }
    }
    touches.retain(|touch| touch.lanes != 0);
}

#[inline(always)]
fn vector(bus: &Bus, registers: &Registers, transfer: &Transfer, touches: &mut Vec<Touch>) {
    let Transfer { ref address, bytes, .. } = *transfer;
    let lanes = registers.exec();
    let (space, base) = match address.segment {
        Segment::Lds => (Space::Lds, registers.word(address.base)),
        Segment::Scratch => (Space::Stack, registers.word(address.base)),
        Segment::Buffer => match scratch_frame(registers, address) {
            Some(frame) => (Space::Stack, frame),
            None => return buffer(bus, registers, transfer, touches),
        },
        Segment::Global | Segment::Flat => {
            let base = registers.pair(address.base).wrapping_add_signed(address.offset.into());
            let mut addresses = [base; 64];
            let words =
                address.vgpr.map_or(0..0, |first| first..first + 1 + i16::from(address.wide));
            for (index, vgpr) in words.enumerate() {
                for (half, sums) in addresses.chunks_mut(LANES).take(registers.halves).enumerate() {
                    for (sum, &word) in sums.iter_mut().zip(&registers.row(vgpr, half).0) {
                        *sum = sum.wrapping_add(u64::from(word) << (32 * index));
                    }
                }
            }
            by_upper_word(&addresses, lanes, bytes, 0, touches);
            if address.segment == Segment::Flat {
                touches.iter_mut().for_each(resolve_aperture);
            }
            return;
        }
    };
    let touch = touches.push_mut(Touch { space, lanes, base: 0, offsets: [0; 64], bytes, word: 0 });
    let base = base.wrapping_add_signed(address.offset);
    for (half, row) in touch.offsets.chunks_mut(LANES).take(registers.halves).enumerate() {
        row.copy_from_slice(&offsets(registers, address.vgpr, half, base).0);
    }
}

fn resolve_aperture(touch: &mut Touch) {
    touch.space = match touch.base {
        LDS_APERTURE => Space::Lds,
        SCRATCH_APERTURE => Space::Stack,
        _ => return,
    };
    touch.base = 0;
}

/// The halves of a wave become one touch, where they are cut into the same pieces.
fn buffer(bus: &Bus, registers: &Registers, transfer: &Transfer, touches: &mut Vec<Touch>) {
    let Transfer { ref address, bytes, direction } = *transfer;
    let mut wholes: Vec<((i16, u32), u64, [u64; 64])> = Vec::new();
    for half in 0..registers.halves {
        let request = Request {
            simd: Simd::PORTABLE,
            half,
            mask: registers.exec_half(half),
            bytes,
            direction,
        };
        let pieces = pieces(registers, request, address, bus.family);
        for (word, (piece, addresses)) in (0..).zip(pieces) {
            let shape = (word, piece.bytes);
            let index = wholes.iter().position(|whole| whole.0 == shape).unwrap_or_else(|| {
                wholes.push((shape, 0, [0; 64]));
                wholes.len() - 1
            });
            wholes[index].1 |= u64::from(piece.mask) << (half * LANES);
            wholes[index].2[half * LANES..][..LANES].copy_from_slice(&addresses);
        }
    }
    for ((word, bytes), lanes, addresses) in wholes {
        by_upper_word(&addresses, lanes, bytes, word, touches);
    }
}

#[inline(always)]
fn by_upper_word(
    addresses: &[u64; 64],
    mut rest: u64,
    bytes: u32,
    word: i16,
    touches: &mut Vec<Touch>,
) {
    while rest != 0 {
        let base = addresses[rest.trailing_zeros() as usize] >> 32 << 32;
        let used = &addresses[..=rest.ilog2() as usize];
        let mut lanes = rest;
        if used.iter().fold(0, |unlike, address| unlike | address ^ base) >> 32 != 0 {
            let others = lanes_of(rest).filter(|&lane| (addresses[lane] ^ base) >> 32 != 0);
            lanes = others.fold(rest, |lanes, lane| lanes & !(1 << lane));
        }
        let touch = touches.push_mut(Touch {
            space: Space::Global,
            lanes,
            base,
            offsets: [0; 64],
            bytes,
            word,
        });
        for (offset, &address) in touch.offsets.iter_mut().zip(addresses) {
            *offset = address as u32;
        }
        rest &= !lanes;
    }
}
