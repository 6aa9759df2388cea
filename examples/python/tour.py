"""The package in one script, without pytest: python tour.py"""

import subprocess
import tempfile
from pathlib import Path

import kernels
import numpy as np
import reference

import hiprun
import hiprun.triton

HERE = Path(__file__).parent
n = 200
x = np.random.default_rng(0).standard_normal((4, n), np.float32)
y = np.empty_like(x)

# NumPy arrays are copied in, and back in place.
module = hiprun.compile(HERE / "softmax.hip", defines={"BS": 128}, target="gfx942")
report = module.softmax[4, 256](x, y, np.int32(n))
assert np.allclose(y, reference.softmax(x))

report = module.launch("softmax", x, y, n, grid=4, block=256, sanitize=True, profile=True, timeout=10)
assert (report.text, report.records, report.stack_peak, report.findings) == ("", [], 0, [])
print(report.profile)

# This one stays on the device. The fifth block reads past its end.
kept = hiprun.array(x)
fault = module.softmax[5, 128](kept, kept, n, check=False).fault
assert (fault.kind, fault.block, fault.thread) == ("out_of_bounds", 4, 0)
print(fault)

# What a kernel printed under the command, as data.
with tempfile.NamedTemporaryFile(suffix=".dump") as dump:
    subprocess.run(["hiprun", "-q", HERE.parent / "hello.co", "--block=2", "--device=emu", "--dump", dump.name])
    assert [record.args for record in hiprun.read_dump(dump.name)] == [(0, 0), (1, 0)]

# An ordinary Triton kernel, with its autotuner.
a = x[:, :64].astype(np.float16)
product = hiprun.empty((4, 4))
with hiprun.triton.emulate("gfx942", sanitize=True):
    kernels.matmul(hiprun.array(a), hiprun.array(a.T), product)
assert np.allclose(product.numpy(), a.astype(float) @ a.T, atol=1e-4)
