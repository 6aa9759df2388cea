//! Floating-point formats, from 4 to 64 bits.

/// What the codes that are not numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds infinity and NaNs.
    Ieee,
    /// All ones is NaN, and there is no infinity.
    TopIsNan,
    /// Negative zero is NaN, and there is no infinity.
    NegativeZeroIsNan,
    /// Every code is a number.
    None,
}

/// A format. Its values are held in the low bits of a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent: u32,
    pub(crate) mantissa: u32,
    pub(crate) bias: i32,
    specials: Specials,
}

/// Which neighbour stands for a value that a format lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// The nearer, or on a tie the even one.
    NearestEven,
    /// The greater.
    Up,
    /// The lesser.
    Down,
    /// The one of smaller magnitude.
    TowardZero,
}

impl Format {
    /// IEEE double precision.
    pub const F64: Self = Self::new(11, 52, 1023, Specials::Ieee);
    /// IEEE single precision.
    pub const F32: Self = Self::new(8, 23, 127, Specials::Ieee);
    /// IEEE half precision.
    pub const F16: Self = Self::new(5, 10, 15, Specials::Ieee);
    /// The top half of an `f32`.
    pub const BF16: Self = Self::new(8, 7, 127, Specials::Ieee);
    /// OCP's E4M3.
    pub const FP8: Self = Self::new(4, 3, 7, Specials::TopIsNan);
    /// OCP's E5M2.
    pub const BF8: Self = Self::new(5, 2, 15, Specials::Ieee);
    /// gfx942's E4M3.
    pub const FP8_FNUZ: Self = Self::new(4, 3, 8, Specials::NegativeZeroIsNan);
    /// gfx942's E5M2.
    pub const BF8_FNUZ: Self = Self::new(5, 2, 16, Specials::NegativeZeroIsNan);
    /// OCP's E2M3.
    pub const FP6: Self = Self::new(2, 3, 1, Specials::None);
    /// OCP's E3M2.
    pub const BF6: Self = Self::new(3, 2, 3, Specials::None);
    /// OCP's E2M1.
    pub const FP4: Self = Self::new(2, 1, 1, Specials::None);

    const fn new(exponent: u32, mantissa: u32, bias: i32, specials: Specials) -> Self {
        Self { exponent, mantissa, bias, specials }
    }

