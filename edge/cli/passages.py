"""`edge-alpr passages` and `edge-alpr outbox`."""

import csv
import json
import re
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime, timedelta
from typing import Annotated, Any

import typer

from edge.cli.common import ConfigFile, Overrides, print_table, settings
from edge.config import Config
from edge.config.service import ListConfig
from edge.inference.manifest import ModelFolder
from edge.origin.edit_costs import load_costs
from edge.origin.regions import REGION_NAMES, parse_region
from edge.passages.passage import pseudonym, timestamp
from edge.store.database import Database, store_path
from edge.store.images import image_path
from edge.store.outbox import Outbox
from edge.store.search import UNKNOWN_REGION, Query, search, similar_texts
from edge.tables import as_text_cell, plate_words

_TABLE_ROWS = 50
_UNITS_S = {"m": 60, "h": 3600, "d": 86_400}
_NEAR_MISS: float = ListConfig.model_fields["max_distance"].default
_CSV_COLUMNS = (
    "id site camera first_seen last_seen text display confidence region origin_confidence"
    " reads zone direction lists models image"
).split()


def passages(
    since: Annotated[
        str | None, typer.Option(help="2030-05-17, 2030-05-17T08:00, or an age: 30m, 2h, 7d.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(help="The same; a bare date includes that day.")
    ] = None,
    plate: Annotated[str | None, typer.Option(help="Case, spaces and hyphens are ignored.")] = None,
    fuzzy: Annotated[bool, typer.Option("--fuzzy", help="Also find plates one edit away.")] = False,
    region: Annotated[str | None, typer.Option(help="Such as DE, US, US-CA, or unknown.")] = None,
    camera: Annotated[str | None, typer.Option(help="A camera's name.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=2**62, help="Default: 50 in the table, all in an export."),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Export CSV.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Export JSON lines.")] = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Search the stored passages, newest first. Times without an offset are local."""
    loaded = settings(config, overrides)
    if as_csv and as_json:
        raise typer.BadParameter("choose one of --csv and --json")
    if fuzzy and (plate is None or loaded.store.pseudonym_key):
        raise typer.BadParameter("--fuzzy needs --plate, and cannot work on pseudonyms")
    limit = limit or (None if as_csv or as_json else _TABLE_ROWS)
    try:
        start, end, place = _moment(since), _moment(until, end_of_day=True), _region(region)
        text = None if plate is None else "".join(plate_words(plate))
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    with closing(Database(store_path(loaded.store))) as database:
        texts = None if text is None else _texts(database, text, fuzzy, loaded)
        records = search(database, Query(start, end, texts, place, camera, limit))
        if as_json:
            sys.stdout.writelines(f"{record}\n" for record in records)
        elif as_csv:
            _write_csv(map(json.loads, records), database)
        else:
            _print_table(list(map(json.loads, records)), limit)


def _moment(typed: str | None, *, end_of_day: bool = False) -> str | None:
    if typed is None:
        return None
    try:
        if age := re.fullmatch(r"(\d+)\s*([mhd])", typed):
            return timestamp(time.time() - int(age[1]) * _UNITS_S[age[2]])
        moment = datetime.fromisoformat(typed.replace("Z", "+00:00"))
        whole_day = end_of_day and len(typed) <= len("2030-05-17")
        return timestamp((moment + timedelta(days=whole_day)).timestamp())
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError(
            f"{typed!r} is not a time such as 2030-05-17, 2030-05-17T08:00 or 2h"
        ) from error


def _region(typed: str | None) -> str | None:
    if typed is None or typed.lower() == UNKNOWN_REGION:
        return typed and UNKNOWN_REGION
    # Any ISO code may be asked for, since a region that was once taught may be stored.
    is_code = re.fullmatch(r"[A-Za-z]{2}(-\w{1,3})?", typed)
    return typed.upper() if is_code else parse_region(typed, REGION_NAMES)


def _texts(database: Database, text: str, fuzzy: bool, config: Config) -> list[str]:
    if key := config.store.pseudonym_key:
        return [text, pseudonym(text, key)]
    if fuzzy:
        return similar_texts(
            database, text, load_costs(ModelFolder.open(config.runtime.models)), _NEAR_MISS
        )
    return [text]


def _lists(record: dict[str, Any]) -> str:
    return " ".join(found["name"] + "~" * (found["match"] == "fuzzy") for found in record["lists"])


def _write_csv(records: Iterable[dict[str, Any]], database: Database) -> None:
    writer = csv.DictWriter(sys.stdout, _CSV_COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for record in records:
        origin, image = record["origin"] or {}, image_path(database.path, record["id"])
        record |= {"region": origin.get("region"), "origin_confidence": origin.get("confidence")}
        record |= {"lists": _lists(record), "image": image if image.exists() else None}
        typed = ("site", "camera", "text", "display", "zone", "lists", "models")
        writer.writerow(record | {name: as_text_cell(record[name] or "") for name in typed})


def _print_table(records: list[dict[str, Any]], limit: int | None) -> None:
    rows = [["FIRST SEEN", "CAMERA", "PLATE", "CONFIDENCE", "ORIGIN", "ZONE", "DIRECTION", "LISTS"]]
    for record in records:
        seen = datetime.fromisoformat(record["first_seen"].replace("Z", "+00:00")).astimezone()
        region = record["origin"]["region"] if record["origin"] else UNKNOWN_REGION
        what = [record["camera"], record["display"], f"{record['confidence']:.2f}", region]
        how = [record["zone"], record["direction"], _lists(record)]
        rows.append([f"{seen:%Y-%m-%d %H:%M:%S %Z}", *what, *(cell or "-" for cell in how)])
    print_table(rows)
    if len(records) == limit:
        print(f"These are the newest {limit}; --limit shows more.", file=sys.stderr)


def outbox(
    retry: Annotated[
        bool, typer.Option("--retry", help="Put failed records back in line.")
    ] = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Show the records that each output has yet to take, and those that it refused."""
    with closing(Database(store_path(settings(config, overrides).store))) as database:
        box = Outbox(database)
        if retry:
            print(f"{box.retry_failed()} failed records will be sent again.")
        rows = [[b.output, str(b.waiting), str(b.failed), b.failure or "-"] for b in box.backlogs()]
    print_table([["OUTPUT", "WAITING", "FAILED", "REASON"], *rows])
