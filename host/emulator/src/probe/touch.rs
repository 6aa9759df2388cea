//! Where the lanes of one access go.

use crate::inspection::Spot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Global,
    Lds,
    Stack,
}

impl Space {
    pub fn spot(self, address: u64) -> Spot {
        match self {
            Self::Global => Spot::Global(address),
            Self::Lds => Spot::Lds(address as u32),
            Self::Stack => Spot::Stack(address as u32),
        }
    }
}

/// Those lanes of an access whose addresses are in one space and have the same upper word. In LDS
/// and on the stack they are in bounds.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Touch {
    /// First, so that they are whole vectors of the host's.
    pub offsets: [u32; 64],
    pub space: Space,
    pub lanes: u64,
    pub base: u64,
    /// For each lane.
    pub bytes: u32,
    /// The first of the access's data registers that it is for, from 0.
    pub word: i16,
}

impl Touch {
    #[inline]
    pub fn address(&self, lane: usize) -> u64 {
        self.base | u64::from(self.offsets[lane % 64])
    }

    pub fn spot(&self, lane: usize) -> Spot {
        self.space.spot(self.address(lane))
    }

    pub fn first_lane(&self) -> usize {
        self.lanes.trailing_zeros() as usize % 64
    }

    pub fn words(&self) -> i16 {
        self.bytes.div_ceil(4) as i16
    }

    /// All its lanes have one address.
    pub fn is_uniform(&self) -> bool {
        let first = self.offsets[self.first_lane()];
        crate::registers::lanes_of(self.lanes).all(|lane| self.offsets[lane] == first)
    }
}
