#!/usr/bin/env python3
"""Scores the storage models on measured file systems, beside a simple baseline.

Each file system in results/measured is scored on its large runs, with the fit to its small runs. The baseline is a power law
in the number of nodes, fitted to the small runs that differ from the scored run only in their size. With --darshan, each log
is predicted from a fit to the other logs instead.
"""

import argparse
import csv
import json
import math
import pathlib
import statistics
import subprocess
import tempfile
from typing import Any

PROJECT = pathlib.Path(__file__).resolve().parents[2]
SYSTEMS = ["cosma6", "cirrus", "cosma5", "archer2", "cori", "oprael", "vast", "miyabi"]
Row = dict[str, str]


def forerun(*arguments: str | pathlib.Path) -> str:
    command = [PROJECT / "build/bin/forerun", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read_rows(table: pathlib.Path) -> list[Row]:
    lines = [line for line in table.read_text().splitlines() if not line.startswith("#")]
    return [row for row in csv.DictReader(lines) if row["stripe_count"] != "unknown"]


def series_of(row: Row) -> tuple[str, ...]:
    """The length of a run is left out, because the time is that of one call."""
    return row["benchmark"], row["bytes"], row.get("settings", "").split("workload.params.repeats")[0]


def stripes_of(row: Row) -> str:
    return row["stripe_count"]


def ranks_per_node(row: Row) -> int:
    return int(row["ranks"]) // int(row["nodes"])


def baseline(row: Row, small: list[Row]) -> float:
    """Extrapolates the bandwidth from the most similar small runs. With one size of run, the bandwidth stays the same."""
    similar = [other for other in small if series_of(other) == series_of(row)]
    for key in (stripes_of, ranks_per_node):
        similar = [other for other in similar if key(other) == key(row)] or similar
    sizes = [math.log(int(other["nodes"])) for other in similar]
    rates = [math.log(int(other["ranks"]) / float(other["time_s"])) for other in similar]
    slope, start = statistics.linear_regression(sizes, rates) if len(set(sizes)) > 1 else (0.0, statistics.mean(rates))
    return int(row["ranks"]) / math.exp(start + slope * math.log(int(row["nodes"])))


def score_systems() -> None:
    print("file system  fitted  scored  forerun: median, worst  baseline: median, worst")
    for system in SYSTEMS:
        folder = PROJECT / "results/measured" / system
        small, large = read_rows(folder / "files-small.csv"), read_rows(folder / "files-large.csv")
        result: dict[str, Any] = json.loads(forerun("validate", folder / "files-fitted.yaml", folder / "files-large.csv", "--json"))
        errors = [abs(baseline(row, small) / float(row["time_s"]) - 1) for row in large if stripes_of(row) != "unknown"]
        print(
            f"{system:12} {len(small):6} {result['points']:7} {result['median_error']:16.1%} {result['worst_error']:6.0%}"
            f" {statistics.median(errors):17.1%} {max(errors):6.0%}"
        )
        if system == "cosma6":
            pick = min(result["rows"], key=lambda row: float(row["predicted_s"]))
            best = min(row["measured_s"] for row in result["rows"])
            print(f"  The pick is {pick['name']}, which measures {pick['measured_s'] / best - 1:.0%} more than the best.")


def score_logs(platform: pathlib.Path, logs: list[pathlib.Path]) -> None:
    errors = []
    for log in logs:
        with tempfile.TemporaryDirectory() as folder:
            fitted = pathlib.Path(folder) / "fitted.yaml"
            forerun("calibrate", "fit", platform, *(other for other in logs if other != log), "-o", fitted)
            result = json.loads(forerun("run", fitted, log, "--json", "--no-try"))
        errors.append(result["time_s"] / result["recorded_time_s"] - 1)
        print(f"{result['recorded_time_s']:7.1f} s, predicted {result['time_s']:7.1f} s {errors[-1]:+5.0%}  {log.name}")
    print(f"The median error is {statistics.median(abs(error) for error in errors):.1%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--darshan", nargs="+", type=pathlib.Path, metavar="FILE", help="a platform, and then its logs")
    files = parser.parse_args().darshan
    if files:
        score_logs(files[0], files[1:])
    else:
        score_systems()


if __name__ == "__main__":
    main()
