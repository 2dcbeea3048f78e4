#!/usr/bin/env python3
"""Show how forerun's peak memory grows with the rank count and with a trace's length."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TRACE_RANKS = 64


def peak_megabytes(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return float(usage.ru_maxrss) * 1024 / 1e6


def stencil(forerun: str, ranks: int) -> float:
    settings = [f"platform.nodes={ranks // 4}", f"workload.ranks={ranks}", "workload.params.iterations=5"]
    return peak_megabytes([forerun, "run", "gpu-cluster", "stencil", *(f"--set={each}" for each in settings)])


def ring_trace(forerun: str, steps: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ring.txt"
        with path.open("w") as trace:
            for rank in range(TRACE_RANKS):
                left, right = (rank - 1) % TRACE_RANKS, (rank + 1) % TRACE_RANKS
                step = ["compute 1e6", f"irecv {left} 0 8000", f"isend {right} 0 8000", "waitall"]
                for actions in [["init"], *[step] * steps, ["finalize"]]:
                    trace.writelines(f"{rank} {action}\n" for action in actions)
        return peak_megabytes([forerun, "run", "gpu-cluster", str(path)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forerun", default="build/bin/forerun")
    forerun = parser.parse_args().forerun
    for name, measure, small, large in [("stencil, ranks", stencil, 512, 8192), ("trace, steps", ring_trace, 200, 20000)]:
        low, high = measure(forerun, small), measure(forerun, large)
        print(f"{name:15} {small:5}: {low:4.0f} MB  {large:6}: {high:4.0f} MB  {high / low:.2f}x")


if __name__ == "__main__":
    main()
