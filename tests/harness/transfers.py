"""A transfer of each kind that the server treats differently, for a test to break.

The sizes are for a server with a --queue-memory of 32 MiB.
"""

import contextlib
from types import SimpleNamespace

import grpc
import numpy as np

from harness.arrays import reading, write_messages
from harness.jobs import copy_step
from harness.load import holdings, wait_until
from harness.settings import PATIENCE
from harness.streams import Feed, chunks, declared, opening, pieces
from harness.stub import MIB, reduce_step, start_call

UPLOADS = {"staged": 3 * MIB, "ring": 24 * MIB, "ring to keep": 24 * MIB, "write": 24 * MIB}
DOWNLOADS = {"staged": 7 * MIB // 2, "ring": 24 * MIB, "read": 24 * MIB}


def at_rest(stub):
    """The server's holdings, once they are resident arrays alone."""
    wait_until(lambda: not {"queue_bytes", "running_jobs"} & set(holdings(stub)), "calls ending")
    return holdings(stub)


class Upload:
    """An array of ones, of which `start` sends the first MiB and `rest` holds the other messages.

    `before` is what the server held until the start. A job's output is "total".
    """

    def __init__(self, kind, arrays):
        self.values = np.ones(UPLOADS[kind] // 8)
        self._is_write = kind == "write"
        self._observer = arrays.stub
        if self._is_write:
            self.rest = write_messages(arrays.create(self.values.shape), pieces(self.values))
            self.feed = Feed(next(self.rest))
        else:
            self.rest = chunks("x", self.values)
            job = ({"x": declared(self.values.shape)}, [reduce_step("sum", "x", "total")])
            keep = ["x", "total"] if kind == "ring to keep" else []
            self.feed = Feed(opening(*job, ["total"], keep=keep), next(self.rest))
        self.before = at_rest(arrays.stub)
        self.call = None

    def start(self, stub, timeout=PATIENCE):
        """Returns the call once the server has accepted it, or it has ended."""

        def queue_bytes():
            return self._observer.describe().queue_bytes

        others = queue_bytes()
        if self._is_write:
            self.call = start_call(stub.WriteArray, iter(self.feed), timeout)
        else:
            self.call = stub.RunStream(iter(self.feed), timeout=timeout)
        wait_until(lambda: queue_bytes() > others or self.call.done(), "its acceptance")
        return self.call

    def wait(self):
        """Waits for the call's end, and raises its error."""
        return self.call.result() if self._is_write else list(self.call)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.call is not None:
            self.call.cancel()
        self.feed.close()


def prepare_download(kind, arrays, size=None):
    """The `method` and the `request` of a download, and what the server holds `before` it."""
    x = arrays.upload(np.ones(((size or DOWNLOADS[kind]) // 8, 1)))
    before = at_rest(arrays.stub)
    if kind == "read":
        return SimpleNamespace(method="ReadArray", request=reading(x), before=before)
    steps = [copy_step("x", "y"), reduce_step("sum", "x", "total")]
    request = opening({"x": x}, steps, ["y"], keep=["total"])
    return SimpleNamespace(method="RunStream", request=request, before=before)


def start_download(download, stub, timeout=PATIENCE):
    """The call, with no message read."""
    request = download.request if download.method == "ReadArray" else iter([download.request])
    return getattr(stub, download.method)(request, timeout=timeout)


def read_first_bytes(call):
    next(response for response in call if response.data)


def code_after_reading(call):
    """gRPC holds a download's status back until the messages before it have been read."""
    with contextlib.suppress(grpc.RpcError):
        for _ in call:
            pass
    return call.code()
