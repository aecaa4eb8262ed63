"""Taking in passages that were made elsewhere."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from edge.config.service import StoreConfig
from edge.passage import Passage, timestamp, unix_time_of
from edge.store.age_clock import stamp_from_outside
from edge.store.corrections import Correction, put_correction
from edge.store.database import Database
from edge.store.passages import INSERT, redate, row_of
from edge.store.privacy import as_allowed

MOST_RECORD_BYTES = 65_536
_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
_TIME = r"\d{4}-\d\d-\d\dT[\d:.]{8,15}(Z|[+-]\d\d:\d\d)"
_FORMS = {"id": _NAME, "site": _NAME, "camera": _NAME, "text": "[A-Z0-9]{1,32}"}
_FORMS |= {"first_seen": _TIME, "last_seen": _TIME}
_REGION = re.compile(r"[A-Z]{2}(-[A-Z0-9]{1,3})?")
_CORRECTION = TypeAdapter(Correction)


@dataclass(frozen=True)
class Record:
    passage: Passage
    correction: Correction | None = None


def parse_record(line: bytes | str) -> Record:
    """A passage's JSON, as MQTT or `passages --json` gives it. A `ValueError` quotes none of it."""
    if len(line) > MOST_RECORD_BYTES:
        raise ValueError(f"is over the limit of {MOST_RECORD_BYTES} bytes")
    try:
        passage, fields = Passage.from_json(line), json.loads(line)
        stated = fields.get("correction") and _CORRECTION.validate_python(fields["correction"])
    except ValidationError as error:
        fault = error.errors()[0]
        reason = ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
        raise ValueError(f"is not a passage ({reason})") from None
    wrong = [key for key, form in _FORMS.items() if not re.fullmatch(form, getattr(passage, key))]
    wrong += ["type"] * (fields.get("type", "passage") != "passage")
    wrong += ["confidence"] * (not 0 <= passage.confidence <= 1)
    wrong += ["origin"] * bool(passage.origin and not _REGION.fullmatch(passage.origin.region))
    if wrong:
        raise ValueError(f"is not a passage (its {wrong[0]} is not valid)")
    try:
        json.dumps(fields, allow_nan=False)
        first, last = (timestamp(unix_time_of(t)) for t in (passage.first_seen, passage.last_seen))
        correction = stated and replace(
            Correction.parse(stated.display, stated.region), made=stated.made
        )
    except (ValueError, OverflowError):
        raise ValueError(
            "is not a passage (a number, a time or its correction is not valid)"
        ) from None
    return Record(replace(passage, first_seen=first, last_seen=last), correction or None)


def take_in(database: Database, config: StoreConfig, records: Sequence[Record]) -> int:
    """Commit them together, durably, and return how many were new."""
    new = 0
    with database.transaction() as sql:
        stored_s = stamp_from_outside(sql) or time.time()
        for record in records:
            passage = as_allowed(record.passage, config)
            is_new = sql.execute(INSERT, row_of(passage, stored_s)).rowcount
            new += is_new
            if not is_new and passage.dated_by:
                redate(sql, passage, ())
            if record.correction and not config.pseudonym_key:
                put_correction(sql, passage.id, record.correction, only_if_newer=True)
    return new
