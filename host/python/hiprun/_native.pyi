"""The extension module, built from ../src."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict, final, type_check_only

from numpy import uint8
from numpy.typing import NDArray

VERSION: str
DEFAULT_TARGET: str
FIRST_DEVICE_ADDRESS: int
COMPUTE_UNITS: int
THREADS_PER_UNIT: int
REGISTERS: int
CLOCK: int
BUS_WIDTH: int

_Path: TypeAlias = str | PathLike[str]
_Bytes: TypeAlias = NDArray[uint8] | bytes | bytearray
_Dim3: TypeAlias = tuple[int, int, int]

@type_check_only
class ParameterFacts(TypedDict):
    kind: str
    size: int
    name: str | None
    type_name: str | None
    scalar: str | None
    pointee: str | None

@type_check_only
class Facts(TypedDict):
    name: str
    signature: str
    parameters: list[ParameterFacts]
    vgprs: int
    scratch: int
    max_block: int

@type_check_only
class Description(TypedDict):
    address: int
    shape: list[int]
    strides: list[int] | None
    code: int
    bits: int
    is_read_only: bool

@final
class Memory:
    def __new__(cls, bytes: int) -> Memory: ...
    @property
    def address(self) -> int: ...
    @property
    def size(self) -> int: ...
    def mark_uninit(self) -> None: ...
    def write(self, offset: int, host: _Bytes) -> None: ...
    def update(self, offset: int, host: _Bytes) -> bool: ...

@final
class Options:
    def __new__(
        cls,
        sanitize: Sequence[str] | None,
        allow: Sequence[str],
        profile: bool,
        timeout: float | None,
        stack: int | None,
        printf_buffer: int | None,
        threads: int | None,
    ) -> Options: ...

@final
class Outcome:
    def failure(self) -> tuple[str, str] | None: ...
    def fault(self) -> dict[str, Any] | None: ...
    def findings(self) -> list[tuple[str, str]]: ...
    def profile(self) -> tuple[list[str], str] | None: ...
    def warning(self) -> str | None: ...
    def last_message(self) -> str | None: ...
    def text(self) -> bytes: ...
    def records(self) -> list[tuple[Any, ...]]: ...
    def figures(self) -> tuple[int, int, float]: ...

@final
class Kernel:
    @property
    def facts(self) -> Facts: ...
    def run(
        self,
        arguments: Sequence[bytes | int | tuple[Memory, int, str]],
        grid: _Dim3,
        block: _Dim3 | None,
        shared: int | None,
        options: Options,
        is_only_thread: bool,
        write: Callable[[bytes, bool], None] | None,
    ) -> Outcome: ...

@final
class Module:
    @staticmethod
    def open(path: _Path, target: str | None) -> Module: ...
    @staticmethod
    def from_bytes(code: bytes, target: str | None, json: str | None) -> Module: ...
    @property
    def target(self) -> str: ...
    def kernels(self) -> list[str]: ...
    def kernel(self, name: str) -> Kernel: ...
    def variable(self, name: str) -> Memory: ...

@final
class Dump:
    def __new__(cls, path: _Path) -> Dump: ...
    def read(self) -> tuple[list[tuple[Any, ...]], str | None] | None: ...

def compile(
    path: _Path,
    target: str,
    defines: Sequence[str],
    include: Sequence[_Path],
    level: str | None,
    flags: Sequence[str],
    kernel: str | None,
) -> tuple[bytes, str, str | None]: ...
def is_source(path: _Path) -> bool: ...
def describe_target(target: str) -> tuple[str, int, int]: ...
def describe_capsule(capsule: object) -> Description: ...
def address_of(host: _Bytes) -> int: ...
def pack_number(value: float, element: str) -> bytes: ...
def passes_for(given: str, wanted: str) -> bool: ...
def after_fork() -> None: ...
