"""A family of single-stroke typefaces, like the dies that plates are pressed with.

No open font has the square shapes of British, Brazilian and many US plates. A glyph is strokes
split by `|`. A point is two digits, x from 0 to 4 and y from 0 to 8, and `r` rounds its corner.
The first form of each glyph is the British and Brazilian one.
"""

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image

_FORMS = {
    "0": ["20 40r 48r 08r 00r 20"],
    "1": ["20 28", "02 20 28", "11 20 28|18 38", "10 20 28"],
    "2": ["01 00r 40r 43r 06r 08 48", "02 00r 40r 44r 04r 08 48", "02 00r 40r 43r 08 48"],
    "3": ["01 00r 40r 44r 24|24 44r 48r 08r 07", "00 40 13 43r 48r 08r 07"],
    "4": ["20 06 46|34 38", "38 30 06 46", "00 05 45|30 38"],
    "5": ["40 00 03 43r 48r 08r 07", "40 00 04 44r 48r 08"],
    "6": ["30 00r 08r 48r 44r 04", "41 40r 00r 08r 48r 43r 03", "30 04r 08r 48r 43r 13"],
    "7": ["00 40 18", "01 00 40 18", "00 40 24r 28"],
    "8": ["24 04r 00r 40r 44r 24 04r 08r 48r 44r 24"],
    "9": ["18 48r 40r 00r 04r 44", "07 08r 48r 40r 00r 05r 45", "18 44r 40r 00r 05r 35"],
    "A": ["08 20 48|16 36", "08 20 48|15 35", "08 00r 40r 48|05 45"],
    "B": ["08 00 40r 44r 04|04 44r 48r 08", "00 40r 44r 14|14 44r 48r 08|10 18"],
    "C": ["41 40r 00r 08r 48r 47", "42 40r 00r 08r 48r 46"],
    "D": ["00 40r 48r 08 00", "00 40r 48r 08|10 18"],
    "E": ["40 00 08 48|04 34"],
    "F": ["40 00 08|04 34"],
    "G": ["41 40r 00r 08r 48r 44 24", "42 40r 00r 08r 48 45 25"],
    "H": ["00 08|40 48|04 44"],
    "I": ["20 28", "20 28|10 30|18 38"],
    "J": ["40 48r 08r 07", "40 48r 08r 05", "20 40 48r 08r 06"],
    "K": ["00 08|40 05|23 48", "00 08|40 14 48|04 14"],
    "L": ["00 08 48"],
    "M": ["08 00 24 40 48", "08 00 26 40 48"],
    "N": ["08 00 48 40"],
    "O": ["20 40r 48r 08r 00r 20"],
    "P": ["08 00 40r 44r 04", "08 00 40r 45r 05"],
    "Q": ["20 40r 48r 08r 00r 20|26 48", "20 40r 47r 07r 00r 20|25 38"],
    "R": ["08 00 40r 44r 04|24 48"],
    "S": ["41 40r 00r 04r 44r 48r 08r 07", "41 40r 00r 03r 45r 48r 08r 07"],
    "T": ["00 40|20 28"],
    "U": ["00 08r 48r 40"],
    "V": ["00 28 40"],
    "W": ["00 08 24 48 40", "00 18 22 38 40"],
    "X": ["00 48|40 08"],
    "Y": ["00 24 40|24 28"],
    "Z": ["00 40 08 48"],
}
_HEIGHT, _WIDTH = 96, 56


def stroke_glyphs(rng: Generator, *, british: bool) -> dict[str, Image]:
    """One typeface with a random weight and corner radius, as masks of equal height."""
    thickness = int(rng.integers(13, 18) if british else rng.integers(8, 15))
    radius = rng.uniform(9, 17) if british else rng.uniform(6, 26)
    square_ends = british or rng.random() < 0.5
    glyphs = {}
    for character, forms in _FORMS.items():
        mask = np.zeros((_HEIGHT, _WIDTH), np.uint8)
        for stroke in forms[0 if british else rng.integers(len(forms))].split("|"):
            _draw(mask, stroke.split(), thickness, radius, square_ends)
        left, _, width, _ = cv2.boundingRect(mask)
        glyphs[character] = mask[:, left : left + width]
    return glyphs


def _draw(mask: Image, marks: list[str], thickness: int, radius: float, square_ends: bool) -> None:
    span = np.array([(_WIDTH - thickness) / 4, (_HEIGHT - thickness) / 8])
    points = [span * (int(mark[0]), int(mark[1])) + thickness / 2 for mark in marks]
    path: list[Floats] = []
    for index, (mark, point) in enumerate(zip(marks, points, strict=True)):
        if mark.endswith("r"):
            path.extend(_rounded(points[index - 1], point, points[index + 1], radius))
            continue
        path.append(point)
        if square_ends:
            left, top = (point - thickness / 2).round().astype(int)
            mask[top : top + thickness, left : left + thickness] = 255
    cv2.polylines(mask, [np.array(path).round().astype(np.int32)], False, (255,), thickness)


def _rounded(before: Floats, corner: Floats, after: Floats, radius: float) -> Floats:
    """A quadratic curve that cuts the corner."""
    start, end = (
        corner + (point - corner) * min(radius / float(np.hypot(*(point - corner))), 0.6)
        for point in (before, after)
    )
    t = np.linspace(0, 1, 7)[:, None]
    return np.asarray((1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end)
