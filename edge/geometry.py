"""Arithmetic on boxes. A plate has so few that plain numbers are faster than arrays."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from edge.arrays import Floats

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


def at_least(box_xyxy: Box, width: float) -> Box:
    """A box widened about its middle, if it is narrower than `width`."""
    left, top, right, bottom = box_xyxy
    spare = (width - (right - left)) / 2
    return (left - spare, top, right + spare, bottom) if spare > 0 else box_xyxy


def overlap(a_xyxy: Sequence[float], b_xyxy: Sequence[float], *, of_smaller: bool = False) -> float:
    """Intersection over union, or intersection over the smaller box's area."""
    (a_left, a_top, a_right, a_bottom), (b_left, b_top, b_right, b_bottom) = a_xyxy, b_xyxy
    if a_left >= b_right or b_left >= a_right or a_top >= b_bottom or b_top >= a_bottom:
        return 0.0
    width = min(a_right, b_right) - max(a_left, b_left)
    shared = width * (min(a_bottom, b_bottom) - max(a_top, b_top))
    areas = (a_right - a_left) * (a_bottom - a_top), (b_right - b_left) * (b_bottom - b_top)
    return shared / max(min(areas) if of_smaller else sum(areas) - shared, 1e-9)


def overlaps(a_xyxy: Floats, b_xyxy: Floats, *, of_smaller: bool = False) -> Floats:
    """`overlap` for every pair."""
    others = b_xyxy.tolist()
    shares = [[overlap(a, b, of_smaller=of_smaller) for b in others] for a in a_xyxy.tolist()]
    return np.array(shares).reshape(len(a_xyxy), len(others))


def suppress(
    boxes_xyxy: Sequence[Sequence[float]], max_overlap: float, *, of_smaller: bool = False
) -> list[int]:
    """Non-maximum suppression across classes. Boxes come best first; returns the kept indices."""
    kept: list[int] = []
    for index, box in enumerate(boxes_xyxy):
        left, _, right, _ = box
        for better in kept:
            other = boxes_xyxy[better]
            is_beside = other[0] >= right or other[2] <= left  # Nearly always, and quick to see.
            if not is_beside and overlap(box, other, of_smaller=of_smaller) > max_overlap:
                break
        else:
            kept.append(index)
    return kept


def hull(boxes_xyxy: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    lefts, tops, rights, bottoms = zip(*boxes_xyxy, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def moved(box_xyxy: Box, dx: float, dy: float) -> Box:
    left, top, right, bottom = box_xyxy
    return left + dx, top + dy, right + dx, bottom + dy


def grown(box_xyxy: Box, width_share: float, height_share: float) -> Box:
    """With a border on each side, given as shares of its size."""
    left, top, right, bottom = box_xyxy
    dx, dy = (right - left) * width_share, (bottom - top) * height_share
    return left - dx, top - dy, right + dx, bottom + dy


def clipped(box_xyxy: Box, picture_wh: Sequence[int]) -> Box:
    (left, top, right, bottom), (width, height) = box_xyxy, picture_wh
    return max(left, 0), max(top, 0), min(right, width), min(bottom, height)


def turned(x: float, y: float, angle_deg: float) -> tuple[float, float]:
    """A point after the turn that makes a line at `angle_deg` horizontal."""
    cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
    return cos * x + sin * y, cos * y - sin * x


def centre_of(box_xyxy: Box) -> tuple[float, float]:
    return (box_xyxy[0] + box_xyxy[2]) / 2, (box_xyxy[1] + box_xyxy[3]) / 2


def size_of(box_xyxy: Box) -> tuple[float, float]:
    return box_xyxy[2] - box_xyxy[0], box_xyxy[3] - box_xyxy[1]


def as_xywh(box_xyxy: Iterable[float]) -> tuple[int, int, int, int]:
    left, top, right, bottom = map(round, box_xyxy)
    return left, top, right - left, bottom - top


def xyxy(boxes_xywh: Iterable[Sequence[float]]) -> Floats:
    return np.array([(x, y, x + w, y + h) for x, y, w, h in boxes_xywh]).reshape(-1, 4)
