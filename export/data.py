"""The training part of a data folder, and its split into fitting and validation."""

import zlib
from pathlib import Path
from typing import Annotated, Literal

import typer

from edge.evaluation.labels import Label, read_labels

DataFolder = Annotated[
    Path,
    typer.Option(envvar="EDGE_ALPR_DATA", help="Folder with train/frames.csv and train/crops.csv."),
]
Table = Literal["frames", "crops"]

VALIDATION_ONLY_SETS = frozenset({"cars"})


def is_validation(label: Label) -> bool:
    """One group in ten, by a hash of its name, so that added rows never move the split."""
    return label.set in VALIDATION_ONLY_SETS or zlib.crc32(label.group.encode()) % 10 == 0


def fitting_labels(data: Path, table: Table) -> list[Label]:
    return [x for x in read_labels(data / "train" / f"{table}.csv") if not is_validation(x)]


def validation_labels(data: Path, table: Table) -> list[Label]:
    return [x for x in read_labels(data / "train" / f"{table}.csv") if is_validation(x)]
