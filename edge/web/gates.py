"""Routes that open a gate, and let a car in."""

import logging
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request
from fastapi import Query as Parameter

from edge.errors import StoreError
from edge.gates.visit import Pulse
from edge.passage import Passage
from edge.plate import Plate
from edge.service.state import State
from edge.store.activity import OPENED, Activity
from edge.store.privacy import as_allowed
from edge.watchlists.entries import Entry
from edge.watchlists.matching import Answer, Hit
from edge.web.context import Service, client_of, open_store
from edge.web.list_edits import TypedEntry, add_entry
from edge.web.records import find_one

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1", tags=["gates"])
Shown = Annotated[
    str | None,
    Parameter(description="The plate as you saw it. If it has changed, nothing is done."),
]


@dataclass(frozen=True)
class Gate:
    """`fault` is why its last opening failed. `guest_list` takes the cars that are let in today."""

    name: str
    cameras: tuple[str, ...]
    deny: tuple[str, ...]
    guest_list: str | None
    fault: str | None


def gates_of(service: State) -> list[Gate]:
    config = service.config
    kept = [name for name, listed in config.lists.items() if listed.file is None]
    return [
        Gate(
            name,
            gate.cameras,
            gate.deny,
            next((n for n in gate.allow if n in kept), None),
            service.gates.relays[name].fault,
        )
        for name, gate in config.gates.items()
        if name in service.gates.relays
    ]


@router.post("/gates/{name}/open", status_code=204)
def open_gate(service: Service, request: Request, name: str) -> None:
    """It answers once the relay has acted. Just after an opening, it sends no second one."""
    if name not in service.gates.relays:
        raise HTTPException(404, "there is no such gate")
    pulse = service.gates.open_by_hand(name).result()
    _note_opening(service, request, name, pulse, "the relay failed")


@router.get("/waiting")
def get_waiting(service: Service) -> list[Passage]:
    """Vehicles that are at a gate now, and have not been let in."""
    return [as_allowed(passage, service.config.store) for passage in service.gates.waiting()]


@router.post("/passages/{passage_id}/admit", status_code=204)
def admit(service: Service, request: Request, passage_id: str, plate: Shown = None) -> None:
    """List its plate until the end of today. If the vehicle is waiting, the gate opens for it."""
    if service.config.store.pseudonym_key:
        raise HTTPException(409, "plates are stored as pseudonyms; add the plate to a list instead")
    if waiting := next((p for p in service.gates.present() if p.id == passage_id), None):
        read = Plate(waiting.text, waiting.display, 1.0, (0, 0, 0, 0), waiting.origin)
        camera = waiting.camera
    else:
        with open_store(service) as database:
            stored = find_one(database, passage_id, service.config.store)
        truth, camera = stored.correction or stored, stored.camera
        read = Plate(truth.text, truth.display, 1.0, (0, 0, 0, 0), stored.origin)
    if plate not in (None, read.display):
        raise HTTPException(409, f"its plate now reads {read.display}; look at it again")
    gates = [gate for gate in gates_of(service) if camera in gate.cameras] or gates_of(service)
    gate = next((gate for gate in gates if gate.guest_list), None)
    if gate is None or gate.guest_list is None:
        raise HTTPException(409, "its gate allows no list that the service keeps")
    today = date.today().isoformat()
    # A ban, a broken deny list or an unset clock would keep the gate shut all the same.
    guest = Answer((Hit(Entry(read.display, valid_until=today), 0, True, True),))
    if not (decision := service.gates.would_open(gate.name, read, {gate.guest_list: guest})).opened:
        raise HTTPException(409, f"{gate.name} would stay shut: {decision.detail}")
    entry = TypedEntry(plate=read.display, label="Let in for the day", valid_until=today)
    add_entry(service, request, gate.guest_list, entry)
    if pulse := service.gates.let_in(passage_id, gate.name):
        _note_opening(service, request, gate.name, pulse, "it is listed, but the relay failed")


def _note_opening(service: State, request: Request, gate: str, pulse: Pulse, failure: str) -> None:
    action = "not opened" if pulse.fault else OPENED
    try:
        with open_store(service) as database:
            Activity(database).note(action, gate, pulse.fault, client_of(request))
    except StoreError as error:  # The reply must say what the gate did.
        log.error("gate %s: %s by %s; %s", gate, action, client_of(request), error)
    if pulse.fault:
        raise HTTPException(502, f"{failure}: {pulse.fault}")
