"""Types of operands, and named sets of inputs with the edge values of each type."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .floats import F16, F32, FORMATS, Format, exact
from .rows import HEADER, Results, spell, words

# A set has this many values for each operand, so that the halves of a wave of 64 differ.
LENGTH = 31
# What the destination holds at the start.
OLD = 0x5D2C7E41_A5C3E1F7


@dataclass(frozen=True)
class Type:
    """Written `f32`, `i16`, `2bf16` for a pair, or with a kind of value, as in `u32.shift`."""

    name: str
    bits: int
    signed: bool
    form: Format | None
    count: int
    kind: str

    @property
    def words(self) -> int:
        return (self.bits + 31) // 32

    def integer(self, code: int) -> int:
        code &= (1 << self.bits) - 1
        return code - (1 << self.bits) if self.signed and code >> self.bits - 1 else code

    def elements(self, code: int) -> list[int]:
        size = self.bits // self.count
        return [code >> size * index & (1 << size) - 1 for index in range(self.count)]


@cache
def type_of(name: str) -> Type:
    match = re.fullmatch(r"(\d*)(\w+?)(\d+)(?:\.(\w+))?", name)
    assert match, name
    count = int(match[1] or 1)
    form = FORMATS.get(match[2] + match[3])
    return Type(name, count * int(match[3]), match[2] == "i", form, count, match[4] or "")


def float_edges(form: Format) -> list[int]:
    one = form.bias << form.mantissa
    least_normal = 1 << form.mantissa
    positive = [0, 1, least_normal, one, form.largest, form.infinity, form.infinity | form.quiet | 1]
    negative = [0, least_normal - 1, least_normal + 1, form.largest, form.infinity, form.infinity | 1]
    return positive + [code | form.sign for code in negative]


def ordinary_float(form: Format, kind: str, rng: random.Random) -> int:
    """Mostly near one, with some near the ends of the range and some that have few digits."""
    top = form.field(form.largest)
    # Where conversions to other formats and to integers overflow or underflow.
    borders = [-25, -24, -15, -14, -10, -9, -7, 7, 8, 15, 16, 23, 31, 32, -127, -140, 127, 128]
    field = rng.choice(
        [form.bias + rng.randint(-3, 4)] * 6
        + [form.bias + rng.choice(borders)] * (6 if kind == "cast" else 1)
        + [rng.randint(0, 2), rng.randint(top - 2, top), rng.randint(0, top)]
    )
    if kind in ("tame", "scale"):
        field = form.bias + rng.randint(-6, 6)
    dropped = rng.choice([0, 0, 0, rng.randrange(form.mantissa), max(form.mantissa - 4, 0)])
    fraction = rng.getrandbits(form.mantissa) >> dropped << dropped
    if kind == "cast" and form is F32 and rng.random() < 0.25:
        fraction = fraction >> 13 << 13 | 1 << 12
    return rng.getrandbits(1) * form.sign | min(max(field, 0), top) << form.mantissa | fraction


def integers(bits: int, kind: str, rng: random.Random) -> list[int]:
    def pick() -> int:
        if kind == "shift":
            return rng.randrange(70)
        if kind == "power":
            return rng.choice([rng.randint(-30, 30), rng.randint(-300, 300), rng.randint(-2200, 2200)])
        if kind == "field":
            return rng.choice([rng.randrange(33), rng.randrange(128)]) << 16 | rng.randrange(70)
        if kind == "bytes":
            return int.from_bytes(bytes(rng.choice([*range(15), 0x85]) for _ in range(4)), "little")
        size = rng.choice([bits, bits, rng.randint(1, bits)])
        return rng.getrandbits(size) * rng.choice([1, 1, -1]) << rng.choice([0, 0, 0, bits // 3])

    half = 1 << bits - 1
    edges = [0, 1, -1, half, half - 1]
    if kind == "shift":
        edges += [15, 16, 31, 32, 63, 64]
    elif not kind:
        edges += [-2, 0x80, 0xFF, 0x8000, 0xFFFF, 0x800000, 0xFFFFFF, 0xFFFFFFFF]
    return [code % (1 << bits) for code in edges + [pick() for _ in range(LENGTH - len(edges))]]


def elements(kind: Type, rng: random.Random) -> list[int]:
    form = kind.form
    if form is None:
        codes = integers(kind.bits // kind.count, kind.kind, rng)
    elif form.bits <= 8:
        codes = [0, 1, form.sign, form.sign - 1, 2 * form.sign - 1, form.largest, form.infinity]
        codes += [rng.getrandbits(form.bits) for _ in range(LENGTH - len(codes))]
    else:
        codes = float_edges(form)
        if kind.kind == "tame":
            codes = [0, 1, form.sign, form.sign | 2 * form.quiet - 1, form.infinity, form.nan]
        elif kind.kind == "scale":
            codes = [0, form.bias << form.mantissa, form.largest, form.nan]
        elif kind.kind == "cast" and form is F32:
            codes += [0x477FF000, 0xC77FEFFF, 0x3F000000, 0xBF000000, 0x40200000]
        codes += [ordinary_float(form, kind.kind, rng) for _ in range(LENGTH - len(codes))]
    rng.shuffle(codes)
    return codes


def column(kind: Type, rng: random.Random) -> list[int]:
    size = kind.bits // kind.count
    parts = [elements(kind, rng) for _ in range(kind.count)]
    return [sum(part[at] << size * index for index, part in enumerate(parts)) for at in range(LENGTH)]


def relate(kind: Type, codes: list[int], earlier: list[int], rng: random.Random) -> None:
    """Makes some values equal, opposite or next to those of an earlier operand."""
    for turn, at in enumerate(rng.sample(range(LENGTH), 7)):
        opposite = earlier[at] ^ 1 << kind.bits - 1 if kind.form else -earlier[at]
        codes[at] = [earlier[at], opposite, earlier[at] ^ 1][turn % 3] % (1 << kind.bits)
    if kind.form:
        for at, code in enumerate(earlier):
            if code == 0:
                codes[at] = kind.form.sign


@dataclass(frozen=True)
class Window:
    """Some of a set's values. A 16-bit operand has another value in its register's high half."""

    name: str
    columns: tuple[tuple[int, ...], ...]

    def __hash__(self) -> int:
        return hash(self.name)

    def part(self, first: int, count: int) -> "Window":
        cut = tuple((codes * 2)[first : first + count] for codes in self.columns)
        return Window(f"{self.name}@{first}+{count}", cut)

    @property
    def length(self) -> int:
        return len(self.columns[0])


class Inputs:
    def __init__(self, seed: int, variants: int) -> None:
        self.seed = seed
        self.variants = variants
        self.sets: dict[str, str] = {}
        self.windows: dict[str, Window] = {}

    def rng(self, *key: object) -> random.Random:
        return random.Random(f"{self.seed} {key}")

    def define(self, name: str, values: Results) -> None:
        self.sets.setdefault(name, spell(values))

    def of(self, names: Sequence[str], registers: Sequence[int] = (2, 4, 6), length: int = LENGTH) -> Window:
        """A set with operands of these types in these registers, and `OLD` in v0 and v1."""
        # Signedness makes no difference to the bits.
        plain = [re.sub(r"^(\d*)[ib](?=\d)", r"\1u", name) for name in names]
        places = list(registers[: len(names)])
        name = "_".join(plain) + ("" if places == [2, 4, 6][: len(names)] else f"_in{places[-1]}")
        if name not in self.windows:
            rng = self.rng(name)
            # A 16-bit operand is the low one of a pair.
            kinds = [type_of("2" + each if type_of(each).bits == 16 and each[0] != "2" else each) for each in plain]
            columns: list[list[int]] = []
            values = words(0, [OLD], 2)
            for index, kind in enumerate(kinds):
                columns.append(column(kind, rng))
                alike = [at for at in range(index) if kinds[at] == kind and not kind.kind]
                if alike:
                    relate(type_of(plain[index]), columns[index], columns[rng.choice(alike)], rng)
                values |= words(places[index], columns[index][:length], kind.words)
            self.define(name, values)
            self.windows[name] = Window(name, tuple(tuple(codes[:length]) for codes in columns))
        return self.windows[name]

    def write(self, path: Path) -> None:
        lines = [f"{name} | {values}\n" for name, values in sorted(self.sets.items())]
        path.write_text(HEADER + "".join(lines))


INLINE_FLOATS = {"0.5": 0.5, "-1.0": -1.0, "4.0": 4.0, "0.15915494": 0.15915494309189532}


def constant(kind: Type, rng: random.Random) -> tuple[str, int]:
    """An inline constant or a literal: its text, and the bits that an operand of that type sees."""
    choice = rng.randrange(3)
    if choice == 0:
        number = rng.choice([0, 1, 7, 64, -1, -16])
        return str(number), number % (1 << max(kind.bits, 32))
    if choice == 1 and kind.form and kind.bits < 64:
        text = rng.choice(list(INLINE_FLOATS))
        return text, kind.form.encode(exact(INLINE_FLOATS[text]))
    literal = rng.getrandbits(min(kind.bits, 31) - 1) | 0x101
    if kind.form and kind.count == 1:
        literal = ordinary_float(F16 if kind.bits == 16 else F32, "tame", rng) & 0x7FFFFFFF | 0x101
    # A literal is the high word of an f64.
    return f"{literal:#x}", literal << (32 if kind.form and kind.bits == 64 else 0)
