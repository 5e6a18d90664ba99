"""Bad requests are refused by name before any device sees them, and the server carries on."""

import re

import grpc
import numpy as np
import pytest
from grpc import StatusCode

from harness.jobs import assert_carries_on
from harness.refusals import CODES
from harness.settings import PATIENCE
from harness.stub import (
    Stub,
    reason_of,
    reduce_options,
    reduce_request,
    reduce_step,
    run_request,
    solve_request,
    solve_step,
    to_wire,
)
from solvent.v1.array_pb2 import DTYPE_FLOAT32, DTYPE_FLOAT64, Array
from solvent.v1.operations_pb2 import Step
from solvent.v1.reductions_pb2 import ReduceOptions
from solvent.v1.service_pb2 import ReduceRequest, RunRequest, SolveRequest
from solvent.v1.solvers_pb2 import SolveOptions

METHODS = {SolveRequest: "Solve", ReduceRequest: "Reduce", RunRequest: "Run"}
SYSTEM = {"a": np.eye(2), "b": np.ones(2)}


def ones(*shape, dtype="float64"):
    return np.ones(shape, dtype)


def assert_refused(stub, request, reason, pattern):
    finished = [device.finished_jobs for device in stub.describe().devices]
    with pytest.raises(grpc.RpcError) as refusal:
        getattr(stub, METHODS[type(request)])(request)

    error = refusal.value
    assert (error.code(), reason_of(error)) == (CODES[reason], reason), error.details()
    assert re.search(pattern, error.details())

    description = stub.describe()
    assert [device.finished_jobs for device in description.devices] == finished
    assert (description.queue_jobs, description.queue_bytes) == (0, 0)
    assert_carries_on(stub)


def cases(names, table):
    """Parametrises a test from a dict, whose keys name the cases."""
    return pytest.mark.parametrize(names, list(table.values()), ids=list(table))


def float64(shape, **elements):
    return Array(dtype=DTYPE_FLOAT64, shape=shape, **elements)


BAD_ARRAYS = {
    "short data": (float64([2, 2], data=bytes(31)), "BAD_LENGTH", "data.*31.*32"),
    "long data": (float64([2, 2], data=bytes(40)), "BAD_LENGTH", "data.*40.*32"),
    "no data": (float64([2, 2]), "BAD_LENGTH", "data.*0.*32"),
    "data of no elements": (float64([0, 0], data=bytes(8)), "BAD_LENGTH", "data.*8.*0"),
    "data of another dtype": (
        Array(dtype=DTYPE_FLOAT32, shape=[2, 2], data=bytes(32)),
        "BAD_LENGTH",
        "data.*32.*16",
    ),
    "too few values": (float64([2, 2], values=[1, 2, 3]), "BAD_LENGTH", "values.*3.*4"),
    "too many values": (float64([2, 2], values=range(5)), "BAD_LENGTH", "values.*5.*4"),
    "data and values": (
        float64([2, 2], data=bytes(32), values=range(4)),
        "BAD_LENGTH",
        "data.*values|values.*data",
    ),
    "claims terabytes": (float64([2**20, 2**20], data=bytes(8)), "BAD_LENGTH", f"data.*{2**43}"),
    "negative lengths": (float64([-2, -2], data=bytes(32)), "BAD_SHAPE", r"\[-2, -2\]"),
    "elements overflow": (float64([2**32, 2**32]), "SIZE_OVERFLOW", f"{2**32}, {2**32}"),
    "bytes overflow": (float64([2**61 + 4], data=bytes(32)), "SIZE_OVERFLOW", f"{2**61 + 4}"),
    "overflow beside a zero": (float64([0, 2**62, 2**62]), "SIZE_OVERFLOW", f"{2**62}"),
    "too many axes": (float64([1] * 1000, data=bytes(8)), "LIMIT_EXCEEDED", "1000 axes"),
    "no dtype": (Array(shape=[2, 2], data=bytes(32)), "BAD_DTYPE", "dtype"),
    "unknown dtype": (Array(dtype=99, shape=[2, 2], data=bytes(32)), "BAD_DTYPE", "dtype.*99"),
    "uint8": (to_wire(ones(2, 2), "uint8"), "BAD_DTYPE", "dtype.*uint8"),
}


@cases(("array", "reason", "detail"), BAD_ARRAYS)
def test_bad_array_in_any_field(stub, array, reason, detail):
    good = to_wire(np.eye(2))
    requests = {
        "a": SolveRequest(a=array, b=good),
        "b": SolveRequest(a=good, b=array),
        "x": ReduceRequest(x=array, options=reduce_options("sum")),
    }
    for field, request in requests.items():
        assert_refused(stub, request, reason, f'(input "{field}":|: {field} has).*({detail})')


