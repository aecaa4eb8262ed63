"""Which readings count as plates, and their public form."""

from statistics import fmean

from edge.arrays import Floats
from edge.config.reading import PlatesConfig
from edge.plate import Character, Origin, Plate
from edge.vision.centernet import suppress
from edge.vision.text import Reading

# Two readings whose characters share this much of the smaller one's extent are the same plate.
_SAME_CHARACTERS = 0.5


def as_plate(reading: Reading, origin: Origin | None) -> Plate:
    serial, glyphs = reading.serial, reading.serial.glyphs
    boxes = (
        glyphs.boxes_xyxy.clip(0, reading.image_bgr.shape[1::-1] * 2).round().astype(int).tolist()
    )
    each = zip(glyphs.text, glyphs.confidences.tolist(), boxes, strict=True)
    return Plate(
        text=glyphs.text,
        display=serial.display,
        confidence=round(serial.confidence, 4),
        box=as_xywh(reading.plate_xyxy),
        origin=origin,
        characters=tuple(
            Character(character, round(sure, 4), (left, top, right - left, bottom - top))
            for character, sure, (left, top, right, bottom) in each
        ),
    )


def as_xywh(box_xyxy: Floats) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(edge) for edge in box_xyxy.tolist())
    return left, top, right - left, bottom - top


def is_legible(reading: Reading, config: PlatesConfig) -> bool:
    glyphs = reading.serial.glyphs
    clear = fmean(glyphs.confidences.tolist()) >= config.min_character_score
    return clear and len(glyphs) <= config.max_characters


def is_plate(reading: Reading, locator_score: float, config: PlatesConfig) -> bool:
    """Signs and badges fool either model alone, so a plate in a frame must convince both."""
    glyphs = reading.serial.glyphs
    is_word = glyphs.text.replace("0", "O").isalpha()
    least = config.min_word_score if is_word else config.min_plate_score
    return (
        is_legible(reading, config)
        and len(glyphs) >= config.min_characters
        and locator_score * fmean(glyphs.confidences.tolist()) >= least
    )


def distinct(readings: list[Reading]) -> list[Reading]:
    """Two boxes over parts of one plate can read the same characters. Keep the fuller reading."""
    if len(readings) < 2:
        return readings
    readings = sorted(readings, key=lambda reading: -reading.serial.glyphs.confidences.sum())
    extents = [reading.serial.glyphs.extent_xyxy.tolist() for reading in readings]
    kept = [readings[index] for index in suppress(extents, _SAME_CHARACTERS, of_smaller=True)]
    return sorted(kept, key=lambda reading: -reading.serial.confidence)
