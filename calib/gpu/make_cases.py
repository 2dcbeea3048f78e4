#!/usr/bin/env python3
"""Turn a folder of collect.py into cases for `forerun validate`, which are written into its subfolder `cases`.

The program forerun is taken from the variable FORERUN or from the PATH. A case whose results are missing is left out.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PARTS = HERE.parents[1] / "platforms/gpus"
SHARE_OF_PEAK = 0.8  # the assumed ratio of the best measured rate to the peak rate, for a GPU that is no shipped part

Row = dict[str, str]
Tree = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def write_rows(path: Path, comment: str, rows: list[Row]) -> None:
    with path.open("w") as file:
        print(f"# {comment}", file=file)
        table = csv.DictWriter(file, list({column: None for row in rows for column in row}), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


def to_yaml(tree: Tree, indent: str = "") -> str:
    return "".join(
        f"{indent}{key}:\n{to_yaml(value, indent + '  ')}" if isinstance(value, dict) else f"{indent}{key}: {json.dumps(value)}\n"
        for key, value in tree.items()
    )


def forerun(folder: Path, *arguments: str) -> str:
    program = shutil.which(os.environ.get("FORERUN", "forerun"))
    if program is None:
        sys.exit("forerun is not found; put it on the PATH, or name it in the variable FORERUN.")
    return subprocess.run([os.path.abspath(program), *arguments], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def part_of(device: str) -> str | None:
    for path in sorted(PARTS.glob("*.yaml")):
        names = re.search(r"^devices: \[(.+)\]", path.read_text(), re.MULTILINE)
        if names and any(name.strip() in device for name in names[1].split(",")):
            return path.stem
    return None


def estimated_rates(rows: list[Row]) -> Tree:
    """Return a GPU's speed and precisions from its best measured rates."""
    best: dict[str, float] = {}
    for row in rows:
        if row["benchmark"].startswith("cuda.arithmetic_"):
            precision, flops = row["benchmark"].removeprefix("cuda.arithmetic_"), float(row["bytes"])
        elif row["benchmark"] == "cuda.gemm":
            precision = {"bf16": "fp16", "fp64": "fp64_tensor"}.get(row["precision"], row["precision"])
            flops = 2.0 * int(row["m"]) * int(row["n"]) * int(row["k"]) * int(row["batch"])
        else:
            continue
        best[precision] = max(best.get(precision, 0), flops / float(row["time_s"]))
    if best.get("fp64_tensor", 0) <= best["fp64"]:
        best.pop("fp64_tensor", None)
    return {
        "speed": f"{best['fp64'] / SHARE_OF_PEAK / 1e9:.4g} GFLOP/s",
        "precisions": {precision: float(f"{rate / best['fp64']:.4g}") for precision, rate in best.items()},
    }


def describe_hardware(device: Tree, rows: list[Row]) -> Tree:
    gpu: Tree = {"sms": device["sms"], "l2": {"size": f"{device['l2_bytes']} B"}, "memory": {"size": f"{device['memory_bytes']} B"}}
    node: Tree = {"cpu": {"cores": device["cores"], "speed": "40 GFLOP/s", "as_recorded": True}, "gpus": device["gpus"], "gpu": gpu}
    sources = {f"node.gpu.{key}": f"measured, as {device['name']} reports it" for key in ("sms", "l2.size", "memory.size")}
    sources |= {"node.cpu.speed": "estimate, which no case depends on", "network": "estimate, which no case depends on"}
    if part := part_of(device["name"]):
        gpu["part"] = part
    else:
        gpu |= estimated_rates(rows)
        gpu["memory"]["bandwidth"] = f"{device['memory_bandwidth'] / 1e9:.4g} GB/s"
        sources["node.gpu.memory.bandwidth"] = "measured, from the memory clock and bus width that the GPU reports"
        estimated = ["node.gpu.speed", "node.gpu.precisions"]
        for link, benchmark in (("host_link", "cuda.copy_to_gpu"), ("gpu_link", "cuda.copy_peer")):
            if rates := [float(row["bytes"]) / float(row["time_s"]) for row in rows if row["benchmark"] == benchmark]:
                node[link] = {"bandwidth": f"{max(rates) / SHARE_OF_PEAK / 1e9:.4g} GB/s"}
                estimated.append(f"node.{link}")
        sources |= {key: f"estimate, the best measured rate divided by {SHARE_OF_PEAK}" for key in estimated}
    network = {"link": {"bandwidth": "100 Gb/s", "latency": "1 us"}}
    return {"name": device["name"], "nodes": 1, "node": node, "network": network, "sources": sources}


