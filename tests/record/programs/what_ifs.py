#!/usr/bin/python3
"""Compares what-ifs on recorded MPI-IO and parallel h5py programs with strace of the changed programs.

what_ifs.py views|h5py mpich|openmpi|romio PLATFORM SEED COUNT draws COUNT cases, each with a file of its own. It records
one run of all cases, and runs them under strace, both as recorded and changed. It prints a line of JSON for the
replay of the recording, and one for each case's what-if. "real" and "predicted" hold the reads, their bytes, the
writes and their bytes, of all cases together. "romio" is Open MPI with its ROMIO.
"""

import collections
import glob
import json
import math
import os
import random
import re
import subprocess
import sys

program, mpi, platform, seed, count = sys.argv[1:]
library = "ompio" if mpi == "openmpi" else "romio"
if mpi == "romio":
    mpi, os.environ["OMPI_MCA_io"] = "openmpi", "^ompio"
chance = random.Random(int(seed))
ranks = chance.choice([2, 3, 4, 4, 6] if program == "views" else [2, 3, 4, 4])
FIELDS = ["data_reads", "data_bytes_read", "data_writes", "data_bytes_written"]


def size(low, high):
    return round(math.exp(chance.uniform(math.log(low), math.log(high))))


def draw_hints():
    hints = {"cb_nodes": chance.randint(1, ranks + 1), "cb_buffer_size": size(40_000, 2_000_000)}
    if library == "romio":
        hints |= {f"romio_{key}": chance.choice(["enable", "disable"]) for key in ["cb_read", "cb_write", "ds_read", "ds_write"]}
        hints |= {f"ind_{key}_buffer_size": size(10_000, 1_000_000) for key in ["rd", "wr"]}
        hints["cb_config_list"] = chance.choice(["*:*", "*:*", "*:2"])
    return {key: value for key, value in hints.items() if chance.random() < 0.5}


def draw_grid(dimensions):
    grid = [1] * dimensions
    for factor in {4: [2, 2], 6: [2, 3]}.get(ranks, [ranks]):
        grid[chance.randrange(dimensions)] *= factor
    return grid


