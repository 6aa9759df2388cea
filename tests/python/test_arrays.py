"""Arrays of every layout and origin reach the kernel, and come back. NumPy's own operations give the expected values."""

import array
import ctypes
import mmap
import pickle

import ml_dtypes
import numpy as np
import pytest

import hiprun


def random_view(base, generator):
    """Slices with steps of either sign, in any order of axes."""
    cuts = []
    for extent in base.shape:
        low, high = sorted(generator.integers(0, extent + 1, 2))
        cuts.append(slice(low, high + 1, generator.choice([1, 1, 2, 3])))
    flips = tuple(slice(None, None, generator.choice([1, 1, -1])) for _ in base.shape)
    order = generator.permutation(base.ndim)
    return lambda of: of[tuple(cuts)][flips].transpose(order)


@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
def test_any_layout_is_seen_in_c_order_and_nothing_else_changes(module, dtype):
    generator = np.random.default_rng(1)
    for _ in range(200):
        base = generator.integers(0, 1000, generator.integers(1, 6, generator.integers(1, 4))).astype(dtype)
        view = random_view(base, generator)
        expected = base.copy()
        view(expected)[...] += np.arange(1, view(base).size + 1).reshape(view(base).shape)
        module.number[1, 1](view(base), view(base).size)
        np.testing.assert_array_equal(base, expected)


def test_contiguous_views_alias_as_on_the_host(module):
    generator = np.random.default_rng(2)
    for _ in range(200):
        base = np.arange(24, dtype=np.int32)
        source, sink, count = generator.integers(0, 12, 3).tolist()
        expected = base.tolist()
        for i in range(count):
            expected[sink + i] = expected[source + i]
        module.copy[1, 1](base[source : source + count], base[sink : sink + count], count)
        assert base.tolist() == expected


def test_packed_views_may_share_what_is_not_written(module):
    x = np.arange(8, dtype=np.int32)
    module.copy[1, 1](x[::2], x[1::2], 4)
    assert x.tolist() == [0, 0, 2, 2, 4, 4, 6, 6]
    module.copy[1, 1](x[::-2], x[::-2], 4)
    module.copy[1, 1](x[:4][::-1], x[4:], 4)
    assert x.tolist() == [0, 0, 2, 2, 2, 2, 0, 0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_write_that_a_packed_view_would_miss_is_refused(module, order):
    x = np.arange(8, dtype=np.int32)
    with pytest.raises(hiprun.ArgumentError, match="cannot alias"):
        module.copy[1, 1](*[x, x[::-1]][::order], 8)


def test_neighbouring_views_are_checked_apart(module):
    x = np.zeros(8, np.int32)
    with pytest.raises(hiprun.Fault, match="offset 16 of argument 0, which has 16 bytes"):
        module.copy[1, 1](x[:4], np.zeros(8, np.int32), 5)
    with pytest.raises(hiprun.Fault, match="argument 0, which has 0 bytes"):
        module.copy[1, 1](x[4:4], x, 1)


def test_read_only_arrays_can_be_read_and_not_written(module, tmp_path):
    out = np.zeros(6, np.int32)
    module.copy[1, 1](np.broadcast_to(np.int32([1, 2]), (3, 2)), out, 6)
    assert out.tolist() == [1, 2] * 3
    (tmp_path / "data").write_bytes(bytes(8))
    with open(tmp_path / "data", "rb") as file:
        mapped = np.frombuffer(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ), np.int32)
    for frozen in mapped, mapped[::-1], np.broadcast_to(np.int32(0), 2):
        with pytest.raises(hiprun.ArgumentError, match="wrote to argument 0, which is a read-only"):
            module.number[1, 1](frozen, 2)


def test_odd_arrays(module):
    unaligned = np.zeros(9, np.uint8)[1:].view(np.int32)
    field = np.zeros(2, [("a", "i1"), ("b", "i4")])["b"]
    for x in unaligned, field, np.ma.zeros(2, np.int32), np.zeros((1, 2), np.uint32):
        module.number[1, 1](x, 2)
        assert np.ravel(x).tolist() == [1, 2]
    for scalar in np.array(4, "<i4"), np.array(4, ">i4"):
        module.number[1, 1](scalar, 1)
        assert scalar == 5
    assert module.number[1, 1](np.zeros((3, 0), np.int32), 0).ok


class Modern:
    def __init__(self, data):
        self.data = data

    def __dlpack__(self, **keywords):
        return self.data.__dlpack__(**keywords)


class Old(Modern):
    def __dlpack__(self, stream=None):
        return self.data.__dlpack__()


@pytest.mark.parametrize("exporter", [Modern, Old, memoryview])
def test_other_libraries_are_written_in_place(module, exporter):
    x = np.zeros((2, 4), np.int32)
    module.number[1, 1](exporter(x[:, ::-2].T), 4)
    assert x.tolist() == [[0, 3, 0, 1], [0, 4, 0, 2]]


def test_the_buffer_protocol(module):
    for x in array.array("i", [0, 0]), (ctypes.c_int * 2)():
        module.number[1, 1](x, 2)
        assert list(x) == [1, 2]
    out = bytearray(3)
    module.copy_bytes[1, 1](b"abc", out, 3)
    assert out == b"abc"


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fnuz, np.bool_, np.complex64])
def test_narrow_and_other_types_keep_their_bytes(module, dtype):
    x = np.arange(6).astype(dtype)
    kept = hiprun.zeros(3, dtype)
    module.copy_bytes[1, 1](x[::2], kept, kept.nbytes)
    module.copy_bytes[1, 1](kept, x[1::2], kept.nbytes)
    assert kept.numpy().dtype == dtype
    assert x.tobytes() == np.array([0, 0, 2, 2, 4, 4]).astype(dtype).tobytes()


def test_an_array_stays_on_the_device_for_every_target(module, source):
    host = np.asfortranarray(np.arange(6, dtype=np.float32).reshape(2, 3))
    kept = hiprun.array(host)
    module.scale[1, 6](kept, 2, 6)
    hiprun.compile(source, target="gfx1100").scale[1, 6](kept, 3, 5)
    assert kept.numpy().tolist() == [[0, 6, 12], [18, 24, 10]]
    assert host[1, 2] == 5
    assert (kept.shape, kept.dtype, kept.stride(), len(kept)) == ((2, 3), np.float32, (3, 1), 2)
    for same in np.asarray(kept), kept.clone(), pickle.loads(pickle.dumps(kept)):
        np.testing.assert_array_equal(same, kept.numpy())
    assert kept.copy_([1, 2, 3]).numpy().tolist() == [[1, 2, 3]] * 2
    assert repr(hiprun.array([1, 2], "int8")) == "hiprun.array([1, 2], dtype=int8)"
    assert hiprun.array(np.float32(2)).shape == ()


@pytest.mark.parametrize("shape", [-1, 1 << 50, (1 << 40, 1 << 40), 1.5])
def test_an_impossible_array_is_an_error(shape):
    with pytest.raises(hiprun.Error):
        hiprun.zeros(shape)
