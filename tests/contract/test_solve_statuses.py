"""Every system has its own status, the worst cause wins, and neighbours are unharmed."""

import numpy as np
import pytest

from harness.systems import assert_solves, odd_count_copied_to_device, random_systems
from solvent import Status

pytestmark = pytest.mark.parametrize("n", [2, 5, 20, 32, 33, 50, 162])


def zero_matrix(a, b):
    a[:] = 0


def zero_row(a, b):
    a[len(a) // 2] = 0


def zero_column(a, b):
    a[:, -1] = 0


def tiny_pivot(a, b):
    # The last pivot is exactly eps, by rows or by columns, in a row whose largest entry is 1.
    a[:] = np.eye(len(a))
    a[-2:, -2:] = [[1, 1], [1, 1 + np.finfo(a.dtype).eps]]


def nan_in_a(a, b):
    a[-1, 0] = np.nan


def infinity_in_a(a, b):
    # Elimination alone would miss this one: it only turns an element of x into zero.
    a[:] = np.eye(len(a))
    a[-1, -1] = np.inf


def nan_in_b(a, b):
    b[-1, -1] = np.nan


def infinity_in_b(a, b):
    b[0, 0] = -np.inf


def x_overflows(a, b):
    a *= 2.0**-30
    b[:, -1] = np.finfo(b.dtype).max


def both(first, second):
    def spoil(a, b):
        first(a, b)
        second(a, b)

    return spoil


FAULTS = [
    (zero_matrix, Status.SINGULAR),
    (zero_row, Status.SINGULAR),
    (zero_column, Status.SINGULAR),
    (tiny_pivot, Status.NEAR_SINGULAR),
    (nan_in_a, Status.NON_FINITE),
    (infinity_in_a, Status.NON_FINITE),
    (nan_in_b, Status.NON_FINITE),
    (infinity_in_b, Status.NON_FINITE),
    (x_overflows, Status.NON_FINITE),
    (both(zero_matrix, nan_in_a), Status.NON_FINITE),
    (both(zero_column, nan_in_b), Status.NON_FINITE),
    (both(zero_row, infinity_in_b), Status.NON_FINITE),
    (both(tiny_pivot, nan_in_b), Status.NON_FINITE),
    (both(tiny_pivot, x_overflows), Status.NON_FINITE),
]


def solve_and_check(client, a, b, expected):
    x, status = client.solve_ex(a, b)
    np.testing.assert_array_equal(status, expected)
    solved = np.asarray(expected) <= Status.NEAR_SINGULAR
    assert np.isnan(x[~solved]).all()
    batch = solved.shape
    a, b = np.broadcast_to(a, batch + a.shape[-2:]), np.broadcast_to(b, batch + b.shape[-2:])
    assert_solves(a[solved], b[solved], x[solved])


def test_each_fault_alone(client, rng, dtype, n):
    for spoil, expected in FAULTS:
        a, b = random_systems(rng, (1,), n, 1, dtype)
        spoil(a[0], b[0])
        solve_and_check(client, a, b, [expected])


@pytest.mark.parametrize("k", [1, 5])
def test_every_fault_in_one_batch_among_sound_systems(client, rng, dtype, n, k):
    count = max(2 * len(FAULTS) + 1, odd_count_copied_to_device(n, k, dtype))
    a, b = random_systems(rng, (count,), n, k, dtype)
    expected = np.full(count, Status.OK)
    for index, (spoil, status) in zip(range(count - 1, 0, -2), FAULTS, strict=False):
        spoil(a[index], b[index])
        expected[index] = status
    solve_and_check(client, a, b, expected)


def test_one_nan_among_100_right_hand_sides_fails_the_whole_system(client, rng, dtype, n):
    for column in (0, 50, 99):
        a, b = random_systems(rng, (3,), n, 100, dtype)
        b[1, n // 2, column] = np.nan
        solve_and_check(client, a, b, [Status.OK, Status.NON_FINITE, Status.OK])


def test_one_overflow_among_100_right_hand_sides_fails_the_whole_system(client, rng, dtype, n):
    a, b = random_systems(rng, (2,), n, 100, dtype)
    x_overflows(a[0], b[0])
    solve_and_check(client, a, b, [Status.NON_FINITE, Status.OK])


def test_a_broadcast_fault_reaches_exactly_the_systems_that_share_it(client, rng, dtype, n):
    a, _ = random_systems(rng, (2, 1), n, 2, dtype)
    _, b = random_systems(rng, (3,), n, 2, dtype)
    zero_row(a[1, 0], None)
    nan_in_b(None, b[2])
    expected = [
        [Status.OK, Status.OK, Status.NON_FINITE],
        [Status.SINGULAR, Status.SINGULAR, Status.NON_FINITE],
    ]
    solve_and_check(client, a, b, expected)
