"""Whole pictures that try the reader's judgement: lettering that is no plate, and hidden plates."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from export.synth.camera import degrade
from export.synth.canvas import Canvas, any_colour, choose
from export.synth.fonts import Fonts
from export.synth.layouts import draw_plate
from export.synth.road import Cutout
from export.synth.scene import add_car, road
from export.synth.signs import bare_lettering, boxed_lettering


def _on_a_vehicle(rng: Generator, canvas: Canvas) -> tuple[Image, Floats]:
    """A drawing on a car or on a van's plain door, and the matrix from it to the frame."""
    frame, centre = road(), rng.uniform((400, 380), (880, 520))
    left, top, right, bottom = canvas.to_pixels((0, 0, canvas.width, canvas.height))
    scale = rng.uniform(28, 56) * max(canvas.height / 112, 1) / (bottom - top)
    if rng.random() < 0.5:
        add_car(frame, canvas, tuple(centre), (right - left) * scale * max(400 / canvas.width, 1))
    else:
        door = np.rint(centre + np.array([(-300, -330), (300, 110)])).astype(int).tolist()
        cv2.rectangle(frame, door[0], door[1], canvas.image[0, 0].tolist(), cv2.FILLED)
    shift = centre - scale * np.array([left + right, top + bottom]) / 2
    matrix = np.column_stack([np.eye(2) * scale, shift])
    small = cv2.resize(canvas.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    moved = np.column_stack([np.eye(2), shift])
    cv2.warpAffine(small, moved, frame.shape[1::-1], frame, borderMode=cv2.BORDER_TRANSPARENT)
    return frame, matrix


def _photographed(rng: Generator, frame: Image) -> Image:
    return degrade(rng, frame, stroke_px=3, severity=0.25)


def lettering_scene(rng: Generator, fonts: Fonts, *, boxed: bool) -> Image:
    sign = (boxed_lettering if boxed else bare_lettering)(rng, fonts)
    return _photographed(rng, _on_a_vehicle(rng, sign)[0])


def plate_scene(rng: Generator, fonts: Fonts, plate: Canvas | None = None) -> tuple[Image, Floats]:
    """A frame with one plate, by default of any kind, and its characters' boxes there."""
    plate = plate or draw_plate(rng, fonts)
    frame, matrix = _on_a_vehicle(rng, plate)
    corners = np.array([glyph.box_xyxy for glyph in plate.glyphs["serial"]]).reshape(-1, 2)
    return _photographed(rng, frame), (corners @ matrix[:, :2].T + matrix[:, 2]).reshape(-1, 4)


def two_plates_scene(rng: Generator, first: Canvas, second: Canvas, *, stacked: bool) -> Image:
    """A lorry's back, with its own plate and its trailer's side by side or one above the other."""
    frame, scale = road(), rng.uniform(0.25, 0.42)
    frame[140:640, 300:1000] = any_colour(rng, 20, 230)
    x, y, gap = 400, 420, round(rng.uniform(4, 70) * scale)
    for canvas in (first, second):
        width, height = round(canvas.width * scale), round(canvas.height * scale)
        plate = Cutout.of_canvas(canvas).alone().image
        small = cv2.resize(plate, (width, height), interpolation=cv2.INTER_AREA)
        frame[y : y + height, x : x + width] = small
        x, y = (x, y + height + gap) if stacked else (x + width + gap, y)
    return _photographed(rng, frame)


def part_hidden(rng: Generator, frame: Image, characters_xyxy: Floats) -> Image:
    """Hide from one character to nearly half of them, by a wall, a post or the picture's edge."""
    boxes = characters_xyxy[characters_xyxy[:, 0].argsort()]
    count, width = int(rng.integers(1, max(len(boxes) // 2, 1) + 1)), np.ptp(boxes[0, ::2])
    into = rng.uniform(-0.15, 0.3) * width
    if at_left := rng.random() < 0.5:
        start, end = 0, round(boxes[count - 1, 2] - into)
    else:
        start, end = round(boxes[-count, 0] + into), frame.shape[1]
    how = choose(rng, ["wall", "post", "edge"])
    if how == "edge":
        return frame[:, end:] if at_left else frame[:, :start]
    if how == "post":
        reach = rng.uniform(0.2, 3) * width
        start, end = max(start, round(boxes[0, 0] - reach)), min(end, round(boxes[-1, 2] + reach))
    hidden, grain = frame.copy(), rng.normal(0, rng.uniform(0, 14), (12, 3, 1))
    paint = cv2.resize(
        np.array(any_colour(rng, 0, 50)) + rng.uniform(0, 200) + grain, (end - start, len(frame))
    )
    hidden[:, start:end] = paint.clip(0, 255)
    return hidden
