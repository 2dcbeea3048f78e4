#!/usr/bin/env python3
"""Record real programs from Debian, replay them, and compare the traces with the counts of Open MPI and strace.

Needs the built tests, and: scripts/install-packages programs
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = PROJECT / "tests/record/programs"
INPUTS = PROJECT / "workloads/traces/inputs"
ENVIRONMENT = os.environ | {
    "PATH": f"{PROJECT}/build/bin:{os.environ['PATH']}",
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl": "self,vader",
    "UCX_TLS": "self,sm",
}
# Open MPI counts some messages of its own as the program's: those of its linear alltoall and alltoallv, which are
# persistent requests, and those of collective file access. So it is made to use other algorithms.
MONITORED = (
    "mpirun.openmpi --oversubscribe --mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 "
    "--mca pml_monitoring_filename mon --mca fcoll individual --mca coll_tuned_use_dynamic_rules 1 "
    "--mca coll_tuned_alltoall_algorithm 2 --mca coll_tuned_alltoallv_algorithm 2"
)
TRANSFERS = "read,write,readv,writev,pread64,pwrite64,preadv,pwritev,preadv2,pwritev2"


@dataclass
class Case:
    name: str
    command: str
    preparation: str = "true"


CASES = [
    Case("LAMMPS, LJ", f"{MONITORED} -n 4 lmp -in lammps.in -var n 12", f"cp {INPUTS}/lammps.in ."),
    Case(
        "LAMMPS, PPPM",
        f"{MONITORED} -n 4 lmp -in in.peptide",
        "cp /usr/share/lammps/examples/peptide/*.peptide* . && sed -i 's/^run.*/run 50/' in.peptide",
    ),
    Case("hpcc", f"{MONITORED} -n 4 hpcc", "cp /usr/share/doc/hpcc/examples/_hpccinf.txt hpccinf.txt"),
    Case("RELION", f"{MONITORED} -n 3 relion_refine_mpi $(cat {INPUTS}/relion-options.txt)", f"{INPUTS}/relion-data.py"),
    Case("GROMACS", f"{MONITORED} -n 4 gmx_mpi mdrun -s water.tpr -npme 1 -nb cpu", f"{INPUTS}/gromacs-data.sh"),
    Case("Fortran 2008", f"{MONITORED} -n 4 ./a.out", f"mpif90.openmpi -DBINDING=2008 {PROGRAMS}/ring.F90"),
    Case("parallel HDF5", f"{MONITORED} -n 4 test-hdf5-writer"),
    Case("h5py, 4 workers", f"/usr/bin/python3 {PROGRAMS}/patches.py fork", f"/usr/bin/python3 {PROGRAMS}/patches.py make"),
    Case("MPICH", "mpirun.mpich -n 4 ./a.out", f"mpif90.mpich -DBINDING=2008 {PROGRAMS}/ring.F90"),
]


def run(command: str, folder: Path) -> str:
    done = subprocess.run(command, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"failed: {command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def monitored_messages(folder: Path) -> tuple[int, int] | None:
    """Lines that start with E are the program's own messages to one peer."""
    texts = [path.read_text() for path in folder.glob("mon.*.prof")]
    found = [match for text in texts for match in re.findall(r"^E\t\d+\t\d+\t(\d+) bytes\t(\d+) msgs", text, re.M)]
    return (sum(int(count) for _, count in found), sum(int(size) for size, _ in found)) if texts else None


def traced_bytes(folder: Path) -> Counter[str]:
    """Return strace's byte counts for the files in the folder, except the files of forerun and the monitor."""
    totals: Counter[str] = Counter()
    call = re.compile(rf"^p?(read|write)\w*\(\d+<{re.escape(str(folder))}/(?!mon\.|run\.trace/|a\.out).* = (\d+)$", re.M)
    for log in folder.glob("strace.*"):
        for direction, size in call.findall(log.read_text(errors="replace")):
            totals[direction] += int(size)
    return totals


def recorded_bytes(shown: Any) -> Counter[str]:
    own = [file for file in shown["files"] + shown["outside_run"] if not file["path"].startswith("/")]
    return Counter(read=sum(file["data_bytes_read"] for file in own), write=sum(file["data_bytes_written"] for file in own))


def check(case: Case, folder: Path) -> bool:
    run(case.preparation, folder)
    run(f"strace -ff -y -s0 --seccomp-bpf -e trace={TRANSFERS} -o strace forerun trace record -o run.trace -- {case.command}", folder)
    shown = json.loads(run("forerun trace show run.trace --json", folder))
    replayed = json.loads(run("forerun run gpu-cluster run.trace --json", folder))
    messages, monitored = (replayed["messages"], replayed["bytes_sent"]), monitored_messages(folder)
    ours, theirs = recorded_bytes(shown), traced_bytes(folder)
    print(f"{case.name}: {shown['ranks']} ranks, {shown['operations']:,} operations, replayed in {replayed['time_s']:.3g} s")
    print(f"  messages and bytes   {messages}, and by Open MPI {monitored}")
    print(f"  read and written     {ours['read'], ours['write']}, and by strace {theirs['read'], theirs['write']}")
    for warning in shown["warnings"]:
        print(f"  warning: {warning}")
    is_close = all(abs(ours[direction] - theirs[direction]) <= theirs[direction] / 100 for direction in ("read", "write"))
    return is_close and monitored in (None, messages) and not shown["warnings"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", default="", help="run only the cases whose name contains this text")
    wanted = parser.parse_args().case
    failed = []
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            if wanted in case.name and not check(case, Path(folder)):
                failed.append(case.name)
    sys.exit(f"these differ: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
