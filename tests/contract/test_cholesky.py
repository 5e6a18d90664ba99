"""What is particular to matrices declared positive definite."""

import json

import numpy as np
import pytest

from harness.matrix_market import read_matrix
from harness.stub import assert_same_bits
from harness.systems import INEXACT_DTYPES, POSITIVE, assert_solves, conditioned, normal, solve
from solvent import Status

ORDERS = [2, 7, 16, 32, 50, 162]


@pytest.fixture(params=INEXACT_DTYPES)
def dtype(request):
    return np.dtype(request.param)


def test_indefinite_matrix_alone_is_flagged(stub, dtype):
    a = np.array([[[4, 2], [2, 5]], [[1, 2], [2, 1]]], dtype)
    x, status = solve(stub, a, np.array([6, 7], dtype), assume_a=POSITIVE)
    assert status.tolist() == [Status.OK, Status.NOT_POSITIVE_DEFINITE]
    np.testing.assert_array_equal(x.real, [[1, 1], [np.nan, np.nan]])


@pytest.mark.parametrize("n", ORDERS)
def test_every_way_of_not_being_positive_definite(stub, rng, dtype, n):
    a = conditioned(rng, (6,), n, dtype, 10, positive=True)
    a[1] *= -1
    a[2, -1, -1] = 1e-3  # Only the last pivot is negative.
    a[3] = 1  # Semidefinite.
    a[4, -1, 0] = np.finfo(dtype).max  # Finite, though its square is not.
    if n < 20:
        a[2, -1, 0] = 1
    b = normal(rng, (n,), dtype)
    x, status = solve(stub, a, b, assume_a=POSITIVE)
    assert status.tolist() == [0, *[Status.NOT_POSITIVE_DEFINITE] * 4, 0]
    assert np.isnan(x[1:5]).all()
    assert_solves(a[::5], b, x[::5])
    assert solve(stub, a[2], b, assume_a=POSITIVE)[1] == Status.NOT_POSITIVE_DEFINITE


@pytest.mark.parametrize("n", ORDERS)
@pytest.mark.parametrize("diagnose", [False, True])
def test_only_the_lower_triangle_is_read(stub, rng, dtype, n, diagnose):
    a = conditioned(rng, (3,), n, dtype, 100, positive=True)
    b = normal(rng, (3, n, 2), dtype)
    spoilt = np.where(np.tri(n, dtype=bool), a, np.nan)
    if dtype.kind == "c":
        spoilt.imag[:, range(n), range(n)] = np.nan
    results = (solve(stub, each, b, assume_a=POSITIVE, diagnose=diagnose) for each in (spoilt, a))
    for ours, expected in zip(*results, strict=True):
        assert np.isfinite(ours).all()
        assert_same_bits(ours, expected)


@pytest.mark.parametrize("n", ORDERS)
def test_rows_and_columns_of_very_different_scales(stub, rng, dtype, n):
    info = np.finfo(dtype)
    reach = info.maxexp // 2 - 14
    d = np.exp2(rng.permuted(np.linspace(-reach, reach, n).round()), dtype=info.dtype)
    a = conditioned(rng, (), n, dtype, 10, positive=True)
    y = normal(rng, (n,), dtype)
    x, status, _, rcond = solve(
        stub, d[:, np.newaxis] * a * d, d * (a @ y), assume_a=POSITIVE, diagnose=True
    )
    assert status == Status.OK
    assert rcond > 0.1 / n
    plain = solve(stub, d[:, np.newaxis] * a * d, d * (a @ y), assume_a=POSITIVE)[0]
    np.testing.assert_allclose([x * d, plain * d], [y, y], atol=100 * n * info.eps)


@pytest.mark.parametrize("name", ["494_bus", "LFAT5", "Trefethen_20", "bcsstk01", "bcsstk02"])
def test_real_matrix(stub, data_dir, name):
    entry = json.loads((data_dir / "index.json").read_text())["matrices"][name]
    a = read_matrix(data_dir / entry["file"]).astype(float)
    b = a.sum(axis=1)
    x, status = solve(stub, np.tril(a), b, assume_a=POSITIVE)
    assert status == Status.OK
    assert_solves(a, b, x)
