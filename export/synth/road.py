"""A plate's picture as a road would show it: cut from its photo, framed, remounted and degraded."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.vision.window import Window
from export.annotations import Annotation, Glyph
from export.synth import decor
from export.synth.canvas import Canvas, choose
from export.synth.fonts import Fonts
from export.synth.photo import photograph

_FRAME_STYLES = 200


@dataclass(frozen=True)
class Cutout:
    """A picture, and where the plate is in it."""

    image: Image
    plate_xyxy: Floats

    @classmethod
    def with_margin(cls, image: Image, margin: float) -> "Cutout":
        size = np.array(image.shape[1::-1])
        border = size * margin / (1 + 2 * margin)
        return cls(image, np.concatenate([border, size - border]))

    @classmethod
    def of_canvas(cls, canvas: Canvas) -> "Cutout":
        return cls(canvas.image, np.array(canvas.to_pixels((0, 0, canvas.width, canvas.height))))

    def alone(self) -> "Cutout":
        left, top, right, bottom = self.plate_xyxy.round().astype(int)
        return Cutout.with_margin(self.image[top:bottom, left:right], 0)


class DealerFrames:
    """Frames for US plates, drawn once, since lettering is slow."""

    def __init__(self, rng: Generator, fonts: Fonts) -> None:
        self._frames = []
        for _ in range(_FRAME_STYLES):
            canvas = Canvas(rng, 305, 152)
            decor.blank(canvas, decor.WHITE, decor.BLACK)
            canvas.rectangle((0, 0, 305, 152), (255, 0, 255))
            decor.dealer_frame(canvas, fonts, overlap=rng.uniform(6, 27))
            opening = (canvas.image == (255, 0, 255)).all(axis=2).astype(np.uint8)
            self._frames.append((Cutout.of_canvas(canvas), opening))

    def around(self, rng: Generator, plate: Cutout) -> Cutout:
        frame, opening = choose(rng, self._frames)
        left, top, right, bottom = frame.plate_xyxy.tolist()
        image, part = frame.image.copy(), np.s_[top:bottom, left:right]
        fitted = cv2.resize(plate.alone().image, (right - left, bottom - top))
        image[part] = cv2.copyTo(fitted, opening[part], image[part].copy())
        return Cutout(image, frame.plate_xyxy)


def on_the_road(
    rng: Generator, plate: Cutout, width_px: float, severity: float, behind: Sequence[Image] = ()
) -> tuple[Cutout, Window]:
    """The plate photographed at no more than `width_px`, and the turned window that it fills."""
    left, top, right, bottom = plate.plate_xyxy.tolist()
    quarter = (bottom - top) / 4
    # Stand-ins for characters, half as high as the plate, follow its size and its two ends.
    marks = tuple(
        Glyph(text="", box_xyxy=(start, top + quarter, end, bottom - quarter))
        for start, end in ((left, right), (left, left + 1), (right - 1, right))
    )
    marked = Annotation(
        path=Path(), set="", plate_xyxy=(left, top, right, bottom), serial=marks, code=None
    )
    height_px = width_px * 2 * quarter / (right - left)
    scenery = choose(rng, behind) if behind else None
    photo = photograph(rng, marked, plate.image, height_px, severity, scenery)
    centres = (photo.serial_xyxy[:, :2] + photo.serial_xyxy[:, 2:]) / 2
    dx, dy = centres[2] - centres[1]
    x, y = (centres[1] + centres[2]) / 2
    height = 2 * (photo.serial_xyxy[0, 3] - photo.serial_xyxy[0, 1])
    window = Window((x, y), (np.hypot(dx, dy), height), float(np.degrees(np.arctan2(dy, dx))))
    return Cutout(photo.image, photo.plate_xyxy), window
