"""What loads, stores and atomics do, whichever memory they are for.

Each lane's v8 to v15 are its 32 bytes of a memory, before and after the instruction.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .atomics import Atomic
from .inputs import Inputs, Window
from .integer import signed
from .rows import Family, Results, words

# Where each lane's access is, or None if it is outside its buffer. It is given the lane and the word.
Addresses = Callable[[int, int], int | None]


class Wave:
    def __init__(self, registers: dict[int, Sequence[int]], lanes: int) -> None:
        self.before = [
            [registers.get(v, [0])[lane % len(registers.get(v, [0]))] for lane in range(lanes)] for v in range(16)
        ]
        self.vgprs = [list(values) for values in self.before]
        self.lanes = range(lanes)
        self.memory = bytearray().join(
            self.vgprs[v][lane].to_bytes(4, "little") for lane in self.lanes for v in range(8, 16)
        )

    def read(self, address: int | None, size: int) -> int:
        assert address is None or 0 <= address <= len(self.memory) - size
        return 0 if address is None else int.from_bytes(self.memory[address : address + size], "little")

    def write(self, address: int | None, size: int, value: int) -> None:
        if address is not None:
            assert 0 <= address <= len(self.memory) - size
            self.memory[address : address + size] = (value % (1 << 8 * size)).to_bytes(size, "little")

    def results(self) -> Results:
        for v in range(8, 16):
            self.vgprs[v] = [self.read(32 * lane + 4 * (v - 8), 4) for lane in self.lanes]
        results: Results = {}
        for v, (old, new) in enumerate(zip(self.before, self.vgprs, strict=True)):
            changed = [lane for lane in self.lanes if old[lane] != new[lane]]
            if len(changed) <= 8:
                results |= {f"v{v}@{lane}": new[lane] for lane in changed}
            elif new in self.before:
                results[f"v{v}=v{self.before.index(new)}"] = 0
            else:
                period = next(size for size in range(1, len(new) + 1) if new[size:] == new[: len(new) - size])
                results[f"v{v}"] = new[:period]
        return results


@dataclass(frozen=True)
class Move:
    """What a load or store moves, as its name says."""

    size: int
    is_signed: bool
    # For the low or the high half of a register, its shift.
    half: int | None
    # Measured, by hipBLASLt's kernels, which rely on it: with SRAM ECC the other half is cleared.
    clears: bool = False

    @property
    def words(self) -> int:
        return (self.size + 3) // 4

    def load(self, wave: Wave, addresses: Addresses, first: int = 0) -> None:
        for lane in wave.lanes:
            for word in range(self.words):
                value = wave.read(addresses(lane, word), min(self.size, 4))
                value = signed(value, 8 * self.size) & 0xFFFFFFFF if self.is_signed else value
                if self.half is not None:
                    value = (value & 0xFFFF) << self.half | wave.vgprs[first][lane] & ~(0xFFFF << self.half) * (
                        not self.clears
                    )
                wave.vgprs[first + word][lane] = value

    def store(self, wave: Wave, addresses: Addresses, first: int = 4) -> None:
        for lane in wave.lanes:
            for word in range(self.words):
                wave.write(
                    addresses(lane, word), min(self.size, 4), wave.before[first + word][lane] >> (self.half or 0)
                )


def parse_move(name: str, family: Family) -> Move:
    match = re.search(r"_(?:([us]?)(byte|short|dword)(?:x(\d+))?|([biu])(\d+))(?:_|$)", name)
    assert match, name
    size = {"byte": 1, "short": 2, "dword": 4}[match[2]] * int(match[3] or 1) if match[2] else int(match[5]) // 8
    half = 16 * ("_hi" in name) if "d16" in name else None
    return Move(
        size, match[1] == "s" or match[4] == "i", half, half is not None and family.name in ("90a", "942", "950")
    )


def spaced(start: int, stride: int) -> Addresses:
    return lambda lane, word: start + stride * lane + 4 * word


def vector(first: int, count: int, bank: str = "v") -> str:
    return f"{bank}{first}" if count == 1 else f"{bank}[{first}:{first + count - 1}]"


class Model:
    """Its methods each give one kind of instruction's results, on the set of inputs `memory`."""

    def __init__(self, inputs: Inputs) -> None:
        rng = inputs.rng("memory")
        # A prime number of lanes repeat, in which every byte is negative at least once.
        self.registers: dict[int, Sequence[int]] = {
            v: [rng.getrandbits(32) | 0x80808080 * (lane == 0) for lane in range(5)] for v in range(16)
        }
        inputs.define("memory", {f"v{v}": values for v, values in self.registers.items()})

    def moved(self, move: Move, loads: bool, start: int, stride: int, lanes: int = 64) -> Results:
        wave = Wave(self.registers, lanes)
        (move.load if loads else move.store)(wave, spaced(start, stride))
        return wave.results()

    def two_addresses(
        self, move: Move, loads: bool, stores: bool, starts: tuple[int, int], stride: int, lanes: int
    ) -> Results:
        wave = Wave(self.registers, lanes)
        # With offsets of 64 values, only the first lanes stay inside the memory.
        wave.lanes = range(lanes if starts[1] < 32 else 4)
        for index, start in enumerate(starts):
            if loads:
                move.load(wave, spaced(start, stride), index * move.words)
            if stores:
                move.store(wave, spaced(start, stride), 4 + 2 * index)
        wave.lanes = range(lanes)
        return wave.results()

    def to_lds(self, move: Move) -> Results:
        """Both memories start alike. Each lane's value goes to M0, 64, plus the offset, plus its place."""
        wave = Wave(self.registers, 64)
        staged = Wave(self.registers, 64)
        move.load(staged, spaced(8, 32))
        for lane in range(8):
            for word in range(move.words):
                wave.write(72 + lane * (16 if move.size > 4 else 4) + 4 * word, 4, staged.vgprs[word][lane])
        return wave.results()

    def buffered(self, loads: bool, move: Move, addresses: Addresses) -> Results:
        wave = Wave(self.registers, 64)
        wave.lanes = range(8)
        (move.load if loads else move.store)(wave, addresses)
        wave.lanes = range(64)
        return wave.results()

    def scalar_load(self, move: Move, start: int, limit: int) -> Results:
        wave = Wave(self.registers, 64)
        values = [wave.read(at if at < limit else None, min(move.size, 4)) for at in range(start, start + move.size, 4)]
        return {
            f"s{at}": signed(value, 8 * move.size) & 0xFFFFFFFF if move.is_signed else value
            for at, value in enumerate(values)
        }


def updated(atomic: Atomic, window: Window, returns: bool, denormals: int) -> Results:
    """The data are the window's first two columns, and memory, which is v10, its last."""
    values = [atomic.update(old, a, b, denormals) for a, b, old in zip(*window.columns, strict=True)]
    count = atomic.kind.words
    return words(10, values, count) | {f"v{word}=v{10 + word}": 0 for word in range(count * returns)}


def updated_in_turn(atomic: Atomic, window: Window) -> Results:
    """Lanes 0 to 7 all use lane 0's memory, the lowest first."""
    found = [window.columns[2][0]]
    for lane in range(8):
        found.append(atomic.update(found[-1], window.columns[0][lane], window.columns[1][lane], 3))
    return {f"v0@{lane}": found[lane] for lane in range(8)} | {"v10@0": found[8]}


def atomic_window(atomic: Atomic, inputs: Inputs) -> Window:
    kind = atomic.kind
    return inputs.of([kind.name] * 3, (4, 4 + kind.words, 10))
