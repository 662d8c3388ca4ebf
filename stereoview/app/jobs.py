"""Slow work in the background, where only the latest request matters."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

Result = TypeVar("Result")
Work = Callable[[Callable[[float], None]], Result]

# A superseded job this near its end runs on, so that a held key still shows results on the way.
_WORTH_FINISHING = 0.5


class _Superseded(Exception):
    pass


class LatestJob(Generic[Result]):
    """Runs one job at a time. Work reports its progress, and is stopped there if superseded."""

    def __init__(self, on_done: Callable[[], object]) -> None:
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="stereoview-job")
        self._on_done = on_done
        self._running: Future[Result] | None = None
        self._waiting: Work[Result] | None = None
        self._started, self._closed = 0.0, False
        self.progress: float | None = None

    @property
    def busy_for(self) -> float:
        """Seconds that the present job has run; 0 when there is none."""
        return max(time.monotonic() - self._started, 1e-9) if self._running else 0

    def request(self, work: Work[Result]) -> None:
        self._waiting = work
        if not self._running:
            self._start_next()

    def result(self, patience: float) -> Result | None:
        """A finished job's result, once. Its error is raised here."""
        if not self._running or not wait([self._running], patience).done:
            return None
        finished = self._running
        self._start_next()
        return None if isinstance(finished.exception(), _Superseded) else finished.result()

    def _start_next(self) -> None:
        work, self._waiting, self._running = self._waiting, None, None
        if work:
            self._started, self.progress = time.monotonic(), None
            self._running = self._worker.submit(work, self._report)
            self._running.add_done_callback(lambda _: self._on_done())

    def _report(self, share: float) -> None:
        self.progress = share
        remaining = (time.monotonic() - self._started) * (1 - share) / max(share, 1e-3)
        if self._closed or (self._waiting and remaining > _WORTH_FINISHING):
            raise _Superseded

    def close(self) -> None:
        self._closed = True
        self._worker.shutdown()
