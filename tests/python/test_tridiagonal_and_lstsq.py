"""`solve_tridiagonal` and `lstsq` agree with NumPy's dense routines, and name bad systems."""

import numpy as np
import pytest
from samples import SOLVER_DTYPES, assert_close, awkward, dominant, normal

import solvent
from solvent import Status

every_dtype = pytest.mark.parametrize("dtype", SOLVER_DTYPES)


def solve_densely(lower, diag, upper, b):
    n = diag.shape[-1]
    batch = np.broadcast_shapes(*(x.shape[:-1] for x in (lower, diag, upper, b)))
    a, i = np.zeros((*batch, n, n), diag.dtype), np.arange(n)
    a[..., i[1:], i[:-1]], a[..., i, i], a[..., i[:-1], i[1:]] = lower, diag, upper
    return np.linalg.solve(a, b[..., np.newaxis])[..., 0]


@every_dtype
@pytest.mark.parametrize("n", [1, 2, 37])
@pytest.mark.parametrize(
    "batches", [[()] * 4, [(), (), (), (5,)], [(3, 1), (4,), (), (2, 1, 1)], [(0,), (), (1,), ()]]
)
def test_tridiagonal_leading_axes_broadcast(client, rng, dtype, n, batches):
    lengths = (n - 1, n, n - 1, n)
    arrays = [normal(rng, (*batch, m), dtype) for batch, m in zip(batches, lengths, strict=True)]
    arrays[1] += 12
    assert_close(client.solve_tridiagonal(*map(awkward, arrays)), solve_densely(*arrays))


def test_tridiagonal_lists_and_mixed_dtypes(client):
    assert_close(client.solve_tridiagonal([1, 1], [0, 0, 1], [1, 1], [2, 4, 5]), np.arange(1.0, 4))
    assert_close(client.solve_tridiagonal([], [2], [], np.array([2j], "c8")), np.array([1j]))


def test_tridiagonal_bad_system_is_named(client):
    arguments = [1], [[2, 2], [1, 1]], [1], [3, 3]
    assert client.solve_tridiagonal_ex(*arguments).status.tolist() == [Status.OK, Status.SINGULAR]
    with pytest.raises(solvent.LinAlgError, match=r"\[1\] is SINGULAR; solve_tridiagonal_ex"):
        client.solve_tridiagonal(*arguments)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([3, 3, 2, 3], r"lower has shape \[3\]; expected \[..., 2\]"),
        ([2, 3, (), 3], r"upper has shape \[\]; expected \[..., 2\]"),
        ([2, 3, 2, (3, 1)], r"b has shape \[3, 1\]; expected \[..., 3\]"),
        ([0, 0, 0, 0], "n >= 1"),
        ([(4, 2), (5, 3), 2, 3], "expected leading axes that broadcast"),
    ],
)
def test_tridiagonal_refusal_says_what_is_wrong(client, shapes, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        client.solve_tridiagonal(*map(np.ones, shapes))


@every_dtype
@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((9, 4), (9,)),
        ((4, 9), (4,)),
        ((3, 9, 4), (9, 2)),
        ((3, 1, 4, 4), (2, 4, 1)),
        ((0, 9, 4), (9,)),
        ((9, 4), (9, 0)),
        ((9, 0), (9,)),
        ((0, 4), (0,)),
    ],
    ids=str,
)
def test_lstsq_is_the_pseudoinverse(client, rng, dtype, refine, a_shape, b_shape):
    a, b = dominant(rng, a_shape, dtype), normal(rng, b_shape, dtype)
    assert_close(client.lstsq(awkward(a), awkward(b), refine=refine), np.linalg.pinv(a) @ b)


def test_refine_recovers_the_digits_of_a_polynomial(client):
    a = np.vander(np.arange(21), 9)
    errors = [abs(client.lstsq(a, a.sum(axis=1), refine=r) - 1).max() for r in (False, True)]
    assert errors[1] < 1e-14 < 1e-10 < errors[0]


def test_rank_deficient_system_is_named(client):
    a, b = [[[1, 0], [0, 1], [0, 0]], [[1, 1], [2, 2], [3, 3]]], [2, 4, 6]
    assert client.lstsq_ex(a, b).status.tolist() == [Status.OK, Status.RANK_DEFICIENT]
    with pytest.raises(solvent.LinAlgError, match=r"\[1\] is RANK_DEFICIENT; lstsq_ex"):
        client.lstsq(a, b)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (3, 3, r"expected matrices, \[..., m, n\]"),
        ((3, 2), 2, r"b has shape \[2\]; expected \[3\]"),
        ((4, 3, 2), (5, 3, 1), "expected leading axes that broadcast"),
    ],
)
def test_lstsq_refusal_says_what_is_wrong(client, a, b, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        client.lstsq(np.ones(a), np.ones(b))
