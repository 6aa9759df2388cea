"""Float formats and exact arithmetic.

A number is a Fraction, but for zeros, infinities and NaNs, which are Python's floats.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

Number = Fraction | float
NEAREST, UP, DOWN, TOWARD_ZERO = range(4)


class Signalling(float):
    """A signalling NaN."""


class Cancelled(float):
    """A zero from terms of opposite signs. Its own sign depends on the rounding mode."""


def power(exponent: int) -> Fraction:
    return Fraction(1 << exponent) if exponent >= 0 else Fraction(1, 1 << -exponent)


def exact(value: float | Fraction) -> Number:
    if isinstance(value, float):
        return Fraction(value) if value and math.isfinite(value) else value
    return Fraction(value) if value else 0.0


def is_nan(a: Number) -> bool:
    return isinstance(a, float) and math.isnan(a)


def is_infinite(a: Number) -> bool:
    return isinstance(a, float) and math.isinf(a)


def is_negative(a: Number) -> bool:
    return math.copysign(1, a) < 0 if isinstance(a, float) else a < 0


def stand_in(a: Number) -> float:
    """A float that behaves as `a` does beside a zero, an infinity or a NaN."""
    return a if isinstance(a, float) else -1.0 if a < 0 else 1.0


def mul(a: Number, b: Number) -> Number:
    if isinstance(a, float) or isinstance(b, float):
        return stand_in(a) * stand_in(b)
    return a * b


def add(a: Number, b: Number) -> Number:
    if a == 0 and b == 0:
        return a if is_negative(a) == is_negative(b) else Cancelled(0)
    if a == 0 or b == 0:
        return b if a == 0 else a
    if isinstance(a, float) or isinstance(b, float):
        return stand_in(a) + stand_in(b)
    return a + b or Cancelled(0)


def fma(a: Number, b: Number, c: Number) -> Number:
    return add(mul(a, b), c)


def exponent_of(a: Fraction) -> int:
    """The whole part of log2 |a|."""
    guess = abs(a.numerator).bit_length() - a.denominator.bit_length()
    return guess if abs(a) >= power(guess) else guess - 1


@dataclass(frozen=True)
class Format:
    exponent: int
    mantissa: int
    bias: int
    # "ieee"; "top", where all ones is NaN; "fnuz", where -0 is; or "none".
    specials: str = "ieee"

    @cached_property
    def bits(self) -> int:
        return 1 + self.exponent + self.mantissa

    @cached_property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @cached_property
    def infinity(self) -> int:
        return self.sign - (1 << self.mantissa)

    @cached_property
    def quiet(self) -> int:
        return 1 << self.mantissa - 1

    @cached_property
    def largest(self) -> int:
        return {"ieee": self.infinity - 1, "top": self.sign - 2}.get(self.specials, self.sign - 1)

    @cached_property
    def too_large(self) -> int:
        return self.largest + (self.specials != "none")

    @cached_property
    def nan(self) -> int:
        return self.infinity | self.quiet if self.specials == "ieee" else self.too_large

    def field(self, code: int) -> int:
        return (code & self.sign - 1) >> self.mantissa

    def flush(self, code: int) -> int:
        return code if self.field(code) else code & self.sign

    def decode(self, code: int) -> Number:
        size = code & self.sign - 1
        sign = -1 if code & self.sign else 1
        if self.specials == "ieee" and size == self.infinity:
            return sign * math.inf
        if size > self.largest or self.specials == "fnuz" and code == self.sign:
            nan = math.copysign(math.nan, sign)
            return Signalling(nan) if self.specials == "ieee" and not code & self.quiet else nan
        if size == 0:
            return sign * 0.0
        field = max(self.field(code), 1)
        whole = size - (field - 1 << self.mantissa)
        return sign * whole * power(field - self.bias - self.mantissa)

    def encode(self, a: Number, rounding: int = NEAREST, saturate: bool = False, random: int | None = None) -> int:
        """With `random`, its top bits are added below the last place of a truncated result."""
        negative = rounding == DOWN if isinstance(a, Cancelled) else is_negative(a)
        outward = rounding == (DOWN if negative else UP)
        if isinstance(a, float):
            size = self.nan if is_nan(a) else self.too_large if a else 0
        else:
            exponent = max(exponent_of(a), 1 - self.bias)
            places = abs(a) * power(self.mantissa - exponent)
            if random is not None:
                spare = 23 - self.mantissa
                whole = math.floor(places * (1 << spare)) + (random >> 32 - spare) >> spare
            elif rounding == NEAREST:
                whole = round(places)
            else:
                whole = math.ceil(places) if outward else math.floor(places)
            size = (exponent + self.bias - 1 << self.mantissa) + whole
            if size > self.largest:
                is_infinite = (rounding == NEAREST or outward) and not saturate
                size = self.too_large if is_infinite else self.largest
        if size == 0 and self.specials == "fnuz":
            return 0
        return size | self.sign * negative

    def nan_from(self, source: "Format", code: int) -> int:
        """A NaN of another format, made quiet, with its sign and leading payload."""
        payload = (code & 2 * source.quiet - 1) << self.mantissa >> source.mantissa
        return self.sign * bool(code & source.sign) | self.nan | payload


F64 = Format(11, 52, 1023)
F32 = Format(8, 23, 127)
F16 = Format(5, 10, 15)
BF16 = Format(8, 7, 127)
FP8 = Format(4, 3, 7, "top")
BF8 = Format(5, 2, 15)
FORMATS = {
    "f64": F64,
    "f32": F32,
    "f16": F16,
    "bf16": BF16,
    "fp8": FP8,
    "bf8": BF8,
    "fp6": Format(2, 3, 1, "none"),
    "bf6": Format(3, 2, 3, "none"),
    "fp4": Format(2, 1, 1, "none"),
}
FNUZ = {"fp8": Format(4, 3, 8, "fnuz"), "bf8": Format(5, 2, 16, "fnuz")}

USUAL_MODE = 0x3F0
FP16_OVFL = 1 << 23


@dataclass(frozen=True)
class Mode:
    """The MODE register. gfx12 has no IEEE or DX10_CLAMP bit."""

    bits: int = USUAL_MODE
    is_gfx12: bool = False

    def rounding(self, form: Format) -> int:
        return self.bits >> (0 if form is F32 else 2) & 3

    def keeps(self, form: Format, which: int) -> bool:
        """Denormal inputs if `which` is 1, results if it is 2."""
        return form is BF16 or bool(self.bits >> (4 if form is F32 else 6) & which)

    @property
    def ieee(self) -> bool:
        return bool(self.bits & 0x200) and not self.is_gfx12

    @property
    def clamps_nan(self) -> bool:
        return bool(self.bits & 0x100) or self.is_gfx12

    @property
    def saturates(self) -> bool:
        return bool(self.bits & FP16_OVFL)

    def encode(self, form: Format, a: Number, rounding: int | None = None) -> int:
        chosen = self.rounding(form) if rounding is None else rounding
        return form.encode(a, chosen, self.saturates and form is F16)
