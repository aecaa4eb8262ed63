"""Routes that show every list, and the log of changes."""

import time
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from fastapi import Query as Parameter

from edge.config.service import ListConfig
from edge.parallel import giving_way
from edge.plate import fold
from edge.service.state import State
from edge.store.activity import Action, Activity
from edge.store.kept_lists import KeptLists
from edge.tables import as_text_cell, csv_line
from edge.watchlists.entries import Entry
from edge.web.context import Service, open_store

router = APIRouter(prefix="/v1", tags=["lists"])
Search = Annotated[str, Parameter(max_length=64, description="Part of a plate or a label.")]


@dataclass(frozen=True)
class Summary:
    """`file` is null for a list that the service keeps. `used` has columns and meanings."""

    name: str
    file: str | None
    entries: int
    faults: list[str]
    used: list[tuple[str, str]]
    unused: list[str]


@dataclass(frozen=True)
class ShownEntry:
    """`number` is null in a list from a file. `lapse` says why it does not hold now."""

    number: int | None
    plate: str
    region: str
    label: str
    valid_from: str
    valid_until: str
    active: bool
    lapse: str | None


@dataclass(frozen=True)
class Found:
    entries: list[ShownEntry]
    total: int


@router.get("/lists")
def get_lists(service: Service) -> list[Summary]:
    resources, summaries = service.resources, []
    for name, content in resources.lists.contents().items():
        file, size = resources.config.lists[name].file, len(content.entries)
        notes = content.faults, content.used, content.unused
        summaries.append(Summary(name, file.name if file else None, size, *notes))
    return summaries


@router.get("/lists/{name}/entries")
def find_entries(
    service: Service,
    name: str,
    search: Search = "",
    limit: Annotated[int, Parameter(ge=1, le=500)] = 50,
) -> Found:
    part, words = fold("".join(filter(str.isalnum, search.upper()))), search.strip().casefold()
    with giving_way():
        found = [
            (number, entry)
            for number, entry in _entries(service, name)
            if words in entry.label.casefold() or (part and part in fold(entry.text))
        ]
    shown = [ShownEntry(n, *entry, entry.lapse(time.time())) for n, entry in found[:limit]]
    return Found(shown, len(found))


@router.get("/lists/{name}/export", response_class=Response)
def export_list(service: Service, name: str) -> Response:
    """As CSV, which can be imported again."""
    with giving_way():
        lines = [csv_line(Entry._fields), *(_as_line(e) for _, e in _entries(service, name))]
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response("".join(lines).encode("utf-8-sig"), media_type="text/csv", headers=headers)


@router.get("/activity")
def get_activity(
    service: Service, limit: Annotated[int, Parameter(ge=1, le=1000)] = 50
) -> list[Action]:
    """Changes to lists, and gates opened by hand, newest first."""
    with open_store(service) as database:
        actions = Activity(database).latest(limit)
    if service.config.store.pseudonym_key:
        return [replace(action, detail="") for action in actions]
    return actions


def list_config(service: State, name: str) -> ListConfig:
    if (listed := service.config.lists.get(name)) is None:
        raise HTTPException(404, "there is no such list")
    return listed


def _entries(service: State, name: str) -> list[tuple[int | None, Entry]]:
    if list_config(service, name).file:
        return [(None, entry) for entry in service.resources.lists.contents()[name].entries]
    with open_store(service) as database:
        return list(KeptLists(database).entries(name).items())


def _as_line(entry: Entry) -> str:
    plate, label = as_text_cell(entry.plate), as_text_cell(entry.label)
    limits = entry.valid_from, entry.valid_until, "yes" if entry.active else "no"
    return csv_line([plate, entry.region, label, *limits])
