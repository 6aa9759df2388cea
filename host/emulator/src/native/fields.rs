//! The formulas of float operations that look at signs and exponents. Each must give the bits that
//! `alu` gives.

use super::graph::Value;
use super::operands::{Inputs, Outputs};
use super::words::Test;
use crate::float::Format;
use crate::x86::opcodes as op;

const SIGN: u32 = 1 << 31;

/// A float of any width, by the word that has its sign and exponent at the top.
#[derive(Clone, Copy)]
pub(super) struct Fields<'g> {
    top: Value<'g>,
    /// The top word without its sign. Its lowest bit is also set if any lower one is.
    size: Value<'g>,
    /// Where the exponent starts.
    shift: u32,
}

impl<'g> Fields<'g> {
    pub fn new(format: Format, [low, high]: [Value<'g>; 2]) -> Self {
        let (top, rest) = match format.bits() {
            64 => (high, low.with(op::MIN, 1)),
            bits => (low << (32 - bits), low.graph.word(0)),
        };
        Self { top, size: top & !SIGN | rest, shift: 32 + format.mantissa - format.bits() }
    }

    fn infinity(self) -> u32 {
        SIGN - (1 << self.shift)
    }

    fn exponent(self) -> Value<'g> {
        self.size >> self.shift
    }

    fn is_nan(self) -> Test<'g> {
        self.size.greater(self.infinity())
    }

    /// Its class is one of a set, as `v_cmp_class` numbers them.
    pub fn is_in(self, classes: Value<'g>) -> Test<'g> {
        let limits = [0, (1 << self.shift) - 1, self.infinity() - 1];
        let [nonzero, normal, infinite] = limits.map(|limit| self.size.greater(limit).ones());
        // Each test has added -1, and a negative number counts down from 5 as a positive one up from 6.
        let of_number = ((!(nonzero + normal + infinite) + 1) ^ self.top.sar(31)) + 6;
        let class = self.is_nan().select(self.top >> (self.shift - 1) & 1, of_number);
        !(classes >> class & 1).equals(0)
    }
}

pub(super) fn formula<'g>(verb: &str, format: Format, inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let [a, denominator, numerator] = inputs.words.map(|words| Fields::new(format, words));
    let bias = format.bias.cast_unsigned();
    let difference = numerator.exponent() - denominator.exponent();
    let is_outside =
        |value: Value<'g>, least: u32, most: u32| (value - least).above(most.wrapping_sub(least));
    // The words of a result, from its top one and the one below that, if it has one.
    let words = |low: Value<'g>, top: Value<'g>| match format.bits() {
        64 => [low, top],
        bits => [top >> (32 - bits); 2],
    };
    let low = inputs.words[0][0];
    Some(match verb {
        "frexp_mant" | "frexp_exp_i32" => {
            let is_zero = a.size.equals(0);
            let usual = if verb == "frexp_mant" {
                words(low, is_zero.select(a.top, a.top & !a.infinity() | (bias - 1) << a.shift))
            } else {
                [is_zero.select(0, a.exponent() - (bias - 1)); 2]
            };
            inputs.mended(usual, !is_zero & is_outside(a.exponent(), 1, 2 * bias)).into()
        }
        "div_scale" => {
            let near = (bias + 1) / 4 * 3 - 1;
            let is_far = is_outside(difference, near.wrapping_neg(), near);
            let is_zero = numerator.size.equals(0);
            let is_scaled = is_far
                | is_outside(denominator.exponent(), 1, 2 * bias - 2)
                | is_outside(numerator.exponent(), format.mantissa + 2, 2 * bias);
            let nan = (format.default_nan() >> (format.bits() - 32)) as u32;
            let usual = words(is_zero.select(0, low), is_zero.select(nan, a.top));
            let doubt = is_scaled & !is_zero | denominator.is_nan() | a.is_nan();
            Outputs { words: inputs.mended(usual, doubt), flag: Some(is_far) }
        }
        "div_fixup" => {
            let underflows = !difference.greater((bias + format.mantissa + 1).wrapping_neg());
            let is_zero = numerator.size.equals(0);
            let is_zero = if format == Format::F16 { is_zero } else { is_zero | underflows };
            let sign = (numerator.top ^ denominator.top) & SIGN;
            let sizes =
                [is_zero.select(0, a.size), numerator.size, denominator.size, denominator.size - 1];
            let largest = sizes.into_iter().reduce(|a, b| a.with(op::MAX, b))?;
            let usual = words(is_zero.select(0, low), is_zero.select(0, a.top & !SIGN) | sign);
            inputs.mended(usual, largest.above(a.infinity() - 1)).into()
        }
        _ => return None,
    })
}
