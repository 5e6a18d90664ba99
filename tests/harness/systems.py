"""Linear systems to solve, and the promise that their solutions are held to."""

import numpy as np

# A GPU works on smaller jobs in place, in pinned host memory, and copies larger ones to its own.
# Only there can compute-sanitizer see an overrun.
IN_PLACE_BYTES = 64 * 1024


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
    a, b, x = (array.astype(np.longdouble) for array in (a, b, x))
    a_norm = np.abs(a).sum(axis=-1).max(axis=-1)[..., np.newaxis]
    residual = np.abs(b - a @ x).max(axis=-2)
    scale = a_norm * np.abs(x).max(axis=-2) + np.abs(b).max(axis=-2)
    # Even the exact x must be rounded, and among the subnormals that error is absolute.
    unavoidable = a_norm * info.smallest_subnormal / 2
    bound = 4 * n * info.eps * scale + unavoidable

    past = np.argwhere(residual > bound)
    assert len(past) == 0, (
        f"n = {n}, x of shape {x.shape}: {len(past)} right-hand sides are past the bound; "
        f"the first, {past[0]}, by a factor of {(residual / bound)[tuple(past[0])]:.3g}"
    )