    /// Its width.
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        1 + self.exponent + self.mantissa
    }

    #[inline(always)]
    pub(crate) const fn sign(self) -> u64 {
        1 << (self.exponent + self.mantissa)
    }

    #[inline(always)]
    pub(crate) const fn infinity(self) -> u64 {
        self.sign() - (1 << self.mantissa)
    }

    #[inline(always)]
    pub(crate) const fn quiet(self) -> u64 {
        1 << (self.mantissa - 1)
    }

    /// The NaN that an invalid operation gives.
    #[inline(always)]
    pub(crate) const fn default_nan(self) -> u64 {
        self.sign() | self.infinity() | self.quiet()
    }

    #[inline(always)]
    pub(crate) const fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    #[inline(always)]
    pub(crate) const fn biased_exponent(self, bits: u64) -> i32 {
        (self.magnitude(bits) >> self.mantissa) as i32
    }

    #[inline(always)]
    pub(crate) fn is_nan(self, bits: u64) -> bool {
        match self.specials {
            Specials::Ieee => self.magnitude(bits) > self.infinity(),
            Specials::TopIsNan => self.magnitude(bits) == self.sign() - 1,
            Specials::NegativeZeroIsNan => bits & (2 * self.sign() - 1) == self.sign(),
            Specials::None => false,
        }
    }

    /// Turns a denormal into a zero of its sign.
    #[inline(always)]
    pub(crate) fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// A NaN of the format `from` as a quiet one of ours, with its sign and leading payload.
    #[inline(always)]
    pub(crate) fn carry_nan(self, from: Self, bits: u64) -> u64 {
        let sign = if bits & from.sign() != 0 { self.sign() } else { 0 };
        let payload = bits & (2 * from.quiet() - 1);
        let payload = payload << self.mantissa.saturating_sub(from.mantissa)
            >> from.mantissa.saturating_sub(self.mantissa);
        sign | self.infinity() | self.quiet() | payload
    }

    pub(crate) const fn has_infinity(self) -> bool {
        matches!(self.specials, Specials::Ieee)
    }

    pub(crate) const fn has_negative_zero(self) -> bool {
        !matches!(self.specials, Specials::NegativeZeroIsNan)
    }

    /// The codes of the largest number, of what is too large, and of NaN, without their signs.
    pub(crate) const fn limits(self) -> [u64; 3] {
        match self.specials {
            Specials::Ieee => {
                [self.infinity() - 1, self.infinity(), self.infinity() | self.quiet()]
            }
            Specials::TopIsNan => [self.sign() - 2, self.sign() - 1, self.sign() - 1],
            Specials::NegativeZeroIsNan => [self.sign() - 1, self.sign(), self.sign()],
            Specials::None => [self.sign() - 1; 3],
        }
    }

    /// The magnitude of a number, as a whole number and the power of two that scales it.
    #[inline(always)]
    pub(crate) fn split(self, bits: u64) -> (u64, i32) {
        let exponent = self.biased_exponent(bits);
        let whole = bits & (2 * self.quiet() - 1) | u64::from(exponent > 0) << self.mantissa;
        (whole, exponent.max(1) - self.bias - self.mantissa as i32)
    }

    /// The value of the low bits of `bits`, for formats narrower than `f64`.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        let (whole, scale) = self.split(bits);
        let size = if self.is_nan(bits) {
            f64::NAN
        } else if self.has_infinity() && self.magnitude(bits) == self.infinity() {
            f64::INFINITY
        } else {
            f64::from(whole as i32) * power_of_two(scale)
        };
        if bits & self.sign() != 0 { -size } else { size }
    }

    /// Rounds once. What is too large becomes infinity, or else NaN, or else the largest number.
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        let negative = value.is_sign_negative();
        if !value.is_finite() {
            let [_, overflow, nan] = self.limits();
            return (self.sign() * u64::from(negative))
                | if value.is_nan() { nan } else { overflow };
        }
        let (whole, scale) = Self::F64.split(value.to_bits());
        self.round(negative, whole.into(), scale, rounding)
    }

    /// Rounds the bits of an f32. A NaN keeps its leading payload.
    pub(crate) fn narrow(self, single: u32, rounding: Rounding) -> u64 {
        match f32::from_bits(single) {
            value if value.is_nan() => self.carry_nan(Self::F32, single.into()),
            value => self.encode(value.into(), rounding),
        }
    }

    /// Rounds `whole * 2^scale`, where `whole` is below 2^127.
    pub(crate) fn round(self, negative: bool, whole: u128, scale: i32, rounding: Rounding) -> u64 {
        let [largest, overflow, _] = self.limits();
        let is_outward = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let leading = whole.checked_ilog2().map_or(i32::MIN, |top| top as i32 + scale);
        let exponent = leading.max(1 - self.bias);
        let size = if exponent > Self::F64.bias {
            u64::MAX
        } else {
            let last_place = exponent - self.mantissa as i32;
            let dropped = (last_place - scale).clamp(0, 128) as u32;
            let kept = whole.unbounded_shr(dropped);
            let rest = whole - kept.unbounded_shl(dropped);
            let goes_up = match rounding {
                _ if rest == 0 => false,
                Rounding::NearestEven => rest + (kept & 1) > 1 << (dropped - 1),
                _ => is_outward,
            };
            let places = kept.unbounded_shl((scale - last_place).max(0) as u32) as u64;
            (((exponent + self.bias - 1) as u64) << self.mantissa) + places + u64::from(goes_up)
        };
        let sign = self.sign() * u64::from(negative);
        match size {
            0 if !self.has_negative_zero() => 0,
            _ if size <= largest => sign | size,
            _ if is_outward || rounding == Rounding::NearestEven => sign | overflow,
            _ => sign | largest,
        }
    }
}

/// For exponents of normal numbers.
#[inline(always)]
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_agree_with_the_half_crate() {
        for bits in 0..=u16::MAX {
            let expected = half::f16::from_bits(bits).to_f64();
            let found = Format::F16.decode(bits.into());
            assert!(found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan());
        }
        // The stride is odd, so ties and their neighbours both come up.
        let floats = (0..=u32::MAX).step_by(0x1001).chain((0..=u32::MAX).step_by(0x1000));
        for value in floats.map(f32::from_bits).filter(|value| !value.is_nan()) {
            let encode = |format: Format| format.encode(value.into(), Rounding::NearestEven) as u16;
            assert_eq!(encode(Format::F16), half::f16::from_f32(value).to_bits(), "{value}");
            assert_eq!(encode(Format::BF16), half::bf16::from_f32(value).to_bits(), "{value}");
        }
    }

    /// The figures of the OCP 8-bit and microscaling specifications, and of AMD's CDNA 3 manual.
    #[test]
    fn small_formats_have_their_published_ranges() {
        for (format, top, largest, smallest) in [
            (Format::FP8, 0x7e, 448.0, -9),
            (Format::BF8, 0x7b, 57344.0, -16),
            (Format::FP8_FNUZ, 0x7f, 240.0, -10),
            (Format::BF8_FNUZ, 0x7f, 57344.0, -17),
            (Format::FP6, 0x1f, 7.5, -3),
            (Format::BF6, 0x1f, 28.0, -4),
            (Format::FP4, 0x7, 6.0, -1),
        ] {
            assert_eq!((format.decode(top), format.decode(1)), (largest, power_of_two(smallest)));
            for code in 0..=top {
                assert_eq!(format.encode(format.decode(code), Rounding::NearestEven), code);
            }
        }
    }
}
