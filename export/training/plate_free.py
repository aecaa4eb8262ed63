"""Pictures that hold no plate, from which the character model learns to find nothing."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from edge.arrays import Floats, Image
from edge.evaluation.labels import Label
from edge.sources.images import read_image
from edge.vision.centernet import overlaps
from edge.vision.window import Window, warp
from export.training.frame_patches import boxes_xyxy
from export.training.mining import false_boxes
from export.training.networks import CenterNet

_RANDOM_PER_FRAME = 3


def plate_free_pictures(
    frames: Sequence[Label], locator: CenterNet | None, rng: Generator
) -> list[Image]:
    """Random parts of fully boxed frames, and the parts that the locator takes for plates."""
    pictures = []
    for label in tqdm([x for x in frames if x.all_plates_boxed], "plate-free", mininterval=5):
        image, plates = read_image(label.path), boxes_xyxy(label)
        boxes = [_random_box(rng, image) for _ in range(_RANDOM_PER_FRAME)]
        if locator:
            grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
            # A narrow one may be a distant plate that nobody boxed, but it is illegible anyway.
            boxes += [box for box, _ in false_boxes(locator, grey, plates)] * 3
        for box in boxes:
            if not overlaps(box[None], plates).any():
                window = Window.around(box, margin=0.15)
                width, height = np.clip(window.size_wh, 8, (200, 100)).astype(int).tolist()
                pictures.append(warp(image, window.to_view((width, height)), (width, height)))
    return pictures


def _random_box(rng: Generator, image: Image) -> Floats:
    width = rng.uniform(30, 200)
    size = np.array([width, width / rng.uniform(1.2, 4.5)])
    corner = rng.random(2) * np.maximum(image.shape[1::-1] - size, 0)
    return np.concatenate([corner, corner + size])
