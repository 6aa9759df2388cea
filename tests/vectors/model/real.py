"""Vector float operations, conversions and comparisons. Results are exact until they are encoded."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial, reduce

from .floats import (
    F16,
    F32,
    F64,
    FORMATS,
    NEAREST,
    TOWARD_ZERO,
    Format,
    Mode,
    Number,
    Signalling,
    add,
    exact,
    exponent_of,
    fma,
    is_infinite,
    is_nan,
    is_negative,
    mul,
    power,
)
from .integer import limit, pack, signed
from .operation import ALWAYS, BY_MODE, NEVER, define

NO_DENORMALS = {"flush_inputs": (ALWAYS,) * 3, "flush_result": ALWAYS}
ALL_DENORMALS = {"flush_inputs": (NEVER,) * 3, "flush_result": NEVER}


def whole(function: Callable[[Fraction], int], a: Number) -> Number:
    if isinstance(a, float):
        return a
    return Fraction(function(a)) or (-0.0 if a < 0 else 0.0)


def to_integer(a: Number, least: int, most: int, function: Callable[[Fraction], int] = math.trunc) -> int:
    if is_nan(a):
        return 0
    if is_infinite(a):
        return least if a < 0 else most
    return limit(function(Fraction(a)), least, most)


def floor_to_i32(addend: Fraction, a: Number) -> int:
    # Measured: a NaN saturates by its sign.
    number = math.copysign(math.inf, a) if is_nan(a) else a
    return to_integer(number, -(1 << 31), (1 << 31) - 1, lambda a: math.floor(a + addend))


def norm(least: int, most: int, *values: Number) -> int:
    return pack([to_integer(mul(a, Fraction(most)), least, most, round) for a in values], 16)


def with_byte(mode: Mode, a: Number, byte: int, others: int) -> int:
    # Measured: it rounds as the mode says.
    value = to_integer(a, 0, 255, [round, math.ceil, math.floor, math.trunc][mode.rounding(F32)])
    return others & ~(255 << 8 * (byte & 3)) | value << 8 * (byte & 3)


def rounded(form: Format, mode: Mode, a: Number, flush: bool = False) -> Number:
    code = mode.encode(form, a)
    return form.decode(form.flush(code) if flush else code)


def mad(form: Format, mode: Mode, a: Number, b: Number, c: Number) -> Number:
    return add(rounded(form, mode, mul(a, b), flush=True), c)


def mul_legacy(a: Number, b: Number) -> Number:
    return 0.0 if a == 0 or b == 0 else mul(a, b)


def mullit(a: Number, b: Number, c: Number) -> Number:
    lowest = -F32.decode(F32.largest)
    return lowest if b <= lowest or is_nan(b) or c <= 0 or is_nan(c) else mul_legacy(a, b)


def fract(form: Format, a: Number) -> Number:
    if isinstance(a, float):
        return 0.0 if a == 0 else math.nan
    # Measured: it stays below one, and a zero is positive in every mode.
    return min(a - math.floor(a), 1 - power(-form.mantissa - 1)) or 0.0


def frexp(a: Number) -> tuple[Number, int]:
    if isinstance(a, float):
        return a, 0
    return a * power(-exponent_of(a) - 1), exponent_of(a) + 1


def select(choose: Callable[..., Number], rule: str, mode: Mode, a: Number, b: Number) -> Number:
    is_signalling = isinstance(a, Signalling) or isinstance(b, Signalling)
    if (is_nan(a) or is_nan(b)) and rule == "imum" or is_signalling and rule == "" and mode.ieee:
        return math.nan
    if is_nan(a) or is_nan(b):
        return b if is_nan(a) else a
    return choose(a, b, key=ordered)


def ordered(a: Number) -> tuple[Number, bool]:
    return a, not is_negative(a)


def nested(inner: Callable[..., Number], outer: Callable[..., Number], rule: str) -> Callable[..., Number]:
    return lambda mode, a, b, c: select(outer, rule, mode, select(inner, rule, mode, a, b), c)


def median(rule: str, mode: Mode, *values: Number) -> Number:
    if any(map(is_nan, values)):
        return nested(min, min, rule)(mode, *values)
    # Measured: -0 is below +0 here too.
    return sorted(values, key=ordered)[1]


def rcp(a: Number) -> Number:
    return math.copysign(math.inf, a) if a == 0 else 1 / a


def sqrt(a: Number) -> Number:
    if a < 0:
        return math.nan
    return a if isinstance(a, float) else math.isqrt(math.floor(a * 4**1200)) * power(-1200)


def exp2(a: Number) -> Number:
    if isinstance(a, float):
        return exact(2.0**a)
    return exact(2.0 ** float(min(max(a, -200), 200)))


def log2(a: Number) -> Number:
    return -math.inf if a == 0 else math.nan if a < 0 else exact(math.log2(a))


def sine(quarters: int, a: Number) -> Number:
    if a == 0 and quarters == 0:
        return a
    if is_nan(a) or is_infinite(a):
        return math.nan
    turns = Fraction(a) + Fraction(quarters, 4)
    halves = round(2 * turns)
    return exact(math.sin(math.tau * float(turns - Fraction(halves, 2))) * (-1) ** (halves % 2) + 0.0)


def field(form: Format, a: Number) -> int:
    return form.field(form.encode(a))


def div_scale(form: Format, value: Number, below: Number, above: Number) -> tuple[Number, bool]:
    """Measured: the pseudocode does not give right quotients."""
    far, scale, small = (96, 64, 24) if form is F32 else (768, 128, 53)
    n, d = field(form, above), field(form, below)
    is_below = value == below
    if n - d >= far:
        by, flag = scale * is_below, True
    elif d == 0:
        by, flag = scale, False
    elif d >= 2 * form.bias - 1:
        by, flag = (-scale * is_below, True) if n - d <= -far else (-scale, False)
    elif n - d <= -far:
        by, flag = scale * (not is_below), True
    else:
        by, flag = scale * (n <= small), False
    return math.nan if above == 0 or below == 0 else mul(value, power(by)), flag


def div_fmas(form: Format, a: Number, b: Number, c: Number, flag: int) -> Number:
    """Measured: the addend decides which way it scales."""
    scale = (64 if form is F32 else 128) * (1 if field(form, c) > form.bias else -1)
    return mul(fma(a, b, c), power(scale)) if flag and fma(a, b, c) != 0 else fma(a, b, c)


def div_fixup(form: Format, quotient: Number, below: Number, above: Number) -> Number:
    sign = Fraction(-1 if is_negative(below) != is_negative(above) else 1)
    if is_nan(below) or is_nan(above) or below == above == 0 or is_infinite(below) and is_infinite(above):
        return math.nan
    if below == 0 or is_infinite(above):
        return mul(sign, math.inf)
    if above == 0 or is_infinite(below):
        return mul(sign, 0.0)
    if form is not F16 and field(form, above) - field(form, below) < -form.bias - form.mantissa:
        return sign * power(-3000)
    # Measured: a quotient that is not finite has overflowed.
    return sign * power(3000) if is_nan(quotient) or is_infinite(quotient) else mul(sign, abs(quotient))


def cube(part: int, x: Number, y: Number, z: Number) -> Number:
    # Measured: denormals compare as zeros, and a major axis of zero is added to +0.
    fx, fy, fz = (a if is_nan(a) else F32.decode(F32.flush(F32.encode(a))) for a in (x, y, z))
    if abs(fz) >= abs(fx) and abs(fz) >= abs(fy):
        face, s, t, major = (5, -x, -y, fz) if fz < 0 else (4, x, -y, fz)
    elif abs(fy) >= abs(fx):
        face, s, t, major = (3, x, -z, fy) if fy < 0 else (2, x, z, fy)
    else:
        face, s, t, major = (1, z, -y, fx) if fx < 0 else (0, -z, -y, fx)
    return [exact(face), s, t, fma(major, Fraction(2), 0.0)][part]


@cache
def two_over_pi() -> int:
    """Its first 1,201 bits, by Machin's formula."""

    def arctan_of_inverse(x: int) -> int:
        return sum((-1) ** k * ((1 << 1400) // ((2 * k + 1) * x ** (2 * k + 1))) for k in range(320))

    return (2 << 1400 + 1201) // (16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239))


def trig_preop(a: Number, piece: int) -> Number:
    shift = piece % 32 * 53 + max(field(F64, a) - 1077, 0)
    bits = two_over_pi() << shift + 53 >> 1201 & (1 << 53) - 1
    return exact(bits * power(-53 - shift + (128 if field(F64, a) >= 1968 else 0)))


def dot(a: list[Number], b: list[Number], c: Number) -> Number:
    """Convention: it is summed exactly, which hardware only comes close to."""
    return add(reduce(add, map(mul, a, b)), c)


def pack_halves(mode: Mode, *codes: int) -> int:
    # Measured: it flushes, and quiets where NaNs are quieted.
    quiets = mode.ieee or mode.is_gfx12
    return pack([code | F16.quiet * (quiets and is_nan(F16.decode(code))) for code in codes], 16)


def in_classes(form: Format, a: Number, classes: int) -> bool:
    if is_nan(a):
        return bool(classes >> (0 if isinstance(a, Signalling) else 1) & 1)
    size = 3 if is_infinite(a) else 2 if field(form, a) else 1 if a else 0
    return bool(classes >> (5 - size if is_negative(a) else 6 + size) & 1)


RELATIONS: dict[str, Callable[[Number, Number], bool]] = {
    "f": lambda a, b: False,
    "lt": operator.lt,
    "eq": operator.eq,
    "le": operator.le,
    "gt": operator.gt,
    "lg": lambda a, b: a < b or a > b,
    "ge": operator.ge,
    "o": lambda a, b: not (is_nan(a) or is_nan(b)),
}

for t in ("f16", "f32", "f64"):
    form = FORMATS[t]
    one, two, three = (" ".join([t] * count) for count in (2, 3, 4))
    define(f"add_{t}", two, add)
    define(f"sub_{t}", two, lambda a, b: add(a, -b))
    define(f"subrev_{t}", two, lambda a, b: add(b, -a))
    define(f"mul_{t}", two, mul)
    define(f"fma_{t} fmac_{t} fmaak_{t} fmamk_{t}" + " fma_legacy_f16" * (t == "f16"), three, fma)
    names = f"mad_{t} mac_{t} madak_{t} madmk_{t}" + " mad_legacy_f16" * (t == "f16")
    define(names, three, partial(mad, form), modal=True, **NO_DENORMALS)
    for name, function in (("floor", math.floor), ("ceil", math.ceil), ("trunc", math.trunc), ("rndne", round)):
        define(f"{name}_{t}", f"{t} {t}.cast", partial(whole, function))
    define(f"fract_{t}", one, partial(fract, form))
    integer = "i16" if t == "f16" else "i32"
    define(f"frexp_mant_{t}", one, lambda a: frexp(a)[0])
    define(f"frexp_exp_{integer}_{t}", f"{integer} {t}", lambda a: frexp(a)[1])
    define(f"ldexp_{t}", f"{one} {integer}.power", lambda a, by: mul(a, power(limit(by, -3000, 3000))))

    selection = {"modal": True, "flush_result": NEVER}
    for rule, suffix in (("", t), ("num", f"num_{t}"), ("imum", t)):
        low, high = ("minimum", "maximum") if rule == "imum" else ("min", "max")
        define(f"{low}_{suffix}", two, partial(select, min, rule), **selection)
        define(f"{high}_{suffix}", two, partial(select, max, rule), **selection)
        define(f"{low}3_{suffix}", three, nested(min, min, rule), **selection)
        define(f"{high}3_{suffix}", three, nested(max, max, rule), **selection)
        define(f"{low}{high}_{suffix}", three, nested(min, max, rule), **selection)
        define(f"{high}{low}_{suffix}", three, nested(max, min, rule), **selection)
        if rule != "imum":
            define(f"med3_{suffix}", three, partial(median, rule), **selection)

    approximate = {"approximate": True} | (NO_DENORMALS if t == "f32" else {})
    define(f"rcp_{t} rcp_iflag_{t}", one, rcp, **approximate)
    define(f"sqrt_{t}", one, sqrt, **approximate)
    define(f"rsq_{t}", one, lambda a: rcp(sqrt(a)), **approximate)
    define(f"exp_{t} exp_legacy_{t}", one, exp2, **approximate)
    define(f"log_{t} log_legacy_{t}", one, log2, **approximate)
    define(f"sin_{t}", one, partial(sine, 0), approximate=True)
    define(f"cos_{t}", one, partial(sine, 1), approximate=True)

    define(f"div_scale_{t}", three, partial(div_scale, form), gives_flag=True)
    define(f"div_fmas_{t}", three, partial(div_fmas, form), takes_flag=True, flush_inputs=(NEVER,) * 3)
    names = f"div_fixup_{t} div_fixup_legacy_{t}"
    define(names, three, partial(div_fixup, form), flush_inputs=(NEVER, BY_MODE, BY_MODE), flush_result=NEVER)

    for relation, test in RELATIONS.items():
        define(f"cmp_{relation}_{t} cmpx_{relation}_{t}", f"- {one}", test)
        opposites = {"f": ["t", "tru"], "o": ["u"]}.get(relation, [f"n{relation}"])
        names = " ".join(f"cmp_{name}_{t} cmpx_{name}_{t}" for name in opposites)
        define(names, f"- {one}", lambda a, b, test=test: not test(a, b))
    classes = "u16" if t == "f16" else "u32"
    define(f"cmp_class_{t} cmpx_class_{t}", f"- {t} {classes}", partial(in_classes, form), **ALL_DENORMALS)

    for s in "iu":
        bits = 16 if t == "f16" else 32
        least = -(1 << bits - 1) if s == "i" else 0
        cast = partial(to_integer, least=least, most=least + (1 << bits) - 1)
        define(f"cvt_{s}{bits}_{t}", f"{s}{bits} {t}.cast", cast)
        define(f"cvt_{t}_{s}{bits}", f"{t} {s}{bits}", exact)

TWO, THREE = "f32 f32 f32", "f32 f32 f32 f32"
define("mul_legacy_f32 mul_dx9_zero_f32", TWO, mul_legacy)
define(
    "mad_legacy_f32 mac_legacy_f32",
    THREE,
    lambda mode, a, b, c: add(rounded(F32, mode, mul_legacy(a, b), flush=True), c),
    modal=True,
    **NO_DENORMALS,
)
define(
    "fma_legacy_f32 fmac_legacy_f32 fma_dx9_zero_f32 fmac_dx9_zero_f32",
    THREE,
    lambda a, b, c: c if a == 0 or b == 0 else fma(a, b, c),
)
define("mullit_f32", THREE, mullit)
for index, part in enumerate(("id", "sc", "tc", "ma")):
    define(f"cube{part}_f32", THREE, partial(cube, index), **ALL_DENORMALS)
define("trig_preop_f64", "f64 f64 u32.bytes", trig_preop, rounding=TOWARD_ZERO)
define("pack_b32_f16", "b32 f16 f16", pack_halves, modal=True, raw=True)

for t in ("f16", "bf16"):
    names = f"dot2_f32_{t} dot2c_f32_{t} dot2acc_f32_{t}"
    define(names, f"f32 2{t}.tame 2{t}.tame f32.tame", dot, approximate=True)
    define(f"cvt_f32_{t}", f"f32 {t}", lambda a: a)
    define(f"cvt_pk_{t}_f32", f"2{t} f32.cast f32.cast", lambda *pair: pair, rounding=NEAREST)
define("dot2_f16_f16", "f16 2f16.tame 2f16.tame f16.tame", dot, rounding=NEAREST, **ALL_DENORMALS)
# Measured, in Triton's issue 11217: it truncates.
define("dot2_bf16_bf16", "bf16 2bf16.tame 2bf16.tame bf16.tame", dot, rounding=TOWARD_ZERO, **NO_DENORMALS)
for a in ("fp8", "bf8"):
    for b in ("fp8", "bf8"):
        define(f"dot4_f32_{a}_{b}", f"f32 4{a} 4{b} f32.tame", dot, rounding=NEAREST)

define("cvt_f16_f32", "f16 f32.cast", lambda a: a)
define("cvt_f64_f32", "f64 f32", lambda a: a)
# LLVM sets the rounding field of f64 for it.
define(
    "cvt_f32_f64",
    "f32 f64.cast",
    lambda mode, a: F32.decode(F32.encode(a, mode.rounding(F64))),
    modal=True,
)
define("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32", "2f16 f32.cast f32.cast", lambda *pair: pair, rounding=TOWARD_ZERO)
for byte in range(4):
    define(f"cvt_f32_ubyte{byte}", "f32 u32", lambda a, byte=byte: exact(a >> 8 * byte & 255))
define("cvt_off_f32_i4", "f32 u32", lambda a: exact(Fraction(signed(a, 4), 16)))
define("cvt_flr_i32_f32 cvt_floor_i32_f32", "i32 f32.cast", partial(floor_to_i32, Fraction(0)))
define("cvt_rpi_i32_f32 cvt_nearest_i32_f32", "i32 f32.cast", partial(floor_to_i32, Fraction(1, 2)))
define("cvt_pk_u8_f32 cvt_pkaccum_u8_f32", "u32 f32.cast u32.shift u32", with_byte, modal=True)
for s, least, most in (("i", -32768, 32767), ("u", 0, 65535)):
    define(
        f"cvt_pk_{s}16_f32",
        "u32 f32.cast f32.cast",
        lambda *pair, least=least, most=most: pack([to_integer(a, least, most) for a in pair], 16),
    )
    normalise = partial(norm, -most if least else 0, most)
    define(f"cvt_norm_{s}16_f16", "u16 f16", normalise)
    for t in ("f16", "f32"):
        define(f"cvt_pknorm_{s}16_{t} cvt_pk_norm_{s}16_{t}", f"u32 {t} {t}", normalise)
