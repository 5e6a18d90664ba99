"""Small jobs that wait together run as one launch, and no caller can tell but by its report."""

import grpc
import numpy as np
import pytest

from harness.gate import Gate
from harness.metrics import Scrape
from harness.reductions import REDUCTIONS
from harness.stub import (
    Stub,
    assert_same_bits,
    from_wire,
    reduce_request,
    reduce_step,
    run_request,
    solve_request,
    solve_step,
    start_call,
)
from harness.systems import assert_solves, random_systems
from solvent.v1.array_pb2 import Array
from solvent.v1.operations_pb2 import Step
from solvent.v1.solvers_pb2 import SYSTEM_STATUS_NON_FINITE, SYSTEM_STATUS_SINGULAR


def without_report(response):
    copy = type(response)()
    copy.CopyFrom(response)
    copy.ClearField("report")
    return copy.SerializeToString(deterministic=True)


def launch_sizes(responses):
    return [response.report.launch_jobs for response in responses]


@pytest.fixture
def together(tight):
    """Runs requests one by one, then all waiting together, and returns the second replies.

    Each must be the same as its first, bit for bit.
    """

    def run(method, requests):
        alone = [method(request) for request in requests]
        assert set(launch_sizes(alone)) == {1}
        with Gate(tight.address) as gate:
            calls = gate.enqueue(method, requests)
            gate.open()
            responses = [call.result() for call in calls]
        assert list(map(without_report, responses)) == list(map(without_report, alone))
        return responses

    return run


def small_solves(rng, count, n=4, k=1, dtype="float64"):
    """Pairs of a and b, with batches of several shapes."""
    batches = [(), (3,), (1,), (2, 2)]
    return [random_systems(rng, batches[i % len(batches)], n, k, dtype) for i in range(count)]


@pytest.mark.parametrize(("n", "k"), [(1, 1), (5, 3), (16, 1), (32, 2), (4, 8)])
def test_solves_have_the_bits_that_they_have_alone(tight, together, rng, dtype, n, k):
    systems = small_solves(rng, 24, n, k, dtype)
    responses = together(tight.Solve, [solve_request(a, b) for a, b in systems])
    assert max(launch_sizes(responses)) > 1
    for (a, b), response in zip(systems, responses, strict=True):
        assert_solves(a, b, from_wire(response.x))


@pytest.mark.parametrize(
    ("shapes", "axes"),
    [
        ([(1031,), (1, 1031)], []),
        ([(37,), (3, 37), (2, 2, 37)], [-1]),
        ([(19, 5), (3, 19, 5)], [-2]),
        ([(4, 3, 9), (2, 4, 3, 9)], [-1, -3]),
    ],
    ids=["whole", "rows", "columns", "axes apart"],
)
def test_every_reduction_has_the_bits_that_it_has_alone(tight, together, rng, dtype, shapes, axes):
    each = 12
    requests = []
    for op, options in REDUCTIONS.values():
        for i in range(each):
            x = rng.normal(size=shapes[i % len(shapes)]) * 10.0 ** rng.integers(-30, 30)
            x.flat[i] = {1: np.nan, 2: np.inf}.get(i, 0)
            keepdims = i % 5 == 0
            requests.append(
                reduce_request(op, x.astype(dtype), axes=axes, keepdims=keepdims, **options)
            )
    sizes = np.reshape(launch_sizes(together(tight.Reduce, requests)), (len(REDUCTIONS), each))
    assert (sizes.max(axis=1) > 1).all()
    assert sizes.max() <= each


@pytest.mark.parametrize(
    ("op", "dtype", "merges"),
    [
        ("sum", "complex64", True),
        ("sum", "int32", True),
        ("mean", "int64", True),
        ("sum", "int64", False),
        ("vecdot", "float32", True),
        ("vecdot", "complex128", True),
        ("vecdot", "int32", False),
    ],
)
def test_only_what_cannot_overflow_is_coalesced(tight, together, rng, op, dtype, merges):
    if op == "vecdot":
        step = Step(inputs=["x", "y"], outputs=["r"], vecdot={"axis": -2})
    else:
        step = reduce_step(op, "x", "r", axes=[-2])
    requests = [
        run_request(
            {name: rng.normal(0, 999, shape).astype(dtype) for name in step.inputs}, [step], ["r"]
        )
        for shape in [(9, 5), (3, 9, 5)] * 8
    ]
    assert (max(launch_sizes(together(tight.Run, requests))) > 1) == merges


def test_bad_system_is_its_own_callers_alone(tight, together, rng):
    systems = [random_systems(rng, (2,), 6, 1, "float64") for _ in range(24)]
    expected = np.zeros((len(systems), 2), "uint8")
    for i in range(0, len(systems), 3):
        systems[i][0][i % 2] = np.nan if i % 4 == 0 else 0
        expected[i, i % 2] = SYSTEM_STATUS_NON_FINITE if i % 4 == 0 else SYSTEM_STATUS_SINGULAR

    responses = together(tight.Solve, [solve_request(a, b) for a, b in systems])
    assert max(launch_sizes(responses[::3])) > 1
    assert_same_bits(np.stack([from_wire(response.status) for response in responses]), expected)

    job = ([solve_step()], ["x"])
    checked = [run_request({"a": a, "b": b}, *job, checks=["status"]) for a, b in systems]
    responses = together(tight.Run, checked)
    assert max(launch_sizes(responses)) > 1
    assert ["status" in r.outputs for r in responses] == expected.any(axis=1).tolist()


