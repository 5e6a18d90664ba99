"""Prints how long a job of generated work holds up a small one, and then its own cancel."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

import solvent
from solvent_bench.servers import start_solventd

_TRIALS = 8
_PATIENCE_SECONDS = 30


def _sweep(client: solvent.Client) -> Future[Any]:
    order, parameters = 5, 5
    rng = np.random.default_rng(0)
    ak = rng.standard_normal((parameters, order, order))
    bk = rng.standard_normal((parameters, order))
    values = [np.linspace(0, 1, 140)] * parameters
    return client.submit(client.sweep, np.eye(order), ak, np.ones(order), bk, values, c=1)


def _march(client: solvent.Client) -> Future[Any]:
    rods = np.ones((1024, 999))
    return client.submit(client.march, (-50, 101, -50), (50, -99, 50), rods, 1_000_000)


def _pairwise(client: solvent.Client) -> Future[Any]:
    bodies = client.random((2**21, 3), distribution="normal")
    return client.submit(client.pairwise, "force", bodies, bodies, 1.0, softening=0.1)


def _wait_until(client: solvent.Client, *, busy: bool) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (client.devices()[0].running_jobs > 0) != busy:
        if time.monotonic() > deadline:
            sys.exit(f"the device did not become {'busy' if busy else 'idle'}")


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def _trial(client: solvent.Client, job: Future[Any], delay: float) -> tuple[float, float]:
    def cancel() -> None:
        if not job.cancel():
            sys.exit(f"the job ended before it was cancelled: {job.exception() or 'it is done'}")
        _wait_until(client, busy=False)

    _wait_until(client, busy=True)
    time.sleep(delay)
    return _milliseconds(lambda: client.solve(np.eye(16), np.ones(16))), _milliseconds(cancel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solventd", required=True)
    with (
        start_solventd(parser.parse_args().solventd) as server,
        solvent.connect(server.wait_for_address(), progress=False) as client,
    ):
        print(f"On {client.devices()[0].model}, over {_TRIALS} trials.\n")
        print("| Running | A small solve, ms | The cancel, ms |\n|---|---:|---:|")
        for name, start in (("A sweep", _sweep), ("A march", _march), ("Forces", _pairwise)):
            # Each delay meets another part of a slice.
            trials = [_trial(client, start(client), 0.2 + 0.007 * i) for i in range(_TRIALS)]
            small, cancel = (f"{min(ms):.0f} to {max(ms):.0f}" for ms in np.transpose(trials))
            print(f"| {name} | {small} | {cancel} |", flush=True)


if __name__ == "__main__":
    main()
