"""A pool of daemon threads.

ThreadPoolExecutor will not do: at exit it waits for its tasks before anything can cancel them.
"""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Callable

from solvent import _tuning


class Workers:
    """Runs tasks in order, on at most `limit` threads, which come and go with the work."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._changed = threading.Condition()
        self._tasks: collections.deque[Callable[[], None]] = collections.deque()
        self._threads = 0
        self._idle = 0

    def run(self, task: Callable[[], None]) -> None:
        """`task` must not raise."""
        with self._changed:
            self._tasks.append(task)
            self._changed.notify()
            if len(self._tasks) <= self._idle or self._threads == self._limit:
                return
            with contextlib.suppress(RuntimeError):  # The interpreter is exiting.
                threading.Thread(target=self._work, name="solvent-worker", daemon=True).start()
                self._threads += 1
            if self._threads:
                return
            self._tasks.pop()
        task()

    def _work(self) -> None:
        while task := self._next_task():
            task()
            del task  # An idle thread must not keep the task's arrays alive.

    def _next_task(self) -> Callable[[], None] | None:
        with self._changed:
            self._idle += 1
            self._changed.wait_for(lambda: self._tasks, _tuning.IDLE_THREAD_SECONDS)
            self._idle -= 1
            if self._tasks:
                return self._tasks.popleft()
            self._threads -= 1
            return None
