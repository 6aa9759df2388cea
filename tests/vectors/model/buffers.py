"""Where a buffer's descriptor puts an access, and whether it is inside."""

from collections.abc import Iterator
from dataclasses import dataclass

from .accesses import Model, Move
from .rows import Case, Family, Results


@dataclass(frozen=True)
class Buffer:
    """An access by eight lanes, whose index is the lane and whose offset is 12 times that."""

    records: int
    stride: int = 0
    # The two top bits of the second word.
    swizzle: int = 0
    has_format: bool = True
    adds_lane: bool = False
    # On gfx10 and later, OOB_SELECT.
    check: int = 3
    has_index: bool = False
    scalar: int = 0

    def place(self, family: Family, lane: int, word: int) -> int | None:
        """The manuals' "Buffer Addressing", with what was measured."""
        is_gfx9 = family.generation == 9
        index = lane if self.has_index or self.adds_lane else 0
        offset = 4 + 4 * word + (0 if self.has_index or self.adds_lane else 12 * lane)
        swizzles = bool(self.swizzle & 2)
        if is_gfx9 and family.name != "908":
            swizzles &= self.adds_lane
        elif family.generation >= 11:
            swizzles = bool(self.swizzle) and (self.has_index or self.adds_lane)
        # Measured: the scalar offset counts, but for gfx908's plain accesses.
        counted = 0 if family.name == "908" and not self.has_index and not swizzles else self.scalar
        in_bytes = offset + 4 + counted <= self.records
        in_record = index < self.records and offset + 4 <= self.stride
        if is_gfx9:
            inside = self.adds_lane or (index < self.records if self.has_index and self.stride else in_bytes)
        else:
            inside = [
                in_record,
                index < self.records,
                self.records > 0,
                in_record if swizzles and self.stride else in_bytes,
            ][self.check]
        # Measured: format 0 unbinds the buffer.
        if not inside or not self.has_format and not (is_gfx9 and self.adds_lane):
            return None
        if not swizzles:
            return self.scalar + index * self.stride + offset
        size = 16 if self.swizzle == 3 and family.generation >= 11 else 4
        return self.scalar + (index // 8 * self.stride + offset // size * size) * 8 + index % 8 * size + offset % size


BUFFERS = [
    Buffer(50),
    Buffer(60, scalar=32),
    Buffer(16, scalar=32),
    Buffer(44, stride=64),
    Buffer(0),
    Buffer(2048, has_format=False),
    Buffer(5, stride=32, check=1, has_index=True, scalar=8),
    Buffer(5, stride=24, check=0, has_index=True),
    Buffer(1, check=2),
    Buffer(6, stride=32, swizzle=2, has_index=True, check=1),
    Buffer(6, stride=32, swizzle=3, has_index=True, scalar=16),
    Buffer(6, stride=32, swizzle=1, has_index=True, check=1),
]


def buffer_cases(family: Family, model: Model) -> Iterator[Case]:
    is_gfx9 = family.generation == 9
    # On gfx9 the format extends the stride of a buffer that adds the lane.
    by_lane = [Buffer(6, 32, swizzle, has_format=not is_gfx9, adds_lane=True, check=1) for swizzle in (0, 2)]
    for buffer in BUFFERS + by_lane:
        flags = (
            buffer.has_format * (0x20000 if is_gfx9 else 0x14000)
            | buffer.adds_lane << 23
            | (0 if is_gfx9 else buffer.check << 28)
        )
        top = buffer.stride << 16 | buffer.swizzle << 30
        setup = (
            f"s_mov_b32 s72, s20; s_or_b32 s73, s21, {top:#x}; s_mov_b64 s[74:75], s[6:7]; v_mul_u32_u24 v63, 12, v59"
        )
        given = f"memory exec=ff s4={buffer.scalar:x} s6={buffer.records:x} s7={flags:x} scc=1"
        address = (
            "v59, s[72:75], s4 idxen"
            if buffer.has_index
            else "off, s[72:75], s4"
            if buffer.adds_lane
            else "v63, s[72:75], s4 offen"
        )
        for verb, data in (("load", "v[0:2]"), ("store", "v[4:6]")):
            text = f"global: {setup}; buffer_{verb}_dwordx3 {data}, {address} offset:4"
            places = tuple(tuple(buffer.place(family, lane, word) for word in range(3)) for lane in range(8))
            yield Case(family, [text], given, buffer_results, (model, verb == "load", places))


def buffer_results(model: Model, loads: bool, places: tuple[tuple[int | None, ...], ...]) -> Results:
    return model.buffered(loads, Move(12, False, None), lambda lane, word: places[lane][word])
