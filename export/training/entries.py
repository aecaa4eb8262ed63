"""What goes into the bank: real crops and altered copies of them, drawings, and street clutter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.evaluation.labels import Label
from edge.geometry import overlaps, xyxy
from edge.picture import Picture
from edge.regions import OTHER, STATE_CENTRES, is_us
from edge.text.patterns import follows, load_formats
from edge.vision.locator import PlateLocator
from edge.vision.scramble import scramble
from export.annotations import Annotation, Glyph
from export.data import is_validation
from export.synth.fonts import Fonts
from export.synth.foreign import renamed
from export.synth.layouts import draw_plate
from export.synth.road import Cutout
from export.synth.signs import bare_lettering, boxed_lettering
from export.training.bank import SURROUNDINGS, Entry, Kind

_SCRAMBLED_COPIES, _COPY_WEIGHT = 4, 0.2
_RENAMED_SHARE = 0.35
# A stronger find, or a narrower one, is often a plate that nobody boxed.
_MOST_CLUTTER_SCORE, _LEAST_CLUTTER_PX = 0.7, 26
DRAWN_KINDS = (Kind.BOXED_LETTERING, Kind.BARE_LETTERING, *[Kind.DRAWN] * 10)
_formats = cache(load_formats)


def crop_weights(labels: Sequence[Label], aligned: Sequence[Annotation | None]) -> list[float]:
    """How often each crop is shown. Rare countries count for more than their share."""
    counts = Counter(label.region or label.set for label in labels)
    return [
        (_us_weight(label, plate) if is_us(label.region) else 22 / (count + 60) ** 0.5)
        * (1 if plate else 0.5)
        for label, plate in zip(labels, aligned, strict=True)
        for count in [counts[label.region or label.set]]
    ]


def _us_weight(label: Label, plate: Annotation | None) -> float:
    """Collectors favour old and odd plates, so road photos and standard serials count for more."""
    if label.margin:
        return 2.5
    if label.region not in STATE_CENTRES:
        return 0.3
    text = "".join(glyph.text for glyph in plate.serial) if plate else ""
    return 1.6 if follows(_formats()[label.region], text) else 0.8


def real_entries(
    rng: Generator,
    fonts: Fonts,
    image: Image,
    label: Label,
    plate: Annotation | None,
    weight: float,
) -> Iterator[Entry]:
    """A crop, and copies with other serials, so that serials cannot be learned by heart."""
    box, held_out = Cutout.with_margin(image, label.margin).plate_xyxy, is_validation(label)
    kind = Kind.REAL_US if is_us(label.region) else Kind.REAL
    serial, code = (plate.serial, plate.code) if plate else (None, None)
    yield (entry := Entry(image, box, kind, serial, code, label.region, weight, held_out))
    if held_out or not serial or len(serial) < 4:
        return
    boxes, text = np.array([g.box_xyxy for g in serial]), "".join(g.text for g in serial)
    if boxes[0, 3] - boxes[0, 1] <= 16:
        return
    for _ in range(_SCRAMBLED_COPIES):
        copy, fresh = scramble(rng, image, boxes, text)
        glyphs = [Glyph(text=c, box_xyxy=g.box_xyxy) for c, g in zip(fresh, serial, strict=True)]
        # In other countries the letters name a district, and so belong to the design.
        region = label.region if kind == Kind.REAL_US else ""
        yield replace(entry, image=copy, serial=glyphs, region=region, weight=weight * _COPY_WEIGHT)
    if kind == Kind.REAL_US and not label.margin and rng.random() < _RENAMED_SHARE:
        foreign = renamed(rng, fonts, copy, boxes)
        if foreign is not None:
            yield Entry(foreign, box, Kind.RENAMED, glyphs, code, OTHER)


def drawn_entry(rng: Generator, fonts: Fonts, number: int) -> Entry:
    """A plate or a sign, by its number's place among `DRAWN_KINDS`."""
    if (kind := DRAWN_KINDS[number % len(DRAWN_KINDS)]) != Kind.DRAWN:
        sign = (boxed_lettering if kind == Kind.BOXED_LETTERING else bare_lettering)(rng, fonts)
        return Entry(sign.image, Cutout.of_canvas(sign).plate_xyxy, kind)
    canvas = draw_plate(rng, fonts)
    box, glyphs = Cutout.of_canvas(canvas).plate_xyxy, canvas.glyphs
    return Entry(canvas.image, box, Kind.DRAWN, glyphs["serial"], glyphs["code"], canvas.region)


def clutter_entries(
    rng: Generator, locator: PlateLocator, image: Image, frame: Label
) -> Iterator[Entry]:
    """A random plate-free part of a fully boxed frame, and the locator's false finds there."""
    width = rng.uniform(30, 200)
    corner = rng.random(2) * np.maximum(np.array(image.shape[1::-1]) - width, 1)
    anywhere = np.r_[corner, corner + np.array([width, width / rng.uniform(1.2, 4.5)])]
    finds = [(np.array(found.box_xyxy), found.score) for found in locator.locate(Picture(image))]
    for box, score in [(anywhere, 0.0), *finds[:6]]:
        is_clear = not overlaps(box[None], xyxy(frame.boxes_xywh or ())).any()
        is_large = box[2] - box[0] >= _LEAST_CLUTTER_PX and box[3] - box[1] >= 8
        if is_clear and is_large and score <= _MOST_CLUTTER_SCORE:
            yield Entry(image, box, Kind.CLUTTER, [], [], weight=1 + 6 * score)


def surroundings(image: Image, frame: Label) -> list[Floats]:
    """The bodywork around each of a frame's larger plates, for other plates to be mounted on."""
    return [
        SURROUNDINGS.place(image, box + np.tile(box[2:] - box[:2], 2) * (-0.02, -0.04, 0.02, 0.04))
        for box in xyxy(frame.boxes_xywh or ())
        if box[2] - box[0] > 45
    ]
