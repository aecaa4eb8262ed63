"""Setting a damaged database aside, and putting a new one in its place.

The damaged file is only read and renamed. Hold `sole_run` for all of this.
"""

import logging
import os
import re
import sqlite3
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from edge.errors import StoreDamagedError, StoreError, StoreFullError
from edge.store import schema
from edge.store.carry_over import CarryOver, OutputNames
from edge.store.database import Database, create_private, faults, read_only, verify
from edge.store.images import images_folder, relist_images
from edge.store.loose_rows import loose_rows

log = logging.getLogger(__name__)
_REBUILT = ".rebuilt"


def set_aside(path: Path) -> list[Path]:
    """The damaged files that lie beside a database."""
    return _beside(path, "")


def open_or_recover(path: Path, output_names: OutputNames) -> Database:
    """Open or make the database. If it is damaged, replace it first."""
    with faults(path):
        for rebuilt in _beside(path, _REBUILT):  # The power failed during an exchange.
            _exchange(path.resolve(), rebuilt)
    try:
        if path.exists():
            with suppress(StoreFullError):  # The gates must work all the same.
                verify(path)
        return Database(path, create=True)
    except StoreDamagedError as damage:
        _replace(path, output_names, damage)
    return Database(path)


def mend_if_damaged(database: Database, output_names: OutputNames) -> None:
    """For a database in use. Other writers wait, and then go on with the new file."""
    try:
        verify(database.path, indexes_too=True)
    except StoreDamagedError as damage:
        with database.barring_writers():
            _replace(database.path, output_names, damage)
    database.reopen()


def _replace(path: Path, output_names: OutputNames, damage: StoreDamagedError) -> None:
    file = path.resolve()
    draft, aside = Path(f"{file}.draft"), _free_name(file)
    with faults(path):
        if not _looks_like_ours(path):
            raise StoreError(f"{path}: is not a database of ours; set store.path elsewhere")
        for leftover in (draft, Path(f"{draft}-journal")):
            leftover.unlink(missing_ok=True)
        os.close(create_private(draft))
        try:
            with read_only(file) as old, closing(sqlite3.connect(draft)) as new, new:
                new.execute("BEGIN")
                schema.migrate(new)
                CarryOver(file, old, new).run(output_names)
                relist_images(new, images_folder(path), strays_to=images_folder(aside))
                (carried,) = new.execute("SELECT count(*) FROM passages").fetchone()
            _exchange(file, draft.replace(f"{aside}{_REBUILT}"))
        finally:
            draft.unlink(missing_ok=True)
    cause = str(damage).partition(";")[0]
    log.error("%s. It is now %s; %d passages were carried over", cause, aside.name, carried)


def _looks_like_ours(path: Path) -> bool:
    """`store.path` may name someone's document by mistake, which must stay where it is."""
    with path.open("rb") as file:
        header = file.read(100)
    if header[68:72] == schema.APPLICATION_ID.to_bytes(4, "big") or images_folder(path).exists():
        return True
    rows = (row.values for row in loose_rows(path.resolve()) if row.rowid is not None)
    if header.startswith(b"SQLite format 3"):
        return any(str(values[-1:]).startswith('[\'{"id": ') for values in rows)
    return any(rows)


def _beside(path: Path, suffix: str) -> list[Path]:
    file = path.resolve()
    name = re.compile(rf"{re.escape(file.name)}\.damaged-\d+-\d{{6}}(\.\d+)?{re.escape(suffix)}")
    with suppress(OSError):
        return sorted(other for other in file.parent.iterdir() if name.fullmatch(other.name))
    return []


def _free_name(file: Path) -> Path:
    name = f"{file}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path(f"{name}.{number}" if number else name) for number in count())
    return next(free for free in names if not free.exists())


def _exchange(file: Path, rebuilt: Path) -> None:
    """Each step can be done again, so a start after a crash finishes the rest."""
    aside = str(rebuilt).removesuffix(_REBUILT)
    _sync(file.parent)
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            os.rename(f"{file}{suffix}", f"{aside}{suffix}")
    Path(f"{file}-shm").unlink(missing_ok=True)
    _sync(file.parent)
    os.rename(rebuilt, file)
    _sync(file.parent)


def _sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
