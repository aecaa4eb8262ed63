"""Passages over MQTT, with availability and Home Assistant's discovery."""

import logging
import re
import socket
import threading
from contextlib import closing, suppress

from edge.backoff import Backoff
from edge.config import Config
from edge.config.service import MqttConfig
from edge.errors import DeliveryError
from edge.outputs.home_assistant import STATUS_TOPIC, discovery
from edge.outputs.mqtt_session import Session
from edge.outputs.output import Trigger, record_json, tls_context
from edge.store.outbox import Letter

log = logging.getLogger(__name__)


class Mqtt:
    name, wants_triggers = "mqtt", True

    def __init__(self, broker: MqttConfig, config: Config) -> None:
        self._broker, self._config, self._tls = broker, config, tls_context(broker.ca_file)
        self._base = f"{broker.prefix}/{config.site}"
        device = broker.device or re.sub(r"[^\w-]", "-", socket.gethostname(), flags=re.ASCII)
        self._availability = f"{self._base}/{device}/availability"
        self._session: Session | None = None
        self._fault = "not connected yet"
        self._closed, self._announce, self._tried = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(target=self._stay_connected, name="mqtt", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def reconfigure(self, config: Config) -> None:
        """Home Assistant must hear of a new list, since each is a type of event."""
        self._config = config
        self._announce.set()

    def send_record(self, letter: Letter, jpeg: bytes | None) -> None:
        session = self._connected()
        session.publish(f"{self._base}/{letter.camera}/passage", record_json(letter))
        if jpeg and self._broker.home_assistant:
            with suppress(DeliveryError):  # A broker that bars pictures must not hold up records.
                session.publish(f"{self._base}/{letter.camera}/image", jpeg)

    def send_trigger(self, trigger: Trigger) -> None:
        session, topic = self._connected(), f"{self._base}/{trigger.passage.camera}/trigger"
        if trigger.left_s <= 0:
            raise DeliveryError("connecting took too long")
        session.publish(topic, trigger.to_json(), expires_s=trigger.left_s)

    def probe(self) -> None:
        Session(self._broker, self._tls, self._config.outputs.timeout_s, will=None).close()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(2)

    def _connected(self) -> Session:
        self._tried.wait(self._config.outputs.timeout_s)
        if (session := self._session) is None:
            raise DeliveryError(self._fault)
        return session

    def _stay_connected(self) -> None:
        outputs = self._config.outputs
        backoff, will = Backoff(outputs.max_backoff_s), (self._availability, "offline")
        while not self._closed.is_set():
            try:
                with closing(Session(self._broker, self._tls, outputs.timeout_s, will)) as session:
                    self._serve(session, backoff)
            except DeliveryError as error:
                if str(error) != self._fault:
                    log.warning("mqtt: %s", error)
                self._session, self._fault = None, str(error)
                self._tried.set()
                self._closed.wait(backoff.next_s())

    def _serve(self, session: Session, backoff: Backoff) -> None:
        session.publish(self._availability, "online", retain=True)
        self._session, self._fault = session, ""
        self._tried.set()
        log.info("mqtt: connected")
        if self._broker.home_assistant:
            self._announce.set()
            session.subscribe(
                STATUS_TOPIC, lambda status: self._announce.set() if status == b"online" else None
            )
        while not session.lost:
            if self._broker.home_assistant and self._announce.is_set():
                self._announce.clear()
                try:
                    for topic, payload in discovery(self._config, self._base, self._availability):
                        session.publish(topic, payload, retain=True)
                except DeliveryError as error:
                    log.warning("mqtt: Home Assistant's discovery was not sent: %s", error)
            if self._closed.wait(0.2):
                session.publish(self._availability, "offline", retain=True)
                return
            backoff.reset()
        raise DeliveryError("the connection was lost")
