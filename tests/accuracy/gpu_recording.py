#!/usr/bin/env python3
"""Record pipeline.cu on this machine's GPU, replay it, and compare that with the runs themselves.

Needs a GPU, and a forerun that was built with the CUDA Toolkit. The platform should have the same GPU.
Starting CUDA takes long and varies, so the replay time of a run without batches is subtracted from each replay.
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from testbed import PROJECT, run

# Each case has the number of batches, the floats per batch and the kernels per batch.
CASES = {"kernels": (400, 1 << 24, 100), "copies": (1000, 1 << 24, 1), "launches": (2000, 1 << 10, 200)}
REPEATS = 3


def replayed(command: str, platform: str, folder: Path) -> tuple[float, float]:
    """Return the seconds of the loop under the recorder, and the seconds of the whole replay."""
    loop = float(run(f"forerun trace record --force -o run.trace -- {command}", folder))
    kernels = json.loads(run("forerun trace show run.trace --json", folder))["kernels"]
    batches, _, each = map(int, command.split()[-3:])
    if kernels != batches * each:
        sys.exit(f"The trace has {kernels} kernels, and the program launched {batches * each}.")
    return loop, float(json.loads(run(f"forerun run {platform} run.trace --json", folder))["time_s"])


def compare(program: str, case: tuple[int, int, int], platform: str, folder: Path) -> tuple[float, float, float]:
    """Return the loop's median seconds without the recorder, under the recorder, and in the replay."""
    batches, floats, kernels = case
    command = f"{program} {batches} {floats} {kernels}"
    plain, recorded, predicted = [], [], []
    for _ in range(REPEATS):
        plain.append(float(run(command, folder)))
        loop, whole = replayed(command, platform, folder)
        recorded.append(loop)
        predicted.append(whole - replayed(f"{program} 0 {floats} {kernels}", platform, folder)[1])
    return statistics.median(plain), statistics.median(recorded), statistics.median(predicted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", help="the platform to replay on: a shipped name or a file")
    parser.add_argument("--program", type=Path, default=PROJECT / "build/bin/gpu-pipeline")
    parser.add_argument("--case", type=int, nargs=3, metavar=("BATCHES", "FLOATS", "KERNELS"), help="run this case instead of the three built-in cases")
    options = parser.parse_args()
    platform = shlex.quote(str(Path(options.platform).resolve()) if Path(options.platform).exists() else options.platform)
    cases = {"as given": options.case} if options.case else CASES
    print("| Limited by | Run, s | Recorded, s | Replayed, s | Against the recorded | Against the run |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, case in cases.items():
            plain, recorded, predicted = compare(shlex.quote(str(options.program.resolve())), case, platform, Path(folder))
            errors = f"{predicted / recorded - 1:+.1%} | {predicted / plain - 1:+.1%}"
            print(f"| {name} | {plain:.3f} | {recorded:.3f} | {predicted:.3f} | {errors} |")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"Nothing is compared: `{failure.cmd}` ended with status {failure.returncode}.")
