"""One connection to an MQTT 5 broker.

A session is never reconnected. paho would resend what was in flight, and that could be a trigger
from before an outage.
"""

import math
import secrets
import ssl
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edge.config.service import MqttConfig
from edge.errors import DeliveryError
from edge.outputs.output import why_unreachable

KEEPALIVE_S, _ANSWERS_KEPT, _CONNECTION = 15, 100, -1
_NO_SUBSCRIBERS = 0x10


def new_client(config: MqttConfig, tls: ssl.SSLContext, name: str, timeout_s: float) -> Client:
    client = Client(CallbackAPIVersion.VERSION2, name, protocol=MQTTv5, reconnect_on_failure=False)
    client.connect_timeout = timeout_s
    if urlsplit(config.url.get_secret_value()).scheme == "mqtts":
        client.tls_set_context(tls)
    if config.username:
        password = config.password.get_secret_value() if config.password else None
        client.username_pw_set(config.username, password)
    return client


def connect(client: Client, config: MqttConfig, **options: Any) -> None:
    url = urlsplit(config.url.get_secret_value())
    port = url.port or (8883 if url.scheme == "mqtts" else 1883)
    try:
        client.connect(str(url.hostname), port, KEEPALIVE_S, **options)
    except (OSError, ValueError) as error:
        raise DeliveryError(why_unreachable(error)) from None


class Session:
    def __init__(
        self,
        config: MqttConfig,
        tls: ssl.SSLContext,
        timeout_s: float,
        will: tuple[str, str] | None,
    ) -> None:
        # Boards cloned from one card share a host name, and equal ids would evict each other.
        name = f"edge-alpr-{secrets.token_hex(6)}"
        client = new_client(config, tls, name, timeout_s)
        self._client, self._timeout_s = client, timeout_s
        self._answers: OrderedDict[int, ReasonCode] = OrderedDict()
        self._changed, self.lost = threading.Condition(), False
        client.on_connect = lambda _c, _u, _f, reason, _p: self._answered(_CONNECTION, reason)
        client.on_publish = lambda _c, _u, number, reason, _p: self._answered(number, reason)
        client.on_disconnect = self._disconnected
        if will:
            client.will_set(*will, qos=1, retain=True)
        connect(client, config)
        client.loop_start()
        try:
            self._await(_CONNECTION, timeout_s)
        except DeliveryError:
            self.close()
            raise

    def publish(
        self,
        topic: str,
        payload: str | bytes,
        *,
        retain: bool = False,
        expires_s: float | None = None,
    ) -> bool:
        """Send at QoS 1, wait until the broker has accepted it, and say if anyone subscribes."""
        properties = Properties(PacketTypes.PUBLISH)
        if expires_s is not None:
            properties.MessageExpiryInterval = max(math.ceil(expires_s), 1)
        if self.lost:
            raise DeliveryError("the connection was lost")
        sent = self._client.publish(topic, payload, qos=1, retain=retain, properties=properties)
        return bool(self._await(sent.mid, self._timeout_s).value != _NO_SUBSCRIBERS)

    def subscribe(self, topic: str, hear: Callable[[bytes], None]) -> None:
        self._client.message_callback_add(
            topic, lambda _c, _u, message: hear(bytes(message.payload))
        )
        self._client.subscribe(topic, qos=1)

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()
        self._disconnected()

    def _await(self, number: int, timeout_s: float) -> ReasonCode:
        with self._changed:
            self._changed.wait_for(lambda: number in self._answers or self.lost, timeout_s)
            reason = self._answers.pop(number, None)
            if reason is None:
                fault = "the connection was lost" if self.lost else "the broker does not answer"
                self.lost = True
                raise DeliveryError(fault)
        if reason.is_failure:
            raise DeliveryError(f"the broker says: {reason}")
        return reason

    def _answered(self, number: int, reason: ReasonCode) -> None:
        with self._changed:
            self._answers[number] = reason
            if len(self._answers) > _ANSWERS_KEPT:
                self._answers.popitem(last=False)
            self._changed.notify_all()

    def _disconnected(self, *_: Any) -> None:
        with self._changed:
            self.lost = True
            self._changed.notify_all()
