"""Jobs that take a chosen amount of time or memory, from requests of a few kilobytes."""

import numpy as np

from harness.stub import from_wire, reduce_request, reduce_step, run_request
from solvent.v1.operations_pb2 import Step

# About how many products the server expects a kind of device to add up in a second.
_PRODUCTS_PER_SECOND = {"cpu": 125e6, "cuda": 100e9}
_LONGEST_SIDE = 2048  # The job holds three square arrays, which then take 48 MiB.
_MOST_STEPS = 250


def busy_request(device, seconds, held=None, **fields):
    """Multiplies matrices of zeros again and again for about `seconds` on a device like this one.

    Its output is "total", which is 0. `held` is a further input, which the job keeps to its end.
    """
    products = seconds * _PRODUCTS_PER_SECOND[device.split(":")[0]]
    side = min(round((products / 4) ** (1 / 3)), _LONGEST_SIDE)
    repeats = min(round(products / side**3), _MOST_STEPS)
    inputs = {"no x": np.empty((side, 1, side, 0), "f4"), "no y": np.empty((side, side, 0), "f4")}
    steps = [
        *(reduce_step("sum", f"no {name}", name, axes=[-1]) for name in "xy"),
        *(Step(inputs=["x", "y"], outputs=[f"z{i}"], vecdot={}) for i in range(repeats)),
        reduce_step("sum", f"z{repeats - 1}", "total"),
    ]
    if held is not None:
        inputs["held"] = held
        steps.append(reduce_step("sum", "held", "unused"))
    return run_request(inputs, steps, ["total"], **fields)


def endless_request(device, held=None, **fields):
    """Runs until the test cancels it: for an hour on a CPU, and for some seconds on a GPU."""
    return busy_request(device, 3600, held, **fields)


def roomy_request(size, **fields):
    """Needs `size` bytes of a device, and a little more. Its output is "total", which is 0."""
    steps = [reduce_step("sum", "nothing", "zeros", axes=[1]), reduce_step("sum", "zeros", "total")]
    return run_request({"nothing": np.empty((size // 8, 0))}, steps, ["total"], **fields)


def copy_step(x, result):
    """Copies an array whose last axis has length 1."""
    return reduce_step("max", x, result, axes=[-1], keepdims=True)


def assert_carries_on(stub):
    assert from_wire(stub.Reduce(reduce_request("sum", [1.0, 2.0])).result) == 3
