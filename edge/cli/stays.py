"""`edge-alpr inside`."""

import json
from contextlib import closing
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

import typer

from edge.cli.common import (
    AsJson,
    ConfigFile,
    Overrides,
    bad_values_refused,
    print_table,
    printable,
    settings,
)
from edge.errors import ConfigError
from edge.inference.manifest import ModelFolder
from edge.passage import local_time
from edge.store.database import Database, store_path
from edge.store.terms import parse_moment
from edge.text.edit_costs import load_costs


def inside(
    stays: Annotated[
        bool, typer.Option("--stays", help="Show the finished stays instead.")
    ] = False,
    since: Annotated[str, typer.Option(help="Entries since this time or age count.")] = "30d",
    as_json: AsJson = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Show the vehicles that have come in and not left, newest first."""
    from edge.gates.stays import find_stays

    loaded = settings(config, overrides)
    if not any(camera.role == "entry" for camera in loaded.cameras.values()):
        raise ConfigError("no camera has role: entry; give --config with the site's file")
    with bad_values_refused():
        start = str(parse_moment(since))
    with closing(Database(store_path(loaded.store))) as database:
        found = find_stays(
            database, loaded, start, load_costs(ModelFolder.open(loaded.runtime.models))
        )
    rows = [["PLATE", "ORIGIN", "LABEL", *(["ENTERED", "LEFT", "STAYED"] if stays else ["SINCE"])]]
    for stay in (stay for stay in found if (stay.left is not None) == stays):
        if as_json:
            print(json.dumps(asdict(stay)))
        ending = (
            [local_time(stay.left), str(timedelta(seconds=round(stay.seconds or 0)))]
            if stay.left
            else []
        )
        rows.append(
            [
                stay.display,
                stay.region or "unknown",
                printable(stay.label or "-"),
                local_time(stay.entered),
                *ending,
            ]
        )
    if not as_json:
        print_table(rows)
