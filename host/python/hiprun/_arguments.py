"""Checks Python's values against a kernel's parameters."""

from __future__ import annotations

import ctypes
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from hiprun import _native
from hiprun._array import Array
from hiprun._errors import ArgumentError
from hiprun._host import HostArray, as_host_array, name_of, packed
from hiprun._options import whole_number
from hiprun._staging import Passed, Staging

__tracebackhide__ = True
NULL = bytes(8)

_passes_for = functools.cache(_native.passes_for)


@dataclass(frozen=True)
class Local:
    """The bytes of shared memory behind an OpenCL `local` pointer."""

    size: int


class Parameter:
    """One parameter of a kernel. An `extern "C"` kernel's has a kind and a size, and no type."""

    def __init__(self, index: int, facts: _native.ParameterFacts) -> None:
        self.index = index
        self.name = f"argument {index} (`{facts['name']}`)" if facts["name"] else f"argument {index}"
        self.size = facts["size"]
        self.kind = facts["kind"]
        self._type_name = facts["type_name"]
        self._scalar = facts["scalar"]
        self._pointee = facts["pointee"]
        is_named_pointer = self.size == 8 and (self._type_name or "").rstrip(" constriv_").endswith(("*", "&"))
        self._is_pointer = self.kind == "global_buffer" or (self.kind == "by_value" and is_named_pointer)

    def bind(self, value: object, staging: Staging) -> Passed:
        """A host array goes to `staging`, which later replaces what this returns."""
        if self._is_pointer:
            return self._pointer(value, staging)
        if self.kind == "by_value":
            return self._value(value)
        if self.kind != "dynamic_shared_pointer":
            raise ArgumentError(f"it is of kind `{self.kind}`, which hiprun cannot supply")
        if not isinstance(value, Local):
            raise ArgumentError(f"it is {_describe(value)}, but the kernel takes a local pointer: hiprun.Local(BYTES)")
        return whole_number("its size", value.size, 0, 32)

    def _pointer(self, value: object, staging: Staging) -> Passed:
        if value is None:
            return NULL
        if isinstance(value, Array):
            self._check_elements(value.dtype)
            return (value._memory, 0, self.name)
        if isinstance(value, ctypes.c_void_p):
            value = value.value or 0
        if isinstance(value, str):
            value = value.encode(errors="surrogatepass") + b"\0"
        elif isinstance(value, int | np.integer):
            if value == 0 or _native.FIRST_DEVICE_ADDRESS <= int(value) < 1 << 64:
                return int(value).to_bytes(8, "little")
        elif isinstance(value, np.void | ctypes.Structure) and self._takes_struct_as_pointer():
            return self._value(value)
        array = as_host_array(value)
        if array is None:
            raise ArgumentError(f"it is {_describe(value)}, but the kernel takes a pointer: an array, or None")
        self._check_elements(array.dtype)
        staging.add_packed(self.index, self.name, array)
        return NULL

    def _takes_struct_as_pointer(self) -> bool:
        """LLVM passes a struct of one pointer as that pointer."""
        return self._type_name is not None and not {"*", "&"} & set(self._type_name)

    def _check_elements(self, dtype: np.dtype[Any]) -> None:
        if self._pointee is not None and not _passes_for(name_of(dtype), self._pointee):
            raise ArgumentError(
                f"it is an array of {dtype}, but the kernel takes a pointer to {self._pointee}; "
                "convert it with .astype(), or keep its bytes with .view()"
            )

    def _value(self, value: object) -> Passed:
        if isinstance(value, np.generic):
            return self._typed(np.asarray(value))
        if isinstance(value, int | float):
            return _native.pack_number(value, self._scalar or self._guess(value))
        if self.size == 8 and self._scalar != "f64":
            if isinstance(value, Array):
                return (value._memory, 0, self.name)
            if value is None and self._scalar is None:
                return NULL
        if isinstance(value, bytes | bytearray | ctypes.Structure | ctypes.Union | ctypes.Array):
            return self._sized(bytes(value), _describe(value))
        array = as_host_array(value)
        # Only a vector or a struct can be given as an array. Of 8 bytes and no type, it might be meant as an address.
        is_compound = self._scalar is None and (self._type_name is not None or self.size != 8)
        if array is None or not (array.ndim == 0 or is_compound):
            raise ArgumentError(f"it is {_describe(value)}, but the kernel takes {self._wanted()}")
        return self._typed(array)

    def _typed(self, array: HostArray) -> bytes:
        name = name_of(array.dtype)
        if self._scalar is not None and not _passes_for(name, self._scalar):
            raise ArgumentError(
                f"it is {name}, but the kernel takes {self._scalar}; a Python int or float would be converted"
            )
        data = (array if array.dtype.isnative else packed(array)).tobytes()
        return data if len(data) == self.size else self._sized(data, _describe(array) if array.ndim else name)

    def _sized(self, data: bytes, what: str) -> bytes:
        if len(data) != self.size:
            raise ArgumentError(f"it is {what}, {len(data)} bytes, but the kernel takes {self._wanted()}")
        return data

    def _guess(self, number: float) -> str:
        """The type for a number where the file gives only a size, or a name such as an enum's."""
        letter = "f" if isinstance(number, float) else "i" if number < 0 else "u"
        if self.size not in ((2, 4, 8) if letter == "f" else (1, 2, 4, 8)):
            raise ArgumentError(f"it is {_describe(number)}, but the kernel takes {self._wanted()}")
        return f"{letter}{8 * self.size}"

    def _wanted(self) -> str:
        if self._scalar is not None:
            return self._scalar
        return f"a `{self._type_name}` of {self.size} bytes" if self._type_name else f"a value of {self.size} bytes"


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray | Array):
        return f"an array of {value.dtype} with shape {value.shape}"
    if value is None:
        return "None"
    if isinstance(value, int | float | np.generic):
        return f"the number {value}"
    return f"a `{type(value).__name__}`"
