"""An operation on one lane's values, and the stages around it: flushing, rounding and clamping."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .floats import NEAREST, Format, Mode, is_nan, mul, power
from .inputs import Type, type_of
from .rows import Family

BY_MODE, NEVER, ALWAYS = "by mode", "never", "always"


@dataclass(frozen=True, eq=False)
class Operation:
    names: tuple[str, ...]
    # A comparison has none.
    result: Type | None
    sources: tuple[Type, ...]
    # Takes integers and exact numbers, a list for packed elements, and gives the unrounded result.
    function: Callable[..., Any]
    # The function first takes the Mode.
    modal: bool = False
    # It takes codes and not numbers.
    raw: bool = False
    # The clamp bit limits its integer result to the type's range.
    saturates: bool = False
    # It last takes its bit of a mask.
    takes_flag: bool = False
    # It gives a bit too: that above its integer result, or else the second of a tuple.
    gives_flag: bool = False
    # The rounding that it has in every mode.
    rounding: int | None = None
    approximate: bool = False
    flush_inputs: tuple[str, ...] = (BY_MODE,) * 3
    flush_result: str = BY_MODE


OPERATIONS: list[Operation] = []


def define(names: str, types: str, function: Callable[..., Any], **traits: Any) -> None:
    """`types` is the result's and then the sources', with `-` for no result."""
    result, *sources = types.split()
    OPERATIONS.append(
        Operation(
            tuple(f"v_{name}" for name in names.split()),
            None if result == "-" else type_of(result),
            tuple(map(type_of, sources)),
            function,
            **traits,
        )
    )


def named(name: str) -> Operation | None:
    return next((each for each in OPERATIONS if name in each.names), None)


DOTS: dict[tuple[Operation, str, str], Operation] = {}


def on_family(operation: Operation, family: Family) -> Operation:
    """Measured: which denormals a dot product flushes depends on the processor, not on the mode."""
    name = operation.names[0]
    if not (name.startswith("v_dot") and "_f32_" in name):
        return operation
    factors = ALWAYS if family.name == "90a" or family.generation == 11 and "bf16" in name else NEVER
    sums = NEVER if family.name in ("942", "950", "1200") else ALWAYS
    changed = replace(operation, flush_inputs=(factors, factors, sums), flush_result=sums)
    return DOTS.setdefault((operation, factors, sums), changed)


def flushed(form: Format, code: int, rule: str, mode: Mode, which: int) -> int:
    flushes = rule == ALWAYS or rule == BY_MODE and not mode.keeps(form, which)
    return form.flush(code) if flushes and form.bits > 8 else code


def multiplied(form: Format, code: int, omod: int, mode: Mode, rounding: int | None) -> int:
    """Measured: it applies to the rounded result, and a denormal or a zero becomes +0."""
    if not mode.is_gfx12 and (mode.ieee or mode.keeps(form, 2)):
        return code
    if form.field(code) == 0:
        return 0
    value = form.decode(code)
    if is_nan(value):
        return code
    if omod == 3 and form.field(code) == 1:
        return code & form.sign
    return mode.encode(form, mul(value, power([0, 1, 2, -1][omod])), rounding)


def clamped(form: Format, code: int, mode: Mode) -> int:
    value = form.decode(code)
    if is_nan(value):
        return 0 if mode.clamps_nan else code
    return 0 if value <= 0 else code if value < 1 else form.bias << form.mantissa


def run(
    operation: Operation,
    codes: Sequence[int],
    mode: Mode,
    flag: int = 0,
    clamp: bool = False,
    omod: int = 0,
) -> tuple[int, int]:
    """The bits of the result, and its flag."""
    arguments: list[Any] = [mode] if operation.modal else []
    nans = []
    for kind, code, rule in zip(operation.sources, codes, operation.flush_inputs, strict=False):
        if kind.form is None:
            size = kind.bits // kind.count
            values: list[Any] = [each - (each >> size - 1 << size) * kind.signed for each in kind.elements(code)]
        else:
            values = [flushed(kind.form, each, rule, mode, 1) for each in kind.elements(code)]
            if kind.count == 1 and is_nan(kind.form.decode(values[0])):
                nans.append((kind.form, values[0]))
            if not operation.raw:
                values = [kind.form.decode(each) for each in values]
        arguments.append(values if kind.count > 1 else values[0])
    value = operation.function(*arguments, *[flag][: operation.takes_flag])
    kind = operation.result
    if kind is None:
        return 0, int(value)
    if kind.form is None:
        carry = value >> kind.bits & 1
        if clamp and operation.saturates:
            least = -(1 << kind.bits - 1) if kind.signed else 0
            value = min(max(value, least), least + (1 << kind.bits) - 1)
        return value % (1 << kind.bits), carry
    value, carry = value if operation.gives_flag else (value, 0)
    rounding = NEAREST if operation.approximate else operation.rounding
    form = kind.form
    if kind.count == 2:
        # Each half is a conversion of its own source.
        halves = [
            form.nan_from(source.form, code) if source.form and is_nan(each) else mode.encode(form, each, rounding)
            for each, source, code in zip(value, operation.sources, codes, strict=True)
        ]
        low, high = (flushed(form, half, operation.flush_result, mode, 2) for half in halves)
        return low | high << 16, 0
    if is_nan(value):
        # Convention: the first NaN input gives its payload, and otherwise the NaN is negative.
        code = form.nan_from(*nans[0]) if nans else form.sign | form.nan
    else:
        code = flushed(form, mode.encode(form, value, rounding), operation.flush_result, mode, 2)
    if omod:
        code = multiplied(form, code, omod, mode, NEAREST if operation.approximate else None)
    return clamped(form, code, mode) if clamp else code, int(carry)
