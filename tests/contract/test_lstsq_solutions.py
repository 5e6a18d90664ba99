"""Least squares: known answers, every size against LAPACK, and the shapes of a call."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.least_squares import (
    ROUTES,
    assert_matches_lapack,
    both_ways,
    conditioned,
    every_dtype,
    every_route,
    lstsq,
    normal,
)
from harness.refusals import refused
from harness.stub import assert_same_bits, from_wire, reduce_step, run_request
from solvent import Status
from solvent.v1 import operations_pb2


def check(stub, a, b, refine=False):
    x, status = lstsq(stub, a, b, refine)
    assert_array_equal(status, np.zeros(np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), "u1"))
    assert_matches_lapack(a, b, x)
    return x


@both_ways
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([[1, 0], [1, 1], [1, 2]], [6, 0, 0], [5, -3]),
        ([[0, 1], [1, 0]], [3, 4], [4, 3]),
        # The least norm is that of x itself: scaled columns would give another answer.
        ([[3, 400]], [160_009], [3, 400]),
        ([[1, 1, 0], [0, 1024, 1024]], [3, 3072], [1, 2, 1]),
        ([[1j], [1]], [1, 1], [0.5 - 0.5j]),
        ([[1j, 1]], [2], [-1j, 1]),
    ],
)
def test_known_answer(stub, a, b, expected, refine):
    a = np.array(a) * 1.0
    x, status = lstsq(stub, a, np.array(b, a.dtype), refine)
    assert status == Status.OK
    assert np.linalg.norm(x - expected) <= 2e-15 * np.linalg.norm(expected)


@every_dtype
@every_route
@both_ways
def test_every_route_tall_and_wide(stub, rng, dtype, shape, refine):
    # Where it is cheap, enough systems to be copied to the device.
    count = 1 + 17_000 // (shape[0] * shape[1])
    for m, n in (shape, shape[::-1]):
        check(stub, normal(rng, (count, m, n), dtype), normal(rng, (count, m, 2), dtype), refine)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(
    "shape",
    # On either side of each change of route.
    [
        *[(24, 2), (25, 2), (8, 7), (8, 8), (16, 8), (17, 8), (64, 32), (65, 32), (512, 2)],
        *[(513, 2), (64, 64), (65, 64), (128, 128), (129, 128), (310, 97), (16_384, 1)],
        *[(16_385, 1), (330, 325)],
    ],
    ids=str,
)
def test_edges_of_the_routes(stub, rng, dtype, shape):
    a = normal(rng, (2, *shape), dtype)
    check(stub, a, normal(rng, (shape[0],), dtype), refine=dtype == "complex128")


@every_dtype
def test_random_sizes_batches_and_condition_numbers(stub, rng, dtype):
    digits = np.finfo(dtype).precision
    for _ in range(30):
        m, n = np.exp(rng.uniform(0, np.log(90), 2)).astype(int)
        count, k = rng.integers(1, 5, 2)
        a = conditioned(rng, (count, m, n), dtype, 10 ** rng.uniform(0, digits - 3))
        noise = rng.choice([0, 1e-6, 1]) * normal(rng, (count, m, k), dtype)
        b = (a @ normal(rng, (count, n, k), dtype) + noise).astype(dtype)
        check(stub, a, b, refine=bool(rng.integers(2)))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("shape", [(7, 3), (6, 45), (700, 7), (7, 700)], ids=str)
def test_many_right_hand_sides(stub, rng, dtype, shape):
    a = normal(rng, (2, 1, *shape), dtype)
    check(stub, a, normal(rng, (shape[0], 131), dtype))
    check(stub, a, normal(rng, (11, shape[0], 1), dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("wide", [False, True])
def test_many_right_hand_sides_of_large_matrices(stub, rng, dtype, wide):
    m, n = ROUTES["cusolver"][:: -1 if wide else 1]
    a, b = normal(rng, (3, m, n), dtype), normal(rng, (3, m, 33), dtype)
    a[0, -1, -1] = b[1, -1, -1] = np.nan
    x, status = lstsq(stub, a, b)
    assert_array_equal(status, [Status.NON_FINITE, Status.NON_FINITE, Status.OK])
    assert np.isnan(x[:2]).all()
    assert_matches_lapack(a[2], b[2], x[2])


def test_a_matrix_larger_than_all_of_a_gpus_shared_memory(stub, rng):
    check(stub, normal(rng, (450_001, 5), "complex128"), normal(rng, (450_001,), "complex128"))


def test_a_very_tall_matrix_needs_little_scratch(stub, rng):
    # 4 KiB a row, as cuSOLVER's solve might ask, would be more than the device has.
    x = normal(rng, (65,), "float32")
    a = normal(rng, (450_001, 65), "float32")
    found, status = lstsq(stub, a, a @ x)
    assert status == Status.OK
    np.testing.assert_allclose(found, x, atol=1e-6)


def test_more_long_right_hand_sides_than_are_solved_at_once(stub, rng):
    check(stub, normal(rng, (5003, 1), "complex128"), normal(rng, (5003, 515), "complex128"), True)


@pytest.mark.parametrize(
    ("a_batch", "b_batch"), [((), (3,)), ((3,), ()), ((2, 1), (3,)), ((2, 1, 3), (1, 4, 1))]
)
def test_batches_broadcast(stub, rng, a_batch, b_batch):
    for m, n in ((5, 2), (2, 5)):
        a = normal(rng, (*a_batch, m, n), "float64")
        check(stub, a, normal(rng, (*b_batch, m, 2), "float64"))
        check(stub, a, normal(rng, (m,), "float64"))


def test_more_systems_than_a_grid_axis_holds(stub):
    k = np.arange(65_537.0).reshape(-1, 1, 1)
    x, status = lstsq(stub, (k + 1) * [[1], [1]], (k + 1) * (k + np.array([[0], [2]])), True)
    assert not status.any()
    assert_array_equal(x, k + 1)


@both_ways
@pytest.mark.parametrize(
    ("a_shape", "b_shape", "x_shape", "batch"),
    [
        ((0, 3), (0,), (3,), ()),
        ((3, 0), (3, 2), (0, 2), ()),
        ((0, 0), (0, 2**40), (0, 2**40), ()),
        ((2, 0, 70_000), (0, 2), (2, 70_000, 2), (2,)),
        ((2**40, 0), (2**40, 0), (0, 0), ()),
        ((0, 2**40), (0, 0), (2**40, 0), ()),
        ((2, 1, 1), (1, 0), (2, 1, 0), (2,)),
        ((0, 4, 2), (4,), (0, 2), (0,)),
        ((4, 2), (0, 4, 1), (0, 2, 1), (0,)),
        ((2**40, 1, 0, 0), (0, 0, 1), (2**40, 0, 0, 1), (2**40, 0)),
    ],
    ids=str,
)
def test_empty_axes(stub, a_shape, b_shape, x_shape, batch, refine):
    x, status = lstsq(stub, np.ones(a_shape), np.ones(b_shape), refine)
    assert_same_bits(x, np.zeros(x_shape))
    assert_same_bits(status, np.zeros(batch, "u1"))


@pytest.mark.parametrize("route", ["thread", "warp", "block", "squad"])
@both_ways
def test_same_bits_alone_and_in_any_batch(stub, devices, rng, route, refine):
    if route == "squad" and devices.startswith("cpu"):
        pytest.skip("LAPACK factors it")
    m, n = ROUTES[route]
    a, b = normal(rng, (37, m, n), "float64"), normal(rng, (37, m, 3), "float64")
    a[0] *= 1e-310
    a[2] = np.nan
    x, _ = lstsq(stub, a, b, refine)
    for part in (1, 36, slice(1, 4)):
        assert_same_bits(lstsq(stub, a[part], b[part], refine)[0], x[part])
    assert_same_bits(lstsq(stub, a[1], b[1, :, 2], refine)[0], x[1, :, 2])
    assert_same_bits(lstsq(stub, a[1], b[:5], refine)[0][1], x[1])


def test_resident_inputs_in_a_chain(stub, arrays, rng):
    a, b = normal(rng, (31, 50, 7), "float64"), normal(rng, (31, 50, 2), "float64")
    inputs = {"a": arrays.upload(a), "b": arrays.upload(b)}
    steps = [
        operations_pb2.Step(inputs=["a", "b"], outputs=["x", "status"], lstsq={}),
        reduce_step("max", "x", "top"),
    ]
    response = stub.Run(run_request(inputs, steps, ["top"]))
    assert from_wire(response.outputs["top"]) == check(stub, a, b).max()
    assert_same_bits(arrays.download(inputs["a"]), a)
    assert_same_bits(arrays.download(inputs["b"]), b)


@pytest.mark.parametrize(
    ("a", "b", "reason", "message"),
    [
        (np.ones((3, 2), "i8"), np.ones(3), "BAD_DTYPE", "a has dtype int64; expected float32,"),
        (np.ones((3, 2)), np.ones(3, "f4"), "BAD_DTYPE", "b has dtype float32; expected float64"),
        (np.ones(3), np.ones(3), "BAD_SHAPE", "a has shape [3]; expected matrices"),
        (np.ones((3, 2)), np.ones(()), "BAD_SHAPE", "b has shape []; expected [3] or [..., 3, k]"),
        (np.ones((3, 2)), np.ones(2), "BAD_SHAPE", "b has shape [2]; expected [3] or [..., 3, k]"),
        (np.ones((3, 2)), np.ones((2, 3)), "BAD_SHAPE", "b has shape [2, 3]; expected [3] or"),
        (np.ones((2, 3, 2)), np.ones((4, 3, 1)), "BAD_SHAPE", "axes that broadcast with [2]"),
        (np.ones((0, 2**16, 2**15)), np.ones(2**16), "LIMIT_EXCEEDED", "a has matrices of 65536"),
        (np.ones((2, 1)), np.ones((0, 2, 2**30)), "LIMIT_EXCEEDED", "b has matrices of 2 x"),
        (np.ones((0, 2**16)), np.ones((0, 2**15)), "LIMIT_EXCEEDED", "x has matrices of 65536"),
        (np.ones((2**40, 0, 1)), np.ones((0, 2**20)), "SIZE_OVERFLOW", "x: "),
    ],
)
def test_refusal(stub, a, b, reason, message):
    with refused(reason, "step 0 (lstsq)", message):
        lstsq(stub, a, b)
