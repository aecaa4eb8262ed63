"""What the service asks of an output."""

import json
import ssl
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from edge.errors import ConfigError
from edge.passages.passage import Passage, timestamp
from edge.store.outbox import Letter

UNLISTED, NEAR_MISS = "unlisted", "near_miss"


@dataclass(frozen=True)
class Trigger:
    """An early word of a passage. `deadline_s` is on the monotonic clock."""

    passage: Passage
    deadline_s: float

    @property
    def left_s(self) -> float:
        return self.deadline_s - time.monotonic()

    def to_json(self) -> str:
        exact = [found.name for found in self.passage.lists if found.match == "exact"]
        event = exact[0] if exact else NEAR_MISS if self.passage.lists else UNLISTED
        expires = timestamp(time.time() + self.left_s)
        return self.passage.to_json(type="trigger", event_type=event, expires=expires)


def record_json(letter: Letter) -> str:
    return json.dumps(json.loads(letter.record) | {"type": "passage"})


class Output(Protocol):
    """Sending returns once the receiver has the message, and raises `DeliveryError` otherwise."""

    name: str
    wants_triggers: bool

    def start(self) -> None: ...

    def send_record(self, letter: Letter, jpeg: bytes | None) -> None: ...

    def send_trigger(self, trigger: Trigger) -> None: ...

    def probe(self) -> None:
        """Connect, sending nothing that a receiver could act on."""

    def close(self) -> None: ...


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ConfigError(
            f"{ca_file}: not a readable PEM certificate ({error.strerror})"
        ) from error
