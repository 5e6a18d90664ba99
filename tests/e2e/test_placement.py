"""Which device an array or a job goes to, and what happens when there is no room."""

import numpy as np
import pytest

from harness.arrays import random_bits
from harness.gate import Plug
from harness.jobs import copy_step, roomy_request
from harness.load import device_named, device_names, holdings, wait_for_holdings, wait_until
from harness.metrics import Scrape
from harness.refusals import refused
from harness.streams import Feed, declared, opening
from harness.stub import (
    MIB,
    assert_same_bits,
    from_wire,
    reduce_request,
    reduce_step,
    run_request,
    solve_request,
    start_call,
)
from harness.systems import assert_solves, random_systems
from solvent.v1.resident_pb2 import CreateArrayRequest

POOL, SHARE = 256 * MIB, 192 * MIB


@pytest.fixture(params=["in order", "reversed"])
def pair(request, tight):
    """The two devices each way round, so that no rule passes by favouring one."""
    return device_names(tight)[:: 1 if request.param == "in order" else -1]


def resident_bytes(stub):
    return {device.name: device.resident_bytes for device in stub.describe().devices}


def test_array_goes_where_it_is_told_or_else_to_most_room(arrays, pair):
    first, second = pair
    assert arrays.reserve(5 * MIB, device=first).device == first
    assert [arrays.reserve(2 * MIB).device for _ in range(4)] == [second] * 3 + [first]
    kept = arrays.kept_by(arrays.stub.Run(run_request({"x": np.ones(32)}, keep=["x"])))
    assert kept["x"].device == second
    assert resident_bytes(arrays.stub) == {first: 7 * MIB, second: 6 * MIB + 256}


def test_job_goes_to_most_bytes_of_its_inputs_unless_it_names_a_device(arrays, rng, pair):
    first, second = pair
    a, b = random_systems(rng, (50,), 8, 1, "float64")
    inputs = arrays.upload(a, device=first), arrays.upload(b, device=second)
    before = resident_bytes(arrays.stub)
    for job, expected in [(None, first), ({"device": second}, second)]:
        response = arrays.stub.Solve(solve_request(*inputs, job))
        assert response.report.device == expected
        assert_solves(a, b, from_wire(response.x))
    assert arrays.stub.Solve(solve_request(a, inputs[1])).report.device == second
    assert arrays.stub.Solve(solve_request(a, b, {"device": first})).report.device == first
    wait_until(lambda: resident_bytes(arrays.stub) == before, "the copies being freed")


def test_bytes_are_added_up_by_device(arrays, pair):
    first, second = pair
    places = {"x": (300, first), "y": (200, second), "z": (200, second)}
    inputs = {name: arrays.upload(np.ones(n), device=on) for name, (n, on) in places.items()}
    steps = [reduce_step("sum", name, f"of {name}") for name in inputs]
    response = arrays.stub.Run(run_request(inputs, steps, ["of x", "of y", "of z"]))
    assert response.report.device == second
    assert [from_wire(response.outputs[f"of {name}"]) for name in inputs] == [300, 200, 200]


@pytest.mark.parametrize("size", [0, 1001, 40 * MIB + 1], ids=["empty", "small", "past the queue"])
def test_keep_on_another_device_copies(arrays, rng, size):
    first, second = device_names(arrays.stub)
    values = random_bits(rng, [size], "uint8")
    source = arrays.upload(values, device=first)
    request = run_request({"x": source}, keep=["x"], job={"device": second})
    copy = arrays.kept_by(arrays.stub.Run(request))["x"]
    arrays.release(source)
    assert copy.device == second
    assert_same_bits(arrays.download(copy), values)
    wait_until(lambda: resident_bytes(arrays.stub)[first] == 0, "the source being freed")


