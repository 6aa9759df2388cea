"""Follows the addresses of CPU tensors that reach a kernel as numbers, as in a grouped matrix product.

`tensor.data_ptr()` is a host address, which a kernel cannot follow. For a kernel that turns integers into pointers,
each 64-bit argument and each element of a contiguous 64-bit array is looked up among PyTorch's live tensors. One that
is found is copied too, and the kernel gets its device address. A table that is only reached through another is missed,
and the kernel then faults on a host pointer.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from hiprun._host import HostArray, as_host_array
from hiprun._staging import Staging

# Linux maps nothing below this.
_LOWEST_ADDRESS = 1 << 16


def follow(arrays: list[HostArray], numbers: list[tuple[int, str, int]], staging: Staging) -> None:
    """`numbers` has the index, the name and the value of each argument of eight bytes."""
    torch = sys.modules.get("torch")
    tables = [
        array.reshape(-1).view(np.uint64)
        for array in arrays
        if array.dtype.kind in "iu" and array.itemsize == 8 and array.flags.c_contiguous
    ]
    highest = max([int(table.max(initial=0)) for table in tables] + [value for *_, value in numbers], default=0)
    if torch is None or highest < _LOWEST_ADDRESS:
        return
    for storage in _live_storages(torch):
        start = storage.data_ptr()
        end = start + storage.nbytes()
        pointing = [(index, name, value) for index, name, value in numbers if start <= value < end]
        entries = [
            (table.ctypes.data + 8 * int(at), int(table[at]))
            for table in tables
            for at in np.flatnonzero((table >= start) & (table < end))
        ]
        if not pointing and not entries:
            continue
        data = as_host_array(torch.empty(0, dtype=torch.uint8).set_(storage))
        assert data is not None
        for index, name, value in pointing:
            staging.add_bytes(index, name, data, value - start)
        if entries:
            staging.add_bytes(None, f"the tensor at {start:#x}", data, 0)
        for holder, pointer in entries:
            staging.link(holder, pointer)


def _live_storages(torch: Any) -> Iterator[Any]:
    plain = (torch.Tensor, torch.nn.Parameter)
    tensors = [each for each in gc.get_objects() if type(each) in plain]
    storages = (each.untyped_storage() for each in tensors if each.is_cpu and torch._C._has_storage(each))
    yield from {storage.data_ptr(): storage for storage in storages if storage.data_ptr()}.values()
