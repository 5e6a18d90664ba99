"""Least-squares problems, and what their solutions are held to."""

import numpy as np
import pytest

from harness.stub import run_step

DTYPES = ["float32", "float64", "complex64", "complex128"]
every_dtype = pytest.mark.parametrize("dtype", [np.dtype(name) for name in DTYPES], ids=str)
both_ways = pytest.mark.parametrize("refine", [False, True], ids=["plain", "refined"])

# A tall shape for each way in which a GPU works. The CPU gives the last three to LAPACK.
ROUTES = {
    "thread": (7, 3),
    "warp": (45, 6),
    "block": (521, 7),
    "squad": (6007, 6),
    "long_squad": (16_411, 3),
    "cusolver": (8011, 65),
}
every_route = pytest.mark.parametrize("shape", ROUTES.values(), ids=ROUTES)


def lstsq(stub, a, b, refine=False):
    """x and the statuses."""
    return run_step(stub, [a, b], 2, lstsq={"refine": refine})


def normal(rng, shape, dtype):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def doubled(array):
    return array.astype(np.promote_types(array.dtype, np.float64))


def adjoint(a):
    return np.swapaxes(a, -1, -2).conj()


def conditioned(rng, shape, dtype, condition):
    """Matrices whose singular values fall evenly, on a log scale, from 1 to 1 / condition."""
    *batch, m, n = shape
    rank = min(m, n)
    wide = np.promote_types(dtype, np.float64)
    u, v = (np.linalg.qr(normal(rng, (*batch, size, rank), wide)).Q for size in (m, n))
    return (u * np.geomspace(1, 1 / condition, rank) @ adjoint(v)).astype(dtype)


def assert_matches_lapack(a, b, x):
    """Holds each right-hand side to the forward error of a backward stable method in float64."""
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    assert (x.dtype, x.shape) == (a.dtype, (*batch, a.shape[-1], *b.shape[-2:][1:]))
    if b.ndim == 1:
        b, x = b[:, np.newaxis], x[..., np.newaxis]
    a, b = (np.broadcast_to(doubled(array), batch + array.shape[-2:]) for array in (a, b))
    for system in np.ndindex(batch):
        expected, _, _, singular = np.linalg.lstsq(a[system], b[system], rcond=0)
        condition = singular[0] / singular[-1]
        size, residual, error = (
            np.linalg.norm(columns, axis=0)
            for columns in (expected, b[system] - a[system] @ expected, x[system] - expected)
        )
        sensitivity = condition * (2 * size + condition * residual / singular[0])
        backward = (16 + np.sqrt(max(a.shape[-2:]))) * np.finfo(np.float64).eps
        bound = backward * sensitivity + np.finfo(x.dtype).eps * size
        assert (error <= bound).all(), (a.shape, system, (error / bound).max())
