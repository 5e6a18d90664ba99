"""The result of a call that is still under way."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextvars
from collections.abc import Generator
from typing import Any, TypeVar

from solvent._errors import cancelled
from solvent._report import Report
from solvent._rpc.scope import Scope

_T = TypeVar("_T")


class Future(concurrent.futures.Future[_T]):
    """A `concurrent.futures.Future` that can also be awaited. Made by `Client.submit`.

    It counts as pending until it is done, so `cancel` works on a job that has started, and stops
    it on the server. Cancelling a task that awaits it does the same.

    Attributes:
        report: Where the call ran and how long it took, once it has a result. None for a call
            that computes nothing.
    """

    def __init__(self, scope: Scope, last_report: contextvars.ContextVar[Report | None]) -> None:
        super().__init__()
        self.report: Report | None = None
        self._last_report = last_report

        def stop_if_cancelled(future: concurrent.futures.Future[_T]) -> None:
            if future.cancelled():
                scope.fail(cancelled())
                future.set_running_or_notify_cancel()  # Wakes `wait` and `as_completed`.

        self.add_done_callback(stop_if_cancelled)

    def __await__(self) -> Generator[Any, None, _T]:
        result = yield from asyncio.wrap_future(self).__await__()
        if self.report is not None:
            self._last_report.set(self.report)
        return result
