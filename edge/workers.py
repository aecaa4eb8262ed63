"""Background threads whose failure the main thread can see."""

import threading
from collections.abc import Callable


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
