"""Triton's kernels on the emulator, without PyTorch. examples/python has the five classic ones."""

import collections
import gc
import importlib.util
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

import hiprun
import hiprun.triton
from hiprun.triton import emulate


@triton.jit
def unmasked(x, out, count, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + places)  # line of the load
    tl.store(out + places, values - tl.max(values), places < count)


@triton.jit
def last_wins(out):
    tl.store(out, tl.program_id(0))  # line of the store


def test_a_load_without_its_mask_is_a_fault_at_its_line(hiprun_target, line_of):
    x = np.ones(1000, np.float32)
    with pytest.raises(hiprun.Fault, match="offset 4000 of argument `x`, which has 4000 bytes") as caught:
        unmasked[(4,)](x, hiprun.array(x), 1000, BLOCK=256)
    fault = caught.value
    assert (fault.file, fault.line, fault.block) == (__file__, line_of(__file__, "the load"), 3)
    assert "values = tl.load(x + places)" in str(fault)
    assert f"BLOCK=256) with num_warps=4 on {hiprun_target}" in fault.__notes__[0]


def test_programs_that_write_one_element_are_found(hiprun_target, line_of):
    out = np.zeros(1, np.int32)
    with emulate(sanitize=True) as gpu, pytest.raises(hiprun.Findings, match="argument `out`") as caught:
        last_wins[(1,)](out)
        last_wins[(2,)](out)
    (finding,) = caught.value.findings
    assert (finding.kind, finding.file, finding.line) == ("race", __file__, line_of(__file__, "the store"))
    assert gpu.report is caught.value.report
    assert gpu.report.target == hiprun_target


@triton.jit
def checked(x):
    value = tl.load(x + tl.program_id(0))
    tl.device_print("value", value)
    tl.device_assert(value > 0, "must be positive")  # line of the assertion


def test_print_and_assert(hiprun_target, line_of, capsys):
    checked[(1,)](np.int32([42]), num_warps=1)
    assert "value: 42\n" in capsys.readouterr().out
    with pytest.raises(hiprun.Fault, match="must be positive") as caught:
        checked[(2,)](np.int32([1, 0]), num_warps=1)
    assert (caught.value.kind, caught.value.block) == ("trap", 1)
    assert caught.value.line == line_of(__file__, "the assertion")


def test_assertions_can_be_left_out_as_on_a_gpu():
    with emulate(asserts=False, echo=False) as gpu:
        checked[(1,)](np.int32([0]), num_warps=1)
    assert "value: 0" in gpu.report.text


@triton.jit(do_not_specialize=["rows", "columns", "row_step", "column_step"])
def add_places(x, y, rows, columns, row_step, column_step):
    for row in range(rows):
        for column in range(columns):
            place = row * row_step + column * column_step
            tl.atomic_add(y + place, tl.load(x + place) + row * 10 + column)


