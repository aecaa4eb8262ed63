"""A vehicle's visit, as it is stored and sent."""

import hashlib
import hmac
import json
import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from typing import TypeVar

from pydantic import SecretStr

from edge.plate import Origin

P = TypeVar("P", bound="Passage")


@dataclass(frozen=True)
class ListMatch:
    """`match` is `exact` or `fuzzy`, and `entry` is the listed plate."""

    name: str
    match: str
    distance: float
    entry: str | None
    label: str | None


@dataclass(frozen=True)
class Passage:
    """`models` identifies the model files that read it."""

    id: str
    site: str
    camera: str
    first_seen: str
    last_seen: str
    text: str
    display: str
    confidence: float
    origin: Origin | None
    reads: int
    zone: str | None
    direction: str | None
    lists: tuple[ListMatch, ...]
    models: str

    def to_json(self, **more: str) -> str:
        return json.dumps(asdict(self) | more)

    def pseudonymized(self: P, key: SecretStr) -> P:
        alias = pseudonym(self.text, key)
        lists = tuple(replace(found, entry=None, label=None) for found in self.lists)
        origin = self.origin and replace(
            self.origin,  # What a method saw may be part of the serial.
            evidence=tuple(replace(seen, detail="") for seen in self.origin.evidence),
        )
        return replace(self, text=alias, display=alias, lists=lists, origin=origin)


def pseudonym(text: str, key: SecretStr) -> str:
    """There are so few plates that a hash without a key could be reversed by trying them all."""
    return (
        hmac.new(key.get_secret_value().encode(), text.encode(), hashlib.sha256)
        .hexdigest()[:20]
        .upper()
    )


def is_pseudonym(text: str) -> bool:
    """No plate is that long."""
    return re.fullmatch("[0-9A-F]{20}", text) is not None


def timestamp(unix_s: float) -> str:
    """UTC in ISO 8601, at a fixed width, so that text order is time order."""
    moment = datetime.fromtimestamp(unix_s, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
