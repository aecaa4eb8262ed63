"""Where a plate has been in the picture, and where it should be at another time."""

import math
from bisect import bisect
from statistics import median
from typing import NamedTuple

from edge.geometry import size_of
from edge.vision.reading import Reading

# Steps that are nearer in time than this give too noisy a speed.
_BASELINE_S = 0.15
_MOST_STEPS, _KEPT_AT_EACH_END = 96, 16
# A box may hold only part of its plate, but no plate is narrower than this, in character heights.
_LEAST_WIDTH = 4
# A plate that has stayed within this many widths of one place stands.
_STILL_WIDTHS = 0.2


class Step(NamedTuple):
    """A plate's centre, its width and its characters' height, in the frame's pixels.

    `span` is the diagonal of its serial, which has `length` characters.
    """

    time_s: float
    x: float
    y: float
    width: float
    height: float
    span: float = 0.0
    length: int = 0

    @classmethod
    def of(cls, reading: Reading, time_s: float) -> "Step":
        left, top, right, bottom = reading.in_frame(reading.plate_xyxy)
        glyphs = reading.serial.glyphs
        height, span = median(glyphs.heights), math.hypot(*size_of(glyphs.extent_xyxy))
        width = max(right - left, _LEAST_WIDTH * height)
        return cls(
            time_s,
            (left + right) / 2,
            (top + bottom) / 2,
            width,
            height,
            span,
            len(glyphs),
        )

    def widths_from(self, other: "Step") -> float:
        """Their distance in plate widths. A change of size is a move towards the camera or away."""
        width = max(self.width, other.width)
        depth = 1.5 * math.log(self.height / other.height)
        return math.hypot((self.x - other.x) / width, (self.y - other.y) / width, depth)


class Course:
    """Steps in order of time. A long course is thinned out in its middle."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = sorted(steps)

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if len(self.steps) > _MOST_STEPS:
            del self.steps[_KEPT_AT_EACH_END + 1 : -_KEPT_AT_EACH_END : 2]

    def nearest(self, time_s: float) -> Step:
        after = bisect(self.steps, (time_s,))
        return min(self.steps[max(after - 1, 0) : after + 1], key=lambda s: abs(s.time_s - time_s))

    def expected(self, time_s: float) -> Step:
        """Where a steady speed puts the plate. In perspective, it speeds up as it comes nearer."""
        near, steps = self.nearest(time_s), self.steps
        if steps[0].time_s < time_s < steps[-1].time_s:
            after = bisect(steps, (time_s,))
            near, far = steps[after - 1], steps[after]
        else:
            inwards = steps if time_s <= steps[0].time_s else steps[::-1]
            far = next(
                (s for s in inwards if abs(s.time_s - near.time_s) >= _BASELINE_S), inwards[-1]
            )
        if far.time_s == near.time_s:
            return near._replace(time_s=time_s)
        ahead, ratio = (time_s - near.time_s) / (near.time_s - far.time_s), near.height / far.height
        growth = 1 / min(max(1 + ahead * (1 - ratio), 0.5), 3)
        reach = ahead * ratio * growth
        x, y = near.x + reach * (near.x - far.x), near.y + reach * (near.y - far.y)
        return Step(time_s, x, y, near.width * growth, near.height * growth)

    def standing_s(self) -> float:
        """How long the plate had stood at its last step."""
        last = since = self.steps[-1]
        for step in reversed(self.steps):
            if step.widths_from(last) > _STILL_WIDTHS:
                break
            since = step
        return last.time_s - since.time_s
