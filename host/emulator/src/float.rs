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
#[derive(Clone, Copy, Debug)]
pub enum Rounding {
    /// The nearer, or on a tie the even one.
    NearestEven,
    /// The one of smaller magnitude.
    TowardZero,
    /// Adds this fraction of the last place, out of 2^32, then rounds toward zero.
    Stochastic(u32),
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

    /// The value of the low bits of `bits`, for formats narrower than `f64`.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        let exponent = self.biased_exponent(bits);
        let fraction = bits & (2 * self.quiet() - 1);
        let size = if self.is_nan(bits) {
            f64::NAN
        } else if self.specials == Specials::Ieee && self.magnitude(bits) == self.infinity() {
            f64::INFINITY
        } else {
            let whole = fraction | u64::from(exponent > 0) << self.mantissa;
            whole as f64 * power_of_two(exponent.max(1) - self.bias - self.mantissa as i32)
        };
        if bits & self.sign() != 0 { -size } else { size }
    }

    /// Rounds once, to a format narrower than `f64`. What is too large becomes infinity, or else
    /// NaN, or else the largest number.
    #[inline]
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        let (largest, overflow, nan) = match self.specials {
            Specials::Ieee => {
                (self.infinity() - 1, self.infinity(), self.infinity() | self.quiet())
            }
            Specials::TopIsNan => (self.sign() - 2, self.sign() - 1, self.sign() - 1),
            Specials::NegativeZeroIsNan => (self.sign() - 1, self.sign(), self.sign()),
            Specials::None => (self.sign() - 1, self.sign() - 1, self.sign() - 1),
        };
        if !value.is_finite() {
            return sign | if value.is_nan() { nan } else { overflow };
        }
        let exponent = Self::F64.biased_exponent(value.to_bits()) - Self::F64.bias;
        let exponent = exponent.max(1 - self.bias);
        let places = value.abs() * power_of_two(self.mantissa as i32 - exponent);
        let whole = match rounding {
            Rounding::NearestEven => (places + power_of_two(52)) - power_of_two(52),
            Rounding::TowardZero => places,
            Rounding::Stochastic(random) => places + f64::from(random) * power_of_two(-32),
        };
        match (((exponent + self.bias - 1) as u64) << self.mantissa) + whole as u64 {
            0 if self.specials == Specials::NegativeZeroIsNan => 0,
            size if size <= largest => sign | size,
            _ if matches!(rounding, Rounding::TowardZero) => sign | largest,
            _ => sign | overflow,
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
