"""Barriers with real servers behind them, and with gpiozero's mock pins."""

import signal
import socket
import threading
import time
from dataclasses import replace

import pytest
from edge.gates.barrier import Barrier
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from typer.testing import CliRunner

import edge
from benchmarks.rig.process import HOST, free_port, wait_for, write_config
from edge.cli.main import app
from edge.config.gates import OpenerConfig
from edge.gates.relays import build_relay
from edge.outputs.delivery import build_outputs
from edge.outputs.output import Trigger
from edge.passage import GateDecision
from tests.gates.relay import PATH, RelayServer
from tests.pictures import passage


@pytest.fixture
def barrier(opened):
    def barrier(outputs=(), **settings):
        config = OpenerConfig.model_validate({"timeout_s": 30} | settings)
        return opened(Barrier("front", build_relay(config, outputs), config.timeout_s))

    return barrier


@pytest.fixture
def pins(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", factory := MockFactory())
    yield factory
    factory.reset()


def trigger(visit):
    (saved := threading.Event()).set()
    return Trigger(visit, 1, time.monotonic() + 60, saved)


def test_a_request_is_a_plain_get_unless_told_otherwise(barrier, relay):
    assert barrier(url=relay.url).open().result() is None
    own = {"method": "POST", "headers": {"X-Key": "k"}, "body": "öffnen"}
    assert barrier(url=relay.url.replace("//", "//me:pw@"), **own).open().result() is None
    plain, (method, _, headers, body) = relay.requests
    assert (*plain[:2], plain[3]) == ("GET", PATH, b"")
    assert (method, headers["X-Key"], body.decode()) == ("POST", "k", "öffnen")
    assert headers["Authorization"] == "Basic bWU6cHc="


def test_it_opens_once_for_a_visit_even_if_two_cameras_see_it(barrier, relay):
    gate, visit = barrier(url=relay.url), passage("KO1")
    for seen in (visit, replace(visit, text="KO7"), passage("K01", camera="side")):
        gate.open_for(trigger(seen))
    gate.open_for(trigger(passage("KO1")))  # It has come back.
    gate.close()
    assert len(relay.requests) == 2


@pytest.mark.parametrize(("status", "fault"), [(500, "HTTP 500"), (None, "no proper reply")])
def test_a_request_that_may_have_acted_is_reported_and_not_repeated(barrier, relay, status, fault):
    gate, visit, relay.status = barrier(url=relay.url), passage(), status
    gate.open_for(trigger(visit))
    decision = GateDecision("front", True, "allowed", "")
    wait_for(lambda: not gate.as_it_went(visit, decision).opened)
    assert gate.as_it_went(visit, decision).reason == "relay_fault"
    assert (gate.fault.startswith(fault), len(relay.requests)) == (True, 1)
    relay.status = 200
    assert (gate.open().result(), gate.fault) == (None, None)


def test_a_relay_that_is_away_is_tried_again_but_only_in_time(barrier, opened):
    url = f"http://{HOST}:{(port := free_port())}/?key=secret"
    patient = barrier(url=url).open()
    fault = barrier(url=url, timeout_s=0.3).open().result()
    assert fault.startswith("cannot connect") and "secret" not in fault
    relay = opened(RelayServer(port))
    assert (patient.result(), len(relay.requests)) == (None, 1)


def test_a_slow_look_up_does_not_open_it_late(barrier, relay, monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a: time.sleep(0.4) or look_up(*a))
    assert barrier(url=relay.url, timeout_s=0.3).open().result() == "connecting took too long"
    assert relay.requests == []


def test_mqtt_opens_once_and_not_when_a_stalled_broker_wakes(barrier, broker, opened):
    config = edge.load_config(overrides={"outputs": {"mqtt": broker.settings, "timeout_s": 3}})
    [output] = build_outputs(config)
    opened(output).start()
    gate = barrier([output], topic="gate/open", payload="GO")
    assert gate.open().result() is None
    broker.server.process.send_signal(signal.SIGSTOP)
    late = barrier([output], topic="gate/open", payload="LATE", timeout_s=0.2).open()
    time.sleep(0.5)
    broker.server.process.send_signal(signal.SIGCONT)
    assert late.result()
    assert gate.open().result() is None
    wait_for(lambda: len(broker.payloads("open")) >= 2)
    assert broker.payloads("open") == [b"GO", b"GO"]


@pytest.mark.parametrize("on", [True, False])
def test_a_pin_is_off_at_the_start_and_after_its_pulse(barrier, pins, on):
    (pin := pins.pin(17)).output_with_state(on)
    gate = barrier(gpio=17, active_high=on, pulse_s=0.01)
    assert pin.state != on
    pin.clear_states()
    assert gate.open().result() is None
    assert [change.state for change in pin.states] == [not on, on, not on]


def test_a_stop_in_the_middle_of_a_pulse_leaves_the_pin_off(barrier, pins):
    gate, pin = barrier(gpio=17, pulse_s=0.2), pins.pin(17)
    gate.open()
    wait_for(lambda: len(pin.states) > 1)
    gate.close()
    assert [change.state for change in pin.states] == [False, True, False]


def test_a_pin_that_cannot_be_had_is_reported_from_the_start(barrier, pins):
    barrier(gpio=17)
    second = barrier(gpio=17)
    assert second.fault.startswith("GPIO 17 cannot be used")
    assert second.open().result().startswith("GPIO 17 cannot be used")


def test_pins_off_ends_a_pulse_that_a_crash_left_on(pins, tmp_path):
    (pin := pins.pin(17)).output_with_state(True)
    gates = {f"g{n}": {"cameras": [], "open": {"gpio": n}} for n in (53, 17)}
    config = write_config(tmp_path, gates=gates)
    result = CliRunner().invoke(app, ["pins-off", "--config", str(config)])
    assert (result.exit_code, pin.state) == (1, False)
    assert "GPIO 17 is off" in result.output and "GPIO 53 cannot be used" in result.output