def draw_boxes(shape):
    """Returns a corner and extents for each rank. The boxes may leave gaps."""
    grid, gap = draw_grid(len(shape)), chance.choice([0, 0, 1, 2])
    boxes = []
    for rank in range(ranks):
        place = [rank // math.prod(grid[axis + 1 :]) % grid[axis] for axis in range(len(shape))]
        corner = [extent * at // parts for extent, at, parts in zip(shape, place, grid)]
        ends = [extent * (at + 1) // parts for extent, at, parts in zip(shape, place, grid)]
        boxes.append((corner, [max(1, end - first - gap) for first, end in zip(corner, ends)]))
    return boxes


def draw_shape():
    dimensions = chance.choice([1, 2, 2, 2, 3])
    return [size(*[(3000, 600_000), (30, 700), (12, 60)][dimensions - 1]) for _ in range(dimensions)]


def draw_views():
    """Returns for each rank a displacement, a file type and the number of integers to transfer."""
    kind, start = chance.choice(["subarray", "subarray", "darray", "vector", "indexed", "blocks"]), chance.choice([0, size(1, 9999)])
    shape, order = draw_shape(), chance.randrange(2)
    if kind == "subarray":
        return [(start, [kind, "int", len(shape), order, *shape, *extents, *corner], math.prod(extents)) for corner, extents in draw_boxes(shape)]
    if kind == "darray":
        grid = draw_grid(len(shape))
        blocks = [chance.choice([0, size(max(1, extent // 200), extent // parts)]) for extent, parts in zip(shape, grid)]
        return [(start, [kind, "int", len(shape), order, *shape, *blocks, *grid, ranks, rank], math.prod(shape) // ranks) for rank in range(ranks)]
    length, repeats = size(1, 3000), size(1, 200)
    slot = length + chance.choice([0, 0, size(1, 2000)])
    if kind == "vector":
        return [(start + rank * slot, [kind, "int", repeats, length, slot * ranks], length * repeats) for rank in range(ranks)]
    if kind == "blocks":
        return [(start + rank * slot * repeats, ["int"], length * repeats) for rank in range(ranks)]
    lengths = [chance.randint(1, length) for _ in range(5)]
    places = lambda rank: [(at * ranks + rank) * slot for at in range(5)]
    return [(start, ["resized", kind, "int", 5, *lengths, *places(rank), 5 * ranks * slot], length * repeats) for rank in range(ranks)]


def change_hints(case):
    """The program's own hints stay, because its environment cannot override them."""
    hints = {key: value for key, value in draw_hints().items() if key not in case["hints"]}
    return case | {"hints": case["hints"] | hints}, {"hints": hints}


def draw_view_case():
    """Returns the recorded case, the changed case and the what-if."""
    case = {"views": draw_views(), "shared": True, "collective": chance.random() < 0.6, "parts": chance.choice([1, 1, 3])}
    case["hints"] = draw_hints() if chance.random() < 0.3 else {}
    packed = case | {"views": [(0, ["int"], total) for _, _, total in case["views"]], "shared": False, "collective": False}
    kind = chance.choice(["hints", "hints", "hints", "collective", "collective", "split", "merge"])
    if kind == "split":
        return case, packed, {"shared": False}
    if kind == "merge":
        slots = [math.ceil(total / 1024) * 1024 for _, _, total in case["views"]]
        views = [(sum(slots[:rank]), ["int"], total) for rank, (_, _, total) in enumerate(case["views"])]
        return packed, case | {"views": views}, {"shared": True, "alignment": 4096, "collective": case["collective"]}
    changed, what_if = change_hints(case)
    if kind == "collective":
        what_if["collective"] = changed["collective"] = not case["collective"]
    return case, changed, what_if


def draw_dataset_case():
    shape = draw_shape()
    draw_chunk = lambda: [size(max(1, extent / [0, 300, 16, 6][len(shape)]), extent) for extent in shape] if chance.random() < 0.7 else None
    case = {"shape": shape, "element": chance.choice([1, 4, 8]), "chunk": draw_chunk(), "boxes": draw_boxes(shape), "hints": {}, "alignment": 1}
    case |= {"collective": chance.random() < 0.7, "reads": chance.choice([None, "before closing", "after closing"])}
    changed, what_if = change_hints(case)
    for key, value in chance.sample([("chunk", draw_chunk()), ("chunk", draw_chunk()), ("collective", not case["collective"]), ("alignment", 2 ** chance.randint(12, 16))], 2):
        changed[key], what_if[key] = value, "none" if value is None else value
    return case, changed, what_if


def command_for(cases):
    """Makes the files of MPI-IO long enough that no read is cut short."""
    launcher = [f"mpirun.{mpi}", "-n", str(ranks)]
    if program == "h5py":
        os.environ["CASES"] = json.dumps([case | {"name": f"case{chr(97 + at)}"} for at, case in enumerate(cases)])
        return launcher + ["/usr/bin/python3", os.path.dirname(__file__) + "/parallel.py"]
    words = [[] for _ in range(ranks)]
    for rank in range(ranks):
        for at, case in enumerate(cases):
            name = f"case{chr(97 + at)}{'' if case['shared'] else rank}.data"
            with open(name, "w") as data:
                data.truncate(1 << 30)
            start, file_type, total = case["views"][rank]
            cuts = [total * part // case["parts"] for part in range(case["parts"] + 1)]
            calls = [f"{writes} {case['collective']:d} {first} {end - first}" for writes in [1, 0] for first, end in zip(cuts, cuts[1:])]
            hints = [f"{key} {value}" for key, value in case["hints"].items()]
            words[rank] += [name, int(case["shared"]), len(hints), *hints, start, *file_type, len(calls), *calls]
    return launcher + [f"test-views.{mpi}", *(" ".join(map(str, of_rank)) for of_rank in words)]


def traced(cases):
    """Returns each case's totals. A read counts with the size that it asks for, even at the end of a file."""
    calls = "trace=pread64,pwrite64,preadv,pwritev,readv,writev"
    subprocess.run(["strace", "--seccomp-bpf", "-ff", "-y", "-s0", "-o", "calls", "-e", calls, *command_for(cases)], check=True)
    totals = collections.defaultdict(lambda: [0, 0, 0, 0])
    for log in glob.glob("calls.*"):
        with open(log) as lines:
            rest = None
            for call, case, arguments, result in re.findall(r"^(\w+)\(\d+<[^>]*/case(\w)\d*\.data>, (.*)\) += (\d+)$", lines.read(), re.M):
                asked, offset = map(int, arguments.split(", ")[-2:]) if call == "pread64" else (int(result), 0)
                if (asked, offset) != rest:
                    totals[ord(case) - 97][2 * ("write" in call)] += 1
                    totals[ord(case) - 97][2 * ("write" in call) + 1] += asked
                rest = (asked - int(result), offset + int(result))
        os.remove(log)
    return [totals[at] for at in range(len(cases))]


def compare(real, changes, description):
    with open("w.yaml", "w") as out:
        json.dump({"trace": "t.trace"} | changes | {"files": {"*.data": {"size": 1 << 30}} | changes.get("files", {})}, out)
    result = json.loads(subprocess.run(["forerun", "run", platform, "w.yaml", "--json"], check=True, stdout=subprocess.PIPE, timeout=60).stdout)
    print(json.dumps({"real": [sum(column) for column in zip(*real)], "predicted": [result["io"][field] for field in FIELDS], "case": description}))


def main():
    cases = [(draw_view_case if program == "views" else draw_dataset_case)() for _ in range(int(count))]
    recorded, changed, _ = zip(*cases)
    subprocess.run(["forerun", "trace", "record", "--force", "-o", "t.trace", "--", *command_for(recorded)], check=True)
    before, after = traced(recorded), traced(changed)
    compare(before, {}, f"seed {seed} on {ranks} ranks, as recorded")
    for at, (case, _, what_if) in enumerate(cases):
        files = f"case{chr(97 + at)}*.data"
        changes = {"files": {files: what_if}} if program == "views" else {"datasets": {f"{files}:d": what_if}}
        compare(before[:at] + [after[at]] + before[at + 1 :], changes, {"ranks": ranks, "recorded": case, "what-if": what_if})


main()
