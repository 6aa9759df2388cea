"""DS instructions that read or write LDS."""

import re
from collections.abc import Iterator

from . import atomics
from .accesses import Model, Move, atomic_window, parse_move, updated, updated_in_turn, vector
from .inputs import Inputs
from .rows import Case, Family


def lds_cases(name: str, family: Family, model: Model, inputs: Inputs) -> Iterator[Case]:
    rest = name[3:]
    loads = rest.startswith(("read", "load")) or "xchg" in rest
    stores = rest.startswith(("write", "store", "wrxchg"))
    if re.search("gws|gs_reg|bvh|ordered|permute|swizzle|_tr_|nop|append|consume", rest):
        return
    if re.search("(read|write|xchg)2|2addr", rest):
        move = parse_move(name, family)
        unit = move.size * (64 if re.search("st64|stride64", rest) else 1)
        operands = (
            [vector(0, 2 * move.words)] * loads + ["v58"] + [vector(4, move.words), vector(6, move.words)] * stores
        )
        offsets = (1, 3) if unit < 64 else (0, 1)
        text = f"lds: {name} {', '.join(operands)} offset0:{offsets[0]} offset1:{offsets[1]}"
        arguments = (move, loads, stores, (offsets[0] * unit, offsets[1] * unit), 32, 64)
        yield Case(family, [text], "memory" + " exec=f" * (unit > 64), model.two_addresses, arguments)
    elif "addtid" in rest:
        for lanes in family.lane_counts:
            text = f"lds: {name} v{0 if loads else 4} offset:8"
            yield Case(family, [text], "memory m0=10", model.moved, (Move(4, False, None), loads, 24, 4, lanes), lanes)
    elif (loads or stores) and "xchg" not in rest and "src2" not in rest:
        move = parse_move(name, family)
        data = vector(0 if loads else 4, move.words)
        spellings = [data, data + (".h" if move.half else ".l")][: 1 + (family.generation >= 11)]
        texts = [f"lds: {name} {f'{each}, v58' if loads else f'v58, {each}'} offset:8" for each in spellings]
        yield Case(family, texts, "memory", model.moved, (move, loads, 8, 32))
    else:
        atomic = atomics.parse(rest)
        assert atomic, name
        window = atomic_window(atomic, inputs)
        count = atomic.kind.words
        returns = "rtn" in rest
        operands = (
            [vector(0, count)] * returns + ["v58"] + [vector(4 + count * at, count) for at in range(atomic.operands)]
        )
        text = f"{name} {', '.join(operands)} offset:8"
        if "src2" in rest:
            # The datum is in LDS too, here two words on, and is put back as zero.
            put = f"ds_write_b{32 * count} v58, {vector(4, count)} offset:16"
            clear = f"ds_write_b{32 * count} v58, {vector(2, count)} offset:16"
            text = f"{put}; v_add3_u32 v63, v58, 8, 0; {name} v63 offset:2; {clear}"
        flushes = atomic.verb == "add" and atomic.kind.name in ("f32", "2f16")
        for denormals in range(4) if flushes and not returns else [3]:
            given = window.name + f" mode={0x300 + 0x50 * denormals:x}" * (denormals < 3)
            yield Case(family, [f"lds: {text}"], given, updated, (atomic, window, returns, denormals))
        if returns and count == 1 and atomic.verb in ("add", "inc", "cmpst", "cmpstore") and not atomic.kind.form:
            yield Case(
                family,
                [f"lds: {text.replace('v58', 'v62')}"],
                f"{window.name} exec=ff",
                updated_in_turn,
                (atomic, window),
            )
