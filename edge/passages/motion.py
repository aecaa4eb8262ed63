"""Telling a still scene from one worth reading."""

import cv2
import numpy as np

from edge.arrays import Image
from edge.config.service import MotionConfig
from edge.vision.locator import shrink

_CELLS_ACROSS = 320


class MotionGate:
    """Compares with the last frame that was let through, so that slow change adds up."""

    def __init__(self) -> None:
        self._reference: Image | None = None
        self._passed_s = 0.0

    def passes(self, frame_bgr: Image, time_s: float, config: MotionConfig) -> bool:
        cells, due = _cells(frame_bgr), time_s - self._passed_s >= config.max_skip_s
        if not due and self._reference is not None and self._reference.shape == cells.shape:
            changed = cv2.absdiff(cells, self._reference) >= config.min_change
            if np.count_nonzero(changed) < config.min_cells:
                return False
        self._reference, self._passed_s = cells, time_s
        return True


def _cells(frame_bgr: Image) -> Image:
    """Mean grey levels. From 720p up, every other row is enough to average the noise out."""
    scale = _CELLS_ACROSS / max(frame_bgr.shape[:2])
    if scale > 1 / 4:
        return shrink(cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY), scale)
    halves = shrink(cv2.cvtColor(frame_bgr[::2], cv2.COLOR_BGR2GRAY), 2 * scale)
    return cv2.resize(halves, (max(halves.shape[1] // 2, 1), len(halves)))
