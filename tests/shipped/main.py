"""Runs each case on its targets. A result must be within its bound of NumPy's, and of the first target's."""

from __future__ import annotations

import argparse
import fnmatch
import sys

import aiter_cases
import bitsandbytes_cases
import iree_cases
import numpy as np
import triton_cases
from launch import Array, Case, Failure, Launch, run

CASES = [*aiter_cases.CASES, *bitsandbytes_cases.CASES, *iree_cases.CASES, *triton_cases.CASES]


def compare(launch: Launch, results: list[Array], references: list[Array], whose: str) -> None:
    for (index, output), result, reference in zip(launch.outputs().items(), results, references, strict=True):
        wrong = np.argwhere(~(np.abs(result - reference) <= output.bound()))
        if len(wrong):
            first = tuple(wrong[0].tolist())
            raise Failure(
                f"argument {index}: {len(wrong)} of {result.size} values differ from {whose} by over "
                f"{output.bound():.3g}; {first} is {result[first]}, not {reference[first]}"
            )


def check(case: Case, targets: list[str]) -> int:
    """Prints how the case went, and gives the number of targets that failed."""
    passed: dict[str, list[Array]] = {}
    for target in targets:
        try:
            launch = case.make(target)
            results = run(launch, target)
            compare(launch, results, [output.expected for output in launch.outputs().values()], "NumPy's")
            if first := next(iter(passed), None):
                compare(launch, results, passed[first], f"{first}'s")
            passed[target] = results
        except Failure as failure:
            print(f"FAILED {case.name} on {target}: {failure}", flush=True)
    same_bits: dict[bytes, list[str]] = {}
    for target, results in passed.items():
        same_bits.setdefault(b"".join(result.tobytes() for result in results), []).append(target)
    if passed:
        print(f"ok     {case.name}: {', '.join(' = '.join(group) for group in same_bits.values())}", flush=True)
    return len(targets) - len(passed)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/shipped/run", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN", help="of the cases' names")
    parser.add_argument("--target", action="append", help="default: all that a case has")
    options = parser.parse_args()
    launches = 0
    failures = 0
    for case in CASES:
        if any(fnmatch.fnmatch(case.name, pattern) for pattern in options.patterns):
            targets = [target for target in case.targets if not options.target or target in options.target]
            launches += len(targets)
            failures += check(case, targets)
    if not launches:
        parser.error("no case has such a name and target")
    print(f"{launches - failures} of {launches} launches are right")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
