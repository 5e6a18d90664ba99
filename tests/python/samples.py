"""Inputs of any dtype and layout, and a comparison with NumPy's answer."""

import numpy as np
from numpy.testing import assert_allclose

SOLVER_DTYPES = ["float32", "float64", "complex64", "complex128"]


def normal(rng, shape, dtype="float64"):
    x = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.standard_normal(shape)
    return x.astype(dtype)


def dominant(rng, shape, dtype="float64"):
    """Well-conditioned matrices [..., m, n]."""
    return normal(rng, shape, dtype) + (4 * max(shape[-2:]) * np.eye(*shape[-2:])).astype(dtype)


def awkward(x):
    """The same values: big-endian, in Fortran order, with gaps, and backwards in memory."""
    spread = np.repeat(x[..., ::-1], 2, axis=-1).astype(x.dtype.newbyteorder(">"), order="F")
    return spread[..., ::-2]


def assert_close(actual, expected):
    """For well-conditioned problems: the same shape and dtype, and nearly the same values."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype.newbyteorder("="))
    scale = np.abs(expected).max(initial=0)
    assert_allclose(actual, expected, rtol=0, atol=100 * np.finfo(expected.dtype).eps * scale)


def offsets_of(lengths):
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ragged_systems(rng, orders, columns=(), dtype="float64"):
    """Lists of matrices and of their right-hand sides."""
    a = [dominant(rng, (n, n), dtype) for n in orders]
    return a, [normal(rng, (n, *columns), dtype) for n in orders]


def packed(a, b):
    """Lists of systems as values, right-hand sides and offsets."""
    return np.concatenate(a, axis=None), np.concatenate(b), offsets_of([len(rhs) for rhs in b])
