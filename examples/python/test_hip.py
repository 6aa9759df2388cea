"""A HIP kernel. Compiling it needs clang."""

from pathlib import Path

import numpy as np
import pytest
import reference

import hiprun


@pytest.fixture(scope="module")
def module(hiprun_target):
    return hiprun.compile(Path(__file__).with_name("softmax.hip"), defines={"BS": 128})


@pytest.mark.parametrize("width", [1, 128, 1000])
def test_softmax(module, normal, width):
    x = normal((4, width))
    y = np.empty_like(x)
    module.softmax[4, 128](x, y, width)
    np.testing.assert_allclose(y, reference.softmax(x), rtol=1e-5)


def test_a_row_too_many_is_a_fault(module, normal):
    x = normal((4, 100))
    with pytest.raises(hiprun.Fault, match="read of 4 bytes at offset 1600 of argument 0") as caught:
        module.softmax[5, 128](x, np.empty_like(x), 100)
    assert Path(caught.value.file).name == "softmax.hip"
    assert caught.value.block == 4
