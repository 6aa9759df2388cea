//! The formulas of vector integer operations. Each must give the bits that `alu` gives.

use super::graph::{Kind, Value};
use super::operands::{Inputs, Outputs};
use super::words::{TRUTH, Test, repeated, split};
use crate::registers::LANE_NUMBERS;
use crate::simd::Line;
use crate::x86::opcodes as op;

type Pair<'g> = [Value<'g>; 2];

pub(super) fn formula<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let word = of_words(inputs).map(Outputs::from);
    word.or_else(|| of_pairs(inputs)).or_else(|| of_any_type(inputs))
}

fn of_words<'g>(inputs: &Inputs<'g>) -> Option<Value<'g>> {
    let [a, b, c] = inputs.low_words();
    let [x, y, z] = TRUTH;
    let zero = a.graph.word(0);
    let product = |bits: u32, signed: bool| a.extended(bits, signed) * b.extended(bits, signed);
    Some(match inputs.name {
        "v_xnor_b32" => !(a ^ b),
        "v_or3_b32" => a.logic(b, c, x | y | z),
        "v_xor3_b32" => a.logic(b, c, x ^ y ^ z),
        "v_and_or_b32" => a.logic(b, c, x & y | z),
        "v_bfi_b32" => a.logic(b, c, x & y | !x & z),
        "clear_flip_b32" => a.without(b) ^ c,
        "v_lshl_or_b32" => a << (b & 31) | c,
        "v_lshl_add_u32" => (a << (b & 31)) + c,
        "v_add_lshl_u32" => (a + b) << (c & 31),
        "v_add3_u32" => a + b + c,
        "v_xad_u32" => (a ^ b) + c,
        "v_bfe_u32" => a >> (b & 31) & low_bits(c),
        "v_bfe_i32" => {
            let spare = zero + 32 - (c & 31);
            (a.sar(b & 31) << spare).sar(spare)
        }
        "v_bfm_b32" => low_bits(a) << (b & 31),
        "v_alignbit_b32" => right([b, a], c & 31)[0],
        "v_alignbyte_b32" => right([b, a], (c & 3) << 3)[0],
        "v_perm_b32" => permute_bytes(a, b, c),
        "v_bfrev_b32" => reverse_bits(a),
        "v_bcnt_u32_b32" => count_ones(a) + b,
        "v_ffbh_u32" => leading_zeros(a),
        "v_ffbh_i32" => leading_zeros(a ^ a.sar(31)),
        "v_ffbl_b32" => {
            ((exponent_field(a & (zero - a)) & 255) - 127).with(op::MAX_SIGNED, u32::MAX)
        }
        "v_cvt_i32_i16" => a.extended(16, true),
        "v_cvt_u32_u16" => a.extended(16, false),

        "v_add_u32:clamp" => a.with(op::MIN, !b) + b,
        "v_sub_u32:clamp" => a.with(op::MAX, b) - b,
        "v_mul_hi_u32" => split(wide_product(a, b, false))[1],
        "v_mul_hi_i32" => split(wide_product(a, b, true))[1],
        "v_mul_hi_u32_u24" => split(wide_product(a & 0xff_ffff, b & 0xff_ffff, false))[1],
        "v_mul_hi_i32_i24" => {
            split(wide_product(a.extended(24, true), b.extended(24, true), true))[1]
        }
        "v_mul_u32_u24" => product(24, false),
        "v_mul_i32_i24" => product(24, true),
        "v_mad_u32_u24" => product(24, false) + c,
        "v_mad_i32_i24" => product(24, true) + c,
        "v_mad_u32_u16" => product(16, false) + c,
        "v_mad_i32_i16" => product(16, true) + c,
        "v_sad_u32" => a.with(op::MAX, b) - a.with(op::MIN, b) + c,
        "v_dot2_i32_i16" => a.with(op::DOT_HALVES, b) + c,
        "v_dot2_u32_u16" => product(16, false) + (a >> 16) * (b >> 16) + c,
        "v_dot4_u32_u8" => dot([a, b], 8, [false, false]) + c,
        "v_dot4_i32_i8" => dot([a, b], 8, [true, true]) + c,
        "dot4_mixed" => dot([a, b], 8, [true, false]) + c,
        "v_dot8_u32_u4" => dot([a, b], 4, [false, false]) + c,
        "v_dot8_i32_i4" => dot([a, b], 4, [true, true]) + c,
        _ => return None,
    })
}

