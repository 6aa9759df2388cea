//! Cuts an access into pieces that each lie in one page of the shadow.

use crate::probe::Touch;
use crate::registers::lanes_of;

pub(super) const PAGE: u64 = 512;

/// Some lanes in a row, whose bytes leave no gap.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Of the first.
    pub lane: usize,
    pub address: u64,
    pub count: usize,
    /// For each.
    pub bytes: u32,
    /// From one's address to the next one's: a power of two.
    pub stride: u32,
}

impl Piece {
    fn of_one(lane: usize, address: u64, bytes: u32) -> Self {
        Self { lane, address, count: 1, bytes, stride: 4 }
    }

    /// From its first byte to its end.
    pub fn span(self) -> u32 {
        (self.count as u32 - 1) * self.stride + self.bytes
    }

    /// Adds the lanes that follow its only one. `offsets` are those of the active lanes from that on.
    #[inline]
    fn extended(self, offsets: &[u32], room: u32) -> Self {
        let [first, second, ..] = *offsets else {
            return self;
        };
        let stride = second.wrapping_sub(first);
        if !stride.is_power_of_two() || stride > self.bytes {
            return self;
        }
        let fitting = ((room - self.bytes) >> stride.ilog2()) as usize + 1;
        let in_line = offsets.iter().take(fitting).zip(0..);
        match in_line
            .take_while(|&(&offset, index)| offset == first.wrapping_add(index * stride))
            .count()
        {
            1 => self,
            count => Self { count, stride, ..self },
        }
    }
}

/// Lowest lane first. With `skips_repeats`, not the lanes that have the address of the one before.
#[inline]
pub(super) fn pieces(touch: &Touch, skips_repeats: bool) -> impl Iterator<Item = Piece> {
    let mut lanes = touch.lanes;
    let mut previous = None;
    let mut rest = None;
    std::iter::from_fn(move || {
        if rest.is_some() {
            return rest.take();
        }
        let is_new = |&lane: &usize| !skips_repeats || previous != Some(touch.offsets[lane % 64]);
        let lane = lanes_of(lanes).find(is_new)?;
        let address = touch.address(lane);
        let room = (PAGE - address % PAGE) as u32;
        let active = &touch.offsets[lane..][..(lanes >> lane).trailing_ones() as usize];
        let piece = if room < touch.bytes {
            rest = Some(Piece::of_one(lane, address.wrapping_add(room.into()), touch.bytes - room));
            Piece::of_one(lane, address, room)
        } else {
            Piece::of_one(lane, address, touch.bytes).extended(active, room)
        };
        previous = Some(active[piece.count - 1]);
        lanes &= u64::MAX.unbounded_shl((lane + piece.count) as u32);
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::probe::Space;

    fn touch(random: &mut Rng) -> Touch {
        let stride = [0, 1, 2, 3, 4, 8, 16, 32][random.usize(..8)];
        let mut next = random.u32(..2048);
        let offsets = [(); 64].map(|()| {
            next += if random.u32(..12) == 0 { random.u32(..40) } else { stride };
            next
        });
        let lanes =
            [u64::MAX, random.u64(1..), random.u64(1..) | random.u64(..)][random.usize(..3)];
        let bytes = [1, 2, 4, 8, 12, 16][random.usize(..6)];
        Touch { offsets, space: Space::Lds, lanes, base: 0, bytes, word: 0 }
    }

    #[test]
    fn pieces_have_each_byte_of_each_lane_once_and_stay_in_their_pages() {
        let mut random = Rng::with_seed(23);
        for _ in 0..500 {
            let touch = touch(&mut random);
            let bytes = |lane, address: u64, bytes| {
                (0..u64::from(bytes)).map(move |byte| (lane, address + byte))
            };
            let wanted = lanes_of(touch.lanes)
                .flat_map(|lane| bytes(lane, touch.address(lane), touch.bytes));
            let mut found = Vec::new();
            for piece in pieces(&touch, false) {
                assert!(piece.address % PAGE + u64::from(piece.span()) <= PAGE);
                for index in 0..piece.count {
                    let address = piece.address + index as u64 * u64::from(piece.stride);
                    found.extend(bytes(piece.lane + index, address, piece.bytes));
                }
            }
            assert_eq!(found, Vec::from_iter(wanted));
        }
    }
}
