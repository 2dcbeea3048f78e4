#!/usr/bin/env python3
"""Show how near a search comes to the best design, which a full sweep of the same space finds."""

from __future__ import annotations

import argparse
import json
import math
import subprocess
import tempfile
from pathlib import Path

SPACES = {
    "what to buy": """
platform: gpu-cluster
workload: stencil
set:
  workload.ranks: 32
  workload.steps.0.steps.3.every: 10
  workload.params: { n: 256, iterations: 10 }
  platform.network.nodes_per_leaf: 4
sweep:
  platform.node.gpu.memory.bandwidth: { from: 50 GB/s, to: 3200 GB/s, factor: 2 }
  platform.network.link.bandwidth: { from: 25 Gb/s, to: 800 Gb/s, factor: 2 }
  platform.network.oversubscription: [1, 2, 4]
  platform.storage.servers: [2, 4, 8, 12, 16, 24, 32]
  platform.storage.target.write: { from: 2 GB/s, to: 16 GB/s, factor: 2 }
cost:
  gpus: 4e-8 * platform.node.gpu.memory.bandwidth
  network: 1e-6 * platform.network.link.bandwidth * (1 + 2 / platform.network.oversubscription)
  storage: platform.storage.servers * (2000 + 4e-7 * platform.storage.target.write)
budget: 200000
""",
    "stripes, for the money": """
platform: gpu-cluster
workload: checkpoint
set: { workload.ranks: 32, workload.params.state: 32 MiB }
sweep:
  workload.params.ranks_per_file: [1, 4, 32]
  workload.params.call: { from: 1 MiB, to: 16 MiB, factor: 4 }
  platform.storage.stripe.count: [1, 2, 3, 4, 6, 8]
  platform.storage.stripe.size: { from: 256 KiB, to: 16 MiB, factor: 2 }
  platform.storage.servers: [4, 6, 8, 12, 16, 24]
cost: 8 + platform.storage.servers
score: speedup / cost
""",
}
SEEDS = range(1, 11)
NEAR = 0.98


def scores(forerun: str, folder: Path, study: str) -> list[float]:
    """Return the score of every design that ran, with 0 for a design that cannot win."""
    (folder / "study.yaml").write_text(study)
    command = [forerun, "sweep", str(folder / "study.yaml"), "-o", str(folder / "out"), "--json"]
    rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["rows"]
    return [row["score"] if row["status"] == "ok" else 0 for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forerun", default="build/bin/forerun")
    parser.add_argument("--part", type=int, default=5, help="the search gets one run for this many designs")
    options = parser.parse_args()

    for name, study in SPACES.items():
        with tempfile.TemporaryDirectory() as folder:
            everything = scores(options.forerun, Path(folder), study)
            allowed = sum(score > 0 for score in everything)
            runs = allowed // options.part
            found = [
                max(scores(options.forerun, Path(folder), f"{study}search: {{ runs: {runs}, seed: {seed} }}"))
                for seed in SEEDS
            ]
        best = max(everything)
        near = sum(score >= NEAR * best for score in everything)
        luck = 1 - math.comb(allowed - near, runs) / math.comb(allowed, runs)
        print(f"{name}: {allowed} of {len(everything)} designs may win, and {near} are within 2% of the best")
        print(f"  {runs} runs fall short by", *(f"{1 - score / best:.2%}" for score in found))
        print(f"  as many picks at random come within 2% with a chance of {luck:.0%}")


if __name__ == "__main__":
    main()
