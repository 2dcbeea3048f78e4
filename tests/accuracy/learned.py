#!/usr/bin/env python3
"""Score the shipped learned models on published runs, beside ideal scaling and Amdahl's law. It takes about five minutes.

forerun and ideal scaling start from each cluster's smallest run. Amdahl's law needs the next run too, which it is not scored on.
"""

from __future__ import annotations

import json
import subprocess

from collectives import MEASURED, PROJECT, describe, read_rows

CLUSTERS = {"motorbike": ("alaska/ib", "alaska/roce"), "reaxff": ("clouds/aws", "clouds/google")}


def baseline_errors(times: dict[int, float]) -> tuple[list[float], list[float]]:
    first, second, *larger = sorted(times)
    serial = max((times[second] / times[first] - first / second) / (1 - first / second), 0)
    ideal = [times[first] * first / nodes / times[nodes] - 1 for nodes in (second, *larger)]
    amdahl = [times[first] * (serial + (1 - serial) * first / nodes) / times[nodes] - 1 for nodes in larger]
    return ideal, amdahl


def main() -> None:
    for program, clusters in CLUSTERS.items():
        errors: dict[str, list[float]] = {"forerun": [], "ideal scaling": [], "Amdahl's law": []}
        for cluster in clusters:
            table = MEASURED / f"{cluster}-{program}.csv"
            times = {int(row["nodes"]): float(row["time_s"]) for row in read_rows(table)}
            command = [str(PROJECT / "build/bin/forerun"), "validate", f"{MEASURED / cluster}-fitted.yaml", str(table), "--json"]
            rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["rows"]
            scored = sorted((row for row in rows if row["measured_s"] != times[min(times)]), key=lambda row: -float(row["measured_s"]))
            own = [row["predicted_s"] / row["measured_s"] - 1 for row in scored]
            for name, values in zip(errors, (own, *baseline_errors(times)), strict=True):
                errors[name] += values
                print(f"{cluster}, {name}: " + ", ".join(f"{value:+.0%}" for value in values), flush=True)
        for name, values in errors.items():
            print(f"  {program}, {name}: {describe(values)}")


if __name__ == "__main__":
    main()
