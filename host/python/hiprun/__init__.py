"""Runs HIP, OpenCL and Triton kernels on an emulated AMD GPU, which checks every memory access.

    module = hiprun.compile("saxpy.hip")
    report = module.saxpy[4, 256](1024, 2.0, x, y)    # NumPy arrays are copied in, and back in place

`hiprun.triton.emulate` does the same for `@triton.jit` kernels, and the pytest fixture `hiprun_target` repeats a test
on several targets.
"""

import os as _os

from hiprun import _native
from hiprun._arguments import Local
from hiprun._array import Array, array, empty, zeros
from hiprun._errors import ArgumentError, CompileError, Error, Fault, Findings, Loss, NotFound, Timeout
from hiprun._module import Kernel, Module, compile, load
from hiprun._options import LaunchOptions
from hiprun._records import Record, read_dump
from hiprun._report import Finding, Place, Profile, ProfileLine, Report

__version__ = _native.VERSION
__all__ = [
    "ArgumentError",
    "Array",
    "CompileError",
    "Error",
    "Fault",
    "Finding",
    "Findings",
    "Kernel",
    "LaunchOptions",
    "Local",
    "Loss",
    "Module",
    "NotFound",
    "Place",
    "Profile",
    "ProfileLine",
    "Record",
    "Report",
    "Timeout",
    "array",
    "compile",
    "empty",
    "load",
    "read_dump",
    "zeros",
]

_os.register_at_fork(after_in_child=_native.after_fork)
