//! The constants that routines read, and their places.

use std::mem::offset_of;
use std::sync::LazyLock;

use super::frame::PASS_ROWS;
use crate::simd::Line;
use crate::x86::Place::{self, Memory};

/// Has [`address`].
pub(super) const TABLES: u8 = PASS_ROWS;

#[repr(C, align(64))]
struct Tables {
    /// Four times each lane's number.
    lane_bytes: [u32; 64],
    /// The numbers of a vector's lanes, times 1, 2, 4, 8 and 16.
    multiples: [Line; 5],
    /// By [`shape`].
    places: [Line; 4],
    lanes: [Line; 4],
    /// Moves each lane's bit of a repeated byte to the sign.
    to_sign: [u32; 8],
}

/// Numbers the ways in which host vectors of 8 or 16 lanes hold elements of 2 or 4 words.
fn shape(words: u8, width: i32) -> usize {
    usize::from(words / 4) + 2 * (width as usize / 16)
}

/// Sorting the words of contiguous elements within each 16 bytes leaves a lane's word at this place.
fn place_of(lane: usize, shape: usize) -> usize {
    let words = 2 << (shape % 2);
    let in_quad = 4 / words;
    let in_vector = (8 << (shape / 2)) / words;
    lane % in_vector / in_quad * 4 + lane / in_vector * in_quad + lane % in_quad
}

pub(super) fn address() -> u64 {
    static ALL: LazyLock<Tables> = LazyLock::new(|| {
        use std::array::from_fn;
        let lane_at = |place, shape| (0..16).position(|lane| place_of(lane, shape) == place);
        Tables {
            lane_bytes: from_fn(|lane| 4 * lane as u32),
            multiples: from_fn(|power| from_fn(|lane| (lane as u32) << power)),
            places: from_fn(|shape| from_fn(|lane| place_of(lane, shape) as u32)),
            lanes: from_fn(|shape| from_fn(|place| lane_at(place, shape).unwrap_or(0) as u32)),
            to_sign: [7, 6, 5, 4, 3, 2, 1, 0],
        }
    });
    std::ptr::from_ref(&*ALL).expose_provenance() as u64
}

fn line(field: usize, index: usize) -> Place {
    Memory(TABLES, (field + index * size_of::<Line>()) as i32)
}

/// Four times the number of each lane, from `first` on.
pub(super) fn lane_bytes(first: i32) -> Place {
    Memory(TABLES, offset_of!(Tables, lane_bytes) as i32 + 4 * first)
}

/// Of a power of two up to 16.
pub(super) fn multiples(stride: u32) -> Place {
    line(offset_of!(Tables, multiples), stride.ilog2() as usize)
}

/// For each lane, its [place](place_of).
pub(super) fn places(words: u8, width: i32) -> Place {
    line(offset_of!(Tables, places), shape(words, width))
}

/// For each [place](place_of), its lane.
pub(super) fn lanes(words: u8, width: i32) -> Place {
    line(offset_of!(Tables, lanes), shape(words, width))
}

pub(super) fn to_sign() -> Place {
    line(offset_of!(Tables, to_sign), 0)
}
