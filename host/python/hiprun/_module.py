"""Compiling and loading code, and launching its kernels."""

from __future__ import annotations

import functools
import os
import sys
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from shutil import rmtree
from typing import Protocol, SupportsIndex, TypeAlias, Unpack

from numpy.typing import DTypeLike

from hiprun import _native
from hiprun._arguments import Parameter
from hiprun._array import Array, device_dtype
from hiprun._errors import ArgumentError, NotFound
from hiprun._options import LaunchOptions, Options, defaults, whole_number
from hiprun._report import Report
from hiprun._staging import Passed, Staging

__tracebackhide__ = True
FilePath: TypeAlias = str | os.PathLike[str]
Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Dim3: TypeAlias = tuple[int, int, int]


class Launcher(Protocol):
    """A kernel that has its grid and block."""

    def __call__(self, *args: object, **options: Unpack[LaunchOptions]) -> Report: ...


def dimensions(name: str, extent: object) -> Dim3:
    if type(extent) is int and 0 < extent < 1 << 32:
        return (extent, 1, 1)
    given = list(extent) if isinstance(extent, tuple | list) else [extent]
    if not 1 <= len(given) <= 3:
        raise ArgumentError(f"the {name} must have 1 to 3 dimensions, not {len(given)}")
    x, y, z, *_ = [whole_number(f"a dimension of the {name}", each, 1, 32) for each in given] + [1, 1]
    return (x, y, z)


def _write(text: bytes, is_for_stderr: bool) -> None:
    stream = sys.stderr if is_for_stderr else sys.stdout
    if stream is not None:
        print(text.decode(errors="replace"), end="", file=stream, flush=True)


class Kernel:
    """One kernel of a module. `kernel[grid, block](*args)` launches it, and `[grid, block, shared]` adds LDS."""

    __module__ = "hiprun"

    name: str
    signature: str
    """As in `scale(float*, int)`, or `scale(pointer, 4-byte value)` where the file has no types."""

    def __init__(self, native: _native.Kernel, target: str) -> None:
        facts = native.facts
        self.name = facts["name"]
        self.signature = facts["signature"]
        self._parameters = [Parameter(index, each) for index, each in enumerate(facts["parameters"])]
        self._native = native
        self._target = target

    def launch(
        self,
        *args: object,
        grid: Extent = 1,
        block: Extent | None = None,
        shared: int | None = None,
        **options: Unpack[LaunchOptions],
    ) -> Report:
        """Runs the kernel to its end, and copies the host's arrays back, also after a fault.

        `grid` counts blocks. `block` counts threads, and is by default the kernel's required block, or else 1.
        `shared` is the bytes of dynamic LDS. `LaunchOptions` has the other keywords.
        """
        staging = Staging()
        try:
            blocks = dimensions("grid", grid)
            threads = None if block is None else dimensions("block", block)
            lds = None if shared is None else whole_number("shared", shared, 0, 64)
            chosen = defaults.options.updated(options)
            report = self._run(self._bind(args, staging), staging, blocks, threads, lds, chosen)
        except ArgumentError as error:
            raise ArgumentError(f"{error}\nthe kernel is {self.signature}") from error.__cause__
        if chosen.check:
            report.check()
        return report

    def _bind(self, args: tuple[object, ...], staging: Staging) -> list[Passed]:
        wanted = len(self._parameters)
        if len(args) != wanted:
            raise ArgumentError(f"`{self.name}` takes {wanted} argument{'s' * (wanted != 1)}, but got {len(args)}")
        arguments = []
        for parameter, value in zip(self._parameters, args, strict=True):
            try:
                arguments.append(parameter.bind(value, staging))
            except ArgumentError as error:
                raise ArgumentError(f"{parameter.name}: {error}") from error.__cause__
        return arguments

    def _run(
        self,
        arguments: list[Passed],
        staging: Staging,
        grid: Dim3,
        block: Dim3 | None,
        shared: int | None,
        options: Options,
    ) -> Report:
        staging.copy_in(arguments)
        write = _write if options.echo else None
        outcome = self._native.run(arguments, grid, block, shared, options.native, threading.active_count() == 1, write)
        report = Report(self.name, self._target, outcome)
        try:
            staging.copy_back()
        except ArgumentError:
            # What the kernel did wrong is the likelier cause.
            if report.ok:
                raise
        if (warning := outcome.warning()) is not None:
            warnings.warn(warning, RuntimeWarning, stacklevel=2)
        return report

    def __getitem__(self, shape: Extent | tuple[Extent, Extent] | tuple[Extent, Extent, int]) -> Launcher:
        parts = shape if isinstance(shape, tuple) else (shape,)
        if not 1 <= len(parts) <= 3:
            raise ArgumentError(f"write {self.name}[grid, block] or {self.name}[grid, block, shared]")
        grid, block, shared, *_ = *parts, None, None
        return functools.partial(self.launch, grid=grid, block=block, shared=shared)

    def __call__(self, *args: object, **options: object) -> Report:
        raise ArgumentError(f"a launch needs its shape: write {self.name}[grid, block](...)")

    # Otherwise Python would iterate by `__getitem__`, without end.
    __iter__ = None

    def __repr__(self) -> str:
        return f"<hiprun.Kernel {self.signature} on {self._target}>"


