"""Least squares: the rank rule, non-finite data, and data near the ends of the range."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.least_squares import (
    adjoint,
    assert_matches_lapack,
    both_ways,
    conditioned,
    every_dtype,
    every_route,
    lstsq,
    normal,
)
from harness.stub import assert_same_bits
from solvent import Status


def assert_deficient(stub, a):
    """Both as it is and transposed."""
    for matrices in (a, adjoint(a)):
        x, status = lstsq(stub, matrices, np.ones(matrices.shape[-2], a.dtype))
        assert_array_equal(status, Status.RANK_DEFICIENT, str(matrices.shape))
        assert np.isnan(x).all()


def shifted(array, exponents):
    """The array times powers of two that need not be representable."""
    result = np.empty_like(array)
    result.real = np.ldexp(array.real, exponents)
    if np.iscomplexobj(array):
        result.imag = np.ldexp(array.imag, exponents)
    return result


@every_dtype
@both_ways
def test_equal_columns(stub, dtype, refine):
    a, b = np.array([[1, 1], [2, 2], [3, 3]], dtype), np.array([2, 4, 6], dtype)
    x, status = lstsq(stub, a, b, refine)
    assert status == Status.RANK_DEFICIENT
    assert np.isnan(x.view(x.real.dtype)).all()


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@every_route
def test_bad_systems_leave_their_neighbours_alone(stub, rng, dtype, shape):
    m, n = shape
    a, b = normal(rng, (6, m, n), dtype), normal(rng, (6, m, 2), dtype)
    a[0, :, -1] = 0
    a[2, -1, -1] = np.nan
    a[3, :, 0] = a[3, :, -1] = 1
    b[3, 0, 0] = b[4, -1, 1] = -np.inf
    x, status = lstsq(stub, a, b)
    assert_array_equal(status, [Status.RANK_DEFICIENT, 0, *[Status.NON_FINITE] * 3, 0])
    assert np.isnan(x[status != 0]).all()
    assert_matches_lapack(a[status == 0], b[status == 0], x[status == 0])


def test_one_bad_right_hand_side_of_a_shared_matrix(stub, rng):
    a, b = normal(rng, (700, 7), "float64"), normal(rng, (20, 700, 1), "float64")
    b[9, 3] = np.nan
    x, status = lstsq(stub, a, b)
    assert_array_equal(status, (np.arange(20) == 9) * Status.NON_FINITE)
    assert np.isnan(x[9]).all()
    assert_matches_lapack(a, b[status == 0], x[status == 0])


def test_statuses_without_any_x(stub):
    a = np.array([[[1], [2]], [[0], [0]], [[1], [np.inf]]])
    assert_array_equal(
        lstsq(stub, a, np.ones((2, 0)))[1], [0, Status.RANK_DEFICIENT, Status.NON_FINITE]
    )
    assert lstsq(stub, np.ones((2, 0)), np.array([1, np.nan]))[1] == Status.NON_FINITE


@every_dtype
@pytest.mark.parametrize(
    ("count", "m", "n"), [(2000, 2, 2), (2000, 3, 3), (500, 9, 4), (20, 30, 30), (3, 300, 20)]
)
def test_dependent_columns(stub, rng, dtype, count, m, n):
    # Dependent only up to the rounding of the product, and of very different sizes.
    a = normal(rng, (count, m, n - 1), dtype) @ conditioned(rng, (count, n - 1, n), dtype, 1)
    assert_deficient(stub, a)
    a = shifted(normal(rng, (count, m, n), dtype), rng.integers(-40, 40, (count, 1, n)))
    a[..., -1] = 3 * a[..., 0]
    x, status = lstsq(stub, a, np.ones(m, dtype))
    assert_array_equal(status, Status.RANK_DEFICIENT)
    assert np.isnan(x).all()


@pytest.mark.parametrize("rows", [12, 1000, 60_000, 300_000])
def test_dummy_variable_trap(stub, dtype, rows):
    # Sums of equal terms round the same way again and again, which is the worst case.
    groups = np.arange(rows) * 3 // rows
    a = np.column_stack([np.full(rows, 0.1), groups[:, np.newaxis] == range(3)]).astype(dtype)
    assert_deficient(stub, a)
    x, status = lstsq(stub, a[:, 1:], groups.astype(dtype) + 1, refine=True)
    assert status == Status.OK
    assert_array_equal(x, [1, 2, 3])


@pytest.mark.parametrize(("dtype", "n"), [("float32", 50), ("float64", 100)])
def test_kahans_matrix(stub, dtype, n):
    sine, cosine = np.sin(1.2), np.cos(1.2)
    a = sine ** np.arange(n)[:, np.newaxis] * (np.eye(n) - cosine * np.triu(np.ones((n, n)), 1))
    assert np.diag(a).min() > 1e4 * np.finfo(dtype).eps  # It is its own R, and looks harmless.
    assert_deficient(stub, np.vstack([a, np.zeros(n)]).astype(dtype))


@every_dtype
@pytest.mark.parametrize("shape", [(8, 3), (40, 12), (200, 30)], ids=str)
def test_the_stated_tolerance_decides(stub, rng, dtype, shape):
    tolerance = 4 * np.finfo(dtype).eps + shape[0] * np.finfo(np.float64).eps
    a = np.stack(
        [conditioned(rng, shape, dtype, c / tolerance) for c in np.geomspace(1e-2, 1e2, 25)]
    )
    unit = a.astype(np.complex128)
    unit /= np.linalg.norm(unit, axis=-2, keepdims=True)
    least = np.linalg.svd(unit, compute_uv=False)[:, -1] / tolerance
    _, status = lstsq(stub, a, np.ones(shape[0], dtype))
    assert set(status[least > 1.5]) == {Status.OK}
    assert set(status[least < 0.5]) == {Status.RANK_DEFICIENT}


def test_a_million_rows_of_float32(stub, rng):
    a = normal(rng, (1_000_000, 3), "float32")
    a[:, 0] = 1
    a[:, 1] += 1000
    b = a @ np.float32([1, 2, 3]) + normal(rng, len(a), "float32")
    x, status = lstsq(stub, a, b)
    assert status == Status.OK
    assert_matches_lapack(a, b, x)


@every_dtype
@both_ways
@pytest.mark.parametrize("shape", [(7, 3), (45, 6), (700, 7)], ids=str)
def test_powers_of_two_change_nothing(stub, rng, dtype, shape, refine):
    info = np.finfo(dtype)
    m, n = shape
    # Small whole numbers stay exact among the subnormals.
    a, b = (np.round(8 * normal(rng, size, dtype)) for size in ((m, n), (m, 1)))
    top, bottom = info.maxexp - 7, info.minexp - info.nmant
    tall, wide = lstsq(stub, a, b, refine)[0], lstsq(stub, adjoint(a), b[:n], refine)[0]
    assert_matches_lapack(a, b, tall)

    for exponent in (top, bottom):
        x, _ = lstsq(stub, shifted(a, exponent), shifted(b, exponent), refine)
        assert_same_bits(x, tall)
    exponents = np.linspace(-top // 2, top // 2, n, dtype=int)
    x, _ = lstsq(stub, shifted(a, exponents), b, refine)
    assert_same_bits(x, shifted(tall, -exponents[:, np.newaxis]))
    exponents = np.linspace(bottom, top, n, dtype=int)[:, np.newaxis]
    x, _ = lstsq(stub, shifted(adjoint(a), exponents), shifted(b[:n], exponents), refine)
    assert_same_bits(x, wide)


def test_small_entries_of_b_survive_beside_large_ones(stub):
    a = np.array([[1e250, 0], [0, 1e-250], [0, 0]])
    assert_allclose(lstsq(stub, a, np.array([1e250, 2e-250, 0]))[0], [1, 2], rtol=1e-15)


@every_dtype
@both_ways
def test_solution_overflows(stub, dtype, refine):
    large = np.finfo(dtype).max ** 0.75
    for a in (np.eye(3, 2), np.eye(2, 3)):
        b = np.tile([1, large], (len(a), 1))
        x, status = lstsq(stub, (a / large).astype(dtype), b.astype(dtype), refine)
        assert status == Status.NON_FINITE
        assert np.isnan(x).all()
