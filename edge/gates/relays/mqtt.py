"""A relay that listens to the site's MQTT broker."""

import time
from collections.abc import Sequence

from edge.config.gates import OpenerConfig
from edge.gates.relays.relay import Relay, time_left_s
from edge.outputs.mqtt import Mqtt
from edge.outputs.output import Output


class MqttRelay(Relay):
    def __init__(self, config: OpenerConfig, topic: str, outputs: Sequence[Output]) -> None:
        self._topic, self._payload = topic, config.payload
        self._broker = next(output for output in outputs if isinstance(output, Mqtt))

    def open(self, left_s: float) -> None:
        deadline_s = time.monotonic() + left_s
        self._broker.probe()  # A broker that has stalled would pass the message on when it woke.
        self._broker.command(self._topic, self._payload, time_left_s(deadline_s))

    def probe(self) -> str:
        self._broker.probe()
        return "its broker connects"

    def close(self) -> None:
        """The connection is the output's."""
