"""Two operations in one instruction: packed halves, mixed precision, dot products and dual issue."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .floats import F16, F32, USUAL_MODE, Mode, is_nan
from .forms import Source, Variant, accumulates, evaluate, has_floats, inputs_text, random_mode
from .inputs import OLD, Inputs, Window, constant, type_of
from .integer import dot, quad_sad
from .operation import BY_MODE, Operation, flushed, named, on_family, run
from .real import rounded
from .rows import FAMILIES, Case, Results, words


@dataclass(frozen=True)
class Modifiers:
    """Each list has a bit for each source, the first in bit 0."""

    op_sel: int = 0
    op_sel_hi: int = 7
    neg_lo: int = 0
    neg_hi: int = 0
    clamp: bool = False
    mode: int = USUAL_MODE
    # In place of the second source: its text and bits.
    constant: tuple[str, int] | None = None

    def text(self, count: int, usual_op_sel_hi: int = 7) -> str:
        fields = [("op_sel", 0), ("op_sel_hi", usual_op_sel_hi), ("neg_lo", 0), ("neg_hi", 0)]
        lists = [
            f" {name}:[{','.join(str(getattr(self, name) >> bit & 1) for bit in range(count))}]"
            for name, usual in fields
            if (getattr(self, name) ^ usual) % (1 << count)
        ]
        return "".join(lists) + " clamp" * self.clamp

    def given(self, window: Window) -> str:
        return window.name + f" mode={self.mode:x}" * (self.mode != USUAL_MODE)


def choices(
    window: Window, inputs: Inputs, name: str, is_float: bool, clamps: bool
) -> Iterator[tuple[Window, Modifiers]]:
    yield window, Modifiers()
    rng = inputs.rng(name)
    for _ in range(3 * inputs.variants):
        negations = [rng.randrange(8) * is_float for _ in range(2)]
        mode = rng.choice([USUAL_MODE, random_mode(rng)]) if is_float else USUAL_MODE
        modifiers = Modifiers(rng.randrange(8), rng.randrange(8), *negations, clamps and rng.random() < 0.4, mode)
        yield window.part(rng.randrange(24), 8), modifiers


def halves(operation: Operation, window: Window, modifiers: Modifiers, mode: Mode) -> Results:
    bits = operation.sources[0].bits
    values = []
    for codes in map(list, zip(*window.columns, strict=True)):
        if modifiers.constant:
            codes[1] = modifiers.constant[1]
        value = 0
        for half, (selects, negates) in enumerate(
            ((modifiers.op_sel, modifiers.neg_lo), (modifiers.op_sel_hi, modifiers.neg_hi))
        ):
            operands = [
                code >> bits * (selects >> index & 1) & (1 << bits) - 1 ^ (negates >> index & 1) << bits - 1
                for index, code in enumerate(codes)
            ]
            value |= run(operation, operands, mode, clamp=modifiers.clamp)[0] << bits * half
        values.append(value)
    return words(0, values, bits // 16)


def packed_cases(name: str, inputs: Inputs) -> Iterator[Case]:
    operation = named(name.replace("pk_", ""))
    assert operation, name
    is_wide = name.endswith("f32")
    is_float = has_floats(operation)
    kinds = [f"2{kind.name}" for kind in operation.sources]
    in_place = accumulates(name)
    window = inputs.of(kinds, (2, 4, 0) if in_place else (2, 4, 6))
    rng = inputs.rng(name, "constant")
    for part, modifiers in choices(window, inputs, name, is_float, is_float or operation.saturates):
        if in_place:
            modifiers = Modifiers(mode=modifiers.mode)
        elif part is not window and rng.random() < 0.4:
            text, code = constant(type_of(kinds[1]), rng)
            # Of 64 bits, only the low word of a constant is defined.
            narrowed = replace(modifiers, op_sel=modifiers.op_sel & 5, op_sel_hi=modifiers.op_sel_hi & 5)
            modifiers = replace(
                narrowed if is_wide else modifiers, constant=None if is_wide and "x" in text else (text, code)
            )
        count = len(kinds) - in_place
        operands = [f"v[{2 * at}:{2 * at + 1}]" if is_wide else f"v{2 * at}" for at in range(count + 1)]
        if modifiers.constant:
            operands[2] = modifiers.constant[0]
        text = f"{', '.join(operands)}{modifiers.text(count)}"
        for family in FAMILIES:
            if name in family.encodings:
                mode = Mode(modifiers.mode, family.generation == 12)
                for mnemonic in [name] + [f"{name}_e64"] * ("vop3" in family.encodings[name]):
                    yield Case(
                        family,
                        [f"{mnemonic} {text}"],
                        modifiers.given(part),
                        halves,
                        (operation, part, modifiers, mode),
                    )


def mixed(name: str, window: Window, modifiers: Modifiers, mode: Mode) -> Results:
    """`op_sel_hi` says which sources are f16, and `neg_hi` is `abs`."""
    single = named(name[:5] + "_f32")
    assert single

    def to_half(mode: Mode, *operands: object) -> object:
        return rounded(F32, mode, single.function(*[mode][: single.modal], *operands), "mad" in name)

    half = replace(single, result=type_of("f16"), function=to_half, modal=True, flush_result=BY_MODE)
    values = []
    for codes in zip(*window.columns, strict=True):
        operands = []
        for index, code in enumerate(codes):
            if modifiers.op_sel_hi >> index & 1:
                code = flushed(F16, code >> 16 * (modifiers.op_sel >> index & 1) & 0xFFFF, BY_MODE, mode, 1)
                code = F32.nan_from(F16, code) if is_nan(F16.decode(code)) else F32.encode(F16.decode(code))
            operands.append(code & ~((modifiers.neg_hi >> index & 1) << 31) ^ (modifiers.neg_lo >> index & 1) << 31)
        value = run(single if "mix_" in name else half, operands, mode, clamp=modifiers.clamp)[0]
        values.append(
            value if "mix_" in name else value | OLD & 0xFFFF0000 if "lo" in name else value << 16 | OLD & 0xFFFF
        )
    return words(0, values, 1)


def mixed_cases(name: str, inputs: Inputs) -> Iterator[Case]:
    for types in (["f32"] * 3, ["2f16", "2f16", "f32"]):
        for window, chosen in choices(inputs.of(types), inputs, name + types[0], True, True):
            modifiers = replace(chosen, op_sel_hi=chosen.op_sel_hi & 3 if types[0] == "2f16" else 0)
            sources = [
                "-" * (modifiers.neg_lo >> at & 1)
                + (f"abs(v{2 + 2 * at})" if modifiers.neg_hi >> at & 1 else f"v{2 + 2 * at}")
                for at in range(3)
            ]
            lists = replace(modifiers, neg_lo=0, neg_hi=0).text(3, 0)
            for family in FAMILIES:
                if name in family.encodings:
                    arguments = (name, window, modifiers, Mode(modifiers.mode, family.generation == 12))
                    yield Case(
                        family, [f"{name} v0, {', '.join(sources)}{lists}"], modifiers.given(window), mixed, arguments
                    )


def dotted(operation: Operation, window: Window, modifiers: Modifiers, mode: Mode) -> Results:
    values = []
    for *factors, addend in zip(*window.columns, strict=True):
        for index, code in enumerate(factors if operation.sources[0].count == 2 else ()):
            low = code >> 16 * (modifiers.op_sel >> index & 1) & 0xFFFF ^ (modifiers.neg_lo >> index & 1) << 15
            high = code >> 16 * (modifiers.op_sel_hi >> index & 1) & 0xFFFF ^ (modifiers.neg_hi >> index & 1) << 15
            factors[index] = low | high << 16
        addend ^= (modifiers.neg_lo >> 2 & 1) << 31
        # Measured, by hip-tests: `v_dot2_f32_f16` ignores the clamp bit.
        values.append(run(operation, [*factors, addend], mode, clamp=modifiers.clamp and operation.saturates)[0])
    return words(0, values, 1, "~" * operation.approximate)


def dot_cases(name: str, inputs: Inputs) -> Iterator[Case]:
    operation = named(name.replace("_iu", "_i"))
    assert operation, name
    window = inputs.of([kind.name for kind in operation.sources])
    is_float = has_floats(operation)
    trials = []
    if "_iu" in name:
        # `neg_lo` says which sources are signed.
        for signs in range(4):
            kinds = [
                type_of(kind.name.replace("i", "ui"[signs >> at & 1])) for at, kind in enumerate(operation.sources[:2])
            ]
            chosen = replace(operation, sources=(*kinds, operation.sources[2]), function=dot)
            trials += [(chosen, window, Modifiers(neg_lo=signs, clamp=clamp)) for clamp in {False, signs > 0}]
    else:
        for part, modifiers in choices(window, inputs, name, is_float, operation.saturates or name == "v_dot2_f32_f16"):
            if "dot2" not in name:
                modifiers = Modifiers(clamp=modifiers.clamp, mode=modifiers.mode)
            if "bf16" in name:
                modifiers = replace(modifiers, op_sel=0, op_sel_hi=7)
            kept = replace(
                modifiers, op_sel=modifiers.op_sel & 3, op_sel_hi=modifiers.op_sel_hi | 4, neg_hi=modifiers.neg_hi & 3
            )
            trials.append((operation, part, kept))
    for chosen, part, modifiers in trials:
        for family in FAMILIES:
            if name in family.encodings:
                arguments = (on_family(chosen, family), part, modifiers, Mode(modifiers.mode, family.generation == 12))
                yield Case(
                    family, [f"{name} v0, v2, v4, v6{modifiers.text(3)}"], modifiers.given(part), dotted, arguments
                )


def dual_cases(name: str, inputs: Inputs) -> Iterator[Case]:
    """The other half copies v0 from before the instruction, whichever comes first."""
    operation = named(name.replace("dual_", ""))
    assert operation, name
    in_place = accumulates(name)
    window = inputs.of([kind.name for kind in operation.sources], (2, 4, 0) if in_place else (2, 4, 6))
    sources = [Source() for _ in operation.sources]
    operands = ["v0", "v2", "v4", "v6"][: len(sources) + 1 - in_place]
    for place, word in ((1, "mk_"), (2, "ak_")):
        if word in name:
            sources[place] = Source(scalar=("0x40490fdb", 0x40490FDB))
            operands[place + 1] = "0x40490fdb"
    variant = Variant(window, tuple(sources))
    own = f"{name} {', '.join(operands)}"
    for family in FAMILIES:
        if name in family.encodings:
            arguments = (on_family(operation, family), variant, Mode(is_gfx12=family.generation == 12), in_place)
            for text in (f"{own} :: v_dual_mov_b32 v1, v0", f"v_dual_mov_b32 v1, v0 :: {own}"):
                yield Case(family, [text], inputs_text(operation, variant), dual, arguments, lanes=32)


def dual(operation: Operation, variant: Variant, mode: Mode, in_place: bool) -> Results:
    return evaluate(operation, variant, mode, (), in_place, False, False) | {"v1=v0": 0}


def truth_table(table: int, bits: int, window: Window) -> Results:
    def bit_of(codes: Sequence[int], bit: int) -> int:
        return table >> sum((code >> bit & 1) << 2 - index for index, code in enumerate(codes)) & 1

    kept = OLD & 0xFFFF0000 if bits == 16 else 0
    lanes = zip(*window.columns, strict=True)
    return {"v0": [sum(bit_of(codes, bit) << bit for bit in range(bits)) | kept for codes in lanes]}


def four_sums(window: Window) -> Results:
    types = map(type_of, ("8u8", "4u8", "4u32"))
    columns = [map(kind.elements, codes) for kind, codes in zip(types, window.columns, strict=True)]
    return words(12, [quad_sad(a, b, c, True, 32) for a, b, c in zip(*columns, strict=True)], 4)


def other_cases(inputs: Inputs, rng: random.Random) -> Iterator[Case]:
    three = inputs.of(["u32"] * 3)
    tables = [rng.randrange(256) for _ in range(4 * inputs.variants)]
    sums = inputs.of(["8u8", "4u8", "4u32"], (2, 4, 8))
    pairs = inputs.of(["u64", "u64"])
    for family in FAMILIES:
        for table in tables:
            for bits in (16, 32):
                window = three.part(table % 24, 8)
                yield Case(
                    family,
                    [f"v_bitop3_b{bits} v0, v2, v4, v6 bitop3:{table:#x}"],
                    window.name,
                    truth_table,
                    (table, bits, window),
                )
        yield Case(family, ["v_mqsad_u32_u8 v[12:15], v[2:3], v4, v[8:11]"], sums.name, four_sums, (sums,))
        for low in range(2):
            for high in range(2):
                text = f"v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[{low},{high}]"
                yield Case(family, [text], pairs.name, str, (f"v0=v{2 + low} v1=v{4 + high}",))


def cases(inputs: Inputs) -> Iterator[Case]:
    names = {name for family in FAMILIES for name, kinds in family.encodings.items() if kinds & {"vop3p", "vopd"}}
    for name in sorted(names | {"v_pk_fmac_f16"}):
        if name.startswith("v_pk_") and name != "v_pk_mov_b32":
            yield from packed_cases(name, inputs)
        elif "_mix" in name:
            yield from mixed_cases(name, inputs)
        elif name.startswith("v_dot"):
            yield from dot_cases(name, inputs)
        elif name.startswith("v_dual_"):
            yield from dual_cases(name, inputs)
    yield from other_cases(inputs, inputs.rng("tables"))
