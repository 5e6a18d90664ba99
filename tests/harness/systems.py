"""Linear systems to solve, and the promise that their solutions are held to."""

import numpy as np

from harness.stub import run_step

# A GPU works on smaller jobs in place, in pinned host memory, and copies larger ones to its own.
# Only there can compute-sanitizer see an overrun.
IN_PLACE_BYTES = 64 * 1024


INEXACT_DTYPES = ["float32", "float64", "complex64", "complex128"]
POSITIVE = "MATRIX_KIND_POSITIVE_DEFINITE"


def normal(rng, shape, dtype):
    """Gaussian entries, complex if `dtype` is."""
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return np.asarray(values, dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def conditioned(rng, batch, n, dtype, condition, positive=False):
    """Matrices whose singular values fall evenly, in logarithm, from 1 to 1 / `condition`."""
    wide = np.result_type(dtype, np.float64)
    u, v = (np.linalg.qr(normal(rng, (*batch, n, n), wide))[0] for _ in range(2))
    a = (u * np.geomspace(1, 1 / condition, n)) @ adjoint(u if positive else v)
    return ((a + adjoint(a)) / 2 if positive else a).astype(dtype)


def solve(stub, a, b, **options):
    """x and status, and with `diagnose` also the backward error and rcond."""
    return run_step(stub, [a, b], 4 if options.get("diagnose") else 2, solve=options)


def random_matrices(rng, batch, n, dtype):
    """Well-conditioned matrices of shape [*batch, n, n], each needing row swaps of its own."""
    a = rng.uniform(-1, 1, (*batch, n, n))
    columns = rng.permuted(np.broadcast_to(np.arange(n), (*batch, n)), axis=-1)
    dominant = (2 * np.sqrt(n) + 1) * rng.choice([-1, 1], (*batch, n, 1))
    np.put_along_axis(a, columns[..., np.newaxis], dominant, axis=-1)
    return a.astype(dtype)


def random_systems(rng, batch, n, k, dtype):
    """Matrices as above, and right-hand sides of shape [*batch, n, k]."""
    return random_matrices(rng, batch, n, dtype), rng.uniform(-1, 1, (*batch, n, k)).astype(dtype)


def odd_count_copied_to_device(n, k, dtype):
    """An odd number of systems, at least three, whose inputs alone are past IN_PLACE_BYTES."""
    system_bytes = n * (n + k) * np.dtype(dtype).itemsize
    return (IN_PLACE_BYTES // system_bytes + 2) | 1


def assert_solves(a, b, x):
    """Holds every right-hand side to |b - Ax| / (|A||x| + |b|) <= 4 n eps, in long double."""
    n = a.shape[-1]
    is_vector = b.ndim == 1
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    assert x.shape == batch + b.shape[-2:]
    assert x.dtype == a.dtype
    assert np.isfinite(x).all()
    if is_vector:
        b, x = b[:, np.newaxis], x[..., np.newaxis]

    info = np.finfo(x.dtype)
    a, b, x = (array.astype(np.result_type(array, np.longdouble)) for array in (a, b, x))
    a_norm = np.abs(a).sum(axis=-1).max(axis=-1)[..., np.newaxis]
    residual = np.abs(b - a @ x).max(axis=-2)
    scale = a_norm * np.abs(x).max(axis=-2) + np.abs(b).max(axis=-2)
    # Even the exact x must be rounded, and among the subnormals that error is absolute.
    unavoidable = a_norm * info.smallest_subnormal * (2**-0.5 if np.iscomplexobj(x) else 0.5)
    bound = 4 * n * info.eps * scale + unavoidable

    past = np.argwhere(residual > bound)
    assert len(past) == 0, (
        f"n = {n}, x of shape {x.shape}: {len(past)} right-hand sides are past the bound; "
        f"the first, {past[0]}, by a factor of {(residual / bound)[tuple(past[0])]:.3g}"
    )
