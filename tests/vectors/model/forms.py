"""Each vector operation in its short and long forms, with modifiers and modes chosen at random."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from . import integer, real  # noqa: F401 (they define the operations)
from .floats import FP16_OVFL, USUAL_MODE, Mode
from .inputs import OLD, Inputs, Type, Window, constant
from .integer import signed
from .lanes import Dpp, random_dpp
from .operation import OPERATIONS, Operation, on_family, run
from .rows import FAMILIES, Case, Family, Results, lane_mask, words

# The lowest bit and the width of each part that SDWA can choose.
PARTS = {f"BYTE_{n}": (8 * n, 8) for n in range(4)} | {"WORD_0": (0, 16), "WORD_1": (16, 16), "DWORD": (0, 32)}
UNUSED = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"]
OMOD = ["", " mul:2", " mul:4", " div:2"]
# The bits of the mask that an operation takes, which repeat with the inputs.
FLAGS = 0x6B2E_59C6


@dataclass(frozen=True)
class Source:
    abs: bool = False
    neg: bool = False
    high: bool = False
    part: str = "DWORD"
    sext: bool = False
    # In place of a vector register: the operand's text and bits.
    scalar: tuple[str, int] | None = None


@dataclass(frozen=True)
class Variant:
    window: Window
    sources: tuple[Source, ...]
    # "plain" is both the short and the long form.
    form: str = "plain"
    mode: int = USUAL_MODE
    # The lanes of the window that are off.
    idle: int = 0
    high: bool = False
    clamp: bool = False
    omod: int = 0
    part: str = "DWORD"
    unused: str = "UNUSED_PAD"
    dpp: Dpp | None = None


def accumulates(name: str) -> bool:
    return any(word in name for word in ("mac_", "dot2c", "dot4c", "dot8c", "dot2acc", "pkaccum"))


def literal_place(name: str) -> int | None:
    return 1 if "mk_" in name else 2 if "ak_" in name else None


def has_floats(operation: Operation) -> bool:
    return any(kind and kind.form for kind in (operation.result, *operation.sources))


def random_mode(rng: random.Random) -> int:
    """Often with IEEE off and results flushed, which output multipliers need."""
    rounding = rng.choice([0, 5, 10, 15, rng.randrange(16)])
    denormals = rng.choice([15, 15, 0, rng.randrange(16)])
    return rounding | denormals << 4 | rng.randrange(4) << 8 | FP16_OVFL * (rng.random() < 0.3)


def random_scalar(kind: Type, codes: tuple[int, ...], rng: random.Random) -> tuple[str, int]:
    if rng.random() < 0.4:
        return "s[4:5]" if kind.words == 2 else "s4", rng.choice(codes)
    return constant(kind, rng)


def random_variant(operation: Operation, name: str, window: Window, form: str, rng: random.Random) -> Variant:
    def chance(probability: float) -> bool:
        return rng.random() < probability

    window = window.part(rng.randrange(24), 8)
    result = operation.result
    is_long = form in ("e64", "e64_dpp")
    sources = []
    for index, kind in enumerate(operation.sources):
        has_sign = kind.form is not None and kind.count == 1 and form != "e32"
        source = Source(abs=has_sign and chance(0.3), neg=has_sign and chance(0.4))
        if "div_scale" in name:
            source = replace(source, abs=False)
        if kind.bits == 16 and form != "sdwa":
            source = replace(source, high=chance(0.4) and (not is_long or chance(0.6)))
        if form == "sdwa" and kind.count == 1:
            source = replace(source, part=rng.choice(list(PARTS)), sext=not kind.form and chance(0.5))
        sources.append(Source() if index == 2 and accumulates(name) else source)
    if form in ("e32", "e64"):
        index = rng.randrange(min(len(sources), 3 - accumulates(name))) if is_long else 0
        if chance(0.6) or form == "e32":
            scalar = random_scalar(operation.sources[index], window.columns[index], rng)
            sources[index] = replace(sources[index], scalar=scalar, high=False)
            if not scalar[0].startswith("s"):
                sources[index] = Source(scalar=scalar)
    variant = Variant(window, tuple(sources), form, idle=1 << rng.randrange(8) if chance(0.7) else 0)
    if result and result.bits == 16 and form != "sdwa" and not operation.approximate:
        variant = replace(variant, high=chance(0.4))
    if result and (is_long or form == "sdwa") and "dot" not in name:
        is_float = result.form is not None and result.count == 1
        variant = replace(variant, clamp=(is_float or operation.saturates) and chance(0.3 if is_float else 0.7))
        if is_float and chance(0.4):
            mode = rng.choice([USUAL_MODE, 0x100, random_mode(rng) & ~0x2A0])
            variant = replace(variant, omod=rng.randint(1, 3), mode=mode)
    if form == "sdwa" and result and not operation.approximate and not accumulates(name):
        variant = replace(variant, part=rng.choice(list(PARTS)), unused=rng.choice(UNUSED))
    return replace(variant, dpp=random_dpp(rng)) if "dpp" in form else variant


def variants(operation: Operation, name: str, inputs: Inputs) -> Iterator[Variant]:
    kinds = [kind.name for kind in operation.sources]
    window = inputs.of(kinds, (2, 4, 0) if accumulates(name) else (2, 4, 6))
    plain = tuple(Source() for _ in kinds)
    if (place := literal_place(name)) is not None:
        literal = 0x4249 if "f16" in name else 0x40490FDB
        plain = tuple(Source(scalar=(hex(literal), literal)) if at == place else Source() for at in range(3))
    if "div_scale" in name:
        # Its first source must be one of the others.
        for index in (1, 2):
            columns = (window.columns[index], *window.columns[1:])
            for mode in (USUAL_MODE, random_mode(inputs.rng(name, index))):
                yield Variant(Window(f"{window.name} #{index}", columns), plain, mode=mode)
        return
    yield Variant(window, plain)
    shared = inputs.rng(operation.names[0])
    own = inputs.rng(name)
    for _ in range(inputs.variants):
        if has_floats(operation) and (operation.result or shared.random() < 0.15):
            yield Variant(window.part(shared.randrange(16), 16), plain, "any", random_mode(shared))
        if place is None and own.random() < (1 if operation.result else 0.2):
            for form in (own.choice(["e64", "e64", "e64", "e64_dpp"]), own.choice(["e32", "sdwa", "dpp"])):
                yield random_variant(operation, name, window, form, own)


def keeps_high_half(name: str, family: Family) -> bool:
    """What a 16-bit result in the low half leaves of the other."""
    if family.generation > 9:
        return family.generation > 10 or name != "v_sat_pk_u8_i16"
    if accumulates(name) or literal_place(name):
        # On Vega this follows LLVM and Mesa.
        return family.name in ("900", "906")
    # LLVM relies on those of three clearing it.
    is_old = len(family.encodings[name]) > 1 or "legacy" in name or name.split("_")[1] in ("min3", "max3", "med3")
    return not is_old


def source_bits(kind: Type, source: Source, code: int, repeats: bool) -> int:
    if source.scalar:
        text, code = source.scalar
        if repeats and kind.name[:3] != "f32" and not text.startswith(("s", "0x")):
            code = (code & 0xFFFF) * 0x10001
    if source.part != "DWORD":
        low, size = PARTS[source.part]
        code = signed(code >> low, size) if source.sext else code >> low & (1 << size) - 1
    code = code >> 16 * source.high & (1 << kind.bits) - 1
    sign = 1 << kind.bits - 1
    return code & ~(sign * source.abs) ^ sign * source.neg


def placed(variant: Variant, bits: int, value: int, old: int, keeps: bool) -> int:
    if variant.form == "sdwa":
        low, size = PARTS[variant.part]
        mask = (1 << size) - 1 << low
        if variant.unused == "UNUSED_SEXT":
            return signed(value, size) << low & 0xFFFFFFFF
        return value << low & mask | old & ~mask * (variant.unused == "UNUSED_PRESERVE")
    if bits == 16 and variant.high:
        return value << 16 | old & 0xFFFF
    return value | old & 0xFFFF0000 if bits == 16 and keeps else value


def evaluate(
    operation: Operation,
    variant: Variant,
    mode: Mode,
    flags: tuple[str, ...],
    in_place: bool,
    keeps: bool,
    repeats: bool,
) -> Results:
    """`flags` are the masks that take the operation's bit."""
    columns = variant.window.columns
    length = variant.window.length
    active = [not variant.idle >> lane % length & 1 for lane in range(64)]
    values, bits = [], []
    for lane in range(variant.dpp.period if variant.dpp else length):
        at = lane % length
        old = columns[2][at] if in_place else OLD
        codes: list[int | None] = [column[at] for column in columns]
        if variant.dpp:
            codes[0] = variant.dpp.fetch(columns[0], active, lane)
        value, bit = old, 0
        if active[lane] and codes[0] is not None:
            if in_place and variant.high:
                codes[2] = old >> 16
            triples = zip(operation.sources, variant.sources, codes, strict=True)
            operands = [source_bits(kind, source, code or 0, repeats) for kind, source, code in triples]
            value, bit = run(operation, operands, mode, FLAGS >> at & 1, variant.clamp, variant.omod)
            value = placed(variant, operation.result.bits if operation.result else 0, value, old, keeps)
        values.append(value)
        bits.append(bit)
    count = operation.result.words if operation.result else 0
    return words(0, values, count, "~" * operation.approximate) | dict.fromkeys(flags, lane_mask(bits))


