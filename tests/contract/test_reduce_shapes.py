"""Every reduction at every awkward length, along every axis, and with each option."""

import math
import warnings

import numpy as np
import pytest

import solvent
from harness.reductions import assert_every_reduction, assert_near, sample


@pytest.mark.parametrize("power", range(1, 18))
def test_lengths_around_a_power_of_two(stub, rng, dtype, power):
    for length in (2**power - 1, 2**power, 2**power + 1):
        x = sample(rng, length, dtype)
        x[0], x[-1] = 4, -5
        assert_every_reduction(stub, x)


@pytest.mark.parametrize(
    ("dtype", "length"), [("float64", 2**20 - 1), ("float64", 2**21 + 1), ("float32", 2**22 + 1)]
)
def test_lengths_whose_partial_results_merge_in_levels(stub, rng, dtype, length):
    x = sample(rng, length, dtype)
    x[-1] = -5
    assert_every_reduction(stub, x)


def test_columns_whose_partial_results_merge_in_levels(stub, rng):
    x = sample(rng, (2**16 + 1, 33), "float32")
    x[-1] = -5
    assert_every_reduction(stub, x, axis=0)


@pytest.mark.parametrize("count", [2**21, 2**21 + 1])
def test_most_columns_that_a_gpu_steps_over_in_an_int(client, rng, count):
    x = rng.integers(-1000, 1000, (7, count), np.int32)
    np.testing.assert_array_equal(client.sum(x, axis=0), x.sum(axis=0))


@pytest.mark.parametrize("length", [7, 100, 4099, 70_001])
def test_variance_of_consecutive_numbers_is_correctly_rounded(client, rng, length):
    x = rng.permutation(length) + 1e6
    assert client.var(x) == (length**2 - 1) / 12


def test_long_sum_matches_fsum(client, rng):
    x = rng.lognormal(sigma=8, size=1_000_003)
    assert_near(client.sum(x), math.fsum(x), 1)


@pytest.mark.parametrize("length", [1, 2, 3, 5, 7, 17, 31, 33, 63, 127, 129, 1023, 4097, 20_011])
def test_rows_and_columns_of_odd_lengths(stub, rng, dtype, length):
    # Odd rows start at every alignment. Three of them run in place, and the rest on the device.
    for count in (3, (20_000 // length + 4) | 1):
        x = sample(rng, (count, length), dtype)
        assert_every_reduction(stub, x, axis=1)
        assert_every_reduction(stub, np.ascontiguousarray(x.T), axis=0)


@pytest.mark.parametrize(
    "shape",
    [
        (1, 1, 1),
        (2, 3, 5),
        (1, 37, 1),
        (33, 1, 65),
        (31, 33, 35),
        (3, 4099, 5),
        (2, 130, 257),
        (70_001, 2),
        (2, 70_001),
        (3, 1, 4, 1, 5, 2),
    ],
    ids=str,
)
def test_every_axis(stub, rng, dtype, shape):
    x = sample(rng, shape, dtype)
    for axis in (None, *range(x.ndim)):
        assert_every_reduction(stub, x, axis)


@pytest.mark.parametrize("keepdims", [False, True])
def test_keepdims_and_negative_axes(stub, rng, dtype, keepdims):
    x = sample(rng, (3, 4, 5), dtype)
    for axis in (None, -3, -2, -1, 1):
        assert_every_reduction(stub, x, axis, keepdims)
    assert_every_reduction(stub, np.array(-2.5, dtype), None, keepdims)


@pytest.mark.parametrize("ddof", [0, 1, 2.5, -1, 6, 7, 8, -1e308])
@pytest.mark.parametrize("op", ["var", "std"])
def test_ddof_even_when_it_leaves_no_degrees_of_freedom(client, rng, dtype, op, ddof):
    x = sample(rng, (7, 7), dtype)
    x[0] = 1  # No spread and no freedom is 0 / 0.
    for axis in (None, 0, 1):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exact = getattr(np, op)(x.astype(np.longdouble), axis=axis, ddof=ddof)
        assert_near(getattr(client, op)(x, axis=axis, ddof=ddof), exact, 8)


EMPTY_AXES = [((0,), None, ()), ((3, 0), None, ()), ((3, 0), 1, (3,)), ((2, 0, 5), 1, (2, 5))]


@pytest.mark.parametrize(("shape", "axis", "result_shape"), EMPTY_AXES, ids=str)
def test_empty_axis_gives_zero_or_nan(client, dtype, shape, axis, result_shape):
    x = np.empty(shape, dtype)

    def assert_filled(result, value):
        np.testing.assert_array_equal(result, np.full(result_shape, value, dtype), strict=True)

    assert_filled(client.sum(x, axis=axis), 0)
    for order in (1, 2, np.inf):
        assert_filled(client.norm(x, axis=axis, ord=order), 0)
    for reduce in (client.mean, client.var, client.std):
        assert_filled(reduce(x, axis=axis), np.nan)


@pytest.mark.parametrize("op", ["min", "max", "argmin", "argmax"])
def test_empty_axis_has_no_extreme(client, op):
    for shape, axis in [((0,), None), ((3, 0), None), ((3, 0), 1), ((0, 0), 0)]:
        with pytest.raises(solvent.InvalidArgument) as refusal:
            getattr(client, op)(np.empty(shape), axis=axis)
        assert refusal.value.reason == "BAD_SHAPE"


@pytest.mark.parametrize(("shape", "axis"), [((0, 3), 1), ((3, 0), 0), ((2, 5000, 0), 1)], ids=str)
def test_no_rows_give_an_empty_result(stub, dtype, shape, axis):
    assert_every_reduction(stub, np.empty(shape, dtype), axis)
