"""The reductions give NumPy's types, dtypes, shapes and values, or refuse clearly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import solvent

OPS = ["sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "norm"]
X = np.array([3, 0, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8] * 2).reshape(2, 3, 4)
NATIVE_DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
BIG_ENDIAN_DTYPES = [">i2", ">i8", ">u8", ">f2", ">f4", ">f8"]

every_op = pytest.mark.parametrize("op", OPS)


def assert_like_numpy(client, op, x, **options):
    in_numpy = np.linalg.vector_norm if op == "norm" else getattr(np, op)
    expected, actual = in_numpy(x, **options), getattr(client, op)(x, **options)
    assert type(actual) is type(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype.newbyteorder("="), expected.shape)
    if expected.dtype.kind == "f":
        assert_allclose(actual, expected, rtol=4 * np.finfo(expected.dtype).eps)
    else:
        assert_array_equal(actual, expected)


@every_op
def test_every_dtype(client, op):
    for dtype in NATIVE_DTYPES + BIG_ENDIAN_DTYPES:
        for axis in (None, 1):
            assert_like_numpy(client, op, X.astype(dtype), axis=axis)


@every_op
def test_every_axis_with_and_without_keepdims(client, op):
    for axis in (None, 0, 1, 2, -1, -3, np.int8(1)):
        for keepdims in (False, True):
            assert_like_numpy(client, op, X, axis=axis, keepdims=keepdims)


@pytest.mark.parametrize("op", [op for op in OPS if not op.startswith("arg")])
def test_tuple_of_no_axes_one_axis_or_all(client, op):
    for axis in ((), (1,), (-1,), (0, 1, 2), (2, -3, 1)):
        for keepdims in (False, True):
            assert_like_numpy(client, op, X, axis=axis, keepdims=keepdims)


@every_op
def test_layout_in_memory_does_not_matter(client, op):
    x = X.astype(float)
    for view in (np.asfortranarray(x), x.T, x[::-1, :, ::2], np.broadcast_to(x[0, 0], (3, 4))):
        for axis in (None, 0):
            assert_like_numpy(client, op, view, axis=axis)


@every_op
def test_lists_and_scalars(client, op):
    for x in ([[1, 5], [4, 2]], [1.5, True, -2], range(5), 7, -2.5, np.float32(3), np.array(4)):
        assert_like_numpy(client, op, x)


def test_scalar_accepts_the_axes_that_numpy_does(client):
    for axis in (0, -1, ()):
        assert_like_numpy(client, "sum", np.array(2.5), axis=axis, keepdims=True)


@every_op
def test_no_rows(client, op):
    assert_like_numpy(client, op, np.empty((0, 3), np.int32), axis=1)


def test_empty_sum_keeps_its_dtype(client):
    for x in ([], np.empty(0, np.uint8), np.empty((2, 0), np.float32)):
        assert_like_numpy(client, "sum", x)


def test_options_of_var_std_and_norm(client):
    assert_like_numpy(client, "var", X, ddof=1)
    assert_like_numpy(client, "std", X, axis=0, ddof=np.float32(0.5))
    for order in (1, 2, 2.0, np.inf):
        assert_like_numpy(client, "norm", -X, ord=order)


def test_narrow_integers_do_not_wrap(client):
    assert client.sum(np.full(1000, 127, np.int8)) == 127_000
    assert client.norm(np.array([-128], np.int8), ord=1) == 128


def test_large_integers_pass_where_float64_is_exact(client):
    assert client.sum([2**52, 2**52 - 1]).item() == 2**53 - 1
    assert client.sum([[2**52, 1]] * 4, axis=1).tolist() == [2**52 + 1] * 4
    assert client.min([2**62, -(2**63)]).item() == -(2**63)
    assert client.max(np.array([1, 2**64 - 2048], np.uint64)).item() == 2**64 - 2048


@every_op
def test_integer_that_float64_would_round_is_refused(client, op):
    for value, dtype in [
        (2**53 + 1, "i8"),
        (-(2**53) - 1, ">i8"),
        (2**63 - 1, "i8"),
        (2**64 - 1, "u8"),
    ]:
        for x in (np.array([1, value], dtype), np.array(value, dtype)):
            with pytest.raises(solvent.InvalidArgument, match=f"x holds {value}.*astype"):
                getattr(client, op)(x)


@pytest.mark.parametrize(
    "x",
    [[2**53, 1], [2**53, 1, -(2**53)], [2**62, 2**62], np.full(2**21 + 1, 2**32 - 1, np.uint32)],
    ids=["total", "on the way", "past int64", "many narrow"],
)
def test_integer_sum_that_could_round_is_refused(client, x):
    with pytest.raises(solvent.InvalidArgument, match="may not be exact"):
        client.sum(x)


@pytest.mark.parametrize(
    ("op", "x", "options", "message"),
    [
        ("sum", X, {"axis": 3}, "axis 3 is out of range"),
        ("sum", X, {"axis": -4}, "axis -4 is out of range"),
        ("sum", 1.0, {"axis": 1}, "axis 1 is out of range"),
        ("sum", X, {"axis": (0, 1)}, "one axis or all"),
        ("sum", X, {"axis": (0, 1, -2)}, "twice"),
        ("sum", X, {"axis": 1.0}, "expected an integer"),
        ("sum", X, {"axis": True}, "expected an integer"),
        ("sum", X, {"axis": [0]}, "expected an integer"),
        ("var", X, {"ddof": "1"}, "ddof is '1'"),
        ("norm", X, {"ord": 3}, "expected 1, 2 or inf"),
        ("norm", X, {"ord": -np.inf}, "expected 1, 2 or inf"),
        ("norm", X, {"ord": "fro"}, "expected 1, 2 or inf"),
        ("sum", X * 1j, {}, "complex numbers are not supported"),
        ("sum", [2**64], {}, "x has dtype object"),
        ("max", X.astype("datetime64[s]"), {}, "x has dtype datetime64"),
        ("mean", np.ma.masked_less(X, 2), {}, "masked elements"),
    ],
)
def test_refusal_says_what_is_wrong(client, op, x, options, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        getattr(client, op)(x, **options)


@every_op
def test_options_are_keyword_only(client, op):
    with pytest.raises(TypeError, match="positional"):
        getattr(client, op)(X, 0)
