"""Feeding one output from its own threads, so that a dead one slows nothing else."""

import logging
import threading
from collections import deque
from contextlib import closing
from pathlib import Path

from edge.backoff import Backoff
from edge.config import Config
from edge.config.service import OutputsConfig
from edge.errors import DeliveryError, RejectedError, StoreBusyError
from edge.outputs.output import Output, Trigger
from edge.store.database import Database
from edge.store.outbox import Letter, Outbox
from edge.workers import Worker

log = logging.getLogger(__name__)
_MOST_TRIGGERS, _TRIGGER_RETRY_S = 64, 0.5
# Another process may put failed records back in line.
_POLL_S = 5.0


def build_outputs(config: Config) -> list[Output]:
    shared = config.outputs
    if not shared.mqtt and not shared.webhooks:
        return []
    from edge.outputs.mqtt import Mqtt  # Their libraries take about 10 MB.
    from edge.outputs.webhook import Webhook

    webhooks: list[Output] = [Webhook(name, hook, shared) for name, hook in shared.webhooks.items()]
    return [Mqtt(shared.mqtt, config), *webhooks] if shared.mqtt else webhooks


class Courier:
    """Records go in order, each until it is taken. Triggers go beside them, until they expire."""

    def __init__(self, output: Output, database: Path, config: OutputsConfig) -> None:
        self.output, self._database, self._backoff = output, database, Backoff(config.max_backoff_s)
        self._triggers: deque[Trigger] = deque(maxlen=_MOST_TRIGGERS)
        self._new_record, self._new_trigger = threading.Event(), threading.Event()
        self._closing, self._fault = threading.Event(), ""
        output.start()
        self.workers = [
            Worker(output.name, job) for job in (self._send_records, self._send_triggers)
        ]

    def wake(self) -> None:
        self._new_record.set()

    def trigger(self, trigger: Trigger) -> None:
        if self.output.wants_triggers:
            self._triggers.append(trigger)
            self._new_trigger.set()

    def finish(self) -> None:
        """Let the threads end once nothing is left, or at the next failure."""
        for event in (self._closing, self._new_record, self._new_trigger):
            event.set()

    def _send_records(self) -> None:
        with closing(Database(self._database)) as database:
            outbox = Outbox(database)
            while True:
                self._new_record.clear()
                last_chance = self._closing.is_set()
                try:
                    if letter := outbox.oldest(self.output.name):
                        self._deliver(outbox, letter)
                    elif last_chance:
                        return
                    else:
                        self._new_record.wait(_POLL_S)
                except (DeliveryError, StoreBusyError) as error:
                    if str(error) != self._fault:
                        log.warning("%s: %s; records wait in the outbox", self.output.name, error)
                    self._fault = str(error)
                    if last_chance:
                        return
                    self._closing.wait(self._backoff.next_s())

    def _deliver(self, outbox: Outbox, letter: Letter) -> None:
        failure = None
        try:
            self.output.send_record(letter, outbox.image(letter))
        except RejectedError as error:
            failure = str(error)
            log.error(
                "%s refused passage %s: %s; see edge-alpr outbox",
                self.output.name,
                letter.id,
                error,
            )
        outbox.settle(self.output.name, letter, failure)
        if self._fault and not failure:
            log.info("%s: delivering again", self.output.name)
        self._fault = ""
        self._backoff.reset()

    def _send_triggers(self) -> None:
        while self._triggers or not self._closing.is_set():
            if self._triggers:
                self._send_trigger(self._triggers.popleft())
            else:
                self._new_trigger.wait()
                self._new_trigger.clear()

    def _send_trigger(self, trigger: Trigger) -> None:
        reason = "it expired in the queue"
        while trigger.left_s > 0:
            try:
                self.output.send_trigger(trigger)
                return
            except DeliveryError as error:
                reason = str(error)
                if isinstance(error, RejectedError) or self._closing.wait(_TRIGGER_RETRY_S):
                    break
        log.warning(
            "%s: no trigger for passage %s: %s", self.output.name, trigger.passage.id, reason
        )
