"""More callers than the queue holds."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np

from harness.metrics import Scrape
from harness.stub import Stub, from_wire, reason_of, run_request, solve_step
from harness.systems import random_matrices

CALLERS = 12
MOST_CALLS_EACH = 200
LOAD_GAUGES = ("solvent_queue_jobs", "solvent_queue_bytes", "solvent_pool_used_bytes")


def test_full_queue_refuses_shows_in_the_metrics_and_empties(start_server, rng):
    # Broadcasting makes a job that takes far longer to run than to send.
    inputs = {"a": random_matrices(rng, (20, 1), 30, "float64"), "b": np.ones((150, 30, 1))}
    request = run_request(inputs, [solve_step()], ["status"])
    server = start_server(queue_jobs=2)
    refusals, enough = [], threading.Event()

    def call_repeatedly(stub):
        answered = 0
        for _ in range(MOST_CALLS_EACH):
            if enough.is_set():
                break
            try:
                assert from_wire(stub.Run(request).outputs["status"]).tolist() == [[0] * 150] * 20
                answered += 1
            except grpc.RpcError as error:
                refusals.append((error.code(), reason_of(error)))
        return answered

    peaks = dict.fromkeys(LOAD_GAUGES, 0)
    with Stub(server.address) as stub, ThreadPoolExecutor(CALLERS) as pool:
        callers = [pool.submit(call_repeatedly, stub) for _ in range(CALLERS)]
        while not (refusals and all(peaks.values())) and not all(c.done() for c in callers):
            scrape = Scrape(server)
            peaks = {name: max(peak, scrape.value(name)) for name, peak in peaks.items()}
        enough.set()
        answered = sum(caller.result() for caller in callers)

    assert set(refusals) == {(grpc.StatusCode.UNAVAILABLE, "QUEUE_FULL")}
    assert all(peaks.values()), peaks
    assert peaks["solvent_queue_jobs"] <= 2

    scrape = Scrape(server)
    assert scrape.value("solvent_jobs_total", op="solve", code="OK") == answered
    assert scrape.value("solvent_jobs_total", op="solve", code="UNAVAILABLE") == len(refusals)
    assert [scrape.value(name) for name in LOAD_GAUGES] == [0, 0, 0]
