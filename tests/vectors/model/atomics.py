"""What each atomic makes of the value in memory."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .floats import Mode, add
from .inputs import Type, type_of
from .integer import pack
from .operation import Operation, run

# From the value in memory, the data and the second datum. A compare-and-swap has the new value first.
INTEGERS: dict[str, Callable[[int, int, int], int]] = {
    "swap wrxchg storexchg write": lambda m, a, b: a,
    "cmpswap cmpstore": lambda m, a, b: a if m == b else m,
    "cmpst": lambda m, a, b: b if m == a else m,
    "add": lambda m, a, b: m + a,
    "sub": lambda m, a, b: m - a,
    "rsub": lambda m, a, b: a - m,
    "csub sub_clamp": lambda m, a, b: 0 if m < a else m - a,
    "cond_sub": lambda m, a, b: m - a if m >= a else m,
    "wrap": lambda m, a, b: m - a if m >= a else m + b,
    "inc": lambda m, a, b: 0 if m >= a else m + 1,
    "dec": lambda m, a, b: a if m == 0 or m > a else m - 1,
    "and": lambda m, a, b: m & a,
    "or": lambda m, a, b: m | a,
    "xor": lambda m, a, b: m ^ a,
    "mskor": lambda m, a, b: m & ~a | b,
    "min smin umin": lambda m, a, b: min(m, a),
    "max smax umax": lambda m, a, b: max(m, a),
    "condxchg32": lambda m, a, b: pack([a >> at & 0x7FFFFFFF if a >> at + 31 & 1 else m >> at for at in (0, 32)], 32),
}
SUMS = {name: Operation((), type_of(name), (type_of(name),) * 2, add) for name in ("f16", "bf16", "f32", "f64")}


@dataclass(frozen=True)
class Atomic:
    verb: str
    kind: Type

    @property
    def operands(self) -> int:
        return 2 if self.verb.startswith(("cmps", "mskor", "wrap")) else 1

    def update(self, old: int, a: int, b: int, denormals: int) -> int:
        """`denormals` has a bit for keeping those of a sum's inputs, then one for its result."""
        kind = self.kind
        if kind.form is None:
            function = next(each for verbs, each in INTEGERS.items() if self.verb in verbs.split())
            return function(*map(kind.integer, (old, a, b))) % (1 << kind.bits)
        if self.operands == 2:
            new, expected = (b, a) if self.verb == "cmpst" else (a, b)
            return new if kind.form.decode(old) == kind.form.decode(expected) else old
        if self.verb != "add":
            return self.select(old, a)
        mode = Mode(0x50 * denormals)
        pairs = zip(kind.elements(old), kind.elements(a), strict=True)
        return pack([run(SUMS[kind.name.lstrip("2")], pair, mode)[0] for pair in pairs], kind.form.bits)

    def select(self, old: int, a: int) -> int:
        """Convention: a number wins over any NaN, as on gfx12, and of two NaNs the old one stays."""
        form = self.kind.form
        assert form
        numbers = [code for code in (old, a) if form.decode(code) == form.decode(code)]
        choose = min if self.verb == "min" else max
        return choose(numbers, key=lambda code: (form.decode(code), not code & form.sign), default=old)


def parse(text: str) -> Atomic | None:
    """Reads the end of a name, such as `umax_x2` or `pk_add_rtn_bf16`."""
    match = re.fullmatch(r"(pk_)?(\w+?)(?:_num)?(?:_rtn|_src2)?(?:_(x2|[biuf]\d+|bf16))?", text)
    assert match, text
    packed, verb, suffix = match.groups()
    if suffix in (None, "x2"):
        letter = "f" if verb[0] == "f" else "i" if verb in ("smin", "smax") else "u"
        verb, suffix = verb.removeprefix("f"), letter + ("64" if suffix else "32")
    if not any(verb in verbs.split() for verbs in INTEGERS):
        return None
    return Atomic(verb, type_of("2" * bool(packed) + suffix))
