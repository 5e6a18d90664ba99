"""Sweeps through the raw stub, and plain NumPy to check them by."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np

import dsl_channel
from harness.stub import assert_same_bits, run_step

# One for each of a GPU's kernels, and some that those pad.
ORDERS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 24, 29, 32]


@dataclasses.dataclass(frozen=True)
class Family:
    """A sweep's inputs."""

    a0: Any
    ak: Any
    b0: Any
    bk: Any
    values: list
    c: Any = None
    lower: Any = None
    upper: Any = None
    costs: list = ()

    @property
    def lengths(self):
        return tuple(map(len, self.values))

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    def inputs(self):
        arrays = [self.a0, self.ak, self.b0, self.bk, self.c, self.lower, self.upper]
        return [*arrays, *self.values, *self.costs]

    def map(self, function):
        def apply(field):
            if isinstance(field, list | tuple):
                return [function(array) for array in field]
            return None if field is None else function(field)

        return Family(**{name: apply(field) for name, field in vars(self).items()})

    def astype(self, dtype):
        return self.map(lambda array: np.asarray(array, dtype))


class Found(NamedTuple):
    """A sweep's outputs."""

    index: Any
    objective: Any
    x: Any
    feasible: Any
    singular: Any
    all_x: Any = None


def sweep(stub, family, **options):
    outputs = 6 if options.get("keep_x") else 5
    return Found(*run_step(stub, family.inputs(), outputs, sweep=options))


def assert_same_results(actual, expected):
    for one, other in zip(actual[:5], expected[:5], strict=True):
        assert_same_bits(one, other)


def random_family(rng, order, lengths, batch=(), dtype="float64"):
    """Its systems are well conditioned, but only if their rows are exchanged."""
    count = len(lengths)

    def uniform(*core):
        return rng.uniform(-1, 1, (*batch, *core))

    dominant = (uniform(order, order) + (2 * order + 2) * np.eye(order))[
        ..., rng.permutation(order), :
    ]
    bounds = (1 + uniform(order) / 4) * (0.7 + math.log(order) / 4) / (2 * order + 2)
    return Family(
        a0=dominant,
        ak=uniform(count, order, order) / max(count, 1),
        b0=uniform(order) / 2,
        bk=uniform(count, order) / math.sqrt(max(count, 1)),
        values=[rng.uniform(-1, 1, length) for length in lengths],
        c=uniform(order),
        lower=-bounds,
        upper=bounds,
        costs=[rng.uniform(0, 0.1, length) for length in lengths],
    ).astype(dtype)


def coarse_family(rng, order, dtype):
    """In sixty-fourths, so that its systems are the same however they are rounded."""

    def draw(*shape):
        return rng.integers(-64, 65, shape) / 64

    arrays = draw(order, order), draw(2, order, order), draw(order), draw(2, order)
    return Family(*arrays, [draw(9), draw(11)]).astype(dtype)


def priced_family(costs, order=1, dtype="float64"):
    """Its objective is the sum of the costs, and x[0] is the first parameter's place."""
    count = len(costs)
    bk = np.zeros((count, order))
    bk[0, 0] = 1
    values = [np.arange(len(cost)) for cost in costs]
    zeros = np.zeros((count, order, order))
    return Family(np.eye(order), zeros, np.zeros(order), bk, values, costs=costs).astype(dtype)


def dsl_family(gains, prices):
    """Sweep it with a tolerance of 1e-12."""
    lines = len(prices)
    return Family(
        *dsl_channel.power_systems(gains),
        c=np.array(prices, float),
        lower=np.zeros(lines),
        costs=[-dsl_channel.BITS] * lines,
    )


def places_of(numbers, lengths):
    """[..., K]: each parameter's place at each of those points."""
    places = np.empty((*np.shape(numbers), len(lengths)), np.int64)
    for k in reversed(range(len(lengths))):
        numbers, places[..., k] = np.divmod(numbers, lengths[k])
    return places


