"""The plates that calibration fits on: real ones, in colour and in grey, and drawn ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from edge.arrays import Image
from edge.evaluation.labels import Label
from edge.evaluation.scoring import MIN_IOU
from edge.geometry import overlaps, size_of, xyxy
from edge.reader import PlateReader
from edge.regions import CODES_OF_REGION, OTHER, region_class
from edge.sources.images import read_image
from edge.vision.reading import Reading
from export.synth.camera import in_grey
from export.synth.canvas import Canvas, choose
from export.synth.fonts import Fonts
from export.synth.layouts import specimen
from export.synth.north_america import mexican
from export.synth.road import Cutout, on_the_road
from export.synth.serials import joined, serial_groups
from export.synth.south_america import argentine, brazilian

# Plates from unlisted places are scarce in the data, and a wrong origin is worse than none.
_UNLISTED_WEIGHT = 4.0
_GREY_WEIGHT = 0.5


class Case(NamedTuple):
    label: Label
    reading: Reading
    weight: float = 1.0


def _reading_of(reader: PlateReader, label: Label, image: Image) -> Reading | None:
    readings = list(
        filter(None, [reader.find_in_crop(image)] if label.is_crop else reader.find(image))
    )
    if label.boxes_xywh:
        shared = overlaps(np.array([r.plate_xyxy for r in readings]), xyxy(label.boxes_xywh))
        readings = [r for r, row in zip(readings, shared, strict=True) if row.max() >= MIN_IOU]
    return max(readings, key=lambda reading: size_of(reading.plate_xyxy)[0], default=None)


def real_cases(reader: PlateReader, labels: Sequence[Label]) -> Iterator[Case]:
    """The labelled plate of each picture, where it is found. A crop is also read in grey."""
    for label in tqdm([x for x in labels if x.text or x.region], "reading", mininterval=5):
        image = read_image(label.path)
        weight = _UNLISTED_WEIGHT if label.region and region_class(label.region) == OTHER else 1.0
        if reading := _reading_of(reader, label, image):
            yield Case(label, reading.cropped(), weight)
        if label.is_crop and (reading := _reading_of(reader, label, in_grey(image))):
            yield Case(replace(label, text=""), reading.cropped(), weight * _GREY_WEIGHT)


def _drawn(reader: PlateReader, rng: Generator, canvas: Canvas, region: str) -> Iterator[Case]:
    width_px = canvas.width * rng.uniform(0.26, 0.6)
    shot, _ = on_the_road(rng, Cutout.of_canvas(canvas), width_px, severity=0.5)
    if reading := reader.stages.finder.text.read(shot.image, tuple(shot.plate_xyxy)):
        yield Case(Label(Path(), "drawn", True, region=region), reading)


def rare_country_cases(
    reader: PlateReader, fonts: Fonts, count: int, rng: Generator
) -> Iterator[Case]:
    """Countries with hardly any photos. These show only whether one can be named at all."""
    for draw in [mexican, argentine, brazilian] * count:
        canvas = draw(rng, fonts)
        yield from _drawn(reader, rng, canvas, canvas.region)


def new_design_cases(
    reader: PlateReader, fonts: Fonts, count: int, rng: Generator
) -> Iterator[Case]:
    """Plates with a country's code but not its design, and often not its format, as after a
    change of series. Photos have too few of these to show how far a legible code should count.
    """
    coded = [region for region, codes in CODES_OF_REGION.items() if codes]
    for _ in range(count):
        region = choose(rng, coded)
        serial = joined(serial_groups(rng, choose(rng, [region, choose(rng, coded)])), " ")
        canvas = specimen(rng, fonts, serial, CODES_OF_REGION[region][0])
        yield from _drawn(reader, rng, canvas, region)
