"""Score the reader on the validation split. Thresholds and models are chosen on this alone."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.common import AsJson, ConfigFile, Overrides, settings
from edge.cli.evaluate import report
from edge.evaluation.labels import Label
from edge.reader import PlateReader
from export.data import DataFolder, validation_labels

_SURE_OCR_SCORE = 0.97


def _with_ocr_text(label: Label) -> Label:
    """Most crops have no text but an OCR's guess. The sure guesses are scored, as a set apart."""
    if label.text or label.ocr_score < _SURE_OCR_SCORE:
        return label
    return replace(label, set=f"{label.set} (OCR text)", text=label.ocr_text)


def main(
    data: DataFolder,
    sheet: Annotated[Path, typer.Option(help="Picture of the failures.")] = Path(
        "runs/failures.jpg"
    ),
    as_json: AsJson = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Like `edge-alpr eval`, on the groups of DATA/train that training never sees."""
    labels = validation_labels(data, "crops") + validation_labels(data, "frames")
    labels = sorted(map(_with_ocr_text, labels), key=lambda x: (not x.is_crop, x.set))
    report(PlateReader(settings(config, overrides)), labels, sheet, as_json)


if __name__ == "__main__":
    typer.run(main)
