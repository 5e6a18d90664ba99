"""A sweep's systems and their solutions, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dsl_channel
from harness.stub import assert_same_bits, from_wire, reduce_step, run_request
from harness.sweeps import (
    ORDERS,
    assert_backward_stable,
    assert_same_results,
    check_by_brute_force,
    coarse_family,
    dsl_family,
    random_family,
    sweep,
)
from solvent.v1 import operations_pb2


def test_two_dsl_lines_carry_the_known_bits(stub):
    found = sweep(stub, dsl_family(dsl_channel.gains(2), [640, 2560]), tol=1e-12)
    assert found.index.sum(axis=(0, 1)).tolist() == [358, 2439]
    assert found.objective.sum() == pytest.approx(-2472.044013, abs=5e-7)


def test_the_dsl_model_has_the_reference_gains(stub, data_dir):
    reference = np.load(data_dir / "dsl/gains_2.npy")
    assert_allclose(dsl_channel.gains(2), reference, rtol=1e-10)
    found = sweep(stub, dsl_family(reference, [640, 2560]), tol=1e-12)
    assert found.index.sum(axis=(0, 1)).tolist() == [358, 2439]


@pytest.mark.parametrize("order", ORDERS)
def test_random_families(stub, rng, order, dtype):
    family = random_family(rng, order, (3, 5, 9), (3,), dtype)
    peaks = np.abs(sweep(stub, family, keep_x=True).all_x).max(axis=-1)
    bound = np.full(order, np.median(peaks))
    found = check_by_brute_force(stub, family.but(lower=-bound, upper=bound), top=7, tol=2**-12)
    assert 0 < found.feasible.sum() < 3 * 135  # The bounds matter.


@pytest.mark.parametrize("order", ORDERS)
def test_pivots_that_differ_from_point_to_point_are_backward_stable(stub, rng, order, dtype):
    assert_backward_stable(stub, coarse_family(rng, order, dtype))


@pytest.mark.parametrize("order", [2, 10])
@pytest.mark.parametrize(
    "lengths", [(), (1,), (1001,), (50, 1), (1, 1, 13, 1), (201, 2), (2,) * 9, (1,) * 62 + (3, 2)]
)
def test_any_grid(stub, rng, order, lengths):
    check_by_brute_force(stub, random_family(rng, order, lengths, (2,)), top=3)


@pytest.mark.parametrize(
    ("order", "lengths", "top"),
    [(2, (7, 23, 2, 16, 16), 1), (1, (3, 23_003), 40), (1, (3,) * 10, 3), (10, (5, 13, 3, 23), 2)],
)
def test_grids_so_large_that_a_gpu_thread_takes_many_points(stub, rng, order, lengths, top):
    check_by_brute_force(stub, random_family(rng, order, lengths, (23,), "float32"), top=top)


def test_many_problems_of_few_points(stub, rng):
    family = random_family(rng, 2, (2, 2))
    check_by_brute_force(stub, family.but(b0=rng.uniform(-1, 1, (150_001, 2))), top=2)


@pytest.mark.parametrize("absent", ["c", "lower", "upper", "costs", "c lower upper costs"])
def test_inputs_may_be_left_out(stub, rng, absent):
    changes = {name: () if name == "costs" else None for name in absent.split()}
    check_by_brute_force(stub, random_family(rng, 3, (6, 7)).but(**changes), top=5)


@pytest.mark.parametrize("order", [3, 13])
def test_leading_axes_broadcast(stub, rng, order):
    batches = {"a0": (2, 1, 1), "ak": (3, 1), "b0": (4,), "bk": (2, 1, 4), "c": (3, 4)}
    batches |= {"lower": (1,), "upper": (2, 3, 1)}
    arrays = {
        name: getattr(random_family(rng, order, (4, 5), batch), name)
        for name, batch in batches.items()
    }
    found = check_by_brute_force(stub, random_family(rng, order, (4, 5)).but(**arrays), top=2)
    assert found.all_x.shape == (2, 3, 4, 20, order)


def test_a_problem_has_the_same_bits_in_any_batch(stub, rng, dtype):
    family = random_family(rng, 4, (16, 16, 16), (300,), dtype)
    together = sweep(stub, family, top=3)
    names = ["a0", "ak", "b0", "bk", "c", "lower", "upper"]
    alone = sweep(stub, family.but(**{name: getattr(family, name)[123] for name in names}), top=3)
    assert_same_results(alone, [np.asarray(output[123]) for output in together[:5]])


def test_resident_inputs(stub, arrays, rng):
    family = random_family(rng, 5, (6, 7), (4,))
    assert_same_results(sweep(stub, family.map(arrays.upload), top=3), sweep(stub, family, top=3))


def test_every_x_feeds_a_later_step(stub, rng):
    family = random_family(rng, 3, (30, 40))
    inputs = {f"in{i}": array for i, array in enumerate(family.inputs())}
    outputs = ["index", "objective", "x", "feasible", "singular", "all_x"]
    steps = [
        operations_pb2.Step(inputs=inputs, outputs=outputs, sweep={"keep_x": True}),
        reduce_step("max", "all_x", "peak"),
    ]
    response = stub.Run(run_request(inputs, steps, ["peak", "index"]))
    found = sweep(stub, family, keep_x=True)
    assert_array_equal(from_wire(response.outputs["peak"]), found.all_x.max())
    assert_same_bits(from_wire(response.outputs["index"]), found.index)
