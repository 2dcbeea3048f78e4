#!/usr/bin/env python3
"""Check that NWChem's predicted compute and bytes do not depend on how many cores its recording had.

Also checks each recording's bytes, pair by pair, against Open MPI's own monitoring of the same run.
Needs an idle machine with two cores, a few minutes and: scripts/install-packages programs
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from testbed import INPUTS, run

MPIRUN = (
    "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "
    "mpirun.openmpi --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca btl self,vader --mca oob_tcp_if_include lo "
    "--mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename mon"
)
MAX_COMPUTE_CHANGE = 0.1
MAX_BYTES_CHANGE = 0.01


@dataclass
class Prediction:
    recorded: float
    time: float
    compute: float  # of all ranks
    sent: float
    relative_compute: float  # in units of the integrals, which run long between calls and so show the speed of the host


def monitored_bytes(folder: Path) -> Counter[tuple[int, int]]:
    """The lines E and S count what a rank sends and puts, and R what it fetches."""
    pairs: Counter[tuple[int, int]] = Counter()
    for profile in folder.glob("mon.*.prof"):
        for kind, rank, peer, size in (line.split()[:4] for line in profile.read_text().splitlines() if line[:2] in ("E\t", "S\t", "R\t")):
            pairs[(int(peer), int(rank)) if kind == "R" else (int(rank), int(peer))] += int(size)
    return pairs


def predict(ranks: int, cores: int) -> Prediction:
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        run(f"cp {INPUTS}/nwchem.nw .", folder)
        run(f"taskset -c {allowed} forerun trace record -o run.trace -- {MPIRUN} -n {ranks} nwchem.openmpi nwchem.nw 2>&1", folder)
        shown = json.loads(run("forerun trace show run.trace --json", folder))
        if Counter({(pair["from"], pair["to"]): pair["bytes"] for pair in shown["pairs"]}) != monitored_bytes(folder):
            sys.exit(f"the bytes of {ranks} ranks on {cores} cores differ from Open MPI's monitoring")
        result = json.loads(run("forerun run gpu-cluster run.trace --json --set workload.core_sharing=keep 2>/dev/null", folder))
        compute = result["breakdown_s"]["compute"] * ranks
        return Prediction(shown["recorded_time_s"], result["time_s"], compute, result["bytes_sent"], compute / max(shown["phases_s"].values()))


def median_prediction(ranks: int, cores: int, runs: list[Prediction]) -> Prediction:
    median = Prediction(*(statistics.median(values) for values in zip(*(vars(one).values() for one in runs))))
    print(
        f"{ranks} ranks on {cores} cores: recorded {median.recorded:.3g} s, predicted {median.time:.3g} s, "
        f"{median.compute:.3g} s of compute, {median.sent / 1e6:.2f} MB",
        flush=True,
    )
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    agrees = True
    for ranks in options.ranks:
        # Compute speed drifts over time, so the two kinds of recording alternate.
        runs = [(predict(ranks, 2), predict(ranks, 1)) for _ in range(options.repeats)]
        two, one = (median_prediction(ranks, cores, [pair[2 - cores] for pair in runs]) for cores in (2, 1))
        compute, sent = one.compute / two.compute - 1, one.sent / two.sent - 1
        print(
            f"{ranks} ranks, one core against two: compute {compute:+.1%}, bytes {sent:+.2%}, time {one.time / two.time - 1:+.1%}, "
            f"compute relative to the integrals {one.relative_compute / two.relative_compute - 1:+.1%}"
        )
        agrees &= abs(compute) <= MAX_COMPUTE_CHANGE and abs(sent) <= MAX_BYTES_CHANGE
    sys.exit(0 if agrees else 1)


if __name__ == "__main__":
    main()
