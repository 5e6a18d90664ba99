"""Dot products along an axis, held to long double and to exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.jobs import assert_carries_on
from harness.reductions import DTYPES, assert_near, result_dtype, sample
from harness.refusals import refused
from harness.settings import WRAPPER
from harness.stub import assert_same_bits, from_wire, reduce_step, run_request, run_step
from solvent.v1.operations_pb2 import Step

LEAST, GREATEST = -(2**63), 2**63 - 1
every_dtype = pytest.mark.parametrize("dtype", DTYPES)
# One thread's worth, one warp's, and several warps'.
lengths = pytest.mark.parametrize("length", [4, 200, 9002])


def vecdot(stub, x, y, **options):
    return run_step(stub, [x, y], 1, vecdot=options)[0]


def factors(rng, shape, dtype):
    """Integers are small enough for any sum of products here to fit in int64."""
    if np.dtype(dtype).kind == "i":
        return rng.integers(-(2**21), 2**23, shape, dtype)
    return sample(rng, shape, dtype)


def assert_vecdot(stub, x, y, **options):
    result, axis = vecdot(stub, x, y, **options), options.get("axis", -1)
    what = f"{x.dtype}{list(x.shape)} by {list(y.shape)} along {axis}"
    assert result.dtype == result_dtype("sum", x.dtype), what
    wide = np.int64 if x.dtype.kind == "i" else np.result_type(x.dtype, np.longdouble)
    x, y = (np.moveaxis(array, axis, -1).astype(wide, order="C") for array in (x, y))
    products = x.conj() * y
    if result.dtype.kind == "i":
        assert_array_equal(result, products.sum(-1), strict=True, err_msg=what)
    else:
        assert_near(result, products.sum(-1), 1, scale=np.abs(products).sum(-1), what=what)


def spread_out(values, length, dtype):
    """`values` at even distances among zeros."""
    x = np.zeros(length, dtype)
    x[np.linspace(0, length - 1, len(values)).astype(int)] = values
    return x


def test_small_vectors_and_which_is_conjugated(stub):
    assert vecdot(stub, [1.0, 2, 3], [4.0, -5, 6]) == 12
    assert vecdot(stub, [1 + 2j, 3j], [3 + 4j, 2]) == 11 - 8j
    assert_array_equal(vecdot(stub, [[1, 2], [3, 4]], [10, 1], axis=0), [13, 24])


@every_dtype
def test_rows_and_columns_of_awkward_lengths(stub, rng, dtype):
    for count, length in [(1, 1), (3001, 3), (301, 33), (35, 257), (3, 4097), (1, 70_001)]:
        x, y = (factors(rng, (count, length), dtype) for _ in "xy")
        assert_vecdot(stub, x, y)
        assert_vecdot(stub, x.T, y.T, axis=0)


@every_dtype
def test_broadcasting(stub, rng, dtype):
    for x_shape, y_shape, axis in [
        ((70, 300), (300,), -1),
        ((5, 1, 9), (7, 9), -1),
        ((2, 1, 3, 4), (6, 1, 4), -1),
        ((4, 9, 1), (9, 5), -2),
        ((9,), (9, 4, 5), 0),
        ((3, 130, 1, 7), (5, 130, 1), 1),
        ((3, 0), (0,), -1),
        ((0, 3), (3,), -1),
        ((2, 0, 5), (0, 1), -2),
    ]:
        assert_vecdot(stub, factors(rng, x_shape, dtype), factors(rng, y_shape, dtype), axis=axis)


def test_more_partial_results_than_a_gpu_holds_at_once(stub, devices, rng):
    if devices.startswith("cpu") or WRAPPER:
        pytest.skip("half a billion products are for a GPU at full speed")
    x, y = (rng.integers(-9, 9, (1500, 129)).astype("float32") for _ in "xy")
    assert_array_equal(vecdot(stub, x.T[:, :, None], y.T[:, None, :], axis=0), x @ y.T)


@lengths
def test_products_are_not_rounded(stub, dtype, length):
    eps = np.finfo(dtype).eps
    x, y = (spread_out(values, length, dtype) for values in ([1 + eps, -1], [1 - eps, 1]))
    assert vecdot(stub, x, y) == -(eps**2)
    assert vecdot(stub, x * 1j, y + 0j) == eps**2 * 1j


@pytest.mark.parametrize("condition", [1e4, 1e8, 1e12])
def test_a_cancelling_sum_keeps_its_digits(stub, rng, condition):
    x, y = rng.standard_normal((2, 1000))
    x, y = np.tile(x, 2), np.concatenate([y, -y + rng.standard_normal(1000) * 30 / condition])
    exact = sum(Fraction(a) * Fraction(b) for a, b in zip(x, y, strict=True))
    assert_near(vecdot(stub, x, y), float(exact), 1)


@lengths
def test_no_overflow_on_the_way(stub, dtype, length):
    big = 2.0 ** (np.finfo(dtype).maxexp * 3 // 4)
    root = 2.0 ** (np.finfo(dtype).maxexp // 2)
    for x, y, expected in [
        ([big, big], [big, -big], 0),
        ([big / 3, big / 3], [big / 7, -big / 7], 0),
        ([root, root], [3 * root, -2.5 * root], root / 2 * root),
        ([big, big], [big, -big / 2], np.inf),
    ]:
        x, y = spread_out(x, length, dtype), spread_out(y, length, dtype)
        assert vecdot(stub, x, y) == expected
        assert vecdot(stub, x + 0j, y * 1j) == complex(0, expected)


@lengths
def test_a_small_product_outlasts_huge_ones_that_cancel(stub, length):
    x, y = (
        spread_out(v, length, "float64") for v in ([2.0**700] * 2 + [3], [2.0**700, -(2.0**700), 1])
    )
    assert vecdot(stub, x, y) == 3


@lengths
def test_no_underflow_on_the_way(stub, dtype, length):
    tiny = np.finfo(dtype).smallest_subnormal
    x, y = np.full(length, tiny), np.full(length, 0.5, dtype)  # Each product rounds to zero.
    assert vecdot(stub, x, y) == tiny * (length // 2)
    x[:2], y[:2] = (np.finfo(dtype).max, 0), (0, np.finfo(dtype).max)
    assert vecdot(stub, x, y) == tiny * (length // 2 - 1)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_factors_of_any_size(stub, rng, dtype):
    limit = np.finfo(dtype).maxexp - 3
    x, y = (
        (sample(rng, (300, 40), dtype) * np.exp2(rng.integers(-limit, limit, (300, 1)))).astype(
            dtype
        )
        for _ in "xy"
    )
    assert_vecdot(stub, x, y)


@lengths
def test_infinities_and_nans(stub, dtype, length):
    tiny, big = np.finfo(dtype).smallest_subnormal, np.finfo(dtype).max
    cases = [
        ([np.inf, 1], [tiny, 1], np.inf),
        ([-np.inf, big], [1, big], -np.inf),
        ([np.inf, 1], [0, 1], np.nan),
        ([np.inf, 1], [1, -np.inf], np.nan),
        ([1, np.nan], [1, 0], np.nan),
        ([1, 2], [3, 4], 11),
    ]
    x, y = (np.array([spread_out(case[i], length, dtype) for case in cases]) for i in (0, 1))
    assert_array_equal(vecdot(stub, x, y), [case[2] for case in cases])


@lengths
def test_integers_are_exact(stub, length):
    for dtype, x, y, expected in [
        ("int32", [-(2**31)] * 4, [-(2**31), -(2**31), 2**31 - 1, 1], 2**62),
        ("int64", [LEAST] * 4, [LEAST, LEAST, GREATEST, GREATEST], None),
        ("int64", [LEAST, LEAST, 1], [LEAST, GREATEST, -1], GREATEST),
        ("int64", [2**32], [-(2**31)], LEAST),
        ("int64", [2**32], [2**31], None),
        ("int64", [LEAST] * 4, [LEAST] * 4, None),  # 2^128, which is 0 in 128 bits.
        ("int32", [-(2**31)] * 2, [-(2**31)] * 2, None),
    ]:
        x, y = spread_out(x, length, dtype), spread_out(y, length, dtype)
        if expected is None:
            with refused("INTEGER_OVERFLOW", "step 0 (vecdot)", "does not fit in 64 bits"):
                vecdot(stub, x, y)
        else:
            assert int(vecdot(stub, x, y)) == expected
    assert_carries_on(stub)


def test_huge_integer_products_that_cancel(stub, rng):
    x, y = rng.integers(LEAST + 1, GREATEST, (2, 5000))
    assert vecdot(stub, np.r_[x, -7, x], np.r_[y, 6, -y]) == -42


@lengths
def test_same_bits_alone_in_a_batch_and_broadcast(stub, rng, dtype, length):
    half = rng.standard_normal((5, length // 2)) * np.exp2(rng.integers(0, 100, (5, length // 2)))
    x = np.hstack([half, -half[:, ::-1]]).astype(dtype)
    x[0] = np.finfo(dtype).max  # A neighbour that must be recomputed scaled.
    y = sample(rng, length, dtype)
    y += y[::-1]
    whole = vecdot(stub, x, np.tile(y, (5, 1)))
    assert_same_bits(vecdot(stub, x, y), whole)
    assert_same_bits(vecdot(stub, x[3], y), whole[3])


def test_resident_inputs_and_a_chain(stub, arrays, rng):
    points, query = rng.standard_normal((300, 64)), rng.standard_normal(64)
    steps = [
        Step(inputs=["points", "query"], outputs=["scores"], vecdot={}),
        reduce_step("argmax", "scores", "best"),
    ]
    response = stub.Run(
        run_request({"points": arrays.upload(points), "query": query}, steps, ["best"])
    )
    assert from_wire(response.outputs["best"]) == np.argmax(points @ query)


@pytest.mark.parametrize(
    ("x", "y", "axis", "reason", "message"),
    [
        ((3,), (4,), -1, "BAD_SHAPE", "y has shape [4]; expected length 3 along axis -1"),
        ((3,), (1,), -1, "BAD_SHAPE", "y has shape [1]; expected length 3"),
        ((2, 3), (4, 3), -1, "BAD_SHAPE", "y has shape [4, 3]; expected one that broadcasts"),
        ((), (3,), -1, "BAD_SHAPE", "x has shape []; expected at least one axis"),
        ((3, 3), (3,), 1, "BAD_OPTION", "axis 1 is out of range for y of shape [3]"),
        ((2**40, 1, 0), (2**40, 0), -1, "SIZE_OVERFLOW", "result"),
    ],
)
def test_bad_shapes(stub, x, y, axis, reason, message):
    with refused(reason, message):
        vecdot(stub, np.ones(x), np.ones(y), axis=axis)


def test_bad_dtypes(stub):
    with refused("BAD_DTYPE", "y has dtype float32; expected float64, as x has"):
        vecdot(stub, np.ones(2), np.ones(2, "float32"))
    with refused("BAD_DTYPE", "x has dtype uint8"):
        vecdot(stub, np.ones(2, "uint8"), np.ones(2, "uint8"))
