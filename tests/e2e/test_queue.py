"""A job that waits behind long ones."""

import grpc
import numpy as np
import pytest

from harness.jobs import assert_carries_on, endless_request
from harness.load import wait_until, wait_until_idle
from harness.metrics import Scrape
from harness.stub import Stub, from_wire, solve_request, start_call

LONG_SLOTS = 2  # A CPU device keeps its third slot for short jobs.


def waiting_job():
    """A solve that is long enough to need one of those slots, and whose x is empty."""
    return solve_request(np.eye(1300, dtype="float32"), np.empty((1300, 0), "float32"))


class BusyServer:
    """A server whose every slot for long jobs holds one that runs for far longer than any test."""

    def __init__(self, server, stub):
        self.server, self.stub = server, stub
        requests = [endless_request("cpu:0", job={"client_id": str(i)}) for i in range(LONG_SLOTS)]
        self._long_calls = [start_call(stub.Run, request) for request in requests]
        wait_until(lambda: self.device().running_jobs == LONG_SLOTS, "the long jobs starting")

    def device(self):
        return self.stub.describe().devices[0]

    def ended(self, op):
        """How many jobs of this operation have ended, by device and code."""
        samples = Scrape(self.server).matching("solvent_jobs_total", op=op)
        return {(s.labels["device"], s.labels["code"]): s.value for s in samples if s.value}

    def enqueue(self):
        call = start_call(self.stub.Solve, waiting_job())
        wait_until(lambda: self.stub.describe().queue_jobs == 1, "the job waiting")
        return call

    def cancel_long_jobs(self):
        for call in self._long_calls:
            call.cancel()

    def assert_left_the_queue_unstarted(self, code):
        wait_until(lambda: self.ended("solve"), "the waiting job being counted")
        assert self.ended("solve") == {("none", code): 1}
        assert self.stub.describe().queue_jobs == 0
        device = self.device()
        assert (device.running_jobs, device.finished_jobs) == (LONG_SLOTS, 0)

    def assert_carries_on(self):
        self.cancel_long_jobs()
        assert_carries_on(self.stub)
        wait_until_idle(self.stub)


@pytest.fixture
def busy(start_server):
    server = start_server()
    with Stub(server.address) as stub:
        yield BusyServer(server, stub)


# gRPC rounds a timeout up to three digits for the wire. So with the second one, the client gives
# up and cancels well before the deadline that the server was told.
@pytest.mark.parametrize("timeout", [0.9, 10.02])
def test_deadline_ends_a_waiting_job(busy, timeout):
    with pytest.raises(grpc.RpcError) as raised:
        busy.stub.Solve(waiting_job(), timeout=timeout)
    assert raised.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    busy.assert_left_the_queue_unstarted("DEADLINE_EXCEEDED")
    busy.assert_carries_on()


def test_cancellation_ends_a_waiting_job(busy):
    busy.enqueue().cancel()
    busy.assert_left_the_queue_unstarted("CANCELLED")
    busy.assert_carries_on()


def test_cancelling_running_jobs_lets_a_waiting_one_start(busy):
    waiting = busy.enqueue()
    busy.cancel_long_jobs()
    assert not from_wire(waiting.result().status).any()

    wait_until(lambda: sum(busy.ended("chain").values()) == LONG_SLOTS, "the long jobs ending")
    assert busy.ended("chain") == {("cpu:0", "CANCELLED"): LONG_SLOTS}
    assert busy.ended("solve") == {("cpu:0", "OK"): 1}
