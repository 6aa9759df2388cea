//! The formula of conversions to and from floats of 8 bits or fewer. It follows `alu::narrow` step by step.

use super::graph::Value;
use super::operands::{Inputs, Outputs};
use super::words::Test;
use crate::alu::narrow::{Codes, Conversion, NAN_SCALE};
use crate::x86::opcodes as op;

pub(super) fn formula<'g>(inputs: &Inputs<'g>, conversion: Conversion) -> Option<Outputs<'g>> {
    if conversion.stochastic || conversion.count > 2 {
        return None;
    }
    let words = inputs.low_words();
    let zero = words[0].graph.word(0);
    let mut power = zero;
    let mut has_nan_scale = Test::constant(zero.graph, false);
    if conversion.scaled {
        let field = words[usize::from(conversion.sources)] >> 23 & 255;
        has_nan_scale = field.equals(255);
        let exponent = if conversion.widens() { field - 127 } else { zero + 127 - field };
        power = has_nan_scale.select(NAN_SCALE.cast_unsigned(), exponent);
    }
    let mut results = [zero; 2];
    for element in 0..u32::from(conversion.count) {
        let code = match conversion.sources {
            1 => words[0] >> (element * conversion.source().bits()),
            _ => words[element as usize],
        };
        let first = element * conversion.result().bits();
        let result = &mut results[first as usize / 32];
        *result = *result | recode(conversion, code, power, has_nan_scale) << (first % 32);
    }
    Some(results.into())
}

fn recode<'g>(
    conversion: Conversion,
    code: Value<'g>,
    power: Value<'g>,
    has_nan_scale: Test<'g>,
) -> Value<'g> {
    let [from, to]: [Codes; 2] = conversion.codes();
    let one = code.graph.word(1);
    let dropped = 24 - to.mantissa;
    let size = code & (from.sign - 1);
    let is_negative = (code & from.sign).equals(from.sign);
    let field = (size >> from.mantissa).with(op::MAX, 1);
    let normal = (size - ((field - 1) << from.mantissa)).unary(op::SINGLE_OF_INTEGER);
    let significand = (normal & 0x7f_ffff | 1 << 23) << 1;
    let rebias = to.bias - (127 + from.bias + from.mantissa.cast_signed());
    let exponent = field + (normal >> 23) + power + rebias.cast_unsigned();

    let shift = (one - exponent).clamp(0, 31 - dropped.cast_signed()) + dropped;
    let places = (significand + (one << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift;
    let rounded = ((exponent.clamp(1, 256) - 1) << to.mantissa) + places;
    let too_large = if conversion.saturates { to.largest } else { to.overflow };
    let finite = size.equals(0).select(0, rounded.above(to.largest).select(too_large, rounded));
    let is_infinite = size.equals(from.infinity);
    let is_special = match from.zero_sign {
        0 => is_negative & size.equals(0),
        _ => size.greater(from.largest) & !is_infinite,
    };
    let nan = to.nan | if conversion.has_one_nan { to.sign } else { 0 };
    let result = (is_special | has_nan_scale).select(nan, is_infinite.select(to.overflow, finite));
    result | is_negative.select(result.equals(0).select(to.zero_sign, to.sign), 0)
}
