#!/usr/bin/python3
"""Reads and writes random patches of random layouts through real HDF5 and libtiff, under strace.

Some chunked datasets are new, so that the writes create their chunks.

layouts.py SEED COUNT writes N.yaml for each case, and prints its data reads, their bytes, its writes and theirs.
"""

import bisect
import ctypes
import itertools
import json
import math
import random
import re
import subprocess
import sys

import h5py
import numpy

tiff = ctypes.CDLL("libtiff.so")
tiff.TIFFOpen.restype = ctypes.c_void_p
WIDTH, LENGTH, BITS, PHOTOMETRIC, ROWS_PER_STRIP, TILE_WIDTH, TILE_LENGTH = 256, 257, 258, 262, 278, 322, 323


def draw(chance):
    size = lambda low, high: round(math.exp(chance.uniform(math.log(low), math.log(high))))
    is_tiff = chance.random() < 0.25
    dimensions = 2 if is_tiff else chance.choice([1, 2, 2, 2, 3])
    shape = [size(*[(3000, 600000), (40, 1500), (12, 130)][dimensions - 1]) for _ in range(dimensions)]
    dataset = {"format": "tiff" if is_tiff else "hdf5", "shape": shape, "element": chance.choice([1, 2, 4])}
    if is_tiff and chance.random() < 0.5:
        dataset["chunk"] = [16 * size(1, 24), 16 * size(1, 24)]
    elif is_tiff:
        dataset["rows_per_strip"] = size(1, 2 * shape[0])
    elif chance.random() < 0.7:
        dataset["chunk"] = [size(max(1, extent / [0, 900, 40, 11][dimensions]), extent) for extent in shape]
        dataset["chunk_cache"] = chance.choice([1 << 20, size(1000, 1 << 20), size(1000, 1 << 17)])
        dataset["chunk_slots"] = chance.choice([521, 521, size(3, 200)])
        dataset["libver"] = chance.choice(["earliest", "latest"])
        if chance.random() < 0.25:
            dataset["filter"] = {"name": "gzip", "decode": 1e8, "encode": 1e8}
    else:
        dataset["sieve"] = chance.choice([65536, 65536, 0, size(100, 1 << 20)])
    may_write = not is_tiff and "filter" not in dataset and chance.random() < 0.6
    is_new = "chunk" in dataset and may_write and chance.random() < 0.6
    patches = []
    for _ in range(12):
        extents = [chance.choice([extent, size(1, extent), size(1, extent), size(1, extent)]) for extent in shape]
        corner = [chance.randint(0, whole - part) for whole, part in zip(shape, extents)]
        patches.append((corner, extents, is_new or (may_write and chance.random() < 0.6)))
    return dataset | {"exists": not is_new}, patches


def open_tiff(name, mode):
    return ctypes.c_void_p(tiff.TIFFOpen(name.encode(), mode))


def ranges_of_chunks(name):
    with h5py.File(name) as file:
        array = file["d"].id
        chunks = [array.get_chunk_info(at) for at in range(array.get_num_chunks())]
    return sorted((one.byte_offset, one.size) for one in chunks)


def make(name, dataset):
    """Returns the ranges of the file that hold data. A dataset that does not exist yet gets no chunks."""
    data = numpy.zeros(dataset["shape"], f"u{dataset['element']}")
    if dataset["format"] == "hdf5":
        with h5py.File(name, "w", libver=dataset.get("libver", "earliest")) as file:
            chunk = dataset.get("chunk")
            made = file.create_dataset("d", data.shape, data.dtype, data if dataset["exists"] else None, chunks=chunk and tuple(chunk), compression="gzip" if "filter" in dataset else None).id
            if not chunk:
                return [(made.get_offset(), data.nbytes)]
        ranges = ranges_of_chunks(name)
        if "filter" in dataset:
            dataset["filter"]["ratio"] = math.prod(chunk) * data.itemsize / ranges[0][1]
        return ranges
    image = open_tiff(name, b"w")
    rows, columns = data.shape
    tags = {WIDTH: columns, LENGTH: rows, BITS: 8 * data.itemsize, PHOTOMETRIC: 1}
    tags |= dict(zip([TILE_LENGTH, TILE_WIDTH], dataset["chunk"])) if "chunk" in dataset else {ROWS_PER_STRIP: dataset["rows_per_strip"]}
    for tag, value in tags.items():
        tiff.TIFFSetField(image, tag, value)
    total = 0
    for at in range(tiff.TIFFNumberOfTiles(image) if "chunk" in dataset else tiff.TIFFNumberOfStrips(image)):
        piece = dataset.get("chunk") or [min(tags[ROWS_PER_STRIP], rows - at * tags[ROWS_PER_STRIP]), columns]
        zeros = bytes(math.prod(piece) * data.itemsize)
        total += (tiff.TIFFWriteEncodedTile if "chunk" in dataset else tiff.TIFFWriteEncodedStrip)(image, at, zeros, ctypes.c_ssize_t(len(zeros)))
    tiff.TIFFClose(image)
    return [(8, total)]


