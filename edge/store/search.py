"""Finding stored passages, in memory that does not grow with the database."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge.origin.edit_costs import EditCosts
from edge.store.database import Database

_CHUNK = 20_000


@dataclass(frozen=True)
class Query:
    """Times are stored timestamps, and bound `first_seen`. A region also covers its states."""

    since: str | None = None
    until: str | None = None
    texts: list[str] | None = None
    region: str | None = None
    camera: str | None = None
    limit: int | None = None


_CONDITIONS = {
    "since": "first_seen >= :since",
    "until": "first_seen < :until",
    "texts": "text IN (SELECT value FROM json_each(:texts))",
    "camera": "camera = :camera",
}
UNKNOWN_REGION = "unknown"


def search(database: Database, query: Query) -> Iterator[str]:
    """Each matching passage's JSON, newest first."""
    conditions = [sql for name, sql in _CONDITIONS.items() if getattr(query, name) is not None]
    if query.region == UNKNOWN_REGION:
        conditions.append("region IS NULL")
    elif query.region:
        conditions.append("region BETWEEN :region AND :region || '-~'")
    where = " AND ".join(conditions) or "true"
    values = vars(query) | {"texts": json.dumps(query.texts), "limit": query.limit or -1}
    with database.faults():
        statement = (
            f"SELECT record FROM passages WHERE {where} ORDER BY first_seen DESC LIMIT :limit"
        )
        for (record,) in database.sql.execute(statement, values):
            yield record


def similar_texts(
    database: Database, text: str, costs: EditCosts, max_distance: float
) -> list[str]:
    """The stored texts that `text` could have been misread as."""
    from edge.origin.edit_distance import Dictionary  # numba is slow to import.

    # The kernel edits its one text into its many, which here is from the truth to the reads.
    backwards = EditCosts(costs.substitution.T.copy(), costs.insertion, costs.deletion)
    similar = []
    with database.faults():
        cursor = database.sql.execute("SELECT DISTINCT text FROM passages")
        while words := [word for (word,) in cursor.fetchmany(_CHUNK)]:
            distances = Dictionary(words, backwards).distances(text)
            similar += [words[index] for index in np.flatnonzero(distances <= max_distance)]
    return similar
