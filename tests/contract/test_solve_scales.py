"""Systems that are easy but for their scale.

Each is a nearly orthogonal matrix of 12-bit entries with a solution of small integers, scaled by
powers of two. So even among the subnormals the inputs are exact, and the answer is known.
"""

from dataclasses import dataclass

import numpy as np
import pytest

from harness.systems import assert_solves
from solvent import Status

pytestmark = pytest.mark.parametrize("n", [2, 20, 50, 162])


@dataclass
class ScaledSystem:
    a: np.ndarray
    b: np.ndarray
    x: np.ndarray


@pytest.fixture
def make_system(rng, dtype, n):
    """Makes the system with rows, columns and b scaled by two to the powers given."""
    a = np.round(np.linalg.qr(rng.standard_normal((n, n)))[0] * 4096) / 4096
    x = rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], n)
    x = np.ldexp(x, -np.frexp(np.abs(a @ x).max())[1])  # The largest of b is now in [1/2, 1).

    def exactly(values, exponents):
        wide = np.ldexp(values.astype(np.longdouble), exponents)
        assert (wide.astype(dtype) == wide).all(), "the test's own input is not representable"
        return wide.astype(dtype)

    def make(rows=0, columns=0, b=0):
        rows = np.broadcast_to(rows, n)
        return ScaledSystem(
            a=exactly(a, rows[:, np.newaxis] + columns),
            b=exactly(a @ x, rows + b),
            x=exactly(x, b - columns),
        )

    return make


@pytest.fixture
def check(client, dtype, make_system):
    """Solves a system alone and between two ordinary ones."""

    def solve_and_check(system, worst=Status.OK):
        for systems in ([system], [make_system(), system, make_system()]):
            a = np.stack([each.a for each in systems])
            b = np.stack([each.b for each in systems])[..., np.newaxis]
            x, status = client.solve_ex(a, b)
            assert status.max() <= worst
            assert_solves(a, b, x)
            # A normwise bound cannot see a small row or column: ask for half of every x's digits.
            expected = np.stack([each.x for each in systems])
            relative = x[..., 0].astype(np.longdouble) / expected - 1
            assert np.abs(relative).max() <= np.sqrt(np.finfo(dtype).eps)

    return solve_and_check


@pytest.fixture
def top(dtype):
    """Two to this power is the first to overflow."""
    return np.finfo(dtype).maxexp


@pytest.fixture
def bottom(dtype):
    """Two to this power is the least normal number."""
    return np.finfo(dtype).minexp


def test_huge_matrix(check, make_system, top):
    check(make_system(rows=top - 1))


def test_huge_matrix_and_ordinary_b(check, make_system, top):
    check(make_system(rows=top - 12, b=12 - top))


def test_tiny_matrix(check, make_system, bottom):
    check(make_system(rows=bottom + 12))


def test_subnormal_matrix(check, make_system, bottom):
    check(make_system(rows=bottom - 4))


def test_rows_of_mixed_scales(check, make_system, rng, n):
    check(make_system(rows=rng.permutation(np.linspace(-30, 30, n).astype(int))))


def test_rows_from_subnormal_to_huge(check, make_system, rng, n, bottom, top):
    check(make_system(rows=rng.permutation(np.linspace(bottom - 4, top - 1, n).astype(int))))


@pytest.mark.parametrize("column", [0, -1], ids=["first", "last"])
def test_subnormal_column(check, make_system, n, bottom, column):
    columns = np.zeros(n, int)
    columns[column] = bottom - 4
    # Its pivot is tiny beside the rest of its row, which is what the warning looks for.
    check(make_system(columns=columns, b=-10), worst=Status.NEAR_SINGULAR)


def test_huge_b(check, make_system, top):
    check(make_system(rows=2, b=top - 2))


def test_subnormal_b(check, make_system, bottom):
    check(make_system(rows=-40, b=bottom + 36))


def test_subnormal_b_and_x(check, make_system, bottom):
    check(make_system(b=bottom - 4))
