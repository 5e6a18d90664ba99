"""A pool of daemon threads.

ThreadPoolExecutor will not do: at exit it waits for its tasks before anything can cancel them.
"""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Callable

from solvent import _tuning


class Workers:
    """Runs tasks in order, on at most `limit` threads, which come and go with the work.

    It has no Condition, which a KeyboardInterrupt in `run` could leave locked.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = 0
        self._unfinished = 0

    def run(self, task: Callable[[], None]) -> None:
        """`task` must not raise."""
        with self._lock:
            if self._threads <= self._unfinished and self._threads < self._limit:
                with contextlib.suppress(RuntimeError):  # The interpreter is exiting.
                    threading.Thread(target=self._work, name="solvent-worker", daemon=True).start()
                    self._threads += 1
            if self._threads:
                self._unfinished += 1
                self._tasks.put(task)
                return
        task()

    def _work(self) -> None:
        while True:
            try:
                self._tasks.get(timeout=_tuning.IDLE_THREAD_SECONDS)()
            except queue.Empty:
                with self._lock:
                    if self._tasks.empty():
                        self._threads = max(self._threads - 1, 0)  # Ctrl-C can skip a count.
                        return
            else:
                with self._lock:
                    self._unfinished -= 1
