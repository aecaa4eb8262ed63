"""What a gate asks of its relay."""

import time
from typing import Protocol

from edge.errors import DeliveryError


class Relay(Protocol):
    fault_at_start: str | None = None

    def open(self, left_s: float) -> None:
        """Raises `RejectedError` if the relay may have acted, or refused to. After any other
        `DeliveryError` nothing has reached it, so it is safe to try again.
        """

    def probe(self) -> str:
        """Say that it can be reached, without opening it."""

    def close(self) -> None: ...


def time_left_s(deadline_s: float) -> float:
    if (left_s := deadline_s - time.monotonic()) <= 0:
        raise DeliveryError("connecting took too long")
    return left_s
