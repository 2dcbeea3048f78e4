#!/usr/bin/env python3
"""Train the networks of networks.py in bf16, and write their step times and a profile of each into a folder."""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch

from networks import NETWORKS, QUICK_NETWORKS, Network

WARM_UP_STEPS = 3
TIMED_STEPS = 20

Step = Callable[[], None]


def new_step(network: Callable[[], Network], device: str) -> Step:
    """Return a function that trains a new model on its batch, and waits until that step has ended."""
    with torch.device(device):
        model, compute_loss = network()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=device == "cuda")

    def step() -> None:
        with torch.autocast(device, torch.bfloat16):
            loss = compute_loss()
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        if not loss.isfinite().item():  # Reading the loss waits for the GPU.
            raise ArithmeticError("the loss is not finite")

    return step


def seconds_of(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def step_times(step: Step) -> list[float]:
    return [seconds_of(step) for _ in range(WARM_UP_STEPS + TIMED_STEPS)][WARM_UP_STEPS:]


def write_profile(step: Step, path: Path) -> None:
    """Profile one step, after other steps have warmed the profiler up."""
    with torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=0, warmup=WARM_UP_STEPS, active=1, repeat=1),
        on_trace_ready=lambda profile: profile.export_chrome_trace(str(path)),
        record_shapes=True,
        with_flops=True,
    ) as profiler:
        for _ in range(WARM_UP_STEPS + 1):
            step()
            profiler.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="use a tiny model, and the CPU if there is no GPU")
    parser.add_argument("--only", choices=NETWORKS, help="write nothing, and print the seconds of all timed steps of this network")
    options = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cpu" and not options.quick:
        parser.error("PyTorch finds no GPU")
    networks = QUICK_NETWORKS if options.quick else NETWORKS
    if options.only:
        print(sum(step_times(new_step(networks[options.only], device))))
        return
    steps = {name: new_step(network, device) for name, network in networks.items()}
    # All steps are timed first, because launches stay slower after the profiler has run.
    with (options.folder / "training.csv").open("w", buffering=1) as table:
        print("network,time_s,spread", file=table)
        for name, step in steps.items():
            samples = step_times(step)
            median = statistics.median(samples)
            print(f"{name},{median:.6g},{statistics.stdev(samples) / median:.3g}", file=table)
    for name, step in steps.items():
        write_profile(step, options.folder / f"training-{name}.json.gz")


if __name__ == "__main__":
    main()
