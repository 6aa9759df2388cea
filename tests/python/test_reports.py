"""Output, faults, findings, profiles and dumps. The command is the reference for their text."""

import os
import pickle
import subprocess

import numpy as np
import pytest

import hiprun


def command(*words):
    words = [os.environ.get("HIPRUN_BIN", "hiprun"), *map(str, words), "--device=emu", "-q"]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_output_goes_to_sys_stdout_and_into_the_report(module, source, line_of, capsys):
    report = module.say[2, 2]("hi", threads=1)
    assert capsys.readouterr().out == report.text == "".join(f"hi from {n}\n" for n in range(4))
    line = line_of(source, "the printf")
    assert report.records[3] == ("%s from %d\n", ("hi", 3), "hi from 3\n", 1, 1, str(source), line, "stdout")
    assert module.say[1, 1]("hush", echo=False).text == "hush from 0\n"
    assert capsys.readouterr().out == ""
    assert (report.ok, report.fault, report.findings, report.profile) == (True, None, [], None)


def test_a_fault_has_the_commands_report(module, source, line_of):
    x = np.zeros(70, np.int32)
    with pytest.raises(hiprun.Fault) as caught:
        module.overrun[1, 128](x)
    fault = pickle.loads(pickle.dumps(caught.value))
    assert str(fault) + "\n" == command(source, "-k", "overrun", "70xi32", "--block", 128).stderr
    assert (fault.kind, fault.file, fault.block, fault.thread) == ("out_of_bounds", str(source), 0, 70)
    assert fault.line == line_of(source, "the overrun")
    assert fault.report.text == ""
    assert x[:64].tolist() == [7] * 64
    report = module.overrun[1, 128](x, check=False)
    assert not report.ok
    assert report.fault.message == fault.message
    with pytest.raises(hiprun.Fault):
        report.check()


def test_an_assertion_shows_its_message_and_the_output_before_it(module):
    with pytest.raises(hiprun.Fault, match="n > 0") as caught:
        module.positive[1, 1](0)
    assert caught.value.kind == "trap"
    assert caught.value.report.text.startswith("checking\n")


def test_findings(module, source, line_of):
    x = np.zeros(1, np.int32)
    assert module.race[2, 1](x).ok
    with pytest.raises(hiprun.Findings, match=r"error\[race\]") as caught:
        module.race[2, 1](x, sanitize=True)
    (finding,) = caught.value.report.findings
    assert (finding.kind, finding.line) == ("race", line_of(source, "the race"))
    assert sorted(place.block for place in finding.places) == [0, 1]
    assert str(finding) in command(source, "-k", "race", "1xi32", "--grid", 2, "--sanitize").stderr
    assert module.race[2, 1](x, sanitize=True, allow=f"race:kernels.hip:{finding.line}").ok
    assert module.race[2, 1](x, sanitize="uninit,barrier").ok
    unset = module.copy[1, 1](hiprun.empty(1, np.int32), x, 1, sanitize=["uninit"], check=False)
    assert [finding.kind for finding in unset.findings] == ["uninitialised"]


def test_the_profile_adds_up(module):
    report = module.scale[2, 64](np.ones(128, np.float32), 2, 128, profile=True)
    assert sum(line.instructions for line in report.profile) == report.wave_instructions
    assert sum(line.global_bytes_used for line in report.profile) == 2 * 128 * 4
    assert "x[INDEX] *= by" in str(report.profile)


def test_stacks(module):
    out = np.zeros(1, np.int32)
    peak = module.recurse[1, 1](out, 50).stack_peak
    assert out[0] == 50 * 51 // 2
    assert module.recurse[1, 1](out, 50, stack=peak).ok
    assert module.recurse[1, 1](out, 50, stack=peak // 2, check=False).fault.kind == "stack_overflow"


def test_a_time_limit_and_lost_output(module):
    with pytest.raises(hiprun.Timeout, match="time limit of 20ms(.|\n)*1 wave was here") as caught:
        module.wait_for[1, 1](np.zeros(1, np.int32), timeout=0.02)
    assert not caught.value.report.ok
    with pytest.raises(hiprun.Loss, match="lost") as lost:
        module.say[8, 64]("a flood", printf_buffer=1024)
    assert 0 < len(lost.value.report.records) < 8 * 64


@pytest.mark.skipif(not os.environ.get("HIPRUN_TEST_FULL"), reason="prints 300 MB")
def test_a_report_does_not_keep_a_flood(module):
    report = module.say[300, 256]("x" * 4000, echo=False)
    assert report.ok
    with pytest.raises(hiprun.Loss, match="256 MiB"):
        len(report.text)


def test_dumps(module, source, tmp_path):
    dump = tmp_path / "run.dump"
    command(source, "-k", "say", "str=hi", "--block", 3, "--dump", dump)
    records = module.say[1, 3]("hi").records
    assert list(hiprun.read_dump(dump)) == records
    whole = dump.read_bytes()
    dump.write_bytes(whole * 2)
    assert list(hiprun.read_dump(str(dump))) == records * 2
    dump.write_bytes(whole[:-20])
    with pytest.raises(hiprun.Loss, match="run.dump"):
        list(hiprun.read_dump(dump))
    command(source, "-k", "say", "str=hi", "--block", 512, "--printf-buffer", "1K", "--dump", dump)
    with pytest.raises(hiprun.Loss, match="lost"):
        list(hiprun.read_dump(dump))
    assert 0 < len(list(hiprun.read_dump(dump, check=False))) < 512
    for wrong in source, tmp_path, tmp_path / "missing":
        with pytest.raises(hiprun.Error, match=wrong.name):
            hiprun.read_dump(wrong)
