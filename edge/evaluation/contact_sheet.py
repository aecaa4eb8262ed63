"""Failures side by side in one picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Image
from edge.evaluation.scoring import Verdict
from edge.geometry import xyxy
from edge.sources.images import read_image

MOST_TILES = 240
_WIDTH, _PICTURE_HEIGHT, _LINE_HEIGHT, _COLUMNS = 240, 100, 16, 6
_GREY, _GREEN, _RED = (190, 190, 190), (120, 230, 120), (130, 130, 255)


def contact_sheet(failures: Sequence[Verdict]) -> Image:
    """Each plate above its file, its label (green) and what was read (red)."""
    tiles = [_tile(verdict) for verdict in failures[:MOST_TILES]]
    columns = min(len(tiles), _COLUMNS)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)])


def _tile(verdict: Verdict) -> Image:
    label, plate = verdict.label, verdict.false_plate or verdict.plate
    picture = _close_up(read_image(label.path), verdict)
    scale = min((_WIDTH - 4) / picture.shape[1], _PICTURE_HEIGHT / picture.shape[0])
    width, height = (max(int(side * scale), 1) for side in picture.shape[1::-1])
    tile = np.zeros((_PICTURE_HEIGHT + 3 * _LINE_HEIGHT + 8, _WIDTH, 3), np.uint8)
    tile[:height, :width] = cv2.resize(picture, (width, height))
    region = plate.origin.region if plate and plate.origin else ""
    lines = [
        (f"{label.set}/{label.path.name}".encode("ascii", "replace").decode(), _GREY),
        (f"{label.text} {label.region}", _GREEN),
        (f"{plate.text} {region} {plate.confidence:.2f}" if plate else "no plate", _RED),
    ]
    for number, (text, colour) in enumerate(lines, 1):
        corner = 2, _PICTURE_HEIGHT + number * _LINE_HEIGHT
        cv2.putText(tile, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)
    return tile


def _close_up(image: Image, verdict: Verdict) -> Image:
    plate = verdict.false_plate or verdict.plate
    boxes = xyxy([plate.box] if plate else verdict.label.boxes_xywh or ())
    if not len(boxes):
        return image
    border = np.tile(boxes[0, 2:] - boxes[0, :2], 2) * (-0.15, -0.25, 0.15, 0.25)
    left, top, right, bottom = (boxes[0] + border).clip(0).astype(int)
    part = image[top:bottom, left:right]
    return part if part.size else image
