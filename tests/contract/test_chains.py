"""Jobs of several steps, through Run."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.reductions import assert_near
from harness.stub import from_wire, reduce_step, run_request, solve_step
from harness.systems import assert_solves, random_systems
from solvent import Status


def run(stub, inputs, steps, outputs):
    response = stub.Run(run_request(inputs, steps, outputs))
    assert set(response.outputs) == set(outputs)
    return [from_wire(response.outputs[name]) for name in outputs]


SIZES = pytest.mark.parametrize(("count", "n"), [(3, 4), (501, 8), (5, 70)])


@SIZES
def test_solve_then_reduce_returns_the_scalar_alone(stub, rng, dtype, count, n):
    a, b = random_systems(rng, (count,), n, 2, dtype)
    (x,) = run(stub, {"a": a, "b": b}, [solve_step()], ["x"])
    (size,) = run(stub, {"a": a, "b": b}, [solve_step(), reduce_step("norm", "x", "r")], ["r"])
    assert_solves(a, b, x)
    assert size.dtype == dtype
    assert_near(size, np.sqrt(np.square(x.astype(np.longdouble)).sum()), 4 * n)


@SIZES
def test_a_solution_is_the_next_right_hand_side(stub, rng, dtype, count, n):
    a, b = random_systems(rng, (count,), n, 2, dtype)
    steps = [solve_step(), solve_step(b="x", x="y", status="second")]
    x, y, status, second = run(stub, {"a": a, "b": b}, steps, ["x", "y", "status", "second"])
    assert_solves(a, b, x)
    assert_solves(a, x, y)
    assert_array_equal([status, second], np.zeros((2, count)))


@SIZES
def test_a_solve_leaves_its_inputs_for_later_steps(stub, rng, dtype, count, n):
    a, b = random_systems(rng, (count,), n, 2, dtype)
    steps = [
        solve_step(),
        reduce_step("max", "a", "of_a", axes=[-1]),
        reduce_step("min", "b", "of_b", axes=[-1]),
    ]
    of_a, of_b = run(stub, {"a": a, "b": b}, steps, ["of_a", "of_b"])
    assert_array_equal(of_a, a.max(axis=-1))
    assert_array_equal(of_b, b.min(axis=-1))


@SIZES
def test_one_array_as_both_operands(stub, rng, dtype, count, n):
    a, _ = random_systems(rng, (count,), n, 1, dtype)
    (x,) = run(stub, {"a": a}, [solve_step(b="a")], ["x"])
    assert_solves(a, a, x)


@pytest.mark.parametrize("shape", [(3, 4, 5), (31, 33, 35)], ids=str)
def test_intermediate_outlives_the_steps_between_its_uses(stub, rng, dtype, shape):
    x = rng.integers(-100, 100, shape).astype(dtype)
    steps = [
        reduce_step("sum", "x", "planes", axes=[0]),
        reduce_step("max", "planes", "peaks", axes=[1]),
        reduce_step("min", "x", "unused", axes=[2]),
        reduce_step("argmin", "peaks", "lowest_peak"),
        reduce_step("sum", "planes", "total"),
    ]
    lowest_peak, total = run(stub, {"x": x}, steps, ["lowest_peak", "total"])
    assert lowest_peak == x.sum(axis=0).max(axis=1).argmin()
    assert total == x.sum()


def test_failed_system_flows_on_as_nan(stub):
    inputs = {"a": [np.eye(2), np.zeros((2, 2))], "b": [3.0, 4.0]}
    steps = [solve_step(), reduce_step("norm", "x", "sizes", axes=[1])]
    sizes, status = run(stub, inputs, steps, ["sizes", "status"])
    assert_array_equal(sizes, [5, np.nan])
    assert status.tolist() == [Status.OK, Status.SINGULAR]


def test_empty_intermediate(stub):
    inputs = {"a": np.empty((0, 3, 3)), "b": np.ones(3)}
    (total,) = run(stub, inputs, [solve_step(), reduce_step("sum", "x", "total")], ["total"])
    assert total == 0
