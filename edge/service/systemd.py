"""The sd_notify protocol."""

import os
import socket
import time
from contextlib import suppress


class Notifier:
    """Does nothing outside systemd."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._feed_every_s = int(os.environ.get("WATCHDOG_USEC", "0")) / 1e6 / 4
        self._fed_s = 0.0

    def send(self, message: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
                manager.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)

    def feed_watchdog(self) -> None:
        if self._feed_every_s and time.monotonic() - self._fed_s >= self._feed_every_s:
            self._fed_s = time.monotonic()
            self.send("WATCHDOG=1")
