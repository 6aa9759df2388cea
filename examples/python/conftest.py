import numpy as np
import pytest


@pytest.fixture
def normal():
    """Makes arrays of normally distributed numbers, the same in every run."""
    generator = np.random.default_rng(0)
    return lambda shape, dtype=np.float32: generator.standard_normal(shape).astype(dtype)
