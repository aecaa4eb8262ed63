"""Telling a still scene from one worth reading."""

import cv2

from edge.arrays import Image
from edge.config.service import MotionConfig
from edge.vision.locator import shrink

_CELLS_ACROSS = 320


class MotionGate:
    """Compares with the last frame that was let through, so that slow change adds up."""

    def __init__(self) -> None:
        self._reference: Image | None = None
        self._passed_s = 0.0

    def passes(
        self, frame_bgr: Image, time_s: float, config: MotionConfig, *, force: bool = False
    ) -> bool:
        grey = cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY)
        cells = shrink(grey, _CELLS_ACROSS / max(grey.shape))
        due = force or time_s - self._passed_s >= config.max_skip_s
        if not due and self._reference is not None and self._reference.shape == cells.shape:
            changed = cv2.absdiff(cells, self._reference) >= config.min_change
            if changed.sum() < config.min_cells:
                return False
        self._reference, self._passed_s = cells, time_s
        return True
