//! `%d`, `%u`, `%x`, `%o` and `%b`.

use super::digits::{self, decimal, decimal_length, hexadecimal};
use super::out::Out;
use crate::format::plan::FieldShape;

#[inline(always)]
pub(super) fn write(out: &mut impl Out, shape: &FieldShape, (negative, value): (bool, u64)) {
    let &FieldShape { letter, flags, width, precision, .. } = shape;
    if width == 0 && precision.is_none() && matches!(letter, b'd' | b'i' | b'u') {
        digits::sign(out, negative, flags.sign);
        return digits::shortest(out, value);
    }
    let bits = (value | 1).ilog2() as usize + 1;
    let length = match letter {
        _ if value == 0 && precision == Some(0) => 0,
        b'x' | b'X' => bits.div_ceil(4),
        b'o' => bits.div_ceil(3),
        b'b' | b'B' => bits,
        _ => decimal_length(value),
    };
    let prefixed = flags.alternate && value != 0 && matches!(letter | 0x20, b'x' | b'b');
    let mut zeros = precision.unwrap_or(0).saturating_sub(length);
    if flags.alternate && letter == b'o' && (value != 0 || length == 0) {
        zeros = zeros.max(1);
    }
    let lead = usize::from(negative | flags.sign.is_some()) + 2 * usize::from(prefixed);
    let padding = width.saturating_sub(lead + zeros + length);
    if !flags.left {
        if flags.zero && precision.is_none() {
            zeros += padding;
        } else {
            out.repeat_byte(b' ', padding);
        }
    }
    digits::sign(out, negative, flags.sign);
    if prefixed {
        out.put_start(&[b'0', letter], 2);
    }
    // The digit writers give a few leading zeros for free, which spares a branch that follows the value.
    let length = if zeros + length <= 16 {
        zeros + length
    } else {
        out.repeat_byte(b'0', zeros);
        length
    };
    match letter {
        _ if length == 0 => {}
        b'x' | b'X' => hexadecimal(out, value, length, letter == b'X'),
        b'o' | b'b' | b'B' => {
            let bits = if letter == b'o' { 3 } else { 1 };
            for digit in (0..length).rev() {
                out.put_byte(b'0' + (value >> (bits * digit) & ((1 << bits) - 1)) as u8);
            }
        }
        _ => decimal(out, value, length),
    }
    if flags.left {
        out.repeat_byte(b' ', padding);
    }
}
