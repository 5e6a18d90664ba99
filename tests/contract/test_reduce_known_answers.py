"""Reductions with answers worked out on paper, each of a kind that trips other libraries."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.reductions import assert_near


def test_each_reduction_of_a_small_vector(client, dtype):
    x = np.array([2, -4, 4, 6, -3], dtype)
    assert (client.sum(x), client.mean(x)) == (5, 1)
    assert (client.min(x), client.argmin(x), client.max(x), client.argmax(x)) == (-4, 1, 6, 3)
    assert [client.norm(x, ord=order) for order in (1, 2, np.inf)] == [19, 9, 6]
    assert_near(client.var(x), 76 / 5, 2)
    assert_near(client.std(x, ddof=1), math.sqrt(19), 2)


def test_float32_sum_does_not_stall(client):
    x = np.array([16_777_216] + [1] * 100, np.float32)
    rows = np.stack([x] * 3)
    assert client.sum(x) == 16_777_316
    assert_array_equal(client.sum(rows, axis=1), [16_777_316] * 3)
    assert_array_equal(client.sum(rows.T, axis=0), [16_777_316] * 3)


def test_float64_sum_does_not_stall(client):
    x = np.array([2.0**53] + [1] * 100_000)
    rows = np.stack([x] * 3)
    assert client.sum(x) == math.fsum(x) == 2**53 + 100_000
    assert_array_equal(client.sum(rows, axis=1), [math.fsum(x)] * 3)
    assert_array_equal(client.sum(rows.T, axis=0), [math.fsum(x)] * 3)


def test_cancelling_sum_is_exact_every_time(client):
    x = np.tile(np.array([1e8, 1, -1e8, 1], np.float32), 4096)
    assert {float(client.sum(x)) for _ in range(100)} == {8192}


@pytest.mark.parametrize(
    "x", [np.array([10_000, 10_001, 10_002], np.float32), 1e9 + np.arange(3)], ids=["32", "64"]
)
def test_variance_does_not_cancel(client, x):
    assert_near(client.var(x), 2 / 3, 1)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (np.array([3e30, 4e30], np.float32), 5e30),
        (np.array([3e-30, 4e-30], np.float32), 5e-30),
        (np.array([3e200, 4e200]), 5e200),
        (np.array([3e-200, 4e-200]), 5e-200),
    ],
    ids=["5e30", "5e-30", "5e200", "5e-200"],
)
def test_norm_neither_overflows_nor_underflows(client, x, expected):
    norm = client.norm(x)
    assert norm.dtype == x.dtype
    np.testing.assert_array_max_ulp(norm, x.dtype.type(expected), maxulp=2)


def test_ties_go_to_the_first(client, dtype):
    x = np.array([5, 1, 7, 1, 1], dtype)
    assert client.argmin(x) == 1
    assert client.argmax(-x) == 1


def test_zeros_of_either_sign_tie(client, dtype):
    for x in (np.array([0.0, -0.0], dtype), np.array([-0.0, 0.0], dtype)):
        assert (client.argmin(x), client.argmax(x)) == (0, 0)


def test_the_first_nan_is_both_extremes(client, dtype):
    x = np.array([2, np.nan, -1, np.nan], dtype)
    assert np.isnan(client.min(x))
    assert np.isnan(client.max(x))
    assert (client.argmin(x), client.argmax(x)) == (1, 1)
