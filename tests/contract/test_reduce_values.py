"""Reductions of hard values. Each test puts its cases in the rows of one array, among ordinary
rows, and reduces them as rows and again as columns."""

import itertools

import numpy as np
import pytest

from harness.reductions import assert_every_reduction

# One thread's worth, one warp's, one chunk's, and several chunks'.
pytestmark = pytest.mark.parametrize("length", [4, 70, 1500, 9002])


@pytest.fixture
def check(stub, rng, dtype, length):
    def reduce_and_check(rows):
        ordinary = rng.uniform(-1, 3, length)
        x = np.array([ordinary, *rows, ordinary], dtype)
        assert_every_reduction(stub, x, axis=1)
        assert_every_reduction(stub, np.ascontiguousarray(x.T), axis=0)

    return reduce_and_check


@pytest.fixture
def row_with(rng, length):
    """Makes an ordinary row but for some values, given by position."""

    def make(planted):
        row = rng.uniform(-1, 3, length)
        row[list(planted)] = list(planted.values())
        return row

    return make


@pytest.fixture
def pairs(length):
    """Pairs of positions, near each other and far apart."""
    return list(itertools.combinations([0, 1, length // 2, length - 1], 2))


def test_ties(check, row_with, pairs, length):
    rows = [row_with({i: value, j: value}) for i, j in pairs for value in (-9, 9)]
    check([*rows, np.full(length, 7.0), np.zeros(length)])


def test_nan(check, row_with, pairs, length):
    rows = [row_with({i: np.nan, j: np.nan}) for i, j in pairs]
    check([*rows, row_with({length - 1: np.nan}), np.full(length, np.nan)])


def test_nan_outranks_infinity(check, row_with, length):
    last = length - 1
    check(
        row_with({i: infinity, last - i: np.nan})
        for i in (0, last)
        for infinity in (-np.inf, np.inf)
    )


def test_infinities(check, row_with, length):
    rows = [row_with({i: value}) for i in (0, length - 1) for value in (-np.inf, np.inf)]
    opposed = row_with({1: np.inf, length - 1: -np.inf})
    check([*rows, opposed, np.full(length, np.inf), np.full(length, -np.inf)])


def test_extremes_of_one_sign(check, rng, length):
    check([rng.uniform(1, 2, length), rng.uniform(-2, -1, length)])


def test_overflow_on_the_way(check, rng, dtype, length):
    largest = float(np.finfo(dtype).max)
    halves = np.where(np.arange(length) < length // 2, 1.0, -1.0)
    rises_then_falls = halves * largest * 0.75
    rises_then_falls[-1] = 0
    check(
        [
            rises_then_falls,  # The sum and the deviation are finite.
            rng.uniform(0.5, 1, length) * largest,  # The mean and the deviation.
            halves * np.sqrt(largest) * 0.9,  # The variance and the norm.
            rng.uniform(-1, 1, length) * (largest / length),  # Everything but the variance.
        ]
    )


def test_underflow_on_the_way(check, rng, dtype, length):
    least_normal = float(np.finfo(dtype).smallest_normal)
    scales = (np.sqrt(least_normal), np.sqrt(least_normal) / 1024, least_normal, least_normal / 64)
    check(rng.uniform(-1, 3, length) * scale for scale in scales)


def test_huge_and_tiny_in_one_row(check, rng, dtype, length):
    info = np.finfo(dtype)
    exponents = np.linspace(info.minexp - 10, info.maxexp - 16, length).astype(int)
    row = np.ldexp(rng.uniform(1, 2, length), exponents)
    check([row, row[::-1], rng.permutation(row)])


def test_small_spread_about_a_large_mean(check, rng, dtype, length):
    mean = 1e4 if dtype == np.float32 else 1e9
    check([mean + rng.standard_normal(length), -mean + np.arange(length) % 3])


def test_first_element_far_from_the_rest(check, rng, length):
    # Taking deviations from the first element, in place of the mean, would cancel here.
    row = 1e6 + rng.standard_normal(length)
    row[0] = 0
    check([row])
