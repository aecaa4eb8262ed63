"""Background threads whose failure the main thread can see."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress


class Worker:
    """A daemon thread, since one that is stuck on a disk or a socket must not block the exit."""

    def __init__(self, name: str, job: Callable[[], None]) -> None:
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(job,), name=name, daemon=True)
        self._thread.start()

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self._error = error

    def check(self) -> None:
        """Raise whatever ended the job."""
        if self._error:
            raise self._error

    def join(self, timeout_s: float) -> None:
        self._thread.join(max(timeout_s, 0))


class JobQueue:
    """Runs jobs in order on a thread of its own. When `most_waiting` do, the caller waits."""

    def __init__(self, name: str, most_waiting: int) -> None:
        self._jobs = queue.Queue[Callable[[], object] | None](most_waiting)
        self.worker = Worker(name, self._keep_working)

    def put(self, job: Callable[[], object] | None) -> None:
        while True:
            self.worker.check()
            with suppress(queue.Full):
                return self._jobs.put(job, timeout=0.1)

    def finish(self, timeout_s: float) -> None:
        """Run what is waiting, and end."""
        self.put(None)
        self.worker.join(timeout_s)
        self.worker.check()

    def _keep_working(self) -> None:
        while job := self._jobs.get():
            job()
