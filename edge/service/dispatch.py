"""Where triggers and passages go: the store, standard output, and each output."""

import logging
import os
import sys
import time
from contextlib import closing

from edge.config import Config
from edge.outputs.courier import Courier, build_outputs
from edge.outputs.mqtt import Mqtt
from edge.outputs.output import Trigger
from edge.passages.passage import Passage
from edge.service.recorder import Recorder
from edge.store.database import Database, store_path
from edge.store.outbox import Outbox
from edge.store.passages import PassageStore

log = logging.getLogger(__name__)
_STORE_WAIT_S, _DELIVERY_WAIT_S = 15.0, 5.0


class Dispatch:
    def __init__(self, config: Config) -> None:
        outputs, self._ttl_s = build_outputs(config), config.outputs.trigger_ttl_s
        self._database = Database(store_path(config.store), create=True, verify=True)
        self._couriers = [
            Courier(output, self._database.path, config.outputs) for output in outputs
        ]
        store = PassageStore(self._database, config.store)
        self.recorder = Recorder(store, [output.name for output in outputs], self._stored)

    def trigger(self, passage: Passage) -> None:
        for courier in self._couriers:
            courier.trigger(Trigger(passage, time.monotonic() + self._ttl_s))

    def record(self, passage: Passage, jpeg: bytes | None) -> None:
        self.recorder.add(passage, jpeg)

    def reconfigure(self, config: Config) -> None:
        for courier in self._couriers:
            if isinstance(courier.output, Mqtt):
                courier.output.reconfigure(config)

    def check(self) -> None:
        """Raise if a background thread has died, so that the service restarts rather than limps."""
        for worker in [self.recorder.worker, *(w for c in self._couriers for w in c.workers)]:
            worker.check()

    def close(self) -> None:
        try:
            self.recorder.close(_STORE_WAIT_S)
        finally:
            deadline_s = time.monotonic() + _DELIVERY_WAIT_S
            for courier in self._couriers:
                courier.finish()
            for courier in self._couriers:
                for worker in courier.workers:
                    worker.join(deadline_s - time.monotonic())
                courier.output.close()
        with closing(self._database):
            for backlog in Outbox(self._database).backlogs():
                log.warning(
                    "%s: %d records wait, and %d failed",
                    backlog.output,
                    backlog.waiting,
                    backlog.failed,
                )

    def _stored(self, passage: Passage) -> None:
        for courier in self._couriers:
            courier.wake()
        try:
            sys.stdout.write(passage.to_json() + "\n")
            sys.stdout.flush()
        except OSError as error:
            log.error("standard output: %s; passages are still stored and sent", error.strerror)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
