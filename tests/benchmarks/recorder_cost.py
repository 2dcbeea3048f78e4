#!/usr/bin/env python3
"""Show what recording costs LAMMPS in time, disk and memory, and that a heavily oversubscribed run replays."""

from __future__ import annotations

import argparse
import json
import re
import statistics
import tempfile
import time
from pathlib import Path

from recorder import INPUTS, run

RECORD = "forerun trace record --force -o run.trace -- "


def lammps(ranks: int, cells: int, steps: int, wrapper: str = "") -> str:
    return f"mpirun.openmpi --oversubscribe -n {ranks} {wrapper} lmp -in {INPUTS}/lammps.in -var n {cells} -var steps {steps}"


def seconds(command: str, folder: Path) -> float:
    start = time.perf_counter()
    run(command, folder)
    return time.perf_counter() - start


def show_overhead(folder: Path, cells: int, steps: int, pairs: int) -> None:
    plain = lammps(2, cells, steps)
    ratios = []
    for pair in range(pairs):
        times = {command: seconds(command, folder) for command in [plain, RECORD + plain][:: 1 if pair % 2 else -1]}
        ratios.append(times[RECORD + plain] / times[plain] - 1)
    low, median, high = statistics.quantiles(ratios)
    shown = json.loads(run("forerun trace show run.trace --json", folder))
    rate = shown["operations"] / shown["ranks"] / shown["recorded_time_s"]
    print(f"{4 * cells**3} atoms, {rate:,.0f} operations a second on each rank: {median:+.1%} (quartiles {low:+.1%}, {high:+.1%}),")
    print(f"  and {shown['trace_bytes'] / shown['operations']:.1f} bytes an operation")


def show_instructions(folder: Path, cells: int, steps: int) -> None:
    """MPI spins while it waits, so the recorder's instructions are compared only with LAMMPS's own."""
    run(RECORD + lammps(2, cells, steps, "valgrind --tool=callgrind --callgrind-out-file=calls.%q{OMPI_COMM_WORLD_RANK}"), folder)
    lines = run("callgrind_annotate --threshold=100 --auto=no calls.0", folder).splitlines()

    def count(library: str) -> int:
        return sum(int(line.split()[0].replace(",", "")) for line in lines if re.search(rf"\[\S*/{library}\S*\]$", line))

    print(f"  and {count('libforerun-record') / count('liblammps'):.2%} more instructions")


def show_memory(folder: Path) -> None:
    for steps in (2_000, 100_000):
        peaks = []
        for prefix in ("", RECORD):
            run(prefix + lammps(2, 4, steps, "/usr/bin/time -f %M -a -o peaks"), folder)
            peaks.append(max(map(int, run("cat peaks; rm peaks", folder).split())) / 1000)
        print(f"{steps} steps: {peaks[0]:.1f} MB a rank, and {peaks[1]:.1f} MB when recorded")


def show_wide_run(folder: Path) -> None:
    for ranks in (2, 128):
        run(RECORD + lammps(ranks, 20, 100), folder)
        shown = json.loads(run("forerun trace show run.trace --json", folder))
        replayed = json.loads(run("forerun run gpu-cluster run.trace --json", folder))
        print(
            f"{ranks} ranks: recorded in {shown['recorded_time_s']:.3g} s, with {shown['compute_s']:.3g} s of compute in all "
            f"and {len(shown['warnings'])} warnings; predicted {replayed['time_s']:.3g} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=15)
    pairs = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as name:
        show_overhead(Path(name), 20, 400, pairs)
        show_instructions(Path(name), 20, 100)
        show_overhead(Path(name), 6, 10_000, pairs)
        show_instructions(Path(name), 6, 2_000)
        show_memory(Path(name))
        show_wide_run(Path(name))


if __name__ == "__main__":
    main()
