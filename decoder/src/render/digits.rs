//! Appends signs and digits, eight at a time.

use std::hint::select_unpredictable;

use super::decimal::POWERS_OF_TEN;
use super::out::Out;

const EIGHT: u64 = 100_000_000;
const ASCII_ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

static FOUR_DIGITS: [[u8; 4]; 10_000] = {
    let mut table = [[b'0'; 4]; 10_000];
    let mut index = 0;
    while index < 4 * table.len() {
        let number = index / 4;
        let place = index % 4;
        table[number][place] += (number as u64 / POWERS_OF_TEN[3 - place] % 10) as u8;
        index += 1;
    }
    table
};

/// Appends `-` or else `positive`, with no branch on the value.
#[inline(always)]
pub(super) fn sign(out: &mut impl Out, negative: bool, positive: Option<u8>) {
    let sign = select_unpredictable(negative, b'-', positive.unwrap_or(b'-'));
    out.put_start(&[sign], usize::from(negative | positive.is_some()));
}

/// Inserts `count` copies of `byte` at `at`.
pub(super) fn insert(out: &mut Vec<u8>, at: usize, byte: u8, count: usize) {
    let end = out.len();
    out.repeat_byte(byte, count);
    out.copy_within(at..end, at + count);
    out[at..at + count].fill(byte);
}

#[inline(always)]
pub(super) fn decimal_length(value: u64) -> usize {
    // 1233 / 4096 is just under log10(2), so this is the length or one less.
    let least = (((value | 1).ilog2() as usize + 1) * 1233) >> 12;
    least + usize::from(value | 1 >= POWERS_OF_TEN[least])
}

/// The eight digits of `value`, the first in the lowest byte.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let four = |number: u32| u64::from(u32::from_le_bytes(FOUR_DIGITS[number as usize]));
    four(value as u32 / 10_000) | four(value as u32 % 10_000) << 32
}

#[inline(always)]
fn put_last(out: &mut impl Out, digits: u64, count: usize) {
    out.put_start(&(digits >> (64 - 8 * count)).to_le_bytes(), count);
}

/// Appends `value` as exactly `count` decimal digits. It must fit, and `count` must be 1 to 24.
#[inline(always)]
pub(super) fn decimal(out: &mut impl Out, value: u64, count: usize) {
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

/// Appends `value` in decimal, with no leading zeros.
#[inline(always)]
pub(super) fn shortest(out: &mut impl Out, value: u64) {
    if value >= EIGHT {
        return decimal(out, value, decimal_length(value));
    }
    let digits = eight_digits(value);
    put_without_zeros(out, digits, leading_zeros(digits));
}

/// The same, for a value that has at most ten digits.
#[inline(always)]
pub(super) fn shortest_of_32_bits(out: &mut impl Out, value: u32) {
    if u64::from(value) < EIGHT {
        return shortest(out, value.into());
    }
    let high = value / EIGHT as u32;
    let digits = u32::from_le_bytes(FOUR_DIGITS[high as usize]);
    let count = 1 + usize::from(high >= 10);
    out.put_start(&(digits >> (32 - 8 * count)).to_le_bytes(), count);
    out.put_start(&eight_digits((value % EIGHT as u32).into()).to_le_bytes(), 8);
}

/// Appends a number after the spaces that fill `width`, which is at most 8. Appends nothing if it has over 7 digits.
#[inline(always)]
pub(super) fn right_aligned(
    out: &mut impl Out,
    (negative, value): (bool, u64),
    width: usize,
) -> Option<()> {
    const ZEROS_TO_SPACES: u64 = ASCII_ZEROS ^ u64::from_le_bytes([b' '; 8]);
    const SPACE_TO_MINUS: u64 = (b' ' ^ b'-') as u64;

    (value < EIGHT / 10).then_some(())?;
    let digits = eight_digits(value);
    let zeros = leading_zeros(digits);
    let spaced = digits ^ (ZEROS_TO_SPACES >> (64 - 8 * zeros));
    let signed = spaced ^ ((u64::from(negative) * SPACE_TO_MINUS) << (8 * zeros - 8));
    put_last(out, signed, width.max(8 - zeros + usize::from(negative)));
    Some(())
}

/// How many of eight digits are leading zeros. The last one never is.
#[inline(always)]
fn leading_zeros(digits: u64) -> usize {
    ((digits ^ ASCII_ZEROS) | 1 << 56).trailing_zeros() as usize / 8
}

#[inline(always)]
fn put_without_zeros(out: &mut impl Out, digits: u64, zeros: usize) {
    out.put_start(&(digits >> (8 * zeros)).to_le_bytes(), 8 - zeros);
}

/// Appends the low `count` hexadecimal digits of `value`; 1 to 16.
#[inline(always)]
pub(super) fn hexadecimal(out: &mut impl Out, value: u64, count: usize, upper: bool) {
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
