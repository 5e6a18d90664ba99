"""Reductions of integers, held to exact arithmetic, and of complex numbers."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.jobs import assert_carries_on
from harness.reductions import assert_every_reduction, assert_near, reduce, reduce_every_way, sample
from harness.refusals import refused

LEAST, GREATEST = -(2**63), 2**63 - 1
integers = pytest.mark.parametrize("dtype", ["int32", "int64"])
complexes = pytest.mark.parametrize("dtype", ["complex64", "complex128"])


@pytest.mark.parametrize("dtype", ["int32", "int64", "complex64", "complex128"])
@pytest.mark.parametrize("shape", [(1, 1), (3001, 7), (131, 129), (3, 9001)], ids=str)
def test_rows_columns_and_whole(stub, rng, dtype, shape):
    x = sample(rng, shape, dtype)
    for axis in (None, 0, 1):
        assert_every_reduction(stub, x, axis)


@integers
def test_both_ends_of_the_range(stub, dtype):
    least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    rows = [[greatest, least, 0, 0], [-1, 1, least, greatest], [greatest, least, least, greatest]]
    assert_every_reduction(stub, np.array(rows, dtype), axis=1)
    assert_every_reduction(stub, np.array([least, greatest, 0], dtype), axis=())


def test_extremes_tell_apart_what_float64_cannot(stub):
    x = np.full(20_000, GREATEST - 1)
    x[[7000, 19_000]], x[[9000, 9001]] = GREATEST, GREATEST - 2
    found = [int(reduce(stub, op, x)) for op in ("max", "argmax", "min", "argmin")]
    assert found == [GREATEST, 7000, GREATEST - 2, 9000]


@pytest.mark.parametrize("total", [LEAST, -1, 0, GREATEST])
def test_only_the_final_sum_must_fit(stub, rng, total):
    half = rng.integers(2**62, GREATEST, 10_000)
    x = np.concatenate([half, [total], -half])
    assert int(reduce(stub, "sum", x)) == total
    assert reduce(stub, "sum", np.stack([x, x], axis=1), axes=[0]).tolist() == [total] * 2
    assert float(reduce(stub, "mean", x)) == total / len(x)


@pytest.mark.parametrize(
    "row", [[GREATEST, 1], [LEAST, -1], [LEAST, LEAST], [2**50] * 16_384], ids=lambda row: row[-1]
)
def test_a_sum_past_int64_is_an_error(stub, row):
    x = np.array([[0] * len(row), row, [1] * len(row)])
    with refused("INTEGER_OVERFLOW", "step 0 (reduce)", "does not fit in 64 bits"):
        reduce(stub, "sum", x, axes=[1])
    assert_carries_on(stub)


def test_mean_and_one_norm_are_rounded_from_the_exact_sum(stub, rng):
    x = rng.integers(LEAST, GREATEST, (40, 301))
    assert reduce(stub, "mean", x, axes=[1]).tolist() == [sum(row) / 301 for row in x.tolist()]
    norms = reduce(stub, "norm", x, axes=[1], ord="NORM_ORDER_ONE")
    assert norms.tolist() == [float(sum(map(abs, row))) for row in x.tolist()]


@pytest.mark.parametrize("mean", [2**53, -(2**62), GREATEST - 9])
def test_variance_of_integers_that_float64_cannot_hold(stub, rng, mean):
    assert_near(reduce(stub, "var", mean + np.arange(3)), 2 / 3, 1)
    spread = rng.integers(0, 10, 9001)
    exact = Fraction(int((spread**2).sum()), 9001) - Fraction(int(spread.sum()), 9001) ** 2
    # Partial means have 106 bits, of which the mean itself takes up to 63.
    assert abs(Fraction(float(reduce(stub, "var", mean + spread))) / exact - 1) < 2**-43


@pytest.mark.parametrize("dtype", ["int32", "int64", "complex64", "complex128"])
def test_no_elements(stub, dtype):
    x = np.empty(0, dtype)
    assert reduce(stub, "sum", x) == 0
    assert np.isnan(reduce(stub, "mean", x))
    for order in ("ONE", "TWO", "INFINITY"):
        assert reduce(stub, "norm", x, ord=f"NORM_ORDER_{order}") == 0


@complexes
def test_a_small_complex_vector(stub, dtype):
    results = reduce_every_way(stub, np.array([3 + 4j, -12j], dtype))
    assert results == {"sum": 3 - 8j, "mean": 1.5 - 4j, "norm1": 17, "norm2": 13, "norm_inf": 12}


@complexes
@pytest.mark.parametrize("length", [4, 70, 9002])
def test_complex_values_at_both_ends_of_the_range(stub, rng, dtype, length):
    info = np.finfo(dtype)
    largest, least = float(info.max), float(info.smallest_normal)
    scales = [largest / 8, largest / 8 / length, largest**0.5, 1, least**0.5, least, least / 1024]
    x = sample(rng, (len(scales) + 1, length), "complex128")
    x[:-1] *= np.array(scales)[:, None]
    x[-1] *= np.exp2(np.linspace(info.minexp, info.maxexp - 20, length))
    assert_every_reduction(stub, x.astype(dtype), axis=1)
    assert_every_reduction(stub, x.T.astype(dtype), axis=0)


@complexes
def test_one_part_of_a_sum_never_harms_the_other(stub, dtype):
    big, tiny = float(np.finfo(dtype).max), float(np.finfo(dtype).smallest_subnormal)
    x = np.array([complex(re, tiny) for re in (big, big, -big)], dtype)
    assert reduce(stub, "sum", x) == complex(big, 3 * tiny)
    x[2] = complex(np.inf, tiny)
    assert reduce(stub, "sum", x) == complex(np.inf, 3 * tiny)


@complexes
def test_norms_of_complex_infinities_and_nans(stub, dtype):
    odd = [complex(1, -np.inf), complex(np.nan, 1), complex(np.inf, np.nan)]
    x = np.ones((3, 700), dtype)
    x[:, 300] = odd
    results = reduce_every_way(stub, x, axis=1)
    assert_array_equal(results["norm1"], [np.inf, np.nan, np.inf])
    assert_array_equal(results["norm_inf"], [np.inf, np.nan, np.inf])
    assert_array_equal(results["norm2"], [np.inf, np.nan, np.nan])


def test_dtypes_that_a_reduction_does_not_take(stub):
    for op in ("var", "std", "min", "max", "argmin", "argmax"):
        with refused("BAD_DTYPE", "x has dtype complex64; expected float32, float64, int32 or"):
            reduce(stub, op, np.ones(2, "complex64"))
    with refused("BAD_DTYPE", "x has dtype uint8", "complex128, int32 or int64"):
        reduce(stub, "sum", np.ones(2, "uint8"))
