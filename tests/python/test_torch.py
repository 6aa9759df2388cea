"""PyTorch's CPU tensors. Only the full run installs PyTorch."""

import os
import subprocess
import sys

import pytest
import triton
import triton.language as tl

import hiprun
from hiprun.triton import emulate

if os.environ.get("HIPRUN_TEST_FULL"):
    import torch
else:
    torch = pytest.importorskip("torch", reason="needs PyTorch, which HIPRUN_TEST_FULL=1 installs")


def test_a_hip_kernel_writes_tensors_in_place(module):
    x = torch.ones(2, 3, requires_grad=True)
    module.scale[1, 4](x.T, 5, 3)
    assert x.tolist() == [[5, 5, 1], [5, 1, 1]]
    assert hiprun.array(x.bfloat16()).numpy().astype(float).tolist() == x.tolist()
    for unusable in torch.ones(2, device="meta"), torch.ones(2).to_sparse(), torch.ones(2).double():
        with pytest.raises(hiprun.ArgumentError, match="argument 0"):
            module.scale[1, 1](unusable, 5, 1)
    with pytest.raises(hiprun.ArgumentError, match="cannot alias"):
        module.scale[1, 4](torch.ones(1).expand(4), 5, 2)


@triton.jit
def double(x, out, step, BLOCK: tl.constexpr):
    places = tl.arange(0, BLOCK)
    tl.store(out + places * step, (2 * tl.load(x + places * step).to(tl.float32)).to(out.dtype.element_ty))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float8_e5m2, torch.int8, torch.bool])
def test_triton_writes_tensors_in_place(hiprun_target, dtype):
    x = torch.arange(8.0).reshape(4, 2).to(dtype)
    expected = x.float().clone()
    expected[:, 1] = (2 * expected[:, 0]).to(dtype).float()
    double[(1,)](x[:, 0], x[:, 1], x.stride(0), BLOCK=4)
    assert torch.equal(x.float(), expected)


@triton.jit
def add_to_each(table, amount):
    row = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(row, tl.load(row) + tl.load(amount.to(tl.pointer_type(tl.float32))))


def test_addresses_of_tensors_are_followed(hiprun_target):
    rows = [torch.zeros(2), torch.ones(3)[1:]]
    amount = torch.tensor([1.0, 5.0])
    table = torch.tensor([row.data_ptr() for row in rows])
    add_to_each[(2,)](table, amount[1:].data_ptr())
    assert [row.tolist() for row in rows] == [[5, 0], [6, 1]]
    assert table.tolist() == [row.data_ptr() for row in rows]


def test_cpu_tensors_can_stand_in_for_cuda():
    with emulate("gfx90a", cuda=True):
        x = torch.ones(4, device="cuda:0").to("cuda").cuda()
        assert x.is_cuda
        assert torch.cuda.get_device_capability() == (9, 0)
        with torch.cuda.device(x.device):
            double[(1,)](x, x, 1, BLOCK=4)
    assert x.tolist() == [2] * 4
    assert not x.is_cuda


def test_a_script_runs_as_it_is(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, torch, triton\n"
        "print(torch.ones(1, device='cuda').item(), triton.runtime.driver.active.get_current_target().arch, sys.argv[1:])"
    )
    words = [sys.executable, "-m", "hiprun.triton", "--target", "gfx1100", script, "--target", "own"]
    assert subprocess.check_output(words, text=True) == "1.0 gfx1100 ['--target', 'own']\n"
