//! Float operations in any rounding mode, and with `FP16_OVFL`.
//!
//! The host only rounds to nearest, so each result is worked out in integers as one exact
//! `(a * b + c) * 2^scale` and then rounded. That is slow, and only used in those modes.

use super::Operation;
use super::apply::{each_lane, one_lane};
use super::approximate::exp2;
use super::division::{division_scale, fixed_quotient, prescale, underflows};
use super::real::{cube, flush, is_nan};
use super::value::{F16, Float, Signature};
use crate::float::{Format, Rounding};

/// The fields of the MODE register that decide how a result is rounded.
#[derive(Clone, Copy)]
pub(crate) struct Rounder {
    /// Two bits for f32, then two for f16 and f64.
    pub directions: u8,
    /// A finite result that is too large for an f16 becomes the largest one.
    pub saturates: bool,
}

/// A finite number: `whole * 2^scale`.
#[derive(Clone, Copy)]
struct Term {
    negative: bool,
    whole: u128,
    scale: i32,
}

impl Term {
    fn of(value: f64) -> Self {
        let (whole, scale) = Format::F64.split(value.to_bits());
        Self { negative: value.is_sign_negative(), whole: whole.into(), scale }
    }

    fn times(self, other: Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            whole: self.whole * other.whole,
            scale: self.scale + other.scale,
        }
    }

    /// With its leading one in bit 125, which leaves room for a carry.
    fn normalised(self) -> Self {
        let shift = self.whole.leading_zeros() - 2;
        Self { whole: self.whole << shift, scale: self.scale - shift as i32, ..self }
    }

    /// The bits of the smaller term that do not fit leave a one in the lowest place, which rounds
    /// as they would.
    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let (large, small) = match (self.whole, other.whole) {
            (0, 0) => (self, other),
            (0, _) => return other,
            (_, 0) => return self,
            _ => {
                let mut both = [self.normalised(), other.normalised()];
                both.sort_by_key(|term| (term.scale, term.whole));
                (both[1], both[0])
            }
        };
        let distance = large.scale.abs_diff(small.scale);
        let kept = small.whole.unbounded_shr(distance);
        let aligned = kept | u128::from(kept.unbounded_shl(distance) != small.whole);
        if large.negative == small.negative {
            return Self { whole: large.whole + aligned, ..large };
        }
        let whole = large.whole - aligned;
        let negative = if whole == 0 { rounding == Rounding::Down } else { large.negative };
        Self { negative, whole, ..large }
    }
}

impl Rounder {
    /// For an operation of this module.
    pub fn applied_to(self, operation: Operation) -> Operation {
        Operation {
            detail: u64::from(self.directions) | u64::from(self.saturates) << 8,
            ..operation
        }
    }

    fn from_detail(detail: u64) -> Self {
        Self { directions: detail as u8, saturates: detail >> 8 != 0 }
    }

    pub fn rounding(self, format: Format) -> Rounding {
        let field = self.directions >> if format == Format::F32 { 0 } else { 2 } & 3;
        [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero][field as usize]
    }

    /// For the instructions that round to nearest in every mode.
    pub fn nearest(self) -> Self {
        Self { directions: 0, ..self }
    }

    /// What a finite result that is too large becomes.
    pub fn overflow(self, format: Format, negative: bool) -> u64 {
        self.round(format, Term { negative, whole: 1, scale: 1024 })
    }

    fn round(self, format: Format, term: Term) -> u64 {
        let bits = format.round(term.negative, term.whole, term.scale, self.rounding(format));
        let is_infinite = format.magnitude(bits) == format.infinity();
        bits - u64::from(is_infinite && self.saturates && format == Format::F16)
    }

    fn scaled_sum<F: Float>(self, a: f64, b: f64, c: f64, scale: i32) -> F {
        if !(a.is_finite() && b.is_finite()) {
            return F::round(a * b + c);
        }
        if !c.is_finite() {
            return F::round(c);
        }
        let sum = Term::of(a).times(Term::of(b)).plus(Term::of(c), self.rounding(F::FORMAT));
        let scale = sum.scale + scale.clamp(-5000, 5000);
        F::from_raw(self.round(F::FORMAT, Term { scale, ..sum }))
    }

    fn scaled<F: Float>(self, a: f64, scale: i32) -> F {
        self.scaled_sum(a, 1.0, 0.0_f64.copysign(a), scale)
    }

    fn convert<F: Float>(self, a: impl Into<f64>) -> F {
        self.scaled(a.into(), 0)
    }

    fn fma<F: Float>(self, a: F, b: F, c: F) -> F {
        self.scaled_sum(a.wide(), b.wide(), c.wide(), 0)
    }

    /// `a + sign * b`.
    fn add<F: Float>(self, a: F, sign: f64, b: F) -> F {
        self.scaled_sum(b.wide(), sign, a.wide(), 0)
    }

