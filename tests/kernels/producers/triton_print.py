"""triton_print.py TARGET OUTPUT: compiles a Triton kernel that prints."""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def double(values, N: tl.constexpr):
    offsets = tl.program_id(0) * N + tl.arange(0, N)
    doubled = tl.load(values + offsets) * 2.0
    tl.device_print("doubled", doubled)
    tl.store(values + offsets, doubled)


target, output = sys.argv[1:]
wave = 64 if target.startswith("gfx9") else 32
signature = {"values": "*fp32", "N": "constexpr"}
source = triton.compiler.ASTSource(double, signature, {"N": 4 * wave})
kernel = triton.compile(source, target=GPUTarget("hip", target, wave))
Path(output).write_bytes(kernel.asm["hsaco"])
