"""Every kind of argument, and what is said about a wrong one."""

import ctypes
import random

import numpy as np
import pytest

import hiprun


def test_python_numbers_take_the_kernels_types(module):
    report = module.typed[1, 1](True, -3, 65535, -(2**31), 2**64 - 1, 0.5, 2, 1e300)
    assert report.text == "1 -3 65535 -2147483648 18446744073709551615 0.5 2 1e+300\n"
    assert module.untyped[1, 1](-1, 2**40, 0.25, 1e-300).text == "-1 1099511627776 0.25 1e-300\n"


def test_numpy_numbers_keep_theirs(module):
    values = np.True_, np.int8(-3), np.uint16(4), np.array(5, ">i4"), np.uint64(6), np.float16(7), np.float32(8)
    assert module.typed[1, 1](*values, np.float64(9)).text == "1 -3 4 5 6 7 8 9\n"


def test_structs_and_vectors(module):
    class Pair(ctypes.Structure):
        _fields_ = (("data", ctypes.c_void_p), ("count", ctypes.c_short), ("by", ctypes.c_float))

    kept = hiprun.array([1, 2, 3], np.int32)
    record = np.array((kept.data_ptr(), 2, 2.0), np.dtype("u8,i2,f4", align=True))
    module.by_value[1, 1](record[()], np.int32([10, 20]))
    module.by_value[1, 1](Pair(kept.data_ptr(), 1, 3.0), bytes(8))
    assert kept.numpy().tolist() == [96, 34, 3]


def test_pointers_to_pointers_addresses_strings_and_null(module):
    kept = hiprun.array([4, 5], np.int32)
    out = np.zeros(3, np.int32)
    module.gather[1, 3](np.uint64([kept.data_ptr() + 4, 0, kept.data_ptr()]), out)
    assert out.tolist() == [5, -1, 4]
    module.copy[1, 1](kept.data_ptr() + 4, out[2:], 1)
    assert out[2] == 5
    assert module.say[1, 1]("grüß").text == "grüß from 0\n"
    assert module.say[1, 1](None).text == ""


def test_shapes_and_shared_memory(module):
    assert module.shape[(1, 2), [np.int64(1), 1, 3]]().records[0].args == (1, 2, 1, 1, 1, 3)
    x = np.arange(100, dtype=np.int32)
    module.reverse[1, 100, 400](x)
    assert x.tolist() == list(range(99, -1, -1))
    module.launch("reverse", x, block=100, shared=400)
    assert x.tolist() == list(range(100))


def test_opencl_and_its_local_pointers():
    module = hiprun.compile("kernel void k(global int *x, local int *l, int2 v) { l[1] = v.y; barrier(1); *x = l[1]; }")
    x = np.zeros(1, np.int32)
    module.k[1, 1](x, hiprun.Local(8), np.int32([1, 2]))
    assert x[0] == 2
    with pytest.raises(hiprun.ArgumentError, match="hiprun.Local"):
        module.k[1, 1](x, 8, np.int32([1, 2]))


X = np.zeros(4, np.float32)


@pytest.mark.parametrize(
    ("shape", "args", "options", "message"),
    [
        ((1, 4), (X, 2.0), {}, "takes 3 arguments, but got 2"),
        ((1, 4), (X.astype(float), 2.0, 4), {}, "argument 0: it is an array of float64, but .* pointer to f32"),
        ((1, 4), (hiprun.zeros(4, int), 2.0, 4), {}, "argument 0: it is an array of int64"),
        ((1, 4), ([1.0], 2.0, 4), {}, "argument 0: it is a `list`"),
        ((1, 4), (4, 2.0, 4), {}, "argument 0: it is the number 4, but the kernel takes a pointer"),
        ((1, 4), (X.astype(object), 2.0, 4), {}, "Python objects"),
        ((1, 4), (X, X, 4), {}, "argument 1: it is an array of float32 with shape"),
        ((1, 4), (X, 1e50, 4), {}, "argument 1: .*1e\\+50"),
        ((1, 4), (X, np.float64(2), 4), {}, "argument 1: it is float64, but the kernel takes f32"),
        ((1, 4), (X, 2.0, 4.0), {}, "argument 2: it is a float, but the kernel takes i32"),
        ((1, 4), (X, 2.0, 2**31), {}, "argument 2: .*2147483648"),
        ((1, 4), (X, 2.0, 2**200), {}, "argument 2"),
        ((1, 4), (X, 2.0, "4"), {}, "argument 2: it is a `str`"),
        ((0, 4), (X, 2.0, 4), {}, "grid must be from 1"),
        ((1.0, 4), (X, 2.0, 4), {}, "grid must be an integer"),
        (((1, 1, 1, 1), 4), (X, 2.0, 4), {}, "1 to 3 dimensions"),
        ((1, 2048), (X, 2.0, 4), {}, "at most 1024"),
        ((1, 4, 1 << 20), (X, 2.0, 4), {}, "shared memory"),
        ((1, 4), (X, 2.0), {"n": 4}, "`n` is no option"),
        ((1, 4), (X, 2.0, 4), {"sanitize": "races"}, "`races` is not a checker"),
        ((1, 4), (X, 2.0, 4), {"timeout": -1}, "timeout"),
    ],
)
def test_a_misfit_shows_the_signature(module, shape, args, options, message):
    with pytest.raises(hiprun.ArgumentError, match=message) as caught:
        module.scale[shape](*args, **options)
    assert "scale(float*, float, int)" in str(caught.value)


def test_no_argument_does_more_than_raise_our_error(module):
    values = [None, True, -1, 3, 2**47, 2**64, 0.5, float("nan"), 1j, "x", "\ud800", b"12345678", bytearray(4), [], {}]
    values += [
        np.int32(2),
        np.float32(1),
        np.str_("x"),
        np.datetime64(1, "s"),
        np.zeros(0),
        np.zeros(2, "U1"),
        object(),
    ]
    values += [np.zeros(4, np.int32), hiprun.zeros(4, np.int32), hiprun.Local(4), ctypes.c_int(1), memoryview(b"ab")]
    values += [np.zeros(2, "V0"), np.zeros(2, "M8[s]"), ctypes.c_void_p(8), range(2), np.void(b"1234")]
    generator = random.Random(3)
    outcomes = set()
    for _ in range(3000):
        name, good = generator.choice(
            [("copy_bytes", [b"ab", bytearray(2), 2]), ("untyped", [1, 2, 3.0, 4.0]), ("scale", [X, 1.0, 4])]
        )
        good[generator.randrange(len(good))] = generator.choice(values)
        try:
            outcomes.add(type(module.launch(name, *good, echo=False)))
        except hiprun.Error as error:
            outcomes.add(type(error))
    assert outcomes == {hiprun.Report, hiprun.ArgumentError, hiprun.Fault}
