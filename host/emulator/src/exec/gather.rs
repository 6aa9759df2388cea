//! Loads and stores of the lanes that are known to be inside one piece of memory.
//!
//! Lanes with neighbouring words are one access on the host, and so are lanes that all read one place.

use super::access::{Request, in_memory};
use crate::memory::Bytes;
use crate::registers::{LANES, Registers, Row, lanes_of};
use crate::simd::QUAD_BYTES;

/// If each lane has the bytes after those of the lane before: the memory from where lane 0 is or would be.
#[inline(always)]
fn neighbours<'a>(bytes: Bytes<'a>, request: Request, offsets: &Row) -> Option<Bytes<'a>> {
    let lane = request.first_lane();
    let start = offsets.0[lane].checked_sub(request.bytes * lane as u32)?;
    let has_room = start as usize + request.bytes as usize * LANES <= bytes.all().len();
    (has_room && request.is_in_line(offsets, start, request.bytes))
        .then(|| bytes.after(start as usize))
}

#[inline(always)]
pub(super) fn load(
    bytes: Bytes,
    registers: &mut Registers,
    request: Request,
    into: i16,
    offsets: &Row,
) {
    let simd = request.simd;
    let first = offsets.0[request.first_lane()];
    if request.is_in_line(offsets, first, 0) {
        load_uniform(bytes.after(first as usize), registers, request, into);
    } else if request.bytes <= 4
        && let Some(memory) = neighbours(bytes, request, offsets)
        && let Some(row) = simd.load_row(memory.all(), request.bytes)
    {
        request.merge(registers.row_mut(into, request.half), &row);
    } else if has_room_for_quads(bytes, request, offsets)
        && let Some(rows) = simd.gather(bytes.all(), offsets)
    {
        request.set_rows(registers, into, rows);
    } else {
        load_by_lane(bytes, registers, &request, into, offsets);
    }
}

#[inline(always)]
fn load_uniform(bytes: Bytes, registers: &mut Registers, request: Request, into: i16) {
    let size = request.bytes as usize;
    let mut fill = |word: usize, value: u32| {
        request.merge(registers.row_mut(into + word as i16, request.half), &Row([value; LANES]));
    };
    if size <= 4 {
        return fill(0, bytes.load(0, size));
    }
    for pair in 0..size / 8 {
        let value = bytes.load_double(8 * pair);
        fill(2 * pair, value as u32);
        fill(2 * pair + 1, (value >> 32) as u32);
    }
    if size % 8 == 4 {
        fill(size / 4 - 1, bytes.load(size - 4, 4));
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
    let row = registers.row(from, request.half);
    let is_done = match request.bytes {
        4 if let Some(memory) = neighbours(bytes, request, offsets) => {
            simd.store_row(memory.all(), row, request.mask)
        }
        ..=4 => simd.scatter(
            bytes.all(),
            offsets,
            request.mask,
            request.bytes,
            bytemuck::cast_ref::<_, [[u32; 1]; LANES]>(&row.0),
        ),
        _ => simd.scatter(
            bytes.all(),
            offsets,
            request.mask,
            request.bytes,
            in_memory(&request.quads(registers, from)),
        ),
    };
    if !is_done {
        store_by_lane(bytes, registers, &request, from, offsets);
    }
}

/// An aligned 64-bit value is read in one piece.
#[inline(never)]
fn load_by_lane(
    bytes: Bytes,
    registers: &mut Registers,
    request: &Request,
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
fn store_by_lane(bytes: Bytes, registers: &Registers, request: &Request, from: i16, offsets: &Row) {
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
