"""One frame's candidates, each read only if it is asked for, and only once."""

from collections.abc import Callable, Sequence

from edge.geometry import Box, overlap, suppress
from edge.picture import Picture
from edge.vision.locator import Candidate
from edge.vision.reading import Reading

# Two readings whose characters share this much of the smaller one's extent are the same plate.
_SAME_CHARACTERS = 0.5
# A candidate that holds this share of a clear reading's serial needs no reading of its own.
_HELD_SHARE, _CLEAR = 0.8, 0.5
_SMALL_PRINT = 0.7


class FrameCandidates:
    """`read` gives the readings of the wanted plates in a candidate: nearly always one, or none."""

    def __init__(
        self,
        picture: Picture,
        candidates: Sequence[Candidate],
        read: Callable[[Picture, Candidate], list[Reading]],
    ) -> None:
        self.picture, self.candidates, self._read = picture, candidates, read
        self._readings: dict[int, list[Reading]] = {}

    def readings(self, wanted: Callable[[Candidate], bool] = lambda _: True) -> list[Reading]:
        found, clear = [], list[Box]()
        for number, candidate in enumerate(self.candidates):
            box = candidate.box_xyxy
            is_known = any(overlap(box, serial, of_smaller=True) > _HELD_SHARE for serial in clear)
            if is_known or not wanted(candidate):
                continue
            if number not in self._readings:
                self._readings[number] = self._read(self.picture, candidate)
            for reading in self._readings[number]:
                found.append(reading)
                if not reading.partial and reading.serial.confidence >= _CLEAR:
                    clear.append(_extent(reading))
        return _distinct(found)


def _extent(reading: Reading) -> Box:
    return reading.in_frame(reading.serial.glyphs.extent_xyxy)


def _is_print_on(small: Reading, plate: Reading) -> bool:
    """A large plate's state name or slogan can pass for a plate of its own."""
    if _height_px(small) > _SMALL_PRINT * _height_px(plate):
        return False
    box = plate.in_frame(plate.plate_xyxy)
    return overlap(_extent(small), box, of_smaller=True) > _SAME_CHARACTERS


def _height_px(reading: Reading) -> float:
    return max(reading.serial.glyphs.heights)


def _distinct(readings: list[Reading]) -> list[Reading]:
    """Two boxes over parts of one plate can read the same characters. Keep the fuller reading."""
    if len(readings) < 2:
        return readings
    readings = [r for r in readings if not any(_is_print_on(r, other) for other in readings)]
    readings = sorted(readings, key=lambda reading: -sum(reading.serial.glyphs.confidences))
    kept = suppress(list(map(_extent, readings)), _SAME_CHARACTERS, of_smaller=True)
    return sorted((readings[i] for i in kept), key=lambda reading: -reading.serial.confidence)