BAD_SOLVES = {
    "not square": (ones(2, 3), ones(2), "BAD_SHAPE", r"a has shape \[2, 3\]; expected square"),
    "a is a vector": (ones(2), ones(2), "BAD_SHAPE", r"a has shape \[2\]; expected"),
    "a is a scalar": (ones(), ones(1), "BAD_SHAPE", r"a has shape \[\]; expected"),
    "b is a scalar": (ones(1, 1), ones(), "BAD_SHAPE", r"b has shape \[\]; expected \[1\]"),
    "b is too long": (ones(2, 2), ones(3), "BAD_SHAPE", r"b has shape \[3\]; expected \[2\]"),
    "b is a stack of vectors": (ones(5, 2, 2), ones(5, 2), "BAD_SHAPE", r"b has shape \[5, 2\]"),
    "batches differ": (ones(5, 2, 2), ones(4, 2, 1), "BAD_SHAPE", r"b has .*broadcast with \[5\]"),
    "dtypes differ": (
        ones(2, 2),
        ones(2, dtype="float32"),
        "BAD_DTYPE",
        "b has dtype float32; expected float64",
    ),
    "broadcast overflows": (
        ones(2**40, 1, 0, 0),
        ones(2**40, 0, 1),
        "SIZE_OVERFLOW",
        "x: shape .* overflows",
    ),
}


@cases(("a", "b", "reason", "pattern"), BAD_SOLVES)
def test_bad_solve(stub, a, b, reason, pattern):
    assert_refused(stub, solve_request(a, b), reason, pattern)


BAD_REDUCTIONS = {
    "no op": (ReduceOptions(), "UNKNOWN_OPERATION", r"\bop\b"),
    "unknown op": (ReduceOptions(op=99), "UNKNOWN_OPERATION", r"\bop\b.*99"),
    "axis too large": (reduce_options("sum", axes=[3]), "BAD_OPTION", r"ax[ei]s.*\b3"),
    "axis too small": (reduce_options("sum", axes=[-4]), "BAD_OPTION", "ax[ei]s.*-4"),
    "axis past 32 bits": (reduce_options("sum", axes=[2**32]), "BAD_OPTION", f"ax[ei]s.*{2**32}"),
    "an axis twice": (reduce_options("sum", axes=[0, -3]), "BAD_OPTION", "axes.*0 twice"),
    "ddof for a sum": (reduce_options("sum", ddof=1), "BAD_OPTION", "ddof.*1"),
    "ddof is NaN": (reduce_options("var", ddof=np.nan), "BAD_OPTION", "ddof.*nan"),
    "ord for a sum": (reduce_options("sum", ord="NORM_ORDER_ONE"), "BAD_OPTION", r"\bord\b"),
    "unknown ord": (reduce_options("norm", ord=99), "BAD_OPTION", r"\bord\b.*99"),
    "min of nothing": (reduce_options("min", axes=[1]), "BAD_SHAPE", r"\bx\b.*\[2, 0, 4\]"),
}


@cases(("options", "reason", "pattern"), BAD_REDUCTIONS)
def test_bad_reduction(stub, options, reason, pattern):
    assert_refused(stub, ReduceRequest(x=to_wire(ones(2, 0, 4)), options=options), reason, pattern)


def test_missing_array(stub):
    good = to_wire(np.eye(2))
    requests = {
        "a": SolveRequest(b=good),
        "b": SolveRequest(a=good),
        "x": ReduceRequest(options=reduce_options("sum")),
    }
    for field, request in requests.items():
        assert_refused(stub, request, "BAD_DTYPE", f'input "{field}": .*missing')