def test_views_keep_their_strides_and_alias():
    generator = np.random.default_rng(4)
    with emulate():
        for _ in range(60):
            base = generator.integers(0, 100, (7, 12), np.int32)
            expected = base.copy()
            step = generator.choice([1, 2, -1, -3], 2)
            order = generator.permutation(2)
            x, y, want_x, want_y = (
                of[1:, shift : shift + 9][:: step[0], :: step[1]].transpose(order)
                for of in (base, expected)
                for shift in (1, 3)
            )
            for row, column in np.ndindex(x.shape):
                want_y[row, column] += want_x[row, column] + row * 10 + column
            add_places[(1,)](x, y, *x.shape, x.strides[0] // 4, x.strides[1] // 4, num_warps=1)
            np.testing.assert_array_equal(base, expected)


Pair = collections.namedtuple("Pair", ["data", "factor"])


@triton.jit
def twice(value):
    return 2 * value


@triton.jit
def all_kinds(
    out, flag, one, big, huge, small: tl.float16, wide: tl.float64, nothing, pair, narrow, apply: tl.constexpr
):
    tl.store(out + 0, tl.where(flag, one, -1))
    tl.store(out + 1, big)
    tl.store(out + 2, huge)
    tl.store(out + 3, small)
    tl.store(out + 4, wide)
    tl.store(out + 5, nothing is None)
    tl.store(out + 6, apply(tl.load(pair.data).to(tl.float32) * pair.factor))
    tl.store(out + 7, tl.load(narrow).to(tl.float32))


def test_every_kind_of_argument(hiprun_target):
    out = np.zeros(8)
    pair = Pair(np.array([1.5], ml_dtypes.bfloat16), -0.5)
    narrow = triton.reinterpret(hiprun.array(np.array([3], ml_dtypes.float8_e5m2).view(np.uint8)), tl.float8e5)
    all_kinds[(1,)](out, True, 1, -(2**40), 2**63, 0.25, 1e300, None, pair, narrow=narrow, apply=twice)
    assert out.tolist() == [1, -(2**40), 2**63, 0.25, 1e300, 1, -1.5, 3]


@triton.jit
def shifted(source, out):
    sink = tl.make_tensor_descriptor(out, [16, 16], [16, 1], [16, 16])
    sink.store([0, 0], source.load([8, 16]))


def test_tensor_descriptors(hiprun_target):
    x = np.arange(20 * 24, dtype=np.float32).reshape(20, 24)
    out = np.ones((16, 16), np.float32)
    shifted[(1,)](TensorDescriptor.from_tensor(hiprun.array(x), [16, 16]), out)
    np.testing.assert_array_equal(out, np.pad(x[8:, 16:], ((0, 4), (0, 8))))


def tuned_sum():
    configs = [triton.Config({"BLOCK": block}, num_warps=1) for block in (64, 256, 512)]

    @triton.autotune(configs, key=["count"], reset_to_zero=["total"], restore_value=["x"])
    @triton.jit
    def take_sum(x, total, count, BLOCK: tl.constexpr):
        tl.static_assert(BLOCK > 64)
        places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.atomic_add(total, tl.sum(tl.load(x + places, places < count, 0)))
        tl.store(x + places, 0, places < count)

    return take_sum


@pytest.mark.parametrize("make", [np.array, hiprun.array])
def test_the_autotuner_counts_instructions_and_resets_arrays(make):
    kernel = tuned_sum()
    for mode, block in ("first", 256), ("all", 512):
        x = make(np.arange(2048), np.int32)
        total = make([0], np.int32)
        with emulate(autotune=mode):
            kernel[lambda config: (2048 // config["BLOCK"],)](x, total, 2048)
        assert kernel.best_config.kwargs == {"BLOCK": block}
        assert np.asarray(total)[0] == 2047 * 1024
        assert not np.asarray(x).any()


def test_emulations_nest_and_leave_nothing_behind():
    def target():
        return triton.runtime.driver.active.get_current_target().arch

    def own_target(name):
        with emulate(name):
            return target()

    before = vars(triton.runtime.driver).copy()
    with emulate("gfx1100"), ThreadPoolExecutor() as pool:
        assert pool.submit(target).result() == "gfx1100"
        assert list(pool.map(own_target, ["gfx942", "gfx90a"] * 4)) == ["gfx942", "gfx90a"] * 4
        assert own_target(None) == "gfx1100"
        out = np.ones(1, np.int32)
        last_wins[(0,)](out)
        assert out[0] == 1
        assert triton.testing.do_bench(lambda: last_wins[(1,)](out), warmup=1, rep=1) > 0
    assert vars(triton.runtime.driver) == before
    last_wins.device_caches.clear()
    gc.collect()


def test_a_copy_of_a_kernel_is_reported_under_its_own_name(tmp_path):
    for name in "first", "second":
        path = tmp_path / f"{name}.py"
        path.write_text("import triton, triton.language as tl\n@triton.jit\ndef k(x):\n    tl.store(x + 1, 1)\n")
        spec = importlib.util.spec_from_file_location(name, path)
        spec.loader.exec_module(copy := importlib.util.module_from_spec(spec))
        with emulate(check=False) as gpu:
            copy.k[(1,)](np.zeros(1, np.int32))
        assert gpu.report.fault.file == str(path)


def test_a_kernel_from_tritons_cache_can_be_loaded():
    out = np.ones(1, np.int32)
    with emulate():
        compiled = last_wins.warmup(out, grid=(1,))
    hiprun.load(compiled.metadata_group["last_wins.hsaco"]).last_wins[1](out)
    assert out[0] == 0


def test_what_does_not_fit_is_named(monkeypatch):
    for target in "gfx803", "gfx11-generic":
        with pytest.raises(hiprun.Error, match=target), emulate(target):
            pass
    with monkeypatch.context() as patch, pytest.raises(hiprun.Error, match="TRITON_INTERPRET"):
        patch.setenv("TRITON_INTERPRET", "1")
        emulate().__enter__()
    monkeypatch.setattr(triton, "__version__", "3.1.0")
    with pytest.raises(hiprun.Error, match="Triton 3.1.0: it is too old\nit was tried with"), emulate():
        pass
