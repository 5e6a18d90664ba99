"""Who is served first while others wait: by the order of the replies, never by the clock."""

import queue

import grpc
import pytest

from harness.jobs import busy_request, endless_request
from harness.load import device_names, holdings, wait_until, wait_until_idle
from harness.settings import PATIENCE
from harness.stub import Stub, from_wire, reason_of, reduce_request, start_call

FLOOD = 120
FEW = 5


def short_job(gate, **options):
    """Slow beside the sending of its reply, so that replies come in the order of the work."""
    return busy_request(gate.device, 0.005 if gate.device.startswith("cpu") else 0.02, job=options)


def places_at_the_finish(gate, *groups):
    """Opens the gate, and gives for each group of calls the places in which they finished."""
    finished = queue.SimpleQueue()
    for index, calls in enumerate(groups):
        for call in calls:
            call.add_done_callback(lambda _, index=index: finished.put(index))
    gate.open()
    order = [finished.get(timeout=PATIENCE) for calls in groups for _ in calls]
    assert {call.code() for calls in groups for call in calls} == {grpc.StatusCode.OK}
    return [[i for i, group in enumerate(order) if group == index] for index in range(len(groups))]


@pytest.mark.parametrize("known_by", ["client_id", "connection"])
def test_few_jobs_pass_another_clients_flood(tight, gate, known_by):
    with Stub(tight.address) as second:
        other, options = (tight, {"client_id": "few"}) if known_by == "client_id" else (second, {})
        flood = gate.enqueue(tight.Run, [short_job(gate)] * FLOOD)
        few = gate.enqueue(other.Run, [short_job(gate, **options)] * FEW)
        _, places = places_at_the_finish(gate, flood, few)
    assert max(places) < FLOOD / 2


def test_connections_with_one_id_have_one_share(tight, gate):
    stubs = [Stub(tight.address) for _ in range(10)]
    request = short_job(gate, client_id="many connections")
    flood = [call for stub in stubs for call in gate.enqueue(stub.Run, [request] * 12)]
    other = gate.enqueue(tight.Run, [short_job(gate)] * 12)
    _, places = places_at_the_finish(gate, flood, other)
    for stub in stubs:
        stub.channel.close()
    # As one client among eleven, it would finish with the last.
    assert max(places) < len(flood) / 2


@pytest.mark.parametrize(
    ("lower", "higher"),
    [("LOW", "UNSPECIFIED"), ("UNSPECIFIED", "HIGH"), ("NORMAL", "HIGH"), ("LOW", "HIGH")],
)
def test_higher_priority_overtakes(tight, gate, lower, higher):
    # Of equal priority, the two would be served in order; as two clients, in turns.
    first = gate.enqueue(tight.Run, [short_job(gate, priority=f"PRIORITY_{lower}")] * 40)
    second = gate.enqueue(tight.Run, [short_job(gate, priority=f"PRIORITY_{higher}")] * 40)
    of_lower, of_higher = places_at_the_finish(gate, first, second)
    assert sum(place < max(of_higher) for place in of_lower) < 20


def test_low_priority_finishes_under_a_flood_that_never_lets_up(tight, gate):
    high, backlog, most = short_job(gate, priority="PRIORITY_HIGH"), 32, 1000
    flood = gate.enqueue(tight.Run, [high] * backlog)
    low = gate.enqueue(tight.Run, [short_job(gate, priority="PRIORITY_LOW")] * 3)
    gate.open()
    while len(flood) < most and not all(call.done() for call in low):
        flood[-backlog].result()
        flood.append(start_call(tight.Run, high))
    assert len(flood) < most
    assert {call.code() for call in low + flood} == {grpc.StatusCode.OK}


@pytest.mark.parametrize("hogs", [1, 4])
def test_short_jobs_finish_while_long_ones_run_and_wait(tight, hogs):
    device = device_names(tight)[0]
    requests = [
        endless_request(device, job={"device": device, "client_id": f"hog {i % hogs}"})
        for i in range(8)
    ]
    long_calls = [start_call(tight.Run, request) for request in requests]

    def accepted():
        held = holdings(tight)
        return held.get("queue_jobs", 0) + held.get("running_jobs", 0) == len(requests)

    wait_until(accepted, "the long jobs being accepted")
    for value in range(FEW):
        request = reduce_request("sum", [value, 0.0], {"device": device})
        assert from_wire(tight.Reduce(request).result) == value
    if hogs == 1:  # One client leaves room even for another's long job.
        assert tight.Run(busy_request(device, 0.1, job={"device": device})).report.device == device

    assert all(call.cancel() for call in long_calls)
    wait_until_idle(tight)


@pytest.mark.parametrize(("count", "length"), [(300, 1), (150, 32_768)], ids=["jobs", "bytes"])
def test_flood_that_fills_the_queue_gets_no_other_client_refused(tight, gate, count, length):
    x = [1.0] * length
    flood = gate.enqueue(tight.Reduce, [reduce_request("sum", x, {"client_id": "flood"})] * count)
    refusals = {(call.code(), reason_of(call)) for call in flood if call.done()}
    assert refusals == {(grpc.StatusCode.UNAVAILABLE, "QUEUE_FULL")}

    # What the server holds back is shared among several others, so each may have only a little.
    others = [reduce_request("sum", x, {"client_id": f"other {i}"}) for i in range(FEW)]
    few = gate.enqueue(tight.Reduce, others)
    gate.open()
    assert [from_wire(call.result().result) for call in few] == [length] * FEW
