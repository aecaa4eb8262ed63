"""Which zone a plate is in."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import cv2
import numpy as np

from edge.config.service import Polygon
from edge.geometry import Box, centre_of

# As a share of the picture.
_THINNEST = 0.01


def zone_of(box_xyxy: Box, frame_wh: tuple[int, ...], zones: Mapping[str, Polygon]) -> str | None:
    """The first zone that holds the box's centre."""
    x, y = (place / side for place, side in zip(centre_of(box_xyxy), frame_wh, strict=True))
    for name, corners in zones.items():
        if cv2.pointPolygonTest(np.array(corners, np.float32), (x, y), measureDist=False) >= 0:
            return name
    return None


def fault_of(corners: Polygon) -> str | None:
    """Why no plate could be told to be inside it."""
    points = np.array(corners, np.float32)
    edges = [*zip(corners, [*corners[1:], corners[0]], strict=True)]
    if any(_cross(one, other) and _cross(other, one) for one, other in combinations(edges, 2)):
        return "crosses itself; move or remove a corner"
    is_thin = cv2.contourArea(points) < _THINNEST * cv2.arcLength(points, closed=True) / 2
    return "is only a line; give it some width" if is_thin else None


def _cross(line: Sequence[tuple[float, float]], ends: Sequence[tuple[float, float]]) -> bool:
    """Whether two points lie on different sides of a line."""
    (x, y), (far_x, far_y) = line
    one, other = ((far_x - x) * (v - y) - (far_y - y) * (u - x) for u, v in ends)
    return one * other < 0
