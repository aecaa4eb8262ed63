"""Where in the picture a plate is, and which way it goes."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import cv2
import numpy as np

from edge.config.service import Polygon
from edge.geometry import Box, centre_of
from edge.passages.course import Step

_GROWTH, _TRAVEL_WIDTHS = 1.2, 0.5
# As a share of the picture.
_THINNEST = 0.01
# A plate's present movement is judged over this long, and standing still after that long.
_RECENT_S, _STANDING_S = 1.0, 0.45
_SLIGHT_GROWTH, _SLIGHT_WIDTHS = 1.035, 0.1


def zone_of(box_xyxy: Box, frame_wh: tuple[int, ...], zones: Mapping[str, Polygon]) -> str | None:
    """The first zone that holds the box's centre."""
    x, y = (place / side for place, side in zip(centre_of(box_xyxy), frame_wh, strict=True))
    for name, corners in zones.items():
        if cv2.pointPolygonTest(np.array(corners, np.float32), (x, y), measureDist=False) >= 0:
            return name
    return None


def direction_of(first: Step, last: Step) -> str | None:
    """`approaching` or `receding` if the plate changed size, or else its way across the picture."""
    if max(last.height / first.height, first.height / last.height) >= _GROWTH:
        return "approaching" if last.height > first.height else "receding"
    dx, dy = last.x - first.x, last.y - first.y
    if max(abs(dx), abs(dy)) < _TRAVEL_WIDTHS * last.width:
        return None
    if abs(dx) > abs(dy):
        return "right" if dx > 0 else "left"
    return "down" if dy > 0 else "up"


def movements_of(steps: Sequence[Step]) -> frozenset[str] | None:
    """The ways that a plate is going now or, if it stands, the ways that it came.

    `None` while it has been seen too briefly to tell a slow one from a standing one.
    """
    steps = [step for step in steps if step.length == steps[-1].length]
    recent = [step for step in steps if steps[-1].time_s - step.time_s <= _RECENT_S]
    if len(steps) < 3:
        return None
    now, is_long = _moves(recent), steps[-1].time_s - steps[0].time_s >= _STANDING_S
    if now & {"approaching", "receding"}:
        return frozenset(now)
    return (
        frozenset(now | (_moves(steps) - ({"left", "right", "up", "down"} if now else set())))
        if is_long
        else None
    )


def _moves(steps: Sequence[Step]) -> set[str]:
    """A movement must show between the ends and between the halves, so no odd read makes one."""
    half = len(steps) // 2
    if not half:
        return set()
    places = np.array([(np.log(step.span), step.x, step.y) for step in steps])
    ends, halves = (
        places[-1] - places[0],
        np.median(places[-half:], axis=0) - np.median(places[:half], axis=0),
    )
    least = np.array([np.log(_SLIGHT_GROWTH), *[_SLIGHT_WIDTHS * steps[-1].width] * 2])
    names = ("approaching", "receding"), ("right", "left"), ("down", "up")
    return {
        pair[int(end < 0)]
        for pair, end, middle, bound in zip(names, ends, halves, least, strict=True)
        if abs(end) >= bound and np.sign(end) * middle >= bound / 2
    }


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
