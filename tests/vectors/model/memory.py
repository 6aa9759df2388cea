"""Flat, global, scratch and buffer instructions, and the rows of all memories."""

import re
from collections.abc import Iterator

from . import atomics
from .accesses import Model, Move, atomic_window, parse_move, updated, vector
from .buffers import buffer_cases
from .inputs import Inputs
from .lds import lds_cases
from .rows import FAMILIES, Case, Family
from .scalar_memory import scalar_cases


def address_forms(space: str, family: Family) -> list[tuple[str, str]]:
    """The operands before and after the data, of ways to reach byte 8 of a lane's memory."""
    zero = "null" if family.generation == 12 else "0"
    return {
        "flat": [("v[60:61]", " offset:8")],
        "global": [("v58", ", s[20:21] offset:8"), ("v[60:61]", ", off offset:8")],
        "scratch": [
            ("v62", ", off offset:8"),
            ("off", ", s4 offset:4"),
            ("v62", ", s4 offset:4"),
            ("off", ", off offset:8"),
        ],
        "buffer": [("v58", f", s[24:27], {zero} offen offset:8"), ("v58", ", s[24:27], s4 offen offset:4")],
    }[space]


def vector_memory(name: str, family: Family, model: Model, inputs: Inputs) -> Iterator[Case]:
    space, verb, rest = name.split("_", 2)
    prefix = "scratch" if space == "scratch" else "global"
    forms = address_forms(space, family)
    # A few of each space's instructions try every way to give an address.
    for address, after in forms if rest in ("dword", "b32", "dwordx4", "b128", "add", "add_u32") else forms[:1]:
        scalar = " s4=4" * ("s4" in after)
        if verb == "atomic" and (atomic := atomics.parse(rest)):
            window = atomic_window(atomic, inputs)
            count = atomic.kind.words
            data = vector(4, count * atomic.operands)
            flag = (
                " sc0"
                if family.name in ("942", "950")
                else " th:TH_ATOMIC_RETURN"
                if family.generation == 12
                else " glc"
            )
            # gfx908 and gfx90a flush the inputs of an f32 sum, by LLVM and rocjitsu.
            denormals = 2 if family.name in ("908", "90a") and rest == "add_f32" else 3
            if space == "buffer":
                moves = "".join(f"; v_swap_b32 v{word}, v{4 + word}" for word in range(count))
                copies = "".join(f"v_mov_b32 v{word}, v{4 + word}; " for word in range(count))
                returning = f"{copies}{name} {data}, {address}{after}{flag}{moves}"
                plain = f"{name} {data}, {address}{after}"
            else:
                returning = f"{name} {vector(0, count)}, {address}, {data}{after}{flag}"
                plain = f"{name} {address}, {data}{after}"
            # gfx908's float atomics cannot return.
            returns = (
                space != "buffer"
                and not (family.name == "908" and atomic.kind.form)
                or rest.startswith(("csub", "cmpswap", "cond"))
            )
            for text, gives in (
                [(returning, True), (plain, False)]
                if rest.startswith(("add", "swap"))
                else [(returning if returns else plain, returns)]
            ):
                yield Case(
                    family, [f"global: {text}"], window.name + scalar, updated, (atomic, window, gives, denormals)
                )
        elif verb in ("load", "store") and not re.search("lds|addtid|block|^tr_", rest):
            move = parse_move(name, family)
            data = vector(0 if verb == "load" else 4, move.words)
            operands = f"{data}, {address}" if verb == "load" or space == "buffer" else f"{address}, {data}"
            spellings = [operands, operands.replace(data, data + (".h" if move.half else ".l"), 1)]
            texts = [f"{prefix}: {name} {each}{after}" for each in spellings[: 1 + (family.generation >= 11)]]
            yield Case(family, texts, "memory" + scalar, model.moved, (move, verb == "load", 8, 32))
            if verb == "load" and space != "flat" and move.half is None and address == forms[0][0] and not scalar:
                # Eight lanes load straight to LDS.
                direct = f"{space}_load_lds_{rest}"
                text = f"{direct} {address}{after}" if direct in family.encodings else f"{name} {address}{after} lds"
                yield Case(family, [f"{prefix}_to_lds: {text}"], "memory m0=40 exec=ff", model.to_lds, (move,))
    if "addtid" in rest:
        for lanes in family.lane_counts:
            text = f"global: {name} v{0 if verb == 'load' else 4}, s[20:21] offset:8"
            yield Case(
                family, [text], "memory", model.moved, (Move(4, False, None), verb == "load", 8, 4, lanes), lanes
            )


def cases(inputs: Inputs) -> Iterator[Case]:
    model = Model(inputs)
    for name in sorted({name for family in FAMILIES for name in family.encodings}):
        for family in FAMILIES:
            encodings = family.encodings.get(name, set())
            if encodings & {"flat", "global", "scratch", "buffer"} and re.search(
                "_(load|store|atomic)_(?!.*format)", name
            ):
                yield from vector_memory(name, family, model, inputs)
            elif "ds" in encodings:
                yield from lds_cases(name, family, model, inputs)
            elif "smem" in encodings:
                yield from scalar_cases(name, family, model, inputs)
    for family in FAMILIES:
        yield from buffer_cases(family, model)
