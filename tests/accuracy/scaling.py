#!/usr/bin/env python3
"""Learn scaling models from small runs, and compare them with real traces of large runs.

The mini-apps run under SMPI with workloads/miniapps/tracer.cpp, and count their flops. The other programs are recorded
under Open MPI, with CPU time for compute; they need: scripts/install-packages programs
"""

from __future__ import annotations

import argparse
import json
import math
import os
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from testbed import INPUTS, PROJECT, run

MINIAPPS = PROJECT / "workloads/miniapps"
HUGE = 131_072
# Messages take a constant time, since only the order of the calls matters. SimGrid keeps detached sends in one list,
# which it searches for each.
SMPI_PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="all" routing="None"><host id="host" speed="10Mf" core="1000000"/></zone></platform>
"""
SMPI_SETTINGS = (
    "network/model:Constant network/latency-factor:1e-6 smpi/privatization:no smpi/simulate-computation:no "
    "contexts/stack-size:64 contexts/guard-size:0 smpi/allreduce:redbcast smpi/bcast:binomial_tree smpi/reduce:binomial "
    "smpi/alltoall:bruck smpi/send-is-detached-thresh:0"
)
OPEN_MPI = {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl": "self,vader",
    "OPENBLAS_NUM_THREADS": "1",
    "WM_PROJECT_DIR": "/usr/share/openfoam",
}


@dataclass
class Case:
    name: str
    small: tuple[int, ...] = (32, 64, 128, 256)
    large: int = 8192
    huge: int = HUGE
    command: str = ""  # set for a program that is recorded
    preparation: str = "true"
    limits: dict[str, float] | None = None  # by metric; by default 1% for all


def program(name: str, command: str, preparation: str, sizes: tuple[int, ...] = (4, 8, 16, 32, 128)) -> Case:
    return Case(name, sizes[:-1], sizes[-1], 0, command, preparation, {"messages": 0.1, "bytes_sent": 0.1, "time_s": 0.15})


CASES = [
    Case("stencil"),
    Case("wavefront"),
    Case("fft"),
    Case("cg", (36, 64, 144, 256), 90**2, 362**2),
    Case("multigrid"),
    Case("tasks"),
    program("openfoam", "icoFoam -parallel", f"{INPUTS}/openfoam-cavity.sh && {INPUTS}/openfoam-decompose.sh $RANKS"),
    program("fftw", "./fftw", f"mpicc.openmpi -O2 {INPUTS}/fftw.c -lfftw3_mpi -lfftw3 -o fftw"),
    program("espresso", "pw.x -in espresso.in", f"{INPUTS}/silicon.sh"),
    program("scalapack", "/usr/lib/*/scalapack/openmpi-tests/xdlu", f"{INPUTS}/scalapack.sh $RANKS"),
    program("cp2k", "cp2k.psmp -i cp2k.in", f"{INPUTS}/silicon.sh"),
    program("nwchem", "nwchem.openmpi nwchem.nw", f"cp {INPUTS}/nwchem.nw ."),
    program("lj", "lmp -in lammps.in -var steps 100", f"cp {INPUTS}/lammps.in ."),
    program("pppm", "lmp -in in.peptide", "cp /usr/share/lammps/examples/peptide/*.peptide* . && sed -i 's/^run.*/run 50/' in.peptide"),
    program(
        "gromacs",
        "gmx_mpi mdrun -s water.tpr -npme 0 -nb cpu -dlb no -notunepme -nsteps 10 -noconfout -nobackup",
        f"sed 's/-box 4/-box 9/' {INPUTS}/gromacs-data.sh | bash",  # with room for 256 domains
    ),
    # These three were first scored when the learner was finished.
    program("meep", "meep meep.ctl", f"cp {INPUTS}/meep.ctl ."),
    program("mumps", "/usr/lib/mumps/dsimpletest <laplace.txt", f"{INPUTS}/mumps.sh"),
    program("abinit", "abinit abinit.abi", f"cp {INPUTS}/abinit.abi ."),
]
CASES += [
    replace(case, name=f"{case.name}256", small=(8, 16, 32, 64), large=256, limits={"messages": limit, "bytes_sent": limit})
    for case in CASES
    if (limit := {"lj": 0.05, "pppm": 0.15}.get(case.name))
]


def trace_miniapp(name: str, ranks: int, trace: str, folder: Path) -> None:
    if not (folder / "tracer.o").exists():
        run(f"smpicxx -std=c++20 -O2 -I{PROJECT}/sim -c {MINIAPPS}/tracer.cpp {PROJECT}/sim/traces/native/format/encoder.cpp", folder)
        (folder / "smpi.xml").write_text(SMPI_PLATFORM)
        (folder / "hosts").write_text("host\n")
    if not (folder / name).exists():
        run(f"smpicxx -std=c++20 -O2 {MINIAPPS}/{name}.cpp tracer.o encoder.o -lzstd -lxxhash -Wl,-Bsymbolic -o {name}", folder)
    settings = " ".join(f"--cfg={setting}" for setting in SMPI_SETTINGS.split())
    run(f"MINIAPP_TRACE={trace} smpirun -np {ranks} -platform smpi.xml -hostfile hosts --log=root.thres:error {settings} ./{name} >&2", folder)


def record(case: Case, ranks: int, trace: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        run(f"(RANKS={ranks}; {case.preparation}) >log 2>&1", Path(work))
        # Idle ranks wake less often with more slack, which matters when they far outnumber the cores.
        start = time.monotonic()
        run(
            "echo 2000000 >/proc/$$/timerslack_ns; "
            f"forerun trace record -o run -- mpirun.openmpi --oversubscribe --bind-to none -n {ranks} {case.command} >log 2>&1"
            f" && forerun trace import run -o {folder / trace}",
            Path(work),
        )
        (folder / trace).with_suffix(".seconds").write_text(f"{time.monotonic() - start:.1f}")


def trace_of(case: Case, ranks: int, folder: Path) -> str:
    trace = f"{case.name}-{ranks}.trace"
    if not (folder / trace).exists():
        record(case, ranks, trace, folder) if case.command else trace_miniapp(case.name, ranks, trace, folder)
    return trace


def with_cpu_seconds(command: str, folder: Path) -> tuple[Any, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = json.loads(run(command + " --json", folder))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return printed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def by_name(result: Any, field: str) -> dict[str, Any]:
    return {metric["name"]: metric[field] for metric in result.get("metrics", [])}


def describe(errors: dict[str, float], names: Iterable[str], style: str) -> str:
    return ", ".join(f"{name} {errors[name]:{style}}" for name in names if name in errors)


def score_self_check(learned: Any, errors: dict[str, float], names: Iterable[str], counts: Counter[str]) -> None:
    intervals, has_passed = (by_name(learned["self_check"], field) for field in ("interval", "passed"))
    print("  the self-check allows: " + describe(intervals, names, ".0%"))
    for name in errors.keys() & names:
        counts["intervals"] += 1
        counts["that hold the true value"] += abs(math.log1p(errors[name])) <= math.log1p(intervals.get(name, 0))
    for name, error in errors.items():
        if has_passed.get(name) and abs(error) > 0.2:
            counts["passed metrics that are over 20% off"] += 1
            print(f"  it wrongly passed {name}, which is {error:+.0%} off")


def check(case: Case, folder: Path, runs_huge: bool, counts: Counter[str]) -> bool:
    small = [trace_of(case, ranks, folder) for ranks in case.small]
    model = f"{case.name}.yaml"
    learned, seconds = with_cpu_seconds(f"forerun trace scale {' '.join(small)} -o {model} --force", folder)
    print(f"{case.name}: {(folder / model).stat().st_size:,} bytes, learned by {learned['method']} in {seconds:.1f} s of CPU")
    compared, _ = with_cpu_seconds(f"forerun trace compare {trace_of(case, case.large, folder)} {model}", folder)
    errors = by_name(compared, "difference")
    limits = case.limits or dict.fromkeys(errors, 0.01)
    print(f"  at {case.large:,} ranks: " + describe(errors, limits, "+.1%"), flush=True)
    if case.command:
        print(f"  recorded in {sum(float((folder / trace).with_suffix('.seconds').read_text()) for trace in small):.0f} s")
        print("  on its own traces: " + describe(learned["training_errors"], limits, ".1%"))
        score_self_check(learned, errors, limits, counts)
    if case.huge and runs_huge:
        result, seconds = with_cpu_seconds(f"forerun run gpu-cluster {model} --ranks {case.huge} --set platform.nodes=2048", folder)
        print(f"  at {case.huge:,} ranks: {result['time_s']:.3g} s predicted in {seconds:.0f} s of CPU", flush=True)
    return all(abs(errors.get(name, 0)) <= limit for name, limit in limits.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="folder that keeps the traces for the next run")
    parser.add_argument("names", nargs="*", help="cases to run, from " + ", ".join(case.name for case in CASES))
    parser.add_argument("--traces-only", action="store_true", help="make the traces, and learn nothing")
    parser.add_argument("--huge", action="store_true", help=f"also run each mini-app's model on {HUGE:,} ranks")
    options = parser.parse_args()
    os.environ.update(OPEN_MPI)
    folder = options.folder.resolve()
    folder.mkdir(exist_ok=True)
    missed = []
    counts: Counter[str] = Counter()
    for case in CASES:
        if options.names and case.name not in options.names:
            continue
        if options.traces_only:
            for ranks in (*case.small, case.large):
                trace_of(case, ranks, folder)
        elif not check(case, folder, options.huge, counts):
            missed.append(case.name)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    sys.exit(f"these cases exceed their error limits: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
