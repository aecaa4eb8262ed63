"""Fit the decision's weights and the text's confidence, on validation data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Annotated, get_args

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from edge.arrays import Floats
from edge.config.loader import load_config
from edge.config.origin import OriginMethod
from edge.evaluation.labels import Label, read_labels
from edge.evaluation.scoring import MIN_IOU, xyxy
from edge.origin.calibration import CALIBRATION_NAME, Calibration, team_name, text_features
from edge.origin.decision import combine
from edge.origin.finding import Finding, right_answers
from edge.plate import fold
from edge.reader import PlateReader
from edge.sources.images import read_image
from edge.vision.centernet import overlaps
from edge.vision.lines import Serial
from export.data import DataFolder, validation_labels
from export.model_folder import ModelsOption, publish

# Pulls a weight towards 1 as strongly as a few plates would, which matters for rare teams.
_PRIOR_STRENGTH = 3.0
_WEIGHT_RANGE = (0.05, 2.0)


@dataclass(frozen=True)
class Case:
    label: Label
    serial: Serial
    findings: list[Finding]


def cases(reader: PlateReader, labels: Sequence[Label]) -> Iterator[Case]:
    """The labelled plate of each picture, where it is found, with every method's finding."""
    for label in tqdm([x for x in labels if x.text or x.region], "reading", mininterval=5):
        image = read_image(label.path)
        readings = (
            list(filter(None, [reader.text.read(image)])) if label.is_crop else reader.find(image)
        )
        if label.boxes_xywh:
            boxes = xyxy(label.boxes_xywh)
            readings = [r for r in readings if overlaps(r.plate_xyxy[None], boxes).max() >= MIN_IOU]
        if readings:
            largest = max(readings, key=lambda r: r.plate_xyxy[2] - r.plate_xyxy[0])
            yield Case(label, largest.serial, reader.origin.findings(largest))


def fit_weights(log_chances: Floats, right: Floats) -> Floats:
    """The likeliest weights. The inputs are case x method x region, and case x region."""

    def surprise(weights: Floats) -> float:
        total = np.einsum("m,cmr->cr", weights, log_chances)
        lost = logsumexp(total, axis=1) - logsumexp(total, axis=1, b=right)
        return float(lost.sum() + _PRIOR_STRENGTH * ((weights - 1) ** 2).sum())

    count = log_chances.shape[1]
    return np.asarray(minimize(surprise, np.ones(count), bounds=[_WEIGHT_RANGE] * count).x)


def fit_teams(known: Sequence[Case]) -> dict[str, dict[str, float]]:
    seen = [
        ({f.method: f.log_chances for f in case.findings}, right_answers(case.label.region))
        for case in known
        if case.label.region
    ]
    methods, teams = get_args(OriginMethod), {}
    for team in (t for size in range(2, len(methods) + 1) for t in combinations(methods, size)):
        rows = [([by[m] for m in team], right) for by, right in seen if by.keys() >= set(team)]
        if rows:
            weights = fit_weights(*map(np.array, zip(*rows, strict=True)))
            teams[team_name(team)] = dict(zip(team, weights.round(3).tolist(), strict=True))
    return teams


def fit_calibration(reader: PlateReader, known: Sequence[Case]) -> Calibration:
    weighed = Calibration(weights=fit_teams(known))
    features, right = [], []
    for case in (case for case in known if case.label.text):
        settled = reader.origin.settle(case.serial, combine(case.findings, weighed))
        features.append(text_features(settled))
        right.append(fold(settled.serial.glyphs.text) == fold(case.label.text))
    if len(set(right)) < 2:  # With no mistakes to learn from, the raw score stands.
        return weighed
    text = LogisticRegression(C=100, fit_intercept=False).fit(features, right).coef_[0]
    return Calibration(weights=weighed.weights, text=text.round(3).tolist())


def main(
    data: DataFolder,
    pasted: Annotated[
        Path | None, typer.Option(exists=True, help="The frames.csv of export.paste_plates.")
    ] = None,
    models: ModelsOption = Path("models"),
) -> None:
    """Write calibration.json. Run it last, since it depends on every other model."""
    publish(models, {CALIBRATION_NAME: Calibration().model_dump_json().encode()})
    reader = PlateReader(load_config(overrides={"runtime.models": models}))
    labels = validation_labels(data, "crops") + validation_labels(data, "frames")
    known = list(cases(reader, labels + (read_labels(pasted) if pasted else [])))
    calibration = fit_calibration(reader, known)
    publish(models, {CALIBRATION_NAME: calibration.model_dump_json(indent=1).encode() + b"\n"})


if __name__ == "__main__":
    typer.run(main)