    fn mul<F: Float>(self, a: F, b: F) -> F {
        let zero = 0.0_f64.copysign(a.wide() * b.wide());
        self.scaled_sum(a.wide(), b.wide(), zero, 0)
    }

    /// Zero times anything is zero.
    fn mul_legacy(self, a: f32, b: f32) -> f32 {
        if a == 0.0 || b == 0.0 { 0.0 } else { self.mul(a, b) }
    }

    /// Rounds twice, and has no denormals.
    fn mad<F: Float>(self, a: F, b: F, c: F) -> F {
        flush(self.add(flush(self.mul(flush(a), flush(b))), 1.0, flush(c)))
    }

    /// Stays below one, and is never -0.
    fn fract<F: Float>(self, a: F) -> F {
        let fraction: F = self.scaled_sum(a.wide().floor(), -1.0, a.wide(), 0);
        F::from_raw(F::FORMAT.magnitude(fraction.raw()) - u64::from(fraction.wide() == 1.0))
    }

    fn div_scale<F: Float>(self, value: F, denominator: F, numerator: F) -> (F, bool) {
        let (factor, flag) = prescale(value, denominator, numerator);
        (self.mul(value, factor), flag)
    }

    /// The last step of a division: a multiply-add that undoes the scaling before it rounds.
    fn div_fmas<F: Float>(self, a: F, b: F, c: F, scaled: bool) -> F {
        let is_large = F::FORMAT.biased_exponent(c.raw()) > F::FORMAT.bias;
        let scale = division_scale::<F>() * if is_large { 1 } else { -1 };
        self.scaled_sum(a.wide(), b.wide(), c.wide(), if scaled { scale } else { 0 })
    }

    fn div_fixup<F: Float>(self, quotient: F, denominator: F, numerator: F) -> F {
        let format = F::FORMAT;
        let negative = (denominator.raw() ^ numerator.raw()) & format.sign() != 0;
        let extreme = if underflows(denominator, numerator) {
            self.round(format, Term { negative, whole: 1, scale: -2000 })
        } else {
            self.overflow(format, negative)
        };
        fixed_quotient(quotient, denominator, numerator, format.magnitude(extreme))
    }

    /// Rounds an approximation that is only infinite if `a` is.
    fn bounded(self, a: F16, result: f32) -> F16 {
        let is_finite = a.wide().is_finite() && !is_nan(result);
        self.nearest().convert(if is_finite { result.min(f32::MAX) } else { result })
    }

    fn with_byte(self, a: f32, byte: u32, others: u32) -> u32 {
        let mut bytes = others.to_le_bytes();
        bytes[byte as usize % 4] = match self.rounding(Format::F32) {
            Rounding::NearestEven => a.round_ties_even(),
            Rounding::Up => a.ceil(),
            Rounding::Down | Rounding::TowardZero => a.floor(),
        } as u8;
        u32::from_le_bytes(bytes)
    }
}

/// A table of `NAMES, |ROUNDER, ARGUMENTS| RESULT;`. The rounder is in the step's detail.
macro_rules! rounded {
    ($($names:expr, |$rounder:ident, $($argument:ident: $type:ty),*| $result:expr;)*) => {
        &[$({
            fn compute(
                $rounder: Rounder,
                ($($argument,)*): ($($type,)*),
            ) -> impl super::value::Outputs {
                $result
            }
            const SIGNATURE: Signature =
                Signature::of(&|inputs| compute(Rounder::from_detail(0), inputs));
            let step_fn: crate::registers::StepFn = |registers, step| {
                let rounder = Rounder::from_detail(step.detail);
                let lane = |inputs| one_lane(inputs, |inputs| compute(rounder, inputs));
                each_lane(registers, step, &SIGNATURE, &lane)
            };
            Operation { names: $names, signature: SIGNATURE, step_fns: [step_fn; 3], detail: 0 }
        }),*]
    };
}

pub(super) const DIV_FMAS: &[Operation] = rounded! {
    "v_div_fmas_f32", |r, a: f32, b: f32, c: f32, scaled: bool| r.div_fmas(a, b, c, scaled);
    "v_div_fmas_f64", |r, a: f64, b: f64, c: f64, scaled: bool| r.div_fmas(a, b, c, scaled);
};

