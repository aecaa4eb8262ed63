"""Databases with destroyed pages."""

import json
import os
import random
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.rig.damage import PAGE_BYTES, destroy, pages_by_owner
from edge.config.service import StoreConfig
from edge.errors import StoreError
from edge.store import salvage
from edge.store.activity import Activity
from edge.store.corrections import Correction, Corrections
from edge.store.database import Database, verify
from edge.store.images import image_path, images_folder
from edge.store.kept_lists import KeptLists
from edge.store.loose_rows import loose_rows
from edge.store.passages import PassageStore
from edge.store.salvage import mend_if_damaged, open_or_recover, set_aside
from edge.watchlists.entries import Entry
from tests.pictures import passage

CONFIG = StoreConfig(min_free_mb=0)


def output_names(_):
    return ["mqtt"]


def column(database, query):
    return [row[0] for row in database.sql.execute(query)]


def ids(database):
    return column(database, "SELECT id FROM passages ORDER BY seq")


def waiting(database):
    return column(database, "SELECT id FROM outbox JOIN passages USING (seq) ORDER BY seq")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Twenty passages, of which six are undelivered, and one more that is open."""
    path = tmp_path_factory.mktemp("sound") / "a.db"
    visits, still_open = [passage(f"AB{n}", models="m" * 400) for n in range(20)], passage("OPEN1")
    with closing(Database(path, create=True)) as database:
        store = PassageStore(database, CONFIG)
        for number, visit in enumerate(visits):
            store.add(visit, b"jpeg" if number % 4 == 0 else None, ["mqtt"] * (number >= 14))
        store.keep_open(still_open, b"j" * 9000, ["mqtt"])
        Corrections(database).put(visits[0].id, Correction.parse("XY 1", "NL"))
        KeptLists(database).add("staff", [Entry("KT 4728")])
    return SimpleNamespace(
        path=path, ids=[v.id for v in visits], open=still_open, pages=pages_by_owner(path)
    )


@pytest.fixture
def path(original, tmp_path):
    return shutil.copytree(original.path.parent, tmp_path / "copy") / "a.db"


@pytest.mark.parametrize(
    "filler", [bytes(PAGE_BYTES), random.Random(0).randbytes(PAGE_BYTES)], ids=["zeros", "noise"]
)
def test_any_one_page_costs_only_its_own_rows_and_nothing_undelivered(original, tmp_path, filler):
    sound = original.path.read_bytes()
    for owner, page in ((name, n) for name, pages in original.pages.items() for n in pages):
        path = shutil.copytree(original.path.parent, tmp_path / str(page)) / "a.db"
        content = sound[(page - 1) * PAGE_BYTES : page * PAGE_BYTES]
        on_it = [i for i in original.ids[:14] if owner == "passages" and i.encode() in content]
        destroy(path, page, filler)
        damaged = path.read_bytes()
        with closing(open_or_recover(path, output_names)) as database:
            verify(path, indexes_too=True)
            is_leaf = content[0] == 13
            assert ids(database) == [i for i in original.ids if not (is_leaf and i in on_it)], owner
            has_schema = owner not in ("sqlite_master", "sqlite_schema")
            assert waiting(database) == (original.ids[14:] if has_schema else original.ids), owner
            assert [row[0] for row in PassageStore(database, CONFIG).left_open()] == [original.open]
            assert bool(KeptLists(database).entries("staff")) == (owner != "list_entries"), owner
            if owner != "corrections" and original.ids[0] in ids(database):
                assert list(Corrections(database).by_passage()) == original.ids[:1], owner
            files = list(images_folder(path).glob("*/*"))
            assert {file.stem for file in files} == set(original.ids[::4]) & set(ids(database))
            assert column(database, "SELECT bytes FROM image_total") == [4096 * len(files)]
        # Nothing points on from the last page of a picture, so damage to it cannot be seen.
        if (owner, page) != ("open_passages", original.pages["open_passages"][-1]):
            assert [file.read_bytes() for file in set_aside(path)] == [damaged], owner


def test_a_lost_list_is_noted_and_a_lost_passages_image_is_set_aside(original, path, opened):
    for page in (original.pages["list_entries"][0], original.pages["passages"][1]):
        destroy(path, page)
    database = opened(open_or_recover(path, output_names))
    assert Activity(database).lost_lists()
    assert not image_path(path, original.ids[0]).exists()
    assert (images_folder(set_aside(path)[0]) / f"{original.ids[0]}.jpg").exists()


def test_records_are_found_in_a_page_that_has_lost_its_head(original, path, opened):
    destroy(path, original.pages["passages"][1], bytes(100))
    assert sorted(ids(opened(open_or_recover(path, output_names)))) == sorted(original.ids)


def test_a_file_that_is_cut_short_gives_what_is_left(original, path, opened):
    os.truncate(path, (max(original.pages["passages"]) - 1) * PAGE_BYTES + 50)
    assert ids(opened(open_or_recover(path, output_names)))[:14] == original.ids[:14]


def test_only_those_who_want_a_record_get_it_again(original, path, opened):
    destroy(path, 1)
    database = opened(open_or_recover(path, lambda visit: ["mqtt"] * (visit.text == "AB3")))
    assert waiting(database) == [original.ids[3]]


def test_loose_rows_follow_the_log_and_agree_with_sqlite(original, path, opened):
    database = opened(Database(path))
    store = PassageStore(database, CONFIG)
    store.add(passage(models="m" * 20_000), None, [])
    with database.transaction() as sql:
        sql.execute("DELETE FROM passages WHERE seq = 2")
    copy = shutil.copytree(path.parent, path.parent.with_name("crashed")) / path.name
    found = [(rowid, *values[1:]) for rowid, values in loose_rows(copy) if len(values) == 8]
    rows = [
        *database.sql.execute("SELECT * FROM passages"),
        *database.sql.execute("SELECT * FROM list_entries"),
    ]
    assert set(found) == set(rows) and len(found) == 21


@pytest.mark.parametrize("renames", range(3))
def test_a_crash_in_the_exchange_is_finished_at_the_next_start(
    original, path, opened, monkeypatch, renames
):
    destroy(path, original.pages["passages_by_text"][0])
    damaged, rename, allowed = path.read_bytes(), os.rename, list(range(renames))
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(os, "rename", lambda *names: (allowed.pop(), rename(*names)))
        open_or_recover(path, output_names)
    assert ids(opened(open_or_recover(path, output_names))) == original.ids
    assert [file.read_bytes() for file in set_aside(path)] == [damaged]


def test_a_change_made_during_the_mending_reaches_the_new_file(original, path, opened, monkeypatch):
    destroy(path, original.pages["passages_by_text"][0])
    recorders, pages = opened(Database(path)), opened(Database(path))
    removal = threading.Thread(target=KeptLists(pages).remove, args=["staff", 1])
    exchange = salvage._exchange
    monkeypatch.setattr(
        salvage, "_exchange", lambda *files: (removal.start(), removal.join(0.2), exchange(*files))
    )
    damaged = path.read_bytes()
    mend_if_damaged(recorders, output_names)
    removal.join()
    pages.close()
    assert KeptLists(opened(Database(path))).entries("staff") == {}
    assert [file.read_bytes() for file in set_aside(path)] == [damaged]


def test_a_sound_file_stays(path, opened):
    mend_if_damaged(opened(open_or_recover(path, output_names)), output_names)
    assert set_aside(path) == []


def test_a_damaged_version_1_file_is_carried_over(tmp_path, opened):
    path = Path(shutil.copy(Path(__file__).with_name("version-1.db"), tmp_path))
    destroy(path, pages_by_owner(path)["passages_by_text"][0])
    database = opened(open_or_recover(path, output_names))
    assert len(ids(database)) == len(waiting(database)) == 2
    assert set(column(database, "SELECT site FROM outbox")) == {"site"}
    assert not Activity(database).lost_lists()


def _export(path):
    path.write_text((json.dumps(json.loads(passage().to_json())) + "\n") * 50)


def _foreign(path):
    with closing(sqlite3.connect(path)) as sql, sql:
        sql.execute("CREATE TABLE notes (text)")
        sql.execute("INSERT INTO notes VALUES ('hello')")
    with path.open("r+b") as file:
        file.seek(100)
        file.write(b"\xff" * 3000)


@pytest.mark.parametrize("make", [_export, _foreign])
def test_someone_elses_file_is_not_moved(tmp_path, make):
    make(path := tmp_path / "a.db")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"set store\.path elsewhere"):
        open_or_recover(path, output_names)
    assert (path.read_bytes(), set_aside(path)) == (before, [])
