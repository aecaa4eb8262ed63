"""Couriers against a real broker and a real HTTP server."""

import hashlib
import hmac
import json
import signal
import time
from types import SimpleNamespace

import pytest

import edge
from benchmarks.rig.process import HOST, free_port, wait_for
from benchmarks.rig.receivers import LOGIN, Broker
from edge.errors import DeliveryError
from edge.outputs.courier import build_outputs
from edge.service.dispatch import Dispatch
from edge.store.database import Database
from edge.store.outbox import Backlog, Outbox
from tests.commands import edge_alpr, need_program
from tests.pictures import passage


@pytest.fixture
def start(tmp_path, opened):
    running = []

    def begin(outputs, **settings):
        quick = {"max_backoff_s": 0.1, "timeout_s": 2, "trigger_ttl_s": 1}
        settings |= {"site": "depot", "store.path": tmp_path / "a.db", "outputs": quick | outputs}
        while running:
            running.pop().close()
        running.append(Dispatch(edge.load_config(overrides=settings)))
        running[0].outbox = Outbox(opened(Database(tmp_path / "a.db")))
        return running[0]

    yield begin
    for dispatch in running:
        dispatch.close()


@pytest.fixture(params=["broker", "hook"])
def peer(request):
    found = request.getfixturevalue(request.param)
    is_broker = request.param == "broker"
    return SimpleNamespace(
        outputs={"mqtt": found.settings} if is_broker else {"webhooks": {"office": found.settings}},
        switch=found.server if is_broker else found,
        texts=lambda kind: list(dict.fromkeys(body["text"] for body in found.received(kind))),
    )


def test_records_are_replayed_in_order_and_triggers_are_not(start, peer, caplog):
    dispatch = start(peer.outputs)
    dispatch.trigger(passage("A1"))
    dispatch.record(passage("A1"), None)
    wait_for(lambda: peer.texts("trigger") and peer.texts("passage"))
    peer.switch.close()
    dispatch.trigger(passage("B2"))
    for text in ("B2", "C3"):
        dispatch.record(passage(text), None)
    wait_for(lambda: "no trigger for passage" in caplog.text)

    dispatch = start(peer.outputs)
    dispatch.record(passage("D4"), None)
    peer.switch.start()
    wait_for(lambda: "D4" in peer.texts("passage") and not dispatch.outbox.backlogs())
    assert peer.texts("passage") == ["A1", "B2", "C3", "D4"]
    assert peer.texts("trigger") == ["A1"]


def test_a_trigger_in_flight_is_not_resent_after_an_outage(start, broker):
    dispatch = start({"mqtt": broker.settings})
    wait_for(lambda: broker.payloads("availability"))
    broker.server.process.send_signal(signal.SIGSTOP)
    dispatch.trigger(passage("A1"))
    time.sleep(1.2)
    broker.server.process.kill()
    broker.server.process.wait()
    broker.server.start()
    wait_for(lambda: len(broker.payloads("availability")) > 1)
    dispatch.trigger(passage("B2"))
    assert [trigger["text"] for trigger in wait_for(lambda: broker.received("trigger"))] == ["B2"]


def test_a_dead_output_holds_up_no_other(start, broker, hook):
    broker.server.process.send_signal(signal.SIGSTOP)
    dispatch = start({"mqtt": broker.settings, "webhooks": {"office": hook.settings}})
    for number in range(20):
        dispatch.record(passage(f"A{number}"), None)
    wait_for(lambda: dispatch.outbox.backlogs() == [Backlog("mqtt", 20, 0, None)])
    assert len(hook.received("passage")) == 20
    broker.server.process.send_signal(signal.SIGCONT)


def test_webhooks_are_signed_and_retried_under_one_id(start, hook):
    statuses = iter([503, 429, 404])
    hook.reply = lambda _: next(statuses, 200)
    visit = passage()
    start({"webhooks": {"office": hook.settings}}).record(visit, None)
    wait_for(lambda: hook.received("passage"))
    assert [headers["Idempotency-Key"] for headers, _, _ in hook.requests] == [visit.id] * 4
    headers, body, _ = hook.requests[-1]
    signed = headers["X-Edge-ALPR-Timestamp"].encode() + b"." + body
    digest = hmac.new(hook.settings["secret"].encode(), signed, hashlib.sha256).hexdigest()
    assert headers["X-Edge-ALPR-Signature"] == f"sha256={digest}"


