"""Systems of different orders in one call."""

import grpc
import numpy as np
import pytest

from harness.stub import assert_same_bits, reason_of, run_step
from harness.systems import INEXACT_DTYPES, assert_solves, normal, solve
from solvent import Status


@pytest.fixture(params=INEXACT_DTYPES)
def dtype(request):
    return np.dtype(request.param)


def pack(matrices, sides):
    offsets = np.cumsum([0, *map(len, sides)])
    return np.concatenate([a.ravel() for a in matrices]), np.concatenate(sides), offsets


def solve_ragged(stub, matrices, sides):
    a, b, offsets = pack(matrices, sides)
    x, status = run_step(stub, [a, b, offsets], 2, solve_ragged={})
    return np.split(x, offsets[1:-1]), status


def random_members(rng, orders, dtype, columns=()):
    return (
        [normal(rng, (n, n), dtype) for n in orders],
        [normal(rng, (n, *columns), dtype) for n in orders],
    )


def test_members_worked_out_on_paper(stub):
    matrices = [np.array(a, float) for a in ([[2]], np.ones((0, 0)), [[0, 1], [1, 0]])]
    x, status = solve_ragged(stub, matrices, [np.array(b, float) for b in ([6], [], [3, 4])])
    assert [each.tolist() for each in x] == [[3], [], [4, 3]]
    assert status.tolist() == [Status.OK] * 3


@pytest.mark.parametrize("columns", [(), (3,), (19,)], ids=str)
def test_every_class_of_size_at_once(stub, rng, dtype, columns):
    orders = rng.permuted([*range(1, 35), *rng.integers(1, 33, 150), 64, 65, 119, 128, 160, 161])
    matrices, sides = random_members(rng, orders, dtype, columns)
    x, status = solve_ragged(stub, matrices, sides)
    assert status.max() <= Status.NEAR_SINGULAR
    for member in zip(matrices, sides, x, strict=True):
        assert_solves(*member)


@pytest.mark.parametrize(("dtype", "columns"), [("float64", ()), ("complex64", (17,))])
def test_a_large_member_among_small_ones(stub, rng, dtype, columns):
    matrices, sides = random_members(rng, [3, 333, 5, 0, 2], dtype, columns)
    x, status = solve_ragged(stub, matrices, sides)
    assert status.max() <= Status.NEAR_SINGULAR
    for i in (0, 1, 2, 4):
        assert_solves(matrices[i], sides[i], x[i])


def test_small_members_get_the_bits_that_they_would_alone(stub, rng, dtype):
    matrices, sides = random_members(rng, rng.permuted(range(1, 33)), dtype)
    matrices[3] *= np.finfo(dtype).smallest_normal
    for a, b, x in zip(matrices, sides, solve_ragged(stub, matrices, sides)[0], strict=True):
        assert_same_bits(x, solve(stub, a, b)[0])


@pytest.mark.parametrize("n", [2, 13, 50, 162])
def test_a_bad_member_fails_alone(stub, rng, dtype, n):
    matrices, sides = random_members(rng, [n - 1, n, n + 1, n, n, n - 1], dtype)
    matrices[1][:, 0] = 0
    matrices[3][:] = np.nan
    sides[4][-1] = np.inf
    x, status = solve_ragged(stub, matrices, sides)
    assert status.tolist() == [0, Status.SINGULAR, 0, Status.NON_FINITE, Status.NON_FINITE, 0]
    assert all(np.isnan(x[i]).all() for i in (1, 3, 4))
    for i in (0, 2, 5):
        assert_solves(matrices[i], sides[i], x[i])


def test_more_members_than_are_sorted_at_once(stub, arrays):
    count = 2**21 + 5
    orders = np.ones(count, np.int64)
    orders[-2] = 0
    b = np.arange(count - 1, dtype=np.float32)
    inputs = [np.full(count - 1, 2, np.float32), b, np.cumulative_sum(orders, include_initial=True)]
    x, status = run_step(stub, [arrays.upload(each) for each in inputs], 2, solve_ragged={})
    assert not status.any()
    np.testing.assert_array_equal(x, b / 2)


def test_no_members(stub):
    x, status = run_step(stub, [np.ones(0), np.ones((0, 2)), [0]], 2, solve_ragged={})
    assert (x.shape, status.shape) == ((0, 2), (0,))


@pytest.mark.parametrize("resident", [False, True])
@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        ([0, 2, 1, 3], "offsets[2] is 1; expected at least 2"),
        ([0, 1, 4], "offsets[2] is 4; expected 0 to 3"),
        ([0, -(2**63), 2**63 - 1, 3], f"offsets[1] is {-(2**63)}; expected 0 to 3"),
        ([1, 3], "offsets[0] is 1; expected 0"),
        ([0, 2], "offsets[1] is 2; expected 3"),
        ([0], "offsets[0] is 0; expected 3"),
        ([0, 3], "a has 5 elements; expected 9"),
        ([0, 1, 2, 3], "a has 5 elements; expected 3"),
    ],
)
def test_bad_offsets_are_refused(stub, arrays, resident, offsets, message):
    a, b = np.array([2.0, 1, 0, 0, 1]), np.array([2.0, 2, 3])
    with pytest.raises(grpc.RpcError) as caught:
        run_step(stub, [a, b, arrays.upload(offsets) if resident else offsets], 2, solve_ragged={})
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert reason_of(caught.value) == "BAD_OFFSETS"
    assert caught.value.details().startswith(f"step 0 (solve_ragged): {message}")
    assert run_step(stub, [a, b, [0, 1, 3]], 2, solve_ragged={})[0].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("a", "b", "offsets", "reason", "message"),
    [
        (np.eye(2), np.ones(2), [0, 2], "BAD_SHAPE", "a has shape [2, 2]"),
        (np.ones(4), np.ones((2, 1, 1)), [0, 2], "BAD_SHAPE", "b has shape [2, 1, 1]"),
        (np.ones(4), np.ones(2), np.ones(0, np.int64), "BAD_SHAPE", "offsets has shape [0]"),
        (np.ones(4), np.ones(2), [0.0, 2.0], "BAD_DTYPE", "offsets has dtype float64"),
        (np.ones(4), np.ones(2, "f4"), [0, 2], "BAD_DTYPE", "b has dtype float32"),
        (np.ones(1), np.ones((1, 4097)), [0, 1], "LIMIT_EXCEEDED", "b has 4097 columns"),
        (np.ones(4), np.ones(50_000), [0, 50_000], "LIMIT_EXCEEDED", "system 0 has order 50000"),
    ],
)
def test_bad_arrays_are_refused(stub, a, b, offsets, reason, message):
    with pytest.raises(grpc.RpcError) as caught:
        run_step(stub, [a, b, offsets], 2, solve_ragged={})
    assert reason_of(caught.value) == reason
    assert message in caught.value.details()
