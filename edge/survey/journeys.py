"""Journeys as people and programs get them. None holds a plate."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from edge.passage import timestamp
from edge.store.database import Database
from edge.store.privacy import is_pseudonym
from edge.survey.matching import Journeys
from edge.survey.sightings import PLAIN, UNKNOWN_KEY, Sightings

_CHUNK = 5000


class Journey(NamedTuple):
    """`distance` is the weighted edit distance between the two reads."""

    from_id: str
    to_id: str
    from_time: str
    to_time: str
    seconds: float
    distance: float
    origin: str | None
    stop_over: bool


def listed(database: Database, journeys: Journeys) -> Iterator[Journey]:
    """One whose passage has been erased meanwhile is left out."""
    columns = (
        *(side[field] for field in ("seq", "time_s") for side in (journeys.starts, journeys.ends)),
        journeys.distances.round(3),
        journeys.regions,
        journeys.had_stop,
    )
    for first in range(0, len(journeys.starts), _CHUNK):
        part = [column[first : first + _CHUNK].tolist() for column in columns]
        with database.faults():
            query = "SELECT seq, id FROM passages WHERE seq IN (SELECT value FROM json_each(?))"
            ids = dict(database.sql.execute(query, [json.dumps(part[0] + part[1])]))
        for start, end, start_s, end_s, distance, region, had_stop in zip(*part, strict=True):
            if start in ids and end in ids:
                # Half a millisecond keeps a time from being cut down to the one before it.
                times = timestamp(start_s + 0.0005), timestamp(end_s + 0.0005)
                seconds, origin = round(end_s - start_s, 3), region.decode() or None
                yield Journey(ids[start], ids[end], *times, seconds, distance, origin, had_stop)


def key_note(one: Sightings, other: Sightings, journeys: Journeys) -> str | None:
    """What pseudonyms mean for the journeys between two sites."""
    keys, names = one.keys | other.keys, f"{one.name} and {other.name}"
    if keys <= {PLAIN} or not (one.keys and other.keys):
        return None
    if UNKNOWN_KEY in keys and not any(
        is_pseudonym(t.decode()) for t in journeys.starts["text"][:1000]
    ):
        return f"{names} share no pseudonym, so their pseudonym keys may differ."
    if one.keys.isdisjoint(other.keys) and UNKNOWN_KEY not in keys:
        if PLAIN in keys:
            return f"Only one of {names} uses a pseudonym key, so no journey can be found."
        return f"The pseudonym keys of {names} differ, so no journey between them can be found."
    if len(keys - {UNKNOWN_KEY}) > 1:
        return f"The pseudonym keys of {names} differ at times, and no journey can be found then."
    return "Plates are pseudonyms, so matching is exact, and a journey with a misread is missed."
