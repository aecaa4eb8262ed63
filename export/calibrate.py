"""Fit the fusion's weights and the logistic curves, on validation data."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from edge.config.loader import load_config
from edge.evaluation.labels import read_labels
from edge.inference.calibration import CALIBRATION_NAME, Calibration
from edge.reader import PlateReader
from export.calibration.cases import new_design_cases, rare_country_cases, real_cases
from export.calibration.curves import design_examples, fit_curve, plate_examples, text_examples
from export.calibration.origins import fit_fusion, least_confidences
from export.data import DataFolder, FontFolders, validation_labels
from export.model_folder import ModelsOption, publish
from export.synth.fonts import Fonts

_DRAWN_EACH = 40


def main(
    data: DataFolder,
    pasted: Annotated[
        Path | None, typer.Option(exists=True, help="The frames.csv of export.paste_plates.")
    ] = None,
    models: ModelsOption = Path("models"),
    fonts: FontFolders = None,
    generated: Annotated[int, typer.Option(help="Scenes of each kind to draw.")] = 500,
    seed: int = 0,
) -> None:
    """Write calibration.json. Run it last, since it depends on every other model."""
    config, rng = load_config(overrides={"runtime.models": models}), np.random.default_rng(seed)
    faces, frames = Fonts(fonts or [], rng), validation_labels(data, "frames")
    fitted = Calibration()

    def update(**parts: object) -> PlateReader:
        nonlocal fitted
        fitted = fitted.model_copy(update=parts)
        publish(models, {CALIBRATION_NAME: fitted.model_dump_json(indent=1).encode() + b"\n"})
        return PlateReader(config)

    examples = list(plate_examples(update(), frames, faces, generated, rng))
    reader = update(plate=fit_curve(examples, fitted.plate))
    labels = validation_labels(data, "crops") + frames + (read_labels(pasted) if pasted else [])
    known = list(real_cases(reader, labels))
    reader = update(design=fit_curve(list(design_examples(reader, known)), fitted.design))
    redesigned = new_design_cases(reader, faces, generated // 2, rng)
    reader = update(fusion=fit_fusion(reader, [*known, *redesigned], rng))
    rare = rare_country_cases(reader, faces, _DRAWN_EACH, rng)
    update(
        text=fit_curve(list(text_examples(reader, known)), fitted.text),
        least_confidence=least_confidences(reader, [*known, *rare]),
    )
    typer.echo(f"least confidence to be named, where 1 is never: {fitted.least_confidence}")


if __name__ == "__main__":
    typer.run(main)
