"""The state's name above and below the serial: finding it (2.4) and describing it (2.5)."""

import math
from typing import Literal

import cv2
import numpy as np
from pydantic import BaseModel

from edge.arrays import Floats, Image
from edge.origin.slant import densest_run, vertical_edges
from edge.origin.upright import CANVAS_WH, SERIAL_BOTTOM, SERIAL_TOP

BoxXYXY = tuple[int, int, int, int]
Placement = Literal["fixed", "located", "both"]
Features = Literal["pixels", "gradients", "gradients_and_tints"]

FIXED_STRIPS: tuple[BoxXYXY, BoxXYXY] = (
    (0, 0, CANVAS_WH[0], SERIAL_TOP),
    (0, SERIAL_BOTTOM, *CANVAS_WH),
)
_CLOSING = np.ones((3, 11), np.uint8)
_ASPECTS, _AREAS = (1.8, 25), (200, 7000)
_PIXELS_WH = (120, 20)
_ORIENTATIONS, _CELLS_WH, _TINTS_WH = 8, (28, 6), (14, 4)
# Gradients are first summed in small bins. `_BINS` has the start of each pixel's bin.
_BIN_WH = (4, 2)
_ROWS, _COLUMNS = np.indices((SERIAL_TOP, CANVAS_WH[0])).reshape(2, -1)
_BINS = (_ROWS // _BIN_WH[1] * CANVAS_WH[0] + _COLUMNS) // _BIN_WH[0] * _ORIENTATIONS


class Description(BaseModel, frozen=True):
    """How strips become numbers. The paper's way is `located` and `pixels`."""

    strips: Placement = "both"
    features: Features = "gradients_and_tints"

    def describe(self, canvas_bgr: Image) -> tuple[Floats, list[BoxXYXY]]:
        """A row of features for the upper strip and one for the lower, and where the names are."""
        rows, boxes = [], []
        for strip in FIXED_STRIPS:
            name = strip if self.strips == "fixed" else locate_name(canvas_bgr, strip) or strip
            main = _cut(canvas_bgr, name if self.strips == "located" else strip)
            parts = [
                equalized_pixels(main) if self.features == "pixels" else gradient_histograms(main)
            ]
            if self.features == "gradients_and_tints":
                parts.append(tints(main, canvas_bgr[SERIAL_TOP:SERIAL_BOTTOM]))
            if self.strips == "both":
                # The whole strip tells common designs apart. The name alone, coarsely, also fits
                # rare ones, on which it has another place or size.
                cells = gradient_histograms(_cut(canvas_bgr, name, border=2))
                across, down = _CELLS_WH
                parts.append(
                    cells.reshape(down // 2, 2, across // 2, 2, -1).sum(axis=(1, 3)).ravel() / 2
                )
            rows.append(np.concatenate(parts, dtype=np.float32))
            boxes.append(name)
        return np.stack(rows), boxes


def _cut(canvas_bgr: Image, box: BoxXYXY, border: int = 0) -> Image:
    left, top, right, bottom = box
    return canvas_bgr[
        max(top - border, 0) : bottom + border, max(left - border, 0) : right + border
    ]


def locate_name(canvas_bgr: Image, strip: BoxXYXY) -> BoxXYXY | None:
    """The largest word-shaped patch of vertical edges in a strip, trimmed by projections."""
    _, top, _, bottom = strip
    edges = vertical_edges(cv2.cvtColor(canvas_bgr[top:bottom], cv2.COLOR_BGR2GRAY))
    closed = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _CLOSING)
    words = [
        (x, y, width, height)
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(closed)[2][1:].tolist()
        if _ASPECTS[0] < width / height < _ASPECTS[1] and _AREAS[0] < width * height < _AREAS[1]
    ]  # Equation 9.
    if not words:
        return None
    x, y, width, height = max(words, key=lambda word: word[2] * word[3])
    first, last = densest_run(edges[y : y + height, x : x + width].sum(axis=1), share=0.25)
    columns = edges[y + first : y + last, x : x + width].sum(axis=0)
    inked = np.flatnonzero(columns >= 0.2 * columns.max())
    return x + int(inked[0]), top + y + first, x + int(inked[-1]) + 1, top + y + last


def equalized_pixels(strip_bgr: Image) -> Floats:
    grey = cv2.resize(cv2.cvtColor(strip_bgr, cv2.COLOR_BGR2GRAY), _PIXELS_WH)
    return np.asarray(cv2.equalizeHist(grey).ravel() / 255)


def gradient_histograms(strip_bgr: Image) -> Floats:
    """Edge strength by direction in a grid of cells, whatever the contrast and the polarity."""
    grey = cv2.resize(cv2.cvtColor(strip_bgr, cv2.COLOR_BGR2GRAY), FIXED_STRIPS[0][2:])
    # A small plate has no finer detail than this, and should look like a large one.
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.9)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1)
    strength, angle = (part.ravel() for part in cv2.cartToPolar(dx, dy))
    position = angle * np.float32(_ORIENTATIONS / np.pi)
    lower, last = position.astype(np.intp), _ORIENTATIONS - 1  # Masking is a quick modulo.
    upper_share, size = strength * (position - lower), _BINS[-1] + _ORIENTATIONS
    sums = np.bincount(_BINS + (lower & last), strength - upper_share, size)
    sums += np.bincount(_BINS + ((lower + 1) & last), upper_share, size)
    means = (sums / math.prod(_BIN_WH)).astype(np.float32)
    spread = cv2.blur(means.reshape(len(grey) // _BIN_WH[1], -1, _ORIENTATIONS), (3, 3))
    cells = cv2.resize(spread, _CELLS_WH)
    local = cv2.blur(cells.sum(axis=2), (3, 3))[..., None]
    return np.asarray(np.sqrt(cells.clip(0) / (local + 0.3 * local.mean() + 0.5)).ravel())


def tints(strip_bgr: Image, serial_bgr: Image) -> Floats:
    """The strip's coarse colours against the serial band's, which cancels the light's own tint."""
    coarse = cv2.resize(cv2.blur(strip_bgr, (15, 7)), _TINTS_WH)
    blue, green, red = cv2.split(
        np.log((coarse + 20.0) / (np.array(cv2.mean(serial_bgr)[:3]) + 20))
    )
    return np.asarray(
        np.stack([blue - (green + red) / 2, red - green, (blue + green + red) / 9]).ravel()
    )
