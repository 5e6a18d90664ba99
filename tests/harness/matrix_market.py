"""Reads the real matrices of the reference data, independently of the product's own reader."""

import numpy as np


def read_matrix(path):
    banner, *lines = path.read_text().splitlines()
    _, _, layout, field, symmetry = banner.lower().split()
    assert field in ("real", "integer", "pattern")
    assert symmetry in ("general", "symmetric")
    size, *entries = (line.split() for line in lines if line.strip() and line[0] != "%")
    a = np.zeros((int(size[0]), int(size[1])))

    if layout == "coordinate":
        for row, column, *value in entries:
            a[int(row) - 1, int(column) - 1] += float(value[0]) if value else 1
    else:
        stored = np.tri(len(a), dtype=bool) if symmetry == "symmetric" else np.ones_like(a, bool)
        a.T[stored.T] = [float(value) for (value,) in entries]  # Column by column.

    return a + np.tril(a, -1).T if symmetry == "symmetric" else a
