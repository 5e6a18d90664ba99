"""Finds this host's GPUs the way a user would: by asking a server."""

import functools

import pytest

from harness.server import Server
from harness.settings import REQUIRE_GPU
from harness.stub import Stub
from solvent.v1 import service_pb2


@functools.cache
def visible_gpus():
    """The names of the GPUs that `--devices auto` uses, such as ("cuda:0",)."""
    # It runs no job, so a sanitizer would only slow it down.
    with Server(devices="auto", wrapper=()) as server, Stub(server.address) as stub:
        devices = stub.describe().devices
    return tuple(device.name for device in devices if device.kind == service_pb2.DEVICE_KIND_CUDA)


def require_gpu():
    if visible_gpus():
        return
    if REQUIRE_GPU:
        pytest.fail("SOLVENT_REQUIRE_GPU=1, but solventd finds no GPU", pytrace=False)
    pytest.skip("no GPU")
