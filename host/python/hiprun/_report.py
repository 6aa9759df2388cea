"""What a launch printed, found and measured."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar

from hiprun import _native
from hiprun._errors import Fault, Findings, Loss, Timeout
from hiprun._records import Record

__tracebackhide__ = True
_Data = TypeVar("_Data", "Place", "Finding", "ProfileLine")


@dataclass(frozen=True)
class Place:
    """One instruction of a finding, and a thread that ran it."""

    role: str
    """What happened here, such as `write`."""
    file: str | None
    line: int | None
    block: int
    thread: int


@dataclass(frozen=True)
class Finding:
    """Something that a kernel did which looks wrong. `str()` is the report that the command would give."""

    kind: str
    """`race`, `uninitialised`, `barrier`, `wait` or `nan`."""
    message: str
    count: int
    kernel: str
    places: list[Place]
    """Where it showed, then the other instruction that has a part in it."""
    help: str = field(repr=False)
    text: str = field(repr=False)

    @property
    def file(self) -> str | None:
        """That of the first place."""
        return self.places[0].file if self.places else None

    @property
    def line(self) -> int | None:
        """That of the first place."""
        return self.places[0].line if self.places else None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ProfileLine:
    """What the instructions of one source line did, summed over all waves."""

    file: str | None
    line: int | None
    function: str
    instructions: int
    active_lanes: int
    global_bytes_used: int
    global_bytes_moved: int
    lds_extra_passes: int
    double_instructions: int
    scratch_bytes: int


class Profile(list[ProfileLine]):
    """Counts for each source line, the busiest first. They are no timing. `str()` is the command's table."""

    text: str

    def __str__(self) -> str:
        return self.text


def _from_json(kind: type[_Data], keys: dict[str, Any]) -> _Data:
    return kind(**{each.name: keys[each.name] for each in fields(kind)})


class Report:
    """What a launch printed, and how it ended."""

    __module__ = "hiprun"

    kernel: str
    target: str
    stack_peak: int
    """The most bytes of stack that a thread used. It holds for this input, and is no bound."""
    wave_instructions: int
    """The instructions that ran, each counted once for each wave."""
    elapsed: float
    """The seconds that the emulator took, which say nothing about a GPU."""

    def __init__(self, kernel: str, target: str, outcome: _native.Outcome) -> None:
        self.kernel = kernel
        self.target = target
        self.stack_peak, self.wave_instructions, self.elapsed = outcome.figures()
        self._failure = outcome.failure()
        self._outcome = outcome

    @cached_property
    def text(self) -> str:
        """All that the kernel printed, also before a fault. Past 256 MiB of packets, reading it raises `Loss`."""
        return self._outcome.text().decode(errors="replace")

    @cached_property
    def records(self) -> list[Record]:
        """The same, as one record for each call of printf."""
        return list(map(Record._make, self._outcome.records()))

    @cached_property
    def findings(self) -> list[Finding]:
        """What `sanitize` found, the likeliest cause first."""
        findings = []
        for encoded, text in self._outcome.findings():
            keys = json.loads(encoded)
            places = [_from_json(Place, place) for place in keys["places"]]
            findings.append(_from_json(Finding, {**keys, "places": places, "text": text}))
        return findings

    @cached_property
    def profile(self) -> Profile | None:
        """What `profile=True` counted."""
        if (counted := self._outcome.profile()) is None:
            return None
        lines, text = counted
        profile = Profile(_from_json(ProfileLine, json.loads(line)) for line in lines)
        profile.text = text
        return profile

    @property
    def fault(self) -> Fault | None:
        """The fault that ended the kernel, if one did."""
        if self._failure is None or self._fault_facts is None:
            return None
        text = self._failure[1]
        # A failed assertion prints its message, and then traps.
        if self._fault_facts["kind"] == "trap" and self._last_message:
            text += f"\nthe kernel's last message: {self._last_message.strip()}"
        fault = Fault(text)
        vars(fault).update(self._fault_facts, report=self)
        return fault

    @property
    def ok(self) -> bool:
        """Whether the kernel ended with no fault and no finding, and its output is whole."""
        return self._failure is None

    def check(self) -> None:
        """Raises `Fault`, `Timeout`, `Findings` or `Loss`, unless the launch is `ok`."""
        if self._failure is None:
            return
        if (fault := self.fault) is not None:
            raise fault
        kind, text = self._failure
        error = {"timeout": Timeout, "findings": Findings, "loss": Loss}[kind](text)
        vars(error).update(report=self, findings=self.findings)
        raise error

    @cached_property
    def _fault_facts(self) -> dict[str, Any] | None:
        return self._outcome.fault()

    @cached_property
    def _last_message(self) -> str | None:
        return self._outcome.last_message()

    def __getstate__(self) -> dict[str, Any]:
        names = ("text", "records", "findings", "profile", "_fault_facts", "_last_message")
        lazy = {name: getattr(self, name) for name in names}
        return {name: value for name, value in vars(self).items() if name != "_outcome"} | lazy

    def __repr__(self) -> str:
        end = "ok" if self._failure is None else self._failure[1].partition("\n")[0]
        return f"<hiprun.Report of {self.kernel} on {self.target}, {self.wave_instructions:,} instructions: {end}>"
