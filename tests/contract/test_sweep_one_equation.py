"""Sweeps whose last parameter changes one equation, so that a GPU shares the work on the rest."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.stub import assert_same_bits
from harness.sweeps import (
    Family,
    assert_backward_stable,
    check_by_brute_force,
    coarse_family,
    places_of,
    random_family,
    sweep,
)

every_order = pytest.mark.parametrize("order", range(3, 9))


def confined(family, equations):
    """The family, with its last parameter in only that equation of each problem."""
    others = np.arange(family.a0.shape[-1]) != np.expand_dims(equations, -1)
    ak, bk = family.ak.copy(), family.bk.copy()
    ak[..., -1, :, :][others] = bk[..., -1, :][others] = 0
    return family.but(ak=ak, bk=bk)


@every_order
def test_any_equation(stub, rng, order, dtype):
    family = confined(random_family(rng, order, (3, 5, 9), (order,), dtype), range(order))
    check_by_brute_force(stub, family, top=7)


@every_order
def test_pivots_that_differ_from_row_to_row_are_backward_stable(stub, rng, order, dtype):
    assert_backward_stable(stub, confined(coarse_family(rng, order, dtype), 1))


@every_order
def test_equal_rows_are_singular(stub, rng, order, dtype):
    family = confined(random_family(rng, order, (3, 9), (2,), dtype), [1, 0])
    family.values[-1][::4] = 0
    family.a0[:, -1], family.ak[:, 0, -1] = family.a0[:, 0], family.ak[:, 0, 0]
    found = sweep(stub, family)
    assert found.singular.tolist() == [27, 9]


def test_equal_columns_are_singular(stub, dtype):
    # The pivot -6 leaves rounding noise, where the usual one, 8, leaves zeros.
    a0 = np.array([[-6, -6, 4], [8, 8, 0], [0, 0, 2]])
    ak = np.zeros((1, 3, 3))
    ak[0, 2, 2] = 1
    found = sweep(stub, Family(a0, ak, np.ones(3), np.zeros((1, 3)), [np.arange(9)]).astype(dtype))
    assert (found.singular, found.feasible) == (9, 0)


def test_long_runs_have_the_bits_of_short_ones(stub, rng, dtype):
    family = random_family(rng, 4, (9, 40, 16), (2000,), dtype)
    family = confined(family, rng.integers(4, size=2000))
    names = ["a0", "ak", "b0", "bk", "c", "lower", "upper"]
    few = family.but(**{name: getattr(family, name)[:5] for name in names})
    options = {"top": 3, "points": {"begin": 5, "end": 5755}}
    for many, alone in zip(
        sweep(stub, family, **options)[:5], sweep(stub, few, **options)[:5], strict=True
    ):
        assert_same_bits(many[:5], alone)


@pytest.mark.parametrize("top", [1, 5])
def test_ordinary_extreme_and_singular_points_in_one_run(stub, rng, dtype, top):
    # x is (1, 1, 1 / t), and the objective is the cost alone.
    problems, lengths = 64, (1000, 100)
    ak = np.zeros((2, 3, 3))
    ak[1, 2, 2] = 1
    t = rng.choice([2, np.finfo(dtype).max / 4, 0, np.nan], lengths[1])
    costs = [rng.integers(0, 50, lengths[0]), rng.integers(0, 2, lengths[1])]
    b0 = np.ones((problems, 3))
    family = Family(np.diag([1, 1, 0]), ak, b0, ak[:, 0], [costs[0], t], costs=costs).astype(dtype)
    found = sweep(stub, family, top=top)

    assert_array_equal(found.feasible, lengths[0] * (t > 0).sum())
    assert_array_equal(found.singular, lengths[0] * (t == 0).sum())
    objectives = np.add.outer(costs[0], np.where(t > 0, costs[1], np.inf)).ravel()
    expected = places_of(np.argsort(objectives, kind="stable")[:top], lengths)
    assert_array_equal(found.index, np.broadcast_to(expected, found.index.shape))
