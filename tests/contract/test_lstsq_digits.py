"""Least squares: NIST's certified regressions, and refinement against exact answers."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from harness.least_squares import adjoint, every_route, lstsq, normal
from solvent import Status

NIST_SETS = ["Norris", "NoInt1", "Filip", "Longley", "Wampler1", "Wampler3", "Wampler5"]


def correct_digits(x, certified):
    """Of the worst coefficient, and at most the 15 that NIST gives."""
    worst = max(abs(Fraction(v) / Fraction(text) - 1) for v, text in zip(x, certified, strict=True))
    return -math.log10(max(worst, 1e-15))


@pytest.mark.parametrize("name", NIST_SETS)
def test_nist_regression(stub, data_dir, name):
    entry = json.loads((data_dir / "index.json").read_text())["strd_regression"][name]
    a = np.loadtxt(data_dir / entry["A"], delimiter=",", ndmin=2)
    b = np.loadtxt(data_dir / entry["b"])
    results = [lstsq(stub, a, b, refine) for refine in (False, True)]
    assert [status for _, status in results] == [Status.OK] * 2
    plain, refined = (correct_digits(x, entry["certified_text"]) for x, _ in results)
    print(f"{name}: {plain:.1f} digits, and {refined:.1f} refined")
    assert plain >= entry["digits"]["lapack_qr"] - 1.5
    assert refined >= entry["digits"]["exact_on_csv"] - 1


def nearly_dependent(rng, shape, dtype):
    """Whole numbers, so that products are exact, with a condition number near 1e7."""
    a = np.round(4 * normal(rng, shape, dtype))
    a[:, 1:] += 2**22 * a[:, :1]
    return a


def relative_error(x, expected):
    return np.abs(x - expected).max() / np.abs(expected).max()


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@every_route
def test_refinement_recovers_an_exact_solution_under_a_large_residual(stub, rng, dtype, shape):
    m, n = shape
    # Each row comes twice, with opposite residuals, which are then orthogonal to every column.
    half = nearly_dependent(rng, (m // 2 + 1, n), dtype)
    residual = np.round(1e9 * normal(rng, len(half), dtype))
    expected = np.round(100 * normal(rng, n, dtype))
    a = np.vstack([half, half])
    b = a @ expected + np.concatenate([residual, -residual])
    assert relative_error(lstsq(stub, a, b)[0], expected) > 1e-10
    assert relative_error(lstsq(stub, a, b, refine=True)[0], expected) <= 2**-52


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@every_route
def test_refinement_recovers_an_exact_solution_of_least_norm(stub, rng, dtype, shape):
    rows = nearly_dependent(rng, shape, dtype)
    # It is a combination of the rows, so no other solution is shorter.
    expected = rows[:, 1] - rows[:, 2]
    a = adjoint(rows)
    b = a @ expected
    assert relative_error(lstsq(stub, a, b)[0], expected) > 1e-13
    assert relative_error(lstsq(stub, a, b, refine=True)[0], expected) <= 2**-52
