"""Which readings count as plates, and their public form."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.config import PlatesConfig
from edge.plate import Character, Origin, Plate
from edge.vision.centernet import suppress
from edge.vision.text import Reading


@dataclass(frozen=True)
class Find:
    """A plate that has been located and read."""

    box_xyxy: Floats
    reading: Reading

    def as_plate(self, origin: Origin | None) -> Plate:
        serial, limit = self.reading.serial, self.reading.image_bgr.shape[1::-1] * 2
        glyphs = serial.glyphs
        each = zip(
            glyphs.text, glyphs.confidences.tolist(), glyphs.boxes_xyxy.clip(0, limit), strict=True
        )
        return Plate(
            text=glyphs.text,
            display=serial.display,
            confidence=round(serial.confidence, 4),
            box=as_xywh(self.box_xyxy),
            origin=origin,
            characters=tuple(Character(c, round(sure, 4), as_xywh(box)) for c, sure, box in each),
        )


def as_xywh(box_xyxy: Floats) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(edge) for edge in box_xyxy.tolist())
    return left, top, right - left, bottom - top


def is_legible(reading: Reading, config: PlatesConfig) -> bool:
    serial = reading.serial
    return (
        len(serial.glyphs) <= config.max_characters and serial.confidence >= config.min_confidence
    )


def is_plate(reading: Reading, locator_score: float, config: PlatesConfig) -> bool:
    """Signs and badges fool either model alone, so a plate in a frame must convince both."""
    glyphs = reading.serial.glyphs
    return (
        is_legible(reading, config)
        and len(glyphs) >= config.min_characters
        and locator_score * float(glyphs.confidences.mean()) >= config.min_plate_score
    )


def distinct(finds: list[Find], max_overlap: float) -> list[Find]:
    """Two boxes over parts of one plate can read the same characters. Keep the fuller reading."""
    if len(finds) < 2:
        return finds
    finds = sorted(finds, key=lambda find: -find.reading.serial.glyphs.confidences.sum())
    boxes = [find.reading.serial.glyphs.boxes_xyxy for find in finds]
    extents = np.array([[*b[:, :2].min(axis=0), *b[:, 2:].max(axis=0)] for b in boxes])
    kept = [finds[index] for index in suppress(extents, max_overlap, of_smaller=True)]
    return sorted(kept, key=lambda find: -find.reading.serial.confidence)
