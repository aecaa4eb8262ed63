"""Adding passages, erasing them, and expiring them."""

import logging
import time
from collections.abc import Sequence

from edge.config.service import StoreConfig
from edge.passages.passage import Passage, timestamp
from edge.store.database import Database
from edge.store.images import Images, bytes_on_disk

log = logging.getLogger(__name__)
_EXPIRY_BATCH = 500
INSERT = """INSERT INTO passages (id, camera, first_seen, text, region, stored, record)
    VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"""


def row_of(passage: Passage) -> list[str | None]:
    region = passage.origin.region if passage.origin else None
    keys = passage.id, passage.camera, passage.first_seen, passage.text, region
    return [*keys, timestamp(time.time()), passage.to_json()]


class PassageStore:
    def __init__(self, database: Database, config: StoreConfig) -> None:
        self._database, self._config, self._images = database, config, Images(database, config)

    def add(self, passage: Passage, jpeg: bytes | None, outputs: Sequence[str]) -> None:
        """Commit a passage and its outbox rows together, durably. A known id changes nothing."""
        size = bytes_on_disk(jpeg or b"")
        jpeg = jpeg if self._images.make_room(size) else None
        with self._database.transaction() as sql:
            added = sql.execute(INSERT, row_of(passage))
            if not added.rowcount:
                return
            rows = [(output, added.lastrowid) for output in outputs]
            sql.executemany("INSERT INTO outbox (output, seq) VALUES (?, ?)", rows)
            if jpeg:
                sql.execute("INSERT INTO images VALUES (?, ?)", [added.lastrowid, size])
        if jpeg:
            self._images.write(passage.id, jpeg)

    def erase(self, passage_id: str) -> None:
        """Remove a passage with its image, its correction and its undelivered copies."""
        with self._database.transaction() as sql:
            if sql.execute("DELETE FROM passages WHERE id = ?", [passage_id]).rowcount:
                self._images.delete_files([passage_id])
        with self._database.faults():  # Until then, the write-ahead log still holds the old pages.
            self._database.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def tidy(self) -> bool:
        """Keep the images in bounds, and expire one batch. Returns whether there is more to do."""
        self._images.make_room(0)
        if self._config.retention_days is None:
            return False
        cutoff = timestamp(time.time() - self._config.retention_days * 86_400)
        with self._database.transaction() as sql:
            old = sql.execute(
                "SELECT seq, id, EXISTS (SELECT * FROM outbox WHERE outbox.seq = passages.seq)"
                " FROM passages WHERE stored < ? LIMIT ?",
                [cutoff, _EXPIRY_BATCH],
            ).fetchall()
            self._images.delete_files(passage_id for _, passage_id, _ in old)
            sql.executemany("DELETE FROM passages WHERE seq = ?", [row[:1] for row in old])
        if unsent := sum(row[2] for row in old):
            log.warning(
                "%d passages reached store.retention_days before they were delivered", unsent
            )
        return len(old) == _EXPIRY_BATCH
