"""Families, and the rows of a file: a case's results on each family that assembles its text."""

import re
import subprocess
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

NAMES = ["900", "906", "908", "90a", "942", "950", "1012", "1030", "1100", "1150", "1200"]
HEADER = "# Written by `generate`: the results are the model's, and were not seen on hardware.\n"

# Registers, and their new values: one for a scalar, else a list that repeats over the lanes.
Results = dict[str, int | Sequence[int]]


@dataclass(frozen=True)
class Family:
    name: str
    generation: int
    # The encodings of each mnemonic, as LLVM's disassembler knows them.
    encodings: dict[str, set[str]] = field(compare=False, repr=False)

    @property
    def lane_counts(self) -> list[int]:
        return [64] if self.generation == 9 else [64, 32]


def read_families() -> list[Family]:
    table = Path(__file__).parents[3] / "host/emulator/src/isa/opcodes.txt"
    families = [Family(name, int(name[:-2]), {}) for name in NAMES]
    for line in table.read_text().splitlines()[1:]:
        *numbers, encoding, name = line.split()
        for family, number in zip(families, numbers, strict=True):
            if number != "---":
                family.encodings.setdefault(name, set()).add(encoding)
    return families


FAMILIES = read_families()


@dataclass
class Case:
    family: Family
    # Spellings of the instructions. The first that LLVM accepts is used; with none there is no row.
    texts: Sequence[str]
    inputs: str
    # Gives the results from the arguments. Cases with equal ones share a call.
    model: Callable[..., Results | str]
    arguments: tuple[Hashable, ...] = ()
    lanes: int | None = None


def instructions(text: str) -> list[str]:
    return re.sub(r"^\w+: ", "", text).split("; ")


def accepted(family: Family, texts: set[str]) -> set[str]:
    lines = sorted({line for text in texts for line in instructions(text)})
    source = "\n".join(lines)
    if family.generation == 9:
        source = re.sub(r"mask(\d+)", r"s[\1:\1+1]", source)
    else:
        source = re.sub(r"\bvcc\b", "vcc_lo", re.sub(r"mask(\d+)", r"s\1", source))
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu=gfx{family.name}", "-filetype=null"]
    command += ["-mattr=+real-true16"] * (family.generation >= 11)
    ran = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert ran.returncode in (0, 1), ran.stderr[-2000:]
    refused = {lines[int(n) - 1] for n in re.findall(r"<stdin>:(\d+):\d+: error", ran.stderr)}
    return {text for text in texts if refused.isdisjoint(instructions(text))}


def shortest(values: Sequence[int]) -> list[int]:
    """The shortest start that gives the same 64 lanes when repeated."""
    lanes = (list(values) * 64)[:64]
    return next(lanes[:size] for size in range(1, 65) if lanes[size:] == lanes[: 64 - size])


def spell(results: Results | str) -> str:
    """A name that ends in `~` is approximate, and one that has `=` is complete."""
    if isinstance(results, str):
        return results
    words = []
    for name, values in results.items():
        numbers = [values] if isinstance(values, int) else shortest(values)
        sign = "" if name.endswith("~") or "=" in name else "="
        words.append(name + sign + ",".join(f"{number:x}" for number in numbers if "=" not in name))
    return " ".join(words)


def ranges(names: set[str]) -> str:
    marks = "".join("x" if name in names else " " for name in NAMES)
    runs = [(NAMES[run.start()], NAMES[run.end() - 1]) for run in re.finditer("x+", marks)]
    return ",".join(first if first == last else f"{first}-{last}" for first, last in runs)


def write_rows(path: Path, all_cases: Iterable[Case]) -> None:
    cases = list(all_cases)
    valid = {
        family: accepted(family, {text for c in cases if c.family is family for text in c.texts}) for family in FAMILIES
    }
    known: dict[Hashable, str] = {}
    groups: dict[tuple[str, str], dict[tuple[str, int | None], set[str]]] = {}
    for case in cases:
        text = next((text for text in case.texts if text in valid[case.family]), None)
        if text is not None:
            key = (case.model, case.arguments)
            if key not in known:
                known[key] = spell(case.model(*case.arguments))
            lanes = None if case.family.generation == 9 else case.lanes
            group = groups.setdefault((case.inputs, known[key]), {})
            group.setdefault((text, lanes), set()).add(case.family.name)
    lines = []
    for (inputs, results), group in groups.items():
        values = f"{inputs} | {results}".rstrip()
        for (text, lanes), names in group.items():
            lines.append(f"{ranges(names)}{f'/{lanes}' if lanes else ''} | {text} | {values}\n")
            values = '" | "'
    path.write_text(HEADER + "".join(lines))


def lane_mask(flags: Sequence[int]) -> int:
    return sum(bool(flags[lane % len(flags)]) << lane for lane in range(64))


def words(first: int, values: Sequence[int], count: int, sign: str = "") -> Results:
    """The registers from `first` on that hold values of `count` words."""
    return {f"v{first + word}{sign}": [value >> 32 * word & 0xFFFFFFFF for value in values] for word in range(count)}
