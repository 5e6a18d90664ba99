"""The backward error and the condition estimate, and the statuses that they decide."""

import itertools

import numpy as np
import pytest

from harness.stub import assert_same_bits, from_wire, solve_request
from harness.systems import INEXACT_DTYPES, POSITIVE, conditioned, normal, solve
from solvent import Status


@pytest.fixture(params=INEXACT_DTYPES)
def dtype(request):
    return np.dtype(request.param)


def diagnose(stub, a, b, **options):
    return solve(stub, a, b, diagnose=True, **options)


def backward_error(a, b, x):
    a, b, x = (array.astype(np.clongdouble) for array in (a, b, x))
    a_norm = np.abs(a).sum(axis=-1).max(axis=-1, keepdims=True)
    scale = a_norm * np.abs(x).max(axis=-2) + np.abs(b).max(axis=-2)
    return (np.abs(b - a @ x).max(axis=-2) / scale).max(axis=-1).astype(float)


def true_rcond(a, positive):
    a = a.astype(complex)
    if positive:
        d = np.sqrt(np.abs(np.diagonal(a, axis1=-2, axis2=-1)))
        a = a / d[..., np.newaxis] / d[..., np.newaxis, :]
    else:
        a = a / np.abs(a).max(axis=-1, keepdims=True)
        a = a / np.abs(a).max(axis=-2, keepdims=True)
    return 1 / np.linalg.cond(a, 1).real


@pytest.mark.parametrize("positive", [False, True], ids=["gen", "pos"])
@pytest.mark.parametrize(("count", "n"), [(9, 1), (301, 2), (301, 7), (17, 32), (5, 61), (3, 162)])
def test_figures_match_their_definitions(stub, rng, dtype, count, n, positive):
    eps = np.finfo(dtype).eps
    a = conditioned(rng, (count,), n, dtype, eps ** -rng.uniform(0.1, 0.5), positive)
    b = normal(rng, (2, count, n, 3), dtype)
    x, status, error, rcond = diagnose(stub, a, b, **({"assume_a": POSITIVE} if positive else {}))

    assert not status.any()
    assert (error.dtype, error.shape) == (rcond.dtype, rcond.shape) == (float, (2, count))
    np.testing.assert_allclose(error, backward_error(a, b, x), rtol=0.01, atol=eps / 500)
    # The estimate of the inverse's norm is a lower bound, and seldom a poor one.
    ratio = rcond / true_rcond(a, positive)
    assert ratio.min() > 0.99
    assert np.median(ratio) < 2
    assert ratio.max() < 10


@pytest.mark.parametrize("n", [5, 32, 50])
def test_ordinary_system_gets_the_same_x(stub, rng, dtype, n):
    a, b = conditioned(rng, (), n, dtype, 3), normal(rng, (n,), dtype)
    assert_same_bits(diagnose(stub, a, b)[0], solve(stub, a, b)[0])


def test_singularity_that_a_pivot_test_misses(stub, dtype):
    a = np.array([[5, 6, -4], [-4, -5, 0], [1, 1, -4]], dtype)
    assert diagnose(stub, a, np.ones(3, dtype))[1] in (Status.SINGULAR, Status.NEAR_SINGULAR)


@pytest.mark.parametrize(
    ("count", "n"), [(3001, 2), (3001, 3), (3001, 4), (501, 9), (21, 40), (3, 162)]
)
@pytest.mark.parametrize("spread", [0, 3, 20])
def test_no_singular_matrix_is_ok(stub, rng, dtype, count, n, spread):
    left, right = (np.round(3 * normal(rng, (count, n, n - 1), dtype)) for _ in range(2))
    a = left @ right.swapaxes(1, 2)  # Exact.
    for shape in [(count, n, 1), (count, 1, n)]:
        a *= np.exp2(rng.integers(-spread, spread + 1, shape))
    status = diagnose(stub, a, np.ones(n, dtype))[1]
    assert set(status) <= {Status.SINGULAR, Status.NEAR_SINGULAR}


@pytest.mark.parametrize("n", [24, 32, 60, 100])
def test_wilkinsons_pivot_growth_is_flagged(stub, rng, dtype, n):
    a = (np.eye(n) - np.tri(n, k=-1)).astype(dtype)
    a[:, -1] = 1
    b = normal(rng, (n, 1), dtype)
    assert solve(stub, a, b)[1] == Status.OK
    x, status, error, _ = diagnose(stub, a, b)
    assert status == Status.NEAR_SINGULAR
    assert error == pytest.approx(backward_error(a, b, x), rel=0.01)
    assert error > 4 * n * np.finfo(dtype).eps


