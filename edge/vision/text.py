"""Reading one plate's serial: detect, order, and look again while it is in doubt."""

from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Floats, Image
from edge.config import Config
from edge.vision.characters import CharacterDetector, Sighting
from edge.vision.glyphs import Glyphs
from edge.vision.lines import Serial, arrange, in_its_rows
from edge.vision.pooling import pooled
from edge.vision.straighten import level_window, view_for
from edge.vision.window import Window

# How each further look differs from the levelled one: in width, in height, and sideways.
_REFRAMINGS = (
    (1.0, 1.0, 0.0),
    (1.25, 1.35, 0.006),
    (1.1, 1.15, -0.011),
    (0.96, 0.88, -0.006),
    (1.05, 1.45, 0.011),
    (1.08, 0.94, 0.017),
)
# The first look at a plate that is tilted more than this is too poor to count beside the others.
_STEEP_DEG = 10


@dataclass(frozen=True)
class Reading:
    """A plate's serial, with what the origin methods need: the picture and the small print."""

    image_bgr: Image
    plate_xyxy: Floats
    sighting: Sighting
    serial: Serial


class TextReader:
    def __init__(self, detector: CharacterDetector, config: Config) -> None:
        self._detector, self._characters = detector, config.characters
        self._straighten, self._margin = config.straighten, config.locator.margin

    def read(self, image_bgr: Image, plate_xyxy: Floats | None = None) -> Reading | None:
        """Read the plate in a box or, with no box, the plate that fills the picture."""
        margin = 0.0 if plate_xyxy is None else self._margin
        if plate_xyxy is None:
            plate_xyxy = np.array([0, 0, *image_bgr.shape[1::-1]])
        first = self._detector.look(image_bgr, Window.around(plate_xyxy, margin))
        looks, rules = [self._characters_in(first)], self._straighten
        serial, shown = self._arrange(looks[0]), first
        if serial is None:
            return None
        tilted, steep = (abs(serial.tilt_deg) > most for most in (rules.min_tilt_deg, _STEEP_DEG))
        for wider, taller, shift in _REFRAMINGS[: rules.max_looks - 1]:
            if shown is first:
                if len(serial.glyphs) < 2 or (not tilted and self._is_sure(serial)):
                    break
                level = level_window(first.window, serial)
            elif self._is_sure(serial):
                break
            (x, y), (width, height) = level.centre_xy, level.size_wh
            window = Window(
                (x + shift * width, y), (width * wider, height * taller), level.angle_deg
            )
            sighting = self._detector.look(image_bgr, window, view_for(window, serial))
            looks.append(self._characters_in(sighting))
            shown = sighting if shown is first else shown
            counted = pooled(looks[steep:], self._characters.max_overlap)
            serial = self._arrange(counted) or serial
        if not tilted:
            shown = first
        return Reading(image_bgr, plate_xyxy, shown, serial)

    def _is_sure(self, serial: Serial) -> bool:
        return serial.confidence >= self._straighten.min_confidence

    def _characters_in(self, sighting: Sighting) -> Glyphs:
        if self._characters.split == "learned":
            return self._detector.serial(sighting, self._characters.faint_score)
        return self._detector.by_height(sighting)[0]

    def _arrange(self, seen: Glyphs) -> Serial | None:
        plain = seen.presence >= self._characters.min_score
        count = np.count_nonzero(plain)
        if count in (0, len(seen)):
            return arrange(seen, self._characters.gap_widths) if count else None
        serial = arrange(seen[plain], self._characters.gap_widths)
        return replace(serial, faint=in_its_rows(serial, seen[~plain]))
