"""Filling a new database with all that can be read of a damaged one."""

import json
import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import NoneType
from typing import Any

from edge.passage import Passage, timestamp
from edge.store.activity import LISTS_LOST
from edge.store.loose_rows import loose_rows
from edge.store.passages import row_of

OutputNames = Callable[[Passage], Sequence[str]]
"""Gives the names of the outputs that want a passage."""

# The types of each table's columns. They also tell which table a loose row is from.
_SHAPES: dict[str, tuple[Any, ...]] = {
    "passages": (int, str, str, str, str, (str, NoneType), str, str),
    "unsent_copies": (int, str),
    "open_passages": (str, str, str, (bytes, NoneType)),
    "corrections": (int, str, str),
    "list_entries": (int, str, str, str, str, str, str, int),
    "activity": (int, str, str, str, str, str, (int, float)),
}
_SINCE_VERSION_2 = {"unsent_copies", "open_passages", "list_entries", "activity"}
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z")


class CarryOver:
    """SQLite reads each table as far as it can. The rest of a broken one comes from its pages.

    `new` is at the newest version, and in a transaction.
    """

    def __init__(self, path: Path, old: sqlite3.Connection, new: sqlite3.Connection) -> None:
        self._path, self._old, self._new = path, old, new
        self._broken, self._unnumbered = set[str](), list[str]()
        self._now_s = time.time()

    def run(self, output_names: OutputNames) -> None:
        is_version_1 = list(self._rows("header", "PRAGMA user_version")) == [(1,)]
        for table in _SHAPES.keys() - (_SINCE_VERSION_2 if is_version_1 else set()):
            for row in self._rows(table, f"SELECT * FROM {table} NOT INDEXED"):
                if not self._put(table, row):
                    self._broken.add(table)
        if self._broken:
            self._add_loose_rows()
        for row in self._rows("visits", "SELECT * FROM visits NOT INDEXED"):
            self._new.execute("INSERT OR IGNORE INTO visits VALUES (?, ?, ?)", row)
        self._copy_counters()
        self._restore_from_copies()
        self._copy_outbox(output_names, has_copies=not is_version_1)
        self._new.execute("DELETE FROM corrections WHERE seq NOT IN (SELECT seq FROM passages)")
        if "list_entries" in self._broken:
            self._new.execute(
                "INSERT INTO activity VALUES (NULL, ?, ?, '', '', '', ?)",
                [timestamp(time.time()), LISTS_LOST, self._now_s],
            )

    def _rows(self, table: str, query: str) -> Iterator[Any]:
        try:
            yield from self._old.execute(query)
        except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError):
            self._broken.add(table)

    def _put(self, table: str, row: Sequence[Any]) -> bool:
        """Returns whether the row is a sound one of that table."""
        shape = _SHAPES[table]
        if len(row) != len(shape) or not all(map(isinstance, row, shape)):
            return False
        if not _makes_sense(table, row):
            return False
        self._new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(row))})", row)
        return True

    def _add_loose_rows(self) -> None:
        tables = self._broken & _SHAPES.keys()
        for rowid, values in loose_rows(self._path):
            if rowid is None:
                self._unnumbered += values
            elif values:
                # A page holds a row's number apart, and nothing in its column.
                row = [rowid if values[0] is None else values[0], *values[1:]]
                any(self._put(table, row) for table in tables)

    def _copy_counters(self) -> None:
        """The age clock goes on, and the number of a lost row is not given out again."""
        for row in self._rows("age_clock", "SELECT * FROM age_clock"):
            if all(isinstance(value, float | None) for value in row):
                change = "UPDATE age_clock SET now_s = ?, synced_s = ?, synced_unix_s = ?"
                self._new.execute(change, row)
        for row in self._rows("sqlite_sequence", "SELECT seq, name FROM sqlite_sequence"):
            self._new.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", row)
        self._now_s = self._new.execute(
            "SELECT coalesce(now_s, (SELECT 0.0 + strftime('%s', max(stored)) FROM passages), ?)"
            " FROM age_clock",
            [self._now_s],
        ).fetchone()[0]

    def _restore_from_copies(self) -> None:
        """Undelivered and open passages are each kept twice, on different pages."""
        query = "SELECT * FROM unsent_copies WHERE seq NOT IN (SELECT seq FROM passages)"
        for seq, record in self._new.execute(query).fetchall():
            self._restore(seq, Passage.from_json(record))
        query = "SELECT record, outputs FROM open_passages INDEXED BY open_passages_copy"
        for record, outputs in self._rows("open_passages_copy", query):
            if passage := _parsed(record):
                self._put("open_passages", [passage.id, record, outputs, None])

    def _restore_unnumbered(self) -> None:
        """Of several versions of a record, the one that ends last is the finished one."""
        still_open = {row[0] for row in self._new.execute("SELECT id FROM open_passages")}
        found = [p for p in map(_parsed, self._unnumbered) if p and p.id not in still_open]
        newest = {p.id: p for p in sorted(found, key=lambda passage: passage.last_seen)}
        for passage in newest.values():
            self._restore(None, passage)

    def _restore(self, seq: int | None, passage: Passage) -> None:
        insert = "INSERT OR IGNORE INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._new.execute(insert, [seq, *row_of(passage, self._now_s)])

    def _copy_outbox(self, output_names: OutputNames, *, has_copies: bool) -> None:
        """Where it is no longer known whether a record was delivered, it is sent again."""
        insert = (
            "INSERT OR IGNORE INTO outbox (output, seq, site)"
            " SELECT ?, seq, ifnull(?, json_extract(record, '$.site')) FROM passages WHERE seq = ?"
        )
        for output, seq, _, *site in self._rows("outbox", "SELECT * FROM outbox"):
            self._new.execute(insert, [output, site[0] if site else None, seq])
        (known_up_to,) = self._new.execute("SELECT ifnull(max(seq), 0) FROM passages").fetchone()
        if "passages" in self._broken:
            self._restore_unnumbered()
        doubtful = f"seq > {known_up_to}"
        if "outbox" in self._broken:
            are_whole = has_copies and "unsent_copies" not in self._broken
            doubtful += " OR seq IN (SELECT seq FROM unsent_copies)" if are_whole else " OR true"
        for seq, record in self._new.execute(f"SELECT seq, record FROM passages WHERE {doubtful}"):
            for output in output_names(Passage.from_json(record)):
                self._new.execute(insert, [output, None, seq])
        self._new.execute("DELETE FROM unsent_copies WHERE seq NOT IN (SELECT seq FROM outbox)")


def _parsed(record: Any) -> Passage | None:
    with suppress(ValueError):
        return Passage.from_json(record)
    return None


def _makes_sense(table: str, row: Sequence[Any]) -> bool:
    if table == "passages":
        passage = _parsed(row[-1])
        return bool(passage and passage.id == row[1] and _TIMESTAMP.fullmatch(row[-2]))
    if table == "unsent_copies":
        return bool(_parsed(row[1]))
    if table == "open_passages":
        return bool(_parsed(row[1])) and _is_json(row[2])
    return table != "corrections" or _is_json(row[2])


def _is_json(text: str) -> bool:
    with suppress(ValueError):
        return isinstance(json.loads(text), list | dict)
    return False
