"""A job that waits behind long ones."""

import time

import grpc
import numpy as np
import pytest

from harness.metrics import Scrape
from harness.settings import PATIENCE
from harness.stub import Stub, from_wire, reduce_request, run_request, solve_step
from harness.systems import random_matrices

CPU_SLOTS = 2
SHORT_JOB = reduce_request("sum", [1.0, 2.0, 3.0])


def wait_until(condition, what):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up, f"gave up waiting for {what}"


def start_call(method, request):
    return method.func.future(request, timeout=PATIENCE)


class BusyServer:
    """A server whose every slot holds a job that runs for far longer than any test."""

    def __init__(self, server, stub, rng):
        self.server, self.stub = server, stub
        # Broadcasting and repeated steps make millions of systems from a small request.
        inputs = {
            "a": random_matrices(rng, (100, 1), 32, "float32"),
            "b": np.ones((2000, 32, 1), "float32"),
        }
        steps = [solve_step(x=f"x{i}", status=f"status{i}") for i in range(250)]
        request = run_request(inputs, steps, ["status249"])
        self._long_calls = [start_call(stub.Run, request) for _ in range(CPU_SLOTS)]
        wait_until(lambda: self.device().running_jobs == CPU_SLOTS, "the long jobs to start")

    def device(self):
        return self.stub.describe().devices[0]

    def ended(self, op):
        """How many jobs of this operation have ended, by device and code."""
        samples = Scrape(self.server).matching("solvent_jobs_total", op=op)
        return {(s.labels["device"], s.labels["code"]): s.value for s in samples if s.value}

    def enqueue_short_job(self):
        call = start_call(self.stub.Reduce, SHORT_JOB)
        wait_until(lambda: self.stub.describe().queue_jobs == 1, "the short job to queue")
        return call

    def cancel_long_jobs(self):
        for call in self._long_calls:
            call.cancel()

    def assert_left_the_queue_unstarted(self, code):
        wait_until(lambda: self.ended("reduce"), "the short job to be counted")
        assert self.ended("reduce") == {("none", code): 1}
        assert self.stub.describe().queue_jobs == 0
        device = self.device()
        assert (device.running_jobs, device.finished_jobs) == (CPU_SLOTS, 0)

    def assert_carries_on(self):
        self.cancel_long_jobs()
        assert from_wire(self.stub.Reduce(SHORT_JOB).result) == 6
        wait_until(lambda: self.stub.describe().queue_bytes == 0, "the queue's bytes to return")
        assert self.device().pool_used_bytes == 0


@pytest.fixture
def busy(start_server, rng):
    server = start_server()
    with Stub(server.address) as stub:
        yield BusyServer(server, stub, rng)


# gRPC rounds a timeout up to three digits for the wire. So with the second one, the client gives
# up and cancels well before the deadline that the server was told.
@pytest.mark.parametrize("timeout", [0.9, 10.02])
def test_deadline_ends_a_waiting_job(busy, timeout):
    with pytest.raises(grpc.RpcError) as raised:
        busy.stub.Reduce(SHORT_JOB, timeout=timeout)
    assert raised.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    busy.assert_left_the_queue_unstarted("DEADLINE_EXCEEDED")
    busy.assert_carries_on()


def test_cancellation_ends_a_waiting_job(busy):
    busy.enqueue_short_job().cancel()
    busy.assert_left_the_queue_unstarted("CANCELLED")
    busy.assert_carries_on()


def test_cancelling_running_jobs_lets_a_waiting_one_start(busy):
    waiting = busy.enqueue_short_job()
    busy.cancel_long_jobs()
    assert from_wire(waiting.result().result) == 6

    wait_until(lambda: sum(busy.ended("chain").values()) == CPU_SLOTS, "the long jobs to end")
    assert busy.ended("chain") == {("cpu:0", "CANCELLED"): CPU_SLOTS}
    assert busy.ended("reduce") == {("cpu:0", "OK"): 1}
