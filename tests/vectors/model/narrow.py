"""Conversions to and from floats of 8 bits or fewer, and those that scale or round at random."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .floats import F16, F32, FNUZ, FORMATS, FP16_OVFL, NEAREST, USUAL_MODE, Format, is_nan, is_negative, mul, power
from .inputs import OLD, Inputs, Window
from .integer import pack, prng
from .rows import FAMILIES, Case, Family, Results, words

PATTERN = re.compile(r"v_cvt_(scalef32_)?(sr_)?(pk_|pk32_|2xpk16_)?(\w+)_(\w+)")


@dataclass(frozen=True)
class Conversion:
    to: str
    source: str
    count: int
    # Two operands give the elements in turn.
    operands: int
    stochastic: bool
    scaled: bool

    @property
    def input_bits(self) -> int:
        return FORMATS[self.source].bits * self.count // self.operands

    @property
    def output_bits(self) -> int:
        return FORMATS[self.to].bits * self.count


def parse(name: str) -> Conversion | None:
    match = PATTERN.fullmatch(name)
    if not match or not {match[4], match[5]} <= FORMATS.keys():
        return None
    scaled, stochastic, group, to, source = match.groups()
    if min(FORMATS[to].bits, FORMATS[source].bits) > 8 and not stochastic:
        return None
    count = {None: 1, "pk_": 2}.get(group, 32)
    has_two = group == "2xpk16_" or group == "pk_" and source == "f32" and not stochastic
    return Conversion(to, source, count, 1 + has_two, bool(stochastic), bool(scaled))


def convert(conversion: Conversion, window: Window, select: int, mode: int, family: str) -> Results:
    """`select` is the byte or half that is read, or else that is written."""
    formats = FORMATS | (FNUZ if family == "942" else {})
    source: Format = formats[conversion.source]
    to: Format = formats[conversion.to]
    widens = to.bits > source.bits
    saturates = bool(mode & FP16_OVFL) and (to is F16 or to.bits == 8)
    values = []
    for codes in zip(*window.columns, strict=True):
        field = F32.field(codes[-1]) if conversion.scaled else 127
        random = codes[conversion.operands] if conversion.stochastic else None
        elements = []
        for index in range(conversion.count):
            packed = codes[index % conversion.operands] >> (select * conversion.input_bits if widens else 0)
            value = source.decode(packed >> source.bits * (index // conversion.operands) & 2 * source.sign - 1)
            if field == 255 or is_nan(value):
                # Measured: on gfx1201 every NaN is negative. Convention: elsewhere it keeps the sign.
                value = math.copysign(math.nan, -1 if family == "1200" or is_negative(value) else 1)
            else:
                value = mul(value, power(field - 127 if widens else 127 - field))
            elements.append(to.encode(value, NEAREST, saturates, random))
            random = None if random is None else prng(random)
        value = pack(elements, to.bits)
        if conversion.output_bits < 32:
            shift = 0 if widens else select * conversion.output_bits
            value = value << shift | OLD & 0xFFFFFFFF & ~((1 << conversion.output_bits) - 1 << shift)
        values.append(value)
    is_wide = conversion.count == 32
    return words(16 if is_wide and widens else 40 if is_wide else 0, values, (conversion.output_bits + 31) // 32)


def registers(first: int, bits: int) -> str:
    return f"v{first}" if bits <= 32 else f"v[{first}:{first + bits // 32 - 1}]"


def texts(name: str, conversion: Conversion, places: list[int], select: int, family: Family) -> Iterator[list[str]]:
    """For each form of the instruction, its spellings."""
    widens = conversion.output_bits > conversion.input_bits * conversion.operands
    first = 0 if conversion.count < 32 else 16 if widens else 40
    operands = [registers(first, conversion.output_bits)]
    operands += [
        registers(place, conversion.input_bits if at < conversion.operands else 32) for at, place in enumerate(places)
    ]
    plain = ", ".join(operands)
    size = conversion.input_bits if widens else conversion.output_bits
    bits = [0] * len(operands)
    if size == 16:
        bits[0 if widens else -1] = select
    elif size == 8 and widens:
        bits[:2] = [select & 1, select >> 1]
    elif size == 8:
        bits = [0, 0, select & 1, select >> 1]
    op_sel = f" op_sel:[{','.join(map(str, bits))}]" * (select > 0)
    has_short = "vop1" in family.encodings[name]
    if family.generation == 12 and size == 8:
        spellings = [plain + f" byte_sel:{select}" * (select > 0)]
    elif family.generation == 12:
        half = ".h" if select else ".l"
        spellings = [plain + half if widens else plain.replace("v0", "v0" + half), plain + op_sel]
    else:
        spellings = [plain + op_sel]
    if not has_short:
        yield [f"{name} {each}" for each in spellings]
        return
    if select == 0 or family.generation == 12:
        yield [f"{name}_e64 {each}" for each in spellings]
        yield [f"{name}_e32 {each}" for each in spellings]
    if family.generation == 9:
        yield [f"{name}_sdwa {plain} src0_sel:{'BYTE' if size == 8 else 'WORD'}_{select}"]


def cases(inputs: Inputs) -> Iterator[Case]:
    for name in sorted({name for family in FAMILIES for name in family.encodings}):
        conversion = parse(name)
        if conversion is None:
            continue
        bits = FORMATS[conversion.source].bits
        count = max(conversion.input_bits, 32) // bits
        kinds = [f"{count if count > 1 else ''}{conversion.source}" + ".cast" * (bits > 8)] * conversion.operands
        kinds += ["u32"] * conversion.stochastic + ["f32.scale"] * conversion.scaled
        places = [2, 4, 6][: len(kinds)]
        if conversion.count == 32:
            places = [0] if bits == 6 else [0, 16][: conversion.operands]
            places += [8] if bits == 6 else [36, 37][: len(kinds) - conversion.operands]
        whole = inputs.of(kinds, places, length=3 if conversion.count == 32 else 31)
        size = min(conversion.input_bits if bits <= 8 else conversion.output_bits, 32)
        rng = inputs.rng(name)
        trials = [(whole, 0, USUAL_MODE)]
        for turn in range(inputs.variants * (conversion.count < 32) * 2):
            mode = USUAL_MODE | FP16_OVFL * (turn % 2 == 0) | rng.choice([0, 15])
            trials.append((whole.part(rng.randrange(16), 16), rng.randrange(32 // size), mode))
        for window, select, mode in trials:
            given = window.name + f" mode={mode:x}" * (mode != USUAL_MODE) + " v47=0" * (conversion.count == 32)
            for family in FAMILIES:
                for spellings in texts(name, conversion, places, select, family) if name in family.encodings else ():
                    yield Case(family, spellings, given, convert, (conversion, window, select, mode, family.name))