class Cases:
    def __init__(self, results: Path, gpu: Tree) -> None:
        self.results = results
        self.folder = results / "cases"
        self.cases: Tree = {}
        # A trace replays on hardware.yaml, which has this GPU, so its kernels keep their durations.
        self.recorded_gpu = {"part": gpu["part"]} if "part" in gpu else gpu | {"memory": {"bandwidth": gpu["memory"]["bandwidth"]}}

    def add(self, name: str, platform: str, comment: str, rows: list[Row]) -> None:
        if not rows:
            print(f"The case {name} is left out, because its results are missing.", file=sys.stderr)
            return
        write_rows(self.folder / f"{name}.csv", comment, rows)
        self.cases[name] = {"platform": platform, "tables": [f"{name}.csv"]}

    def replay_of(self, trace: str) -> str | None:
        """Write a workload that replays a trace of the results, and return its name."""
        if not (self.results / trace).exists():
            return None
        name = trace.split(".")[0] + ".yaml"
        (self.folder / name).write_text(to_yaml({"trace": f"../{trace}", "recorded_on": {"gpu": self.recorded_gpu}}))
        return name

    def fit(self, rows: list[Row]) -> None:
        """Fit the platform, and hold out every second shape of each benchmark and precision."""
        shaped = sorted((row for row in rows if row["precision"]), key=lambda row: (row["benchmark"], row["precision"]))
        write_rows(self.folder / "fitted.csv", "The rows that fitted.yaml is fitted to", [row for row in rows if not row["precision"]] + shaped[::2])
        print(forerun(self.folder, "calibrate", "fit", "hardware.yaml", "fitted.csv", "--force", "-o", "fitted.yaml"))
        self.add("kernels", "fitted.yaml", "Products and attention of the shapes that the fit did not see", shaped[1::2])

    def recorded_rows(self, loops: dict[str, float]) -> list[Row]:
        """Return a row for each recording. Its time is that of the recorded run, with the unrecorded loop in place of its own."""
        rows = []
        for run in read_rows(self.results / "recordings.csv"):
            name = run["recording"]
            if name in loops and (workload := self.replay_of(f"{name}.trace")):
                recorded = json.loads(forerun(self.folder, "trace", "show", workload, "--json"))["recorded_time_s"]
                rows.append({"benchmark": name, "workload": workload, "time_s": f"{recorded - float(run['loop_s']) + loops[name]:.6g}"})
        return rows

    def add_pipeline(self) -> None:
        shutil.copy(HERE / "pipeline.yaml", self.folder)
        runs = read_rows(self.results / "pipeline.csv")
        loops, rows = {}, []
        for size, run in {run["size"]: run for run in runs}.items():
            loop = loops[f"pipeline-{size}"] = statistics.median(float(other["time_s"]) for other in runs if other["size"] == size)
            settings = " ".join(f"workload.params.{name}={run[name]}" for name in ("batches", "floats", "kernels"))
            rows.append({"benchmark": size, "workload": "pipeline.yaml", "settings": settings, "time_s": f"{loop:.6g}"})
        self.add("pipeline-steps", "fitted.yaml", "The median seconds of the loop of pipeline.cu", rows)
        self.add("pipeline-recorded", "hardware.yaml", "The median seconds of the unrecorded loop, plus the recording's start and end",
                 self.recorded_rows(loops))

    def add_training(self) -> None:
        rows = [
            {"benchmark": run["network"], "workload": workload, "time_s": run["time_s"], "spread": run["spread"]}
            for run in read_rows(self.results / "training.csv")
            if (workload := self.replay_of(f"training-{run['network']}.json.gz"))
        ]
        self.add("training-profiled", "hardware.yaml", "The median seconds of a training step without the profiler", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the results of collect.py")
    results: Path = parser.parse_args().folder
    if not (results / "benchmarks.csv").exists():
        parser.error(f"{results} has no benchmarks.csv, which the platform is fitted to")
    rows = read_rows(results / "benchmarks.csv") + read_rows(results / "attention.csv")
    hardware = describe_hardware(json.loads((results / "device.json").read_text()), rows)
    cases = Cases(results, hardware["node"]["gpu"])
    cases.folder.mkdir(exist_ok=True)
    (cases.folder / "hardware.yaml").write_text(to_yaml(hardware))
    cases.fit(rows)
    cases.add_pipeline()
    cases.add_training()
    (cases.folder / "cases.yaml").write_text(to_yaml({"cases": cases.cases}))
    print(f"Now run: forerun validate {cases.folder / 'cases.yaml'}")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"No cases are written: `{' '.join(failure.cmd)}` ended with status {failure.returncode}.")
