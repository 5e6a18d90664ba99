"""The files and the output of the `solvent` command."""

import io

import numpy as np


def save(name, array):
    if name.endswith(".npy"):
        np.save(name, array)
    else:
        np.savetxt(name, array, delimiter={"csv": ",", "tsv": "\t", "txt": " "}[name[-3:]])
    return name


def printed(done):
    return np.loadtxt(io.StringIO(done.stdout), delimiter=",")


def read_through_server(solvent, path, rows):
    """What the command reads from `path`: the solution of I x = that."""
    solvent("solve", save("identity.npy", np.eye(rows)), path, "-o", "x.npy")
    return np.load("x.npy").reshape(rows, -1)
