"""The gates' visits, kept in the database through the recorder."""

import threading
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from edge.gates.visits import StoredVisit, VisitLog
from edge.service.recorder import Recorder
from edge.store.visits import delete_visit, save_visit

_JSON = TypeAdapter(StoredVisit)


class StoredVisitLog(VisitLog):
    """`rows` are those that the last run left."""

    def __init__(self, rows: list[bytes], recorder: Recorder) -> None:
        self._rows, self._recorder = rows, recorder

    def load(self) -> list[StoredVisit]:
        visits = []
        for row in self._rows:
            with suppress(ValidationError):  # The row is garbled.
                visits.append(_JSON.validate_json(row))
        return visits

    def save(self, visit: StoredVisit) -> threading.Event:
        row = visit.gate, visit.passage.id, _JSON.dump_json(visit).decode()
        return self._recorder.write_first(lambda store: save_visit(store.database, *row))

    def delete(self, gate: str, passage_id: str) -> None:
        self._recorder.write_first(lambda store: delete_visit(store.database, gate, passage_id))
