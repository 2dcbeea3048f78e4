#!/usr/bin/env python3
"""Measure forerun against SMPI, LogGOPSim and --exact, and how its cost grows with ranks, steps and a trace's length.

All times are CPU times, and are comparable only within one run of this script.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import goal_halo
import long_traces

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parents[1] / "build/bin"
FORERUN = str(PROGRAMS / "forerun")
WORKLOADS = {"MPI": "stencil", "NCCL": str(HERE / "nccl.yaml"), "storage": str(HERE / "storage.yaml")}
REPEATED_UNDER_S = 3
KERNEL_PAIRS = 9
SHORT_PAIRS = 15
GOAL_PAIRS = 5


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    answer: dict[str, float]

    def gap_to(self, reference: Cost) -> str:
        return f"{self.answer['time_s'] / reference.answer['time_s'] - 1:+.3%}"


def run_once(arguments: tuple[str, ...]) -> Cost:
    with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([FORERUN, "run", *arguments, "--json"], stdout=answer, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        answer.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{errors.read()}forerun run {' '.join(arguments)} failed")
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, json.load(answer))


@cache
def run(*arguments: str) -> Cost:
    """Return the fastest of three runs, or a single run if it is slow."""
    first = run_once(arguments)
    more = [run_once(arguments) for _ in range(2 if first.seconds < REPEATED_UNDER_S else 0)]
    return min([first, *more], key=lambda cost: cost.seconds)


def spread_of(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})"


def synthetic(kind: str, ranks: int, iterations: int, *options: str) -> Cost:
    settings = [f"--set=platform.nodes={ranks // 4}", f"--set=workload.params.iterations={iterations}"]
    return run("gpu-cluster", WORKLOADS[kind], f"--ranks={ranks}", "--no-try", *settings, *options)


def against_smpi() -> None:
    command = [sys.executable, str(HERE / "versus_smpi.py"), "--long", "--ranks=1024", f"--forerun={FORERUN}"]
    subprocess.run(command, check=False)


def against_loggopsim() -> None:
    """LogGOPSim is not packaged, so the variable LOGGOPSIM names the folder that holds it and txt2bin."""
    if "LOGGOPSIM" not in os.environ:
        print("Skipped. Set LOGGOPSIM to the folder of the programs LogGOPSim and txt2bin.")
        return
    programs = Path(os.environ["LOGGOPSIM"])

    def seconds_of(*command: str | Path) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "halo.goal"), Path(folder, "halo.bin")
        with text.open("w") as file:
            file.writelines(f"{line}\n" for line in goal_halo.lines(edge=16, steps=20, size=100000, jitter=0.05))
        for per_node in (1, 4, 64):
            ours = ("gpu-cluster", str(text), f"--set=platform.nodes={4096 // per_node}", f"--ranks-per-node={per_node}")
            ratios = [
                run_once(ours).seconds
                / (seconds_of(programs / "txt2bin", "-i", text, "-o", binary) + seconds_of(programs / "LogGOPSim", "-f", binary))
                for _ in range(GOAL_PAIRS)
            ]
            print(f"A halo of 4,096 ranks, {per_node:2} on a node, costs {spread_of(ratios)} times txt2bin and LogGOPSim")


def against_exact() -> None:
    for kind in WORKLOADS:
        fast, exact = synthetic(kind, 1024, 10), synthetic(kind, 1024, 10, "--exact")
        print(
            f"{kind:8} 1,024 ranks: {exact.seconds / fast.seconds:5.1f} times as fast as --exact, "
            f"prediction {fast.gap_to(exact)}, {fast.megabytes:.0f} MB against {exact.megabytes:.0f}"
        )


def growth_in_ranks() -> None:
    def seconds_each(kind: str, ranks: int, iterations: int) -> float:
        start = synthetic(kind, ranks, 0).seconds
        return (synthetic(kind, ranks, iterations).seconds - start) / ranks / iterations

    for kind in WORKLOADS:
        ratio = seconds_each(kind, 131072, 3) / seconds_each(kind, 2048, 30)
        peak = synthetic(kind, 131072, 3).megabytes
        print(f"{kind:8} a rank's iteration at 131,072 ranks costs {ratio:.2f} times one at 2,048, in {peak:.0f} MB")


def growth_in_steps() -> None:
    steady = "--set=workload.params.jitter=0"
    for kind in WORKLOADS:
        few, many = synthetic(kind, 256, 1000, steady), synthetic(kind, 256, 1000000, steady)
        skipped, exact = synthetic(kind, 64, 2000, steady), synthetic(kind, 64, 2000, steady, "--exact")
        print(
            f"{kind:8} a million iterations cost {many.seconds / few.seconds:.2f} times a thousand, and "
            f"{many.megabytes / few.megabytes:.2f} times the memory; 2,000 are {skipped.gap_to(exact)} from --exact"
        )


def kernels_by_shape() -> None:
    """Alternate the kinds of kernel, because the speed of a shared machine drifts."""

    def seconds(kind: str, shapes: int) -> float:
        settings = [f"--set=workload.params.{name}" for name in (f"shapes={shapes}", f"is_{kind}=1")]
        return run_once(("dgx-h100-pod", str(HERE / "kernels.yaml"), "--exact", *settings)).seconds

    for shapes in (1, 100, 100000):
        for kind in ("gemm", "attention"):
            ratios = [seconds(kind, shapes) / seconds("kernel", shapes) for _ in range(KERNEL_PAIRS)]
            print(f"{shapes:7,} shapes: {kind:9} costs {spread_of(ratios)} times a kernel")


def folding() -> None:
    """Alternate the two sizes, because the speed of a shared machine drifts."""
    for workload, platform, per_node, sizes in (
        ("replicas", "dgx-h100-pod", 8, (512, 16384)),
        ("replicas", "dgx-a100-pod", 8, (512, 16384)),
        ("replicas", "gb200-nvl72", 4, (512, 16384)),
        ("replicas", "gpu-cluster", 4, (512, 16384)),
        ("halo", "gpu-cluster", 4, (4096, 131072)),
    ):
        few, many = (
            (platform, str(HERE / f"{workload}.yaml"), f"--ranks={ranks}", f"--set=platform.nodes={ranks // per_node}")
            for ranks in sizes
        )
        ratios = [run_once(many).seconds / run_once(few).seconds for _ in range(SHORT_PAIRS)]
        folded, whole = run(*few), run(*few, "--no-fold")
        print(
            f"{workload} on {platform}: {sizes[1]:,} ranks cost {spread_of(ratios)} times {sizes[0]:,}, simulating "
            f"{run(*many).answer['simulated_ranks']} and {folded.answer['simulated_ranks']}. With --no-fold, "
            f"{sizes[0]:,} cost {whole.seconds / folded.seconds:.1f} times as much, and differ by {whole.gap_to(folded)}."
        )


def models() -> None:
    halo = synthetic("MPI", 1024, 20)
    one_sided = run("gpu-cluster", str(HERE / "one_sided.yaml"), "--no-try")
    ratio = one_sided.seconds / one_sided.answer["messages"] / (halo.seconds / halo.answer["messages"])
    print(f"A one-sided access costs {ratio:.2f} times a message of stencil, both on 1,024 ranks")


def write_traces(folder: Path, steps: int) -> dict[str, Path]:
    def trace(*arguments: str | Path) -> None:
        anyone = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        subprocess.run([FORERUN, "trace", *arguments], check=True, capture_output=True, env=os.environ | anyone)

    traces = {name: folder / f"{name}-{steps}" for name in (*long_traces.WRITERS, "converted", "recorded")}
    traces["OTF2"] = folder / f"{steps}.otf2"
    for name, lines_of in long_traces.WRITERS.items():
        with traces[name].open("w") as file:
            file.writelines(f"{line}\n" for line in lines_of(steps))
    trace("import", traces["SimGrid"], "-o", traces["converted"])
    program = (PROGRAMS / "miniapp-stencil", "n=8", f"steps={steps}")
    trace("record", "-o", traces["recorded"], "--", "mpirun.openmpi", "--oversubscribe", "-np", "2", *program)
    trace("export", traces["recorded"], "-o", traces["OTF2"])
    return traces


def growth_in_traces() -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        shorter, longer = write_traces(Path(folder), 4000), write_traces(Path(folder), 40000)
        for name in shorter:
            short, long = run("gpu-cluster", str(shorter[name])), run("gpu-cluster", str(longer[name]))
            print(
                f"{name:12} ten times longer: {long.seconds / short.seconds:4.1f} times the time, "
                f"{long.megabytes / short.megabytes:.2f} times the memory, {long.megabytes:.0f} MB"
            )


def whole_machines() -> None:
    for name, cost in {
        "Three iterations of stencil": synthetic("MPI", 1 << 20, 3),
        "A step of all of Frontier": run("frontier", str(HERE / "frontier.yaml"), "--no-try"),
        "A step of Llama 3 405B": run("dgx-h100-pod", str(HERE / "llama3-405b.yaml"), "--set", "platform.nodes=2048"),
    }.items():
        print(f"{name}, {cost.answer['ranks']:,} ranks: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


PARTS: dict[str, Callable[[], None]] = {
    "smpi": against_smpi,
    "loggopsim": against_loggopsim,
    "exact": against_exact,
    "folding": folding,
    "models": models,
    "ranks": growth_in_ranks,
    "steps": growth_in_steps,
    "kernels": kernels_by_shape,
    "traces": growth_in_traces,
    "machines": whole_machines,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"parts to run, from {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    for unknown in set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown}; expected {', '.join(PARTS)}")
    for part in parts:
        print(f"\n{part}", flush=True)
        PARTS[part]()


if __name__ == "__main__":
    main()
