"""Instructions in which a lane sees other lanes."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from .inputs import Inputs
from .integer import reverse
from .rows import FAMILIES, Case, Results

# In every lane v0 is OLD, v2 is FIRST plus the lane, v3 SECOND plus it, and v4 any number.
OLD, FIRST, SECOND = 0xEE, 0x100, 0x200
SOME_LANES = 0xBFFB_7FDE_F7FF_DDFC
ALL_LANES = (1 << 64) - 1


@dataclass(frozen=True)
class Dpp:
    control: str
    # For each lane, where its value comes from.
    sources: tuple[int | None, ...]
    generations: range
    row_mask: int = 15
    bank_mask: int = 15
    bound_control: bool = False
    fetch_inactive: bool = False

    @property
    def text(self) -> str:
        if self.control.startswith("dpp8"):
            return self.control + " fi:1" * self.fetch_inactive
        masks = f" row_mask:{self.row_mask}" * (self.row_mask != 15)
        masks += f" bank_mask:{self.bank_mask}" * (self.bank_mask != 15)
        return self.control + masks + " bound_ctrl:1" * self.bound_control + " fi:1" * self.fetch_inactive

    @property
    def period(self) -> int:
        """Of the results, if the inputs repeat every 16 lanes."""
        return 16 if self.row_mask == 15 and not self.control.startswith(("wave", "row_bcast")) else 64

    def fetch(self, values: Sequence[int], active: Sequence[bool], lane: int) -> int | None:
        """The lane's first operand, or None if it does not run the instruction."""
        if not (self.row_mask >> lane // 16 & 1 and self.bank_mask >> lane // 4 % 4 & 1):
            return None
        source = self.sources[lane]
        if source is not None and (active[source] or self.fetch_inactive):
            return values[source % len(values)]
        return 0 if self.bound_control or self.control.startswith("dpp8") else None


def controls(rng: random.Random) -> list[tuple[str, Callable[[int], int | None], range]]:
    """Each kind of control, with those that stay within a row first."""
    n = rng.randint(1, 15)
    quad = [rng.randrange(4) for _ in range(4)]
    eight = [rng.randrange(8) for _ in range(8)]
    every, old, new = range(9, 13), range(9, 10), range(10, 13)
    return [
        (f"quad_perm:{quad}".replace(" ", ""), lambda i: i - i % 4 + quad[i % 4], every),
        (f"row_shl:{n}", lambda i: i + n if i % 16 + n < 16 else None, every),
        (f"row_shr:{n}", lambda i: i - n if i % 16 >= n else None, every),
        (f"row_ror:{n}", lambda i: i - i % 16 + (i - n) % 16, every),
        ("row_mirror", lambda i: i - i % 16 + 15 - i % 16, every),
        ("row_half_mirror", lambda i: i - i % 8 + 7 - i % 8, every),
        (f"row_share:{n}", lambda i: i - i % 16 + n, new),
        (f"row_newbcast:{n}", lambda i: i - i % 16 + n, old),
        (f"row_xmask:{n}", lambda i: i ^ n, new),
        (f"dpp8:{eight}".replace(" ", ""), lambda i: i - i % 8 + eight[i % 8], new),
        ("wave_shl:1", lambda i: i + 1 if i < 63 else None, old),
        ("wave_shr:1", lambda i: i - 1 if i > 0 else None, old),
        ("wave_rol:1", lambda i: (i + 1) % 64, old),
        ("wave_ror:1", lambda i: (i - 1) % 64, old),
        ("row_bcast:15", lambda i: i - i % 16 - 1 if i >= 16 else None, old),
        ("row_bcast:31", lambda i: 31 if i >= 32 else None, old),
    ]


def with_options(control: tuple[str, Callable[[int], int | None], range], rng: random.Random, row_mask: int) -> Dpp:
    text, source, generations = control
    sources = tuple(map(source, range(64)))
    fetch_inactive = 10 in generations and rng.random() < 0.25
    generations = range(10, 13) if fetch_inactive else generations
    if text.startswith("dpp8"):
        return Dpp(text, sources, generations, fetch_inactive=fetch_inactive)
    bank_mask = rng.choice([15, 15, rng.randrange(1, 16)])
    return Dpp(text, sources, generations, row_mask, bank_mask, rng.random() < 0.5, fetch_inactive)


def random_dpp(rng: random.Random) -> Dpp:
    return with_options(rng.choice(controls(rng)[:10]), rng, 15)


def in_active(active: int, lanes: int, value: Callable[[int], int | None], old: int = OLD) -> list[int]:
    found = [value(lane) if active >> lane & 1 else None for lane in range(lanes)]
    return [old if each is None else each for each in found]


def moved(dpp: Dpp, active: int, wide: bool, lanes: int) -> Results:
    flags = [bool(active >> lane & 1) for lane in range(64)]
    firsts = {"v0": FIRST, "v1": SECOND} if wide else {"v0": FIRST}
    return {
        name: in_active(active, lanes, partial(dpp.fetch, range(first, first + 64), flags))
        for name, first in firsts.items()
    }


def pulled(source: Callable[[int], int], inactive: str, active: int, lanes: int) -> Results:
    """`inactive` is what an inactive lane gives: its "value", "zero" or "nothing"."""

    def value(lane: int) -> int | None:
        if active >> source(lane) & 1 or inactive == "value":
            return FIRST + source(lane)
        return 0 if inactive == "zero" else None

    return {"v0": in_active(active, lanes, value)}


def pushed(targets: Sequence[int], active: int, lanes: int) -> Results:
    received = {targets[lane]: FIRST + lane for lane in range(lanes) if active >> lane & 1}
    return {"v0": in_active(active, lanes, lambda lane: received.get(lane, 0))}


def swizzled(offset: int, lane: int) -> int:
    mask = offset & 31
    if offset >= 0xE000:
        within = reverse(lane & 31, 5) >> mask.bit_count() | lane & mask
    elif offset >= 0xC000:
        rotation = (offset >> 5 & 31) * (-1 if offset & 0x400 else 1)
        within = lane & mask | lane + rotation & ~mask
    elif offset >= 0x8000:
        within = lane & ~3 | offset >> 2 * (lane & 3) & 3
    else:
        within = (lane & mask | offset >> 5 & 31) ^ offset >> 10 & 31
    return lane & 32 | within & 31


def counted(numbers: Sequence[int], first: int, active: int, lanes: int) -> Results:
    def count(lane: int) -> int:
        return (numbers[lane] * 0x01030507 & ((1 << lane) - 1) >> first & 0xFFFFFFFF).bit_count() + FIRST + lane

    return {"v0": in_active(active, lanes, count), "v5": in_active(active, lanes, lambda lane: 0, 0)}


def swapped(width: int) -> Results:
    """The odd groups of v2 change places with the even groups of v3."""
    return {
        "v2": [SECOND + lane - width if lane & width else FIRST + lane for lane in range(64)],
        "v3": [SECOND + lane if lane & width else FIRST + lane + width for lane in range(64)],
    }


Trial = tuple[str, str, Callable[[], Results | str]]


def permutations(numbers: list[int], generation: int, lanes: int, rng: random.Random) -> Iterator[Trial]:
    """Each is a text, more inputs, and the model."""
    some = f"exec={SOME_LANES:x}"
    selectors = rng.getrandbits(64)
    for name, across in (("v_permlane16", 0), ("v_permlanex16", 16)):
        for op_sel, inactive in (("", "nothing"), (" op_sel:[1,0]", "value"), (" op_sel:[0,1]", "zero")):
            fixed = [(lane & ~15 ^ across) + (selectors >> lane % 16 * 4 & 15) for lane in range(64)]
            scalars = f"{some} s4={selectors & 0xFFFFFFFF:x} s5={selectors >> 32:x}"
            model = partial(pulled, fixed.__getitem__, inactive, SOME_LANES, 64)
            yield f"{name}_b32 v0, v2, s4, s5{op_sel}", scalars, model
            variable = [(lane & ~15 ^ across) + numbers[lane] % 16 for lane in range(64)]
            yield (
                f"{name}_var_b32 v0, v2, v4{op_sel}",
                some,
                partial(pulled, variable.__getitem__, inactive, SOME_LANES, 64),
            )
    other_half = partial(pulled, lambda lane: lane ^ 32, "value", SOME_LANES, 64)
    yield "v_permlane64_b32 v0, v2", some, other_half if lanes == 64 else str
    for width in (16, 32):
        for form in ("e32", "e64"):
            yield f"v_permlane{width}_swap_b32_{form} v2, v3", "", partial(swapped, width)

    # On gfx10 and gfx11 these stay within each half of a wave of 64.
    group = 32 if generation in (10, 11) else lanes
    partners = [lane - lane % group + (numbers[lane] + 12) // 4 % group for lane in range(lanes)]
    yield "ds_bpermute_b32 v0, v4, v2 offset:12", some, partial(pulled, partners.__getitem__, "zero", SOME_LANES, lanes)
    yield (
        "ds_bpermute_fi_b32 v0, v4, v2 offset:12",
        some,
        partial(pulled, partners.__getitem__, "value", SOME_LANES, lanes),
    )
    yield "ds_permute_b32 v0, v4, v2 offset:12", some, partial(pushed, partners, SOME_LANES, lanes)
    for offset in (0x041F, 0x3C1F, 0x00F8, 0x5A6B, 0x801B, 0x80D2, 0xC0A0, 0xC4A3, 0xE000, 0xE010, 0xE003):
        yield (
            f"ds_swizzle_b32 v0, v2 offset:{offset:#x}",
            some,
            partial(pulled, partial(swizzled, offset), "zero", SOME_LANES, 64),
        )


def single_lanes(numbers: list[int], lanes: int) -> Iterator[Trial]:
    for lane in (0, 31, 45, 70):
        found = lane % lanes
        yield "v_readlane_b32 s0, v2, s4", f"s4={lane:x} exec=0", partial(str, f"s0={FIRST + found:x}")
        yield "v_writelane_b32 v0, 17, s4", f"s4={lane:x} exec=0", partial(str, f"v0@{found}=11")
    for active in (0, 0x30, 0x300 << 32):
        first = next((lane for lane in range(lanes) if active >> lane & 1), 0)
        yield "v_readfirstlane_b32 s0, v2", f"exec={active:x}", partial(str, f"s0={FIRST + first:x}")
    for half, first in (("lo", 0), ("hi", 32)):
        text = f"v_mul_lo_u32 v5, v4, s4; v_mbcnt_{half}_u32_b32 v0, v5, v2; v_mov_b32 v5, 0"
        yield text, f"s4=1030507 exec={SOME_LANES:x}", partial(counted, numbers, first, SOME_LANES, 64)


def cases(inputs: Inputs) -> Iterator[Case]:
    numbers = [inputs.rng("lanes", lane).randrange(512) for lane in range(64)]
    values = {"v0": [OLD], "v1": [OLD], "v2": range(FIRST, FIRST + 64), "v3": range(SECOND, SECOND + 64), "v4": numbers}
    inputs.define("lanes", values)
    for family in FAMILIES:
        rng = inputs.rng("dpp")
        for turn in range(3 * inputs.variants):
            for control in controls(rng):
                dpp = with_options(control, rng, rng.choice([15, rng.randrange(1, 16)]))
                active = SOME_LANES if turn else ALL_LANES
                if family.generation in dpp.generations:
                    given = "lanes" + f" exec={active:x}" * (turn > 0)
                    yield Case(family, [f"v_mov_b32_dpp v0, v2 {dpp.text}"], given, moved, (dpp, active, False, 64))
                    if "newbcast" in dpp.control:
                        yield Case(
                            family, [f"v_mov_b64_dpp v[0:1], v[2:3] {dpp.text}"], given, moved, (dpp, active, True, 64)
                        )
        by_size = {
            lanes: [
                *permutations(numbers, family.generation, lanes, inputs.rng("permute")),
                *single_lanes(numbers, lanes),
            ]
            for lanes in family.lane_counts
        }
        for trials in zip(*by_size.values(), strict=True):
            text, given, _ = trials[0]
            results = [model() for _, _, model in trials]
            sizes = [None] if results[0] == results[-1] else family.lane_counts
            for lanes, result in zip(sizes, results, strict=False):
                yield Case(family, [text], f"lanes {given}".strip(), partial(lambda found: found, result), (), lanes)
