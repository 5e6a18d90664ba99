"""What Describe and a job's report say, against what the host says."""

import contextlib
import os
import re
from pathlib import Path

import pytest

import solvent
from harness.gpus import visible_gpus
from harness.stub import Stub, solve_request
from harness.systems import random_systems


def describe(server):
    with Stub(server.address) as stub:
        return stub.describe()


def allowed_cores(task):
    """The cores that a thread under /proc may run on."""
    ranges = re.search(r"^Cpus_allowed_list:\s*(\S+)", (task / "status").read_text(), re.MULTILINE)
    bounds = [part.split("-") for part in ranges[1].split(",")]
    return {core for part in bounds for core in range(int(part[0]), int(part[-1]) + 1)}


def threads_named(server, name):
    found = []
    for task in Path(f"/proc/{server.pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # gRPC's come and go.
            if (task / "comm").read_text().strip() == name:
                found.append(task)
    return found


def assert_pinned_as_described(server):
    devices = describe(server).devices
    for device in devices:
        # A library's helper threads inherit the name of the worker, and its cores with it.
        workers = threads_named(server, device.name)
        assert workers, f"no thread is named {device.name}"
        for worker in workers:
            assert allowed_cores(worker) == set(device.cores)
    return [set(device.cores) for device in devices]


@contextlib.contextmanager
def confined_to(cores):
    """Confines this thread, and so the processes that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def test_workers_are_pinned_to_the_cores_described(start_server, two_workers):
    for cores in assert_pinned_as_described(start_server(devices=two_workers)):
        assert cores <= os.sched_getaffinity(0)


def test_workers_stay_inside_a_restricted_cpuset(start_server, two_workers):
    last_core = {max(os.sched_getaffinity(0))}
    with confined_to(last_core):
        server = start_server(devices=two_workers)
    assert assert_pinned_as_described(server) == [last_core, last_core]


def test_cpu_workers_do_not_share_cores_when_there_are_enough(start_server):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    first, second = assert_pinned_as_described(start_server(devices="cpu:0,cpu:1"))
    assert first.isdisjoint(second)


def test_version_is_the_python_packages(stub):
    assert stub.describe().version == solvent.__version__


def test_replica_id_is_steady_and_new_at_each_start(stub, start_server):
    replica_id = stub.describe().replica_id
    assert stub.describe().replica_id == replica_id
    assert describe(start_server()).replica_id != replica_id


def test_limits_follow_the_flags(start_server, device):
    flags = {"queue_jobs": 7, "queue_memory": "48MiB", "max_message_size": "3MiB"}
    description = describe(start_server(devices=device, device_memory="1GiB", **flags))
    limits = description.limits
    assert (limits.max_queue_jobs, limits.max_queue_bytes) == (7, 48 << 20)
    assert limits.max_message_bytes == 3 << 20
    assert description.devices[0].pool_limit_bytes == 1 << 30


def test_auto_uses_one_cpu_device_when_it_sees_no_gpu(start_server):
    server = start_server(devices="auto", env={"CUDA_VISIBLE_DEVICES": ""}, wrapper=())
    assert [device.name for device in describe(server).devices] == ["cpu:0"]
    assert "using cpu:0" in server.log


@pytest.mark.gpu
def test_cuda_uses_every_gpu_and_identifies_each(start_server):
    server = start_server(devices="cuda")
    devices = describe(server).devices
    assert tuple(device.name for device in devices) == visible_gpus()
    for device in devices:
        assert f"using {device.name}" in server.log
        assert device.model
        assert re.fullmatch(r"(GPU|MIG)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", device.uuid)


def test_report_names_the_device_and_adds_up_to_its_busy_time(start_server, rng, device):
    request = solve_request(*random_systems(rng, (500,), 20, 1, "float64"))
    with Stub(start_server(devices=device).address) as stub:
        reports = [stub.Solve(request).report for _ in range(3)]
        (described,) = stub.describe().devices

    for report in reports:
        assert report.device == device
        assert report.queue_seconds >= 0
        assert report.transfer_seconds > 0
        assert report.compute_seconds > 0
    assert described.finished_jobs == len(reports)
    assert described.busy_seconds == pytest.approx(sum(r.compute_seconds for r in reports))
