#!/usr/bin/env python3
"""Measure the simulation cost of the storage model, for a checkpoint from many clients and for patches over many files."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CACHING: dict[str, list[str]] = {"cached": [], "no cache": ["--set", "platform.storage.client.cache=0B"]}
CHECKPOINTS = {
    "a file each": "{ file: f, bytes: 1 GiB }",
    "one shared file": "{ file: f, shared: true, bytes: 1 GiB }",
}
PATCHES = """
ranks: {ranks}
ranks_per_gpu: 1
datasets: {{ image: {{ shape: [8192, 16384], element: 2 B, chunk: [256, 256], count: 1e7 }} }}
training:
  samples: 1024000
  batch: 8
  workers: 4
  load: [read_patch: {{ dataset: image, at: random, shape: [256, 256] }}]
  step: [kernel: {{ time: 10 ms }}]
"""


def cost(workload: str, options: list[str]) -> tuple[float, float, int]:
    """Returns the CPU seconds, the peak megabytes, and the file calls that were simulated."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file, tempfile.TemporaryFile() as answer:
        file.write(workload)
        file.flush()
        command = [str(PROJECT / "build/bin/forerun"), "run", "gpu-cluster", file.name, "--json", "--no-try", *options]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=answer, stderr=subprocess.DEVNULL).pid, 0)
        if status != 0:
            raise SystemExit(f"{command} failed")
        answer.seek(0)
        calls = json.load(answer)["io"]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3, calls["data_reads"] + calls["data_writes"]


def main() -> None:
    start = min(cost("{ ranks: 1, steps: [barrier] }", [])[0] for _ in range(5))
    for name, step in CHECKPOINTS.items():
        for caching, options in CACHING.items():
            each = []
            for clients in (1024, 65536):
                workload = f"{{ ranks: {clients}, ranks_per_node: 4, steps: [write: {step}, sync: {step.replace(', bytes: 1 GiB', '')}] }}"
                runs = [cost(workload, ["--set", f"platform.nodes={clients // 4}", *options])[0] for _ in range(5 if clients < 10000 else 1)]
                each.append((min(runs) / clients, (min(runs) - start) / clients))
            (few, few_alone), (many, many_alone) = each
            print(f"A checkpoint to {name}, {caching}: a client of 65,536 costs {many / few:.2f} times one of 1,024, or {many_alone / few_alone:.2f} without the program's start")
    ranks = 256
    for caching, options in CACHING.items():
        seconds, megabytes, calls = cost(PATCHES.format(ranks=ranks), options)
        print(f"A million patches over ten million files on {ranks} ranks, {caching}: {megabytes:.0f} MB, {calls:,} calls in {seconds:.0f} s")


if __name__ == "__main__":
    main()
