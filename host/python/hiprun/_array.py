"""Arrays that stay on the device."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Self, overload

import numpy as np
from numpy.typing import DTypeLike

from hiprun import _native
from hiprun._errors import ArgumentError
from hiprun._host import HostArray, as_host_array, bytes_of, dtype_of, packed
from hiprun._options import whole_number

__tracebackhide__ = True


class Array:
    """An array in device memory, in C order. Kernels of every target can use it.

    `array`, `zeros` and `empty` make one. Methods with PyTorch's names are those that Triton and its users call.
    """

    __module__ = "hiprun"
    device = "emu"

    def __init__(self, memory: _native.Memory, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._memory = memory
        self._shape = shape
        self._dtype = dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each dimension."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        """The size in bytes."""
        return self.size * self._dtype.itemsize

    @property
    def data(self) -> Self:
        """The array itself, as `triton.reinterpret` expects."""
        return self

    def numpy(self) -> HostArray:
        """A copy on the host."""
        copy = np.empty(self._shape, self._dtype)
        self._memory.update(0, bytes_of(copy))
        return copy

    def data_ptr(self) -> int:
        """The address that kernels see, for a pointer in a struct or in another array. It lasts as the array does."""
        return self._memory.address

    def ptr_range(self) -> int:
        """The size in bytes, by which Triton picks the same instructions as for a tensor of PyTorch."""
        return self.nbytes

    def numel(self) -> int:
        """The number of elements."""
        return self.size

    def element_size(self) -> int:
        """The bytes of one element."""
        return self._dtype.itemsize

    @overload
    def stride(self) -> tuple[int, ...]: ...
    @overload
    def stride(self, axis: int) -> int: ...
    def stride(self, axis: int | None = None) -> tuple[int, ...] | int:
        """The step of one dimension or of each, in elements."""
        strides = tuple(math.prod(self._shape[each + 1 :]) for each in range(self.ndim))
        return strides if axis is None else strides[axis]

    def copy_(self, values: object) -> Self:
        """Sets the elements, with NumPy's broadcasting and its `same_kind` casting."""
        host = np.empty(self._shape, self._dtype)
        try:
            np.copyto(host, values if isinstance(values, int | float) else _on_host(values))
        except (TypeError, ValueError, OverflowError) as error:
            raise ArgumentError(str(error)) from None
        self._memory.write(0, bytes_of(host))
        return self

    def zero_(self) -> Self:
        """Sets every byte to zero."""
        self._memory.write(0, np.zeros(self.nbytes, np.uint8))
        return self

    def clone(self) -> Array:
        """A copy on the device."""
        return array(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("a hiprun.Array cannot be read without a copy")
        return np.asarray(self.numpy(), dtype)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of an array without dimensions")
        return self._shape[0]

    def __reduce__(self) -> tuple[object, ...]:
        return array, (self.numpy(),)

    def __repr__(self) -> str:
        values = np.array2string(self.numpy(), separator=", ", prefix="hiprun.array(")
        return f"hiprun.array({values}, dtype={self._dtype})"


def _on_host(values: object, dtype: DTypeLike | None = None) -> HostArray:
    host = as_host_array(values)
    return np.asarray(values if host is None else host, None if dtype is None else dtype_of(dtype))


def device_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    found = dtype_of(dtype)
    if found.hasobject or found.itemsize == 0:
        raise ArgumentError(f"a kernel cannot use elements of type {found}")
    return found if found.isnative else found.newbyteorder("=")


def array(values: object, dtype: DTypeLike | None = None) -> Array:
    """Copies a NumPy array, a CPU tensor or anything that `np.asarray` takes to the device, in C order."""
    host = _on_host(values, dtype)
    kept = zeros(host.shape, host.dtype)
    kept._memory.write(0, bytes_of(host if host.flags.c_contiguous and host.dtype.isnative else packed(host)))
    return kept


def zeros(shape: int | Iterable[int], dtype: DTypeLike = np.float32) -> Array:
    """An array of zeros on the device."""
    given = shape if isinstance(shape, Iterable) else (shape,)
    extents = tuple(whole_number("an extent", extent, 0, 63) for extent in given)
    element = device_dtype(dtype)
    size = whole_number("an array's size in bytes", math.prod(extents) * element.itemsize, 0, 63)
    return Array(_native.Memory(size), extents, element)


def empty(shape: int | Iterable[int], dtype: DTypeLike = np.float32) -> Array:
    """An array that `sanitize` takes for unset, until it is written or any launch runs without that checker."""
    kept = zeros(shape, dtype)
    kept._memory.mark_uninit()
    return kept
