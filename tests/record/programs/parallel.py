"""Writes and reads, with parallel h5py, the datasets that what_ifs.py lists as JSON in CASES."""

import contextlib
import json
import os

import h5py
import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD


def open_file(case, mode):
    options = {"driver": "mpio", "comm": world, "alignment_interval": case["alignment"]}
    hints = MPI.Info.Create()
    hints.update({key: str(value) for key, value in case["hints"].items()})
    return h5py.File(f"{case['name']}.data", mode, info=hints, **options)


def transfer(case, array, writes):
    corner, extents = case["boxes"][world.rank]
    box = tuple(slice(first, first + count) for first, count in zip(corner, extents))
    with array.collective if case["collective"] else contextlib.nullcontext():
        if writes:
            array[box] = numpy.ones(extents, array.dtype)
        else:
            array.read_direct(numpy.empty(extents, array.dtype), box)  # Indexing would always read independently.


for case in json.loads(os.environ["CASES"]):
    with open_file(case, "w") as file:
        chunk = case["chunk"] and tuple(case["chunk"])
        transfer(case, file.create_dataset("d", case["shape"], f"u{case['element']}", chunks=chunk), True)
        if case["reads"] == "before closing":
            transfer(case, file["d"], False)
    if case["reads"] == "after closing":
        with open_file(case, "r") as file:
            transfer(case, file["d"], False)
