"""Factor once, solve many."""

import grpc
import numpy as np
import pytest

from harness.arrays import random_bits
from harness.stub import assert_same_bits, reason_of, run_request, run_step
from harness.systems import INEXACT_DTYPES, POSITIVE, assert_solves, conditioned, normal, solve
from solvent import Status
from solvent.v1 import operations_pb2

PARTS = ["factors", "pivots", "status"]


@pytest.fixture(params=INEXACT_DTYPES)
def dtype(request):
    return np.dtype(request.param)


def solve_factored(stub, parts, b):
    return run_step(stub, [*parts, b], 2, solve_factored={})


@pytest.fixture
def factor(stub, arrays):
    """Leaves a factorisation resident, and returns its three arrays."""

    def keep(a, **options):
        step = operations_pb2.Step(inputs=["a"], outputs=PARTS, factor=options)
        kept = arrays.kept_by(stub.Run(run_request({"a": a}, [step], keep=PARTS)))
        return [kept[name] for name in PARTS]

    return keep


@pytest.mark.parametrize("options", [{}, {"assume_a": POSITIVE}], ids=["gen", "pos"])
@pytest.mark.parametrize("n", [1, 5, 19, 32, 45, 128, 162])
def test_resident_factors_serve_any_right_hand_sides(stub, factor, rng, dtype, n, options):
    a = conditioned(rng, (3,), n, dtype, 100, positive=bool(options))
    parts = factor(a, **options)
    for shape in [(n,), (n, 3), (3, n, 1), (5, 1, n, 2), (3, n, 41), (n, 0)]:
        b = normal(rng, shape, dtype)
        x, status = solve_factored(stub, parts, b)
        assert not status.any()
        assert_solves(a, b, x)
        if n <= 32:
            assert_same_bits(x, solve(stub, a, b, **options)[0])


@pytest.mark.parametrize(("n", "count"), [(3, 20_001), (20, 4101), (70, 301), (200, 131)])
def test_one_matrix_against_many_right_hand_sides(stub, rng, dtype, n, count):
    a = conditioned(rng, (), n, dtype, 100)
    b = normal(rng, (count, n, 1), dtype)
    b[1, 0] = np.nan
    x, status = solve(stub, a, b)
    assert np.flatnonzero(status).tolist() == [1]
    assert np.isnan(x[1]).all()
    assert_solves(a, b[2:], x[2:])


def test_more_systems_than_a_grid_axis_holds_share_two_large_matrices(stub, rng):
    a = conditioned(rng, (2,), 161, "float32", 10)
    b = normal(rng, (33_000, 1, 161, 1), "float32")
    x, status = solve(stub, a, b)
    assert not status.any()
    assert_solves(a, b[::-997], x[::-997])


@pytest.mark.parametrize("n", [3, 20, 50, 162])
def test_a_matrix_passes_its_status_to_its_systems(stub, arrays, factor, rng, dtype, n):
    a = np.stack([np.eye(n, dtype=dtype)] * 4)
    a[1, -1, -1] = 0
    a[2, 0, 1] = np.nan
    a[3, :2, :2] = [[1, 1], [1, 1 + np.finfo(dtype).eps]]
    parts = factor(a)
    expected = [Status.OK, Status.SINGULAR, Status.NON_FINITE, Status.NEAR_SINGULAR]
    assert arrays.download(parts[2]).tolist() == expected

    b = normal(rng, (2, 1, n, 1), dtype)
    b[1, 0, 0] = np.inf
    x, status = solve_factored(stub, parts, b)
    assert status.tolist() == [expected, [Status.NON_FINITE] * 4]
    assert (np.isnan(x).all(axis=(2, 3)) == (status > Status.NEAR_SINGULAR)).all()


@pytest.mark.parametrize(("count", "n"), [(2001, 3), (41, 20), (5, 70), (3, 162)])
def test_made_up_factors_do_no_harm(stub, rng, dtype, count, n):
    parts = [
        normal(rng, (count, n, n), dtype),
        random_bits(rng, (count, n, 4), "int32"),
        np.zeros(count, "uint8"),
    ]
    x, status = solve_factored(stub, parts, normal(rng, (count, n, 1), dtype))
    assert (np.isfinite(x).all(axis=(1, 2)) == (status == Status.OK)).all()


@pytest.mark.parametrize(
    ("index", "wrong", "reason", "message"),
    [
        (0, np.zeros((3, 2)), "BAD_SHAPE", "factors has shape [3, 2]"),
        (
            1,
            np.zeros((2, 4), "int32"),
            "BAD_SHAPE",
            "pivots is int32 [2, 4]; expected int32 [3, 4]",
        ),
        (1, np.zeros((3, 4)), "BAD_DTYPE", "pivots is float64 [3, 4]"),
        (2, np.zeros(1, "uint8"), "BAD_SHAPE", "status is uint8 [1]; expected uint8 []"),
        (3, np.zeros(4), "BAD_SHAPE", "since factors has shape [3, 3]"),
        (3, np.zeros(3, complex), "BAD_DTYPE", "b has dtype complex128; expected float64"),
    ],
)
def test_arrays_that_do_not_belong_together_are_refused(stub, index, wrong, reason, message):
    inputs = [*run_step(stub, [np.eye(3)], 3, factor={}), np.ones(3)]
    inputs[index] = wrong
    with pytest.raises(grpc.RpcError) as caught:
        solve_factored(stub, inputs[:3], inputs[3])
    assert reason_of(caught.value) == reason
    assert message in caught.value.details()
