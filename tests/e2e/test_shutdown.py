"""Signals end the server with status 0 and nothing logged as an error."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.settings import PATIENCE
from harness.stub import Stub, from_wire, solve_request
from harness.systems import assert_solves, random_systems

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
