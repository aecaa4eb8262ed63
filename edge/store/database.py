"""Opening the SQLite file: its schema, its migrations, and its faults in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from edge.config.service import StoreConfig
from edge.errors import StoreBusyError, StoreError

_APPLICATION_ID = int.from_bytes(b"ALPR", "big")
# Entry n takes a database from version n to n + 1. Append to this; never edit a released entry.
MIGRATIONS = [
    [
        """CREATE TABLE passages (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            camera TEXT NOT NULL,
            first_seen TEXT NOT NULL,
            text TEXT NOT NULL,
            region TEXT,
            stored TEXT NOT NULL,
            record TEXT NOT NULL)""",
        "CREATE INDEX passages_by_time ON passages (first_seen)",
        "CREATE INDEX passages_by_text ON passages (text, first_seen)",
        "CREATE INDEX passages_by_region ON passages (region, first_seen)",
        "CREATE INDEX passages_by_age ON passages (stored)",
        """CREATE TABLE outbox (
            output TEXT NOT NULL,
            seq INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
            failure TEXT,
            PRIMARY KEY (seq, output)) WITHOUT ROWID""",
        "CREATE INDEX outbox_waiting ON outbox (output, seq) WHERE failure IS NULL",
        """CREATE TABLE images (
            seq INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
            bytes INTEGER NOT NULL)""",
        """CREATE TABLE corrections (
            seq INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
            text TEXT NOT NULL,
            correction TEXT NOT NULL)""",
        "CREATE INDEX corrections_by_text ON corrections (text)",
        "CREATE TABLE image_total (bytes INTEGER NOT NULL)",
        "INSERT INTO image_total VALUES (0)",
        """CREATE TRIGGER image_added AFTER INSERT ON images
            BEGIN UPDATE image_total SET bytes = bytes + new.bytes; END""",
        """CREATE TRIGGER image_removed AFTER DELETE ON images
            BEGIN UPDATE image_total SET bytes = bytes - old.bytes; END""",
    ],
]
_DAMAGED = (
    "the database is damaged ({}). It has been left as it is. Move it and its -wal file away to"
    " start a new one; the sqlite3 program's .recover command can salvage the old"
)


def store_path(config: StoreConfig) -> Path:
    return config.path or user_data_path("edge-alpr") / "passages.db"


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path, *, create: bool = False, verify: bool = False) -> None:
        """`verify` reads every page before anything is written, which is slow on a large file."""
        self.path = path
        with self.faults():
            if not path.exists():
                if not create:
                    raise StoreError(
                        f"{path}: no database yet; edge-alpr run makes it, at store.path"
                    )
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                # SQLite gives its -wal and -shm files the mode of this one.
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self.sql = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            try:
                self._prepare(verify)
            except BaseException:
                self.sql.close()
                raise

    def _value(self, query: str) -> int:
        return int(self.sql.execute(query).fetchone()[0])

    def _prepare(self, verify: bool) -> None:
        ours = self._value("PRAGMA application_id") == _APPLICATION_ID
        if not ours and self._value("SELECT count(*) FROM sqlite_master"):
            raise StoreError(
                f"{self.path}: is another program's database; set store.path elsewhere"
            )
        if self._value("PRAGMA user_version") > len(MIGRATIONS):
            raise StoreError(f"{self.path}: was written by a newer edge-alpr; upgrade to open it")
        if verify and (verdict := self.sql.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise StoreError(f"{self.path}: {_DAMAGED.format(verdict.splitlines()[-1])}")
        # With FULL, a commit survives a power cut. With secure_delete, an expired plate is gone.
        for setting in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
            "secure_delete=ON",
        ):
            self.sql.execute(f"PRAGMA {setting}")
        if self._value("PRAGMA user_version") < len(MIGRATIONS):
            with self.transaction():
                for statements in MIGRATIONS[self._value("PRAGMA user_version") :]:
                    for statement in statements:
                        self.sql.execute(statement)
                self.sql.execute(f"PRAGMA application_id={_APPLICATION_ID}")
                self.sql.execute(f"PRAGMA user_version={len(MIGRATIONS)}")

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            reason = str(error)
            if "full" in reason or "disk I/O" in reason:
                raise StoreBusyError(
                    f"{self.path}: the disk is full or failing ({reason})"
                ) from error
            if "locked" in reason:
                raise StoreBusyError(
                    f"{self.path}: another program has locked the database"
                ) from error
            if "readonly" in reason or "unable to open" in reason:
                raise StoreError(
                    f"{self.path}: {reason}; check its owner, and store.path"
                ) from error
            raise StoreError(f"{self.path}: {_DAMAGED.format(reason)}") from error
        except OSError as error:
            raise StoreError(f"{error.filename or self.path}: {error.strerror}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.faults(), self.sql:
            self.sql.execute("BEGIN IMMEDIATE")
            yield self.sql

    def close(self) -> None:
        self.sql.close()
