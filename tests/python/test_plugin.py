"""The pytest plugin, as a project meets it."""

import sys

import pytest

TESTS = """
import hiprun, numpy as np, pytest, triton

TARGET_AT_IMPORT = triton.runtime.driver.active.get_current_target().arch

@pytest.fixture(scope="module")
def module(hiprun_target):
    return hiprun.compile({source!r})

def test_target(module, hiprun_target):
    assert module.target == hiprun_target == triton.runtime.driver.active.get_current_target().arch
    assert TARGET_AT_IMPORT == "gfx1100"

def test_race(module):
    module.race[2, 1](np.zeros(1, np.int32))

@pytest.mark.hiprun(allow="race")
def test_allowed(module):
    module.race[2, 1](np.zeros(1, np.int32))

@pytest.mark.parametrize("hiprun_target", ["gfx942"], indirect=True)
def test_assertion(module):
    module.positive[1, 1](0)

def test_left_alone():
    module = hiprun.compile({source!r})
    assert module.target == "gfx942"
    module.race[2, 1](np.zeros(1, np.int32))
"""


def test_each_target_with_the_report_and_the_output(pytester, source):
    pytester.makepyfile(TESTS.format(source=str(source)))
    result = pytester.run(sys.executable, "-m", "pytest", "--hiprun=GFX1100, gfx942", "--hiprun-sanitize")
    result.assert_outcomes(passed=5, failed=3)
    for lines in [
        ["hiprun: emulating gfx1100, gfx942, sanitized"],
        ["*_ test_race[[]gfx1100[]] _*", "E *hiprun.Findings: error[[]race[]]*", "E *line of the race"],
        ["*_ test_assertion[[]gfx942[]] _*", "E *hiprun.Fault: error[[]trap[]]*", "*Captured stdout*", "checking"],
    ]:
        result.stdout.fnmatch_lines(lines)
    result.stdout.no_fnmatch_line("*report.check()*")


@pytest.mark.parametrize("option", ["--hiprun=gfx942,gfx9999", "--hiprun=,", "--hiprun-checkers=races"])
def test_a_wrong_option_is_a_usage_error(pytester, option):
    with pytest.raises(pytest.UsageError, match="--hiprun"):
        pytester.parseconfigure(option)
