"""Runs @triton.jit kernels through Triton's own HIP driver and launcher, with no torch."""

import ctypes

import numpy as np
import triton
import triton.language as tl
from triton.backends.amd import driver as amd


class Driver(amd.HIPDriver):
    def __init__(self) -> None:  # The base class's constructor imports torch.
        self.utils = amd.HIPUtils()
        self.launcher_cls = amd.HIPLauncher
        self.get_current_device = lambda: 0
        self.get_current_stream = lambda device: 0


triton.runtime.driver.set_active(Driver())
hip = ctypes.CDLL(amd._get_path_to_hip_runtime_dylib())


class Array:
    def __init__(self, host: np.ndarray) -> None:
        self.host = host
        self.dtype = getattr(tl, str(host.dtype))
        self.size = ctypes.c_size_t(host.nbytes)
        self.pointer = ctypes.c_void_p()
        assert hip.hipMalloc(ctypes.byref(self.pointer), self.size) == 0
        assert hip.hipMemcpyHtoD(self.pointer, ctypes.c_void_p(host.ctypes.data), self.size) == 0

    def data_ptr(self) -> int:
        return self.pointer.value

    def numpy(self) -> np.ndarray:
        out = np.empty_like(self.host)
        assert hip.hipMemcpyDtoH(ctypes.c_void_p(out.ctypes.data), self.pointer, self.size) == 0
        return out


@triton.jit
def softmax(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * n + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < n
    row = tl.load(x + at, mask=inside, other=-float("inf"))
    power = tl.exp(row - tl.max(row, 0))
    tl.store(y + at, power / tl.sum(power, 0), mask=inside)


@triton.jit
def speak(x):
    tl.device_print("first", tl.load(x))


@triton.jit
def matmul(a, b, c, N: tl.constexpr):
    at = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    tl.store(c + at, tl.dot(tl.load(a + at), tl.load(b + at)))


print(triton.runtime.driver.active.get_current_target().arch, flush=True)
rng = np.random.default_rng(1)
x = rng.standard_normal((8, 100), np.float32)
y = Array(np.zeros_like(x))
softmax[(8,)](Array(x), y, 100, BLOCK=128)
want = np.exp(x) / np.exp(x).sum(1, keepdims=True)
print("softmax", np.allclose(y.numpy(), want, atol=1e-6), flush=True)

a, b = rng.integers(-4, 5, (2, 32, 32)).astype(np.float16)
c = Array(np.zeros((32, 32), np.float32))
matmul[(1,)](Array(a), Array(b), c, N=32)
print("matmul", np.array_equal(c.numpy(), a.astype(np.float32) @ b.astype(np.float32)), flush=True)

speak[(1,)](Array(np.array([7], np.int32)), num_warps=1)
assert hip.hipDeviceSynchronize() == 0
