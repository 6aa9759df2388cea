//! `%d`, `%u`, `%x`, `%o` and `%b`.

use super::digits::{decimal, decimal_length, hexadecimal, repeat};
use crate::fields::Field;
use crate::format::Flags;

#[inline(always)]
pub(super) fn write(
    out: &mut Vec<u8>,
    field: &Field<'_>,
    flags: Flags,
    letter: u8,
    sign: Option<u8>,
    value: u64,
) {
    if field.width == 0 && field.precision.is_none() && matches!(letter, b'd' | b'i' | b'u') {
        if let Some(sign) = sign {
            out.push(sign);
        }
        decimal(out, value, decimal_length(value));
    } else {
        write_any(out, field, flags, letter, sign, value);
    }
}

fn write_any(
    out: &mut Vec<u8>,
    field: &Field<'_>,
    flags: Flags,
    letter: u8,
    sign: Option<u8>,
    value: u64,
) {
    let bits = (value | 1).ilog2() as usize + 1;
    let length = match letter {
        _ if value == 0 && field.precision == Some(0) => 0,
        b'x' | b'X' => bits.div_ceil(4),
        b'o' => bits.div_ceil(3),
        b'b' | b'B' => bits,
        _ => decimal_length(value),
    };
    let prefixed = flags.alternate && value != 0 && matches!(letter | 0x20, b'x' | b'b');
    let mut zeros = field.precision.unwrap_or(0).saturating_sub(length);
    if flags.alternate && letter == b'o' && (value != 0 || length == 0) {
        zeros = zeros.max(1);
    }
    let mut padding = field
        .width
        .saturating_sub(usize::from(sign.is_some()) + 2 * usize::from(prefixed) + zeros + length);
    if !field.left {
        if flags.zero && field.precision.is_none() {
            zeros += padding;
        } else {
            repeat(out, b' ', padding);
        }
        padding = 0;
    }
    if let Some(sign) = sign {
        out.push(sign);
    }
    if prefixed {
        out.extend_from_slice(&[b'0', letter]);
    }
    // The digit writers give a few leading zeros for free, which spares a branch that follows the value.
    let length = if zeros + length <= 16 {
        length + std::mem::take(&mut zeros)
    } else {
        length
    };
    repeat(out, b'0', zeros);
    match letter {
        _ if length == 0 => {}
        b'x' | b'X' => hexadecimal(out, value, length, letter == b'X'),
        b'o' => out.extend(
            (0..length)
                .rev()
                .map(|digit| b'0' + (value >> (3 * digit) & 7) as u8),
        ),
        b'b' | b'B' => out.extend(
            (0..length)
                .rev()
                .map(|digit| b'0' + (value >> digit & 1) as u8),
        ),
        _ => decimal(out, value, length),
    }
    repeat(out, b' ', padding);
}
