"""Our own dense solvers give a system the same x, by whichever route it reaches them."""

import numpy as np
import pytest

from harness.stub import assert_same_bits, run_step
from harness.systems import INEXACT_DTYPES, POSITIVE, adjoint, assert_solves, normal, solve
from solvent import Status


@pytest.fixture(params=INEXACT_DTYPES)
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture(params=[2, 5, 9, 27, 33, 71, 128, 160])
def n(request, devices):
    if devices.startswith("cpu") and request.param > 32:
        pytest.skip("LAPACK promises the error bound alone")
    return request.param


def awkward_matrices(rng, n, dtype, positive):
    """An ordinary matrix, one whose pivots tie, one that needs scaling, and one that fails."""
    a = normal(rng, (4, n, n), dtype)
    a[1] = np.sign(a[1].real) + n * np.eye(n)[::-1] * (np.arange(n) > n // 2)
    if positive:
        a = a @ adjoint(a) + n * np.eye(n, dtype=dtype)
    a[2] *= np.finfo(dtype).smallest_normal ** 0.75
    a[3, -1, 0] = np.nan
    return a


def solve_in_stages(stub, a, b, **options):
    return run_step(stub, [*run_step(stub, [a], 3, factor=options), b], 2, solve_factored={})


@pytest.mark.parametrize("options", [{}, {"assume_a": POSITIVE}], ids=["gen", "pos"])
def test_stored_factors_in_any_batch(stub, rng, dtype, n, options):
    a = awkward_matrices(rng, n, dtype, bool(options))
    b = normal(rng, (4, n, 3), dtype)
    b[2] *= np.finfo(dtype).smallest_normal ** 0.5
    x, status = solve(stub, a, b, **options)
    assert status[3] == Status.NON_FINITE
    assert_solves(a[::2], b[::2], x[::2])

    # The numbers of systems and of columns choose the teams that share the work.
    for copies, k in [(1, 1), (1, 2307 if n <= 71 else 41), (1025 if n <= 16 else 3, 2)]:
        some = np.ix_(np.arange(4 * copies) % 4, np.arange(n), np.arange(k) % 3)
        many = np.tile(a, (copies, 1, 1))
        for route in (solve, solve_in_stages):
            again, again_status = route(stub, many, b[some], **options)
            assert_same_bits(again, x[some])
            assert_same_bits(again_status, np.tile(status, copies))


def test_ragged_members(stub, rng, dtype, n):
    a = awkward_matrices(rng, n, dtype, False)
    b = normal(rng, (4, n, 3), dtype)
    x, status = run_step(stub, [a.ravel(), b.reshape(-1, 3), n * np.arange(5)], 2, solve_ragged={})
    alone, alone_status = solve(stub, a, b)
    assert_same_bits(x.reshape(b.shape), alone)
    assert_same_bits(status, alone_status)
