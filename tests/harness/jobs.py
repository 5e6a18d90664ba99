"""Jobs that take a chosen amount of time or memory, from requests of a few kilobytes."""

import numpy as np

from harness.stub import from_wire, reduce_request, reduce_step, run_request, solve_step

# About how many systems of order 32 the server expects a kind of device to solve in a second.
_SYSTEMS_PER_SECOND = {"cpu": 80_000, "cuda": 40_000_000}
_MATRIX = np.eye(32, dtype="float32")


def busy_request(device, seconds, a=_MATRIX, **fields):
    """Factors `a` again and again for about `seconds` on a device like this one.

    Its output is "total", which is 0.
    """
    systems = int(seconds * _SYSTEMS_PER_SECOND[device.split(":")[0]])
    repeats = 1 + systems // 2**24  # Each system's status takes a byte while its step runs.
    steps = [solve_step(x=f"x{i}", status=f"status{i}") for i in range(repeats)]
    inputs = {"a": a, "b": np.empty((systems // repeats, 32, 0), "float32")}
    return run_request(inputs, [*steps, reduce_step("sum", "x0", "total")], ["total"], **fields)


def endless_request(device, a=_MATRIX, **fields):
    """Runs until the test cancels it."""
    return busy_request(device, 3600 if device.startswith("cpu") else 100, a, **fields)


def roomy_request(size, **fields):
    """Needs `size` bytes of a device, and a little more. Its output is "total", which is 0."""
    steps = [reduce_step("sum", "nothing", "zeros", axes=[1]), reduce_step("sum", "zeros", "total")]
    return run_request({"nothing": np.empty((size // 8, 0))}, steps, ["total"], **fields)


def copy_step(x, result):
    """Copies an array whose last axis has length 1."""
    return reduce_step("max", x, result, axes=[-1], keepdims=True)


def assert_carries_on(stub):
    assert from_wire(stub.Reduce(reduce_request("sum", [1.0, 2.0])).result) == 3
