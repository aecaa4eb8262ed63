"""The serial's band and its two slants: section 2.2, steps 2 to 8, of the state paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.vision.lines import line_angle_deg
from edge.vision.window import levelling, move_points

_SHEARS_DEG = (0, -3, 3, -6, 6, -9, 9, -12, 12, -15, 15)


@dataclass(frozen=True)
class Band:
    """`top` and `bottom` are heights in the picture after levelling it by `angle_deg`."""

    angle_deg: float
    top: float
    bottom: float


def parallel_band(boxes_xyxy: Floats, max_angle_deg: float, max_stray: float) -> Band | None:
    """Fit the boxes' tops and bottoms, dropping the worst point until the lines are parallel.

    `max_stray` bounds the points' mean distance from their line, in character heights.
    """
    xs = boxes_xyxy[:, ::2].mean(axis=1)
    edges = [np.column_stack([xs, boxes_xyxy[:, side]]) for side in (1, 3)]
    while len(edges[0]) > 2:
        angles = [line_angle_deg(points.tolist()) for points in edges]
        across = [move_points(p, levelling(a))[:, 1] for p, a in zip(edges, angles, strict=True)]
        strays = [np.abs(ys - np.median(ys)) for ys in across]
        angle = sum(angles) / 2  # Equation 5.
        top, bottom = (float(np.median(move_points(p, levelling(angle))[:, 1])) for p in edges)
        close = max(stray.mean() for stray in strays) < max_stray * (bottom - top)
        if close and abs(angles[0] - angles[1]) < max_angle_deg:  # Equation 4.
            return Band(angle, top, bottom)
        edges = [
            np.delete(p, stray.argmax(), axis=0) for p, stray in zip(edges, strays, strict=True)
        ]
    return None


def vertical_edges(grey: Image) -> Image:
    """Sobel's operator, then Otsu's threshold; 1 on an edge."""
    edges = cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 1, 0), alpha=0.25)
    return cv2.threshold(edges, 0, 1, cv2.THRESH_OTSU)[1]


def densest_run(projection: Floats, share: float) -> tuple[int, int]:
    """Start and end of the heaviest stretch that stays above a share of the projection's peak."""
    above = np.r_[False, projection >= share * projection.max(), False]
    runs = np.flatnonzero(np.diff(above)).reshape(-1, 2).tolist()
    start, end = max(runs, key=lambda run: projection[run[0] : run[1]].sum())
    return start, end


def projected_band(plate_grey: Image) -> Band:
    """Step 5: with no lines to fit, take the rows that are richest in vertical edges."""
    return Band(0.0, *densest_run(vertical_edges(plate_grey).sum(axis=1), share=0.35))


def shear_deg(band_grey: Image) -> float:
    """Step 8: the slant whose removal (equation 6) leaves the most columns with no edge."""
    height, width = band_grey.shape
    ys, xs = np.nonzero(vertical_edges(band_grey))
    slopes = np.tan(np.radians(_SHEARS_DEG))
    columns = np.rint(xs - np.outer(slopes, ys - height / 2)).astype(int) + height
    used = np.zeros((len(slopes), width + 2 * height), bool)
    np.put_along_axis(used, columns, True, axis=1)
    centre = used[:, height + width // 12 : height + width - width // 12]  # Clear of the frame.
    return float(_SHEARS_DEG[centre.sum(axis=1).argmin()])
