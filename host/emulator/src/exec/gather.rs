//! Loads and stores of the lanes that are known to be inside one region of global memory.

use super::access::{Request, in_memory};
use crate::memory::Bytes;
use crate::registers::{LANES, Registers, Row, lanes_of};
use crate::simd::QUAD_BYTES;

/// Every lane is active, and has the `size` bytes after those of the lane before.
#[inline(always)]
fn are_neighbours(request: Request, offsets: &Row, size: u32) -> bool {
    request.bytes == size
        && request.mask == u32::MAX
        && request.is_in_line(offsets, offsets.0[0], size)
}

#[inline(always)]
pub(super) fn load(
    bytes: Bytes,
    registers: &mut Registers,
    request: Request,
    into: i16,
    offsets: &Row,
) {
    let first = offsets.0[request.first_lane()];
    if are_neighbours(request, offsets, 4)
        && let Some(row) = request.simd.load_row(bytes.after(first as usize).all())
    {
        *registers.row_mut(into, request.half) = row;
    } else if request.bytes <= 4 && request.is_in_line(offsets, first, 0) {
        let value = bytes.load(first as usize, request.bytes as usize);
        request.merge(registers.row_mut(into, request.half), &Row([value; LANES]));
    } else if has_room_for_quads(bytes, request, offsets)
        && let Some(rows) = request.simd.gather(bytes.all(), offsets)
    {
        request.set_rows(registers, into, rows);
    } else {
        load_by_lane(bytes, registers, request, into, offsets);
    }
}

/// A gather reads 16 bytes for each lane, however few it wants.
#[inline(always)]
fn has_room_for_quads(bytes: Bytes, request: Request, offsets: &Row) -> bool {
    let last = u32::try_from(bytes.all().len().saturating_sub(QUAD_BYTES)).unwrap_or(u32::MAX);
    request.bytes as usize <= QUAD_BYTES && request.above(offsets, last).mask == 0
}

#[inline(always)]
pub(super) fn store(
    bytes: Bytes,
    registers: &Registers,
    request: Request,
    from: i16,
    offsets: &Row,
) {
    let simd = request.simd;
    let start = offsets.0[0] as usize;
    let is_done = if are_neighbours(request, offsets, 4) {
        simd.store_row(bytes.after(start).all(), &registers.row(from, request.half).0)
    } else if are_neighbours(request, offsets, 16) {
        let quads = request.quads(registers, from);
        let rows = in_memory(&quads).as_flattened().as_chunks().0;
        let places = bytes.after(start).all().chunks(size_of::<Row>());
        let mut is_stored = true;
        for (row, place) in rows.iter().zip(places) {
            is_stored &= simd.store_row(place, row);
        }
        is_stored
    } else {
        false
    };
    if !is_done {
        store_by_lane(bytes, registers, request, from, offsets);
    }
}

/// An aligned 64-bit value is read in one piece.
#[inline(never)]
fn load_by_lane(
    bytes: Bytes,
    registers: &mut Registers,
    request: Request,
    into: i16,
    offsets: &Row,
) {
    let size = request.bytes as usize;
    if size.is_multiple_of(8) {
        for word in (0..request.words()).step_by(2) {
            let [low, high] = registers.two_rows(into + word, request.half);
            for lane in lanes_of(request.mask).map(|lane| lane % LANES) {
                let value = bytes.load_double(offsets.0[lane] as usize + 4 * word as usize);
                low.0[lane] = value as u32;
                high.0[lane] = (value >> 32) as u32;
            }
        }
        return;
    }
    for word in 0..request.words() {
        let row = registers.row_mut(into + word, request.half);
        for lane in lanes_of(request.mask).map(|lane| lane % LANES) {
            row.0[lane] = bytes.load(offsets.0[lane] as usize + 4 * word as usize, size.min(4));
        }
    }
}

#[inline(never)]
fn store_by_lane(bytes: Bytes, registers: &Registers, request: Request, from: i16, offsets: &Row) {
    let size = request.bytes as usize;
    let row = |word: i16| &registers.row(from + word, request.half).0;
    if size.is_multiple_of(8) {
        for word in (0..request.words()).step_by(2) {
            let low = row(word);
            let high = row(word + 1);
            for lane in lanes_of(request.mask).map(|lane| lane % LANES) {
                let value = u64::from(low[lane]) | u64::from(high[lane]) << 32;
                bytes.store_double(offsets.0[lane] as usize + 4 * word as usize, value);
            }
        }
        return;
    }
    for word in 0..request.words() {
        let row = row(word);
        for lane in lanes_of(request.mask).map(|lane| lane % LANES) {
            bytes.store(offsets.0[lane] as usize + 4 * word as usize, size.min(4), row[lane]);
        }
    }
}
