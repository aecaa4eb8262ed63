"""Cutting a turned rectangle out of a picture. Training and the device both cut through here."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image


@dataclass(frozen=True)
class Window:
    """A rectangle in a picture. A positive angle means that its right end is lower."""

    centre_xy: tuple[float, float]
    size_wh: tuple[float, float]
    angle_deg: float = 0.0

    @classmethod
    def around(cls, box_xyxy: Floats, margin: float = 0.0) -> "Window":
        """The upright window over a box, widened on each side by a share of its size."""
        left, top, right, bottom = box_xyxy.tolist()
        grow = 1 + 2 * margin
        centre = (left + right) / 2, (top + bottom) / 2
        return cls(centre, ((right - left) * grow, (bottom - top) * grow))

    def to_view(self, view_wh: tuple[int, int]) -> Floats:
        """The 2x3 matrix from the picture to a view of this window that is `view_wh` in size."""
        linear = np.divide(view_wh, self.size_wh)[:, None] * levelling(self.angle_deg)[:, :2]
        return np.column_stack([linear, np.divide(view_wh, 2) - linear @ self.centre_xy])


def levelling(angle_deg: float) -> Floats:
    """The 2x3 rotation that makes a line at `angle_deg` horizontal."""
    cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
    return np.array([[cos, sin, 0], [-sin, cos, 0]])


def move_points(points_xy: Floats, matrix: Floats) -> Floats:
    return np.asarray(points_xy @ matrix[:, :2].T + matrix[:, 2])


def move_boxes(boxes_xyxy: Floats, matrix: Floats) -> Floats:
    """The upright boxes that enclose `boxes_xyxy` after an affine map."""
    centres = move_points((boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2, matrix)
    halves = (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]) @ np.abs(matrix[:, :2]).T / 2
    return np.hstack([centres - halves, centres + halves])


def move_glyphs(boxes_xyxy: Floats, matrix: Floats) -> Floats:
    """Map character boxes so that each keeps its own width and height, however it is turned."""
    centres = move_points((boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2, matrix)
    halves = (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]) * np.hypot(*matrix[:, :2]) / 2
    return np.hstack([centres - halves, centres + halves])


def warp(image: Image, to_view: Floats, view_wh: tuple[int, int]) -> Image:
    """Resample through an affine map whose coordinates put pixel edges on whole numbers."""
    matrix = to_view.copy()
    extent = move_boxes(np.array([[0, 0, *view_wh]]), cv2.invertAffineTransform(matrix))[0]
    left, top = np.clip(extent[:2] - 1, 0, np.subtract(image.shape[1::-1], 1)).astype(int)
    right, bottom = np.maximum(extent[2:] + 2, (left + 1, top + 1)).astype(int)
    image = image[top:bottom, left:right]
    matrix[:, 2] += matrix[:, :2] @ (left, top)
    shrink = (1 / np.hypot(*matrix[:, :2])).astype(int).clip(1)
    if shrink.max() > 1:  # Bilinear sampling aliases when it skips pixels, so average first.
        part_wh = np.array(image.shape[1::-1])
        small_wh = np.maximum(part_wh // shrink, 1)
        image = cv2.resize(image, small_wh.tolist(), interpolation=cv2.INTER_AREA)
        matrix[:, :2] *= part_wh / small_wh
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV puts them on halves.
    return cv2.warpAffine(image, matrix, view_wh, borderMode=cv2.BORDER_REPLICATE)


def cut_view(image: Image, window: Window, view_wh: tuple[int, int]) -> Image:
    """The character model's input, with its levels spread so that night looks like day."""
    view = warp(image, window.to_view(view_wh), view_wh)
    return cv2.normalize(view, view, 0, 255, cv2.NORM_MINMAX)
