"""Reading one plate's serial: detect, order, and look again straightened if that may help."""

from dataclasses import dataclass

from edge.arrays import Image
from edge.config import Config
from edge.vision.characters import CharacterDetector, Sighting
from edge.vision.glyphs import Glyphs
from edge.vision.lines import Serial, arrange, tall_cluster
from edge.vision.straighten import level_window
from edge.vision.window import Window


@dataclass(frozen=True)
class Reading:
    """A plate's serial, with what the origin methods need: the picture and the small print."""

    image_bgr: Image
    sighting: Sighting
    serial: Serial
    small: Glyphs


class TextReader:
    def __init__(self, detector: CharacterDetector, config: Config) -> None:
        self._detector, self._characters = detector, config.characters
        self._straighten = config.straighten

    def read(self, image_bgr: Image, window: Window) -> Reading | None:
        first = self._read_once(image_bgr, window)
        if first is None or len(first.serial.glyphs) < 2:
            return first
        tilted = abs(first.serial.tilt_deg) > self._straighten.min_tilt_deg
        if not tilted and first.serial.confidence >= self._straighten.min_confidence:
            return first
        second = self._read_once(image_bgr, level_window(window, first.serial))
        return second if second and _merit(second) >= _merit(first) else first

    def _read_once(self, image_bgr: Image, window: Window) -> Reading | None:
        sighting = self._detector.look(image_bgr, window)
        serial, small = self._detector.serial(sighting), self._detector.small_letters(sighting)
        if self._characters.split == "height":
            everything = serial + small
            tall = tall_cluster(everything.sizes_wh[:, 1], self._characters.merge_height_ratio)
            serial, small = everything[tall], everything[~tall]
        if not len(serial):
            return None
        return Reading(image_bgr, sighting, arrange(serial, self._characters.gap_widths), small)


def _merit(reading: Reading) -> float:
    """Each sure character counts for a reading and each doubtful one against it."""
    return float((reading.serial.glyphs.confidences - 0.5).sum())
