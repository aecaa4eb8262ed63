"""From a picture to readings of its plates."""

import math
from collections.abc import Callable

from edge.arrays import Image
from edge.geometry import Box, moved, size_of
from edge.picture import Picture
from edge.text.plate_score import PlateScorer
from edge.vision.candidates import FrameCandidates
from edge.vision.lines import rows_of
from edge.vision.locator import Candidate, PlateLocator
from edge.vision.reading import Reading
from edge.vision.straighten import serial_box
from edge.vision.text import TextReader, within_reach

# A picture may be one plate if a candidate spans this share of its width, or if it is smaller or
# longer than a camera's. It is one if its characters reach this share of its height.
_SPANNING_SHARE, _SMALL_PIXELS, _LONG_ASPECT, _FILLING_SHARE = 0.5, 200_000, 1.9, 0.2


class PlateFinder:
    def __init__(self, locator: PlateLocator, text: TextReader, scorer: PlateScorer) -> None:
        self.locator, self.text, self.scorer = locator, text, scorer

    def search(
        self,
        picture: Picture,
        field: Box | None = None,
        area: Box | None = None,
        *,
        finish: Callable[[Reading], Reading] = lambda reading: reading,
    ) -> FrameCandidates:
        """Where plates may be, in an `area` of the `field` in which they are wanted.

        Each reading that is asked for goes through `finish`.
        """
        found = self.locator.locate(picture, field, area)
        return FrameCandidates(picture, found, lambda one: [*map(finish, self._read(picture, one))])

    def in_still(self, found: FrameCandidates) -> list[Reading]:
        """A still has no next frame, so if it seems empty its weak candidates are read too.

        A picture that is nearly all plate is read as a crop.
        """
        picture = found.picture
        width, height = picture.size_wh
        readings = found.readings() or found.readings(include_weak=True)
        boxes = [one.box_xyxy for one in found.candidates] + [one.plate_xyxy for one in readings]
        is_spanned = any(size_of(box)[0] >= _SPANNING_SHARE * width for box in boxes)
        is_odd = width * height <= _SMALL_PIXELS or width >= _LONG_ASPECT * height
        large = [r for r in readings if max(r.serial.glyphs.heights) >= _FILLING_SHARE * height]
        if len(large) > 1 or not (is_spanned or (is_odd and len(large) == len(readings))):
            return readings
        whole = self.in_crop(picture.bgr)
        if whole is None or max(whole.serial.glyphs.heights) < _FILLING_SHARE * height:
            return readings
        for reading in large:
            is_same = reading.serial.glyphs.text == whole.serial.glyphs.text
            if is_same and math.prod(size_of(reading.plate_xyxy)) < width * height / 2:
                return readings
        whole = self.scorer.scored(whole, max([0.5, *(one.score for one in found.candidates)]))
        return [whole] if self.scorer.is_wanted(whole) else readings

    def in_crop(self, crop_bgr: Image) -> Reading | None:
        reading = self.text.read(crop_bgr)
        return reading if reading and self.scorer.is_legible(reading) else None

    def _read(self, picture: Picture, candidate: Candidate) -> list[Reading]:
        image_bgr, (x, y) = picture.patch(within_reach(candidate.box_xyxy))

        def scored(box_xyxy: Box) -> Reading | None:
            reading = self.text.read(image_bgr, box_xyxy)
            return reading and self.scorer.scored(reading, candidate.score).but(corner_xy=(x, y))

        readings = [whole := scored(moved(candidate.box_xyxy, -x, -y))]
        if whole and self.scorer.may_be_two_plates(whole):
            rows = [scored(serial_box(row)) for row in rows_of(whole.serial)]
            if all(row and row.serial.rows == 1 and not row.partial for row in rows):
                readings = rows
        return [reading for reading in readings if reading and self.scorer.is_wanted(reading)]
