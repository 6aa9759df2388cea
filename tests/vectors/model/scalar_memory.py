"""Scalar loads, stores and atomics."""

from collections.abc import Iterator

from . import atomics
from .accesses import Model, atomic_window, parse_move, vector
from .inputs import Inputs
from .rows import Case, Family


def scalar_cases(name: str, family: Family, model: Model, inputs: Inputs) -> Iterator[Case]:
    base = "s[24:27]" if "buffer" in name else "s[20:21]"
    if "_load_" in name and "scratch" not in name:
        move = parse_move(name, family)
        data = vector(0, move.words, "s")
        yield Case(family, [f"global: {name} {data}, {base}, 0x28"], "memory", model.scalar_load, (move, 40, 2048))
        if move.size == 16:
            given = "memory s12=20"
            yield Case(family, [f"global: {name} {data}, {base}, s12"], given, model.scalar_load, (move, 32, 2048))
            yield Case(
                family, [f"global: {name} {data}, {base}, s12 offset:8"], given, model.scalar_load, (move, 40, 2048)
            )
        if move.size == 16 and "buffer" in name:
            text = f"global: s_mov_b32 s26, 48; {name} {data}, {base}, 0x28; s_movk_i32 s26, 2048"
            yield Case(family, [text], "memory", model.scalar_load, (move, 40, 48))
    elif "_store_" in name and "scratch" not in name:
        count = parse_move(name, family).words
        given = "memory " + " ".join(f"s{4 + word}={0xA0 + word:x}" for word in range(count))
        stored = " ".join(f"v{10 + word}@1={0xA0 + word:x}" for word in range(count))
        yield Case(family, [f"global: {name} {vector(4, count, 's')}, {base}, 0x28"], given, str, (stored,))
    elif "_atomic_" in name:
        atomic = atomics.parse(name.split("_atomic_")[1])
        assert atomic, name
        window = atomic_window(atomic, inputs)
        count = atomic.kind.words
        for lane in inputs.rng(atomic.verb).sample(range(31), 2):
            a, b, old = (column[lane] for column in window.columns)
            data = a | b << 32 * count
            given = " ".join(
                f"s{4 + word}={data >> 32 * word & 0xFFFFFFFF:x}" for word in range(count * atomic.operands)
            )
            new = atomic.update(old, a, b, 3)
            results = [
                f"s{4 + w}={old >> 32 * w & 0xFFFFFFFF:x} v{10 + w}@{lane}={new >> 32 * w & 0xFFFFFFFF:x}"
                for w in range(count)
            ]
            text = f"global: {name} {vector(4, count * atomic.operands, 's')}, {base}, {32 * lane + 8} glc"
            yield Case(family, [text], f"{window.name} {given}", str, (" ".join(results),))
