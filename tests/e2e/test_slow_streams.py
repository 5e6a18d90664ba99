"""A stream that is too slow is ended and frees what it held. No other stream or job suffers."""

import contextlib
import threading

import grpc
import numpy as np
import pytest

from harness.arrays import Arrays
from harness.frozen_reader import frozen_reader
from harness.jobs import assert_carries_on, endless_request
from harness.load import device_names, holdings, wait_for_holdings, wait_until
from harness.refusals import refused
from harness.streams import Feed, collect, declared, opening, stream_messages
from harness.stub import (
    MIB,
    NO_READ_AHEAD,
    Stub,
    from_wire,
    reduce_request,
    reduce_step,
    start_call,
)
from harness.transfers import (
    DOWNLOADS,
    UPLOADS,
    Upload,
    code_after_reading,
    prepare_download,
    read_first_bytes,
    start_download,
)
from solvent.v1.service_pb2 import RunStreamRequest

SUM_OF_X = ([reduce_step("sum", "x", "total")], ["total"])


@pytest.fixture
def slow(impatient_server):
    with Stub(impatient_server.address, NO_READ_AHEAD) as connected:
        yield connected


@pytest.fixture
def arrays(impatient_server):
    with Stub(impatient_server.address) as stub, Arrays(stub) as made:
        yield made


def ending_of(call):
    ended = threading.Event()
    call.add_done_callback(lambda _: ended.set())
    return ended


@contextlib.contextmanager
def silent_write(stub):
    """A call that sends no message: a clock that runs as the server's stall timeout does."""
    with Feed() as feed:
        yield start_call(stub.WriteArray, iter(feed))


def test_stream_that_never_begins(slow):
    with Feed() as feed, silent_write(slow) as write:
        with refused("STALLED", MIB):
            next(slow.RunStream(iter(feed)))
        with refused("STALLED", MIB):
            write.result()


@pytest.mark.parametrize("drip", [None, 0, 1024], ids=["silence", "empty messages", "trickle"])
def test_uploads_of_every_kind_stall(arrays, slow, drip):
    with contextlib.ExitStack() as stack:
        uploads = [stack.enter_context(Upload(kind, arrays)) for kind in UPLOADS]
        before = holdings(arrays.stub)
        endings = [ending_of(upload.start(slow)) for upload in uploads]
        if drip is not None:
            drops = [next(upload.rest) for upload in uploads]
            while pending := [ended for ended in endings if not ended.is_set()]:
                for upload, drop in zip(uploads, drops, strict=True):
                    drop.data = bytes(drip)
                    upload.feed.send(drop)
                pending[0].wait(0.05)

        for upload in uploads:
            with refused("STALLED", MIB):
                upload.wait()
        wait_for_holdings(arrays.stub, before)
    assert_carries_on(arrays.stub)


def test_upload_that_sends_all_but_never_closes(arrays, slow):
    with Upload("staged", arrays) as upload:
        upload.feed.send(*upload.rest)
        upload.start(slow)
        with refused("STALLED"):
            upload.wait()


def test_downloads_of_every_kind_stall(arrays, slow):
    downloads = [prepare_download(kind, arrays) for kind in DOWNLOADS]
    calls = []
    for download in downloads:
        calls.append(start_download(download, slow))
        read_first_bytes(calls[-1])
    wait_for_holdings(arrays.stub, downloads[-1].before)
    assert [code_after_reading(call) for call in calls] == [grpc.StatusCode.CANCELLED] * len(calls)
    assert_carries_on(slow)


@pytest.mark.parametrize("kind", ["ring", "read"])
def test_client_process_freezes_during_a_download(impatient_server, arrays, kind):
    download = prepare_download(kind, arrays, 96 * MIB)  # More than the sockets can hold.
    with frozen_reader(impatient_server.address, download) as thaw:
        wait_for_holdings(arrays.stub, download.before)
        assert_carries_on(arrays.stub)
        assert thaw() in (grpc.StatusCode.CANCELLED, grpc.StatusCode.UNAVAILABLE)


def test_steady_streams_outlast_the_timeout(arrays, slow):
    download = prepare_download("read", arrays)
    with Upload("ring", arrays) as upload:
        upload.start(arrays.stub)
        responses, received = start_download(download, slow), 0
        with silent_write(slow) as clock:
            timed_out = ending_of(clock)
            for message in upload.rest:
                upload.feed.send(message)
                received += len(next(responses).data)
                timed_out.wait(0.1)
            assert timed_out.is_set()
        upload.feed.close()
        assert collect(upload.call).outputs == {"total": upload.values.size}
    assert received + sum(len(response.data) for response in responses) == DOWNLOADS["read"]


def test_waiting_for_the_server_is_no_stall(arrays, slow):
    stub, job = arrays.stub, {"device": device_names(arrays.stub)[0]}
    running = stub.RunStream(iter([RunStreamRequest(run=endless_request(job["device"], job=job))]))
    wait_until(lambda: "running_jobs" in holdings(stub), "the long job starting")
    x = np.ones(248 * MIB // 8)  # It fits only once the long job has gone.
    waiting = stub.RunStream(stream_messages({"x": x}, *SUM_OF_X, job=job))
    wait_until(lambda: "queue_jobs" in holdings(stub), "the stream waiting")

    with silent_write(slow) as clock, refused("STALLED"):
        clock.result()
    assert not waiting.done()
    assert running.cancel()
    assert collect(waiting).outputs == {"total": x.size}


@pytest.mark.parametrize("size", [MIB, 8 * MIB], ids=["staged", "ring"])
def test_stalled_uploads_hold_up_no_other_job(tight, size):
    more_than_the_slots = 5
    job = {"device": device_names(tight)[0]}
    first = opening({"x": declared([size // 8])}, *SUM_OF_X, job=job)
    with contextlib.ExitStack() as stack:
        stalled = []
        for _ in range(more_than_the_slots):
            before = tight.describe().queue_bytes
            stalled.append(tight.RunStream(iter(stack.enter_context(Feed(first)))))
            wait_until(lambda held=before: tight.describe().queue_bytes > held, "its acceptance")

        for value in range(20):
            assert from_wire(tight.Reduce(reduce_request("sum", [value, 0.0], job)).result) == value
        large = stream_messages({"x": np.ones(MIB)}, *SUM_OF_X, job=job)
        assert collect(tight.RunStream(large)).outputs == {"total": MIB}
        assert all(call.cancel() for call in stalled)
    wait_for_holdings(tight, {})
