"""From loose characters to a serial: which are tall, how they lean, and in what order they go."""

import math
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from edge.arrays import Floats
from edge.vision.glyphs import Glyphs
from edge.vision.window import levelling, move_points

# Two rows are at least a character's height apart. Stacked and Russian characters stay within half.
_ROW_GAP_HEIGHTS = 0.62
_STEEPEST_ROW_DEG = 45
# A second row that is this much lower in height is a state's name or a slogan.
_SMALL_PRINT = 0.6


@dataclass(frozen=True)
class Serial:
    """Characters in reading order. `display` has a space at each gap and between the rows."""

    glyphs: Glyphs
    display: str
    tilt_deg: float
    rows: int

    @property
    def confidence(self) -> float:
        """How likely it is that every character is right."""
        return float(self.glyphs.confidences.prod())


def tall_cluster(heights: Floats, merge_ratio: float) -> Floats:
    """Mark the taller of two height clusters, or all if the two are alike (section 3.2).

    In one dimension the best two-means split is a cut in the sorted values, so try each cut.
    """
    count = len(heights)
    if count < 2:
        return np.ones(count, bool)
    ordered = np.sort(heights)
    below = np.arange(1, count)
    sums = np.cumsum(ordered)[:-1]
    short, tall = sums / below, (ordered.sum() - sums) / (count - below)
    cut = np.argmax(below * (count - below) * (tall - short) ** 2)
    if tall[cut] < merge_ratio * short[cut]:
        return np.ones(count, bool)
    return np.asarray(heights > ordered[cut])


def line_angle_deg(points_xy: Floats) -> float:
    """The slope of a line fitted with Welsch's loss, which discounts stray points."""
    dx, dy, _, _ = cv2.fitLine(points_xy.astype(np.float32), cv2.DIST_WELSCH, 0, 0.01, 0.01).ravel()
    return (math.degrees(math.atan2(dy, dx)) + 90) % 180 - 90


def arrange(glyphs: Glyphs, gap_widths: float) -> Serial:
    """Order at least one character into one or two rows, top first and left to right."""
    centres, (widths, heights) = glyphs.centres_xy, glyphs.sizes_wh.T
    height = median(heights.tolist())
    tilt = _rough_tilt_deg(centres)
    rows = _split_rows(move_points(centres, levelling(tilt))[:, 1], height)
    row_heights = [heights[row].max() for row in rows]
    if min(row_heights) < _SMALL_PRINT * max(row_heights):
        return arrange(glyphs[rows[int(np.argmax(row_heights))]], gap_widths)
    longest = max(rows, key=len)
    full_height = longest[np.abs(heights[longest] / height - 1) < 0.2]
    if len(full_height) >= 3:
        tilt = line_angle_deg(centres[full_height])
    level = move_points(centres, levelling(tilt))
    order, words = [], []
    for row in _split_rows(level[:, 1], height):
        in_row = _left_to_right(row, level, widths, heights)
        order += in_row
        words.append(_spaced(glyphs[in_row].text, level[in_row, 0], widths[in_row], gap_widths))
    return Serial(glyphs[order], " ".join(words), tilt, len(words))


def _rough_tilt_deg(centres_xy: Floats) -> float:
    """The median direction to the nearest character on the right, which is mostly in the row."""
    dx, dy = (centres_xy[None] - centres_xy[:, None]).transpose(2, 0, 1)
    angles = np.degrees(np.arctan2(dy, dx))
    distances = np.where((dx > 0) & (np.abs(angles) < _STEEPEST_ROW_DEG), np.hypot(dx, dy), np.inf)
    nearest = angles[np.arange(len(dx)), distances.argmin(axis=1)]
    return float(median(nearest[np.isfinite(distances.min(axis=1))].tolist() or [0]))


def _split_rows(ys: Floats, height: float) -> list[Floats]:
    order = np.argsort(ys)
    gaps = np.diff(ys[order])
    if not len(gaps) or gaps.max() < _ROW_GAP_HEIGHTS * height:
        return [order]
    return np.split(order, [int(gaps.argmax()) + 1])


def _left_to_right(row: Floats, centres_xy: Floats, widths: Floats, heights: Floats) -> list[int]:
    """Letters that are stacked in one column go top first."""
    xs, ys = centres_xy.T
    columns: list[list[int]] = []
    for index in sorted(row.tolist(), key=lambda i: xs[i]):
        last = columns[-1][-1] if columns else index
        if (
            xs[index] - xs[last] < 0.7 * widths[index]
            and abs(ys[index] - ys[last]) > 0.6 * heights[index]
        ):
            columns[-1].append(index)
        else:
            columns.append([index])
    return [index for column in columns for index in sorted(column, key=lambda i: ys[i])]


def _spaced(text: str, xs: Floats, widths: Floats, gap_widths: float) -> str:
    if len(text) < 3:
        return text
    # A narrow 1 often has a full-width cell, and its margins are not a gap.
    usual = median(np.sort(widths)[len(text) // 3 :].tolist())
    cells = np.maximum(widths, usual)
    spare = np.diff(xs) - (cells[1:] + cells[:-1]) / 2
    tight = np.diff(xs) - (widths[1:] + widths[:-1]) / 2
    normal = sorted(tight.tolist())[(len(tight) - 1) // 3]
    gaps = spare > max(normal, 0) + gap_widths * usual
    return text[0] + "".join(" " * bool(gap) + c for gap, c in zip(gaps, text[1:], strict=True))