/// Every operation whose result depends on these modes, under the names of its usual form.
pub(super) const ALL: &[Operation] = rounded! {
    "v_add_f16", |r, a: F16, b: F16| r.add(a, 1.0, b);
    "v_add_f32", |r, a: f32, b: f32| r.add(a, 1.0, b);
    "v_add_f64", |r, a: f64, b: f64| r.add(a, 1.0, b);
    "v_sub_f16", |r, a: F16, b: F16| r.add(a, -1.0, b);
    "v_sub_f32", |r, a: f32, b: f32| r.add(a, -1.0, b);
    "v_subrev_f16", |r, a: F16, b: F16| r.add(b, -1.0, a);
    "v_subrev_f32", |r, a: f32, b: f32| r.add(b, -1.0, a);
    "v_mul_f16", |r, a: F16, b: F16| r.mul(a, b);
    "v_mul_f32", |r, a: f32, b: f32| r.mul(a, b);
    "v_mul_f64", |r, a: f64, b: f64| r.mul(a, b);
    "v_fma_f16 v_fma_legacy_f16 v_fmac_f16 v_fmaak_f16 v_fmamk_f16", |r, a: F16, b: F16, c: F16| r.fma(a, b, c);
    "v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32 v_fma_mix_f32", |r, a: f32, b: f32, c: f32| r.fma(a, b, c);
    "v_fma_f64 v_fmac_f64", |r, a: f64, b: f64, c: f64| r.fma(a, b, c);
    "v_mad_f16 v_mad_legacy_f16 v_mac_f16 v_madak_f16 v_madmk_f16", |r, a: F16, b: F16, c: F16| r.mad(a, b, c);
    "v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32 v_mad_mix_f32", |r, a: f32, b: f32, c: f32| r.mad(a, b, c);
    "v_fma_mixlo_f16 v_fma_mixhi_f16", |r, a: f32, b: f32, c: f32| r.convert::<F16>(r.fma(a, b, c));
    "v_mad_mixlo_f16 v_mad_mixhi_f16", |r, a: f32, b: f32, c: f32| r.convert::<F16>(r.mad(a, b, c));
    "v_mul_legacy_f32 v_mul_dx9_zero_f32", |r, a: f32, b: f32| r.mul_legacy(a, b);
    "v_mad_legacy_f32 v_mac_legacy_f32", |r, a: f32, b: f32, c: f32| r.mad(r.mul_legacy(flush(a), flush(b)), 1.0, c);
    "v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32", |r, a: f32, b: f32, c: f32| {
        if a == 0.0 || b == 0.0 { c } else { r.fma(a, b, c) }
    };
    "v_mullit_f32", |r, a: f32, b: f32, c: f32| if b > f32::MIN && c > 0.0 { r.mul_legacy(a, b) } else { f32::MIN };
    "v_cubema_f32", |r, x: f32, y: f32, z: f32| r.scaled_sum::<f32>(cube(x, y, z)[3].into(), 2.0, 0.0, 0);
    "v_ldexp_f16", |r, a: F16, exponent: i16| r.scaled::<F16>(a.wide(), exponent.into());
    "v_ldexp_f32", |r, a: f32, exponent: i32| r.scaled::<f32>(a.into(), exponent);
    "v_ldexp_f64", |r, a: f64, exponent: i32| r.scaled::<f64>(a, exponent);
    "v_fract_f16", |r, a: F16| r.fract(a);
    "v_fract_f32", |r, a: f32| r.fract(a);
    "v_fract_f64", |r, a: f64| r.fract(a);
    "v_div_scale_f32", |r, a: f32, b: f32, c: f32| r.div_scale(a, b, c);
    "v_div_scale_f64", |r, a: f64, b: f64, c: f64| r.div_scale(a, b, c);
    "v_div_fixup_f16 v_div_fixup_legacy_f16", |r, a: F16, b: F16, c: F16| r.div_fixup(a, b, c);
    "v_div_fixup_f32", |r, a: f32, b: f32, c: f32| r.div_fixup(a, b, c);
    "v_div_fixup_f64", |r, a: f64, b: f64, c: f64| r.div_fixup(a, b, c);
    "v_cvt_f32_i32", |r, a: i32| r.convert::<f32>(a);
    "v_cvt_f32_u32", |r, a: u32| r.convert::<f32>(a);
    "v_cvt_f16_i16", |r, a: i16| r.convert::<F16>(a);
    "v_cvt_f16_u16", |r, a: u16| r.convert::<F16>(a);
    "v_cvt_f16_f32", |r, a: f32| r.convert::<F16>(a);
    // LLVM sets the field of f64 to round this one.
    "v_cvt_f32_f64", |r, a: f64| Rounder { directions: r.directions >> 2, ..r }.convert::<f32>(a);
    "v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", |r, a: f32, byte: u32, others: u32| r.with_byte(a, byte, others);
    "v_rcp_f16", |r, a: F16| r.nearest().convert::<F16>(a.wide().recip());
    "v_exp_f16", |r, a: F16| r.bounded(a, exp2(a.wide() as f32));
    "v_dot2_f16_f16", |r, a: [F16; 2], b: [F16; 2], c: F16| {
        r.nearest().convert::<F16>(super::real::dot2(a, b, c.wide()))
    };
};
