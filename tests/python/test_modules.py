"""Compiling, loading, and finding what a module holds."""

import copy
from pathlib import Path

import numpy as np
import pytest

import hiprun

HELLO = Path(__file__).parents[2] / "examples/hello.co"


def test_a_code_object_from_a_file_or_from_bytes():
    for module in hiprun.load(HELLO), hiprun.load(HELLO.read_bytes(), target="gfx942"):
        assert module.hello[1, 2]().text == "Hello from thread 0 of block 0\nHello from thread 1 of block 0\n"
    assert repr(module) == "<hiprun.Module <bytes> on gfx942: hello>"
    assert repr(module.hello) == "<hiprun.Kernel hello() on gfx942>"


@pytest.mark.parametrize(
    ("code", "target", "message"),
    [("missing.co", None, "missing.co"), (b"junk", None, ""), (HELLO, "gfx900", "not for gfx900"), (HELLO, "x", "x")],
)
def test_what_cannot_be_loaded(code, target, message):
    with pytest.raises(hiprun.Error, match=message or None):
        hiprun.load(code, target=target)


def test_compiler_options_warnings_and_errors(tmp_path, capsys):
    (tmp_path / "b.h").write_text("#define B 20\n#warning careful\n")
    text = "#include <b.h>\n__global__ void k(int *x) { *x = A + B + C + D; }"
    module = hiprun.compile(text, defines={"A": 100, "C": True}, include=tmp_path, level=1, flags="-DD=4")
    x = np.zeros(1, np.int32)
    module.k[1, 1](x)
    assert x[0] == 125
    assert "careful" in capsys.readouterr().err
    with pytest.raises(hiprun.Fault, match=r"\*x = A \+ B"):
        module.k[1, 1](None)
    with pytest.raises(hiprun.CompileError, match="undeclared identifier 'oops'"):
        hiprun.compile("__global__ void k() { oops; }")


def test_kernels_by_any_name(module, source):
    assert {"scale", "tools::fill<int, 3>"} <= set(module.kernels)
    assert "scale" in dir(module)
    assert not hasattr(module, "scales")
    assert copy.copy(module).scale.name == "scale"
    with pytest.raises(hiprun.NotFound, match="no kernel is named `scales`; the file has"):
        module.launch("scales")
    with pytest.raises(hiprun.ArgumentError, match=r"scale\[grid, block\]"):
        module.scale(1)
    x = np.zeros(2, np.float32)
    hiprun.compile(source, kernel="tools::fill<float, 1+1>")["tools::fill<float, 1+1>"][1, 2](x)
    assert x.tolist() == [2, 2]


def test_variables_belong_to_their_module(source):
    module = hiprun.load(source)
    counter = module.variable("counter", np.int32)
    module.count[1, 1]()
    assert counter.numpy().tolist() == [11, 6]
    counter.copy_([1, 2])
    module.count[1, 1]()
    del module
    assert counter.numpy().tolist() == [3, 2]
    assert hiprun.load(source).variable("counter", "int32").numpy().tolist() == [5, 6]