BAD_CHAINS = {
    "no steps": ([], ["a"], "UNKNOWN_OPERATION", "steps is empty.*keep"),
    "no outputs": ([solve_step()], [], "BAD_NAME", "outputs"),
    "no operation": ([Step(inputs=["a"], outputs=["r"])], ["r"], "UNKNOWN_OPERATION", "step.*0"),
    "unknown input": ([solve_step(b="absent")], ["x"], "BAD_NAME", "step.*0.*absent"),
    "input from a later step": (
        [reduce_step("sum", "x", "r"), solve_step()],
        ["r"],
        "BAD_NAME",
        r"step.*0.*\bx\b",
    ),
    "unknown output": ([solve_step()], ["absent"], "BAD_NAME", "outputs.*absent"),
    "output is an input": ([solve_step()], ["b"], "BAD_NAME", r"outputs.*\bb\b"),
    "output asked for twice": ([solve_step()], ["x", "x"], "BAD_NAME", 'outputs names "x"'),
    "name used twice": ([solve_step(x="b")], ["b"], "BAD_NAME", r"step.*0.*\bb\b"),
    "too few inputs": (
        [Step(inputs=["a"], outputs=["x", "status"], solve=SolveOptions())],
        ["x"],
        "BAD_NAME",
        "step.*0.*inputs",
    ),
    "too few outputs": (
        [Step(inputs=["a", "b"], outputs=["x"], solve=SolveOptions())],
        ["x"],
        "BAD_NAME",
        "step.*0.*outputs",
    ),
    "later step's dtype": (
        [solve_step(), reduce_step("max", "status", "worst")],
        ["worst"],
        "BAD_DTYPE",
        "step.*1.*uint8",
    ),
}


@cases(("steps", "outputs", "reason", "pattern"), BAD_CHAINS)
def test_bad_chain(stub, steps, outputs, reason, pattern):
    assert_refused(stub, run_request(SYSTEM, steps, outputs), reason, pattern)


def test_limits_are_those_that_describe_reports(stub):
    limits = stub.describe().limits

    def with_steps(count):
        return run_request(SYSTEM, [reduce_step("sum", "a", f"r{i}") for i in range(count)], ["r0"])

    def with_rank(rank):
        return ReduceRequest(x=float64([1] * rank, data=bytes(8)), options=reduce_options("sum"))

    stub.Run(with_steps(limits.max_steps))
    assert_refused(
        stub, with_steps(limits.max_steps + 1), "LIMIT_EXCEEDED", f"steps.*{limits.max_steps}"
    )
    stub.Reduce(with_rank(limits.max_rank))
    assert_refused(
        stub, with_rank(limits.max_rank + 1), "LIMIT_EXCEEDED", f"axes.*{limits.max_rank}"
    )


def test_small_request_whose_reply_cannot_fit(stub):
    limit = str(stub.describe().limits.max_message_bytes)
    broadcast = solve_request(ones(2**15, 1, 1, 1), ones(2**15, 1, 1))
    assert_refused(stub, broadcast, "REPLY_TOO_LARGE", limit)
    assert_refused(stub, reduce_request("sum", ones(2**40, 0), axes=[1]), "REPLY_TOO_LARGE", limit)


def test_intermediate_too_large_for_the_device(stub):
    inputs = {"a": ones(2**16, 1, 1, 1), "b": ones(2**16, 1, 1)}
    request = run_request(inputs, [solve_step(), reduce_step("sum", "x", "r")], ["r"])
    assert_refused(stub, request, "JOB_TOO_LARGE", str(stub.describe().devices[0].pool_limit_bytes))


def test_job_too_large_for_the_device(start_server, device):
    with Stub(start_server(devices=device, device_memory="64MiB").address) as stub:
        request = solve_request(ones(2**12, 1, 1, 1), ones(2**12, 1, 1))  # x takes 128 MiB.
        assert_refused(stub, request, "JOB_TOO_LARGE", str(64 << 20))


def test_job_too_large_for_the_queue(start_server):
    with Stub(start_server(queue_memory="1MiB").address) as stub:
        assert_refused(stub, reduce_request("sum", ones(2**18)), "JOB_TOO_LARGE", str(1 << 20))


def test_request_past_the_message_limit(start_server):
    with Stub(start_server(max_message_size="1MiB").address) as stub:
        with pytest.raises(grpc.RpcError) as refusal:
            stub.Reduce(reduce_request("sum", ones(2**17 + 1)))
        assert refusal.value.code() == StatusCode.RESOURCE_EXHAUSTED
        assert str(1 << 20) in refusal.value.details()
        assert_carries_on(stub)


def test_unknown_method(stub):
    with pytest.raises(grpc.RpcError) as refusal:
        stub.channel.unary_unary("/solvent.v1.ComputeService/Invert")(b"", timeout=PATIENCE)
    assert refusal.value.code() == StatusCode.UNIMPLEMENTED
    assert_carries_on(stub)


def test_truncated_message(stub):
    truncated = solve_request(**SYSTEM).SerializeToString()[:-1]
    with pytest.raises(grpc.RpcError):
        stub.channel.unary_unary("/solvent.v1.ComputeService/Solve")(truncated, timeout=PATIENCE)
    assert_carries_on(stub)
