"""Signals end the server with status 0 and nothing logged as an error."""

import contextlib
import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import grpc
import pytest

from harness.arrays import Arrays
from harness.frozen_reader import frozen_reader
from harness.jobs import endless_request
from harness.load import wait_until
from harness.metrics import Scrape
from harness.refusals import refused
from harness.settings import PATIENCE
from harness.streams import collect, run_stream
from harness.stub import MIB, NO_READ_AHEAD, Stub, from_wire, solve_request
from harness.systems import assert_solves, random_systems
from harness.transfers import (
    DOWNLOADS,
    UPLOADS,
    Upload,
    code_after_reading,
    prepare_download,
    read_first_bytes,
    start_download,
)
from solvent.v1.service_pb2 import DescribeRequest

either_signal = pytest.mark.parametrize(
    "signum", [signal.SIGTERM, signal.SIGINT], ids=lambda signum: signum.name
)


@either_signal
def test_signal_as_soon_as_it_is_ready(start_server, device, signum):
    assert start_server(devices=device).stop(signum) == 0


@either_signal
def test_signal_after_work_with_a_client_still_connected(start_server, rng, device, signum):
    server = start_server(devices=device)
    with Stub(server.address) as stub:
        for n in (4, 50, 300):
            stub.Solve(solve_request(*random_systems(rng, (2,), n, 1, "float64")))
        assert server.stop(signum) == 0


def test_signal_under_load_ends_every_call_truthfully(start_server, rng, device):
    callers, most_calls = 4, 10_000
    a, b = random_systems(rng, (9,), 60, 1, "float64")
    request = solve_request(a, b)
    server = start_server(devices=device)
    all_under_way = threading.Barrier(callers + 1, timeout=PATIENCE)

    def call_until_refused(stub):
        stub.Solve(request)
        all_under_way.wait()
        for _ in range(most_calls):
            try:
                assert_solves(a, b, from_wire(stub.Solve(request).x))
            except grpc.RpcError as error:
                return error.code()
        return None

    with Stub(server.address) as stub, ThreadPoolExecutor(callers) as pool:
        endings = [pool.submit(call_until_refused, stub) for _ in range(callers)]
        all_under_way.wait()
        assert server.stop() == 0
        assert [ending.result() for ending in endings] == [grpc.StatusCode.UNAVAILABLE] * callers


def test_scrape_that_never_ends_does_not_hold_the_server(start_server):
    server = start_server()
    metrics = urlsplit(server.metrics_url)
    stopped = threading.Event()

    def dribble(connection):
        with contextlib.suppress(OSError):
            while not stopped.wait(0.1):
                connection.sendall(b"Slow: yes\r\n")

    with socket.create_connection((metrics.hostname, metrics.port)) as connection:
        connection.sendall(b"GET /metrics HTTP/1.1\r\n")
        Scrape(server)  # Connections are taken in order, so the first has been taken too.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(dribble, connection)
            try:
                assert server.stop() == 0
            finally:
                stopped.set()


def test_ctrl_c_during_the_drain_cancels_what_is_left(start_server):
    server = start_server(drain_timeout="1h")
    with Stub(server.address) as stub, ThreadPoolExecutor(1) as pool:
        job = pool.submit(stub.Run, endless_request("cpu:0"))
        while not (job.done() or stub.Describe(DescribeRequest()).devices[0].running_jobs):
            pass
        os.kill(server.pid, signal.SIGTERM)
        while not (job.done() or "stopping" in server.log):
            pass
        assert server.stop(signal.SIGINT) == 0
        assert job.exception().code() == grpc.StatusCode.UNAVAILABLE


def test_signal_with_a_stuck_stream_of_every_kind(start_server, tight_flags):
    flags = tight_flags | {"queue_memory": "128MiB"}
    server = start_server(**flags, drain_timeout="100ms", stall_timeout="1h")
    with Stub(server.address, NO_READ_AHEAD) as stub, contextlib.ExitStack() as stack:
        arrays = Arrays(stub)
        downloads = [prepare_download(kind, arrays) for kind in DOWNLOADS]
        frozen = prepare_download("read", arrays, 96 * MIB)
        uploads = [stack.enter_context(Upload(kind, arrays)) for kind in UPLOADS]
        calls = [upload.start(stub) for upload in uploads]
        reads = [start_download(download, stub) for download in downloads]
        for call in reads:
            read_first_bytes(call)
        thaw = stack.enter_context(frozen_reader(server.address, frozen))

        assert not any(call.done() for call in calls + reads)
        assert server.stop() == 0
        ends = [*map(code_after_reading, reads), *(call.code() for call in calls), thaw()]
    assert ends == [grpc.StatusCode.UNAVAILABLE] * len(ends)


def test_stream_that_was_accepted_finishes_during_the_drain(start_server, tight_flags):
    server = start_server(**tight_flags, drain_timeout="1h")
    with Stub(server.address) as stub, Upload("ring", Arrays(stub)) as upload:
        upload.start(stub)
        os.kill(server.pid, signal.SIGTERM)
        wait_until(lambda: "stopping" in server.log, "the drain")
        with refused("DRAINING"):
            wait_until(lambda: not run_stream(stub, {"x": [1.0]}, keep=["x"]), "a refusal")
        upload.feed.send(*upload.rest)
        upload.feed.close()
        assert collect(upload.call).outputs == {"total": upload.values.size}
    assert server.wait() == 0