def use_tiff(name, dataset, patches):
    image = open_tiff(name, b"rm")
    buffer = ctypes.create_string_buffer(16 << 20)
    for (top, left), (height, width), _ in patches:
        if "chunk" in dataset:
            places = itertools.product(range(top, top + height), {*range(left, left + width, 16), left + width - 1})
            for tile in {tiff.TIFFComputeTile(image, column, row, 0, 0) for row, column in places}:
                tiff.TIFFReadEncodedTile(image, tile, buffer, ctypes.c_ssize_t(-1))
        else:
            for strip in {tiff.TIFFComputeStrip(image, row, 0) for row in range(top, top + height)}:
                tiff.TIFFReadEncodedStrip(image, strip, buffer, ctypes.c_ssize_t(-1))
    tiff.TIFFClose(image)


def use_hdf5(name, dataset, patches):
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_sieve_buf_size(dataset.get("sieve", 65536))
    access.set_cache(0, dataset.get("chunk_slots", 521), dataset.get("chunk_cache", 1 << 20), 0.75)
    with h5py.File(h5py.h5f.open(name.encode(), h5py.h5f.ACC_RDWR, access)) as file:
        array = file["d"]
        for corner, extents, writes in patches:
            box = tuple(slice(first, first + count) for first, count in zip(corner, extents))
            if writes:
                array[box] = numpy.ones(extents, array.dtype)
            else:
                array[box]


def main(seed, count, is_traced=False):
    chance = random.Random(int(seed))
    cases = [draw(chance) for _ in range(int(count))]
    if is_traced:
        for at, (dataset, patches) in enumerate(cases):
            (use_tiff if dataset["format"] == "tiff" else use_hdf5)(f"{at}.data", dataset, patches)
        return
    ranges = [make(f"{at}.data", dataset) for at, (dataset, _) in enumerate(cases)]
    subprocess.run(["strace", "-y", "-s0", "-o", "calls", "-e", "trace=read,lseek,pread64,pwrite64", __file__, seed, count, "traced"], check=True)
    ranges = [known or ranges_of_chunks(f"{at}.data") for at, known in enumerate(ranges)]
    totals = [[0, 0, 0, 0] for _ in cases]
    positions = {}
    for call, case, last, result in re.findall(r"^(\w+)\(\d+<[^>]*/(\d+)\.data>.* (\w+)\) += (\d+)$", open("calls").read(), re.M):
        offset = int(last) if call.startswith("p") else positions.get(case, 0)
        positions[case] = int(result) + (0 if call == "lseek" else offset)
        first, length = ranges[int(case)][bisect.bisect(ranges[int(case)], (offset, math.inf)) - 1]
        if call != "lseek" and first <= offset < first + length:
            totals[int(case)][2 * (call == "pwrite64")] += 1
            totals[int(case)][2 * (call == "pwrite64") + 1] += int(result)
    for at, (dataset, patches) in enumerate(cases):
        steps = [{"write_patch" if writes else "read_patch": {"dataset": "d", "at": corner, "shape": extents}} for corner, extents, writes in patches]
        with open(f"{at}.yaml", "w") as workload:
            json.dump({"ranks": 1, "datasets": {"d": dataset}, "steps": steps}, workload)
        print(*totals[at])


main(*sys.argv[1:])
