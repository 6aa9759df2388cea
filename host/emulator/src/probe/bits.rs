//! Values of which some bits are junk, and what integer operations make of them.
//!
//! The rules are those that memcheck's authors describe. They may call a bit junk that is not, and
//! never the reverse.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bits {
    pub value: u64,
    pub junk: u64,
}

impl Bits {
    const JUNK: Self = Self { value: 0, junk: u64::MAX };

    pub fn known(value: u64) -> Self {
        Self { value, junk: 0 }
    }

    /// The result of a test, whose value does not matter here.
    fn flag(is_junk: bool) -> Self {
        Self { value: 0, junk: is_junk.into() }
    }

    fn least(self) -> u64 {
        self.value & !self.junk
    }

    fn greatest(self) -> u64 {
        self.value | self.junk
    }

    /// Junk decides whether it is zero.
    pub fn may_be_zero_or_not(self) -> bool {
        self.junk != 0 && self.least() == 0
    }

    fn moved(self, by: impl Fn(u64) -> u64) -> Self {
        Self { value: by(self.value), junk: by(self.junk) }
    }

    /// Its lowest `bits` bits.
    pub fn low(self, bits: u32) -> Self {
        self.moved(|word| word & !u64::MAX.unbounded_shl(bits))
    }

    pub fn sign_extended(self, bits: u32) -> Self {
        let spare = 64 - bits.min(64);
        self.moved(|word| word.cast_signed().unbounded_shl(spare).unbounded_shr(spare) as u64)
    }

    pub fn left(self, by: u32) -> Self {
        self.moved(|word| word.unbounded_shl(by))
    }

    pub fn right(self, by: u32) -> Self {
        self.moved(|word| word.unbounded_shr(by))
    }

    pub fn reversed(self, bits: u32) -> Self {
        self.moved(u64::reverse_bits).right(64 - bits)
    }

    /// Applies `with` to the low bits of a count or selector, unless those are junk.
    pub fn steering(self, bits: u32, with: impl Fn(u32) -> Self) -> Self {
        let used = self.low(bits);
        if used.junk == 0 { with(used.value as u32) } else { Self::JUNK }
    }

    /// A shift in a register of `width` bits.
    pub fn shl(self, by: Self, width: u32) -> Self {
        by.steering(width.ilog2(), |by| self.left(by))
    }

    pub fn shr(self, by: Self, width: u32) -> Self {
        by.steering(width.ilog2(), |by| self.right(by))
    }

    pub fn sar(self, by: Self, width: u32) -> Self {
        by.steering(width.ilog2(), |by| self.right(by).sign_extended(width - by))
    }

    /// `self` where the flag is set, else `other`.
    pub fn if_else(self, flag: Self, other: Self) -> Self {
        match (flag.junk, flag.value) {
            (0, 0) => other,
            (0, _) => self,
            _ => Self { junk: self.junk | other.junk | self.value ^ other.value, ..self },
        }
    }

    pub fn equals(self, other: Self) -> Self {
        Self::flag((self ^ other).may_be_zero_or_not())
    }

    /// Without sign.
    pub fn is_below(self, other: Self) -> Self {
        Self::flag((self.least() < other.greatest()) != (self.greatest() < other.least()))
    }

    /// All of `bits` bits are junk if any of `self` is.
    pub fn smeared(self, bits: u32) -> Self {
        if self.junk == 0 { self } else { Self::JUNK.low(bits) }
    }
}

impl Not for Bits {
    type Output = Self;
    fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }
}

impl BitAnd for Bits {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        let junk = (self.junk | other.junk) & self.greatest() & other.greatest();
        Self { value: self.value & other.value, junk }
    }
}

impl BitOr for Bits {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl BitXor for Bits {
    type Output = Self;
    fn bitxor(self, other: Self) -> Self {
        Self { value: self.value ^ other.value, junk: self.junk | other.junk }
    }
}

impl Add for Bits {
    type Output = Self;
    /// A carry is junk if the least and the greatest sums differ in it.
    fn add(self, other: Self) -> Self {
        let least = self.least().wrapping_add(other.least());
        let greatest = self.greatest().wrapping_add(other.greatest());
        let junk = self.junk | other.junk | least ^ greatest;
        Self { value: self.value.wrapping_add(other.value), junk }
    }
}

impl Mul for Bits {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { value: self.value.wrapping_mul(other.value), junk: junk_in_product(self, other) }
    }
}

/// Junk spreads upwards, from where the other side's lowest bit puts it.
fn junk_in_product(a: Bits, b: Bits) -> u64 {
    let spread = |a: Bits, b: Bits| {
        u64::MAX.unbounded_shl(a.junk.trailing_zeros() + b.greatest().trailing_zeros())
    };
    spread(a, b) | spread(b, a)
}
