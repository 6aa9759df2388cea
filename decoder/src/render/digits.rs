//! Appends short runs of bytes with fixed-size moves, which cost a fraction of a call to memcpy.

const ASCII_ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Appends the first `length` of `bytes`.
#[inline(always)]
pub(super) fn put_start<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

#[inline(always)]
pub(super) fn repeat(out: &mut Vec<u8>, byte: u8, count: usize) {
    match count {
        0 => {}
        1..=16 => put_start(out, &[byte; 16], count),
        _ => out.resize(out.len() + count, byte),
    }
}

/// Inserts `count` copies of `byte` at `at`.
pub(super) fn insert(out: &mut Vec<u8>, at: usize, byte: u8, count: usize) {
    let end = out.len();
    repeat(out, byte, count);
    out.copy_within(at..end, at + count);
    out[at..at + count].fill(byte);
}

#[inline(always)]
pub(super) fn decimal_length(value: u64) -> usize {
    match u32::try_from(value) {
        Ok(small) => (small | 1).ilog10() as usize + 1,
        Err(_) => value.ilog10() as usize + 1,
    }
}

/// The eight digits of `value`, the first in the lowest byte: halves, quarters and eighths are split side by side.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let halves = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (halves * 10_486 >> 20) & 0x0000_007f_0000_007f;
    let quarters = hundreds | (halves - hundreds * 100) << 16;
    let tens = (quarters * 103 >> 10) & 0x000f_000f_000f_000f;
    (tens | (quarters - tens * 10) << 8) + ASCII_ZEROS
}

#[inline(always)]
fn put_last(out: &mut Vec<u8>, digits: u64, count: usize) {
    put_start(out, &(digits >> (64 - 8 * count)).to_le_bytes(), count);
}

/// Appends `value` as exactly `count` decimal digits. It must fit, and `count` must be 1 to 24.
#[inline(always)]
pub(super) fn decimal(out: &mut Vec<u8>, value: u64, count: usize) {
    const EIGHT: u64 = 100_000_000;
    if count <= 8 {
        return put_last(out, eight_digits(value), count);
    }
    let high = value / EIGHT;
    if count <= 16 {
        put_last(out, eight_digits(high), count - 8);
    } else {
        put_last(out, eight_digits(high / EIGHT), count - 16);
        put_last(out, eight_digits(high % EIGHT), 8);
    }
    put_last(out, eight_digits(value % EIGHT), 8);
}

/// Appends the low `count` hexadecimal digits of `value`; 1 to 16.
#[inline]
pub(super) fn hexadecimal(out: &mut Vec<u8>, value: u64, count: usize, upper: bool) {
    let eight = |half: u64| {
        let spread = (half | half << 16) & 0x0000_ffff_0000_ffff;
        let spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
        let nibbles = ((spread | spread << 4) & 0x0f0f_0f0f_0f0f_0f0f).swap_bytes();
        let letters = (nibbles + 0x0606_0606_0606_0606) >> 4 & 0x0101_0101_0101_0101;
        nibbles + ASCII_ZEROS + letters * u64::from(if upper { b'A' } else { b'a' } - b'9' - 1)
    };
    if count > 8 {
        put_last(out, eight(value >> 32), count - 8);
    }
    put_last(out, eight(value & 0xffff_ffff), count.min(8));
}
