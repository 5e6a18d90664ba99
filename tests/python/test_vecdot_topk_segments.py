"""`vecdot`, `topk` and `segment_reduce` give NumPy's shapes, dtypes and values."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import assert_close, awkward, normal

import solvent

OPS = ["sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "norm"]
REAL_DTYPES = ["?", "i1", "u1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


@pytest.mark.parametrize(
    ("x_shape", "y_shape", "axis"),
    [
        ((5,), (5,), -1),
        ((3, 1, 5), (4, 5), -1),
        ((2, 5, 3), (5, 1), -2),
        ((5, 3), (5,), 0),
        ((2, 5, 3), (3, 5), 1),
        ((0, 5), (5,), -1),
        ((3, 0), (0,), -1),
    ],
    ids=str,
)
def test_vecdot_conjugates_and_broadcasts(client, rng, x_shape, y_shape, axis):
    x, y = normal(rng, x_shape, complex), normal(rng, y_shape, complex)
    actual, expected = client.vecdot(awkward(x), y, axis=axis), np.vecdot(x, y, axis=axis)
    assert type(actual) is type(expected)
    assert_close(actual, expected)


def test_vecdot_has_the_dtype_of_a_sum_of_products(client):
    for first, second in itertools.product([*REAL_DTYPES, "c8", "c16"], repeat=2):
        x, y = np.array([1, 0, 3], first), np.array([2, 5, 1], second)
        assert_array_equal(client.vecdot(x, y), (x * y).sum(), strict=True)


def test_vecdot_of_integers_is_exact_or_refused(client):
    x = np.array([2**31 - 1, 1], "i4")
    assert client.vecdot(x, x).item() == (2**31 - 1) ** 2 + 1
    with pytest.raises(solvent.InvalidArgument) as refusal:
        client.vecdot([2**32], [2**32])
    assert refusal.value.reason == "INTEGER_OVERFLOW"


@pytest.mark.parametrize("dtype", REAL_DTYPES)
def test_topk_is_the_head_of_a_stable_sort(client, rng, dtype):
    x = rng.integers(0, 5, (4, 9, 3)).astype(dtype)
    for axis, k, largest in itertools.product((0, 1, -1), (0, 1, 3), (True, False)):
        order = np.argsort(x * (-1.0 if largest else 1.0), axis=axis, kind="stable")
        expected = order.take(range(k), axis=axis)
        values, indices = client.topk(awkward(x), k, axis=axis, largest=largest)
        assert_array_equal(indices, expected, strict=True)
        assert_array_equal(values, np.take_along_axis(x, expected, axis), strict=True)


def test_topk_ranks_nan_last(client):
    assert client.topk([np.nan, 1, 2], 3)[1].tolist() == [2, 1, 0]
    assert client.topk([np.nan, 1, 2], 3, largest=False)[1].tolist() == [1, 2, 0]


@pytest.mark.parametrize("op", OPS)
def test_segments_are_reduced_as_slices_are(client, rng, op):
    offsets = [2, 3, 10, 50, 58]
    complexes = ["c8", "c16"] if op in ("sum", "mean", "norm") else []
    for dtype in ["i4", "i8", "f2", "f4", "f8", *complexes]:
        values = (3 * normal(rng, 60, dtype if dtype in complexes else float)).astype(dtype)
        parts = [values[start:stop] for start, stop in itertools.pairwise(offsets)]
        expected = np.array([getattr(client, op)(part) for part in parts])
        actual = client.segment_reduce(op, awkward(values), offsets)
        assert actual.dtype == expected.dtype
        rtol = 4 * np.finfo(actual.dtype).eps if actual.dtype.kind in "fc" else 0
        assert_allclose(actual, expected, rtol=rtol)


def test_segment_options(client):
    assert client.segment_reduce("var", [1, 3, 0, 4], [0, 2, 4], ddof=1).tolist() == [2, 8]
    for order, expected in [(None, 5), (1, 7), (np.inf, 4)]:
        assert client.segment_reduce("norm", [3, -4], [0, 2], ord=order).tolist() == [expected]


def test_empty_segments(client):
    values, offsets = np.arange(1.0, 7), np.array([0, 2, 2, 6], "u1")
    assert client.segment_reduce("sum", values, offsets).tolist() == [3, 0, 18]
    assert client.segment_reduce("argmin", values, offsets).tolist() == [0, -1, 0]
    assert_array_equal(client.segment_reduce("min", values, offsets), [1, np.nan, 3])
    assert client.segment_reduce("sum", [], [0]).shape == (0,)
    least = client.segment_reduce("min", values.astype("i1"), offsets)
    assert_array_equal(least, np.array([1, 2**31 - 1, 3], "i4"), strict=True)


@pytest.mark.parametrize("offsets", [[0, 2, 1], [0, 4], [-1, 2]], ids=str)
def test_bad_offsets_are_refused_wherever_they_are(c, offsets):
    for bounds in (offsets, c.upload(offsets)):
        with pytest.raises(solvent.InvalidArgument, match=r"offsets\[") as refusal:
            c.segment_reduce("sum", [1, 2, 3], bounds)
        assert refusal.value.reason == "BAD_OFFSETS"


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda c: c.vecdot([1, 2], [1]), r"y has shape \[1\]; expected length 2"),
        (lambda c: c.vecdot(np.ones((2, 3)), np.ones((4, 3))), "axes that broadcast"),
        (lambda c: c.vecdot([[1]], [1], axis=1), "axis 1 is out of range for y"),
        (lambda c: c.vecdot([1], [1], axis=None), "axis is None; expected an integer"),
        (lambda c: c.vecdot(np.ones(1, "u8"), [2**63]), f"y holds {2**63}"),
        (lambda c: c.topk([1, 2], 3), "k is 3; expected 0 to 2"),
        (lambda c: c.topk([1, 2], -1), "k is -1; expected 0 to 2"),
        (lambda c: c.topk([1, 2], 1.0), "k is 1.0; expected an integer"),
        (lambda c: c.topk(1, 1), "out of range for x of dimension 0"),
        (lambda c: c.topk([1j], 1), "expected real numbers"),
        (lambda c: c.segment_reduce("prod", [1], [0, 1]), "op is 'prod'; expected one of 'sum'"),
        (lambda c: c.segment_reduce("sum", [[1]], [0, 1]), "expected a vector"),
        (lambda c: c.segment_reduce("sum", [1], [[0, 1]]), r"expected \[segments \+ 1\]"),
        (lambda c: c.segment_reduce("sum", [1], [False, True]), "expected integers"),
        (lambda c: c.segment_reduce("sum", [1], [0, 1], ddof=1), "only var and std"),
        (lambda c: c.segment_reduce("sum", [1], [0, 1], ord=1), "only norm"),
        (lambda c: c.segment_reduce("min", [1j], [0, 1]), "values is complex128"),
    ],
)
def test_refusal_says_what_is_wrong(client, misuse, message):
    with pytest.raises(solvent.InvalidArgument, match=message):
        misuse(client)
