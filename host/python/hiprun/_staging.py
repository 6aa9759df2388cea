"""Copies a launch's host arrays to the device, and back.

Each array is a stretch of the host's bytes. Stretches that overlap go into one allocation, so they alias as they do on
the host. Any other gets an allocation of its exact size, so an overrun is caught to the byte.

A kernel that gets no strides needs C order, so an array of another layout is packed first. A packed copy cannot alias
anything but the copy of an equal view. If a kernel writes an element that it shares, that is an error.
"""

from __future__ import annotations

import operator
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from hiprun import _native
from hiprun._errors import ArgumentError
from hiprun._host import Bytes, HostArray, bytes_of, packed

__tracebackhide__ = True
# An argument's bytes; or memory, an offset in it and what reports call it; or a size of local memory.
Passed: TypeAlias = bytes | tuple[_native.Memory, int, str] | int

# Stretches in one allocation keep their host addresses modulo this, since compilers rely on alignment.
_ALIGNMENT = 16
_START = operator.attrgetter("start")


class _Stretch:
    __slots__ = ("before", "data", "first", "index", "memory", "name", "offset", "original", "start")

    memory: _native.Memory
    offset: int

    def __init__(self, index: int | None, name: str, data: Bytes, first: int = 0) -> None:
        self.index = index
        self.name = name
        self.data = data
        self.start = _native.address_of(data)
        # Where in `data` the kernel's pointer points.
        self.first = first
        # The array that `data` is a packed copy of.
        self.original: HostArray | None = None
        # What `data` held at the start, if it has gaps that others may write meanwhile.
        self.before: Bytes | None = None

    def on_device(self) -> Bytes:
        now = np.empty_like(self.data)
        self.memory.update(self.offset, now)
        return now

    def copy_back(self) -> None:
        if self.original is not None:
            self._unpack(self.original)
        elif self.before is not None:
            now = self.on_device()
            np.copyto(self.data, now, where=now != self.before)
        else:
            self.memory.update(self.offset, self.data)

    def _unpack(self, original: HostArray) -> None:
        now = self.on_device()
        changed = (now != self.data).reshape(*original.shape, original.itemsize).any(axis=-1)
        dtype = original.dtype if original.dtype.isnative else original.dtype.newbyteorder("=")
        np.copyto(original, now.view(dtype).reshape(original.shape), where=changed)

    def differs(self) -> bool:
        """Whether the host's array holds something else than the device's copy."""
        data = self.data.view() if self.original is None else bytes_of(packed(self.original))
        data.flags.writeable = False
        return self.memory.update(self.offset, data)

    def array(self) -> HostArray:
        return self.data if self.original is None else self.original


