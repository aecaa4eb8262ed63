"""Storing passages off the frame loop, and only then reporting them."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

from edge.errors import StoreBusyError, StoreDamagedError, StoreError
from edge.passage import Passage
from edge.store.carry_over import OutputNames
from edge.store.passages import PassageStore
from edge.store.salvage import mend_if_damaged, set_aside
from edge.workers import Worker

log = logging.getLogger(__name__)
MOST_WAITING, _MOST_WITH_IMAGES = 10_000, 50
_RETRY_S, _TIDY_EVERY_S, _TIDY_AGAIN_S = 1.0, 60.0, 0.5
# Looking for damage reads the whole file, so it is not done more often than this.
_LOOK_EVERY_S = 10.0


class Recorder:
    """While the disk is full, passages wait in memory, in order.

    `output_names` get a record again where damage hides whether they have had it.
    `set_aside` lists the damaged databases that lie beside this one.
    """

    def __init__(
        self, store: PassageStore, output_names: OutputNames, report: Callable[[Passage], None]
    ) -> None:
        self._store, self._output_names, self._report = store, output_names, report
        self._waiting: deque[tuple[Passage, bytes | None, Sequence[str], bytes | None]] = deque()
        self._opening: deque[tuple[Callable[[PassageStore], None], threading.Event]] = deque()
        self._wake, self._closing, self._suspect = (threading.Event() for _ in range(3))
        self._tidy_at_s = self._look_at_s = 0.0
        self.fault: str | None = None
        self.set_aside = set_aside(store.database.path)
        self.stored = self.lost = 0
        self.worker = Worker("recorder", self._keep_storing)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def keep_open(
        self, passage: Passage, jpeg: bytes | None, outputs: Sequence[str]
    ) -> threading.Event:
        jpeg = jpeg if len(self._opening) < _MOST_WITH_IMAGES else None
        return self.write_first(lambda store: store.keep_open(passage, jpeg, outputs))

    def write_first(self, write: Callable[[PassageStore], None]) -> threading.Event:
        """Ahead of finished passages. The event is set once it is done, or cannot be for now."""
        saved = threading.Event()
        if len(self._opening) < MOST_WAITING:
            self._opening.append((write, saved))
            self._wake.set()
        if self.fault:
            saved.set()
        return saved

    def add(
        self,
        passage: Passage,
        jpeg: bytes | None,
        outputs: Sequence[str],
        scene: bytes | None = None,
    ) -> None:
        if self.waiting >= MOST_WAITING:
            self.lost += 1
            log.error("passage %s is lost: %d already wait to be stored", passage.id, MOST_WAITING)
            return
        jpeg, scene = (jpeg, scene) if self.waiting < _MOST_WITH_IMAGES else (None, None)
        self._waiting.append((passage, jpeg, outputs, scene))
        self._wake.set()

    def tidy_soon(self) -> None:
        self._tidy_at_s = 0.0
        self._wake.set()

    def suspect_damage(self) -> None:
        """Any thread that meets damage says so here, and this one mends it."""
        self._suspect.set()
        self._wake.set()

    def close(self, timeout_s: float) -> None:
        """Store what is waiting. Raises if anything could not be."""
        self._look_at_s = 0.0
        self._closing.set()
        self._wake.set()
        self.worker.join(timeout_s)
        self.worker.check()
        if count := self.waiting + self.lost:
            raise StoreError(
                f"{count} passages were not stored: {self.fault or 'the disk was too slow or full'}"
            )

    def _keep_storing(self) -> None:
        while True:
            self._wake.clear()
            last_chance = self._closing.is_set()
            try:
                self._work(last_chance)
                if last_chance:
                    return
                wait_s = self._tidy_at_s - time.monotonic()
                self._wake.wait(min(wait_s, _RETRY_S) if self._suspect.is_set() else wait_s)
            except (StoreBusyError, StoreDamagedError) as error:
                if isinstance(error, StoreDamagedError):
                    self._suspect.set()
                if self._is_time_to_look():
                    continue
                self._note_fault(error)
                if last_chance:
                    return
                self._closing.wait(_RETRY_S)

    def _is_time_to_look(self) -> bool:
        return self._suspect.is_set() and time.monotonic() >= self._look_at_s

    def _note_fault(self, error: StoreError) -> None:
        if str(error) != self.fault:
            log.error("%s; passages wait in memory", error)
        self.fault = str(error)
        for *_, saved in list(self._opening):
            saved.set()

    def _work(self, last_chance: bool) -> None:
        path = self._store.database.path
        if self._is_time_to_look():
            try:
                mend_if_damaged(self._store.database, self._output_names)
            finally:
                self._look_at_s = time.monotonic() + _LOOK_EVERY_S
            self._suspect.clear()
            self.set_aside = set_aside(path)
        self._write_waiting()
        if time.monotonic() >= self._tidy_at_s:
            self._tidy_at_s, self.set_aside = time.monotonic() + _TIDY_EVERY_S, set_aside(path)
            if self._store.tidy():
                self._tidy_at_s = time.monotonic() + _TIDY_AGAIN_S
        self._recovered()
        if last_chance:
            self._store.finish()

    def _write_waiting(self) -> None:
        """Open passages go first, so that none is saved again after its record."""
        while self._opening or self._waiting:
            finished = self._waiting[0] if self._waiting else None
            if self._opening:
                write, saved = self._opening[0]
                write(self._store)
                self._opening.popleft()
                saved.set()
            elif finished:
                self._store.add(*finished)
                self._waiting.popleft()
                self.stored += 1
                self._recovered()
                self._report(finished[0])

    def _recovered(self) -> None:
        if self.fault:
            self.fault = None
            log.info("the database can be written again")
