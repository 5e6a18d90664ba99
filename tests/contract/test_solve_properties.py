"""LU and Cholesky in every dtype, over sizes, batch counts and conditions, against LAPACK."""

import numpy as np
import pytest

from harness.stub import assert_same_bits
from harness.systems import (
    INEXACT_DTYPES,
    POSITIVE,
    assert_solves,
    conditioned,
    normal,
    odd_count_copied_to_device,
    solve,
)
from solvent import Status

# On both sides of each change of routine.
ORDERS = [
    1,
    2,
    3,
    4,
    5,
    7,
    8,
    9,
    15,
    16,
    17,
    24,
    25,
    31,
    32,
    33,
    40,
    64,
    65,
    77,
    112,
    127,
    128,
    129,
    170,
]


@pytest.fixture(params=INEXACT_DTYPES)
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture(params=["gen", "pos"])
def options(request):
    return {"assume_a": POSITIVE} if request.param == "pos" else {}


def test_solutions_agree_with_lapack(stub, rng, dtype, options):
    eps = np.finfo(dtype).eps
    for n in ORDERS:
        k = int(rng.choice([1, 1, 2, 9, 33]))
        count = int(rng.choice([1, odd_count_copied_to_device(n, k, dtype)]))
        condition = eps ** -rng.uniform(0, 0.6) if n > 1 else 1
        a = conditioned(rng, (count,), n, dtype, condition, positive=bool(options))
        b = normal(rng, (count, n, k), dtype)
        x, status = solve(stub, a, b, **options)

        assert status.max() <= (Status.OK if condition * n * eps < 0.1 else Status.NEAR_SINGULAR)
        assert_solves(a, b, x)
        expected = np.linalg.solve(a.astype(complex), b)
        error = np.linalg.norm(x - expected, axis=1) / np.linalg.norm(expected, axis=1)
        assert error.max() <= 4 * n * eps * condition, (n, k, count, condition)


@pytest.mark.parametrize("n", [2, 20, 50, 162])
def test_each_system_has_its_own_status(stub, rng, dtype, options, n):
    a = conditioned(rng, (7,), n, dtype, 10, positive=bool(options))
    b = normal(rng, (7, n, 2), dtype)
    a[1, -1, :] = a[1, :, -1] = 0
    a[3, -1, 0] = complex(1, np.nan) if dtype.kind == "c" else np.nan
    a[4, 0, 0] = np.inf
    b[5, -1, -1] = -np.inf
    x, status = solve(stub, a, b, **options)

    zero_row = Status.NOT_POSITIVE_DEFINITE if options else Status.SINGULAR
    assert status.tolist() == [0, zero_row, 0, *[Status.NON_FINITE] * 3, 0]
    assert np.isnan(x[status > 0].view(x.real.dtype)).all()
    assert_solves(a[status == 0], b[status == 0], x[status == 0])


@pytest.mark.parametrize("n", [2, 20, 50, 162])
def test_scale_does_not_matter(stub, rng, dtype, options, n):
    info = np.finfo(dtype)
    # Entries of few bits stay exact among the subnormals.
    a = np.round(conditioned(rng, (), n, dtype, 3, positive=bool(options)) * 1024)
    x = np.round(normal(rng, (n, 1), dtype) * 2)
    scales = np.exp2([info.minexp - info.nmant, info.minexp, 0, info.maxexp - 17], dtype=info.dtype)
    scales = scales[:, np.newaxis, np.newaxis]
    solved, status = solve(stub, a * scales, a @ x * scales, **options)
    assert not status.any()
    np.testing.assert_allclose(solved, [x] * 4, atol=100 * n * info.eps)


@pytest.mark.parametrize(("count", "n"), [(3, 20), (3, 50), (1, 200), (5, 200)])
def test_a_pivot_whose_square_underflows(stub, rng, dtype, count, n):
    a = conditioned(rng, (count,), n, dtype, 10)
    a[..., 1] *= np.finfo(dtype).smallest_normal ** 0.66
    b = normal(rng, (count, n, 1), dtype)
    x, status = solve(stub, a, b)
    assert status.max() <= Status.NEAR_SINGULAR
    assert_solves(a, b, x)


def test_one_large_system(stub, rng, dtype, options):
    n = 1100
    a = normal(rng, (n, n), dtype)
    a = a + a.conj().T + 5 * n**0.5 * np.eye(n, dtype=dtype)
    b = normal(rng, (n,), dtype)
    x, status = solve(stub, a, b, **options)
    assert status == Status.OK
    assert_solves(a, b, x)


@pytest.mark.parametrize("n", [33, 70])
def test_bits_of_a_middling_system_do_not_depend_on_its_batch(stub, rng, dtype, options, n):
    a, b = conditioned(rng, (3,), n, dtype, 1e3, bool(options)), normal(rng, (3, n, 1), dtype)
    assert_same_bits(solve(stub, a[1], b[1], **options)[0], solve(stub, a, b, **options)[0][1])


@pytest.mark.parametrize("n", [1, 3, 8, 13, 16, 32])
def test_bits_do_not_depend_on_whether_a_matrix_is_shared(stub, rng, dtype, options, n):
    # Small integers make pivots tie, and zeros of either sign.
    ties = np.round(normal(rng, (n, n), dtype)) if not options else np.diag(np.ones(n, dtype))
    for a in (conditioned(rng, (), n, dtype, 1e3, bool(options)), ties):
        for count in (3, 4099):
            b = np.round(normal(rng, (count, n, 1), dtype) * 2) / 3
            shared = solve(stub, a, b, **options)
            repeated = solve(stub, np.broadcast_to(a, (3, n, n)), b[-3:], **options)
            for ours, theirs in zip(shared, repeated, strict=True):
                assert_same_bits(ours[-3:], theirs)


def test_complex_system_worked_out_on_paper(stub):
    x, status = solve(stub, [[0, 1j], [1 + 1j, 2]], [-2 + 0j, 2 + 4j])
    assert status == Status.OK
    np.testing.assert_allclose(x, [1 - 1j, 2j], atol=1e-15)
