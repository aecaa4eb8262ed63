"""Drawn US-style plates of a made-up design."""

import cv2
import numpy as np

from export.synth.canvas import Canvas
from export.synth.decor import WHITE
from tests.pictures import fonts

SERIALS = ["KTA 472", "HXE 395", "PNC 826", "RTV 637"]


def us_plate(serial, *, title="LAKELAND", logo=None):
    """`logo` seeds an emblem that goes between the serial's two halves."""
    canvas, face = (
        Canvas(np.random.default_rng(0), 305, 152),
        fonts().pick(np.random.default_rng(1)),
    )
    canvas.image[:] = WHITE
    canvas.write(title, face, (70, 12, 235, 36), (30, 30, 170), widest=1)
    for half, left in zip(serial.split(), (10, 183), strict=True):
        canvas.write(half, face, (left, 46, left + 112, 114), (90, 30, 10), "serial", widest=0.6)
    if logo is not None:
        left, top, right, bottom = canvas.to_pixels((128, 52, 177, 108))
        cells = np.random.default_rng(logo).integers(0, 256, (4, 3, 3), np.uint8)
        canvas.image[top:bottom, left:right] = cv2.resize(cells, (right - left, bottom - top))
    left, top, right, bottom = canvas.to_pixels((0, 0, 305, 152))
    return canvas.image[top:bottom, left:right].copy()