def test_lists_of_values_and_bytes_share_a_launch(tight, together):
    inputs = [Array(values=[i, 0.5]) if i % 2 else [i, 0.5] for i in range(24)]
    responses = together(tight.Reduce, [reduce_request("sum", x) for x in inputs])
    assert max(launch_sizes(responses)) > 1
    assert [response.result.values for response in responses[1::2]] == [
        [i + 0.5] for i in range(1, 24, 2)
    ]


def test_jobs_that_differ_in_one_respect_never_merge(tight, together, rng):
    def solve(n=4, k=1, dtype="float64"):
        a, b = random_systems(rng, (2,), n, k, dtype)
        return run_request({"a": a, "b": b}, [solve_step()], ["x", "status"])

    def reduce(op="var", shape=(6, 4), dtype="float64", axes=(0,), **options):
        x = rng.normal(size=shape).astype(dtype)
        return run_request({"x": x}, [reduce_step(op, "x", "r", axes=axes, **options)], ["r"])

    # These come first, to take the slots that are free when the gate opens.
    fillers = [solve(n=n) for n in range(20, 26)]
    solves = [solve(), solve(n=5), solve(k=2), solve(dtype="float32")]
    reductions = [reduce(), reduce("std"), reduce(ddof=1), reduce(dtype="float32")]
    reductions += [reduce(shape=(7, 4)), reduce(shape=(6, 5)), reduce(axes=[1]), reduce(axes=[])]
    reductions += [
        reduce(dtype="int32"),
        reduce(dtype="int64"),
        reduce(shape=(2, 4, 3), axes=[0, 2]),
    ]
    reductions += [reduce("norm", ord=order) for order in ("NORM_ORDER_ONE", "NORM_ORDER_TWO")]
    assert set(launch_sizes(together(tight.Run, fillers + solves + reductions))) == {1}


def test_jobs_that_cannot_be_coalesced_run_alone_among_their_like(tight, together, rng):
    a, b = random_systems(rng, (3,), 4, 1, "float64")
    library_a, library_b = np.eye(33), np.ones(33)
    solve = ([solve_step()], ["x", "status"])
    requests = [
        run_request({"a": library_a, "b": library_b}, *solve),
        run_request({"a": a[0], "b": b}, *solve),
        run_request({"a": a, "b": b}, [solve_step(), reduce_step("sum", "x", "r")], ["r"]),
        run_request({"x": np.ones(8193)}, [reduce_step("sum", "x", "r")], ["r"]),
    ]
    assert set(launch_sizes(together(tight.Run, requests * 8))) == {1}


def test_cancelled_and_expired_neighbours_leave_the_rest_alone(tight, gate, rng):
    systems = small_solves(rng, 36)
    requests = [solve_request(a, b) for a, b in systems]
    cancelled = gate.enqueue(tight.Solve, requests[:6])
    wanted = gate.enqueue(tight.Solve, requests[12:24])
    expired = [start_call(tight.Solve, request, timeout=0.3) for request in requests[6:12]]
    assert all(call.cancel() for call in cancelled)
    assert {call.code() for call in expired} == {grpc.StatusCode.DEADLINE_EXCEEDED}
    wanted += gate.enqueue(tight.Solve, requests[24:])
    gate.open()

    responses = [call.result() for call in wanted]
    assert 1 < max(launch_sizes(responses)) <= len(wanted)
    for (a, b), response in zip(systems[12:], responses, strict=True):
        assert_solves(a, b, from_wire(response.x))


def test_neighbours_that_cancel_as_the_launch_starts(tight, gate, rng):
    systems = small_solves(rng, 120, n=32)
    calls = gate.enqueue(tight.Solve, [solve_request(a, b) for a, b in systems])
    gate.open()
    for call in calls[::2]:
        call.cancel()
    for (a, b), call in zip(systems[1::2], calls[1::2], strict=True):
        assert_solves(a, b, from_wire(call.result().x))


def test_clients_share_a_launch_and_the_metrics_count_it(tight_server, tight, gate):
    def coalesced():
        samples = Scrape(tight_server).matching("solvent_coalesced_jobs_total", op="reduce")
        return sum(sample.value for sample in samples)

    before, each = coalesced(), 20
    with Stub(tight_server.address) as other:
        requests = [reduce_request("sum", [i, 0.0]) for i in range(2 * each)]
        calls = gate.enqueue(tight.Reduce, requests[:each])
        calls += gate.enqueue(other.Reduce, requests[each:])
        gate.open()
        responses = [call.result() for call in calls]

    assert [from_wire(response.result) for response in responses] == list(range(2 * each))
    sizes = launch_sizes(responses)
    assert max(sizes) > 1
    assert all(sizes.count(size) % size == 0 for size in sizes)
    assert coalesced() - before == sum(size > 1 for size in sizes)
