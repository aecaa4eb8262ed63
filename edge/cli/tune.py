"""`edge-alpr tune`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
import yaml

from edge.cli.common import ConfigFile, Failures, Overrides, given_settings, print_table, settings
from edge.cli.evaluate import verdicts_of
from edge.config.loader import load_config
from edge.errors import InputError
from edge.evaluation import tuning
from edge.evaluation.labels import read_labels
from edge.evaluation.scoring import FIGURES, Verdict, share_of
from edge.reader import PlateReader

_SHOWN = ("text", "text_precision", "origin", "origin_precision")


def tune(
    table: Annotated[Path, typer.Argument(metavar="CSV", help="Labelled frames or crops.")],
    precision: Annotated[
        float, typer.Option(min=0.5, max=1, help="Share of the answers that must be right.")
    ] = 0.98,
    out: Annotated[
        Path, typer.Option("--out", "--output", metavar="FILE", help="The config file to write.")
    ] = Path("tuned.yaml"),
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Fit the confidence thresholds to your own labelled images, and write a config file."""
    before, failures = settings(config, overrides), Failures()
    if out.exists():
        raise typer.BadParameter(f"{out} exists; remove it or name another", param_hint="--out")
    fitting, held = tuning.split(read_labels(table))
    wide_open = [*(overrides or ()), *(f"{k}={v}" for k, v in tuning.WIDE_OPEN.items())]
    seen = verdicts_of(PlateReader(settings(config, wide_open)), fitting, failures)
    chosen = _thresholds(seen, precision, table)
    tuned = given_settings(config, [*(overrides or ()), *(f"{k}={v}" for k, v in chosen.items())])
    old = verdicts_of(PlateReader(before), held, failures)
    readable = [verdict.label for verdict in old]
    new = verdicts_of(PlateReader(load_config(overrides=tuned)), readable, failures)
    _write(out, tuned, precision)

    print(f"Fitted on {len(seen)} images, and checked on {len(old)} others.")
    rows = [[FIGURES[f], str(share_of(old, f)), str(share_of(new, f))] for f in _SHOWN]
    for key, value in chosen.items():
        section, name = key.split(".")
        rows.append([key, str(getattr(getattr(before, section), name)), str(value)])
    print_table([["held out", "before", "after"], *rows])
    print(f"Use it with: --config {out}")
    failures.exit()


def _thresholds(verdicts: Sequence[Verdict], precision: float, table: Path) -> dict[str, float]:
    chosen = {}
    for key, what, answers in (
        ("plates.min_confidence", "texts", tuning.text_answers(verdicts)),
        ("origin.min_confidence", "origins", tuning.origin_answers(verdicts)),
    ):
        if len(answers) >= tuning.LEAST_ANSWERS:
            chosen[key] = tuning.lowest_threshold(answers, precision, what)
        else:
            print(f"{key} stays: only {len(answers)} labelled {what} to fit on", file=sys.stderr)
    if not chosen:
        raise InputError(
            f"{table}: too few labels; fitting needs {tuning.LEAST_ANSWERS} plates with a text or a"
            " region, besides those held out"
        )
    return chosen


def _write(path: Path, tuned: dict[str, Any], precision: float) -> None:
    """It carries over the given config, passwords included, so only its owner may read it."""
    try:
        with open(path, "x", encoding="utf-8", opener=lambda p, f: os.open(p, f, 0o600)) as file:
            file.write(f"# Written by edge-alpr tune, for a precision of {precision}.\n")
            yaml.safe_dump(tuned, file, sort_keys=False, allow_unicode=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
