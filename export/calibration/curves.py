"""The logistic curves for "is a plate", "its design is known" and "its text is right"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm, trange

from edge.arrays import Floats, Image
from edge.evaluation.labels import Label
from edge.geometry import overlaps, xyxy
from edge.origin.design import Design
from edge.picture import Picture
from edge.plate import fold
from edge.probability import softmax
from edge.reader import PlateReader
from edge.regions import ALL_REGIONS, OTHER, country_of, fitting_classes, region_class
from edge.sources.images import read_image
from edge.text.confidence import text_features
from export.calibration.cases import Case
from export.synth.fonts import Fonts
from export.synth.layouts import plain
from export.synth.trials import lettering_scene, plate_scene

# A find whose characters are lower than this cannot be read, and may be a plate that nobody boxed.
_LEAST_CHARACTER_PX = 7
# Real frames count most. Losing a plate is worse than reading a sign, so drawn signs count least.
_DRAWN_PLATE_WEIGHT, _DRAWN_SIGN_WEIGHT = 0.3, 0.15
# A design that gives the right country less than this has missed it altogether.
_MISSED = 0.02
_RIDGE = 0.02


class Example(NamedTuple):
    features: Sequence[float]
    outcome: bool
    weight: float = 1.0


def fit_curve(examples: Sequence[Example], fallback: tuple[float, ...]) -> tuple[float, ...]:
    """The first feature is a constant, and no other gets a negative weight.

    With only one outcome there is nothing to learn, and `fallback` stands.
    """
    if len({example.outcome for example in examples}) < 2:
        return fallback
    features, outcomes, counts = (np.array(column, float) for column in zip(*examples, strict=True))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = features @ weights
        value = counts @ (np.logaddexp(0, logits) - outcomes * logits) + _RIDGE * weights @ weights
        return value, (counts * (expit(logits) - outcomes)) @ features + 2 * _RIDGE * weights

    bounds = [(None, None)] + [(0, None)] * (features.shape[1] - 1)
    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, bounds=bounds).x
    return tuple(fitted.round(3).tolist())


def text_examples(reader: PlateReader, cases: Sequence[Case]) -> Iterator[Example]:
    identifier = reader.stages.identifier
    for case in (case for case in cases if case.label.text and not case.reading.partial):
        regions = identifier.origin.judge([case.reading], "quick").probabilities
        corrected = identifier.corrector.correct(case.reading.serial, regions)
        is_right = fold(corrected.serial.glyphs.text) == fold(case.label.text)
        yield Example(text_features(corrected), is_right)


def design_examples(reader: PlateReader, cases: Sequence[Case]) -> Iterator[Example]:
    """Plates for which the design names some region, and whether it allows the right country."""
    design = next(m for m in reader.stages.models.origin.methods if isinstance(m, Design))
    for case in (case for case in cases if case.label.region):
        probabilities = softmax(case.reading.region_logits)
        if ALL_REGIONS[probabilities.argmax()] != OTHER:
            is_unlisted = region_class(case.label.region) == OTHER
            allowed = probabilities[fitting_classes(country_of(case.label.region))].sum()
            features = design.trust_features(probabilities, case.reading.output)
            yield Example(features, bool(allowed >= _MISSED) and not is_unlisted, case.weight)


def plate_examples(
    reader: PlateReader, frames: Sequence[Label], fonts: Fonts, generated: int, rng: Generator
) -> Iterator[Example]:
    """Every candidate in real frames, as far as their labels tell, and in generated scenes."""
    finder = reader.stages.finder

    def finds(image: Image, plates_xyxy: Floats, weight: float) -> Iterator[Example]:
        for found in finder.locator.locate(Picture(image)):
            reading = finder.text.read(image, found.box_xyxy)
            if reading and max(reading.serial.glyphs.heights) >= _LEAST_CHARACTER_PX:
                is_plate = overlaps(np.array([found.box_xyxy]), plates_xyxy).any()
                yield Example(finder.scorer.features(reading, found.score), bool(is_plate), weight)

    for frame in tqdm([x for x in frames if x.boxes_xywh is not None], "frames", mininterval=5):
        seen = finds(read_image(frame.path), xyxy(frame.boxes_xywh or ()), 1.0)
        yield from (example for example in seen if example.outcome or frame.all_plates_boxed)
    for _ in trange(generated, desc="scenes", mininterval=5):
        for plate in (None, plain(rng, fonts)):
            yield from finds(*plate_scene(rng, fonts, plate), _DRAWN_PLATE_WEIGHT)
        for boxed in (True, False):
            scene = lettering_scene(rng, fonts, boxed=boxed)
            yield from finds(scene, np.empty((0, 4)), _DRAWN_SIGN_WEIGHT)