/// Those with 64 bits or a carry.
fn of_pairs<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let [a, b, c] = inputs.low_words();
    let [first, second, third] = inputs.words;
    let never = Test::constant(a.graph, false);
    let with_flag = |words: Pair<'g>, flag: Test<'g>| Outputs { words, flag: Some(flag) };
    let add = |carry: Test<'g>| {
        let sum = a + b - carry.ones();
        with_flag([sum; 2], a.above(sum) | carry & a.equals(sum))
    };
    let subtract = |a: Value<'g>, b: Value<'g>, borrow: Test<'g>| {
        with_flag([a - b + borrow.ones(); 2], b.above(a) | borrow & a.equals(b))
    };
    let multiply_add = |signed: bool| {
        let products = wide_product(a, b, signed);
        // The low word is often all that is used.
        let low = a * b + c;
        let high = split(products)[1];
        (high, [low, high + third[1] - c.above(low).ones()])
    };
    Some(match inputs.name {
        "v_mov_b64" => first.into(),
        "clear_flip_b64" => {
            [0, 1].map(|word| first[word].without(second[word]) ^ third[word]).into()
        }
        "v_add_co_u32" => with_flag([a + b; 2], a.above(a + b)),
        "v_addc_co_u32" => add(inputs.flag),
        "v_sub_co_u32" => subtract(a, b, never),
        "v_subrev_co_u32" => subtract(b, a, never),
        "v_subb_co_u32" => subtract(a, b, inputs.flag),
        "v_subbrev_co_u32" => subtract(b, a, inputs.flag),
        "v_lshlrev_b64" => left(second, a & 63).into(),
        "v_lshrrev_b64" => right(second, a & 63).into(),
        "v_ashrrev_i64" => {
            let count = a & 63;
            let low = count.greater(31).select(second[1].sar(count - 32), right(second, count)[0]);
            [low, second[1].sar(count)].into()
        }
        "v_lshl_add_u64" => {
            let [low, high] = left(first, b & 7);
            [low + c, high + third[1] - c.above(low + c).ones()].into()
        }
        "v_mad_u64_u32" => {
            let (_, sum) = multiply_add(false);
            // A product's high word is never all ones, so the carry into it is not lost.
            with_flag(sum, third[1].above(sum[1]))
        }
        "v_mad_i64_i32" => {
            let (product, sum) = multiply_add(true);
            // The sign of the exact sum is that of both terms, or else that of the result.
            let [x, y, z] = TRUTH;
            let sign = product.logic(third[1], sum[1], x & y | (x | y) & z);
            with_flag(sum, sign.sar(31).is_set())
        }
        _ => return None,
    })
}

/// Those that are named for a type such as `u16`, and work alike for each.
fn of_any_type<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let (verb, kind) = inputs.name.strip_prefix("v_")?.rsplit_once('_')?;
    let bits: u32 = kind.strip_prefix(['b', 'u', 'i'])?.parse().ok()?;
    let signed = kind.starts_with('i');
    let [a, b, c] = inputs.low_words();
    let [x, y, z] = [a, b, c].map(|word| word.extended(bits.min(32), signed));
    if let Some(relation) = verb.strip_prefix("cmp_") {
        let [first, second, _] = inputs.words;
        let exceeds = |ordered: bool| match (bits, ordered, signed) {
            (64, true, _) => exceeds(first, second, signed),
            (64, false, _) => exceeds(second, first, signed),
            (_, true, true) => x.greater(y),
            (_, false, true) => y.greater(x),
            (_, true, false) => x.above(y),
            (_, false, false) => y.above(x),
        };
        let equal =
            if bits == 64 { ((a ^ b) | (first[1] ^ second[1])).equals(0) } else { x.equals(y) };
        let test = match relation {
            "gt" => exceeds(true),
            "le" => !exceeds(true),
            "lt" => exceeds(false),
            "ge" => !exceeds(false),
            "eq" => equal,
            "ne" => !equal,
            _ => return None,
        };
        return Some(test.into());
    }
    let [min, max] = if signed { [op::MIN_SIGNED, op::MAX_SIGNED] } else { [op::MIN, op::MAX] };
    let result = match verb {
        _ if bits != 16 && bits != 32 => return None,
        "mov" => a,
        "cndmask" => inputs.flag.select(b, a),
        "not" => !a,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "lshlrev" => b << (a & (bits - 1)),
        "lshrrev" => y >> (a & (bits - 1)),
        "ashrrev" => y.sar(a & (bits - 1)),
        "add" => a + b,
        "sub" => a - b,
        "subrev" => b - a,
        "mul_lo" => a * b,
        "mad" => a * b + c,
        "min" => x.with(min, y),
        "max" => x.with(max, y),
        "min3" => x.with(min, y).with(min, z),
        "max3" => x.with(max, y).with(max, z),
        "minmax" => x.with(min, y).with(max, z),
        "maxmin" => x.with(max, y).with(min, z),
        "med3" => x.with(min, y).with(max, x.with(max, y).with(min, z)),
        _ => return None,
    };
    Some(result.extended(bits, false).into())
}

