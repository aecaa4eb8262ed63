"""Routes that change the lists that the service keeps."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, UploadFile
from fastapi import Path as InPath
from pydantic import BaseModel, Field

from edge.errors import InputError
from edge.parallel import giving_way
from edge.service.state import State
from edge.store.activity import Activity
from edge.store.kept_lists import KeptLists
from edge.tables import as_text_cell
from edge.watchlists.entries import Entry, ListContent, parse_entry
from edge.watchlists.files import read_list
from edge.web.context import Service, client_of, open_store, refusing_bad_values
from edge.web.lists import list_config

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/lists/{name}", tags=["lists"])
Number = Annotated[int, InPath(ge=1, lt=2**63)]
Note = Callable[[str, str], None]
"""Logs an action and its detail."""

_GONE = "someone has changed or removed that entry; look at the list again"


class TypedEntry(BaseModel, extra="forbid"):
    """An entry, as in a row of a list file."""

    plate: str = Field(max_length=64)
    region: str = Field(default="", max_length=64)
    label: str = Field(default="", max_length=200)
    valid_from: str = Field(default="", max_length=64)
    valid_until: str = Field(default="", max_length=64, description="A date lasts to its end.")
    active: bool = True


@dataclass(frozen=True)
class Imported:
    added: int
    unused: list[str]


@router.post("/entries", status_code=204)
def add_entry(service: Service, request: Request, name: str, typed: TypedEntry) -> None:
    entry = _parsed(service, typed)
    with _editing(service, request, name) as (lists, note):
        if lists.add(name, [entry]):
            note("added", _described(entry))


@router.put("/entries/{number}", status_code=204)
def change_entry(
    service: Service, request: Request, name: str, number: Number, typed: TypedEntry
) -> None:
    """The entry gets a new number, so that an edit of its old state is refused."""
    entry = _parsed(service, typed)
    with _editing(service, request, name) as (lists, note):
        if (before := lists.remove(name, number, in_its_place=entry)) is None:
            raise HTTPException(404, _GONE)
        note("changed", f"{_described(before)} to {_described(entry)}")


@router.delete("/entries/{number}", status_code=204)
def remove_entry(service: Service, request: Request, name: str, number: Number) -> None:
    with _editing(service, request, name) as (lists, note):
        if (before := lists.remove(name, number)) is None:
            raise HTTPException(404, _GONE)
        note("removed", _described(before))


@router.post("/import")
def import_list(
    service: Service, request: Request, name: str, file: UploadFile, replace: bool = False
) -> Imported:
    """Add a file's entries, or `replace` the list by them. A file with a fault changes nothing."""
    with _editing(service, request, name) as (lists, note), giving_way():
        content = _read_upload(service, name, file)
        added = lists.add(name, list(map(_unquoted, content.entries)), replace=replace)
        unused = ", ".join(map(repr, content.unused))
        if unused:
            log.warning("list %s: not used in the import: %s", name, unused)
        detail = f"{added} entries" + (f"; not used: {unused}" if unused else "")
        note("replaced" if replace else "imported", detail)
    return Imported(added, content.unused)


@contextmanager
def _editing(service: State, request: Request, name: str) -> Iterator[tuple[KeptLists, Note]]:
    if file := list_config(service, name).file:
        raise HTTPException(409, f"this list comes from {file.name}; edit that file")

    def note(action: str, detail: str) -> None:
        """The journal gets no plate, since it would outlive the store's retention."""
        log.info("list %s: %s by %s", name, action, client_of(request))
        allowed = "" if service.config.store.pseudonym_key else detail
        Activity(database).note(action, name, allowed, client_of(request))

    try:
        with open_store(service) as database:
            yield KeptLists(database), note
    except InputError as error:
        raise HTTPException(422, str(error)) from error
    finally:
        service.keeper.refresh(name)


def _read_upload(service: State, name: str, file: UploadFile) -> ListContent:
    suffix = Path(file.filename or "").suffix.lower()
    with TemporaryDirectory() as folder:
        path = Path(folder, f"list{suffix if suffix[1:].isalpha() and len(suffix) < 6 else ''}")
        path.write_bytes(file.file.read())
        is_deny = name in service.config.deny_lists
        content = read_list(path, service.resources.lists.regions, is_deny=is_deny)
    if content.faults:
        raise HTTPException(422, "; ".join(f.removeprefix(f"{path}: ") for f in content.faults))
    return content


def _unquoted(entry: Entry) -> Entry:
    """An export puts an apostrophe before a label that a spreadsheet would run."""
    bare = entry.label.removeprefix("'")
    is_quoted = bare != entry.label and as_text_cell(bare) == entry.label
    return entry._replace(label=bare) if is_quoted else entry


def _parsed(service: State, typed: TypedEntry) -> Entry:
    fields = {key: str(value).strip() for key, value in typed.model_dump().items()}
    with refusing_bad_values():
        return parse_entry(fields, service.resources.lists.regions)


def _described(entry: Entry) -> str:
    start = entry.valid_from and f"from {entry.valid_from}"
    end = entry.valid_until and f"until {entry.valid_until}"
    parts = entry.plate, entry.region, entry.label, start, end, "" if entry.active else "inactive"
    return ", ".join(filter(None, parts))
