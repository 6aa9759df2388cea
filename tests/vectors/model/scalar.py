"""Scalar arithmetic. A row runs once for each lane, whose vector registers stand for scalar ones."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .floats import USUAL_MODE, Mode
from .forms import random_mode
from .inputs import OLD, Inputs, Window, constant, type_of
from .integer import RELATIONS, bits_of, first, first_unlike_sign, pack, reverse, signed
from .operation import Operation, named, run
from .rows import FAMILIES, Case, Results, words


@dataclass
class State:
    """What an instruction may read and change beside its sources."""

    destination: int
    scc: int
    exec: int


@dataclass(frozen=True, eq=False)
class Scalar:
    names: list[str]
    # The destination's type, or `-`, then the sources'.
    types: list[str]
    # Takes the state and the sources, and gives the unbounded result.
    function: Callable[..., int]
    # SCC, from the unbounded result and the sources. None leaves it.
    scc: Callable[..., object] | None


SCALARS: list[Scalar] = []


def stateful(names: str, types: str, function: Callable[..., int], scc: Callable[..., object] | None = None) -> None:
    SCALARS.append(Scalar([f"s_{name}" for name in names.split()], types.split(), function, scc))


def define(names: str, types: str, function: Callable[..., int], scc: Callable[..., object] | None = None) -> None:
    stateful(names, types, lambda _, *sources: function(*sources), scc)


def nonzero(bits: int) -> Callable[..., bool]:
    return lambda result, *_: result % (1 << bits) != 0


def carries(result: int, *_: int) -> bool:
    return not 0 <= result < 1 << 32


def overflows(result: int, *_: int) -> bool:
    return result != signed(result, 32)


def with_exec(logic: Callable[[int, int], int], bits: int, saves: bool) -> Callable[[State, int], int]:
    def function(state: State, a: int) -> int:
        old = state.exec % (1 << bits)
        new = logic(a, old) % (1 << bits)
        state.exec += new - old
        state.scc = int(new != 0)
        return old if saves else new

    return function


def field(a: int, control: int, bits: int, is_signed: bool) -> int:
    size = control >> 16 & 0x7F
    value = a >> control % bits
    return signed(value, size) if is_signed else value & (1 << size) - 1


def quads(a: int, bits: int) -> list[int]:
    return [int(a >> bit & 15 != 0) for bit in range(0, bits, 4)]


LOGIC: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "andn1 and_not0": lambda a, b: ~a & b,
    "andn2 and_not1": lambda a, b: a & ~b,
    "orn1 or_not0": lambda a, b: ~a | b,
    "orn2 or_not1": lambda a, b: a | ~b,
}

for n in (32, 64):
    b, i = f"b{n}", f"i{n}"
    for verbs, logic in LOGIC.items():
        for verb in verbs.split():
            define(f"{verb}_{b}", f"{b} {b} {b}", logic, nonzero(n))
            stateful(f"{verb}_saveexec_{b}", f"{b} {b}", with_exec(logic, n, saves=True))
            stateful(f"{verb}_wrexec_{b}", f"{b} {b}", with_exec(logic, n, saves=False))
    define(f"mov_{b}", f"{b} {b}", lambda a: a)
    stateful(f"cmov_{b}", f"{b} {b}", lambda state, a: a if state.scc else state.destination)
    stateful(f"cselect_{b}", f"{b} {b} {b}", lambda state, a, b: a if state.scc else b)
    define(f"not_{b}", f"{b} {b}", operator.invert, nonzero(n))
    define(f"lshl_{b}", f"{b} {b} u32.shift", lambda a, by, n=n: a << by % n, nonzero(n))
    define(f"lshr_{b}", f"{b} {b} u32.shift", lambda a, by, n=n: a >> by % n, nonzero(n))
    define(f"ashr_{i}", f"{i} {i} u32.shift", lambda a, by, n=n: a >> by % n, nonzero(n))
    define(f"bfm_{b}", f"{b} u32.shift u32.shift", lambda size, at, n=n: (1 << size % n) - 1 << at % n)
    define(f"bfe_u{n}", f"{b} {b} u32.field", lambda a, c, n=n: field(a, c, n, False), nonzero(n))
    define(f"bfe_{i}", f"{i} {i} u32.field", lambda a, c, n=n: field(a, c, n, True), nonzero(n))
    define(f"brev_{b}", f"{b} {b}", lambda a, n=n: reverse(a, n))
    define(f"wqm_{b}", f"{b} {b}", lambda a, n=n: pack([15 * each for each in quads(a, n)], 4), nonzero(n))
    define(f"quadmask_{b}", f"{b} {b}", lambda a, n=n: pack(quads(a, n), 1), nonzero(n))
    define(f"flbit_i32_{b} clz_i32_u{n}", f"i32 {b}", lambda a, n=n: first(bits_of(a, n)[::-1]))
    names = "flbit_i32 cls_i32" if n == 32 else "flbit_i32_i64 cls_i32_i64"
    define(names, f"i32 {i}", lambda a, n=n: first_unlike_sign(a, n))
    define(f"ff0_i32_{b}", f"i32 {b}", lambda a, n=n: first(bits_of(~a, n)))
    define(f"ff1_i32_{b} ctz_i32_{b}", f"i32 {b}", lambda a, n=n: first(bits_of(a, n)))
    for bit in (0, 1):
        define(f"bcnt{bit}_i32_{b}", f"i32 {b}", lambda a, n=n, bit=bit: bits_of(a, n).count(bit), nonzero(32))
        define(f"bitcmp{bit}_{b}", f"- {b} u32.shift", lambda a, at, n=n, bit=bit: a >> at % n & 1 == bit, nonzero(1))
        stateful(
            f"bitset{bit}_{b}",
            f"{b} u32.shift",
            lambda state, at, n=n, bit=bit: state.destination & ~(1 << at % n) | bit << at % n,
        )

UNSIGNED, SIGNED = "u32 u32 u32", "i32 i32 i32"
define("add_u32 add_co_u32", UNSIGNED, operator.add, carries)
define("sub_u32 sub_co_u32", UNSIGNED, operator.sub, carries)
define("add_i32 add_co_i32", SIGNED, operator.add, overflows)
define("sub_i32 sub_co_i32", SIGNED, operator.sub, overflows)
stateful("addc_u32 add_co_ci_u32", UNSIGNED, lambda state, a, b: a + b + state.scc, carries)
stateful("subb_u32 sub_co_ci_u32", UNSIGNED, lambda state, a, b: a - b - state.scc, carries)
for name, function in (("add_nc", operator.add), ("sub_nc", operator.sub), ("mul", operator.mul)):
    define(f"{name}_u64", "u64 u64 u64", function)
define("mul_i32", SIGNED, operator.mul)
for by in range(1, 5):
    define(f"lshl{by}_add_u32", UNSIGNED, lambda a, b, by=by: (a << by) + b, carries)
for t, types in (("u32", UNSIGNED), ("i32", SIGNED)):
    define(f"mul_hi_{t}", types, lambda a, b: a * b >> 32)
    define(f"min_{t}", types, min, lambda _, a, b: a < b)
    define(f"max_{t}", types, max, lambda _, a, b: a >= b)
for t in ("u32", "i32", "u64"):
    for relation, test in RELATIONS.items():
        define(f"cmp_{relation.replace('ne', 'lg')}_{t}", f"- {t} {t}", test, nonzero(1))
        define(f"cmpk_{relation.replace('ne', 'lg')}_{t}", f"- {t} {t[0]}16", test, nonzero(1))
define("abs_i32", "i32 i32", abs, nonzero(32))
define("absdiff_i32", SIGNED, lambda a, b: abs(signed(a - b, 32)), nonzero(32))
define("sext_i32_i8", "i32 u32", lambda a: signed(a, 8))
define("sext_i32_i16", "i32 u32", lambda a: signed(a, 16))
define("bitreplicate_b64_b32", "b64 b32", lambda a: pack([3 * bit for bit in bits_of(a, 32)], 2))
for low in "lh":
    for high in "lh":
        shifts = (16 * (low == "h"), 16 * (high == "h"))
        define(f"pack_{low}{high}_b32_b16", UNSIGNED, lambda a, b, s=shifts: pack([a >> s[0], b >> s[1]], 16))
# The destination of these is also their first source, and their last is in the instruction.
define("movk_i32", "i32 i32 i16", lambda _, k: k)
stateful("cmovk_i32", "i32 i32 i16", lambda state, a, k: k if state.scc else a)
define("addk_i32 addk_co_i32", "i32 i32 i16", operator.add, overflows)
define("mulk_i32", "i32 i32 i16", operator.mul)


def evaluate(scalar: Scalar, window: Window, flags: Window, last: int | None, output: int) -> Results:
    """`last` stands for the last source."""
    kinds = [type_of(name) for name in scalar.types[1:]]
    values, states = [], []
    for lane in range(window.length):
        codes = [column[lane] for column in window.columns]
        if last is not None:
            codes[len(kinds) - 1 :] = [last]
        sources = [kind.integer(code) for kind, code in zip(kinds, codes, strict=True)]
        state = State(OLD, flags.columns[0][lane], flags.columns[1][lane])
        values.append(scalar.function(state, *sources))
        if scalar.scc:
            state.scc = int(bool(scalar.scc(values[-1], *sources)))
        states.append(state)
    results = {} if scalar.types[0] == "-" else words(output, values, type_of(scalar.types[0]).words)
    if (sccs := tuple(state.scc for state in states)) != flags.columns[0]:
        results["v10"] = sccs
    if (execs := [state.exec for state in states]) != list(flags.columns[1]):
        results |= words(12, execs, type_of(scalar.types[0]).words)
    return results


def register(number: int, name: str) -> str:
    return f"s[{number}:{number + 1}]" if type_of(name).words == 2 else f"s{number}"


def integer_cases(scalar: Scalar, inputs: Inputs, flags: Window) -> Iterator[Case]:
    result, *sources = scalar.types
    rng = inputs.rng(scalar.names[0])
    has_constant = sources[-1].endswith("16")
    window = inputs.of(sources[:1] if has_constant else sources)
    operands = [register(0, result)] if result != "-" and not has_constant else []
    operands += [register(2 + 2 * index, name) for index, name in enumerate(sources)]
    trials: list[tuple[Window, Window, str, int | None]] = []
    if has_constant:
        trials += [(window, flags, hex(k), k) for k in (0xFFFF, rng.choice([0x80, 0x8000, 0xFF]))]
    else:
        trials.append((window, flags, operands[-1], None))
        if rng.random() < 0.3 * inputs.variants:
            start = rng.randrange(24)
            trials.append((window.part(start, 8), flags.part(start, 8), *constant(type_of(sources[-1]), rng)))
    for part, part_flags, text, last in trials:
        arguments = (scalar, part, part_flags, last, 2 if has_constant else 0)
        for name in scalar.names:
            for family in FAMILIES:
                if name in family.encodings:
                    instruction = f"scalar: {name} {', '.join([*operands[:-1], text])}"
                    yield Case(family, [instruction], f"{part.name} {part_flags.name}", evaluate, arguments)


def evaluate_float(operation: Operation, name: str, window: Window, mode: Mode, omod: int) -> Results:
    """A 16-bit result clears the high half."""
    outcomes = []
    for codes in map(list, zip(*window.columns, strict=True)):
        if re.search("fma[am]k", name):
            codes[1 if "mk" in name else 2] = 0x40490FDB
        codes[0] >>= 16 * ("_hi_" in name)
        operands = [code % (1 << kind.bits) for kind, code in zip(operation.sources, codes, strict=True)]
        outcomes.append(run(operation, operands, mode, omod=omod))
    if operation.result is None:
        return {"v10": [flag for _, flag in outcomes]}
    return {"v0" + "~" * operation.approximate: [value for value, _ in outcomes]}


def float_cases(name: str, inputs: Inputs) -> Iterator[Case]:
    """Each computes what the vector instruction of its name does."""
    operation = named(re.sub("^(v_)?s_", "v_", name).replace("_hi_", "_"))
    assert operation, name
    in_place = "fmac" in name
    whole = inputs.of([kind.name for kind in operation.sources], (2, 4, 0) if in_place else (2, 4, 6))
    operands = ["s0"] * bool(operation.result) + ["s2", "s4", "s6"][: len(operation.sources) - in_place]
    if re.search("fma[am]k", name):
        operands[2 if "mk" in name else 3] = "0x40490fdb"
    rng = inputs.rng(name)
    trials = [(whole, USUAL_MODE)]
    if operation.result:
        trials += [(whole.part(rng.randrange(24), 8), random_mode(rng)) for _ in range(inputs.variants)]
    for window, bits in trials:
        omod = int(name.startswith("v_") and window is not whole)
        text = f"scalar: {name} {', '.join(operands)}" + " mul:2" * omod
        given = window.name + f" mode={bits:x}" * (bits != USUAL_MODE)
        for family in FAMILIES:
            if name in family.encodings:
                arguments = (operation, name, window, Mode(bits, family.generation == 12), omod)
                yield Case(family, [text], given, evaluate_float, arguments)


def cases(inputs: Inputs) -> Iterator[Case]:
    rng = inputs.rng("flags")
    sccs = tuple(rng.getrandbits(1) for _ in range(31))
    execs = tuple(rng.choice([0, (1 << 64) - 1, rng.getrandbits(64), rng.getrandbits(64)]) for _ in range(31))
    inputs.define("flags", {"v10": sccs} | words(12, execs, 2))
    for scalar in SCALARS:
        yield from integer_cases(scalar, inputs, Window("flags", (sccs, execs)))
    for name in sorted({name for family in FAMILIES for name in family.encodings}):
        if re.match(r"(v_)?s_(cvt_|\w+_f(16|32)$)", name):
            yield from float_cases(name, inputs)