fn low_bits(count: Value<'_>) -> Value<'_> {
    (count.graph.word(1) << (count & 31)) - 1
}

fn exceeds<'g>([low, high]: Pair<'g>, [other_low, other_high]: Pair<'g>, signed: bool) -> Test<'g> {
    let by_high = if signed { high.greater(other_high) } else { high.above(other_high) };
    by_high | high.equals(other_high) & low.above(other_low)
}

/// A negative count is a large one, which moves every bit out.
fn left<'g>([low, high]: Pair<'g>, count: Value<'g>) -> Pair<'g> {
    [low << count, high << count | low >> (count.graph.word(32) - count) | low << (count - 32)]
}

fn right<'g>([low, high]: Pair<'g>, count: Value<'g>) -> Pair<'g> {
    [low >> count | high << (count.graph.word(32) - count) | high >> (count - 32), high >> count]
}

/// As [`Value::joined`] gives quadwords.
fn wide_product<'g>(a: Value<'g>, b: Value<'g>, signed: bool) -> Pair<'g> {
    let opcode = if signed { op::MULTIPLY_WIDE_SIGNED } else { op::MULTIPLY_WIDE };
    let [a, b] = [a.joined(a), b.joined(b)];
    [0, 1].map(|part| a[part].binary(opcode, b[part]))
}

/// Multiplies the elements as halves of words, two at a time.
fn dot<'g>(factors: Pair<'g>, bits: u32, signed: [bool; 2]) -> Value<'g> {
    let zero = factors[0].graph.word(0);
    (0..16 / bits).fold(zero, |sum, index| {
        let [a, b] = [0, 1].map(|input| match signed[input] {
            true => (factors[input] << (16 - bits - index * bits))
                .unary(op::HALVES_RIGHT_SIGNED_BY.with(16 - bits as u8)),
            false => factors[input] >> (index * bits) & (((1 << bits) - 1) * 0x1_0001),
        });
        sum + a.with(op::DOT_HALVES, b)
    })
}

/// Of the nearest f32, with the sign above it.
fn exponent_field(a: Value<'_>) -> Value<'_> {
    a.unary(op::SINGLE_OF_INTEGER) >> 23
}

fn leading_zeros(a: Value<'_>) -> Value<'_> {
    // With the eighth bit after the first cleared, no rounding reaches the next power of two.
    let count = a.graph.word(127 + 31) - exponent_field(a.without(a >> 8));
    count.with(op::MAX_SIGNED, 0) | a.equals(0).ones()
}

/// Looks up the low and the high four bits of each byte.
fn by_nibbles<'g>(a: Value<'g>, table: &'static Line) -> Pair<'g> {
    [a, a >> 4].map(|nibbles| a.table(table).with(op::SHUFFLE_BYTES, nibbles & 0x0f0f_0f0f))
}

fn count_ones(a: Value<'_>) -> Value<'_> {
    const COUNTS: &Line = &repeated([0x0201_0100, 0x0302_0201, 0x0302_0201, 0x0403_0302]);
    let [low, high] = by_nibbles(a, COUNTS);
    (low + high).with(op::DOT_BYTES, 0x0101_0101).with(op::DOT_HALVES, 0x0001_0001)
}

/// The bits of a mask, for the 32 lanes from `first_lane` on, that are below each lane.
pub(super) fn count_below(mask: Value<'_>, first_lane: u32) -> Value<'_> {
    let lane = mask.graph.add(Kind::Row(LANE_NUMBERS), &[]);
    count_ones(
        mask.without(mask.graph.word(u32::MAX) << (lane - first_lane).with(op::MAX_SIGNED, 0)),
    )
}

fn reverse_bits(a: Value<'_>) -> Value<'_> {
    const NIBBLES: &Line = &repeated([0x0c04_0800, 0x0e06_0a02, 0x0d05_0901, 0x0f07_0b03]);
    const BYTES: &Line = &repeated([0x0001_0203, 0x0405_0607, 0x0809_0a0b, 0x0c0d_0e0f]);
    let [low, high] = by_nibbles(a, NIBBLES);
    (low << 4 | high).with(op::SHUFFLE_BYTES, a.table(BYTES))
}

fn permute_bytes<'g>(high: Value<'g>, low: Value<'g>, selectors: Value<'g>) -> Value<'g> {
    const OWN_WORD: &Line = &repeated([0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c]);
    const BYTES: u32 = 0x0101_0101;
    // The host gives zero for a selector whose top bit is set.
    let marked_from =
        |least: u32, bytes: Value<'g>| bytes.with(op::ADD_BYTES_SATURATING, (128 - least) * BYTES);
    let pick = |from: Value<'g>, first: u32| {
        let places =
            marked_from(4, selectors ^ (first * BYTES)) & (0x83 * BYTES) | from.table(OWN_WORD);
        from.with(op::SHUFFLE_BYTES, places)
    };
    let ones = high.graph.word(u32::MAX);
    let bytes =
        pick(low, 0) | pick(high, 4) | !ones.with(op::SHUFFLE_BYTES, marked_from(13, selectors));
    if selectors.constant().is_some_and(|each| each.to_le_bytes().iter().all(|byte| byte & !3 != 8))
    {
        return bytes;
    }
    // From 8 to 11 it is the sign of a half.
    let tops = [(low, 0x8080_0301), (high, 0x0301_8080)]
        .map(|(from, places)| from.with(op::SHUFFLE_BYTES, from.table(OWN_WORD) | places));
    let signs = (tops[0] | tops[1]) >> 7 & BYTES;
    bytes | pick((signs << 8) - signs, 8)
}