class Module:
    """Code on the emulator, with its global variables, which keep their values from launch to launch.

    `compile` and `load` make one. Its kernels are attributes, and `module["ns::fill<float>"]` takes any name.
    """

    __module__ = "hiprun"

    def __init__(self, native: _native.Module, origin: str) -> None:
        self._native = native
        self._origin = origin
        self._kernels: dict[str, Kernel] = {}

    @property
    def target(self) -> str:
        """The GPU that is emulated, such as `gfx942`."""
        return self._native.target

    @property
    def kernels(self) -> list[str]:
        """The shortest name of each kernel."""
        return self._native.kernels()

    def launch(
        self,
        kernel: str,
        /,
        *args: object,
        grid: Extent = 1,
        block: Extent | None = None,
        shared: int | None = None,
        **options: Unpack[LaunchOptions],
    ) -> Report:
        """As `Kernel.launch`, for the kernel of this plain, demangled or mangled name."""
        return self[kernel].launch(*args, grid=grid, block=block, shared=shared, **options)

    def variable(self, name: str, dtype: DTypeLike) -> Array:
        """A `__device__` or `__constant__` variable, as an array of one dimension. `copy_` sets it."""
        memory = self._native.variable(name)
        element = device_dtype(dtype)
        count, rest = divmod(memory.size, element.itemsize)
        if rest:
            raise ArgumentError(f"`{name}` has {memory.size} bytes, which is no whole number of {element}")
        return Array(memory, (count,), element)

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise ArgumentError("name the kernel first: module.name[grid, block](...)")
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._native.kernel(name), self.target)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        # `copy` and `pickle` ask before there is any attribute.
        if "_native" not in vars(self):
            raise NotFound(name)
        kernel = vars(self)[name] = self[name]
        return kernel

    def __contains__(self, name: str) -> bool:
        return name in self.kernels

    __iter__ = None

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *filter(str.isidentifier, self.kernels)}

    def __repr__(self) -> str:
        names = self.kernels
        more = f" and {len(names) - 8} more" if len(names) > 8 else ""
        return f"<hiprun.Module {self._origin} on {self.target}: {', '.join(names[:8]) or 'no kernels'}{more}>"


def load(code: FilePath | bytes, *, target: str | None = None) -> Module:
    """Loads a code object, an offload bundle, or a program or library that holds one, from a file or from bytes.

    The default target is the first that the file has code for. Source is passed on to `compile`.
    """
    target = target or defaults.target
    if isinstance(code, bytes | bytearray | memoryview):
        return Module(_native.Module.from_bytes(bytes(code), target, None), "<bytes>")
    if _native.is_source(code):
        return compile(code, target=target)
    return Module(_native.Module.open(code, target), os.fspath(code))


def compile(
    source: FilePath,
    *,
    target: str | None = None,
    defines: Mapping[str, object] | Iterable[str] = (),
    include: FilePath | Iterable[FilePath] = (),
    level: int | str | None = None,
    flags: str | Iterable[str] = (),
    kernel: str | None = None,
) -> Module:
    """Compiles a `.hip`, `.cu`, `.cpp` or `.cl` file with clang, or a Cargo package, and loads it.

    A `source` that has a `{` and names no file is itself the text: OpenCL C if it has `kernel void`, and else HIP.
    `target` is gfx942 by default. `defines`, `include`, `level` and `flags` are the command's -D, -I, -O and -X.
    `kernel` names an instance of a template, such as `fill<float, 3>`, which is made if the source lacks it.
    The compiler's warnings go to `sys.stderr`.
    """
    target = target or defaults.target or _native.DEFAULT_TARGET
    folders = [include] if isinstance(include, str | os.PathLike) else list(include)
    is_text = isinstance(source, str) and "{" in source and not os.path.exists(source)
    path = _save(str(source)) if is_text else source
    try:
        code, said, symbol = _native.compile(
            path,
            target,
            _macros(defines),
            folders,
            None if level is None else str(level),
            [flags] if isinstance(flags, str) else list(flags),
            kernel,
        )
        module = Module(_native.Module.from_bytes(code, target, None), "<text>" if is_text else os.fspath(source))
    except BaseException:
        if is_text:
            rmtree(Path(path).parent)
        raise
    if is_text:
        # Reports quote the file. A kernel keeps the native module alive, and may outlive ours.
        weakref.finalize(module._native, _remove, Path(path).parent, os.getpid())
    if said:
        _write(said.encode(), is_for_stderr=True)
    if kernel is not None and symbol is not None:
        module._kernels[kernel] = module[symbol]
    return module


def _macros(defines: Mapping[str, object] | Iterable[str]) -> list[str]:
    if not isinstance(defines, Mapping):
        return [defines] if isinstance(defines, str) else list(defines)
    # C does not know Python's `True`.
    values = {name: int(value) if isinstance(value, bool) else value for name, value in defines.items()}
    return [name if value is None else f"{name}={value}" for name, value in values.items()]


def _save(text: str) -> Path:
    is_opencl = "kernel void" in " ".join(text.split()) and "__global__" not in text
    path = Path(tempfile.mkdtemp(prefix="hiprun-"), "source.cl" if is_opencl else "source.hip")
    path.write_text(text, encoding="utf-8")
    return path


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        rmtree(folder, ignore_errors=True)