def register(number: int, kind: Type, high: bool, has_halves: bool) -> str:
    if kind.words > 1:
        return f"v[{number}:{number + kind.words - 1}]"
    return f"v{number}" + (".h" if high else ".l") * (has_halves and kind.bits == 16)


def spelling(operation: Operation, name: str, variant: Variant, family: Family, form: str, has_halves: bool) -> str:
    """Without the mnemonic."""
    operands = [register(0, operation.result, variant.high, has_halves)] if operation.result else []
    if operation.gives_flag or not operation.result and not ("cmpx" in name and family.generation > 9):
        operands.append("vcc")
    sources = variant.sources[: 3 - accumulates(name)]
    for index, (kind, source) in enumerate(zip(operation.sources, sources, strict=False)):
        number = 2 + 2 * index
        if index == 0 and "#" in variant.window.name:
            number += 2 * int(variant.window.name[-1])
        text = source.scalar[0] if source.scalar else register(number, kind, source.high, has_halves)
        text = f"abs({text})" if source.abs else f"sext({text})" if source.sext else text
        operands.append("-" * source.neg + text)
    if operation.takes_flag and "div_fmas" not in name:
        operands.append("mask8" if "e64" in form else "vcc")
    text = ", ".join(operands)
    highs = [source.high for source in sources] + [False] * accumulates(name) + [variant.high]
    if any(highs) and not has_halves:
        text += f" op_sel:[{','.join(str(int(high)) for high in highs)}]"
    text += " clamp" * variant.clamp + OMOD[variant.omod]
    if form == "sdwa":
        text += f" dst_sel:{variant.part} dst_unused:{variant.unused}" * bool(operation.result)
        text += "".join(f" src{index}_sel:{source.part}" for index, source in enumerate(sources))
    return text + (f" {variant.dpp.text}" if variant.dpp else "")


