"""RunStream gives what Run gives. Jobs of this size are staged whole on the host."""

import numpy as np
import pytest

from harness.reductions import REDUCTIONS, reduce_every_way
from harness.streams import run_stream
from harness.stub import (
    assert_same_bits,
    from_wire,
    reduce_step,
    run_request,
    solve_request,
    solve_step,
)
from harness.systems import assert_solves, random_systems
from solvent.v1.solvers_pb2 import SYSTEM_STATUS_SINGULAR


@pytest.mark.parametrize(
    ("count", "n", "chunk_bytes"), [(3, 4, 1), (501, 8, 4099), (1500, 32, 1_000_003)]
)
def test_solve_has_the_bits_of_a_unary_one(stub, stock_stub, rng, dtype, count, n, chunk_bytes):
    a, b = random_systems(rng, (count,), n, 2, dtype)
    a[1] = 0
    unary = stub.Solve(solve_request(a, b))
    outputs = run_stream(
        stock_stub, {"a": a, "b": b}, [solve_step()], ["x", "status"], chunk_bytes=chunk_bytes
    ).outputs
    assert_same_bits(outputs["x"], from_wire(unary.x))
    assert_same_bits(outputs["status"], from_wire(unary.status))
    assert np.flatnonzero(outputs["status"]).tolist() == [1]


def test_solve_by_the_library(stock_stub, rng, dtype):
    a, b = random_systems(rng, (5,), 170, 3, dtype)
    assert_solves(
        a, b, run_stream(stock_stub, {"a": a, "b": b}, [solve_step()], ["x"]).outputs["x"]
    )


def test_reductions_have_the_bits_of_unary_ones(stub, stock_stub, rng, dtype):
    x = rng.normal(size=(301, 1009)).astype(dtype)
    steps = [reduce_step(op, "x", name, axes=[0], **how) for name, (op, how) in REDUCTIONS.items()]
    outputs = run_stream(stock_stub, {"x": x}, steps, list(REDUCTIONS)).outputs
    for name, expected in reduce_every_way(stub, x, axis=0).items():
        assert_same_bits(outputs[name], expected)


def test_empty_input_and_empty_outputs(stock_stub):
    inputs = {"a": np.empty((0, 3, 3)), "b": np.ones(3)}
    steps = [solve_step(), reduce_step("sum", "x", "total")]
    outputs = run_stream(stock_stub, inputs, steps, ["x", "status", "total"]).outputs
    assert_same_bits(outputs["x"], np.empty((0, 3)))
    assert_same_bits(outputs["status"], np.empty(0, "uint8"))
    assert outputs["total"] == 0


@pytest.fixture(params=["Run", "RunStream"])
def outputs_of(request, stock_stub):
    """Runs a job by one of the two methods, and returns its outputs as NumPy arrays."""

    def run(*arguments, **fields):
        if request.param == "RunStream":
            return run_stream(stock_stub, *arguments, **fields).outputs
        outputs = stock_stub.Run(run_request(*arguments, **fields)).outputs
        return {name: from_wire(array) for name, array in outputs.items()}

    return run


@pytest.mark.parametrize("count", [3, 20_001])
def test_check_comes_back_only_with_something_in_it(outputs_of, rng, count):
    a, b = random_systems(rng, (count,), 2, 1, "float64")
    job = ({"a": a, "b": b}, [solve_step(), reduce_step("norm", "x", "size")])
    assert set(outputs_of(*job, ["size"], checks=["status"])) == {"size"}
    assert outputs_of(*job, checks=["status"]) == {}

    a[-1] = 0
    outputs = outputs_of(*job, ["size"], checks=["status"])
    assert np.isnan(outputs["size"])
    assert outputs["status"].tolist() == [0] * (count - 1) + [SYSTEM_STATUS_SINGULAR]


def test_each_check_is_judged_alone(outputs_of):
    inputs = {"good": np.eye(2), "bad": np.zeros((2, 2)), "b": np.ones(2)}
    steps = [solve_step(a=name, x=f"x of {name}", status=f"of {name}") for name in ("good", "bad")]
    outputs = outputs_of(inputs, steps, checks=["of good", "of bad"])
    assert outputs == {"of bad": SYSTEM_STATUS_SINGULAR}
