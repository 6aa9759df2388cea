"""tinygrad's HIP back end against NumPy."""

import numpy as np
from tinygrad import Device, Tensor


def check(name: str, got: Tensor, want: np.ndarray) -> None:
    print(name, np.allclose(got.numpy(), want, atol=1e-4), flush=True)


print(Device.DEFAULT, flush=True)
a, b = np.random.default_rng(1).standard_normal((2, 32, 32), np.float32)
check("matmul", Tensor(a) @ Tensor(b), a @ b)
check("softmax", Tensor(a).softmax(), np.exp(a) / np.exp(a).sum(1, keepdims=True))
weights = Tensor(b)
gradient = (Tensor(a) @ weights).relu().sum().gradient(weights)[0]
check("gradient", gradient, a.T @ (a @ b > 0))
