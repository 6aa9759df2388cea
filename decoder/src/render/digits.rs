//! Appends signs and digits, four or eight at a time.

use std::hint::select_unpredictable;

use super::decimal::POWERS_OF_TEN;
use super::out::Out;

const FOUR: u32 = 10_000;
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

/// The same without their leading zeros, and how many are left.
static FEWEST_DIGITS: [([u8; 4], u8); 10_000] = {
    let mut table = [([b'0'; 4], 1); 10_000];
    let mut number = 1;
    while number < table.len() {
        let count = number.ilog10() + 1;
        let digits = u32::from_le_bytes(FOUR_DIGITS[number]) >> (32 - 8 * count);
        table[number] = (digits.to_le_bytes(), count as u8);
        number += 1;
    }
    table
};

/// The two digits of each byte, in lower and in upper case.
static HEXADECIMAL_PAIRS: [[[u8; 2]; 256]; 2] = {
    let mut table = [[[0; 2]; 256]; 2];
    let mut byte = 0;
    while byte < 256 {
        let lower = b"0123456789abcdef";
        let upper = b"0123456789ABCDEF";
        table[0][byte] = [lower[byte / 16], lower[byte % 16]];
        table[1][byte] = [upper[byte / 16], upper[byte % 16]];
        byte += 1;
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
    four(value as u32 / FOUR) | four(value as u32 % FOUR) << 32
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

/// Appends a point and `value` as exactly `places` digits, if that is not 0.
#[inline(always)]
pub(super) fn fraction(out: &mut impl Out, value: u64, places: usize) {
    const ZERO_TO_POINT: u8 = b'0' ^ b'.';
    match places {
        0 => {}
        1..4 => {
            let digits = u32::from_le_bytes(FOUR_DIGITS[value as usize]) >> (24 - 8 * places);
            out.put_start(&(digits ^ u32::from(ZERO_TO_POINT)).to_le_bytes(), 1 + places);
        }
        4..8 => {
            let digits = eight_digits(value) >> (56 - 8 * places);
            out.put_start(&(digits ^ u64::from(ZERO_TO_POINT)).to_le_bytes(), 1 + places);
        }
        _ => {
            out.put_byte(b'.');
            decimal(out, value, places);
        }
    }
}

/// Appends `value` in decimal, with no leading zeros.
#[inline(always)]
pub(super) fn shortest(out: &mut impl Out, value: u64) {
    if value < EIGHT {
        return shortest_of_32_bits(out, value as u32);
    }
    let high = value / EIGHT;
    if high < EIGHT {
        shortest_of_32_bits(out, high as u32);
    } else {
        put_fewest(out, (high / EIGHT) as u32);
        put_last(out, eight_digits(high % EIGHT), 8);
    }
    put_last(out, eight_digits(value % EIGHT), 8);
}

/// The same, for a value that has at most ten digits.
#[inline(always)]
pub(super) fn shortest_of_32_bits(out: &mut impl Out, value: u32) {
    if value < FOUR {
        return put_fewest(out, value);
    }
    let high = value / FOUR;
    if value < FOUR * FOUR {
        put_fewest(out, high);
    } else {
        put_fewest(out, high / FOUR);
        out.put_start(&FOUR_DIGITS[(high % FOUR) as usize], 4);
    }
    out.put_start(&FOUR_DIGITS[(value % FOUR) as usize], 4);
}

/// Appends a value of at most four digits.
#[inline(always)]
fn put_fewest(out: &mut impl Out, value: u32) {
    let (digits, count) = &FEWEST_DIGITS[value as usize];
    out.put_start(digits, (*count).into());
}

/// A field of 1 to 8 characters, in which decimal numbers stand at the right.
#[derive(Clone, Copy)]
pub(super) struct NarrowColumn {
    width: usize,
    pads_with_zeros: bool,
    /// The least magnitudes that do not fit without a minus, and with one.
    limits: [u64; 2],
}

impl NarrowColumn {
    /// For each count of leading zeros: what turns them into spaces, or into spaces and a minus.
    const TO_SPACES: [[u64; 2]; 8] = {
        let mut table = [[0; 2]; 8];
        let mut zeros = 1;
        while zeros < 8 {
            let before = table[zeros - 1][0];
            table[zeros][0] = before | ((b'0' ^ b' ') as u64) << (8 * zeros - 8);
            table[zeros][1] = before | ((b'0' ^ b'-') as u64) << (8 * zeros - 8);
            zeros += 1;
        }
        table
    };

    #[inline(always)]
    pub fn new(width: usize, pads_with_zeros: bool) -> Self {
        Self { width, pads_with_zeros, limits: [POWERS_OF_TEN[width], POWERS_OF_TEN[width - 1]] }
    }

    #[inline(always)]
    pub fn write(&self, out: &mut impl Out, (negative, value): (bool, u64)) {
        if value >= self.limits[usize::from(negative)] || value >= EIGHT {
            sign(out, negative, None);
            return shortest(out, value);
        }
        let digits = eight_digits(value);
        let unused = 64 - 8 * self.width;
        let text = if self.pads_with_zeros {
            digits >> unused ^ (u64::from(negative) * u64::from(b'0' ^ b'-'))
        } else {
            (digits ^ Self::TO_SPACES[leading_zeros(digits) % 8][usize::from(negative)]) >> unused
        };
        out.put_start(&text.to_le_bytes(), self.width);
    }
}

/// The significant digits of a float, with zeros after them up to 17.
pub(super) struct Significand {
    pub first: u8,
    /// The second is in the lowest byte.
    others: u128,
}

impl Significand {
    /// `value` has `count` digits, or is 0.
    #[inline(always)]
    pub fn new(value: u64, count: usize) -> Self {
        let (nine, last_eight) = if count <= 9 {
            (value * POWERS_OF_TEN[9 - count], ASCII_ZEROS)
        } else {
            let all = value * POWERS_OF_TEN[17 - count];
            (all / EIGHT, eight_digits(all % EIGHT))
        };
        let first = nine as u32 / EIGHT as u32;
        let next_eight = eight_digits((nine as u32 % EIGHT as u32).into());
        Self {
            first: b'0' + first as u8,
            others: u128::from(next_eight) | u128::from(last_eight) << 64,
        }
    }

    #[inline(always)]
    pub fn count_without_last_zeros(&self) -> usize {
        17 - (self.others ^ u128::from_le_bytes([b'0'; 16])).leading_zeros() as usize / 8
    }

    /// The digits after the first `count`, which is 1 or more. None follows the 17th, so any bytes do there.
    #[inline(always)]
    pub fn after(&self, count: usize) -> [u8; 16] {
        self.others.wrapping_shr(8 * (count as u32 - 1)).to_le_bytes()
    }
}

/// The `e+05` of a double's power of ten, and its length.
#[inline(always)]
pub(super) fn exponent(power: i32, upper: bool) -> ([u8; 8], usize) {
    let magnitude = power.unsigned_abs() as usize;
    let count = 2 + usize::from(magnitude >= 100);
    let digits = u32::from_le_bytes(FOUR_DIGITS[magnitude]) >> (32 - 8 * count);
    let letter = if upper { b'E' } else { b'e' };
    let sign = select_unpredictable(power < 0, b'-', b'+');
    let text = u64::from(letter) | u64::from(sign) << 8 | u64::from(digits) << 16;
    (text.to_le_bytes(), 2 + count)
}

/// How many of eight digits are leading zeros. The last one never is.
#[inline(always)]
fn leading_zeros(digits: u64) -> usize {
    (digits ^ ASCII_ZEROS >> 8).trailing_zeros() as usize / 8
}

/// Appends the low `count` hexadecimal digits of `value`; 1 to 16.
#[inline(always)]
pub(super) fn hexadecimal(out: &mut impl Out, value: u64, count: usize, upper: bool) {
    let pairs = &HEXADECIMAL_PAIRS[usize::from(upper)];
    let eight = |half: u64| {
        let pair =
            |shift: u32| u64::from(u16::from_le_bytes(pairs[usize::from((half >> shift) as u8)]));
        pair(24) | pair(16) << 16 | pair(8) << 32 | pair(0) << 48
    };
    if count > 8 {
        put_last(out, eight(value >> 32), count - 8);
    }
    put_last(out, eight(value), count.min(8));
}
