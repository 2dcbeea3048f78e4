#!/usr/bin/python3
"""Makes the files that the tests give to h5repack and tiffcp, and describes the files that those tools write.

images.py make FILE ROWS COLUMNS [DATASET [KEYWORDS]] takes the keywords of h5py's create_dataset.
images.py show FILE DATASET... prints a line for each dataset.
images.py h5py LINE makes h5py.h5 with a line of code that forerun printed.
"""

import re
import struct
import sys


def make_tiff(name, rows, columns):
    """Writes a sparse BigTIFF of one-byte pixels, with one strip for each row."""
    short, long8 = 3, 16
    tables = 4096
    data = tables + 16 * rows
    tags = [(256, long8, 1, columns), (257, long8, 1, rows), (258, short, 1, 8), (262, short, 1, 1)]
    tags += [(273, long8, rows, tables), (278, long8, 1, 1), (279, long8, rows, tables + 8 * rows)]
    with open(name, "wb") as file:
        file.write(struct.pack("<2sHHHQQ", b"II", 43, 8, 0, 16, len(tags)))
        file.write(b"".join(struct.pack("<HHQQ", *tag) for tag in tags))
        file.seek(tables)
        file.write(struct.pack(f"<{2 * rows}Q", *range(data, data + rows * columns, columns), *[columns] * rows))
        file.truncate(data + rows * columns)


def make(name, rows, columns, dataset=None, keywords=""):
    if dataset is None:
        return make_tiff(name, int(rows), int(columns))
    import h5py
    import numpy

    pixels = numpy.arange(int(rows) * int(columns), dtype="u4").astype("u1").reshape(int(rows), -1)
    with h5py.File(name, "w") as file:
        file.create_dataset(dataset, data=pixels, **eval(f"dict({keywords})"))
        file.create_dataset("other", data=pixels[:8, :8], chunks=(4, 4))


def show(name, *datasets):
    import h5py

    with h5py.File(name) as file:
        is_latest = file.id.get_create_plist().get_version()[0] >= 3
        for dataset in datasets:
            settings = file[dataset].id.get_create_plist()
            filters = [settings.get_filter(at)[0] for at in range(settings.get_nfilters())]
            print(file[dataset].chunks, filters, "latest" if is_latest else "earliest")


def run_h5py(line):
    import h5py

    dataset_keywords, file_keywords = (eval(f"dict({text})") for text in re.findall(r"\(\.\.\., (.*?)\)(?:;|$)", line))
    with h5py.File("h5py.h5", "w", **file_keywords) as file:
        file.create_dataset("d", (512, 512), "u1", **dataset_keywords)
        print(*file.id.get_access_plist().get_cache()[1:3], end=" ")
    show("h5py.h5", "d")


{"make": make, "show": show, "h5py": run_h5py}[sys.argv[1]](*sys.argv[2:])
