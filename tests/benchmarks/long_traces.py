"""Generators of traces of any length, in each format that can be written without forerun. No two steps take the same time."""

from __future__ import annotations

import json
import random
from collections.abc import Callable, Iterator

RANKS = 16


def simgrid(steps: int) -> Iterator[str]:
    for rank in range(RANKS):
        yield f"{rank} init"
        for _ in range(steps):
            yield f"{rank} compute {random.randint(900_000, 1_100_000)}"
            yield f"{rank} irecv {(rank - 1) % RANKS} 0 8000"
            yield f"{rank} isend {(rank + 1) % RANKS} 0 8000"
            yield f"{rank} waitall"
        yield f"{rank} finalize"


def goal(steps: int) -> Iterator[str]:
    yield f"num_ranks {RANKS}"
    for rank in range(RANKS):
        yield f"rank {rank} {{"
        for step in range(steps):
            yield f"c{step}: calc {random.randint(90_000, 110_000)}"
            yield f"r{step}: recv 8000b from {(rank - 1) % RANKS}"
            yield f"s{step}: send 8000b to {(rank + 1) % RANKS}"
        for step in range(steps):
            for message in (f"r{step}", f"s{step}"):
                yield f"{message} requires c{step}"
                if step + 1 < steps:
                    yield f"c{step + 1} requires {message}"
        yield "}"


def darshan(steps: int) -> Iterator[str]:
    yield from ("# darshan log version: 3.41", f"# nprocs: {RANKS}", f"# run time: {steps}")
    for rank in range(RANKS):
        yield from (f"# DXT, file_id: {rank}, file_name: /out.{rank}", f"# DXT, rank: {rank}, hostname: n{rank}")
        for step in range(steps):
            start = step + random.random() / 2
            yield f"X_POSIX {rank} write {step} {step * 4096} 4096 {start:.4f} {start + 0.01:.4f}"


def allocations(steps: int) -> Iterator[str]:
    yield "action,id,bytes"
    for block in range(RANKS * steps):
        yield f"alloc,{block},{random.randint(1, 10_000_000)}"
        if block >= 100:
            yield f"free,{block - 100},"


def kineto(steps: int) -> Iterator[str]:
    def event(category: str, name: str, start: float, length: float, args: dict[str, object]) -> str:
        return json.dumps({"ph": "X", "cat": category, "name": name, "tid": 1, "ts": start, "dur": length, "args": args}) + ","

    yield '{"schemaVersion": 1, "traceEvents": ['
    for number in range(1, 4 * steps):
        start, ids = 200.0 * number, {"correlation": number, "External id": number}
        yield event("cpu_op", "aten::add", start, 20, {"External id": number, "Input Dims": [[512, 512]], "Input type": ["float"]})
        yield event("cuda_runtime", "cudaLaunchKernel", start + 5, 10, {**ids})
        yield event("kernel", "add", start + 15, random.randint(50, 150), {**ids, "device": 0, "stream": 7})
    yield '{"ph": "M"}]}'


WRITERS: dict[str, Callable[[int], Iterator[str]]] = {
    "SimGrid": simgrid,
    "GOAL": goal,
    "Darshan": darshan,
    "allocations": allocations,
    "PyTorch": kineto,
}
