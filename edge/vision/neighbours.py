"""Readings that touch each other: one plate read twice, its small print, or two plates."""

import math
from dataclasses import replace
from itertools import permutations

from edge.geometry import Box, grown, overlap, size_of, suppress
from edge.vision.reading import Reading
from edge.vision.straighten import fitted_box

# Two readings whose characters share this much of the smaller one's extent are the same plate.
_SAME_CHARACTERS = 0.5
_SMALL_PRINT = 0.7
# A reading is a plate of its own only with this many characters that its neighbour lacks.
_LEAST_OWN = 3


def extent_of(reading: Reading) -> Box:
    return reading.in_frame(reading.serial.glyphs.extent_xyxy)


def is_next_to(box_xyxy: Box, reading: Reading) -> bool:
    """Whether a box could be a second plate on that plate's vehicle, going by place and size."""
    plate = reading.in_frame(reading.plate_xyxy)
    is_alike = 0.5 < size_of(box_xyxy)[0] / size_of(plate)[0] < 2
    return is_alike and overlap(box_xyxy, grown(plate, 0.3, 1.0)) > 0


def distinct(readings: list[Reading]) -> list[Reading]:
    """Two boxes over parts of one plate can read the same characters. Keep the fuller reading."""
    if len(readings) < 2:
        return readings
    readings = [r for r in readings if not any(_is_print_on(r, other) for other in readings)]
    for one, other in permutations(range(len(readings)), 2):
        readings[one] = _without_borrowed(readings[one], readings[other])
    readings.sort(key=lambda reading: -sum(reading.serial.glyphs.confidences))
    kept = suppress(list(map(extent_of, readings)), _SAME_CHARACTERS, of_smaller=True)
    return sorted((readings[i] for i in kept), key=lambda reading: -reading.serial.confidence)


def _is_print_on(small: Reading, plate: Reading) -> bool:
    """A large plate's state name or slogan can pass for a plate of its own."""
    if max(small.serial.glyphs.heights) > _SMALL_PRINT * max(plate.serial.glyphs.heights):
        return False
    box = plate.in_frame(plate.plate_xyxy)
    return overlap(extent_of(small), box, of_smaller=True) > _SAME_CHARACTERS


def _without_borrowed(reading: Reading, neighbour: Reading) -> Reading:
    """Characters that two whole plates share belong to the one whose own are nearer to them."""
    if (
        reading.partial
        or neighbour.partial
        or not overlap(extent_of(reading), extent_of(neighbour))
    ):
        return reading
    (own, gap), (theirs, their_gap) = _own(reading, neighbour), _own(neighbour, reading)
    if min(len(own), len(theirs)) < _LEAST_OWN or not their_gap < gap < math.inf:
        return reading
    serial = reading.serial
    gaps = (False, *(serial.gaps[place] for place in own[1:]))
    serial = replace(serial, glyphs=serial.glyphs[own], gaps=gaps)
    return reading.but(serial=serial, plate_xyxy=fitted_box(reading.plate_xyxy, serial))


def _own(reading: Reading, other: Reading) -> tuple[list[int], float]:
    """The places of the characters that the other lacks, and how far they are from the rest."""
    glyphs, theirs = reading.serial.glyphs, extent_of(other)
    boxes, centres = map(reading.in_frame, glyphs.boxes), glyphs.centres_xy
    own = [i for i, box in enumerate(boxes) if overlap(box, theirs, of_smaller=True) < 0.5]
    shared = [centre for place, centre in enumerate(centres) if place not in own]
    return own, min((math.dist(centres[i], c) for i in own for c in shared), default=math.inf)
