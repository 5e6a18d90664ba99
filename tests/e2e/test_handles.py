"""The life of a handle: its form, its states, its keys and its release."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

from harness.arrays import Arrays, random_bits, reading, write_messages
from harness.jobs import endless_request
from harness.load import device_names, holdings, wait_for_holdings, wait_until, wait_until_idle
from harness.refusals import refused
from harness.settings import PATIENCE
from harness.streams import Feed, chunks, collect, declared, opening, pieces, run_stream
from harness.stub import (
    MIB,
    NO_READ_AHEAD,
    Stub,
    assert_same_bits,
    from_wire,
    reason_of,
    reduce_request,
    reduce_step,
    run_request,
    start_call,
)
from solvent.v1.array_pb2 import ResidentArray

KEY = "a key of sixteen bytes or more"

# Every call that needs the array to exist.
USES = {
    "write": lambda arrays, array: arrays.write(array, [(0, b"x")]),
    "seal": lambda arrays, array: arrays.seal(array),
    "read": lambda arrays, array: arrays.read(array),
    "job": lambda arrays, array: arrays.stub.Reduce(reduce_request("sum", array)),
    "stream": lambda arrays, array: run_stream(arrays.stub, {"x": array}, keep=["x"]),
}


def held(count, size):
    return {"resident_arrays": count, "resident_bytes": size, "pool_used_bytes": size}


def test_handle_is_the_replica_and_a_long_random_part(arrays):
    description = arrays.stub.describe()
    made = [arrays.create([]) for _ in range(64)]
    replicas, secrets = zip(*(array.handle.split("-", 1) for array in made), strict=True)
    assert set(replicas) == {description.replica_id}
    assert len(set(secrets)) == len(made)
    # A counter or a clock would leave most places the same.
    assert sum(len(set(place)) > 8 for place in zip(*secrets, strict=True)) >= 20
    assert {array.lease_seconds for array in made} == {description.limits.array_ttl_seconds}


@pytest.mark.parametrize("use", USES)
def test_released_handle_is_not_found(arrays, use):
    array = arrays.upload([1.0])
    arrays.release(array)
    with refused("ARRAY_NOT_FOUND", "released"):
        USES[use](arrays, array)


@pytest.mark.parametrize("use", USES)
def test_handle_of_another_replica_names_both(arrays, stub, use):
    with Arrays(stub) as elsewhere:
        replicas = (stub.describe().replica_id, arrays.stub.describe().replica_id)
        with refused("WRONG_REPLICA", *replicas):
            USES[use](arrays, elsewhere.upload([1.0]))


def test_release_with_a_foreign_handle_fails_after_releasing_the_rest(arrays, stub):
    with Arrays(stub) as elsewhere:
        foreign = elsewhere.upload([1.0])
        with refused("WRONG_REPLICA"):
            arrays.release(arrays.reserve(1), foreign, arrays.upload([1.0]))
        wait_until_idle(arrays.stub)
        assert elsewhere.download(foreign) == [1.0]


def test_renewal_lists_what_is_missing(arrays):
    sealed, unsealed, released = arrays.upload([1.0]), arrays.reserve(1), arrays.reserve(1)
    foreign = ResidentArray(handle="elsewhere-0123")
    arrays.release(released)
    response = arrays.renew(released, sealed, foreign, unsealed)
    assert sorted(response.missing_handles) == sorted([released.handle, foreign.handle])
    assert response.lease_seconds == sealed.lease_seconds


@pytest.mark.parametrize("use", ["read", "job", "stream"])
def test_unsealed_array_cannot_be_used(arrays, use):
    array = arrays.create([2])
    arrays.write(array, [(0, bytes(16))])
    with refused("NOT_SEALED", "seal"):
        USES[use](arrays, array)


def test_sealed_array_never_changes(arrays):
    array = arrays.upload([1.0, 2.0])
    with refused("ALREADY_SEALED", "sealed"):
        arrays.write(array, [(0, bytes(16))])
    assert arrays.seal(array) == array
    assert arrays.download(array).tolist() == [1, 2]


@pytest.mark.parametrize("hole", [0, 617, 1233])
def test_seal_needs_every_byte_however_many_were_written(arrays, hole):
    array = arrays.reserve(1234)
    arrays.write(array, [(0, bytes(hole)), (hole + 1, bytes(1233 - hole))] * 2)
    with refused("INCOMPLETE", 1233, 1234):
        arrays.seal(array)
    arrays.write(array, [(hole, b"\1")])
    assert np.flatnonzero(arrays.download(arrays.seal(array))).tolist() == [hole]


def test_seal_waits_for_no_write_that_is_under_way(arrays):
    array = arrays.reserve(8)
    arrays.write(array, [(0, bytes(8))])
    wait_for_holdings(arrays.stub, held(1, 256))
    with Feed(*write_messages(array, [(0, b"\1")])) as feed:
        write = start_call(arrays.stub.WriteArray, iter(feed))
        wait_until(lambda: "queue_bytes" in holdings(arrays.stub), "the write starting")
        with refused("WRITE_UNDER_WAY", "under way"):
            arrays.seal(array)
    assert write.result().written_bytes == 1
    assert arrays.read(arrays.seal(array)) == b"\1" + bytes(7)


def create_with_key(arrays, key=KEY, length=3):
    return arrays.create([length], idempotency_key=key)


def keep_with_key(arrays, key=KEY, length=3):
    request = run_request({"x": np.ones(length)}, keep=["x"], idempotency_key=key)
    return arrays.kept_by(arrays.stub.Run(request))["x"]


def stream_with_key(arrays, key=KEY, length=MIB):
    response = run_stream(arrays.stub, {"x": np.ones(length)}, keep=["x"], idempotency_key=key)
    return arrays.kept_by(response)["x"]


every_maker = pytest.mark.parametrize("make", [create_with_key, keep_with_key, stream_with_key])


@every_maker
def test_key_gives_the_same_array_while_it_lives(arrays, make):
    first = make(arrays)
    assert make(arrays) == first
    assert holdings(arrays.stub)["resident_arrays"] == 1
    others = [make(arrays, key) for key in (KEY + "!", "", "")]
    arrays.release(first)
    assert len({array.handle for array in (first, *others, make(arrays))}) == 5


@every_maker
def test_racing_requests_with_one_key_leave_one_array(arrays, make):
    racers = 6
    start = threading.Barrier(racers, timeout=PATIENCE)

    def race(_):
        start.wait()
        return make(arrays)

    with ThreadPoolExecutor(racers) as pool:
        made = list(pool.map(race, range(racers)))
    assert len({array.handle for array in made}) == 1
    wait_for_holdings(arrays.stub, held(1, max(8 * made[0].shape[0], 256)))


@every_maker
def test_key_of_another_array_or_of_a_bad_length(arrays, make):
    make(arrays, "k" * 16)
    make(arrays, "k" * 128)
    with refused("BAD_OPTION", "idempotency_key"):
        make(arrays, "k" * 16, length=4)
    for length in (15, 129):
        with refused("BAD_OPTION", "idempotency_key", length):
            make(arrays, "k" * length)


def test_repeated_create_keeps_what_was_written(arrays):
    arrays.upload([1.0, 2.0, 3.0], idempotency_key=KEY)
    assert arrays.download(create_with_key(arrays)).tolist() == [1, 2, 3]


def test_repeated_job_returns_its_outputs_again_and_tells_kept_arrays_apart(arrays):
    steps = [reduce_step("min", "x", "least"), reduce_step("max", "x", "most")]
    request = run_request(
        {"x": [1.0, 2.0]}, steps, ["most"], keep=["least", "most"], idempotency_key=KEY
    )
    kept = arrays.kept_by(arrays.stub.Run(request))
    request.keep.reverse()
    again = arrays.stub.Run(request)
    assert arrays.kept_by(again) == kept
    assert from_wire(again.outputs["most"]) == 2
    assert {name: arrays.download(array) for name, array in kept.items()} == {"least": 1, "most": 2}


def test_releasing_twice_frees_once(arrays):
    stays, goes = arrays.upload(np.ones(64)), arrays.upload(np.ones(1024))
    arrays.release(goes, goes)
    arrays.release(goes)
    wait_for_holdings(arrays.stub, held(1, 512))
    assert arrays.download(stays).sum() == 64


def test_release_during_a_job_that_runs(arrays):
    a = arrays.upload(np.eye(32, dtype="float32"))
    job = start_call(arrays.stub.Run, endless_request(device_names(arrays.stub)[0], a))
    wait_until(lambda: "running_jobs" in holdings(arrays.stub), "the job starting")
    arrays.release(a)
    during = holdings(arrays.stub)
    assert "resident_arrays" not in during
    assert (during["running_jobs"], during["resident_bytes"]) == (1, 32 * 32 * 4)
    assert job.cancel()


@pytest.mark.parametrize("length", [1, MIB], ids=["staged", "ring"])
def test_release_during_a_job_leaves_its_answer_right(arrays, length):
    x = arrays.upload(np.arange(50_000.0))
    wait_for_holdings(arrays.stub, held(1, 400_128))
    steps = [reduce_step("sum", "x", "of x"), reduce_step("sum", "y", "of y")]
    with Feed(opening({"x": x, "y": declared([length])}, steps, ["of x", "of y"])) as feed:
        call = arrays.stub.RunStream(iter(feed))
        wait_until(lambda: "queue_bytes" in holdings(arrays.stub), "the job being accepted")
        arrays.release(x)
        arrays.upload(np.zeros(50_000), device=x.device)  # It would take the freed memory.
        feed.send(*chunks("y", np.ones(length)))
    assert collect(call).outputs == {"of x": 49_999 * 25_000, "of y": length}


def test_release_during_a_read_lets_it_finish(arrays, rng):
    values = random_bits(rng, [24 * MIB], "uint8")
    array = arrays.upload(values)
    with Stub(arrays.stub.address, NO_READ_AHEAD) as reader:
        responses = reader.ReadArray(reading(array))
        data = [next(responses).data]
        arrays.release(array)
        assert holdings(arrays.stub)["resident_bytes"] == values.nbytes
        arrays.upload(np.zeros_like(values), device=array.device)
        data += [response.data for response in responses]
    assert_same_bits(from_wire(array, b"".join(data)), values)


def test_release_during_a_write_harms_no_other_array(arrays):
    ones = np.ones(MIB)
    array = arrays.create(ones.shape)
    wait_for_holdings(arrays.stub, held(1, ones.nbytes))
    first, *rest = write_messages(array, pieces(ones))
    with Feed(first) as feed:
        write = start_call(arrays.stub.WriteArray, iter(feed))
        wait_until(lambda: "queue_bytes" in holdings(arrays.stub), "the write starting")
        arrays.release(array)
        other = arrays.upload(np.zeros_like(ones), device=array.device)
        feed.send(*rest)

    # The write may run to its end, or stop at the next range.
    assert write.code() == grpc.StatusCode.OK or reason_of(write) == "ARRAY_NOT_FOUND"
    assert not arrays.download(other).any()
    with refused("ARRAY_NOT_FOUND"):
        arrays.seal(array)
    wait_for_holdings(arrays.stub, held(1, ones.nbytes))
