"""Training pictures for the character model: whole plates, magnified codes, and no plate at all."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.plate import ALPHABET
from edge.vision.views import CODE_MAP, CODE_VIEW_WH, PLATE_VIEW_WH, SERIAL_MAP, code_window
from edge.vision.window import Window, cut_view, move_glyphs
from export.annotations import Annotation, Glyph
from export.synth.camera import degrade
from export.synth.photo import Photo, photograph
from export.training.targets import ROUND_CLASS, Batch

_STRIDE_XY = (4, 8)
_CODE_SHARE = 0.09
_EMPTY_SHARE = 0.06
# Light characters on a dark plate are rare in the photos.
_INVERTED_SHARE = 0.08


class Pool:
    """Annotated plates to draw from. Small sets are drawn more often than their size suggests."""

    def __init__(self, plates: Sequence[Annotation], *, real: bool) -> None:
        self.plates, self.real = plates, real
        _, sets, sizes = np.unique([p.set for p in plates], return_inverse=True, return_counts=True)
        self._cumulative = np.cumsum(sizes[sets] ** (-0.25 if real else 0.0))

    def pick(self, rng: Generator) -> Annotation:
        return self.plates[int(self._cumulative.searchsorted(rng.random() * self._cumulative[-1]))]


class PlateViews:
    """Draws batches from generated plates, aligned real plates and plate-free pictures."""

    def __init__(
        self,
        synthetic: Sequence[Annotation],
        real: Sequence[Annotation],
        plate_free: Sequence[Image],
        real_share: float,
    ) -> None:
        self._plates = [Pool(synthetic, real=False), Pool(real, real=True)]
        self._codes = [Pool([p for p in q.plates if p.code], real=q.real) for q in self._plates]
        self._plate_free, self._real_share = plate_free, real_share
        self._real_images = {plate.path: _load(plate) for plate in real}

    def draw(self, rng: Generator, count: int) -> Batch:
        batch = Batch(count, (*PLATE_VIEW_WH[::-1], 3), _STRIDE_XY, maps=2)
        for index in range(count):
            if index < count * _CODE_SHARE:
                self._add_codes(rng, batch, index)
            elif self._plate_free and rng.random() < _EMPTY_SHARE:
                image = degrade(rng, self._clutter(rng), stroke_px=1.0, severity=0.5)
                window = Window.around(np.array([0, 0, *image.shape[1::-1]]), rng.uniform(-0.15, 0))
                batch.pixels[index] = cut_view(image, window, PLATE_VIEW_WH)
            else:
                self._add_plate(rng, batch, index)
        return batch

    def _clutter(self, rng: Generator) -> Image:
        return self._plate_free[int(rng.integers(len(self._plate_free)))]

    def _shoot(
        self, rng: Generator, pools: list[Pool], real_share: float, *, for_code: bool = False
    ) -> tuple[Annotation, Photo, bool]:
        pool = pools[bool(pools[1].plates) and rng.random() < real_share]
        plate = pool.pick(rng)
        image = self._real_images[plate.path] if pool.real else _load(plate)
        behind = self._clutter(rng) if self._plate_free and rng.random() < 0.6 else None
        severity = rng.uniform(0.2, 1.0) if pool.real else rng.uniform(0.6, 1.2)
        height_px = math.exp(rng.uniform(math.log(10), math.log(44)))
        if for_code:  # Its letters are a quarter of the serial's height, and must stay legible.
            severity, height_px = severity * rng.uniform(0.1, 0.7), rng.uniform(18, 46)
        return plate, photograph(rng, plate, image, height_px, severity, behind), pool.real

    def _add_plate(self, rng: Generator, batch: Batch, index: int) -> None:
        plate, photo, real = self._shoot(rng, self._plates, self._real_share)
        window = Window.around(_loose_box(rng, photo))
        view = cut_view(photo.image, window, PLATE_VIEW_WH)
        batch.pixels[index] = ~view if rng.random() < _INVERTED_SHARE else view
        to_view = window.to_view(PLATE_VIEW_WH)
        for glyph, box in zip(plate.serial, move_glyphs(photo.serial_xyxy, to_view), strict=True):
            batch.add(index, box, SERIAL_MAP, _class_of(glyph, real))
        for glyph, box in zip(plate.code or (), move_glyphs(photo.code_xyxy, to_view), strict=True):
            batch.add(index, box, CODE_MAP, _class_of(glyph, real=False))
        if plate.code is None:
            batch.background_weight[index, :, :, CODE_MAP] = 0

    def _add_codes(self, rng: Generator, batch: Batch, index: int) -> None:
        """Tile four code views into a picture, so that they share the plates' batch norm."""
        width, height = CODE_VIEW_WH
        for left, top in ((0, 0), (width, 0), (0, height), (width, height)):
            pools = self._codes if self._codes[0].plates and rng.random() < 0.85 else self._plates
            plate, photo, _ = self._shoot(rng, pools, self._real_share * 0.6, for_code=True)
            while plate.code is None:
                plate, photo, _ = self._shoot(rng, pools, 0, for_code=True)
            window = _loose_code_window(rng, photo)
            tile = cut_view(photo.image, window, CODE_VIEW_WH)
            batch.pixels[index, top : top + height, left : left + width] = tile
            boxes = move_glyphs(photo.code_xyxy, window.to_view(CODE_VIEW_WH))
            for glyph, box in zip(plate.code, boxes, strict=True):
                if 0 < box[0] + box[2] < 2 * width and 0 < box[1] + box[3] < 2 * height:
                    batch.add(index, box + (left, top) * 2, CODE_MAP, _class_of(glyph, real=False))
        # Serial characters show here too, huge and unboxed, but a code's letter is never one.
        batch.background_weight[index, :, :, SERIAL_MAP] = batch.heat[index, :, :, CODE_MAP] > 0.01


