"""Reading one plate's serial: detect, order, and look again straightened if that may help."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Image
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
    plate_xyxy: Floats
    sighting: Sighting
    serial: Serial
    small: Glyphs


class TextReader:
    def __init__(self, detector: CharacterDetector, config: Config) -> None:
        self._detector, self._characters = detector, config.characters
        self._straighten, self._margin = config.straighten, config.locator.margin

    def read(self, image_bgr: Image, plate_xyxy: Floats | None = None) -> Reading | None:
        """Read the plate in a box or, with no box, the plate that fills the picture."""
        margin = 0.0 if plate_xyxy is None else self._margin
        if plate_xyxy is None:
            plate_xyxy = np.array([0, 0, *image_bgr.shape[1::-1]])
        window = Window.around(plate_xyxy, margin)
        first = self._read_once(image_bgr, plate_xyxy, window)
        if first is None or len(first.serial.glyphs) < 2:
            return first
        tilted = abs(first.serial.tilt_deg) > self._straighten.min_tilt_deg
        if not tilted and first.serial.confidence >= self._straighten.min_confidence:
            return first
        second = self._read_once(image_bgr, plate_xyxy, level_window(window, first.serial))
        return second if second and _merit(second) >= _merit(first) else first

    def _read_once(self, image_bgr: Image, plate_xyxy: Floats, window: Window) -> Reading | None:
        sighting = self._detector.look(image_bgr, window)
        tall, small = self._detector.serial(sighting), self._detector.small_letters(sighting)
        if self._characters.split == "height":
            everything = tall + small
            is_tall = tall_cluster(everything.sizes_wh[:, 1], self._characters.merge_height_ratio)
            tall, small = everything[is_tall], everything[~is_tall]
        if not len(tall):
            return None
        serial = arrange(tall, self._characters.gap_widths)
        return Reading(image_bgr, plate_xyxy, sighting, serial, small)


def _merit(reading: Reading) -> float:
    """Each sure character counts for a reading and each doubtful one against it."""
    return float((reading.serial.glyphs.confidences - 0.5).sum())
