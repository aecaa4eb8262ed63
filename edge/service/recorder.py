"""Storing finished passages off the frame loop, and only then reporting them."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from edge.errors import StoreBusyError, StoreError
from edge.passages.passage import Passage
from edge.store.passages import PassageStore
from edge.workers import Worker

log = logging.getLogger(__name__)
MOST_WAITING, _MOST_WITH_IMAGES = 10_000, 50
_RETRY_S, _TIDY_EVERY_S = 1.0, 60.0


class Recorder:
    """While the disk is full, passages wait in memory, in order."""

    def __init__(
        self, store: PassageStore, outputs: Sequence[str], report: Callable[[Passage], None]
    ) -> None:
        self._store, self._outputs, self._report = store, outputs, report
        self._waiting: deque[tuple[Passage, bytes | None]] = deque()
        self._wake, self._closing = threading.Event(), threading.Event()
        self.fault: str | None = None
        self.stored = self.lost = 0
        self.worker = Worker("recorder", self._keep_storing)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def add(self, passage: Passage, jpeg: bytes | None) -> None:
        if self.waiting >= MOST_WAITING:
            self.lost += 1
            log.error("passage %s is lost: %d already wait to be stored", passage.id, MOST_WAITING)
            return
        self._waiting.append((passage, jpeg if self.waiting < _MOST_WITH_IMAGES else None))
        self._wake.set()

    def close(self, timeout_s: float) -> None:
        """Store what is waiting. Raises if anything could not be."""
        self._closing.set()
        self._wake.set()
        self.worker.join(timeout_s)
        self.worker.check()
        if count := self.waiting + self.lost:
            raise StoreError(
                f"{count} passages were not stored: {self.fault or 'the disk was too slow or full'}"
            )

    def _keep_storing(self) -> None:
        tidy_at_s = 0.0
        while True:
            self._wake.clear()
            last_chance = self._closing.is_set()
            try:
                if time.monotonic() >= tidy_at_s:
                    tidy_at_s = time.monotonic() + _TIDY_EVERY_S
                    if self._store.tidy():
                        tidy_at_s = 0.0
                while self._waiting:
                    self._store_next()
                if last_chance:
                    return
                self._wake.wait(tidy_at_s - time.monotonic())
            except StoreBusyError as error:
                if str(error) != self.fault:
                    log.error("%s; passages wait in memory", error)
                self.fault = str(error)
                if last_chance:
                    return
                self._closing.wait(_RETRY_S)

    def _store_next(self) -> None:
        passage, jpeg = self._waiting[0]
        self._store.add(passage, jpeg, self._outputs)
        self._waiting.popleft()
        self.stored += 1
        if self.fault:
            self.fault = None
            log.info("the database can be written again")
        self._report(passage)
