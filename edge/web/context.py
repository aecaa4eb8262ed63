"""What the routes are given."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from edge.service.state import State
from edge.store.database import Database, store_path
from edge.tracking.watcher import Watcher


async def _service(request: Request) -> State:
    state: State = request.app.state.service
    return state


Service = Annotated[State, Depends(_service)]


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


def open_store(service: State) -> closing[Database]:
    return closing(Database(store_path(service.config.store)))


@contextmanager
def refusing_bad_values() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise HTTPException(422, str(error)) from error


def watcher_of(service: State, camera: str) -> Watcher:
    if watcher := next((watcher for watcher in service.watchers if watcher.name == camera), None):
        return watcher
    raise HTTPException(404, "there is no such camera")
