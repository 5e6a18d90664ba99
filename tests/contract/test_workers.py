"""Concurrent jobs spread over the workers, and each caller gets its own answer."""

from concurrent.futures import ThreadPoolExecutor

from harness.stub import from_wire, reduce_request, solve_request
from harness.systems import assert_solves, random_systems

CALLERS = 8
MOST_ROUNDS = 100


def test_server_has_the_workers_that_it_was_given(client, devices):
    expected = ["cuda:0", "cuda:0#1"] if devices == "cuda:0,cuda:0" else devices.split(",")
    described = client.devices()
    assert [device.name for device in described] == expected
    assert [device.kind for device in described] == [name.split(":")[0] for name in expected]


def test_every_worker_gets_jobs(stub, rng):
    systems = [random_systems(rng, (9,), 100, 1, "float64") for _ in range(CALLERS)]
    requests = [solve_request(a, b) for a, b in systems]
    before = {device.name: device.finished_jobs for device in stub.describe().devices}
    served = dict.fromkeys(before, 0)

    # Whether two jobs overlap is up to the host, so go on until some have.
    with ThreadPoolExecutor(CALLERS) as pool:
        for _ in range(MOST_ROUNDS):
            for (a, b), response in zip(systems, pool.map(stub.Solve, requests), strict=True):
                assert_solves(a, b, from_wire(response.x))
                served[response.report.device] += 1
            if all(served.values()):
                break

    assert all(served.values()), served
    after = stub.describe().devices
    assert {device.name: device.finished_jobs - before[device.name] for device in after} == served


def test_mixed_jobs_at_once_keep_their_own_answers_and_free_their_memory(stub, rng):
    def solve(a, b):
        assert_solves(a, b, from_wire(stub.Solve(solve_request(a, b)).x))

    def add_up(x):
        assert from_wire(stub.Reduce(reduce_request("sum", x)).result) == x.sum()

    with ThreadPoolExecutor(CALLERS) as pool:
        jobs = []
        for n in rng.integers(1, 60, 60):
            count = rng.integers(1, 30)
            jobs.append(pool.submit(solve, *random_systems(rng, (count,), n, 2, "float32")))
            jobs.append(pool.submit(add_up, rng.integers(0, 100, n * n * count).astype(float)))
        for job in jobs:
            job.result()

    description = stub.describe()
    assert description.queue_jobs == 0
    for device in description.devices:
        assert (device.running_jobs, device.pool_used_bytes) == (0, 0)
