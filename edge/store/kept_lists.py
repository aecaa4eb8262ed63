"""Lists that the service keeps itself, and the page edits."""

from collections.abc import Sequence
from typing import Any

from edge.errors import InputError
from edge.store.database import Database
from edge.watchlists.entries import MOST_ENTRIES, Entry

_COLUMNS = ", ".join(Entry._fields)
_MARKS = ", ".join("?" * len(Entry._fields))
_INSERT = f"INSERT INTO list_entries (list, {_COLUMNS}) VALUES (?, {_MARKS})"


class KeptLists:
    """A number stands for one state of one entry, and is never given out again."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def entries(self, name: str) -> dict[int, Entry]:
        """By number, newest first."""
        with self._database.faults():
            rows = self._database.sql.execute(
                f"SELECT seq, {_COLUMNS} FROM list_entries WHERE list = ? ORDER BY seq DESC", [name]
            )
            return {row[0]: _entry(row[1:]) for row in rows}

    def add(self, name: str, entries: Sequence[Entry], *, replace: bool = False) -> int:
        """Returns how many were new. With `replace`, they are all that the list then holds."""
        with self._database.transaction() as sql:
            if replace:
                sql.execute("DELETE FROM list_entries WHERE list = ?", [name])
            known = set(self.entries(name).values())
            new = [entry for entry in dict.fromkeys(entries) if entry not in known]
            if len(known) + len(new) > MOST_ENTRIES:
                raise InputError(f"a list holds at most {MOST_ENTRIES:,} entries")
            sql.executemany(_INSERT, ((name, *entry) for entry in reversed(new)))
        return len(new)

    def remove(self, name: str, number: int, *, in_its_place: Entry | None = None) -> Entry | None:
        """Returns what was removed. If the number is not there, nothing changes."""
        with self._database.transaction() as sql:
            one = "FROM list_entries WHERE list = ? AND seq = ?"
            row = sql.execute(f"SELECT {_COLUMNS} {one}", [name, number]).fetchone()
            if row is None:
                return None
            sql.execute(f"DELETE {one}", [name, number])
            if in_its_place:
                sql.execute(_INSERT, [name, *in_its_place])
        return _entry(row)


def _entry(row: Sequence[Any]) -> Entry:
    return Entry._make((*row[:-1], bool(row[-1])))
