"""Compiles a sum over four waves into Triton's cache, and prints the path of its code object."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def total(values, out):
    tl.store(out, tl.sum(tl.load(values + tl.arange(0, 1024))))


source = triton.compiler.ASTSource(total, {"values": "*i32", "out": "*i32"})
print(triton.compile(source, target=GPUTarget("hip", "gfx942", 64)).metadata_group["total.hsaco"])
