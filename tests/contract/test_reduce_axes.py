"""Reductions over several axes at once, or none."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.reductions import DTYPES, assert_every_reduction, reduce, reduce_every_way, sample
from harness.refusals import refused
from harness.stub import (
    assert_same_bits,
    from_wire,
    reduce_step,
    run_request,
)
from solvent.v1.operations_pb2 import Step


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_set_of_axes(stub, rng, dtype):
    x = sample(rng, (3, 4, 2, 5), dtype)
    for count in range(x.ndim + 1):
        for axes in itertools.combinations(range(x.ndim), count):
            assert_every_reduction(stub, x, axes, keepdims=sum(axes) % 2 == 1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_random_shapes_with_axes_in_any_order(stub, rng, dtype):
    for _ in range(8):
        shape = rng.choice([1, 2, 3, 7, 33, 130], rng.integers(3, 8))
        while shape.prod() > 40_000:
            shape[shape.argmax()] //= 2
        axes = rng.permutation(len(shape))[: rng.integers(2, len(shape))]
        axes -= len(shape) * rng.integers(0, 2, len(axes))
        assert_every_reduction(stub, sample(rng, shape, dtype), tuple(axes.tolist()))


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((9, 3, 2051), (0, 2)),
        ((9001, 3, 2), (0, 2)),
        ((67, 2, 65, 5), (0, 2)),
        ((2,) * 14, tuple(range(0, 14, 2))),
        ((2,) * 14, tuple(range(1, 14, 2))),
        ((3, 1) * 4 + (1,) * 24, tuple(range(0, 32, 4))),
    ],
    ids=["long runs", "short runs", "kept last", "even axes", "odd axes", "32 axes"],
)
def test_axes_apart(stub, rng, dtype, shape, axes):
    assert_every_reduction(stub, sample(rng, shape, dtype), axes)


def test_axes_apart_share_one_accumulation(stub):
    # Either axis alone has sums that float32 must round, or that int64 cannot hold.
    x = np.stack([[[2**24, 1], [1, -(2**24)]]] * 3, axis=1).astype("float32")
    assert_array_equal(
        reduce(stub, "sum", x * np.float32([1, 0.5, 4])[:, None], axes=[0, 2]), [2, 1, 8]
    )
    big = 2**63 - 1
    x = np.stack([[[big, big, 5], [big, -big, 0], [-big, -big, 2]]] * 2, axis=1)
    assert_array_equal(reduce(stub, "sum", x, axes=[0, 2]), [7, 7])


def test_an_index_counts_in_row_major_order_whatever_the_order_of_axes(stub):
    x = np.zeros((3, 2, 4))
    x[1, 0, 3] = x[2, 0, 0] = x[2, 1, 1] = -1
    assert_array_equal(reduce(stub, "argmin", x, axes=[2, 0]), [7, 9])


def test_no_axes_reduces_each_element_alone(stub):
    x = np.array([[-3.0, np.nan], [np.inf, 2]])
    assert_array_equal(reduce(stub, "sum", x, no_axes=True), x, strict=True)
    assert_array_equal(reduce(stub, "norm", x, no_axes=True), np.abs(x))
    assert_array_equal(reduce(stub, "var", x, no_axes=True), [[0, np.nan], [np.nan, 0]])
    assert reduce(stub, "min", np.empty((0, 3)), no_axes=True).shape == (0, 3)
    # It only says what an empty list means.
    assert_array_equal(reduce(stub, "max", x, axes=[1], no_axes=True), [np.nan, np.inf])


def test_an_empty_axis_among_several(stub):
    x = np.empty((2**20, 3, 0, 2**20), "int32")
    assert_array_equal(reduce(stub, "sum", x, axes=[0, 2, 3]), np.zeros(3, "int64"), strict=True)
    assert np.isnan(reduce(stub, "var", x, axes=[0, 2, 3], ddof=-1)).all()
    assert reduce(stub, "max", x, axes=[0, 3]).shape == (3, 0)
    with refused("BAD_SHAPE", "x has shape [1048576, 3, 0, 1048576]"):
        reduce(stub, "max", x, axes=[0, 2, 3])


def test_same_bits_alone_and_in_a_batch(stub, rng, dtype):
    shape = (5, 41, 3, 131)
    x = (rng.standard_normal(shape) * np.exp2(rng.integers(0, 60, shape))).astype(dtype)
    x[:, 20:40] = -x[:, 19::-1]  # What is left of the sum shows any reordering.
    x[:, 40] = 1
    whole = reduce_every_way(stub, x, (1, 3))
    for name, result in reduce_every_way(stub, x[3], (0, 2)).items():
        assert_same_bits(result, whole[name][3])


def test_bad_axes(stub):
    x = np.ones((2, 3, 4))
    with refused("BAD_OPTION", "axes names axis 2 twice"):
        reduce(stub, "sum", x, axes=[2, 0, -1])
    with refused("BAD_OPTION", "axis 3 is out of range for x of shape [2, 3, 4]", "-3 to 2"):
        reduce(stub, "sum", x, axes=[0, 3])


def test_index_past_two_to_the_31(roomy_stub):
    # An outer product makes the 2^31 + 8 values on the device.
    rows, columns = np.zeros((136, 1, 1), "float32"), np.zeros((15_790_321, 1), "float32")
    rows[-1], columns[-5] = 1, -1
    steps = [
        Step(inputs=["rows", "columns"], outputs=["x"], vecdot={}),
        reduce_step("argmin", "x", "argmin"),
        reduce_step("sum", "x", "sum"),
        reduce_step("min", "x", "minima", axes=[0]),
        reduce_step("argmin", "minima", "column"),
    ]
    expected = {"argmin": 2_147_483_651, "sum": -1, "column": len(columns) - 5}
    response = roomy_stub.Run(
        run_request({"rows": rows, "columns": columns}, steps, list(expected))
    )
    assert {name: from_wire(response.outputs[name]) for name in expected} == expected
