#!/usr/bin/env python3
"""Measure this machine's first GPU within 8 minutes, and leave the results in a folder.

It needs nvcc, CMake, a C++20 compiler and PyTorch, but no network. make_cases.py turns the folder into validation cases.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The arguments of pipeline.cu: batches, floats in a batch, and kernels for a batch. Launches limit the small
# size, copies the medium size, and the GPU's memory the large size.
SIZES = {"small": (2500, 1 << 14, 20), "medium": (2000, 1 << 22, 4), "large": (150, 1 << 25, 100)}
QUICK_SIZES = {"small": (20, 1 << 10, 20), "medium": (10, 1 << 14, 4), "large": (5, 1 << 16, 20)}
REPEATS = 5


class Collection:
    """The stages. Each writes its results as it goes, so a stage that is stopped keeps what it has."""

    def __init__(self, folder: Path, build: Path, is_quick: bool) -> None:
        self.folder = folder
        self.build = build
        self.is_quick = is_quick
        self.sizes = QUICK_SIZES if is_quick else SIZES
        self.log = Path(os.devnull)
        self.deadline = 0.0

    def attempt(self, stage: Callable[[], None], budget: int) -> bool:
        """Run a stage for at most `budget` seconds, and return whether it succeeded."""
        start = time.monotonic()
        self.deadline = start + budget
        self.log = self.folder / "logs" / f"{stage.__name__}.log"
        outcome = "done"
        try:
            stage()
        except subprocess.TimeoutExpired:
            outcome = f"stopped at its budget; see {self.log}"
        except (subprocess.CalledProcessError, OSError, ValueError) as failure:
            with self.log.open("a") as log:
                print(failure, file=log)
            outcome = f"failed; see {self.log}"
        line = f"{stage.__name__:<18}{time.monotonic() - start:4.0f} s  {outcome}"
        print(line, flush=True)
        with (self.folder / "stages.txt").open("a") as summary:
            print(line, file=summary)
        return outcome == "done"

    def run(self, *command: object, variables: dict[str, str] | None = None, logs_output: bool = False) -> str:
        """Run a command within the stage's budget, and return its output unless that goes to the log."""
        words = [str(word) for word in command]
        with self.log.open("a") as log:
            print("$", *words, file=log, flush=True)
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log if logs_output else subprocess.PIPE,
                                       stderr=log, env=os.environ | (variables or {}), text=True, start_new_session=True)
        try:
            output = process.communicate(timeout=self.deadline - time.monotonic())[0]
        finally:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        if status := process.wait():
            raise subprocess.CalledProcessError(status, words)
        return output or ""

    def configure(self) -> None:
        # PyTorch's packages bring cuBLAS and CUPTI, which a bare nvcc lacks.
        packages = importlib.util.find_spec("nvidia")
        roots = (packages and packages.submodule_search_locations) or []
        prefixes = ";".join(str(prefix) for root in roots for prefix in sorted(Path(root).iterdir()))
        self.run("cmake", "-S", HERE.parent, "-B", self.build, "-DFORERUN_CUDA_TARGETS=-arch=native",
                 f"-DFORERUN_CUDA_PREFIXES={prefixes}", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON",
                 "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON", logs_output=True)

    def compile(self, target: str) -> None:
        self.run("cmake", "--build", self.build, "--parallel", len(os.sched_getaffinity(0)), "--target", target, logs_output=True)

    def build_benchmark(self) -> None:
        self.compile("bench-cuda")

    def build_pipeline(self) -> None:
        self.compile("pipeline")

    def build_recorder(self) -> None:
        self.compile("forerun-record-cuda")

    def benchmarks(self) -> None:
        program = self.build / "lib/forerun/bench-cuda"
        device = json.loads(self.run(program, "--describe")) | {"cores": len(os.sched_getaffinity(0))}
        (self.folder / "device.json").write_text(json.dumps(device, indent=2) + "\n")
        (self.folder / "benchmarks.csv").write_text(self.run(program, 0.1 if self.is_quick else 60))

    def pipeline_times(self) -> None:
        with (self.folder / "pipeline.csv").open("w", buffering=1) as table:
            print("size,batches,floats,kernels,time_s", file=table)
            for _ in range(REPEATS):
                for size, arguments in self.sizes.items():
                    print(size, *arguments, float(self.run(self.build / "bin/gpu-pipeline", *arguments)), sep=",", file=table)

    def record(self, name: str, *command: object) -> None:
        """Record a program that prints the seconds of its loop, and add those to recordings.csv."""
        recorder = self.build / "lib/forerun/libforerun-record.so"
        for built in (recorder, recorder.with_name("libforerun-record-cuda.so")):
            built.stat()  # The loader would only warn of a missing library.
        loop = float(self.run(*command, variables={"LD_PRELOAD": str(recorder), "FORERUN_TRACE": str(self.folder / f"{name}.trace")}))
        if "forerun: warning" in self.log.read_text():
            raise ValueError("The recording is incomplete, as the recorder's warning says.")
        with (self.folder / "recordings.csv").open("a") as table:
            if table.tell() == 0:
                print("recording,loop_s", file=table)
            print(name, loop, sep=",", file=table)

    def record_pipeline(self) -> None:
        for size, arguments in self.sizes.items():
            self.record(f"pipeline-{size}", self.build / "bin/gpu-pipeline", *arguments)

    def pytorch(self, script: str) -> list[object]:
        return [sys.executable, "-B", HERE / script, self.folder, *(["--quick"] if self.is_quick else [])]

    def attention(self) -> None:
        self.run(*self.pytorch("attention.py"), logs_output=True)

    def training(self) -> None:
        self.run(*self.pytorch("training_steps.py"), logs_output=True)

    def record_training(self) -> None:
        self.record("training-gpt-2", *self.pytorch("training_steps.py"), "--only", "gpt-2")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder for the results")
    parser.add_argument("--build", type=Path, help="use the programs of this build of calib/ or forerun, and compile nothing")
    parser.add_argument("--quick", action="store_true", help="use tiny sizes, which only show that the stages work")
    options = parser.parse_args()
    folder: Path = options.folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{options.folder} exists, and is not an empty folder")
    (folder / "logs").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        job = Collection(folder, (options.build or Path(scratch)).resolve(), options.quick)
        # The budgets are in seconds, and add up to 475.
        builds = [(job.configure, 20), (job.build_benchmark, 40), (job.build_pipeline, 15), (job.build_recorder, 50)]
        measurements = [(job.benchmarks, 100), (job.pipeline_times, 50), (job.record_pipeline, 30), (job.attention, 65), (job.training, 70),
                        (job.record_training, 35)]
        outcomes = [job.attempt(*stage) for stage in ([] if options.build else builds) + measurements]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
