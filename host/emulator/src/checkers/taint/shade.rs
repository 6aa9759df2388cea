//! The shadow of a wave's registers and stack: which bits are junk.

use crate::checkers::Shape;
use crate::registers::{FIRST_VGPR, Operand, lanes_of, sgpr};

/// Where junk came from. [`super::Purpose`] says what it means; 0 is "from no instruction".
pub(super) type Origin = u32;

/// The shadow of one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub junk: u32,
    /// The junk has been through arithmetic or a test, so it is no mere padding.
    pub is_worked: bool,
    pub origin: Origin,
}

impl Word {
    pub const JUNK: Self = Self { junk: u32::MAX, is_worked: false, origin: 0 };

    /// Takes the bits of `mask` from `new`.
    pub fn merged(self, new: Self, mask: u32) -> Self {
        let kept = self.junk & !mask;
        let taken = new.junk & mask;
        Self {
            junk: kept | taken,
            is_worked: kept != 0 && self.is_worked || taken != 0 && new.is_worked,
            origin: if taken != 0 { new.origin } else { self.origin },
        }
    }
}

/// The shadow of one word in every lane. A lane is nearly always all junk or all known.
#[derive(Clone, Default)]
pub(super) struct Shade {
    /// The lanes with any junk. The other masks mean nothing outside them.
    pub lanes: u64,
    pub worked: u64,
    /// The lanes whose junk is in `bits`.
    pub partly: u64,
    bits: Vec<u32>,
    /// One for all lanes.
    pub origin: Origin,
}

impl Shade {
    pub fn junk_in(lanes: u64) -> Self {
        Self { lanes, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Word {
        if self.lanes >> lane & 1 == 0 {
            return Word::default();
        }
        let junk = if self.partly >> lane & 1 == 0 { u32::MAX } else { self.bits[lane] };
        Word { junk, is_worked: self.worked >> lane & 1 != 0, origin: self.origin }
    }

    /// With `gathers`, origins are sets, and the new one is added.
    #[inline]
    pub fn set(&mut self, lane: usize, word: Word, gathers: bool) {
        let bit = 1 << lane;
        if word.junk == 0 {
            self.lanes &= !bit;
            return;
        }
        self.fill(bit, if word.is_worked { bit } else { 0 }, word.origin, gathers);
        if word.junk != u32::MAX {
            self.bits.resize(64, 0);
            self.bits[lane] = word.junk;
            self.partly |= bit;
        }
    }

    /// Makes `lanes` all junk.
    #[inline]
    pub fn fill(&mut self, lanes: u64, worked: u64, origin: Origin, gathers: bool) {
        if lanes == 0 {
            return;
        }
        let keeps_origin = self.lanes & !lanes != 0 && (gathers || origin == 0);
        self.origin = origin | if keeps_origin { self.origin } else { 0 };
        self.lanes |= lanes;
        self.partly &= !lanes;
        self.worked = self.worked & !lanes | worked & lanes;
    }

    /// Takes `lanes` from `other`.
    pub fn copy(&mut self, other: &Self, lanes: u64, gathers: bool) {
        self.lanes &= !lanes;
        self.fill(other.lanes & lanes, other.worked, other.origin, gathers);
        for lane in lanes_of(other.lanes & other.partly & lanes) {
            self.set(lane, other.get(lane), gathers);
        }
    }
}

pub(super) struct Shadow {
    pub scalars: [Word; 256 + 16],
    /// These grow when they are first used, and then have the junk of `fresh`.
    vectors: Vec<Shade>,
    stack: Vec<Shade>,
    fresh_registers: Shade,
    fresh_stack: Shade,
}

impl Shadow {
    /// What is not given a value at the start is junk if `starts_unset`, in the `lanes` that exist.
    pub fn new(shape: Shape, lanes: u64, starts_unset: bool) -> Self {
        let mut scalars = [Word::default(); _];
        if starts_unset {
            scalars[shape.set_sgprs.min(sgpr::VCC.into())..sgpr::VCC.into()].fill(Word::JUNK);
        }
        let fresh = Shade::junk_in(if starts_unset { lanes } else { 0 });
        let vectors = vec![Shade::default(); (shape.set_vgprs - FIRST_VGPR) as usize];
        Self {
            scalars,
            vectors,
            stack: Vec::new(),
            fresh_stack: fresh.clone(),
            fresh_registers: fresh,
        }
    }

    #[inline]
    pub fn vector(&self, vgpr: i16) -> &Shade {
        self.vectors.get((vgpr - FIRST_VGPR) as usize).unwrap_or(&self.fresh_registers)
    }

    #[inline]
    pub fn vector_mut(&mut self, vgpr: i16) -> &mut Shade {
        grown(&mut self.vectors, (vgpr - FIRST_VGPR) as usize, &self.fresh_registers)
    }

    /// A word of the stack, and a register.
    pub fn stack_and_vector(&mut self, word: usize, vgpr: i16) -> [&mut Shade; 2] {
        let vector = grown(&mut self.vectors, (vgpr - FIRST_VGPR) as usize, &self.fresh_registers);
        [grown(&mut self.stack, word, &self.fresh_stack), vector]
    }

    pub fn stack_mut(&mut self, word: usize) -> &mut Shade {
        grown(&mut self.stack, word, &self.fresh_stack)
    }

    #[inline]
    pub fn word(&self, operand: Operand, lane: usize) -> Word {
        match operand {
            Operand::Sgpr(sgpr) => self.scalars[usize::from(sgpr)],
            Operand::Vgpr(vgpr) => self.vector(vgpr).get(lane),
            Operand::Constant(_) => Word::default(),
        }
    }

    /// The junk in a pair of scalar registers.
    pub fn pair(&self, sgpr: u8) -> u64 {
        let [low, high] = [0, 1].map(|word| self.scalars[usize::from(sgpr) + word].junk);
        u64::from(low) | u64::from(high) << 32
    }

    /// Sets one or two scalar registers.
    #[inline]
    pub fn set_scalars(&mut self, sgpr: u8, words: usize, junk: u64, like: Word) {
        for (index, word) in self.scalars[sgpr.into()..][..words].iter_mut().enumerate() {
            *word = Word { junk: (junk >> (32 * index)) as u32, ..like };
        }
    }
}

#[inline]
fn grown<'a>(shades: &'a mut Vec<Shade>, index: usize, fresh: &Shade) -> &'a mut Shade {
    if shades.len() <= index {
        shades.resize(index + 1, fresh.clone());
    }
    &mut shades[index]
}
