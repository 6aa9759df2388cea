//! `%f`, `%e` and `%g`, for the values and precisions that [`decimal`] can round. The rest goes to [`float_exact`].
//!
//! A value is rounded first, so that its length is known and padding comes before it with nothing moved. `%g` has three
//! forms, and data mixes them at random, so all three are one sequence of appends of which some are empty.
//!
//! The text is glibc's in the C locale and the default rounding mode. A kernel's own rounding mode does not reach it,
//! and a NaN shows its sign but not its payload.

use std::hint::select_unpredictable;

use super::digits::{self, Significand, decimal_length};
use super::out::Out;
use super::{decimal, float_exact, padded_with};
use crate::format::plan::FieldShape;

/// `None` if the value needs an `out` that can be changed, and this one cannot.
#[inline(never)]
pub(super) fn write(out: &mut impl Out, shape: &FieldShape, value: f64) -> Option<()> {
    write_as(shape.letter | 0x20, out, shape, value)
}

/// The same, where `form` is the shape's letter in lower case.
#[inline(always)]
pub(super) fn write_as(form: u8, out: &mut impl Out, shape: &FieldShape, value: f64) -> Option<()> {
    let precision = shape.precision.unwrap_or(6);
    let negative = value.is_sign_negative();
    let written = match form {
        _ if shape.flags.alternate => None,
        b'f' => Fixed::new(value, precision).map(
            #[inline(always)]
            |fixed| signed(out, shape, negative, &fixed),
        ),
        b'e' => Floating::exponential(value, precision + 1, shape.letter).map(
            #[inline(always)]
            |floating| signed(out, shape, negative, &floating),
        ),
        b'g' => Floating::general(value, precision.max(1), shape.letter).map(
            #[inline(always)]
            |floating| signed(out, shape, negative, &floating),
        ),
        _ => None,
    };
    if written.is_none() {
        std::hint::cold_path();
        if value.is_finite() {
            float_exact::write(out.as_vec()?, shape, value);
        } else {
            not_finite(out, shape, value);
        }
    }
    Some(())
}

#[inline(always)]
fn not_finite(out: &mut impl Out, shape: &FieldShape, value: f64) {
    let names = if shape.letter.is_ascii_uppercase() { [b"INF", b"NAN"] } else { [b"inf", b"nan"] };
    let negative = value.is_sign_negative();
    padded_with(out, shape, 3 + usize::from(negative | shape.flags.sign.is_some()), |out| {
        digits::sign(out, negative, shape.flags.sign);
        out.put_start(names[usize::from(value.is_nan())], 3);
    });
}

/// The text of a rounded value, without its sign.
trait Magnitude {
    fn length(&self) -> usize;

    fn write(&self, out: &mut impl Out);
}

/// Appends the sign, the magnitude and the padding.
#[inline(always)]
fn signed(out: &mut impl Out, shape: &FieldShape, negative: bool, magnitude: &impl Magnitude) {
    let flags = shape.flags;
    if shape.width == 0 {
        digits::sign(out, negative, flags.sign);
        return magnitude.write(out);
    }
    let length = usize::from(negative | flags.sign.is_some()) + magnitude.length();
    let padding = shape.width.saturating_sub(length);
    if !flags.left && !flags.zero {
        out.repeat_byte(b' ', padding);
    }
    digits::sign(out, negative, flags.sign);
    if !flags.left && flags.zero {
        out.repeat_byte(b'0', padding);
    }
    magnitude.write(out);
    if flags.left {
        out.repeat_byte(b' ', padding);
    }
}

/// `%f`.
struct Fixed {
    whole: u64,
    fraction: u64,
    places: usize,
}

impl Fixed {
    #[inline(always)]
    fn new(value: f64, places: usize) -> Option<Self> {
        let (whole, fraction) = decimal::fixed(value, places)?;
        Some(Self { whole, fraction, places })
    }
}

impl Magnitude for Fixed {
    #[inline(always)]
    fn length(&self) -> usize {
        decimal_length(self.whole) + usize::from(self.places > 0) + self.places
    }

    #[inline(always)]
    fn write(&self, out: &mut impl Out) {
        digits::shortest(out, self.whole);
        digits::fraction(out, self.fraction, self.places);
    }
}

/// `%e` and `%g`: the start of `0.000`, digits, a point if more digits follow, those, and an exponent.
struct Floating {
    lead_length: usize,
    digits: Significand,
    /// At least 1.
    before_point: usize,
    after_point: usize,
    exponent: [u8; 8],
    exponent_length: usize,
}

impl Floating {
    #[inline(always)]
    fn exponential(value: f64, count: usize, letter: u8) -> Option<Self> {
        let (rounded, power) = decimal::significant(value, count)?;
        let (exponent, exponent_length) = digits::exponent(power, letter.is_ascii_uppercase());
        Some(Self {
            lead_length: 0,
            digits: Significand::new(rounded, count),
            before_point: 1,
            after_point: count - 1,
            exponent,
            exponent_length,
        })
    }

    #[inline(always)]
    fn general(value: f64, count: usize, letter: u8) -> Option<Self> {
        let (rounded, power) = decimal::significant(value, count)?;
        let (exponent, exponent_length) = digits::exponent(power, letter.is_ascii_uppercase());
        let digits = Significand::new(rounded, count);
        let shown = digits.count_without_last_zeros();
        let is_fraction = (-4..0).contains(&power);
        let has_whole_part = (power as usize) < count;
        let whole_digits = select_unpredictable(has_whole_part, (power + 1) as usize, 1);
        let before_point = select_unpredictable(is_fraction, shown, whole_digits);
        Some(Self {
            lead_length: select_unpredictable(is_fraction, (1 - power) as usize, 0),
            digits,
            before_point,
            after_point: shown.saturating_sub(before_point),
            exponent,
            exponent_length: select_unpredictable(is_fraction | has_whole_part, 0, exponent_length),
        })
    }
}

impl Magnitude for Floating {
    #[inline(always)]
    fn length(&self) -> usize {
        let point = usize::from(self.after_point > 0);
        self.lead_length + self.before_point + point + self.after_point + self.exponent_length
    }

    #[inline(always)]
    fn write(&self, out: &mut impl Out) {
        out.put_start(b"0.000000", self.lead_length);
        out.put_byte(self.digits.first);
        out.put_start(&self.digits.after(1), self.before_point - 1);
        out.put_start(b".", usize::from(self.after_point > 0));
        out.put_start(&self.digits.after(self.before_point), self.after_point);
        out.put_start(&self.exponent, self.exponent_length);
    }
}
