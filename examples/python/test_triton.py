"""Triton kernels. Asking for `hiprun_target` is all that sends them to the emulator."""

import kernels
import numpy as np
import pytest
import reference

import hiprun

pytestmark = pytest.mark.usefixtures("hiprun_target")


def test_add(normal):
    x, y = normal((2, 3001))
    out = hiprun.empty(3001)
    kernels.add(x, y, out)
    np.testing.assert_array_equal(out.numpy(), x + y)


def test_softmax(normal):
    x = normal((7, 781))
    out = np.empty_like(x)
    kernels.softmax(x, out)
    np.testing.assert_allclose(out, reference.softmax(x), rtol=1e-5)


def test_layer_norm(normal):
    x = normal((5, 600))
    weight, bias = normal((2, 600))
    out = np.empty_like(x)
    kernels.layer_norm(x, weight, bias, out)
    np.testing.assert_allclose(out, reference.layer_norm(x, weight, bias), atol=1e-5)


def test_matmul(normal):
    a = normal((70, 80), np.float16)
    b = normal((80, 48), np.float16)
    out = np.empty((70, 48), np.float32)
    kernels.matmul(a, b, out)
    np.testing.assert_allclose(out, a.astype(np.float64) @ b, atol=1e-4)


def test_attention(normal):
    q, k, v = normal((3, 2, 100, 32), np.float16)
    out = np.empty_like(q)
    kernels.attention(q, k, v, out, causal=True)
    np.testing.assert_allclose(out, reference.attention(q, k, v, causal=True), atol=3e-3)


def test_a_short_input_is_a_fault(normal):
    with pytest.raises(hiprun.Fault, match="argument `y`") as caught:
        kernels.add(normal(3001), normal(3000), hiprun.empty(3001))
    assert caught.value.file == kernels.__file__
