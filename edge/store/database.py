"""Opening the SQLite file, and its faults in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from edge.config.service import StoreConfig
from edge.errors import StoreBusyError, StoreDamagedError, StoreError, StoreFullError
from edge.store import schema

# With FULL, a commit survives a power cut. With secure_delete, a deleted row is overwritten.
_SETTINGS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
_DAMAGE_WORDS = ("malformed", "not a database", "file format", "Could not decode")


def store_path(config: StoreConfig) -> Path:
    return config.path or user_data_path("edge-alpr") / "passages.db"


def create_private(path: Path) -> int:
    """Open a file that only its owner can read, making it and its folder if need be."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.open(path, os.O_CREAT | os.O_WRONLY, 0o600)


def read_only(path: Path) -> closing[sqlite3.Connection]:
    """A connection that leaves the file as it is, even when it closes."""
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))


def verify(path: Path, *, indexes_too: bool = False) -> None:
    """Read every page, and raise if one is damaged. It is slow on a large file."""
    with faults(path), read_only(path) as sql:
        _check_is_ours(sql, path)
        check = "integrity_check" if indexes_too else "quick_check"
        if (verdict := sql.execute(f"PRAGMA {check}(1)").fetchone()[0]) != "ok":
            raise _damaged(path, verdict.splitlines()[-1])


@contextmanager
def faults(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's message quotes a garbled name.
        raise _damaged(path, "its schema cannot be read") from error
    except sqlite3.DatabaseError as error:
        reason = str(error)
        if words := next((words for words in _DAMAGE_WORDS if words in reason), None):
            # The rest of a failure to decode quotes the row.
            raise _damaged(path, words if reason.startswith("Could") else reason) from error
        if "full" in reason or "disk I/O" in reason:
            raise StoreFullError(f"{path}: the disk is full or failing ({reason})") from error
        if "locked" in reason:
            raise StoreBusyError(f"{path}: another program has locked the database") from error
        if "readonly" in reason or "unable to open" in reason:
            raise StoreError(f"{path}: {reason}; check its owner, and store.path") from error
        raise StoreError(f"{path}: {reason}") from error
    except OSError as error:
        raise StoreError(f"{error.filename or path}: {error.strerror}") from error


def _damaged(path: Path, reason: str) -> StoreDamagedError:
    return StoreDamagedError(
        f"{path}: the database is damaged ({reason}); edge-alpr run sets it aside, and carries"
        " over what can be read"
    )


def _check_is_ours(sql: sqlite3.Connection, path: Path) -> None:
    ours = sql.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID
    if not ours and sql.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        raise StoreError(f"{path}: is another program's database; set store.path elsewhere")
    if sql.execute("PRAGMA user_version").fetchone()[0] > len(schema.MIGRATIONS):
        raise StoreError(f"{path}: was written by a newer edge-alpr; upgrade to open it")


def _reading_only(path: Path) -> sqlite3.Connection:
    """While its log is empty, SQLite can read the file without making a shared index."""
    log = Path(f"{path.resolve()}-wal")
    mode = "mode=ro" if log.exists() and log.stat().st_size else "immutable=1"
    sql = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True, check_same_thread=False)
    _check_is_ours(sql, path)
    if not sql.execute("PRAGMA user_version").fetchone()[0]:  # It is new, and has no tables yet.
        sql.close()
        schema.migrate(sql := sqlite3.connect(":memory:", check_same_thread=False))
    return sql


class Database:
    """One connection, for one thread at a time.

    On a disk that is too full to open it for writing, it only reads, and each transaction tries
    again.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._inode: int | None = None
        with self.faults():
            if not path.exists():
                if not create:
                    raise StoreError(
                        f"{path}: no database yet; edge-alpr run makes it, at store.path"
                    )
                os.close(create_private(path))  # SQLite gives its other files the mode of this one.
        try:
            self._connect()
        except StoreFullError:
            with self.faults():
                self.sql = _reading_only(path)

    def reopen(self) -> None:
        before = self.sql
        self._connect()
        before.close()

    def _connect(self) -> None:
        with self.faults():
            inode, uri = self.path.stat().st_ino, f"{self.path.absolute().as_uri()}?mode=rw"
            sql = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
            try:
                _check_is_ours(sql, self.path)
                for setting in _SETTINGS:
                    sql.execute(f"PRAGMA {setting}")
                if sql.execute("PRAGMA user_version").fetchone()[0] < len(schema.MIGRATIONS):
                    with sql:
                        sql.execute("BEGIN IMMEDIATE")
                        schema.migrate(sql)
            except BaseException:
                sql.close()
                raise
        self.sql = sql
        self._inode = inode

    def faults(self) -> AbstractContextManager[None]:
        return faults(self.path)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        if self._inode is None:
            self.reopen()
        with self.faults():
            self.sql.execute("BEGIN IMMEDIATE")
            if self._was_replaced():  # What is written to a file that was set aside is lost.
                self.sql.rollback()
                self.reopen()
                self.sql.execute("BEGIN IMMEDIATE")
            with self.sql:
                yield self.sql

    @contextmanager
    def barring_writers(self) -> Iterator[None]:
        """If the file is too damaged to be locked, no one can write to it anyway."""
        with suppress(StoreDamagedError), self.faults():
            self.sql.execute("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            self.sql.rollback()

    def _was_replaced(self) -> bool:
        with suppress(FileNotFoundError):
            return self.path.stat().st_ino != self._inode
        return True

    def close(self) -> None:
        self.sql.close()
