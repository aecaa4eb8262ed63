"""Make whole-car test pictures from validation data: degraded crops pasted into street frames.

Few road photos are labelled by region, and none by state. These stand in for them.
"""

import csv
import json
import math
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from numpy.random import Generator
from tqdm import tqdm

from edge.arrays import Floats, Image
from edge.evaluation.labels import Label
from edge.geometry import as_xywh, xyxy
from edge.regions import is_us
from edge.sources.images import read_image, write_image
from export.data import DataFolder, FontFolders, validation_labels
from export.synth.canvas import choose
from export.synth.fonts import Fonts
from export.synth.road import Cutout, DealerFrames, on_the_road

_FRAME_WH = np.array([1280, 720])
_WIDTHS_PX = (60, 180)
_FRAMED_SHARE = 0.35


def _street(rng: Generator, frame: Label, plate_width_px: float) -> tuple[Image, Floats]:
    """A frame with its only plate wiped, scaled to suit a new one, and where that goes."""
    image, (box,) = read_image(frame.path).copy(), xyxy(frame.boxes_xywh or ())
    left, top, right, bottom = box.clip(0).round().astype(int)
    image[top:bottom, left:right] = image[max(top - 2, 0), left:right].mean(axis=0)
    scale, centre = plate_width_px / (right - left), rng.uniform(0.3, 0.7, 2) * _FRAME_WH
    matrix = np.column_stack([np.eye(2) * scale, centre - scale * (box[:2] + box[2:]) / 2])
    return cv2.warpAffine(image, matrix, _FRAME_WH.tolist(), borderValue=(110,) * 3), centre


def paste(rng: Generator, plate: Cutout, frame: Label, severity: float) -> tuple[Image, Floats]:
    width_px = math.exp(rng.uniform(*np.log(_WIDTHS_PX)))
    width_px = min(width_px, plate.plate_xyxy[2] - plate.plate_xyxy[0])
    image, centre = _street(rng, frame, width_px)
    x, y = centre.astype(int)
    reach = int(width_px * 0.65)
    rise = (
        int(0.75 * width_px * np.divide(*(plate.plate_xyxy[2:] - plate.plate_xyxy[:2])[::-1])) + 1
    )
    behind = image[max(y - rise, 0) : y + rise, x - reach : x + reach]
    shot, _ = on_the_road(rng, plate, width_px, severity, [behind])
    height, width = shot.image.shape[:2]
    left, top = max(x - width // 2, 0), max(y - height // 2, 0)
    part = image[top : top + height, left : left + width]
    # A hard edge around the patch would look like a plate itself.
    inward = (np.minimum(np.arange(n) + 1, n - np.arange(n)) / (0.1 * n) for n in (height, width))
    cover = np.minimum.outer(*inward).clip(0, 1)[: part.shape[0], : part.shape[1], None]
    part[:] = part * (1 - cover) + shot.image[: part.shape[0], : part.shape[1]] * cover
    return image, shot.plate_xyxy + (left, top) * 2


def main(
    out: Annotated[Path, typer.Argument(help="Output folder.")],
    data: DataFolder,
    fonts: FontFolders = None,
    seed: int = 0,
) -> None:
    """Write OUT/frames.csv, with one 720p frame for each validation crop that has a region."""
    rng = np.random.default_rng(seed)
    dealers = DealerFrames(rng, Fonts(fonts or [], rng))
    frames = [
        x
        for x in validation_labels(data, "frames")
        if x.all_plates_boxed and x.boxes_xywh and len(x.boxes_xywh) == 1
        if x.boxes_xywh[0][2] >= _WIDTHS_PX[0]
    ]
    rows = [["file", "set", "text", "region", "boxes", "group"]]
    crops = [x for x in validation_labels(data, "crops") if x.region]
    for number, label in enumerate(tqdm(crops, "pasting", mininterval=5)):
        plate = Cutout.with_margin(read_image(label.path), label.margin)
        if is_us(label.region) and not label.margin and rng.random() < _FRAMED_SHARE:
            plate = dealers.around(rng, plate)
        # A crop with a margin comes from a road photo, and is degraded already.
        image, box = paste(rng, plate, choose(rng, frames), 0.2 if label.margin else 0.6)
        write_image(out / f"{number:05}.jpg", image)
        name, boxes = f"pasted {label.set}", json.dumps([as_xywh(box)])
        rows.append([f"{number:05}.jpg", name, label.text, label.region, boxes, label.group])
    with (out / "frames.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    typer.run(main)