def _load(plate: Annotation) -> Image:
    return np.asarray(cv2.imdecode(np.fromfile(plate.path, np.uint8), cv2.IMREAD_COLOR))


def _class_of(glyph: Glyph, real: bool) -> int:
    return ROUND_CLASS if real and glyph.text in "O0" else ALPHABET.index(glyph.text)


def _loose_box(rng: Generator, photo: Photo) -> Floats:
    """A box as the locator or a user might draw it, which never cuts deep into the serial."""
    size = photo.plate_xyxy[2:] - photo.plate_xyxy[:2]
    margins = rng.uniform(0, 1) * np.array([0.09, 0.18] * 2) + rng.normal(0, (0.03, 0.05) * 2)
    box = photo.plate_xyxy + margins * np.concatenate([-size, size])
    slack = 0.01 * size
    return np.concatenate(
        [
            np.minimum(box[:2], photo.serial_xyxy[:, :2].min(axis=0) + slack),
            np.maximum(box[2:], photo.serial_xyxy[:, 2:].max(axis=0) - slack),
        ]
    )


def _loose_code_window(rng: Generator, photo: Photo) -> Window:
    """A window near the code or, on a plate without one, somewhere that might be taken for it."""
    letters = photo.code_xyxy
    if not len(letters):
        size = photo.plate_xyxy[2:] - photo.plate_xyxy[:2]
        across = rng.uniform(0, 0.1) if rng.random() < 0.6 else rng.random()
        corner = photo.plate_xyxy[:2] + size * (across, rng.uniform(0, 0.9))
        letters = np.concatenate([corner, corner + size[1] * rng.uniform(0.1, 0.25)])[None]
    window = code_window(letters.tolist(), rng.normal(0, 2))
    size = np.array(window.size_wh) * np.exp(rng.normal(0, 0.13) + rng.normal(0, 0.07, 2))
    x, y = window.centre_xy + rng.normal(0, (0.14, 0.08)) * size[1]
    return replace(window, centre_xy=(x, y), size_wh=(size[0], size[1]))