class Staging:
    """The host arrays of one launch."""

    def __init__(self) -> None:
        self._stretches: list[_Stretch] = []
        self._packed: dict[object, Bytes] = {}
        self._links: list[tuple[int, int]] = []

    def add_packed(self, index: int, name: str, array: HostArray) -> None:
        """The kernel gets the elements in C order."""
        if array.flags.c_contiguous and array.dtype.isnative:
            self._stretches.append(_Stretch(index, name, bytes_of(array)))
            return
        view = (array.ctypes.data, array.shape, array.strides, array.dtype)
        if view not in self._packed:
            self._packed[view] = bytes_of(packed(array))
        stretch = _Stretch(index, name, self._packed[view])
        stretch.original = array
        self._stretches.append(stretch)

    def add_strided(self, index: int, name: str, array: HostArray) -> None:
        """The kernel gets the address of the first element, and the others where the array's strides put them."""
        if array.flags.c_contiguous:
            self.add_bytes(index, name, bytes_of(array), 0)
            return
        reaches = [(extent - 1) * stride for extent, stride in zip(array.shape, array.strides, strict=True)]
        lowest = array[tuple(slice(-1, None) if reach < 0 else slice(1) for reach in reaches)]
        data = as_strided(bytes_of(lowest), (sum(map(abs, reaches)) + array.itemsize,), (1,))
        self.add_bytes(index, name, data, -sum(reach for reach in reaches if reach < 0))
        if data.size > array.nbytes:
            self._stretches[-1].before = data.copy()

    def add_bytes(self, index: int | None, name: str, data: Bytes, first: int) -> None:
        """Argument `index`, if there is one, points to `data[first]`."""
        self._stretches.append(_Stretch(index, name, data, first))

    def link(self, holder: int, pointer: int) -> None:
        """Tells that the eight bytes at one host address hold another. The kernel gets its device address there."""
        self._links.append((holder, pointer))

    def copy_in(self, arguments: list[Passed]) -> None:
        """Also fills in the arguments that point to these arrays."""
        group: list[_Stretch] = []
        end = 0
        for stretch in sorted(self._stretches, key=_START):
            if group and (stretch.start >= end or not stretch.data.size):
                if not stretch.data.size:
                    _allocate([stretch], stretch.start, arguments)
                    continue
                _allocate(group, end, arguments)
                group = []
            end = max(end if group else 0, stretch.start + stretch.data.size)
            group.append(stretch)
        if group:
            _allocate(group, end, arguments)
        for holder, pointer in self._links:
            memory, offset = self._find(holder)
            memory.write(offset, self._on_device(pointer))

    def copy_back(self) -> None:
        for holder, pointer in self._links:
            memory, offset = self._find(holder)
            if not memory.update(offset, self._on_device(pointer)):
                memory.write(offset, pointer.to_bytes(8, "little"))
        # Packed copies come last: they write only what changed.
        ordered = sorted(self._stretches, key=lambda it: it.original is not None) if self._packed else self._stretches
        read_only = []
        for stretch in ordered:
            if stretch.array().flags.writeable:
                stretch.copy_back()
            else:
                read_only.append(stretch)
        if self._packed:
            self._check_sharing()
        for stretch in read_only:
            if stretch.differs():
                raise ArgumentError(f"the kernel wrote to {stretch.name}, which is a read-only array")

    def _check_sharing(self) -> None:
        for copy in self._stretches:
            if copy.original is None:
                continue
            for other in self._stretches:
                if other.data is copy.data or not np.may_share_memory(copy.original, other.array()):
                    continue
                if any(each.array().flags.writeable and each.differs() for each in (copy, other)):
                    raise _cannot_alias(copy.name, other.name)
            if copy.original.flags.writeable and copy.differs():
                raise _cannot_alias(copy.name, "itself")

    def _find(self, address: int) -> tuple[_native.Memory, int]:
        stretch = next(each for each in self._stretches if 0 <= address - each.start < each.data.size)
        return stretch.memory, stretch.offset + address - stretch.start

    def _on_device(self, address: int) -> bytes:
        memory, offset = self._find(address)
        return (memory.address + offset).to_bytes(8, "little")


def _cannot_alias(packed_one: str, other: str) -> ArgumentError:
    return ArgumentError(
        f"the kernel wrote elements that {packed_one} shares with {other}. They cannot alias, "
        f"since {packed_one} had to be packed in C order; pass its base and strides, or a copy"
    )


def _allocate(group: list[_Stretch], end: int, arguments: list[Passed]) -> None:
    """`group` is in the order of its starts."""
    start = group[0].start
    if group[-1].start != start:
        start -= start % _ALIGNMENT
    memory = _native.Memory(end - start)
    name = group[0].name
    if len(group) > 1:
        names = dict.fromkeys(each.name for each in sorted(group, key=lambda each: each.index or 0))
        name = f"the memory of {' and '.join(names)}"
    for stretch in group:
        stretch.memory = memory
        stretch.offset = stretch.start - start
        memory.write(stretch.offset, stretch.data)
        if stretch.index is not None:
            arguments[stretch.index] = (memory, stretch.offset + stretch.first, name)