def numbers_of(index, lengths):
    numbers = np.zeros(index.shape[:-1], np.int64)
    for k, length in enumerate(lengths):
        numbers = numbers * length + index[..., k]
    return numbers


def systems_at(family, numbers):
    """In float64: a [..., points, n, n], b [..., points, n] and the costs, [points]."""
    family = family.astype("float64")
    places = places_of(numbers, family.lengths)
    t = np.empty(places.shape)
    for k, values in enumerate(family.values):
        t[:, k] = values[places[:, k]]
    a = family.a0[..., None, :, :] + np.einsum("pk,...kij->...pij", t, family.ak)
    b = family.b0[..., None, :] + t @ family.bk
    costs = sum((cost[places[:, k]] for k, cost in enumerate(family.costs)), np.zeros(len(t)))
    return a, b, costs


def assert_backward_stable(stub, family):
    """For a coarse_family."""
    found = sweep(stub, family, keep_x=True)
    assert found.singular <= 1
    solved = np.flatnonzero(np.isfinite(found.all_x).all(axis=1))
    assert len(solved) == found.feasible == math.prod(family.lengths) - found.singular

    a, b, _ = systems_at(family, solved)
    x = found.all_x[solved].astype(np.longdouble)
    residuals = np.abs(b - np.einsum("pij,pj->pi", a, x)).max(axis=1)
    scales = np.abs(a).sum(axis=2).max(axis=1) * np.abs(x).max(axis=1) + np.abs(b).max(axis=1)
    assert (residuals <= 4 * len(family.a0) * np.finfo(family.a0.dtype).eps * scales).all()


def check_by_brute_force(stub, family, top=1, tol=0.0, points=None):
    """For a random_family. Returns the sweep's results."""
    options = {"top": top, "tol": tol}
    if points:
        options["points"] = {"begin": points.start, "end": points.stop}
    points = points or range(math.prod(family.lengths))
    found = sweep(stub, family, keep_x=True, **options)
    assert_same_results(sweep(stub, family, **options), found)

    a, b, costs = systems_at(family, np.arange(points.start, points.stop))
    x = np.broadcast_to(np.linalg.solve(a, b[..., None])[..., 0], found.all_x.shape)
    error = 32 * np.finfo(family.a0.dtype).eps
    np.testing.assert_allclose(found.all_x, x, rtol=0, atol=error)

    # The sweep's own x decides, since another might round to the other side of a bound.
    feasible = np.ones(x.shape[:-1], bool)
    if family.lower is not None:
        feasible &= (family.lower[..., None, :] - tol <= found.all_x).all(axis=-1)
    if family.upper is not None:
        feasible &= (found.all_x <= family.upper[..., None, :] + tol).all(axis=-1)
    np.testing.assert_array_equal(found.feasible, feasible.sum(axis=-1), strict=True)
    np.testing.assert_array_equal(found.singular, np.zeros_like(found.feasible), strict=True)

    products = 0 if family.c is None else (family.c[..., None, :] * x).sum(axis=-1)
    objectives = np.where(feasible, products + costs, np.inf)
    filled = np.arange(top) < found.feasible[..., None]
    ranked = np.sort(objectives)[..., :top]
    np.testing.assert_allclose(found.objective[..., : len(points)], ranked, rtol=0, atol=error)
    assert (found.index[~filled] == -1).all()
    assert (found.objective[~filled] == np.inf).all()
    assert np.isnan(found.x[~filled]).all()

    rows = np.where(filled, numbers_of(found.index, family.lengths) - points.start, 0)
    own = np.take_along_axis(objectives, rows, axis=-1)
    np.testing.assert_allclose(found.objective[filled], own[filled], rtol=0, atol=error)
    own_x = np.take_along_axis(found.all_x, rows[..., None], axis=-2)
    assert_same_bits(found.x[filled], own_x[filled])
    earlier, later = found.objective[..., :-1], found.objective[..., 1:]
    in_order = (earlier < later) | ((earlier == later) & (rows[..., :-1] < rows[..., 1:]))
    assert in_order[filled[..., 1:]].all()
    return found
