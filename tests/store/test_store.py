import json
import shutil
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.rig.process import wait_for
from edge.config.service import StoreConfig
from edge.errors import StoreBusyError, StoreError
from edge.service import recorder
from edge.store import database as schema
from edge.store.database import Database
from edge.store.images import image_path
from edge.store.outbox import Backlog, Outbox
from edge.store.passages import PassageStore
from edge.store.search import Query, search
from tests.pictures import passage

JPEG = b"j" * 4096


@pytest.fixture
def database(tmp_path, opened):
    return opened(Database(tmp_path / "new" / "passages.db", create=True))


def store(database, **settings):
    return PassageStore(database, StoreConfig(**{"min_free_mb": 0} | settings))


def texts(database):
    return sorted(json.loads(record)["text"] for record in search(database, Query()))


def has_image(database, visit):
    return image_path(database.path, visit.id).exists()


def fill(database):
    pages = database.sql.execute("PRAGMA page_count").fetchone()[0]
    database.sql.execute(f"PRAGMA max_page_count={pages}")


def test_only_the_owner_can_read_anything(database):
    store(database).add(passage(), JPEG, [])
    files = [database.path.parent, *database.path.parent.rglob("*")]
    assert {".db", ".db-wal", ".jpg"} <= {file.suffix for file in files}
    assert not any(stat.S_IMODE(file.stat().st_mode) & 0o077 for file in files)
    assert database.sql.execute("PRAGMA synchronous").fetchone() == (2,)


def test_a_passage_and_its_outbox_rows_commit_together(database):
    with pytest.raises(StoreError):
        store(database).add(passage("A1"), None, ["mqtt", "mqtt"])
    visit = passage("B2")
    for _ in range(2):
        store(database).add(visit, None, ["mqtt"])
    assert texts(database) == ["B2"]
    assert Outbox(database).backlogs() == [Backlog("mqtt", 1, 0, None)]


def test_the_oldest_images_go_past_the_cap_and_records_stay(database):
    visits = [passage(f"A{n}") for n in range(5)]
    for visit in visits:
        store(database, max_images_mb=0.013).add(visit, JPEG, [])
    assert [has_image(database, visit) for visit in visits] == [0, 0, 1, 1, 1]
    assert len(texts(database)) == 5


def test_images_give_way_when_the_disk_runs_low(database, monkeypatch):
    old, new = passage("A1"), passage("B2")
    store(database).add(old, JPEG, [])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50e6))
    store(database, min_free_mb=200).add(new, JPEG, [])
    assert not has_image(database, old) and not has_image(database, new)
    assert texts(database) == ["A1", "B2"]


@pytest.mark.parametrize(("days", "kept"), [(None, ["NEW", "OLD"]), (30, ["NEW"])])
def test_only_a_retention_deletes_records(database, monkeypatch, days, kept):
    old, now_s = passage("OLD"), time.time()
    for visit, age_days in ((old, 31), (passage("NEW"), 29)):
        monkeypatch.setattr(time, "time", lambda age_days=age_days: now_s - age_days * 86_400)
        store(database).add(visit, JPEG, ["mqtt"])
    monkeypatch.undo()
    store(database, retention_days=days).tidy()
    assert texts(database) == kept
    assert has_image(database, old) == (days is None)
    assert Outbox(database).backlogs()[0].waiting == len(kept)


def test_a_full_disk_is_named_and_passages_wait_for_room(database):
    fill(database)
    with pytest.raises(StoreBusyError, match="disk is full"):
        store(database).add(passage("A1", models="m" * 9000), None, [])
    reported = []
    writer = recorder.Recorder(store(database), [], reported.append)
    for text in ("B2", "C3"):
        writer.add(passage(text, models="m" * 9000), None)
    wait_for(lambda: writer.fault)
    assert reported == []
    database.sql.execute("PRAGMA max_page_count=100000")
    writer.close(10)
    assert [visit.text for visit in reported] == texts(database) == ["B2", "C3"]


def test_the_wait_is_capped_and_a_loss_is_never_silent(database, monkeypatch, caplog):
    fill(database)
    monkeypatch.setattr(recorder, "MOST_WAITING", 2)
    writer = recorder.Recorder(store(database), [], print)
    for _ in range(3):
        writer.add(passage(models="m" * 9000), None)
    assert (writer.waiting, caplog.text.count("is lost")) == (2, 1)
    with pytest.raises(StoreError, match=r"3 passages were not stored.*full"):
        writer.close(10)


def _overwrite(offset):
    def damage(path):
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(b"\xff" * 4096)

    return damage


def _execute(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as sql:
            sql.execute(statement)

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (_overwrite(0), "damaged"),
        (_overwrite(4096), "damaged"),
        (_execute("PRAGMA user_version=99"), "newer edge-alpr"),
        (_execute("PRAGMA application_id=7"), "another program"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_untouched(database, change, message):
    store(database).add(passage(), None, [])
    database.close()
    change(database.path)
    before = database.path.read_bytes()
    with pytest.raises(StoreError, match=message):
        Database(database.path, create=True, verify=True)
    assert database.path.read_bytes() == before


def test_a_migration_applies_whole_or_not_at_all(database, monkeypatch, opened):
    store(database).add(passage(), None, [])
    released, step = schema.MIGRATIONS, "ALTER TABLE passages ADD COLUMN note"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, [step, "NOT SQL"]])
    with pytest.raises(StoreError):
        Database(database.path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, [step]])
    assert opened(Database(database.path)).sql.execute(
        "SELECT text, note FROM passages"
    ).fetchall() == [("KT4728", None)]


def test_a_version_1_database_opens_whole(tmp_path, opened):
    shutil.copy(Path(__file__).with_name("version-1.db"), tmp_path)
    old = opened(Database(tmp_path / "version-1.db", verify=True))
    assert texts(old) == ["BMW555", "KT4728"]
    assert Outbox(old).backlogs() == [Backlog("mqtt", 1, 1, "HTTP 400")]
    store(old).add(passage("NEW"), JPEG, [])
    assert len(texts(old)) == 3
