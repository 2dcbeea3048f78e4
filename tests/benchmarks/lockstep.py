#!/usr/bin/env python3
"""Compare the predictions and the simulation cost of collectives in lockstep and message by message."""

from __future__ import annotations

import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

PROJECT = Path(__file__).resolve().parents[2]
ALGORITHMS = {
    "alltoall": ("linear", "scattered", "ring", "pairwise", "bruck"),
    "allgather": ("ring", "bruck", "recursive_doubling", "neighbor_exchange"),
    "allreduce": ("recursive_doubling", "rabenseifner", "ring"),
}
SIZES = (8, 2048, 65536, 1048576)
NEVER = 1 << 30


def run(collective: str, algorithm: str, size: int, ranks: int, per_node: int, lockstep_from: int) -> tuple[float, float]:
    """Return the predicted time of two calls, and the wall-clock time of the simulation."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as workload:
        workload.write(f"{{ ranks: {ranks}, ranks_per_node: {per_node}, steps: [{{ repeat: 2, steps: [{collective}: {{ bytes: {size} }}] }}] }}")
        workload.flush()
        command = [str(PROJECT / "build/bin/forerun"), "run", str(PROJECT / "results/measured/archer2/hardware.yaml"), workload.name, "--json"]
        command += ["--set", f"platform.mpi.collectives.{collective}={algorithm}", "--set", f"platform.mpi.lockstep_from={lockstep_from}"]
        began = time.perf_counter()
        printed = subprocess.run(command, check=True, capture_output=True).stdout
    return float(json.loads(printed)["time_s"]), time.perf_counter() - began


def main() -> None:
    gaps: dict[int, list[float]] = {size: [] for size in SIZES}
    for collective, algorithms in ALGORITHMS.items():
        for algorithm in algorithms:
            for size in SIZES:
                for per_node in (8, 64):
                    together, apart = (run(collective, algorithm, size, 256, per_node, start)[0] for start in (2, NEVER))
                    gaps[size].append(abs(together / apart - 1))
    for size, of_size in gaps.items():
        print(f"{size:>8} B on 256 ranks: the median gap is {median(of_size):.1%}, and the worst {max(of_size):.1%}")
    apart = run("alltoall", "pairwise", 65536, 1024, 128, NEVER)[1]
    print(f"An alltoall of 1,024 ranks, message by message, takes {apart:.2f} s to simulate twice.")
    for per_node in (128, 4):
        together = run("alltoall", "pairwise", 65536, 16384, per_node, 2)[1]
        print(f"One of 16,384 in lockstep, {per_node} on a node, takes {together:.2f} s: {together / apart:.2f} times as long.")


if __name__ == "__main__":
    main()
