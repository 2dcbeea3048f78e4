#!/usr/bin/env python3
"""Measure a sweep's speedup from a second process, and its overhead over the simulations' own time."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

STUDY = """
platform: gpu-cluster
workload: stencil
sweep: {{ workload.params.n: {{ from: 256, to: {last}, step: 1 }} }}
"""


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forerun", default="build/bin/forerun")
    parser.add_argument("--designs", type=int, default=1000)
    parser.add_argument("--iterations", type=int, default=40, help="iterations of the stencil, which set the length of one simulation")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder) / "study.yaml"
        study.write_text(STUDY.format(last=255 + options.designs))

        def sweep(processes: int, *settings: str) -> float:
            output = tempfile.mkdtemp(dir=folder)
            return seconds([options.forerun, "sweep", str(study), "-o", output, f"-j{processes}", *settings])

        length = f"--set=workload.params.iterations={options.iterations}"
        run = [options.forerun, "run", "gpu-cluster", "stencil", length]
        runs = [seconds([*run, f"--set=workload.params.n={256 + at}"]) for at in range(options.designs)]
        loading = sum(seconds([options.forerun, "--version"]) for _ in range(50)) / 50
        own = sum(runs) - loading * options.designs
        one, two = sweep(1, length), sweep(2, length)
        empty = sweep(1, "--set=workload.steps=[sleep: { time: n }]")

    print(f"{options.designs} runs, one by one    {sum(runs):6.1f} s, the shortest {min(runs):.2f} s")
    print(f"less the program's loading {own:6.1f} s")
    print(f"sweep -j1                {one:6.1f} s, {one / own - 1:+.1%}")
    print(f"sweep -j2                {two:6.1f} s, {one / two:.2f} times faster")
    print(f"sweep -j1 of one sleep   {empty:6.1f} s, {empty / own:.1%} of the simulations' own time")


if __name__ == "__main__":
    main()