def inputs_text(operation: Operation, variant: Variant) -> str:
    length = variant.window.length
    text = variant.window.name.split(" #")[0]
    if variant.mode != USUAL_MODE:
        text += f" mode={variant.mode:x}"
    if variant.idle:
        text += f" exec={lane_mask([not variant.idle >> lane & 1 for lane in range(length)]):x}"
    if operation.takes_flag:
        mask = lane_mask([FLAGS >> lane & 1 for lane in range(length)])
        text += f" vcc={mask:x} mask8={mask:x}"
    for source in variant.sources:
        if source.scalar and source.scalar[0].startswith("s"):
            text += f" s4={source.scalar[1] & 0xFFFFFFFF:x}" + f" s5={source.scalar[1] >> 32:x}" * (
                "[" in source.scalar[0]
            )
    return text


def forms_on(family: Family, name: str, variant: Variant) -> list[str]:
    encodings = family.encodings.get(name, set())
    has_short = not encodings.isdisjoint(("vop1", "vop2", "vopc"))
    forms = ["e32"] * has_short + ["e64"] * ("vop3" in encodings)
    if variant.form in ("plain", "any"):
        return forms if variant.form == "plain" else forms[:1]
    uses_halves = variant.high or any(source.high for source in variant.sources)
    # Before gfx11 only instructions that are always long can pick halves.
    if uses_halves and family.generation < 11 and (has_short or "legacy" in name):
        return []
    if variant.dpp and family.generation not in variant.dpp.generations:
        return []
    return [variant.form] if ("e64" if "e64" in variant.form else "e32") in forms else []


def cases_of(operation: Operation, name: str, inputs: Inputs) -> Iterator[Case]:
    for variant in variants(operation, name, inputs):
        for family in FAMILIES:
            for form in forms_on(family, name, variant):
                styles = [True, False] if family.generation >= 11 else [False]
                operands = dict.fromkeys(spelling(operation, name, variant, family, form, s) for s in styles)
                is_alone = len(family.encodings[name]) == 1 and form in ("e32", "e64")
                texts = [f"{name}{'' if is_alone else '_' + form} {each}" for each in operands]
                flags = ("vcc",) if operation.gives_flag or not operation.result else ()
                if "cmpx" in name:
                    flags = ("exec", "vcc") if family.generation == 9 else ("exec",)
                is_half = operation.result is not None and operation.result.bits == 16
                arguments = (
                    on_family(operation, family),
                    variant,
                    Mode(variant.mode, family.generation == 12 and has_floats(operation)),
                    flags,
                    accumulates(name),
                    is_half and keeps_high_half(name, family),
                    family.generation >= 11 and "dot2" in name,
                )
                yield Case(family, texts, inputs_text(operation, variant), evaluate, arguments)


def all_cases(inputs: Inputs, comparisons: bool) -> Iterator[Case]:
    for operation in OPERATIONS:
        for name in operation.names:
            is_known = any(family.encodings.get(name, set()) - {"vop3p"} for family in FAMILIES)
            if is_known and (operation.result is None) == comparisons:
                yield from cases_of(operation, name, inputs)


def arithmetic_cases(inputs: Inputs) -> Iterator[Case]:
    return all_cases(inputs, comparisons=False)


def comparison_cases(inputs: Inputs) -> Iterator[Case]:
    return all_cases(inputs, comparisons=True)
