"""A stream that breaks or lies frees all that it held, and the server carries on."""

import grpc
import numpy as np
import pytest

from harness.jobs import assert_carries_on
from harness.load import holdings, wait_for_holdings, wait_until
from harness.refusals import refused
from harness.streams import collect, declared, opening
from harness.stub import MIB, NO_READ_AHEAD, Stub, reduce_step
from harness.transfers import (
    DOWNLOADS,
    UPLOADS,
    Upload,
    prepare_download,
    read_first_bytes,
    start_download,
)
from solvent.v1.service_pb2 import RunStreamRequest

every_upload = pytest.mark.parametrize("kind", UPLOADS)
every_download = pytest.mark.parametrize("kind", DOWNLOADS)
every_streamed_job = pytest.mark.parametrize("kind", [kind for kind in UPLOADS if kind != "write"])
either_break = pytest.mark.parametrize("how", ["cancel", "disconnect"])

SUM_OF_X = ([reduce_step("sum", "x", "total")], ["total"])


@pytest.fixture
def other(tight_server):
    """The connection of the stream that is to break."""
    with Stub(tight_server.address, NO_READ_AHEAD) as connected:
        yield connected


def assert_recovers(arrays, transfer):
    wait_for_holdings(arrays.stub, transfer.before)
    assert_carries_on(arrays.stub)


def break_off(how, call, stub):
    assert not call.done()
    {"cancel": call.cancel, "disconnect": stub.channel.close}[how]()


@every_upload
@either_break
def test_upload_breaks(arrays, other, kind, how):
    with Upload(kind, arrays) as upload:
        upload.start(other)
        break_off(how, upload.call, other)
        assert_recovers(arrays, upload)


@every_download
@either_break
def test_download_breaks(arrays, other, kind, how):
    download = prepare_download(kind, arrays)
    call = start_download(download, other)
    read_first_bytes(call)
    assert holdings(arrays.stub) != download.before
    break_off(how, call, other)
    assert_recovers(arrays, download)


@every_upload
def test_upload_passes_its_deadline(arrays, other, kind):
    with Upload(kind, arrays) as upload:
        upload.start(other, timeout=0.3)
        assert upload.call.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        assert_recovers(arrays, upload)


@every_download
def test_download_passes_its_deadline(arrays, other, kind):
    download = prepare_download(kind, arrays)
    call = start_download(download, other, timeout=0.5)
    assert call.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    assert_recovers(arrays, download)


def test_stream_breaks_while_it_waits_for_memory(gate, tight):
    before = holdings(tight)
    call = tight.RunStream(iter([opening({"x": declared([2 * MIB])}, *SUM_OF_X)]))
    wait_until(lambda: gate.waiting() == 1, "the stream waiting")
    call.cancel()
    wait_for_holdings(tight, before)


@every_streamed_job
def test_fewer_bytes_than_declared(arrays, other, kind):
    with Upload(kind, arrays) as upload:
        upload.start(other)
        *middle, last = upload.rest
        upload.feed.send(*middle, RunStreamRequest(input="x", data=last.data[:-1]))
        upload.feed.close()
        with refused("BAD_LENGTH", '"x"', UPLOADS[kind] - 1, UPLOADS[kind]):
            upload.wait()
    assert_recovers(arrays, upload)


@every_streamed_job
def test_more_bytes_than_declared(arrays, other, kind):
    with Upload(kind, arrays) as upload:
        upload.start(other)
        upload.feed.send(*upload.rest, RunStreamRequest(input="x", data=b"!"))
        with refused("BAD_LENGTH", '"x"', UPLOADS[kind]):
            upload.wait()
    assert_recovers(arrays, upload)


MALFORMED = {
    "no such wire type": b"\xff\xff\xff",
    "data cut short": b"\x1a\x10abc",
    "data of 2^62 bytes": b"\x1a" + b"\x80" * 8 + b"\x40abc",
}


@every_upload
@pytest.mark.parametrize("message", MALFORMED)
def test_malformed_message(arrays, other, kind, message):
    with Upload(kind, arrays) as upload:
        upload.start(other)
        upload.feed.send(MALFORMED[message])
        with refused("BAD_MESSAGE"):
            upload.wait()
    assert_recovers(arrays, upload)


@every_upload
def test_message_past_the_limit(arrays, other, kind):
    with Upload(kind, arrays) as upload:
        upload.start(other)
        message = next(upload.rest)
        message.data = bytes(4 * MIB + 1)
        upload.feed.send(message)
        assert upload.call.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert_recovers(arrays, upload)


OPENING = opening({"x": declared([1]), "inline": [1.0]}, *SUM_OF_X)
CHUNK = RunStreamRequest(input="x", data=bytes(8))
MISORDERED = {
    "nothing": ([], "BAD_MESSAGE"),
    "malformed opening": ([b"\x0a\x02\xff\xff"], "BAD_MESSAGE"),
    "chunk first": ([CHUNK, OPENING], "BAD_MESSAGE"),
    "chunk in the opening": (
        [RunStreamRequest(run=OPENING.run, input="x", data=bytes(8))],
        "BAD_MESSAGE",
    ),
    "two openings": ([OPENING, CHUNK, OPENING], "BAD_MESSAGE"),
    "no chunk": ([OPENING], "BAD_LENGTH"),
    "unknown input": ([OPENING, RunStreamRequest(input="absent", data=bytes(8))], "BAD_NAME"),
    "unnamed input": ([OPENING, RunStreamRequest(data=bytes(8))], "BAD_NAME"),
    "inline input": ([OPENING, CHUNK, RunStreamRequest(input="inline", data=b"!")], "BAD_NAME"),
}


@pytest.mark.parametrize("case", MISORDERED)
def test_messages_out_of_order(arrays, case):
    messages, reason = MISORDERED[case]
    with refused(reason):
        list(arrays.stub.RunStream(iter(messages)))
    assert_carries_on(arrays.stub)


def test_any_valid_encoding_of_a_chunk_is_understood(arrays):
    def encoded(**fields):
        return RunStreamRequest(**fields).SerializeToString()

    one, two, four = (np.float64(value).tobytes() for value in (1, 2, 4))
    unknown_fields = b"\x78\x01" + b"\x82\x01\x03abc"
    messages = [
        opening({"x": declared([3])}, *SUM_OF_X),
        encoded(data=one) + encoded(input="x"),
        unknown_fields + encoded(input="x", data=two) + unknown_fields,
        encoded(input="y", data=bytes(99)) + encoded(input="x", data=four),  # The last one counts.
    ]
    assert collect(arrays.stub.RunStream(iter(messages))).outputs == {"total": 7}