@pytest.mark.parametrize(("status", "tries"), [(422, 1), (404, 10)])
def test_a_refused_record_is_kept_shown_and_can_be_retried(start, hook, tmp_path, status, tries):
    hook.reply = lambda body: status if body["text"] == "A1" else 200
    dispatch = start({"webhooks": {"office": hook.settings}})
    for text in ("A1", "B2"):
        dispatch.record(passage(text), None)
    wait_for(lambda: hook.received("passage"))
    assert len(hook.requests) == tries + 1
    where = "--set", f"store.path={tmp_path}/a.db"
    assert edge_alpr("outbox", *where).stdout.split()[4:] == [
        "webhook:office",
        "0",
        "1",
        "HTTP",
        str(status),
    ]
    hook.reply = lambda _: 200
    edge_alpr("outbox", "--retry", *where)
    dispatch.record(passage("C3"), None)
    wait_for(lambda: len(hook.received("passage")) == 3)


def test_topics_availability_and_discovery(start, broker, tmp_path):
    mqtt = broker.settings | {"device": "pole", "home_assistant": True}
    dispatch = start({"mqtt": mqtt}, **{"cameras.gate.source": "x", "lists.staff.file": "x"})
    dispatch.trigger(passage())
    dispatch.record(passage(), b"jpeg")
    wait_for(
        lambda: (
            broker.payloads("image")
            and broker.payloads("trigger")
            and len(broker.payloads("config")) == 3
        )
    )
    sensor, event, image = map(json.loads, broker.payloads("config"))
    wanted = {
        sensor["state_topic"],
        event["state_topic"],
        image["image_topic"],
        sensor["availability_topic"],
    }
    assert wanted == {m.topic for m in broker.messages if m.topic.startswith("edge-alpr/")}
    assert sensor["state_topic"] == "edge-alpr/depot/gate/passage"
    assert {"staff", broker.received("trigger")[0]["event_type"]} <= set(event["event_types"])
    assert {message.qos for message in broker.messages} == {1}

    broker.client.publish("homeassistant/status", "online")
    wait_for(lambda: len(broker.payloads("config")) == 6)
    start({})
    wait_for(lambda: broker.payloads("availability") == [b"online", b"offline"])
    broker.client.subscribe("#")
    wait_for(lambda: sum(message.retain for message in broker.messages) >= 4)
    assert {m.topic.split("/")[-1] for m in broker.messages if m.retain} == {
        "config",
        "availability",
    }


def test_a_record_that_the_broker_bars_is_not_struck_off(start, tmp_path, opened, caplog):
    need_program("mosquitto")
    (tmp_path / "acl").write_text("user gate\ntopic read #\ntopic write +/+/+/availability\n")
    broker = opened(Broker(tmp_path, f"acl_file {tmp_path}/acl\n"))
    dispatch = start({"mqtt": broker.settings})
    dispatch.record(passage(), None)
    wait_for(lambda: "Not authorized" in caplog.text)
    assert dispatch.outbox.backlogs() == [Backlog("mqtt", 1, 0, None)]


def test_tls_and_credentials(tmp_path, opened, self_signed):
    need_program("mosquitto")
    port, (key, certificate) = free_port(), self_signed
    opened(Broker(tmp_path, f"listener {port} {HOST}\ncertfile {certificate}\nkeyfile {key}\n"))

    def probe(**settings):
        mqtt = {"url": f"mqtts://{HOST}:{port}", **LOGIN, **settings}
        build_outputs(edge.load_config(overrides={"outputs.mqtt": mqtt}))[0].probe()

    probe(ca_file=certificate)
    with pytest.raises(DeliveryError, match="certificate verify failed"):
        probe()
    with pytest.raises(DeliveryError, match="Not authorized"):
        probe(ca_file=certificate, password="wrong")
