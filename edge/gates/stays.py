"""Who is inside: each exit paired with its entry. It is worked out from the stored passages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.config import Config
from edge.passage import Passage, unix_time_of
from edge.plate import fold
from edge.store.activity import LEFT, STAYED_OUT, Activity
from edge.store.database import Database
from edge.store.privacy import as_allowed, is_pseudonym
from edge.store.search import Query, search
from edge.text.edit_costs import EditCosts
from edge.text.edit_distance import Dictionary

# One edit, by the weighted edit distance.
_MISREAD = 1.0 + 1e-6


@dataclass(frozen=True)
class Stay:
    """Times are UTC. The last four are null while the vehicle is inside.

    `distance` is the weighted edit distance between the two reads. A stay that an operator ended
    has no `exit_id`.
    """

    text: str
    display: str
    region: str | None
    label: str | None
    entry_id: str
    entered: str
    exit_id: str | None = None
    left: str | None = None
    seconds: float | None = None
    distance: float | None = None


@dataclass(frozen=True)
class Crossing:
    """A vehicle that came in or went out, as corrected."""

    id: str
    time: str
    is_entry: bool
    text: str
    display: str
    region: str | None = None
    label: str | None = None


def find_stays(database: Database, config: Config, since: str, costs: EditCosts) -> list[Stay]:
    """The stays that began since a stored timestamp, newest first."""
    crossings, marks = [], Activity(database).marks()
    for name, camera in config.cameras.items():
        for record in search(database, Query(since=since, camera=name)) if camera.role else ():
            passage = as_allowed(Passage.from_json(record), config.store)
            mark, marked_at = marks.get(passage.id, ("", ""))
            if mark != STAYED_OUT if mark else _went_through(passage):
                correction = (
                    None if config.store.pseudonym_key else json.loads(record).get("correction")
                )
                crossings.append(_crossing(passage, correction, camera.role == "entry"))
                if mark == LEFT:
                    crossings.append(replace(crossings[-1], id="", time=marked_at, is_entry=False))
    return pair(crossings, costs)


def _went_through(passage: Passage) -> bool:
    """A car for which every gate stayed shut did not."""
    return not passage.gates or any(d.opened or d.reason == "recording" for d in passage.gates)


def _crossing(passage: Passage, correction: dict[str, str] | None, is_entry: bool) -> Crossing:
    region = passage.origin.region if passage.origin else None
    plate = correction or {"text": passage.text, "display": passage.display}
    return Crossing(
        passage.id,
        passage.first_seen,
        is_entry,
        plate["text"],
        plate["display"],
        plate.get("region", region),
        passage.label,
    )


def pair(crossings: Sequence[Crossing], costs: EditCosts) -> list[Stay]:
    """Equal texts pair first, so that no misread takes the entry of a car that later leaves.

    A plate that comes in again must have left unseen, so its earlier entry pairs only until then.
    """
    inside, loose_exits, stays = dict[str, Crossing](), list[Crossing](), list[Stay]()
    replaced: list[tuple[Crossing, str]] = []
    for crossing in sorted(crossings, key=lambda crossing: crossing.time):
        entry = inside.pop(fold(crossing.text), None)
        if crossing.is_entry:
            inside[fold(crossing.text)] = crossing
            replaced += [(entry, crossing.time)] if entry else []
        elif entry:
            stays.append(_stay(entry, crossing, 0.0))
        else:
            loose_exits.append(crossing)
    loose = [*replaced, *((entry, "~") for entry in inside.values())]
    taken = set[str]()
    for distance, _, entry, leaving in sorted(
        _near_pairs(loose, loose_exits, costs), key=lambda p: p[:2]
    ):
        if taken.isdisjoint((entry.id, leaving.id)):
            taken |= {entry.id, leaving.id}
            stays.append(_stay(entry, leaving, round(distance, 3)))
    stays += [_stay(entry) for entry in inside.values() if entry.id not in taken]
    return sorted(stays, key=lambda stay: stay.entered, reverse=True)


def _near_pairs(
    entries: Sequence[tuple[Crossing, str]], exits: Sequence[Crossing], costs: EditCosts
) -> list[tuple[float, float, Crossing, Crossing]]:
    """Each with its distance and its length. Pseudonyms say nothing of how alike two plates are."""
    entries = [pair for pair in entries if not is_pseudonym(pair[0].text)]
    if not entries or not exits:
        return []
    words, found = Dictionary([fold(entry.text) for entry, _ in entries], costs), []
    for leaving in exits:
        distances = words.distances(fold(leaving.text))
        for index in np.flatnonzero(distances <= _MISREAD):
            entry, until = entries[index]
            if entry.time < leaving.time < until:
                found.append(
                    (float(distances[index]), _seconds(entry.time, leaving.time), entry, leaving)
                )
    return found


def _stay(entry: Crossing, leaving: Crossing | None = None, distance: float | None = None) -> Stay:
    start = entry.text, entry.display, entry.region, entry.label, entry.id, entry.time
    if leaving is None:
        return Stay(*start)
    return Stay(
        *start,
        leaving.id or None,
        leaving.time,
        round(_seconds(entry.time, leaving.time), 3),
        distance,
    )


def _seconds(start: str, end: str) -> float:
    return unix_time_of(end) - unix_time_of(start)
