#!/usr/bin/env python3
"""Check a what-if prediction: record the patch reader once on contiguous data, and predict other layouts on two GlusterFS testbeds.

Each testbed is calibrated by the microbenchmarks of plain calls alone. Writes results/measured/file-bed. Needs root, an
idle machine, a quarter of an hour and: scripts/install-packages programs
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import sys
import tempfile
from pathlib import Path

from testbed import PROJECT, run, run_undisturbed

TESTBEDS = {"four": "4 400mbit 0", "two": "2 1gbit 1000"}  # bricks, rate and delay
REPEATS = 3
IMAGE = "workload.datasets.image"

# Each layout has the options for writing the file, the reader's options, and the equivalent settings for forerun.
LAYOUTS = {
    "contiguous": ("", "", ""),
    "no sieve": ("", "sieve=0", "sieve: 0"),
    "staged file": ("", "stage=file", "stage: files"),
    "staged patches": ("", "stage=patches", "stage: patches"),
    "chunks of 64": ("chunk=64", "", "chunk: [64, 64]"),
    "chunks of 64, staged patches": ("chunk=64", "stage=patches", "chunk: [64, 64], stage: patches"),
    "chunks of 256": ("chunk=256", "", "chunk: [256, 256]"),
    "chunks of 256, staged patches": ("chunk=256", "stage=patches", "chunk: [256, 256], stage: patches"),
    "chunks of 512": ("chunk=512", "", "chunk: [512, 512]"),
    "chunks of 1024": ("chunk=1024", "", "chunk: [1024, 1024]"),
    "chunks of 1024, 4 MiB cache": ("chunk=1024", "cache=4194304", "chunk: [1024, 1024], chunk_cache: 4 MiB"),
    "gzip chunks of 256": ("chunk=256 gzip=4", "", "chunk: [256, 256], FILTER"),
}


def measure(testbed: str, results: Path, reader: str) -> None:
    """Runs on the testbed. The filter is measured on a copy of the image that the reader never sees."""
    mount = Path(os.environ["FORERUN_BED"])
    rows = [["benchmark", "workload", "settings", "time_s"]]
    with tempfile.TemporaryDirectory() as scratch:
        measuring = f"forerun calibrate measure posix --dir {mount} --scratch {scratch} --force -o table.csv && cat table.csv"
        (results / f"{testbed}-benchmarks.csv").write_text(run_undisturbed(measuring, Path(scratch)))
        run("miniapp-patches make sample.h5", Path(scratch))
        compression = run("forerun calibrate measure hdf5 --sample sample.h5", Path(scratch)).splitlines()[-1]
        made = None
        checksums = set()
        for name, (making, reading, changes) in LAYOUTS.items():
            if made != making:
                run(f"rm -f image.h5 && miniapp-patches make image.h5 {making} && sync", mount)
                made = making
            if name == "contiguous" and testbed == next(iter(TESTBEDS)):
                run(f"forerun trace record -o {scratch}/run.trace -- miniapp-patches read image.h5 {reader}", mount)
                run(f"forerun trace import {scratch}/run.trace --force -o patches.trace", results)
            for _ in range(REPEATS):
                seconds, checksum = run_undisturbed(f"miniapp-patches read image.h5 scratch={scratch} {reader} {reading}", mount).split()
                checksums.add(checksum)
                rows.append(["layouts", "patches.trace", f"{IMAGE}={{ {changes.replace('FILTER', compression)} }}" if changes else "", seconds])
    if len(checksums) != 1:
        raise SystemExit("the layouts gave different pixels")
    with open(results / f"{testbed}-runs.csv", "w") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)


def compare(testbed: str, results: Path) -> None:
    run(f"forerun calibrate fit {testbed}-hardware.yaml {testbed}-benchmarks.csv --force -o {testbed}-fitted.yaml >&2", results)
    scores = json.loads(run(f"forerun validate {testbed}-fitted.yaml {testbed}-runs.csv --json", results))
    rows = dict(zip(LAYOUTS, scores["rows"]))
    for name, row in rows.items():
        print(f"{testbed}: {name:30} {row['measured_s']:7.3f} s ± {row['spread']:4.0%}, forerun {row['error']:+.1%}")
    pick = min(rows, key=lambda name: float(rows[name]["predicted_s"]))
    gap = rows[pick]["measured_s"] / min(row["measured_s"] for row in rows.values()) - 1
    print(f"{testbed}: the median error is {scores['median_error']:.1%}; forerun picks {pick}, which is {gap:.1%} slower than the best")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=PROJECT / "results/measured/file-bed")
    parser.add_argument("--reader", default="seed=2", help="options of miniapp-patches read, such as patches=80")
    parser.add_argument("--compare-only", action="store_true", help="fit and score the stored runs")
    parser.add_argument("--on", help=argparse.SUPPRESS)
    options = parser.parse_args()
    results = options.results.resolve()
    if options.on:
        measure(options.on, results, options.reader)
        return
    for testbed, shape in TESTBEDS.items():
        if not options.compare_only:
            run(f"{PROJECT}/calib/testbed/files.sh {shape} {sys.executable} {Path(__file__).resolve()} --results {results} --reader '{options.reader}' --on {testbed}", results)
        compare(testbed, results)


if __name__ == "__main__":
    main()
