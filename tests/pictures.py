"""Generated pictures, detections and passages whose contents are known."""

from dataclasses import replace
from functools import cache
from uuid import uuid4

import cv2
import numpy as np
import pytest

import edge
from edge.passage import Passage
from edge.plate import ALPHABET, Origin
from edge.sources.files import SAMPLES
from edge.vision.glyphs import Glyphs
from export.synth.fonts import Fonts
from export.synth.layouts import specimen
from export.synth.scene import add_car, road

CAR = SAMPLES / "car.jpg"
EMPTY_ROAD = SAMPLES / "empty-road.jpg"


@cache
def shared_reader():
    """The models are slow to load."""
    return edge.PlateReader()


@cache
def fonts():
    return Fonts([], np.random.default_rng(0))


@cache
def plate(serial, code=""):
    return specimen(np.random.default_rng(0), fonts(), serial, code)


def crop(serial, code=""):
    canvas = plate(serial, code)
    left, top, right, bottom = canvas.to_pixels((-6, -6, canvas.width + 6, canvas.height + 6))
    return canvas.image[top:bottom, left:right].copy()


def scene(serial, code="", width_px=200, centre_xy=(640, 460)):
    frame = road()
    return frame, add_car(frame, plate(serial, code), centre_xy, width_px)


def write_clip(path, frames, fps=10):
    writer = cv2.VideoWriter(
        str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, frames[0].shape[1::-1]
    )
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def glyphs(text, boxes_xywh=None, confidences=None):
    if boxes_xywh is None:
        boxes_xywh = [(7 * i, 0, 6, 10) for i in range(len(text))]
    boxes = np.array([(x, y, x + w, y + h) for x, y, w, h in boxes_xywh], float).reshape(-1, 4)
    probabilities = np.zeros((len(text), 36))
    for row, character, sure in zip(
        probabilities, text, confidences or [1] * len(text), strict=True
    ):
        row[ALPHABET.index(character)] = sure
    return Glyphs(list(map(tuple, boxes.tolist())), [1.0] * len(text), probabilities)


def passage(text="KT4728", region="DE", **fields):
    origin = Origin(region, region, 0.9, ()) if region else None
    seen = "2030-05-17T08:00:00.000Z"
    whole = Passage(
        str(uuid4()), "site", "gate", seen, seen, text, text, 0.9, origin, 5, None, None, (), "m"
    )
    return replace(whole, **fields)


def van(canvas, grey=240, width_px=200):
    """A plate with nothing around it but a van's plain doors."""
    frame = road()
    frame[120:600, 340:940] = grey
    left, top, right, bottom = canvas.to_pixels((0, 0, canvas.width, canvas.height))
    height_px = round(width_px * canvas.height / canvas.width)
    frame[480 : 480 + height_px, 540 : 540 + width_px] = cv2.resize(
        canvas.image[top:bottom, left:right], (width_px, height_px), interpolation=cv2.INTER_AREA
    )
    return frame


def still_misread(*case):
    """A case that the shipped plate network gets wrong."""
    return pytest.param(*case, marks=pytest.mark.xfail(strict=True, reason="a limit of the model"))
