"""Unary replies that a client is slow to read."""

import os
import signal
import time

import grpc
import numpy as np

from harness.arrays import Arrays
from harness.jobs import copy_step
from harness.load import holdings, wait_for_holdings, wait_until
from harness.refusals import refused
from harness.slow_link import SlowLink
from harness.stub import MIB, Stub, from_wire, run_request, start_call


def copy_request(stub, size):
    """A few bytes that ask for `size` bytes of ones."""
    ones = Arrays(stub).upload(np.ones((size // 8, 1)))
    return run_request({"x": ones}, [copy_step("x", "y")], ["y"])


def finished_jobs(stub):
    return sum(device.finished_jobs for device in stub.describe().devices)


def start_unread(stub, link, slow, request):
    """Returns the call once its job has run, with the reply stuck on the frozen link."""
    slow.describe()
    link.freeze()
    before = finished_jobs(stub)
    call = start_call(slow.Run, request)
    wait_until(lambda: finished_jobs(stub) > before, "the job ending")
    return call


def test_unread_reply_counts_against_the_queue_until_it_has_left(start_server):
    server = start_server(queue_memory="48MiB", stall_timeout="1h")
    with Stub(server.address) as stub, SlowLink(server.address) as link, Stub(link.address) as slow:
        request = copy_request(stub, 32 * MIB)
        idle = holdings(stub)
        call = start_unread(stub, link, slow, request)
        for _ in range(50):
            with refused("QUEUE_FULL"):
                stub.Run(request)
        link.thaw()
        assert from_wire(call.result().outputs["y"]).sum() == 4 * MIB
        wait_for_holdings(stub, idle)


def test_reply_that_stays_unread_is_cancelled(start_server):
    server = start_server(stall_timeout="100ms")
    with Stub(server.address) as stub, SlowLink(server.address) as link, Stub(link.address) as slow:
        request = copy_request(stub, 32 * MIB)
        idle = holdings(stub)
        call = start_unread(stub, link, slow, request)
        wait_for_holdings(stub, idle)
        link.thaw()
        assert call.code() == grpc.StatusCode.CANCELLED


def test_drain_waits_for_a_reply_that_is_still_in_the_socket(start_server):
    server = start_server(drain_timeout="1h")
    with Stub(server.address) as stub, SlowLink(server.address) as link, Stub(link.address) as slow:
        call = start_unread(stub, link, slow, copy_request(stub, MIB // 16))
        os.kill(server.pid, signal.SIGTERM)
        # Left alone, the server would be gone well within this.
        time.sleep(1)
        assert stub.describe().queue_jobs == 0
        link.thaw()
        assert from_wire(call.result().outputs["y"]).size == MIB // 128
    assert server.wait() == 0