def test_jobs_cross_each_way_at_once_with_inputs_past_the_queue(arrays, rng):
    first, second = device_names(arrays.stub)
    x = rng.integers(0, 1000, (80, MIB // 16)).astype(float)
    assert x.nbytes > arrays.stub.describe().limits.max_queue_bytes
    there = {second: arrays.upload(x, device=first), first: arrays.upload(-x, device=second)}
    calls = [
        (on, start_call(arrays.stub.Reduce, reduce_request("sum", array, {"device": on}, axes=[1])))
        for on, array in [*there.items()] * 2
    ]
    for on, call in calls:
        assert call.result().report.device == on
        assert_same_bits(from_wire(call.result().result), (x if on == second else -x).sum(axis=1))


def test_arrays_fill_their_share_and_no_more(arrays):
    device = device_names(arrays.stub)[0]
    assert device_named(arrays.stub, device).resident_limit_bytes == SHARE
    with refused("RESIDENT_LIMIT", SHARE + 256, SHARE):
        arrays.reserve(SHARE + 256)
    most = arrays.reserve(SHARE - 4096, device=device)
    with refused("RESIDENT_LIMIT", device, 5120, SHARE - 4096, SHARE):
        arrays.reserve(5120, device=device)
    keep_too_much = run_request({"x": np.ones(640)}, keep=["x"], job={"device": device})
    with refused("RESIDENT_LIMIT", device, 5120, SHARE - 4096, SHARE):
        arrays.stub.Run(keep_too_much)

    last = arrays.upload(np.ones(512), device=device)
    assert resident_bytes(arrays.stub)[device] == SHARE
    assert not arrays.renew(most, last).missing_handles
    arrays.release(most)
    assert arrays.kept_by(arrays.stub.Run(keep_too_much))["x"].device == device


def test_array_that_waits_for_room_holds_up_no_short_job(arrays, pair):
    full, other = pair
    stub, size = arrays.stub, 128 * MIB
    arrays.reserve(MIB, device=other)
    with Plug(stub, full, 140 * MIB) as plug:
        elsewhere = arrays.reserve(size)
        assert elsewhere.device == other
        request = CreateArrayRequest(dtype="DTYPE_UINT8", shape=[size], job={"device": full})
        waiting = start_call(stub.CreateArray, request)
        wait_until(lambda: resident_bytes(stub)[full] == size, "the array's acceptance")

        short = stub.Reduce(reduce_request("sum", [1.0, 2.0], {"device": full}))
        assert from_wire(short.result) == 3
        assert device_named(stub, full).pool_used_bytes < 141 * MIB
        assert not waiting.done()
        plug.pull()
        assert arrays.adopt(waiting.result().array).device == full
    assert waiting.result().report.queue_seconds > 0


def test_job_whose_own_kept_array_does_not_fit_is_too_large(arrays):
    inputs = {"x": declared([150 * MIB // 8, 1])}
    call = arrays.stub.RunStream(iter([opening(inputs, [copy_step("x", "y")], keep=["y"])]))
    with refused("JOB_TOO_LARGE", 300 * MIB, POOL):
        next(call)


def test_what_an_accepted_job_is_to_keep_counts_at_once(arrays):
    job = {"device": device_names(arrays.stub)[0]}
    with Feed(opening({"x": declared([SHARE], "uint8")}, keep=["x"], job=job)) as feed:
        call = arrays.stub.RunStream(iter(feed))
        wait_until(lambda: holdings(arrays.stub).get("resident_bytes") == SHARE, "its acceptance")
        assert "resident_arrays" not in holdings(arrays.stub)
        with refused("RESIDENT_LIMIT"):
            arrays.reserve(1, **job)
        call.cancel()


def test_job_goes_round_arrays_or_fails_at_once(arrays, pair):
    first, second = pair
    blocker = arrays.reserve(160 * MIB, device=first)
    assert arrays.stub.Run(roomy_request(100 * MIB)).report.device == second
    with refused("NO_ROOM", 160 * MIB, POOL):
        arrays.stub.Run(roomy_request(100 * MIB, job={"device": first}))
    arrays.reserve(160 * MIB, device=second)
    with refused("NO_ROOM", 160 * MIB, POOL):
        arrays.stub.Run(roomy_request(100 * MIB))
    with refused("JOB_TOO_LARGE", POOL):
        arrays.stub.Run(roomy_request(POOL))

    arrays.release(blocker)
    assert arrays.stub.Run(roomy_request(100 * MIB)).report.device == first


def test_waiting_job_fails_when_a_new_array_takes_its_room(arrays):
    stub, device = arrays.stub, device_names(arrays.stub)[0]
    with Plug(stub, device, 120 * MIB):
        before = stub.describe().queue_jobs
        call = start_call(stub.Run, roomy_request(160 * MIB, job={"device": device}))
        wait_until(lambda: stub.describe().queue_jobs > before, "the job waiting")
        arrays.reserve(112 * MIB, device=device)
        with refused("NO_ROOM", 112 * MIB, POOL):
            call.result()


def test_chain_needs_room_for_its_peak_and_not_for_its_sum(arrays):
    links, length = 9, 4 * MIB
    assert links * length * 8 > POOL
    steps = [reduce_step("sum", "nothing", "link 0", axes=[2])]
    steps += [copy_step(f"link {i}", f"link {i + 1}") for i in range(links - 1)]
    steps.append(reduce_step("sum", f"link {links - 1}", "total"))
    inputs = {"nothing": np.empty((length, 1, 0))}
    assert from_wire(arrays.stub.Run(run_request(inputs, steps, ["total"])).outputs["total"]) == 0

    late_uses = [reduce_step("sum", f"link {i}", f"of {i}") for i in range(links)]
    with refused("JOB_TOO_LARGE", POOL):
        arrays.stub.Run(run_request(inputs, steps + late_uses, ["total"]))


def test_describe_and_metrics_count_arrays_and_return_to_zero(tight_server, arrays):
    first, second = device_names(arrays.stub)

    def assert_figures(count, sizes):
        total = sum(sizes.values())
        figures = {"resident_arrays": count, "resident_bytes": total, "pool_used_bytes": total}
        wait_for_holdings(arrays.stub, figures if count else {})
        assert resident_bytes(arrays.stub) == sizes
        scrape = Scrape(tight_server)
        assert scrape.value("solvent_resident_arrays") == count
        for name in ("solvent_resident_bytes", "solvent_pool_used_bytes"):
            assert {device: scrape.value(name, device=device) for device in sizes} == sizes

    made = [arrays.reserve(size, device=first) for size in (0, 256, 257)]
    made.append(arrays.upload(np.ones(1000), device=second))
    assert_figures(4, {first: 1024, second: 8192})
    arrays.release(*made)
    assert_figures(0, {first: 0, second: 0})
