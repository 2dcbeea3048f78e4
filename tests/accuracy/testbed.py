"""Helpers that run commands for the accuracy scripts, on a testbed or on this machine."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
INPUTS = PROJECT / "workloads/traces/inputs"
TRIES = 4
MAX_STOLEN = 0.01  # the fraction of a run's time that the hypervisor may take


def on_testbed(nodes: int, rate: int) -> str:
    """Return the prefix that runs a command on the network testbed, with links of `rate` Mb/s."""
    return f"{PROJECT}/calib/testbed/network.sh {nodes} {rate}mbit"


def run(command: str, folder: Path) -> str:
    environment = os.environ | {"PATH": f"{PROJECT}/build/bin:{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def stolen_seconds() -> float:
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def run_undisturbed(command: str, folder: Path) -> str:
    """Repeat a run from which other virtual machines stole CPU time, and keep the least disturbed run."""
    tries = []
    for _ in range(TRIES):
        stolen, start = stolen_seconds(), time.monotonic()
        printed = run(command, folder)
        tries.append(((stolen_seconds() - stolen) / (time.monotonic() - start), printed))
        if tries[-1][0] < MAX_STOLEN:
            break
    share, printed = min(tries, key=lambda one: one[0])
    if share >= MAX_STOLEN:
        print(f"{share:.0%} of the time was stolen from: {command}", file=sys.stderr)
    return printed