@pytest.mark.parametrize("n", [2, 6, 30, 50, 162])
@pytest.mark.parametrize(
    ("banded", "scaled"),
    [(False, "rows"), (False, "columns"), (False, "both"), (True, "rows"), (True, "columns")],
)
def test_bad_scaling_alone_is_not_flagged(stub, rng, dtype, n, banded, scaled):
    info = np.finfo(dtype)
    a = conditioned(rng, (), n, dtype, 5)
    if banded:
        a = (3 * np.eye(n) + np.eye(n, k=1) - np.eye(n, k=-1)).astype(dtype)
    rows, columns = np.exp2(rng.integers(-30, 31, (2, n)) * (info.maxexp // 128), dtype=info.dtype)
    rows, columns = (1 if scaled == "columns" else rows), (1 if scaled == "rows" else columns)
    y = normal(rng, (n,), dtype)
    x, status, _, rcond = diagnose(stub, (rows * a.T).T * columns, rows * (a @ y))
    assert status == Status.OK, rcond
    np.testing.assert_allclose(x * columns, y, atol=np.sqrt(info.eps) * 10)


def test_no_scaling_of_a_small_band_is_flagged(stub):
    scales = np.array(list(itertools.product([1e-20, 1, 1e20], repeat=6)))
    rows, columns = scales[:, :3, np.newaxis], scales[:, np.newaxis, 3:]
    band = np.array([[4, 1, 0], [1, 4, 1], [0, 1, 4]])
    x, status, _, rcond = diagnose(stub, rows * band * columns, rows * [[5], [6], [5]])
    assert not status.any()
    assert rcond.min() > 1e-3
    np.testing.assert_allclose(x * columns.mT, 1, rtol=1e-13)


def test_graded_columns_and_one_small_row_do_not_mislead_the_pivoting(stub):
    n = 30
    band = 4 * np.eye(n) + np.eye(n, k=1) + np.eye(n, k=-1)
    band[15] *= 1e-3
    columns = 0.1 ** np.arange(n)
    x, status, _, _ = diagnose(stub, band * columns, band.sum(axis=1))
    assert status == Status.OK
    np.testing.assert_allclose(x * columns, 1, rtol=1e-11)


@pytest.mark.parametrize("n", [4, 9, 40])
def test_no_scaled_sparse_singular_matrix_is_ok(stub, rng, dtype, n):
    count = 20_000 // n
    a = np.round(3 * normal(rng, (count, n, n), dtype)) * (rng.random((count, n, n)) < 3 / n)
    a += 7 * np.eye(n)
    a[:, -1] = 3 * a[:, 0] - 5 * a[:, 1] + a[:, 2]
    for shape in [(count, n, 1), (count, 1, n)]:
        a *= np.exp2(rng.integers(-15, 16, shape))
    assert set(diagnose(stub, a, np.ones(n, dtype))[1]) <= {Status.SINGULAR, Status.NEAR_SINGULAR}


def test_a_large_row_does_not_mislead_the_pivoting(stub, dtype):
    x, status, _, _ = diagnose(
        stub, np.array([[1, 1e20], [1, 1]], dtype), np.array([1e20, 2], dtype)
    )
    assert status == Status.OK
    np.testing.assert_allclose(x, [1, 1], rtol=1e-6)


@pytest.mark.parametrize("scale", [5e-324, 1e-300, 1, 1e300])
def test_figures_at_the_ends_of_the_range(stub, scale):
    a, b = np.array([[3.0, 1], [1, 7]]), np.array([[1.0], [1]])
    x, status, error, rcond = diagnose(stub, a * scale, b * scale)
    assert status == Status.OK
    assert error == pytest.approx(backward_error(a * scale, b * scale, x), rel=0.02, abs=0)
    assert rcond == pytest.approx(true_rcond(a, False))


def test_failed_and_empty_systems(stub):
    a = np.array([np.eye(2), [[1, 2], [2, 4]], [[1, np.nan], [0, 1]], np.eye(2)])
    b = np.ones((4, 2, 1))
    b[3] = np.inf
    _, status, error, rcond = diagnose(stub, a, b)
    assert status.tolist() == [Status.OK, Status.SINGULAR, Status.NON_FINITE, Status.NON_FINITE]
    np.testing.assert_array_equal(error, [0, np.nan, np.nan, np.nan])
    np.testing.assert_array_equal(rcond, [1, 0, np.nan, 1])

    assert diagnose(stub, np.ones((0, 0)), np.ones(0))[1:] == [Status.OK, 0, 1]
    assert diagnose(stub, np.ones((0, 2, 2)), np.ones(2))[3].shape == (0,)


def test_the_solve_method_returns_the_figures_only_if_asked(stub):
    request = solve_request(2 * np.eye(2), [2.0, 4.0])
    assert not stub.Solve(request).HasField("rcond")
    request.options.diagnose = True
    response = stub.Solve(request)
    assert (from_wire(response.backward_error), from_wire(response.rcond)) == (0, 1)
