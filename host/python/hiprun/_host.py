"""Any library's array in the host's memory, as a NumPy array over the same bytes."""

from __future__ import annotations

import functools
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hiprun import _native
from hiprun._errors import ArgumentError

__tracebackhide__ = True
HostArray: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]

# By DLPack's type code. A name with a gap takes the number of bits.
_DLPACK_TYPES = {
    0: "int{}",
    1: "uint{}",
    2: "float{}",
    4: "bfloat{}",
    5: "complex{}",
    6: "bool",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
}


def dtype_of(name: DTypeLike) -> np.dtype[Any]:
    """As `np.dtype`, and it knows the names of ml_dtypes' types."""
    if isinstance(name, str) and name.startswith(("bfloat", "float8_")):
        import ml_dtypes  # noqa: F401 - It adds its types to NumPy.
    try:
        return np.dtype(name)
    except TypeError as error:
        raise ArgumentError(str(error)) from None


@functools.lru_cache(256)
def name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works `dtype.name` out anew each time."""
    return dtype.name


def bytes_of(array: HostArray) -> Bytes:
    """The bytes of an array in C order, not copied."""
    return array.reshape(-1).view(np.uint8)


def packed(array: HostArray) -> HostArray:
    """A copy in C order, and in the GPU's byte order."""
    return array.astype(array.dtype if array.dtype.isnative else array.dtype.newbyteorder("="), order="C")


def as_host_array(value: object) -> HostArray | None:
    """`None` if `value` is no array at all."""
    array = value if type(value) is np.ndarray else _convert(value)
    if array is not None and array.dtype.hasobject:
        raise ArgumentError("its elements are Python objects")
    return array


def _convert(value: Any) -> HostArray | None:
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if isinstance(value, np.generic):
        return None
    try:
        torch = sys.modules.get("torch")
        if torch is not None and isinstance(value, torch.Tensor):
            return _from_torch(torch, value)
        if hasattr(value, "__dlpack__"):
            return _from_dlpack(value)
        return np.asarray(value) if hasattr(value, "__array_interface__") else _from_buffer(value)
    except ArgumentError:
        raise
    except (BufferError, RuntimeError, ValueError, TypeError) as error:
        raise ArgumentError(f"its memory cannot be read as an array: {error}") from error


def _from_buffer(value: Any) -> HostArray | None:
    try:
        view = memoryview(value)
    except TypeError:
        return None
    return np.asarray(view)


def _from_torch(torch: Any, tensor: Any) -> HostArray:
    tensor = tensor.detach()
    if tensor.dtype.is_floating_point and tensor.element_size() == 1:
        # Most releases cannot export these, and those with two values in a byte have no NumPy type.
        name = str(tensor.dtype).removeprefix("torch.")
        return _from_dlpack(tensor.view(torch.uint8)).view(dtype_of(name if name.startswith("float8") else "uint8"))
    return _from_dlpack(tensor)


class _Exported:
    """Shows memory to NumPy, and keeps its owner alive."""

    def __init__(self, owner: object, interface: dict[str, object]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def _from_dlpack(value: Any) -> HostArray:
    try:
        capsule = value.__dlpack__(max_version=(1, 1))
    except TypeError:
        capsule = value.__dlpack__()
    tensor = _native.describe_capsule(capsule)
    name = _DLPACK_TYPES.get(tensor["code"])
    dtype = dtype_of(name.format(tensor["bits"])) if name else None
    if dtype is None or 8 * dtype.itemsize != tensor["bits"]:
        raise ArgumentError(f"its elements are of DLPack's type {tensor['code']}, which NumPy cannot hold")
    shape = tuple(tensor["shape"])
    if 0 in shape:
        return np.empty(shape, dtype)
    if tensor["address"] == 0:
        raise ArgumentError("it has no memory")
    strides = tensor["strides"]
    interface = {
        "version": 3,
        "shape": shape,
        "typestr": f"|V{dtype.itemsize}",
        "data": (tensor["address"], tensor["is_read_only"]),
        "strides": None if strides is None else tuple(stride * dtype.itemsize for stride in strides),
    }
    return np.asarray(_Exported(capsule, interface)).view(dtype)
